"""The auditor's own workbooks. They list people, and withhold nothing."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from fairaudit.core.messages import (
    TranslatableText,
    UntranslatedText,
    column_value_as_message_part,
    join_sentences,
    say,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.anonymised_audit import audit_without_identifiable_people
from fairaudit.report.blocks import Table, flatten_blocks
from fairaudit.report.client_documents import statutory_documents
from fairaudit.report.contents import first_page_callouts, full_report
from fairaudit.report.csv_lists import changes_frame, row_identifiers, scores_frame
from fairaudit.report.parts import audit_record
from fairaudit.report.parts.context import concern_message
from fairaudit.report.render.workbook import sheet_title
from fairaudit.report.text.claims import audit_scope_text
from fairaudit.report.text.findings import append_stage_and_period
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import Section
from fairaudit.spec.shape import TableShape
from fairaudit.study.prepare import Study
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.write import EXCEL_ROWS, excel_bytes

PERSONAL_DATA_WARNING = say(
    "This workbook holds personal data: it lists people by row number and ID. Do not hand it in."
)
_MOST_FINDINGS = 20  # whose people are listed
_CASES = say("Cases")
_SCORES = say("Scores")
_MEMBERS = say("Members")
_NOTES = say("Notes")
_CHANGES = say("Changes")
_BACK_PAY = say("Back pay")
_RULES = say("Rules")
_LEFT_OUT = say("Not handed in")
_CONTENTS: dict[TranslatableText, TranslatableText] = {
    _CASES: say("the people of each finding, the worst treated first"),
    _SCORES: say("every protected person, with their scores. A score marks a case to review, and proves nothing"),
    _MEMBERS: say("the people in each flagged group"),
    _NOTES: say("the auditor's notes on people"),
    _CHANGES: say("what the repair changed"),
    _BACK_PAY: say("what each person's past months come to"),
    _RULES: say("every mined rule, however few people meet it"),
}


def _workbook(
    first: TranslatableText, lines: Sequence[TranslatableText], frames: Sequence[tuple[TranslatableText, pd.DataFrame]]
) -> bytes:
    long = [name for name, frame in frames if len(frame) >= EXCEL_ROWS]
    too_long = [say("“{name}” has too many rows for a sheet: use its CSV file.", name=name) for name in long]
    title = ENGLISH(first)
    sheets = {title: pd.DataFrame({title: list(map(ENGLISH, (*lines, *too_long)))})}
    for name, frame in frames:
        if len(frame) < EXCEL_ROWS:
            sheets[sheet_title(ENGLISH(name), sheets)] = frame
    return excel_bytes({name: Dataset(frame) for name, frame in sheets.items()}, prose=title)


def _group_members_frame(analysis: Analysis) -> pd.DataFrame:
    study, groups = analysis.study, {group.label: group for found in analysis.group_searches() for group in found}
    parts = [row_identifiers(study, g.positions).assign(group=label) for label, g in groups.items()]
    return pd.concat(parts) if parts else pd.DataFrame()


def _finding_cases_frame(analysis: Analysis) -> pd.DataFrame:
    findings, parts = analysis.findings(), []
    for finding in findings[:_MOST_FINDINGS]:
        study = analysis.with_selected_comparison(finding).study
        people = analysis.with_selected_comparison(finding).individual_scores()
        order = np.argsort(people.shrunken_d_scores[study.rows_with_individual_scores[1]], kind="stable")
        label = str(
            append_stage_and_period(
                column_value_as_message_part(finding.label(findings.unit_period_lookup.unit)), finding
            )
        )
        parts.append(scores_frame(study, people).iloc[order].assign(finding=label))
    return pd.concat(parts) if parts else pd.DataFrame()


def _people_with_auditor_notes_frame(study: Study, notes: Notes) -> pd.DataFrame:
    noted = dict(sorted(study.columns.dataset.notes_keyed_by_row_position(notes.people).items()))
    return row_identifiers(study, np.array(list(noted), int)).assign(note=list(noted.values()))


def _detail_frames(analysis: Analysis, with_repair: bool) -> dict[TranslatableText, pd.DataFrame]:
    lists: dict[TranslatableText, pd.DataFrame] = {}
    if analysis.report_section_applies(Section.GROUPS):
        lists[_RULES] = analysis.groups().rules
    if analysis.report_section_applies(Section.PEOPLE):
        lists[_SCORES] = scores_frame(analysis.study, analysis.individual_scores())
    if with_repair and analysis.report_section_applies(Section.REPAIR):
        lists[_CHANGES] = changes_frame(analysis.study_of_whole_audit, repaired := analysis.repair())
        if repaired.cost_details and len(repaired.cost_details.back_pay.by_row):
            lists[_BACK_PAY] = repaired.cost_details.back_pay.by_row
    return lists


def people_to_review_workbook(analysis: Analysis, notes: Notes) -> bytes:
    """Return a workbook that lists the people whose cases should be reviewed, with the auditor's notes on them."""
    lists = _detail_frames(analysis, Section.REPAIR in analysis.request.sections or bool(analysis.request.repair))
    lists |= {
        _CASES: _finding_cases_frame(analysis),
        _MEMBERS: _group_members_frame(analysis),
        _NOTES: _people_with_auditor_notes_frame(analysis.study, notes),
    }
    frames = [(name, lists[name]) for name in _CONTENTS if len(lists.get(name, ()))]
    contents = [say("“{name}”: {contents}.", name=name, contents=_CONTENTS[name]) for name, _ in frames]
    asked = audit_scope_text(analysis.study_of_whole_audit, analysis.comparisons.has_named_classes)
    return _workbook(say("About"), [PERSONAL_DATA_WARNING, asked, *contents], frames)


def _unrounded_tables(analysis: Analysis) -> Iterator[tuple[TranslatableText, pd.DataFrame]]:
    """Yield the name and the unrounded data of every table in the report and the statutory documents.

    A statutory table's name begins with the name of its law.
    """
    documents = {"": full_report(analysis, Notes(), list(Section))}
    documents |= {one.short_name: one.document for one in statutory_documents(analysis)}
    for law, document in documents.items():
        for block in flatten_blocks(block for chapter in document.chapters for block in chapter.blocks):
            if isinstance(block, Table):
                yield join_sentences(UntranslatedText(law) if law else None, block.name), block.as_unrounded_frame()


def personal_workbook(analysis: Analysis) -> bytes:
    """Return a workbook of every table unrounded, the mined rules, the scores, and the people left out for privacy."""
    callouts = first_page_callouts(analysis)
    lines = [
        *(line for callout in callouts for line in (callout.title, *callout.lines)),
        audit_scope_text(analysis.study_of_whole_audit, analysis.comparisons.has_named_classes),
        *map(concern_message, analysis.open_questions()),
        *audit_record.assumptions(analysis.study_of_whole_audit),
        say("Rates, and gaps in points or percent, are fractions in this workbook: 0.25 is 25%, or 25 points."),
        PERSONAL_DATA_WARNING,
    ]
    lists = _detail_frames(analysis, with_repair=True)
    if (
        few := audit_without_identifiable_people(analysis).suppressed_people
    ) and analysis.request.question.shape not in (
        TableShape.TOTALS,
        TableShape.MEANS,
    ):
        lists[_LEFT_OUT] = row_identifiers(analysis.study_of_whole_audit, few.positions)
    return _workbook(say("Summary"), lines, [*_unrounded_tables(analysis), *lists.items()])

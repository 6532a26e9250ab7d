"""The auditor's own workbooks. They list people, and withhold nothing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import Table, unfolded
from fairaudit.report.contents import opening_callouts, report_of
from fairaudit.report.hand_in import statutory_documents
from fairaudit.report.lists import changes_frame, identities, scores_frame
from fairaudit.report.parts import record
from fairaudit.report.parts.context import concern_message
from fairaudit.report.render.workbook import sheet_title
from fairaudit.report.text.claims import examined
from fairaudit.report.text.controls import with_controls
from fairaudit.report.text.findings import where_else
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.handover import Section
from fairaudit.study.prepare import Study
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.write import EXCEL_ROWS, excel_bytes

PERSONAL = "This workbook holds personal data: it lists people by row number and ID. Do not hand it in."
_MOST_FINDINGS = 20  # whose people are listed
_CONTENTS = {
    "Cases": "the people of each finding, the worst treated first",
    "Scores": "every protected person, with their scores. A score marks a case to review, and proves nothing",
    "Members": "the people in each flagged group",
    "Notes": "the auditor's notes on people",
    "Changes": "what the repair changed",
    "Rules": "every mined rule, however few people meet it",
}


def _workbook(first: str, lines: Sequence[str], frames: Sequence[tuple[str, pd.DataFrame]]) -> bytes:
    long = [name for name, frame in frames if len(frame) >= EXCEL_ROWS]
    too_long = [f"“{name}” has too many rows for a sheet: use its CSV file." for name in long]
    sheets = {first: pd.DataFrame({first: [with_controls(line) for line in (*lines, *too_long)]})}
    for name, frame in frames:
        if len(frame) < EXCEL_ROWS:
            sheets[sheet_title(name, sheets)] = frame
    return excel_bytes({title: Dataset(frame) for title, frame in sheets.items()}, prose=first)


def _members(analysis: Analysis) -> pd.DataFrame:
    study, groups = analysis.study, {group.label: group for found in analysis.searches() for group in found}
    parts = [identities(study, g.positions).assign(group=label) for label, g in groups.items()]
    return pd.concat(parts) if parts else pd.DataFrame()


def _cases(analysis: Analysis) -> pd.DataFrame:
    findings, parts = analysis.findings(), []
    for finding in findings[:_MOST_FINDINGS]:
        study, people = analysis.opened(finding).study, analysis.opened(finding).people()
        order = np.argsort(people.evidence[study.scored_rows[1]], kind="stable")
        label = finding.label(findings.places.unit) + where_else(finding)
        parts.append(scores_frame(study, people).iloc[order].assign(finding=label))
    return pd.concat(parts) if parts else pd.DataFrame()


def _noted(study: Study, notes: Notes) -> pd.DataFrame:
    noted = dict(sorted(study.columns.dataset.by_position(notes.people).items()))
    return identities(study, np.array(list(noted), int)).assign(note=list(noted.values()))


def _lists(analysis: Analysis, with_repair: bool) -> dict[str, pd.DataFrame]:
    lists = {"Rules": analysis.groups().rules, "Scores": scores_frame(analysis.study, analysis.people())}
    return lists | ({"Changes": changes_frame(analysis.audited, analysis.repair())} if with_repair else {})


def case_lists(analysis: Analysis, notes: Notes) -> bytes:
    """The people to look into, with the notes on them."""
    lists = _lists(analysis, bool(analysis.request.repair))
    lists |= {"Cases": _cases(analysis), "Members": _members(analysis), "Notes": _noted(analysis.study, notes)}
    frames = [(name, lists[name]) for name in _CONTENTS if len(lists.get(name, ()))]
    contents = [f"“{name}”: {_CONTENTS[name]}." for name, _ in frames]
    asked = examined(analysis.audited, analysis.comparisons.names_classes)
    return _workbook("About", [PERSONAL, asked, *contents], frames)


def personal_workbook(analysis: Analysis) -> bytes:
    """Every table that is handed in, whole and unrounded; then the mined rules, the scores and the changes."""
    callouts = opening_callouts(analysis)
    lines = [
        *(line for callout in callouts for line in (callout.title, *callout.lines)),
        examined(analysis.audited, analysis.comparisons.names_classes),
        *map(concern_message, analysis.questions()),
        *record.assumptions(analysis.audited),
        "Rates, and gaps in points or percent, are fractions in this workbook: 0.25 is 25%, or 25 points.",
        PERSONAL,
    ]
    documents = {"": report_of(analysis, Notes(), list(Section))}
    documents |= {f"{name.removeprefix('pay-gap-').upper()} ": one for name, one, _ in statutory_documents(analysis)}
    parts = ((lead, part) for lead, one in documents.items() for part in one.sections.values())
    blocks = ((lead, block) for lead, part in parts for block in unfolded(part))
    tables = [(lead + block.name, block.frame) for lead, block in blocks if isinstance(block, Table)]
    return _workbook("Summary", lines, [*tables, *_lists(analysis, with_repair=True).items()])

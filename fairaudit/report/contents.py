"""The list of all the parts of an audit's report, and the functions that assemble the report and `summary.json`."""

import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

from fairaudit.core.messages import TranslatableText, UntranslatedText, join_sentences, say, todays_date_text
from fairaudit.core.version import VERSION
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.search import MAX_NARRATED_FINDINGS
from fairaudit.report.blocks import Block, Callout, CalloutTone, Chapter, Document, Text, with_user_labels
from fairaudit.report.notes import notes_matched_to_results
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.alternatives import ALTERNATIVES, MISJUDGED
from fairaudit.report.parts.audit_record import DATA, METHOD
from fairaudit.report.parts.context import CONTEXT
from fairaudit.report.parts.cutoffs import CUTOFFS
from fairaudit.report.parts.findings import TESTED
from fairaudit.report.parts.funnel import STAGES, transition_name
from fairaudit.report.parts.groups import GROUPS, groups_headline
from fairaudit.report.parts.large_pay_gaps import EU_PAY_CATEGORIES
from fairaudit.report.parts.layoffs import LAYOFFS
from fairaudit.report.parts.limits import LIMITS
from fairaudit.report.parts.overview import GAPS, STAND_INS
from fairaudit.report.parts.people import PEOPLE, people_headline
from fairaudit.report.parts.repair import REPAIR
from fairaudit.report.parts.robustness import EXPERT
from fairaudit.report.parts.trend import PERIODS
from fairaudit.report.parts.verdict import NEXT_STEPS, VERDICT
from fairaudit.report.summary import as_json
from fairaudit.report.text.claims import as_sentence, audit_scope_text
from fairaudit.report.text.findings import append_stage_and_period, comparison_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import Section

PARTS: tuple[ReportPart[Any], ...] = (
    VERDICT,
    MISJUDGED,
    EU_PAY_CATEGORIES,
    NEXT_STEPS,
    TESTED,
    LAYOFFS,
    GAPS,
    STAND_INS,
    STAGES,
    PERIODS,
    CUTOFFS,
    ALTERNATIVES,
    GROUPS,
    PEOPLE,
    CONTEXT,
    REPAIR,
    EXPERT,
    DATA,
    METHOD,
    LIMITS,
)
TITLES = {
    Section.SUMMARY: say("Summary"),
    Section.FINDINGS: say("Findings"),
    Section.GAPS: say("Overview"),
    Section.STAGES: say("Stages"),
    Section.PERIODS: say("Periods"),
    Section.CUTOFFS: say("Cut-offs"),
    Section.ALTERNATIVES: say("Alternatives"),
    Section.GROUPS: say("Groups"),
    Section.PEOPLE: say("People"),
    Section.CONTEXT: say("The context"),
    Section.REPAIR: say("Repair"),
    Section.EXPERT: say("For an expert"),
    Section.DATA: say("The data"),
    Section.METHOD: say("Method"),
    Section.LIMITS: say("Limits"),
}

# Among many comparisons without a finding these are left out, as their own tests stand outside the one error budget.
_SECTIONS_NEEDING_A_FINDING = (
    Section.GAPS,
    Section.STAGES,
    Section.PERIODS,
    Section.GROUPS,
    Section.PEOPLE,
    Section.CONTEXT,
    Section.EXPERT,
)


def _applicable_report_parts(analysis: Analysis) -> list[ReportPart[Any]]:
    """Return the parts of the report that apply to this kind of table, such as one of people or one of totals."""
    has_people = analysis.request.question.has_individual_outcomes
    return [
        part
        for part in PARTS
        if analysis.report_section_applies(part.section) and (has_people or part not in (LAYOFFS, MISJUDGED))
    ]


def first_page_callouts(analysis: Analysis) -> list[Callout]:
    """Return the callouts on the report's first page."""
    return [block for block in section_blocks(analysis, Section.SUMMARY) if isinstance(block, Callout)]


def section_blocks(analysis: Analysis, section: Section) -> list[Block]:
    """Return the display blocks of one section, with nothing withheld."""
    parts = (part for part in _applicable_report_parts(analysis) if part.section == section)
    return [block for part in parts for block in part.unredacted_blocks(analysis)]


def _auditor_note_callout(title: TranslatableText, text: str) -> list[Block]:
    lines = [UntranslatedText(line) for line in text.splitlines() if line.strip()]
    return [Callout(CalloutTone.NOTE, title, lines, is_auditors_note=True)] if lines else []


def _auditor_notes_in_section(section: Section, analysis: Analysis, notes: Notes) -> Iterator[Block]:
    if section == Section.SUMMARY:
        yield from _auditor_note_callout(
            say("The auditor's note"),
            notes.comments_on_stage_unit_and_period(analysis.study_of_whole_audit.question.stage).verdict,
        )
    for passage in analysis.funnel() or () if section == Section.STAGES else ():
        yield from _auditor_note_callout(
            say("The auditor's note on {what}", what=transition_name(passage)),
            notes.comments_on_stage_unit_and_period(passage.end).verdict,
        )
    for one in notes_matched_to_results(analysis, notes) if section == Section.FINDINGS else ():
        yield from _auditor_note_callout(say("The auditor's note on {what}", what=one.subject_phrase), one.text)


def _other_findings_callouts(analysis: Analysis, section: Section) -> Iterator[Block]:
    """Yield a summary box on the subgroups or the people of each finding, other than the one reported in full."""
    names, in_full = DisplayNames(analysis.study_of_whole_audit), analysis.selected_comparison_result().comparison
    for finding in (one for one in analysis.findings()[:MAX_NARRATED_FINDINGS] if one.comparison != in_full):
        opened = analysis.with_selected_comparison(finding)
        if section == Section.GROUPS:
            box = groups_headline(opened.study, opened.flagged_groups())
        else:
            box = people_headline(opened.study, opened.individual_scores(), finding.gap)
        yield from (
            Text(say("Of {comparison}:", comparison=append_stage_and_period(comparison_name(names, finding), finding))),
            box,
        )


def date_and_version() -> list[TranslatableText]:
    """Return today's date and FairAudit's version, for a document's byline."""
    return [todays_date_text(), UntranslatedText(f"FairAudit {VERSION}")]


def full_report(analysis: Analysis, notes: Notes, sections: Sequence[Section]) -> Document:
    """Return the whole report as a document, before `report/client_documents.py` withholds anything for privacy."""
    auditor, conclusion = analysis.request.output_options.auditor.strip(), analysis.conclusion()
    name = analysis.table_columns.dataset.source.name
    signed = [say("Auditor: {name}", name=UntranslatedText(auditor))] if auditor else []
    if not (conclusion.main or conclusion.findings):
        sections = [one for one in sections if one not in _SECTIONS_NEEDING_A_FINDING]
    parts = {one: section_blocks(analysis, one) for one in sections if analysis.report_section_applies(one)}
    for section, blocks in parts.items():
        further = _other_findings_callouts(analysis, section) if section in (Section.GROUPS, Section.PEOPLE) else ()
        blocks += with_user_labels(
            analysis.study_of_whole_audit, [*_auditor_notes_in_section(section, analysis, notes), *further]
        )
    if not conclusion.main and (
        first := next((one for one in parts if one in _SECTIONS_NEEDING_A_FINDING and parts[one]), None)
    ):
        message = join_sentences(
            say("From here on, the first finding's comparison is told in full."), audit_scope_text(analysis.study, True)
        )
        parts[first].insert(0, Text(NumberFormatter.for_people_in(analysis.study).mark_as_privacy_sensitive(message)))
    chapters = [Chapter(TITLES[section], blocks, section) for section, blocks in parts.items() if blocks]
    byline = [UntranslatedText(name) if name else say("Table"), *signed, *date_and_version()]
    return Document(say("Fairness audit"), byline, chapters, has_cover_page=Section.SUMMARY in sections)


def summary_json(analysis: Analysis) -> bytes:
    """Return the content of `summary.json`, which holds the audit's figures for other programs."""
    summary: dict[str, Any] = {
        "verdict": analysis.conclusion().verdict,
        "headline": [str(join_sentences(as_sentence(one.title), *one.lines)) for one in first_page_callouts(analysis)],
        "fairaudit": VERSION,
        "question": analysis.request.question.values(),
        "comparison": analysis.study.question.values(),
        "settings": analysis.settings.values(),
    }
    for part in _applicable_report_parts(analysis):
        summary |= part.make_summary_json_entries(part.result(analysis))
    content = io.BytesIO()  # `json.dumps` would hold millions of small strings at once for a table with many units
    for piece in json.JSONEncoder(indent=2, ensure_ascii=False, allow_nan=False).iterencode(as_json(summary)):
        content.write(piece.encode())
    return content.getvalue() + b"\n"

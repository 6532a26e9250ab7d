"""Every result of an audit, and the report that they make."""

import datetime
import json
from collections.abc import Iterator, Sequence
from typing import Any

from fairaudit.core.cell import NOBODY, About, head_count
from fairaudit.core.version import VERSION
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.search import MOST_TOLD
from fairaudit.report.blocks import Block, Callout, Document, OwnWords, Text, Tone
from fairaudit.report.notes import placed_notes
from fairaudit.report.part import Part
from fairaudit.report.parts.alternatives import ALTERNATIVES, MISJUDGED
from fairaudit.report.parts.context import CONTEXT
from fairaudit.report.parts.cutoffs import CUTOFFS
from fairaudit.report.parts.expert import EXPERT
from fairaudit.report.parts.findings import TESTED
from fairaudit.report.parts.funnel import STAGES
from fairaudit.report.parts.groups import GROUPS, groups_blocks
from fairaudit.report.parts.overview import GAPS, STAND_INS
from fairaudit.report.parts.people import PEOPLE, people_headline
from fairaudit.report.parts.record import DATA, LIMITS, METHOD
from fairaudit.report.parts.repair import REPAIR
from fairaudit.report.parts.trend import PERIODS
from fairaudit.report.parts.verdict import NEXT_STEPS, VERDICT
from fairaudit.report.summary import as_json
from fairaudit.report.text.claims import examined
from fairaudit.report.text.findings import versus, where_else
from fairaudit.report.text.names import Names
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.handover import Section

PARTS: tuple[Part[Any], ...] = (
    VERDICT,
    MISJUDGED,
    NEXT_STEPS,
    TESTED,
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
TITLES = {section: section.capitalize() for section in Section} | {
    Section.GAPS: "Overview",
    Section.CUTOFFS: "Cut-offs",
    Section.CONTEXT: "The context",
    Section.EXPERT: "For an expert",
    Section.DATA: "The data",
}


# Among many comparisons without a finding these are left out, as their own tests stand outside the one error budget.
_OF_A_FINDING = (
    Section.GAPS,
    Section.STAGES,
    Section.PERIODS,
    Section.GROUPS,
    Section.PEOPLE,
    Section.CONTEXT,
    Section.EXPERT,
)


def opening_callouts(analysis: Analysis) -> list[Callout]:
    """The boxes of the first page."""
    return [block for block in section_blocks(analysis, Section.SUMMARY) if isinstance(block, Callout)]


def section_blocks(analysis: Analysis, section: Section, but: Part[Any] | None = None) -> list[Block]:
    """With nothing withheld. A page that draws one part in its own way asks for all `but` that."""
    return [block for part in PARTS if part.section == section and part is not but for block in part.shown(analysis)]


def _note(title: str, text: str, about: About) -> list[Block]:
    lines = [OwnWords(line) for line in text.splitlines() if line.strip()]
    return [Callout(Tone.NOTE, title, lines, about)] if lines else []


def _notes_in(section: Section, analysis: Analysis, notes: Notes) -> Iterator[Block]:
    if section == Section.SUMMARY:
        yield from _note("The auditor's note", notes.on(analysis.audited.question.stage).verdict, NOBODY)
    for passage in analysis.funnel() or () if section == Section.STAGES else ():
        yield from _note(f"The auditor's note on {passage.name}", notes.on(passage.end).verdict, NOBODY)
    for one in placed_notes(analysis, notes) if section == Section.FINDINGS else ():
        yield from _note(f"The auditor's note on {one.title}", one.text, one.about)


def _further_findings(analysis: Analysis, section: Section) -> Iterator[Block]:
    """The box on the groups or the people of each finding that page 1 tells, but for the one that is told in full."""
    names, in_full = Names(analysis.audited), analysis.result().comparison
    for finding in (one for one in analysis.findings()[:MOST_TOLD] if one.comparison != in_full):
        opened = analysis.opened(finding)
        if section == Section.GROUPS:
            box = groups_blocks(opened.study, opened.flagged())[0]
        else:
            box = people_headline(opened.study, opened.people(), finding.gap)
        yield from (Text(f"Of {versus(names, finding)}{where_else(finding)}:", finding.gap.about), box)


def report_of(analysis: Analysis, notes: Notes, sections: Sequence[Section]) -> Document:
    """With nothing withheld yet: `report/hand_in.py` does that."""
    auditor, conclusion = analysis.request.outputs.auditor.strip(), analysis.conclusion()
    name, today = analysis.columns.dataset.source.name or "Table", datetime.date.today().isoformat()
    byline = [name, *([f"Auditor: {auditor}"] if auditor else []), today, f"FairAudit {VERSION}"]
    if not (conclusion.main or conclusion.findings):
        sections = [one for one in sections if one not in _OF_A_FINDING]
    parts = {one: [*section_blocks(analysis, one), *_notes_in(one, analysis, notes)] for one in sections}
    for section in parts.keys() & {Section.GROUPS, Section.PEOPLE}:
        parts[section] += _further_findings(analysis, section)
    if not conclusion.main and (first := next((one for one in parts if one in _OF_A_FINDING and parts[one]), None)):
        told = f"From here on, the first finding's comparison is told in full. {examined(analysis.study, True)}"
        parts[first].insert(0, Text(told, head_count(*(side.people for side in analysis.study.about))))
    filled = {TITLES[section]: blocks for section, blocks in parts.items() if blocks}
    return Document("Fairness audit", byline, filled, cover=Section.SUMMARY in sections)


def summary_json(analysis: Analysis) -> bytes:
    """The audit's figures, for other programs."""
    summary: dict[str, Any] = {
        "fairaudit": VERSION,
        "question": analysis.request.question.values(),
        "comparison": analysis.study.question.values(),
        "settings": analysis.settings.values(),
    }
    summary["headline"] = [" ".join([f"{one.title}.", *one.lines]) for one in opening_callouts(analysis)]
    for part in PARTS:
        summary |= part.summary(part.result(analysis))
    return (json.dumps(as_json(summary), indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()

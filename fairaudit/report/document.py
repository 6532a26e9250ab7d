"""What the report says, section by section. `html`, `pdf` and `workbook` give it its forms."""

import datetime
from collections.abc import Callable, Sequence

from fairaudit.core.version import VERSION
from fairaudit.engine.disclosure.marking import for_outsiders
from fairaudit.engine.result import AuditResult
from fairaudit.report.blocks import Block, Callout, Document, Heading, Text, Tone
from fairaudit.report.parts import groups, overview, people, record, repair
from fairaudit.report.parts.context import context_blocks, doubt_blocks
from fairaudit.report.parts.cutoffs import cutoffs_blocks
from fairaudit.report.parts.expert import expert_blocks
from fairaudit.report.parts.funnel import funnel_blocks
from fairaudit.report.parts.trend import trend_blocks
from fairaudit.report.text.verdict import verdict_blocks
from fairaudit.report.text.words import COMPARISON_NAMES, COMPARISON_QUESTIONS, question_sentence
from fairaudit.spec.handover import Handover, Notes, Section

TITLES = {
    Section.SUMMARY: "Summary",
    Section.GAPS: "Overview",
    Section.STAGES: "Stages",
    Section.PERIODS: "Periods",
    Section.CUTOFFS: "Cut-offs",
    Section.GROUPS: "Groups",
    Section.PEOPLE: "People",
    Section.CONTEXT: "The context",
    Section.REPAIR: "Repair",
    Section.EXPERT: "For an expert",
    Section.DATA: "The data",
    Section.METHOD: "Method",
    Section.LIMITS: "Limits",
}


def _note(title: str, text: str) -> list[Block]:
    return [Callout(Tone.NOTE, title, [line for line in text.splitlines() if line.strip()])] if text.strip() else []


def _withholding(smallest: int) -> list[Block]:
    sentence = (
        f"Figures about fewer than {smallest} people are withheld from this report, and so are others from which they "
        "could be worked out. So a category that is withheld may itself be large."
    )
    return [Text(sentence, small=True)] if smallest > 1 else []


def _groups(result: AuditResult, notes: Notes) -> list[Block]:
    study, in_doubt, smallest = result.study, result.overview.in_doubt, result.overview.smallest_cell
    blocks = groups.groups_blocks(study, result.groups, in_doubt)
    blocks += groups.untested_blocks(study, result.groups, smallest)
    for other in result.searches[1:]:
        blocks += [Heading(COMPARISON_NAMES[other.compare]), Text(COMPARISON_QUESTIONS[other.compare])]
        blocks += groups.groups_blocks(study, other, in_doubt, f"Groups, {other.compare}")
    for label in dict.fromkeys(group.label for found in result.searches for group in found):
        blocks += _note(f"The auditor's note on “{label}”", notes.groups.get(label, ""))
    return blocks


def report_sections(result: AuditResult, chosen: Sequence[Section], notes: Notes) -> dict[str, list[Block]]:
    """Nothing in them is about one row."""
    study, view, smallest = result.study, result.overview, result.overview.smallest_cell
    plan = result.repair.repaired.plan if result.repair and Section.REPAIR in chosen else None
    further = result.further
    makers: dict[Section, Callable[[], list[Block]]] = {
        Section.SUMMARY: lambda: [
            Text(question_sentence(study)),
            *verdict_blocks(study, view, result.groups, further),
            *_note("The auditor's note", notes.verdict),
            *_withholding(smallest),
        ],
        Section.GAPS: lambda: [
            *overview.overview_blocks(study, view),
            *overview.stand_in_blocks(study, view, result.sensitivity),
        ],
        Section.STAGES: lambda: funnel_blocks(study, further.funnel, smallest) if further.funnel else [],
        Section.PERIODS: lambda: trend_blocks(further.trend, smallest) if further.trend else [],
        Section.CUTOFFS: lambda: cutoffs_blocks(further.cutoffs, smallest) if further.cutoffs else [],
        Section.GROUPS: lambda: _groups(result, notes),
        Section.PEOPLE: lambda: people.people_blocks(study, result.people, view.gap, view.in_doubt, smallest=smallest),
        Section.CONTEXT: lambda: context_blocks(study, view, result.scrutiny),
        Section.REPAIR: lambda: [
            Text(repair.purpose(study)),
            *(repair.repair_blocks(study, result.repair, smallest) if result.repair else ()),
        ],
        Section.EXPERT: lambda: expert_blocks(study, view),
        Section.DATA: lambda: [*doubt_blocks(view), *record.data_blocks(study, smallest)],
        Section.METHOD: lambda: [
            overview.METHOD,
            groups.METHOD,
            people.METHOD,
            *record.settings_blocks(study, result.settings, plan),
        ],
        Section.LIMITS: lambda: [*map(Text, record.LIMITS), *_withholding(smallest)],
    }
    return {TITLES[section]: blocks for section in chosen if (blocks := makers[section]())}


def report(result: AuditResult, handover: Handover, notes: Notes, with_repair: bool) -> Document:
    """For outsiders."""
    gap, smallest, chosen = result.overview.gap, handover.smallest_cell, handover.chosen_sections(with_repair)
    if min(gap.size, gap.reference_size) < smallest:
        why = f"One of the two classes has fewer than {smallest} people, so any figure would tell how they fared."
        sections = {
            TITLES[Section.SUMMARY]: [
                Callout(Tone.CAUTION, "The results are withheld", [why, "This is no clean bill."])
            ]
        }
        return Document("Fairness audit", _byline(result, handover), sections)
    blocks = report_sections(for_outsiders(result, smallest), chosen, notes)
    return Document("Fairness audit", _byline(result, handover), blocks, cover=Section.SUMMARY in chosen)


def _byline(result: AuditResult, handover: Handover) -> list[str]:
    auditor = [f"Auditor: {handover.auditor}"] if handover.auditor.strip() else []
    name = result.study.columns.dataset.source.name or "Table"
    return [name, *auditor, datetime.date.today().isoformat(), f"FairAudit {VERSION}"]

"""The whole report as two documents: a short one for the client, and a technical appendix."""

from collections.abc import Sequence
from dataclasses import replace

from fairaudit.core.messages import say
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chapter,
    Chart,
    Document,
    Table,
    flatten_blocks,
    footnote,
)
from fairaudit.spec.output_options import Section

_SECTIONS_KEPT_IN_FULL = (Section.SUMMARY, Section.LIMITS)
_SECTIONS_KEPT_IF_FLAGGED = (Section.STAGES, Section.PERIODS, Section.CUTOFFS, Section.ALTERNATIVES, Section.GROUPS)
_MOST_PICTURES = 3


def _is_note(block: Block) -> bool:
    return isinstance(block, Callout) and block.is_auditors_note


def _section_excerpt_for_short_report(section: Section | None, blocks: Sequence[Block]) -> list[Block]:
    """Return the part of a section that the short report keeps: its summary box and first chart, or its key tables."""
    box = next((block for block in blocks if isinstance(block, Callout) and not _is_note(block)), None)
    chart = next((block for block in blocks if isinstance(block, Chart)), None)
    is_alarming = box and box.tone in (CalloutTone.FINDING, CalloutTone.CAUTION) and not box.repeats_first_page
    if section == Section.REPAIR or (section in _SECTIONS_KEPT_IF_FLAGGED and is_alarming):
        return [block for block in (box, chart) if block]
    return [block for block in blocks if isinstance(block, Table) and block.is_in_short_report]


def short_report(full_report: Document) -> Document:
    """Return the client's report: page 1, the opening of each section that found something, and the auditor's notes.

    Without page 1 there is nothing to shorten the report to, so the chosen sections stay complete.
    """
    if not full_report.section_blocks(Section.SUMMARY):
        return full_report
    chapters, pictures = list[Chapter](), 0
    for chapter in full_report.chapters:
        blocks: list[Block] = list(flatten_blocks(chapter.blocks))
        if chapter.report_section not in _SECTIONS_KEPT_IN_FULL:
            has_room = pictures < _MOST_PICTURES
            opening = [
                one
                for one in _section_excerpt_for_short_report(chapter.report_section, blocks)
                if has_room or not isinstance(one, Chart)
            ]
            pictures += any(isinstance(block, Chart) for block in opening)
            blocks = [*opening, *filter(_is_note, blocks)]
        chapters += [replace(chapter, blocks=blocks)] if blocks else []
    return replace(full_report, chapters=chapters).with_final_block(
        footnote(say("The technical appendix has every figure, the method and the settings."))
    )


def appendix(full_report: Document) -> Document:
    """Return the technical appendix for an opposing expert: every chapter of the full report except the summary."""
    chapters = [chapter for chapter in full_report.chapters if chapter.report_section != Section.SUMMARY]
    return replace(
        full_report, title=say("Technical appendix to a fairness audit"), chapters=chapters, has_cover_page=False
    )

"""The whole report as two documents: a short one for the client, and a technical appendix."""

from collections.abc import Sequence
from dataclasses import replace

from fairaudit.report.blocks import Block, Callout, Chart, Document, OwnWords, Table, Tone, footnote, unfolded
from fairaudit.report.contents import TITLES
from fairaudit.spec.handover import Section

_WHOLE = (Section.SUMMARY, Section.LIMITS)
_IF_FOUND = (Section.STAGES, Section.PERIODS, Section.CUTOFFS, Section.ALTERNATIVES, Section.GROUPS)
_MOST_PICTURES = 3


def _is_note(block: Block) -> bool:
    return isinstance(block, Callout) and any(isinstance(line, OwnWords) for line in block.lines)


def _opening(section: Section, blocks: Sequence[Block], said: str) -> list[Block]:
    """Its first box and its first picture, if it has something to add to what was `said`."""
    if section == Section.FINDINGS:
        return [block for block in blocks if isinstance(block, Table) and block.name == "Findings"]
    box = next((block for block in blocks if isinstance(block, Callout) and not _is_note(block)), None)
    chart = next((block for block in blocks if isinstance(block, Chart)), None)
    is_alarming = box and box.tone in (Tone.FINDING, Tone.CAUTION)
    was_said = section == Section.GROUPS and box and box.lines and box.lines[0].partition(":")[0] in said
    adds = section == Section.REPAIR or (section in _IF_FOUND and is_alarming and not was_said)
    return [block for block in (box, chart) if block] if adds else []


def short_report(whole: Document) -> Document:
    """Page 1, the opening of each section that found something, and all the auditor's notes."""
    sections, pictures = dict[str, list[Block]](), 0
    summary = whole.sections.get(TITLES[Section.SUMMARY], ())
    said = " ".join(block.title for block in summary if isinstance(block, Callout))
    for section in (one for one in Section if TITLES[one] in whole.sections):
        blocks: list[Block] = list(unfolded(whole.sections[TITLES[section]]))
        if section not in _WHOLE:
            has_room = pictures < _MOST_PICTURES
            opening = [one for one in _opening(section, blocks, said) if has_room or not isinstance(one, Chart)]
            pictures += any(isinstance(block, Chart) for block in opening)
            blocks = [*opening, *filter(_is_note, blocks)]
        sections |= {TITLES[section]: blocks} if blocks else {}
    for last in list(sections.values())[-1:]:
        last.append(footnote("The technical appendix has every figure, the method and the settings."))
    return replace(whole, sections=sections)


def appendix(whole: Document) -> Document:
    """All that an opposing expert needs."""
    sections = {title: blocks for title, blocks in whole.sections.items() if title != TITLES[Section.SUMMARY]}
    return Document("Technical appendix to a fairness audit", whole.byline, sections)

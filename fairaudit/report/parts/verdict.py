"""The first page: the question, the headline, and its four figures."""

from functools import partial

from fairaudit.core.cell import head_count
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Conclusion
from fairaudit.report.blocks import Block, Text, Tiles, footnote
from fairaudit.report.part import Part
from fairaudit.report.text.headline import headline
from fairaudit.report.text.numbers import gap_text, rate_or_mean
from fairaudit.report.text.words import interval, people, question_sentence
from fairaudit.spec.handover import Section
from fairaudit.study.prepare import Study


def class_tiles(study: Study) -> list[tuple[str, str, str]]:
    """What each class got. It needs no model."""
    measure, sides = study.outcome.measure, {"Protected": study.protected, "Reference": ~study.protected}
    what = "favoured" if measure.is_rate else "on average"
    return [
        (f"{name} class {what}", rate_or_mean(measure, study.summary(side)), f"of {people(cell.people)}")
        for (name, side), cell in zip(sides.items(), study.about, strict=True)
    ]


def verdict_blocks(analysis: Analysis, conclusion: Conclusion) -> list[Block]:
    """All that a reader in a hurry needs."""
    study, overview = analysis.study, conclusion.evidence.overview
    gap, spell = overview.gap, partial(gap_text, overview.gap.measure)
    alike = ("–", "cannot be tested") if gap.obstacle else (spell(gap.estimate, gap.error), interval(gap))
    tiles = [
        *class_tiles(study),
        ("Raw gap", spell(gap.raw, overview.raw_error), "protected against reference"),
        ("Like-for-like gap", *alike),
    ]
    caveat = "None of this proves or rules out intent, and something that the table does not record may explain it."
    return [
        Text(question_sentence(study), head_count(*(side.people for side in study.about))),
        *headline(conclusion),
        Tiles(tiles, study.about),
        footnote(caveat),
    ]


def _named_blocks(analysis: Analysis, conclusion: Conclusion) -> list[Block]:
    return [] if analysis.whole else verdict_blocks(analysis, conclusion)


VERDICT = Part(Section.SUMMARY, Analysis.conclusion, _named_blocks, lambda conclusion: {"conclusion": conclusion})

"""The first page: the question, the headline, its picture, and what to do next."""

import numpy as np

from fairaudit.core.cell import head_count
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Conclusion
from fairaudit.methods.gap.estimate import Gap
from fairaudit.report.blocks import Block, Chart, Text, footnote
from fairaudit.report.charts.figures import two_sides_chart
from fairaudit.report.part import Part
from fairaudit.report.text.claims import question_sentence
from fairaudit.report.text.headline import headline
from fairaudit.report.text.names import Names
from fairaudit.report.text.next_steps import next_steps
from fairaudit.report.text.numbers import rate_or_mean
from fairaudit.report.text.words import capitalised, people
from fairaudit.spec.handover import Section
from fairaudit.study.prepare import Study


def class_tiles(study: Study) -> list[tuple[str, str, str]]:
    """What each class got. It needs no model."""
    measure, sides = (
        study.outcome.measure,
        {Names(study).protected: study.protected, Names(study).reference: ~study.protected},
    )
    what = "favoured" if measure.is_rate else "on average"
    return [
        (f"{capitalised(name)}, {what}", rate_or_mean(measure, study.summary(side)), f"of {people(cell.people)}")
        for (name, side), cell in zip(sides.items(), study.about, strict=True)
    ]


def picture(names: Names, gap: Gap, alike: bool = True, sides: tuple[str, str] | None = None) -> Chart:
    """Everyone, and then comparable people. The `sides` are by default the study's two classes."""
    rows = {"Everyone": gap.raw} | (
        {"Comparable people": gap.estimate} if alike and not (gap.obstacle or gap.scant) else {}
    )
    ours, theirs = map(capitalised, sides or (names.protected, names.reference))
    if gap.measure.is_rate:
        happened = names.happened()
        levels = {
            row: [100 * happened.rate(np.clip(rate, 0, 1)) for rate in (gap.rate, gap.rate - size)]
            for row, size in rows.items()
        }
        axis = f"Share who {happened.phrase} (%)"
    else:
        levels = {
            row: [gap.measure.shown * mean for mean in (gap.rate, gap.measure.without(size, gap.rate))]
            for row, size in rows.items()
        }
        axis = f"Average {names.column(names.study.question.outcome)}"
    return Chart(
        two_sides_chart(levels, (ours, theirs), axis), "The two sides: everyone, and then comparable people", gap.about
    )


def verdict_blocks(analysis: Analysis, conclusion: Conclusion) -> list[Block]:
    """What was examined, what was found, and its picture."""
    study, gap = analysis.study, conclusion.evidence.overview.gap
    asked = Text(question_sentence(study), head_count(*(side.people for side in study.about)))
    return [asked, *headline(conclusion), *([picture(Names(study), gap)] if gap.measure.pooled else [])]


def _named_blocks(analysis: Analysis, conclusion: Conclusion) -> list[Block]:
    return [] if analysis.whole else verdict_blocks(analysis, conclusion)


VERDICT = Part(Section.SUMMARY, Analysis.conclusion, _named_blocks, lambda conclusion: {"conclusion": conclusion})


_PROVES = "A gap is a pattern in the records. It does not prove intent. Facts that were not recorded may explain it."
NEXT_STEPS = Part(Section.SUMMARY, next_steps, lambda _, steps: [steps, footnote(_PROVES)])

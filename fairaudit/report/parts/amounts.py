"""An amount's raw figures, in words: means and medians, and what makes up the gap."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.errors import counted
from fairaudit.engine.disclosure.cells import withheld_lines
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.levels import CategoryLevel, Levels, expected_of_reference
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Heading, Table, Text, Tone
from fairaudit.report.charts import amount_figures
from fairaudit.report.text.words import amount, amount_means, fared, gap_figure, gap_text, who
from fairaudit.study.classes import Side
from fairaudit.study.outcome import Amount
from fairaudit.study.prepare import Study

_MOST_STEPS = 10
_MOST_HIDDEN = 0.2  # of a class's people in the chart of distributions


def amounts_callout(study: Study, overview: Overview) -> Callout:
    """The headline's second box."""
    gap, levels, population = overview.gap, overview.amounts, study.population
    assert levels is not None
    spell, beyond_chance = partial(amount, gap.measure), overview.raw.p_value < 0.05
    one, other = levels.protected, levels.reference
    lines = [
        f"On average, people with {who(population.protected_class)} {fared(study, gap.raw, overview.raw_error)} those "
        f"with {who(population.reference_class)}: {spell(one.mean)} against {spell(other.mean)}.",
        f"The medians are {spell(one.median)} and {spell(other.median)}, a gap of "
        f"{gap_text(gap.measure, gap.measure.between(one.median, other.median))}.",
    ]
    if beyond_chance:
        return Callout(Tone.CAUTION, "The averages differ by more than chance, before any context", lines)
    return Callout(
        Tone.NOTE if gap.scant else Tone.CLEAR, "The averages differ by no more than chance could give", lines
    )


def _explained(overview: Overview, levels: Levels) -> list[Block]:
    if (parts := levels.explained) is None:
        return []
    gap, variables = overview.gap, sorted(parts.variables.items(), key=lambda part: -abs(part[1]))
    if len(variables) > _MOST_STEPS:
        rest = variables[_MOST_STEPS - 1 :]
        variables[_MOST_STEPS - 1 :] = [(f"{len(rest)} other variables", sum(size for _, size in rest))]
    extremes = [("The highest amounts", parts.extremes)] if gap.measure.is_relative else []
    between = [*extremes, *variables, ("Variables acting together", parts.together)]
    steps = [("Raw gap", gap.raw), *((label, -size) for label, size in between), ("Like for like", gap.estimate)]
    note = "Each bar is how far allowing for something moves the gap. A variable that explains a gap may be its cause."
    if extremes:
        note += " The highest amounts weigh more in an average than in a comparison in percent."
    frame = pd.DataFrame(steps, columns=["Step", "Gap"])
    return [
        Heading("What explains the raw gap"),
        Chart(amount_figures.explained(gap.measure, steps), "From the raw gap to the like-for-like gap"),
        Text(note, small=True),
        Fold("The steps as a table", [Table("Explained", frame, {"Gap": partial(gap_figure, gap.measure)})]),
    ]


def _distributions(study: Study, levels: Levels, smallest: int) -> list[Block]:
    hidden = np.column_stack([withheld_lines(counts[:, None], smallest) for counts in levels.counts.T])
    if ((levels.counts * hidden).sum(axis=0) > _MOST_HIDDEN * levels.counts.sum(axis=0)).any():
        return []
    chart = amount_figures.distributions(levels, study.outcome.measure, amount_means(study.population), hidden)
    note = f"The first and last step take in all that lies beyond.{' The lowest are withheld.' if hidden.any() else ''}"
    return [Heading("How the amounts are spread"), Chart(chart, "The two classes' amounts"), Text(note, small=True)]


def _categories(study: Study, levels: Levels, lines: Sequence[CategoryLevel]) -> list[Block]:
    measure, base, column = study.outcome.measure, levels.reference, lines[0].column
    columns = ["Category", "Class", "People", "Mean", "Median", "Gap in means", "Gap in medians"]
    rows = [
        (one.label, "both" if one.side == Side.MIXED else one.side, one.level.people, one.level.mean, one.level.median)
        for one in lines
    ]
    frame = pd.DataFrame(rows, columns=columns[:5])
    frame[columns[5]] = measure.between(frame["Mean"], base.mean)
    frame[columns[6]] = measure.between(frame["Median"], base.median)
    formats = dict.fromkeys(columns[3:5], partial(amount, measure)) | dict.fromkeys(
        columns[5:], partial(gap_figure, measure)
    )
    table = Table(f"Amounts by {column}", frame, formats).withholding([one.withheld for one in lines], columns[2:])
    return [Heading(f"Means and medians by {column}"), table, Text("Gaps are against the reference class.", small=True)]


def _strata(study: Study, levels: Levels) -> list[Block]:
    if not levels.strata:
        return []
    measure, columns = study.outcome.measure, ["Value", "Protected", "Their mean", "Reference", "Reference mean"]
    rows = [
        (one.label, one.protected.people, one.protected.mean, one.reference.people, one.reference.mean)
        for one in levels.strata
        if not one.withheld
    ]
    blocks: list[Block] = [Heading(f"Means within each {study.question.by}")]
    if hidden := len(levels.strata) - len(rows):
        blocks.append(Text(f"Withheld from the table: {hidden:,} of its {counted(len(levels.strata), 'line')}."))
    if not rows:
        return blocks
    frame = pd.DataFrame(rows, columns=columns)
    frame["Raw gap"] = measure.between(frame["Their mean"], frame["Reference mean"])
    formats = dict.fromkeys(columns[2::2], partial(amount, measure)) | {"Raw gap": partial(gap_figure, measure)}
    return [*blocks, Table("Breakdown", frame, formats)]


def amount_blocks(study: Study, overview: Overview) -> list[Block]:
    if (levels := overview.amounts) is None:
        return []
    blocks = [*_explained(overview, levels), *_distributions(study, levels, overview.smallest_cell)]
    for column in dict.fromkeys(one.column for one in levels.categories):
        blocks += _categories(study, levels, [one for one in levels.categories if one.column == column])
    return blocks + _strata(study, levels)


def expectation_blocks(baseline: Baseline) -> list[Block]:
    """For the page alone."""
    study, outcome = baseline.study, baseline.study.outcome
    if not isinstance(outcome, Amount) or not study.context:
        return []
    expected = outcome.measure.amount(expected_of_reference(outcome, baseline.pooled))
    rows = study.columns.dataset.row_numbers[study.positions]
    chart = amount_figures.actual_against_expected(outcome.measure, outcome.amounts, expected, study.protected, rows)
    note = (
        f"Each dot is a person. Those {'below' if outcome.measure.sign > 0 else 'above'} the line did worse than the "
        "models expect for a reference person in their situation."
    )
    if max(study.protected.sum(), (~study.protected).sum()) > amount_figures.MOST_DOTS:
        note += f" At most {amount_figures.MOST_DOTS:,} of each class are drawn, at random."
    return [Heading("Actual against expected"), Text(note, small=True), Chart(chart, "Actual against expected amounts")]

"""An amount's raw figures, in words: means and medians, and what makes up the gap."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from fairaudit.core.limits import MOST_UNITS_LISTED
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.levels import CategoryLevel, Levels, expected_of_reference
from fairaudit.report.blocks import Block, Chart, Fold, Heading, Table, footnote
from fairaudit.report.charts import amount_figures
from fairaudit.report.charts.figures import largest_parts
from fairaudit.report.text.numbers import amount, gap_figure
from fairaudit.report.text.words import amount_means, side_columns
from fairaudit.study.classes import Side
from fairaudit.study.outcome import Amount
from fairaudit.study.prepare import Study

_MOST_STEPS = 10


def _explained(overview: Overview, levels: Levels) -> list[Block]:
    if (parts := levels.explained) is None:
        return []
    gap, variables = overview.gap, largest_parts(parts.variables, _MOST_STEPS)
    extremes = [("The highest amounts", parts.extremes)] if gap.measure.is_relative else []
    between = [*extremes, *variables, ("Variables acting together", parts.together)]
    steps = [("Raw gap", gap.raw), *((label, -size) for label, size in between), ("Like for like", gap.estimate)]
    note = "Each bar is how far allowing for something moves the gap. A variable that explains a gap may be its cause."
    if extremes:
        note += " The highest amounts weigh more in an average than in a comparison in percent."
    formats = {"Gap": partial(gap_figure, gap.measure)}
    return [
        Heading("What explains the raw gap"),
        Chart(amount_figures.explained(gap.measure, steps), "From the raw gap to the like-for-like gap", gap.about),
        footnote(note, gap.about),
        Fold("The steps as a table", [Table.of("Explained", ["Step", "Gap"], steps, formats=formats, about=gap.about)]),
    ]


def _distributions(study: Study, levels: Levels) -> list[Block]:
    bars = levels.histogram
    draw = partial(amount_figures.distributions, bars, study.outcome.measure, amount_means(study.population))
    return [
        Heading("How the amounts are spread"),
        Chart.of(draw, range(len(bars.about)), bars.about, "The two classes' amounts"),
        footnote("The first and last step take in all that lies beyond.", study.about),
    ]


def _categories(study: Study, levels: Levels, lines: Sequence[CategoryLevel]) -> list[Block]:
    measure, base, column = study.outcome.measure, levels.reference, lines[0].column
    sides = ["both" if one.side == Side.MIXED else one.side for one in lines]
    frame = pd.DataFrame({"Category": [one.label for one in lines], "Class": sides})
    frame["People"] = [one.about[0].people for one in lines]
    frame[["Mean", "Median"]] = [(one.level.mean, one.level.median) for one in lines]
    frame["Gap in means"] = measure.between(frame["Mean"], base.mean)
    frame["Gap in medians"] = measure.between(frame["Median"], base.median)
    level, gap = partial(amount, measure), partial(gap_figure, measure)
    formats = {"Mean": level, "Median": level, "Gap in means": gap, "Gap in medians": gap}
    table = Table(f"Amounts by {column}", frame, formats, about=study.about, lines=[one.about for one in lines])
    return [Heading(f"Means and medians by {column}"), table, footnote("Gaps are against the reference class.")]


def _strata(study: Study, levels: Levels) -> list[Block]:
    if not levels.strata:
        return []
    measure, strata, notes = study.outcome.measure, list(levels.strata), []
    if len(strata) > MOST_UNITS_LISTED:
        notes = [footnote(f"These are the {MOST_UNITS_LISTED} largest of {len(strata):,}. summary.json has all.")]
        strata = sorted(strata, key=lambda one: -sum(side.people for side in one.about))[:MOST_UNITS_LISTED]
    rows = [{"Value": s.label} | side_columns(s.about, "mean", s.protected.mean, s.reference.mean) for s in strata]
    frame, level = pd.DataFrame(rows), partial(amount, measure)
    frame["Raw gap"] = measure.between(frame["Their mean"], frame["Reference mean"])
    formats = {"Their mean": level, "Reference mean": level, "Raw gap": partial(gap_figure, measure)}
    table = Table("Breakdown", frame, formats, lines=[one.about for one in strata])
    return [Heading(f"Means within each {study.question.by}"), table, *notes]


def amount_blocks(study: Study, overview: Overview) -> list[Block]:
    """What makes up the raw gap, and the means by category and by unit."""
    if (levels := overview.amounts) is None:
        return []
    if not study.outcome.measure.pooled:
        return _explained(overview, levels)
    blocks = [*_explained(overview, levels), *_distributions(study, levels)]
    for column in dict.fromkeys(one.column for one in levels.categories):
        blocks += _categories(study, levels, [one for one in levels.categories if one.column == column])
    return blocks + _strata(study, levels)


def expectation_blocks(baseline: Baseline) -> list[Block]:
    """For the page alone."""
    study, outcome = baseline.study, baseline.study.outcome
    if not isinstance(outcome, Amount) or not (study.context and outcome.measure.pooled):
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
    return [Heading("Actual against expected"), footnote(note), Chart(chart, "Actual against expected amounts")]

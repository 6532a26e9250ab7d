"""An amount's raw figures, in words: means and medians, and what makes up the gap."""

from functools import partial

from fairaudit.core.limits import MOST_UNITS_LISTED
from fairaudit.core.messages import ColumnHeading, QuotedCellValue, column_value_as_message_part, join_sentences, say
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.amounts import (
    AmountSummary,
    CategoryAmounts,
    StratumAmounts,
    UnadjustedAmounts,
    expected_reference_outcomes,
)
from fairaudit.report.blocks import Block, Chart, CollapsibleSection, Heading, Table, footnote
from fairaudit.report.charts import amount_figures
from fairaudit.report.charts.figures import largest_gap_contributions
from fairaudit.report.tables import Row
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import SIDES, class_size_and_mean_table_cells
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.prepare import Study

_MOST_STEPS = 10


def _decomposition_blocks(overview: Overview, raw_amounts: UnadjustedAmounts) -> list[Block]:
    if (parts := raw_amounts.explained) is None:
        return []
    gap, formatter = overview.gap, NumberFormatter.for_people_in(overview.gap)
    extremes = [(say("The highest amounts"), parts.extremes)] if gap.measure.is_relative else []
    between = [
        *extremes,
        *largest_gap_contributions(parts.variables, _MOST_STEPS),
        (say("Variables acting together"), parts.together),
    ]
    sizes = [
        (say("Raw gap"), gap.raw),
        *((label, -size) for label, size in between),
        (say("Like for like"), gap.estimate),
    ]
    steps = [(label, formatter.gap(size)) for label, size in sizes]
    note = join_sentences(
        say(
            "Each bar is how far allowing for something moves the gap. A variable that explains a gap may be its cause."
        ),
        say("The highest amounts weigh more in an average than in a comparison in percent.") if extremes else None,
    )
    draw = partial(amount_figures.decomposition_chart, gap.measure, steps)
    return [
        Heading(say("What explains the raw gap")),
        Chart.hidden_or_shown_as_a_whole(draw, formatter, say("From the raw gap to the like-for-like gap")),
        footnote(formatter.mark_as_privacy_sensitive(note)),
        CollapsibleSection(
            say("The steps as a table"),
            [Table.from_label_value_pairs(say("Explained"), (say("Step"), say("Gap")), steps)],
        ),
    ]


def _distribution_blocks(study: Study, raw_amounts: UnadjustedAmounts) -> list[Block]:
    bars = raw_amounts.histogram
    draw = partial(amount_figures.distributions_chart, bars, DisplayNames(study))
    return [
        Heading(say("How the amounts are spread")),
        Chart.histogram(draw, bars.about, say("The two classes' amounts")),
        footnote(
            NumberFormatter.for_people_in(study).mark_as_privacy_sensitive(
                say("The first and last step take in all that lies beyond.")
            )
        ),
    ]


def _category_row(study: Study, base: AmountSummary, category: CategoryAmounts) -> Row:
    measure = study.outcome.measure
    own = NumberFormatter.for_people_in(category).with_outcome_scale(measure)
    beside = NumberFormatter.for_people_in(category, study)
    return {
        say("Category"): column_value_as_message_part(category.label),
        say("Class"): SIDES[category.side],
        say("People"): category.about[0].head_count,
        say("Mean"): own.amount(category.level.mean),
        say("Median"): own.amount(category.level.median),
        say("Gap in means"): beside.gap(measure.gap_between(category.level.mean, base.mean)),
        say("Gap in medians"): beside.gap(measure.gap_between(category.level.median, base.median)),
    }


def _category_blocks(study: Study, raw_amounts: UnadjustedAmounts, column: str) -> list[Block]:
    rows = (_category_row(study, raw_amounts.reference, one) for one in raw_amounts.categories if one.column == column)
    return [
        Heading(say("Means and medians by {column}", column=ColumnHeading(column))),
        Table.from_rows(say("Amounts by {column}", column=ColumnHeading(column)), rows),
        footnote(say("Gaps are against the reference class.")),
    ]


def _amounts_by_stratum_blocks(study: Study, raw_amounts: UnadjustedAmounts) -> list[Block]:
    if not raw_amounts.strata:
        return []
    measure, by, strata, notes = study.outcome.measure, study.question.by or "", list(raw_amounts.strata), []
    if len(strata) > MOST_UNITS_LISTED:
        notes = [
            footnote(
                say(
                    "These are the {some} largest of {all}. summary.json has all.",
                    some=MOST_UNITS_LISTED,
                    all=len(strata),
                )
            )
        ]
        strata = sorted(strata, key=lambda one: -sum(side.head_count for side in one.about))[:MOST_UNITS_LISTED]

    def row(one: StratumAmounts) -> Row:
        formatter = NumberFormatter.for_people_in(one).with_outcome_scale(measure)
        ours = one.protected.mean
        theirs = one.reference.mean
        gap = formatter.gap(measure.gap_between(ours, theirs))
        return {
            say("Value"): QuotedCellValue(one.label, by),
            **class_size_and_mean_table_cells(formatter, ours, theirs),
            say("Raw gap"): gap,
        }

    return [
        Heading(say("Means within each {column}", column=ColumnHeading(by))),
        Table.from_rows(say("Breakdown"), map(row, strata)),
        *notes,
    ]


def amount_blocks(study: Study, overview: Overview) -> list[Block]:
    """Return the display blocks on what makes up an amount's raw gap, and on its means by category and by
    organisational unit.
    """
    if (levels := overview.amounts) is None:
        return []
    if not study.outcome.measure.has_common_unit:
        return _decomposition_blocks(overview, levels)
    blocks = [*_decomposition_blocks(overview, levels), *_distribution_blocks(study, levels)]
    for column in dict.fromkeys(one.column for one in levels.categories):
        blocks += _category_blocks(study, levels, column)
    return blocks + _amounts_by_stratum_blocks(study, levels)


def actual_against_expected_blocks(study: Study, models: NuisanceModels) -> list[Block]:
    """Return the chart of actual against expected amounts. Each dot is a person, so outside readers never get it."""
    outcome = study.outcome
    if not isinstance(outcome, AmountOutcome) or not (study.context and outcome.measure.has_common_unit):
        return []
    expected = outcome.measure.standardised_to_amount(
        expected_reference_outcomes(outcome, models.data_for_whole_protected_class)
    )
    draw = partial(amount_figures.actual_vs_expected_scatter_plot, DisplayNames(study), outcome.amounts, expected)
    note = say(
        "Each dot is a person. Those {side} did worse than the models expect for a reference person in their "
        "situation.",
        side=say("below the line") if outcome.measure.higher_is_better_sign > 0 else say("above the line"),
    )
    is_thinned = max(study.protected.sum(), (~study.protected).sum()) > amount_figures.MOST_DOTS
    some = say("At most {most} of each class are drawn, at random.", most=amount_figures.MOST_DOTS)
    return [
        Heading(say("Actual against expected")),
        footnote(join_sentences(note, some if is_thinned else None)),
        Chart.hidden_or_shown_as_a_whole(
            draw,
            NumberFormatter.for_people_in(*placeholder_rows_for_head_counts(1)),
            say("Actual against expected amounts"),
        ),
    ]

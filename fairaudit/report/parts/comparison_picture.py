"""The picture of one comparison: crowds for a decision, and two dots on a line for an amount."""

from functools import partial

from fairaudit.core.messages import Words, capitalised, say
from fairaudit.methods.findings.results import Result
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.crowds import PictogramRow, dumbbell_chart, pictogram_chart
from fairaudit.report.charts.figures import PROTECTED, REFERENCE
from fairaudit.report.text.claims import prefix_with_comparable
from fairaudit.report.text.findings import (
    name_with_period,
    protected_class_name,
    reference_class_name,
    reference_name_within_subgroup,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import Figure, FigureFormatter
from fairaudit.report.text.verbs import OutcomeVerb
from fairaudit.report.text.words import sum_of_columns_phrase
from fairaudit.spec.shape import TableShape
from fairaudit.tables import hints


def pictogram_row_of(name: Words, share: Figure, colour: str) -> PictogramRow:
    """Return a row of a hundred person icons with `share` of them coloured, labelled with a name and that share."""
    return PictogramRow.with_share_coloured(
        capitalised(say("{name}: {what}", name=name, what=share)), share.value, colour
    )


def pictogram_caption(outcome_verb: OutcomeVerb) -> Words:
    """Return the caption that says what a pictogram's coloured icons stand for."""
    return say("Of every 100, the coloured figures {happened}", happened=outcome_verb.phrase)


def amount_axis_title(names: DisplayNames) -> Words:
    """Return the title of an axis of mean amounts."""
    outcome, plus = names.study.question.outcome, names.study.question.plus
    amount = sum_of_columns_phrase((outcome, *plus)) if plus else names.column_name(outcome)
    mean = amount if hints.names_a_mean(outcome) else say("Average {column}", column=amount)
    return say("{amount} at full time", amount=mean) if names.study.question.per else mean


def has_adjusted_estimate(result: Result) -> bool:
    """Return whether a result has an estimate for comparable people, besides the reference class's raw figure."""
    return bool(result.category_pair.study.context) and not (
        result.gap.obstacle or result.category_pair.question.versions_of
    )


def _population_comparison_chart(names: DisplayNames, result: Result) -> Chart:
    of = FigureFormatter.of(result.gap)
    chosen, population = of.two_distinguishable_rates(result.gap.rate, result.gap.reference_rate)
    crowds = [
        pictogram_row_of(say("Among the chosen"), chosen, PROTECTED),
        pictogram_row_of(say("In the population"), population, PROTECTED),
    ]
    caption = say("Of every 100, the coloured figures are {who}", who=protected_class_name(names, result))
    return Chart.withheld_as_a_whole(
        partial(pictogram_chart, crowds, caption), of, say("Their share of the chosen, and of the population")
    )


def comparison_picture(names: DisplayNames, result: Result, with_estimate: bool = True) -> list[Chart]:
    """Return the chart of both classes' raw figures and the estimate for comparable people.

    Mixed units give no chart.
    """
    names, gap, of = (
        names.with_rating_threshold_of(result.category_pair.study),
        result.gap,
        FigureFormatter.of(result.gap),
    )
    if names.study.question.shape == TableShape.CHOSEN:
        return [_population_comparison_chart(names, result)]
    if not gap.measure.has_common_unit:
        return []
    ours, theirs = (
        name_with_period(protected_class_name(names, result), result),
        reference_name_within_subgroup(names, result),
    )
    is_estimated = with_estimate and has_adjusted_estimate(result)
    description = say("The two sides: as counted, and then among comparable people")
    if not gap.measure.is_rate:
        levels: dict[Words, tuple[Figure, Figure]] = {
            say("As counted"): (of.amount(gap.rate), of.amount(gap.reference_rate))
        }
        if is_estimated:
            levels[say("Comparable people, estimated")] = of.amount(gap.rate), of.amount(gap.comparable_rate)
        draw = partial(dumbbell_chart, levels, [capitalised(ours), capitalised(theirs)], amount_axis_title(names))
        return [Chart.withheld_as_a_whole(draw, of, description)]
    happened = names.outcome_verb(result.stage)
    rows = [(ours, gap.rate, PROTECTED), (theirs, gap.reference_rate, REFERENCE)]
    if is_estimated:
        rows.append(
            (
                say("{people}, estimated", people=prefix_with_comparable(reference_class_name(names, result))),
                gap.comparable_rate,
                REFERENCE,
            )
        )
    other = gap.comparable_rate if is_estimated and gap.is_established else gap.reference_rate
    decimals = of.two_distinguishable_rates(
        happened.share_it_applies_to(gap.rate), happened.share_it_applies_to(other)
    )[0].decimals
    crowds = [
        pictogram_row_of(name, of.percent(happened.share_it_applies_to(rate), decimals), colour)
        for name, rate, colour in rows
    ]
    return [Chart.withheld_as_a_whole(partial(pictogram_chart, crowds, pictogram_caption(happened)), of, description)]

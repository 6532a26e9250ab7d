"""The picture of one comparison: crowds for a decision, and two dots on a line for an amount."""

from functools import partial

from fairaudit.core.messages import TranslatableText, capitalised, say
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.figures import PROTECTED, REFERENCE
from fairaudit.report.charts.pictograms import PictogramRow, dumbbell_chart, pictogram_chart
from fairaudit.report.text.claims import prefix_with_comparable
from fairaudit.report.text.findings import (
    append_period_to_name,
    protected_class_name,
    reference_class_name,
    reference_name_within_subgroup,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FormattedNumber, NumberFormatter
from fairaudit.report.text.phrases import sum_of_columns_phrase
from fairaudit.report.text.verbs import OutcomeVerb
from fairaudit.spec.shape import TableShape
from fairaudit.tables import hints


def labelled_pictogram_row(name: TranslatableText, share: FormattedNumber, colour: str) -> PictogramRow:
    """Return a row of a hundred person icons with `share` of them coloured, labelled with a name and that share."""
    return PictogramRow.with_share_coloured(
        capitalised(say("{name}: {what}", name=name, what=share)), share.value, colour
    )


def pictogram_caption(outcome_verb: OutcomeVerb) -> TranslatableText:
    """Return the caption that says what a pictogram's coloured icons stand for."""
    return say("Of every 100, the coloured figures {happened}", happened=outcome_verb.phrase)


def amount_axis_title(names: DisplayNames) -> TranslatableText:
    """Return the title of an axis of mean amounts."""
    outcome, plus = names.study.question.outcome, names.study.question.plus
    amount = sum_of_columns_phrase((outcome, *plus)) if plus else names.column_name(outcome)
    mean = amount if hints.heading_suggests_mean(outcome) else say("Average {column}", column=amount)
    return say("{amount} at full time", amount=mean) if names.study.question.per else mean


def has_adjusted_estimate(result: ComparisonResult) -> bool:
    """Return whether a result has an estimate for comparable people, besides the reference class's raw figure."""
    return bool(result.category_pair.study.context) and not (
        result.gap.obstacle or result.category_pair.question.versions_of
    )


def _population_comparison_chart(names: DisplayNames, result: ComparisonResult) -> Chart:
    formatter = NumberFormatter.for_people_in(result.gap)
    chosen, population = formatter.two_rates_with_enough_decimals(result.gap.rate, result.gap.reference_rate)
    crowds = [
        labelled_pictogram_row(say("Among the chosen"), chosen, PROTECTED),
        labelled_pictogram_row(say("In the population"), population, PROTECTED),
    ]
    caption = say("Of every 100, the coloured figures are {who}", who=protected_class_name(names, result))
    return Chart.hidden_or_shown_as_a_whole(
        partial(pictogram_chart, crowds, caption), formatter, say("Their share of the chosen, and of the population")
    )


def comparison_picture(names: DisplayNames, result: ComparisonResult, with_estimate: bool = True) -> list[Chart]:
    """Return the chart of both classes' raw figures and the estimate for comparable people.

    Mixed units give no chart.
    """
    names = names.for_study_at_other_rating_threshold(result.category_pair.study)
    gap = result.gap
    formatter = NumberFormatter.for_people_in(result.gap)
    if names.study.question.shape == TableShape.CHOSEN:
        return [_population_comparison_chart(names, result)]
    if not gap.measure.has_common_unit:
        return []
    ours = append_period_to_name(protected_class_name(names, result), result)
    theirs = reference_name_within_subgroup(names, result)
    is_estimated = with_estimate and has_adjusted_estimate(result)
    description = say("The two sides: as counted, and then among comparable people")
    if not gap.measure.is_rate:
        levels: dict[TranslatableText, tuple[FormattedNumber, FormattedNumber]] = {
            say("As counted"): (formatter.amount(gap.rate), formatter.amount(gap.reference_rate))
        }
        if is_estimated:
            levels[say("Comparable people, estimated")] = (
                formatter.amount(gap.rate),
                formatter.amount(gap.comparable_rate),
            )
        draw = partial(dumbbell_chart, levels, [capitalised(ours), capitalised(theirs)], amount_axis_title(names))
        return [Chart.hidden_or_shown_as_a_whole(draw, formatter, description)]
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
    decimals = formatter.two_rates_with_enough_decimals(
        happened.share_of_people_it_describes(gap.rate), happened.share_of_people_it_describes(other)
    )[0].decimals
    crowds = [
        labelled_pictogram_row(name, formatter.percent(happened.share_of_people_it_describes(rate), decimals), colour)
        for name, rate, colour in rows
    ]
    return [
        Chart.hidden_or_shown_as_a_whole(
            partial(pictogram_chart, crowds, pictogram_caption(happened)), formatter, description
        )
    ]

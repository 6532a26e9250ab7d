"""The raw rates, in words: of each category, within each unit, and against the true outcomes."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from fairaudit.core.limits import MOST_UNITS_LISTED
from fairaudit.core.messages import (
    ColumnHeading,
    QuotedCellValue,
    TranslatableText,
    column_value_as_message_part,
    join_sentences,
    join_with_separator,
    quoted_list,
    say,
)
from fairaudit.methods.raw.error_rates import (
    CategoryErrorRates,
    ErrorRates,
    categories_with_enough_people,
    equalized_odds_gap,
)
from fairaudit.methods.raw.proportions import RateComparison
from fairaudit.methods.raw.rates import SMALL_CATEGORY_SIZE, Rate
from fairaudit.methods.raw.strata import RatesByStratum, Stratum
from fairaudit.report.blocks import Block, Chart, Heading, Table, Text, footnote
from fairaudit.report.charts import figures
from fairaudit.report.tables import Row
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter, interval
from fairaudit.report.text.phrases import SIDES, class_size_and_mean_table_cells, head_count_table_cells, people_count
from fairaudit.study.classes import ClassMembership
from fairaudit.study.prepare import Study

_NOT_ESTIMABLE = say("cannot be estimated")


def _impact_ratio_cells(formatter: NumberFormatter, against: RateComparison | None, with_adverse: bool = True) -> Row:
    if against is None:
        rule, (ratio, adverse, deviations, p_value) = say("not rated"), [np.nan] * 4
    else:
        rule = (
            say("undefined")
            if np.isnan(against.ratio)
            else say("fails")
            if against.below_four_fifths
            else say("passes")
        )
        ratio, adverse, deviations, p_value = against.ratio, against.adverse_ratio, against.deviations, against.p_value
    return {
        say("Impact ratio"): formatter.ratio(ratio),
        say("Four-fifths rule"): formatter.mark_as_privacy_sensitive(rule),
        **({say("Adverse ratio"): formatter.odds_ratio(adverse)} if with_adverse else {}),
        say("Gap in SD"): formatter.signed_number(deviations),
        say("Fisher's p"): formatter.p_value(p_value),
    }


def _category_label(rate: Rate) -> TranslatableText:
    marks = [say("too small to rely on")] if rate.too_small else []
    marks += [say("under 2%")] if rate.under_two_percent else []
    if marks and rate.side != ClassMembership.UNKNOWN:
        return say("{category} ({marks})", category=rate.label, marks=join_with_separator(", ", marks))
    return column_value_as_message_part(rate.label)


def rates_table(rates: Sequence[Rate], sides: bool = True) -> Table:
    """Return the table of one column's category rates and impact ratios.

    With `sides`, it gives each category's class.
    """
    by_label = {rate.label: rate for rate in rates}

    def row(rate: Rate) -> Row:
        formatter, benchmark = NumberFormatter.for_people_in(rate), by_label.get(rate.benchmark or "", rate)
        return {
            say("Category"): _category_label(rate),
            **({say("Class"): SIDES[rate.side]} if sides else {}),
            **head_count_table_cells(rate.about[0], rate.favoured.total),
            say("Favoured"): formatter.number(rate.favoured.count),
            say("Rate"): interval(formatter.percent, rate.favoured.value, *rate.favoured.interval),
            **_impact_ratio_cells(NumberFormatter.for_people_in(rate, benchmark), rate.against_benchmark),
        }

    return Table.from_rows(say("Rates by {column}", column=ColumnHeading(rates[0].column)), map(row, rates))


def _unknown_category_footnotes(all_rates: Sequence[Rate], rates: Sequence[Rate]) -> list[Block]:
    """Return footnotes on how many people are of unknown category, and on how many more the verdict leaves out."""
    own = sum(rate.about[0].head_count for rate in rates if rate.side == ClassMembership.UNKNOWN)
    # The intersection has the most unknown people, and they are the ones who are in no class.
    more = (
        max((rate.about[0].head_count for rate in all_rates if rate.side == ClassMembership.UNKNOWN), default=0) - own
    )
    others = say(
        "This table includes {people} whom the verdict leaves out, because another of their sensitive values "
        "is unknown. So its rates can differ from the verdict's.",
        people=people_count(more),
    )
    unknown = [footnote(say("{people} of unknown category.", people=people_count(own)))] if own else []
    return [*unknown, *([footnote(others)] if more else [])]


def rate_blocks(all_rates: Sequence[Rate], names: DisplayNames | None = None) -> list[Block]:
    """Return a table of category rates for each sensitive column.

    Given `names`, it also shows the classes and a chart.
    """
    blocks: list[Block] = []
    for column in dict.fromkeys(rate.column for rate in all_rates):
        rates = [rate for rate in all_rates if rate.column == column]
        blocks.append(Heading(say("Rates and impact ratios by {column}", column=ColumnHeading(column))))
        if names is not None:
            draw, about = partial(figures.rates_chart, names), (rate.about for rate in rates)
            blocks.append(Chart.with_hideable_marks(draw, rates, about, say("Favourable rate of each category")))
        note = say(
            "Each category is compared with the most favoured that can be relied on, {benchmark}. "
            "The adverse ratio compares the unfavourable rates. Gap in SD is in standard deviations: for one pair, "
            "beyond 2 is unlikely to be chance. Too small means under {small} people.",
            benchmark=quoted_list({rate.benchmark for rate in rates if rate.benchmark}) or say("none"),
            small=SMALL_CATEGORY_SIZE,
        )
        blocks += [
            rates_table(rates, names is not None),
            footnote(note),
            *_unknown_category_footnotes(all_rates if names else rates, rates),
        ]
    return blocks


def _error_rates_row(study: Study, name: TranslatableText, error_rates: CategoryErrorRates) -> Row:
    formatter = NumberFormatter.for_people_in(error_rates)
    judged = np.r_[error_rates.about[0].rows(), error_rates.about[1].rows()]
    shares = {
        say("True positive rate"): error_rates.true_positives,
        say("False positive rate"): error_rates.false_positives,
        say("Precision"): error_rates.precision,
    }
    return {
        say("Category"): name,
        say("People"): study.population.people_index.head_count(judged),
        **{
            heading: interval(
                lambda value: formatter.percent(value).with_text_if_missing(_NOT_ESTIMABLE),
                share.value,
                *share.interval,
            )
            for heading, share in shares.items()
        },
    }


def _equalized_odds_text(formatter: NumberFormatter, gap: float) -> TranslatableText:
    return _NOT_ESTIMABLE if np.isnan(gap) else formatter.unsigned_gap(gap)


def _equalized_odds_notes(errors: ErrorRates) -> Iterator[Block]:
    for column in dict.fromkeys(row.column for row in errors.categories):
        large = categories_with_enough_people([row for row in errors.categories if row.column == column])
        message = say(
            "Equalized-odds gap across {column}: {gap}. "
            "It is of the categories with at least {small} people of each true outcome.",
            column=ColumnHeading(column),
            gap=_equalized_odds_text(
                NumberFormatter.for_people_in(*large), equalized_odds_gap(large) if len(large) > 1 else np.nan
            ),
            small=SMALL_CATEGORY_SIZE,
        )
        yield footnote(message)


def error_rate_blocks(study: Study, errors: ErrorRates) -> list[Block]:
    """Return the display blocks on the true and false positive rates of the two classes and of each category."""
    protected, other = errors.protected, errors.reference
    named = [
        (say("Protected: {category}", category=protected.label), protected),
        (say("Reference: {category}", category=other.label), other),
        *((column_value_as_message_part(row.label), row) for row in errors.categories),
    ]
    formatter = NumberFormatter.for_people_in(protected, other)
    message = say(
        "Of those whose true outcome ({truth}) was favourable, the share refused is {refused} in the protected class "
        "and {others_refused} in the reference. Of the others, the share favoured is {favoured} and {others_favoured}. "
        "Equalized-odds gap between the classes: {gap}.",
        truth=ColumnHeading(study.question.truth or ""),
        refused=formatter.percent(1 - protected.true_positives.value).with_text_if_missing(_NOT_ESTIMABLE),
        others_refused=formatter.percent(1 - other.true_positives.value).with_text_if_missing(_NOT_ESTIMABLE),
        favoured=formatter.percent(protected.false_positives.value).with_text_if_missing(_NOT_ESTIMABLE),
        others_favoured=formatter.percent(other.false_positives.value).with_text_if_missing(_NOT_ESTIMABLE),
        gap=_equalized_odds_text(formatter, errors.gap),
    )
    return [
        Heading(say("Who is misjudged")),
        Text(message),
        Table.from_rows(say("Error rates"), (_error_rates_row(study, *one) for one in named)),
        footnote(
            say("Positive means favourable. Precision is the share of the favoured whose true outcome was favourable.")
        ),
        *_equalized_odds_notes(errors),
        footnote(say("People with no true outcome: {count}.", count=errors.unknown)),
    ]


def _stratum_row(column: str, stratum: Stratum) -> Row:
    formatter, difference = NumberFormatter.for_people_in(stratum), stratum.protected.value - stratum.reference.value
    lower = (
        SIDES[ClassMembership.PROTECTED]
        if difference < 0
        else SIDES[ClassMembership.REFERENCE]
        if difference > 0
        else None
    )
    return {
        say("Value"): QuotedCellValue(stratum.label, column),
        **class_size_and_mean_table_cells(formatter, stratum.protected.value, stratum.reference.value),
        say("Lower rate"): lower and formatter.mark_as_privacy_sensitive(lower),
        **_impact_ratio_cells(formatter, stratum.comparison, with_adverse=False),
    }


def _mantel_haenszel_text(study: Study, breakdown: RatesByStratum) -> TranslatableText:
    formatter, column = NumberFormatter.for_people_in(study), ColumnHeading(breakdown.column)
    p = formatter.p_value(breakdown.p_value)
    if np.isnan(breakdown.p_value):
        test = say("No {column} has both classes and both outcomes, so no test can be made.", column=column)
    elif breakdown.is_significant:
        test = say(
            "Within each {column}, the classes differ by more than chance (Mantel-Haenszel test, p {p}).",
            column=column,
            p=p,
        )
    else:
        test = say(
            "Within each {column}, the classes show no common gap beyond chance (Mantel-Haenszel test, p {p}).",
            column=column,
            p=p,
        )
    odds = say(
        "The protected class's odds of a favourable outcome are {odds} times the reference's "
        "(95% interval {low} to {high}).",
        odds=formatter.odds_ratio(breakdown.odds_ratio),
        low=formatter.odds_ratio(breakdown.low),
        high=formatter.odds_ratio(breakdown.high),
    )
    varies = say("The difference varies with {column}, so read the rows as well as the total.", column=column)
    return join_sentences(
        test, None if np.isnan(breakdown.high) else odds, varies if breakdown.strata_disagree else None
    )


def breakdown_blocks(study: Study, breakdown: RatesByStratum) -> list[Block]:
    """Return the display blocks on the two classes' rates within each organisational unit, with the Mantel-Haenszel
    test.
    """
    strata, some = list(breakdown.strata), None
    if len(strata) > MOST_UNITS_LISTED:
        some = say(
            "These are the {some} of {all} with the surest shortfalls. summary.json has all.",
            some=MOST_UNITS_LISTED,
            all=len(strata),
        )
        strata.sort(key=lambda one: -one.shortfall.low if one.shortfall else np.inf)
    return [
        Heading(say("Rates within each {column}", column=ColumnHeading(breakdown.column))),
        Text(_mantel_haenszel_text(study, breakdown)),
        Table.from_rows(say("Breakdown"), (_stratum_row(breakdown.column, one) for one in strata[:MOST_UNITS_LISTED])),
        footnote(join_sentences(say("The impact ratio is the lower rate over the higher."), some)),
    ]

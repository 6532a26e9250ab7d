"""The words of each caveat of a conclusion that could change what a reader does. The others are in the appendix."""

from collections.abc import Callable

from fairaudit.core.messages import (
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    join_with_and,
    quoted_list,
    say,
)
from fairaudit.engine.conclusion import Caveat, MainComparisonDetail
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter


def _categories_differ_text(names: DisplayNames, detail: MainComparisonDetail) -> TranslatableText:
    traits = join_with_and(map(names.column_name, detail.study.question.sensitive))
    message = say(
        "Comparable people fared differently by {traits}, beyond chance, but no single category stands out.",
        traits=traits,
    )
    return NumberFormatter.for_people_in(detail.study).mark_as_privacy_sensitive(message)


def _group_without_comparators_text(names: DisplayNames, detail: MainComparisonDetail) -> TranslatableText:
    one = detail.groups.groups_without_counterparts[0]
    who = names.describe_people(one.conditions)
    got = NumberFormatter.for_people_in(one).with_outcome_scale(detail.study.outcome.measure).rate_or_mean(one.rate)
    return capitalised(say("{who} fared badly ({got}). They have almost nobody to be compared with.", who=who, got=got))


def _raw_gap_reversed_text(names: DisplayNames, detail: MainComparisonDetail) -> TranslatableText:
    mix = detail.overview.mix
    if mix is None or (mix.protected - mix.reference) * detail.overview.gap.raw >= 0:
        return say("The raw gap comes from the two sides being in different situations.")
    sides = [(names.protected, mix.protected), (names.reference, mix.reference)]
    (more, high), (less, low) = sorted(sides, key=lambda one: -one[1])
    formatter, happened = NumberFormatter.for_people_in(mix), names.outcome_verb()
    return say(
        "The raw gap comes from where people are: {high} of {more} but {low} of {less} are in {column} {values}. "
        "There {rate} of everyone {happened}, against {elsewhere} elsewhere.",
        high=formatter.percent(high, 0),
        more=more,
        low=formatter.percent(low, 0),
        less=less,
        column=names.column_name(mix.column),
        values=quoted_list((column_value_as_message_part(label, mix.column) for label in mix.labels), 4),
        rate=formatter.percent(happened.share_of_people_it_describes(mix.rate), 0),
        happened=happened.phrase,
        elsewhere=formatter.percent(happened.share_of_people_it_describes(mix.rate_elsewhere), 0),
    )


def _raw_gap_explained_text(_names: DisplayNames, _detail: MainComparisonDetail) -> TranslatableText:
    return say("Most of that goes away among comparable people. What makes them comparable must in turn be justified.")


CaveatWording = Callable[[DisplayNames, MainComparisonDetail], TranslatableText]
RAW_GAP_CAVEATS: dict[Caveat, CaveatWording] = {
    Caveat.RAW_GAP_REVERSED: _raw_gap_reversed_text,
    Caveat.RAW_GAP_EXPLAINED: _raw_gap_explained_text,
}
UNESTABLISHED_CAVEATS: dict[Caveat, CaveatWording] = {
    Caveat.CATEGORIES_DIFFER: _categories_differ_text,
    Caveat.ISOLATED: _group_without_comparators_text,
}

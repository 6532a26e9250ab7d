"""The words of each caveat of a conclusion that could change what a reader does. The others are in the appendix."""

from collections.abc import Callable

from fairaudit.core.messages import Words, capitalised, column_value_as_message_part, join_with_and, quoted_list, say
from fairaudit.engine.conclusion import Caveat, MainComparisonDetail
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FigureFormatter


def _categories_differ_text(names: DisplayNames, detail: MainComparisonDetail) -> Words:
    traits = join_with_and(map(names.column_name, detail.study.question.sensitive))
    message = say(
        "Comparable people fared differently by {traits}, beyond chance, but no single category stands out.",
        traits=traits,
    )
    return FigureFormatter.of(detail.study).withholdable_statement(message)


def _isolated_group_text(names: DisplayNames, detail: MainComparisonDetail) -> Words:
    one = detail.groups.groups_without_counterparts[0]
    who, got = (
        names.describe_people(one.conditions),
        FigureFormatter.of(one).with_measure(detail.study.outcome.measure).rate_or_mean(one.rate),
    )
    return capitalised(say("{who} fared badly ({got}). They have almost nobody to be compared with.", who=who, got=got))


def _raw_gap_reversed_text(names: DisplayNames, detail: MainComparisonDetail) -> Words:
    mix = detail.overview.mix
    if mix is None or (mix.protected - mix.reference) * detail.overview.gap.raw >= 0:
        return say("The raw gap comes from the two sides being in different situations.")
    sides = [(names.protected, mix.protected), (names.reference, mix.reference)]
    (more, high), (less, low) = sorted(sides, key=lambda one: -one[1])
    of, happened = FigureFormatter.of(mix), names.outcome_verb()
    return say(
        "The raw gap comes from where people are: {high} of {more} but {low} of {less} are in {column} {values}. "
        "There {rate} of everyone {happened}, against {elsewhere} elsewhere.",
        high=of.percent(high, 0),
        more=more,
        low=of.percent(low, 0),
        less=less,
        column=names.column_name(mix.column),
        values=quoted_list((column_value_as_message_part(label, mix.column) for label in mix.labels), 4),
        rate=of.percent(happened.share_it_applies_to(mix.rate), 0),
        happened=happened.phrase,
        elsewhere=of.percent(happened.share_it_applies_to(mix.rate_elsewhere), 0),
    )


def _raw_gap_explained_text(_names: DisplayNames, _detail: MainComparisonDetail) -> Words:
    return say("Most of that goes away among comparable people. What makes them comparable must in turn be justified.")


CaveatWording = Callable[[DisplayNames, MainComparisonDetail], Words]
RAW_GAP_CAVEATS: dict[Caveat, CaveatWording] = {
    Caveat.RAW_GAP_REVERSED: _raw_gap_reversed_text,
    Caveat.RAW_GAP_EXPLAINED: _raw_gap_explained_text,
}
UNESTABLISHED_CAVEATS: dict[Caveat, CaveatWording] = {
    Caveat.CATEGORIES_DIFFER: _categories_differ_text,
    Caveat.ISOLATED: _isolated_group_text,
}

"""The words of each caveat of a conclusion that could change what a reader does. The others are in the appendix."""

from collections.abc import Callable

from fairaudit.core.errors import quoted
from fairaudit.engine.conclusion import Caveat, Detail
from fairaudit.report.blocks import sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import rate_or_mean
from fairaudit.report.text.words import capitalised, listed


def _categories_differ(names: Names, detail: Detail) -> str:
    traits = listed(map(names.column, detail.study.question.sensitive))
    return f"Comparable people fared differently by {traits}, beyond chance, but no single category stands out."


def _isolated(names: Names, detail: Detail) -> str:
    one, measure = detail.groups.isolated[0], detail.study.outcome.measure
    whom, got = capitalised(names.group(one.conditions)), rate_or_mean(measure, one.rate)
    return sentence(f"{whom} fared badly ({got}). They have almost nobody to be compared with.", one.about)


def _reversed(names: Names, detail: Detail) -> str:
    mix = detail.overview.mix
    if mix is None or (mix.protected - mix.reference) * detail.overview.gap.raw >= 0:
        return "The raw gap comes from the two sides being in different situations."
    sides = [(names.protected, mix.protected), (names.reference, mix.reference)]
    (more, high), (less, low) = sorted(sides, key=lambda one: -one[1])
    where, happened = f"{names.column(mix.column)} {quoted(mix.labels, 4)}", names.happened()
    return sentence(
        f"The raw gap comes from where people are: {high:.0%} of {more} but {low:.0%} of {less} are in {where}. "
        f"There {happened.rate(mix.rate):.0%} of everyone {happened.phrase}, "
        f"against {happened.rate(mix.rate_elsewhere):.0%} elsewhere.",
        mix.about,
    )


def _explained(_names: Names, _detail: Detail) -> str:
    return "Most of that goes away among comparable people. What makes them comparable must in turn be justified."


Wording = Callable[[Names, Detail], str]
ON_THE_RAW_GAP: dict[Caveat, Wording] = {Caveat.RAW_GAP_REVERSED: _reversed, Caveat.RAW_GAP_EXPLAINED: _explained}
NOT_SHOWN: dict[Caveat, Wording] = {Caveat.CATEGORIES_DIFFER: _categories_differ, Caveat.ISOLATED: _isolated}

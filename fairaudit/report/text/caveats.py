"""The words of each caveat of a conclusion that could change what a reader does. The others are in the appendix."""

from collections.abc import Callable

from fairaudit.core.errors import quoted
from fairaudit.engine.conclusion import Caveat, Evidence
from fairaudit.report.blocks import sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import rate_or_mean
from fairaudit.report.text.words import capitalised, listed


def _categories_differ(names: Names, evidence: Evidence) -> str:
    traits = listed(map(names.column, evidence.study.question.sensitive))
    return f"Comparable people fared differently by {traits}, beyond chance, but no single category stands out."


def _isolated(names: Names, evidence: Evidence) -> str:
    one, measure = evidence.groups.isolated[0], evidence.study.outcome.measure
    whom, got = capitalised(names.group(one.conditions)), rate_or_mean(measure, one.rate)
    return sentence(f"{whom} fared badly ({got}). They have almost nobody to be compared with.", one.about)


def _reversed(names: Names, evidence: Evidence) -> str:
    mix = evidence.overview.mix
    if mix is None or (mix.protected - mix.reference) * evidence.overview.gap.raw >= 0:
        return "The raw gap comes from the two sides being in different situations."
    (more, high), (less, low) = sorted(
        [(names.protected, mix.protected), (names.reference, mix.reference)], key=lambda one: -one[1]
    )
    where = f"{names.column(mix.column)} {quoted(mix.labels, 4)}"
    return sentence(
        f"The raw gap comes from where people are: {high:.0%} of {more} but {low:.0%} of {less} are in {where}. "
        f"There {mix.rate:.0%} of everyone succeeded, against {mix.rate_elsewhere:.0%} elsewhere.",
        mix.about,
    )


def _explained(_names: Names, _evidence: Evidence) -> str:
    return "Most of that goes away among comparable people. What makes them comparable must in turn be justified."


def _few_counterparts(names: Names, evidence: Evidence) -> str:
    gap = evidence.overview.gap
    share, whom = min((gap.covered, names.protected), (gap.reference_covered, names.reference))
    return f"Only {share:.0%} of {whom} have anyone to be compared with. Nothing is shown of the rest."


Wording = Callable[[Names, Evidence], str]
ON_THE_RAW_GAP: dict[Caveat, Wording] = {Caveat.RAW_GAP_REVERSED: _reversed, Caveat.RAW_GAP_EXPLAINED: _explained}
NOT_SHOWN: dict[Caveat, Wording] = {
    Caveat.CATEGORIES_DIFFER: _categories_differ,
    Caveat.ISOLATED: _isolated,
    Caveat.FEW_COUNTERPARTS: _few_counterparts,
}

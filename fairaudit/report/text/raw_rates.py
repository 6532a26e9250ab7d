"""The headline's second box: the raw rates and the four-fifths rule."""

from collections.abc import Sequence

from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.rates import Rate
from fairaudit.report.blocks import Callout, Tone
from fairaudit.report.text.words import listed, people, percent, points, ratio, who
from fairaudit.study.prepare import Study

_MANY_UNKNOWN = 0.1


def _figures(rate: Rate, best: Rate) -> str:
    if rate.withheld or best.withheld or rate.against_benchmark is None:
        return "figures withheld"
    return ratio(rate.against_benchmark.ratio) + (f", only {people(rate.favoured.total)}" if rate.too_small else "")


def _named(rates: Sequence[Rate], best: Rate) -> str:
    largest = sorted(rates, key=lambda rate: -rate.favoured.total)[:5]
    parts = [f"“{rate.label}” ({_figures(rate, best)})" for rate in largest]
    return listed([*parts, f"{len(rates) - 5:,} more"] if len(rates) > 5 else parts)


def _under(overview: Overview, rates: Sequence[Rate]) -> list[str]:
    lines = []
    for column in dict.fromkeys(rate.column for rate in rates):
        under = [rate for rate in rates if rate.column == column]
        every = [rate for rate in overview.rates if rate.column == column and rate.against_benchmark]
        best = next(rate for rate in every if rate.label == under[0].benchmark)
        passed_over = any(rate.withheld or rate.favoured.value > best.favoured.value for rate in every)
        lines.append(
            f"By {column}, {_named(under, best)} {'is' if len(under) == 1 else 'are'} under four fifths of the rate of "
            f"“{best.label}”, the most favoured{' category that can be relied on' if passed_over else ''}."
        )
    return lines


def _the_pair(study: Study, overview: Overview) -> list[str]:
    gap, raw, population = overview.gap, overview.raw, study.population
    as_ratio = f" and a ratio of {ratio(raw.ratio)}" if gap.reference_rate else ""
    lines = [
        f"{percent(gap.rate)} of people with {who(population.protected_class)} had a favourable outcome, against "
        f"{percent(gap.reference_rate)} of those with {who(population.reference_class)}: a raw gap of "
        f"{points(gap.raw, overview.raw_error)} points{as_ratio}"
        f"{'' if raw.p_value < 0.05 else ', which chance alone could give'}."
    ]
    if raw.p_value < 0.05 and raw.adverse_ratio >= 1.25 and not raw.below_four_fifths:
        lines.append(
            f"The other way round, they had an unfavourable outcome {raw.adverse_ratio:.1f} times as often: "
            f"{percent(1 - gap.rate)} against {percent(1 - gap.reference_rate)}. "
            "The four-fifths rule looks only at favourable outcomes."
        )
    if (bounds := overview.bounds) and bounds.no_class + bounds.no_outcome >= _MANY_UNKNOWN * study.size:
        lines.append(
            f"The class or the outcome of many is unknown. Counting them, the raw gap could be anywhere from "
            f"{points(bounds.low)} to {points(bounds.high)} points."
        )
    return lines


def raw_callout(study: Study, overview: Overview) -> Callout:
    """A small category decides nothing, unless it fares so badly that chance is ruled out."""
    gap, raw = overview.gap, overview.raw
    failing = [rate for rate in overview.rates if rate.against_benchmark and rate.against_benchmark.below_four_fifths]
    deciding = [rate for rate in failing if not rate.too_small or rate.corrected_p_value < 0.05]
    # To say that a withheld category fails would tell how its few people fared, so only one that decides is named.
    failing = [rate for rate in failing if not (rate.withheld and rate.too_small and rate not in deciding)]
    nameable = [rate for rate in failing if rate.favoured.total >= overview.smallest_cell]
    lines = _the_pair(study, overview) + _under(overview, nameable)
    if failing and not deciding:
        lines.append("On its own, so small a category is too little to go by.")
    chances = [rate.corrected_p_value for rate in deciding]
    fail = "The raw rates fail the four-fifths rule"
    if raw.below_four_fifths or gap.reference_rate < 0.8 * gap.rate - 1e-12:
        chances.append(raw.p_value)
    elif chances:
        fail = "The raw rates of some categories fail the four-fifths rule"
        lines.append("The two classes as wholes pass it.")
    if chances and min(chances) < 0.05:
        return Callout(Tone.FINDING, fail, lines)
    if chances:
        if sum(rate.against_benchmark is not None for rate in overview.rates) > 2:
            lines.append("Among several categories, one is bound to be the luckiest, so no one pair proves much.")
        return Callout(Tone.CAUTION, f"{fail}, but chance alone could give this", lines)
    if raw.p_value < 0.05:
        return Callout(Tone.CAUTION, "The raw rates pass the four-fifths rule, but differ by more than chance", lines)
    if unsaid := any(rate.withheld and rate.too_small and rate.against_benchmark for rate in overview.rates):
        lines.append("This says nothing of the smallest categories, whose figures are withheld.")
    return Callout(Tone.NOTE if failing or unsaid else Tone.CLEAR, "The raw rates pass the four-fifths rule", lines)

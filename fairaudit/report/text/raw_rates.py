"""The headline's second box: the raw rates and the four-fifths rule, or the raw means."""

from collections.abc import Sequence
from functools import partial

from fairaudit.core.cell import head_count
from fairaudit.engine.conclusion import Conclusion
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.four_fifths import RawVerdict, deciding, failing
from fairaudit.methods.raw.levels import Levels
from fairaudit.methods.raw.rates import Rate
from fairaudit.report.blocks import Callout, Sentence, Tone, about_all, sentence
from fairaudit.report.text.numbers import amount, gap_text, percent, points, ratio
from fairaudit.report.text.words import fared, listed, people, who
from fairaudit.study.prepare import Study

_MANY_UNKNOWN = 0.1
_TITLES = {
    RawVerdict.FAILS: (Tone.FINDING, "The raw rates fail the four-fifths rule"),
    RawVerdict.FAILS_BY_CHANCE: (
        Tone.CAUTION,
        "The raw rates fail the four-fifths rule, but chance alone could give this",
    ),
    RawVerdict.CATEGORIES_FAIL: (Tone.FINDING, "The raw rates of some categories fail the four-fifths rule"),
    RawVerdict.CATEGORIES_FAIL_BY_CHANCE: (
        Tone.CAUTION,
        "The raw rates of some categories fail the four-fifths rule, but chance alone could give this",
    ),
    RawVerdict.PASSES_BUT_DIFFERS: (
        Tone.CAUTION,
        "The raw rates pass the four-fifths rule, but differ by more than chance",
    ),
    RawVerdict.PASSES_BUT_FOR_FEW: (Tone.NOTE, "The raw rates pass the four-fifths rule"),
    RawVerdict.PASSES: (Tone.CLEAR, "The raw rates pass the four-fifths rule"),
    RawVerdict.MEANS_DIFFER: (Tone.CAUTION, "The averages differ by more than chance, before any context"),
    RawVerdict.MEANS_OF_FEW: (Tone.NOTE, "The averages differ by no more than chance could give"),
    RawVerdict.MEANS_ALIKE: (Tone.CLEAR, "The averages differ by no more than chance could give"),
}


def _named(rate: Rate) -> str:
    assert rate.against_benchmark is not None
    few = f", only {people(rate.about[0].people)}" if rate.too_small else ""
    return f"“{rate.label}” ({ratio(rate.against_benchmark.ratio)}{few})"


def _under(rates: Sequence[Rate], under: Sequence[Rate]) -> Sentence:
    """Some categories of one column that fail."""
    every = [rate for rate in rates if rate.column == under[0].column and rate.against_benchmark]
    best = next(rate for rate in every if rate.label == under[0].benchmark)
    largest = sorted(under, key=lambda rate: -rate.favoured.total)[:5]
    whom = listed([*map(_named, largest), *([f"{len(under) - 5:,} more"] if under[5:] else [])])
    others = [rate for rate in every if rate is not best and rate not in under]
    passed_over = any(rate.too_small or rate.favoured.value > best.favoured.value for rate in others)
    first = "the most favoured category that can be relied on" if passed_over else "the most favoured"
    verb = "is" if len(under) == 1 else "are"
    told = f"By {best.column}, {whom} {verb} under four fifths of the rate of “{best.label}”, {first}."
    return sentence(told, about_all([best, *largest]))


def _the_pair(study: Study, overview: Overview) -> list[str]:
    gap, raw, population = overview.gap, overview.raw, study.population
    as_ratio = f" and a ratio of {ratio(raw.ratio)}" if gap.reference_rate else ""
    lines = [
        f"{percent(gap.rate)} of people with {who(population.protected_class)} had a favourable outcome, against "
        f"{percent(gap.reference_rate)} of those with {who(population.reference_class)}: a raw gap of "
        f"{points(gap.raw, overview.raw_error)} points{as_ratio}"
        f"{'' if raw.is_significant else ', which chance alone could give'}."
    ]
    if raw.fails_only_in_refusals:
        lines.append(
            f"The other way round, they had an unfavourable outcome {raw.adverse_ratio:.1f} times as often: "
            f"{percent(1 - gap.rate)} against {percent(1 - gap.reference_rate)}. "
            "The four-fifths rule looks only at favourable outcomes."
        )
    if (bounds := overview.bounds) and bounds.no_class + bounds.no_outcome >= _MANY_UNKNOWN * study.size:
        span = f"{points(bounds.low)} to {points(bounds.high)} points"
        told = f"The class or the outcome of many is unknown. Counting them, the raw gap could be anywhere from {span}."
        lines.append(sentence(told, gap.about + bounds.about))
    return lines


def _rates(study: Study, overview: Overview, verdict: RawVerdict) -> list[str]:
    """Small categories get sentences of their own, which can be withheld alone."""
    lines, under, counting = _the_pair(study, overview), failing(overview.rates), deciding(overview.rates)
    for kind in dict.fromkeys((rate.column, rate.too_small) for rate in under):
        lines.append(_under(overview.rates, [rate for rate in under if (rate.column, rate.too_small) == kind]))
    if under and not counting:
        lines.append(sentence("On its own, so small a category is too little to go by.", about_all(under)))
    if verdict in (RawVerdict.CATEGORIES_FAIL, RawVerdict.CATEGORIES_FAIL_BY_CHANCE):
        lines.append("The two classes as wholes pass it.")
    by_chance = verdict in (RawVerdict.FAILS_BY_CHANCE, RawVerdict.CATEGORIES_FAIL_BY_CHANCE)
    if by_chance and sum(rate.against_benchmark is not None for rate in overview.rates) > 2:
        lines.append("Among several categories, one is bound to be the luckiest, so no one pair proves much.")
    return lines


def _means(study: Study, overview: Overview, levels: Levels) -> list[str]:
    gap, population, one, other = overview.gap, study.population, levels.protected, levels.reference
    spell = partial(amount, gap.measure)
    return [
        f"On average, people with {who(population.protected_class)} {fared(study, gap.raw, overview.raw_error)} those "
        f"with {who(population.reference_class)}: {spell(one.mean)} against {spell(other.mean)}.",
        f"The medians are {spell(one.median)} and {spell(other.median)}, a gap of "
        f"{gap_text(gap.measure, gap.measure.between(one.median, other.median))}.",
    ]


def raw_callout(conclusion: Conclusion) -> Callout:
    """What the figures say before any context."""
    study, overview = conclusion.evidence.study, conclusion.evidence.overview
    lines = _means(study, overview, overview.amounts) if overview.amounts else _rates(study, overview, conclusion.raw)
    (tone, title), about = _TITLES[conclusion.raw], study.about
    if conclusion.raw in (RawVerdict.CATEGORIES_FAIL, RawVerdict.CATEGORIES_FAIL_BY_CHANCE):
        about += head_count(max(rate.about[0].people for rate in deciding(overview.rates)))
    return Callout(tone, title, lines, about)

"""The headline's last box: the raw rates and the four-fifths rule, or the raw means."""

from collections.abc import Iterator, Sequence
from functools import partial

from fairaudit.core.cell import NOBODY
from fairaudit.engine.conclusion import Conclusion, Detail, Standing, from_behind
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.four_fifths import RawVerdict, deciding, raw_verdict
from fairaudit.methods.raw.rates import Rate
from fairaudit.report.blocks import Callout, Tone, sentence
from fairaudit.report.text.caveats import ON_THE_RAW_GAP
from fairaudit.report.text.claims import claim
from fairaudit.report.text.findings import who, whom
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount, percent, points

_MANY_UNKNOWN = 0.1
_RULE = "A ratio under 80% fails the four-fifths guideline of US law, and calls for an explanation."
_BY_CHANCE = (RawVerdict.FAILS_BY_CHANCE, RawVerdict.CATEGORIES_FAIL_BY_CHANCE)
_GRAVE = (RawVerdict.FAILS, RawVerdict.CATEGORIES_FAIL)
_ALIKE = (RawVerdict.PASSES, RawVerdict.PASSES_BUT_FOR_FEW, RawVerdict.MEANS_ALIKE, RawVerdict.MEANS_OF_FEW)


def _share(ratio: float) -> str:
    return percent(ratio, 0 if ratio < 0.79 else 1)


def under_four_fifths(names: Names, rates: Sequence[Rate]) -> list[str]:
    """A sentence on each of the two categories that are furthest under."""
    under = sorted(deciding(rates), key=lambda rate: rate.against_benchmark.ratio if rate.against_benchmark else 1)
    lines: list[str] = []
    for rate in [rate for rate in under if rate.column in names.study.columns.names][:2] or under[:1]:
        best = next(one for one in rates if (one.column, one.label) == (rate.column, rate.benchmark))
        low, high = (names.category(one.column, one.label) for one in (rate, best))
        ours, theirs = rate.favoured.value, best.favoured.value
        told = f"{claim(names, low, high, ours, ours - theirs)}. The ratio of success rates is {_share(ours / theirs)}."
        lines.append(sentence(told, rate.about + best.about))
    return lines + [_RULE] * bool(lines)


def _of_rates(names: Names, overview: Overview, verdict: RawVerdict) -> Iterator[str]:
    if overview.raw.below_four_fifths and len(overview.category_gaps) <= 1:
        yield f"The ratio of success rates is {_share(overview.raw.ratio)}. {_RULE}"
    else:
        yield from under_four_fifths(names, overview.rates)
    if verdict in _BY_CHANCE or (verdict in _ALIKE and overview.gap.raw):
        yield "Chance alone could give that."
    if overview.raw.fails_only_in_refusals:
        yield f"Refusals of {names.protected} were {overview.raw.adverse_ratio:.1f} times as common."
    if (bounds := overview.bounds) and bounds.no_class + bounds.no_outcome >= _MANY_UNKNOWN * names.study.size:
        span = f"{points(bounds.low)} to {points(bounds.high)} points"
        told = f"For many people the trait or the outcome is missing. If it were known, this gap could be from {span}."
        yield sentence(told, overview.gap.about + bounds.about)


def _of_amounts(overview: Overview, verdict: RawVerdict) -> Iterator[str]:
    assert overview.amounts is not None
    spell, one, other = partial(amount, overview.gap.measure), overview.amounts.protected, overview.amounts.reference
    yield (
        f"The averages are {spell(one.mean)} and {spell(other.mean)}, and the medians "
        f"{spell(one.median)} and {spell(other.median)}."
    )
    if verdict in _ALIKE and overview.gap.raw:
        yield "Chance alone could give that."


def _of_one_comparison(conclusion: Conclusion, detail: Detail) -> Callout:
    """It is green only under a green verdict."""
    study, overview = detail.study, detail.overview
    names, gap, verdict = Names(study), overview.gap, raw_verdict(overview.gap, overview.raw, overview.rates)
    if not gap.measure.pooled:
        line = f"Say what each value of {names.column(study.question.amounts_in or '')} is worth, with --factor."
        return Callout(Tone.NOTE, "No average can be given yet", [line], NOBODY)
    lines = list(_of_amounts(overview, verdict) if overview.amounts else _of_rates(names, overview, verdict))
    lines += [ON_THE_RAW_GAP[one](names, detail) for one in conclusion.caveats if one in ON_THE_RAW_GAP]
    tone = Tone.CLEAR if conclusion.standing == Standing.CLEAR else Tone.CAUTION if verdict in _GRAVE else Tone.NOTE
    title = claim(
        names, f"in the raw figures, {names.protected}", names.reference, gap.rate, gap.raw, error=overview.raw_error
    )
    return Callout(tone, title, lines, study.about)


def raw_callouts(names: Names, conclusion: Conclusion) -> list[Callout]:
    """What the figures say before any context: of the one comparison, or of whoever is far behind."""
    if conclusion.detail is not None:
        return [_of_one_comparison(conclusion, conclusion.detail)]
    if conclusion.fails_four_fifths:
        lines = under_four_fifths(names, conclusion.rates)
        return [Callout(Tone.CAUTION, "In the raw figures, some are far behind", lines, NOBODY)]
    search, measure = conclusion.search, names.study.outcome.measure
    results = [one for one in search.whole_table if measure.pooled and not (measure.is_rate or one.gap.scant)]
    behind = (from_behind(search, one, one.gap.raw) for one in sorted(results, key=lambda one: -abs(one.gap.raw))[:2])
    lines = [
        sentence(f"{claim(names, who(names, one), whom(names, one), one.gap.rate, one.gap.raw)}.", one.gap.about)
        for one in behind
    ]
    return [Callout(Tone.NOTE, "In the raw figures", lines, NOBODY)] if lines else []

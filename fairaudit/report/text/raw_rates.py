"""The headline's last callout: the raw rates and the four-fifths rule, or the raw means."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairaudit.core.messages import Words, listed, paragraph, say
from fairaudit.engine.conclusion import AuditVerdict, Conclusion, Detail
from fairaudit.engine.raw_gaps import clearest_raw_gaps, gap_within_cells, main_explanation
from fairaudit.methods.findings.results import Result
from fairaudit.methods.gap.results import Obstacle
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.four_fifths import RawVerdict, decisive_failures, raw_verdict
from fairaudit.methods.raw.rates import Rate
from fairaudit.report.blocks import Callout, Tone
from fairaudit.report.text.caveats import ON_THE_RAW_GAP
from fairaudit.report.text.claims import claim, comparable, sentence
from fairaudit.report.text.findings import who, whom
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import Figures
from fairaudit.study.laws import setting_of
from fairaudit.study.units import units_without_factors
from fairaudit.tables.meaning.traits import trait_in

_MANY_UNKNOWN = 0.1
_CHANCE_COULD = say("Chance alone could give that.")
_BY_CHANCE = (RawVerdict.FAILS_BY_CHANCE, RawVerdict.CATEGORIES_FAIL_BY_CHANCE)
_GRAVE = (RawVerdict.FAILS, RawVerdict.CATEGORIES_FAIL)
_ALIKE = (RawVerdict.PASSES, RawVerdict.PASSES_BUT_FOR_FEW, RawVerdict.MEANS_ALIKE, RawVerdict.MEANS_OF_FEW)


def _ratio(names: Names, of: Figures, ratio: float) -> Words:
    """Return the sentence on an impact ratio, which is always of the favourable outcome, even if the verb is adverse.
    """
    share = of.percent(ratio, 0 if ratio < 0.79 else 1)
    if names.happened().is_adverse:
        return say("For the favourable outcome, the ratio of their rates is {ratio}.", ratio=share)
    return say("The ratio of these rates is {ratio}.", ratio=share)


def _threshold(names: Names, columns: Sequence[str]) -> Words | None:
    """Return what the legal setting says of a low impact ratio.

    A guideline is cited only if it covers all these traits.
    """
    setting, table = setting_of(names.study.question), names.study.columns
    said = {setting.on_a_low_ratio(trait_in(table[name]) if name in table.names else None) for name in columns}
    return said.pop() if len(said) == 1 else setting.rule_of_thumb


def under_four_fifths(names: Names, rates: Sequence[Rate]) -> list[Words]:
    """Return a sentence on each of the two categories that fail the four-fifths rule by most."""
    under = sorted(
        decisive_failures(rates), key=lambda rate: rate.against_benchmark.ratio if rate.against_benchmark else 1
    )
    lines: list[Words] = []
    told = [rate for rate in under if rate.column in names.study.columns.names][:2] or under[:1]
    for rate in told:
        best = next(one for one in rates if (one.column, one.label) == (rate.column, rate.benchmark))
        sides = names.people({rate.column: rate.label}), names.people({best.column: best.label})
        of, ours, theirs = Figures.of(rate, best), rate.favoured.value, best.favoured.value
        lines.append(
            paragraph(sentence(claim(names, of, sides, ours, ours - theirs)), _ratio(names, of, ours / theirs))
        )
    threshold = _threshold(names, [rate.column for rate in told])
    return [*lines, threshold] if lines and threshold else lines


def _of_rates(names: Names, overview: Overview, verdict: RawVerdict) -> Iterator[Words]:
    of = Figures.of(overview.gap)
    if overview.raw.below_four_fifths and len(overview.category_gaps) <= 1:
        yield paragraph(_ratio(names, of, overview.raw.ratio), _threshold(names, names.study.question.sensitive))
    else:
        yield from under_four_fifths(names, overview.rates)
    if verdict in _BY_CHANCE or (verdict in _ALIKE and overview.gap.raw):
        yield _CHANCE_COULD
    if overview.raw.fails_only_in_refusals:
        times = of.number(overview.raw.adverse_ratio, 1)
        yield say("For {who}, the unfavourable outcome was {times} times as common.", who=names.protected, times=times)
    if (bounds := overview.bounds) and bounds.no_class + bounds.no_outcome >= _MANY_UNKNOWN * names.study.size:
        of = Figures.of(overview.gap, bounds)
        yield say(
            "For many people the trait or the outcome is missing. "
            "If it were known, this gap could be from {low} to {high} points.",
            low=of.points(bounds.low),
            high=of.points(bounds.high),
        )


def _of_amounts(overview: Overview, verdict: RawVerdict) -> Iterator[Words]:
    assert overview.amounts is not None
    of, one, other = Figures.of(overview.gap), overview.amounts.protected, overview.amounts.reference
    yield say(
        "The averages are {mean} and {other_mean}, and the medians {median} and {other_median}.",
        mean=of.amount(one.mean),
        other_mean=of.amount(other.mean),
        median=of.amount(one.median),
        other_median=of.amount(other.median),
    )
    if verdict in _ALIKE and overview.gap.raw:
        yield _CHANCE_COULD


def _of_one_comparison(conclusion: Conclusion, detail: Detail) -> Callout:
    """Return the callout on the main comparison's raw figures, which is green only if the audit's verdict is clear."""
    study, overview = detail.study, detail.overview
    names, gap, verdict = Names(study), overview.gap, raw_verdict(overview.gap, overview.raw, overview.rates)
    if not gap.measure.pooled:
        line = say(
            "Say what each value of {column} is worth, with {--factor}.",
            column=listed(map(names.column, units_without_factors(study.population.columns, study.question))),
        )
        return Callout(Tone.NOTE, say("No average can be given yet"), [line])
    lines = list(_of_amounts(overview, verdict) if overview.amounts else _of_rates(names, overview, verdict))
    lines += [ON_THE_RAW_GAP[one](names, detail) for one in conclusion.caveats if one in ON_THE_RAW_GAP]
    tone = Tone.CLEAR if conclusion.verdict == AuditVerdict.CLEAR else Tone.CAUTION if verdict in _GRAVE else Tone.NOTE
    told = claim(
        names, Figures.of(gap), (names.protected, names.reference), gap.rate, gap.raw, standard_error=overview.raw_error
    )
    return Callout(tone, say("In the raw figures, {claim}", claim=told), lines)


def _raw_amount(names: Names, result: Result) -> Words:
    """Return the sentence on a raw gap, and one on the column that accounts for most of it, if one does."""
    gap, of = result.gap, Figures.of(result.gap)
    told = sentence(claim(names, of, (who(names, result), whom(names, result)), gap.rate, gap.raw))
    if (
        gap.obstacle == Obstacle.NO_SPREAD
        and result.pair.study.context
        and np.isfinite(within := gap_within_cells(result))
    ):
        alike = claim(names, of, (who(names, result), comparable(whom(names, result))), gap.rate, within)
        return paragraph(told, say("Group by group, {claim}.", claim=alike))
    if (column := main_explanation(result)) is None:
        return told
    return paragraph(
        told, of.statement(say("Differences in {column} account for most of that.", column=names.column(column)))
    )


def raw_callouts(names: Names, conclusion: Conclusion) -> list[Callout]:
    """Return the callout on the figures before any context: for the main comparison, or for whoever is far behind."""
    if conclusion.detail is not None:
        return [_of_one_comparison(conclusion, conclusion.detail)]
    if conclusion.fails_four_fifths:
        lines = under_four_fifths(names, conclusion.rates)
        return [Callout(Tone.CAUTION, say("In the raw figures, some are far behind"), lines)]
    measure = names.study.outcome.measure
    if measure.is_rate or names.study.question.versions_of:
        return []
    lines = [_raw_amount(names, one) for one in clearest_raw_gaps(conclusion.search) if measure.pooled]
    return [Callout(Tone.NOTE, say("In the raw figures"), lines)] if lines else []

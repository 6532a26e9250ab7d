"""The headline's last callout: the raw rates and the four-fifths rule, or the raw means."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairaudit.core.messages import TranslatableText, join_sentences, join_with_and, say
from fairaudit.engine.conclusion import AuditVerdict, Conclusion, MainComparisonDetail
from fairaudit.engine.raw_gaps import gap_within_strata, most_significant_raw_gaps, variable_explaining_most_of_raw_gap
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.gap.results import UntestableReason
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.four_fifths import UnadjustedVerdict, categories_failing_four_fifths, raw_verdict
from fairaudit.methods.raw.rates import Rate
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.text.caveats import RAW_GAP_CAVEATS
from fairaudit.report.text.claims import as_sentence, gap_clause, prefix_with_comparable
from fairaudit.report.text.findings import protected_class_name, reference_class_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.study.currencies import currencies_and_bases_without_factors
from fairaudit.study.laws import legal_setting_of
from fairaudit.tables.meaning.traits import detect_trait_in_column

_MANY_UNKNOWN = 0.1
_COULD_BE_CHANCE = say("Chance alone could give that.")
_CHANCE_VERDICTS = (UnadjustedVerdict.FAILS_BY_CHANCE, UnadjustedVerdict.CATEGORIES_FAIL_BY_CHANCE)
_FAILING_VERDICTS = (UnadjustedVerdict.FAILS, UnadjustedVerdict.CATEGORIES_FAIL)
_PASSING_VERDICTS = (
    UnadjustedVerdict.PASSES,
    UnadjustedVerdict.PASSES_BUT_FOR_FEW,
    UnadjustedVerdict.MEANS_ALIKE,
    UnadjustedVerdict.MEANS_OF_FEW,
)


def _impact_ratio_sentence(names: DisplayNames, formatter: NumberFormatter, ratio: float) -> TranslatableText:
    """Return the sentence on an impact ratio, which is of the favourable outcome even if the verb is adverse."""
    share = formatter.percent(ratio, 0 if ratio < 0.79 else 1)
    if names.outcome_verb().is_adverse:
        return say("For the favourable outcome, the ratio of their rates is {ratio}.", ratio=share)
    return say("The ratio of these rates is {ratio}.", ratio=share)


def _legal_meaning_of_ratio_sentence(names: DisplayNames, columns: Sequence[str]) -> TranslatableText | None:
    """Return the sentence on what a low impact ratio means under the chosen law.

    A guideline is cited only if it covers all these traits.
    """
    setting, table = legal_setting_of(names.study.question), names.study.columns
    said = {
        setting.sentence_on_low_impact_ratio(detect_trait_in_column(table[name]) if name in table.names else None)
        for name in columns
    }
    return said.pop() if len(said) == 1 else setting.rule_of_thumb


def four_fifths_failure_sentences(names: DisplayNames, rates: Sequence[Rate]) -> list[TranslatableText]:
    """Return a sentence on each of the two categories that fail the four-fifths rule by most."""
    under = sorted(
        categories_failing_four_fifths(rates),
        key=lambda rate: rate.against_benchmark.ratio if rate.against_benchmark else 1,
    )
    lines: list[TranslatableText] = []
    reported = [rate for rate in under if rate.column in names.study.columns.names][:2] or under[:1]
    for rate in reported:
        best = next(one for one in rates if (one.column, one.label) == (rate.column, rate.benchmark))
        sides = names.describe_people({rate.column: rate.label}), names.describe_people({best.column: best.label})
        formatter, ours, theirs = NumberFormatter.for_people_in(rate, best), rate.favoured.value, best.favoured.value
        lines.append(
            join_sentences(
                as_sentence(gap_clause(names, formatter, sides, ours, ours - theirs)),
                _impact_ratio_sentence(names, formatter, ours / theirs),
            )
        )
    threshold = _legal_meaning_of_ratio_sentence(names, [rate.column for rate in reported])
    return [*lines, threshold] if lines and threshold else lines


def _raw_rate_lines(names: DisplayNames, overview: Overview, verdict: UnadjustedVerdict) -> Iterator[TranslatableText]:
    formatter = NumberFormatter.for_people_in(overview.gap)
    if overview.raw.below_four_fifths and len(overview.category_gaps) <= 1:
        yield join_sentences(
            _impact_ratio_sentence(names, formatter, overview.raw.ratio),
            _legal_meaning_of_ratio_sentence(names, names.study.question.sensitive),
        )
    else:
        yield from four_fifths_failure_sentences(names, overview.rates)
    if verdict in _CHANCE_VERDICTS or (verdict in _PASSING_VERDICTS and overview.gap.raw):
        yield _COULD_BE_CHANCE
    if overview.raw.fails_only_in_refusals:
        times = formatter.number(overview.raw.adverse_ratio, 1)
        yield say("For {who}, the unfavourable outcome was {times} times as common.", who=names.protected, times=times)
    if (bounds := overview.bounds) and bounds.no_class + bounds.no_outcome >= _MANY_UNKNOWN * names.study.size:
        formatter = NumberFormatter.for_people_in(overview.gap, bounds)
        yield say(
            "For many people the trait or the outcome is missing. "
            "If it were known, this gap could be from {low} to {high} points.",
            low=formatter.percentage_points(bounds.low),
            high=formatter.percentage_points(bounds.high),
        )


def _raw_amount_lines(overview: Overview, verdict: UnadjustedVerdict) -> Iterator[TranslatableText]:
    assert overview.amounts is not None
    formatter = NumberFormatter.for_people_in(overview.gap)
    one = overview.amounts.protected
    other = overview.amounts.reference
    yield say(
        "The averages are {mean} and {other_mean}, and the medians {median} and {other_median}.",
        mean=formatter.amount(one.mean),
        other_mean=formatter.amount(other.mean),
        median=formatter.amount(one.median),
        other_median=formatter.amount(other.median),
    )
    if verdict in _PASSING_VERDICTS and overview.gap.raw:
        yield _COULD_BE_CHANCE


def _main_comparison_callout(conclusion: Conclusion, detail: MainComparisonDetail) -> Callout:
    """Return the callout on the main comparison's raw figures, which is green only if the audit's verdict is clear."""
    study, overview = detail.study, detail.overview
    names = DisplayNames(study)
    gap = overview.gap
    verdict = raw_verdict(overview.gap, overview.raw, overview.rates)
    if not gap.measure.has_common_unit:
        line = say(
            "Say what each value of {column} is worth, with {--factor}.",
            column=join_with_and(
                map(names.column_name, currencies_and_bases_without_factors(study.population.columns, study.question))
            ),
        )
        return Callout(CalloutTone.NOTE, say("No average can be given yet"), [line])
    lines = list(
        _raw_amount_lines(overview, verdict) if overview.amounts else _raw_rate_lines(names, overview, verdict)
    )
    lines += [RAW_GAP_CAVEATS[one](names, detail) for one in conclusion.caveats if one in RAW_GAP_CAVEATS]
    tone = (
        CalloutTone.CLEAR
        if conclusion.verdict == AuditVerdict.CLEAR
        else CalloutTone.CAUTION
        if verdict in _FAILING_VERDICTS
        else CalloutTone.NOTE
    )
    message = gap_clause(
        names,
        NumberFormatter.for_people_in(gap),
        (names.protected, names.reference),
        gap.rate,
        gap.raw,
        standard_error=overview.raw_standard_error,
    )
    return Callout(tone, say("In the raw figures, {claim}", claim=message), lines)


def _raw_amount_sentence(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return the sentence on a raw gap, and one on the column that accounts for most of it, if one does."""
    gap, formatter = result.gap, NumberFormatter.for_people_in(result.gap)
    message = as_sentence(
        gap_clause(
            names,
            formatter,
            (protected_class_name(names, result), reference_class_name(names, result)),
            gap.rate,
            gap.raw,
        )
    )
    if (
        gap.obstacle == UntestableReason.NO_SPREAD
        and result.category_pair.study.context
        and np.isfinite(within := gap_within_strata(result))
    ):
        alike = gap_clause(
            names,
            formatter,
            (protected_class_name(names, result), prefix_with_comparable(reference_class_name(names, result))),
            gap.rate,
            within,
        )
        return join_sentences(message, say("Group by group, {claim}.", claim=alike))
    if (column := variable_explaining_most_of_raw_gap(result)) is None:
        return message
    return join_sentences(
        message,
        formatter.mark_as_privacy_sensitive(
            say("Differences in {column} account for most of that.", column=names.column_name(column))
        ),
    )


def unadjusted_figure_callouts(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    """Return the box on the unadjusted figures: for the main comparison, or else for any category that is
    far behind.
    """
    if conclusion.main_comparison_detail is not None:
        return [_main_comparison_callout(conclusion, conclusion.main_comparison_detail)]
    if conclusion.fails_four_fifths:
        lines = four_fifths_failure_sentences(names, conclusion.raw_rates)
        return [Callout(CalloutTone.CAUTION, say("In the raw figures, some are far behind"), lines)]
    measure = names.study.outcome.measure
    if measure.is_rate or names.study.question.versions_of:
        return []
    lines = [
        _raw_amount_sentence(names, one)
        for one in most_significant_raw_gaps(conclusion.all_test_results)
        if measure.has_common_unit
    ]
    return [Callout(CalloutTone.NOTE, say("In the raw figures"), lines)] if lines else []

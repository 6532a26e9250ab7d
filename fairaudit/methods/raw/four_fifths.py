"""What the raw figures say, before any context: the four-fifths rule (29 CFR 1607.4 D), or a test of two means."""

from collections.abc import Sequence
from enum import StrEnum

from fairaudit.methods.gap.results import Gap
from fairaudit.methods.raw.proportions import RateComparison
from fairaudit.methods.raw.rates import Rate


class UnadjustedVerdict(StrEnum):
    """The verdict on the raw figures: by the four-fifths rule for rates, or by a test of means for amounts."""

    FAILS = "fails"
    FAILS_BY_CHANCE = "fails, perhaps by chance"
    CATEGORIES_FAIL = "some categories fail"
    CATEGORIES_FAIL_BY_CHANCE = "some categories fail, perhaps by chance"
    PASSES_BUT_DIFFERS = "passes, but differs beyond chance"
    PASSES_BUT_FOR_FEW = "passes, but for categories too small to go by"
    PASSES = "passes"
    MEANS_DIFFER = "means differ"
    MEANS_OF_FEW = "means alike, but of few"
    MEANS_ALIKE = "means alike"


def rates_below_four_fifths(rates: Sequence[Rate]) -> list[Rate]:
    """Return the categories whose rate is under four fifths of their benchmark's."""
    return [rate for rate in rates if rate.against_benchmark and rate.against_benchmark.below_four_fifths]


def categories_failing_four_fifths(rates: Sequence[Rate]) -> list[Rate]:
    """Return the categories that fail the four-fifths rule.

    A small category fails only if its difference is also significant.
    """
    return [rate for rate in rates_below_four_fifths(rates) if not rate.too_small or rate.corrected_p_value < 0.05]


def raw_verdict(gap: Gap, raw: RateComparison, rates: Sequence[Rate]) -> UnadjustedVerdict:
    """Return the raw verdict, from the two classes' contrast in either direction and each category's rate."""
    differs = raw.p_value < 0.05
    if not gap.measure.is_rate:
        return (
            UnadjustedVerdict.MEANS_DIFFER
            if differs
            else UnadjustedVerdict.MEANS_OF_FEW
            if gap.few_events
            else UnadjustedVerdict.MEANS_ALIKE
        )
    beyond_chance = any(rate.corrected_p_value < 0.05 for rate in categories_failing_four_fifths(rates))
    if raw.below_four_fifths or gap.reference_rate < 0.8 * gap.rate - 1e-12:
        return UnadjustedVerdict.FAILS if differs or beyond_chance else UnadjustedVerdict.FAILS_BY_CHANCE
    if categories_failing_four_fifths(rates):
        return UnadjustedVerdict.CATEGORIES_FAIL if beyond_chance else UnadjustedVerdict.CATEGORIES_FAIL_BY_CHANCE
    if differs:
        return UnadjustedVerdict.PASSES_BUT_DIFFERS
    return UnadjustedVerdict.PASSES_BUT_FOR_FEW if rates_below_four_fifths(rates) else UnadjustedVerdict.PASSES

"""Differences between the versions of one case: the paired t-test for an amount, and McNemar's for a decision."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Floats, Ints, Rows, dense_ranks, rank_distinct_rows
from fairaudit.core.compact_arrays import positions_by_code
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.gap.nuisance_models import NuisanceModels, TwoClassData
from fairaudit.methods.gap.results import Gap, GapTest, GapVerdict, UntestableReason

_TINY = 1e-9


class _PairedDifferences(NamedTuple):
    """The differences in outcome between versions of one test case that differ only in the audited trait."""

    differences: Floats  # the mean of the class's versions, less that of the others
    answer_changed: np.ndarray  # whether any two such versions got different answers


@dataclass(frozen=True)
class DiscordantTestCases(ResultAboutPeople):
    """How many test cases got a different answer from a screening tool when only the trait was changed."""

    cases: int
    changed: int
    worse: int  # for the class, on balance
    better: int


def _paired_differences(models: NuisanceModels, contrast: TwoClassData, places: Rows) -> _PairedDifferences:
    entries, inside = contrast.entry_indices[places], contrast.is_in_category[places]
    assert contrast.sampling_design.clusters is not None
    case, values = contrast.sampling_design.clusters[places], models.study.outcome.values[entries].astype(float)
    cell = rank_distinct_rows([case, models.covariate_pattern_codes[entries]], len(entries))
    ours, theirs = np.bincount(cell, inside), np.bincount(cell, ~inside)
    case_of_cell, matched = np.zeros(len(ours), np.int64), (ours > 0) & (theirs > 0)
    case_of_cell[cell] = case
    if not matched.any():
        return _PairedDifferences(np.zeros(0), np.zeros(0, bool))
    differences = np.bincount(cell, values * inside)[matched] / ours[matched]
    differences -= np.bincount(cell, values * ~inside)[matched] / theirs[matched]
    differences[np.abs(differences) < _TINY] = 0
    own = dense_ranks(case_of_cell[matched])[0]
    return _PairedDifferences(np.bincount(own, differences) / np.bincount(own), np.bincount(own, differences != 0) > 0)


def count_discordant_test_cases(models: NuisanceModels, contrast: TwoClassData) -> DiscordantTestCases:
    """Return how many cases of a contrast got a different answer when only the trait changed, and which way."""
    differences, have_changed = _paired_differences(models, contrast, slice(None))
    worse, better = int((differences < -_TINY).sum()), int((differences > _TINY).sum())
    about = (
        models.study.people_behind_statistic(
            contrast.entry_indices, f"changing for {contrast.category.label_without_column_names}"
        ),
    )
    return DiscordantTestCases(len(differences), int(have_changed.sum()), worse, better, about=about)


def sign_flip_p_value(differences: Floats) -> float | None:
    """Return the exact p-value of the sign-flip test of paired differences, or None unless they are simple fractions.

    With differences of 1 and −1 this is McNemar's test.
    """
    scale = next(
        (scale for scale in range(1, 25) if np.allclose(scale * differences, np.round(scale * differences))), None
    )
    if scale is None:
        return None
    steps, chances = np.round(scale * differences).astype(np.int64), np.ones(1)
    for step, cases in zip(*np.unique(np.abs(steps[steps != 0]), return_counts=True), strict=True):
        of_these = np.zeros(step * cases + 1)
        of_these[::step] = stats.binom.pmf(np.arange(cases + 1), cases, 0.5)
        chances = np.convolve(chances, of_these)
    sums = 2 * np.arange(len(chances)) - np.abs(steps).sum()
    return min(float(chances[np.abs(sums) >= abs(steps.sum())].sum()), 1.0)


def _paired_test(differences: Floats, is_rate: bool) -> GapTest:
    cases, mean = len(differences), float(differences.mean())
    standard_error = float(differences.std(ddof=1) / np.sqrt(cases))
    p_value = sign_flip_p_value(differences) if is_rate else None
    if p_value is None:  # a tool that always takes off the same has no spread for a t-test to go by
        is_steady = standard_error < _TINY
        p_value = (
            (2.0 ** (1 - cases) if mean else 1.0)
            if is_steady
            else float(2 * stats.t.sf(abs(mean) / standard_error, cases - 1))
        )
    # By the rule of three, seeing no change in n cases still allows a rate of up to 3 / n.
    standard_error = max(standard_error, 1.5 / cases if is_rate else 1e-12)
    return GapTest(mean, standard_error, float(stats.t.ppf(0.975, cases - 1)) * standard_error, p_value, 0.0)


def _paired_gap(models: NuisanceModels, contrast: TwoClassData, positions: Ints) -> Gap:
    study, inside = models.study, contrast.is_in_category[positions]
    ours, theirs = contrast.entry_indices[positions][inside], contrast.entry_indices[positions][~inside]
    outcome = study.outcome
    measure = study.outcome.measure
    differences = _paired_differences(models, contrast, positions).differences
    rate = study.rate_or_mean(ours)
    other = study.rate_or_mean(theirs)
    is_testable = len(differences) > 1
    test = _paired_test(differences, measure.is_rate) if is_testable else GapTest()
    gap = Gap(
        raw=float(measure.gap_between(rate, other)),
        estimate=float(measure.gap_in_user_units(test.theta)),
        low=np.nan,
        high=np.nan,
        verdict=GapVerdict.CANNOT_BE_TESTED,
        standard_error=measure.standard_error(test.theta, test.standard_error),
        size=len(ours),
        rate=rate,
        reference_size=len(theirs),
        reference_rate=other,
        covered=1.0,
        reference_covered=1.0,
        obstacle=None if is_testable else UntestableReason.NO_COUNTERPARTS,
        information=len(ours),
        test=test,
        margin_of_error=test.margin,
        tolerated_gap=outcome.equivalence_bounds(other),
        measure=measure,
        about=(study.people_behind_statistic(ours), study.people_behind_statistic(theirs)),
    )
    return gap.with_verdict(test.p_value) if is_testable else gap


def paired_gaps_within_test_cases(
    models: NuisanceModels, contrast: TwoClassData, places: Rows, codes: Ints
) -> dict[int, Gap]:
    """Return the mean difference between versions of one test case that differ only in the trait, for each part of the
    table.
    """
    parts = positions_by_code(codes, np.arange(len(contrast.entry_indices))[places])
    return {
        code: _paired_gap(models, contrast, own)
        for code, own in parts.items()
        if np.ptp(1 * contrast.is_in_category[own])
    }

"""The balance check: find cells of the context that the models missed, and add fixed effects for them.

A pattern that both models miss in the same cells would look like a gap. An unnecessary fixed effect only widens the
interval, so the check errs towards adding them. It does not look at column names.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, islice

import numpy as np
from scipy import stats

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Floats, Ints, rank_distinct_rows, representative_row_of_each_rank
from fairaudit.core.compact_arrays import compact_array
from fairaudit.methods.gap._kernels import cell_anova_sums, fixed_effects_step
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.outcome import Outcome
from fairaudit.study.sampling_design import SamplingDesign

_CLASS_TEST_ALPHA = 0.01  # for the class alone, after Bonferroni
_JOINT_TEST_ALPHAS = 0.3, 1.5  # for the class and the outcome together: in a large table, and in one of up to 600 rows
_ROUNDS = 4
_MIN_ROWS_PER_VALUE, _MIN_ROWS_PER_CELL = 2, 5  # the fewest independent rows, on average
# The models always underfit a variable that has this many values, with fewer than this many rows each.
_MANY_VALUES = 12
_ROWS_PER_LEARNABLE_VALUE = 200
_MOST_ROWS = 100_000  # that are checked
_MAX_WORK = 1e8  # rows × sets
_MOST_CELLS = 250_000  # of a set, filled or not
_PROGRESS_LABEL = "Checking the balance"
_MOST_LEVERAGE = 0.6


@dataclass(frozen=True, eq=False)
class FixedEffects:
    """A set of fixed effects: the cells into which one variable's values, or several variables' bins, divide the
    people.
    """

    variables: tuple[ContextVariable, ...]
    value_combination_codes: Ints  # per entry that is compared

    @staticmethod
    def from_variables(variables: Sequence[ContextVariable], rows: Ints, by_bins: bool = False) -> "FixedEffects":
        columns = [(one.bins if by_bins or len(variables) > 1 else one.value_codes)[rows] for one in variables]
        return FixedEffects(tuple(variables), rank_distinct_rows(columns, len(rows)).astype(np.int32))


@dataclass(frozen=True, eq=False)
class ObservedAndFitted:
    """An observed variable together with a model's predictions of it."""

    observed: Outcome
    fitted_values: Floats

    @property
    def residuals(self) -> Floats:
        return self.observed.values - self.fitted_values

    def with_fixed_effects(self, parts: Sequence[FixedEffects], design: SamplingDesign) -> "ObservedAndFitted":
        """Return the predictions with a fixed effect added in each cell, so that every cell's residuals sum to zero."""
        if not parts:
            return self
        kind, is_rate = self.observed, self.observed.measure.is_rate
        scores = (self.fitted_values / (1 - self.fitted_values) if is_rate else self.fitted_values).astype(float)
        observed, weights = kind.values.astype(float), np.array(design.weights, float)
        for _ in range(25):
            worst = max(
                fixed_effects_step(part.value_combination_codes, observed, weights, scores, is_rate) for part in parts
            )
            if worst < max(0.01, 1e-6 * len(design)):
                break
        return ObservedAndFitted(
            kind, compact_array(kind.clip_to_domain_of_link(scores / (1 + scores) if is_rate else scores))
        )


def mean_leverage(parts: Sequence[FixedEffects], class_residual: Floats, design: SamplingDesign) -> float:
    """Return the mean leverage of the fixed effects: the share by which fitting each cell's own mean shrinks the
    variance of the residuals.
    """
    information, leverage = design.weights * class_residual**2, 0.0
    for part in parts:
        if design.clusters is None:
            units = np.bincount(part.value_combination_codes, design.people_per_entry)
        else:
            units = np.bincount(
                part.value_combination_codes[
                    representative_row_of_each_rank(
                        rank_distinct_rows([part.value_combination_codes, design.clusters], len(design))
                    )
                ]
            )
        leverage += float(information @ np.where(units > 1, 1 / np.maximum(units, 1), 0)[part.value_combination_codes])
    return float(min(leverage / max(information.sum(), 1e-12), _MOST_LEVERAGE))


class _BalanceCheck:
    """A test of whether the fitted models missed a pattern, made by looking for non-zero mean residuals in the cells of
    every set of up to three variables.

    The variables' codes are the rows of one table. Its row 0 is all zeros, and pads a set of fewer than three.
    """

    def __init__(self, context: Sequence[ContextVariable], rows: Ints, design: SamplingDesign) -> None:
        self.context, self.rows = context, rows
        places: Ints = np.arange(len(rows))
        if len(design) > _MOST_ROWS:
            places, design = design.indices_and_design_of_sample(design.draw_random_people(_MOST_ROWS, 0))
        order = np.arange(len(design)) if design.clusters is None else np.argsort(design.clusters, kind="stable")
        self.places, self.design = places[order], design[order]
        tested, count = rows[self.places], len(context)
        bins, values = ([getattr(variable, part)[tested] for variable in context] for part in ("bins", "value_codes"))
        self.codes = np.array([np.zeros(len(tested)), *bins, *values], np.int32)
        self.sizes = self.codes.max(axis=1).astype(np.int64) + 1
        coarsest = sorted(range(1, count + 1), key=lambda row: self.sizes[row])
        triples = ((a, b, coarsest[last]) for last in range(count) for a, b in combinations(coarsest[:last], 2))
        sets = [(0, 0, row) for row in range(count + 1, 2 * count + 1)]
        sets += [(0, *pair) for pair in combinations(coarsest, 2)]
        sets += islice(triples, max(int(_MAX_WORK / len(tested)) - len(sets), 0))
        self.sets = np.array([one for one in sets if self.sizes[list(one)].prod() <= _MOST_CELLS]).reshape(-1, 3)
        self.tests = np.bincount(np.count_nonzero(self.sets, axis=1), minlength=4)

    def value_combination_codes(self, chosen: Ints) -> FixedEffects:
        places = sorted((row - 1) % len(self.context) for row in chosen if row)
        return FixedEffects.from_variables([self.context[place] for place in places], self.rows)

    def most_imbalanced_variable_set(
        self, membership: ObservedAndFitted, outcome: ObservedAndFitted, room: float
    ) -> Ints | None:
        """Return the set of variables whose cells are most imbalanced, among those with at most `room` cells; None if
        all pass.

        Sets that clearly pass are dropped from later rounds.
        """
        design = self.design
        terms = np.column_stack([one.residuals[self.places] * design.weights for one in (membership, outcome)])
        weights = np.array(design.weights, float)
        units = np.zeros(0, np.int64) if design.clusters is None else design.clusters.astype(np.int64)
        terms = np.column_stack(
            [weights, terms, terms**2 / (design.people_per_entry[:, None] if design.clusters is None else 1)]
        )

        def spreads(block: slice) -> Floats:
            return cell_anova_sums(self.codes, self.sizes, self.sets[block], terms, units)

        blocks = long_tasks.consecutive_slices(len(self.sets), max(1, int(1e6 / len(design))))
        found = np.concatenate(list(long_tasks.in_parallel(spreads, blocks, _PROGRESS_LABEL)))
        cells, between, by_chance, squares = np.moveaxis(found, 2, 0) + 1e-300
        # The one-way F test, with each cell's own variance (Satterthwaite).
        df = by_chance**2 / squares
        of_class, of_outcome = np.maximum(stats.chi2.sf(between / by_chance * df, df), 1e-300).T
        jointly = stats.chi2.sf(-2 * np.log(of_class) - 2 * np.log(of_outcome), 4)
        length = np.count_nonzero(self.sets, axis=1)
        tests = self.tests[length] * np.count_nonzero(self.tests)
        fits = cells[:, 0] <= np.minimum(
            room,
            design.count_independent_people_or_clusters()
            / np.where(length == 1, _MIN_ROWS_PER_VALUE, _MIN_ROWS_PER_CELL),
        )
        joint_level = np.clip(900 / design.count_independent_people_or_clusters(), *_JOINT_TEST_ALPHAS)
        margin = (
            np.minimum(of_class / _CLASS_TEST_ALPHA, np.where(of_class < 0.4, jointly / joint_level, np.inf)) * tests
        )
        failing = np.flatnonzero(fits & (margin < 1))
        if not len(failing):
            return None
        # Of sets that fail beyond what a float can tell, the one with the most to take out per cell.
        first = failing[np.lexsort((-(between / by_chance)[failing, 0], np.maximum(margin[failing], 1e-200)))[0]]
        chosen, again = self.sets[first], fits & (margin < 100)
        again[first] = False
        self.sets = self.sets[again]
        return chosen


def _sparse_fixed_effects(context: Sequence[ContextVariable], rows: Ints, design: SamplingDesign) -> list[FixedEffects]:
    thin, room = [], design.head_count() / _MIN_ROWS_PER_VALUE
    for variable in context:
        values = np.count_nonzero(np.bincount(variable.value_codes[rows]))
        if (
            variable.number_by_code is None
            and max(_MANY_VALUES, design.head_count() / _ROWS_PER_LEARNABLE_VALUE) <= values <= room
        ):
            thin.append(FixedEffects.from_variables([variable], rows))
            room -= values
    return thin


def fixed_effects_reused_from_fuller_model(
    fixed_effect_sets: Sequence[Sequence[ContextVariable]], context: Sequence[ContextVariable], rows: Ints
) -> list[FixedEffects]:
    """Return the fixed effects that were chosen with more context variables, restricted to the variables
    in `context`.
    """
    names = {variable.name for variable in context}
    left = (([one for one in variables if one.name in names], len(variables) > 1) for variables in fixed_effect_sets)
    return [FixedEffects.from_variables(variables, rows, by_bins) for variables, by_bins in left if variables]


def balance_with_fixed_effects(
    context: Sequence[ContextVariable],
    rows: Ints,
    design: SamplingDesign,
    membership: ObservedAndFitted,
    outcome: ObservedAndFitted,
) -> tuple[list[FixedEffects], ObservedAndFitted, ObservedAndFitted]:
    """Return fixed effects for any cells where the models' residuals are imbalanced, and the predictions corrected by
    them.

    Every argument but the `context` covers only the given `rows`.
    """
    absorbed, check = _sparse_fixed_effects(context, rows, design), _BalanceCheck(context, rows, design)
    for tried in range(_ROUNDS + 1):
        if absorbed:
            absorbing = partial(ObservedAndFitted.with_fixed_effects, parts=absorbed, design=design)
            membership, outcome = long_tasks.in_parallel(absorbing, [membership, outcome], _PROGRESS_LABEL)
        room = design.head_count() / _MIN_ROWS_PER_VALUE - sum(
            np.count_nonzero(np.bincount(part.value_combination_codes)) for part in absorbed
        )
        if (
            tried == _ROUNDS
            or not len(check.sets)
            or (worst := check.most_imbalanced_variable_set(membership, outcome, room)) is None
        ):
            break
        absorbed.append(check.value_combination_codes(worst))
    return absorbed, membership, outcome

"""The regression filter: a stepwise model whose regressors are rules."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from fairaudit.core.arrays import Bools, Floats, Ints, representative_row_of_each_rank
from fairaudit.methods.gap.newton import fit_by_newton
from fairaudit.methods.groups.mining import RowsCoveredByRules
from fairaudit.study.outcome import Outcome
from fairaudit.study.sampling_design import SamplingDesign

MOST_GROUPS = 12  # per model
_MOVES_TO_REFIT = 4  # how many of the best screened moves get a real refit

Model = frozenset[int]


@dataclass(frozen=True, eq=False)
class RegressionOnRules:
    """A regression on a set of rules, fitted on cells of rows that have identical regressors."""

    rule_indices: tuple[int, ...]
    cell_of_row: Ints  # per row
    regressors: Floats  # per cell: the intercept, then each rule's regressor
    information_by_cell: Floats  # per cell
    fitted_values: Floats
    coefficients: Floats
    twice_log_likelihood: float

    @property
    def covariance(self) -> Floats:
        return np.linalg.pinv(self.regressors.T @ (self.regressors * self.information_by_cell[:, None]), hermitian=True)


def _binned_means(values: Floats, key: Floats, weights: Floats) -> tuple[Ints, Floats]:
    """Return a code for each rounded `key`, and the values replaced by their weighted mean within each code."""
    codes = pd.factorize(np.round(key))[0]
    return codes, (np.bincount(codes, values * weights) / np.bincount(codes, weights))[codes]


class StepwiseRuleSelector:
    """A stepwise regression that selects the association rules which each add an adverse effect of their own.

    The linear predictor is offset + intercept + Σ β · (S − e) · 1[rule], where S is the protected class and e its
    propensity score. The offset and e are rounded finely, so that a refit runs on a few thousand cells and not on every
    row.
    """

    def __init__(
        self,
        rules: RowsCoveredByRules,
        penalties: Floats,
        design: SamplingDesign,
        outcome: Outcome,
        offset: Floats,
        is_inside: Bools,
        propensity: Floats,
    ) -> None:
        self.rules, self.penalties, self.design, self.outcome = rules, penalties, design, outcome
        # The bins get finer with more people, because among millions coarse rounding would pass for a gap.
        fineness = np.sqrt(design.people_per_entry.mean())
        offset_codes, self.offset = _binned_means(offset, offset * 8 * fineness, design.weights)
        log_odds = logit(np.clip(propensity, 1e-3, 1 - 1e-3))
        e_codes, propensity = _binned_means(propensity, log_odds * 5 * fineness, design.weights)
        self.class_residual = is_inside - propensity
        self._offset_codes = offset_codes.astype(np.int64)
        self._strata = (self._offset_codes * (e_codes.max() + 1) + e_codes) * 2 + is_inside
        self._scores: dict[Model, tuple[float, bool]] = {}
        self._fits: dict[Model, RegressionOnRules] = {}
        self._screens: dict[Model, Floats] = {}

    def fit(self, model: Model) -> RegressionOnRules:
        """Return the regression of the outcome on a set of rules."""
        if model in self._fits:
            return self._fits[model]
        rules = tuple(sorted(model))
        masks = [self.rules.rows_covered(rule) for rule in rules]
        pattern = np.zeros(len(self.outcome), np.int64)
        for bit, mask in enumerate(masks):
            pattern += mask * (1 << bit)
        cell = pd.factorize(np.where(pattern, self._strata, self._offset_codes) << len(rules) | pattern)[0]
        first = representative_row_of_each_rank(cell)
        terms = (mask[first] * self.class_residual[first] for mask in masks)
        regressors = np.column_stack([np.ones(len(first)), *terms])
        people = np.bincount(cell, self.design.weights).astype(float)
        totals = np.bincount(cell, self.design.weights * self.outcome.values).astype(float)
        found = fit_by_newton(self.outcome, totals / people, people, regressors, self.offset[first])
        coefficients, fitted, likelihood = found.coefficients, found.fitted_values, found.twice_log_likelihood
        if len(self._fits) > 20:
            del self._fits[next(iter(self._fits))]
        information = people * self.outcome.inverse_link_derivative(fitted)
        self._fits[model] = RegressionOnRules(rules, cell, regressors, information, fitted, coefficients, likelihood)
        return self._fits[model]

    def _likelihood(self, model: Model) -> tuple[float, bool]:
        """Return twice a model's log likelihood, and whether every rule's coefficient is adverse."""
        if model not in self._scores:
            fit = self.fit(model)
            self._scores[model] = fit.twice_log_likelihood, bool((fit.coefficients[1:] < 0).all())
        return self._scores[model]

    def penalised_likelihood(self, model: Model) -> float:
        """Return twice a model's log likelihood less its rules' penalties, or −∞ if any coefficient is not adverse."""
        likelihood, adverse = self._likelihood(model)
        return likelihood - self.penalties[list(model)].sum() if adverse else -np.inf

    def robust_score_chi_square(self, model: Model, rule: int) -> float:
        """Return the χ² of a score test for `rule` that uses the sandwich variance instead of the model's."""
        fit = self.fit(model - {rule})
        regressor = self.rules.rows_covered(rule) * self.class_residual
        weights = self.outcome.inverse_link_derivative(fit.fitted_values)
        in_cells = np.bincount(fit.cell_of_row, self.design.weights * regressor)
        explained = fit.regressors @ (fit.covariance @ (fit.regressors.T @ (weights * in_cells)))
        terms = (regressor - explained[fit.cell_of_row]) * (self.outcome.values - fit.fitted_values[fit.cell_of_row])
        return self.design.weighted_total(terms) ** 2 / max(self.design.sandwich_variance(terms), 1e-12)

    def conservative_chi_square(self, model: Model, rule: int) -> float:
        """Return the smaller of a kept rule's likelihood-ratio χ² and its robust score χ²."""
        gain = self._likelihood(model)[0] - self._likelihood(model - {rule})[0]
        return min(gain, self.robust_score_chi_square(model, rule))

    def approximate_likelihood_gains(self, model: Model) -> Floats:
        """Return how much each candidate rule would raise the log likelihood, approximately.

        Column 0 is for adding it, and each other column for swapping it with one selected rule.
        """
        if model in self._screens:
            return self._screens[model]
        fit = self.fit(model)
        fitted = fit.fitted_values[fit.cell_of_row]
        leverage = self.design.weights * self.class_residual
        weighted = leverage * self.outcome.inverse_link_derivative(fitted)
        sums = self.rules.sums_by_rule(
            leverage * (self.outcome.values - fitted),
            self.class_residual * weighted,
            fit.regressors[fit.cell_of_row] * weighted[:, None],
        )
        covariance = fit.covariance
        overlap = sums[:, 2:] @ covariance
        score, variance = sums[:, :1], sums[:, 1:2] - (overlap * sums[:, 2:]).sum(axis=1, keepdims=True)
        kept, spread = fit.coefficients[1:], np.maximum(np.diag(covariance)[1:], 1e-12)
        score = np.hstack([score, score + overlap[:, 1:] * kept / spread])
        variance = np.hstack([variance, variance + overlap[:, 1:] ** 2 / spread])
        gains = np.where((score < 0) & (variance > 1e-6), score**2 / np.maximum(variance, 1e-6), 0)
        self._screens[model] = gains
        return gains

    def _drop_weak_rules(self, model: Model) -> Model:
        """Drop rules, weakest first, while one has the wrong sign or no longer earns its penalty."""
        while model:
            fit = self.fit(model)
            kept = fit.coefficients[1:]
            wald = -np.sign(kept) * kept**2 / np.maximum(np.diag(fit.covariance)[1:], 1e-12)
            slack = wald / self.penalties[list(fit.rule_indices)]
            smaller = (model - {fit.rule_indices[place]} for place in np.argsort(slack) if slack[place] < 2)
            better = next(
                (
                    other
                    for other in smaller
                    if slack.min() <= 0 or self.penalised_likelihood(other) >= self.penalised_likelihood(model)
                ),
                None,
            )
            if better is None:
                break
            model = better
        return model

    def _best_addition_or_swap(self, model: Model, eligible: Bools, column: int, tries: int) -> Model | None:
        base = model - {sorted(model)[column - 1]} if column else model
        gains = self.approximate_likelihood_gains(model)[:, column]
        promising = eligible & (gains > self.penalties / 2)
        promising[list(model)] = False
        ranked = np.flatnonzero(promising)[np.argsort((self.penalties - gains)[promising], kind="stable")]
        # The best of the simplest rules is always tried: where effects are strong, the screen can underrate it.
        simplest = ranked[np.unique(self.penalties[ranked], return_index=True)[1]][:2]
        trials = [int(rule) for rule in dict.fromkeys([*ranked[:tries], *simplest])]
        for rule in sorted(trials, key=lambda rule: -self._likelihood(base | {rule})[0] + self.penalties[rule]):
            if self._likelihood(base | {rule})[0] - self.penalties[rule] < self._likelihood(base)[0]:
                break
            trial = self._drop_weak_rules(base | {rule})
            if (
                self.penalised_likelihood(trial) > self.penalised_likelihood(model) + 1e-3
                and self.robust_score_chi_square(trial, rule) > self.penalties[rule]
            ):
                return trial
        return None

    def _split_a_rule(self, model: Model, eligible: Bools, column: int) -> Model | None:
        """Return a better model with two rules in place of one, or None if there is none.

        This finds two subgroups that each add too little to the rule that covers both, but together fit better than it.
        """
        replaced = sorted(model)[column - 1]
        gains = np.where(
            eligible & (self.penalties > self.penalties[replaced]),
            self.approximate_likelihood_gains(model)[:, column],
            0,
        )
        first = int((gains - self.penalties).argmax())
        if first in model or gains[first] <= 2 * self.penalties[first]:
            return None
        half = model - {replaced} | {first}
        others = eligible.copy()
        others[replaced] = False
        trial = self._best_addition_or_swap(half, others, 0, 2)
        return (
            trial
            if trial is not None and self.penalised_likelihood(trial) > self.penalised_likelihood(model) + 1e-3
            else None
        )

    def _candidate_moves(self, model: Model, eligible: Bools) -> Iterator[Model | None]:
        """Yield the best move of each kind, cheapest first: add a rule, swap one, split one.

        None means no improvement.
        """
        kept, room = range(1, len(model) + 1), len(model) < MOST_GROUPS
        if room:
            yield self._best_addition_or_swap(model, eligible, 0, _MOVES_TO_REFIT)
        yield from (self._best_addition_or_swap(model, eligible, column, 2) for column in kept)
        yield from (self._split_a_rule(model, eligible, column) for column in kept if room)

    def select_rules(self, eligible: Bools) -> Model:
        """Add, drop, swap and split eligible rules while the gain in likelihood beats their penalties."""
        model: Model = frozenset()
        eligible = eligible.copy()
        for _ in range(6 * MOST_GROUPS):
            if (
                move := next((move for move in self._candidate_moves(model, eligible) if move is not None), None)
            ) is not None:
                model = move
            elif weak := [rule for rule in model if self.conservative_chi_square(model, rule) <= self.penalties[rule]]:
                worst = min(weak, key=lambda rule: self.conservative_chi_square(model, rule) / self.penalties[rule])
                eligible[worst] = False
                model = self._drop_weak_rules(model - {worst})
            else:
                break
        return frozenset(rule for rule in model if self.conservative_chi_square(model, rule) > self.penalties[rule])

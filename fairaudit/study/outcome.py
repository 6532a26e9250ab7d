"""The kinds of outcome. Each owns its model, its summary, and what counts as worse."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import logit

from fairaudit.core.arrays import Bools, Floats, Ints, Outcomes, Rows, Split
from fairaudit.models.features import Features
from fairaudit.models.separation import features_determine_target
from fairaudit.models.stacked_classifier import MIN_PROBABILITY, StackedClassifier
from fairaudit.models.stacked_regression import expected_values
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.sampling_design import SamplingDesign

_TOLERATED_PAY_GAP = 0.05  # the gap in pay from which the EU and Switzerland ask for action
_SMALL_EFFECT_SIZE = 0.2  # standard deviations: by convention, a small effect
_DETERMINED_VARIANCE, _LEAST_VARIANCE = 1e-4, 1e-10  # shares of the whole variance


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """The outcome of each row or entry. A higher value is always the better one."""

    values: Outcomes
    measure: OutcomeScale = field(default_factory=OutcomeScale)
    largest_possible_gap: ClassVar[float]  # no gap can be further from zero

    def __getitem__(self, rows: Rows) -> Self:
        return replace(self, values=self.values[rows])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def in_table_units(self) -> Outcomes:
        """Return each outcome in the table's own units, without standardisation."""
        return self.values

    def rate_or_mean(self, design: SamplingDesign, row_mask: Rows) -> float:
        """Return the favourable rate or the mean amount of some entries, which the raw gap compares."""
        return design.weighted_mean(self.in_table_units, row_mask)

    @property
    @abstractmethod
    def is_unfavourable(self) -> Bools:
        """Return a mask of the entries with an unfavourable outcome, which is what the mined rules count."""

    @property
    def is_favourable(self) -> Bools:
        """Return a mask of the entries with a favourable outcome, which is what a rate counts."""
        return ~self.is_unfavourable

    @abstractmethod
    def equivalence_bounds(self, reference: float) -> tuple[float, float]:
        """Return the bounds of a negligible gap, given the reference class's mean.

        An interval inside them rules a gap out.
        """

    @abstractmethod
    def predict_out_of_fold(
        self, features: Features, design: SamplingDesign, folds: Sequence[Split], seed: int
    ) -> Floats:
        """Return p(x): each entry's expected value given the context variables, predicted out of fold."""

    @abstractmethod
    def variance_understated_by_overfitting(self, people: int) -> float:
        """Return the share of variance that the sandwich estimator misses when the models learn from few rows."""

    @abstractmethod
    def is_fully_determined_by_context(
        self, features: Features, design: SamplingDesign, expected_values: Floats
    ) -> bool:
        """Return whether the context variables determine the outcome completely."""

    @abstractmethod
    def variance(self, expected_values: Floats) -> Floats:
        """Return the variance of one person's value around its expected value."""

    @abstractmethod
    def inverse_link_derivative(self, expected_values: Floats) -> Floats:
        """Return the derivative of the mean with respect to the linear predictor.

        On the scale of `response_and_offset`, this equals the variance.
        """

    @abstractmethod
    def response_and_offset(self, expected_values: Floats | None, design: SamplingDesign) -> tuple[Self, Floats]:
        """Return the response and the offset for a regression that takes `expected_values` as its baseline, scaled so
        that likelihood ratios follow χ².
        """

    @abstractmethod
    def link(self, expected_values: Floats) -> Floats:
        """Return expected values on the scale of the linear predictor, by applying the link function."""

    @abstractmethod
    def inverse_link(self, score: Floats) -> Floats: ...

    def clip_to_domain_of_link(self, expected_values: Floats) -> Floats:
        """Return expected values clipped to where the link function is finite."""
        return expected_values

    @abstractmethod
    def log_likelihood(self, totals: Floats, weights: Floats, score: Floats) -> float:
        """Return the log likelihood of cells with the given total outcomes, total weights and linear predictors."""

    @abstractmethod
    def simulate(self, expected_values: Floats, design: SamplingDesign, rng: np.random.Generator) -> Outcomes:
        """Return a simulated mean outcome for each entry, in a world where only the context variables
        affect decisions.
        """

    @abstractmethod
    def individual_outcomes_with_frequencies(self, means: Outcomes) -> list[tuple[Outcomes, Floats | float]]:
        """Return the individual outcomes that make up some entries' means, each with the share of the entry's people
        who had it.
        """


class BinaryOutcome(Outcome):
    """A binary outcome, favourable or not, which is summarised by a rate."""

    largest_possible_gap = 1.0

    @property
    def is_unfavourable(self) -> Bools:
        return np.logical_not(self.values)

    def equivalence_bounds(self, reference: float) -> tuple[float, float]:
        """Return the differences within which both the favourable and the adverse rates meet the four-fifths rule."""
        adverse = 1 - reference
        return -min(reference / 5, adverse / 4), min(reference / 4, adverse / 5)

    def predict_out_of_fold(
        self, features: Features, design: SamplingDesign, folds: Sequence[Split], seed: int
    ) -> Floats:
        if self.values.all() or not self.values.any():
            return self.clip_to_domain_of_link(self.values.astype(float))
        stack = StackedClassifier(folds, seed, "Learning how the context bears on the outcome")
        return stack.fit(features, self.is_favourable, design.weights).out_of_fold_

    def variance_understated_by_overfitting(self, people: int) -> float:
        return 45 / (45 + people)

    def is_fully_determined_by_context(
        self, features: Features, design: SamplingDesign, expected_values: Floats
    ) -> bool:
        return features_determine_target(features, expected_values, self.is_favourable, design.weights)

    def variance(self, expected_values: Floats) -> Floats:
        return expected_values * (1 - expected_values)

    def inverse_link_derivative(self, expected_values: Floats) -> Floats:
        return self.variance(expected_values)

    def response_and_offset(self, expected_values: Floats | None, design: SamplingDesign) -> tuple[Self, Floats]:
        return self, np.zeros(len(self)) if expected_values is None else self.link(expected_values)

    def link(self, expected_values: Floats) -> Floats:
        return logit(expected_values)

    def inverse_link(self, score: Floats) -> Floats:
        return 1 / (1 + np.exp(-np.maximum(score, -80)))  # several times quicker than `expit`

    def clip_to_domain_of_link(self, expected_values: Floats) -> Floats:
        return np.clip(expected_values, MIN_PROBABILITY, 1 - MIN_PROBABILITY)

    def log_likelihood(self, totals: Floats, weights: Floats, score: Floats) -> float:
        return float(totals @ score - weights @ (np.maximum(score, 0) + np.log1p(np.exp(-np.abs(score)))))

    def simulate(self, expected_values: Floats, design: SamplingDesign, rng: np.random.Generator) -> Outcomes:
        if design.head_count() == len(design):
            return (
                design.uniform_draws(design.intraclass_correlation(self.values - expected_values), rng)
                < expected_values
            )
        return rng.binomial(design.people_per_entry, expected_values) / design.people_per_entry

    def individual_outcomes_with_frequencies(self, means: Outcomes) -> list[tuple[Outcomes, Floats | float]]:
        if means.dtype == bool:
            return [(means, 1.0)]
        shares = means.astype(float)
        return [(np.zeros(means.shape, bool), 1 - shares), (np.ones(means.shape, bool), shares)]


@dataclass(frozen=True, eq=False, kw_only=True)
class AmountOutcome(Outcome):
    """A numeric outcome, such as pay. Its values are the `amounts`, standardised as the measure says."""

    amounts: Floats  # NaN in a row that has none
    median_value: float  # the value under which about half the people lie

    largest_possible_gap = np.inf

    def __getitem__(self, rows: Rows) -> Self:
        return replace(self, values=self.values[rows], amounts=self.amounts[rows])

    @property
    def in_table_units(self) -> Outcomes:
        return self.amounts

    @property
    def is_unfavourable(self) -> Bools:
        return self.values < self.median_value

    def equivalence_bounds(self, reference: float) -> tuple[float, float]:
        most = (
            abs(self.measure.to_standardised(-_TOLERATED_PAY_GAP)) if self.measure.is_relative else _SMALL_EFFECT_SIZE
        )
        return -most, most

    def predict_out_of_fold(
        self, features: Features, design: SamplingDesign, folds: Sequence[Split], seed: int
    ) -> Floats:
        return expected_values(features, self.values.astype(float), design.weights, folds, seed)

    def variance_understated_by_overfitting(self, people: int) -> float:
        """Return the share of variance that the sandwich estimator misses through overfitting, which is larger for
        amounts.
        """
        return min(350 / (350 + people), 0.27)

    def is_fully_determined_by_context(
        self, features: Features, design: SamplingDesign, expected_values: Floats
    ) -> bool:
        return design.weighted_mean((self.values - expected_values) ** 2) < _DETERMINED_VARIANCE

    def variance(self, expected_values: Floats) -> Floats:
        """Return each entry's residual variance, estimated among the entries with about the same expected value."""
        band = _quantile_bands(expected_values)
        squares = np.bincount(band, (self.values - expected_values) ** 2) / np.maximum(np.bincount(band), 1)
        return np.maximum(squares, _LEAST_VARIANCE)[band]

    def inverse_link_derivative(self, expected_values: Floats) -> Floats:
        return np.ones(len(expected_values))

    def response_and_offset(self, expected_values: Floats | None, design: SamplingDesign) -> tuple[Self, Floats]:
        residuals = self.values - (design.weighted_mean(self.values) if expected_values is None else expected_values)
        noise = float(
            np.sqrt(max(design.weighted_mean(residuals**2) / (1 - design.lost_variance_share), _LEAST_VARIANCE))
        )
        measure = replace(self.measure, standard_deviation=self.measure.standard_deviation * noise)
        return replace(self, values=residuals / noise, measure=measure), np.zeros(len(self))

    def link(self, expected_values: Floats) -> Floats:
        return expected_values

    def inverse_link(self, score: Floats) -> Floats:
        return score

    def log_likelihood(self, totals: Floats, weights: Floats, score: Floats) -> float:
        return float(totals @ score - weights @ score**2 / 2)

    def simulate(self, expected_values: Floats, design: SamplingDesign, rng: np.random.Generator) -> Outcomes:
        """Return simulated values, giving each entry the residual of someone of either class who is predicted alike."""
        band, residuals = _quantile_bands(expected_values), self.values - expected_values
        sizes, draws = np.bincount(band), design.uniform_draws(design.intraclass_correlation(residuals), rng)
        places = (np.cumsum(sizes) - sizes)[band] + (draws * sizes[band]).astype(int)
        return expected_values + residuals[np.lexsort((residuals, band))[places]] / np.sqrt(design.people_per_entry)

    def individual_outcomes_with_frequencies(self, means: Outcomes) -> list[tuple[Outcomes, Floats | float]]:
        return [(means, 1.0)]


def _quantile_bands(expected_values: Floats) -> Ints:
    shares = np.linspace(0, 1, int(np.clip(len(expected_values) // 50, 1, 10)) + 1)[1:-1]
    return np.searchsorted(np.quantile(expected_values, shares), expected_values)

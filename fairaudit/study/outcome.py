"""The kinds of outcome. Each owns its model, its summary, what counts as worse, and its repair."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, logit
from statsmodels.genmod import families

from fairaudit.arrays import Bools, Floats, Ints, Outcomes, Rows, Split
from fairaudit.models.features import Features
from fairaudit.models.separation import separates
from fairaudit.models.stack import FLOOR, Stack
from fairaudit.study.design import Design


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """What each row or entry got. A higher value is always the better one."""

    values: Outcomes
    widest_gap: ClassVar[float]  # no gap can be further from zero
    family: ClassVar[type[families.Family]]  # of the regressions that find groups

    def __getitem__(self, rows: Rows) -> Self:
        return replace(self, values=self.values[rows])

    def __len__(self) -> int:
        return len(self.values)

    def summary(self, design: Design, among: Rows) -> float:
        """The figure whose difference between two classes is the raw gap."""
        return design.mean(self.values, among)

    @property
    @abstractmethod
    def worse(self) -> Bools:
        """Who got the bad side of it: those whom rules count and a repair may help."""

    @property
    def favoured(self) -> Bools:
        """The others: those whom a rate counts."""
        return ~self.worse

    @abstractmethod
    def material_gap(self, reference: float) -> float:
        """The disadvantage that an interval must rule out for a clean bill, given the reference's summary."""

    @abstractmethod
    def learn(self, features: Features, design: Design, folds: Sequence[Split], seed: int) -> Floats:
        """p(x): the value to expect from the context, each entry's by models that never saw it."""

    @abstractmethod
    def is_fixed_by(self, features: Features, design: Design, expected: Floats) -> bool:
        """Whether the context leaves nothing to be decided."""

    @abstractmethod
    def variance(self, expected: Floats) -> Floats:
        """Of one person's value around what is expected."""

    def events(self, expected: Floats, design: Design, among: Rows) -> float:
        """How many observations some entries are worth, for the bell curve to describe their mean."""
        return design.people(among)

    @abstractmethod
    def to_score(self, expected: Floats) -> Floats:
        """The scale on which regressors add up."""

    @abstractmethod
    def from_score(self, score: Floats) -> Floats: ...

    def bounded(self, expected: Floats) -> Floats:
        """Kept where its score is finite."""
        return expected

    @abstractmethod
    def log_likelihood(self, totals: Floats, weights: Floats, score: Floats) -> float:
        """Of cells of people who weigh `weights` and whose values add up to `totals`."""

    @abstractmethod
    def redraw(self, expected: Floats, design: Design, rng: np.random.Generator) -> Outcomes:
        """Each entry's mean, had its people been decided by the context alone."""

    @abstractmethod
    def cases(self, means: Outcomes) -> list[tuple[Outcomes, Floats | float]]:
        """The single values behind some entries' means, each with the share of the entry's people who have it."""

    @abstractmethod
    def repaired(self, helped: Ints, design: Design) -> Floats:
        """Each entry's mean, once so many of its people have been helped."""


class Decision(Outcome):
    """Favourable or not. Its summary is a rate, and its repair turns refusals into favourable outcomes."""

    widest_gap = 1.0
    family = families.Binomial

    @property
    def worse(self) -> Bools:
        return np.logical_not(self.values)

    def material_gap(self, reference: float) -> float:
        return reference / 5  # the four-fifths rule

    def learn(self, features: Features, design: Design, folds: Sequence[Split], seed: int) -> Floats:
        stack = Stack(folds, seed, "Learning how the context bears on the outcome")
        return stack.fit(features, self.favoured, design.weights).out_of_fold_

    def is_fixed_by(self, features: Features, design: Design, expected: Floats) -> bool:
        return separates(features, expected, self.favoured, design.weights)

    def variance(self, expected: Floats) -> Floats:
        return expected * (1 - expected)

    def events(self, expected: Floats, design: Design, among: Rows) -> float:
        """Those of the rarer outcome, seen or expected: 30,000 refusals add little to 35 hires."""
        counts = design.counts[among]
        favoured = np.array([counts @ self.values[among], counts @ expected[among]])
        return float(min(favoured.max(), (counts.sum() - favoured).max()))

    def to_score(self, expected: Floats) -> Floats:
        return logit(expected)

    def from_score(self, score: Floats) -> Floats:
        return expit(score)

    def bounded(self, expected: Floats) -> Floats:
        return np.clip(expected, FLOOR, 1 - FLOOR)

    def log_likelihood(self, totals: Floats, weights: Floats, score: Floats) -> float:
        return float(totals @ score - weights @ np.logaddexp(0, score))

    def redraw(self, expected: Floats, design: Design, rng: np.random.Generator) -> Outcomes:
        if design.people() == len(design):
            return design.uniforms(design.likeness(self.values - expected), rng) < expected
        return rng.binomial(design.counts, expected) / design.counts

    def cases(self, means: Outcomes) -> list[tuple[Outcomes, Floats | float]]:
        if means.dtype == bool:
            return [(means, 1.0)]
        shares = means.astype(float)
        return [(np.zeros(means.shape, bool), 1 - shares), (np.ones(means.shape, bool), shares)]

    def repaired(self, helped: Ints, design: Design) -> Floats:
        return self.values + helped / design.counts

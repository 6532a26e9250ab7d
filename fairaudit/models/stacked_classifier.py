"""P(target | context), from learners that are blended by how well they do on rows they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Floats, Ints, Split, minority_class_count, weighted_sample
from fairaudit.core.compact_arrays import compact_array, take_rows
from fairaudit.models.features import Features
from fairaudit.models.learners import MOST_TRAINING_ROWS, LinearLearner, TreeLearner

MIN_PROBABILITY = 1e-4  # probabilities are kept this far from 0 and 1
_MIN_MINORITY_ROWS = 3  # rows of the rarer class, to learn anything
_FEWEST_FOR_TREES = 12


@dataclass(frozen=True)
class _FoldModel:
    """One base learner of the stack, fitted on one fold's training rows.

    `model` is None if those had only one outcome.
    """

    learner_index: int
    model: LinearLearner | TreeLearner | None
    base_rate: float

    def scores(self, features: Features) -> Floats:
        """Return this learner's log odds, centred on the base rate of its training fold.

        Uncentred, they would leak the held-out fold's outcomes.
        """
        if self.model is None:
            return np.zeros(len(features))
        return self.model.decision_function(features) - logit(self.base_rate)


def _fit_blending_weights(scores: Floats, target: Bools, weights: Floats) -> Floats:
    """Return an intercept and a coefficient per learner, by log loss.

    They need not sum to 1, which calibrates the result.
    """
    rows, shares = weighted_sample(weights, MOST_TRAINING_ROWS, 0)
    centres, learners = scores.mean(axis=0, dtype=float), scores.shape[1]
    inputs = np.c_[np.ones(len(rows)), scores[rows] - centres]
    truth = target[rows]
    shares = shares / shares.sum()

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        score = np.clip(inputs @ coefficients, -50, 50)
        odds = np.exp(score)
        return float(shares @ (np.log1p(odds) - truth * score)), shares * (odds / (1 + odds) - truth) @ inputs

    start = np.r_[logit(np.average(target, weights=weights)), np.full(learners, 1 / learners)]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(None, None)] + [(0, 5)] * learners).x
    return np.r_[found[0] - centres @ found[1:], found[1:]]


class StackedClassifier:
    """A stacked classifier of `Features` for a Boolean target.

    The `folds` must test every row equally often. After `fit`, `out_of_fold_` has each training row's probability from
    the models that did not see it. scikit-learn's `StackingClassifier` keeps no such thing.
    """

    def __init__(self, folds: Sequence[Split], seed: int = 0, label: str = "Learning") -> None:
        self.folds, self.seed, self.label = folds, seed, label

    def fit(self, features: Features, target: Bools, weights: Floats) -> Self:
        """Fit each learner on each fold, and blend their held-out scores (Wolpert, 1992)."""
        self.members_: list[_FoldModel] = []
        rare = minority_class_count(target, weights)
        if rare < _MIN_MINORITY_ROWS or not features.shape[1]:
            self.blend_ = np.array([logit(np.average(target, weights=weights))])
            self.out_of_fold_ = compact_array(self._blended_probabilities(np.zeros((len(target), 0))))
            return self
        learners = (LinearLearner, TreeLearner)[: 1 + (rare >= _FEWEST_FOR_TREES)]
        # The slow ones go first.
        tasks = [(learner, train, test) for learner in reversed(range(len(learners))) for train, test in self.folds]

        def fit_one(task: tuple[int, Ints, Ints]) -> tuple[_FoldModel, Floats]:
            learner, train, test = task
            known, standing, model = target[train], take_rows(weights, train), None
            if known.any() and not known.all():
                model = learners[learner](self.seed).fit(features[train], known, standing)
            member = _FoldModel(learner, model, (standing @ known + 0.5) / (standing.sum() + 1))
            return member, compact_array(member.scores(features[test]))

        scores = compact_array(np.zeros((len(target), len(learners))))
        repeats = sum(len(test) for _, test in self.folds) / len(target)
        fitted = long_tasks.in_parallel(fit_one, tasks, self.label)
        for (learner, _, test), (member, found) in zip(tasks, fitted, strict=True):
            scores[test, learner] += found / repeats
            self.members_.append(member)
        self.blend_ = _fit_blending_weights(scores, target, weights)
        self.out_of_fold_ = compact_array(self._blended_probabilities(scores))
        return self

    def _blended_probabilities(self, scores: Floats) -> Floats:
        return np.clip(expit(self.blend_[0] + scores @ self.blend_[1:]), MIN_PROBABILITY, 1 - MIN_PROBABILITY)

    def predict_proba(self, features: Features) -> Floats:
        """Return the class probabilities of new rows, by blending every fold's models."""
        scores = np.zeros((len(features), len(self.blend_) - 1))
        for member in self.members_:
            scores[:, member.learner_index] += member.scores(features) * scores.shape[1] / len(self.members_)
        probabilities = self._blended_probabilities(scores)
        return np.column_stack([1 - probabilities, probabilities])

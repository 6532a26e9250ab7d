"""The cost of Pappadà and Pauli's repair: the held-out accuracy of a decision tree trained on the repaired rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Floats, Ints, Outcomes
from fairaudit.methods.gap.estimate import like_for_like_gap
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.repair.selection import (
    gap_after_relabelling,
    head_counts_first_in_queue,
    rates_after_relabelling,
    relabelling_queue,
)
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.prepare import Study

if TYPE_CHECKING:
    from sklearn.tree import DecisionTreeClassifier

MOST_ROWS = 90_000
RELABELLED_SHARES = (0, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25)


@dataclass(frozen=True)
class Accuracy:
    """A model's accuracy overall and in each class, and the gap in its predictions. All are NaN for an amount."""

    everyone: float = np.nan
    reference: float = np.nan
    protected: float = np.nan
    predicted_gap: float = np.nan  # protected minus reference share that the tree would favour

    @staticmethod
    def from_predictions(predicted: Bools, is_favourable: Bools, is_protected: Bools, weights: Floats) -> "Accuracy":
        """Return the accuracy of some predictions against the actual decisions."""
        right, sides = predicted == is_favourable, (np.ones_like(is_protected), ~is_protected, is_protected)
        everyone, theirs, ours = (weighted_proportion_true(right, side, weights) for side in sides)
        gap = weighted_proportion_true(predicted, is_protected, weights) - weighted_proportion_true(
            predicted, ~is_protected, weights
        )
        return Accuracy(everyone, theirs, ours, gap)


@dataclass(frozen=True)
class TradeOffPoint:
    """The gap and a tree's accuracy after some number of people are relabelled."""

    changed: int
    gap: float  # like for like
    accuracy: Accuracy


def weighted_proportion_true(is_hit: Bools, row_mask: Bools, weights: Floats) -> float:
    """Return the weighted share of `is_hit` among some people, or NaN if there are none."""
    return float(np.average(is_hit[row_mask], weights=weights[row_mask])) if row_mask.any() else np.nan


def tree_inputs(context: Sequence[ContextVariable], y: Bools, train: Ints) -> Floats:
    """Return a tree's features: numbers as ranks, and each category as its favourable rate in the training rows."""
    inputs = np.zeros((len(y), max(len(context), 1)), np.float32)
    for place, variable in enumerate(context):
        if variable.number_by_code is None:
            favoured, people = (np.bincount(variable.bins[train], w, len(variable.labels)) for w in (y[train], None))
            inputs[:, place] = ((favoured + y[train].mean()) / (people + 1))[variable.bins]
        else:
            inputs[:, place] = variable.value_codes
    return inputs


def pruned_tree(inputs: Floats, y: Bools, weights: Floats | None = None) -> "DecisionTreeClassifier":
    """Return a fitted decision tree, pruned so that each split removes about as much impurity as three rows hold."""
    from sklearn.tree import DecisionTreeClassifier  # here, as it is slow to load and seldom needed

    return DecisionTreeClassifier(ccp_alpha=3 / len(y), min_samples_leaf=5, random_state=0).fit(inputs, y, weights)


class TrainTestSplit:
    """A train-test split for trees that never see the sensitive columns and are tested on the original outcomes."""

    def __init__(self, study: Study, context: Sequence[ContextVariable], train: Ints, test: Ints) -> None:
        self.study, self.train, self.test = study, train, test
        inputs = tree_inputs(context, study.outcome.is_favourable, train)
        self._train_inputs, self._test_inputs = inputs[train], inputs[test]

    @staticmethod
    def with_random_holdout(study: Study, context: Sequence[ContextVariable], seed: int) -> "TrainTestSplit":
        """Return a trial that holds out a random third of the people, keeping clusters together."""
        rows = np.random.default_rng(seed).permutation(study.sampling_design.draw_random_people(MOST_ROWS, seed))
        if (clusters := study.sampling_design.clusters) is not None:  # keep them together, but for the one at the cut
            places = np.random.default_rng(seed).permutation(clusters.max() + 1)
            rows = rows[np.argsort(places[clusters[rows]], kind="stable")]
        return TrainTestSplit(study, context, *np.split(rows, [2 * len(rows) // 3]))

    def accuracy(self, outcomes: Outcomes) -> Accuracy:
        """Return the accuracy, on the held-out rows' original outcomes, of a tree trained on the given outcomes."""
        favoured = np.random.default_rng(0).random(len(self.train)) < outcomes[self.train]
        sampling = self.study.sampling_design.weights / self.study.sampling_design.people_per_entry
        predicted = pruned_tree(self._train_inputs, favoured, sampling[self.train]).predict(self._test_inputs)
        original, protected = self.study.outcome.is_favourable[self.test], self.study.protected[self.test]
        return Accuracy.from_predictions(predicted, original, protected, sampling[self.test])


def gap_accuracy_trade_off(models: NuisanceModels, adverse_scores: Floats) -> tuple[TradeOffPoint, ...]:
    """Return the gap and the accuracy as more and more of the protected class is relabelled, worst score first."""
    study = models.study
    line = relabelling_queue(study, adverse_scores, models.seed)
    obstacle = like_for_like_gap(models, models.data_for_whole_protected_class).obstacle
    trial = TrainTestSplit.with_random_holdout(study, study.context, models.seed)

    def step(changed: int) -> TradeOffPoint:
        taken = head_counts_first_in_queue(line, study.sampling_design.people_per_entry, changed)
        gap = np.nan if obstacle else gap_after_relabelling(models, taken)
        return TradeOffPoint(changed, gap, trial.accuracy(rates_after_relabelling(study, taken)))

    protected, refused = study.sampling_design.head_count(study.protected), study.sampling_design.head_count(line)
    counts = sorted({min(round(share * protected), refused) for share in RELABELLED_SHARES})
    return tuple(long_tasks.in_parallel(step, counts, "Weighing fairness against accuracy"))

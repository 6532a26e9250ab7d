"""The two learners of the stack, which are fitted on `Features`. Their scores are log odds."""

from typing import Self

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, minority_class_count, weighted_sample
from fairaudit.core.compact_arrays import take_rows
from fairaudit.models.boosting import BoostedTrees
from fairaudit.models.features import TREE_LEVELS, Features
from fairaudit.models.interactions import find_interactions
from fairaudit.models.logistic import fit_logistic

MOST_TRAINING_ROWS = 200_000
_MOST_LINEAR_ROWS = 50_000
_MOST_ROWS_FOR_PAIRS = 10_000
_MAJORITY_RATIO = 6  # beyond this many per row of the rarer class, more rows of the commoner one teach little


def _subsample(target: Bools, weights: Floats, max_count: int, seed: int) -> tuple[Ints, Floats, float]:
    """Return a subsample of the training rows, their weights, and the shift in log odds that corrects for it."""
    sides = [np.flatnonzero(~target), np.flatnonzero(target)]
    rare, rows, kept, thinning = min(*map(len, sides), max_count // 2), [], [], []
    for side in sides:
        side_weights = take_rows(weights, side)
        places, standing = weighted_sample(
            side_weights, min(max(_MAJORITY_RATIO * rare, 5_000), max_count - rare), seed
        )
        rows.append(side[places])
        kept.append(standing)
        thinning.append(side_weights.sum() / standing.sum())
    order = np.argsort(np.concatenate(rows), kind="stable")
    shift = float(np.log(thinning[1] / thinning[0]))
    return np.concatenate(rows)[order], np.concatenate(kept)[order].astype(float), shift


class LinearLearner:
    """A penalised logistic model.

    In a small table it also includes the clear interactions between pairs of variables.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, features: Features, target: Bools, sample_weight: Floats) -> Self:
        rows, weights, self.shift_ = _subsample(target, sample_weight, _MOST_LINEAR_ROWS, self.seed)
        features, self.pairs_ = features[rows], []
        self.coefficients_ = fit_logistic(features.linear_design_matrix(), target[rows], weights)
        if features.fitted_row_count <= _MOST_ROWS_FOR_PAIRS:
            self.pairs_ = find_interactions(
                features.level_codes, features.level_counts, self._scores(features), target[rows], weights
            )
        return self

    def _scores(self, features: Features) -> Floats:
        pairs = sum(pair.log_odds_shift_by_row(features.level_codes) for pair in self.pairs_)
        return features.linear_scores(self.coefficients_[:-1]) + self.coefficients_[-1] + pairs

    def decision_function(self, features: Features) -> Floats:
        return features.apply_in_row_blocks(self._scores) + self.shift_


def levels_ranked_by_target_mean(features: Features, target: Bools | Floats, weights: Floats) -> list[Ints]:
    """Return each categorical column's levels ranked by their smoothed mean target.

    scikit-learn's `TargetEncoder` would do this, but it takes no sample weights.
    """
    overall, ranks = np.average(target, weights=weights), list[Ints]()
    for codes in features.tree_inputs.T[: features.categorical_column_count]:
        totals, people = (np.bincount(codes, part, TREE_LEVELS + 1) for part in (target * weights, weights))
        ranks.append(np.argsort(np.argsort((totals + 10 * overall) / (people + 10), kind="stable")))
    return ranks


def rank_encoded(features: Features, ranks: list[Ints]) -> Ints:
    """Return the trees' inputs, with each categorical level replaced by its rank."""
    inputs = features.tree_inputs.copy(order="F")
    for column, order in enumerate(ranks):
        inputs[:, column] = order[inputs[:, column]]
    return inputs


class TreeLearner:
    """A classifier of boosted trees, whose number and size grow with the count of the rarer class."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, features: Features, target: Bools, sample_weight: Floats) -> Self:
        rows, weights, self.shift_ = _subsample(target, sample_weight, MOST_TRAINING_ROWS, self.seed)
        features, target = features[rows], target[rows]
        rare = minority_class_count(target, weights)
        self.ranks_ = levels_ranked_by_target_mean(features, target, weights)
        self.model_ = BoostedTrees.fit(
            rank_encoded(features, self.ranks_),
            target,
            weights,
            trees=int(np.clip(np.sqrt(rare), 20, 60)),
            leaves=int(np.clip(np.sqrt(rare) / 5, 4, 31)),
            min_count=max(1, round(np.clip(weights.sum() // 25, 4, 20) / weights.mean())),
            rate=0.2,
            ridge=3.0,
        )
        return self

    def decision_function(self, features: Features) -> Floats:
        return (
            features.apply_in_row_blocks(lambda block: self.model_.scores(rank_encoded(block, self.ranks_)))
            + self.shift_
        )

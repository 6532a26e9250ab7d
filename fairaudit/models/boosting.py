"""Boosted trees on small codes, for log odds or for a mean."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.models import _kernels


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """A fitted ensemble of gradient-boosted trees."""

    base_score: float
    nodes: Ints  # trees by nodes
    leaf_values: Floats

    @staticmethod
    def fit(
        codes: Ints,
        target: Bools | Floats,
        weights: Floats,
        trees: int,
        leaves: int,
        min_count: int,
        rate: float,
        ridge: float,
    ) -> "BoostedTrees":
        """Return trees boosted on log loss for a Boolean target, or else on squared error.

        A leaf has at least `min_count` rows.
        """
        starts = 3 * np.r_[0, np.cumsum(codes.max(axis=0).astype(np.int64) + 1)]
        places = np.ascontiguousarray(3 * codes.astype(np.uint32) + starts[:-1].astype(np.uint32))
        by_column = np.ascontiguousarray(codes.T, np.uint8)
        mean = np.average(target, weights=weights)
        is_choice = target.dtype == bool
        start, shape = float(logit(mean) if is_choice else mean), (trees, 2 * leaves - 1)
        found = BoostedTrees(start, np.zeros((*shape, 3), np.int64), np.zeros(shape))
        scores = np.full(len(target), np.exp(found.base_score) if is_choice else found.base_score)
        data = (by_column, places, starts, target.astype(float), np.array(weights, float))
        _kernels.boost(data, min_count, ridge, rate, found.nodes, found.leaf_values, scores, is_choice)
        return found

    def scores(self, codes: Ints) -> Floats:
        scores = np.full(len(codes), self.base_score)
        _kernels.predict(np.ascontiguousarray(codes.T, np.uint8), self.nodes, self.leaf_values, scores)
        return scores

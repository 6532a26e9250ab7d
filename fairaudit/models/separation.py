"""Measures of how well a predictor separates the two values of a binary target."""

import warnings

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, dense_ranks, minority_class_count, weighted_sample
from fairaudit.models.features import Features

NEAR_PERFECT_ACCURACY = 0.99  # the balanced accuracy from which a predictor fixes its target
_MIN_MINORITY_ROWS = 5  # with fewer rows of one kind, luck alone separates them


def _has_too_few_rows(target: Bools, weights: Floats | None = None) -> bool:
    return minority_class_count(target, weights) < _MIN_MINORITY_ROWS


def best_cutoff_accuracy(scores: Floats | Bools, target: Bools, weights: Floats | None = None) -> float:
    """Return the balanced accuracy of the best single cut-off, in either direction."""
    if _has_too_few_rows(target, weights):
        return 0.5
    ranks, size = dense_ranks(scores)
    yes, no = (
        np.cumsum(np.bincount(ranks, side if weights is None else side * weights, size)) for side in (target, ~target)
    )
    return float(0.5 + np.abs(yes / yes[-1] - no / no[-1]).max() / 2)


def area_under_curve(scores: Floats | Ints, target: Bools, weights: Floats | Ints) -> float:
    """Return the weighted area under the ROC curve: the chance that a `target` row outscores another.

    A tie counts half.
    """
    ranks, size = dense_ranks(scores)
    own, others = (np.bincount(ranks, weights * side, size) for side in (target, ~target))
    return float(own @ (np.cumsum(others) - others / 2) / own.sum() / others.sum())


def leave_one_out_accuracy(codes: Ints, target: Bools) -> float:
    """Return the leave-one-out balanced accuracy of predicting the target from each row's code. A tie counts half."""
    if _has_too_few_rows(target):
        return 0.5
    yes, no = (np.bincount(codes[side], minlength=codes.max() + 1) for side in (target, ~target))
    recalls = [
        hits @ (np.sign((hits - 1) / (hits.sum() - 1) - other / other.sum()) + 1) / 2 / hits.sum()
        for hits, other in ((yes, no), (no, yes))
    ]
    return float(np.mean(recalls))


def features_determine_target(features: Features, probabilities: Floats, target: Bools, weights: Floats) -> bool:
    """Return whether the features determine the target, as the parts of a score with a pass mark do."""
    accuracy = best_cutoff_accuracy(probabilities, target, weights)
    if accuracy >= NEAR_PERFECT_ACCURACY or accuracy < 0.9:
        return accuracy >= NEAR_PERFECT_ACCURACY
    # Out of fold, a few rows beside the pass mark always go astray. See whether a straight line gets them all.
    rows, weights = weighted_sample(weights, 20_000, 0)
    matrix = features[rows].linear_design_matrix(steps=False)
    matrix = matrix[:, np.unique(matrix.indices)]
    rare = minority_class_count(target[rows], weights)
    if rare < 3 * matrix.shape[1]:  # so many coefficients would separate anything
        return False
    from sklearn.exceptions import ConvergenceWarning  # here, as scikit-learn is slow to load and seldom needed
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        line = LogisticRegression(C=1e6, max_iter=500).fit(matrix, target[rows], weights)
    return best_cutoff_accuracy(line.decision_function(matrix), target[rows], weights) >= 0.995

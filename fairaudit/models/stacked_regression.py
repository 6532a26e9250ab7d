"""The mean of a standardised amount given the context: ridge regressions and boosted trees, blended out of fold."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Floats, Ints, Split, weighted_sample
from fairaudit.models.boosting import BoostedTrees
from fairaudit.models.features import Features
from fairaudit.models.learners import MOST_TRAINING_ROWS, levels_ranked_by_target_mean, rank_encoded
from fairaudit.models.ridge import fit_ridges

_PENALTIES = (0.1, 4.0)  # the first suits a pay scale, and the second a noisy amount
_MIN_TRAINING_ROWS = 10  # rows, to learn anything


def _learner_predictions(train: Features, values: Floats, weights: Floats, test: Features) -> Floats:
    """Return each learner's predictions for the `test` rows as a column, less the training mean.

    One set of trees learns the outcome itself. The other learns the residuals of a ridge regression, with its
    prediction as an input, so it can learn that a variable matters more for high earners.
    """
    values, known = values - np.average(values, weights=weights), train.linear_design_matrix()
    lines = fit_ridges(known, values, weights, _PENALTIES)
    fitted = known @ lines[-1][:-1] + lines[-1][-1]
    ranks, size = levels_ranked_by_target_mean(train, values, weights), np.sqrt(weights.sum())
    inputs, steps = rank_encoded(train, ranks), np.quantile(fitted, np.linspace(0, 1, 60))

    def trees(inputs: Ints, target: Floats) -> BoostedTrees:
        count, leaves = int(np.clip(2 * size, 25, 70)), int(np.clip(size / 4, 4, 16))
        fewest = max(1, round(np.clip(weights.sum() // 25, 4, 10) / weights.mean()))
        return BoostedTrees.fit(inputs, target, weights, count, leaves, fewest, rate=0.18, ridge=0.0)

    of_residuals, of_values = trees(np.c_[inputs, np.digitize(fitted, steps)], values - fitted), trees(inputs, values)

    def predict(block: Features) -> Floats:
        found = [block.linear_scores(line[:-1]) + line[-1] for line in lines]
        unseen = rank_encoded(block, ranks)
        missed = of_residuals.scores(np.c_[unseen, np.digitize(found[-1], steps)])
        return np.column_stack([*found, missed, of_values.scores(unseen)])

    return test.apply_in_row_blocks(predict)


def _blend_predictions(scores: Floats, values: Floats, weights: Floats) -> Floats:
    """Return the fitted values of a weighted regression on the learners' scores, with no negative coefficient."""
    mean = np.average(values, weights=weights)
    centred = scores - np.average(scores, 0, weights)
    roots = np.sqrt(weights)
    coefficients, _ = nnls(roots[:, None] * centred, roots * (values - mean))
    return np.asarray(mean + centred @ coefficients)


def expected_values(features: Features, values: Floats, weights: Floats, folds: Sequence[Split], seed: int) -> Floats:
    """Return each row's expected value, predicted out of fold. The `folds` must test every row equally often."""
    if weights.sum() < _MIN_TRAINING_ROWS or len(values) < 4 or not features.shape[1]:
        return np.full(len(values), np.average(values, weights=weights))

    def predict(fold: Split) -> Floats:
        places, standing = weighted_sample(weights[fold[0]], MOST_TRAINING_ROWS, seed)
        train = fold[0][places]
        return _learner_predictions(features[train], values[train], standing, features[fold[1]])

    scores = np.zeros((len(values), len(_PENALTIES) + 2))
    found = long_tasks.in_parallel(predict, folds, "Learning how the context bears on the amount")
    for (_, test), predicted in zip(folds, found, strict=True):
        scores[test] += predicted
    return _blend_predictions(scores, values, weights)

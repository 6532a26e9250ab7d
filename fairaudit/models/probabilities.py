"""P(target | context) for each row, from models that never saw that row."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from fairaudit import work
from fairaudit.arrays import Bools, Floats, Ints, Split, rarer, weighted_sample
from fairaudit.models.features import Features
from fairaudit.models.pairs import pair_effects

FLOOR = 1e-4  # probabilities are kept this far from 0 and 1
MOST_TRAINING_ROWS = 200_000
_MOST_LINEAR_ROWS = 50_000
_MOST_ROWS_FOR_PAIRS = 10_000
_FEWEST_FOR_TREES = 12  # rows of the rarer class
_MAJORITY_RATIO = 6  # beyond this many per row of the rarer class, more rows of the commoner one teach little


@dataclass(frozen=True)
class _Task:
    train: Ints
    test: Ints  # positions among the rows being predicted
    learner: int  # 0 for the logistic model, 1 for the trees


def _thin(rows: Ints, target: Bools, weights: Floats, most: int, seed: int) -> tuple[Ints, Floats, float]:
    """Fewer training rows, their weights, and the shift in log odds that undoes the thinning."""
    sides = [rows[~target[rows]], rows[target[rows]]]
    rare, kept, thinning = min(*map(len, sides), most // 2), np.zeros(len(weights)), []
    for side in sides:
        places, standing = weighted_sample(weights[side], min(max(_MAJORITY_RATIO * rare, 5_000), most - rare), seed)
        kept[side[places]] = standing
        thinning.append(weights[side].sum() / standing.sum())
    return np.flatnonzero(kept), kept[kept > 0], float(np.log(thinning[1] / thinning[0]))


def _logistic_scores(features: Features, target: Bools, weights: Floats, train: Ints, test: Ints, seed: int) -> Floats:
    train, weights, shift = _thin(train, target, weights, _MOST_LINEAR_ROWS, seed)
    design = features.linear(train)
    narrow = design.shape[1] <= 300
    model = LogisticRegression(C=1.0, solver="newton-cholesky" if narrow else "lbfgs", max_iter=200)
    model.fit(design.toarray() if narrow and len(train) < 1_000 else design, target[train], weights)
    blocks = work.slices(len(test), 100_000)
    scores = np.concatenate([model.decision_function(features.linear(test[block])) for block in blocks]) + shift
    if len(features.levels) <= _MOST_ROWS_FOR_PAIRS:
        known = model.decision_function(design)
        scores += pair_effects(features.levels[train], features.levels[test], known, target[train], weights)
    return scores


def _tree_scores(features: Features, target: Bools, weights: Floats, train: Ints, test: Ints, seed: int) -> Floats:
    train, weights, shift = _thin(train, target, weights, MOST_TRAINING_ROWS, seed)
    rare = rarer(target[train], weights)
    model = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=int(np.clip(np.sqrt(rare), 20, 60)),
        max_leaf_nodes=int(np.clip(np.sqrt(rare) / 5, 4, 31)),
        min_samples_leaf=max(1, round(np.clip(weights.sum() // 25, 4, 20) / weights.mean())),
        l2_regularization=3.0,
        categorical_features=None,
        early_stopping=False,
        random_state=seed,
    )
    known, unseen = features.ordinal(train, test, target, weights)
    return model.fit(known, target[train], weights if np.ptp(weights) else None).decision_function(unseen) + shift


def _blend(scores: Floats, target: Bools, row_weights: Floats) -> Floats:
    """Weigh the learners by out-of-fold log loss. The weights are free in size, which also calibrates the result."""
    design = np.column_stack([np.ones(len(target)), scores - scores.mean(axis=0)])
    rows, shares = weighted_sample(row_weights, MOST_TRAINING_ROWS, 0)
    fitted, truth, shares = design[rows], target[rows], shares / shares.sum()

    def loss(weights: Floats) -> tuple[float, Floats]:
        score = fitted @ weights
        return float(shares @ (np.logaddexp(0, score) - truth * score)), shares * (expit(score) - truth) @ fitted

    learners = scores.shape[1]
    start = np.r_[logit(np.average(target, weights=row_weights)), np.full(learners, 1 / learners)]
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(None, None)] + [(0, 5)] * learners).x
    return expit(design @ weights)


def out_of_fold(
    features: Features, target: Bools, weights: Floats, rows: Ints, folds: Sequence[Split], seed: int, label: str
) -> Floats:
    """The probability of `target` for each of `rows`, learnt from the others among them."""
    truth = target[rows]
    rare = rarer(truth, weights[rows])
    if rare < 3 or not features.tree.shape[1]:
        return np.clip(np.full(len(rows), np.average(truth, weights=weights[rows])), FLOOR, 1 - FLOOR)
    splits = sum(len(test) for _, test in folds) // len(rows)
    learners = (_logistic_scores, _tree_scores)[: 1 + (rare >= _FEWEST_FOR_TREES)]
    tasks = [_Task(rows[train], test, learner) for train, test in folds for learner in range(len(learners))]
    tasks.sort(key=lambda task: -task.learner)  # the slow ones first

    def predict(task: _Task) -> Floats:
        share = (weights[task.train] @ target[task.train] + 0.5) / (weights[task.train].sum() + 1)
        if not rarer(target[task.train]):
            return np.zeros(len(task.test))
        # Less the fold's own base rate: it is lowest exactly where the held-out rows' is highest.
        return learners[task.learner](features, target, weights, task.train, rows[task.test], seed) - logit(share)

    scores = np.zeros((len(rows), len(learners)))
    # A learner that converges poorly loses weight in the blend. Recorded, as scikit-learn's threads reset the filters.
    with warnings.catch_warnings(action="ignore", record=True):
        for task, predicted in zip(tasks, work.in_parallel(predict, tasks, label), strict=True):
            scores[task.test, task.learner] += predicted / splits
    return np.clip(_blend(scores, truth, weights[rows]), FLOOR, 1 - FLOOR)

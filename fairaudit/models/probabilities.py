"""P(target | context) for each row, from models that never saw that row."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from fairaudit import work
from fairaudit.arrays import Bools, Floats, Ints, rarer, sample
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


def _plan(size: int) -> tuple[int, int]:
    """How many folds, and how many different splits into them."""
    if size > 100_000:
        return 2, 1
    return 5, 3 if size < 3_000 else 2 if size < 10_000 else 1


def _folds(strata: Ints | Bools, folds: int, seed: int) -> Ints:
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    assigned = np.empty(len(strata), np.int8)
    assigned[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(len(strata)) % folds
    return assigned


def _thin(rows: Ints, target: Bools, most: int, seed: int) -> tuple[Ints, float]:
    """Fewer training rows, and the shift in log odds that undoes the thinning."""
    sides = [rows[~target[rows]], rows[target[rows]]]
    rare = min(*map(len, sides), most // 2)
    kept = [sample(side, min(max(_MAJORITY_RATIO * rare, 5_000), most - rare), seed) for side in sides]
    shift = np.log(len(sides[1]) / len(kept[1]) * len(kept[0]) / len(sides[0]))
    return np.sort(np.concatenate(kept)), float(shift)


def _logistic_scores(features: Features, target: Bools, train: Ints, test: Ints, seed: int) -> Floats:
    train, shift = _thin(train, target, _MOST_LINEAR_ROWS, seed)
    design = features.linear(train)
    narrow = design.shape[1] <= 300
    model = LogisticRegression(C=1.0, solver="newton-cholesky" if narrow else "lbfgs", max_iter=200)
    model.fit(design.toarray() if narrow and len(train) < 1_000 else design, target[train])
    blocks = work.slices(len(test), 100_000)
    scores = np.concatenate([model.decision_function(features.linear(test[block])) for block in blocks]) + shift
    if len(features.levels) <= _MOST_ROWS_FOR_PAIRS:
        known = model.decision_function(design)
        scores += pair_effects(features.levels[train], features.levels[test], known, target[train])
    return scores


def _tree_scores(features: Features, target: Bools, train: Ints, test: Ints, seed: int) -> Floats:
    train, shift = _thin(train, target, MOST_TRAINING_ROWS, seed)
    rare = rarer(target[train])
    model = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=int(np.clip(np.sqrt(rare), 20, 60)),
        max_leaf_nodes=int(np.clip(np.sqrt(rare) / 5, 4, 31)),
        min_samples_leaf=int(np.clip(len(train) // 25, 4, 20)),
        l2_regularization=3.0,
        categorical_features=None,
        early_stopping=False,
        random_state=seed,
    )
    known, unseen = features.ordinal(train, test, target)
    return model.fit(known, target[train]).decision_function(unseen) + shift


def _blend(scores: Floats, target: Bools) -> Floats:
    """Weigh the learners by out-of-fold log loss. The weights are free in size, which also calibrates the result."""
    design = np.column_stack([np.ones(len(target)), scores - scores.mean(axis=0)])
    rows = sample(np.arange(len(target)), MOST_TRAINING_ROWS, 0)
    fitted, truth = design[rows], target[rows]

    def loss(weights: Floats) -> tuple[float, Floats]:
        score = fitted @ weights
        return float(np.mean(np.logaddexp(0, score) - truth * score)), (expit(score) - truth) @ fitted / len(truth)

    learners = scores.shape[1]
    start = np.r_[logit(target.mean()), np.full(learners, 1 / learners)]
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(None, None)] + [(0, 5)] * learners).x
    return expit(design @ weights)


def out_of_fold(features: Features, target: Bools, rows: Ints, strata: Ints | Bools, seed: int, label: str) -> Floats:
    """The probability of `target` for each of `rows`, learnt from the others among them.

    The folds depend on `strata` and `seed` alone, so two targets are given the same ones.
    """
    truth = target[rows]
    rare = rarer(truth)
    if rare < 3 or not features.tree.shape[1]:
        return np.clip(np.full(len(rows), truth.mean()), FLOOR, 1 - FLOOR)
    folds, splits = _plan(len(rows))
    learners = (_logistic_scores, _tree_scores)[: 1 + (rare >= _FEWEST_FOR_TREES)]
    tasks = []
    for split in range(splits):
        fold = _folds(strata[rows], folds, seed + split)
        for held_out in np.unique(fold):
            train, test = rows[fold != held_out], np.flatnonzero(fold == held_out)
            tasks += [_Task(train, test, learner) for learner in range(len(learners))]
    tasks.sort(key=lambda task: -task.learner)  # the slow ones first

    def predict(task: _Task) -> Floats:
        share = (np.count_nonzero(target[task.train]) + 0.5) / (len(task.train) + 1)
        if not rarer(target[task.train]):
            return np.zeros(len(task.test))
        # Less the fold's own base rate: it is lowest exactly where the held-out rows' is highest.
        return learners[task.learner](features, target, task.train, rows[task.test], seed) - logit(share)

    scores = np.zeros((len(rows), len(learners)))
    # A learner that converges poorly loses weight in the blend. Recorded, as scikit-learn's threads reset the filters.
    with warnings.catch_warnings(action="ignore", record=True):
        for task, predicted in zip(tasks, work.in_parallel(predict, tasks, label), strict=True):
            scores[task.test, task.learner] += predicted / splits
    return np.clip(_blend(scores, truth), FLOOR, 1 - FLOOR)

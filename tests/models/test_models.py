"""The stack of learners, on plain arrays with a known truth."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

from fairaudit.models.boosting import BoostedTrees
from fairaudit.models.features import Features
from fairaudit.models.learners import LinearLearner, TreeLearner
from fairaudit.models.logistic import fit_logistic
from fairaudit.models.ridge import fit_ridges
from fairaudit.models.stacked_classifier import StackedClassifier


def world(rows, seed=0):
    """A bend in a number, a category, and a pair of categories that matter only together."""
    rng = np.random.default_rng(seed)
    number, (town, job, degree) = rng.normal(size=rows), rng.integers([[8], [2], [2]], size=(3, rows))
    chance = expit(1 - number**2 + 0.3 * (town % 3) + 1.5 * (job == degree) - 1)
    return Features.from_columns([number], [town, job, degree], np.ones(rows, int)), rng.random(rows) < chance, chance


def stacked(features, target, splitter, groups=None):
    return StackedClassifier(list(splitter.split(target, groups=groups))).fit(features, target, np.ones(len(target)))


def test_the_stack_is_nearer_the_true_chances_than_plain_boosting_out_of_fold_and_on_new_rows():
    features, target, chance = world(6_000)
    stack = stacked(features[:4_000], target[:4_000], KFold(5))
    plain = HistGradientBoostingClassifier(random_state=0).fit(features.tree_inputs[:4_000], target[:4_000])
    bar = np.abs(plain.predict_proba(features.tree_inputs[4_000:])[:, 1] - chance[4_000:]).mean()
    assert np.abs(stack.out_of_fold_ - chance[:4_000]).mean() < bar
    assert np.abs(stack.predict_proba(features[4_000:])[:, 1] - chance[4_000:]).mean() < bar


@pytest.mark.parametrize("towns", [8, 300])
def test_the_ridges_are_scikit_learns(towns):
    rng = np.random.default_rng(0)
    number, town, weights = rng.normal(size=3_000), rng.integers(towns, size=3_000), rng.uniform(0.5, 2, 3_000)
    matrix, values = (
        Features.from_columns([number], [town], np.ones(3_000, int)).linear_design_matrix(),
        number + town % 3 + rng.normal(size=3_000),
    )
    for penalty, found in zip((0.1, 4), fit_ridges(matrix, values, weights, (0.1, 4)), strict=True):
        theirs = Ridge(penalty).fit(matrix.toarray(), values, weights)
        np.testing.assert_allclose(matrix @ found[:-1] + found[-1], theirs.predict(matrix.toarray()), atol=2e-3)


def test_no_row_is_predicted_from_its_own_cluster():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(150), 8)
    features, target = Features.from_columns([], [person], np.ones(1_200, int)), (rng.random(150) < 0.5)[person]
    by_row = stacked(features, target, KFold(5, shuffle=True, random_state=0))
    by_person = stacked(features, target, GroupKFold(5), person)
    assert np.abs(by_row.out_of_fold_ - target).mean() < 0.1 and np.abs(by_person.out_of_fold_ - target).mean() > 0.45


def test_a_weight_is_a_repeated_row():
    features, target, _ = world(600)
    counts = np.random.default_rng(1).integers(1, 4, 600)
    repeated = np.repeat(np.arange(600), counts)
    weighed = LinearLearner().fit(features, target, counts.astype(float))
    plain = LinearLearner().fit(features[repeated], target[repeated], np.ones(len(repeated)))
    np.testing.assert_allclose(weighed.decision_function(features), plain.decision_function(features), atol=1e-3)


@pytest.mark.parametrize("hits", [0, 2, 50])
def test_with_nothing_to_learn_from_it_gives_the_base_rate(hits):
    features = Features.from_columns([np.arange(100.0)] if hits < 50 else [], [], np.ones(100, int))
    assert stacked(features, np.arange(100) < hits, KFold(5)).out_of_fold_ == pytest.approx(hits / 100, abs=2e-4)


def test_the_encodings_are_scikit_learns():
    features, target, _ = world(900)
    categories = features.level_codes[:, : features.categorical_column_count]
    np.testing.assert_array_equal(
        features.linear_design_matrix(steps=False)[:, :-1].toarray(),
        OneHotEncoder().fit_transform(categories).toarray(),
    )
    shares = TargetEncoder(smooth=10.0).fit(categories, target).encodings_[0]
    ranks = TreeLearner().fit(features, target, np.ones(900)).ranks_[0][:8]
    assert np.array_equal(np.argsort(ranks), np.argsort(shares))


@pytest.mark.parametrize("weighted", [False, True])
def test_the_trees_are_scikit_learns(weighted):
    features, target, chance = world(3_000)
    weights = np.random.default_rng(0).uniform(0.5, 2, 3_000) if weighted else np.ones(3_000)
    alike = {
        "max_iter": 15,
        "max_leaf_nodes": 9,
        "min_samples_leaf": 12,
        "learning_rate": 0.2,
        "l2_regularization": 3.0,
    }
    for theirs, values in ((HistGradientBoostingClassifier, target), (HistGradientBoostingRegressor, target + chance)):
        model = theirs(early_stopping=False, **alike).fit(features.tree_inputs, values, weights)
        expected = getattr(model, "decision_function", model.predict)(features.tree_inputs)
        ours = BoostedTrees.fit(features.tree_inputs, values, weights, 15, 9, 12, 0.2, 3.0)
        np.testing.assert_allclose(ours.scores(features.tree_inputs), expected, atol=1e-4)


def test_the_logistic_model_is_scikit_learns():
    features, target, _ = world(2_000)
    weights, matrix = np.random.default_rng(0).uniform(0.5, 2, 2_000), features.linear_design_matrix()
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(matrix, target, weights)
    np.testing.assert_allclose(
        fit_logistic(matrix, target, weights), np.r_[theirs.coef_[0], theirs.intercept_], atol=1e-3
    )

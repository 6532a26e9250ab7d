"""Counts, weights and clusters."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from made_up import audit
from scipy.special import expit

from fairaudit import InputError
from fairaudit.core.arrays import weighted_median
from fairaudit.methods.people.cem import sequential_matching
from fairaudit.study import sampling_design as designs
from fairaudit.study.sampling_design import SamplingDesign


@pytest.mark.parametrize("clustered", [False, True])
def test_the_variance_of_a_score_is_statsmodels_sandwich(clustered):
    rng = np.random.default_rng(0)
    clusters, weights = rng.integers(40, size=500), rng.uniform(0.2, 1.8, 500)
    values = rng.normal(size=500) + rng.normal(size=40)[clusters]
    design = SamplingDesign(np.ones(500, int), weights, clusters if clustered else None)
    options = {"cov_type": "cluster", "cov_kwds": {"groups": clusters}}
    theirs = sm.WLS(values, np.ones(500), weights).fit(**options if clustered else {"cov_type": "HC0"})
    assert design.weighted_mean(values) == pytest.approx(theirs.params[0])
    assert design.sandwich_variance(values - theirs.params[0]) ** 0.5 / weights.sum() == pytest.approx(theirs.bse[0])


def test_an_entry_of_several_people_is_those_people():
    rng = np.random.default_rng(0)
    counts, values = rng.integers(1, 9, 50), rng.normal(size=50)
    people, design = np.repeat(np.arange(50), counts), SamplingDesign(counts, counts.astype(float))
    single = SamplingDesign.of_independent_people(len(people))
    assert design.sandwich_variance(values) == pytest.approx(single.sandwich_variance(values[people]))
    assert np.array_equal(design.draw_random_people(70, 3), people[single.draw_random_people(70, 3)])
    assert [weighted_median(values[:n], counts[:n]) for n in range(1, 20)] == [
        np.median(values[people[people < n]]) for n in range(1, 20)
    ]
    bins, protected, y = rng.integers(3, size=(50, 3)).astype(np.uint8), np.arange(50) % 3 == 0, values[:, None] > 0
    ours, plain = (
        sequential_matching(bins, protected, y, design.weights),
        sequential_matching(bins[people], protected[people], y[people], single.weights),
    )
    np.testing.assert_allclose(np.repeat(ours.protected_rates, counts[protected], axis=0), plain.protected_rates)
    np.testing.assert_allclose(ours.gap_explained_by_variable, plain.gap_explained_by_variable)


def test_folds_test_everyone_equally_often_and_keep_clusters_whole():
    clusters = np.random.default_rng(0).integers(30, size=400)
    folds = SamplingDesign(np.ones(400, int), np.ones(400), clusters).cross_validation_folds(np.zeros(400, int), 0)
    assert set(np.bincount(np.concatenate([test for _, test in folds]))) == {3}
    assert not any(set(clusters[train]) & set(clusters[test]) for train, test in folds)


def census(people, harm, seed=0):
    """Forty rows. Women's chance is lower by `harm` in one of five regions."""
    cells = pd.DataFrame(
        itertools.product("FM", "abcde", (0, 1), ("yes", "no")), columns=["sex", "region", "degree", "hired"]
    )
    woman, region = cells["sex"] == "F", cells["region"].map("abcde".index)
    chance = expit(np.sin(region + 2 * cells["degree"])) - harm * (woman & (region == 3))
    share = expit(np.where(woman, 1, -1) * np.cos(2 * region - cells["degree"])) * np.where(
        cells["hired"] == "yes", chance, 1 - chance
    )
    return cells.assign(n=np.random.default_rng(seed).multinomial(people, share / share.sum()))


def stratified_gap(table):
    cells = table.pivot_table("n", ["region", "degree"], ["sex", "hired"], "sum")
    women, men = cells["F"].sum(axis=1), cells["M"].sum(axis=1)
    return np.average(cells["F", "yes"] / women - cells["M", "yes"] / men, weights=women * men / (women + men))


@pytest.mark.parametrize("harm", [0, 0.01])
def test_forty_million_people_cost_by_their_forty_rows(harm):
    table = census(40_000_000, harm)
    one = audit(table, count="n")
    gap = one.overview().gap
    assert len(one._analysis.study) == 80 and gap.size + gap.reference_size == 40_000_000
    assert abs(gap.theta - stratified_gap(table)) < gap.standard_error / 4 < 5e-5
    assert [group.conditions for group in one.groups()] == ([{"sex": "F", "region": "d"}] if harm else [])
    repaired = one.repair()
    assert repaired.table["n"].sum() == 40_000_000 and len(one.scores()) == 20
    harmed = repaired.table.query("region == 'd'")
    assert abs(stratified_gap(harmed)) < gap.standard_error / 4 if harm else repaired.changes.empty
    rates = one.repair("resample").table.pivot_table("n", "sex", "hired", "sum").eval("yes / (yes + no)")
    aim = repaired.table.pivot_table("n", "sex", "hired", "sum").eval("yes / (yes + no)")
    assert rates.tolist() == pytest.approx(aim.tolist(), abs=1e-5)


def test_dealt_rows_give_what_single_people_give(monkeypatch):
    table = census(30_000, 0.2)
    single = audit(table, count="n")
    monkeypatch.setattr(designs, "MOST_SINGLE_PEOPLE", 1_000)
    dealt = audit(table, count="n")
    monkeypatch.undo()
    assert len(dealt._analysis.study) == 80 and dealt.overview().rates == single.overview().rates
    pd.testing.assert_frame_equal(dealt.scores(), single.scores(), atol=1e-6)
    gaps, people = (
        [one.overview().gap for one in (dealt, single)],
        [one._analysis.individual_scores() for one in (dealt, single)],
    )
    assert gaps[0].estimate == pytest.approx(gaps[1].estimate, abs=gaps[1].standard_error / 4)
    assert gaps[0].standard_error == pytest.approx(gaps[1].standard_error, rel=0.01)
    assert [(g.conditions, g.size) for g in dealt.groups()] == [(g.conditions, g.size) for g in single.groups()]
    for name in ("D", "delta"):
        ours, plain = (one.scores[name] for one in people)
        assert ours.marked.observed == plain.marked.observed and np.array_equal(
            ours.histogram_counts, plain.histogram_counts
        )
        assert ours.mean.expected == pytest.approx(plain.mean.expected, abs=0.003)
    assert dealt.repair().changed == pytest.approx(single.repair().changed, rel=0.03)


def test_more_people_than_the_limit_are_refused():
    with pytest.raises(InputError, match="must be from 1 to 500,000,000"):
        audit(census(600_000_000, 0), count="n")

"""The compiled kernels against plain, slow twins."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit

from fairaudit import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.people import neighbours, scores
from fairaudit.methods.people.cem import sequential_matching, weights_of_persons_matches
from fairaudit.spec.question import Question
from fairaudit.spec.settings import Settings


def papers_loop(bins, protected, y, orders):
    """The reference and protected rates of each protected person's last matched cell, and each variable's step."""
    reference, own, parts = [], [], np.zeros(bins.shape[1])
    for person in np.flatnonzero(protected):
        ends = []
        for order in orders:
            cell = np.ones(len(y), bool)
            for variable in order:
                finer = cell & (bins[:, variable] == bins[person, variable])
                if not (finer & ~protected).any():
                    break
                parts[variable] += y[finer & ~protected].mean() - y[cell & ~protected].mean()
                cell = finer
            ends.append((y[cell & ~protected].mean(), y[cell & protected].mean()))
        reference.append(np.mean(ends, axis=0)[0])
        own.append(np.mean(ends, axis=0)[1])
    return np.array(reference), np.array(own), parts / len(orders) / protected.sum()


def random_bins(seed):
    rng = np.random.default_rng(seed)
    rows, size = rng.integers(8, 70), seed % 6
    protected = np.r_[True, False, rng.random(rows - 2) < 0.35]
    levels = rng.choice([1, 2, 3, 5, 70], size)
    return rng.integers(levels, size=(rows, size)).astype(np.uint8), protected, rng.random((rows, 3)) < 0.5


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.slow
def test_exact_matching_equals_brute_force_over_all_orders(seed):
    bins, protected, outcomes = random_bins(seed)
    found = sequential_matching(bins, protected, outcomes, np.ones(len(bins)))
    assert found.sampled_variable_orders is None
    for draw in (2, 0):
        reference, own, parts = papers_loop(
            bins, protected, outcomes[:, draw], list(permutations(range(bins.shape[1])))
        )
        np.testing.assert_allclose(found.reference_rates[:, draw], reference, atol=1e-12)
        np.testing.assert_allclose(found.protected_rates[:, draw], own, atol=1e-12)
    np.testing.assert_allclose(found.gap_explained_by_variable, parts, atol=1e-12)


@pytest.mark.parametrize("seed", [2, 3, 4, 5, 11, 17])
def test_sampled_orders_equal_the_papers_loop_on_those_orders(seed):
    bins, protected, outcomes = random_bins(seed)
    found = sequential_matching(bins, protected, outcomes[:, :1], np.ones(len(bins)), orders=7, seed=seed)
    reference, own, parts = papers_loop(bins, protected, outcomes[:, 0], found.sampled_variable_orders)
    np.testing.assert_allclose(np.c_[found.reference_rates, found.protected_rates], np.c_[reference, own], atol=1e-12)
    np.testing.assert_allclose(found.gap_explained_by_variable, parts, atol=1e-12)
    each = [papers_loop(bins, protected, outcomes[:, 0], [order])[0] for order in found.sampled_variable_orders]
    np.testing.assert_allclose(found.standard_error, np.std(each, axis=0, ddof=1) / np.sqrt(7), atol=1e-7)


@pytest.mark.parametrize("orders", [None, 9])
@pytest.mark.parametrize("seed", range(6))
def test_the_people_shown_as_matches_give_the_score(seed, orders):
    bins, protected, outcomes = random_bins(seed)
    found = sequential_matching(bins, protected, outcomes, np.ones(len(bins)), orders)
    for place, person in enumerate(np.flatnonzero(protected)):
        weights = weights_of_persons_matches(bins, protected, np.ones(len(bins)), person, found.sampled_variable_orders)
        assert weights.sum() == pytest.approx(1) and not weights[protected].any()
        assert weights @ outcomes[:, 0] == pytest.approx(found.reference_rates[place, 0], abs=1e-6)


def mixed_table(seed):
    rng = np.random.default_rng(seed)
    rows = [12, 60, 300][seed % 3]
    columns = {
        "whole": rng.integers(0, 5, rows).astype(float),
        "colour": rng.choice(["red", "green", "blue", None], rows),
        "real": rng.normal(size=rows).round(1),
        "town": rng.choice(list("abcdefghijklmnopqrst"), rows),
    }
    table = pd.DataFrame(dict(list(columns.items())[: 1 + seed % 4]))
    table.loc[rng.random(rows) < 0.15, "whole"] = np.nan
    return table, np.r_[True, True, False, rng.random(rows - 3) < 0.4], np.r_[True, False, rng.random(rows - 2) < 0.5]


def all_pairs_delta(table, protected, y, k):
    distance = np.zeros((len(table), len(table)))
    for _, cells in table.items():
        blank = cells.isna().to_numpy()
        if cells.dtype.kind == "f":
            apart = np.abs(np.subtract.outer(cells.to_numpy(), cells.to_numpy())) / (cells.max() - cells.min())
        else:
            apart = np.not_equal.outer(*[cells.to_numpy(object)] * 2)
        distance += np.where(blank[:, None] | blank, blank[:, None] != blank, apart)

    def refused(person, side):
        others = np.flatnonzero(side & (np.arange(len(y)) != person))
        gaps, places = distance[person, others].round(9), min(k, len(others))
        last = np.sort(gaps)[places - 1]
        weights = (gaps < last) + (gaps == last) * (places - (gaps < last).sum()) / (gaps == last).sum()
        return weights @ ~y[others] / places

    return [refused(person, protected) - refused(person, ~protected) for person in np.flatnonzero(protected)]


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.slow
def test_delta_equals_all_pairs(seed):
    table, protected, y = mixed_table(seed)
    k = [1, 3, 8, 16, 32][seed % 5]
    question = Question("y", ("s",), ("True",), protected=("True",), context=tuple(table))
    analysis = Analysis.from_question(table.assign(y=y, s=protected), question, Settings(neighbours=k))
    study = analysis.study
    found = neighbours.all_neighbour_rates(
        study.context, study.protected, study.outcome.values[:, None], study.sampling_design.people_per_entry, k
    )
    delta = (found.reference_rates - found.protected_rates)[:, 0]
    np.testing.assert_allclose(
        delta[analysis.study.rows_with_individual_scores[1]], all_pairs_delta(table, protected, y, k), atol=1e-9
    )
    weights = neighbours.neighbours_of(
        study.context, study.protected, study.sampling_design.people_per_entry, np.flatnonzero(study.protected)[0], k
    )[1]
    assert (weights * np.where(study.protected, -1, 1)) @ study.outcome.values == pytest.approx(delta[0])


@pytest.mark.parametrize(("variables", "k"), [(6, 1), (20, 16), (50, 8)])
@pytest.mark.slow
def test_a_scan_finishes_the_searches_of_a_wide_context_exactly(variables, k, monkeypatch):
    rng, rows = np.random.default_rng(variables), 1_200
    kinds = (
        lambda: rng.normal(size=rows),
        lambda: np.char.add("town ", rng.integers(70, size=rows).astype(str)),
        lambda: np.where(rng.random(rows) < 0.1, np.nan, rng.integers(4, size=rows)),
    )
    table = pd.DataFrame({f"x{n}": kinds[n % 3]() for n in range(variables)})
    table = table.iloc[np.r_[:1_100, :100]].reset_index(drop=True)  # some are twins
    protected, y = rng.random(rows) < 0.4, rng.random(rows) < 0.5
    question = Question("y", ("s",), ("True",), protected=("True",), context=tuple(table))
    study = Analysis.from_question(table.assign(y=y, s=protected), question).study
    given = (study.context, study.protected, study.outcome.values[:, None], study.sampling_design.people_per_entry, k)
    monkeypatch.setattr(neighbours, "_WORK", 0)
    monkeypatch.setattr(neighbours, "_LEAST_BUDGET", 0)
    found = neighbours.all_neighbour_rates(*given)
    delta = (found.reference_rates - found.protected_rates)[study.rows_with_individual_scores[1], 0]
    np.testing.assert_allclose(delta, all_pairs_delta(table, protected, y, k), atol=1e-9)
    monkeypatch.setattr(neighbours, "_SCAN_WORK", 0)
    monkeypatch.setattr(neighbours, "_SIFTED", 300)
    assert neighbours.all_neighbour_rates(*given) is None
    some = neighbours.neighbour_rates_of_chosen_people(np.flatnonzero(study.protected)[::9], *given)
    np.testing.assert_allclose(
        some.reference_rates - some.protected_rates, (found.reference_rates - found.protected_rates)[::9], atol=1e-9
    )


@pytest.mark.slow
def test_where_delta_would_take_too_long_it_is_exact_for_a_sample_and_the_strongest_cases(monkeypatch):
    table = applicants(4_000, bias=1)
    exact = (whole := audit(table))._analysis.individual_scores().scores["delta"]
    monkeypatch.setattr(neighbours, "_MOST_POINTS", 0)
    monkeypatch.setattr(scores, "_SAMPLED", 500)
    people = (one := audit(table))._analysis.individual_scores()
    known = np.isfinite(values := people.scores["delta"].values)
    assert (
        people.delta_score_sample_size == 500
        and known[np.argsort(people.shrunken_d_scores, kind="stable")[:1_000]].all()
        and not known.all()
    )
    np.testing.assert_allclose(values[known], exact.values[known], atol=1e-9)
    looked_up = scores.neighbour_delta_scores_of(one._analysis.study, people.protected_entry_indices[~known], 16)
    np.testing.assert_allclose(looked_up, exact.values[~known], atol=1e-9)
    assert abs(people.scores["delta"].mean.observed - exact.mean.observed) < 3 * exact.values.std() / np.sqrt(500)
    assert one.repair().changed == whole.repair().changed
    with pytest.raises(InputError, match="sample only"):
        one.repair(score="delta", threshold=0.2)


def test_the_signs_of_the_scores_mark_the_worse_side():
    means = audit(applicants(bias=2)).scores().mean()
    assert means["D"] < -0.2 and means["D_bar"] > 0.2 and means["delta"] > 0.2


def test_the_parts_and_mean_d_add_up_to_the_raw_gap():
    analysis = audit(applicants(bias=1))._analysis
    people = analysis.individual_scores()
    assert sum(people.gap_explained_by_variable.values()) + people.scores["D"].mean.observed == pytest.approx(
        analysis.gap().raw
    )
    refused = analysis.study.outcome.is_unfavourable[people.protected_entry_indices]
    np.testing.assert_allclose(people.scores["Delta"].values, np.where(refused, 1, -1) * people.scores["delta"].values)

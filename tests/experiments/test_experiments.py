"""Small seeded versions of the experiments in docs/validation.md."""

import numpy as np
import pytest
from validation.simulate import World

from fairaudit.engine.analysis import Analysis
from fairaudit.experiments import adult, hiring
from fairaudit.spec.repair_plan import RepairPlan

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def original():
    return adult.analysis_of_unaltered_table()


@pytest.fixture(scope="module")
def world(original):
    return World.like(original)


@pytest.mark.parametrize("design", hiring.DESIGNS, ids=str)
def test_each_hiring_design_is_as_described_and_its_groups_are_recovered(design):
    made = hiring.generate_hiring_table(design, seed=11)
    masks = [made.rows_meeting_conditions(group) for group in made.planted_groups]
    refused, outside = made.table["Hired"] == "N", ~np.any(masks, axis=0)
    assert len(made.table) == 10_000 and [mask.sum() for mask in masks] == [2_500] * design.group_count
    assert [refused[mask].mean() for mask in [*masks, outside]] == pytest.approx(
        [0.8] * design.group_count + [0.5], abs=0.03
    )
    pairs = [pair for group in made.planted_groups for pair in group.items() if pair[0] != "Age"]
    assert any((made.table[name][outside] == value).any() for name, value in pairs) == design.has_noise
    assert (len(set(pairs)) < len(pairs)) == (design.groups_overlap and design.group_count > 1)
    found = Analysis.from_question(made.table, hiring.QUESTION).groups("everyone")
    assert made.count_planted_groups_found([group.members for group in found]) == design.group_count


def test_the_five_grades():
    planted = [{"Age": "old", "Role": "a"}, {"Age": "young", "Town": "b"}]
    findings = [planted[1], {"Age": "old"}, planted[0] | {"Town": "c"}, {"Age": "old", "Town": "b"}, {"Age": "mid"}]
    assert tuple(hiring.grade_match_to_planted_group(found, planted) for found in findings) == hiring.GRADES


def test_the_filter_is_useful_where_rules_alone_are_not():
    totals = (
        hiring.sweep_support_and_confidence(hiring.generate_hiring_table(hiring.Scenario(3, False, False), seed=11))
        .groupby("method")
        .sum()
    )
    useful = totals["useful"] / totals["found"]
    assert useful["filter"] >= 0.95 and useful["rules"] < 0.3


def test_table_one_is_close_to_the_papers(original):
    distance = (adult.reproduce_papers_table_1(original) - adult.PAPER_TABLE).abs().max()
    assert distance["all"] < 1 and distance["protected"] < 2


def test_random_orders_agree_with_the_exact_average(original):
    assert adult.scores_from_random_and_exact_matching_orders(original).corr().min().min() > 0.99


def test_the_scenarios_move_the_scores_as_they_should(original):
    tables = {name: adult.scenario_table(original, name, seed=0) for name in "bc"}
    assert (tables["c"][0]["income"] == ">50K").sum() == 13_008  # the figure that the paper gives
    fair, unfair = (adult.individual_scores_table(Analysis.from_question(*tables[name])).mean() for name in "bc")
    assert abs(fair["D"]) < 0.015 and unfair["D"] < -0.05 and unfair["D_bar"] > 0.05 and unfair["delta"] > 0.05


def test_fair_draws_rarely_raise_an_alarm_and_match_their_chance_level(world):
    rng, draws = np.random.default_rng(0), []
    for _ in range(6):
        people, analysis = world.subsample(380, rng), None
        draws += [analysis := people.draw(rng, analysis) for _ in range(5)]
    assert sum(bool(draw.groups()) for draw in draws) <= 3
    assert sum(draw.gap().low <= 0 <= draw.gap().high for draw in draws) >= 26
    assert all(draw.groups() or draw.gap().high < 0 or not draw.repair(RepairPlan()).changed for draw in draws)
    marked = [draw.individual_scores().scores["D"].marked for draw in draws]
    assert np.mean([m.expected for m in marked]) == pytest.approx(np.mean([m.observed for m in marked]), abs=3)


def test_a_planted_gap_is_covered_and_repaired(world):
    rng = np.random.default_rng(0)
    analysis = world.subsample(5_000, rng).with_gap(0.1).draw(rng)
    after = analysis.review_repair(groups=False).after.gap
    assert analysis.gap().low < -0.1 < analysis.gap().high < 0 and after.low < 0 < after.high


def test_odds_cut_in_one_occupation_are_found_as_exactly_that_group(world):
    victims = world.protected & (world.table["occupation"] == "Prof-specialty").to_numpy()
    # The validation finds it so in over 85% of draws.
    draws = (
        world.with_odds_cut(victims, 2.5).draw(rng).flagged_groups() for rng in map(np.random.default_rng, range(6))
    )
    assert sum(bool(found) and np.array_equal(found[0].members, np.flatnonzero(victims)) for found in draws) >= 3

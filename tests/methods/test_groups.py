from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from made_up import applicants, audit
from scipy import stats
from scipy.special import expit

from fairaudit import Audit, InputError
from fairaudit.methods.groups import rule_set
from fairaudit.methods.groups.effects import SubgroupSample, odds_ratio
from fairaudit.methods.groups.mining import RowsCoveredByRules, RuleConditions, mine_rules
from fairaudit.methods.groups.search import SubgroupSearch
from fairaudit.study.outcome import BinaryOutcome
from fairaudit.study.sampling_design import SamplingDesign


def loans(seed, harm, rows=6_000):
    """Approval depends on income and region. `harm(table)` is taken off the log odds."""
    rng = np.random.default_rng(seed)
    race = rng.choice(["white", "black", "asian"], rows, p=[0.5, 0.25, 0.25])
    table = pd.DataFrame(
        {
            "race": race,
            "income": rng.normal(50 - 5 * (race == "black"), 12).round(),
            "region": rng.choice(["north", "south", "east", "west"], rows),
            "product": rng.choice(["car", "home", "card"], rows),
        }
    )
    odds = (table["income"] - 45) / 15 - 0.5 * (table["region"] == "south") - harm(table)
    return Audit(table.assign(ok=rng.random(rows) < expit(odds)), "ok", [True], "race"), table


def test_mining_and_sums_equal_brute_force():
    study = audit(applicants(900))._analysis.study
    items, category = RuleConditions(study), study.population.protected_class
    expected = [
        itemset
        for length in range(3)
        for itemset in combinations(range(len(items)), length)
        if (items.mask_meeting_all_conditions(itemset) & study.protected).sum() >= 20
    ]
    rules = mine_rules(items, category, 3, 0).rules
    assert [rule.condition_items for rule in rules] == expected
    values = np.random.default_rng(0).random(len(study))
    for within in (False, True):
        coverage = RowsCoveredByRules(items, rules, np.arange(len(study)), within)
        masks = np.array(
            [items.mask_meeting_all_conditions(itemset) & (study.protected | (not within)) for itemset in expected]
        )
        np.testing.assert_allclose(
            coverage.sums_by_rule(values, study.outcome.values), masks @ np.c_[values, study.outcome.values]
        )
        assert np.array_equal([coverage.rows_covered(rule) for rule in range(len(rules))], masks)


def test_the_filters_fit_on_cells_equals_statsmodels_on_rows():
    analysis = audit(applicants(900, bias=1))._analysis
    chooser = (
        SubgroupSearch(analysis.nuisance_models, "like-for-like", analysis.settings, pd.RangeIndex(900))
        .rule_sets[0]
        .stepwise_filter
    )
    design = np.column_stack(
        [np.ones(900), *(chooser.rules.rows_covered(rule) * chooser.class_residual for rule in (0, 2))]
    )
    plain = sm.Logit(chooser.outcome.values, design, offset=chooser.offset).fit(disp=0)
    fit = chooser.fit(frozenset({0, 2}))
    np.testing.assert_allclose(fit.coefficients, plain.params, atol=1e-5)
    assert fit.twice_log_likelihood == pytest.approx(2 * plain.llf)


def test_a_group_planted_across_the_class_is_found_row_for_row_with_its_categories_under_it():
    one, table = loans(0, lambda t: 1.3 * ((t["race"] != "white") & (t["region"] == "east")))
    (group,) = one.groups()
    assert group.conditions == {"race": "asian or black", "region": "east"}
    assert group.members.equals(table.index[(table["race"] != "white") & (table["region"] == "east")])
    assert group.low < np.exp(-1.3) < group.high
    assert sorted(part.conditions["race"] for part in group.within) == ["asian", "black"]
    explained = one.groups().rules.iloc[group.explained_rule_rows]
    assert len(explained) > 5 and set(explained["status"]) == {"explained away"}


def test_harm_to_one_category_is_not_blamed_on_the_whole_class():
    one, _ = loans(1, lambda t: 1.5 * ((t["race"] == "black") & (t["product"] == "home")))
    assert [group.conditions for group in one.groups()] == [{"race": "black", "product": "home"}]


def test_context_alone_is_flagged_against_everyone_but_not_like_for_like():
    one, _ = loans(2, lambda t: 0)
    assert not one.groups() and one.groups().detectable["the whole class"] < 0.06
    assert one.groups("everyone") and all(group.rate < group.comparable_rate for group in one.groups("everyone"))


def test_against_all_others_the_reference_can_be_flagged():
    one, _ = loans(3, lambda t: 0.8 * (t["race"] == "white"))
    assert not one.groups()
    assert one.groups("all-others")[0].conditions == {"race": "white"}


def test_a_search_on_a_sample_says_so_and_measures_on_all_rows(monkeypatch):
    monkeypatch.setattr(rule_set, "MOST_SEARCHED", 1_200)
    one, table = loans(4, lambda t: 2.0 * ((t["race"] != "white") & (t["region"] == "east")))
    assert one.groups()[0].size == ((table["race"] != "white") & (table["region"] == "east")).sum()
    assert any("sample" in note for note in one.groups().notes)


def test_groups_of_several_sensitive_columns():
    rng = np.random.default_rng(5)
    table = applicants(4_000).assign(race=rng.choice(["black", "white"], 4_000))
    table.loc[(table["sex"] == "F") & (table["race"] == "black") & (rng.random(4_000) < 0.6), "hired"] = "no"
    one = Audit(table, "hired", "yes", ["sex", "race"], reference=[("M", "white")])
    assert [group.conditions for group in one.groups()] == [{"sex": "F", "race": "black"}]
    assert set(one.overview().category_gaps) == {"F", "black", "F × black", "F × white", "M × black"}


def test_a_context_without_counterparts_is_listed_apart():
    table = pd.concat(
        [applicants(900), pd.DataFrame({"sex": ["F"] * 60, "score": 60, "department": "typing", "hired": "no"})]
    )
    found = audit(table).groups()
    assert not found
    assert [(one.conditions, one.size) for one in found.groups_without_counterparts] == [
        ({"sex": "F", "department": "typing"}, 60)
    ]


def test_people_without_counterparts_are_not_listed_for_a_condition_that_is_bad_for_everyone():
    unlicensed = pd.DataFrame({"sex": ["F", "M"] * 60, "department": ["typing", "care"] * 60, "hired": "no"})
    table = pd.concat([applicants(900).assign(licence="held"), unlicensed.assign(score=60, licence="none")])
    elsewhere = applicants(40, seed=1).assign(sex="M", department="typing", licence="held")
    assert not audit(pd.concat([table, elsewhere])).groups().groups_without_counterparts


def test_the_bound_for_an_all_refused_group_is_the_profile_likelihoods():
    member, y = np.arange(130) < 30, np.arange(130) >= 80
    odds, _, high = odds_ratio(
        SubgroupSample(SamplingDesign.of_independent_people(130), BinaryOutcome(y), np.zeros(130), np.zeros(130)),
        member,
        1.96,
    )
    intercepts = np.linspace(-2, 2, 40_001)
    at_bound = 30 * np.log(expit(-intercepts - np.log(high))) + 50 * np.log(expit(intercepts) * expit(-intercepts))
    assert 2 * (100 * np.log(0.5) - at_bound.max()) == pytest.approx(stats.chi2.ppf(0.95, 1), abs=0.01)
    assert odds == 0


def test_an_unknown_comparison_is_named():
    with pytest.raises(InputError, match=r"like-for-like.*nobody"):
        audit(applicants()).groups("nobody")

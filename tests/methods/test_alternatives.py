"""The search for a less discriminatory rule, and the four-fifths rule over every category."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from fairaudit import Audit, InputError, read_table


def vendor(bias):
    """The vendor's score underrates women by the `bias`. A work sample does not."""
    rng = np.random.default_rng(0)
    female, talent = rng.random(3_000) < 0.5, rng.normal(size=3_000)
    table = pd.DataFrame({"sex": np.where(female, "F", "M"), "years": rng.integers(10, size=3_000)})
    table["score"], table["sample"] = (talent + rng.normal(-off * female, 0.7).round(2) for off in (bias, 0))
    table["did well"] = rng.random(3_000) < expit(2 * talent)
    options = {
        "truth": "did well",
        "truth_favourable": True,
        "score_columns": ["score", "sample"],
        "context": ["years"],
    }
    return table, Audit(table, "score", sensitive="sex", cutoff=0, **options)


@pytest.mark.slow
def test_a_fairer_score_is_named_and_todays_figures_are_the_tables():
    table, one = vendor(0.6)
    rules, passes = one.alternatives(), table["score"] >= 0
    rates = passes.groupby(table["sex"]).mean()
    assert rules.loc[0, ["ratio", "accuracy"]].tolist() == pytest.approx(
        [rates["F"] / rates["M"], (passes == table["did well"]).mean()]
    )
    assert one._analysis.alternative_rules().least_discriminatory_rule["detail"] in ("75% sample", "sample")
    assert rules[rules["better"]]["rate"].tolist() == pytest.approx([passes.mean()] * rules["better"].sum(), abs=1e-3)


@pytest.mark.slow
def test_nothing_beats_a_fair_score():
    assert not vendor(0)[1].alternatives()["better"].any()


def test_it_needs_true_outcomes():
    with pytest.raises(InputError, match="truth"):
        Audit(vendor(0)[0], "score", sensitive="sex", cutoff=0).alternatives()


@pytest.mark.parametrize("classes", [{"reference": "White"}, {}])
def test_a_category_that_is_ahead_does_not_cover_for_one_that_is_behind(classes):
    rng = np.random.default_rng(0)
    race = pd.Series(rng.choice(["White", "Black", "Asian"], 3_000))
    table = pd.DataFrame(
        {"race": race, "score": rng.normal(race.map({"White": 60, "Black": 53, "Asian": 66}), 10).round()}
    )
    lines = Audit(table, "score", sensitive="race", cutoff=60, **classes)._analysis.cutoffs().table
    for line in lines[::5].itertuples():
        rates = (table["score"] >= line.cutoff).groupby(race).mean()
        assert line.four_fifths == (rates.min() >= 0.8 * rates.max())


def test_all_three_pass_the_firefighters_exam_at_the_nearest_mark(real_file):
    lines = Audit(
        read_table(real_file("ricci.csv")), "Combine", None, "Race", reference="W", cutoff=70, context=[]
    ).cutoffs()
    assert lines[lines["nearest"]]["cutoff"].tolist() == [58.192]


@pytest.mark.slow
def test_no_rule_sees_a_trait_that_is_only_context_and_each_is_judged_on_it():
    rng, rows = np.random.default_rng(0), 3_000
    table = pd.DataFrame({"Sex": rng.choice(["Female", "Male"], rows), "Race": rng.choice(["Black", "White"], rows)})
    table["Experience"], is_black = rng.integers(10, size=rows), table["Race"] == "Black"
    table["Did well"] = rng.random(rows) < 0.4 + 0.05 * table["Experience"] - 0.35 * is_black
    table["Hired"] = np.where(rng.random(rows) < 0.6 - 0.3 * is_black, "Yes", "No")
    one = Audit(table, "Hired", "Yes", "Sex", "Female", truth="Did well", truth_favourable=True)
    rules, rates = one.alternatives().set_index("rule"), (table["Hired"] == "Yes").groupby(table["Race"]).mean()
    assert "Race" in one.context and rules.loc["today", "ratio"] == pytest.approx(rates["Black"] / rates["White"])
    assert rules.loc["model of the true outcome", "ratio"] > 0.85

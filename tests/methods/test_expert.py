"""What an expert asks for, each against an independent calculation."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up import applicants, audit
from scipy import stats
from scipy.optimize import brentq
from statsmodels.stats.multitest import multipletests

TABLE = applicants(1_200, bias=0.6).assign(y=lambda t: (t["hired"] == "yes") * 1, s=lambda t: (t["sex"] == "F") * 1)


def test_the_regression_is_statsmodels_logit():
    ours = audit(TABLE, context=["score", "department"]).overview().regression
    fit = smf.logit("y ~ s + score + department", TABLE).fit(disp=0, cov_type="HC0")
    effect = fit.get_margeff(dummy=True).summary_frame().loc["s"]
    assert (ours.estimate, ours.low, ours.high) == pytest.approx(tuple(effect.iloc[[0, 4, 5]]), abs=1e-6)
    assert ours.odds_ratio == pytest.approx(np.exp(fit.params["s"])) and len(ours.coefficients) == len(fit.params)
    names = ["s", "Intercept", "department[T.sales]", "department[T.tech]", "score"]
    found = np.array([(one.estimate, one.standard_error) for one in ours.coefficients])
    np.testing.assert_allclose(found, np.column_stack([fit.params[names], fit.bse[names]]), rtol=1e-5)


def test_the_shortfall_is_expected_minus_observed_and_a_units_is_at_the_rate_of_its_men():
    view = audit(TABLE, context=["department"], by="department").overview()
    expected = TABLE.groupby("department")["y"].transform("mean")
    lacking = ((expected - TABLE["y"]) * TABLE["s"]).groupby(TABLE["department"]).sum()
    assert view.gap.shortfall == pytest.approx(lacking.sum())
    assert view.gap.shortfall_interval[0] < view.gap.shortfall < view.gap.shortfall_interval[1]
    rates, women = TABLE.groupby(["department", "s"])["y"].mean().unstack(), TABLE.groupby("department")["s"].sum()
    at_mens_rate = (rates[0] - rates[1]) * women
    assert {s.label: s.shortfall.estimate for s in view.breakdown.strata} == pytest.approx(at_mens_rate.to_dict())


def test_a_missing_factor_as_strong_as_the_robustness_value_erases_the_gap():
    """The bias that Cinelli and Hazlett give for a factor, from the regression's classical error."""
    fit = smf.ols("y ~ s + department", TABLE).fit()

    def left(share):
        return abs(fit.params["s"]) - fit.bse["s"] * np.sqrt(fit.df_resid * share**2 / (1 - share))

    assert audit(TABLE, context=["department"]).overview().gap.robustness == pytest.approx(brentq(left, 0, 0.99))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_bounds_are_the_extremes_of_every_way_to_fill_in_the_unknown(seed):
    rng, table = np.random.default_rng(seed), applicants(30, seed=seed)[["sex", "hired"]]
    table.loc[rng.choice(8, 4, replace=False), "sex"] = None
    table.loc[rng.choice(8, 4, replace=False), "hired"] = None
    gaps = []
    for sexes, decisions in itertools.product(
        itertools.product("FM", repeat=4), itertools.product(["yes", "no"], repeat=4)
    ):
        sex, hired = table["sex"].to_numpy(object, copy=True), table["hired"].to_numpy(object, copy=True)
        sex[table["sex"].isna()], hired[table["hired"].isna()] = sexes, decisions
        gaps.append(np.mean(hired[sex == "F"] == "yes") - np.mean(hired[sex == "M"] == "yes"))
    bounds = audit(table).overview().bounds
    assert (bounds.low, bounds.high) == pytest.approx((min(gaps), max(gaps)))
    assert audit(TABLE, context=[]).overview().bounds is None


def origins(seed, rows=2_000, categories=8):
    rng = np.random.default_rng(seed)
    return applicants(rows, seed=seed).assign(origin=rng.choice(list("ABCDEFGHIJKLMNOPQRST")[:categories], rows))


def test_with_no_context_the_joint_test_is_pearsons():
    table = origins(0)
    joint = audit(table, sensitive="origin", protected=None, context=[]).overview().joint
    theirs = stats.chi2_contingency(pd.crosstab(table["origin"], table["hired"]))
    assert (joint.statistic, joint.df) == (pytest.approx(theirs.statistic, rel=0.002), theirs.dof)


@pytest.mark.slow
def test_the_joint_test_holds_its_level_where_the_context_explains_the_differences():
    p_values = []
    for seed in range(25):
        table = origins(seed, 900, 4)
        table["origin"] = table["origin"].mask((table["department"] == "care") & (table.index % 2 == 0), "B")
        p_values.append(
            audit(table, sensitive="origin", protected=None, context=["department"]).overview().joint.p_value
        )
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_single_categories_are_corrected_for_their_number():
    view = audit(origins(1), sensitive="origin", protected=None, context=["department"]).overview()
    gaps = list(view.category_gaps.values())
    alone = [2 * stats.norm.sf(abs(gap.estimate / gap.standard_error)) for gap in gaps]
    assert [gap.p_value for gap in gaps] == pytest.approx(multipletests(alone, method="holm")[1], abs=0.01)


def test_the_ratio_of_adverse_rates():
    table = pd.DataFrame({"sex": list("FFMM"), "hired": ["yes", "no"] * 2, "n": [800, 200, 920, 80]})
    raw = audit(table, count="n").overview().raw
    assert not raw.below_four_fifths and raw.adverse_ratio == pytest.approx(2.5)

"""Clusters and sampling weights, from the question to every interval."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up import applicants, audit
from scipy import stats
from statsmodels.genmod.families import Binomial
from validation import traps

from fairaudit import InputError

pytestmark = pytest.mark.filterwarnings("ignore:cov_type not fully supported")


def teams(seed=0):
    rng, table = np.random.default_rng(seed), applicants(4_000, bias=0.5, seed=seed)
    team = rng.integers(100, size=4_000) * 2 + ((table["sex"] == "F") ^ (rng.random(4_000) < 0.1))
    hired = np.where(rng.random(4_000) < 0.3, rng.choice(["yes", "no"], 200)[team], table["hired"])
    return table.assign(team=team, hired=hired, w=rng.uniform(0.3, 3, 4_000).round(2))


def numeric(table):
    return table.assign(y=(table["hired"] == "yes") * 1, s=(table["sex"] == "F") * 1)


DESIGNS = [{"cluster": "team"}, {"weight": "w"}, {"cluster": "team", "weight": "w"}]


def oracle(table, options):
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": table["team"]}}
    return table["w"] if "weight" in options else np.ones(len(table)), (
        errors if "cluster" in options else {"cov_type": "HC0"}
    )


@pytest.mark.parametrize("options", DESIGNS)
def test_gaps_and_rates_are_those_of_weighted_least_squares(options):
    table = numeric(teams())
    weights, errors = oracle(table, options)
    view = audit(table, context=["department"], by="department", **options).overview()
    within, raw, rates = (
        smf.wls(formula, table, weights=weights).fit(**errors)
        for formula in ("y ~ s + department", "y ~ s", "y ~ 0 + sex")
    )
    assert view.gap.theta == pytest.approx(within.params["s"], abs=1e-9)
    cells = table.assign(w=weights, wy=weights * table["y"]).groupby(["department", "sex"])[["w", "wy"]].sum().unstack()
    means = cells["wy"] / cells["w"]
    assert view.gap.estimate == pytest.approx(np.average(means["F"] - means["M"], weights=cells["w", "F"]))
    assert view.gap.standard_error == pytest.approx(within.bse["s"], rel=0.1)
    assert view.gap.raw == pytest.approx(raw.params["s"]) and view.raw.deviations == pytest.approx(
        raw.tvalues["s"], rel=0.05
    )
    assert stats.norm.isf(view.breakdown.p_value / 2) == pytest.approx(-within.tvalues["s"], rel=0.25)
    for rate in view.rates:
        assert rate.favoured.value == pytest.approx(rates.params[f"sex[{rate.label}]"])
        assert rate.favoured.interval == pytest.approx(tuple(rates.conf_int().loc[f"sex[{rate.label}]"]), abs=0.002)


@pytest.mark.parametrize("options", DESIGNS)
def test_the_conventional_regression_takes_the_design(options):
    table = numeric(teams())
    weights, errors = oracle(table, options)
    theirs = smf.glm("y ~ s + score + department", table, family=Binomial(), var_weights=weights).fit(**errors)
    ours = audit(table, context=["score", "department"], **options).overview().regression.coefficients[0]
    assert (ours.estimate, ours.standard_error) == pytest.approx((theirs.params["s"], theirs.bse["s"]), rel=1e-4)


def test_a_table_exported_five_times_is_no_surer_with_its_ids():
    table = applicants(500, bias=0.4).assign(ref=lambda t: "A" + t.index.astype(str))
    once, five = (audit(pd.concat([table] * n), id_column="ref", context=["department"]) for n in (1, 5))
    assert "“ref”" in " ".join(five.notes) and "“ref”" not in " ".join(once.notes)
    assert five.overview().gap.standard_error == pytest.approx(once.overview().gap.standard_error, rel=0.02)
    assert five.overview().raw.deviations == pytest.approx(once.overview().raw.deviations, rel=0.02)
    assert len(five.groups()) == len(once.groups())
    levels = [one._analysis.individual_scores().scores["D"].mean for one in (once, five)]
    assert levels[1].high - levels[1].low == pytest.approx(levels[0].high - levels[0].low, rel=0.2)


def test_a_column_of_persons_is_found_under_any_heading():
    rng = np.random.default_rng(0)
    study = traps.repeat_applicants(rng).audit(rng).study
    assert (
        study.population.cluster_column == "k" and study.sampling_design.count_independent_people_or_clusters() == 400
    )
    assert traps.offices(rng, 100, 1_000).audit(rng).study.population.cluster_column is None


def test_the_scale_of_the_weights_does_not_matter():
    one, other = (audit(teams().eval(f"w = w * {scale}"), context=["department"], weight="w") for scale in (1, 1e6))
    assert one.overview().gap.high == pytest.approx(other.overview().gap.high)


@pytest.mark.parametrize("method", ["relabel", "reweigh", "resample"])
@pytest.mark.slow
def test_a_repair_closes_the_weighted_gap(method):
    table = teams()
    table["w"] *= np.where((table["sex"] == "F") & (table["hired"] == "no"), 2, 1)
    one = audit(table, context=["department"], weight="w")
    review = one.review(one.repair(method))
    assert review.before.gap.estimate < -0.15
    assert abs(review.after.gap.estimate) < 0.015


@pytest.mark.parametrize("cell", [-1, None, "heavy"])
def test_a_weight_that_is_no_number_from_zero_up_is_named_by_its_row(cell):
    table = teams().astype({"w": object})
    table.loc[7, "w"] = cell
    with pytest.raises(InputError, match="row 9"):
        audit(table, weight="w")


@pytest.mark.parametrize("named", [True, False])
def test_a_persons_own_income_stays_a_reason_however_often_they_apply(named):
    rng = np.random.default_rng(0)
    analysis = traps.own_incomes(rng, named).audit(rng)
    study, gap = analysis.study, analysis.gap()
    assert study.population.cluster_column == "k" and study.question.context == ("x1", "x2")
    assert study.preparation_recipe.column_kinds["x1"] == "number" and gap.raw < -0.1 and gap.low < 0 < gap.high


def test_a_panel_that_is_named_as_the_cluster_stays_in_the_context():
    rng = np.random.default_rng(0)
    analysis = traps.harsh_panels(rng).audit(rng)
    assert "k" in analysis.study.question.context and analysis.gap().raw < -0.1 and analysis.gap().high > 0


def test_the_sensitive_column_is_no_cluster():
    with pytest.raises(InputError, match="belong together"):
        audit(applicants(), cluster="sex")

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from fairlearn import metrics
from made_up import applicants, audit, headline_text
from scipy import stats
from sklearn.metrics import precision_score

from fairaudit import Audit
from fairaudit.methods.raw.proportions import Share, compare_rates


def test_rates_and_error_rates_equal_fairlearns():
    rng = np.random.default_rng(0)
    table = applicants(bias=0.8).assign(race=rng.choice(["a", "b", "c"], 360), able=rng.random(360) < 0.5)
    overview = Audit(table, "hired", "yes", ["sex", "race"], ["F"], truth="able", truth_favourable=True).overview()
    asked = {"y_true": table["able"].astype(int), "y_pred": (table["hired"] == "yes").astype(int)}
    measures = {"rate": metrics.selection_rate, "tpr": metrics.true_positive_rate}
    measures |= {"fpr": metrics.false_positive_rate, "precision": precision_score}
    for column, features in {
        "sex": table["sex"],
        "race": table["race"],
        "sex × race": table["sex"] + " × " + table["race"],
    }.items():
        theirs = metrics.MetricFrame(metrics=measures, sensitive_features=features, **asked).by_group
        rates = {rate.label: rate for rate in overview.rates if rate.column == column}
        errors = {row.label: row for row in overview.errors.categories if row.column == column}
        assert set(rates) == set(errors) == set(theirs.index)
        for label, row in theirs.iterrows():
            ours = [
                rates[label].favoured,
                errors[label].true_positives,
                errors[label].false_positives,
                errors[label].precision,
            ]
            assert [share.value for share in ours] == pytest.approx(row.tolist())
        lowest = min(rate.against_benchmark.ratio for rate in rates.values())
        assert lowest == pytest.approx(metrics.demographic_parity_ratio(sensitive_features=features, **asked))
    assert overview.errors.gap == pytest.approx(
        metrics.equalized_odds_difference(sensitive_features=table["sex"], **asked)
    )


def test_one_rate_against_another():
    found = compare_rates(Share(30, 100), Share(50, 100))
    assert found.deviations == pytest.approx(
        -np.sqrt(stats.chi2_contingency([[30, 70], [50, 50]], correction=False)[0])
    )
    assert found.ratio == pytest.approx(0.6) and found.below_four_fifths
    assert not compare_rates(Share(12, 25), Share(3, 5)).below_four_fifths  # exactly four fifths
    assert Share(30, 100).interval == pytest.approx(tuple(stats.binomtest(30, 100).proportion_ci(method="wilson")))


def test_the_gap_and_its_error_equal_a_robust_regression_of_residuals():
    analysis = audit(applicants(20_000, bias=0.5))._analysis
    contrast, test = analysis.nuisance_models.data_for_whole_protected_class, analysis.gap().test
    residuals = analysis.study.outcome.values - contrast.expected_outcomes
    theirs = sm.OLS(residuals, sm.add_constant(contrast.is_in_category - contrast.propensity_scores)).fit(
        cov_type="HC0"
    )
    assert test.theta == pytest.approx(theirs.params[1]) and test.standard_error == pytest.approx(
        theirs.bse[1], rel=0.01
    )


def test_mantel_haenszel_by_its_formula():
    table = applicants(bias=0.8)
    cells = pd.crosstab([table["department"], table["sex"]], table["hired"]).to_numpy().reshape(3, 4).astype(float)
    b, a, d, c = cells.T
    n = cells.sum(axis=1)
    variance = (a + b) * (c + d) * (a + c) * (b + d) / n**2 / (n - 1)
    found = audit(table, by="department").overview().breakdown
    assert found.odds_ratio == pytest.approx((a * d / n).sum() / (b * c / n).sum())
    assert found.p_value == pytest.approx(stats.chi2.sf((a - (a + b) * (a + c) / n).sum() ** 2 / variance.sum(), 1))


@pytest.mark.parametrize(
    ("rows", "bias", "verdict"),
    [(600, 1.5, "protected worse"), (600, -1.5, "reference worse"), (4_000, 0, "no gap"), (50, 0, "too little data")],
)
@pytest.mark.slow
def test_verdicts(rows, bias, verdict):
    """Each is right nine times in ten or more, so three misses in eight would be a fault."""
    verdicts = [audit(applicants(rows, bias, seed))._analysis.gap().verdict for seed in range(8)]
    assert verdicts.count(verdict) >= 6


def test_a_pass_mark_on_two_variables_cannot_be_tested():
    table = applicants(1_000).assign(interview=np.random.default_rng(1).normal(60, 12, 1_000).round())
    one = audit(table.assign(hired=np.where(table["score"] + table["interview"] > 120, "yes", "no")))
    assert one.overview().gap.verdict == "cannot be tested" and np.isnan(one.overview().gap.estimate)
    assert "no clean bill" in headline_text(one) and not one.groups() and one.repair().changes.empty


def test_a_failed_four_fifths_test_reaches_the_headline_and_small_categories_may_be_left_out():
    sizes = {"a": (200, 100), "b": (200, 95), "c": (4, 4), "d": (2_000, 1_000), "e": (40, 8)}
    table = pd.DataFrame([(k, i < good) for k, (n, good) in sizes.items() for i in range(n)], columns=["race", "ok"])
    text = headline_text(Audit(table, "ok", True, "race"))
    assert "20% against 50%. The ratio of these rates is 40%" in text and "race = e got" in text
    lenient = Audit(table, "ok", True, "race", omit_small=True)
    assert "under 80%" not in headline_text(lenient)
    assert [(r.favoured.total, r.benchmark) for r in lenient.overview().rates] == [
        (200, "d"),
        (200, "d"),
        (4, None),
        (2_000, "d"),
        (40, None),
    ]


def test_stand_ins_are_ranked_and_dropping_one_shows_its_part_in_the_gap():
    table = applicants()
    table["hobby"] = np.where((table["sex"] == "F") ^ (np.random.default_rng(3).random(360) < 0.15), "x", "y")
    one = audit(table)
    assert one.overview().stand_ins[0].name == "hobby"
    assert one.overview().stand_ins[0].auc == pytest.approx(0.85, abs=0.05)
    without = one._analysis.method_results.gap_without_each_variable().gap_by_omitted_variable["hobby"]
    assert without.estimate == pytest.approx(
        audit(table, context=["score", "department"]).overview().gap.estimate, abs=0.02
    )

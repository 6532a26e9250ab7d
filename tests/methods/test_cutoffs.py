"""Cut-offs, against counting row by row."""

import operator

import numpy as np
import pandas as pd
import pytest
from made_up import document_of, sections_of
from sklearn.metrics import roc_auc_score

from fairaudit import Audit, InputError, read_table
from fairaudit.experiments.process import SimulatedDiscrimination, simulate_hiring_process
from fairaudit.report.blocks import Chart

WHO = {"sensitive": "Sex", "protected": "Female"}
TABLE = simulate_hiring_process(SimulatedDiscrimination(None, test_score_gap=0.6), 2_500)[
    ["Sex", "Test score", "Work sample", "Licensed later"]
]
TEST = WHO | {"outcome": "Test score", "cutoff": 60, "truth": "Licensed later", "truth_favourable": "Yes"}


def check_by_counting(found, scores, protected, passes, good=None):
    assert set(scores) <= set(found["cutoff"])
    for line in found.itertuples():
        passed = passes(scores, line.cutoff)
        ours, theirs = passed[protected], passed[~protected]
        assert (line.protected_passed, line.reference_passed) == (ours.sum(), theirs.sum())
        assert line.shortfall == pytest.approx(passed.mean() * len(ours) - ours.sum())
        assert line.impact_ratio == pytest.approx(ours.mean() / theirs.mean() if theirs.any() else np.nan, nan_ok=True)
        if good is not None:
            assert line.accuracy == pytest.approx((passed == good).mean())
            assert line.protected_wrongly_refused == pytest.approx((~passed[protected & good]).mean())
            assert line.reference_wrongly_passed == pytest.approx(passed[~protected & ~good].mean())


@pytest.mark.parametrize(
    ("direction", "passes"),
    [("at least", operator.ge), ("above", operator.gt), ("at most", operator.le), ("below", operator.lt)],
)
def test_every_direction(direction, passes):
    found = Audit(TABLE, **TEST, direction=direction).cutoffs()
    check_by_counting(found, TABLE["Test score"], TABLE["Sex"] == "Female", passes, TABLE["Licensed later"] == "Yes")


def test_ricci(real_file):
    table = pd.read_csv(real_file("ricci.csv"))
    found = Audit(
        read_table(real_file("ricci.csv")), outcome="Combine", cutoff=70, sensitive="Race", reference="W"
    ).cutoffs()
    check_by_counting(found, table["Combine"], table["Race"] != "W", operator.ge)
    today, nearest = (found[found[mark]].iloc[0] for mark in ("today", "nearest"))
    assert (today["cutoff"], today["protected_passed"], today["reference_passed"]) == (70, 15, 41)
    nearer = found[(found["passed"] - today["passed"]).abs() < abs(nearest["passed"] - today["passed"])]
    assert nearest["lowest_ratio"] >= 0.8 > nearer["lowest_ratio"].max()


@pytest.mark.parametrize(
    "asked",
    [{"outcome": "score_text", "favourable": "Low"}, {"outcome": "decile_score", "cutoff": 4, "direction": "at most"}],
)
def test_compas(real_file, asked):
    classes = {"sensitive": "race", "protected": "African-American", "reference": "Caucasian"}
    one = Audit(read_table(real_file("compas.csv")), **asked, **classes, truth="two_year_recid", truth_favourable=0)
    table = pd.read_csv(real_file("compas.csv")).query("race in ['African-American', 'Caucasian']")
    black, good = table["race"] != "Caucasian", table["two_year_recid"] == 0
    check_by_counting(one.cutoffs(), table["decile_score"], black, operator.le, good)
    today = one.cutoffs().query("today").iloc[0]
    assert today["cutoff"] == 4 and today["protected_wrongly_refused"] == pytest.approx(0.4485, abs=1e-4)
    assert one.score_review().validity.protected.auc.value == pytest.approx(
        roc_auc_score(good[black], -table["decile_score"][black])
    )
    assert not {"score_text", "decile_score"} & set(one.context)


def test_a_test_that_underrates_a_class_beside_one_that_does_not():
    review = Audit(TABLE, **TEST, score_columns=["Test score", "Work sample"]).score_review()
    difference, (test, sample) = review.validity.difference, review.rivals
    assert difference.low < -0.6 < difference.high and review.validity.miscalibration.low > 0
    assert test.impact_ratio < 0.7 < 0.9 < sample.impact_ratio
    women = (TABLE["Sex"] == "Female").mean()
    for rival in review.rivals:
        assert women * rival.protected_rate + (1 - women) * rival.reference_rate == pytest.approx(review.pass_rate)
    fair = Audit(TABLE, **TEST, score_columns="Work sample", pass_mark=60).score_review().validity.miscalibration
    assert fair.low < 0 < fair.high


@pytest.mark.parametrize("form", [{"better": "higher", "scale": "units"}, {"cutoff": 50}])
@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_decision_that_the_score_drove_is_not_its_context(form, noise):
    got = (TABLE["Test score"] >= 65) & (np.random.default_rng(0).random(len(TABLE)) >= noise)
    one = Audit(TABLE.assign(Kutsu=np.where(got, "kyllä", "ei")), outcome="Test score", **form, **WHO)
    assert "follows from the score" in one.excluded["Kutsu"] and "Work sample" in one.context


def test_counts_are_repeated_rows():
    counted = TABLE.drop(columns="Work sample").value_counts().reset_index()
    pd.testing.assert_frame_equal(Audit(counted, **TEST, count="count").cutoffs(), Audit(TABLE, **TEST).cutoffs())


def test_the_report_shows_nobodys_score():
    result = Audit(TABLE[:150], **TEST, context=[])._analysis
    chart = next(block for block in sections_of(document_of(result))["Cut-offs"] if isinstance(block, Chart))
    table = result.cutoffs().table
    shown = table[table["cutoff"].isin(chart.plotly_figure().data[0].x)]
    steps = shown[["protected_passed", "reference_passed"]].diff().abs().to_numpy()
    assert len(shown) > 3 and not np.any((steps > 0) & (steps < 5))


def test_a_column_of_words_is_no_score():
    with pytest.raises(InputError, match="does not hold numbers"):
        Audit(TABLE, **TEST, score_columns="Sex").cutoffs()


def decided(passed, **options):
    table = TABLE[["Sex", "Test score"]].assign(Hired=np.where(passed, "yes", "no"))
    return Audit(table, outcome="Hired", favourable="yes", score_columns="Test score", context=[], **WHO | options)


def test_no_cutoff_is_made_up_for_decisions_that_followed_none():
    for seed in range(4):
        review = decided(np.random.default_rng(seed).random(len(TABLE)) < 0.3).score_review()
        assert (
            review.current_or_compliant_cutoff_row("today") is None
            and review.direction == "at least"
            and not review.today.bars
        )


def test_a_cutoff_for_each_class_is_revealed():
    review = decided(TABLE["Test score"] >= np.where(TABLE["Sex"] == "Female", 65, 58)).score_review()
    assert review.today.bars == (65, 58) and review.current_or_compliant_cutoff_row("today") is None
    assert review.verdict == "each class had its own"


def test_a_code_among_the_scores_is_a_doubt():
    table = TABLE.assign(**{"Work sample": TABLE["Work sample"].mask(TABLE.index < 40, 9999)})
    (doubt,) = Audit(table, **TEST, score_columns="Work sample", context=[]).score_review().doubts
    assert doubt.options == {"missing": {"Work sample": ["9999"]}}

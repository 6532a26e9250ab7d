"""Published tables with known answers."""

import re

import pandas as pd
import pytest
from made_up import headline_of, headline_text

from fairaudit import Audit, read_table
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments import hiring, samples

pytestmark = pytest.mark.slow

COMPAS_CONTEXT = ["sex", "age", "juv_fel_count", "juv_misd_count", "juv_other_count", "priors_count", "c_charge_degree"]


def rates(gap):
    return gap.size, round(100 * gap.rate, 2), gap.reference_size, round(100 * gap.reference_rate, 2)


def test_berkeley():
    one = Audit(read_table(samples.BERKELEY.path), "Admit", "Admitted", "Gender", "Female", by="Dept")
    overview = one.overview()
    assert one.context == ["Dept"] and rates(overview.gap) == (1_835, 30.35, 2_691, 44.52)
    assert 0.013 < overview.gap.theta < 0.023 and overview.gap.low < 0 < overview.gap.high
    assert (round(overview.gap.shortfall, 1), round(overview.regression.odds_ratio, 3)) == (-15.4, 1.105)
    assert one._analysis.conclusion().in_doubt == ("Dept",) and "No gap was found between women" in str(
        headline_of(one)[1].title
    )
    assert "The ratio of these rates is 68%" in headline_text(one)
    assert "93% of women but 49% of men are in Dept" in headline_text(one)
    assert overview.breakdown.strata[0].comparison.ratio == pytest.approx(0.753, abs=5e-4)
    assert not one.groups() and one.repair().changes.empty
    # As R's mantelhaen.test(UCBAdmissions, correct = FALSE) gives them, for men against women.
    assert 1 / overview.breakdown.odds_ratio == pytest.approx(0.9047, abs=1e-4)
    assert overview.breakdown.p_value == pytest.approx(0.2169, abs=1e-4)


def test_berkeley_says_why_the_gap_of_men_is_not_the_mirror_of_the_gap_of_women():
    table = pd.read_csv(samples.BERKELEY.path)
    admitted = table["Admit"].eq("Admitted").groupby([table["Dept"], table["Gender"]]).mean().unstack()
    ahead = table["Dept"].map(admitted["Female"] - admitted["Male"]).groupby(table["Gender"]).mean()
    assert ahead["Male"] > 0.07 and abs(ahead["Female"]) < 0.01
    text = headline_text(Audit(table, "Admit", "Admitted", "Gender", "Female"))
    # The estimate gives a little less weight to the men of Dept B, where under one in twenty is a woman.
    assert float(re.search(r"the gap of men is −([\d.]+)", text)[1]) == pytest.approx(100 * ahead["Male"], abs=0.2)
    assert "This averages over the situations that women are in. The gap of men, above, averages over theirs" in text


def test_berkeley_as_counts(real_file):
    counts = Audit(read_table(real_file("berkeley_counts.csv")), "Admit", "Admitted", "Gender", "Female", count="Freq")
    people = Audit(read_table(samples.BERKELEY.path), "Admit", "Admitted", "Gender", "Female")
    assert counts.overview().gap == people.overview().gap


def test_resumes(real_file):
    table = read_table(real_file("resumes.csv"))
    one = Audit(table, "call", "yes", "ethnicity", "afam")
    overview = one.overview()
    assert list(one.excluded) == ["name"] and "minimum" in one.context
    assert [(rate.favoured.count, rate.favoured.total) for rate in overview.rates] == [(157, 2_435), (235, 2_435)]
    assert overview.raw.p_value == pytest.approx(4.76e-05, rel=2e-3)
    assert -0.037 < overview.gap.estimate < -0.027
    assert [group.conditions for group in one.groups()] == [{"ethnicity": "afam"}]
    with_name = Audit(table, "call", "yes", "ethnicity", "afam", context=[*one.context, "name"])
    assert with_name.overview().gap.verdict == "cannot be tested" and "told from name" in headline_text(with_name)


def test_compas(real_file):
    asked = read_table(real_file("compas.csv")), "score_text", "Low", "race", "African-American", "Caucasian"
    default = Audit(*asked, truth="two_year_recid", truth_favourable=0)
    assert set(default.excluded) == {"id", "decile_score"} and default.left_out == {"in neither class": 1_064}
    for one in (default, Audit(*asked, COMPAS_CONTEXT)):
        assert rates(one.overview().gap) == (3_696, 41.18, 2_454, 65.20) and -0.11 < one.overview().gap.estimate < -0.06
    sides = default.overview().errors.protected, default.overview().errors.reference
    assert [round(100 - 100 * side.true_positives.value, 2) for side in sides] == [44.85, 23.45]
    assert [round(100 * side.false_positives.value, 2) for side in sides] == [27.99, 47.72]


def test_ricci(real_file):
    one = Audit(read_table(real_file("ricci.csv")), "Combine", sensitive="Race", protected=["B", "H"], cutoff=70)
    found = [(r.favoured.count, r.favoured.total, round(r.against_benchmark.ratio, 3)) for r in one.overview().rates]
    assert found == [(9, 27, 0.553), (6, 23, 0.433), (41, 68, 1)]
    assert {"Oral", "Written"} <= set(one.context) and one.overview().gap.verdict == "cannot be tested"
    assert "whether that is a fair test" in headline_text(one) and "under four fifths" in headline_text(one)


def test_ricci_on_the_written_test_alone_is_not_said_to_be_explained(real_file):
    table = read_table(real_file("ricci.csv"))
    one = Audit(
        table, "Combine", None, "Race", ["B", "H"], context=["Position", "Written"], cutoff=70, accepted="Written"
    )
    assert "cannot tell whether" in headline_text(one) and "explained" not in headline_text(one)


def test_the_judges_of_refugee_appeals_differ(real_file):
    table = read_table(real_file("refugee_appeals.csv"))
    one = Audit(table, "decision", "yes", "judge", context=["rater", "language", "location", "success"])
    statistic, df, _ = one.overview().regression.categories
    assert (round(statistic, 1), df) == (49.7, 9) and one.overview().joint.p_value < 1e-4
    assert one._analysis.conclusion().findings or one._analysis.conclusion().may_be_chance
    rates = {rate.label: rate for rate in Audit(table, "decision", "yes", "nation").overview().rates}
    assert all(rates[rate.benchmark].favoured.total >= 30 for rate in rates.values())


def test_adult_by_race(adult_table):
    one = Audit(adult_table, "income", ">50K", "race")
    assert set(one.context) == set(samples.ADULT_CONTEXT)
    assert rates(one.overview().gap) == (6_319, 15.84, 38_903, 26.24)
    assert -0.016 < one.overview().gap.theta < -0.005 and -0.025 < one.scores()["D"].mean() < -0.012
    assert one.overview().category_gaps["Asian-Pac-Islander"].estimate > 0
    assert "Asian-Pac-Islander" not in set(adult_table.loc[one.repair().changes.index, "race"])


def test_adult_by_sex(adult_table):
    one = Audit(adult_table, "income", ">50K", "sex", context=[c for c in samples.ADULT_CONTEXT if c != "sex"])
    assert rates(one.overview().gap) == (14_695, 11.36, 30_527, 31.25) and -0.035 < one.overview().gap.theta < -0.02
    assert one.overview().stand_ins[0].name == "relationship" and "relationship" in one._analysis.conclusion().in_doubt


def test_the_hiring_sample_shows_what_it_promises():
    made = hiring.generate_hiring_table(samples.HIRING_DESIGN, samples.HIRING_SEED)
    table = read_table(samples.HIRING.path)
    pd.testing.assert_frame_equal(table, made.table)
    analysis = Analysis.from_question(table, samples.HIRING.question)
    for compare in ("like-for-like", "everyone"):
        assert sorted(str(group.conditions) for group in analysis.groups(compare)) == sorted(
            map(str, made.planted_groups)
        )

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, csv_bytes, read
from sklearn.linear_model import LogisticRegression

from fairaudit import Audit, InputError, read_table
from fairaudit.experiments.samples import EMPLOYER
from fairaudit.spec.settings import Settings
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.write import generated_table_as_csv

TABLE = applicants(1_200, bias=1)


@pytest.fixture(scope="module")
def biased():
    return audit(TABLE)


def test_the_default_closes_the_gap_and_changes_exactly_the_listed_cells(biased):
    repaired = biased.repair()
    after = audit(repaired.table).overview().gap
    assert after.low < 0 < after.high and abs(after.estimate) < 0.01 and after == biased.review(repaired).after.gap
    differences = repaired.table.compare(TABLE)
    assert differences.index.equals(repaired.changes.index) and list(
        differences.columns.levels[0][differences.columns.codes[0][:1]]
    ) == ["hired"]
    assert differences.shape[1] == 2 and set(TABLE.loc[differences.index, "sex"]) == {"F"}
    assert (repaired.changes["row"] == repaired.changes.index + 2).all()


def test_fair_data_is_left_alone():
    table = applicants(1_200, seed=1)
    repaired = audit(table).repair()
    assert repaired.changes.empty and repaired.table.equals(table) and "Nothing was changed" in repaired.notes[0]


@pytest.mark.parametrize(
    ("score", "column", "sign"), [("D", "D", -1), ("D_bar", "D_bar", 1), ("delta", "delta", 1), ("Delta", "delta", 1)]
)
def test_threshold_and_share_take_the_worst_scores(biased, score, column, sign):
    badness = (sign * biased.scores()[column])[TABLE["hired"] == "no"]
    assert biased.repair(score=score, threshold=0.3).changes.index.equals(badness.index[badness >= 0.3])
    changed = biased.repair(score=score, share=0.1).changes.index
    assert len(changed) == round(0.1 * len(biased.scores())) and badness[changed].min() >= badness.drop(changed).max()


def test_a_cut_through_a_tie_is_reported():
    assert any("drawn by lot" in note for note in audit(TABLE, context=[]).repair().notes)


def test_with_no_overall_gap_only_flagged_groups_are_closed():
    table, rng = applicants(3_000), np.random.default_rng(1)
    women = table["sex"] == "F"
    table.loc[women & (table["department"] == "tech") & (rng.random(3_000) < 0.6), "hired"] = "no"
    table.loc[women & (table["department"] != "tech") & (rng.random(3_000) < 0.2), "hired"] = "yes"
    one = audit(table)
    assert not one.overview().gap.is_established
    for repaired in (one.repair(), one.repair(groups_only=True, share=0.05)):
        assert len(repaired.changes) and repaired.changes.index.isin(one.groups()[0].members).all()
    closed = audit(one.repair().table, where={"department": "tech"}).overview().gap
    assert closed.low < 0 < closed.high


def test_the_commonest_favourable_value_is_written_unless_another_is_chosen():
    table = TABLE.assign(hired=TABLE["hired"].mask((TABLE["hired"] == "yes") & (TABLE.index % 4 == 0), "trial"))
    one = audit(table, favourable=["trial", "yes"])
    assert set(one.repair().changes["new"]) == {"yes"} and set(one.repair(value="trial").changes["new"]) == {"trial"}
    with pytest.raises(InputError, match="not a favourable value"):
        one.repair(value="no")


def test_a_cut_off_gets_a_new_column_and_keeps_its_numbers():
    one = audit(TABLE, outcome="score", favourable=None, cutoff=60, context=["department"])
    repaired = one.repair()
    assert repaired.table[TABLE.columns].equals(TABLE)
    assert TABLE.index[(repaired.table["score favourable"] == "yes") != (TABLE["score"] >= 60)].equals(
        repaired.changes.index
    )
    assert abs(one.review(repaired).after.gap.estimate) < 0.01


def test_reweighing_and_resampling_give_the_rates_that_relabelling_does(biased):
    hired, women, weights = (
        TABLE["hired"] == "yes",
        TABLE["sex"] == "F",
        biased.repair("reweigh").table["fairness weight"],
    )
    aim = (biased.repair().table["hired"] == "yes").groupby(TABLE["sex"]).mean()
    assert np.average(hired[women], weights=weights[women]) == pytest.approx(aim["F"]) and set(weights[~women]) == {1}
    resampled = biased.repair("resample")
    rates = (resampled.table["hired"] == "yes").groupby(resampled.table["sex"]).mean()
    assert rates.tolist() == pytest.approx(aim.tolist(), abs=0.005)
    assert len(resampled.table) == len(TABLE) + (resampled.changes["new"] - resampled.changes["old"]).sum()
    assert resampled.table.equals(audit(TABLE).repair("resample").table)
    assert abs(biased.review(biased.repair("reweigh")).after.gap.estimate) < 0.02


@pytest.mark.slow
def test_a_model_learns_the_fair_rate_though_a_stand_in_leaves_many_without_counterparts():
    rng = np.random.default_rng(0)
    female, married, merit = rng.random(12_000) < 0.4, rng.random(12_000) < 0.5, rng.integers(8, size=12_000)
    fair = rng.random(12_000) < 0.05 + 0.06 * merit + 0.35 * married
    role = np.where(married, np.where(female, "wife", "husband"), "single")
    table = pd.DataFrame({"sex": np.where(female, "F", "M"), "merit": merit, "married": married, "role": role})
    recorded = fair & ~(female & (rng.random(12_000) < 0.4))
    repaired = audit(table.assign(hired=np.where(recorded, "yes", "no"))).repair().table["hired"] == "yes"
    inputs = pd.get_dummies(table.drop(columns="sex"))
    wives = [
        LogisticRegression().fit(inputs, labels).predict_proba(inputs)[role == "wife", 1].mean()
        for labels in (fair, recorded, repaired)
    ]
    assert 0.85 < (wives[2] - wives[1]) / (wives[0] - wives[1]) < 1.15 and (repaired == recorded)[~female].all()


@pytest.mark.slow
def test_one_table_repairs_every_finding_and_says_which():
    table = read_table(EMPLOYER.path)
    one = Audit(table, "Hired", "Yes")
    review = one.review(repaired := one.repair())
    assert set(repaired.changes["finding"]) == {"Disability = Yes", "Sex = Female and Department = Sales"}
    assert repaired.changed == pytest.approx(sum(found.gap.missing for found in one.findings()), rel=0.1)
    before, after = (one.findings().cells, review.findings_after.cells)
    assert not review.findings_after or (before["p_value"][after["p_value"] < 0.05].between(0.05, 0.15)).all()
    assert repaired.table.drop(repaired.changes.index).equals(table.drop(repaired.changes.index))
    before, after = ({one.category: one.share for one in side} for side in (review.passed_before, review.passed_after))
    assert after["Yes"] > before["Yes"] + 0.1


def test_the_proof_shows_something_where_nearly_all_are_favoured():
    table = applicants(2_000, bias=1)
    table["hired"] = table["hired"].mask(table.index % 10 < 7, "yes")
    one = audit(table)
    review = one.review(one.repair())
    assert review.passed_before[0].share < review.passed_after[0].share < 0.95


def test_a_doubted_variable_is_left_out_of_the_repair():
    table = applicants(1_500, bias=1.2)
    table["rating"] = np.where(table.index % 10 < 7, table["hired"], table["sex"] == "M")
    without = audit(table.drop(columns="rating")).repair()
    assert audit(table, doubtful="rating").repair().changes.index.equals(without.changes.index)
    names, other = audit(table)._analysis.repair_without_unreviewed_variables()
    assert "rating" in names and other.changed > 2 * audit(table).repair().changed


def graded(seed):
    """A gap of 18 points in each of five grades."""
    rng = np.random.default_rng(seed)
    female, grade = rng.random(5_000) < 0.5, rng.integers(5, size=5_000)
    hired = rng.random(5_000) < 0.25 + 0.15 * grade - 0.18 * female
    columns = {"sex": np.where(female, "F", "M"), "grade": grade, "noise": rng.normal(size=5_000).round(2)}
    return pd.DataFrame(columns | {"hired": np.where(hired, "yes", "no")})


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_the_default_repair_is_even_and_an_uneven_one_is_warned_of(seed):
    one = audit(graded(seed))
    even = one.repair()
    rates = pd.crosstab(even.table["grade"], even.table["sex"], even.table["hired"] == "yes", aggfunc="mean")
    assert (rates["F"] - rates["M"]).abs().max() < 0.04
    assert not any("grade" in setback.measure for setback in one.review(even).setbacks)
    worst_first = one.review(one.repair(share=even.changed / one.overview().gap.size))
    assert any("grade" in setback.measure and setback.after > 0.1 for setback in worst_first.setbacks)


def test_the_default_repair_is_even_over_a_variable_that_does_not_matter():
    rng, table = np.random.default_rng(7), graded(0)
    repaired = audit(table.assign(noise=rng.normal(size=len(table)).round(2))).repair().table
    rates = pd.crosstab(pd.qcut(repaired["noise"], 4), repaired["sex"], repaired["hired"] == "yes", aggfunc="mean")
    assert (rates["F"] - rates["M"]).abs().max() < 0.06


def test_each_category_is_brought_level_and_one_that_is_ahead_is_spared():
    rng, table = np.random.default_rng(7), graded(0)
    table["sex"] = rng.choice(["M", "F", "X", "Y"], len(table), p=[0.5, 0.25, 0.1, 0.15])
    chance = 0.5 + table["sex"].map({"M": 0, "F": -0.12, "X": -0.3, "Y": 0.12})
    table["hired"] = np.where(rng.random(len(table)) < chance, "yes", "no")
    repaired = audit(table, protected=None, reference="M").repair()
    rates = (repaired.table["hired"] == "yes").groupby(table["sex"]).mean()
    assert (rates[["F", "X"]] - rates["M"]).abs().max() < 0.02 and "Y" not in set(table["sex"][repaired.changes.index])


def test_removing_shows_what_still_leaks(biased):
    repaired = biased.repair("remove", drop=["department"])
    before, after = biased.review(repaired).class_auc_before_and_after
    assert list(repaired.table) == ["score", "hired"] and 0.55 < after < before


@pytest.mark.parametrize(
    "options",
    [
        {"method": "fix"},
        {"share": 5},
        {"share": 0.1, "threshold": 0.5},
        {"score": "E"},
        {"method": "remove", "drop": "hired"},
    ],
)
def test_bad_options(biased, options):
    with pytest.raises(InputError):
        biased.repair(**options)


def test_the_trade_off_passes_through_the_measured_gaps(biased):
    steps = biased._analysis.method_results.gap_accuracy_curve_of_repair("D", Settings())
    assert steps[0].gap == pytest.approx(biased.overview().gap.estimate)
    assert steps[-1].gap == pytest.approx(biased.review(biased.repair(share=0.25)).after.gap.estimate, abs=0.01)


def test_formulas_are_neutralised_in_csv_and_stay_text_in_excel(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =HYPERLINK(1)", "-5", "+1.5", "-", "007", "-$5", "a=b"]
    table = applicants(bias=1.5).assign(**{"=note": (cells * 40)[:360]})
    repaired = audit(read(table.to_csv(index=False)), context=["score"]).repair()
    listed = repaired.write(tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv")["'=note"][:11].tolist() == ["'" + cell for cell in cells[:5]] + cells[5:]
    assert listed["row"].tolist()[:7] == [1, 2, 3, 4, 5, 6, 13] and set(listed["column"]) == {"=note"}
    assert repaired.write(tmp_path / "b.csv", neutralise=False).empty and repaired.write(tmp_path / "c.xlsx").empty
    for name in ("b.csv", "c.xlsx"):
        assert read_table(tmp_path / name)["=note"][:11].tolist() == cells
    assert pd.read_excel(tmp_path / "c.xlsx", dtype=object)["score"].tolist() == table["score"].tolist()


@pytest.mark.parametrize("method", ["relabel", "reweigh", "resample", "remove"])
def test_every_repair_keeps_the_files_separator_and_encoding(method):
    text = "Année 2024\r\n" + TABLE.head(300).replace("care", "santé").to_csv(
        index=False, sep=";", lineterminator="\r\n"
    )
    repaired = audit(read(text.encode("cp1252"))).repair(method)
    written = csv_bytes(repaired.table)
    assert b";sant\xe9;" in written and b"\r\n" in written and read(written).shape == repaired.table.shape


def test_a_review_is_of_the_audits_own_repair():
    for stranger in (audit(applicants(seed=1)).repair("reweigh"), None):
        with pytest.raises(InputError, match="own `repair`"):
            audit(TABLE).review(stranger)


def test_removing_the_first_column_keeps_the_title_the_totals_label_and_the_footnote():
    rows = applicants().to_csv(index=False)
    total = f"Total,{applicants()['score'].sum()},,\n"
    repaired = audit(read(f"Hiring in 2024,,,\n,,,\n{rows}{total}Source: the office,,,\n")).repair("remove")
    lines = csv_bytes(repaired.table).decode("utf-8-sig").splitlines()
    assert lines[0].startswith("Hiring in 2024") and lines[2] == "score,department,hired"
    assert "Total" in lines[-2] and lines[-1].startswith("Source: the office")


def test_a_list_is_written_as_its_source_was():
    source = Dataset.from_frame(read("a;b\n1,5;x\n2,25;y\n")).source
    assert generated_table_as_csv(pd.DataFrame({"row": [2], "D": [0.5]}), source).decode("utf-8-sig").split() == [
        "row;D",
        "2;0,5",
    ]

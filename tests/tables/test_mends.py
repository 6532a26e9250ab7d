"""Each mend, against a count by hand; and that the table's own cells stay."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, columns_of, command, read

from fairaudit import Audit, InputError
from fairaudit.cli import main
from fairaudit.propose.data_checks import all_data_concerns


def sizes(one):
    return one.overview().gap.size, one.overview().gap.reference_size


def aged(rows=400):
    rng = np.random.default_rng(1)
    return applicants(rows, bias=1).assign(age=rng.integers(18, 70, rows))


def by_age(table, edge=40, name="age", **options):
    return audit(table, sensitive=name, protected=f"{edge} and over", bins={name: [edge]}, **options)


@pytest.mark.parametrize(
    "labels",
    [
        ["<25", "25-29", "30-39", "40-49", "50-59", ">59"],
        ["Under 25", "25 to 29", "30 – 39", "40 to 49 years", "50-59", "60 or older"],
        ["unter 25", "25 bis 29", "30 bis 39", "40 bis 49", "50 bis 59", "60 und älter"],
        ["18-25", "25-30", "30-40", "40-50", "50-60", "60+"],
        ["<25%", "25%-<30%", "30%-<40%", "40%-<50%", "50%-<60%", "≥60%"],
    ],
)
@pytest.mark.slow
def test_ranges_are_ordered_and_cut_only_at_their_edges(labels):
    table = aged()
    ranged = table.assign(age=pd.cut(table["age"], [0, 25, 30, 40, 50, 60, 99], right=False, labels=labels).astype(str))
    column = columns_of(ranged)["age"]
    assert [column.label(code) for code in range(column.distinct_count)] == labels
    for edge in (25, 40, 60):
        assert by_age(ranged, edge, context=[]).overview().gap.size == (table["age"] >= edge).sum()
    assert (
        audit(ranged, sensitive="age", protected=labels[3], context=[]).overview().gap.size
        == (ranged["age"] == labels[3]).sum()
    )
    with pytest.raises(InputError, match=re.escape(labels[2])) as refusal:
        by_age(ranged, 35)
    assert refusal.value.remedies == ({"bins": {"age": ["30"]}}, {"bins": {"age": ["40"]}})


def test_ranges_mix_with_numbers_and_take_an_outcomes_cutoff():
    table = aged()
    mixed = table.assign(age=table["age"].astype(str).mask(table["age"] >= 65, "65+").mask(table["age"] < 30, "18-29"))
    assert sizes(by_age(mixed)) == sizes(by_age(table))
    passed = audit(mixed, outcome="age", favourable=None, cutoff=65).overview().gap
    assert passed.rate == (table.query("sex == 'F'")["age"] >= 65).mean()
    with pytest.raises(InputError, match="inside the range"):
        audit(mixed, outcome="age", favourable=None, cutoff=65, direction="above")


@pytest.mark.parametrize(
    "labels", [["1-2", "1-3", "2-3"], ["1st", "2nd", "3rd"], ["1 Poor", "2 Fair", "3 Good"], ["A-1", "A-2", "B-1"]]
)
def test_codes_that_look_like_ranges_stay_categories(labels):
    assert columns_of(pd.DataFrame({"x": labels * 9}))["x"].kind == "category"


@pytest.mark.slow
def test_age_is_in_completed_years_at_a_column_or_a_day():
    table = aged()
    applied = pd.Timestamp("2024-01-01") + pd.to_timedelta(table.index % 300, "D")
    eve = table.index % 2  # a day short of the birthday, or on it
    born = [
        day - pd.DateOffset(years=age + late) + pd.Timedelta(days=late)
        for day, age, late in zip(applied, table["age"], eve, strict=True)
    ]
    dated = table.drop(columns="age").assign(born=pd.Series(born).dt.strftime("%d.%m.%Y"), applied=applied)
    with pytest.raises(InputError, match="not ages") as refusal:
        by_age(dated, name="born")
    assert refusal.value.remedies[0]["age_at"] == {"born": "applied"}
    assert sizes(by_age(dated, name="born", age_at={"born": "applied"})) == sizes(by_age(table))
    older = (pd.Series(born) <= "1984-12-31").sum()
    assert sizes(by_age(dated, name="born", age_at={"born": "2024-12-31"}))[0] == older
    with pytest.raises(InputError, match="or a date like"):
        by_age(dated, name="born", age_at={"born": "last spring"})


def test_two_digit_years_lie_in_the_past_and_impossible_ages_are_doubted():
    born = ["13/06/27", "13/06/90", "13/06/70", "13/06/01"] * 90
    table = applicants().assign(born=born).assign(born=lambda t: t["born"].mask(t.index < 8, "01/01/1900"))
    one = by_age(table, name="born", age_at={"born": "2024-12-31"})
    assert "In “born”, “1900-01-01” seems to be a code or a slip, and is read as not known." in one.notes
    assert sizes(one) == (176, 176)


def test_only_those_who_are_plainly_hispanic_are_taken_to_be():
    options = {"sensitive": "race", "protected": "Hispanic or Latino", "hispanic_first": {"race": "hispanic"}}
    assert sizes(audit(races().replace({"hispanic": {"Yes": "Hispanic", "No": "NonHispanic"}}), **options))[0] == 84
    with pytest.raises(InputError, match="plainly means Hispanic"):
        audit(races().assign(hispanic=[1, 1, 1, 2, 3, 4] * 70), **options)


def races():
    answers = ["White", "Black", "Asian", "White; Asian", "Asian;White", "Black; White", "White"]
    return applicants(420).assign(race=answers * 60, hispanic=(["No"] * 4 + ["Yes"]) * 84)


def test_several_races_are_one_category_in_any_order_and_the_us_rule_is_proposed():
    def counts(one):
        return {rate.label: rate.favoured.total for rate in one.overview().rates}

    one = audit(races(), sensitive="race", protected=None)
    assert sorted(counts(one).values()) == [60, 60, 60, 120, 120]
    assert all_data_concerns(one._analysis.study)[0].options == {"hispanic_first": {"race": "hispanic"}}
    ruled = audit(races(), sensitive="race", protected=None, hispanic_first={"race": "hispanic"})
    assert counts(ruled) == {"White": 96, "Black": 48, "Asian": 48, "Two or more races": 144, "Hispanic or Latino": 84}
    assert "hispanic" in ruled.excluded


@pytest.mark.parametrize("method", ["relabel", "reweigh", "resample", "remove"])
@pytest.mark.slow
def test_a_repair_keeps_the_cells_as_written_and_is_reviewed_under_the_mends(method):
    table = aged().assign(
        sex=lambda t: t["sex"].mask((t.index % 3 == 0) & (t["sex"] == "F"), "Frau"), id=lambda t: t.index
    )
    table = pd.concat([table.assign(age=table["age"].mask(table.index < 9, 999))] * 2, ignore_index=True)
    one = audit(table, recode={"sex": {"Frau": "F"}}, missing={"age": [999]}, drop_repeats=True)
    repaired = one.repair(method)
    after = one.review(repaired).after.gap
    assert 999 in set(repaired.table["age"]) and (method == "remove" or "Frau" in set(repaired.table["sex"]))
    assert after.size + after.reference_size == 400 and (method == "remove" or abs(after.estimate) < 0.08)
    assert method == "resample" or repaired.table[:400].equals(repaired.table[400:].reset_index(drop=True))


@pytest.mark.slow
def test_the_script_reproduces_a_mended_and_joined_audit(tmp_path):
    table = races().assign(
        id=lambda t: t.index, score=lambda t: t["score"].mask(t.index < 9, 999), band=["<5", "5-9", "10+"] * 140
    )
    pd.concat([table, table]).drop(columns="hispanic").to_csv(tmp_path / "a.csv", index=False)
    table[["id", "hispanic"]].to_csv(tmp_path / "b.csv", index=False)
    run = command(tmp_path, "race")
    run += [
        "--missing",
        "score=999",
        "--drop-repeats",
        "--recode",
        "department=tech=sales",
        "--leave-out-rows",
        "race=Asian",
    ]
    for more in (["--join", str(tmp_path / "b.csv"), "--hispanic-first", "race=hispanic"], []):
        assert main([*run, *more]) == 0 and (tmp_path / "o" / "audited.json").exists() == bool(more)
        printed = subprocess.check_output([sys.executable, tmp_path / "o" / "reproduce.py"], text=True)
        assert printed.count(", as in the report") == 2


@pytest.mark.slow
def test_the_mortgage_register_proposes_its_whole_question(real_file):
    table = read(real_file("hmda_one_lender.csv").read_bytes())
    found = (one := Audit(table)).findings()
    assert {cell.trait for cell in found.tested_results} == {
        "derived_ethnicity",
        "derived_race",
        "derived_sex",
        "applicant_age",
    }
    gap = next(cell.gap for cell in found.tested_results if cell.category == "Hispanic or Latino")
    assert (gap.size, round(gap.rate * 191)) == (191, 117)
    assert (gap.reference_size, round(gap.reference_rate * 463)) == (463, 339)
    assert gap.low < -0.027 < gap.high and -0.06 < gap.estimate < 0.005
    assert len(one.context) == 8 and not one.concerns and not found.findings
    own = Audit(table, "action_taken", [1, 2], "derived_ethnicity", "Hispanic or Latino", "Not Hispanic or Latino")
    assert (
        own.context == one.context and not own.overview().open_data_questions and "Withdrawn" in " ".join(own.left_out)
    )


@pytest.mark.slow
def test_the_register_on_its_defaults_finds_the_lender_that_denies_women(real_file):
    rng = np.random.default_rng(0)
    table = pd.read_csv(real_file("hmda_one_lender.csv"), dtype=str, keep_default_na=False)
    table = table.sample(6_000, replace=True, random_state=0, ignore_index=True)
    table = table.assign(lei=rng.choice(list("ABCD"), 6_000), derived_sex=rng.choice(["Female", "Male"], 6_000))
    harmed = (table["lei"] == "C") & (table["derived_sex"] == "Female")
    table["action_taken"] = np.where(rng.random(6_000) < 0.75 - 0.35 * harmed, "1", "3")
    assert [(one.category, one.unit) for one in Audit(table).findings()] == [("Female", "C")]


@pytest.mark.slow
def test_a_strict_lender_that_serves_more_women_is_no_finding(real_file):
    rng = np.random.default_rng(0)
    table = pd.read_csv(real_file("hmda_one_lender.csv"), dtype=str, keep_default_na=False)
    table = table.sample(3_000, replace=True, random_state=0, ignore_index=True)
    table["lei"] = rng.choice(list("ABCD"), 3_000)
    strict = table["lei"] == "C"
    table["derived_sex"] = np.where(rng.random(3_000) < 0.4 + 0.4 * strict, "Female", "Male")
    table["action_taken"] = np.where(rng.random(3_000) < 0.8 - 0.4 * strict, "1", "3")
    found = Audit(table).findings()
    assert (
        next(cell.gap.raw for cell in found.whole_table_results if cell.category == "Female") < -0.08
        and not found.findings
    )

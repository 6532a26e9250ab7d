"""The question: its checks, its defaults, and what must not change its answers."""

import numpy as np
import pandas as pd
import pytest
from made_up import QUESTION, applicants, audit, read, results

from fairaudit import Audit, InputError


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outcome": "hird"}, "no column “hird”.*“hired”"),
        ({"favourable": ["maybe"]}, "“maybe” is not a value of column “hired”"),
        ({"favourable": []}, "which values of “hired” are favourable"),
        ({"favourable": ["yes", "no"]}, "Every compared row has a favourable outcome"),
        ({"sensitive": "hired"}, "“hired” cannot be both"),
        ({"sensitive": []}, "at least one sensitive column"),
        ({"context": ["sex"]}, "“sex” cannot be both a sensitive column and context"),
        ({"protected": ["X"]}, "“X” is not a value of “sex”"),
        ({"protected": ["F", "M"]}, "reference class is empty"),
        ({"reference": ["F"]}, "“F” is in both"),
        ({"sensitive": "score", "protected": None}, "Give it a cut-off"),
        ({"where": {"sex": ["F"]}}, "only one category"),
        ({"where": {"department": ["law"]}}, "“law” is not a value"),
        ({"favourable": None, "cutoff": 3}, "does not hold numbers"),
        ({"bins": {"score": ["high"]}}, "“high” for “score” is not a number"),
        ({"count": "department"}, "whole numbers of people, but row 2"),
        ({"truth": "department"}, "values of the true outcome"),
        ({"depth": 9}, "`depth` must be a whole number from 0 to 4"),
        ({"neighbors": 9}, "no option “neighbors”"),
    ],
)
def test_a_bad_question_names_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        audit(applicants(), **changes)


def test_an_empty_table_and_too_much_context_are_refused():
    with pytest.raises(InputError, match="no rows"):
        audit(applicants().head(0))
    wide = applicants().join(pd.DataFrame(np.random.default_rng(0).integers(5, size=(360, 51))))
    with pytest.raises(InputError, match="more than 50 variables"):
        audit(wide, context=[*range(51)])


def test_without_context_the_gap_is_the_raw_one():
    one = audit(applicants(bias=1), context=[])
    assert one.overview().gap.estimate == pytest.approx(one.overview().gap.raw)
    assert one.scores()["D"].mean() == pytest.approx(one.overview().gap.raw)
    assert one.groups()[0].conditions == {"sex": "F"}


@pytest.mark.parametrize("rows", [120, 900])
@pytest.mark.slow
def test_shuffling_rows_or_columns_changes_no_result(rows):
    table = applicants(rows, bias=1.2)
    table.loc[::11, "score"] = None
    one, other = audit(table), audit(table.sample(frac=1, random_state=1).iloc[:, ::-1])
    assert results(one) == results(other)
    pd.testing.assert_frame_equal(one.scores(), other.scores().sort_index(), check_exact=True)
    changed = [sorted(map(str, table.loc[a.repair().changes.index].to_numpy().tolist())) for a in (one, other)]
    assert changed[0] == changed[1] != []


def test_any_index_and_dtypes_work_and_the_table_is_never_modified():
    plain = applicants(bias=1.5)
    table = plain.astype({"sex": "category", "hired": "category", "score": "Int64", "department": object})
    table.index = pd.MultiIndex.from_arrays([np.arange(360) // 2, ["x"] * 360])
    copy, one = table.copy(), audit(table)
    assert results(one) == results(audit(plain))
    assert one.scores().index.equals(table.index[table["sex"] == "F"])
    repaired = one.repair()
    assert (
        repaired.table.dtypes.equals(table.dtypes)
        and (repaired.table != table).sum().sum() == len(repaired.changes) > 0
    )
    pd.testing.assert_frame_equal(table, copy)


def test_editing_a_table_or_a_result_afterwards_changes_nothing():
    table = applicants(bias=1.5)
    one, expected = audit(table), audit(table.copy()).repair().table
    table.loc[:, "hired"] = "no"
    repaired = one.repair().table
    repaired.loc[:, "score"] = 0
    pd.testing.assert_frame_equal(one.repair().table, expected)


def test_the_default_context_leaves_columns_out_with_a_reason():
    rng, table = np.random.default_rng(0), applicants()
    refused = table["hired"] == "no"
    extra = {
        "applicant_id": (rng.permutation(10_000)[:360], "identifier"),
        "email": ([f"p{i}@example.org" for i in range(360)], "identifier"),
        "remarks": ([f"spoke to this person on day {i}" for i in range(360)], "free text"),
        "title": (np.where(table["sex"] == "F", rng.choice(["Ms", "Mrs"], 360), "Mr"), "gives away who"),
        "reason": (np.where(refused, [f"r{i}" for i in range(360)], None), "fixes the outcome"),
        "points": (rng.random(360) - refused, "fixes the outcome"),
        "unit": (table["department"].str.upper() + "!", "same as “department”"),
    }
    one = audit(table.assign(salary=rng.integers(20_000, 90_000, 360), **{k: cells for k, (cells, _) in extra.items()}))
    assert one.context == ["score", "department", "salary"]
    assert all(reason in one.excluded[name] for name, (_, reason) in extra.items())


def test_a_numeric_sensitive_column_with_a_cut_off():
    table = applicants().assign(age=np.random.default_rng(0).integers(20, 65, 360))
    one = audit(table, sensitive="age", bins={"age": [40]}, protected="40 and over")
    assert one.scores().index.equals(table.index[table["age"] >= 40])


@pytest.mark.parametrize(
    ("options", "favoured"),
    [
        ({"cutoff": 60}, "score >= 60"),
        ({"cutoff": 60, "direction": "below"}, "score < 60"),
        ({"cutoff": "median"}, "score > score.median()"),
    ],
)
def test_a_numeric_outcome_with_a_cut_off(options, favoured):
    table = applicants()
    gap = audit(table, outcome="score", favourable=None, context=[], **options).overview().gap
    assert gap.rate == table.eval(favoured)[table["sex"] == "F"].mean()


def test_outcomes_left_out_are_counted_and_others_are_pointed_out():
    table = applicants()
    table.loc[:19, "hired"] = "withdrawn"
    one = audit(table, leave_out=["withdrawn"])
    assert one.left_out == {"“hired” is “withdrawn”": 20} and results(one) == results(audit(table.iloc[20:]))
    assert any("“withdrawn” count as unfavourable" in note for note in audit(table, leave_out=[]).notes)


def test_a_count_column_equals_repeating_the_rows():
    table = applicants(bias=1.5).drop(columns="score")
    counted = audit(table.value_counts().rename("n").reset_index(), count="n")
    assert results(counted)[:5] == results(audit(table))[:5]
    repaired = counted.repair()
    assert repaired.table["n"].sum() == 360
    assert (
        repaired.table.query("hired == 'yes'")["n"].sum() - (table["hired"] == "yes").sum()
        == repaired.changes["people"].sum()
    )
    assert repaired.changes["people"].sum() == len(audit(table).repair().changes) > 0


def test_ids_are_listed_and_repeats_are_clusters():
    table = applicants(bias=1.5).assign(person=[f"{i % 350:04}" for i in range(360)])
    one = audit(table, id_column="person")
    assert one.repair().changes["id"].equals(table.loc[one.repair().changes.index, "person"].rename("id"))
    assert any("“person” are taken to belong together (350 clusters)" in note for note in one.notes)


def test_a_year_filters_a_date_column():
    table = applicants().assign(day=pd.date_range("2023-07-01", periods=360).strftime("%d/%m/%Y"))
    assert audit(table, where={"day": 2023}).left_out == {"rows outside the filter on “day”": 176}


def test_none_and_na_are_text_in_a_text_column():
    text = applicants().replace({"care": "None", "tech": "NA"}).to_csv(index=False)
    assert audit(read(text))._analysis.study.context[0].labels == ("NA", "None", "sales")


def test_edited_bins_and_rare_categories():
    towns = np.r_[["big"] * 3_000, [f"t{i % 1_500}" for i in range(3_000)]]
    one = Audit(applicants(6_000).assign(town=towns), **QUESTION, bins={"score": [50, 70]})
    _, score, town = one._analysis.study.context
    assert score.labels == ("under 50", "50 to 69", "70 and over")
    assert len(town.labels) == 13 and any("1,489 rarest are merged" in note for note in one.notes)

"""Joining and stacking."""

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, columns_of, read

from fairaudit import InputError, join, stack
from fairaudit.cli import main

TABLE = applicants(300, bias=1).assign(id=lambda t: [f"{row:04}" for row in t.index])
DECISIONS, SEXES = TABLE.drop(columns="sex"), TABLE[["id", "sex"]].sample(frac=1, random_state=0)


def test_every_left_row_is_kept_once_and_both_sides_are_accounted_for():
    strangers = pd.DataFrame({"id": ["9001", "9002", ""], "sex": "F"})
    right = pd.concat([SEXES[SEXES["id"] >= "0020"], strangers, SEXES[SEXES["id"] == "0100"]])
    joined = join(DECISIONS, right, on="ID")
    assert joined["sex"].fillna("").tolist() == [""] * 20 + TABLE["sex"][20:].tolist()
    one = audit(joined)
    assert one.left_out == {"unknown “sex”": 20}
    for told in ("280 of 300 rows", "20 rows found no match", "3 rows of", "only repeated another"):
        assert told in " ".join(one.notes)


def test_a_placeholder_is_nobodys_id():
    left, right = (side.replace({"id": {"0001": "N/A", "0002": "-"}}) for side in (DECISIONS, SEXES))
    assert join(left, right, on="id")["sex"].isna().sum() == 2


def test_parts_that_overlap_are_doubted():
    assert audit(stack({"first": TABLE[:200], "second": TABLE[100:]})).concerns[0].rows == 100


def test_an_id_with_different_rows_is_refused():
    with pytest.raises(InputError, match="“0007”"):
        join(DECISIONS, pd.concat([SEXES, pd.DataFrame({"id": ["0007"], "sex": "X"})]), on="id")


@pytest.mark.parametrize(
    "respell", [lambda ids: ids.astype(int), lambda ids: ids.astype(float), lambda ids: ids.str[1:]]
)
def test_ids_that_are_written_differently_are_a_question(respell):
    right = SEXES.assign(id=respell(SEXES["id"]))
    with pytest.raises(InputError, match="write an ID differently"):
        join(DECISIONS, right, on="id")
    assert join(DECISIONS, right, on="id", loose_ids=True)["sex"].equals(TABLE["sex"])
    with pytest.raises(InputError, match="No ID"):
        join(DECISIONS, right, on="id", loose_ids=False)


def test_each_file_is_read_in_its_own_conventions():
    english, german = (
        read("id,pay,day\n1,1.250,01/13/2024\n2,2.5,02/03/2024\n"),
        read("id;pay;day\n1;1.250;13.01.2024\n2;2,5;02.03.2024\n"),
    )
    joined, stacked = columns_of(join(english, german, on="id")), columns_of(stack({"en": english, "de": german}))
    assert [joined[name].values().tolist() for name in ("pay", "pay (2)")] == [[1.25, 2.5], [1250, 2.5]]
    assert stacked["pay"].values().tolist() == [1.25, 2.5, 1250, 2.5]
    assert [stacked["day"].label(code) for code in stacked["day"].codes] == [
        "2024-01-13",
        "2024-02-03",
        "2024-01-13",
        "2024-03-02",
    ]


def test_a_stack_takes_columns_in_any_order_and_refuses_another_layout():
    parts = {2025: TABLE[:100], 2026: TABLE[100:].iloc[:, ::-1].rename(columns=str.upper)}
    pd.testing.assert_frame_equal(stack(parts, name="year"), TABLE.assign(year=np.repeat(["2025", "2026"], [100, 200])))
    with pytest.raises(InputError, match="lacks “sex” and has “gender”"):
        stack({"a": TABLE, "b": TABLE.rename(columns={"sex": "gender"})})


@pytest.mark.slow
def test_the_command_stacks_sheets_and_files_and_finds_the_id_to_join_by(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, part in {
            "Q1": DECISIONS[:100],
            "Q2": DECISIONS[100:200],
            "Self-ID": SEXES.rename(columns={"id": "Nr"}),
        }.items():
            part.to_excel(book, sheet_name=name, index=False)
    DECISIONS[200:].to_csv(tmp_path / "Q3.csv", index=False, sep=";")
    files = ["run", str(tmp_path / "a.xlsx"), "--stack", str(tmp_path / "Q3.csv"), "--out", str(tmp_path / "o")]
    question = ["--outcome", "hired", "--favourable", "yes", "--sensitive", "sex", "--protected", "F"]
    assert main([*files, *question, "--stack-sheet", "Q1", "--stack-sheet", "Q2", "--right-sheet", "Self-ID"]) == 0
    first = (tmp_path / "o" / "scores.csv").read_text()
    assert pd.read_csv(tmp_path / "o" / "repaired.csv")["sex"].equals(TABLE["sex"])
    assert main([*files, "--settings", str(tmp_path / "o" / "settings.json")]) == 0
    assert (tmp_path / "o" / "scores.csv").read_text() == first

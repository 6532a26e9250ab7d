"""No silent wrong figure, and no needless question."""

import io
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up import applicants, audit, handed_in, read, sections_of, tables_of

from fairaudit import Audit, InputError, join, stack
from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.notes import NoteTemplate
from fairaudit.experiments.payroll import simulate_payroll
from fairaudit.propose.data_checks.sensitivity import SensitivityAnalysis
from fairaudit.propose.interpretation import Interpretation, interpreted_values
from fairaudit.spec.reading import CombiningOptions
from fairaudit.tables.combine import join_on_detected_key
from fairaudit.tables.dataset import Dataset

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from validation import rewritings

HIRING = applicants(900, bias=1)
WOMEN = HIRING["sex"] == "F"
PAYROLL = (
    simulate_payroll(700, seed=0).query("FTE == 1")[["Sex", "Grade", "Department", "Salary"]].reset_index(drop=True)
)
OF_HIRING = {
    "outcome": "hired",
    "favourable": "yes",
    "sensitive": "sex",
    "protected": "F",
    "context": ["score", "department"],
}
OF_PAY = {
    "outcome": "Salary",
    "better": "higher",
    "sensitive": "Sex",
    "protected": "Female",
    "context": ["Grade", "Department"],
}


def questions(one):
    return [concern for concern in one.concerns if concern.is_about_data_error]


def gap(one):
    return one._analysis.gap()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("rewriting", "clean"),
    [(one, rewritings.Case(HIRING, OF_HIRING)) for one in rewritings.OF_DECISIONS]
    + [(one, rewritings.Case(PAYROLL, OF_PAY)) for one in rewritings.OF_AMOUNTS],
)
@pytest.mark.slow
def test_a_rewritten_table_is_read_right_or_one_of_the_answers_is(rewriting, clean, seed):
    case = rewriting(clean, np.random.default_rng(seed))
    truth = gap(Audit(clean.table, **clean.question) if case.clean is None else Audit(case.clean, **case.question))
    one = Audit(case.table, **case.question)
    asked = [concern for concern in questions(one) if concern.column == case.cause]
    answered = [Audit(case.table, **case.question | way.options) for concern in asked for way in concern.answers]
    assert min(abs(gap(some).estimate - truth.estimate) for some in [one, *answered]) <= truth.standard_error
    assert not any(concern.options for concern in asked)


def test_a_value_is_asked_about_only_where_the_answer_turns_on_it():
    refused = HIRING.index[WOMEN & (HIRING["hired"] == "no")]
    few, many = (
        audit(HIRING.assign(hired=HIRING["hired"].mask(HIRING.index.isin(refused[:n]), "Z9"))) for n in (2, 150)
    )
    assert not questions(few) and any("“Z9”" in note and "No finding turns" in note for note in few.notes)
    (asked,) = questions(many)
    for way in asked.answers:
        answered = Audit(many._analysis.table_columns.table, **OF_HIRING | way.options)
        assert way.gap == pytest.approx(gap(answered).estimate, abs=0.02) and not questions(answered)


def test_an_answer_that_doubles_the_gap_is_weighed_so_though_it_doubles_the_spread_too():
    table = PAYROLL.assign(Salary=PAYROLL["Salary"] * np.where(PAYROLL["Sex"] == "Female", 0.9, 1))
    study = Audit(table.assign(Squared=table["Salary"] ** 2), **OF_PAY)._analysis.study
    squared = Concern("Salary", (), answers=(AnswerOption(NoteTemplate.MENDED(), {"outcome": "Squared"}),))
    _, move = SensitivityAnalysis(study, has_named_classes=True).measure_effect_of_concern(squared)
    fit = smf.ols("np.log(Salary) ~ Sex + C(Grade) + Department", table).fit(cov_type="HC0")
    assert move == pytest.approx(abs(fit.tvalues["Sex[T.Male]"]), rel=0.15)


def test_every_row_is_accounted_for_and_can_be_moved():
    table = HIRING.assign(hired=HIRING["hired"].mask(HIRING.index % 9 == 0, "pending").mask(HIRING.index % 50 == 1))
    table["sex"] = table["sex"].mask(table.index % 30 == 0, "declined")
    items = interpreted_values(audit(table)._analysis.study)
    assert all(sum(item.row_count for item in items if item.column == name) == len(table) for name in ("hired", "sex"))
    assert {item.value: item.interpretation for item in items}.items() >= {
        "pending": Interpretation.UNDECIDED,
        "declined": Interpretation.UNKNOWN,
    }.items()
    for item in (item for item in items if item.value in ("pending", "declined", "(blank)")):
        for place, options in item.options_by_interpretation.items():
            moved = interpreted_values(audit(table, **options)._analysis.study)
            assert next(one.interpretation for one in moved if one.value == item.value) == place


def test_means_wait_for_the_factors_and_are_then_those_of_one_currency():
    abroad = PAYROLL.index % 3 == 0
    table = PAYROLL.assign(Salary=PAYROLL["Salary"] * np.where(abroad, 10, 1), Money=np.where(abroad, "SEK", "EUR"))
    waiting, told, clean = (
        Audit(table, **OF_PAY),
        Audit(table, **OF_PAY, factors={"SEK": 0.1}),
        Audit(PAYROLL, **OF_PAY),
    )
    assert gap(waiting).estimate == pytest.approx(gap(clean).estimate, abs=0.003) and np.isnan(waiting.repair().cost)
    assert "Amounts by Sex" not in tables_of(handed_in(waiting._analysis)["report"])
    with pytest.raises(InputError, match="--factor"):
        handed_in(waiting._analysis, pay_report="EU")
    assert gap(told).rate == pytest.approx(gap(clean).rate) and told.repair().cost == pytest.approx(
        clean.repair().cost, rel=0.15
    )


def test_hours_may_be_in_two_columns():
    hourly, share = PAYROLL.index % 2 == 0, np.where(PAYROLL.index % 5 == 0, 0.5, 1)
    table = PAYROLL.assign(
        Salary=PAYROLL["Salary"] * share,
        Hours=np.where(hourly, 40 * share, np.nan),
        FTE=np.where(hourly, np.nan, share),
    )
    assert gap(Audit(table, **OF_PAY, per="Hours", per_else="FTE")).rate == pytest.approx(
        gap(Audit(PAYROLL, **OF_PAY)).rate
    )


def test_a_workbooks_durations_are_hours():
    book = openpyxl.Workbook()
    for row in [
        ("Who", "Hours"),
        ("a", pd.Timedelta("65h6min").to_pytimedelta()),
        ("b", pd.Timedelta("7h30min").to_pytimedelta()),
    ]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    assert read(content.getvalue(), "a.xlsx")["Hours"].tolist() == ["65:06:00", "7:30:00"]


def test_each_employing_entity_has_its_own_figures():
    table = PAYROLL.assign(Firm=np.where(PAYROLL.index % 2, "North Ltd", "South Ltd"))
    analysis = Audit(table, **OF_PAY)._analysis
    sections = sections_of(handed_in(analysis, pay_report="GB", entity="Firm", smallest_cell=1)["pay-gap-gb"])
    for number, (_, staff) in enumerate(table.groupby("Firm"), start=1):
        means = staff.groupby("Sex")["Salary"].mean()
        gaps = next(block for block in sections[f"Employer {number}"] if str(getattr(block, "name", "")) == "Gaps")
        assert gaps.as_unrounded_frame()["Mean gap"][0] == pytest.approx(1 - means["Female"] / means["Male"])


def test_one_tick_of_several_is_set_against_the_largest_other():
    race = pd.Series(np.array(["White", "Black", "White", "Asian"])[HIRING.index % 4])
    ticked = pd.concat([HIRING.drop(columns="sex"), pd.get_dummies(race, dtype=int)], axis=1)
    one = audit(ticked, sensitive="Black", protected="1")
    assert one.context == ["score", "department"] and gap(one).reference_size == (race == "White").sum()


def test_a_web_page_under_a_workbooks_name_is_its_table():
    table = HIRING.head(40).assign(code="007").astype(str)
    assert read(f"<html><body><table><tr><td>Logo</td></tr></table>{table.to_html(index=False)}", "a.xls").equals(table)


def joined_by_default(left, right):
    return join_on_detected_key(Dataset.from_frame(left), Dataset.from_frame(right), CombiningOptions()).table


def test_a_row_counter_and_a_date_are_no_keys():
    left = HIRING.assign(
        No=HIRING.index + 1, Ref=[f"E{n}" for n in HIRING.index], Born=pd.date_range("1980", periods=900)
    )
    right = left[["Ref", "sex"]][::-1].assign(No=HIRING.index + 1).rename(columns={"Ref": "Person"})
    assert joined_by_default(left.drop(columns="sex"), right)["sex"].equals(HIRING["sex"])
    for other in (right.drop(columns="Person"), left[["Born", "sex"]]):
        with pytest.raises(InputError, match="--on"):
            joined_by_default(left.drop(columns="sex"), other)


def test_where_two_keys_fit_it_asks():
    ids = [f"E{n}" for n in HIRING.index]
    with pytest.raises(InputError, match="match different rows") as refusal:
        joined_by_default(HIRING.assign(Person=ids, Manager=ids[::-1]), pd.DataFrame({"ID": ids, "race": "A"}))
    assert {remedy["on"] for remedy in refusal.value.remedies} == {"Person", "Manager"}


@pytest.mark.parametrize(("which", "answer"), [("first", "F"), ("last", "M"), ("unknown", "?")])
def test_somebody_who_answered_twice(which, answer):
    left, right = pd.DataFrame({"id": [1, 2]}), pd.DataFrame({"id": [1, 2, 1], "sex": ["F", "M", "M"]})
    assert join(left, right, "id", repeated_ids=which)["sex"].fillna("?").tolist() == [answer, "M"]


def test_a_further_column_does_not_stop_a_stack_but_a_renamed_one_does():
    assert stack({"a": HIRING, "b": HIRING.assign(source="web")})["source"].isna().sum() == len(HIRING)
    with pytest.raises(InputError, match="not laid out"):
        stack({"a": HIRING, "b": HIRING.rename(columns={"sex": "gender"})})


def test_a_stage_is_audited_on_its_own_rows():
    reached = np.random.default_rng(0).integers(1, 4, 400)
    rows = [
        (f"C{n}", "FM"[n % 2], stage) for n, last in enumerate(reached) for stage in ["Applied", "Test", "Hired"][:last]
    ]
    table = pd.DataFrame(rows, columns=["id", "sex", "hired"])
    study = (
        audit(table, favourable="Hired", stages=["Applied", "Test", "Hired"])._analysis.analysis_of_stage("Hired").study
    )
    assert set(table["hired"][study.positions]) == {"Test"} and study.size == (reached > 1).sum()


def test_a_cell_past_the_limit_is_refused_by_name():
    with pytest.raises(InputError, match="100,000 characters"):
        audit(
            HIRING.assign(department=HIRING["department"].mask(HIRING.index == 0, "x" * 100_000)), by="department"
        ).overview()


def test_the_question_that_turns_a_gap_round_is_the_one_on_page_one():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Sex": rng.choice(["Female", "Male"], 900),
            "Grade": rng.choice(["A", "B"], 900),
            "Years": rng.integers(20, size=900),
        }
    )
    pay = 40_000 + 15_000 * (table["Grade"] == "B") + 400 * table["Years"] + rng.normal(0, 3_000, 900)
    table["Salary"] = (pay * np.where(table["Sex"] == "Female", 0.94, 1)).round()
    table.loc[table.index[table["Sex"] == "Female"][:25], "Salary"] = 999_999  # so that some rows look like repeats too
    first, *others = (one for one in Audit(table, "Salary").concerns if one.answers)
    gaps = [way.gap for way in first.answers]
    assert first.column == "Salary" and others and min(gaps) < 0 < max(gaps)

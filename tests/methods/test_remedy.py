"""Raises: only up, enough and no more, within a budget, and written as the source is."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from made_up import applicants, audit, csv_bytes, read

from fairaudit import Audit, InputError, read_table, stack
from fairaudit.experiments.payroll import simulate_payroll

FAIR = simulate_payroll(900, seed=0, pay_cut=0)
WOMAN = FAIR["Sex"] == "Female"
PART_TIME = FAIR.assign(Salary=(FAIR["Salary"] * np.where(WOMAN, 0.94, 1)).round().astype(int))
TABLE = PART_TIME.assign(Salary=(PART_TIME["Salary"] / FAIR["FTE"]).round().astype(int)).drop(columns="FTE")


def pay(table=TABLE, **options):
    return Audit(table, "Salary", sensitive="Sex", protected="Female", better="higher", **options)


@pytest.fixture(scope="module")
def one():
    return pay()


def test_raises_close_the_gap_in_every_grade_and_touch_nothing_else(one):
    repaired = one.repair()
    change = repaired.table["Salary"] - TABLE["Salary"]
    assert change.min() == 0 and not change[~WOMAN].any() and change.sum() == repaired.cost
    assert change[change > 0].to_dict() == repaired.changes["change"].to_dict() and change.dtype.kind == "i"
    assert (repaired.changes["new"] <= repaired.changes["comparable others get"] * 1.005).all()
    pd.testing.assert_frame_equal(repaired.table.drop(columns="Salary"), TABLE.drop(columns="Salary"))
    review = one.review(repaired)
    assert abs(review.after.gap.estimate) < 0.004 and not review.groups_after and not review.setbacks
    lifts = np.log(repaired.table["Salary"] / TABLE["Salary"])[WOMAN].groupby(TABLE["Grade"]).agg(["mean", "size"])
    assert lifts["mean"][lifts["size"] > 40].between(0.04, 0.08).all()


def test_a_budget_is_spent_and_not_passed_on_those_furthest_behind(one):
    whole = one.repair()
    part = one.repair(budget=whole.cost / 3)
    assert 0.999 * whole.cost / 3 <= part.cost <= whole.cost / 3 and "budget ran out" in " ".join(part.notes)
    behind = 1 - whole.changes["old"] / whole.changes["comparable others get"]
    assert behind[part.changes.index].mean() > behind.drop(part.changes.index).mean()
    assert one.review(part).after.gap.estimate == pytest.approx(2 / 3 * one.overview().gap.estimate, abs=0.006)
    assert one.repair(budget=0).changed == 0 and one.repair(budget=1e9).cost == whole.cost
    assert np.all(np.diff([(price.cost, price.gap) for price in whole.raise_cost_curve], axis=0) > 0)


def test_fair_pay_gets_no_raise_and_a_cut_in_one_department_is_mended_there():
    assert pay(FAIR, per="FTE").repair().changed == 0
    table = simulate_payroll()
    changes = pay(table, per="FTE").repair().changes
    assert changes["change"][table["Department"] == "Sales"].sum() > 0.85 * changes["change"].sum()


def test_part_time_gets_a_column_of_its_own_and_its_share_of_the_raise(one):
    part_time = pay(PART_TIME, per="FTE")
    repaired = part_time.repair()
    pd.testing.assert_frame_equal(repaired.table.iloc[:, :-1], PART_TIME)
    full = one.repair().table["Salary"] - TABLE["Salary"]
    assert repaired.table["Salary raise"].sum() == pytest.approx((full * FAIR["FTE"]).sum(), rel=0.03)
    assert abs(part_time.review(repaired).after.gap.estimate) < 0.004


def german(value):
    return f"{value:,.2f} €".translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize("spell", ["${:,.2f}".format, german, lambda value: f"CHF {value:,}".replace(",", "'"), str])
@pytest.mark.slow
def test_a_new_amount_is_written_as_the_old_one_was(one, spell):
    def written(table):
        return table.assign(Salary=table["Salary"].map(spell)).to_csv(index=False, sep=";")

    repaired = pay(read(written(TABLE))).repair()
    assert csv_bytes(repaired.table).decode("utf-8-sig") == written(one.repair().table)


def test_each_kind_of_outcome_has_its_own_repairs(one):
    for options in ({"method": "reweigh"}, {"share": 0.1}):
        with pytest.raises(InputError, match="by raises"):
            one.repair(**options)
    with pytest.raises(InputError, match="not to a decision"):
        audit(applicants()).repair(budget=5)


def test_a_rate_that_its_sheet_shows_in_percent_is_exported_so(tmp_path):
    rates = TABLE.assign(Salary=(4_000 / TABLE["Salary"]).round(4))
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as writer:
        rates.to_excel(writer, index=False)
        writer.sheets["Sheet1"].set_column(5, 5, 9, writer.book.add_format({"num_format": "0.00%"}))
    one = Audit(read_table(tmp_path / "a.xlsx"), "Salary", sensitive="Sex", protected="Female", better="lower")
    (repaired := one.repair()).write(tmp_path / "b.xlsx")
    column = openpyxl.load_workbook(tmp_path / "b.xlsx").active["F"][1:]
    assert all(cell.number_format.endswith("%") for cell in column) and repaired.changed
    assert sum(cell.value for cell in column) == pytest.approx(rates["Salary"].sum() - repaired.cost)


def test_the_cost_has_a_range_its_units_and_back_pay():
    repaired = pay(by="Department").repair(back_pay=18)
    costing, by_hand = repaired.cost_details, repaired.changes["change"].groupby(TABLE["Department"]).sum()
    assert {one.unit: one.cost for one in costing.by_unit} == by_hand.to_dict()
    assert costing.low < (TABLE["Salary"][WOMAN] * (1 / 0.94 - 1)).sum() < costing.high < 1.5 * repaired.cost
    owed = costing.back_pay.by_row["back pay"]
    assert owed.to_dict() == pytest.approx((1.5 * repaired.changes["change"]).to_dict())
    assert costing.back_pay.cost == 1.5 * repaired.cost and costing.back_pay.high == pytest.approx(1.5 * costing.high)


def test_only_the_latest_period_is_priced(one):
    repaired = pay(stack({"2024": TABLE, "2025": TABLE}, name="Year")).repair()
    assert repaired.changes.index.min() >= len(TABLE) and repaired.cost == pytest.approx(one.repair().cost, rel=0.1)


@pytest.mark.parametrize("biased", ["2024", "2025"])
@pytest.mark.slow
def test_back_pay_is_for_the_periods_that_had_a_gap(biased):
    fair = TABLE.assign(Salary=(TABLE["Salary"] / np.where(WOMAN, 0.94, 1)).round().astype(int))
    years = stack({year: TABLE if year == biased else fair for year in ("2024", "2025")}, name="Year")
    one, owed = Audit(years, "Salary", sensitive="Sex"), (fair["Salary"] - TABLE["Salary"]).sum()
    repaired = one.repair(back_pay=24)
    assert repaired.cost_details.back_pay.cost == pytest.approx(owed, rel=0.2)
    assert repaired.cost == (pytest.approx(owed, rel=0.2) if biased == "2025" else 0)
    assert one.repair(back_pay=6).cost_details.back_pay.cost == repaired.cost / 2


@pytest.mark.slow
def test_raises_are_judged_in_their_own_period():
    analysis = Audit(stack({"2024": TABLE, "2025": TABLE}, name="Year"), "Salary", sensitive="Sex")._analysis
    assert not analysis.review_repair().findings_after
    repaired = analysis.repair().dataset.to_frame()
    assert not Audit(repaired, "Salary", sensitive="Sex").repair().changed


def test_somebody_on_half_the_pay_is_listed_and_not_raised():
    table, her = TABLE.copy(), WOMAN.idxmax()
    table.loc[her, "Salary"] //= 2
    repaired = pay(table).repair()
    assert list(repaired.cost_details.to_check.index) == [her] and her not in repaired.changes.index


def test_a_budget_raises_nobody_where_no_gap_is_established():
    assert pay(FAIR, per="FTE").repair(budget=100_000).changed == 0


def test_the_banks_remedy_leaves_out_the_later_salary(real_file):
    one = Audit(
        read_table(real_file("harris_bank.csv")), "Bsal", None, "Sex", "Female", better="higher", doubtful="Sal77"
    )
    repaired = one.repair()  # least squares alone gives 47,290
    assert (
        repaired.cost == pytest.approx(one._analysis.findings(["Sal77"])[0].gap.missing, rel=0.05)
        and repaired.cost_details.low < 47_290 < repaired.cost_details.high
    )

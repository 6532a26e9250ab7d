"""Gaps over time, against planted truth and the audit of each period alone."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, document_of, sections_of

from fairaudit import Audit, InputError, stack
from fairaudit.dashboard.opening import append_to_previous_audit_as_period, open_table
from fairaudit.engine.workspace import Workspace
from fairaudit.experiments.payroll import simulate_payroll
from fairaudit.methods.process.chronology import in_chronological_order
from fairaudit.report.blocks import Table
from fairaudit.report.parts.trend import trend_callout
from fairaudit.tables.combine import Upload


def two_departments(share, gap_in_care, seed, rows=4_000):
    """Women are held back in care alone, where this `share` of all people apply."""
    rng = np.random.default_rng(seed)
    woman, care = rng.random(rows) < 0.5, rng.random(rows) < share
    hired = rng.random(rows) < 0.6 + gap_in_care * woman * care
    return pd.DataFrame(
        {
            "sex": np.where(woman, "F", "M"),
            "department": np.where(care, "care", "tech"),
            "hired": np.where(hired, "yes", "no"),
        }
    )


@pytest.mark.slow
def test_each_period_has_the_gap_of_its_own_audit_and_the_change_is_named():
    parts = {f"Q{quarter} 2025": applicants(1_200, 1.0 * (quarter > 2), seed=quarter) for quarter in (3, 1, 4, 2)}
    trend = audit(stack(parts, "When")).trend()
    assert [one.name for one in trend] == sorted(parts)
    for period in trend:
        alone = audit(parts[period.name]).overview().gap
        assert (
            period.gap.raw == pytest.approx(alone.raw)
            and abs(period.gap.estimate - alone.estimate) < alone.standard_error / 2
        )
        assert period.gap.standard_error == pytest.approx(alone.standard_error, rel=0.1)
    assert (trend.change.movement, trend.change.periods) == ("changed", ("Q3 2025", "Q4 2025"))


def test_more_people_where_the_gap_always_was_only_looks_like_a_change():
    trend = audit(stack({"2025": two_departments(0.2, -0.3, 2), "2026": two_departments(0.8, -0.3, 3)})).trend()
    assert trend[1].gap.high < trend[0].gap.low
    assert (trend.change.movement, trend.moved, trend.groups[0].persistence) == (
        "only the mix moved",
        "department",
        "persists",
    )


@pytest.mark.parametrize(("gaps", "persistence"), [((-0.3, 0), "gone"), ((0, -0.3), "new")])
def test_a_group_is_followed(gaps, persistence):
    table = stack({str(2025 + place): two_departments(0.3, gap, place) for place, gap in enumerate(gaps)})
    (group,) = audit(table).trend().groups
    assert (group.label, group.persistence) == ("sex = F and department = care", persistence)


@pytest.mark.slow
def test_one_period_significant_and_the_next_not_is_no_change():
    """The same bias in both. The second is too small to show it more than one time in three."""
    trends = [
        audit(stack({"2025": applicants(3_000, 0.5, seed), "2026": applicants(120, 0.5, 100 + seed)})).trend()
        for seed in range(8)
    ]
    split = [trend for trend in trends if trend[0].gap.high < 0 < trend[1].gap.high]
    assert len(split) >= 3 and sum(trend.change.movement == "changed" for trend in split) <= 1


@pytest.mark.parametrize(
    ("unit", "names"),
    [("year", ["2024", "2025"]), ("quarter", ["2024 Q4", "2025 Q1"]), ("month", ["2024-12", "2025-01", "2025-03"])],
)
def test_dates_are_cut_into_units_and_the_undated_are_counted(unit, names):
    table = applicants(400).assign(day=["31/12/2024", "01/01/2025", "31/03/2025", ""] * 100)
    trend = audit(table, period="day", period_unit=unit, context=[]).trend()
    assert [one.name for one in trend] == names and trend.undated == 100
    assert trend[0].gap.size == (table["sex"][::4] == "F").sum()


def test_pay_over_time_is_in_percent():
    table = stack({"2025": simulate_payroll(900, 1, pay_cut=0), "2026": simulate_payroll(900, 2, pay_cut=0)}).drop(
        columns=["Employee", "Bonus"]
    )
    table["Salary"] = table["Salary"] * np.where((table["Part"] == "2026") & (table["Sex"] == "Female"), 0.94, 1)
    change = (
        Audit(table, outcome="Salary", better="higher", per="FTE", sensitive="Sex", protected="Female").trend().change
    )
    assert change.movement == "changed" and change.low < -0.06 < change.high


def test_without_periods_it_says_so_and_the_report_has_no_such_section():
    one = audit(applicants().assign(born=pd.date_range("1990-01-01", periods=360, freq="5D")))
    with pytest.raises(InputError, match="`period`"):
        one.trend()
    assert not {"Stages", "Periods", "Cut-offs"} & set(sections_of(document_of(one._analysis)))


def test_a_period_of_a_few_people_is_left_out_and_costs_no_other_its_line():
    parts = {"2023": applicants(300), "2024": applicants(200, seed=1), "2025": applicants(6, seed=2)}
    blocks = sections_of(document_of(audit(stack(parts), context=[])._analysis))["Periods"]
    assert next(b for b in blocks if isinstance(b, Table)).as_text_frame()["Period"].tolist() == ["2023", "2024"]


def test_next_quarters_file_over_last_quarters_audit_leads_to_the_comparison():
    workspace = Workspace()
    for name, bias in (("spring.csv", 0), ("autumn.csv", 1.5)):
        open_table(
            workspace, Upload(name, applicants(900, bias, seed=len(name) + int(bias)).to_csv(index=False).encode())
        )
        workspace.confirm_question()
    assert workspace.view["comparable"]
    append_to_previous_audit_as_period(workspace)
    trend = workspace.analysis_of_selected_comparison().trend()
    assert [one.name for one in trend] == ["spring", "autumn"] and trend.change.movement == "changed"
    assert workspace.as_saved_audits([workspace.open_audit])[0].options["period"] == "Part"


@pytest.mark.parametrize(
    "labels",
    [
        "Q3 24|Q4 24|Q1 25",
        "3Q24|4Q24|1Q25",
        "Oct|Nov|Dec|Jan",
        "Q3|Q4|Q1",
        "Dec-24|Jan-25",
        "Spring 2024|Fall 2024|Spring 2025",
        "2024/25 Q3|2024/25 Q4|2025/26 Q1",
        "2024-11|2024-12|2025-01",
        "FY24 H2|FY25 H1",
        "Before|After",
        "Wave 9|Wave 10",
        "Fall 2023-24|Spring 2023-24|Summer 2023-24",
    ],
)
def test_names_put_periods_in_order_however_they_come(labels):
    for order in permutations(labels.split("|")):
        assert in_chronological_order(order, as_opened=False) == (labels.split("|"), True)


def test_an_order_that_names_do_not_settle_is_said_to_be_assumed_and_can_be_given():
    assert in_chronological_order(["Q4", "Q1"], as_opened=True) == (["Q4", "Q1"], False)
    unsure = ("Q3|Q4|Q1|Q2", "Jan|Feb|Nov", "Week 50|Week 51|Week 1", "Jan 15|Feb 01|Mar 10", "FY24 Oct|FY24 Jan")
    for labels in (*unsure, "Fall 2023|Winter 2023"):
        assert in_chronological_order(labels.split("|"), as_opened=False) == (labels.split("|"), False)
    table = stack({"Syksy": applicants(900, 1.5), "Kevät": applicants(900, 0, seed=1)})
    assumed, given = (audit(table, period="Part", period_order=order).trend() for order in ([], ["Kevät"]))
    assert (
        "--period-order" in str(trend_callout(audit(applicants())._analysis.study, assumed).lines[-1])
        and not given.order_assumed
    )
    assert given.change.estimate == pytest.approx(-assumed.change.estimate) and given.change.estimate < 0

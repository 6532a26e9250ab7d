"""An amount as the outcome, against statsmodels, brute force and planted truth."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up import columns_of, document_of, headline_text, pdf_pages, read

from fairaudit import Audit, InputError, read_table
from fairaudit.cli import main
from fairaudit.experiments.payroll import simulate_payroll
from fairaudit.propose.data_checks import all_data_concerns
from fairaudit.propose.draft import DraftOptions
from fairaudit.report.render.html import html_bytes

PAID = simulate_payroll(600, seed=1)
TABLE = PAID.assign(Salary=(PAID["Salary"] / PAID["FTE"]).round()).drop(columns=["FTE", "Bonus", "Employee"])
TABLE = TABLE.rename(columns={"Years of service": "Years"})
WOMAN = TABLE["Sex"] == "Female"
FORMULA = "I(1 * (Sex == 'Female')) + Department + Grade + Years"


def audit(table=TABLE, **options):
    return Audit(
        table, **{"outcome": "Salary", "better": "higher", "sensitive": "Sex", "protected": "Female"} | options
    )


def figures(one):
    gap = one.overview().gap
    return pytest.approx([gap.raw, gap.estimate, gap.low, gap.high], abs=2e-4)


@pytest.fixture(scope="module")
def plain():
    return audit()


def test_the_professors(real_file):
    table = read_table(real_file("professors.csv"))
    view, dollars = (audit(table, outcome="salary", scale=scale).overview() for scale in ("percent", "units"))
    women, men = view.amounts.protected, view.amounts.reference
    assert [round(x) for x in (women.mean, women.median, men.mean, men.median)] == [101_002, 103_750, 115_090, 108_043]
    term = view.regression.coefficients[0]
    assert (view.gap.raw, term.estimate, term.standard_error) == pytest.approx((-0.1224, -0.0456, 0.0224), abs=5e-5)
    assert -0.07 <= view.gap.estimate <= -0.035 and round(dollars.regression.estimate) == -4_783


def test_the_county(real_file):
    table = read_table(real_file("county_payroll.csv"))
    one = audit(table, outcome="Base_Salary", sensitive="Gender", protected="F", context=["Grade", "Department"])
    view = one.overview()
    assert (view.gap.size, view.gap.reference_size, round(view.gap.raw, 4)) == (4_362, 5_929, -0.0529)
    assert view.regression.coefficients[0].estimate == pytest.approx(-0.0164, abs=5e-5)
    # Nearly all of the regression's gap is between people of different departments. Within each pair, little is left.
    plain = pd.read_csv(real_file("county_payroll.csv")).fillna("")
    both = pd.DataFrame({"s": 1.0 * (plain["Gender"] == "F"), "y": np.log(plain["Base_Salary"])})
    within = both - both.groupby([plain["Grade"], plain["Department"]]).transform("mean")
    assert np.log1p(view.gap.theta) == pytest.approx(within["s"] @ within["y"] / (within["s"] @ within["s"]))
    assert not view.open_data_questions and view.regression_disagrees


@pytest.mark.parametrize("cluster", [None, "Team"])
@pytest.mark.parametrize(("scale", "left"), [("percent", "np.log(Salary)"), ("units", "Salary")])
@pytest.mark.slow
def test_the_regression_is_that_of_statsmodels(scale, left, cluster):
    table = TABLE.assign(Team=TABLE.index % 75)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": table["Team"]}} if cluster else {"cov_type": "HC1"}
    fit = smf.ols(f"{left} ~ {FORMULA}", table).fit(**errors)
    found = audit(table, scale=scale, cluster=cluster, context=["Department", "Grade", "Years"]).overview().regression
    (name,) = fit.params.filter(like="Sex").index
    expected = np.r_[fit.params[name], fit.conf_int().loc[name]]
    assert [found.estimate, found.low, found.high] == pytest.approx(
        np.expm1(expected) if scale == "percent" else expected
    )
    assert found.p_value == pytest.approx(fit.pvalues[name])
    assert found.coefficients[-1].estimate == pytest.approx(fit.params["Years"])


def test_the_explained_parts_are_gelbachs_and_add_up():
    view = audit(scale="units", context=["Department", "Grade"]).overview()
    fit = smf.ols("Salary ~ Sex + Department + Grade", TABLE).fit()
    terms = pd.DataFrame(fit.model.exog, columns=fit.params.index) * fit.params
    parts = (terms[WOMAN].mean() - terms[~WOMAN].mean()).groupby(lambda name: name.partition("[")[0]).sum()
    assert view.amounts.explained.variables == pytest.approx(parts[["Department", "Grade"]].to_dict(), rel=1e-4)
    for found in (view, audit().overview()):
        split = found.amounts.explained
        whole = sum(split.variables.values()) + split.extremes + split.together + found.gap.estimate
        assert whole == pytest.approx(found.gap.raw, rel=1e-5)


@pytest.mark.slow
def test_a_cut_in_one_department_is_found_and_measured():
    (group,) = audit(simulate_payroll(), per="FTE").groups()
    assert group.conditions == {"Sex": "Female", "Department": "Sales"} and group.low < -0.08 < group.high
    assert not audit(simulate_payroll(pay_cut=0), per="FTE").groups()


@pytest.mark.parametrize("scale", ["percent", "units"])
def test_d_is_the_own_amount_against_the_matched(scale):
    scores, plain = audit(scale=scale, context=["Department"]).scores(), np.log if scale == "percent" else np.asarray
    table = TABLE.assign(y=plain(TABLE["Salary"]))
    men, women = (table["Department"].map(table[side].groupby("Department")["y"].mean()) for side in (~WOMAN, WOMAN))
    back = np.expm1 if scale == "percent" else np.asarray
    assert scores["D"].to_numpy() == pytest.approx(back(table["y"] - men)[WOMAN])
    assert scores["D_bar"].to_numpy() == pytest.approx(-back(women - men)[WOMAN])


def test_the_chance_level_holds_fair_pay_and_not_unfair():
    fair = simulate_payroll(800, pay_cut=0)
    for factor, inside in ((1, True), (0.93, False)):
        table = fair.assign(Salary=fair["Salary"] * np.where(fair["Sex"] == "Female", factor, 1))
        mean = audit(table, per="FTE")._analysis.individual_scores().scores["D"].mean
        assert (mean.low <= mean.observed <= mean.high) == inside


def test_where_lower_is_better_a_higher_rate_is_the_harm():
    rng = np.random.default_rng(0)
    table = TABLE.drop(columns="Salary").assign(rate=(6 - TABLE["Years"] / 20 + rng.normal(0.3 * WOMAN, 0.3)).round(3))
    one = audit(table, outcome="rate", better="lower", scale="units")
    gap, repaired = one.overview().gap, one.repair()
    assert gap.verdict == "protected worse" and gap.low < 0.3 < gap.high and gap.shortfall > 0
    assert one.groups()[0].gap > 0 < one.scores()["D"].mean() and "higher rate than" in headline_text(one)
    assert (repaired.table["rate"] <= table["rate"]).all() and abs(one.review(repaired).after.gap.estimate) < 0.03


@pytest.mark.slow
def test_order_units_and_payrolls_own_forms_change_nothing(plain):
    share = np.where(TABLE.index % 4 == 0, 20, 40)
    rewritings = [
        (TABLE[::-1], {}),
        (TABLE.assign(Salary=TABLE["Salary"] / 12), {}),
        (read(TABLE.assign(Salary=TABLE["Salary"].map("£{:,.2f}".format)).to_csv(index=False)), {}),
        (
            TABLE.assign(Salary=TABLE["Salary"] - 100 * (share == 20), x=np.where(share == 20, 100, np.nan)),
            {"plus": "x"},
        ),
        (TABLE.assign(Salary=TABLE["Salary"] * share / 40, h=share), {"per": "h"}),
    ]
    for table, options in rewritings:
        assert figures(audit(table, **options)) == figures(plain).expected


@pytest.mark.slow
def test_counts_are_repeated_rows_and_weights_are_those_of_statsmodels():
    table = TABLE[:300].assign(n=1 + TABLE.index[:300] % 3)
    counted, times = audit(table, count="n"), table.pop("n")
    assert figures(counted) == figures(audit(table.loc[table.index.repeat(times)])).expected
    table["w"] = 1 + table.index % 4
    view, fit = audit(table, weight="w").overview(), smf.wls(f"np.log(Salary) ~ {FORMULA}", table, weights=table["w"])
    assert view.regression.estimate == pytest.approx(np.expm1(fit.fit().params.filter(like="Sex").item()))
    women, men = (np.average(part["Salary"], weights=part["w"]) for _, part in table.groupby("Sex"))
    assert view.gap.raw == pytest.approx(women / men - 1)


@pytest.mark.slow
def test_the_pay_of_a_few_is_withheld():
    table = TABLE.assign(
        Sex=TABLE["Sex"].mask(TABLE.index < 2, "X"), Salary=TABLE["Salary"].mask(TABLE.index < 2, 77_777)
    )
    result = audit(table, protected=["Female", "X"], by="Grade")._analysis
    assert [b"77,777" in html_bytes(document_of(result, smallest_cell=size)) for size in (1, 5)] == [True, False]


def settled(table, **options):
    """The audit once its one doubt about the data is mended as proposed."""
    (doubt,) = audit(table, **options).overview().open_data_questions
    return audit(table, **options | doubt.options)


@pytest.mark.slow
def test_hourly_rates_and_part_time_are_asked_about_and_mended(plain):
    hourly = TABLE.assign(Salary=TABLE["Salary"].mask(TABLE.index < 2, TABLE["Salary"] / 2_080))
    (doubt,) = all_data_concerns(audit(hourly)._analysis.study)
    assert not doubt.options and figures(audit(hourly, **doubt.answers[0].options)) == figures(plain).expected
    part_time = TABLE.assign(Salary=TABLE["Salary"] * PAID["FTE"], Deeltijd=PAID["FTE"])
    assert figures(settled(part_time)) == figures(plain).expected


def test_shares_and_percentages_in_one_column_of_hours_are_asked_about_and_mended(plain):
    table = TABLE.assign(
        Salary=TABLE["Salary"] * PAID["FTE"], FTE=PAID["FTE"].mask(TABLE.index < 40, 100 * PAID["FTE"])
    )
    assert figures(settled(table, per="FTE")) == figures(plain).expected


def test_a_small_payroll_is_no_table_of_counts():
    assert (
        not audit(TABLE.assign(Grade=TABLE["Grade"].str[1:].astype(int)).drop(columns="Years"))
        .overview()
        .open_data_questions
    )


def test_a_few_salaries_that_lie_close_together_make_the_size_no_surer_than_the_test():
    rng = np.random.default_rng(0)
    pay = np.r_[rng.normal(50_000, 200, 15), rng.normal(50_000, 8_000, 285)].round()
    table = pd.DataFrame({"sex": ["F"] * 15 + ["M"] * 285, "pay": pay})
    options = {"better": "higher", "scale": "units", "protected": "F", "context": []}
    gap = Audit(table, outcome="pay", sensitive="sex", **options).overview().gap
    welch = np.sqrt(pay[:15].var(ddof=1) / 15 + pay[15:].var(ddof=1) / 285)
    assert gap.standard_error > 2 * welch


def test_a_strict_pay_scale_has_no_gap_and_gets_no_raise():
    one = audit(TABLE.assign(Salary=TABLE.groupby("Grade")["Salary"].transform("max")), context=["Grade", "Department"])
    assert "disagrees" not in headline_text(one) and "0.000" not in headline_text(one)
    assert [note[:19] for note in one.repair(budget=1e4).notes] == ["Nothing was changed"]


def test_percentages_are_compared_in_points():
    rates = (5 + 0.5 * WOMAN + TABLE.index % 7 / 10).map("{:.2f}%".format)
    one = audit(TABLE.drop(columns="Salary").assign(rate=rates), outcome="rate", better="lower", context=[])
    assert re.search(r"0\.[45]\d points higher rate.* 5\.\d\d% and", headline_text(one))


@pytest.mark.slow
def test_nobody_is_left_out_without_a_question():
    zeros = TABLE.assign(Salary=TABLE["Salary"].mask(TABLE.index.isin(TABLE.index[TABLE["Sex"] == "Female"][:90]), 0))
    one = audit(zeros, scale="percent")
    (doubt,) = one.overview().open_data_questions
    assert (doubt.rows, one.left_out) == (90, {"“Salary” is 0 or less": 90}) and "Provisional" in headline_text(one)
    assert (
        not audit(zeros, **doubt.options).left_out
        and not audit(zeros, scale="percent", **doubt.dismissal).overview().open_data_questions
    )
    no_hours = audit(TABLE.assign(h=np.where(TABLE.index < 3, np.nan, 40)), per="h")
    assert [doubt.rows for doubt in all_data_concerns(no_hours._analysis.study)] == [3] == [*no_hours.left_out.values()]
    slip = audit(TABLE.assign(Salary=TABLE["Salary"].mask(TABLE.index == 7, 4_500_000)))
    assert [doubt.options for doubt in slip.concerns if doubt.is_about_data_error] == [
        {"missing": {"Salary": ["4500000"]}}
    ]


def test_pay_in_another_form_is_no_context_but_a_grade_is():
    table = TABLE.assign(m=TABLE["Salary"] / 12, Bonus=PAID["Bonus"], band=pd.qcut(TABLE["Salary"], 4, list("abcd")))
    one = audit(table)
    assert set(one.excluded) == {"m", "Bonus"} and "band" in [concern.column for concern in one.concerns]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "Grade"}, "plain numbers"),
        ({"favourable": 1}, "no favourable values"),
        ({"outcome": "Years", "better": None, "scale": "units"}, "--better"),
        ({"plus": "Salary"}, "one role"),
        ({"where": {"Salary": [TABLE["Salary"][0]]}}, "the same “Salary”"),
    ],
)
def test_a_wrong_question_is_named(options, message):
    with pytest.raises(InputError, match=message):
        audit(**options)


def test_the_form_asks_of_a_payroll_what_the_library_would(plain):
    draft = DraftOptions()
    draft.switch_to_table(columns_of(TABLE))
    draft.choose("protected", ["Female"])
    assert draft.study().question == plain._analysis.study.question
    draft.switch_to_table(columns_of(TABLE.rename(columns={"Salary": "score"})))
    draft.choose("outcome", "score")
    with pytest.raises(InputError, match="more or less"):
        draft.study()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_tiny_and_odd_tables_give_a_whole_report(seed):
    rng, rows = np.random.default_rng(seed), [4, 12, 26, 70][seed % 4]
    table = pd.DataFrame(
        {"s": ["a", "b"] * (rows // 2), "x": rng.integers(3, size=rows), "n": rng.integers(1, 9, rows)}
    )
    table["y"] = [1, 2, *rng.choice([-1, 0, 2, 3.5, 1e6, np.nan], rows - 2)]
    options = {"scale": ["percent", "units"][seed % 2], "by": "x", "count": "n" if seed > 3 else None}
    one = Audit(table, "y", sensitive="s", better=["higher", "lower"][seed % 3 > 0], **options)
    text = html_bytes(document_of(one._analysis, smallest_cell=1)).split(b"<body>")[1]
    assert b"nan" not in text.replace(b"nanc", b"") and b"refus" not in text


@pytest.mark.slow
def test_the_command_writes_it_all_and_the_script_agrees(tmp_path):
    simulate_payroll(500).to_csv(tmp_path / "a.csv", index=False)
    flags = ["--outcome", "Salary", "--better", "higher", "--per", "FTE", "--plus", "Bonus", "--sensitive", "Sex"]
    flags += ["--protected", "Female", "--by", "Grade", "--budget", "9000", "--compare", "everyone"]
    assert main(["run", str(tmp_path / "a.csv"), *flags, "--out", str(tmp_path / "o")]) == 0
    assert json.loads((tmp_path / "o/summary.json").read_text())["repair"]["cost"] <= 9_000
    text = " ".join(pdf_pages((tmp_path / "o/report.pdf").read_bytes()))
    assert "were paid" in text and not any(word in text for word in ("refus", "favourable"))
    told = subprocess.check_output([sys.executable, tmp_path / "o/reproduce.py"], text=True)
    assert told.count(", as in the report") == 2

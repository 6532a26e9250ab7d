"""Every trait in every unit: planted truth, brute force and simulation."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up import applicants as few_applicants
from made_up import audit, handed_in, sections_of, tables_of, text_of
from scipy.special import expit

from fairaudit import Audit, read_table, stack
from fairaudit.experiments.employer import simulate_applicants, with_hiring_decisions
from fairaudit.experiments.samples import EMPLOYER
from fairaudit.methods.findings.alpha_budget import effective_number_of_tests
from fairaudit.report.contents import first_page_callouts, section_blocks, summary_json
from fairaudit.spec.output_options import Section
from fairaudit.study.sampling_design import SamplingDesign


def told(findings):
    return [(one.trait, one.category, one.unit) for one in findings]


def firm(harm, rows=4_000, seed=0, tied=False):
    table, log_odds = simulate_applicants(rows, 4, rng := np.random.default_rng(seed), tied)
    return with_hiring_decisions(table, expit(log_odds) - harm(table), rng)


@pytest.fixture(scope="module")
def employer():
    return Audit(read_table(EMPLOYER.path), "Hired", "Yes")


@pytest.mark.slow
def test_the_samples_two_harms_are_found_with_nothing_named(employer):
    found = employer.findings()
    assert told(found) == [("Disability", "Yes", None), ("Sex", "Female", "Sales")]
    assert found[0].gap.low < -0.1 < found[0].gap.high and found[1].gap.low < -0.22 < found[1].gap.high
    assert set(found.cells["trait"]) == {"Sex", "Race", "Age", "Disability"} and found.cells["unit"].nunique() == 12
    table, alone = read_table(EMPLOYER.path), found[1].audit().overview().gap
    assert alone.size == ((table["Sex"] == "Female") & (table["Department"] == "Sales")).sum()
    assert alone.verdict == "protected worse"


@pytest.mark.slow
def test_a_units_gap_is_that_of_least_squares_within_it(employer):
    table = pd.read_csv(EMPLOYER.path).rename(columns={"Years of experience": "Years"}).query("Department == 'Legal'")
    formula = "y ~ woman + Degree + np.sqrt(Years) + Disability + Race"
    fit = smf.ols(
        formula, table.assign(y=1.0 * (table["Hired"] == "Yes"), woman=1.0 * (table["Sex"] == "Female"))
    ).fit()
    cell = employer.findings().cells.query("trait == 'Sex' and unit == 'Legal'").iloc[0]
    assert cell["estimate"] == pytest.approx(fit.params["woman"], abs=0.01)
    assert (cell["high"] - cell["low"]) / 3.92 == pytest.approx(fit.bse["woman"], rel=0.1)


@pytest.mark.slow
def test_the_report_leads_with_the_findings_and_pools_nobody(employer):
    report = handed_in(employer._analysis)["report"]
    assert text_of(sections_of(report)["Summary"]).index("disability") < text_of(sections_of(report)["Summary"]).index(
        "Sales"
    )
    assert tables_of(report)["Findings"]["People"].tolist() == [str(one.gap.size) for one in employer.findings()]
    assert " × " not in " ".join(text_of(blocks) for blocks in sections_of(report).values())


@pytest.mark.slow
def test_the_side_that_fared_worse_is_named_though_it_is_the_largest():
    (found,) = Audit(firm(lambda table: 0.15 * (table["Sex"] == "Male")), "Hired", "Yes").findings()
    assert (found.category, found.reference) == ("Male", "Female") and found.gap.estimate < 0


@pytest.mark.slow
def test_a_harm_is_not_put_down_to_a_trait_that_goes_with_it():
    table = firm(lambda table: 0.25 * (table["Disability"] == "Yes"), tied=True)
    assert told(Audit(table, "Hired", "Yes").findings()) == [("Disability", "Yes", None)]


@pytest.mark.slow
def test_the_age_from_which_it_starts_is_found():
    assert told(Audit(firm(lambda table: 0.18 * (table["Age"] >= 50)), "Hired", "Yes").findings()) == [
        ("Age", "50 and over", None)
    ]


@pytest.mark.slow
def test_a_pair_of_traits_is_one_finding():
    table = firm(lambda table: 0.3 * ((table["Sex"] == "Female") & (table["Race"] == "Black")), 6_000)
    (found,) = Audit(table, "Hired", "Yes").findings()
    assert {found.trait: found.category} | found.conditions == {"Sex": "Female", "Race": "Black"}


def test_a_column_for_each_race_is_one_trait():
    table = firm(lambda table: 0.25 * (table["Race"] == "Black"), 1_500)[["Race", "Degree", "Hired"]]
    ticked = pd.concat([pd.get_dummies(table["Race"], dtype=int), table.drop(columns="Race")], axis=1)
    (found,), (plain,) = (Audit(one, "Hired", "Yes").findings() for one in (ticked, table))
    assert (found.category, found.reference) == ("Black", "White") and found.gap.raw == pytest.approx(plain.gap.raw)


def test_counts_give_the_findings_of_their_people():
    table = firm(lambda table: 0.25 * (table["Sex"] == "Female"), 1_500)[["Sex", "Department", "Degree", "Hired"]]
    counted = Audit(table.value_counts().reset_index(), "Hired", "Yes", count="count").findings().cells
    pd.testing.assert_frame_equal(counted, Audit(table, "Hired", "Yes").findings().cells)


@pytest.mark.parametrize("named", [{}, {"protected": "Female"}])
@pytest.mark.slow
def test_what_is_new_in_the_latest_period_leads(named):
    columns = ["Sex", "Department", "Degree", "Hired"]
    before = firm(lambda table: 0, 8_000)[columns]
    after = firm(lambda table: 0.3 * ((table["Sex"] == "Female") & (table["Department"] == "Sales")), 2_000, 1)[columns]
    one = Audit(stack({"2024": before, "2025": after}), "Hired", "Yes", **named)
    first = one.findings()[0]
    assert (first.category, first.unit, first.period, first.over_time.changed) == ("Female", "Sales", "2025", True)
    assert "Sales" in str(first_page_callouts(one._analysis)[0].title)


def test_a_layoff_of_ten_gets_the_exact_test(real_file):
    found = Audit(read_table(real_file("westvaco.csv")), "laid_off", "no", "age").findings()
    exact = found.tested_results[0].gap.test.exact
    assert (exact.permutations, exact.one_sided) == (120, pytest.approx(0.05)) and not found


def test_tests_count_as_few_as_far_as_they_agree():
    rows, terms = np.arange(2_000), np.random.default_rng(0).normal(size=(6, 2_000))
    assert effective_number_of_tests(
        [(rows, one) for one in terms], SamplingDesign.of_independent_people(2_000), 0.05, 0
    ) == pytest.approx(6, abs=0.5)
    assert effective_number_of_tests(
        [(rows, terms[0])] * 6, SamplingDesign.of_independent_people(2_000), 0.05, 0
    ) == pytest.approx(1, abs=0.1)


def test_numbers_that_nearly_fix_each_other_explain_the_gap_together():
    rng, table = np.random.default_rng(0), few_applicants(500)[["sex"]]
    table = table.assign(schooling=rng.integers(8, 18, 500), work=rng.integers(0, 30, 500) + 4 * (table["sex"] == "M"))
    table = table.assign(age=table["schooling"] + table["work"] + 6 + (table.index == 0) * 4)
    table["pay"] = np.exp(rng.normal(2 + 0.05 * table["schooling"] + 0.01 * table["work"], 0.2))
    explained = audit(table, outcome="pay", favourable=None, better="higher").overview().amounts.explained
    assert list(explained.variables) == ["age and schooling and work"]


@pytest.mark.slow
def test_the_mean_score_of_skewed_pay_is_near_its_gap():
    table = few_applicants(2_000)[["sex", "department"]]
    table["pay"] = np.exp(np.random.default_rng(0).normal(3 - 0.2 * (table["sex"] == "F"), 0.6))
    analysis = audit(table, outcome="pay", favourable=None, better="higher")._analysis
    mean = analysis.individual_scores().scores["D"].mean
    assert mean.observed == pytest.approx(analysis.gap().estimate, abs=0.01) and mean.low < 0 < mean.high


@pytest.mark.slow
def test_among_hundreds_of_units_the_rates_table_lists_the_worst_and_the_summary_has_all():
    rng, rows = np.random.default_rng(0), 30_000
    table = pd.DataFrame(
        {"sex": rng.choice(["F", "M"], rows), "branch": [f"B{n}" for n in rng.integers(250, size=rows)]}
    )
    table["hired"] = np.where(rng.random(rows) < 0.7 - 0.6 * table.eval("sex == 'F' and branch == 'B99'"), "yes", "no")
    analysis = Audit(table, "hired", "yes", "sex", "F", by="branch")._analysis
    listed = next(one for one in section_blocks(analysis, Section.GAPS) if str(getattr(one, "name", "")) == "Breakdown")
    assert len(listed) == 200 and listed.as_text_frame()["Value"][0] == "B99"
    assert len(json.loads(summary_json(analysis))["breakdown"]["strata"]) == 250


@pytest.mark.slow
def test_a_gap_that_closes_is_no_finding_against_the_other_side():
    rng, rows = np.random.default_rng(0), 9_000
    table = pd.DataFrame({"sex": rng.choice(["F", "M"], rows), "team": rng.integers(12, size=rows).astype(str)})
    table["year"], women = rng.choice(["2023", "2024", "2025"], rows), table["sex"] == "F"
    luck = women & (table["year"] == "2025") & (table["team"] == "3")  # made to be 2.5 standard errors
    noise = (
        pd.Series(rng.normal(0, 0.05, rows)).groupby([table[name] for name in table]).transform(lambda e: e - e.mean())
    )
    table["salary"] = (50_000 * np.exp(noise - 0.06 * (women & (table["year"] < "2025")) + 0.016 * luck)).round()
    assert {one.category for one in Audit(table, "salary", sensitive="sex", by="team").findings()} == {"F"}

"""An EU employer's three jobs on a made-up firm. Every figure in the files is counted again by hand."""

import re

import docx
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from attacker import contents, number
from employers import firm

from fairaudit import Audit, InputError
from fairaudit.cli import main
from fairaudit.engine.eu_pay_reports import pay_reports_by_legal_entity
from fairaudit.report.client_documents import ClientDocuments
from fairaudit.spec.auditor_notes import Notes

pytestmark = pytest.mark.slow
FLAGS = ["--outcome", "Salary", "--per", "Hours", "--pay-report", "EU", "--variable-pay", "Bonus", "--pay-letters"]
FLAGS += ["--worker-category", "Job", "--worker-category", "Points", "--category-bands", "Points=300"]
FLAGS += ["--pay-criterion", "Service"]
HANDED_IN = [
    "pay-gap-eu.pdf",
    "pay-gap-eu.xlsx",
    "pay-categories-eu.pdf",
    "pay-categories-eu.xlsx",
    "pay-assessment-eu.docx",
    "report.pdf",
]


def by_hand(table):
    scale = 38 / table["Hours"]
    band = np.where(table["Points"] >= 300, "300 and over", "under 300")
    pay = {"Basic": table["Salary"] * scale, "Variable": table["Bonus"] * scale}
    return table.assign(Category=table["Job"] + " × " + band, **pay, All=pay["Basic"] + pay["Variable"])


def written(table, folder, *flags):
    table.to_csv(folder / "firm.csv", index=False)
    assert not main(["run", str(folder / "firm.csv"), *FLAGS, *flags, "--out", str(folder / "out")])
    return folder / "out"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return written(firm(), tmp_path_factory.mktemp("firm"))


STAFF, HOURS = by_hand(firm()), 38 * 52


def is_near(printed, value):
    figure, rounding = number(printed)
    return abs(figure - value) <= rounding


def lines_of(path, heading):
    """The lines of the tables that have such a column, by heading."""
    tables = ([row for row in table if any(row)] for table in contents(path)[1])
    for table in tables:
        for start in (place for place, row in enumerate(table) if heading in row):
            yield from (dict(zip(table[start], row, strict=True)) for row in table[start + 1 :] if row[1])


def pages_of(path):
    """By its heading, each page's text and the rows of its tables."""
    pages, page = {}, None
    for part in docx.Document(path).iter_inner_content():
        if isinstance(part, docx.table.Table):
            page["rows"] += [[cell.text for cell in row.cells] for row in part.rows]
        elif part.style.name == "Heading 1":
            page = pages[part.text] = {"text": "", "rows": []}
        elif page is not None:
            page["text"] += f" {part.text}"
    return pages


def mean_gap(people, part="All"):
    means = people[people[part] > 0].groupby("Sex")[part].mean()
    return 1 - means["Female"] / means["Male"]


def test_what_is_published_has_no_category(results):
    text = contents(results / "pay-gap-eu.pdf")[0]
    assert not re.search("Sales|Legal|Categories", text) and "joint pay assessment" not in text
    for line, part in zip(lines_of(results / "pay-gap-eu.xlsx", "Mean gap"), ("All", "Basic", "Variable"), strict=True):
        assert is_near(line["Mean gap"], mean_gap(STAFF, part))


def test_the_gaps_and_levels_of_each_category(results):
    gaps, levels = (list(lines_of(results / "pay-categories-eu.xlsx", name)) for name in ("All pay", "All, a year"))
    assert len(gaps) == 6 and len(levels) == 12
    for line in (line for line in gaps if line["All pay"] != "withheld"):
        people = STAFF[STAFF["Category"] == line["Category of workers"]]
        assert is_near(line["All pay"], mean_gap(people)) and line["5% or more"] == (
            "yes" if abs(mean_gap(people)) >= 0.05 else "no"
        )
    shown = [line for line in levels if line["All, a year"] != "withheld"]
    for line in shown:
        people = STAFF[
            (STAFF["Category"] == line["Category of workers"])
            & (STAFF["Sex"] == {"Women": "Female", "Men": "Male"}[line["Sex"]])
        ]
        for part in (part for part in ("All", "Basic", "Variable") if line[f"{part}, a year"] != "withheld"):
            assert is_near(line[f"{part}, a year"], people[part].mean()) and is_near(
                line[f"{part}, an hour"], people[part].mean() / HOURS
            )
    assert len(shown) >= 10


def test_the_employer_has_a_sheet_for_every_category_from_five_percent(results):
    sheets = pages_of(results / "employer-only-pay-assessment.docx")
    marked = {name: people for name, people in STAFF.groupby("Category") if abs(mean_gap(people)) >= 0.05}
    assert sheets.keys() - {"Summary"} == marked.keys() >= {"Legal × 300 and over", "Sales × under 300"}
    assert "cannot be worked out" in sheets["Legal × 300 and over"]["text"]
    for name, everybody in marked.items():
        people, text = everybody[everybody["Sex"] != "Non-binary"], sheets[name]["text"]
        women, men = (people[people["Sex"] == sex] for sex in ("Female", "Male"))
        assert is_near(sheets[name]["rows"][1][2], len(women) / len(everybody)) and is_near(
            sheets[name]["rows"][1][3], (women["Bonus"] > 0).mean()
        )
        shares = women["Hours"].sum() / 38
        assert f"men's would cost {(men['All'].mean() - women['All'].mean()) * shares:,.0f} a year" in text
        if len(people) > 2:
            fitted = smf.ols("All ~ Sex + Service", people).fit()
            left, (low, high) = fitted.params["Sex[T.Male]"], fitted.conf_int().loc["Sex[T.Male]"] / men["All"].mean()
            assert (
                f"{100 * left / men['All'].mean():.1f} points" in text
                and f"from {100 * low:.1f} to {100 * high:.1f}".replace("-", "−") in text
            )
            is_part = left < men["All"].mean() - women["All"].mean()
            assert (f"only what is left would cost {left * shares:,.0f} a year" in text) == is_part


def test_each_letter_has_its_own_pay_and_no_more_than_the_representatives_get(results):
    letters = pages_of(results / "personal-pay-letters.docx")
    public = {
        (line["Category of workers"], line["Sex"]): line["All, a year"]
        for line in lines_of(results / "pay-categories-eu.xlsx", "All, a year")
    }
    assert len(letters) == len(STAFF)
    for worker in STAFF.to_dict("records"):
        letter = letters[f"Information on your pay: {worker['Staff ID']}"]
        _, own, basic, variable, *averages = letter["rows"]
        for row, part in ((own, "All"), (basic, "Basic"), (variable, "Variable")):
            assert is_near(row[1], worker[part]) and is_near(row[2], worker[part] / HOURS)
        assert (worker["Hours"] < 38) == (
            f"comes to {worker['Salary'] + worker['Bonus']:,.0f} a year" in letter["text"]
        )
        for row, sex in zip(averages, ("Women", "Men"), strict=True):
            assert row[1].replace(",", "") == public.get((worker["Category"], sex), "withheld").replace(
                "withheld", "not given"
            )
        assert ("equality body" in letter["text"]) == any(row[1] == "not given" for row in averages)


def test_all_the_letters_and_files_together_leave_one_lawyers_pay_unknown(results):
    """Every other worker is taken to have handed in the averages of their letter, and the report has those by sex."""
    known = [STAFF["Sex"] == sex for sex in ("Female", "Male")]
    for letter in pages_of(results / "personal-pay-letters.docx").values():
        category = STAFF["Category"] == re.search(r"category of workers is (.+?)\. ", letter["text"] + " ")[1]
        known += [
            category & (STAFF["Sex"] == sex)
            for row, sex in zip(letter["rows"][-2:], ("Female", "Male"), strict=True)
            if row[1] != "not given"
        ]
    equations = np.unique(np.array(known, float), axis=0)
    for lawyer in np.eye(len(STAFF))[:2]:
        assert np.linalg.matrix_rank(np.vstack([equations, lawyer])) > np.linalg.matrix_rank(equations)
    assert len(equations) >= 12


def test_whether_a_category_of_two_is_marked_shows_in_nothing_that_is_handed_in(results, tmp_path):
    other = written(firm(lawyers_salary=79_000), tmp_path)
    for name in HANDED_IN:
        one, two = (
            re.sub(r"[−+]?\d[\d,.]*", "", " ".join(contents(folder / name)[0].split())) for folder in (results, other)
        )
        assert "Legal" not in one and (one == two or name == "report.pdf"), name


def test_a_gap_just_under_five_percent_is_not_printed_as_five():
    table = pd.DataFrame({"Sex": ["Female", "Male"] * 20, "Job": np.repeat(["A", "B"], 20)})
    table["Pay"] = np.where(table["Sex"] == "Male", 30_000, np.where(table["Job"] == "A", 28_512, 28_500)) + np.repeat(
        np.tile([-50, 50], 10), 2
    )
    analysis = Audit(table, "Pay")._analysis.with_options(pay_report="EU", worker_category="Job")
    shown = next(
        block
        for block in ClientDocuments.from_analysis(analysis, Notes()).documents["pay-categories-eu"].chapters[0].blocks
        if hasattr(block, "as_text_frame")
    ).as_text_frame()
    assert shown[["All pay", "5% or more"]].to_numpy().tolist() == [["4.96%", "no"], ["5.0%", "yes"]]


@pytest.mark.parametrize(("heading", "divisor"), [("Monthly salary", 12), ("Hourly pay", 2_080), ("Salary", 1)])
def test_pay_for_any_period_gives_the_same_levels(heading, divisor):
    table = STAFF[["Sex", "Job"]].assign(**{heading: STAFF["Basic"] / divisor})
    (duty,) = pay_reports_by_legal_entity(
        Audit(table, heading)._analysis.with_options(pay_report="EU", worker_category="Job")
    )
    women = STAFF.query("Job == 'Sales' and Sex == 'Female'")["Basic"].mean()
    assert duty.pay_time_basis.to_yearly_pay(duty.pay_levels["Sales"][0].total_pay.value) == pytest.approx(women)


def test_without_a_column_of_bonuses_nobody_is_said_to_have_had_none(tmp_path):
    STAFF[["Staff ID", "Sex", "Job", "Basic"]].to_csv(tmp_path / "a.csv", index=False)
    flags = ["--outcome", "Basic", "--better", "higher", "--pay-report", "EU", "--worker-category", "Job"]
    assert not main(["run", str(tmp_path / "a.csv"), *flags, "--pay-letters", "--out", str(tmp_path)])
    for name in ("pay-categories-eu.pdf", "pay-assessment-eu.docx", "personal-pay-letters.docx"):
        text = " ".join(contents(tmp_path / name)[0].split())
        assert "bonus or variable pay" in text and not re.search("Variable, a|with variable|of which", text), name


def duty_of(table, outcome, **options):
    asked = {"pay_report": "EU", "worker_category": "Job", "pay_criteria": []} | options
    per = asked.pop("per", None)
    return pay_reports_by_legal_entity(Audit(table, outcome, better="higher", per=per)._analysis.with_options(**asked))[
        0
    ]


@pytest.mark.parametrize(
    ("heading", "pay", "options"),
    [
        ("Salaire mensuel", STAFF["Salary"] / 12, {"per": "Hours", "variable_pay": "Prime annuelle"}),
        ("Monatsgehalt", STAFF["Salary"] / 12, {"per": "Hours", "variable_pay": "13. Monatsgehalt"}),
        ("Hourly rate", STAFF["Basic"] / HOURS, {"variable_pay": "Annual bonus"}),
        ("Hourly rate", STAFF["Basic"] / HOURS, {"variable_pay": "Bonus", "variable_pay_period": "year"}),
        ("Salary at 38 hours", STAFF["Salary"], {"per": "Hours", "variable_pay": "Bonus for extra hours"}),
    ],
)
def test_a_yearly_bonus_beside_pay_for_any_period_gives_the_same_gaps_and_costs(heading, pay, options):
    table = STAFF[["Sex", "Job", "Hours"]].assign(**{heading: pay, options["variable_pay"]: STAFF["Bonus"]})
    duty, sales = duty_of(table, heading, **options), STAFF.query("Job == 'Sales'")
    women, men = (sales[sales["Sex"] == sex] for sex in ("Female", "Male"))
    assert duty.pay_figures.gaps.total_pay.mean == pytest.approx(mean_gap(STAFF))
    assert duty.pay_time_basis.to_yearly_pay(duty.pay_levels["Sales"][0].variable_pay.value) == pytest.approx(
        women["Variable"].mean()
    )
    cost = (men["All"].mean() - women["All"].mean()) * women["Hours"].sum() / 38
    assert duty.pay_time_basis.to_yearly_pay(duty.assessments["Sales"].cost_of_closing_gap) == pytest.approx(cost)


@pytest.mark.parametrize(
    ("heading", "options", "asked"),
    [
        ("Monthly pay", {"variable_pay": "Bonus"}, "what period “Bonus”"),
        ("Pay", {"variable_pay": "Annual bonus"}, "what period “Pay”"),
        ("Hourly pay", {"per": "Hours"}, "must not be scaled"),
    ],
)
def test_a_period_that_the_gaps_turn_on_is_asked_for(heading, options, asked):
    columns = {heading: STAFF["Salary"] / 12, "Bonus": STAFF["Bonus"], "Annual bonus": STAFF["Bonus"] + 1}
    with pytest.raises(InputError, match=asked):
        duty_of(STAFF[["Sex", "Job", "Hours"]].assign(**columns), heading, **options)


def test_the_audit_never_adds_a_yearly_bonus_to_monthly_pay(tmp_path):
    table = STAFF[["Sex", "Job"]].assign(**{"Monthly pay": STAFF["Basic"] / 12, "Annual bonus": STAFF["Variable"]})
    with pytest.raises(InputError, match="cannot be added"):
        Audit(table, "Monthly pay", plus="Annual bonus").findings()
    table.to_csv(tmp_path / "a.csv", index=False)
    flags = ["--outcome", "Monthly pay", "--pay-report", "EU", "--worker-category", "Job"]
    assert not main(["run", str(tmp_path / "a.csv"), *flags, "--variable-pay", "Annual bonus", "--out", str(tmp_path)])
    assert "people on Monthly pay. " in contents(tmp_path / "report.docx")[0]

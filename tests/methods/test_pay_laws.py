"""The statutory tables of pay, against figures worked out by hand and the county's known ones."""

import pandas as pd
import pytest
from made_up import pdf_pages

from fairaudit import Audit, InputError, read_table
from fairaudit.cli import main
from fairaudit.methods.statutory.pay_laws import statutory_pay_statistics
from fairaudit.spec.output_options import StatutoryOptions

FIRM = pd.DataFrame(
    [
        ("F", "a", 200, 20, 0),
        ("F", "a", 400, 40, None),
        ("F", "a", 800, 40, 100),
        ("F", "b", 760, 20, 0),
        ("M", "a", 800, 40, 0),
        ("M", "a", 800, 40, 300),
        ("M", "b", 1_600, 40, 0),
        ("M", "b", 1_600, 40, 0),
        ("F", "b", None, 40, 300),  # on unpaid leave
        ("X", "b", 900, 40, 0),
    ],
    columns=["sex", "job", "pay", "hours", "bonus"],
)


def figures(table, law, question, **options):
    population = Audit(table, better="higher", context=[], **question)._analysis.study.population
    return statutory_pay_statistics(population, StatutoryOptions(pay_report=law, **options))[0]


def of_firm(law, table=FIRM, **options):
    return figures(table, law, {"outcome": "pay", "sensitive": "sex", "per": "hours"}, variable_pay="bonus", **options)


def test_great_britains_six_figures():
    found = of_firm("GB")  # an hour: women 10, 10, 20 and 38; men 20, 20, 40 and 40
    assert (found.gaps.total_pay.mean, found.gaps.total_pay.median) == pytest.approx(((30 - 19.5) / 30, (30 - 15) / 30))
    bonus = found.gaps.variable_pay
    assert (bonus.mean, bonus.median) == pytest.approx((1 / 3, 1 / 3))
    assert (bonus.women_count, bonus.men_count, found.women_and_men_counts, found.other_sex_count) == (2, 1, (5, 4), 1)
    assert found.women_share_by_quartile == pytest.approx([1, 1 / 3, (1 / 3 + 1) / 2, 0])


def test_the_eus_add_variable_pay_and_mark_a_category_from_five_percent():
    found = of_firm("EU", worker_category="job")
    assert found.gaps.total_pay.mean == pytest.approx(1 - (400 + 400 + 900 + 1_520) / (800 + 1_100 + 3_200))
    assert (
        found.gaps_by_worker_category["b"].total_pay.mean == pytest.approx(0.05)
        and found.gaps_by_worker_category["b"].reaches_five_percent
    )
    nearly = of_firm("EU", FIRM.replace(760, 761), worker_category="job")
    assert not nearly.gaps_by_worker_category["b"].reaches_five_percent


def test_the_county(real_file):
    question = {"outcome": "Base_Salary", "sensitive": "Gender"}
    found = figures(read_table(real_file("county_payroll.csv")), "GB", question, variable_pay="Overtime_Pay")
    assert (found.gaps.total_pay.mean, found.gaps.total_pay.median) == pytest.approx((0.0529, 0.0519), abs=5e-5)
    assert found.women_share_by_quartile == pytest.approx([0.488, 0.424, 0.391, 0.393], abs=5e-4)
    overtime = found.gaps.variable_pay
    assert (overtime.women_count / 4_362, overtime.men_count / 5_929) == pytest.approx((0.340, 0.701), abs=5e-4)


def test_an_m_that_could_be_either_sex_is_asked_about():
    spanish = FIRM.replace({"sex": {"F": "M", "M": "H"}})
    with pytest.raises(InputError, match="--women and --men"):
        of_firm("GB", spanish)
    assert of_firm("GB", spanish, women="M", men="H").gaps == of_firm("GB").gaps


@pytest.mark.slow
def test_the_command_writes_both_and_says_what_is_left_to_the_employer(tmp_path):
    FIRM.to_csv(tmp_path / "a.csv", index=False)
    flags = [
        "--outcome",
        "pay",
        "--better",
        "higher",
        "--per",
        "hours",
        "--sensitive",
        "sex",
        "--variable-pay",
        "bonus",
    ]
    flags += ["--pay-report", "GB", "--pay-report", "EU", "--worker-category", "job", "--smallest-cell", "1"]
    assert main(["run", str(tmp_path / "a.csv"), *flags, "--out", str(tmp_path)]) == 0
    gb, eu = (" ".join(pdf_pages((tmp_path / f"pay-{name}.pdf").read_bytes())) for name in ("gap-gb", "categories-eu"))
    assert "Hourly pay 35.0% 50.0%" in gb and "relevant employee" in gb and "opposite sign" in gb
    assert "b 1 2 5.0% 5.0% – yes" in eu

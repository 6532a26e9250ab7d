"""Every harmed category is told of, and each harm once."""

import numpy as np
import pandas as pd
import pytest

from fairaudit import Audit

pytestmark = pytest.mark.slow


def found(table, chance, **options):
    hired = np.random.default_rng(1).random(len(table)) < chance
    findings = Audit(table.assign(Hired=np.where(hired, "Yes", "No")), "Hired", "Yes", **options).findings()
    return {(one.category, one.reference, one.unit) for one in findings}


def test_a_minority_is_not_hidden_behind_a_largest_category_that_is_harmed_too():
    table = pd.DataFrame({"Caste": np.random.default_rng(0).choice(list("ABC"), 3_000, p=[0.5, 0.3, 0.2])})
    assert found(table, np.where(table["Caste"] == "B", 0.6, 0.4)) == {("A", "B", None), ("C", "B", None)}


def test_a_harm_from_fifty_is_not_told_again_from_forty_in_each_unit():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Alter": rng.integers(20, 63, 5_000), "Abteilung": rng.choice(list("ABCDE"), 5_000)})
    assert found(table, np.where(table["Alter"] >= 50, 0.2, 0.6)) == {("50 and over", "under 50", None)}


@pytest.mark.slow
def test_a_harm_that_is_established_in_each_of_many_units_is_told_once_beside_the_worst():
    rng, rows = np.random.default_rng(0), 60_000
    table = pd.DataFrame(
        {"sex": rng.choice(["F", "M"], rows), "branch": [f"B{n}" for n in rng.integers(150, size=rows)]}
    )
    harm = (table["sex"] == "F") * (0.3 + 0.4 * (table["branch"] == "B7"))
    table["hired"] = np.where(rng.random(rows) < 0.8 - harm, "yes", "no")
    found = Audit(table, "hired", "yes", "sex", by="branch").findings()
    assert sum(cell.gap.is_established for cell in found.tested_results) > 140
    assert [one.unit for one in found[:2]] == [None, "B7"] and len(found) <= 3  # one more may stand out by luck

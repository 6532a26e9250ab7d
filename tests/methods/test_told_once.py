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

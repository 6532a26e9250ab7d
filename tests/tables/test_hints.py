"""Headings and words suggest; the data or the user decides."""

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, columns_of, results

from fairaudit import InputError
from fairaudit.propose.suggest_outcome import suggest_favourable_values

TABLE = applicants(bias=1).sort_values("department", ignore_index=True)


@pytest.mark.parametrize(
    ("name", "values", "suggested"),
    [
        ("Hired", ["Yes", "No"], ["Yes"]),
        ("status", ["Approved", "Denied"], ["Approved"]),
        ("two_year_recid", [0, 1], []),
        ("Terminated", ["Yes", "No"], ["No"]),
        ("not hired", ["Yes", "No"], []),
        ("hired", [1, 2], []),
    ],
)
def test_yes_is_suggested_as_favourable_only_where_it_must_be(name, values, suggested):
    assert suggest_favourable_values(columns_of(pd.DataFrame({name: values}))[name]) == suggested


def offices(tilt, seed=0):
    """Each of 40 offices has a share of women of its own, by `tilt`, in no order."""
    rng = np.random.default_rng(seed)
    table, office = applicants(2_000, seed=seed), rng.integers(40, size=2_000)
    women = rng.random(2_000) < 0.5 + tilt * rng.uniform(-1, 1, 40)[office]
    return table.assign(sex=np.where(women, "F", "M"), office=100 + office)


@pytest.mark.parametrize("tilt", [0, 0.4])
@pytest.mark.slow
def test_the_data_says_whether_numbers_are_codes_and_a_heading_only_asks(tilt):
    named, foreign = (audit(offices(tilt).rename(columns={"office": name})) for name in ("office", "oficina"))
    assert results(named) == results(foreign)
    assert [note.split(".")[0] for note in named.notes + foreign.notes if "department" not in note] == (
        ["“office” is read as codes, not as amounts", "“oficina” is read as codes, not as amounts"]
        if tilt
        else ["“office” is read as amounts"]
    )
    as_number = audit(offices(tilt), kinds={"office": "number"}, as_written={"department": "(all)"})
    assert as_number.notes == ["Each “office” is also looked at by itself."]


@pytest.mark.slow
def test_amounts_that_go_with_the_class_or_the_outcome_are_not_codes():
    notes = [note for rows in range(150, 6_000, 150) for note in audit(applicants(rows, seed=rows)).notes]
    assert not any("is read as" in note for note in notes)


def test_identifiers_are_told_from_numbers_that_merely_differ():
    shuffled = np.random.default_rng(0).permutation(len(TABLE))
    more = {"rank": shuffled + 1, "num_transactions": shuffled * 7, "Applicant #": shuffled * 13}
    assert set(audit(TABLE.assign(**more)).excluded) == {"Applicant #"}


def test_columns_of_ticks_can_be_audited_once_the_blanks_are_explained():
    ticks = TABLE.replace({"no": "", "M": "", "F": "x"})
    with pytest.raises(InputError, match="blank cells were left out"):
        audit(ticks)
    one = audit(ticks, blank_unfavourable=True, protected="x")
    assert results(one) == results(audit(TABLE))
    assert set(one.repair().changes["old"]) == {""}


def test_an_amount_of_few_values_with_a_steady_effect_is_not_read_as_codes():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        years = rng.integers(15, size=3_000)
        hired = np.where(rng.random(3_000) < 0.37 + 0.018 * years, "yes", "no")
        one = audit(pd.DataFrame({"sex": rng.choice(["F", "M"], 3_000), "years": years, "hired": hired}))
        assert not any("read as codes" in note for note in one.notes)

"""Tables in which a row stands for several people."""

import pandas as pd
import pytest
from made_up import applicants, audit, results

TABLE = applicants(bias=1).sort_values("department", ignore_index=True)


COUNTS = TABLE.groupby(["department", "sex", "hired"]).size().reset_index(name="n")


@pytest.mark.parametrize(
    "totals",
    [
        pd.DataFrame([["All", "All", "All", len(TABLE)]], columns=COUNTS.columns),
        COUNTS.groupby(["sex", "hired"], as_index=False)["n"].sum().assign(department="Total"),
        COUNTS.groupby(["sex", "hired"], as_index=False)["n"].sum().eval("n = n + 1").assign(department="All jobs"),
        COUNTS.assign(department=COUNTS["department"] + " Total"),
    ],
)
def test_totals_in_a_table_of_counts_are_not_people(totals):
    one = audit(pd.concat([totals, COUNTS]), count="n")
    assert results(one) == results(audit(COUNTS, count="n"))
    assert one.left_out == {"rows of totals": len(totals)}


def test_a_category_that_is_merely_called_all_stays():
    one = audit(COUNTS.replace("tech", "All"), count="n")
    assert one.left_out == {} and any("“All” are counted as people" in note for note in one.notes)
    assert audit(COUNTS.assign(n=10).query("department != 'care'").replace("tech", "Average"), count="n").left_out == {}


def test_a_count_or_an_unknown_that_was_not_named_is_pointed_out():
    notes = " ".join(audit(COUNTS.replace("M", "Unknown")).notes)
    assert "If “n” counts people" in notes and "“Unknown” is taken as a category" in notes

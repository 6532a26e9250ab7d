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
@pytest.mark.slow
def test_totals_in_a_table_of_counts_are_not_people(totals):
    one = audit(pd.concat([totals, COUNTS]), count="n")
    assert results(one) == results(audit(COUNTS, count="n"))
    assert one.left_out == {"rows of totals": len(totals)}


def test_a_category_that_is_merely_called_all_stays():
    one = audit(COUNTS.replace("tech", "All"), count="n")
    assert one.left_out == {} and one.concerns[0].options == {"leave_out_rows": {"department": ["All"]}}
    assert audit(COUNTS.assign(n=10).query("department != 'care'").replace("tech", "Average"), count="n").left_out == {}


def test_a_count_that_was_not_named_is_taken_by_its_name_or_else_asked_about():
    assert audit(COUNTS).overview().gap == audit(COUNTS, count="n").overview().gap

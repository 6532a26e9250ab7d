"""Values that are typed in a table's own conventions."""

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, columns_of, read

from fairaudit import Audit, InputError

TABLE = applicants(bias=1).sort_values("department", ignore_index=True)


def column(text, **options):
    return columns_of(read(text, **options))["x"]


def test_typed_numbers_follow_the_columns_decimal_mark():
    pay, small = column("x;y\n20.000,50;a\n60.000;b\n"), column("x;y\n0,5;a\n1,125;b\n9,5;a\n")
    assert [pay.parse_number(text) for text in ("30.000", "30000", "2,500")] == [30_000, 30_000, 2.5]
    assert small.parse_number(1.125) == small.parse_number("1,125") == 1.125 and small.find_value_code("1.125") == 1
    assert column("x,y\n0.5,a\n9000,b\n").parse_number("2,500") == 2_500
    with pytest.raises(InputError, match=r"could be 1\.125 or 1125"):
        column("x;y\n0,5;a\n9000;b\n").parse_number("1.125")


def test_typed_dates_follow_the_columns_order():
    for text, wanted in (("12/31/2024", "2024-07-01"), ("31/12/2024", "2024-01-07")):
        dates = column(f"x,y\n{text},a\n01/02/2024,b\n")
        assert dates.format_number(dates.parse_number("07/01/2024")) == wanted
    with pytest.raises(InputError, match="day or the month first"):
        column("x,y\n2024-12-31,a\n2024-02-01,b\n").parse_number("07/01/2024")


def test_two_digit_years_are_read_as_a_spreadsheet_does():
    assert column("x,y\n15/03/65,a\n15/03/24,b\n").commonest_values(2) == ["1965-03-15", "2024-03-15"]


def test_rows_outside_a_filter_still_settle_the_order_of_dates():
    table = TABLE.assign(day=np.where(TABLE["department"] == "care", "25/03/2024", "01/02/2024"))
    table.loc[table.index[-50:], "day"] = "02/02/2024"
    variable = audit(table, where={"department": ["tech"]}, context=["day"])._analysis.study.context[0]
    assert variable.labels == ("2024-02-01", "2024-02-02")


def test_doubtful_edges_are_not_taken_silently():
    with pytest.raises(InputError, match="may be two cut-offs"):
        audit(TABLE, bins={"score": ["40,50"]})
    assert any("falls in one bin" in note for note in audit(TABLE, bins={"score": [500]}).notes)


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_single_precision_numbers_are_what_they_print_as(dtype):
    table = pd.DataFrame({"score": pd.Series([0.5, 0.6, 0.7, 0.8] * 10, dtype=dtype), "sex": ["F"] * 20 + ["M"] * 20})
    assert Audit(table, "score", sensitive="sex", cutoff=0.7).overview().gap.rate == 0.5
    assert Audit(table, "score", [0.7], "sex").overview().gap.rate == 0.25

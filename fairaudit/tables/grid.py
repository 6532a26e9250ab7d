"""Rows of text, gathered into columns without ever holding them all as Python objects."""

from collections.abc import Iterable
from itertools import islice, zip_longest

import pandas as pd
import pyarrow as pa

from fairaudit import work
from fairaudit.limits import check_size

_OTHER_ROWS = 1_000  # room above the limit for a header and empty rows


def gather(rows: Iterable[list[str]]) -> pd.DataFrame:
    """A frame of the rows with numbered columns. Short rows are filled with empty cells."""
    rows = iter(rows)
    blocks: list[pa.Table] = []
    count = size = cells = 0
    step = 100
    while block := list(islice(rows, step)):
        width = max(1, *map(len, block))
        check_size(columns=width)
        columns = list(zip_longest(*block, fillvalue="")) or [("",) * len(block)]
        blocks.append(pa.table({str(i): pa.array(column, pa.large_string()) for i, column in enumerate(columns)}))
        count += len(block)
        size += blocks[-1].nbytes - 8 * width * len(block)
        cells = max(cells, width * count)  # every cell takes at least a separator
        check_size(rows=count - _OTHER_ROWS, size=size + cells)
        step = max(100, 100_000 // width)
        work.report(f"Reading the file: {count:,} rows", 0.0)
    if not blocks:
        return pd.DataFrame()
    grid = pa.concat_tables(blocks, promote_options="default")
    return pd.DataFrame({i: pd.Series(column.fill_null(""), dtype="str") for i, column in enumerate(grid.columns)})

"""Draw blocks. Users' text goes through escaped HTML or a data grid, and never through Markdown."""

import pandas as pd
import streamlit as st

from fairaudit.arrays import Ints
from fairaudit.present.blocks import Block, Chart, Fold, Table, Text
from fairaudit.present.markup import as_html
from fairaudit.tables.columns import Columns
from fairaudit.tables.text import unique_names

MOST_ROWS = 1_000
_LONG_TABLE = 40


def show(*blocks: Block) -> None:
    for block in blocks:
        if isinstance(block, Fold):
            with st.expander(block.title):
                show(*block.blocks)
        elif isinstance(block, Chart):
            config = {"displaylogo": False, "modeBarButtons": [["toImage"]]}
            st.plotly_chart(block.figure, config=config, alt=block.description)
        elif isinstance(block, Table) and len(block.frame) > _LONG_TABLE:
            st.dataframe(block.shown(), hide_index=True)
        else:
            st.html(str(as_html(block)))


def grid(frame: pd.DataFrame, total: int | None = None) -> None:
    """The first rows of a list. `total` is its whole length, if `frame` has been cut already."""
    st.dataframe(frame.head(MOST_ROWS), hide_index=True, placeholder="")
    if (total or len(frame)) > min(len(frame), MOST_ROWS):
        show(Text(f"The first {min(len(frame), MOST_ROWS):,} of {total or len(frame):,} rows.", small=True))


def table_rows(columns: Columns, positions: Ints, lead: pd.DataFrame | None = None) -> pd.DataFrame:
    """Rows of the table as they were written, after the columns of `lead` or else their row numbers."""
    lead = (
        pd.DataFrame({"row": columns.dataset.row_numbers[positions]}) if lead is None else lead.reset_index(drop=True)
    )
    cells = columns.table.iloc[positions].astype("str").reset_index(drop=True)
    names = unique_names([*columns.names, *lead.columns])
    return pd.concat([lead, cells], axis=1).set_axis(names[len(columns.names) :] + names[: len(columns.names)], axis=1)

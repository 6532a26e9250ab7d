"""Draw report blocks in Streamlit. Users' text goes through escaped HTML or a data grid, and never through Markdown."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fairaudit.core.arrays import Ints
from fairaudit.core.messages import UntranslatedText
from fairaudit.report.blocks import Block, Chart, CollapsibleSection, Table, Text
from fairaudit.report.render.markup import as_html
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.text import unique_names

_LONG_TABLE = 40
_ROW_HEIGHT = 35  # pixels, in a grid
_CHART_TOOLS = {"displaylogo": False, "modeBarButtons": [["toImage"]]}


def show_blocks(*blocks: Block) -> None:
    """Draw report blocks on the Streamlit page."""
    for block in blocks:
        if isinstance(block, CollapsibleSection):
            with st.expander(ENGLISH(block.title)):
                show_blocks(*block.blocks)
        elif isinstance(block, Chart):
            _show_chart(block)
        elif isinstance(block, Table) and len(block) > _LONG_TABLE:
            _sortable_table(block)
        else:
            st.html(str(as_html(block)))


def _show_chart(chart: Chart) -> None:
    """Draw a chart. A pictogram's caption goes below it as text, because Plotly would cut it off and not wrap it."""
    figure = chart.plotly_figure()
    caption = (figure.layout.meta or {}).get("caption")
    if caption:
        figure = go.Figure(figure).update_layout(xaxis_title=None, margin_b=0, height=figure.layout.height - 50)
    st.plotly_chart(figure, config=_CHART_TOOLS, alt=ENGLISH(chart.description))
    if caption:
        show_blocks(Text(UntranslatedText(caption), small=True))


def clickable_chart(chart: Chart, key: str) -> int | None:
    """Draw a chart whose marks can be clicked, and return the `customdata` of the clicked mark, if any."""
    event = st.plotly_chart(
        chart.plotly_figure(),
        config=_CHART_TOOLS,
        alt=ENGLISH(chart.description),
        key=key,
        on_select="rerun",
        selection_mode="points",
    )
    return next((int(np.ravel(point["customdata"])[0]) for point in event["selection"]["points"]), None)


def _sortable_table(table: Table) -> None:
    """Draw a table as a grid that sorts by the unrounded numbers, with a column for each end of an interval."""
    numbers, texts = table.as_unrounded_frame(), table.with_interval_bounds_as_columns().as_text_frame()
    spelt = {name: dict(zip(numbers[name], texts[name], strict=True)) for name in numbers.select_dtypes("number")}
    styled = numbers.style.format({name: of_number.get for name, of_number in spelt.items()}, na_rep="–")
    st.dataframe(styled, hide_index=True)


def grid_height(frame: pd.DataFrame, most_rows: int) -> int:
    """Return the height in pixels at which a grid shows its heading and up to `most_rows` rows."""
    return _ROW_HEIGHT * (min(max(len(frame), 1), most_rows) + 1) + 3


def data_grid(frame: pd.DataFrame, most_rows: int = 10) -> None:
    """Draw a data frame as a scrolling grid. The grid gets every row, so that sorting or saving it misses none."""
    st.dataframe(frame, hide_index=True, placeholder="", lazy=len(frame) > 20_000, height=grid_height(frame, most_rows))


def table_rows_for_display(
    columns: Columns, positions: Ints, lead: pd.DataFrame | None = None, first: Sequence[str] = ()
) -> pd.DataFrame:
    """Return some rows of the table as a data frame for display, preceded by the columns of `lead` or by their row
    numbers.
    """
    if lead is None:
        lead = pd.DataFrame({"row": columns.dataset.row_numbers[positions]})
    cells = {}
    for name in dict.fromkeys([*first, *columns.names]):
        column = columns[name]
        is_plain = not (
            len(column.text_values)
            or column.range_texts
            or column.parsing_ambiguity_message
            or columns.corrections.alters_column(name)
        )
        is_number = column.kind == ColumnKind.NUMBER and is_plain
        if is_number and not columns.raw_cells(name).iloc[positions[:100]].astype("str").str.contains(":").any():
            cells[name] = np.append(column.numbers, np.nan)[column.codes[positions]]
        else:
            cells[name] = columns.raw_cells(name).iloc[positions].astype("str").array
    names = unique_names([*cells, *lead.columns])
    rows = pd.concat([lead.reset_index(drop=True), pd.DataFrame(cells)], axis=1)
    return rows.set_axis(names[len(cells) :] + names[: len(cells)], axis=1)


def show_block_with_column_beside(block: Block, widths: Sequence[int] = (1, 1)) -> DeltaGenerator:
    """Draw a block at the left of a new row, and return the column at its right."""
    left, right = st.columns(widths, vertical_alignment="center")
    with left:
        show_blocks(block)
    return right


def show_block_with_button(block: Block, label: str, widths: Sequence[int] = (4, 1), **look: Any) -> bool:
    """Draw a block with a button at its right, and return whether the button was clicked."""
    return show_block_with_column_beside(block, widths).button(label, width="stretch", **look)


def columns_in_threes(count: int) -> list[DeltaGenerator]:
    """Return `count` layout columns, arranged in rows of three."""
    return [column for _ in range(0, count, 3) for column in st.columns(3)][:count]

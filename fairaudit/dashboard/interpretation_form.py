"""The form that shows how each value of the table was interpreted, and lets the user change that in place."""

from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd

from fairaudit.core.messages import ColumnHeading, in_quotes, join_with_separator, say
from fairaudit.dashboard.show import show_block_with_column_beside, show_blocks
from fairaudit.dashboard.widgets import bind_widget, required_select, text_input
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.interpretation import InterpretedValue, interpreted_values
from fairaudit.report.blocks import Text, footnote
from fairaudit.report.parts.interpretation import column_interpretation_sentence, interpreted_value_name
from fairaudit.report.text.phrases import row_count
from fairaudit.study.currencies import holds_currencies
from fairaudit.study.prepare import Study
from fairaudit.tables.numbers import number_text, read_numbers

_MOST_UNITS = 40


def _show_value_interpretation(workspace: Workspace, item: InterpretedValue) -> None:
    with show_block_with_column_beside(
        Text(join_with_separator(", ", [interpreted_value_name(item), row_count(item.row_count)]))
    ):
        moves = item.options_by_interpretation
        place = bind_widget(
            workspace,
            f"place/{item.column}/{item.value}",
            item.interpretation,
            lambda to: workspace.apply_options(moves[to]),
        )
        required_select("Counts as", place, list(moves), label_visibility="collapsed", disabled=len(moves) < 2)


def _parse_conversion_factor(workspace: Workspace, typed_text: str) -> str:
    """Return a conversion factor that the user typed, as a plain number.

    Separators are read as in the column of amounts.
    """
    readings = read_numbers(pd.Series([typed_text], dtype="str"))
    (number,) = readings.values(workspace.draft.columns[workspace.draft["outcome"]].decimal_mark or ".")
    return number_text(number) if np.isfinite(number) else typed_text


def _store_conversion_factor(workspace: Workspace, value: str, typed_text: str) -> None:
    factors = workspace.draft["factors"] | {value: _parse_conversion_factor(workspace, typed_text.strip())}
    workspace.draft.choose("factors", {unit: factor for unit, factor in factors.items() if factor})


def conversion_factors_form(workspace: Workspace) -> None:
    """Draw a field for the conversion factor of each currency or pay basis that the amounts are in."""
    draft = workspace.draft
    if not (columns := [draft.columns[draft[name]] for name in ("amounts_in", "pay_basis") if draft[name]]):
        return
    for column in columns:
        message = say(
            "People are compared within each “{column}”. For averages and costs, type what each amount is to be "
            "multiplied by, and 1 for those that stay as they are.",
            column=ColumnHeading(column.name),
        )
        show_blocks(footnote(message))
        hint = "Such as 0.09" if holds_currencies(column) else "Such as 2080 for an hour's pay"
        for code in np.argsort(-column.value_counts, kind="stable")[:_MOST_UNITS]:
            label = column.label(code)
            with show_block_with_column_beside(
                Text(join_with_separator(", ", [in_quotes(label), row_count(column.value_counts[code])]))
            ):
                store = partial(_store_conversion_factor, workspace, label)
                place = bind_widget(workspace, f"factor/{label}", draft["factors"].get(label), store)
                text_input("Worth", place, label_visibility="collapsed", placeholder=hint)


def value_interpretation_form(workspace: Workspace, study: Study) -> None:
    """Draw a line for each column that says how its values were interpreted, with a control to change that."""
    items = workspace.memo.get(interpreted_values, study, lambda: interpreted_values(study))
    for name, of_column in groupby(items, lambda item: item.column):
        some = list(of_column)
        right = show_block_with_column_beside(Text(column_interpretation_sentence(some), small=True), (7, 1))
        with right.popover("Change", type="tertiary", key=f"change {name}"):
            for item in some:
                _show_value_interpretation(workspace, item)

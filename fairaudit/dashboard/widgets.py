"""Widgets whose values live in the workspace, so that they survive a change of page or of another choice."""

import mimetypes
import re
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableText
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.choices import as_column_names
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.declaration import (
    BooleanOption,
    ColumnNameOption,
    ColumnNamesOption,
    NumberOption,
    SingleChoiceOption,
    TextListOption,
)
from fairaudit.spec.request import DECLARED
from fairaudit.tables.combine import Upload

MAX_LISTED_OPTIONS = 2_000
_MAX_TEXT_LENGTH = 5_000
_DOWNLOAD_DELAY_SECONDS = 0.7  # a field reports its text when it is left, which may be by the very click on a download


@dataclass(frozen=True)
class WidgetBinding:
    """The binding of a widget to a stored value: its key, the value to show, and the function that stores a change.

    Drawing the widget stores nothing.
    """

    key: str
    value: Any
    on_value_change: Callable[[Any], None]  # outlives the page, so it must hold no table or result

    def with_displayed_value(self, value: Any, meaning: Callable[[Any], Any] = lambda shown: shown) -> "WidgetBinding":
        """Return a binding that shows `value` instead, and passes the user's input through `meaning` before
        storing it.
        """
        store = self.on_value_change
        return WidgetBinding(self.key, value, lambda shown: store(meaning(shown)))


def bind_widget(workspace: Workspace, name: str, value: Any, store: Callable[[Any], None]) -> WidgetBinding:
    """Return a widget binding whose key is unique to the open audit."""
    return WidgetBinding(f"{workspace.edition}/{name}", value, store)


def bind_widget_to_option(workspace: Workspace, name: str) -> WidgetBinding:
    """Return the widget binding that shows and stores one of the audit's options."""
    return bind_widget(workspace, name, workspace.draft[name], partial(workspace.draft.choose, name))


def bind_widget_to_column_option(workspace: Workspace, name: str, column: str, shown: Any) -> WidgetBinding:
    """Return the widget binding for one column's value of an option that is set column by column."""
    return bind_widget(workspace, f"{name}/{column}", shown, partial(workspace.draft.choose_for_column, name, column))


def bind_widget_to_display_setting(workspace: Workspace, name: str, default: Any = None) -> WidgetBinding:
    """Return the widget binding for a display setting, which changes what a page shows but no result."""
    return bind_widget(
        workspace, f"view/{name}", workspace.view.get(name, default), partial(workspace.view.__setitem__, name)
    )


# Labels are the product's own words. Users' text appears only among a list's options, which are never Markdown.


def _draw_widget(widget: Callable[..., Any], label: str, place: WidgetBinding, shown: Any, /, **details: Any) -> Any:
    key, store = place.key, place.on_value_change

    def keep() -> None:
        with suppress(InputError):  # it arrived with a change that takes this widget away, and the page says why
            store(st.session_state[key])

    if key not in st.session_state or st.session_state[key] != shown:
        st.session_state[key] = shown
    return widget(label, key=key, on_change=keep, **details)


def display_name_formatter(names: Mapping[Any, TranslatableText]) -> Callable[[Any], str]:
    """Return a `format_func` that shows each choice of a widget under its name in `names`."""
    return lambda choice: ENGLISH(names[choice])


def optional_select(label: str, slot: WidgetBinding, choices: Sequence[Any], **details: Any) -> Any:
    """Draw a select box that may be left empty, and return the selected choice or None."""
    shown = slot.value if slot.value in choices else None
    return _draw_widget(st.selectbox, label, slot, shown, options=choices, index=None, **details)


def required_select(label: str, slot: WidgetBinding, choices: Sequence[Any], **details: Any) -> Any:
    """Draw a select box that cannot be left empty, and return the selected choice."""
    shown = slot.value if slot.value in choices else choices[0]
    return _draw_widget(st.selectbox, label, slot, shown, options=choices, **details)


def radio(label: str, slot: WidgetBinding, choices: Sequence[Any], **details: Any) -> Any:
    shown = slot.value if slot.value in choices else choices[0]
    return _draw_widget(st.radio, label, slot, shown, options=choices, **details)


def multiselect(label: str, slot: WidgetBinding, choices: Sequence[str], **details: Any) -> list[str]:
    """Draw a multi-select and return the selected values. Values already selected are always among the options."""
    offered, details = list(dict.fromkeys([*choices, *slot.value])), {"select_all": False, "wrap": True} | details
    return list(_draw_widget(st.multiselect, label, slot, list(slot.value), options=offered, **details))


def number_input(label: str, slot: WidgetBinding, low: float, high: float, **details: Any) -> Any:
    return _draw_widget(st.number_input, label, slot, slot.value, min_value=low, max_value=high, **details)


def text_input(label: str, slot: WidgetBinding, **details: Any) -> str:
    return str(_draw_widget(st.text_input, label, slot, slot.value or "", **details)).strip()


def band_edges_input(label: str, slot: WidgetBinding, **details: Any) -> None:
    """Draw a text field for the values at which bands start, typed as “30; 40; 50”."""

    def parsed(typed: str) -> list[str]:
        return [edge for edge in re.split(r"\s*;\s*|,\s+", typed.strip()) if edge]

    text_input(label, slot.with_displayed_value("; ".join(slot.value), parsed), **details)


def note_input(workspace: Workspace, label: str, name: str, notes: dict[Any, str], about: Any, **details: Any) -> None:
    """Draw a text area for one of the auditor's notes, which is stored in `notes` under the key `about`."""

    def store(written: str) -> None:
        if written.strip():
            notes[about] = written
        else:
            notes.pop(about, None)

    place = bind_widget(workspace, f"note/{name}/{about}", notes.get(about, ""), store)
    text_area(label, place, **details)


def text_area(label: str, slot: WidgetBinding, **details: Any) -> None:
    _draw_widget(st.text_area, label, slot, slot.value, max_chars=_MAX_TEXT_LENGTH, height="content", **details)


def checkbox(label: str, slot: WidgetBinding, **details: Any) -> bool:
    """Draw a checkbox, and return whether it is ticked."""
    return bool(_draw_widget(st.checkbox, label, slot, bool(slot.value), **details))


def option_widget(workspace: Workspace, label: str, name: str, **details: Any) -> Any:
    """Draw the widget that suits the declared type of the option `name`, and return its value."""
    declared, place, draft = DECLARED[name], bind_widget_to_option(workspace, name), workspace.draft
    match kind := declared.type:
        case BooleanOption():
            return checkbox(label, place, **details)
        case NumberOption():
            low, high = (kind.low, kind.high) if kind.is_integer else (float(kind.low), float(kind.high))
            may_be_empty = {"value": None} if declared.default is None else {}
            return number_input(label, place, low, high, **details, **may_be_empty)
        case SingleChoiceOption():
            return (optional_select if declared.default is None else required_select)(
                label, place, list(kind.choices), **details
            )
        case ColumnNameOption():
            return optional_select(label, place, draft.columns.names, **details)
        case ColumnNamesOption():
            return multiselect(label, place, draft.columns.names, **details)
        case TextListOption():
            columns = map(draft.columns.__getitem__, as_column_names(draft[declared.columns_option]))
            return multiselect(
                label, place, [v for column in columns for v in column.commonest_values(MAX_LISTED_OPTIONS)], **details
            )
    return text_input(label, place, **details)


def file_uploader_cleared_after_use(label: str, name: str, types: Sequence[str]) -> Upload | None:
    """Draw a file uploader and return any new upload. Streamlit's copy is then dropped, and the uploader emptied."""
    turn = st.session_state.setdefault(f"{name} uploads", 0)
    file = st.file_uploader(label, type=types, key=f"{name} upload {turn}")
    if file is None:
        return None
    st.session_state[f"{name} uploads"] += 1
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    return Upload(file.name, file.getvalue())


def download_button(
    workspace: Workspace, label: str, file_name: str, content: Callable[[Workspace], bytes], **options: Any
) -> None:
    """Draw a download button whose file is made on the click.

    `content` is given the workspace, so that the button itself keeps no results alive.
    """
    # Streamlit names a file by its type and a sample of its bytes. Two that differ little would get one address.
    kind = f"{mimetypes.guess_type(file_name)[0] or 'application/octet-stream'}; copy={secrets.token_hex(16)}"
    options = {"key": f"download/{label}", "on_click": "ignore", "icon": ":material/download:"} | options

    def made() -> bytes:
        time.sleep(_DOWNLOAD_DELAY_SECONDS)
        return content(workspace)

    st.download_button(label, made, file_name, kind, **options)

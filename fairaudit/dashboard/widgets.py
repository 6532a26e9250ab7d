"""Widgets whose values live in the workspace, so that they survive a change of page or of another choice."""

from collections.abc import Callable, MutableMapping, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fairaudit.dashboard.workspace import Workspace


class Form:
    """Labels are the product's own words. Users' text appears only among a list's options, which are never Markdown."""

    def __init__(self, own: Workspace, values: MutableMapping[str, Any] | None = None, scope: str = "") -> None:
        self.own, self.scope = own, scope
        self.values = own.choices if values is None else values

    def part(self, name: str) -> "Form":
        return Form(self.own, self.values.setdefault(name, {}), f"{self.scope}{name}/")

    def widget(self, draw: Callable[..., Any], label: str, name: str, value: Any, /, **options: Any) -> Any:
        """Draw a widget that shows `value`, and that stores what the visitor makes of it."""
        key = f"{self.own.edition}/{self.scope}{name}"

        def keep() -> None:
            self.values[name] = st.session_state[key]

        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        self.values[name] = draw(label, key=key, on_change=keep, **options)
        return self.values[name]

    def one(self, label: str, name: str, choices: Sequence[Any], default: Any = None, **options: Any) -> Any:
        """One of `choices`, or none."""
        value = self.values.get(name, default)
        value = value if value is None or value in choices else default
        return self.widget(st.selectbox, label, name, value, options=choices, index=None, **options)

    def required(self, label: str, name: str, choices: Sequence[Any], **options: Any) -> Any:
        value = self.values.get(name)
        return self.widget(
            st.selectbox, label, name, value if value in choices else choices[0], options=choices, **options
        )

    def several(
        self, label: str, name: str, choices: Sequence[str], default: Sequence[str] = (), **options: Any
    ) -> list[str]:
        """If none of what was chosen is on offer any more, the default returns."""
        chosen = self.values.get(name)
        valid = [value for value in chosen or () if value in choices]
        value = list(default) if chosen is None or (chosen and not valid) else valid
        options = {"select_all": False, "wrap": True} | options
        return list(self.widget(st.multiselect, label, name, value, options=choices, **options))

    def radio(self, label: str, name: str, choices: Sequence[Any], default: Any = None, **options: Any) -> Any:
        value = self.values.get(name, default)
        return self.widget(st.radio, label, name, value if value in choices else choices[0], options=choices, **options)

    def number(self, label: str, name: str, default: float | None, low: float, high: float, **options: Any) -> Any:
        value = self.values.get(name)
        value = default if value is None else type(low)(min(max(value, low), high))
        return self.widget(st.number_input, label, name, value, min_value=low, max_value=high, **options)

    def text(self, label: str, name: str, default: str = "", **options: Any) -> str:
        return str(self.widget(st.text_input, label, name, self.values.get(name) or default, **options)).strip()

    def tick(self, label: str, name: str, default: bool = False, **options: Any) -> bool:
        return bool(self.widget(st.checkbox, label, name, bool(self.values.get(name, default)), **options))


def take_upload(label: str, name: str, types: Sequence[str]) -> tuple[str, bytes] | None:
    """A newly uploaded file's name and bytes. Streamlit's own copy is dropped, and the uploader is emptied."""
    turn = st.session_state.setdefault(f"{name} uploads", 0)
    file = st.file_uploader(label, type=types, key=f"{name} upload {turn}")
    if file is None:
        return None
    st.session_state[f"{name} uploads"] += 1
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    return file.name, file.getvalue()


def download(own: Workspace, label: str, file_name: str, content: Callable[[Workspace], bytes], **options: Any) -> None:
    """The file is made on the click. `content` gets the workspace so that the button holds no results alive."""
    st.download_button(label, lambda: content(own), file_name, on_click="ignore", icon=":material/download:", **options)

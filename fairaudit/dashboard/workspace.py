"""One visitor's table, choices and results. Nothing is cached anywhere that another visitor could reach."""

import gc
import io
import threading
from collections.abc import Callable, Hashable
from dataclasses import asdict, fields
from typing import Any, TypeVar

import pyarrow as pa
import streamlit as st

from fairaudit.analysis import Analysis
from fairaudit.errors import InputError
from fairaudit.repair.result import Plan
from fairaudit.request.saved import Saved
from fairaudit.study.prepare import Study
from fairaudit.study.question import Question, Settings
from fairaudit.tables.columns import Columns
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.read import Reading, read_dataset

Result = TypeVar("Result")
GRACE_SECONDS = 60.0  # how long a visitor whose connection dropped has to come back


class Workspace:
    def __init__(self) -> None:
        self.edition = 0  # part of every widget's key, so that widgets start afresh when choices are set from outside
        self.farewell: threading.Timer | None = None
        self.clear()

    def clear(self) -> None:
        self.name = ""
        self.hint = ""  # what to look for, in a sample
        self.problem = ""  # why the file could not be read
        self.reading: dict[str, Any] = {}
        self.choices: dict[
            str, Any
        ] = {}  # the widgets' values, under the names of Question's, Settings' and Plan's fields
        self.columns: Columns | None = None
        self.analysis: Analysis | None = None  # of the confirmed question
        self._set_aside: Analysis | None = None  # the last confirmed one, in case the form returns to its question
        self._raw: bytes | None = None
        self._latest: dict[str, tuple[Hashable, Any]] = {}
        self.edition += 1

    def release(self) -> None:
        self.clear()
        gc.collect()
        pa.default_memory_pool().release_unused()

    @property
    def is_file(self) -> bool:
        return self._raw is not None

    def open_file(self, name: str, raw: bytes, question: Question | None = None, hint: str = "") -> None:
        self.clear()
        self.name, self._raw, self.hint = name, raw, hint
        self.choices = {} if question is None else asdict(question)

    def open_table(self, name: str, table: Dataset, question: Question | None, hint: str = "") -> None:
        self.clear()
        self.name, self.hint, self.columns = name, hint, Columns(table, question.kinds if question else None)
        self.choices = {} if question is None else asdict(question)

    def _use(self, columns: Columns | None) -> None:
        """Whatever was worked out from another reading of the table goes with it."""
        self.columns, self.analysis, self._set_aside, self._latest = columns, None, None, {}

    def read_with(self, reading: dict[str, Any]) -> None:
        if reading != self.reading and self.is_file:
            self.reading, self.problem = reading, ""
            self._use(None)

    def _read(self, raw: bytes, reading: dict[str, Any]) -> Dataset:
        file = io.BytesIO(raw)
        file.name = self.name
        return read_dataset(file, Reading(**reading))

    def load(self) -> None:
        """Read the file, if that has not been done. A rerun that interrupts this simply starts it again."""
        if self.columns is None and self._raw is not None and not self.problem:
            raw, reading = self._raw, self.reading
            try:
                columns, problem = Columns(self._read(raw, reading)), ""
            except InputError as error:
                columns, problem = None, str(error)
            if raw is self._raw and reading is self.reading:  # else the visitor has moved on
                self.columns, self.problem = columns, problem
        self.set_kinds(self.choices.get("kinds", {}))

    def set_kinds(self, kinds: dict[str, str]) -> None:
        if self.columns is not None:
            kinds = self.choices["kinds"] = {name: kind for name, kind in kinds.items() if name in self.columns.names}
            if kinds != self.columns.kinds:
                self._use(Columns(self.columns.dataset, kinds))

    def latest(self, slot: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """`compute()`, unless the slot holds its result for the same key already."""
        latest = self._latest
        if slot not in latest or latest[slot][0] != key:
            latest.pop(slot, None)
            latest[slot] = key, (result := compute())
            return result
        return latest[slot][1]

    def _chosen(self, kind: Any) -> dict[str, Any]:
        return {field.name: self.choices[field.name] for field in fields(kind) if field.name in self.choices}

    @property
    def settings(self) -> Settings:
        return Settings(**self._chosen(Settings))

    @property
    def plan(self) -> Plan:
        return Plan(**self.choices.get("plan", {}))

    def current(self) -> Analysis:
        """The confirmed question's analysis, under the settings as they stand."""
        if self.analysis is None:
            raise InputError("Confirm the question first.")
        return self.analysis.with_settings(self.settings)

    def settle(self, ask: Callable[[], Study]) -> Study:
        """The study that the form now asks for. Results of any other question are dropped, so they are never shown."""
        kept, edition, self.analysis = self.analysis, self.edition, None
        self._set_aside = kept or self._set_aside
        study = ask()
        if self._set_aside and edition == self.edition and self._set_aside.study.question == study.question:
            self.analysis = self._set_aside
        return study

    def saved(self) -> Saved:
        return Saved(self.current().study.question, self.settings, self.reading, self.choices.get("plan", {}))

    def restore(self, saved: Saved) -> None:
        """Take over a saved question. If it does not fit the table, nothing changes."""
        assert self.columns is not None
        table = self.columns.dataset
        if saved.reading != self.reading and self._raw is not None:
            table = self._read(self._raw, saved.reading)
        analysis = Analysis.of(table, saved.question, saved.settings)
        plan = asdict(Plan(**saved.repair))
        self._use(analysis.columns)
        self.reading, self.analysis = saved.reading, analysis
        self.choices = asdict(analysis.study.question) | asdict(saved.settings) | {"plan": plan}
        self.edition += 1

    def confirm_choices(self) -> None:
        """Start the audit of a question that came with its table."""
        self.load()
        if self.columns is not None:
            self.analysis = Analysis.of(self.columns.dataset, Question(**self._chosen(Question)), self.settings)


def _on_leaving(workspace: Workspace) -> None:
    workspace.farewell = threading.Timer(GRACE_SECONDS, workspace.release)
    workspace.farewell.daemon = True
    workspace.farewell.start()


@st.cache_resource(scope="session", on_release=_on_leaving, show_spinner=False)
def _watch(_workspace: Workspace) -> Workspace:
    """Streamlit drops this entry when the connection closes. Its own store of old sessions is emptied only lazily."""
    return _workspace


def workspace() -> Workspace:
    """This visitor's workspace."""
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    own: Workspace = st.session_state["workspace"]
    if own.farewell is not None:
        own.farewell.cancel()
    _watch(own)
    return own

"""One visitor's table, choices and results. Nothing is cached anywhere that another visitor could reach."""

import gc
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa
import streamlit as st

from fairaudit.analysis import Analysis
from fairaudit.errors import InputError
from fairaudit.memo import Memo
from fairaudit.repair.result import Plan
from fairaudit.request.choices import Choices
from fairaudit.request.draft import Draft
from fairaudit.request.saved import Saved
from fairaudit.study.prepare import Study
from fairaudit.tables.columns import Columns
from fairaudit.tables.combine import Combining, Files, Upload, joined
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.joining import suggest_key
from fairaudit.tables.read import Reading
from fairaudit.tables.stacking import check_layout, shared_layout

_SAME_LAYOUT = 0.6  # the share of its columns that a file has in common with another, to be stacked on it
GRACE_SECONDS = 60.0  # how long a visitor whose connection dropped has to come back


class Workspace:
    def __init__(self) -> None:
        self.edition = 0  # part of every widget's key, so that widgets start afresh when choices are set from outside
        self.farewell: threading.Timer | None = None
        self.draft = Draft()
        self.clear()

    def clear(self) -> None:
        self.name = ""
        self.hint = ""  # what to look for, in a sample
        self.problem: InputError | None = None  # why the files could not be read
        self.view: dict[str, Any] = {}  # how the pages show things; none of it reaches a result
        self.draft.choices = Choices()
        self.files: Files | None = None
        self._sides = Memo()  # the two tables of a join, as they were read
        self._read_as: object = None
        self._use(None)
        self.edition += 1

    def _use(self, columns: Columns | None) -> None:
        """Whatever was worked out from another reading of the table goes with it."""
        self.columns, self.memo = columns, Memo()
        self.analysis: Analysis | None = None  # of the confirmed question
        self._set_aside: Analysis | None = None  # the last confirmed one, in case the form returns to its question
        self.confirmed_in_advance = False  # the draft's question is to be audited as soon as a page needs it
        self.draft.use(columns)

    def release(self) -> None:
        self.clear()
        gc.collect()
        pa.default_memory_pool().release_unused()

    @property
    def is_file(self) -> bool:
        return self.files is not None

    def open_file(self, name: str, raw: bytes, options: Mapping[str, Any] | None = None, hint: str = "") -> None:
        self.clear()
        self.name, self.files, self.hint = name, Files(Upload(name, raw)), hint
        self.draft.choices = Choices.of(options or {})

    def open_table(self, name: str, table: Dataset, options: Mapping[str, Any], hint: str = "") -> None:
        self.clear()
        self.name, self.hint = name, hint
        self.draft.choices = Choices.of(options)
        self._use(Columns(table))

    def add_file(self, upload: Upload) -> None:
        """Stack it if it is laid out like the table, or else join it. One that is refused changes nothing."""
        assert self.files is not None
        left = self.sides()[0]
        ours, theirs = (
            Columns(left.with_table(left.table.drop(columns=left.source.part_columns))),
            Columns(upload.read()),
        )
        shared = shared_layout(ours, theirs)
        if shared == 1 or (shared > _SAME_LAYOUT and not suggest_key(ours, theirs)):
            check_layout({self.name: ours, upload.name: theirs})
            self.files = replace(self.files, stacked=(*self.files.stacked, upload))
        elif self.files.joined is not None:
            raise InputError(f"Only one file can be joined. First remove “{self.files.joined.name}”.")
        else:
            self.files = replace(self.files, joined=upload)

    def sides(self, options: Mapping[str, Any] | None = None) -> tuple[Dataset, Dataset | None]:
        """The stacked table, and the one that is to be joined to it."""
        files, options = self.files, self.draft.reading | self.draft.combining if options is None else options
        assert files is not None
        reading, combining = Reading.of(options), Combining.of(options)
        left = (files.main, files.stacked, reading, combining.sheets, combining.part_column)
        return (
            self._sides.get("left", left, lambda: files.left(reading, combining)),
            self._sides.get("right", (files.joined, combining.right_sheet), lambda: files.right(combining)),
        )

    def _read(self, options: Mapping[str, Any]) -> Dataset:
        return joined(*self.sides(options), Combining.of(options))

    def load(self) -> None:
        """Read the files as the draft asks, if that has not been done. A rerun that interrupts this starts it again."""
        if self.files is not None:
            options = self.draft.reading | self.draft.combining
            if (asked := (self.files, options)) != self._read_as:
                self._read_as, self.problem = asked, None
                self._use(None)
            if self.columns is None and not self.problem:
                try:
                    columns, problem = Columns(self._read(options)), None
                except InputError as error:  # a new one, as a traceback would keep the tables alive
                    columns, problem = None, InputError(str(error), remedies=error.remedies)
                if asked == self._read_as:  # else the visitor has moved on
                    self.problem = problem
                    self._use(columns)
        if self.columns is not None and self.draft.mends != self.columns.mends:
            self._use(self.columns.mended(self.draft.mends))

    def apply(self, options: Mapping[str, Any], audit: bool = False) -> None:
        """Take a proposed mend, and perhaps go on to `audit` the mended table."""
        self.draft.apply(options)
        self.load()
        if audit:
            self.analysis, self.confirmed_in_advance = None, True

    def _repair_options(self) -> dict[str, Any]:
        return self.draft.repair(lambda: [one.name for one in self.current().overview().stand_ins if one.strong])

    @property
    def plan(self) -> Plan:
        return Plan.of(self._repair_options())

    def current(self) -> Analysis:
        """The confirmed question's analysis, under the settings and the answers as they stand."""
        if self.analysis is None:
            raise InputError("Confirm the question first.")
        analysis, context = self.analysis, self.analysis.study.question.context or ()
        answers = [tuple(name for name in self.draft[option] if name in context) for option in ("accepted", "doubtful")]
        answered = self.memo.get("answered", (analysis, *answers), lambda: analysis.with_answers(*answers))
        return answered.with_settings(self.draft.settings)

    def settle(self, ask: Callable[[], Study]) -> Study:
        """The study that the form now asks for. Results of any other question are dropped, so they are never shown."""
        if self.confirmed_in_advance:
            self.confirm()
        kept, edition, self.analysis = self.analysis, self.edition, None
        self._set_aside = kept or self._set_aside
        study = ask()
        if self._set_aside and edition == self.edition and self._set_aside.study.question == study.question:
            self.analysis = self._set_aside
        return study

    def saved(self) -> Saved:
        return Saved(
            self.current().study.question,
            self.draft.settings,
            self.draft.reading,
            self._repair_options(),
            self.draft.combining,
        )

    def restore(self, saved: Saved) -> None:
        """Take over a saved question. If it does not fit the table, nothing changes."""
        options = saved.reading | saved.combining
        table = self._read(options) if self.files is not None else self.draft.columns.dataset
        analysis = Analysis.of(table, saved.question, saved.settings)
        plan = Plan.of(saved.repair).renamed(analysis.columns.resolve)
        self._use(analysis.columns)
        self._read_as, self.analysis = (self.files, options), analysis.with_answers((), ())
        self.draft.choices = Choices.of(saved.values() | analysis.study.question.values() | plan.values())
        self.edition += 1

    def leave_out(self, column: str) -> None:
        """Take a variable out of the confirmed question's context."""
        self.apply({"context": [name for name in self.draft["context"] if name != column]}, audit=True)

    def confirm(self) -> None:
        """Start the audit that the draft asks for."""
        self.load()
        self.analysis = self.analysis or Analysis.of_study(self.draft.study(), self.draft.settings)
        self.confirmed_in_advance = False


def _on_leaving(workspace: Workspace) -> None:
    workspace.farewell = threading.Timer(GRACE_SECONDS, workspace.release)
    workspace.farewell.daemon = True
    workspace.farewell.start()


@st.cache_resource(scope="session", on_release=_on_leaving, show_spinner=False)
def _watch(_workspace: Workspace) -> Workspace:
    """Streamlit drops this entry when the connection closes. Its own store of old sessions is emptied only lazily."""
    return _workspace


def visitors_workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    workspace: Workspace = st.session_state["workspace"]
    if workspace.farewell is not None:
        workspace.farewell.cancel()
    _watch(workspace)
    return workspace

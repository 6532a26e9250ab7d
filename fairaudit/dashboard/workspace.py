"""One visitor's case, and what has been worked out from it. Nothing is cached where another visitor could reach it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo
from fairaudit.dashboard.case import Case
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.audit_file import SavedAudit
from fairaudit.methods.process.further import Further
from fairaudit.propose.carry import chosen_so_far
from fairaudit.propose.draft import Draft
from fairaudit.spec.followups import Followups
from fairaudit.spec.plan import Plan
from fairaudit.spec.reading import Combining, Reading
from fairaudit.spec.request import Request
from fairaudit.tables.combine import Files, joined
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


class Workspace:
    def __init__(self) -> None:
        self.edition = 0  # part of every widget's key, so that widgets start afresh with another case
        self.draft, self.case = Draft(), Case()
        self.forget()

    def forget(self) -> None:
        self._take(Case())
        self.previous: Case | None = None

    def open(self, case: Case) -> None:
        """The case that it replaces can be opened again, as `previous`, unless that would lose one with work in it."""
        if self.previous is case or not self.is_detour:
            self.previous = self.case if self.case.origin is not None else None
        self._take(case)

    @property
    def is_detour(self) -> bool:
        """Whether all the work is in the previous case, as after an upload of the wrong file."""
        return self.previous is not None and self.previous.has_work and not self.case.has_work

    def _take(self, case: Case) -> None:
        self.case, self.draft.choices = case, case.choices
        self.view: dict[str, Any] = {}  # how the pages show things; none of it reaches a result
        self.edition += 1
        self.drop_results()

    def drop_results(self) -> None:
        self._sides = Memo()  # the two tables of a join, as they were read
        self._read_as: object = None
        self.problem: InputError | None = None  # why the files could not be read
        self._use(None)

    def _use(self, columns: Columns | None) -> None:
        """Whatever was worked out from another reading of the table goes with it."""
        self.columns, self.memo = columns, Memo()
        self.draft.use(columns)

    # The table

    def sides(self, options: Mapping[str, Any] | None = None) -> tuple[Dataset, Dataset | None]:
        """The stacked table, and the one that is to be joined to it."""
        files, options = self.case.files, self.draft.reading | self.draft.combining if options is None else options
        assert files is not None
        reading, combining = Reading.of(options), Combining.of(options)
        left = _left_key(files, reading, combining)
        return (
            self._sides.get("left", left, lambda: files.left(reading, combining)),
            self._sides.get("right", (files.joined, combining.right_sheet), lambda: files.right(combining)),
        )

    def was_read(self, main: Dataset) -> None:
        """Spare a second reading of a file that stands alone."""
        files, combining = self.case.files, Combining.of(self.draft.combining)
        if files and not (files.stacked or combining.sheets):
            self._sides.get("left", _left_key(files, Reading.of(self.draft.reading), combining), lambda: main)

    def read(self, options: Mapping[str, Any]) -> Dataset:
        if isinstance(self.case.origin, Dataset):
            return self.case.origin
        return joined(*self.sides(options), Combining.of(options))

    def load(self) -> None:
        """Read the files as the draft asks, if that has not been done. A rerun that interrupts this starts it again."""
        if self.case.origin is None:
            return
        options = self.draft.reading | self.draft.combining
        if (asked := (self.edition, self.case.files, options)) != self._read_as:
            self._read_as, self.problem = asked, None
            self._use(None)
        if self.columns is None and not self.problem:
            try:
                columns, problem = Columns(self.read(options)), None
            except InputError as error:  # a new one, as a traceback would keep the tables alive
                columns, problem = None, InputError(str(error), remedies=error.remedies)
            if asked == self._read_as:  # else the visitor has moved on
                self.problem = problem
                self._use(columns)
        if self.columns is not None and self.draft.mends != self.columns.mends:
            self._use(self.columns.mended(self.draft.mends))

    # The audit

    def confirm(self) -> None:
        """Agree to the question that the draft asks, if it asks one."""
        with suppress(InputError):  # the Question page says what is missing
            self.load()
            self.case.confirmed = self.draft.study().question

    @property
    def is_confirmed(self) -> bool:
        try:
            self.load()
            return self.case.confirmed is not None and self.case.confirmed == self.draft.study().question
        except InputError:
            return False

    def apply(self, options: Mapping[str, Any], audit: bool = False) -> None:
        """Take a proposed mend, and perhaps go on to `audit` the mended table."""
        self.draft.apply(options)
        if audit:
            self.confirm()

    def leave_out(self, column: str) -> None:
        """Take a variable out of the confirmed question's context."""
        self.apply({"context": [name for name in self.draft["context"] if name != column]}, audit=True)

    def current(self) -> Analysis:
        """The confirmed question's analysis, under the settings and the answers as they stand."""
        if not self.is_confirmed:
            raise InputError("Confirm the question first.")
        study, settings = self.draft.study(), self.draft.settings
        key, context = (
            (repr(study.question), settings.seed),
            (*(study.question.context or ()), *study.question.known_from),
        )
        analysis = self.memo.get("analysis", key, lambda: Analysis.of_study(study, settings))
        answers = [tuple(name for name in self.draft[option] if name in context) for option in ("accepted", "doubtful")]
        answered = self.memo.get("answered", (analysis, *answers), lambda: analysis.with_answers(*answers))
        return answered.with_settings(settings)

    @property
    def followups(self) -> Followups:
        return Followups.of(self.draft.output)

    def further(self) -> Further:
        """A period or a score that cannot be used is left out. Its own page says why."""
        analysis, trend, cutoffs = self.current(), None, None
        with suppress(InputError):
            trend = analysis.trend(self.followups)
        with suppress(InputError):
            cutoffs = analysis.cutoffs(self.followups)
        return Further(analysis.funnel(), trend, cutoffs)

    def _repair_options(self) -> dict[str, Any]:
        return self.draft.repair(lambda: [one.name for one in self.current().overview().stand_ins if one.strong])

    @property
    def plan(self) -> Plan:
        return Plan.of(self._repair_options())

    # Saving

    def saved(self) -> Request:
        draft, repair = self.draft, self._repair_options() if self.draft.wants_repair else {}
        return Request(
            self.current().study.question, draft.settings, draft.reading, repair, draft.combining, draft.output
        )

    def saved_audit(self) -> SavedAudit:
        case, confirmed = self.case, self.is_confirmed
        assert case.origin is not None
        options = self.saved().values() if confirmed else chosen_so_far(self.draft)
        return SavedAudit(case.name, case.origin, options, confirmed, case.notes)


def _left_key(files: Files, reading: Reading, combining: Combining) -> tuple[object, ...]:
    return (files.main, files.stacked, reading, combining.sheets, combining.part_column)

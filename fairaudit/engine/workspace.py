"""One user's audits, and what has been worked out from the open one. No other user can reach any of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo
from fairaudit.core.messages import say
from fairaudit.engine.analysis import Analysis, run
from fairaudit.engine.audit_file import SavedAudit
from fairaudit.engine.casebook import Case, Casebook
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.propose.carry import chosen_so_far
from fairaudit.propose.draft import Draft
from fairaudit.propose.shapes import reshaped
from fairaudit.spec.question import Question
from fairaudit.spec.reading import Combining, Reading
from fairaudit.tables.combine import Files, joined
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


class Workspace:
    """It knows nothing of Streamlit."""

    def __init__(self, book: Casebook | None = None) -> None:
        self.edition = 0  # part of every widget's key, so that widgets start afresh with another case
        self.draft, self.book = Draft(), book or Casebook()
        self._take_up()

    @property
    def case(self) -> Case:
        """The open one."""
        return self.book.current

    def open(self, case: Case) -> None:
        """A new case, or an earlier one again."""
        self.book.open(case)
        self._take_up()

    def forget(self, *cases: Case) -> None:
        """Take some cases out of memory."""
        for case in cases:
            self.book.forget(case)
        self._take_up()

    def _take_up(self) -> None:
        self.draft.choices = self.case.choices
        self.view: dict[str, Any] = {}  # how the pages show things; none of it reaches a result
        self.edition += 1
        self.drop_results()

    def drop_results(self) -> None:
        """Let go of all that can be worked out again."""
        self._sides = Memo()  # the two tables of a join, as they were read
        self._read_as: object = None
        self.problem: InputError | None = None  # why the files could not be read
        self._take(None)

    def _take(self, written: Columns | None) -> None:
        """Begin anew with the table as the files have it."""
        self.written = written
        self._shaped_as: dict[str, Any] | None = None
        self._use(written)

    def _use(self, columns: Columns | None) -> None:
        """Whatever was worked out from another reading of the table goes with it."""
        self.columns, self.memo = columns, Memo()
        self._analysis: Analysis | None = None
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
        """The case's table under some options of reading, whatever the draft says."""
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
            self._take(None)
        if self.columns is None and not self.problem:
            try:
                columns, problem = Columns(self.read(options)), None
            except InputError as error:  # a new one, as a traceback would keep the tables alive
                columns, problem = None, InputError(error.words, remedies=error.remedies)
            if asked == self._read_as:  # else the visitor has moved on
                self.problem = problem
                self._take(columns)
        self._reshape()
        if self.columns is not None and self.draft.mends != self.columns.mends:
            self._use(self.columns.mended(self.draft.mends))

    def _reshape(self) -> None:
        """Give the draft the table in the shape that it asks for. If that cannot be had, the draft says why."""
        if self.written is None or self.columns is None or (asked := self.draft.shaping) == self._shaped_as:
            return
        try:
            dataset, self.draft.shape_problem = reshaped(self.written, asked), None
        except InputError as error:
            dataset, self.draft.shape_problem = self.written.dataset, InputError(error.words, remedies=error.remedies)
        if not _is_same(dataset, self.columns.dataset):
            self._use(self.written if dataset is self.written.dataset else Columns(dataset))
        self._shaped_as = asked

    # The audit

    def confirm(self) -> None:
        """Agree to the question that the draft asks, if it asks one."""
        with suppress(InputError):  # the Question page says what is missing
            self.load()
            if (question := self.draft.study().question) != self.case.confirmed:
                if self.case.confirmed is not None:
                    self.case.notes.turn(_subject(self.case.confirmed), _subject(question))
                self.case.confirmed, self.case.focus = question, None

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
        later = {name: stage for name, stage in self.draft["known_from"].items() if name != column}
        context = [name for name in self.draft["context"] if name != column]
        self.apply({"context": context} | ({"known_from": later} if self.draft["stages"] else {}), audit=True)

    def audit(self) -> Analysis:
        """The confirmed question's analysis, under the settings and the answers as they stand."""
        if not self.is_confirmed:
            raise InputError(say("Confirm the question first."))
        return self.draft_audit()

    def draft_audit(self) -> Analysis:
        """Return the analysis of the draft's question, confirmed or not. Its results are kept once it is confirmed."""
        self._analysis = analysis = run(self.draft, self._analysis)
        return analysis

    def holds(self, analysis: Analysis) -> bool:
        """Return whether an analysis is still of the table and the question that the visitor last asked about."""
        latest = self._analysis
        return latest is not None and latest.comparisons is analysis.comparisons

    def current(self) -> Analysis:
        """The same, with the comparison in focus that is being looked at."""
        return self.audit().opened(self.case.focus)

    def look_at(self, comparison: Comparison | None) -> None:
        """One finding, square or stage of the audit, or all of it again."""
        self.case.focus = comparison and comparison.comparison

    def saved(self, cases: Sequence[Case]) -> list[SavedAudit]:
        """Some of its cases, ready to be written."""
        return [(self if case is self.case else Workspace(Casebook([case])))._saved() for case in cases]

    def _saved(self) -> SavedAudit:
        case, confirmed = self.case, self.is_confirmed
        assert case.origin is not None
        options = self.audit().request.values() if confirmed else chosen_so_far(self.draft)
        return SavedAudit(case.name, case.origin, options, confirmed, case.notes.written())


def _is_same(one: Dataset, other: Dataset) -> bool:
    return one is other or bool(one.implied and one.implied == other.implied and one.table.equals(other.table))


def _subject(question: Question) -> str:
    """What a note is about. It stays with its question when only the context or a mend changes."""
    where = [f"{name} = {', '.join(values)}" for name, values in question.where.items()]
    classes = (question.sensitive, question.protected, question.reference)
    parts = [question.outcome, ", ".join(question.favourable), question.cutoff, *map(", ".join, classes), *where]
    return "; ".join(filter(None, parts))


def _left_key(files: Files, reading: Reading, combining: Combining) -> tuple[object, ...]:
    return (files.main, files.stacked, reading, combining.sheets, combining.part_column)

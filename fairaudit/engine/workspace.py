"""One user's audits, and what has been worked out from the open one. No other user can reach any of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from fairaudit.core.caching import ResultCache
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.engine.analysis import Analysis, analysis_from_proposed_options
from fairaudit.engine.audit_file import SavedAudit
from fairaudit.engine.open_audits import OpenAudit, OpenAudits
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.propose.carry_over import options_chosen_so_far
from fairaudit.propose.draft import DraftOptions
from fairaudit.propose.shapes import as_auditable_table
from fairaudit.spec.question import Question
from fairaudit.spec.reading import CombiningOptions, ReadingOptions
from fairaudit.tables.combine import InputFiles, join_on_detected_key
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


class Workspace:
    """One user's audits, with the tables and results computed for the open one. It does not depend on Streamlit."""

    def __init__(self, book: OpenAudits | None = None) -> None:
        self.edition = 0  # part of every widget's key, so that widgets start afresh with another case
        self.draft, self.book = DraftOptions(), book or OpenAudits()
        self._reset_for_open_audit()

    @property
    def open_audit(self) -> OpenAudit:
        """The audit that is open."""
        return self.book.current

    def open(self, open_audit: OpenAudit) -> None:
        """Make a new or an earlier audit the open one, and drop the results of the last."""
        self.book.open(open_audit)
        self._reset_for_open_audit()

    def remove_audits(self, *cases: OpenAudit) -> None:
        """Remove some audits from memory."""
        for case in cases:
            self.book.remove_audit(case)
        self._reset_for_open_audit()

    def _reset_for_open_audit(self) -> None:
        self.draft.choices = self.open_audit.choices
        self.view: dict[str, Any] = {}  # how the pages show things; none of it reaches a result
        self.edition += 1
        self.drop_results()

    def drop_results(self) -> None:
        """Free the parsed tables and the results, all of which can be computed again."""
        self._sides = ResultCache()  # the two tables of a join, as they were read
        self._read_as: object = None
        self.problem: InputError | None = None  # why the files could not be read
        self._set_source_table(None)

    def _set_source_table(self, as_written: Columns | None) -> None:
        """Start afresh from the table as it was read from the files, before any reshaping or data correction."""
        self.written = as_written
        self._shaped_as: dict[str, Any] | None = None
        self._set_columns(as_written)

    def _set_columns(self, columns: Columns | None) -> None:
        """Switch to a differently parsed version of the table, and drop whatever was computed from the previous one."""
        self.columns, self.memo = columns, ResultCache()
        self._analysis: Analysis | None = None
        self.draft.switch_to_table(columns)

    # The table

    def tables_to_join(self, options: Mapping[str, Any] | None = None) -> tuple[Dataset, Dataset | None]:
        """Return the two sides of the join: the stacked table, and the table to be joined to it, if any."""
        files = self.open_audit.files
        options = self.draft.file_reading_options | self.draft.file_combining_options if options is None else options
        assert files is not None
        reading, combining = ReadingOptions.from_values(options), CombiningOptions.from_values(options)
        left = _stacked_table_cache_key(files, reading, combining)
        return (
            self._sides.get("left", left, lambda: files.main_table(reading, combining)),
            self._sides.get(
                "right", (files.joined_file, combining.right_sheet), lambda: files.table_to_join(combining)
            ),
        )

    def cache_main_table(self, main: Dataset) -> None:
        """Keep the table that was just read from the main file, so that the file need not be read again.

        A stacked table is not kept.
        """
        files, combining = self.open_audit.files, CombiningOptions.from_values(self.draft.file_combining_options)
        if files and not (files.stacked_files or combining.sheets):
            self._sides.get(
                "left",
                _stacked_table_cache_key(files, ReadingOptions.from_values(self.draft.file_reading_options), combining),
                lambda: main,
            )

    def read_table(self, options: Mapping[str, Any]) -> Dataset:
        """Return the open audit's table, read with the given options instead of those that the user has chosen."""
        if isinstance(self.open_audit.table_source, Dataset):
            return self.open_audit.table_source
        return join_on_detected_key(*self.tables_to_join(options), CombiningOptions.from_values(options))

    def load_files(self) -> None:
        """Read the audit's files with the options that the user has chosen, unless that is already done.

        A rerun that interrupts the reading restarts it.
        """
        if self.open_audit.table_source is None:
            return
        options = self.draft.file_reading_options | self.draft.file_combining_options
        if (asked := (self.edition, self.open_audit.files, options)) != self._read_as:
            self._read_as, self.problem = asked, None
            self._set_source_table(None)
        if self.columns is None and not self.problem:
            try:
                columns, problem = Columns(self.read_table(options)), None
            except InputError as error:  # a new one, as a traceback would keep the tables alive
                columns, problem = None, InputError(error.words, remedies=error.remedies)
            if asked == self._read_as:  # else the visitor has moved on
                self.problem = problem
                self._set_source_table(columns)
        self._reshape_table()
        if self.columns is not None and self.draft.data_corrections != self.columns.corrections:
            self._set_columns(self.columns.with_data_corrections(self.draft.data_corrections))

    def _reshape_table(self) -> None:
        """Convert a table of totals or means to auditable rows as the user asked, or record why that is impossible."""
        if (
            self.written is None
            or self.columns is None
            or (asked := self.draft.table_reshaping_options) == self._shaped_as
        ):
            return
        try:
            dataset, self.draft.shape_problem = as_auditable_table(self.written, asked), None
        except InputError as error:
            dataset, self.draft.shape_problem = self.written.dataset, InputError(error.words, remedies=error.remedies)
        if not _is_same_table(dataset, self.columns.dataset):
            self._set_columns(self.written if dataset is self.written.dataset else Columns(dataset))
        self._shaped_as = asked

    # The audit

    def confirm_question(self) -> None:
        """Confirm the question that the user is editing, if it is complete, so that its results can be shown."""
        with suppress(InputError):  # the Question page says what is missing
            self.load_files()
            if (question := self.draft.study().question) != self.open_audit.confirmed_question:
                if self.open_audit.confirmed_question is not None:
                    self.open_audit.notes.swap_comments_for_new_question(
                        _key_for_auditor_notes(self.open_audit.confirmed_question), _key_for_auditor_notes(question)
                    )
                self.open_audit.confirmed_question, self.open_audit.focused_comparison = question, None

    @property
    def is_confirmed(self) -> bool:
        try:
            self.load_files()
            return (
                self.open_audit.confirmed_question is not None
                and self.open_audit.confirmed_question == self.draft.study().question
            )
        except InputError:
            return False

    def apply_options(self, options: Mapping[str, Any], confirm: bool = False) -> None:
        """Apply suggested options as if the user had chosen them. With `confirm`, rerun the audit with them."""
        self.draft.apply_options(options)
        if confirm:
            self.confirm_question()

    def drop_context_variable(self, column: str) -> None:
        """Remove a variable from the context variables, and confirm the question again."""
        later = {name: stage for name, stage in self.draft["known_from"].items() if name != column}
        context = [name for name in self.draft["context"] if name != column]
        self.apply_options({"context": context} | ({"known_from": later} if self.draft["stages"] else {}), confirm=True)

    def analysis_of_confirmed_question(self) -> Analysis:
        """Return the analysis of the confirmed question, under the current settings and answers."""
        if not self.is_confirmed:
            raise InputError(say("Confirm the question first."))
        return self.analysis_of_unconfirmed_question()

    def analysis_of_unconfirmed_question(self) -> Analysis:
        """Return the analysis of the question that the user is editing, whether or not they have confirmed it."""
        self._analysis = analysis = analysis_from_proposed_options(self.draft, self._analysis)
        return analysis

    def is_analysis_up_to_date(self, analysis: Analysis) -> bool:
        """Return whether an analysis is still of the table and the question that the visitor last asked about."""
        latest = self._analysis
        return latest is not None and latest.comparisons is analysis.comparisons

    def analysis_of_selected_comparison(self) -> Analysis:
        """Return the analysis of the confirmed question, focused on the comparison that the user is looking at."""
        return self.analysis_of_confirmed_question().with_selected_comparison(self.open_audit.focused_comparison)

    def select_comparison(self, comparison: Comparison | None) -> None:
        """Make the pages show one comparison, such as a finding or a stage.

        None makes them show the whole audit again.
        """
        self.open_audit.focused_comparison = comparison and comparison.comparison

    def as_saved_audits(self, cases: Sequence[OpenAudit]) -> list[SavedAudit]:
        """Return some of the workspace's audits in the form in which they are written to a file."""
        return [
            (self if case is self.open_audit else Workspace(OpenAudits([case])))._as_saved_audit() for case in cases
        ]

    def _as_saved_audit(self) -> SavedAudit:
        case, confirmed = self.open_audit, self.is_confirmed
        assert case.table_source is not None
        options = (
            self.analysis_of_confirmed_question().request.values() if confirmed else options_chosen_so_far(self.draft)
        )
        return SavedAudit(case.name, case.table_source, options, confirmed, case.notes.without_empty_comments())


def _is_same_table(one: Dataset, other: Dataset) -> bool:
    return one is other or bool(
        one.implied_options and one.implied_options == other.implied_options and one.table.equals(other.table)
    )


def _key_for_auditor_notes(question: Question) -> str:
    """Return the key under which notes on a question are stored.

    The key stays the same when the user changes the context variables or corrects the data, so their notes stay too.
    """
    where = [f"{name} = {', '.join(values)}" for name, values in question.where.items()]
    classes = (question.sensitive, question.protected, question.reference)
    parts = [question.outcome, ", ".join(question.favourable), question.cutoff, *map(", ".join, classes), *where]
    return "; ".join(filter(None, parts))


def _stacked_table_cache_key(
    files: InputFiles, reading: ReadingOptions, combining: CombiningOptions
) -> tuple[object, ...]:
    return (files.main_file, files.stacked_files, reading, combining.sheets, combining.part_column)

"""Sort a table's people by the question: who has an outcome, who is in which class, who is left out and why."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairaudit.arrays import Bools, Floats, Ints
from fairaudit.errors import InputError
from fairaudit.notes import Code, Note
from fairaudit.study.classes import Category, Classes, Side, read_attributes
from fairaudit.study.design import Design
from fairaudit.study.outcome import Outcome
from fairaudit.study.question import Question
from fairaudit.study.rows import (
    filtered_rows,
    outcome_notes,
    people_per_row,
    read_outcome,
    read_truth,
)
from fairaudit.study.sampling import cluster_codes, only_names_clusters, person_column, repeats, sampling_weights
from fairaudit.study.screen import Screened, unfit_columns
from fairaudit.study.suggest import suggest_count, suggest_unknown
from fairaudit.study.totals import rows_of_totals
from fairaudit.tables.column import BLANK
from fairaudit.tables.columns import Columns


@dataclass(frozen=True, eq=False)
class Population:
    """A *row* here is a position in `columns.table`, the filtered table."""

    question: Question  # with the table's own column names
    unfiltered: Columns
    columns: Columns
    positions: Ints  # of each row in the whole table
    counts: Ints  # the people in each row
    weights: Floats  # of each of a row's people; the average compared person weighs 1
    outcome: Outcome  # per row
    cutoff: float | None
    truth: Ints | None  # per row
    classes: Classes
    decided: Ints  # the rows that have people and an outcome
    unrecorded: Ints  # the rows that have people and a blank for an outcome
    compared: Ints  # those of them that are in either class
    left_out: dict[Note, int]  # reason -> people
    notes: tuple[Note, ...]

    @cached_property
    def protected(self) -> Bools:
        """Per row."""
        return np.r_[self.classes.sides == Side.PROTECTED, False][self.classes.cell]

    @cached_property
    def protected_class(self) -> Category:
        return self.classes.whole(Side.PROTECTED)

    @cached_property
    def reference_class(self) -> Category:
        return self.classes.whole(Side.REFERENCE)

    @cached_property
    def candidates(self) -> list[str]:
        """The columns that have no other role."""
        roles = self.question.roles()
        return [name for name in self.columns.names if name not in roles]

    @cached_property
    def unfit(self) -> dict[str, Note]:
        """Why each candidate that is not in the default context is left out of it."""
        return self.unfit_among(self.candidates)

    def _rows_apart(self) -> Screened:
        rows = self.compared
        return Screened(rows, self.counts[rows], self.outcome[rows].favoured, self.protected[rows])

    def screened(self) -> Screened:
        return replace(self._rows_apart(), clusters=self.design[self.compared].clusters)

    def unfit_among(self, names: list[str]) -> dict[str, Note]:
        among, known = self.screened(), {}
        if (
            self.cluster is not None
            and self.cluster in names
            and only_names_clusters(self.columns[self.cluster], among)
        ):
            known[self.cluster] = Code.IS_CLUSTER()
        return unfit_columns(self.columns, [name for name in names if name not in known], among) | known

    @cached_property
    def cluster(self) -> str | None:
        """The column whose values tell which rows belong together: the one named, or an ID that repeats."""
        question = self.question
        if question.cluster is not None:
            return question.cluster
        if question.id_column is not None and repeats(self.columns[question.id_column], self.decided):
            return question.id_column
        return person_column(self.columns, self.candidates, self._rows_apart())

    @cached_property
    def design(self) -> Design:
        """With an entry for each row."""
        clusters = None if self.cluster is None else cluster_codes(self.columns[self.cluster])
        return Design(self.counts, self.counts * self.weights, clusters)


def _hints(columns: Columns, question: Question) -> list[Note]:
    """Point out what looks like a count or an unknown category, and was not named as one."""
    hints = []
    if question.count is None and (count := suggest_count(columns)) and count not in question.roles():
        hints.append(Code.MAY_BE_COUNTS(column=count))
    for column in map(columns.__getitem__, question.sensitive):
        if column.is_tick_box:
            hints.append(Code.BLANK_IS_UNTICKED(column=column.name, blank=BLANK))
        named = set(map(column.find, question.unknown))
        if unstated := [label for label in suggest_unknown(column) if column.find(label) not in named]:
            hints.append(Code.MAY_BE_UNKNOWN(column=column.name, values=unstated))
    return hints


def _check_both_outcomes(favourable: Bools, question: Question, blanks: bool = False) -> None:
    if favourable.all() or not favourable.any():
        remedy = "Choose other favourable values" if question.cutoff is None else "Move the cut-off"
        if blanks and favourable.all():
            remedy = (
                "Its blank cells were left out: if they are refusals, tick “A blank means unfavourable” "
                "(--blank-unfavourable)"
            )
        raise InputError(
            f"Every compared row has {'a favourable' if favourable.any() else 'an unfavourable'} outcome in "
            f"“{question.outcome}”, so there is no difference to audit. {remedy}, or choose another outcome."
        )


def sort_people(columns: Columns, question: Question, cutoff: float | None = None) -> Population:
    """`columns` must have been made with the question's kinds. A `cutoff` stands in for this table's median."""
    if columns.table.empty:
        raise InputError("The table has no rows of decisions.")
    question = question.renamed(columns.resolve)
    question.roles()
    unfiltered, numbers = columns, columns.dataset.row_numbers
    positions = filtered_rows(columns, question)
    columns = columns if len(positions) == len(numbers) else columns.of_rows(positions)
    counts = people_per_row(columns, question, numbers[positions])
    totals, doubts = (np.zeros(len(counts), bool), []) if question.count is None else rows_of_totals(columns, counts)
    counts = np.where(totals, 0, counts)
    column = columns.usable(question.outcome)
    outcome, undecided, cutoff = read_outcome(column, question, counts, cutoff)
    left_out = {Code.OUTSIDE_FILTER(columns=question.where): len(numbers) - len(positions)}
    left_out[Code.TOTALS()] = int(totals.sum())
    left_out |= {reason: int(counts[rows].sum()) for reason, rows in undecided.items()}
    decided = np.flatnonzero(~np.any(list(undecided.values()), axis=0) & (counts > 0))
    if not len(decided):
        raise InputError(f"No row has an outcome in “{column.name}” that can be audited. Choose another outcome.")
    weights = sampling_weights(columns, question, numbers[positions], decided)
    left_out[Code.NO_WEIGHT()] = int(counts[decided[weights[decided] == 0]].sum())
    decided = decided[weights[decided] > 0]
    _check_both_outcomes(outcome[decided].favoured, question, bool((column.codes < 0).any()))

    classes = Classes.of(read_attributes(columns, question), decided).with_sides(question, counts)
    if not (question.protected or question.reference):  # spelt out, so that it holds for next quarter's file too
        question = replace(
            question, reference=(classes.combinations()[int(np.argmax(classes.sides == Side.REFERENCE))].bare_label,)
        )
    cell = classes.cell[decided]
    neither = (cell >= 0) & (classes.sides == Side.NEITHER)[cell]
    left_out[Code.UNKNOWN_CATEGORY(columns=question.sensitive)] = int(counts[decided[cell < 0]].sum())
    left_out[Code.NEITHER_CLASS()] = int(counts[decided[neither]].sum())
    compared = decided[(cell >= 0) & ~neither]
    _check_both_outcomes(outcome[compared].favoured, question)

    notes = outcome_notes(column, question, compared[outcome.worse[compared]])
    if absent := [v for v in question.unknown if all(a.column.find(v) is None for a in classes.attributes)]:
        notes.append(Code.ABSENT_UNKNOWN(values=absent))
    notes += doubts + _hints(columns, question)
    notes += [note for name in (question.outcome, *question.sensitive) for note in columns[name].notes]
    return Population(
        question=question,
        unfiltered=unfiltered,
        columns=columns,
        positions=positions,
        counts=counts,
        weights=weights / np.average(weights[compared], weights=counts[compared]),
        unrecorded=np.flatnonzero(undecided[Code.NO_OUTCOME(column=column.name)] & (counts * weights > 0)),
        outcome=outcome,
        cutoff=cutoff,
        truth=read_truth(columns, question),
        classes=classes,
        decided=decided,
        compared=compared,
        left_out={reason: count for reason, count in left_out.items() if count},
        notes=tuple(notes),
    )

"""Sort a table's people by the question: who has an outcome, who is in which class, who is left out and why."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, rank_distinct_rows
from fairaudit.core.compact_arrays import DiskBackedResult, compact_array, take_rows
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_CONTEXT, MOST_SEARCHED_COLUMNS
from fairaudit.core.messages import say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.published_cells import RowToPeopleIndex
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.question import Question
from fairaudit.spec.shape import TableShape
from fairaudit.study.amounts import amount_notes, with_default_scale
from fairaudit.study.attributes import any_column_has_value, declined_to_say_values, read_attributes
from fairaudit.study.classes import Category, ClassAssignment, ClassMembership
from fairaudit.study.context_screening import (
    WIDE_TABLE_CONTEXT_SIZE,
    SampleForScreeningColumns,
    columns_unsuitable_as_context,
    holds_pay,
    sorted_by_association,
)
from fairaudit.study.duplicate_rows import find_repeats
from fairaudit.study.layouts import recognise_table_format
from fairaudit.study.outcome import AmountOutcome, Outcome
from fairaudit.study.population_shares import population_shares_by_row
from fairaudit.study.ratings import rating_cutoffs_of, with_default_rating_threshold
from fairaudit.study.rows import (
    filtered_rows,
    head_count_of_rows,
    outcome_notes,
    people_per_row,
    read_outcome,
    read_true_outcomes,
    rows_to_leave_out,
)
from fairaudit.study.sampling import (
    cluster_codes,
    could_be_person_id,
    has_repeated_values,
    only_identifies_clusters,
    person_column,
    sampling_weights,
)
from fairaudit.study.sampling_design import SamplingDesign
from fairaudit.study.score_driven_decisions import column_is_decision_derived_from_score, outcome_is_a_score
from fairaudit.study.stage_progress import StageProgress
from fairaudit.study.stages import check_every_value_has_a_stage, read_stage_progress
from fairaudit.study.tick_boxes import sibling_tick_columns, ticked_rows
from fairaudit.study.timing import WhenColumnsBecomeKnown
from fairaudit.study.totals import rows_of_totals
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import BLANK, Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.meaning.traits import holds_ages

_MAX_DECISION_VALUES = 6


@dataclass(frozen=True, eq=False)
class AuditedRows(DiskBackedResult):
    """The audited rows of a table, with each row's outcome, class, head count and weight, and those left out.

    A *row* here is a position in `columns.table`, the filtered table.
    """

    long_arrays = ("positions", "original_row_of_duplicate", "outcome.values", "decided_rows", "compared_rows")

    question: Question  # with the table's own column names
    unfiltered_columns: Columns
    columns: Columns
    positions: Ints  # of each row in the whole table
    original_row_of_duplicate: Ints  # per row of the whole table: itself, or the row whose repeat it is taken to be
    people_per_row: Ints  # the people in each row
    weights: Floats  # of each of a row's people; the average compared person weighs 1
    outcome: Outcome  # per row
    cutoff: float | None
    true_outcomes: Ints | None  # per row
    classes: ClassAssignment
    decided_rows: Ints  # the rows that have people and an outcome
    blank_outcome_rows: Ints  # the rows that have people and a blank for an outcome
    compared_rows: Ints  # those of them that are in either class
    left_out_by_reason: dict[Note, int]  # reason -> people
    notes: tuple[Note, ...]

    stage_progress: StageProgress | None = None  # per row, where the question has stages
    population_shares: Mapping[str, Floats] | None = (
        None  # per row and by category, where only the chosen are in the table
    )
    shared_row_census: RowToPeopleIndex | None = None  # of another question about the same rows

    @cached_property
    def protected(self) -> Bools:
        """Return a mask of the rows that are in the protected class."""
        return compact_array(
            np.append(self.classes.class_by_value_combination == ClassMembership.PROTECTED, False)[
                self.classes.value_combination_of_row
            ]
        )

    @cached_property
    def protected_class(self) -> Category:
        return self.classes.whole_class_as_category(ClassMembership.PROTECTED)

    @cached_property
    def reference_class(self) -> Category:
        return self.classes.whole_class_as_category(ClassMembership.REFERENCE)

    @cached_property
    def rating_cutoffs(self) -> list[str]:
        """Return the cut-offs of a rating scale, each of which is tested. Any other outcome has none."""
        return rating_cutoffs_of(self.columns, self.question) if self.question.ratings else []

    @cached_property
    def candidate_context_columns(self) -> list[str]:
        """Return the columns that could be context, as they have no other role in the question."""
        roles = self.question.column_roles()
        return [name for name in self.columns.names if name not in roles]

    @cached_property
    def when_columns_become_known(self) -> WhenColumnsBecomeKnown:
        return (
            WhenColumnsBecomeKnown.from_stage_progress(
                self.columns, self.candidate_context_columns, self.stage_progress, self.question
            )
            if self.stage_progress
            else WhenColumnsBecomeKnown()
        )

    @cached_property
    def reasons_for_excluding_columns(self) -> dict[str, Note]:
        """Return the reason why each unsuitable column is left out of the default context."""
        if self.question.versions_of:
            return dict.fromkeys(self.candidate_context_columns, NoteTemplate.SAME_IN_VERSIONS()) | {
                self.question.versions_of: NoteTemplate.IS_CLUSTER()
            }
        names = self.candidate_context_columns
        among = self.sample_for_screening_context_columns()
        cluster = self.cluster_column
        known = (
            {cluster: NoteTemplate.IS_CLUSTER()}
            if cluster and only_identifies_clusters(self.columns[cluster], among)
            else {}
        )
        rule = self.question.hispanic_first
        known |= {rule[race]: NoteTemplate.PART_OF(column=race) for race in self.question.sensitive if race in rule}
        for trait in self.question.sensitive:
            others = sibling_tick_columns(self.columns, trait, names[:MOST_SEARCHED_COLUMNS], ())[1:]
            known |= dict.fromkeys(
                [*others, *self._columns_that_repeat_age_in_bands(trait)], NoteTemplate.PART_OF(column=trait)
            )
        if self.question.better and hints.heading_suggests_pay(self.question.outcome):
            known |= {name: NoteTemplate.PAY_TOO() for name in names if holds_pay(self.columns[name])}
        if layout := recognise_table_format(self.columns):
            known |= {
                name: NoteTemplate.NOT_IN_LAYOUT(layout=layout.title) for name in names if name not in layout.context
            }
        if outcome_is_a_score(self.columns, self.question):
            score, is_cut = self.columns[self.question.outcome], self.cutoff is not None
            driven = (
                name
                for name in names
                if column_is_decision_derived_from_score(self.columns[name], score, among.rows, is_cut)
            )
            known |= dict.fromkeys(driven, NoteTemplate.DRIVEN_BY_SCORE())
        if self.question.better is None:
            decisions = (
                name
                for name in names
                if hints.adverse_action_stated_in_heading(name) or hints.heading_is_generic_word_for_decision(name)
            )
            known |= {
                name: NoteTemplate.ANOTHER_DECISION()
                for name in decisions
                if _looks_like_a_decision(self.columns[name])
            }
        known |= dict.fromkeys(self.question.follows, NoteTemplate.SAID_TO_FOLLOW())
        known = {
            name: reason
            for name, reason in (known | self.when_columns_become_known.columns_barred_from_context).items()
            if name in names
        }
        return columns_unsuitable_as_context(self.columns, [name for name in names if name not in known], among) | known

    def _columns_that_repeat_age_in_bands(self, trait: str) -> list[str]:
        """Return the columns that are just a banded copy of a sensitive age column, and so must not be context
        variables.
        """
        named = filter(
            hints.heading_suggests_age, self.candidate_context_columns if holds_ages(trait, self.question) else ()
        )
        ages = self.columns[trait]
        return [
            name
            for name in named
            if rank_distinct_rows([ages.codes + 1, self.columns[name].codes + 1], len(ages.codes)).max()
            <= ages.distinct_count
        ]

    def _unclustered_sample(self) -> SampleForScreeningColumns:
        rows = self.compared_rows
        outcome = self.outcome[rows]
        amounts = outcome.amounts if isinstance(outcome, AmountOutcome) else None
        return SampleForScreeningColumns(
            rows, take_rows(self.people_per_row, rows), outcome.is_favourable, self.protected[rows], amounts=amounts
        )

    def sample_for_screening_context_columns(self) -> SampleForScreeningColumns:
        """Return the compared rows in the form that the checks of possible context columns need."""
        return replace(self._unclustered_sample(), clusters=self.sampling_design[self.compared_rows].clusters)

    @cached_property
    def columns_beyond_context_limit(self) -> dict[str, Note]:
        """Return the suitable columns of a wide table that the default context has no room for, with that reason."""
        fit = [name for name in self.candidate_context_columns if name not in self.reasons_for_excluding_columns]
        room = MAX_CONTEXT + 1 - len(self.question.sensitive)  # the other traits are held fixed too
        if len(fit) <= room:
            return {}
        weaker = sorted_by_association(self.columns, fit, self.sample_for_screening_context_columns())[
            min(WIDE_TABLE_CONTEXT_SIZE, room) :
        ]
        return dict.fromkeys(weaker, NoteTemplate.TOO_MANY_COLUMNS(kept=WIDE_TABLE_CONTEXT_SIZE))

    @property
    def default_context(self) -> list[str]:
        return [
            name
            for name in self.candidate_context_columns
            if name not in self.reasons_for_excluding_columns and name not in self.columns_beyond_context_limit
        ]

    def _id_column_with_repeats(self) -> str | None:
        """Return a known ID column in which some ID has several rows, or None if there is none."""
        named = (
            self.question.id_column,
            *self.question.per_person,
            self.stage_progress.candidate_id_column if self.stage_progress else None,
        )
        return next(
            (name for name in named if name is not None and has_repeated_values(self.columns[name], self.decided_rows)),
            None,
        )

    @cached_property
    def cluster_column(self) -> str | None:
        """Return the column that identifies clusters of rows: the one the user named, or else an ID that repeats."""
        if (
            self.question.shape in (TableShape.TOTALS, TableShape.MEANS, TableShape.CHOSEN)
            or self.question.cluster
            or self.question.versions_of
        ):
            return self.question.versions_of or self.question.cluster
        among = self._unclustered_sample()
        return (
            self._id_column_with_repeats()
            or person_column(self.columns, self.candidate_context_columns, among)
            or self._person_number_column_with_repeats(among)
        )

    def _person_number_column_with_repeats(self, sample: SampleForScreeningColumns) -> str | None:
        """Return a column that is named like a person's number and repeats a few of its values, if there is one."""
        named = filter(
            hints.heading_suggests_serial_number, self.candidate_context_columns if self.question.count is None else ()
        )
        return next((name for name in named if could_be_person_id(self.columns[name], sample)), None)

    @cached_property
    def person_column(self) -> str | None:
        """Return the column that identifies a person, where people have several rows. A team's ID does not count."""
        question = self.question
        if question.count is not None or question.shape == TableShape.CHOSEN:
            return None
        if name := question.versions_of or self._id_column_with_repeats():
            return name
        among = self._unclustered_sample()
        found = person_column(self.columns, self.candidate_context_columns, among) if question.cluster else None
        names = (name for name in (self.cluster_column, found) if name is not None)
        return next(
            (name for name in names if could_be_person_id(self.columns[name], among)), None
        ) or self._person_number_column_with_repeats(among)

    @cached_property
    def people_index(self) -> RowToPeopleIndex:
        """Return the record of how many people each row stands for, and which rows belong to one person."""
        if self.shared_row_census:
            return self.shared_row_census
        return RowToPeopleIndex(
            self.people_per_row, None if self.person_column is None else cluster_codes(self.columns[self.person_column])
        )

    @cached_property
    def sampling_design(self) -> SamplingDesign:
        """Return the sampling design with one entry for each row of the table."""
        clusters = None if self.cluster_column is None else cluster_codes(self.columns[self.cluster_column])
        return SamplingDesign(self.people_per_row, self.weights, clusters).with_person_weights(self.weights)


def _looks_like_a_decision(column: Column) -> bool:
    """Return whether a column holds yes and no, or a few words, like a decision and unlike a count of arrests."""
    return (
        ticked_rows(column) is not None or 1 < len(column.text_values) == column.distinct_count <= _MAX_DECISION_VALUES
    )


def _class_notes(columns: Columns, question: Question) -> list[Note]:
    notes = []
    for column in map(columns.__getitem__, question.sensitive):
        if column.is_tick_box:
            notes.append(NoteTemplate.BLANK_IS_UNTICKED(column=column.name, blank=BLANK))
        if values := declined_to_say_values(column, question):
            notes.append(NoteTemplate.READ_AS_UNKNOWN(column=column.name, values=values))
    return notes


def _rows_to_audit(
    columns: Columns, question: Question, progress: StageProgress | None
) -> tuple[Ints, Ints, dict[Note, int]]:
    """Return the positions of the rows to audit, the row that each duplicate repeats, and the number left out by
    reason.
    """
    size = len(columns.table)
    originals = find_repeats(columns.dataset).original_of_row if question.drop_repeats else np.arange(size)
    aside = {NoteTemplate.TOTALS(): np.zeros(size, bool), NoteTemplate.REPEATS(): originals != np.arange(size)}
    aside[NoteTemplate.TOTALS()][columns.dataset.total_row_positions] = True
    if progress is not None:
        aside[NoteTemplate.LATER_ROWS()] = ~progress.is_first_row_of_candidate
    aside |= rows_to_leave_out(columns, question)
    aside[NoteTemplate.OUTSIDE_FILTER(columns=question.where)] = (
        np.bincount(filtered_rows(columns, question), None, size) == 0
    )
    kept, people = np.ones(size, bool), {}
    for reason, rows in aside.items():
        people[reason] = (
            int(rows.sum()) if reason == NoteTemplate.TOTALS() else head_count_of_rows(columns, question, rows & kept)
        )
        kept &= ~rows
    if not kept.any():
        raise InputError(say("No row is left to audit. Leave out fewer rows."))
    return np.flatnonzero(kept), originals, people


def _check_outcome_varies(outcome: Outcome, question: Question, blanks: bool = False) -> None:
    if question.better is not None:
        if not np.ptp(outcome.values):
            raise InputError(
                say(
                    "Every compared row has the same “{outcome}”, so there is nothing to audit.",
                    outcome=question.outcome,
                )
            )
    elif (favourable := outcome.is_favourable).all() or not favourable.any():
        are_refusals = blanks and favourable.all()
        if are_refusals:
            remedy = say("Its blank cells were left out: if they are refusals, say so with {--blank-unfavourable}")
        elif question.stages:
            remedy = say("Choose other stages")
        elif favourable.all() and question.cutoff is None:
            remedy = say(
                "If these are only the people who were chosen, give the shares of a population with {--population}. "
                "Else choose other favourable values"
            )
        else:
            remedy = say("Choose other favourable values") if question.cutoff is None else say("Move the cut-off")
        outcome_of_all = say("a favourable outcome") if favourable.any() else say("an unfavourable outcome")
        raise InputError(
            say(
                "Every compared row has {outcome_of_all} in “{outcome}”, so there is no difference to audit. "
                "{remedy}, or choose another outcome.",
                outcome_of_all=outcome_of_all,
                outcome=question.outcome,
                remedy=remedy,
            ),
            remedies=[{"blank_unfavourable": True}] if are_refusals else [],
        )


def build_audited_rows(
    columns: Columns,
    question: Question,
    cutoff: float | None = None,
    row_mask: Bools | None = None,
    must_vary: bool = True,
) -> AuditedRows:
    """Return the table's people sorted by outcome and class, with those who are left out and why.

    `columns` must have been made with the question's kinds. A `cutoff` stands in for this table's median. Only the rows
    `row_mask` are compared, if any are given. Everyone may have fared alike, unless the outcome `must_vary`.
    """
    if columns.table.empty:
        raise InputError(say("The table has no rows of decisions."))
    question = with_default_rating_threshold(
        columns, with_default_scale(columns, question.with_columns_renamed(columns.resolve_name))
    )
    are_chosen = question.shape == TableShape.CHOSEN
    must_vary = must_vary and not are_chosen
    question.column_roles()
    for name in ("favourable", "leave_out"):  # under their new names, if they were renamed
        aliases = columns[question.outcome].aliases if question.outcome in question.recode else {}
        renamed: dict[str, Any] = {
            name: [aliases.get(normalise_text(value), value) for value in getattr(question, name)]
        }
        question = replace(question, **renamed)
    unfiltered, numbers = columns, columns.dataset.row_numbers
    progress = read_stage_progress(columns, question)
    positions, originals, left_out = _rows_to_audit(columns, question, progress)
    columns = columns if len(positions) == len(numbers) else columns.reparsed_for_rows(positions)
    counts = people_per_row(columns, question, numbers[positions])
    totals = np.zeros(len(counts), bool) if question.count is None else rows_of_totals(columns, counts)
    counts = np.where(totals, 0, counts) if totals.any() else counts
    column = columns.usable_column_or_raise(question.outcome)
    if progress is None:
        outcome, undecided, cutoff = read_outcome(columns, question, counts, cutoff)
    else:
        check_every_value_has_a_stage(columns, progress := progress[positions], question, counts)
        outcome, undecided = progress.who_reached_stage(question.stage)
    left_out[NoteTemplate.TOTALS()] += int(totals.sum())
    left_out |= {reason: left_out.get(reason, 0) + int(counts[rows].sum()) for reason, rows in undecided.items()}
    decided = np.flatnonzero(~np.any(list(undecided.values()), axis=0) & (counts > 0))
    if not len(decided):
        raise InputError(
            say("No row has an outcome in “{column}” that can be audited. Choose another outcome.", column=column.name)
        )
    weights = sampling_weights(columns, question, numbers[positions], decided)
    left_out[NoteTemplate.NO_WEIGHT()] = int(counts[decided[weights[decided] == 0]].sum())
    decided = decided[weights[decided] > 0]
    if row_mask is not None:
        left_out[NoteTemplate.OUTSIDE_COMPARISON()] = int(counts[decided[~row_mask[decided]]].sum())
        decided = decided[row_mask[decided]]
        undecided = {reason: rows & row_mask for reason, rows in undecided.items()}
    if must_vary:
        _check_outcome_varies(outcome[decided], question, not progress and bool((column.codes < 0).any()))

    classes = ClassAssignment.from_sensitive_columns(
        read_attributes(columns, question), decided, min_count=1 if are_chosen else 2
    )
    classes = classes.with_everybody_protected() if are_chosen else classes.with_classes_assigned(question, counts)
    # The default reference class is recorded by name, so that it holds for next quarter's file too.
    if not (question.protected or question.reference or are_chosen):
        largest = classes.category_for_each_value_combination()[
            int(np.argmax(classes.class_by_value_combination == ClassMembership.REFERENCE))
        ]
        question = replace(question, reference=(largest.label_without_column_names,))
    cell = classes.value_combination_of_row[decided]
    neither = (cell >= 0) & (classes.class_by_value_combination == ClassMembership.NEITHER)[cell]
    left_out[NoteTemplate.UNKNOWN_CATEGORY(columns=question.sensitive)] = int(counts[decided[cell < 0]].sum())
    left_out[NoteTemplate.NEITHER_CLASS()] = int(counts[decided[neither]].sum())
    compared = decided[(cell >= 0) & ~neither]
    if must_vary:
        _check_outcome_varies(outcome[compared], question)

    notes = (
        progress.notes() if progress else outcome_notes(column, question, compared[outcome.is_unfavourable[compared]])
    )
    if absent := [
        entry
        for entry in question.unknown
        if not any_column_has_value(entry, map(columns.__getitem__, question.sensitive))
    ]:
        notes.append(NoteTemplate.ABSENT_UNKNOWN(values=absent))
    notes += _class_notes(columns, question) + amount_notes(columns, question)
    notes += [note for name in (question.outcome, *question.sensitive) for note in columns[name].notes]
    scaled = weights if question.weight is None else weights / np.average(weights[compared], weights=counts[compared])
    return AuditedRows(
        question=question,
        unfiltered_columns=unfiltered,
        columns=columns,
        positions=compact_array(positions),
        original_row_of_duplicate=compact_array(originals),
        people_per_row=counts,
        weights=scaled,
        blank_outcome_rows=np.flatnonzero(
            undecided.get(NoteTemplate.NO_OUTCOME(column=column.name), False) & (counts * weights > 0)
        ),
        outcome=outcome,
        cutoff=cutoff,
        true_outcomes=read_true_outcomes(columns, question),
        classes=classes,
        decided_rows=compact_array(decided),
        compared_rows=compact_array(compared),
        left_out_by_reason={reason: count for reason, count in left_out.items() if count},
        notes=tuple(notes),
        stage_progress=progress,
        population_shares=population_shares_by_row(columns, question, classes.sensitive_attributes[0], compared)
        if are_chosen
        else None,
    )

"""Read a process as systems export it: the furthest stage, a column per stage, or a row per candidate and stage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.arrays import Bools, Ints, rank_distinct_rows, representative_row_of_each_rank
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_STAGES
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.sampling import cluster_codes
from fairaudit.study.stage_progress import EVERYONE, StageProgress
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

MAX_ERROR_SHARE = 0.02  # the share of records that may be wrong without changing what a column is


def blank_stage_cells(column: Column) -> Bools:
    """Return a mask of blank cells, counting marks such as n/a, which exports put under stages never reached."""
    return (column.codes < 0) | column.rows_with_values(
        [word for word in column.text_values[:50] if normalise_text(word) in hints.NO_VALUE]
    )


@dataclass(frozen=True, eq=False)
class _StageResults:
    """Masks of the rows that one column shows as passed, undecided or blank. At most one is true for any row."""

    passed: Bools
    is_undecided: Bools
    is_blank: Bools

    @property
    def did_not_pass(self) -> Bools:
        return ~(self.passed | self.is_undecided | self.is_blank)

    @staticmethod
    def from_column(column: Column, values: Sequence[str], question: Question) -> "_StageResults":
        """Return who passed a stage, according to its column.

        The given `values` mean passing, or by default any date or yes does.
        """
        if not values and column.kind == ColumnKind.DATE:
            passed = np.isfinite(column.values())
        elif values := values or [
            v for v in column.commonest_values(20) if normalise_text(v) in hints.YES | hints.GOOD
        ]:
            passed = column.rows_with_values_or_raise(values)
        else:
            raise InputError(
                say(
                    "Say which values of “{column}” pass. It has {values}.",
                    column=column.name,
                    values=quoted_list(column.commonest_values(8)),
                )
            )
        blank = blank_stage_cells(column) & ~passed
        return _StageResults(passed, column.rows_with_values(question.leave_out) & ~blank & ~passed, blank)


def _progress_by_row(names: Sequence[str], columns: Sequence[str], reached: Ints, waiting: Bools) -> StageProgress:
    rows = np.ones(len(reached), bool)
    return StageProgress(tuple(names), tuple(columns), reached, waiting, len(names) - 1, rows, ~rows)


def _progress_corrected_by_outcome_column(
    progress: StageProgress, stage_results: _StageResults, question: Question
) -> StageProgress:
    """Return the stages reached, corrected by a separate outcome column, which may add a final stage."""
    last, passed = len(progress.stage_names) - 1, stage_results.passed
    at_end, values = progress.furthest_stage == last, question.favourable
    name = values[0] if len(values) == 1 and normalise_text(values[0]) not in hints.YES else question.outcome
    silent = stage_results.is_blank & (question.blank_unfavourable or not stage_results.did_not_pass.any())
    stopped = at_end & (stage_results.did_not_pass | silent)
    further = bool(stopped.sum() > MAX_ERROR_SHARE * at_end.sum()) and normalise_text(name) not in map(
        normalise_text, progress.stage_names
    )
    # A column that is mostly blank before the last stage is not filled in for those who drop out.
    pending = (
        stage_results.is_blank & ~silent & (at_end | (stage_results.is_blank[~at_end].sum() < (~at_end).sum() / 2))
    )
    odd, contradicts = (passed & ~at_end) | (stopped & (not further)), NoteTemplate.CONTRADICTS_ITSELF()
    return replace(
        progress,
        stage_names=(*progress.stage_names, *[name][:further]),
        furthest_stage=np.where(passed, last + further, np.minimum(progress.furthest_stage, last + further - 1)),
        is_pending=~passed
        & (stage_results.is_undecided | pending | (progress.is_pending & ~stage_results.did_not_pass)),
        final_stage=last + further,
        inconsistent_rows=progress.inconsistent_rows
        | {contradicts: odd | progress.inconsistent_rows.get(contradicts, False)},
    )


def _rows_pending_or_withdrawn_before_stage(
    stage: _StageResults, later: Sequence[_StageResults], stopped: Bools, question: Question
) -> Bools:
    """Return which of the rows that `stopped` just before a stage are pending or withdrawn.

    A blank counts as pending where refusals are written out.
    """
    refused, left = stopped & stage.did_not_pass, np.any([one.is_undecided for one in (stage, *later)], axis=0)
    if (left & refused).sum() > refused.sum() / 2:  # then it only fills the cells after a refusal
        left &= ~refused
    spelt_out = refused.sum() > (stopped & stage.is_blank).sum() / 10 and not question.blank_unfavourable
    return stopped & (left | (stage.is_blank & spelt_out))


def _progress_from_columns(columns: Columns, question: Question) -> StageProgress:
    stages = {columns.resolve_name(name): values for name, values in (question.stages or {}).items()}
    if question.outcome in stages:
        stages[question.outcome] = question.favourable or stages[question.outcome]
    marks = [
        _StageResults.from_column(columns.usable_column_or_raise(name), values, question)
        for name, values in stages.items()
    ]
    opens = marks[0].passed.mean() >= 1 - MAX_ERROR_SHARE and not marks[0].did_not_pass.any()
    names, steps = ([*stages], marks[1:]) if opens else ([EVERYONE, *stages], marks)
    reached = np.zeros(len(columns.table), np.int64)
    for place, step in enumerate(steps, start=1):
        reached[step.passed] = place
    waiting, skips, contradicts, disordered = np.zeros((4, len(reached)), bool)
    for place, step in enumerate(steps):
        waiting |= _rows_pending_or_withdrawn_before_stage(step, steps[place + 1 :], reached == place, question)
        skips |= (reached > place) & (step.is_blank | step.is_undecided)
        contradicts |= (reached > place) & step.did_not_pass
    latest = np.full(len(reached), np.nan)
    for days in (columns[name].values() for name in stages if columns[name].kind == ColumnKind.DATE):
        disordered, latest = disordered | (days < latest), np.fmax(latest, days)
    odd = {
        NoteTemplate.SKIPS_A_STAGE(): skips,
        NoteTemplate.CONTRADICTS_ITSELF(): contradicts,
        NoteTemplate.DATES_OUT_OF_ORDER(): disordered,
    }
    progress = replace(_progress_by_row(names, list(stages), reached, waiting), inconsistent_rows=odd)
    if question.outcome in stages:
        return replace(progress, final_stage=names.index(question.outcome))
    return _progress_corrected_by_outcome_column(
        progress, _pass_results_from_outcome_column(columns, question), question
    )


def _pass_results_from_outcome_column(columns: Columns, question: Question) -> _StageResults:
    return _StageResults.from_column(columns.usable_column_or_raise(question.outcome), question.favourable, question)


def _stage_counts_by_candidate(ids: Ints, stage: Ints) -> Ints:
    """Return a matrix of row counts, with a row per candidate and a column per stage."""
    width, staged = max(stage.max(), 0) + 1, stage >= 0
    return np.bincount(ids[staged] * width + stage[staged], minlength=(ids.max() + 1) * width).reshape(-1, width)


def candidate_column(columns: Columns, stage: Ints, names: Iterable[str]) -> str | None:
    """Return the column of candidate IDs in a table that has a row for each candidate and stage, or None."""
    found = {}
    for column in map(columns.__getitem__, names):
        if (stage == 0).sum() / 3 <= column.distinct_count < len(stage) and column.kind != ColumnKind.DATE:
            seen = _stage_counts_by_candidate(np.unique(cluster_codes(column), return_inverse=True)[1], stage)
            seen = seen[seen.any(axis=1)]
            onward = seen[seen[:, 1:].any(axis=1)] > 0
            is_unbroken = (onward[:, :-1] >= onward[:, 1:]).all(axis=1)
            once = np.count_nonzero(seen) / max(seen.sum(), 1)
            enough = once >= (0.4 if hints.heading_suggests_serial_number(column.name) or len(seen) >= 300 else 0.9)
            if len(onward) >= 3 and is_unbroken.mean() >= 0.7 and (seen[:, 0] > 0).mean() >= 0.9 and enough:
                found[column.name] = once
    return max(found, key=found.__getitem__, default=None)


def _candidate_id_column(columns: Columns, question: Question, stage: Ints) -> str | None:
    if question.row_per_stage is False or question.count is not None:
        return None
    named = [name for name in (question.id_column, question.cluster) if name]
    found = candidate_column(columns, stage, dict.fromkeys([*named, *columns.searched]))
    if question.row_per_stage and not (found or named):
        raise InputError(say("Say which column tells whose rows they are, with {--id}."))
    return found or (named[0] if question.row_per_stage else None)


def _columns_varying_by_stage(columns: Columns, ids: Ints) -> tuple[str, ...]:
    def changes(codes: Ints) -> bool:
        owners = ids[codes >= 0]
        values = np.bincount(
            owners[representative_row_of_each_rank(rank_distinct_rows([owners, codes[codes >= 0]], len(owners)))]
        )
        return bool((values > 1).sum() > (np.bincount(ids) > 1).sum() / 5)

    return tuple(name for name in columns.searched if changes(columns[name].codes))


def _application_id_codes(columns: Columns, candidate: str, stage: Ints) -> Ints:
    """Return each row's candidate code, or its application's code if some reapply and a column tells those apart."""
    ids = np.unique(cluster_codes(columns[candidate]), return_inverse=True)[1]
    if (again := np.count_nonzero(_stage_counts_by_candidate(ids, stage)[:, 0] > 1)) <= MAX_ERROR_SHARE * ids.max():
        return ids
    faults = {}
    for name in columns.searched:
        starts = _stage_counts_by_candidate(rank_distinct_rows([ids, columns[name].codes + 1], len(ids)), stage)[:, 0]
        faults[name] = np.count_nonzero(starts != 1)
    best = min(faults, key=faults.__getitem__)
    return rank_distinct_rows([ids, columns[best].codes + 1], len(ids)) if faults[best] <= again / 2 else ids


def _progress_from_rows(
    columns: Columns, question: Question, rows: StageProgress, stage: Ints, candidate: str
) -> StageProgress:
    """Return the progress from a table with a row per candidate and stage.

    `rows` is the progress that takes each row as a candidate. A row of no stage, such as “Rejected”, tells how the
    process ended.
    """
    ids = _application_id_codes(columns, candidate, stage)
    # The result of a step is read from the row of the stage at which it starts.
    start = rows.first_and_last_stage_index(question.stage)[0] if question.stage else 0
    seen = _stage_counts_by_candidate(ids, stage)
    order = np.lexsort((np.where(stage < 0, len(rows.stage_names), stage), stage != start, ids))
    first = order[np.unique(ids[order], return_index=True)[1]]
    furthest = ((seen > 0) * np.arange(seen.shape[1])).max(axis=1)
    closing = (stage == furthest[ids]) | (stage < 0)

    def anywhere(marked: Bools) -> Bools:
        return np.bincount(ids, marked) > 0

    oddities = {
        NoteTemplate.SKIPS_A_STAGE(): ((seen == 0) & (np.arange(seen.shape[1]) < furthest[:, None])).any(axis=1),
        NoteTemplate.REPEATS_A_STAGE(): (seen > 1).any(axis=1),
        NoteTemplate.NO_STAGE(): ~seen.any(axis=1),
    }
    waiting = anywhere(closing & rows.is_pending & (columns[rows.stage_columns[0]].codes >= 0))
    progress = replace(
        _progress_by_row(rows.stage_names, rows.stage_columns, furthest, waiting),
        final_stage=rows.final_stage,
        inconsistent_rows=oddities,
    )
    if question.outcome not in rows.stage_columns:
        marks = _pass_results_from_outcome_column(columns, question)
        passed, undecided = anywhere(closing & marks.passed), anywhere(closing & marks.is_undecided)
        if (anywhere(marks.passed) & ~passed).sum() > MAX_ERROR_SHARE * len(passed):  # it is each stage's own result
            oddities[NoteTemplate.CONTRADICTS_ITSELF()] = anywhere(marks.did_not_pass & ~closing)
            oddities[NoteTemplate.PASSED_AND_STOPPED()] = stopped = passed & (furthest < len(rows.stage_names) - 1)
            passed = passed & ~stopped
        blank = ~anywhere(closing & ~marks.is_blank)
        progress = _progress_corrected_by_outcome_column(
            progress, _StageResults(passed, undecided & ~passed, blank), question
        )
    counted = first[ids] == np.arange(len(ids))
    return replace(
        progress[ids],
        is_first_row_of_candidate=counted,
        candidate_id_column=candidate,
        columns_varying_within_candidate=_columns_varying_by_stage(columns, ids),
    )


def _progress_from_values(columns: Columns, question: Question) -> StageProgress:
    column, stages = columns.usable_column_or_raise(question.stage_column or question.outcome), question.stages or {}
    stage, is_outcome = np.full(len(column.codes), -1), column.name == question.outcome
    for place, (name, values) in enumerate(stages.items()):
        if (stage[rows := column.rows_with_values(values or [name])] >= 0).any():
            raise InputError(
                say("A value of the stage “{name}” is in an earlier stage too. Give each value one stage.", name=name)
            )
        stage[rows] = place
    if stage.max() < 0:
        raise InputError(
            say(
                "The stages are neither columns nor values of “{column}”, which has {values}.",
                column=column.name,
                values=quoted_list(column.commonest_values(8)),
            )
        )
    blank, left_out = blank_stage_cells(column), column.rows_with_values(question.leave_out)
    waiting = left_out | (blank & (is_outcome and not question.blank_unfavourable))
    progress = _progress_by_row(list(stages), [column.name], np.maximum(stage, 0), waiting)
    if (
        is_outcome
        and question.favourable
        and (favoured := stage[column.rows_with_values_or_raise(question.favourable)]).max() >= 0
    ):
        progress = replace(progress, final_stage=int(favoured[favoured >= 0].min()))
    if candidate := _candidate_id_column(columns, question, stage):
        return _progress_from_rows(columns, question, progress, stage, candidate)
    progress = replace(
        progress,
        has_unknown_stage=(stage < 0) & ~blank & ~left_out,
        inconsistent_rows={NoteTemplate.NO_STAGE(): stage < 0},
    )
    return (
        progress
        if is_outcome
        else _progress_corrected_by_outcome_column(
            progress, _pass_results_from_outcome_column(columns, question), question
        )
    )


def _with_withdrawals(columns: Columns, question: Question, progress: StageProgress) -> StageProgress:
    """Return the progress with withdrawals marked, from any withdrawal column that is nearly blank for finishers."""
    for name in columns.searched:
        if hints.heading_suggests_withdrawal(name) and name not in (*progress.stage_columns, *question.column_roles()):
            column, through = columns[name], progress.furthest_stage == len(progress.stage_names) - 1
            left = (
                np.isfinite(column.values()) if column.kind == ColumnKind.DATE else column.rows_with_values(hints.YES)
            )
            if left.any() and through[left].mean() <= MAX_ERROR_SHARE:
                progress = replace(
                    progress,
                    stage_columns=(*progress.stage_columns, name),
                    is_pending=progress.is_pending | (left & ~through),
                    inconsistent_rows=progress.inconsistent_rows
                    | {NoteTemplate.WITHDREW(column=name): left & ~through & progress.is_first_row_of_candidate},
                )
    return progress


def stages_are_column_names(columns: Columns, stages: Iterable[str], stage_column: str | None, outcome: str) -> bool:
    """Return whether the stages are named after columns rather than after values of one column."""
    named = [normalise_text(name) in map(normalise_text, columns.names) for name in stages]
    valued = [columns[outcome].find_value_code(name) is not None for name in stages]
    return stage_column is None and sum(named) > sum(valued)


def read_stage_progress(columns: Columns, question: Question) -> StageProgress | None:
    """Return how far each row got, in whichever way the table records it, or None if the question has no stages."""
    if not (stages := question.stages):
        return None
    if len(stages) > MAX_STAGES:
        raise InputError(
            say("There are {count} stages, and the limit is {most}. Merge some.", count=len(stages), most=MAX_STAGES)
        )
    in_columns = stages_are_column_names(columns, stages, question.stage_column, question.outcome)
    progress = (_progress_from_columns if in_columns else _progress_from_values)(columns, question)
    if len(progress.stage_names) < 3:
        raise InputError(say("A process needs a stage between its start and its end. Add more, in their order."))
    return _with_withdrawals(columns, question, progress)


def check_every_value_has_a_stage(columns: Columns, progress: StageProgress, question: Question, counts: Ints) -> None:
    """Raise an `InputError` for a value that belongs to no stage, since its stage must not be guessed."""
    if (rows := progress.has_unknown_stage & (counts > 0)).any():
        column = columns[progress.stage_columns[0]]
        values = [column.label(code) for code in np.unique(column.codes[rows])]
        undecided = all(normalise_text(value) in hints.UNDECIDED for value in values)
        raise InputError(
            say(
                "In “{column}”, {values} is at none of the stages. Put it with the furthest stage that those "
                "people reached, or leave it out.",
                column=column.name,
                values=quoted_list(values),
            ),
            remedies=[question.option_with_values_added("leave_out", values)] if undecided else [],
        )

"""Carry the options and notes that were chosen for one file over to another file, or into a saved audit."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from itertools import combinations
from typing import Any

import pandas as pd

from fairaudit.core.errors import InputError
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.choices import Names, OutcomeType, RelabelCountRule, UserChoices, as_column_names
from fairaudit.propose.draft import DraftOptions
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ReadingOptions
from fairaudit.spec.request import DECLARED
from fairaudit.tables.combine import Upload
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

_OPTIONS_NAMING_COLUMNS = (
    "outcome",
    "plus",
    "per",
    "per_else",
    "amounts_in",
    "pay_basis",
    "sensitive",
    "context",
    "where",
    "by",
    "truth",
    "count",
    "id_column",
    "cluster",
    "weight",
    "stage_column",
    "versions_of",
)
_PINNED_OPTIONS = (
    *("outcome", "sensitive", "favourable", "better", "ratings", "scale", "protected", "reference", "context", "by"),
    *("stage_column", "stages", "known_from", "decision", "age_at"),
)
_ROW_SKIPPING_OPTIONS = {NoteTemplate.DATA_ABOVE: "header_row", NoteTemplate.DATA_BELOW: "footer_rows"}


def warnings_about_skipped_data_rows(dataset: Dataset) -> dict[str, Note]:
    """Return a warning for each file-reading option that skips rows which look like real decisions, keyed by the
    option's name.
    """
    notes = list(dataset.source.notes)
    notes += [inner for note in notes if isinstance(inner := dict(note.values).get("note"), Note)]
    return {_ROW_SKIPPING_OPTIONS[note.code]: note for note in notes if note.code in _ROW_SKIPPING_OPTIONS}


def outcome_and_trait_columns(options: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the names of the columns that a question is about: the outcome and the sensitive columns."""
    return (*as_column_names(options.get("outcome")), *as_column_names(options.get("sensitive")))


def share_of_columns_present(names: Collection[str], dataset: Dataset) -> float:
    """Return the share of the named columns that the table has."""
    present = set(map(normalise_text, dataset.table.columns))
    return sum(normalise_text(name) in present for name in names) / max(len(names), 1)


def read_dropping_options_that_do_not_fit(
    upload: Upload, options: Mapping[str, Any], joined: Upload | None = None
) -> tuple[Dataset, list[str]]:
    """Read a file with the reading options saved for another, dropping any that do not fit. Return the table and the
    dropped options' names.

    An option does not suit if it makes the file unreadable, skips decisions, or loses some of the question's columns.
    """
    reading = {
        name: value for name, value in ReadingOptions.select_options_of_this_class(options).items() if value is not None
    }
    wanted, best = outcome_and_trait_columns(options), None
    for size in range(len(reading) + 1):
        for dropped in combinations(reading, size):
            try:
                dataset = upload.read(
                    ReadingOptions.from_values({name: reading[name] for name in reading if name not in dropped})
                )
            except InputError:
                if size == len(reading) and best is None:
                    raise
                continue
            found = share_of_columns_present(wanted, dataset)
            if not warnings_about_skipped_data_rows(dataset) and (best is None or found > best[0]):
                best = found, dataset, list(dropped)
        if best and (best[0] == 1 or not wanted):
            break
    assert best is not None
    sheets = set(best[1].source.sheets)
    has = {"sheets": sheets, "right_sheet": set(joined.read().source.sheets) if joined else sheets}
    absent = [name for name in has if not has[name].issuperset(as_column_names(options.get(name)))]
    return best[1], [*best[2], *absent]


def with_column_names_spelt_as_in_table(options: Mapping[str, Any], columns: Columns) -> dict[str, Any]:
    """Return the options with each column name spelt as the table spells it."""

    def own(name: str) -> str:
        with suppress(InputError):
            return columns.resolve_name(name)
        return name

    return {
        name: None if value is None else DECLARED[name].type.with_columns_renamed(value, own)
        for name, value in options.items()
    }


def absent_columns(draft: DraftOptions) -> dict[str, Names]:
    """Return, by option, the chosen columns that the table lacks. The choices are kept in case they return."""
    lacking = {}
    for name in _OPTIONS_NAMING_COLUMNS:
        value = choice.value if (choice := draft.stored_choice(name)) else None
        named = tuple(value) if isinstance(value, Mapping) else as_column_names(value)
        lacking[name] = tuple(column for column in named if column not in draft.columns.names)
    return {name: columns for name, columns in lacking.items() if columns}


def choices_adapted_to_new_headings(choices: UserChoices, old: Columns, new: Columns) -> UserChoices:
    """Return the choices with column names respelt for a new file, whose headings may differ in case or spacing."""
    draft = DraftOptions(choices)
    draft.switch_to_table(old)
    values = options_chosen_so_far(draft)
    return (
        choices
        if (renamed := with_column_names_spelt_as_in_table(values, new)) == values
        else UserChoices.from_options(renamed)
    )


def notes_for_new_table(notes: Notes, old: Columns | None, new: Dataset | None, id_column: str | None) -> Notes:
    """Return the notes for a new table. A note on a person follows their ID or, without IDs, their unchanged row."""
    kept = Notes(deepcopy(notes.comments))
    if old is None or new is None or not (noted := old.dataset.notes_keyed_by_row_position(notes.people)):
        return kept
    others = Columns(new)
    if not (shared := [name for name in old.names if name in others.names]):
        return kept

    def keys(columns: Columns) -> pd.Series:
        if id_column in shared and (ids := columns.raw_cells(id_column)).is_unique:
            return pd.Series(ids.astype("str").array)
        cells = pd.DataFrame({name: columns.raw_cells(name).astype("str").array for name in shared})
        return pd.util.hash_pandas_object(cells)

    positions = {key: position for position, key in enumerate(keys(others))}
    for before, key in keys(old).iloc[list(noted)].items():
        if key in positions:
            file, row = new.file_and_row_of(positions[key])
            kept.people.setdefault(file, {})[row] = noted[before]
    return kept


def choices_with_defaults_made_explicit(draft: DraftOptions, question: Question | None) -> UserChoices:
    """Return the user's choices plus the defaults that they confirmed, so that opening another file cannot change
    those.
    """
    choices = deepcopy(draft.choices)
    if question is None:
        return choices
    choices.outcome_forms[question.outcome] = draft.outcome_type
    for name in (name for name in _PINNED_OPTIONS if name != "reference" or draft.has_named_classes):
        if getattr(question, name, None) and not getattr(draft.stored_choice(name), "value", None):
            choices.store_choice(name, getattr(question, name), draft.columns_used_by_option(name))
    return choices


def options_chosen_so_far(draft: DraftOptions) -> dict[str, Any]:
    """Return the options that the user has chosen so far, as a plain dictionary.

    They may not yet make a complete question.
    """
    values = {name: choice.value for name in DECLARED if (choice := draft.choices.latest_choice(name))}
    with suppress(InputError):  # while the table cannot be read, those are all there is
        values |= {name: draft[name] for name in ("outcome", "sensitive", "truth")}
        for name in (
            name for name, declared in DECLARED.items() if declared.columns_option and draft.stored_choice(name)
        ):
            values[name] = getattr(draft.stored_choice(name), "value", None)
        values["bins"] = draft["bins"] | draft.band_lower_edges()
        values["cutoff"] = draft["cutoff"] if draft.outcome_type == OutcomeType.CUTOFF else None
        values["ratings"] = draft["ratings"] if draft.outcome_type == OutcomeType.RATINGS else None
        values["better"] = draft["better"] if draft.outcome_type == OutcomeType.AMOUNT else None
    for amount in (RelabelCountRule.THRESHOLD, RelabelCountRule.SHARE):
        values[amount.value] = draft[amount] if amount == draft.choices.relabel_extent else None
    return {name: value for name, value in values.items() if value is not None}

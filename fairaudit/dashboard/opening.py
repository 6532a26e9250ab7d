"""The ways to open an audit or add a file to one. A function that raises an `InputError` has changed nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableText, in_quotes, join_with_and, quoted_list, say
from fairaudit.engine.audit_file import SavedAudit
from fairaudit.engine.open_audits import OpenAudit
from fairaudit.engine.workspace import Workspace
from fairaudit.propose import carry_over
from fairaudit.propose.choices import UserChoices
from fairaudit.propose.shapes import as_auditable_table
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.text.phrases import people_count
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.request import OF_ONE_TABLE, AuditRequest
from fairaudit.spec.shape import TableShape
from fairaudit.tables.combine import InputFiles, Upload
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.joining import candidate_join_keys
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.stacking import can_be_stacked, check_columns_match, share_of_common_columns

_MIN_SHARED_COLUMNS_TO_STACK = (
    0.6  # the share of its columns that a file has in common with another, to be stacked on it
)
_MIN_SHARED_COLUMNS_TO_INHERIT = 0.5  # likewise, to take over its choices
_RESTATE_DATE_AND_SOURCE = say("The audit's date and the source of the data, on the Report page, must be given anew.")
_READING_OPTION_NAMES = {
    "sheet": say("the sheet"),
    "sheets": say("the sheets to stack"),
    "right_sheet": say("the sheet to join"),
    "separator": say("the separator"),
    "encoding": say("the encoding"),
    "header_row": say("the header row"),
    "footer_rows": say("the rows to skip at the end"),
    "decimal": say("the decimal mark"),
    "day_first": say("the order of dates"),
}


def open_table_with_options(
    workspace: Workspace,
    name: str,
    origin: InputFiles | Dataset,
    options: Mapping[str, Any],
    hint: TranslatableText | None = None,
) -> None:
    """Open a table as a new audit, and confirm its question if the `options` name an outcome."""
    workspace.open(
        OpenAudit(
            name, origin, UserChoices.from_options(options), what_to_look_for_in_sample=hint
        ).copy_report_options_from(workspace.open_audit)
    )
    if "outcome" in options:
        workspace.confirm_question()
    workspace.open_audit.mark_as_unedited()


def open_audits(workspace: Workspace, audits: Sequence[SavedAudit]) -> None:
    """Open the audits of a saved file, beside those that the visitor already has."""
    workspace.book.check_open_audit_limit(len(audits))
    for audit in audits:
        workspace.open(OpenAudit(audit.name, audit.source_files, UserChoices.from_options(audit.options), audit.notes))
        if audit.is_confirmed:
            workspace.confirm_question()


def _dropped_options_message(unfit: list[str]) -> list[TranslatableText]:
    what = join_with_and(_READING_OPTION_NAMES[name] for name in unfit)
    return (
        [say("Not taken over, as this file is laid out differently: {what}. See the Data page.", what=what)]
        if unfit
        else []
    )


def _notes_carried_over_message(old: Notes, new: Notes) -> list[TranslatableText]:
    lines: list[TranslatableText] = [say("Your notes were kept too. Check that they still hold.")] if new else []
    before, after = (sum(map(len, notes.people.values())) for notes in (old, new))
    if before > after:
        lines.append(
            say(
                "Notes on {people} who could not be found here stay with the earlier audit.",
                people=people_count(before - after),
            )
        )
    return lines


def _has_similar_columns_to_open_table(workspace: Workspace, table: Dataset) -> bool:
    if workspace.written is None:  # the choices may be those of the table before
        return True
    asked = carry_over.outcome_and_trait_columns({name: workspace.draft[name] for name in ("outcome", "sensitive")})
    return (
        carry_over.share_of_columns_present(workspace.written.names, table) >= _MIN_SHARED_COLUMNS_TO_INHERIT
        or carry_over.share_of_columns_present(asked, table) == 1
    )


def _columns_before_stacking_and_joining(workspace: Workspace) -> Columns:
    """Return the columns of the open table, without those that stacking and joining added."""
    left = workspace.tables_to_join()[0]
    return Columns(left.with_table(left.table.drop(columns=left.source.part_columns)))


def open_table(workspace: Workspace, upload: Upload, defer_reading: bool = False) -> Callout | None:
    """Open an uploaded table. If it resembles the current one, it inherits the options, and a notice of that is
    returned.

    With `defer_reading`, the file is not read until the user has said how to read it.
    """
    callout = _open_table(workspace, upload, defer_reading)
    workspace.open_audit.mark_as_unedited()
    return callout


def _open_table(workspace: Workspace, upload: Upload, defer_reading: bool) -> Callout | None:
    if workspace.book.previous is not None and workspace.book.only_previous_audit_has_edits and not defer_reading:
        upload.read()  # a file that fails must change nothing
        workspace.open(workspace.book.previous)
        workspace.load_files()
    old, options = workspace.open_audit, carry_over.options_chosen_so_far(workspace.draft)
    if old.table_source is None:
        workspace.open(OpenAudit(upload.name, InputFiles(upload)))
        return None
    if old.files and old.files.joined_file:
        options.pop("right_sheet", None)
    table, unfit = (
        (None, list(_READING_OPTION_NAMES))
        if defer_reading
        else carry_over.read_dropping_options_that_do_not_fit(upload, options)
    )
    if table is not None and not _has_similar_columns_to_open_table(workspace, table):
        workspace.open(OpenAudit(upload.name, InputFiles(upload)).copy_report_options_from(old))
        return None
    choices = carry_over.choices_with_defaults_made_explicit(
        workspace.draft, old.confirmed_question if workspace.is_confirmed else None
    )
    if table is not None and workspace.columns is not None:
        choices = carry_over.choices_adapted_to_new_headings(choices, workspace.columns, Columns(table))
    dropped = {*OF_ONE_TABLE, *(_READING_OPTION_NAMES.keys() - (options.keys() - unfit))}
    choices.choices_by_option = {
        name: chosen for name, chosen in choices.choices_by_option.items() if name not in dropped
    }
    notes = carry_over.notes_for_new_table(old.notes, workspace.columns, table, options.get("id_column"))
    is_another = old.files is not None and upload[1:] not in (one[1:] for one in old.files.uploads)
    follows = workspace.is_confirmed and is_another
    comparable = (
        follows
        and table is not None
        and can_be_stacked(_columns_before_stacking_and_joining(workspace), Columns(table))
    )
    workspace.open(OpenAudit(upload.name, InputFiles(upload), choices, notes))
    workspace.view["comparable"] = comparable
    if table is not None:
        workspace.cache_main_table(table)
    lines = _dropped_options_message([name for name in unfit if options.get(name)]) + _notes_carried_over_message(
        old.notes, notes
    )
    if old.files and (others := [file.name for file in old.files.uploads[1:]]):
        lines.append(
            say(
                "If you need {files} again, use “Add another file or sheet”.",
                files=join_with_and(map(in_quotes, others)),
            )
        )
    if any(map(options.get, OF_ONE_TABLE)):
        lines.append(_RESTATE_DATE_AND_SOURCE)
    title = say("Your choices for “{name}” were kept, where they fit", name=old.name)
    return Callout(CalloutTone.NOTE, title, lines) if choices != UserChoices() or lines else None


def append_to_previous_audit_as_period(workspace: Workspace) -> None:
    """Append the current file to the previous audit's table as a new period, keeping the notes on its people."""
    earlier, new = workspace.book.previous, workspace.open_audit
    assert earlier is not None and earlier.files is not None and new.files is not None
    workspace.open(earlier)
    workspace.load_files()
    choices = carry_over.choices_with_defaults_made_explicit(workspace.draft, earlier.confirmed_question)
    choices.store_choice("period", workspace.draft["part_column"], ())
    choices.choices_by_option = {
        name: chosen for name, chosen in choices.choices_by_option.items() if name not in OF_ONE_TABLE
    }
    earlier.table_source = replace(earlier.files, stacked_files=(*earlier.files.stacked_files, new.files.main_file))
    earlier.choices, earlier.what_to_look_for_in_sample, earlier.focused_comparison = choices, None, None
    earlier.notes.people |= new.notes.without_empty_comments().people
    workspace.open(earlier)
    workspace.confirm_question()


def add_file(workspace: Workspace, upload: Upload, stacked: bool | None = None) -> None:
    """Add another file to the audit, either as more rows (stacked) or as more columns (joined on an ID)."""
    case = workspace.open_audit
    assert case.files is not None
    files = case.files.without_file(upload) if stacked is not None else case.files
    ours, theirs = _columns_before_stacking_and_joining(workspace), Columns(upload.read())
    shared = share_of_common_columns(ours, theirs)
    if stacked or (
        stacked is None
        and (shared == 1 or (shared > _MIN_SHARED_COLUMNS_TO_STACK and not candidate_join_keys(ours, theirs)))
    ):
        check_columns_match({case.name: ours, upload.name: theirs})
        case.table_source = replace(files, stacked_files=(*files.stacked_files, upload))
    elif files.joined_file is not None:
        raise InputError(say("Only one file can be joined. First remove “{name}”.", name=files.joined_file.name))
    else:
        case.table_source = replace(files, joined_file=upload)


def load_settings(workspace: Workspace, saved_request: AuditRequest) -> Callout:
    """Apply those options of a settings file that fit the open table, and return a message box on what was applied.

    The question counts as confirmed only if all of it fits.
    """
    old = workspace.open_audit
    options = saved_request.values()
    unfit = list[str]()
    if old.files:
        unfit = carry_over.read_dropping_options_that_do_not_fit(
            old.files.main_file, options, joined=old.files.joined_file
        )[1]
        options = {name: value for name, value in options.items() if name not in unfit}
    table = workspace.read_table(options)
    if options.get("shape") not in (None, TableShape.PEOPLE):
        table = as_auditable_table(Columns(table), options)
    if not carry_over.share_of_columns_present(asked := carry_over.outcome_and_trait_columns(options), table):
        raise InputError(
            say("The settings are about {asked}, and this table has no such columns.", asked=quoted_list(asked))
        )
    stale = saved_request.options_saved_for_other_table(table.digest)
    options = {name: value for name, value in options.items() if name not in stale}
    choices = UserChoices.from_options(carry_over.with_column_names_spelt_as_in_table(options, Columns(table)))
    anew = [_RESTATE_DATE_AND_SOURCE] if stale else []
    workspace.open(
        OpenAudit(
            old.name, old.table_source, choices, old.notes.without_empty_comments(), old.what_to_look_for_in_sample
        ).copy_report_options_from(old)
    )
    workspace.load_files()
    if not (unfit or carry_over.absent_columns(workspace.draft)):
        workspace.confirm_question()
    if workspace.is_confirmed:
        return Callout(CalloutTone.CLEAR, say("The saved question is loaded"), anew)
    return Callout(
        CalloutTone.CAUTION,
        say("The saved question fits only in part. Check it below"),
        [*_dropped_options_message(unfit), *anew],
    )

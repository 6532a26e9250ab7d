"""The contents of the pages' downloads.

They are built here because a function that is defined in a page's script would keep that page's results in memory.
"""

import datetime
from pathlib import PurePath

import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.errors import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.audit_file import audit_file_bytes
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.statutory.owbpa import layoffs_by_job_title_and_age
from fairaudit.report.client_documents import (
    ARCHIVE,
    ClientDocuments,
    joint_pay_assessment_for_employer,
    pay_letters,
    statutory_documents,
)
from fairaudit.report.csv_lists import changes_frame, scores_frame
from fairaudit.report.personal_workbooks import people_to_review_workbook, personal_workbook
from fairaudit.report.render.word import word_bytes
from fairaudit.report.reproduction_script import reproduction_script_text, table_for_reproduction_script
from fairaudit.spec.request import OutputOptions
from fairaudit.tables.cells import take_table_rows
from fairaudit.tables.io.read import EXTENSIONS
from fairaudit.tables.io.write import csv_bytes, excel_bytes, generated_table_as_csv
from fairaudit.tables.text import split_heading_into_words

# The option values that turn every statutory document off.
STATUTORY_OPTIONS_OFF = {
    "local_law_144": False,
    "pay_report": (),
}


def file_name_stem(name: str) -> str:
    """Return a file's name without the extensions that give its type, such as “.csv.gz”."""
    path = PurePath(name)
    while path.suffix[1:].lower() in EXTENSIONS:
        path = path.with_suffix("")
    return path.name


def csv_name_for(label: str) -> str:
    """Return a safe name for a CSV file, made from the label of a group or a list."""
    return f"{'-'.join(split_heading_into_words(label))[:100] or 'rows'}.csv"


def output_options(workspace: Workspace) -> OutputOptions:
    """Return the options that the user has chosen for the report and the other output files."""
    return OutputOptions.from_values(workspace.draft.chosen_options_of(OutputOptions))


def documents_for_outside_readers(workspace: Workspace) -> ClientDocuments:
    """Return the report and other documents for outside readers. They are cached until an option or a note changes."""
    analysis, notes = workspace.analysis_of_selected_comparison(), workspace.open_audit.notes.without_empty_comments()
    key = (analysis, notes.without_empty_comments(), datetime.date.today())
    return workspace.memo.get(
        documents_for_outside_readers,
        key,
        lambda: ClientDocuments.from_analysis(_without_incomplete_statutory_reports(analysis), notes),
    )


def _without_incomplete_statutory_reports(analysis: Analysis) -> Analysis:
    """Return the analysis with those legally required tables switched off whose options are still incomplete."""
    unusable = {}
    for name, nothing in STATUTORY_OPTIONS_OFF.items():
        try:
            check_statutory_options(analysis, name)
        except InputError:
            unusable[name] = nothing
    return analysis.with_options(**unusable) if unusable else analysis


def check_statutory_options(analysis: Analysis, name: str) -> None:
    """Raise an `InputError` if the statutory documents that the option `name` asks for cannot be made."""
    alone = {other: nothing for other, nothing in STATUTORY_OPTIONS_OFF.items() if other != name}
    analysis.memo.get(
        (check_statutory_options, name), (), lambda: list(statutory_documents(analysis.with_options(**alone)))
    )


def file_for_outside_readers(name: str, workspace: Workspace) -> bytes:
    """Return the bytes of one document for outside readers, or of the zip archive of all of them."""
    return (
        documents_for_outside_readers(workspace).zip_archive()
        if name == ARCHIVE
        else documents_for_outside_readers(workspace).file_bytes(name)
    )


def joint_pay_assessment_file(workspace: Workspace) -> bytes:
    """Return the employer's copy of the joint pay assessment, with every category whose gap is 5% or more."""
    return joint_pay_assessment_for_employer(workspace.analysis_of_selected_comparison())


def pay_letters_file(workspace: Workspace) -> bytes:
    """Return a Word file of the pay letters for the chosen workers, or for all workers if none is chosen."""
    return word_bytes(
        pay_letters(workspace.analysis_of_selected_comparison(), workspace.open_audit.notes.without_empty_comments()),
        workspace.draft["paper"],
    )


def saved_audit_file(workspace: Workspace) -> bytes:
    """Return the open audit as the content of a saved-audit file."""
    return audit_file_bytes(workspace.as_saved_audits([workspace.open_audit]))


def all_audits_as_saved_file(workspace: Workspace) -> bytes:
    """Return all the visitor's audits as the content of one saved-audit file."""
    return audit_file_bytes(workspace.as_saved_audits(workspace.book.audits))


def people_to_review_file(workspace: Workspace) -> bytes:
    """Return the workbook that lists the people to review, with the auditor's notes on them."""
    return people_to_review_workbook(workspace.analysis_of_selected_comparison(), workspace.open_audit.notes)


def data_file_for_reproduction_script(workspace: Workspace) -> bytes:
    """Return the audited columns as JSON for `reproduce.py`, or nothing if that script can read the source file."""
    return table_for_reproduction_script(workspace.analysis_of_selected_comparison().study) or b""


def reproduction_script(workspace: Workspace) -> bytes:
    """Return the script that reproduces the raw rates and the conventional regression without FairAudit."""
    return reproduction_script_text(workspace.analysis_of_selected_comparison(), workspace.open_audit.name)


def personal_data_workbook_file(workspace: Workspace) -> bytes:
    """Return the workbook that holds every table with nothing withheld, personal data included."""
    return personal_workbook(_without_incomplete_statutory_reports(workspace.analysis_of_selected_comparison()))


def settings_file(workspace: Workspace) -> bytes:
    """Return the audit's question and settings as the content of a JSON settings file."""
    analysis = workspace.analysis_of_selected_comparison()
    return analysis.request.to_json(analysis.table_columns.dataset.digest).encode()


def frame_as_csv(workspace: Workspace, frame: pd.DataFrame, escape_formulas: bool = True) -> bytes:
    """Return a data frame as the content of a CSV file. With `escape_formulas`, no cell can run as a spreadsheet
    formula.
    """
    return generated_table_as_csv(frame, workspace.draft.columns.dataset.source, escape_formulas=escape_formulas)


def job_titles_and_ages_csv(workspace: Workspace) -> bytes:
    """Return the CSV list of job titles and ages that the Older Workers Benefit Protection Act requires."""
    return frame_as_csv(
        workspace,
        layoffs_by_job_title_and_age(
            workspace.analysis_of_confirmed_question().study_of_whole_audit.population, workspace.draft["job_title"]
        ),
    )


def cutoffs_csv(workspace: Workspace) -> bytes:
    """Return the CSV table of what each cut-off of the score would do."""
    found = workspace.analysis_of_selected_comparison().cutoffs()
    assert found is not None
    return frame_as_csv(workspace, found.table)


def scores_csv(workspace: Workspace) -> bytes:
    """Return the CSV list of every protected person's scores."""
    analysis = workspace.analysis_of_selected_comparison()
    return frame_as_csv(workspace, scores_frame(analysis.study, analysis.individual_scores()))


def repaired_csv(escape_formulas: bool, workspace: Workspace) -> bytes:
    return csv_bytes(workspace.analysis_of_selected_comparison().repair().dataset, escape_formulas=escape_formulas)


def repaired_excel(workspace: Workspace) -> bytes:
    return excel_bytes({"Repaired": workspace.analysis_of_selected_comparison().repair().dataset})


def changes_csv(escape_formulas: bool, workspace: Workspace) -> bytes:
    """Return the CSV list of the changes that the repair makes."""
    return frame_as_csv(
        workspace,
        changes_frame(
            workspace.analysis_of_selected_comparison().study_of_whole_audit,
            workspace.analysis_of_selected_comparison().repair(),
        ),
        escape_formulas,
    )


def back_pay_csv(workspace: Workspace) -> bytes:
    """Return the CSV list of the back pay that is due to each person."""
    costing = workspace.analysis_of_selected_comparison().repair().cost_details
    assert costing is not None
    return frame_as_csv(workspace, costing.back_pay.by_row)


def rows_csv(positions: Ints, workspace: Workspace) -> bytes:
    """Return some rows of the table as CSV, with their cells as written and their row numbers in front."""
    study = workspace.analysis_of_selected_comparison().study_of_whole_audit
    cells = take_table_rows(study.columns.table, positions).reset_index(drop=True)
    cells.insert(0, "row", study.columns.dataset.row_numbers[positions], allow_duplicates=True)
    return frame_as_csv(workspace, cells)

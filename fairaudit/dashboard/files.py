"""The files that the pages offer. They are made here, as a function of a page's script would keep its results alive."""

import datetime
from pathlib import PurePath

import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.errors import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.audit_file import audits_bytes
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.statutory.owbpa import owbpa_list
from fairaudit.report.cases import case_lists, personal_workbook
from fairaudit.report.hand_in import ARCHIVE, HandIn, employers_assessment, pay_letters, statutory_documents
from fairaudit.report.lists import changes_frame, scores_frame
from fairaudit.report.render.word import word_bytes
from fairaudit.report.script import prepared_table, script
from fairaudit.spec.request import Output
from fairaudit.tables.cells import taken_rows
from fairaudit.tables.io.read import EXTENSIONS
from fairaudit.tables.io.write import csv_bytes, excel_bytes, list_bytes
from fairaudit.tables.text import name_words

STATUTORY = {"local_law_144": False, "pay_report": ()}  # the options that ask for such documents, when they do not


def stem(name: str) -> str:
    """A file's whole name, without the endings that say its type."""
    path = PurePath(name)
    while path.suffix[1:].lower() in EXTENSIONS:
        path = path.with_suffix("")
    return path.name


def name_for(label: str) -> str:
    """A file's name, from a group's or a list's."""
    return f"{'-'.join(name_words(label))[:100] or 'rows'}.csv"


def output(workspace: Workspace) -> Output:
    """The choices about what is handed in."""
    return Output.of(workspace.draft.chosen_among(Output))


def hand_in(workspace: Workspace) -> HandIn:
    """Made again whenever a choice or a note has changed."""
    analysis, notes = workspace.current(), workspace.case.notes.written()
    key = (analysis, notes.written(), datetime.date.today())
    return workspace.memo.get(hand_in, key, lambda: HandIn.of(_with_usable_statutory(analysis), notes))


def _with_usable_statutory(analysis: Analysis) -> Analysis:
    """A statutory table that cannot be made yet is left out. Its own form says why."""
    unusable = {}
    for name, nothing in STATUTORY.items():
        try:
            check_statutory(analysis, name)
        except InputError:
            unusable[name] = nothing
    return analysis.with_options(**unusable) if unusable else analysis


def check_statutory(analysis: Analysis, name: str) -> None:
    """Raise what stands in the way of the documents that one option asks for."""
    alone = {other: nothing for other, nothing in STATUTORY.items() if other != name}
    analysis.memo.get((check_statutory, name), (), lambda: list(statutory_documents(analysis.with_options(**alone))))


def handed_in(name: str, workspace: Workspace) -> bytes:
    """One of its files, or the archive of them all."""
    return hand_in(workspace).archive() if name == ARCHIVE else hand_in(workspace).content(name)


def employers_own(workspace: Workspace) -> bytes:
    """The assessment, with every category from 5%."""
    return employers_assessment(workspace.current())


def letters(workspace: Workspace) -> bytes:
    """Those of the workers that were chosen, or of all."""
    return word_bytes(pay_letters(workspace.current(), workspace.case.notes.written()), workspace.draft["paper"])


def audit(workspace: Workspace) -> bytes:
    """The open audit, saved."""
    return audits_bytes(workspace.saved([workspace.case]))


def all_audits(workspace: Workspace) -> bytes:
    """All the visitor's audits, saved."""
    return audits_bytes(workspace.saved(workspace.book.cases))


def cases(workspace: Workspace) -> bytes:
    return case_lists(workspace.current(), workspace.case.notes)


def prepared(workspace: Workspace) -> bytes:
    return prepared_table(workspace.current().study) or b""


def reproduction(workspace: Workspace) -> bytes:
    return script(workspace.current(), workspace.case.name)


def personal(workspace: Workspace) -> bytes:
    """Every table, with nothing withheld."""
    return personal_workbook(_with_usable_statutory(workspace.current()))


def settings(workspace: Workspace) -> bytes:
    analysis = workspace.current()
    return analysis.request.to_json(analysis.columns.dataset.digest).encode()


def listing(workspace: Workspace, frame: pd.DataFrame, neutralise: bool = True) -> bytes:
    return list_bytes(frame, workspace.draft.columns.dataset.source, neutralise=neutralise)


def job_titles_and_ages(workspace: Workspace) -> bytes:
    """The list under the Older Workers Benefit Protection Act."""
    return listing(workspace, owbpa_list(workspace.audit().audited.population, workspace.draft["job_title"]))


def cutoffs(workspace: Workspace) -> bytes:
    found = workspace.current().cutoffs()
    assert found is not None
    return listing(workspace, found.table)


def scores(workspace: Workspace) -> bytes:
    analysis = workspace.current()
    return listing(workspace, scores_frame(analysis.study, analysis.people()))


def repaired_csv(neutralise: bool, workspace: Workspace) -> bytes:
    return csv_bytes(workspace.current().repair().dataset, neutralise=neutralise)


def repaired_excel(workspace: Workspace) -> bytes:
    return excel_bytes({"Repaired": workspace.current().repair().dataset})


def changes(neutralise: bool, workspace: Workspace) -> bytes:
    return listing(workspace, changes_frame(workspace.current().audited, workspace.current().repair()), neutralise)


def back_pay(workspace: Workspace) -> bytes:
    """What each person's past months come to."""
    costing = workspace.current().repair().costing
    assert costing is not None
    return listing(workspace, costing.back_pay.by_row)


def rows(positions: Ints, workspace: Workspace) -> bytes:
    """Rows of the table as they were written, after their numbers."""
    study = workspace.current().audited
    cells = taken_rows(study.columns.table, positions).reset_index(drop=True)
    cells.insert(0, "row", study.columns.dataset.row_numbers[positions], allow_duplicates=True)
    return listing(workspace, cells)

"""The files that the pages offer. They are made here, as a function of a page's script would keep its results alive."""

from fairaudit.arrays import Ints
from fairaudit.dashboard.workspace import Workspace
from fairaudit.present.people import scores_frame
from fairaudit.present.report import Sections, report_html, report_sections, report_workbook
from fairaudit.present.script import prepared_table, script
from fairaudit.result import AuditResult
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.text import name_words
from fairaudit.tables.write import csv_bytes


def finished(workspace: Workspace) -> tuple[AuditResult, Sections]:
    analysis, plan, extras = workspace.current(), workspace.plan, workspace.draft.extras
    result, key = analysis.result(plan, extras), (analysis.study, analysis.settings, plan, extras)
    return result, workspace.memo.get("report", key, lambda: report_sections(result))


def report(workspace: Workspace) -> bytes:
    return report_html(*finished(workspace))


def workbook(workspace: Workspace) -> bytes:
    return report_workbook(*finished(workspace))


def prepared(workspace: Workspace) -> bytes:
    return prepared_table(workspace.current().study) or b""


def reproduction(workspace: Workspace) -> bytes:
    return script(finished(workspace)[0], workspace.name)


def settings(workspace: Workspace) -> bytes:
    return workspace.saved().to_json().encode()


def scores(workspace: Workspace) -> bytes:
    analysis = workspace.current()
    return csv_bytes(Dataset(scores_frame(analysis.study, analysis.people())))


def name_for(label: str) -> str:
    """A file's name, from a group's or a list's."""
    return f"{'-'.join(name_words(label))[:100] or 'rows'}.csv"


def rows(positions: Ints, workspace: Workspace) -> bytes:
    """Rows of the table as they were written, after their numbers."""
    study = workspace.current().study
    cells = study.columns.table.iloc[positions].reset_index(drop=True)
    cells.insert(0, "row", study.columns.dataset.row_numbers[positions], allow_duplicates=True)
    return csv_bytes(Dataset(cells))

"""The files that the pages offer. They are made here, as a function of a page's script would keep its results alive."""

import datetime
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.dashboard.workspace import Workspace
from fairaudit.engine.result import AuditResult
from fairaudit.methods.statutory.local_law import BiasAudit, bias_audit
from fairaudit.methods.statutory.pay_laws import pay_figures
from fairaudit.report.blocks import Document
from fairaudit.report.cases import case_lists
from fairaudit.report.document import report
from fairaudit.report.parts.local_law import local_law_document
from fairaudit.report.parts.pay_laws import pay_document, pay_warnings
from fairaudit.report.parts.people import scores_frame
from fairaudit.report.render.html import html_bytes
from fairaudit.report.render.pdf import Pdf, pdf
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.report.script import prepared_table, script
from fairaudit.spec.handover import Law, Section
from fairaudit.spec.request import Output
from fairaudit.tables.io.read import EXTENSIONS
from fairaudit.tables.io.write import list_bytes
from fairaudit.tables.text import name_words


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
    return Output.of(workspace.draft.output)


def _result(workspace: Workspace, with_repair: bool) -> AuditResult:
    return workspace.current().result(workspace.plan if with_repair else None, output(workspace), workspace.followups)


def document(workspace: Workspace) -> Document:
    analysis, chosen, notes = workspace.current(), output(workspace), workspace.case.notes
    with_repair = Section.REPAIR in chosen.chosen_sections(workspace.draft.wants_repair)
    plan = workspace.plan if with_repair else None
    key = (analysis.study, analysis.settings, plan, repr(chosen), repr(notes), datetime.date.today())
    return workspace.memo.get(
        "report", key, lambda: report(_result(workspace, with_repair), chosen, notes, with_repair)
    )


def printed(workspace: Workspace) -> Pdf:
    made = document(workspace)
    return workspace.memo.get("pdf", made, lambda: pdf(made, output(workspace).paper))


def report_pdf(workspace: Workspace) -> bytes:
    return printed(workspace).content


def report_html(workspace: Workspace) -> bytes:
    return html_bytes(document(workspace))


def workbook(workspace: Workspace) -> bytes:
    return workbook_bytes(document(workspace), output(workspace).paper)


def cases(workspace: Workspace) -> bytes:
    return case_lists(_result(workspace, workspace.draft.wants_repair), workspace.case.notes)


def local_law(workspace: Workspace) -> BiasAudit:
    study, chosen, omit = workspace.current().study, output(workspace), workspace.draft["omit_small"]
    key = (study, chosen.sex_column, chosen.race_column, omit)
    return workspace.memo.get("local law", key, lambda: bias_audit(study.population, chosen, omit))


def local_law_summary(workspace: Workspace) -> Document:
    return local_law_document(local_law(workspace), output(workspace), output(workspace))


def local_law_pdf(workspace: Workspace) -> bytes:
    return pdf(local_law_summary(workspace), output(workspace).paper).content


def local_law_html(workspace: Workspace) -> bytes:
    return html_bytes(local_law_summary(workspace))


def pay_report(law: Law, workspace: Workspace) -> tuple[Document, list[str]]:
    """With what to know before publishing it."""
    study, chosen = workspace.current().study, replace(output(workspace), pay_report=(law,))

    def made() -> tuple[Document, list[str]]:
        (figures,) = pay_figures(study.population, chosen)
        return pay_document(figures, chosen, chosen), pay_warnings(figures, chosen, chosen)

    return workspace.memo.get(f"pay report {law}", (study, repr(chosen), datetime.date.today()), made)


def pay_report_pdf(law: Law, workspace: Workspace) -> bytes:
    return pdf(pay_report(law, workspace)[0], output(workspace).paper).content


def pay_report_workbook(law: Law, workspace: Workspace) -> bytes:
    return workbook_bytes(pay_report(law, workspace)[0], output(workspace).paper)


def prepared(workspace: Workspace) -> bytes:
    return prepared_table(workspace.current().study) or b""


def reproduction(workspace: Workspace) -> bytes:
    return script(_result(workspace, with_repair=False), workspace.case.name)


def settings(workspace: Workspace) -> bytes:
    return workspace.saved().to_json().encode()


def audit(workspace: Workspace) -> bytes:
    return workspace.saved_audit().to_bytes()


def listing(workspace: Workspace, frame: pd.DataFrame, neutralise: bool = True) -> bytes:
    return list_bytes(frame, workspace.draft.columns.dataset.source, neutralise=neutralise)


def cutoffs(workspace: Workspace) -> bytes:
    found = workspace.current().cutoffs(workspace.followups)
    assert found is not None
    return listing(workspace, found.table)


def scores(workspace: Workspace) -> bytes:
    analysis = workspace.current()
    return listing(workspace, scores_frame(analysis.study, analysis.people()))


def rows(positions: Ints, workspace: Workspace) -> bytes:
    """Rows of the table as they were written, after their numbers."""
    study = workspace.current().study
    cells = study.columns.table.iloc[positions].reset_index(drop=True)
    cells.insert(0, "row", study.columns.dataset.row_numbers[positions], allow_duplicates=True)
    return listing(workspace, cells)

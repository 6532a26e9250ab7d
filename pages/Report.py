import streamlit as st

from fairaudit.dashboard.shell import need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import (
    control,
    download,
)
from fairaudit.dashboard.workspace import Workspace
from fairaudit.parity.stand_ins import is_quick
from fairaudit.present.blocks import Heading, Text
from fairaudit.present.report import Sections, report_html, report_sections, report_workbook
from fairaudit.result import AuditResult


def finished(workspace: Workspace) -> tuple[AuditResult, Sections]:
    analysis = workspace.current()
    extras = workspace.draft.extras
    result = analysis.result(workspace.plan, extras)
    key = (analysis.study, analysis.settings, workspace.plan, extras)
    return result, workspace.memo.get("report", key, lambda: report_sections(result))


with page("Report", "The whole audit, to hand in or to repeat.") as workspace:
    if not is_quick(need_question(workspace).study):
        control(workspace, "Add the gap without each context variable (takes longer)", "without_each")
    _, opening = finished(workspace)
    report, workbook, settings = st.columns(3)
    with report:
        download(
            workspace,
            "Report (HTML)",
            "report.html",
            lambda w: report_html(*finished(w)),
            type="primary",
            width="stretch",
        )
        show(
            Text("One file that opens offline. Print it from the browser for a PDF. It holds nobody's row.", small=True)
        )
    with workbook:
        download(
            workspace,
            "All tables (Excel)",
            "report.xlsx",
            lambda w: report_workbook(*finished(w)),
            width="stretch",
        )
        show(
            Text("Every table, with the mined rules, and people's scores and changes by row number and ID.", small=True)
        )
    with settings:
        download(
            workspace, "Question and settings", "settings.json", lambda w: w.saved().to_json().encode(), width="stretch"
        )
        show(
            Text("No data. Load it on the Question page to repeat this audit, or to run it on a new file.", small=True)
        )
    show(Heading("How the report opens"), *opening["The question"], *opening["Verdict"])
    show(Text(f"Its sections: {', '.join(opening)}.", small=True))

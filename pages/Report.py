import streamlit as st

from fairaudit.dashboard import files
from fairaudit.dashboard.shell import need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import (
    control,
    download,
)
from fairaudit.parity.stand_ins import is_quick
from fairaudit.present.blocks import Heading, Text
from fairaudit.present.script import PREPARED, is_prepared

with page("Report", "The whole audit, to hand in or to repeat.") as workspace:
    if not is_quick(need_question(workspace).study):
        control(workspace, "Add the gap without each context variable (takes longer)", "without_each")
    opening = files.finished(workspace)[1]
    report, workbook, settings = st.columns(3)
    with report:
        download(
            workspace,
            "Report (HTML)",
            "report.html",
            files.report,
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
            files.workbook,
            width="stretch",
        )
        show(
            Text("Every table, with the mined rules, and people's scores and changes by row number and ID.", small=True)
        )
    with settings:
        download(workspace, "Question and settings", "settings.json", files.settings, width="stretch")
        show(
            Text("No data. Load it on the Question page to repeat this audit, or to run it on a new file.", small=True)
        )
    if workspace.is_file:
        with st.expander("For an expert: check the figures without FairAudit"):
            show(
                Text(
                    "A short Python script works out the raw tables and the conventional regression again. "
                    "Put it beside your file."
                )
            )
            download(workspace, "Script", "reproduce.py", files.reproduction)
            if is_prepared(workspace.current().study):
                show(Text("Your files alone do not hold what was audited, so it reads this one. It has personal data."))
                download(workspace, "The audited columns", PREPARED, files.prepared)
    show(Heading("How the report opens"), *opening["The question"], *opening["Verdict"])
    show(Text(f"Its sections: {', '.join(opening)}.", small=True))

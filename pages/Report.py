import streamlit as st

from fairaudit.dashboard.shell import need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import download
from fairaudit.dashboard.workspace import Workspace
from fairaudit.present.blocks import Heading, Text
from fairaudit.present.report import Sections, report_html, report_sections, report_workbook


def sections(own: Workspace) -> Sections:
    analysis, compare = own.current(), own.choices.get("compare", "like-for-like")
    key = (analysis.study, analysis.settings, own.plan, compare, analysis.has("gap_without_each"))
    return own.latest("report", key, lambda: report_sections(analysis, own.plan, [compare]))


with page("Report", "The whole audit, to hand in or to repeat.") as own:
    need_question(own)
    opening = sections(own)
    report, workbook, settings = st.columns(3)
    with report:
        download(
            own,
            "Report (HTML)",
            "report.html",
            lambda w: report_html(w.current(), sections(w)),
            type="primary",
            width="stretch",
        )
        show(
            Text("One file that opens offline. Print it from the browser for a PDF. It holds nobody's row.", small=True)
        )
    with workbook:
        download(
            own,
            "All tables (Excel)",
            "report.xlsx",
            lambda w: report_workbook(w.current(), sections(w), w.plan),
            width="stretch",
        )
        show(
            Text("Every table, with the mined rules, and people's scores and changes by row number and ID.", small=True)
        )
    with settings:
        download(own, "Question and settings", "settings.json", lambda w: w.saved().to_json().encode(), width="stretch")
        show(
            Text("No data. Load it on the Question page to repeat this audit, or to run it on a new file.", small=True)
        )
    show(Heading("How the report opens"), *opening["The question"], *opening["Verdict"])
    show(Text(f"Its sections: {', '.join(opening)}.", small=True))

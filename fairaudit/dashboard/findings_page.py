"""The Overview of an audit of every trait. A click on a finding or a square opens that comparison."""

import streamlit as st

from fairaudit.dashboard.checks import doubts_form
from fairaudit.dashboard.context_form import FAIR_REASONS, answer_row
from fairaudit.dashboard.labels_form import labels_form
from fairaudit.dashboard.shell import link
from fairaudit.dashboard.show import beside, clicked, show
from fairaudit.dashboard.widgets import several, view
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.findings.results import Findings, Tested
from fairaudit.report.blocks import Callout, Chart, Fold, Heading
from fairaudit.report.contents import section_blocks
from fairaudit.report.parts.context import reasons
from fairaudit.report.parts.findings import MOST_UNITS, picture, worst_units
from fairaudit.report.text.findings import finding_callout
from fairaudit.report.text.names import Names
from fairaudit.spec.handover import Section


def _open(workspace: Workspace, cell: Tested) -> None:
    workspace.look_at(cell)
    workspace.view["clicks"] = workspace.view.get("clicks", 0) + 1  # the picture comes back with nothing selected
    st.rerun()


def _picture(workspace: Workspace, names: Names, findings: Findings, usual: Chart) -> None:
    units, chosen = worst_units(findings), list[str]()
    if len(units) > MOST_UNITS:
        place = view(workspace, "units", ())
        place = place.as_shown([unit for unit in place.value if unit in units])
        chosen = several("Search the units", place, units, max_selections=MOST_UNITS, placeholder="The clearest gaps")
    chart = picture(names, findings, chosen) if chosen else usual
    if (key := clicked(chart, f"{workspace.edition}/picture/{workspace.view.get('clicks')}")) is not None:
        _open(workspace, findings.tested[key])


def _questions(workspace: Workspace, whole: Analysis) -> None:
    if doubts := whole.doubts():
        show(Heading("Is the data right?"))
        doubts_form(workspace, whole.study, doubts, audit=True)
    if concerns := whole.results.context_concerns():
        show(*FAIR_REASONS)
    for concern in concerns:
        name = concern.column or ""
        answer_row(workspace, name, reasons(concern), whole.request.question.answer(name))


def findings_page(workspace: Workspace, leading: Analysis) -> None:
    """The findings and their picture come first."""
    whole = leading.asked
    names, findings = Names(whole.study), whole.findings()
    by_title = {finding_callout(names, finding).title: finding for finding in findings}
    for block in section_blocks(leading, Section.SUMMARY):
        if isinstance(block, Chart) and len(findings.tested) > 1:
            _picture(workspace, names, findings, block)
        elif isinstance(block, Callout) and block.title in by_title:
            if beside(block, "Look into it", key=f"finding {list(by_title).index(block.title)}"):
                _open(workspace, by_title[block.title])
        else:
            show(block)
    labels_form(workspace, whole.study)
    _questions(workspace, whole)
    link("Report", "Next: the report")
    show(*section_blocks(leading, Section.FINDINGS))
    show(Fold("The data, and what was left out", section_blocks(leading, Section.DATA)))

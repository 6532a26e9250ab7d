import streamlit as st

from fairaudit.core.errors import InputError
from fairaudit.core.messages import Verbatim, say
from fairaudit.dashboard import files
from fairaudit.dashboard.pay_form import pay_form
from fairaudit.dashboard.report_form import (
    TO_HAND_IN,
    TO_KEEP,
    audience_form,
    download_buttons,
    local_law_144_form,
    owbpa_form,
    report_options_form,
    script_downloads,
    show_unused_notes,
    withholding_notice,
)
from fairaudit.dashboard.shell import page, page_link, require_analysis
from fairaudit.dashboard.show import show
from fairaudit.methods.statutory.owbpa import OWBPA_LIST
from fairaudit.report.blocks import Callout, CalloutTone, Heading, footnote
from fairaudit.report.hand_in import APPENDIX, LOCAL_LAW, REPORT
from fairaudit.report.render.pdf import unprintable_sentence
from fairaudit.report.text.words import is_pay
from fairaudit.spec.handover import Section
from fairaudit.spec.question import BetterDirection

with page("Report") as workspace:
    workspace.set_focus(None)  # the report is of the whole audit
    analysis = require_analysis(workspace, covers_all_findings=True)
    for name, step in (("Periods", analysis.trend), ("Cut-offs", analysis.cutoffs)):
        try:
            step()
        except InputError as error:
            show(
                Callout(
                    CalloutTone.CAUTION,
                    say("First mend a choice on the {Verbatim} page", Verbatim=Verbatim(name)),
                    [error.words],
                )
            )
            page_link(name, f"Go to {name}")
            st.stop()
    show(Heading(say("To hand in")))
    audience_form(workspace)
    report_options_form(workspace, analysis)
    made = files.documents_for_outside_readers(workspace)
    document = made.documents[REPORT]
    download_buttons(workspace, TO_HAND_IN)
    show(withholding_notice(made, analysis))
    remarks = st.container()
    has_people, has_figures = (
        analysis.offers_report_section(Section.PEOPLE),
        analysis.offers_report_section(Section.GAPS),
    )
    if has_people and analysis.study.question.better == BetterDirection.HIGHER:
        pay_form(workspace, analysis)
    on_offer = workspace.draft.legal_setting.files
    if has_figures and not is_pay(analysis.study) and (LOCAL_LAW in on_offer or workspace.draft["local_law_144"]):
        local_law_144_form(workspace, analysis)
    if has_people and OWBPA_LIST in on_offer:
        owbpa_form(workspace, analysis)

    show(Heading(say("To keep")))
    download_buttons(workspace, TO_KEEP if has_people else TO_KEEP[1:])
    if workspace.open_audit.files and has_figures:
        script_downloads(workspace, analysis)
    if summary := document.section_blocks(Section.SUMMARY):
        show(Heading(say("How the report opens")), *map(footnote, filter(None, [document.preface_text])), *summary)
    with remarks:
        show_unused_notes(workspace, analysis)
        if (printed := made.as_pdf(APPENDIX)).unprintable_characters:
            show(
                Callout(CalloutTone.CAUTION, say("Some characters cannot be printed"), [unprintable_sentence(printed)])
            )

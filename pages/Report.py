import streamlit as st

from fairaudit.core.errors import InputError
from fairaudit.core.messages import UntranslatedText, say
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.page_frame import page_context, page_link, require_analysis
from fairaudit.dashboard.pay_form import pay_form
from fairaudit.dashboard.report_form import (
    TO_HAND_IN,
    TO_KEEP,
    download_buttons,
    layoff_age_disclosure_form,
    local_law_144_form,
    privacy_withholding_notice,
    report_audience_form,
    report_options_form,
    reproduction_script_downloads,
    show_auditor_notes_left_out_of_report,
)
from fairaudit.dashboard.show import show_blocks
from fairaudit.methods.statutory.owbpa import OWBPA_LIST
from fairaudit.report.blocks import Callout, CalloutTone, Heading, footnote
from fairaudit.report.client_documents import APPENDIX, LOCAL_LAW, REPORT
from fairaudit.report.render.pdf import unprintable_sentence
from fairaudit.report.text.phrases import is_pay
from fairaudit.spec.output_options import Section
from fairaudit.spec.question import BetterDirection

with page_context("Report") as workspace:
    workspace.select_comparison(None)  # the report is of the whole audit
    analysis = require_analysis(workspace, covers_all_findings=True)
    for name, step in (("Periods", analysis.trend), ("Cut-offs", analysis.cutoffs)):
        try:
            step()
        except InputError as error:
            show_blocks(
                Callout(
                    CalloutTone.CAUTION,
                    say("First mend a choice on the {Verbatim} page", Verbatim=UntranslatedText(name)),
                    [error.words],
                )
            )
            page_link(name, f"Go to {name}")
            st.stop()
    show_blocks(Heading(say("To hand in")))
    report_audience_form(workspace)
    report_options_form(workspace, analysis)
    made = download_contents.documents_for_outside_readers(workspace)
    document = made.documents[REPORT]
    download_buttons(workspace, TO_HAND_IN)
    show_blocks(privacy_withholding_notice(made, analysis))
    remarks = st.container()
    has_people = analysis.report_section_applies(Section.PEOPLE)
    has_figures = analysis.report_section_applies(Section.GAPS)
    if has_people and analysis.study.question.better == BetterDirection.HIGHER:
        pay_form(workspace, analysis)
    on_offer = workspace.draft.legal_setting.files
    if has_figures and not is_pay(analysis.study) and (LOCAL_LAW in on_offer or workspace.draft["local_law_144"]):
        local_law_144_form(workspace, analysis)
    if has_people and OWBPA_LIST in on_offer:
        layoff_age_disclosure_form(workspace, analysis)

    show_blocks(Heading(say("To keep")))
    download_buttons(workspace, TO_KEEP if has_people else TO_KEEP[1:])
    if workspace.open_audit.files and has_figures:
        reproduction_script_downloads(workspace, analysis)
    if summary := document.section_blocks(Section.SUMMARY):
        show_blocks(
            Heading(say("How the report opens")), *map(footnote, filter(None, [document.preface_text])), *summary
        )
    with remarks:
        show_auditor_notes_left_out_of_report(workspace, analysis)
        if (printed := made.as_pdf(APPENDIX)).unprintable_characters:
            show_blocks(
                Callout(CalloutTone.CAUTION, say("Some characters cannot be printed"), [unprintable_sentence(printed)])
            )

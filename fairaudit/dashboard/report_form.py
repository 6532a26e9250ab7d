"""The Report page's choices and downloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from fairaudit.core.messages import TranslatableText, UntranslatedText, say
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.page_frame import showing_input_errors
from fairaudit.dashboard.show import columns_in_threes, show_blocks
from fairaudit.dashboard.widgets import (
    bind_widget,
    bind_widget_to_option,
    display_name_formatter,
    download_button,
    multiselect,
    option_widget,
    optional_select,
    radio,
    text_area,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.gap.proxies import is_leave_one_out_cheap
from fairaudit.methods.statutory.owbpa import OWBPA_LIST, layoffs_by_job_title_and_age, suggest_job_title
from fairaudit.methods.statutory.sex_and_race import sex_and_race_columns
from fairaudit.report.blocks import Block, Callout, CalloutTone, Heading, Text, footnote
from fairaudit.report.client_documents import (
    ARCHIVE,
    FILES,
    LOCAL_LAW,
    PERSONAL_WORKBOOK,
    ClientDocuments,
    notice_of_people_left_out_for_privacy,
)
from fairaudit.report.contents import TITLES
from fairaudit.report.notes import notes_matched_to_results
from fairaudit.report.reproduction_script import PREPARED_TABLE_FILE, script_cannot_read_source_file
from fairaudit.report.text.phrases import people_count
from fairaudit.spec.output_options import Language, Section

# A download's label, file name, content and purpose.
DownloadOffer = tuple[str, str, Callable[[Workspace], bytes], TranslatableText]
_FORMAT_NAMES = {"pdf": "PDF", "html": "HTML", "xlsx": "Excel", "docx": "Word"}
_LANGUAGES = {
    Language.ENGLISH: "English",
    Language.GERMAN: "Deutsch",
    Language.FRENCH: "Français",
    Language.SPANISH: "Español",
}
_SECTION_BY_PAGE = {"Stages": Section.STAGES, "Periods": Section.PERIODS, "Cut-offs": Section.CUTOFFS}
_READERS = {False: "A client, a regulator or the public", True: "Only our counsel"}


def _download_offer_for_client_file(label: str, name: str, use: TranslatableText) -> DownloadOffer:
    return label, name, partial(download_contents.file_for_outside_readers, name), use


TO_HAND_IN: list[DownloadOffer] = [
    _download_offer_for_client_file(
        "All to hand in (ZIP)", ARCHIVE, say("These, and any statutory tables that you ask for below.")
    ),
    _download_offer_for_client_file(
        "Report (PDF)", "report.pdf", say("A few pages for the client. The first stands alone.")
    ),
    _download_offer_for_client_file("Report (Word)", "report.docx", say("The same, to edit before you sign.")),
    _download_offer_for_client_file(
        "Appendix (PDF)", "appendix.pdf", say("Every figure, the method and the settings, for an expert.")
    ),
    _download_offer_for_client_file(
        "Report (HTML)", "report.html", say("The report and its appendix, as one web page that opens offline.")
    ),
    _download_offer_for_client_file(
        "All tables (Excel)", "tables.xlsx", say("The appendix's tables, set up for printing.")
    ),
]
TO_KEEP: list[DownloadOffer] = [
    (
        "Case lists (Excel)",
        "cases.xlsx",
        download_contents.people_to_review_file,
        say(
            "Personal data: people by row number and ID, with their scores, their flagged groups and your notes on "
            "them."
        ),
    ),
    (
        "Nothing withheld (Excel)",
        PERSONAL_WORKBOOK,
        download_contents.personal_data_workbook_file,
        say("Personal data: every table whole and unrounded, with the scores and changes."),
    ),
    (
        "Question and settings",
        "settings.json",
        download_contents.settings_file,
        say("No rows. Load it on the Question page to repeat this audit, or to run it on a new file."),
    ),
]


def _file_name(workspace: Workspace, name: str) -> str:
    """Return a download's file name.

    A confidential copy for lawyers gets a prefix, so it is not confused with the public one.
    """
    return f"counsel-only-{name}" if workspace.draft["for_counsel"] and name in (ARCHIVE, *FILES) else name


def download_buttons(workspace: Workspace, offered: list[DownloadOffer]) -> None:
    """Draw a download button for each offered file, with a line on what the file is for."""
    for column, (label, name, content, use) in zip(columns_in_threes(len(offered)), offered, strict=True):
        with column:
            look: dict[str, Any] = {"type": "primary"} if name == ARCHIVE else {}
            download_button(workspace, label, _file_name(workspace, name), content, width="stretch", **look)
            show_blocks(Text(use, small=True))


def report_audience_form(workspace: Workspace) -> None:
    """Draw the controls for who will read the files, their language, and whether they are marked as privileged."""
    place = bind_widget_to_option(workspace, "for_counsel")
    radio("Who will read these files?", place, list(_READERS), format_func=_READERS.get, horizontal=True)
    hint = "The appendix stays in English. The translations are model-made, and have had no legal review."
    with st.columns(3)[0]:
        option_widget(workspace, "Language of the report", "language", format_func=_LANGUAGES.get, help=hint)
    option_widget(
        workspace, "Mark every page of the report as privileged", "privileged", help="Ask counsel whether it is."
    )


def privacy_withholding_notice(documents: ClientDocuments, full_analysis: Analysis) -> Block:
    """Return a notice that says which figures are hidden from the chosen readers for privacy, and how the findings
    differ.
    """
    asked = full_analysis.request.output_options
    if asked.for_counsel:
        return Callout(
            CalloutTone.CAUTION,
            say("Nothing is withheld"),
            [say("Single people may be recognised. Every page says that it is for counsel only.")],
        )
    if not asked.withholds_small_groups:
        return footnote(say("These list nobody, but withhold no figure, however few people it is about."))
    if (few := documents.analysis.suppressed_people) is None:
        return footnote(
            say(
                "These list nobody, and withhold figures about fewer than {smallest} people.",
                smallest=asked.smallest_cell,
            )
        )
    title = say(
        "These files leave out {people}, so their figures differ a little from the other pages",
        people=people_count(few.head_count),
    )
    why = say(
        "Fewer than {smallest} people share their category, or their category and their unit, period or stage. Any "
        "total with them in it would give them away. “Nothing withheld” below lists them, and a copy for counsel has "
        "everyone.",
        smallest=asked.smallest_cell,
    )
    differences = documents.sentences_on_findings_changed_by_privacy(full_analysis)
    at_a_stage = [notice_of_people_left_out_for_privacy(few)] if few.includes_sole_person_at_stage else []
    return Callout(
        CalloutTone.CAUTION if differences or at_a_stage else CalloutTone.NOTE, title, [why, *at_a_stage, *differences]
    )


def report_options_form(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the controls for the auditor's name and note, the smallest cell size, the paper and the sections."""
    stage = analysis.study_of_whole_audit.question.stage
    notes = workspace.open_audit.notes.comments_on_stage_unit_and_period(stage)
    with st.expander("Your name, your note, and what goes in"):
        left, middle, right = st.columns([2, 1, 1])
        with left:
            option_widget(workspace, "Auditor", "auditor", placeholder="Your name")
        with middle:
            hint, is_idle = "So that nobody can be recognised.", workspace.draft["for_counsel"]
            option_widget(workspace, "Withhold figures under (people)", "smallest_cell", help=hint, disabled=is_idle)
        with right:
            option_widget(workspace, "Paper", "paper")
        place = bind_widget(workspace, f"note/verdict/{stage}", notes.verdict, partial(setattr, notes, "verdict"))
        text_area("Your note on the verdict", place, help="It is printed on the first page, as you wrote it.")
        sections = analysis.request.sections
        absent = [section for page, section in _SECTION_BY_PAGE.items() if page not in workspace.view.get("pages", ())]
        sections, offered = (
            [one for one in part if one not in absent]
            for part in (sections, analysis.request.applicable_report_sections)
        )
        place = bind_widget_to_option(workspace, "sections").with_displayed_value(
            sections, lambda kept: (*kept, *absent) if kept else ()
        )
        multiselect("Sections", place, offered, format_func=display_name_formatter(TITLES))
        if analysis.report_section_applies(Section.GAPS) and not is_leave_one_out_cheap(analysis.study):
            option_widget(workspace, "Add the gap without each context variable (takes longer)", "without_each")


def show_auditor_notes_left_out_of_report(workspace: Workspace, analysis: Analysis) -> None:
    """Show the auditor's notes that the report omits, because their group is no longer flagged or the
    question changed.
    """
    notes = workspace.open_audit.notes.without_empty_comments()
    placed = {(one.stage_unit_period_key, one.label) for one in notes_matched_to_results(analysis, notes)}
    lines = [
        say("“{name}”: {note}", name=UntranslatedText(label), note=UntranslatedText(text))
        for place, comments in notes.comments.items()
        for label, text in comments.groups.items()
        if (place, label) not in placed
    ]
    if lines:
        show_blocks(
            Callout(
                CalloutTone.NOTE, say("These notes stay out of the report, as their groups are not flagged now"), lines
            )
        )
    aside = ((question, one) for question, comments in notes.put_aside.items() for one in comments.values())
    texts = ((question, text) for question, one in aside for text in (one.verdict, *one.groups.values()))
    if lines := [
        say("“{name}”: {note}", name=UntranslatedText(question), note=UntranslatedText(text))
        for question, text in texts
        if text
    ]:
        show_blocks(
            Callout(CalloutTone.NOTE, say("These notes stay out of the report, as they are on another question"), lines)
        )


def show_statutory_document(workspace: Workspace, name: str, label: str, is_published: bool = True) -> None:
    """Draw one statutory document's warnings, its download buttons and a preview of its content."""
    made = download_contents.documents_for_outside_readers(workspace)
    if made.warnings[name]:
        show_blocks(
            Callout(
                CalloutTone.CAUTION,
                say("Before you publish it") if is_published else say("For the employer"),
                made.warnings[name],
            )
        )
    with st.container(horizontal=True):
        for file in (file for file, document in FILES.items() if document == name):
            download_button(
                workspace,
                f"{label} ({_FORMAT_NAMES[file.rpartition('.')[2]]})",
                _file_name(workspace, file),
                partial(download_contents.file_for_outside_readers, file),
            )
    document = made.documents[name]
    with st.expander(f"{label}: what it says"):
        show_blocks(*map(footnote, filter(None, [document.text_on_every_page, document.preface_text])))
        show_blocks(*(block for chapter in document.chapters for block in (Heading(chapter.title), *chapter.blocks)))


def local_law_144_form(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the form for New York City's Local Law 144 summary. Nothing is computed until the user asks for it."""
    if not option_widget(workspace, "Make the summary that New York City's Local Law 144 requires", "local_law_144"):
        return
    with st.container(border=True), showing_input_errors(workspace):
        guesses = sex_and_race_columns(
            analysis.study_of_whole_audit.population, download_contents.output_options(workspace)
        )
        left, right = st.columns(2)
        with left:
            optional_select(
                "Column of sex",
                bind_widget_to_option(workspace, "sex_column").with_displayed_value(guesses[0]),
                analysis.table_columns.names,
            )
            option_widget(workspace, "Name of the tool", "tool")
            option_widget(workspace, "Date of this audit", "audit_date", placeholder="Today")
        with right:
            place = bind_widget_to_option(workspace, "race_column").with_displayed_value(guesses[1])
            optional_select("Column of race or ethnicity", place, analysis.table_columns.names)
            option_widget(workspace, "When the employer began to use the tool", "tool_date")
            hint = "Whose data it is, of when, and whether historical"
            option_widget(workspace, "Source of the data", "data_source", placeholder=hint)
        if option_widget(workspace, "Exclude categories under 2% from the impact ratios", "omit_small"):
            option_widget(workspace, "Why they are excluded", "why_omitted")
        download_contents.check_statutory_options(workspace.analysis_of_selected_comparison(), "local_law_144")
        show_statutory_document(workspace, LOCAL_LAW, "Summary")


def layoff_age_disclosure_form(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the download of the list of job titles and ages that US law (OWBPA) requires with a layoff's waivers.

    The zip archive never has this list.
    """
    use = say(
        "If people aged 40 or over are asked to waive claims, the Older Workers Benefit Protection Act has them told "
        "the job titles and ages of those selected and not. This list withholds nobody. Counsel must add the unit's "
        "description, the criteria and the time limits."
    )
    show_blocks(Heading(say("For the waivers")), Text(use, small=True))
    with showing_input_errors(workspace):
        guess = workspace.draft["job_title"] or suggest_job_title(analysis.table_columns)
        with st.columns(3)[0]:
            title = optional_select(
                "Column of job titles",
                bind_widget_to_option(workspace, "job_title").with_displayed_value(guess),
                analysis.table_columns.names,
            )
        layoffs_by_job_title_and_age(analysis.study_of_whole_audit.population, title)  # says what it lacks
        download_button(
            workspace, "Job titles and ages (CSV)", f"{OWBPA_LIST}.csv", download_contents.job_titles_and_ages_csv
        )


def reproduction_script_downloads(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the download of the script with which an expert can check the figures without FairAudit."""
    with st.expander("For an expert: check the figures without FairAudit"):
        show_blocks(
            Text(
                say(
                    "A short Python script works out the whole table's raw rates and its conventional regression "
                    "again. Put it beside your file."
                )
            )
        )
        download_button(workspace, "Script", "reproduce.py", download_contents.reproduction_script)
        if script_cannot_read_source_file(analysis.study):
            show_blocks(
                Text(say("Your files alone do not hold what was audited, so it reads this one. It has personal data."))
            )
            download_button(
                workspace,
                "The audited columns",
                PREPARED_TABLE_FILE,
                download_contents.data_file_for_reproduction_script,
            )

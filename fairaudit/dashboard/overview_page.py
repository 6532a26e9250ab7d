"""The Overview: what the audit found, or one comparison in detail. A click on a finding or a square opens it."""

import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.background_work import precompute_later_pages
from fairaudit.dashboard.context_form import buttons_to_audit_variable_as_trait, context_variables_form
from fairaudit.dashboard.data_question_forms import data_questions_form
from fairaudit.dashboard.labels_form import labels_form
from fairaudit.dashboard.page_frame import page_link
from fairaudit.dashboard.show import clickable_chart, show_block_with_button, show_blocks
from fairaudit.dashboard.stage_period_score_forms import stage_buttons
from fairaudit.dashboard.widgets import bind_widget_to_display_setting, multiselect, note_input, option_widget
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.gap.proxies import is_leave_one_out_cheap
from fairaudit.report.blocks import Block, Callout, Chart, CollapsibleSection, Heading, Text, with_user_labels
from fairaudit.report.contents import section_blocks
from fairaudit.report.notes import storage_key_for_notes
from fairaudit.report.parts.comparison_picture import comparison_picture
from fairaudit.report.parts.findings import MOST_UNITS, gap_heatmap_block, org_units_sorted_worst_first
from fairaudit.report.parts.overview import GAP_METHOD, unadjusted_statistics_blocks
from fairaudit.report.text.claims import audit_scope_text, comparability_sentence
from fairaudit.report.text.findings import result_callout
from fairaudit.report.text.names import DisplayNames
from fairaudit.spec.output_options import Section


def _open_comparison(workspace: Workspace, result: Comparison) -> None:
    workspace.select_comparison(result)
    workspace.view["clicks"] = workspace.view.get("clicks", 0) + 1  # the picture comes back with nothing selected
    st.rerun()


def _clickable_gap_heatmap(workspace: Workspace, names: DisplayNames, findings: Findings, usual: Chart) -> None:
    units, chosen = org_units_sorted_worst_first(findings), list[str]()
    if len(units) > MOST_UNITS:
        place = bind_widget_to_display_setting(workspace, "units", ())
        place = place.with_displayed_value([unit for unit in place.value if unit in units])
        chosen = multiselect(
            "Search the units", place, units, max_selections=MOST_UNITS, placeholder="The clearest gaps"
        )
    (chart,) = with_user_labels(names.study, [gap_heatmap_block(names, findings, chosen)]) if chosen else (usual,)
    assert isinstance(chart, Chart)
    if (key := clickable_chart(chart, f"{workspace.edition}/picture/{workspace.view.get('clicks')}")) is not None:
        square = findings.tested_results[key]  # one in which the others fared worse opens as their finding
        _open_comparison(workspace, next((one for one in findings if one.comparison == square.reversed()), square))


def _blocks_with_chart_first(analysis: Analysis, blocks: list[Block]) -> list[Block]:
    """Return the Overview's display blocks with a chart moved to the top: the first finding's, or else the page's own
    chart.
    """
    findings, own = analysis.findings(), next((block for block in blocks if isinstance(block, Chart)), None)
    if findings and (own is None or own.people_by_data_point):  # the grid stays where it is
        pictures = with_user_labels(
            analysis.study_of_whole_audit, comparison_picture(DisplayNames(analysis.study_of_whole_audit), findings[0])
        )
    elif own is not None:
        at = blocks.index(own)
        has_key = bool(own.people_by_data_point) and isinstance(blocks[at + 1], Text)
        pictures, blocks = blocks[at : at + 1 + has_key], [*blocks[:at], *blocks[at + 1 + has_key :]]
    else:
        return blocks
    # The pictures come after the sentence on what was examined, and after any warning that the figures may change.
    before = 2 if analysis.unanswered_data_concerns() else 1
    return [*blocks[:before], *pictures, *blocks[before:]]


def _show_verdict(workspace: Workspace, analysis: Analysis) -> None:
    names, meanwhile = DisplayNames(analysis.study_of_whole_audit), st.empty()
    has_raw_figures = analysis.comparisons.has_named_classes and analysis.report_section_applies(Section.GAPS)
    if has_raw_figures and not analysis.comparisons.memo.has("findings"):
        with meanwhile.container():
            show_blocks(
                Text(audit_scope_text(names.study, has_named_classes=True)),
                *with_user_labels(names.study, unadjusted_statistics_blocks(names.study, analysis.settings.omit_small)),
            )
    blocks = _blocks_with_chart_first(analysis, section_blocks(analysis, Section.SUMMARY))
    findings = analysis.findings()
    meanwhile.empty()
    for place, block in enumerate(blocks):
        if isinstance(block, Chart) and block.people_by_data_point:
            _clickable_gap_heatmap(workspace, names, findings, block)
        elif isinstance(block, Callout) and block.about_finding and analysis.report_section_applies(Section.GAPS):
            if show_block_with_button(block, "Look into it", key=f"finding {place}"):
                _open_comparison(workspace, block.about_finding)
        else:
            show_blocks(block)


def _show_selected_comparison(workspace: Workspace, analysis: Analysis) -> None:
    names, result = DisplayNames(analysis.study_of_whole_audit), analysis.selected_comparison_result()
    show_blocks(*with_user_labels(analysis.study_of_whole_audit, comparison_picture(names, result)))
    show_blocks(result_callout(names, result, analysis.findings().minimum_detectable_gap(result)))
    alike = (
        [Text(comparability_sentence(DisplayNames(analysis.study)), small=True)]
        if analysis.report_section_applies(Section.GAPS)
        else []
    )
    show_blocks(*alike)
    comments = workspace.open_audit.notes.comments_on_stage_unit_and_period(storage_key_for_notes(result))
    hint = "It is printed in the report, as you wrote it."
    note_input(
        workspace,
        "Your note on this comparison",
        f"group/{storage_key_for_notes(result)}",
        comments.groups,
        result.label(),
        help=hint,
    )


def _comparison_details(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the tables and charts behind a single comparison's gap."""
    if (funnel := analysis.funnel()) is not None:
        stage_buttons(workspace, funnel, only_at_fault=True)
        page_link("Stages", "See every stage")
    page_link("Groups", "Next: which groups")
    show_blocks(*section_blocks(analysis, Section.GAPS))
    if not is_leave_one_out_cheap(analysis.study):
        hint = "Refits the models once for each."
        option_widget(workspace, "Show the gap without each variable", "without_each", help=hint)
    if analysis.overview().rates:
        option_widget(workspace, "Leave categories under 2% out of the impact ratios", "omit_small")
    expert = section_blocks(analysis, Section.EXPERT)
    show_blocks(
        CollapsibleSection(say("For an expert: how firm it is, and the conventional regression"), expert), GAP_METHOD
    )


def overview_page(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the Overview page: the verdict, the open questions, and then the figures behind the verdict."""
    (_show_selected_comparison if analysis.comparison_in_focus else _show_verdict)(workspace, analysis)
    is_single_comparison = bool(
        analysis.comparison_in_focus or analysis.conclusion().main
    ) and analysis.report_section_applies(Section.GAPS)
    if analysis.comparison_in_focus is None:
        buttons_to_audit_variable_as_trait(workspace, analysis)
    labels_form(workspace, analysis.study_of_whole_audit)
    if doubts := analysis.unanswered_data_concerns():
        show_blocks(Heading(say("Is the data right?")))
        data_questions_form(workspace, analysis.study_of_whole_audit, doubts, confirm=True)
    context_variables_form(workspace, analysis, is_single_comparison)
    if is_single_comparison:
        _comparison_details(workspace, analysis)
    else:
        page_link("Report", "Next: the report")
    if analysis.comparison_in_focus is None:
        show_blocks(*section_blocks(analysis, Section.FINDINGS))
    show_blocks(CollapsibleSection(say("The data, and what was left out"), section_blocks(analysis, Section.DATA)))
    precompute_later_pages(workspace, analysis)

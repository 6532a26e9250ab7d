from functools import partial

import streamlit as st

from fairaudit.core.messages import say, say_singular_or_plural
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.page_frame import link_to_next_page, page_context, require_analysis
from fairaudit.dashboard.show import data_grid, show_blocks, table_rows_for_display
from fairaudit.dashboard.story import show_scene
from fairaudit.dashboard.widgets import (
    bind_widget_to_display_setting,
    bind_widget_to_option,
    display_name_formatter,
    download_button,
    note_input,
    option_widget,
    radio,
    required_select,
    text_input,
)
from fairaudit.report.blocks import Heading, Text, with_user_labels
from fairaudit.report.csv_lists import row_identifiers
from fairaudit.report.notes import group_label, storage_key_for_notes
from fairaudit.report.parts.groups import (
    GROUPS_METHOD,
    flagged_group_detail_blocks,
    groups_blocks,
    untested_group_blocks,
    with_note_on_overall_verdict,
)
from fairaudit.report.story.groups import rule_mining_scene
from fairaudit.report.text.phrases import COMPARISON_NAMES, COMPARISON_QUESTIONS
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.settings import CompareWith

with page_context("Groups") as workspace:
    analysis = require_analysis(workspace)
    found, controls = st.container(), st.container()
    with controls:
        chosen = bind_widget_to_option(workspace, "compare").with_displayed_value(
            next(iter(workspace.draft["compare"]), None), CompareWith
        )
        compare = radio(
            "Comparison",
            chosen,
            list(CompareWith),
            format_func=display_name_formatter(COMPARISON_NAMES),
            horizontal=True,
        )
        show_blocks(Text(COMPARISON_QUESTIONS[compare], small=True))
        with st.expander("Advanced settings"):
            support, confidence, depth, alpha = st.columns(4)
            with support:
                hint = (
                    "The least share of all people who meet a rule and were refused, "
                    "or are in the worse half of an amount."
                )
                option_widget(workspace, "Support", "support", step=0.01, help=hint)
            with confidence:
                hint = "The same, as a share of those who meet a rule."
                option_widget(workspace, "Confidence", "confidence", step=0.05, help=hint)
            with depth:
                option_widget(workspace, "Depth", "depth", help="The most context conditions in a rule.")
            with alpha:
                option_widget(workspace, "Chance of a false finding", "alpha", step=0.01, format="%g")

    findings = analysis.groups(compare)
    with found:
        show_scene(analysis, rule_mining_scene(analysis, compare))
        blocks = with_note_on_overall_verdict(
            analysis, groups_blocks(analysis.study, findings, analysis.variables_in_doubt())
        )
        show_blocks(*with_user_labels(analysis.study, blocks))
    if findings:
        show_blocks(Heading(say("Look at a group")))
        groups = {group.label: group for group in findings}
        group = groups[
            required_select("Flagged group", bind_widget_to_display_setting(workspace, "group"), list(groups))
        ]
        show_blocks(*flagged_group_detail_blocks(analysis.study, group, findings))
        hint = "It is printed in the report, as you wrote it."
        place = storage_key_for_notes(analysis.selected_comparison_result())
        label = group_label(analysis.selected_comparison_result(), group)
        notes = workspace.open_audit.notes.comments_on_stage_unit_and_period(place).groups
        note_input(workspace, "Your note on this group", f"group/{place}", notes, label, help=hint)
        rows, rules = st.tabs(["Its rows", f"The rules that it explains away ({len(group.explained_rule_rows):,})"])
        with rows:
            positions, study, memo = group.positions, analysis.study, workspace.memo
            data_grid(
                memo.get(
                    "group",
                    group,
                    lambda: table_rows_for_display(study.columns, positions, row_identifiers(study, positions)),
                )
            )
            download_button(
                workspace,
                "All its rows",
                download_contents.csv_name_for(group.label),
                partial(download_contents.rows_csv, positions),
            )
        with rules:
            data_grid(findings.rules.iloc[group.explained_rule_rows, :4])
    show_blocks(*with_user_labels(analysis.study, untested_group_blocks(analysis.study, findings)))

    with st.expander(
        ENGLISH(
            say_singular_or_plural(
                "Browse the {count} mined rule", "Browse the {count} mined rules", len(findings.rules)
            )
        )
    ):
        wanted = text_input("Only rules that mention", bind_widget_to_display_setting(workspace, "rule search"))
        mined = findings.rules
        data_grid(mined[mined["rule"].str.contains(wanted, case=False, regex=False)] if wanted else mined)
    show_blocks(GROUPS_METHOD)
    link_to_next_page(analysis, "People", "Next: which people")

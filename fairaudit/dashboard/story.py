"""The Story page, which shows one step at a time, and the scenes that open other pages."""

from typing import Literal

import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.show import show_blocks
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Chart, Heading, Text, with_user_labels
from fairaudit.report.charts.pictograms import with_large_text
from fairaudit.report.story import story_steps_for_analysis
from fairaudit.report.story.scene import Scene

_PROJECTED_TEXT = 18  # pixels, in a picture
_PROJECTED_STYLE = """
.st-key-projected .fa-text { font-size: 1.5rem; line-height: 1.35; max-width: none; }
.st-key-projected .fa-small { font-size: 1.15rem; }
.st-key-clicker { display: none; }
"""


def show_scene(analysis: Analysis, scene: Scene, is_projected: bool = False) -> None:
    """Draw a story scene's text and charts, with the user's own labels applied."""
    words, *charts = with_user_labels(analysis.study_of_whole_audit, [Text(scene.narration), *scene.charts])
    show_blocks(words)
    for column, chart in zip(st.columns(len(charts)), charts, strict=True):
        assert isinstance(chart, Chart)
        if is_projected:
            with_large_text(chart.plotly_figure(), _PROJECTED_TEXT if len(charts) == 1 else 15)
        with column:
            show_blocks(chart)


def show_story_page(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the story's current step, with Back and Next buttons. A change of comparison returns it to step 1."""
    steps = story_steps_for_analysis(analysis)
    story_key = (workspace.edition, analysis.selected_comparison_result().comparison)
    last_story_key, place = workspace.view.get("story", (story_key, 0))
    place = min(place, len(steps) - 1) if last_story_key == story_key else 0

    def go_to(step: int) -> None:
        workspace.view["story"] = story_key, step

    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar.container():
        show_blocks(
            Heading(say("{step} of {steps}: {title}", step=place + 1, steps=len(steps), title=steps[place].title))
        )
    for label, key, step in (("Back", "Left", place - 1), ("Next", "Right", place + 1)):
        look: Literal["primary", "secondary"] = "primary" if step > place else "secondary"
        is_off = step not in range(len(steps))
        bar.button(label, on_click=go_to, args=(step,), disabled=is_off, type=look, shortcut=key)
    # A presenter's clicker sends these keys. A button takes only one shortcut, so they get hidden buttons of their own.
    clicker = bar.container(key="clicker", width="content")
    for key, step in (("PageUp", place - 1), ("PageDown", place + 1)):
        clicker.button(key, on_click=go_to, args=(step,), disabled=step not in range(len(steps)), shortcut=key)
    st.html(f"<style>{_PROJECTED_STYLE}</style>")
    with st.container(key="projected"):
        show_scene(analysis, steps[place].scene(analysis), is_projected=True)

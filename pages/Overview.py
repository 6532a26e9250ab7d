from fairaudit.dashboard.overview_page import overview_page
from fairaudit.dashboard.page_frame import page_context, require_analysis, switch_to_page
from fairaudit.dashboard.show import show_block_with_button
from fairaudit.report.blocks import Text

with page_context("Overview") as workspace:
    analysis = require_analysis(workspace, covers_all_findings=True)
    hint = None if workspace.open_audit.focused_comparison else workspace.open_audit.what_to_look_for_in_sample
    if hint and show_block_with_button(Text(hint, small=True), "Tell me the story"):
        switch_to_page("Story")
    overview_page(workspace, analysis)

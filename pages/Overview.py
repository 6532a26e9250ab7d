from fairaudit.dashboard.overview_page import overview_page
from fairaudit.dashboard.shell import page, require_analysis, switch_to_page
from fairaudit.dashboard.show import button_beside
from fairaudit.report.blocks import Text

with page("Overview") as workspace:
    analysis = require_analysis(workspace, covers_all_findings=True)
    hint = None if workspace.open_audit.focused_comparison else workspace.open_audit.what_to_look_for_in_sample
    if hint and button_beside(Text(hint, small=True), "Tell me the story"):
        switch_to_page("Story")
    overview_page(workspace, analysis)

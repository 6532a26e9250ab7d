from fairaudit.dashboard.overview_page import overview_page
from fairaudit.dashboard.shell import go_to, page, require_analysis
from fairaudit.dashboard.show import button_beside
from fairaudit.report.blocks import Text

with page("Overview") as workspace:
    analysis = require_analysis(workspace, covers_all_findings=True)
    hint = None if workspace.case.focus else workspace.case.hint
    if hint and button_beside(Text(hint, small=True), "Tell me the story"):
        go_to("Story")
    overview_page(workspace, analysis)

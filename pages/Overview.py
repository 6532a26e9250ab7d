from fairaudit.dashboard.overview_page import overview_page
from fairaudit.dashboard.shell import go_to, need_question, page
from fairaudit.dashboard.show import beside
from fairaudit.report.blocks import Text

with page("Overview") as workspace:
    analysis = need_question(workspace, of_all=True)
    hint = None if workspace.case.focus else workspace.case.hint
    if hint and beside(Text(hint, small=True), "Tell me the story"):
        go_to("Story")
    overview_page(workspace, analysis)

from fairaudit.dashboard.comparison_page import comparison_page
from fairaudit.dashboard.findings_page import findings_page
from fairaudit.dashboard.shell import need_question, page
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import Text

with page("Overview") as workspace:
    analysis = need_question(workspace, of_all=True)
    if workspace.case.hint and not workspace.case.focus:
        show(Text(workspace.case.hint, small=True))
    (findings_page if analysis.whole else comparison_page)(workspace, analysis)

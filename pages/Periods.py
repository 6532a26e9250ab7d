from fairaudit.dashboard.followup_forms import period_controls
from fairaudit.dashboard.shell import need_question, page
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import Text
from fairaudit.report.parts.trend import trend_blocks

with page("Periods") as workspace:
    analysis = need_question(workspace)
    period_controls(workspace, analysis)
    if (trend := analysis.trend(workspace.followups)) is None:
        show(Text("Choose the column that tells when each decision was made."))
    else:
        show(*trend_blocks(trend))

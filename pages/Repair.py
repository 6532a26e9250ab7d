from fairaudit.dashboard.repair_form import choose_plan, exports
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import Text
from fairaudit.report.parts.repair import purpose, repair_blocks

with page("Repair") as workspace:
    analysis = need_question(workspace)
    show(Text(purpose(analysis.study)))
    result = analysis.repair_result(choose_plan(workspace, analysis))
    show(*repair_blocks(analysis.study, result))
    exports(workspace, analysis, result.repaired)
    link("Report", "Next: the report")

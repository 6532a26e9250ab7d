from fairaudit.dashboard.repair_form import choose_plan, exports
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.present.repair import PURPOSE, repair_blocks

with page("Repair", PURPOSE) as workspace:
    analysis = need_question(workspace)
    result = analysis.repair_result(choose_plan(workspace, analysis))
    show(*repair_blocks(result))
    exports(workspace, analysis, result.repaired)
    link("Report", "Next: the report")

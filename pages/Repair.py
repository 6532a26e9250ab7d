from fairaudit.dashboard.repair_form import choose_plan, exports
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.present.repair import PURPOSE, repair_blocks

with page("Repair", PURPOSE) as own:
    analysis = need_question(own)
    result = analysis.repair_result(choose_plan(own, analysis))
    show(*repair_blocks(result))
    exports(own, analysis, result.repaired)
    link("Report", "Next: the report")

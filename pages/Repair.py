from fairaudit.dashboard.repair_form import choose_plan, exports
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.present.repair import PURPOSE, repair_headline, review_blocks, trade_off_blocks

with page("Repair", PURPOSE) as own:
    analysis = need_question(own)
    plan = choose_plan(own, analysis)
    repaired = analysis.repair(plan)
    show(repair_headline(repaired))
    show(*review_blocks(plan, analysis.review(plan)), *trade_off_blocks(analysis, repaired))
    exports(own, analysis, repaired)
    link("Report", "Next: the report")

from fairaudit.dashboard.repair_form import choose_plan, exports
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.report.contents import section_blocks
from fairaudit.spec.handover import Section

with page("Repair") as workspace:
    analysis = need_question(workspace)
    choose_plan(workspace, analysis)
    analysis = workspace.current()
    show(*section_blocks(analysis, Section.REPAIR))
    exports(workspace, analysis, analysis.repair())
    link("Report", "Next: the report")

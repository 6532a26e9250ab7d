from fairaudit.core.messages import say
from fairaudit.dashboard.lab import adult_census_demo, hiring_stages_demo, planted_hiring_bias_demo
from fairaudit.dashboard.shell import page
from fairaudit.dashboard.widgets import display_setting_slot, radio

with page("Lab", say("Plant discrimination where you know the truth, and see what FairAudit finds.")) as workspace:
    experiments = {
        "Hiring: find planted groups": planted_hiring_bias_demo,
        "Adult: score people": adult_census_demo,
        "Process: find the stage and the quarter": hiring_stages_demo,
    }
    experiments[
        radio("Experiment", display_setting_slot(workspace, "lab/experiment"), list(experiments), horizontal=True)
    ](workspace)

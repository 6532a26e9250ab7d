from fairaudit.core.messages import say
from fairaudit.dashboard.lab import adult_lab, hiring_lab, process_lab
from fairaudit.dashboard.shell import page
from fairaudit.dashboard.widgets import display_setting_slot, radio

with page("Lab", say("Plant discrimination where you know the truth, and see what FairAudit finds.")) as workspace:
    experiments = {
        "Hiring: find planted groups": hiring_lab,
        "Adult: score people": adult_lab,
        "Process: find the stage and the quarter": process_lab,
    }
    experiments[
        radio("Experiment", display_setting_slot(workspace, "lab/experiment"), list(experiments), horizontal=True)
    ](workspace)

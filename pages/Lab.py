from fairaudit.core.messages import say
from fairaudit.dashboard.lab import adult_census_demo, hiring_stages_demo, planted_hiring_bias_demo
from fairaudit.dashboard.page_frame import page_context
from fairaudit.dashboard.widgets import bind_widget_to_display_setting, radio

with page_context(
    "Lab", say("Plant discrimination where you know the truth, and see what FairAudit finds.")
) as workspace:
    experiments = {
        "Hiring: find planted groups": planted_hiring_bias_demo,
        "Adult: score people": adult_census_demo,
        "Process: find the stage and the quarter": hiring_stages_demo,
    }
    experiments[
        radio(
            "Experiment",
            bind_widget_to_display_setting(workspace, "lab/experiment"),
            list(experiments),
            horizontal=True,
        )
    ](workspace)

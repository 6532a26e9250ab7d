from fairaudit.dashboard.lab import adult_lab, hiring_lab
from fairaudit.dashboard.shell import page
from fairaudit.dashboard.widgets import Form

with page("Lab", "Plant discrimination where you know the truth, and see what FairAudit finds.") as own:
    form = Form(own).part("lab")
    experiments = {"Hiring: find planted groups": hiring_lab, "Adult: score people": adult_lab}
    experiments[form.radio("Experiment", "experiment", list(experiments), horizontal=True)](own, form)

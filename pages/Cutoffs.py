from fairaudit.dashboard import files
from fairaudit.dashboard.followup_forms import score_controls
from fairaudit.dashboard.shell import need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import download
from fairaudit.report.blocks import Text
from fairaudit.report.parts.cutoffs import cutoffs_blocks

with page("Cut-offs") as workspace:
    analysis = need_question(workspace)
    score_controls(workspace, analysis)
    if (found := analysis.cutoffs(workspace.followups)) is None:
        show(Text("Choose the column that holds a test's or a model's score."))
    else:
        show(*cutoffs_blocks(found))
        if analysis.study.question.truth is None and analysis.study.question.better is None:
            show(
                Text(
                    "For accuracy, AUC and calibration, name a true outcome under “More” on the Question page.",
                    small=True,
                )
            )
        download(workspace, "Every cut-off", "cutoffs.csv", files.cutoffs)

from fairaudit.dashboard.shell import page, require_analysis
from fairaudit.dashboard.story import story

with page("Story") as workspace:
    story(workspace, require_analysis(workspace))

from fairaudit.dashboard.shell import need_question, page
from fairaudit.dashboard.story import story

with page("Story") as workspace:
    story(workspace, need_question(workspace))

from fairaudit.dashboard.page_frame import page_context, require_analysis
from fairaudit.dashboard.story import show_story_page

with page_context("Story") as workspace:
    show_story_page(workspace, require_analysis(workspace))

"""The user's own names for the classes, the outcome and the columns, right under the sentences that use them."""

from functools import partial

import streamlit as st

from fairaudit.dashboard.show import row_with, show
from fairaudit.dashboard.widgets import slot, text
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Text
from fairaudit.report.text.names import Names
from fairaudit.study.prepare import Study

_MOST_CATEGORIES, _MOST_COLUMNS = 6, 12


def _store(workspace: Workspace, key: str, typed: str) -> None:
    labels = workspace.draft["labels"] | {key: typed.strip()}
    workspace.draft.choose("labels", {name: label for name, label in labels.items() if label})


def labels_form(workspace: Workspace, study: Study) -> None:
    """Each field shows what is said without it."""
    names, question, labels = Names(study), study.question, workspace.draft["labels"]
    usual = {
        f"{trait.column.name}={label}": names.category(trait.column.name, label)
        for trait in study.population.classes.attributes
        for label in trait.labels[:_MOST_CATEGORIES]
    }
    usual |= {f"{question.outcome}={value}": names.happened().phrase for value in question.favourable[:1]}
    columns = (question.outcome, *question.sensitive, *(question.context or ())[:_MOST_COLUMNS])
    usual |= {name: names.column(name) for name in columns}
    with st.popover("Use your own words", icon=":material/edit:", key="labels"):
        show(Text("Every page, chart and file follows. For an outcome, give a word such as “approved”.", small=True))
        for key, said in usual.items():
            with row_with(Text(key.replace("=", " = ", 1))):
                place = slot(workspace, f"label/{key}", labels.get(key), partial(_store, workspace, key))
                text("Your name for it", place, label_visibility="collapsed", placeholder=said)

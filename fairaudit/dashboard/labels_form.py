"""The form for the user's own display names for the classes, the outcome and the columns."""

from functools import partial

import streamlit as st

from fairaudit.core.messages import ColumnHeading, QuotedCellValue, TranslatableText, say
from fairaudit.dashboard.show import show_block_with_column_beside, show_blocks
from fairaudit.dashboard.widgets import bind_widget, text_input
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Text, footnote
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.report.text.verbs import unfavourable_values
from fairaudit.spec.shape import TableShape
from fairaudit.study.labels import Condition
from fairaudit.study.prepare import Study

_MOST_CATEGORIES, _MOST_COLUMNS, _MOST_OUTCOMES = 6, 12, 3


def _store_label(workspace: Workspace, key: str, typed_text: str) -> None:
    labels = workspace.draft["labels"] | {key: typed_text.strip()}
    workspace.draft.choose("labels", {name: label for name, label in labels.items() if label})


def _label_field(workspace: Workspace, key: str, prompt: TranslatableText, hint: str) -> None:
    with show_block_with_column_beside(Text(prompt)):
        place = bind_widget(
            workspace, f"label/{key}", workspace.draft["labels"].get(key), partial(_store_label, workspace, key)
        )
        text_input("Your name for it", place, label_visibility="collapsed", placeholder=hint)


def _outcome_label_fields(workspace: Workspace, study: Study) -> None:
    """Draw a text field for naming each outcome value, such as “were hired”, with the current wording as its hint."""
    question, happened = study.question, DisplayNames(study).outcome_verb()
    if not question.favourable or question.stages:
        return
    for values, is_adverse in ((question.favourable, False), (unfavourable_values(study), True)):
        is_told = happened.is_adverse == is_adverse and not happened.is_quoted_value
        for value in values[:_MOST_OUTCOMES]:
            whose = Condition(ColumnHeading(question.outcome), QuotedCellValue(value))
            hint = ENGLISH(happened.phrase) if is_told and len(values) == 1 else "were …"
            _label_field(
                workspace, f"{question.outcome}={value}", say("Those with {condition} …", condition=whose), hint
            )


def labels_form(workspace: Workspace, study: Study) -> None:
    """Draw the fields in which the user gives columns and values friendlier names for the report.

    The form starts open if no verb is known for the outcome.
    """
    names, question = DisplayNames(study), study.question
    has_outcome = question.shape != TableShape.CHOSEN
    lacks_verb = has_outcome and study.outcome.measure.is_rate and names.outcome_verb().is_quoted_value
    is_wanted = workspace.view.setdefault("asks for words", lacks_verb)
    with st.expander("Use your own words", expanded=is_wanted, icon=":material/edit:"):
        show_blocks(
            footnote(
                say(
                    "Every page, chart and file follows. For the outcome, say what happened to the people on one side, "
                    "as in “were searched” or “got a loan”. If you fill in both sides, the first is used."
                )
            )
        )
        if has_outcome:
            _outcome_label_fields(workspace, study)
        for trait in study.population.classes.sensitive_attributes:
            for label in trait.labels[:_MOST_CATEGORIES]:
                column = trait.column.name
                usual = ENGLISH(names.describe_people({column: label}))
                _label_field(
                    workspace, f"{column}={label}", Condition(ColumnHeading(column), QuotedCellValue(label)), usual
                )
        for name in (
            *([question.outcome] if has_outcome else []),
            *question.sensitive,
            *(question.context or ())[:_MOST_COLUMNS],
        ):
            _label_field(workspace, name, ColumnHeading(name), ENGLISH(names.column_name(name)))

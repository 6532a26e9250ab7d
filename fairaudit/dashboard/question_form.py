"""The Question page's form, which shows the draft's options and stores the user's choices in the draft."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_CONTEXT
from fairaudit.core.messages import say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.dashboard.interpretation_form import conversion_factors_form
from fairaudit.dashboard.opening import load_settings
from fairaudit.dashboard.shape_form import population_form, table_shape_form
from fairaudit.dashboard.show import show_block_with_button, show_blocks
from fairaudit.dashboard.stages_form import stages_checkbox, stages_form, variables_known_later_form
from fairaudit.dashboard.widgets import (
    MAX_LISTED_OPTIONS,
    WidgetBinding,
    band_edges_input,
    bind_widget,
    bind_widget_to_column_option,
    bind_widget_to_option,
    display_name_formatter,
    file_uploader_cleared_after_use,
    multiselect,
    option_widget,
    optional_select,
    radio,
    text_input,
)
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.carry_over import absent_columns
from fairaudit.propose.choices import OutcomeType
from fairaudit.report.blocks import Callout, CalloutTone, Text
from fairaudit.report.parts.audit_record import bins_table, excluded_columns_table
from fairaudit.report.text.claims import as_sentence
from fairaudit.report.text.phrases import columns_in_quotes
from fairaudit.spec.question import DecisionKind, Jurisdiction, default_cutoff_direction
from fairaudit.spec.reading import ColumnKind
from fairaudit.spec.request import AuditRequest
from fairaudit.spec.shape import TableShape
from fairaudit.study.laws import legal_setting_for
from fairaudit.study.prepare import Study
from fairaudit.study.ratings import LONGEST_SCALE
from fairaudit.study.rows import years_of_dates
from fairaudit.tables.meaning.column import BLANK

_ROLES = {
    "outcome": say("The outcome"),
    "plus": say("Parts of the amount"),
    "per": say("The hours"),
    "per_else": say("The hours"),
    "amounts_in": say("The currency or pay basis"),
    "pay_basis": say("The pay basis"),
    "sensitive": say("Whom to compare"),
    "context": say("Context"),
    "where": say("The filter"),
    "by": say("The unit"),
    "truth": say("The true outcome"),
    "count": say("The count"),
    "id_column": say("The ID"),
    "cluster": say("What rows belong together by"),
    "weight": say("The weights"),
    "versions_of": say("The cases"),
    "stage_column": say("The stages"),
}
_LAWS = {Jurisdiction.US: "The United States", Jurisdiction.GB: "Great Britain", Jurisdiction.EU: "The European Union"}
_FORMS = {
    OutcomeType.AMOUNT: "An amount, such as pay",
    OutcomeType.CUTOFF: "Pass or fail, by a cut-off",
    OutcomeType.RATINGS: "Ratings on a short scale",
    OutcomeType.VALUES: "A list of outcomes",
}


def load_saved_question(workspace: Workspace, advanced_container: DeltaGenerator) -> None:
    """Draw the uploader for a settings file, and report any chosen columns that the table lacks."""
    with advanced_container.expander("Load a saved question"):
        if upload := file_uploader_cleared_after_use("A settings file from the Report page", "settings", ["json"]):
            try:
                notice = load_settings(workspace, AuditRequest.from_json(upload.content))
            except InputError as error:
                notice = Callout(CalloutTone.CAUTION, say("“{name}” was not loaded", name=upload.name), [error.words])
            workspace.view["settings"] = notice
            st.rerun()  # also after a refusal, for an empty uploader
    with st.container():
        if callout := workspace.view.pop("settings", None):
            show_blocks(callout)
        if absent := absent_columns(workspace.draft):
            _warn_of_absent_columns(workspace, absent)


def _warn_of_absent_columns(workspace: Workspace, absent: Mapping[str, Sequence[str]]) -> None:
    lines = [
        as_sentence(say("{name}: {what}", name=_ROLES[name], what=columns_in_quotes(columns)))
        for name, columns in absent.items()
    ]
    advice = say("The question below goes without them. Choose others, or add the file that has them on the Data page.")
    callout = Callout(CalloutTone.CAUTION, say("This table lacks columns that you chose earlier"), [*lines, advice])
    if show_block_with_button(callout, "Go on without them"):
        workspace.draft.apply_options({name: workspace.draft[name] for name in absent})
        st.rerun()


def question_form(workspace: Workspace, advanced_container: DeltaGenerator) -> Study:
    """Draw the controls that define the audit's question, and return the `Study` prepared for it.

    An `InputError` says what is still missing or wrong, and every choice is kept.
    """
    draft, shape = workspace.draft, table_shape_form(workspace)
    if shape == TableShape.CHOSEN:
        population_form(workspace)
        with advanced_container, st.expander("More: filter, bands, head counts"):
            _filter_controls(workspace)
            _numeric_trait_band_controls(workspace)
            option_widget(workspace, "Count column", "count", placeholder="One person per row")
        return draft.study()
    if draft.shape_problem and shape != TableShape.PEOPLE:
        return draft.study()  # which says what is wrong
    _outcome_controls(workspace, shape)
    _legal_setting_controls(workspace)
    can_be_staged = bool(draft["outcome"]) and draft.outcome_type == OutcomeType.VALUES and shape == TableShape.PEOPLE
    was_chosen = can_be_staged and (choice := draft.stored_choice("stages")) is not None and choice.value is not None
    if shown := can_be_staged and bool(draft["stages"] or was_chosen or workspace.view.get("staged")):
        with st.container():
            if stages_checkbox(workspace):
                stages_form(workspace)
    _protected_class_controls(workspace)
    with advanced_container:
        _advanced_controls(workspace, can_be_staged and not shown)
    return draft.study() if shape == TableShape.VERSIONS else _context_variable_controls(workspace, advanced_container)


def _per_column_option_binding(workspace: Workspace, name: str, offered: Sequence[str]) -> WidgetBinding:
    """Return the widget binding that chooses which columns have a value for an option that is set column by column."""
    chosen = [column for column in workspace.draft[name] if column in offered]
    return bind_widget(workspace, name, chosen, partial(workspace.draft.choose_columns, name, offered=offered))


def _amount_controls(workspace: Workspace, middle: DeltaGenerator, right: DeltaGenerator) -> None:
    with middle:
        option_widget(
            workspace, "Better for the person", "better", format_func=str.capitalize, placeholder="Higher or lower"
        )
        hint = "Percent suits pay and prices. Units suit scores, rates of interest, and amounts that are often 0."
        option_widget(workspace, "Compare in", "scale", format_func=str.capitalize, help=hint)
    with right:
        hint = "Other parts of the same amount, such as allowances. A blank counts as 0."
        option_widget(workspace, "Add these columns", "plus", help=hint, placeholder="None")
        hint = "Unless the amount is already per hour or for full time."
        option_widget(workspace, "Scale by hours or a full-time share", "per", help=hint, placeholder="None")
        if workspace.draft["per"]:
            option_widget(workspace, "Where that is blank, by", "per_else", placeholder="None")
    with middle:
        option_widget(workspace, "Currency or pay basis", "amounts_in", placeholder="All in one")
        if workspace.draft["amounts_in"]:
            option_widget(workspace, "And the pay basis, if that is apart", "pay_basis", placeholder="None")
    conversion_factors_form(workspace)


def _outcome_controls(workspace: Workspace, shape: TableShape) -> None:
    draft = workspace.draft
    left, middle, right = st.columns(3)
    with left:
        is_settled = shape not in (TableShape.PEOPLE, TableShape.VERSIONS)  # by the shape's own controls
        if (name := option_widget(workspace, "Look at the outcome", "outcome", disabled=is_settled)) is None:
            return
        if draft.columns[name].is_ordered and len(draft.columns[name].numbers) > 2 and not is_settled:
            is_short = len(draft.columns[name].numbers) <= LONGEST_SCALE
            forms = [form for form in OutcomeType if is_short or form != OutcomeType.RATINGS]
            radio(
                "Take it as",
                bind_widget(workspace, "form", draft.outcome_type, draft.choose_outcome_type),
                forms,
                format_func=_FORMS.get,
            )
    if draft.outcome_type == OutcomeType.RATINGS or shape == TableShape.MEANS:
        with middle:
            way = "better" if shape == TableShape.MEANS else "ratings"
            option_widget(
                workspace, "Better for the person", way, format_func=str.capitalize, placeholder="Higher or lower"
            )
        return
    if draft.outcome_type == OutcomeType.AMOUNT:
        _amount_controls(workspace, middle, right)
        return
    with middle:
        if draft.outcome_type == OutcomeType.CUTOFF:
            typed = bind_widget_to_option(workspace, "cutoff").with_displayed_value(
                draft["cutoff"], lambda cutoff: cutoff.strip() or None
            )
            cutoff = text_input("Cut-off: a number, or “median”", typed)
            option_widget(
                workspace, "Favourable when the value is", "direction", placeholder=default_cutoff_direction(cutoff)
            )
        else:
            empty = "Any date" if draft.columns[name].kind == ColumnKind.DATE and draft["stages"] else None
            option_widget(workspace, "which is favourable when it is", "favourable", placeholder=empty)
    with right:
        if draft.outcome_type == OutcomeType.VALUES and not (draft["favourable"] or draft["stages"]):
            _unfavourable_value_select(workspace, name)
            return
        hint = "Such as withdrawn or pending. Other values count as unfavourable."
        most = dict.fromkeys(draft.decision_columns, 20) | {name: MAX_LISTED_OPTIONS}
        offered = [value for column in most for value in draft.columns[column].commonest_values(most[column])]
        multiselect(
            "leaving out", bind_widget_to_option(workspace, "leave_out"), offered, help=hint, placeholder="None"
        )
        if (draft.columns[name].codes < 0).any():
            option_widget(workspace, "A blank means unfavourable", "blank_unfavourable")


def _legal_setting_controls(workspace: Workspace) -> None:
    left, middle, _ = st.columns(3)
    with left:
        kinds = {kind: legal_setting_for(kind, None).kind_name for kind in DecisionKind}
        option_widget(workspace, "Kind of decision", "decision", format_func=display_name_formatter(kinds))
    with middle:
        hint = "It sets the traits, the rule for age, and what is cited."
        option_widget(
            workspace, "Under the law of", "law", format_func=_LAWS.get, help=hint, placeholder="None is assumed"
        )


def _protected_class_controls(workspace: Workspace) -> None:
    draft = workspace.draft
    left, middle, right, last = st.columns([3, 2, 2, 2])
    with left:
        if not option_widget(workspace, "Compare people by", "sensitive"):
            return
    classes = draft.classes()
    categories = workspace.memo.get("categories", classes, lambda: [one.label for one in classes.categories()])
    with middle:
        hint = "Those who may have been treated worse."
        empty = "Everyone else" if draft.has_named_classes else "Each category"
        multiselect("setting", bind_widget_to_option(workspace, "protected"), categories, help=hint, placeholder=empty)
    with right:
        hint = "Those they are compared with. Name neither class to audit every trait."
        multiselect("against", bind_widget_to_option(workspace, "reference"), categories, help=hint, placeholder=empty)
    with last:
        option_widget(workspace, "over all and in each", "by", placeholder="Such as department")


def _numeric_trait_band_controls(workspace: Workspace) -> None:
    draft = workspace.draft
    for name, starts in draft.band_lower_edges().items():
        show_blocks(Text(say("Bands of “{name}”:", name=name), small=True))
        hint = "40 gives “under 40” and “40 and over”. For more bands: 30; 40; 50."
        band_edges_input(
            "Cut-off",
            bind_widget(workspace, f"bands/{name}", starts, partial(draft.choose_bands, name)),
            help=hint,
        )
    held = [
        (name, value)
        for name in draft["sensitive"]
        for value in draft.columns[name].commonest_values(MAX_LISTED_OPTIONS)
    ]
    traits_with = Counter(normalise_text(value) for _, value in held)
    offered = [f"{name}={value}" if traits_with[normalise_text(value)] > 1 else value for name, value in held]
    multiselect("Values that mean unknown", bind_widget_to_option(workspace, "unknown"), offered, placeholder="None")


def _unfavourable_value_select(workspace: Workspace, name: str) -> None:
    """Draw a list in which to pick the unfavourable outcome value, instead of picking the favourable ones."""
    values = workspace.draft.columns[name].commonest_values(MAX_LISTED_OPTIONS)

    def store(bad: str | None) -> None:
        apart = {bad, *workspace.draft["leave_out"]}
        workspace.draft.choose("favourable", [value for value in values if bad and value not in apart])

    place = bind_widget(workspace, "unfavourable", None, store)
    optional_select("or else the bad outcome is", place, values, placeholder="Such as denied")


def _filter_controls(workspace: Workspace) -> None:
    draft = workspace.draft
    place = _per_column_option_binding(workspace, "where", draft.columns.names)
    for name in multiselect("Keep only some rows, by", place, draft.columns.names, placeholder="All rows"):
        show_blocks(Text(say("Values of “{name}”:", name=name), small=True))
        column = draft.columns[name]
        offered = [str(year) for year in np.unique(years_of_dates(column))] if column.kind == ColumnKind.DATE else []
        if (column.codes < 0).any():
            offered.append(BLANK)
        chosen = (
            draft["where"][name]
            if column.kind == ColumnKind.DATE
            else draft.values_as_spelt_in_column(name, draft["where"][name])
        )
        offered += column.commonest_values(MAX_LISTED_OPTIONS)
        multiselect("Values to keep", bind_widget_to_column_option(workspace, "where", name, chosen), offered)


def _advanced_controls(workspace: Workspace, offer_stages: bool) -> None:
    with st.expander("More: filter, bands, true outcome, counts, IDs"):
        left, middle, right = st.columns(3)
        with left:
            _filter_controls(workspace)
            _numeric_trait_band_controls(workspace)
        with middle:
            hint = "What really happened later, such as whether the loan was repaid."
            is_decision = workspace.draft.outcome_type != OutcomeType.AMOUNT
            if is_decision and option_widget(workspace, "True outcome column", "truth", help=hint, placeholder="None"):
                option_widget(workspace, "Favourable true outcomes", "truth_favourable")
            hint = "A column of dates, or of rounds or seasons. The Periods page compares them."
            option_widget(workspace, "Periods from", "period", help=hint, placeholder="Worked out from the table")
            if offer_stages:
                stages_checkbox(workspace)
        with right:
            hint = "For a table in which each row stands for several people."
            option_widget(workspace, "Count column", "count", help=hint, placeholder="One person per row")
            option_widget(workspace, "ID column", "id_column", placeholder="None")
            hint = (
                "Such as an applicant who applied several times, or a team. An ID that repeats needs no second mention."
            )
            option_widget(
                workspace, "Rows belong together by", "cluster", help=hint, placeholder="Worked out from the table"
            )
            hint = "For a survey or a sample in which some people were likelier to be drawn."
            option_widget(workspace, "Sampling weights", "weight", help=hint, placeholder="None")


def _context_variable_controls(workspace: Workspace, advanced_container: DeltaGenerator) -> Study:
    draft = workspace.draft
    advice = "Keep only what was known before the decision. Too much context explains real discrimination away."
    population = draft.population()  # what is wrong with it is about the steps above
    if population.columns_beyond_context_limit:
        show_blocks(
            Text(
                say(
                    "{count} columns are suitable. Those that bear most on the outcome are listed first. Choose at "
                    "most {most}.",
                    count=len(draft.columns_suitable_as_context()),
                    most=MAX_CONTEXT,
                )
            )
        )
    offered = [
        *population.default_context,
        *population.columns_beyond_context_limit,
        *population.candidate_context_columns,
    ]
    place, empty = bind_widget_to_option(workspace, "context"), "Nothing: compare the raw rates"
    chosen = multiselect("among people who are alike in", place, offered, placeholder=empty, help=advice)
    if population.stage_progress is not None:
        variables_known_later_form(workspace, population)
    with advanced_container.expander("Columns that were left out, and bins"):
        if left_out := {
            name: why for name, why in population.reasons_for_excluding_columns.items() if name not in chosen
        }:
            show_blocks(excluded_columns_table(left_out))
        table = st.container()
        binned = [name for name in dict.fromkeys([*chosen, draft["by"]]) if name and draft.columns[name].is_ordered]
        place = _per_column_option_binding(workspace, "bins", binned)
        for name in multiselect("Set the bins yourself for", place, binned, placeholder="None"):
            show_blocks(Text(say("Bins of “{name}”:", name=name), small=True))
            starts = bind_widget_to_column_option(workspace, "bins", name, draft["bins"][name])
            band_edges_input("Where bins start", starts, placeholder="For example 30; 40; 50")
    study = draft.study()
    with table:
        show_blocks(*filter(None, [bins_table(study)]))
    return study

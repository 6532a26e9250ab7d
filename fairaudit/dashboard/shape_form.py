"""The form for the table's shape (what each row stands for), and for the options that only one shape has."""

from functools import partial

import streamlit as st

from fairaudit.core.messages import in_quotes, say, say_singular_or_plural
from fairaudit.dashboard.show import show_block_with_button, show_block_with_column_beside, show_blocks
from fairaudit.dashboard.widgets import (
    MAX_LISTED_OPTIONS,
    bind_widget,
    bind_widget_to_display_setting,
    bind_widget_to_option,
    file_uploader_cleared_after_use,
    option_widget,
    optional_select,
    required_select,
    text_input,
)
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.shapes.population_file import read_population_shares
from fairaudit.propose.shapes.wide import unpivot_to_a_row_per_group
from fairaudit.report.blocks import Text, footnote
from fairaudit.spec.shape import TableShape, table_shape_implied_by
from fairaudit.study.population_shares import split_population_share_key
from fairaudit.tables.meaning.columns import Columns

_SHAPE_LABELS = {
    TableShape.PEOPLE: "A person, or one decision",
    TableShape.TOTALS: "A group, with its totals",
    TableShape.MEANS: "A group, with its average",
    TableShape.CHOSEN: "Only those who were chosen",
    TableShape.VERSIONS: "One version of a case",
    TableShape.TIMES: "A person, with a time of waiting",
}
_MOST_CATEGORIES, _EVERYWHERE = 20, "(everywhere)"


def table_shape_of(workspace: Workspace) -> TableShape:
    """Return what the table's rows are (people, totals, means and so on): as the user chose, or else as detected."""
    draft = workspace.draft
    return (
        table_shape_implied_by({name: draft[name] for name in ("shape", "within", "versions_of")}) or TableShape.PEOPLE
    )


def _source_column_select(workspace: Workspace, label: str, name: str, as_written: Columns) -> None:
    """Draw a list of the file's original columns, which the reshaped table may no longer have."""
    draft = workspace.draft
    shown = draft.options_implied_by_reshaping.get(name) or draft.table_reshaping_options.get(name)
    optional_select(
        label, bind_widget(workspace, f"written/{name}", shown, partial(draft.choose, name)), as_written.names
    )


def _totals_controls(workspace: Workspace, as_written: Columns) -> None:
    left, middle, right = st.columns(3, vertical_alignment="bottom")
    with left:
        _source_column_select(workspace, "Those who got it", "outcome", as_written)
    with middle:
        _source_column_select(workspace, "Out of", "out_of", as_written)
    with right:
        if workspace.draft["out_of"]:
            option_widget(workspace, "The first is a percentage", "in_percent")
        else:
            _source_column_select(workspace, "Or else the others are in", "rest", as_written)


def _means_controls(workspace: Workspace, as_written: Columns) -> None:
    labels = {"outcome": "Average", "count": "Head count", "spread": "Standard deviation, if there is one"}
    for column, (name, label) in zip(st.columns(3), labels.items(), strict=True):
        with column:
            _source_column_select(workspace, label, name, as_written)


def _waiting_time_controls(workspace: Workspace, as_written: Columns) -> None:
    left, middle, right = st.columns(3)
    with left:
        _source_column_select(workspace, "Time of waiting", "outcome", as_written)
    with middle:
        option_widget(workspace, "Within", "within", help="In the same units as the wait.", step=1.0, format="%g")
    with right:
        _source_column_select(workspace, "Start date or length of service", "since", as_written)


def _store_population_share(workspace: Workspace, key: str, typed_text: str) -> None:
    shares = workspace.draft["population"] | {key: typed_text.strip()}
    workspace.draft.choose("population", {key: share for key, share in shares.items() if share})


def _population_share_fields(workspace: Workspace, trait: str, unit: str | None) -> None:
    """Draw a field for each category's share of the population, overall or in one unit."""
    draft, bands = workspace.draft, workspace.draft.band_labels(trait)
    typed = [split_population_share_key(key)[1] for key in draft["population"]]
    absent = text_input(
        "A category of which nobody was chosen",
        bind_widget_to_display_setting(workspace, "absent category"),
        placeholder="None",
    )
    for category in dict.fromkeys(
        filter(None, [*(bands or draft.columns[trait].commonest_values(_MOST_CATEGORIES)), *typed, absent])
    ):
        key = category if unit is None else f"{unit}={category}"
        with show_block_with_column_beside(Text(in_quotes(category))):
            place = bind_widget(
                workspace,
                f"share/{key}",
                draft["population"].get(key),
                partial(_store_population_share, workspace, key),
            )
            text_input("Share", place, label_visibility="collapsed", placeholder="Its share, such as 15.4%")


def population_form(workspace: Workspace) -> None:
    """Draw the controls for comparing selected people with an outside population: the trait, the shares and their
    source.
    """
    draft, unit = workspace.draft, None
    left, middle, right = st.columns(3)
    with left:
        place = bind_widget_to_option(workspace, "sensitive").with_displayed_value(next(iter(draft["sensitive"]), None))
        trait = optional_select("Compare people by", place, draft.columns.names)
    with middle:
        by = option_widget(workspace, "over all and in each", "by", placeholder="Such as job group")
    with right:
        if by:
            offered = [_EVERYWHERE, *draft.columns[by].commonest_values(MAX_LISTED_OPTIONS)]
            first = next((split_population_share_key(key)[0] for key in draft["population"]), None)
            shown = required_select(
                "Shares shown", bind_widget_to_display_setting(workspace, "shares of", first), offered
            )
            unit = None if shown == _EVERYWHERE else shown
    show_blocks(
        footnote(say("Give the shares of those who could have been chosen. Categories left empty make up the rest."))
    )
    if trait:
        _population_share_fields(workspace, trait, unit)
    option_widget(
        workspace,
        "Where the shares are from",
        "population_source",
        placeholder="Such as a census, with its year and area",
    )
    given = say_singular_or_plural("{count} share is given.", "{count} shares are given.", len(draft["population"]))
    if draft["population"] and show_block_with_button(footnote(given), "Clear the shares"):
        draft.choose("population", {})
        st.rerun()
    with st.expander("Or upload the shares"):
        if upload := file_uploader_cleared_after_use(
            "A unit if you like, a category and its share", "shares", ["csv", "xlsx"]
        ):
            draft.choose("population", read_population_shares(Columns(upload.read())))
            st.rerun()


def _choose_table_shape(workspace: Workspace, shape: TableShape) -> None:
    """Store the user's choice of what the table's rows are, and drop the options that only the old choice needed."""
    for name in workspace.draft.options_implied_by_reshaping:
        workspace.draft.choices.choices_by_option.pop(name, None)
    workspace.draft.choose("shape", shape)


def table_shape_form(workspace: Workspace) -> TableShape:
    """Draw the controls for what the table's rows are (people, totals, means and so on), and return the choice."""
    written, shape = workspace.written, table_shape_of(workspace)
    assert written is not None
    left, middle, _ = st.columns(3)
    with left:
        place = bind_widget(workspace, "shape", shape, partial(_choose_table_shape, workspace))
        required_select("Each row of the table is", place, list(TableShape), format_func=_SHAPE_LABELS.get)
    with st.container():
        match shape:
            case TableShape.TOTALS:
                _totals_controls(workspace, unpivot_to_a_row_per_group(written))
            case TableShape.MEANS:
                _means_controls(workspace, unpivot_to_a_row_per_group(written))
            case TableShape.TIMES:
                _waiting_time_controls(workspace, written)
            case TableShape.VERSIONS:
                with middle:
                    option_widget(workspace, "Column of cases", "versions_of")
    return shape

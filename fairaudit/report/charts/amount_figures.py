"""The charts that apply only where the outcome is an amount, such as pay."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.arrays import Floats, sample_indices
from fairaudit.core.messages import (
    TextRenderer,
    TranslatableText,
    UntranslatedText,
    capitalised,
    column_value_as_message_part,
    say,
)
from fairaudit.methods.groups.results import Group
from fairaudit.methods.raw.histogram import Histogram, heights_with_bars_merged
from fairaudit.methods.repair.result import RaiseCost
from fairaudit.report.charts.figures import (
    DASHED,
    GREY,
    MOST_BARS,
    PURPLE,
    REFERENCE,
    SIDE_COLOURS,
    add_dashed_line,
    add_dots,
    add_waterfall_bars,
    class_legend_names,
    escape_for_plotly,
    gap_axis,
    gap_display_scale_factor,
    waterfall_bar_labels,
    with_common_layout,
    with_labelled_rows,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FormattedNumber, gap_units
from fairaudit.report.text.phrases import amount_definition
from fairaudit.study.outcome_scale import OutcomeScale

MOST_DOTS = 2_500  # of each class


def distributions_chart(
    histogram: Histogram, names: DisplayNames, render_text: TextRenderer, merged_bar_ends: Sequence[int]
) -> go.Figure:
    """Return a step histogram of each class's amounts.

    Bars are merged for privacy, in runs that end at the indices in `merged_bar_ends`.
    """
    measure, figure = names.study.outcome.measure, go.Figure()
    centres = (measure.display_factor * (histogram.edges[1:] + histogram.edges[:-1]) / 2).tolist()
    for (side, name), counts in zip(class_legend_names(names, render_text).items(), histogram.counts.T, strict=True):
        heights = (100 * heights_with_bars_merged(counts, merged_bar_ends) / counts.sum()).round(1)
        line = {"color": SIDE_COLOURS[side], "shape": "hvh", "width": 2}
        figure.add_scatter(x=centres, y=heights.tolist(), name=name, mode="lines", line=line)
    xaxis = {"title": escape_for_plotly(render_text(amount_definition(names.study.population)), 90)}
    yaxis = {"title": render_text(say("Share of the class (%)")), "rangemode": "tozero"}
    return with_common_layout(figure, 300, xaxis=xaxis, yaxis=yaxis, hovermode="x unified")


def decomposition_chart(
    measure: OutcomeScale, steps: Sequence[tuple[TranslatableText, FormattedNumber]], render_text: TextRenderer
) -> go.Figure:
    """Return a waterfall chart that leads from the raw gap, through each variable's part, to the like-for-like gap."""
    figure = go.Figure()
    add_waterfall_bars(figure, gap_display_scale_factor(measure) * np.array([size.value for _, size in steps]))
    figure.add_vline(0, line={"color": REFERENCE, "width": 2})
    return with_labelled_rows(
        figure, waterfall_bar_labels(steps, render_text), gap_axis(measure, render_text), per_row=30
    ).update_layout(margin_t=10)


def group_gaps_chart(render_text: TextRenderer, groups: Sequence[Group]) -> go.Figure:
    """Return a chart of each flagged group's gap with its interval."""
    figure, groups, measure = go.Figure(), groups[:MOST_BARS], groups[0].measure
    estimates = gap_display_scale_factor(measure) * np.array([[g.gap, g.low, g.high] for g in groups])
    add_dots(figure, range(len(groups)), estimates, hoverinfo="skip")
    figure.add_vline(0, line={"color": REFERENCE, "width": 2})
    labels = [render_text(column_value_as_message_part(group.label)) for group in groups]
    return with_labelled_rows(figure, labels, gap_axis(measure, render_text, with_interval=True), per_row=56)


def actual_vs_expected_scatter_plot(
    names: DisplayNames, actual: Floats, expected_values: Floats, render_text: TextRenderer
) -> go.Figure:
    """Return a scatter plot of each person's amount against the amount expected for a comparable reference person."""
    study, figure = names.study, go.Figure()
    factor, rows = study.outcome.measure.display_factor, study.columns.dataset.row_numbers[study.positions]
    hover = say(
        "row {row}: {amount}, expected {expected}",
        row=UntranslatedText("%{customdata}"),
        amount=UntranslatedText("%{y:,.5~r}"),
        expected=UntranslatedText("%{x:,.5~r}"),
    )
    for side, among in (("reference", ~study.protected), ("protected", study.protected)):
        some = np.flatnonzero(among)[sample_indices(int(among.sum()), MOST_DOTS, 0)]
        figure.add_scatter(
            x=(factor * expected_values[some]).tolist(),
            y=(factor * actual[some]).tolist(),
            customdata=[int(rows[place]) for place in some],
            name=class_legend_names(names, render_text)[side],
            mode="markers",
            marker={"color": SIDE_COLOURS[side], "size": 5, "opacity": 0.55},
            hovertemplate=f"{render_text(hover)}<extra></extra>",
        )
    ends = [factor * expected_values.min(), factor * expected_values.max()]
    figure.add_scatter(x=ends, y=ends, mode="lines", line=DASHED, name=render_text(say("As expected")))
    across = render_text(say("Expected for a comparable reference person"))
    return with_common_layout(figure, 440, xaxis_title=across, yaxis_title=render_text(say("Actual")))


def cost_curve_chart(
    measure: OutcomeScale, cost: float, render_text: TextRenderer, cost_curve: Sequence[RaiseCost]
) -> go.Figure:
    """Return a chart of the remaining gap against the cost of the raises, with a line at the chosen `cost`."""
    costs = [measure.display_factor * one.cost for one in cost_curve]
    gaps = [gap_display_scale_factor(measure) * one.gap for one in cost_curve]
    figure = go.Figure(go.Scatter(x=costs, y=gaps, name=render_text(say("Remaining gap")), line_color=PURPLE))
    figure.add_hline(0, line={"color": GREY, "width": 1})
    add_dashed_line(figure, render_text(say("This remedy")), measure.display_factor * cost)
    up = render_text(capitalised(say("gap in {units}", units=gap_units(measure))))
    return with_common_layout(figure, 320, xaxis_title=render_text(say("Cost")), yaxis_title=up)

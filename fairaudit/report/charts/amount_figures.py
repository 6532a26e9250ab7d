"""The charts that only an amount has."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.arrays import Bools, Floats, Ints, sample
from fairaudit.methods.groups.results import Group
from fairaudit.methods.raw.histogram import Histogram, merged_bars
from fairaudit.methods.repair.result import Price
from fairaudit.report.charts.figures import (
    GREY,
    MOST_BARS,
    PROTECTED,
    PURPLE,
    REFERENCE,
    add_dashed_line,
    add_dots,
    add_steps,
    gap_axis,
    literal,
    plotted,
    row_chart,
    styled,
)
from fairaudit.report.text.numbers import gap_figure, gap_units
from fairaudit.study.measure import Measure

MOST_DOTS = 2_500  # of each class
_CLASSES = (("Protected class", PROTECTED), ("Reference class", REFERENCE))


def distributions(histogram: Histogram, measure: Measure, name: str, ends: Sequence[int]) -> go.Figure:
    """With steps after the bars `ends` alone."""
    centres, figure = (measure.shown * (histogram.edges[1:] + histogram.edges[:-1]) / 2).tolist(), go.Figure()
    for (side, colour), counts in zip(_CLASSES, histogram.counts.T, strict=True):
        heights = (100 * merged_bars(counts, ends) / counts.sum()).round(1)
        line = {"color": colour, "shape": "hvh", "width": 2}
        figure.add_scatter(x=centres, y=heights.tolist(), name=side, mode="lines", line=line)
    yaxis = {"title": "Share of the class (%)", "rangemode": "tozero"}
    return styled(figure, 300, xaxis={"title": literal(name, 90)}, yaxis=yaxis, hovermode="x unified")


def explained(measure: Measure, steps: Sequence[tuple[str, float]]) -> go.Figure:
    """The first and the last are whole gaps, and those between lead from one to the other."""
    figure = go.Figure()
    add_steps(figure, plotted(measure) * np.array([size for _, size in steps]))
    figure.add_vline(0, line={"color": REFERENCE, "width": 2})
    labels = [f"{label}: {gap_figure(measure, size)}" for label, size in steps]
    return row_chart(figure, labels, gap_axis(measure), per_row=30).update_layout(margin_t=10)


def group_gaps(groups: Sequence[Group]) -> go.Figure:
    figure, groups, measure = go.Figure(), groups[:MOST_BARS], groups[0].measure
    estimates = plotted(measure) * np.array([[g.gap, g.low, g.high] for g in groups])
    add_dots(figure, range(len(groups)), estimates, hoverinfo="skip")
    figure.add_vline(0, line={"color": REFERENCE, "width": 2})
    return row_chart(figure, [group.label for group in groups], gap_axis(measure, ", with its interval"), per_row=56)


def actual_against_expected(
    measure: Measure, actual: Floats, expected: Floats, protected: Bools, rows: Ints
) -> go.Figure:
    """A dot is a person, so this is never handed in."""
    figure, factor = go.Figure(), measure.shown
    for (side, colour), among in reversed(list(zip(_CLASSES, (protected, ~protected), strict=True))):
        some = np.flatnonzero(among)[sample(int(among.sum()), MOST_DOTS, 0)]
        figure.add_scatter(
            x=(factor * expected[some]).tolist(),
            y=(factor * actual[some]).tolist(),
            customdata=[int(rows[place]) for place in some],
            name=side,
            mode="markers",
            marker={"color": colour, "size": 5, "opacity": 0.55},
            hovertemplate="row %{customdata}: %{y:,.5~r}, expected %{x:,.5~r}<extra></extra>",
        )
    ends = [factor * expected.min(), factor * expected.max()]
    figure.add_scatter(x=ends, y=ends, mode="lines", line={"color": GREY, "dash": "dash"}, name="As expected")
    return styled(figure, 440, xaxis_title="Expected for a comparable reference person", yaxis_title="Actual")


def prices_chart(measure: Measure, prices: Sequence[Price], cost: float) -> go.Figure:
    costs, gaps = [measure.shown * one.cost for one in prices], [plotted(measure) * one.gap for one in prices]
    figure = go.Figure(go.Scatter(x=costs, y=gaps, name="Remaining gap", line_color=PURPLE))
    figure.add_hline(0, line={"color": GREY, "width": 1})
    add_dashed_line(figure, "This remedy", measure.shown * cost)
    return styled(figure, 320, xaxis_title="Cost", yaxis_title=f"Gap in {gap_units(measure)}")

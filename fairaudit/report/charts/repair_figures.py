"""The charts of a repair's proof, and of the search for another rule."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from fairaudit.report.charts.figures import GREEN, GREY, PROTECTED, literal, styled, two_sides_chart, whiskers


def passed_chart(lines: Sequence[tuple[str, float, float]]) -> go.Figure:
    """Each line has a category, and the share whom a model passes before and after."""
    levels = {name: (100 * old, 100 * new) for name, old, new in lines}
    sides = ("From the old table", "From the repaired table")
    return two_sides_chart(levels, sides, "Passed by a model that learnt from the table (%)", (GREY, GREEN))


def alternatives_chart(table: pd.DataFrame, labels: Sequence[str]) -> go.Figure:
    """Further right is more even, and higher is more accurate."""
    figure, table = go.Figure(), table.assign(label=list(map(literal, labels)))
    others = ~table["better"] & (table.index > 0)
    kinds = {
        "Other rules": (others, GREY),
        "Beats today's": (table["better"], GREEN),
        "Today": (table.index == 0, PROTECTED),
    }
    for name, (among, colour) in kinds.items():
        if len(some := table[among]):
            figure.add_scatter(
                x=some["ratio"].tolist(),
                y=(100 * some["accuracy"]).tolist(),
                name=name,
                mode="markers",
                marker={"color": colour, "size": 10},
                error_x=whiskers(some["ratio"], some["ratio_low"], some["ratio_high"], colour),
                hovertext=some["label"].tolist(),
                hoverinfo="text",
            )
    figure.add_vline(0.8, line={"color": GREY, "dash": "dash"})
    across = "Lowest impact ratio, with 95% interval · the dashed line is four fifths"
    return styled(figure, 360, xaxis_title=across, yaxis_title="Accuracy (%)")

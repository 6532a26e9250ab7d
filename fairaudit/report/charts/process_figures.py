"""The charts of stages and cut-offs."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Stage
from fairaudit.methods.process.validity import Band
from fairaudit.methods.raw.histogram import merged_bars
from fairaudit.report.charts.figures import (
    GREEN,
    GREY,
    PROTECTED,
    PURPLE,
    SIDE_COLOURS,
    SIDE_NAMES,
    add_dashed_line,
    literal,
    row_chart,
    styled,
)

_CURVES = {
    "impact_ratio": ("Impact ratio", PROTECTED, 2.5),
    "accuracy": ("Accuracy", PURPLE, 2.5),
    "rate": ("Share who pass", GREY, 1),
}
_MARKS = {"today": ("Today", "#555555", "circle"), "nearest": ("Nearest that passes", GREEN, "diamond")}


def funnel_chart(stages: Sequence[Stage]) -> go.Figure:
    figure = go.Figure()
    for side, offset in (("protected", -0.2), ("reference", 0.2)):
        people = [getattr(stage, side) for stage in stages]
        figure.add_bar(
            x=[100 * count / people[0] for count in people],
            y=[row + offset for row in range(len(stages))],
            width=0.38,
            orientation="h",
            name=SIDE_NAMES[side],
            marker_color=SIDE_COLOURS[side],
            text=[f"{count / people[0]:.1%}" for count in people],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
    axis = {"title": "Share of each class that got so far (%)", "range": [0, 108]}
    return row_chart(figure.update_layout(barmode="overlay"), [stage.name for stage in stages], axis, per_row=52)


def cutoffs_chart(found: Cutoffs, lines: Sequence[int]) -> go.Figure:
    """Through some `lines` of the table of cut-offs."""
    some, figure, factor = found.table.loc[list(lines)], go.Figure(), 100 if found.column.percent else 1
    for column, (name, colour, width) in _CURVES.items():
        if column in some:
            x, y = (factor * some["cutoff"]).tolist(), some[column].round(4).tolist()
            figure.add_scatter(x=x, y=y, name=name, mode="lines", line={"color": colour, "width": width})
    add_dashed_line(figure, "Four fifths", 0.8, upright=False)
    for mark, (name, colour, symbol) in _MARKS.items():
        if (line := found.line(mark)) is not None and line.name in lines and (mark == "today" or not line["today"]):
            at, marker = factor * float(line["cutoff"]), {"color": colour, "size": 12, "symbol": symbol}
            figure.add_vline(at, line={"color": colour, "width": 1})
            figure.add_scatter(x=[at], y=[float(line["impact_ratio"])], name=name, mode="markers", marker=marker)
    xaxis = {"title": literal(f"Cut-off: {found.column.name} {found.direction}", 80), "zeroline": False}
    yaxis = {"title": "Ratio or share", "rangemode": "tozero"}
    return styled(figure, 380, xaxis=xaxis, yaxis=yaxis, hovermode="x unified")


def distribution_chart(found: Cutoffs, ends: Sequence[int]) -> go.Figure:
    """The score in each class, with steps after the bars `ends` alone."""
    validity, figure = found.validity, go.Figure()
    edges = validity.histogram.edges * (100 if found.column.percent else 1)
    single = edges[1] - edges[0] == 1 and not np.any(found.column.numbers % 1)
    centres = (edges[:-1] if single else (edges[1:] + edges[:-1]) / 2).round(9).tolist()
    for side, counts in zip(SIDE_NAMES, validity.histogram.counts.T, strict=True):
        shares = 100 * merged_bars(counts, ends) / getattr(validity, side).people
        line = {"color": SIDE_COLOURS[side], "shape": "hvh"}
        figure.add_scatter(x=centres, y=shares.round(2).tolist(), name=SIDE_NAMES[side], mode="lines", line=line)
    xaxis = {"title": literal(found.column.name, 80), "zeroline": False}
    return styled(figure, 280, xaxis=xaxis, yaxis={"title": "Share of the class (%)", "rangemode": "tozero"})


def calibration_chart(found: Cutoffs, shown: Sequence[Band]) -> go.Figure:
    figure, factor = go.Figure(), 100 if found.column.percent else 1
    for side, name in SIDE_NAMES.items():
        bands = [band for band in shown if getattr(band, side).total]
        x, y = [factor * (b.low + b.high) / 2 for b in bands], [round(100 * getattr(b, side).value, 1) for b in bands]
        figure.add_scatter(x=x, y=y, name=name, mode="lines+markers", line={"color": SIDE_COLOURS[side]})
    xaxis = {"title": literal(found.column.name, 80), "zeroline": False}
    return styled(figure, 280, xaxis=xaxis, yaxis={"title": "Favourable true outcomes (%)", "rangemode": "tozero"})

"""The charts of stages and cut-offs."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.messages import ColumnHeading, TextRenderer, UntranslatedText, say
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Stage
from fairaudit.methods.process.validity import CalibrationBand
from fairaudit.methods.raw.histogram import heights_with_bars_merged
from fairaudit.report.charts.figures import (
    GREEN,
    GREY,
    PROTECTED,
    PURPLE,
    SIDE_COLOURS,
    add_dashed_line,
    class_legend_names,
    escape_for_plotly,
    with_common_layout,
    with_labelled_rows,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import threshold_phrase

_CURVES = {
    "impact_ratio": (say("Impact ratio"), PROTECTED, 2.5),
    "accuracy": (say("Accuracy"), PURPLE, 2.5),
    "rate": (say("Share who pass"), GREY, 1),
}
_MARKS = {"today": (say("Today"), "#555555", "circle"), "nearest": (say("Nearest that passes"), GREEN, "diamond")}


def funnel_chart(names: DisplayNames, render_text: TextRenderer, stages: Sequence[Stage]) -> go.Figure:
    """Return a bar chart of the share of each class that reached each stage."""
    figure = go.Figure()
    for side, offset in (("protected", -0.2), ("reference", 0.2)):
        people = [getattr(stage, side) for stage in stages]
        figure.add_bar(
            x=[100 * count / people[0] for count in people],
            y=[row + offset for row in range(len(stages))],
            width=0.38,
            orientation="h",
            name=class_legend_names(names, render_text)[side],
            marker_color=SIDE_COLOURS[side],
            text=[
                render_text(NumberFormatter.for_people_in(one).percent(count / people[0], 1))
                for one, count in zip(stages, people, strict=True)
            ],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
    axis = {"title": render_text(say("Share of each class that got so far (%)")), "range": [0, 108]}
    return with_labelled_rows(
        figure.update_layout(barmode="overlay"),
        [render_text(ColumnHeading(stage.name)) for stage in stages],
        axis,
        per_row=52,
    )


def cutoffs_chart(cutoffs: Cutoffs, render_text: TextRenderer, lines: Sequence[int]) -> go.Figure:
    """Return curves of the impact ratio, accuracy and pass rate, through the given `lines` of the table of cut-offs."""
    some = cutoffs.table.loc[list(lines)]
    figure = go.Figure()
    factor = 100 if cutoffs.column.is_percentage else 1
    for column, (name, colour, width) in _CURVES.items():
        if column in some:
            x, y = (factor * some["cutoff"]).tolist(), some[column].round(4).tolist()
            figure.add_scatter(x=x, y=y, name=render_text(name), mode="lines", line={"color": colour, "width": width})
    add_dashed_line(figure, render_text(say("Four fifths")), 0.8, upright=False)
    for mark, (name, colour, symbol) in _MARKS.items():
        if (
            (line := cutoffs.current_or_compliant_cutoff_row(mark)) is not None
            and line.name in lines
            and (mark == "today" or not line["today"])
        ):
            at, marker = factor * float(line["cutoff"]), {"color": colour, "size": 12, "symbol": symbol}
            figure.add_vline(at, line={"color": colour, "width": 1})
            figure.add_scatter(
                x=[at], y=[float(line["impact_ratio"])], name=render_text(name), mode="markers", marker=marker
            )
    rule = say(
        "Cut-off: {column} {threshold}",
        column=ColumnHeading(cutoffs.column.name),
        threshold=threshold_phrase(cutoffs.direction, UntranslatedText("…")),
    )
    xaxis = {"title": escape_for_plotly(render_text(rule), 80), "zeroline": False}
    yaxis = {"title": render_text(say("Ratio or share")), "rangemode": "tozero"}
    return with_common_layout(figure, 380, xaxis=xaxis, yaxis=yaxis, hovermode="x unified")


def distribution_chart(
    names: DisplayNames, cutoffs: Cutoffs, render_text: TextRenderer, merged_bar_ends: Sequence[int]
) -> go.Figure:
    """Return a step histogram of the score in each class.

    Bars are merged for privacy, in runs that end at the indices in `merged_bar_ends`.
    """
    validity, figure = cutoffs.validity, go.Figure()
    edges = validity.histogram.edges * (100 if cutoffs.column.is_percentage else 1)
    single = edges[1] - edges[0] == 1 and not np.any(cutoffs.column.numbers % 1)
    centres = (edges[:-1] if single else (edges[1:] + edges[:-1]) / 2).round(9).tolist()
    for (side, name), counts in zip(
        class_legend_names(names, render_text).items(), validity.histogram.counts.T, strict=True
    ):
        shares = 100 * heights_with_bars_merged(counts, merged_bar_ends) / getattr(validity, side).people
        line = {"color": SIDE_COLOURS[side], "shape": "hvh"}
        figure.add_scatter(x=centres, y=shares.round(2).tolist(), name=name, mode="lines", line=line)
    xaxis = {"title": escape_for_plotly(render_text(ColumnHeading(cutoffs.column.name)), 80), "zeroline": False}
    return with_common_layout(
        figure, 280, xaxis=xaxis, yaxis={"title": render_text(say("Share of the class (%)")), "rangemode": "tozero"}
    )


def calibration_chart(
    names: DisplayNames, cutoffs: Cutoffs, render_text: TextRenderer, shown: Sequence[CalibrationBand]
) -> go.Figure:
    """Return a chart of the share with a favourable true outcome at each score, for each class."""
    figure, factor = go.Figure(), 100 if cutoffs.column.is_percentage else 1
    for side, name in class_legend_names(names, render_text).items():
        bands = [band for band in shown if getattr(band, side).total]
        x, y = [factor * (b.low + b.high) / 2 for b in bands], [round(100 * getattr(b, side).value, 1) for b in bands]
        figure.add_scatter(x=x, y=y, name=name, mode="lines+markers", line={"color": SIDE_COLOURS[side]})
    xaxis = {"title": escape_for_plotly(render_text(ColumnHeading(cutoffs.column.name)), 80), "zeroline": False}
    return with_common_layout(
        figure,
        280,
        xaxis=xaxis,
        yaxis={"title": render_text(say("Favourable true outcomes (%)")), "rangemode": "tozero"},
    )

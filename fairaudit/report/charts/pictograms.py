"""Pictures for lay readers: crowds of small figures, two dots on a line, and fields of dots."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.arrays import Floats
from fairaudit.core.messages import TextRenderer, TranslatableText
from fairaudit.report.charts.figures import GREY, PROTECTED, REFERENCE, escape_for_plotly, with_labelled_rows
from fairaudit.report.text.numbers import FormattedNumber

CROWD_SIZE = 100  # figures
PALE = "#8A8F9870"  # a translucent grey, which is faint on a light page and on a dark one
_LINES = 2  # in which a crowd stands
_MOST_DOTS = 3_000
_NAME_HEIGHT = 2 / 3  # of a row, for a group's name under the fields of dots
_TEXT_SIZE = 15
# The outline of a person in a unit square, with the top at 0: the head, a break, the body, and a break.
_ANGLES = np.linspace(0, 2 * np.pi, 9)
_PERSON_X = np.r_[0.5 + 0.22 * np.cos(_ANGLES), np.nan, 0.26, 0.74, 0.86, 0.86, 0.7, 0.7, 0.3, 0.3, 0.14, 0.14, np.nan]
_PERSON_Y = np.r_[
    0.16 + 0.125 * np.sin(_ANGLES), np.nan, 0.32, 0.32, 0.4, 0.66, 0.66, 0.95, 0.95, 0.66, 0.66, 0.4, np.nan
]


class PictogramRow(NamedTuple):
    """One row of person icons in a pictogram. Its colours are drawn in order, from left to right."""

    label: TranslatableText
    icons_by_colour: Mapping[str, int]

    @staticmethod
    def with_share_coloured(
        label: TranslatableText, share: float, colour: str, size: int = CROWD_SIZE
    ) -> "PictogramRow":
        """Return a crowd in which a `share` of the figures is coloured, and the others are pale."""
        coloured = round(size * float(np.clip(share, 0, 1)))
        return PictogramRow(label, {colour: coloured, PALE: size - coloured})


def _person_icons(lefts: Floats, tops: Floats, height: float, colour: str) -> go.Scatter:
    """Return a trace with one person icon at each pair of a left and a top edge."""
    xs, ys = np.add.outer(lefts, _PERSON_X), np.add.outer(tops, height * _PERSON_Y)
    outlines = go.Scatter(x=xs.ravel().astype(np.float32), y=ys.ravel().astype(np.float32), mode="none")
    return outlines.update(fill="toself", fillcolor=colour, hoverinfo="skip", showlegend=False)


def _label_width(labels: Sequence[str]) -> int:
    """Return a width at which the rows' labels take about two lines, to leave room for a picture on a narrow screen."""
    return int(np.clip(0.6 * max(map(len, labels)), 24, 50))


def _pictogram_layout(figure: go.Figure, labels: Sequence[str], caption: str, per_row: int, width: float) -> go.Figure:
    """Return the figure with named rows and a caption, and without a scale.

    The caption is also the figure's `meta`, so that a page can set it as text, which wraps on a narrow screen.
    """
    axis = {"title": escape_for_plotly(caption, 90), "range": [0, width], "showgrid": False, "showticklabels": False}
    figure = with_large_text(with_labelled_rows(figure, labels, axis, per_row, _label_width(labels)), _TEXT_SIZE)
    figure.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True, ticklabelstandoff=8)
    return figure.update_layout(height=60 + per_row * len(labels), margin={"t": 10, "b": 50}, meta={"caption": caption})


def with_large_text(figure: go.Figure, size: int) -> go.Figure:
    """Return the figure with all its text at one size, in pixels."""
    figure.update_xaxes(tickfont_size=size, title_font_size=size).update_yaxes(tickfont_size=size, title_font_size=size)
    return figure.update_layout(font_size=size, legend_font_size=size)


def pictogram_chart(
    pictogram_rows: Sequence[PictogramRow], caption: TranslatableText, render_text: TextRenderer
) -> go.Figure:
    """Return a pictogram with rows of up to a hundred person icons, which can be compared like bars."""
    figure, height = go.Figure(), 0.84 / _LINES
    for row, crowd in enumerate(pictogram_rows):
        first = 0
        for colour, count in crowd.icons_by_colour.items():
            column, line = np.divmod(np.arange(first, first + count, dtype=float), _LINES)
            figure.add_trace(_person_icons(column, row - 0.42 + height * line, height, colour))
            first += count
    labels = [render_text(crowd.label) for crowd in pictogram_rows]
    return _pictogram_layout(
        figure, labels, render_text(caption), 72 if len(pictogram_rows) < 5 else 52, CROWD_SIZE / _LINES
    )


def distribution_pictogram(
    counts: Mapping[TranslatableText, Sequence[int]],
    sides: Sequence[TranslatableText],
    caption: TranslatableText,
    render_text: TextRenderer,
) -> go.Figure:
    """Return a pictogram of how two classes are spread over some rows.

    `counts` has both classes' icons for each row.
    """
    figure = go.Figure()
    for side, (name, colour) in enumerate(zip(sides, (PROTECTED, REFERENCE), strict=True)):
        sizes = [pair[side] for pair in counts.values()]
        lefts = np.concatenate([np.arange(size, dtype=float) for size in sizes])
        tops = np.repeat(np.arange(len(sizes)) - 0.44 * (1 - side), sizes)
        figure.add_trace(
            _person_icons(lefts, tops, 0.44, colour).update(
                name=escape_for_plotly(render_text(name), 80), showlegend=True
            )
        )
    widest = max(CROWD_SIZE / _LINES, *map(max, counts.values()))
    figure = _pictogram_layout(
        figure, list(map(render_text, counts)), render_text(caption), 58 if len(counts) < 7 else 46, widest
    )
    return figure.update_layout(margin_t=40, height=figure.layout.height + 30)


def _padded_axis_range(low: float, high: float) -> tuple[float, float]:
    """Return the range of an axis. It spans at least a third of the values' size, so that a small gap looks small."""
    span, middle = max(high - low, max(abs(low), abs(high)) / 3) or 1, (low + high) / 2
    return middle - 0.9 * span, middle + 0.9 * span


def dumbbell_chart(
    levels: Mapping[TranslatableText, tuple[FormattedNumber, FormattedNumber]],
    sides: Sequence[TranslatableText],
    axis_title: TranslatableText,
    render_text: TextRenderer,
    is_share: bool = False,
) -> go.Figure:
    """Return a dumbbell chart, in which each row has a dot for each of two classes, joined by a line."""
    figure, rows = go.Figure(), list(range(len(levels)))
    places = np.array([[one.rounded_value for one in pair] for pair in levels.values()])
    for row in rows:
        line = {"color": GREY, "width": 4}
        figure.add_scatter(x=places[row].tolist(), y=[row, row], mode="lines", line=line, showlegend=False)
    for side, (name, colour) in enumerate(zip(sides, (PROTECTED, REFERENCE), strict=True)):
        is_left = places[:, 0] <= places[:, 1] if side == 0 else places[:, 1] < places[:, 0]
        figure.add_scatter(
            x=places[:, side].tolist(),
            y=rows,
            name=escape_for_plotly(render_text(name), 80),
            mode="markers+text",
            marker={"color": colour, "size": 18, "opacity": 0.9},
            text=[f" {escape_for_plotly(render_text(pair[side]))} " for pair in levels.values()],
            textposition=np.where(is_left, "middle left", "middle right").tolist(),
            cliponaxis=False,
        )
    axis = {
        "title": escape_for_plotly(render_text(axis_title), 90),
        "range": _padded_axis_range(places.min(), places.max()),
    }
    if is_share:
        axis["tickvals"] = list(range(0, 101, 10))  # the room for the labels may reach past what a share can be
    per_row = 46 if len(levels) < 8 else 36
    labels = list(map(render_text, levels))
    figure = with_labelled_rows(figure.update_traces(hoverinfo="skip"), labels, axis, per_row, _label_width(labels))
    return with_large_text(figure, _TEXT_SIZE)


def count_represented_by_each_dot(count: int) -> int:
    """Return how many things one dot must stand for, so that `count` things fit into a field of dots."""
    return max(math.ceil(count / _MOST_DOTS), 1)


def dot_funnel_chart(
    fields: Mapping[TranslatableText, int],
    names: Sequence[TranslatableText],
    caption: TranslatableText,
    render_text: TextRenderer,
) -> go.Figure:
    """Return a chart of ever smaller fields of dots, one for each count, with a large labelled dot for each of the
    `names`.
    """
    figure, per_dot = go.Figure(), count_represented_by_each_dot(max(fields.values()))
    most = max(math.ceil(max(fields.values()) / per_dot), 1)
    lines = math.ceil(math.sqrt(most / 14))
    width = max(math.ceil(most / lines), 20)
    for row, count in enumerate(fields.values()):
        column, line = np.divmod(np.arange(math.ceil(count / per_dot)), lines)
        marker = {"color": PROTECTED if row else GREY, "size": min(44 / lines, 14)}
        figure.add_scatter(x=column + 1, y=row + 0.84 * ((line + 0.5) / lines - 0.5), mode="markers", marker=marker)
    if names:
        figure.add_scatter(
            x=[width / 60] * len(names),
            y=[len(fields) + _NAME_HEIGHT * place - 0.15 for place in range(len(names))],
            mode="markers+text",
            marker={"color": PROTECTED, "size": 20},
            text=[escape_for_plotly(name, _label_width([name])) for name in map(render_text, names)],
            textposition="middle right",
            cliponaxis=False,
        )
    labels = [*map(render_text, fields), *[""] * math.ceil(_NAME_HEIGHT * len(names))]
    return _pictogram_layout(
        figure.update_traces(hoverinfo="skip", showlegend=False), labels, render_text(caption), 84, width + 1
    )

"""Draw a Plotly chart as plain shapes for the PDF, since Plotly itself needs a browser.

Only the kinds of trace that `report/charts/` uses are supported. Lengths are in points, from the top left.
"""

import html
import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.arrays import round_up_to_1_2_5_step
from fairaudit.core.messages import MessageRenderer
from fairaudit.report.blocks import Chart

Shape = dict[str, Any]
WIDTH = 490
_FONT_SIZE, _DIGIT_WIDTH = 7.5, 0.56  # the size of the type, and a digit's width as a share of that
_ROTATED_LABEL_HEIGHT = 72  # the room for the name of a column that is written upwards
_ROW, _CROWD_ROW = 17, 28  # the least height of a row, and of one that holds a crowd
_GRID = "#E3E5E8"
_LINE, _BELOW, _TOP = 9.5, 28, 12  # a line of text; the room for the scale and its title; and above the plot


@dataclass(frozen=True)
class _AxisScale:
    """A linear map from the values of one axis to positions on the page."""

    lowest_value: float
    highest_value: float
    start_position: float
    end_position: float

    def __call__(self, value: float) -> float:
        share = (value - self.lowest_value) / (self.highest_value - self.lowest_value)
        return round(self.start_position + (self.end_position - self.start_position) * min(max(share, 0), 1), 2)

    def positions_of(self, values: np.ndarray) -> np.ndarray:
        """Return the positions of many values at once."""
        return (
            self.start_position
            + (self.end_position - self.start_position)
            * (values.astype(float) - self.lowest_value)
            / (self.highest_value - self.lowest_value)
        ).round(2)

    def ticks(self, separators: str | None) -> dict[float, str]:
        """Return round axis values with their labels. The `separators` are the decimal and the thousands signs."""
        signs = str.maketrans(".,-", f"{separators or '.,'}−")
        rough = (self.highest_value - self.lowest_value) / max(abs(self.end_position - self.start_position) / 45, 3)
        step = round_up_to_1_2_5_step(0.8 * rough)
        values = step * np.arange(math.ceil(self.lowest_value / step), math.floor(self.highest_value / step) + 1)
        return {value: f"{round(value, 10) + 0:,.10g}".translate(signs) for value in values.tolist()}


def _as_float_array(values: Any) -> np.ndarray:
    return np.array(values, float)  # None becomes NaN


def _text_shape(words: str, x: float, y: float, width: float, align: str, turned: bool = False) -> Shape:
    """Return a text shape in a box of this width that starts at `x`, centred vertically on `y`."""
    words = html.unescape(words.replace("<br>", " "))
    return {"shape": "text", "words": words, "x": x, "y": y, "width": width, "align": align, "turned": turned}


def _line_shape(points: Sequence[tuple[float, float]], colour: str, width: float = 1, dashed: bool = False) -> Shape:
    return {"shape": "line", "points": list(points), "colour": colour, "width": width, "dashed": dashed}


def _box_shape(xs: Sequence[float], ys: Sequence[float], colour: str, opacity: float = 1) -> Shape:
    size = {"width": max(xs) - min(xs), "height": max(ys) - min(ys)}
    return {"shape": "box", "x": min(xs), "y": min(ys), "colour": colour, "opacity": opacity} | size


def _marker_shape(x: float, y: float, colour: str, symbol: str | None) -> Shape:
    form = {"diamond": "diamond" in (symbol or ""), "open": "open" in (symbol or "")}
    return {"shape": "marker", "x": x, "y": y, "colour": colour} | form


def _trace_property_at_point(value: Any, place: int) -> Any:
    return value[place] if isinstance(value, tuple | list) else value


def _bar_start_and_end_positions(trace: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return where each of a trace's bars or points starts and ends along the x axis."""
    base = _as_float_array(trace.base) if trace.type == "bar" and trace.base else np.zeros(len(trace.x))
    return base, base + _as_float_array(trace.x)


def _error_bar_shapes(trace: Any) -> list[np.ndarray]:
    bars, middle = trace.error_x, _as_float_array(trace.x)
    return [middle - _as_float_array(bars.arrayminus), middle + _as_float_array(bars.array)] if bars.array else []


def _axis_range(axis: Any, parts: Sequence[np.ndarray], from_zero: bool) -> tuple[float, float]:
    if axis.range:
        return axis.range[0], axis.range[1]
    values = np.concatenate([*parts, [0.0] if from_zero or axis.rangemode == "tozero" else []])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    margin = 0.05 * (high - low) or 1.0
    return low if low == 0 and from_zero else low - margin, high + margin


def _bar_shapes(trace: Any, x: _AxisScale, y: _AxisScale) -> Iterator[Shape]:
    for place, (start, end, across) in enumerate(
        zip(*_bar_start_and_end_positions(trace), _as_float_array(trace.y), strict=True)
    ):
        colour = _trace_property_at_point(trace.marker.color, place)
        if trace.orientation == "h" and np.isfinite(end):
            yield _box_shape(
                [x(start), x(end)], [y(across + side * (trace.width or 0.72) / 2) for side in (-1, 1)], colour
            )
        elif trace.orientation != "h":
            half = 0.46 * (trace.x[1] - trace.x[0])
            yield _box_shape([x(end - half), x(end + half)], [y(0), y(across)], colour)


def _font_size_that_fits_heatmap_cell(number: str, room: float) -> float:
    """Return the size of type, in points, at which a number stays inside its square."""
    return round(min(_FONT_SIZE, (room - 2) / max(_DIGIT_WIDTH * len(number), 1)), 1)


def _is_heatmap(trace: Any) -> bool:
    return bool(trace.type == "scatter" and trace.marker.symbol == "square")


def _is_pictogram(trace: Any) -> bool:
    return bool(trace.type == "scatter" and trace.fill == "toself")


def _filled_outline_shapes(trace: Any, x: _AxisScale, y: _AxisScale) -> Shape:
    """Return the filled outlines of a trace, which a missing value separates from each other."""
    points = np.column_stack([x.positions_of(trace.x), y.positions_of(trace.y)])
    parts = np.split(points, np.flatnonzero(np.isnan(trace.x)) + 1)[:-1]
    outlines = [part[:-1].tolist() for part in parts]
    return {"shape": "outlines", "outlines": outlines, "colour": trace.fillcolor}


def _dot_labels(trace: Any, x: _AxisScale, y: _AxisScale) -> Iterator[Shape]:
    """Yield the text to the left or the right of each dot."""
    for across, up, words, position in zip(trace.x, trace.y, trace.text, trace.textposition, strict=True):
        if position.endswith("left"):
            yield _text_shape(words, x(across) - 66, y(up), 60, "right")
        else:
            yield _text_shape(words, x(across) + 6, y(up), 60, "left")


def _trace_shapes(trace: Any, x: _AxisScale, y: _AxisScale) -> Iterator[Shape]:
    if _is_pictogram(trace):
        yield _filled_outline_shapes(trace, x, y)
        return
    xs, ys = _as_float_array(trace.x), _as_float_array(trace.y)
    known = np.flatnonzero(np.isfinite(xs + ys)).tolist()
    if trace.type == "bar":
        yield from _bar_shapes(trace, x, y)
    elif trace.mode not in ("markers", "markers+text") and len(known) > 1:
        half = (xs[1] - xs[0]) / 2 if trace.line.shape == "hvh" else 0
        yield _line_shape(
            [(x(xs[at] + side), y(ys[at])) for at in known for side in (-half, half)], trace.line.color, 1.3
        )
    for low, high, across in zip(*_error_bar_shapes(trace), ys, strict=True) if trace.error_x.array else ():
        if np.isfinite(low + high):
            yield _line_shape([(x(low), y(across)), (x(high), y(across))], trace.error_x.color, 1.3)
    if _is_heatmap(trace):
        for across, up, words in zip(xs, ys, trace.text, strict=True):
            yield _box_shape([x(across - 0.46), x(across + 0.46)], [y(up - 0.45), y(up + 0.45)], trace.marker.color)
            look = {"colour": trace.textfont.color, "size": _font_size_that_fits_heatmap_cell(words, x(0.92) - x(0))}
            yield _text_shape(words, x(across) - 25, y(up), 50, "center") | look
    elif trace.type == "scatter" and "markers" in (trace.mode or ""):
        colour = trace.marker.color or trace.line.color
        yield from (
            _marker_shape(x(xs[at]), y(ys[at]), colour, _trace_property_at_point(trace.marker.symbol, at))
            for at in known
        )
        yield from _dot_labels(trace, x, y) if trace.mode == "markers+text" else ()


def _reference_lines(layout: Any, suffix: str, x: _AxisScale, y: _AxisScale, kind: str) -> Iterator[Shape]:
    """Yield the reference lines or the shaded bands that run across the plot."""
    for shape in (shape for shape in layout.shapes if shape.xref.split()[0] == f"x{suffix}" and shape.type == kind):
        xs = [x.start_position, x.end_position] if "domain" in shape.xref else [x(shape.x0), x(shape.x1)]
        ys = [y.start_position, y.end_position] if "domain" in shape.yref else [y(shape.y0), y(shape.y1)]
        if shape.type == "rect":
            yield _box_shape(xs, ys, shape.fillcolor, shape.opacity)
        else:
            yield _line_shape(list(zip(xs, ys, strict=True)), shape.line.color, 1, shape.line.dash == "dash")


def _row_labels(layout: Any) -> list[str]:
    return [label.replace("<br>", " ") for label in layout.yaxis.ticktext or ()]


def _text_width(line: str) -> float:
    return sum(
        8 if unicodedata.east_asian_width(letter) in "WF" else 5.4 if letter.isupper() else 4.3 for letter in line
    )


def _heatmap_column_names_fit(layout: Any, width: float) -> bool:
    """Return whether the names of a grid's columns can stand under them in two lines, or else must be turned."""
    names = [words.split("<br>") for words in layout.xaxis.ticktext or ()]
    room = width / max(len(names), 6) - 4
    return all(len(lines) <= 2 and max(map(_text_width, lines)) < room for lines in names)


def _panel_shapes(figure: go.Figure, suffix: str, left: float, right: float, bottom: float) -> Iterator[Shape]:
    layout, labels = figure.layout, _row_labels(figure.layout)
    traces = [trace for trace in figure.data if (trace.xaxis or "x") == f"x{suffix}"]
    across, up = layout[f"xaxis{suffix}"], layout[f"yaxis{suffix}"]
    marks = [np.array([shape.x0]) for shape in layout.shapes if shape.xref == f"x{suffix}"]
    xs = [part for trace in traces for part in (_bar_start_and_end_positions(trace)[1], *_error_bar_shapes(trace))]
    has_bars = any(trace.type == "bar" for trace in traces)
    x = _AxisScale(*_axis_range(across, [*xs, *marks], has_bars), left, right)
    y = _AxisScale(*_axis_range(up, [_as_float_array(trace.y) for trace in traces], has_bars), bottom, _TOP)
    fit = _heatmap_column_names_fit(layout, right - left)
    for value, words in zip(across.tickvals or (), across.ticktext or (), strict=True):  # a grid's columns
        if fit:
            yield _text_shape(words, x(value) - (x(1) - x(0)) / 2, bottom + 12, x(1) - x(0), "center")
        else:
            name = html.unescape(words.replace("<br>", " "))
            name = html.escape(name if len(name) <= 30 else f"{name[:29]}…")
            yield _text_shape(
                name,
                x(value) - _ROTATED_LABEL_HEIGHT / 2,
                bottom + 3 + _ROTATED_LABEL_HEIGHT / 2,
                _ROTATED_LABEL_HEIGHT,
                "right",
                turned=True,
            )
    for value, words in (
        {} if across.ticktext or across.showticklabels is False else x.ticks(figure.layout.separators)
    ).items():
        yield _line_shape([(x(value), _TOP), (x(value), bottom)], _GRID, 0.5)
        yield _text_shape(words, x(value) - 25, bottom + 7, 50, "center")
    yield _text_shape(across.title.text or "", left - 30, bottom + 20, right - left + 40, "center")
    if labels:
        yield from (_text_shape(label, 0, y(row), left - 5, "right") for row, label in enumerate(labels))
    else:
        for value, words in y.ticks(figure.layout.separators).items():
            yield _line_shape([(left, y(value)), (right, y(value))], _GRID, 0.5)
            yield _text_shape(words, left - 44, y(value), 40, "right")
        yield _text_shape(up.title.text or "", left - 42 - 80, (bottom + _TOP) / 2, 160, "center", turned=True)
    yield from _reference_lines(layout, suffix, x, y, "rect")
    for trace in traces:
        yield from _trace_shapes(trace, x, y)
    yield from _reference_lines(layout, suffix, x, y, "line")
    for note in layout.annotations if not suffix else ():
        yield _text_shape(note.text, x(note.x) - 50, _TOP - 6, 100, "center")


def _legend_symbol(trace: Any) -> Shape:
    if trace.type == "bar" or _is_heatmap(trace):
        return _box_shape([0, 12], [1, 8], _trace_property_at_point(trace.marker.color, 0))
    if "markers" in (trace.mode or ""):
        return _marker_shape(
            6, 4.5, trace.marker.color or trace.line.color, _trace_property_at_point(trace.marker.symbol, -1)
        )
    return _line_shape([(0, 4.5), (12, 4.5)], trace.line.color, 1.3, trace.line.dash == "dash")


def figure_as_shapes(figure: go.Figure) -> dict[str, Any]:
    """Return a Plotly figure as the size, shapes and legend that the PDF's template draws."""
    labels, columns = _row_labels(figure.layout), figure.layout.xaxis.ticktext or ()
    if labels:
        widest = max(map(_text_width, labels))
        left = min(widest + 14, (0.45 if len(columns) <= 8 else 0.32) * WIDTH)
        lines = math.ceil(1.1 * widest / (left - 8)) if widest + 14 > left else 1
        least = _CROWD_ROW if any(map(_is_pictogram, figure.data)) else _ROW
        bottom = _TOP + min(len(labels) * max(least, _LINE * lines + 4), 600)
    else:
        left, bottom = 50, _TOP + 0.42 * figure.layout.height
    suffixes = sorted({(trace.xaxis or "x")[1:] for trace in figure.data})
    share = WIDTH / len(suffixes)
    shapes = [
        shape
        for place, suffix in enumerate(suffixes)
        for shape in _panel_shapes(figure, suffix, place * share + left, (place + 1) * share - 12, bottom)
    ]
    named = [trace for trace in figure.data if trace.name and trace.showlegend is not False]
    has_legend = len(figure.data) > 1 or columns
    legend = [{"name": html.unescape(trace.name), "key": _legend_symbol(trace)} for trace in named if has_legend]
    turned = (
        min(max((_text_width(name.replace("<br>", " ")) for name in columns), default=0), _ROTATED_LABEL_HEIGHT) + 6
    )
    height = bottom + (_BELOW if _heatmap_column_names_fit(figure.layout, WIDTH - 12 - left) else turned)
    return {"width": WIDTH, "height": height, "shapes": shapes, "legend": legend}


def cached_drawing(chart: Chart, voice: MessageRenderer) -> dict[str, Any]:
    """Return the drawing of a chart in one language. It is made once, and kept."""
    return chart.memo.get(figure_as_shapes, voice, lambda: figure_as_shapes(chart.plotly_figure(voice)))

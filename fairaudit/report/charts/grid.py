"""The grid chart of the findings, with a row for each comparison and a column for each unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

from fairaudit.core.messages import TextRenderer, TranslatableText, capitalised
from fairaudit.methods.gap.results import Gap, GapVerdict
from fairaudit.report.charts.figures import PROTECTED, REFERENCE, escape_for_plotly, with_labelled_rows
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import VERDICT_LABELS

_VERDICT_COLOURS = {  # the square's colour, and that of its text
    GapVerdict.PROTECTED_WORSE: (PROTECTED, "#FFFFFF"),
    GapVerdict.REFERENCE_WORSE: (REFERENCE, "#FFFFFF"),
    GapVerdict.MAY_BE_CHANCE: ("#F6DFA8", "#1C1F24"),
    GapVerdict.NO_GAP: ("#BFE3D6", "#1C1F24"),
    GapVerdict.TOO_LITTLE_DATA: ("#ECEEF1", "#555A62"),
}


@dataclass(frozen=True)
class HeatmapCell:
    """One cell of the grid chart: the gap of one comparison in one unit."""

    click_key: int  # what a click on it gives
    row: TranslatableText
    column: TranslatableText
    gap: Gap
    hover_text: TranslatableText


def _heatmap_cell_text(gap: Gap, render_text: TextRenderer) -> str:
    """Return the gap to print in a square, or nothing unless the gap is established or may be chance."""
    says_something = gap.is_established or gap.verdict == GapVerdict.MAY_BE_CHANCE
    return render_text(NumberFormatter.for_people_in(gap).gap(gap.estimate)) if says_something else ""


def gap_heatmap(render_text: TextRenderer, squares: Sequence[HeatmapCell]) -> go.Figure:
    """Return the grid of squares, coloured by verdict, with rows and columns in order of first appearance."""
    rows, columns = (_index_by_name([getattr(one, part) for one in squares]) for part in ("row", "column"))
    figure = go.Figure()
    for verdict, (colour, ink) in _VERDICT_COLOURS.items():
        untested = GapVerdict.CANNOT_BE_TESTED if verdict == GapVerdict.TOO_LITTLE_DATA else None
        if some := [one for one in squares if one.gap.verdict in (verdict, untested)]:
            figure.add_scatter(
                x=[columns[one.column] for one in some],
                y=[rows[one.row] for one in some],
                name=render_text(capitalised(VERDICT_LABELS[verdict])),
                mode="markers+text",
                marker={"symbol": "square", "size": 36, "color": colour},
                text=[_heatmap_cell_text(one.gap, render_text) for one in some],
                textfont={"color": ink, "size": 11},
                customdata=[one.click_key for one in some],
                hovertext=[escape_for_plotly(render_text(one.hover_text), 60) for one in some],
                hoverinfo="text",
            )
    across = {
        "tickvals": list(columns.values()),
        "ticktext": [escape_for_plotly(render_text(name), 12) for name in columns],
        "side": "top",
    }
    across |= {"range": [-0.6, max(len(columns), 6) - 0.4], "showgrid": False, "fixedrange": True}
    return with_labelled_rows(figure, list(map(render_text, rows)), across, per_row=42).update_layout(
        showlegend=True, legend={"y": 0, "yanchor": "top"}, yaxis_fixedrange=True, margin={"t": 10, "b": 40}
    )


def _index_by_name(names: Sequence[TranslatableText]) -> Mapping[TranslatableText, int]:
    return {name: place for place, name in enumerate(dict.fromkeys(names))}

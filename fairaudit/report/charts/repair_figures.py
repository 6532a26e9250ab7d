"""The charts of a repair's effect, and of the search for a less discriminatory rule."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from fairaudit.core.messages import TextRenderer, TranslatableText, say
from fairaudit.methods.repair.accuracy import TradeOffPoint
from fairaudit.report.charts.figures import (
    GREEN,
    GREY,
    PROTECTED,
    PURPLE,
    REFERENCE,
    add_dashed_line,
    error_bars,
    escape_for_plotly,
    paired_bar_chart,
    with_common_layout,
)


def pass_rates_chart(render_text: TextRenderer, lines: Sequence[tuple[TranslatableText, float, float]]) -> go.Figure:
    """Return a bar chart of the share of each category that a model passes, trained before and after the repair."""
    levels = {name: (100 * old, 100 * new) for name, old, new in lines}
    sides = (say("From the old table"), say("From the repaired table"))
    return paired_bar_chart(
        levels, sides, say("Passed by a model that learnt from the table (%)"), render_text, (GREY, GREEN)
    )


def trade_off_chart(steps: Sequence[TradeOffPoint], chosen: int, render_text: TextRenderer) -> go.Figure:
    """Return charts of the gap and the accuracy as more people are relabelled, with a line at the number `chosen`."""
    changed, gaps = [step.changed for step in steps], [100 * step.gap for step in steps]
    figure = make_subplots(cols=2, horizontal_spacing=0.12)
    figure.add_scatter(x=changed, y=gaps, name=render_text(say("Remaining gap")), line_color=PURPLE)
    curves = {
        "everyone": (say("Accuracy: everyone"), GREY),
        "reference": (say("Accuracy: reference"), REFERENCE),
        "protected": (say("Accuracy: protected"), PROTECTED),
    }
    for part, (name, colour) in curves.items():
        accuracies = [100 * getattr(step.accuracy, part) for step in steps]
        figure.add_scatter(x=changed, y=accuracies, name=render_text(name), line_color=colour, row=1, col=2)
    figure.add_hline(0, line={"color": GREY, "width": 1}, row=1, col=1)
    add_dashed_line(figure, render_text(say("This repair")), chosen)
    figure.update_xaxes(title=render_text(say("People relabelled")), zeroline=False)
    left, right = say("Like-for-like gap (points)"), say("Accuracy on held-out rows (%)")
    return with_common_layout(figure, 330, yaxis_title=render_text(left), yaxis2_title=render_text(right))


def alternatives_chart(table: pd.DataFrame, labels: Sequence[TranslatableText], render_text: TextRenderer) -> go.Figure:
    """Return a scatter plot of each selection rule's accuracy against its lowest impact ratio."""
    figure, table = go.Figure(), table.assign(label=[escape_for_plotly(render_text(label)) for label in labels])
    others = ~table["better"] & (table.index > 0)
    kinds = {
        say("Other rules"): (others, GREY),
        say("Beats today's"): (table["better"], GREEN),
        say("Today"): (table.index == 0, PROTECTED),
    }
    for name, (among, colour) in kinds.items():
        if len(some := table[among]):
            figure.add_scatter(
                x=some["ratio"].tolist(),
                y=(100 * some["accuracy"]).tolist(),
                name=render_text(name),
                mode="markers",
                marker={"color": colour, "size": 10},
                error_x=error_bars(some["ratio"], some["ratio_low"], some["ratio_high"], colour),
                hovertext=some["label"].tolist(),
                hoverinfo="text",
            )
    figure.add_vline(0.8, line={"color": GREY, "dash": "dash"})
    across = render_text(say("Lowest impact ratio, with 95% interval · the dashed line is four fifths"))
    return with_common_layout(figure, 360, xaxis_title=across, yaxis_title=render_text(say("Accuracy (%)")))

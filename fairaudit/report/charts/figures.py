"""The audit's charts. They take summaries, never one point per person, and leave text colour to the theme."""

import html
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.arrays import Floats
from fairaudit.core.messages import (
    ColumnHeading,
    TextRenderer,
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    say,
    say_singular_or_plural,
)
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.gap.stepwise_adjustment import CovariateAdjustmentStep
from fairaudit.methods.groups.results import Group
from fairaudit.methods.people.scores import IndividualScores
from fairaudit.methods.raw.histogram import heights_with_bars_merged
from fairaudit.methods.raw.rates import Rate
from fairaudit.report.blocks import Chart
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FormattedNumber, NumberFormatter, gap_units
from fairaudit.report.text.phrases import score_name
from fairaudit.spec.repair_plan import ScoreName
from fairaudit.study.outcome_scale import OutcomeScale

# Okabe and Ito's colour-blind-safe palette.
PROTECTED, REFERENCE, GREY, GREEN, PURPLE = "#D55E00", "#0072B2", "#8A8F98", "#009E73", "#CC79A7"
SIDE_COLOURS = {"protected": PROTECTED, "reference": REFERENCE}
DASHED = {"color": GREY, "dash": "dash"}
MOST_BARS = 25
_HOVER = "%{x:+,.2f}<extra></extra>"


def escape_for_plotly(text: str, width: int = 38) -> str:
    """Return text wrapped and escaped so that Plotly shows it literally: $ would start a formula, and %{ a template."""
    lines = textwrap.wrap(text, width, max_lines=4, placeholder="…") or [""]
    return "<br>".join(html.escape(line, quote=False).replace("$", "&#36;").replace("%{", "%&#123;") for line in lines)


def class_legend_names(names: DisplayNames, render_text: TextRenderer) -> dict[str, str]:
    """Return what a legend calls each class, by the keys of `SIDE_COLOURS`."""
    sides = {"protected": names.protected, "reference": names.reference}
    return {side: escape_for_plotly(render_text(capitalised(name)), 80) for side, name in sides.items()}


def with_common_layout(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    """Return the figure with the product's common layout, the given height, and any further layout settings."""
    defaults = {
        "template": "none",
        "height": height,
        "margin": {"l": 10, "r": 20, "t": 40, "b": 50},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    figure.update_layout(defaults).update_layout(layout)
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True)


def with_labelled_rows(
    figure: go.Figure, labels: Sequence[str], axis: dict[str, Any], per_row: int = 38, label_width: int = 38
) -> go.Figure:
    """Return the figure with a labelled row for each label, which wraps after `label_width` characters.

    Rows are numbered, so labels like numbers or dates stay text.
    """
    ticks = {
        "tickvals": list(range(len(labels))),
        "ticktext": [escape_for_plotly(label, label_width) for label in labels],
    }
    rows = ticks | {"range": [len(labels) - 0.5, -0.5], "showgrid": False, "zeroline": False}
    return with_common_layout(
        figure, 120 + per_row * len(labels), xaxis={"showgrid": True, "zeroline": False} | axis, yaxis=rows
    )


def error_bars(values: Any, lows: Any, highs: Any, colour: str) -> dict[str, Any]:
    """Return Plotly's settings for error bars that run from `lows` to `highs` around the `values`."""
    values, lows, highs = (np.asarray(array, float) for array in (values, lows, highs))
    return {"array": (highs - values).tolist(), "arrayminus": (values - lows).tolist(), "color": colour, "thickness": 2}


def add_dots(figure: go.Figure, rows: Iterable[int], estimates: Any, colour: str = PROTECTED, **look: Any) -> None:
    """Add a dot with error bars to each row. Each of the `estimates` is a value and the two ends of its interval."""
    values, lows, highs = np.transpose(estimates)
    dots = go.Scatter(x=values.tolist(), y=list(rows), mode="markers", marker={"color": colour, "size": 11})
    figure.add_trace(dots.update(error_x=error_bars(values, lows, highs, colour), **look))


def add_waterfall_bars(figure: go.Figure, sizes: Floats, **look: Any) -> None:
    """Add the bars of a waterfall chart, of which the first and the last start at zero."""
    base, colours = [0, *np.cumsum(sizes[:-2]).tolist(), 0], [PROTECTED, *[GREEN] * (len(sizes) - 2), PROTECTED]
    bars = go.Bar(x=sizes.tolist(), base=base, y=list(range(len(sizes))), orientation="h", marker_color=colours)
    figure.add_trace(bars.update(hoverinfo="skip", **look))


def largest_gap_contributions(parts: Mapping[str, float], max_count: int) -> list[tuple[TranslatableText, float]]:
    """Return the variables' parts of a gap, the largest first. If there are too many, the last is all the rest."""
    ordered: list[tuple[TranslatableText, float]] = [(ColumnHeading(name), size) for name, size in parts.items()]
    ordered.sort(key=lambda part: -abs(part[1]))
    if len(rest := ordered[max_count - 1 :]) < 2:
        return ordered
    others = say_singular_or_plural("{count} other variable", "{count} other variables", len(rest))
    return [*ordered[: max_count - 1], (others, sum(size for _, size in rest))]


def add_dashed_line(figure: go.Figure, name: str, at: float, upright: bool = True) -> None:
    """Add a line across the plot, and its name to the legend."""
    (figure.add_vline if upright else figure.add_hline)(at, line=DASHED)
    figure.add_scatter(x=[None], y=[None], mode="lines", line=DASHED, name=name)


def gap_display_scale_factor(measure: OutcomeScale) -> int:
    """Return the factor by which a gap is multiplied for an axis, such as 100 for percentage points."""
    return 100 if measure.is_rate or measure.is_relative else measure.display_factor


def gap_axis(measure: OutcomeScale, render_text: TextRenderer, with_interval: bool = False) -> dict[str, Any]:
    """Return an axis of gaps, whose title says on which side the class is worse off."""
    units = gap_units(measure)
    what = (
        say("gap in {units}, with its interval", units=units) if with_interval else say("gap in {units}", units=units)
    )
    lower = say("← worse than the reference · {gap}", gap=what)
    higher = say("{gap} · worse than the reference →", gap=what)
    return {"title": render_text(lower if measure.higher_is_better_sign > 0 else higher), "rangemode": "tozero"}


def rates_chart(names: DisplayNames, render_text: TextRenderer, rates: Sequence[Rate]) -> go.Figure:
    """Return a bar chart of each category's favourable rate, coloured by class, with the four-fifths line."""
    rates = sorted(rates, key=lambda rate: -rate.favoured.total)[:MOST_BARS]
    figure, sides = go.Figure(), class_legend_names(names, render_text)
    for side in ("protected", "reference", None):
        rows = [i for i, rate in enumerate(rates) if rate.side == side or (not side and rate.side not in sides)]
        if rows:
            values = [100 * rates[i].favoured.value for i in rows]
            lows, highs = 100 * np.array([rates[i].favoured.interval for i in rows]).T
            figure.add_bar(
                x=values,
                y=rows,
                width=0.75,  # else a side whose rows lie apart gets wider bars
                orientation="h",
                name=sides[side] if side else render_text(say("Other")),
                marker_color=SIDE_COLOURS.get(side or "", "#B8BCC4"),
                error_x=error_bars(values, lows, highs, GREY),
                hovertemplate="%{x:.1f}%<extra></extra>",
            )
    best = next((rate.favoured.value for rate in rates if rate.label == rate.benchmark), 0)
    if best:
        add_dashed_line(figure, render_text(say("Four fifths of the benchmark")), 80 * best)
    axis = {"title": render_text(say("Favourable outcomes (%), with 95% interval")), "rangemode": "tozero"}
    return with_labelled_rows(
        figure.update_layout(barmode="overlay"),
        [render_text(column_value_as_message_part(rate.label)) for rate in rates],
        axis,
    )


def _gaps_chart(render_text: TextRenderer, named: Sequence[tuple[TranslatableText, Gap]]) -> go.Figure:
    gaps = [gap for _, gap in named]
    factor = gap_display_scale_factor(measure := gaps[0].measure)
    figure = go.Figure()
    rows = list(range(len(gaps)))
    raw = [factor * gap.raw for gap in gaps]
    marker = {"color": GREY, "size": 11, "symbol": "diamond-open", "line_width": 2}
    figure.add_scatter(
        x=raw, y=rows, name=render_text(say("Raw gap")), mode="markers", marker=marker, hovertemplate=_HOVER
    )
    estimates = factor * np.array([[gap.estimate, gap.low, gap.high] for gap in gaps])
    add_dots(figure, rows, estimates, name=render_text(say("Like for like, with its interval")), hovertemplate=_HOVER)
    figure.add_vline(0, line={"color": REFERENCE, "width": 2})
    labels = [render_text(name) for name, _ in named]
    return with_labelled_rows(figure.update_layout(showlegend=True), labels, gap_axis(measure, render_text))


def gaps_chart_block(gaps: Sequence[tuple[TranslatableText, Gap]], description: TranslatableText) -> Chart:
    """Return a chart with the raw gap, the like-for-like gap and its interval for each named gap."""
    return Chart.with_hideable_marks(_gaps_chart, gaps, (gap.about for _, gap in gaps), description)


def stepwise_adjustment_chart(
    steps: Sequence[CovariateAdjustmentStep], labels: Sequence[TranslatableText], render_text: TextRenderer
) -> go.Figure:
    """Return a chart of the gap and its interval as the context variables are added step by step."""
    figure, measure = go.Figure(), steps[0].gap.measure
    estimates = gap_display_scale_factor(measure) * np.array(
        [[step.gap.estimate, step.gap.low, step.gap.high] for step in steps]
    )
    for in_doubt, name, colour in ((False, say("Not in doubt"), REFERENCE), (True, say("In doubt"), PROTECTED)):
        if rows := [row for row, step in enumerate(steps) if step.in_doubt == in_doubt]:
            symbols = ["circle-open" if steps[row].approximate else "circle" for row in rows]
            marker = {"symbol": symbols, "line": {"width": 2, "color": colour}}
            add_dots(figure, rows, estimates[rows], colour, name=render_text(name), marker=marker, hovertemplate=_HOVER)
    figure.add_vline(0, line={"color": GREY, "width": 2})
    return with_labelled_rows(
        figure, list(map(render_text, labels)), gap_axis(measure, render_text, with_interval=True)
    )


def odds_ratios_chart(render_text: TextRenderer, groups: Sequence[Group]) -> go.Figure:
    """Return a chart of each flagged group's odds ratio with its interval."""
    figure, groups = go.Figure(), groups[:MOST_BARS]
    odds = np.nan_to_num([[g.odds_ratio, g.low, g.high] for g in groups], nan=1.0)
    add_dots(figure, range(len(groups)), odds, hovertemplate="%{x:.2f}<extra></extra>")
    line = {"color": REFERENCE, "width": 2}
    figure.add_vline(1, line=line, annotation_text=render_text(say("no difference")), annotation_position="top")
    title = render_text(say("← worse · odds ratio of a favourable outcome, with its interval"))
    axis = {"title": title, "range": [-0.03, max(1.12, *odds[:, 2])]}
    return with_labelled_rows(
        figure, [render_text(column_value_as_message_part(group.label)) for group in groups], axis, per_row=56
    )


def group_rates_chart(group: Group, others: TranslatableText, render_text: TextRenderer) -> go.Figure:
    """Return a bar chart of one flagged group's favourable rate beside the rate of the `others`."""
    rates, formatter = [group.rate, group.comparable_rate], NumberFormatter.for_people_in(group)
    lengths = [100 * rate for rate in rates]
    bars = go.Bar(x=lengths, y=[0, 1], orientation="h", marker_color=[PROTECTED, REFERENCE], hoverinfo="skip")
    bars.update(
        text=[render_text(formatter.percent(rate, 1)) for rate in rates], textposition="outside", cliponaxis=False
    )
    axis = {"title": render_text(say("Favourable outcomes (%)")), "range": [0, 1.15 * max(*lengths, 1)]}
    labels = [render_text(say("This group")), render_text(others)]
    return with_labelled_rows(go.Figure(bars), labels, axis).update_layout(margin_t=10, height=170)


def score_histogram(
    individual_scores: IndividualScores,
    name: ScoreName,
    measure: OutcomeScale,
    log_scale: bool,
    render_text: TextRenderer,
    merged_bar_ends: Sequence[int],
) -> go.Figure:
    """Return a histogram of one individual score beside its chance level.

    Bars are merged in runs that end at `merged_bar_ends`.
    """
    ruler, factor = individual_scores.score_scale, 1 if measure.is_rate else gap_display_scale_factor(measure)
    edges, mark, end = factor * ruler.histogram_edges, factor * ruler.threshold, 1.05 * factor * ruler.histogram_limit
    score = individual_scores.scores[name]
    centres = ((edges[1:] + edges[:-1]) / 2).round(9).tolist()
    worse = ruler.sign_meaning_worse_treatment(name)
    observed = heights_with_bars_merged(score.histogram_counts, merged_bar_ends).round(1).tolist()
    expected = score.histogram_counts_by_chance.round(1).tolist()
    figure = go.Figure().add_bar(x=centres, y=observed, name=render_text(say("Observed")), marker_color=PROTECTED)
    line = {"color": GREY, "shape": "hvh", "width": 2}
    figure.add_scatter(x=centres, y=expected, name=render_text(say("By chance alone")), mode="lines", line=line)
    figure.add_vrect(*sorted([mark * worse, end * worse]), fillcolor=PROTECTED, opacity=0.08, line_width=0)
    side = say("← treated worse") if worse < 0 else say("treated worse →")
    figure.add_annotation(text=render_text(side), x=(mark + end) / 2 * worse, y=0.95, yref="paper", showarrow=False)
    scale = {"type": "log", "dtick": 1, "minallowed": -0.3} if log_scale else {}
    in_units = say("Score {score}, in {units}", score=score_name(name), units=gap_units(measure))
    title = say("Score {score}", score=score_name(name)) if measure.is_rate else in_units
    xaxis = {"title": render_text(title), "range": [-end, end], "zeroline": False}
    yaxis = {"title": render_text(say("People"))}
    return with_common_layout(figure, 270, xaxis=xaxis, yaxis=yaxis | scale, bargap=0.08, hovermode="x unified")


def waterfall_bar_labels(
    steps: Iterable[tuple[TranslatableText, FormattedNumber]], render_text: TextRenderer
) -> list[str]:
    """Return the label of each bar of a waterfall chart: its name and its size."""
    return [render_text(say("{name}: {what}", name=name, what=size)) for name, size in steps]


def matching_waterfall_chart(
    individual_scores: IndividualScores, formatter: NumberFormatter, render_text: TextRenderer
) -> go.Figure:
    """Return a waterfall chart that leads from the raw gap, through each variable's part, to the mean score D."""
    figure, rest = go.Figure(), individual_scores.scores[ScoreName.D].mean
    parts = ((name, -part) for name, part in largest_gap_contributions(individual_scores.gap_explained_by_variable, 12))
    steps = [(say("Raw gap"), individual_scores.raw_gap), *parts, (say("The rest (mean D)"), rest.observed)]
    add_waterfall_bars(figure, 100 * np.array([size for _, size in steps]), showlegend=False)
    figure.add_scatter(
        x=[100 * rest.expected],
        y=[len(steps) - 1],
        mode="markers",
        name=render_text(say("The rest by chance alone, with its 95% range")),
        marker={"color": GREY, "size": 9, "symbol": "diamond"},
        error_x=error_bars([100 * rest.expected], [100 * rest.low], [100 * rest.high], GREY),
        hovertemplate=_HOVER,
    )
    figure.add_vline(0, line={"color": REFERENCE, "width": 2})
    labels = waterfall_bar_labels(((name, formatter.percentage_points(size)) for name, size in steps), render_text)
    return with_labelled_rows(
        figure.update_layout(showlegend=True), labels, gap_axis(formatter.measure, render_text), per_row=28
    )


def paired_bar_chart(
    levels: Mapping[TranslatableText, Sequence[float]],
    sides: Sequence[TranslatableText],
    title: TranslatableText,
    render_text: TextRenderer,
    colours: Sequence[str] = (PROTECTED, REFERENCE),
) -> go.Figure:
    """Return a bar chart in which each row has one bar for each of two sides."""
    figure = go.Figure()
    for place, (name, colour) in enumerate(zip(sides, colours, strict=True)):
        figure.add_bar(
            x=[float(pair[place]) for pair in levels.values()],
            y=[row - 0.19 + 0.38 * place for row in range(len(levels))],
            width=0.36,
            orientation="h",
            name=escape_for_plotly(render_text(name), 80),
            marker_color=colour,
            hovertemplate="%{x:,.1f}<extra></extra>",
        )
    axis = {"title": escape_for_plotly(render_text(title), 120), "rangemode": "tozero"}
    labels = list(map(render_text, levels))
    return with_labelled_rows(
        figure.update_layout(barmode="overlay"), labels, axis, per_row=52 if len(levels) < 4 else 30
    )

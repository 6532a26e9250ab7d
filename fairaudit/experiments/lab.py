"""The papers' experiments, with the truth beside what was found."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from fairaudit.engine.analysis import Analysis
from fairaudit.experiments import adult, hiring, process
from fairaudit.methods.groups.results import describe
from fairaudit.methods.people.scores import SHOWN
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Heading, Table, Text, Tone, footnote
from fairaudit.report.charts.figures import GREY, PROTECTED, styled
from fairaudit.report.parts.cutoffs import cutoffs_blocks
from fairaudit.report.parts.funnel import funnel_blocks
from fairaudit.report.parts.overview import gaps_table
from fairaudit.report.parts.trend import trend_blocks
from fairaudit.report.text.gaps import VERDICT_TITLES
from fairaudit.report.text.numbers import percent, points
from fairaudit.report.text.words import SCORE_NAMES, interval
from fairaudit.spec.question import Question
from fairaudit.spec.settings import CompareWith

_METHODS = {"rules": "Rules alone", "filter": "After the filter"}
_MOST_DOTS = 2_000
_DIAGONAL = {"mode": "lines", "line": {"color": GREY, "dash": "dash", "width": 1}, "hoverinfo": "skip"}


def usefulness_maps(sweep: pd.DataFrame) -> go.Figure:
    figure = make_subplots(cols=2, subplot_titles=list(_METHODS.values()), horizontal_spacing=0.12)
    for column, method in enumerate(_METHODS, start=1):
        runs = sweep[sweep["method"] == method]
        runs = runs.assign(share=100 * runs["useful"] / runs["found"])
        shares = runs.pivot(index="confidence", columns="support", values="share")
        axes = {"x": (100 * shares.columns).round().tolist(), "y": (100 * shares.index).round().tolist()}
        figure.add_heatmap(
            z=shares.to_numpy(), coloraxis="coloraxis", xgap=1, ygap=1, row=1, col=column, name="", **axes
        )
    figure.update_xaxes(title="Support (%)", showgrid=False).update_yaxes(title="Confidence (%)", showgrid=False)
    colours = {"colorscale": "Cividis", "cmin": 0, "cmax": 100, "colorbar_title": "Useful (%)"}
    return styled(figure, 340, coloraxis=colours)


def rules_against_groups(sweep: pd.DataFrame) -> go.Figure:
    rules, kept = (sweep.loc[sweep["method"] == method, "found"].tolist() for method in _METHODS)
    marker = {"color": PROTECTED, "opacity": 0.5, "size": 9}
    figure = go.Figure(go.Scatter(x=rules, y=kept, mode="markers", marker=marker))
    yaxis = {"title": "Groups after the filter", "dtick": 1, "rangemode": "tozero"}
    return styled(figure, 280, xaxis={"title": "Rules mined (log scale)", "type": "log"}, yaxis=yaxis)


def hiring_blocks(made: hiring.Hiring, refused: float) -> list[Block]:
    found = Analysis.of(made.table, hiring.QUESTION).against_the_largest().groups(CompareWith.EVERYONE)
    sweep = hiring.sweep(made)
    planted = made.planted if refused > 0.5 else ()
    recovered = made.recovered([group.members for group in found])
    title = f"{recovered} of {len(planted)} planted groups found row for row" if planted else "Nothing was planted"
    tone = Tone.CLEAR if recovered == len(planted) == len(found) else Tone.CAUTION
    rows: list[tuple[object, ...]] = [(describe(g), int(made.rows(g).sum()), refused) for g in planted]
    truth = pd.DataFrame(rows, columns=["Planted", "People", "Refused"])
    rows = [(g.label, g.size, 1 - g.rate, hiring.grade(g.conditions, planted)) for g in found]
    graded = pd.DataFrame(rows, columns=["Found", "People", "Refused", "Grade"])
    blocks: list[Block] = [
        Callout(tone, title, [f"{len(found.rules):,} rules were mined, and the filter kept {len(found)}."]),
        *(Table(frame.columns[0], frame, {"Refused": percent}) for frame in (truth, graded) if len(frame)),
    ]
    if not planted:
        return blocks
    counts = sweep.groupby("method")[["found", *hiring.GRADES]].mean().loc[list(_METHODS)].rename(index=_METHODS)
    return [
        *blocks,
        footnote("Without noise, a shorter description may cover the very same rows. It is graded too general."),
        Heading("Across 100 pairs of thresholds"),
        footnote("The share of findings that are useful: exact or too general. An empty square had no findings."),
        Chart(usefulness_maps(sweep), "Share of useful findings by support and confidence"),
        Chart(rules_against_groups(sweep), "Rules mined against groups kept"),
        Table(
            "Grades", counts.rename_axis("Mean per run").reset_index(), dict.fromkeys(counts.columns, "{:.2f}".format)
        ),
    ]


def score_plots(before: pd.DataFrame, after: pd.DataFrame, quantiles: bool) -> go.Figure:
    figure = make_subplots(cols=3, subplot_titles=[SCORE_NAMES[name] for name in SHOWN], horizontal_spacing=0.08)
    for column, name in enumerate(SHOWN, start=1):
        x, y = (np.sort(frame[name]) if quantiles else frame[name].to_numpy() for frame in (before, after))
        some = np.linspace(0, len(x) - 1, _MOST_DOTS).astype(int)
        figure.add_scatter(x=[-1, 1], y=[-1, 1], row=1, col=column, **_DIAGONAL)
        marker = {"color": PROTECTED, "size": 4, "opacity": 0.5}
        figure.add_scatter(x=x[some], y=y[some], mode="markers", marker=marker, row=1, col=column, name="")
    figure.update_xaxes(title="Original", zeroline=False).update_yaxes(zeroline=False)
    return styled(figure, 320, showlegend=False, yaxis_title="Scenario")


def _truth(original: Analysis, name: str, table: pd.DataFrame) -> str:
    if name == "a":
        return "Truth: the added variable has no bearing on income, so the like-for-like gap is the original's."
    if name == "b":
        return "Truth: incomes were redrawn from a tree that never saw race, so the like-for-like gap is zero."
    changed = table["income"] != original.columns.table["income"]
    harmed = int((changed & (table["race"] != "White")).sum())
    return (
        f"Truth: in doubtful cases, {harmed:,} non-white people lost a favourable outcome "
        f"and {changed.sum() - harmed:,} white people gained one."
    )


def _paper_checks(original: Analysis) -> list[Block]:
    runs = adult.stability(original)
    ours = adult.table_one(original).set_index("changed").add_prefix("Accuracy: ")
    table = ours.join(adult.PAPER_TABLE.set_index("changed").add_prefix("Paper: "))
    sentence = (
        f"Two runs of 100 random orders give D a correlation of {runs.corr().iloc[0, 1]:.4f}. One run differs from "
        f"the exact average by up to {(runs['first run'] - runs['exact']).abs().max():.2f} for a single person."
    )
    formats = dict.fromkeys(table.columns, "{:.2f}".format)
    return [Text(sentence), Table("Table 1", table.rename_axis("Protected relabelled (%)").reset_index(), formats)]


def adult_blocks(
    original: Analysis, name: str, table: pd.DataFrame, question: Question, neighbours: int
) -> list[Block]:
    changed = Analysis.of(table, question, earlier=original)
    gap = changed.gap()
    before, after = adult.scores(original, neighbours), adult.scores(changed, neighbours)
    checks = original.memo.get("paper", (), lambda: _paper_checks(original))
    found = f"Found: a like-for-like gap of {points(gap.estimate)} points ({interval(gap)})."
    return [
        Callout(Tone.NOTE, VERDICT_TITLES[gap.verdict], [_truth(original, name, table), found]),
        gaps_table("Gaps", "Table", {"Original": original.gap(), "Scenario": gap}),
        Heading("The scores, before and after"),
        footnote(f"Person by person, for {_MOST_DOTS:,} of the protected people. On the dashed line, nothing changed."),
        Chart(score_plots(before, after, quantiles=False), "Scatter plots of the three scores"),
        footnote("Quantile against quantile. Discrimination pulls D below the line, and lifts D̄ and δ above it."),
        Chart(score_plots(before, after, quantiles=True), "Q-Q plots of the three scores"),
        Fold("The paper's stability check and its Table 1", checks),
    ]


def process_blocks(table: pd.DataFrame, truth: process.Truth) -> list[Block]:
    whole = Analysis.of(table, process.QUESTION).with_options(score_columns=process.SCORES)
    funnel, cutoffs = whole.funnel(), whole.cutoffs()
    at_stage = Analysis.of(table, replace(whole.study.question, stage=truth.stage)) if truth.stage else whole
    trend = at_stage.trend()
    assert funnel is not None and trend is not None and cutoffs is not None
    lines = [
        f"Women reach “{truth.stage}” {100 * truth.barrier:.0f} points less often, from quarter {truth.since} on."
        if truth.stage
        else "No stage has a barrier.",
        *(["From July on, other women apply."] if truth.mix_moves else []),
        *([f"The test underrates women by {truth.test_gap:g} standard deviations."] if truth.test_gap else []),
    ]
    return [
        Callout(Tone.NOTE, "What was planted", lines),
        *funnel_blocks(whole, funnel)[:2],
        Heading(f"Reaching “{truth.stage or process.STAGES[-1]}”, over time"),
        *trend_blocks(at_stage, trend)[:2],
        Heading("The test"),
        *cutoffs_blocks(whole, cutoffs)[:2],
    ]

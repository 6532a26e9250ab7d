"""The papers' experiments, with the truth beside what was found."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from fairaudit.core.messages import TextRenderer, TranslatableText, capitalised, say, say_singular_or_plural
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments import adult, hiring, process
from fairaudit.methods.people.scores import LISTED_SCORES
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chart,
    CollapsibleSection,
    Heading,
    Table,
    Text,
    footnote,
)
from fairaudit.report.charts.figures import GREY, PROTECTED, with_common_layout
from fairaudit.report.parts.cutoffs import cutoffs_blocks
from fairaudit.report.parts.funnel import funnel_blocks
from fairaudit.report.parts.overview import gaps_table
from fairaudit.report.parts.trend import trend_blocks
from fairaudit.report.tables import Row
from fairaudit.report.text.claims import gap_with_interval
from fairaudit.report.text.gaps import VERDICT_TITLES
from fairaudit.report.text.numbers import IMPERSONAL_FIGURES, NumberFormatter, format_setting_value
from fairaudit.report.text.phrases import SCORE_NAMES
from fairaudit.spec.question import Question
from fairaudit.spec.settings import CompareWith
from fairaudit.study.labels import label_for_conditions

_METHODS = {"rules": say("Rules alone"), "filter": say("After the filter")}
_GRADES = dict(
    zip(
        hiring.GRADES,
        (say("exact"), say("too general"), say("too specific"), say("partial"), say("off target")),
        strict=True,
    )
)
_SYNTHETIC_FIGURES = IMPERSONAL_FIGURES  # the Lab's tables are about nobody
_MOST_DOTS = 2_000
_DIAGONAL = {"mode": "lines", "line": {"color": GREY, "dash": "dash", "width": 1}, "hoverinfo": "skip"}


def useful_rule_share_heat_maps(sweep: pd.DataFrame, render_text: TextRenderer) -> go.Figure:
    """Return heat maps of the share of useful findings at each support and confidence, with and without the filter."""
    figure = make_subplots(cols=2, subplot_titles=list(map(render_text, _METHODS.values())), horizontal_spacing=0.12)
    for column, method in enumerate(_METHODS, start=1):
        runs = sweep[sweep["method"] == method]
        runs = runs.assign(share=100 * runs["useful"] / runs["found"])
        shares = runs.pivot(index="confidence", columns="support", values="share")
        axes = {"x": (100 * shares.columns).round().tolist(), "y": (100 * shares.index).round().tolist()}
        figure.add_heatmap(
            z=shares.to_numpy(), coloraxis="coloraxis", xgap=1, ygap=1, row=1, col=column, name="", **axes
        )
    figure.update_xaxes(title=render_text(say("Support (%)")), showgrid=False).update_yaxes(
        title=render_text(say("Confidence (%)")), showgrid=False
    )
    colours = {"colorscale": "Cividis", "cmin": 0, "cmax": 100, "colorbar_title": render_text(say("Useful (%)"))}
    return with_common_layout(figure, 340, coloraxis=colours)


def mined_rules_vs_kept_groups_chart(sweep: pd.DataFrame, render_text: TextRenderer) -> go.Figure:
    """Return a scatter plot of the number of mined rules against the number of groups that the filter keeps."""
    rules, kept = (sweep.loc[sweep["method"] == method, "found"].tolist() for method in _METHODS)
    marker = {"color": PROTECTED, "opacity": 0.5, "size": 9}
    figure = go.Figure(go.Scatter(x=rules, y=kept, mode="markers", marker=marker))
    yaxis = {"title": render_text(say("Groups after the filter")), "dtick": 1, "rangemode": "tozero"}
    return with_common_layout(
        figure, 280, xaxis={"title": render_text(say("Rules mined (log scale)")), "type": "log"}, yaxis=yaxis
    )


def hiring_experiment_blocks(hiring_table: hiring.HiringTable, refused: float) -> list[Block]:
    """Return the display blocks that compare the groups found in a generated hiring table with the planted ones."""
    found = (
        Analysis.from_question(hiring_table.table, hiring.QUESTION)
        .with_largest_category_as_reference()
        .groups(CompareWith.EVERYONE)
    )
    planted = hiring_table.planted_groups if refused > 0.5 else ()
    recovered = hiring_table.count_planted_groups_found([group.members for group in found])
    title = say_singular_or_plural(
        "{found} of {count} planted group found row for row",
        "{found} of {count} planted groups found row for row",
        len(planted),
        found=recovered,
    )
    tone = CalloutTone.CLEAR if recovered == len(planted) == len(found) else CalloutTone.CAUTION
    truth: list[Row] = [
        {
            say("Planted"): label_for_conditions(one),
            say("People"): hiring_table.rows_meeting_conditions(one).sum(),
            say("Refused"): _SYNTHETIC_FIGURES.percent(refused),
        }
        for one in planted
    ]
    graded: list[Row] = [
        {
            say("Found"): one.label,
            say("People"): one.size,
            say("Refused"): NumberFormatter.for_people_in(one).percent(1 - one.rate),
            say("Grade"): _GRADES[hiring.grade_match_to_planted_group(one.conditions, planted)],
        }
        for one in found
    ]
    narrowing = say(
        "{rules} rules were mined, and the filter kept {groups}.", rules=len(found.rules), groups=len(found)
    )
    blocks: list[Block] = [
        Callout(tone, title if planted else say("Nothing was planted"), [narrowing]),
        *filter(None, [Table.from_rows(say("Planted"), truth), Table.from_rows(say("Found"), graded)]),
    ]
    return blocks + _threshold_sweep_blocks(hiring.sweep_support_and_confidence(hiring_table)) if planted else blocks


def _threshold_sweep_blocks(sweep: pd.DataFrame) -> list[Block]:
    headings = {"found": say("found")} | _GRADES
    means = sweep.groupby("method")[list(headings)].mean()
    rows: list[Row] = [
        {
            say("Mean per run"): name,
            **{heading: _SYNTHETIC_FIGURES.number(means[key][method], 2) for key, heading in headings.items()},
        }
        for method, name in _METHODS.items()
    ]
    return [
        footnote(say("Without noise, a shorter description may cover the very same rows. It is graded too general.")),
        Heading(say("Across 100 pairs of thresholds")),
        footnote(say("The share of findings that are useful: exact or too general. An empty square had no findings.")),
        Chart.hidden_or_shown_as_a_whole(
            partial(useful_rule_share_heat_maps, sweep),
            _SYNTHETIC_FIGURES,
            say("Share of useful findings by support and confidence"),
        ),
        Chart.hidden_or_shown_as_a_whole(
            partial(mined_rules_vs_kept_groups_chart, sweep), _SYNTHETIC_FIGURES, say("Rules mined against groups kept")
        ),
        Table.from_rows(say("Grades"), rows),
    ]


def score_plots(before: pd.DataFrame, after: pd.DataFrame, quantiles: bool, render_text: TextRenderer) -> go.Figure:
    """Return scatter plots, or with `quantiles` Q-Q plots, of each individual score before and after a scenario."""
    figure = make_subplots(
        cols=3, subplot_titles=[SCORE_NAMES[name] for name in LISTED_SCORES], horizontal_spacing=0.08
    )
    for column, name in enumerate(LISTED_SCORES, start=1):
        x, y = (np.sort(frame[name]) if quantiles else frame[name].to_numpy() for frame in (before, after))
        some = np.linspace(0, len(x) - 1, _MOST_DOTS).astype(int)
        figure.add_scatter(x=[-1, 1], y=[-1, 1], row=1, col=column, **_DIAGONAL)
        marker = {"color": PROTECTED, "size": 4, "opacity": 0.5}
        figure.add_scatter(x=x[some], y=y[some], mode="markers", marker=marker, row=1, col=column, name="")
    figure.update_xaxes(title=render_text(say("Original")), zeroline=False).update_yaxes(zeroline=False)
    return with_common_layout(figure, 320, showlegend=False, yaxis_title=render_text(say("Scenario")))


def _planted_truth_sentence(original: Analysis, name: str, table: pd.DataFrame) -> TranslatableText:
    if name == "a":
        return say("Truth: the added variable has no bearing on income, so the like-for-like gap is the original's.")
    if name == "b":
        return say("Truth: incomes were redrawn from a tree that never saw race, so the like-for-like gap is zero.")
    changed = table["income"] != original.table_columns.table["income"]
    harmed = int((changed & (table["race"] != "White")).sum())
    return say(
        "Truth: in doubtful cases, {harmed} non-white people lost a favourable outcome "
        "and {helped} white people gained one.",
        harmed=harmed,
        helped=changed.sum() - harmed,
    )


def _paper_reproduction_blocks(original: Analysis) -> list[Block]:
    runs = adult.scores_from_random_and_exact_matching_orders(original)
    formatter = NumberFormatter.for_people_in(original.study)
    message = say(
        "Two runs of 100 random orders give D a correlation of {correlation}. "
        "One run differs from the exact average by up to {most} for a single person.",
        correlation=formatter.number(runs.corr().iloc[0, 1], 4),
        most=formatter.number((runs["first run"] - runs["exact"]).abs().max(), 2),
    )
    whose = (say("everyone"), say("reference"), say("protected"))
    headings = [*(say("Accuracy: {who}", who=who) for who in whose), *(say("Paper: {who}", who=who) for who in whose)]
    lines = adult.reproduce_papers_table_1(original).merge(adult.PAPER_TABLE, on="changed").itertuples(index=False)
    rows: list[Row] = [
        {
            say("Protected relabelled (%)"): changed,
            **{name: formatter.number(one, 2) for name, one in zip(headings, figures, strict=True)},
        }
        for changed, *figures in lines
    ]
    return [Text(message), Table.from_rows(say("Table 1"), rows)]


def adult_experiment_blocks(
    original: Analysis, name: str, table: pd.DataFrame, question: Question, neighbours: int
) -> list[Block]:
    """Return the display blocks that compare the gap and the scores in an Adult scenario with those in the original
    table.
    """
    changed = Analysis.from_question(table, question, earlier=original)
    gap = changed.gap()
    before = adult.individual_scores_table(original, neighbours)
    after = adult.individual_scores_table(changed, neighbours)
    checks = original.memo.get("paper", (), lambda: _paper_reproduction_blocks(original))
    found = say("Found: a like-for-like gap of {gap}.", gap=gap_with_interval(gap))
    plots, formatter = partial(score_plots, before, after), NumberFormatter.for_people_in(gap)
    return [
        Callout(
            CalloutTone.NOTE,
            capitalised(VERDICT_TITLES[gap.verdict]),
            [_planted_truth_sentence(original, name, table), found],
        ),
        gaps_table(say("Gaps"), say("Table"), [(say("Original"), original.gap()), (say("Scenario"), gap)]),
        Heading(say("The scores, before and after")),
        footnote(
            say(
                "Person by person, for {most} of the protected people. On the dashed line, nothing changed.",
                most=_MOST_DOTS,
            )
        ),
        Chart.hidden_or_shown_as_a_whole(partial(plots, False), formatter, say("Scatter plots of the three scores")),
        footnote(say("Quantile against quantile. Discrimination pulls D below the line, and lifts D̄ and δ above it.")),
        Chart.hidden_or_shown_as_a_whole(partial(plots, True), formatter, say("Q-Q plots of the three scores")),
        CollapsibleSection(say("The paper's stability check and its Table 1"), checks),
    ]


def hiring_stages_experiment_blocks(table: pd.DataFrame, planted: process.SimulatedDiscrimination) -> list[Block]:
    """Return the display blocks that compare the barrier planted in a hiring process with what the audit finds."""
    all_stages = Analysis.from_question(table, process.QUESTION).with_options(score_columns=process.SCORES)
    funnel, cutoffs = all_stages.funnel(), all_stages.cutoffs()
    at_stage = (
        Analysis.from_question(table, replace(all_stages.study.question, stage=planted.stage))
        if planted.stage
        else all_stages
    )
    trend = at_stage.trend()
    assert funnel is not None and trend is not None and cutoffs is not None
    stage, size = planted.stage or process.STAGES[-1], _SYNTHETIC_FIGURES.unsigned_gap(planted.pass_rate_penalty)
    barrier = say(
        "Women reach “{stage}” {size} less often, from quarter {quarter} on.",
        stage=stage,
        size=size,
        quarter=planted.start_quarter,
    )
    underrated = say(
        "The test underrates women by {size} standard deviations.", size=format_setting_value(planted.test_score_gap)
    )
    lines = [
        barrier if planted.stage else say("No stage has a barrier."),
        *([say("From July on, other women apply.")] if planted.applicant_mix_changes else []),
        *([underrated] if planted.test_score_gap else []),
    ]
    return [
        Callout(CalloutTone.NOTE, say("What was planted"), lines),
        *funnel_blocks(all_stages, funnel)[:2],
        Heading(say("Reaching “{stage}”, over time", stage=stage)),
        *trend_blocks(at_stage, trend)[:2],
        Heading(say("The test")),
        *cutoffs_blocks(all_stages, cutoffs)[:2],
    ]

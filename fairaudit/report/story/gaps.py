"""The story of a gap: two crowds, who is where, the gap in each part, and the verdict."""

from functools import partial

import numpy as np

from fairaudit.core.messages import Words, capitalised, join_with_and, paragraph, say, value_of
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import overall_gaps_by_finding
from fairaudit.methods.findings.results import Result
from fairaudit.methods.raw.spread import BinCount, class_counts_by_bin
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.crowds import CROWD_SIZE, spread_chart, two_dots_chart
from fairaudit.report.charts.figures import gaps_block
from fairaudit.report.parts.comparison_picture import amount_axis, comparison_picture, has_an_estimate
from fairaudit.report.story.scene import Scene
from fairaudit.report.text.claims import abridged_column_names, as_sentence, gap_clause, significance_sentence
from fairaudit.report.text.findings import (
    local_reference_name,
    name_with_period,
    protected_name,
    raw_count_sentences,
    result_callout,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import Figure, FigureFormatter
from fairaudit.spec.shape import Shape
from fairaudit.study.coarsen import ContextVariable

_FEWEST_IN_A_ROW = 5  # of each side; the rates of fewer people would be read as if they meant something


def variables_by_influence(analysis: Analysis) -> list[ContextVariable]:
    """Return the context variables, starting with the one that moves the gap most."""
    ranks = {one.name: rank for rank, one in enumerate(analysis.method_results.context_scrutiny().covariates)}
    return sorted(analysis.study.context, key=lambda variable: ranks.get(variable.name, len(ranks)))


def most_influential_variable(analysis: Analysis) -> ContextVariable | None:
    """Return the variable that moves the gap most, among those that put these people into more than one bin."""
    return next((one for one in variables_by_influence(analysis) if one.bins.min() < one.bins.max()), None)


def _influential_variable_bins(analysis: Analysis) -> tuple[str, list[BinCount]]:
    """Return the name of the context variable that moves the gap most, and the counts and outcomes in its bins."""
    variable = most_influential_variable(analysis)
    assert variable is not None
    return variable.name, class_counts_by_bin(analysis.study, variable)


def shared_bins(analysis: Analysis) -> list[BinCount]:
    """Return the bins of the most influential variable in which both classes have enough people for a rate or mean."""
    return [
        one
        for one in _influential_variable_bins(analysis)[1]
        if one.label is not None and min(one.head_counts) >= _FEWEST_IN_A_ROW
    ]


def level_figure(names: DisplayNames, level: float) -> Figure:
    """Return a favourable rate as the share to whom the decision happened, or a mean as an amount."""
    of = FigureFormatter.of(names.study)
    if not of.measure.is_rate:
        return of.amount(level)
    share = names.outcome_verb().share_it_applies_to(level)
    return of.percent(share, 0 if 0.05 <= share <= 0.99 or share in (0, 1) else None)


def level_axis(names: DisplayNames) -> Words:
    """Return the title of an axis of rates or mean amounts, as `level_figure` gives them."""
    if names.study.outcome.measure.is_rate:
        return say("Share who {happened} (%)", happened=names.outcome_verb().phrase)
    return amount_axis(names)


def _picture(analysis: Analysis, result: Result, with_estimate: bool) -> list[Chart]:
    """Return the picture of a comparison. Amounts in mixed units have no mean, so only their gap is drawn."""
    names = DisplayNames(analysis.audited_study)
    of_the_gap = gaps_block(
        [(capitalised(protected_name(names, result)), result.gap)], say("The gap between the two sides")
    )
    return comparison_picture(names, result, with_estimate) or [of_the_gap]


def raw_gap_scene(analysis: Analysis) -> Scene:
    """Return the scene that shows the two classes' raw rates or means."""
    result = analysis.focused_result()
    names, gap = DisplayNames(analysis.audited_study).with_rating_cut_of(result.pair.study), result.gap
    if result.pair.question.shape == Shape.CHOSEN:
        count = paragraph(*raw_count_sentences(names, result))
    else:
        sides = name_with_period(protected_name(names, result), result), local_reference_name(names, result)
        count = as_sentence(gap_clause(names, FigureFormatter.of(gap), sides, gap.rate, gap.raw, result.stage))
    if has_an_estimate(result):
        doubt = say("A count alone proves little. The two sides may differ in something that matters.")
    else:
        doubt = say("A count alone proves little. Luck makes differences too.")
    return Scene(paragraph(count, doubt), _picture(analysis, result, with_estimate=False))


def _icon_counts(shares: list[float]) -> list[int]:
    """Return shares as whole numbers of icons that add up to a hundred, by the method of largest remainders."""
    exact = CROWD_SIZE * np.array(shares)
    figures = np.floor(exact).astype(int)
    figures[np.argsort(figures - exact, kind="stable")[: CROWD_SIZE - figures.sum()]] += 1
    return figures.tolist()


def _bin_name(column: str, count: BinCount) -> Words:
    return say("All others") if count.label is None else value_of(count.label, column)


def distribution_scene(analysis: Analysis) -> Scene:
    """Return the scene that shows how each class is spread over the variable that moves the gap most."""
    names, of, (column, counts) = (
        DisplayNames(analysis.study),
        FigureFormatter.of(analysis.study),
        _influential_variable_bins(analysis),
    )
    labels = []
    for count in counts:
        label = say(
            "{name}: {what}", name=_bin_name(column, count), what=level_figure(names, count.pooled_mean_outcome)
        )
        labels.append(say("{label} ▼", label=label) if count.is_below_average else label)
    figures = zip(*(_icon_counts([count.class_shares[side] for count in counts]) for side in (0, 1)), strict=True)
    ours, theirs = (sum(count.class_shares[side] for count in counts if count.is_below_average) for side in (0, 1))
    words = say(
        "Now the two sides are sorted by {column}. In the rows marked ▼, people fare worse than the average. "
        "Those rows hold {ours} of {who}, and {theirs} of {others}.",
        column=names.column(column),
        ours=of.percent(ours, 0),
        who=names.protected,
        theirs=of.percent(theirs, 0),
        others=names.reference,
    )
    caption = say("Each side is 100 figures. Beside each row, for both together: {level}", level=level_axis(names))
    sides = [capitalised(names.protected), capitalised(names.reference)]
    draw = partial(spread_chart, dict(zip(labels, figures, strict=True)), sides, caption)
    return Scene(words, [Chart.indivisible(draw, of, say("How the two sides are spread over one column"))])


def gap_by_bin_scene(analysis: Analysis) -> Scene:
    """Return the scene that shows the raw gap overall, and within each bin of the variable that moves it most."""
    study, gap, counts = analysis.study, analysis.gap(), shared_bins(analysis)
    names, column = DisplayNames(study), _influential_variable_bins(analysis)[0]
    rows: dict[Words, tuple[float, float]] = {say("All together"): (gap.rate, gap.reference_rate)}
    rows |= {_bin_name(column, count): count.mean_outcomes for count in counts}
    levels = {name: (level_figure(names, ours), level_figure(names, theirs)) for name, (ours, theirs) in rows.items()}
    leads = [gap.measure.sign * (count.mean_outcomes[0] - count.mean_outcomes[1]) for count in counts]
    is_in_bands = any(variable.edges for variable in study.context if variable.name == column)
    words = say(
        "The top row is everybody. Each row below compares people with the same {fact}. "
        "There, {who} fared worse in {worse} of {rows}, and better in {better}. Small differences may be luck.",
        fact=say("range of {column}", column=names.column(column)) if is_in_bands else names.column(column),
        who=names.protected,
        worse=sum(lead < -1e-12 for lead in leads),
        rows=len(counts),
        better=sum(lead > 1e-12 for lead in leads),
    )
    sides = [capitalised(names.protected), capitalised(names.reference)]
    draw = partial(two_dots_chart, levels, sides, level_axis(names))
    return Scene(
        words, [Chart.indivisible(draw, FigureFormatter.of(study), say("The gap over all, and within each part"))]
    )


def _finding_behind_an_unclear_gap(analysis: Analysis) -> Result | None:
    """Return the narrower finding that page 1 reports for these people, if their overall gap could be zero."""
    result = analysis.focused_result()
    if result.is_harm and not result.gap.low < 0 < result.gap.high:
        return None
    overall_gaps = overall_gaps_by_finding(analysis.findings())
    return next((finding for finding, wider in overall_gaps.items() if wider.comparison == result.comparison), None)


def verdict_scene(analysis: Analysis) -> Scene:
    """Return the scene with the audit's verdict on the comparison, and the variables taken to be fair reasons."""
    names, narrower = DisplayNames(analysis.audited_study), _finding_behind_an_unclear_gap(analysis)
    result = narrower or analysis.focused_result()
    lead = say("Over all, no clear harm shows. But in one part it does.") if narrower else None
    title = result_callout(names, result, analysis.findings().minimum_detectable_gap(result)).title
    sure = significance_sentence(result.p_value) if result.gap.is_established and not narrower else None
    basis = None
    if has_an_estimate(result) and (columns := [one.name for one in variables_by_influence(analysis)]):
        basis = say(
            "Comparable means alike in {columns}. You must judge if that is fair.",
            columns=join_with_and(abridged_column_names(names, columns, most=3)),
        )
    return Scene(paragraph(lead, as_sentence(title), sure, basis), _picture(analysis, result, with_estimate=True))

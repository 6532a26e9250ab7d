"""The story of a gap: two crowds, who is where, the gap in each part, and the verdict."""

from functools import partial

import numpy as np

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.messages import (
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    in_quotes,
    join_sentences,
    join_with_and,
    say,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.raw.bin_counts import ClassCountsInBin, class_counts_by_bin
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.figures import gaps_chart_block
from fairaudit.report.charts.pictograms import CROWD_SIZE, distribution_pictogram, dumbbell_chart
from fairaudit.report.parts.comparison_picture import amount_axis_title, comparison_picture, has_adjusted_estimate
from fairaudit.report.story.scene import Scene
from fairaudit.report.story.subject import (
    first_subgroup_finding,
    mean_outcome_for_display,
    variable_to_split_people_by,
    variables_by_influence,
)
from fairaudit.report.text.claims import as_sentence, gap_clause, shortened_list_of_column_names, significance_sentence
from fairaudit.report.text.findings import (
    append_period_to_name,
    protected_class_name,
    raw_count_sentences,
    reference_name_within_subgroup,
    result_callout,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.shape import TableShape
from fairaudit.study.coarsen import ContextVariable

_FEWEST_IN_A_ROW = 5  # of each side; the rates of fewer people would be read as if they meant something


def _splitting_variable_and_bins(analysis: Analysis) -> tuple[ContextVariable, list[ClassCountsInBin]]:
    """Return the variable by which the story sorts people, and the counts and outcomes in its bins."""
    variable = variable_to_split_people_by(analysis)
    assert variable is not None
    return variable, class_counts_by_bin(analysis.study, variable)


def _bins_with_both_classes(bins: list[ClassCountsInBin]) -> list[ClassCountsInBin]:
    """Return the bins in which both classes have enough people for a rate or a mean."""
    return [one for one in bins if one.label is not None and min(one.head_counts) >= _FEWEST_IN_A_ROW]


def can_show_gap_by_bin(analysis: Analysis) -> bool:
    """Return whether some bin of the splitting variable has enough people of both classes to show a gap."""
    return bool(_bins_with_both_classes(_splitting_variable_and_bins(analysis)[1]))


def mean_outcome_axis_title(names: DisplayNames) -> TranslatableText:
    """Return the title of an axis of rates or mean amounts, as `mean_outcome_for_display` gives them."""
    if names.study.outcome.measure.is_rate:
        return say("Share who {happened} (%)", happened=names.outcome_verb().phrase)
    return amount_axis_title(names)


def _comparison_chart(analysis: Analysis, result: ComparisonResult, with_estimate: bool) -> list[Chart]:
    """Return the picture of a comparison. Amounts in mixed units have no mean, so only their gap is drawn."""
    names = DisplayNames(analysis.study_of_whole_audit)
    of_the_gap = gaps_chart_block(
        [(capitalised(protected_class_name(names, result)), result.gap)], say("The gap between the two sides")
    )
    return comparison_picture(names, result, with_estimate) or [of_the_gap]


def raw_gap_scene(analysis: Analysis) -> Scene:
    """Return the scene that shows the two classes' raw rates or means."""
    result = analysis.selected_comparison_result()
    names = DisplayNames(analysis.study_of_whole_audit).for_study_at_other_rating_threshold(result.category_pair.study)
    gap = result.gap
    if result.category_pair.question.shape == TableShape.CHOSEN:
        count = join_sentences(*raw_count_sentences(names, result))
    else:
        sides = (
            append_period_to_name(protected_class_name(names, result), result),
            reference_name_within_subgroup(names, result),
        )
        count = as_sentence(
            gap_clause(names, NumberFormatter.for_people_in(gap), sides, gap.rate, gap.raw, result.stage)
        )
    if has_adjusted_estimate(result):
        doubt = say("A count alone proves little. The two sides may differ in something that matters.")
    else:
        doubt = say("A count alone proves little. Luck makes differences too.")
    return Scene(join_sentences(count, doubt), _comparison_chart(analysis, result, with_estimate=False))


def _apportion_by_largest_remainder(icons: int, shares: Floats) -> Ints:
    """Return whole numbers in proportion to `shares` that add up to `icons`, by the method of largest remainders."""
    exact = icons * shares / (shares.sum() or 1)
    counts = np.floor(exact).astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: icons - counts.sum()]] += 1
    return counts


def _icon_counts(counts: list[ClassCountsInBin], side: int) -> list[int]:
    """Return one class's hundred icons by bin. The bins below average get exactly the percentage that the text says."""
    shares = np.array([count.class_shares[side] for count in counts])
    is_below = np.array([count.is_below_average for count in counts])
    below, icons = round(CROWD_SIZE * shares[is_below].sum()), np.zeros(len(counts), int)
    icons[is_below] = _apportion_by_largest_remainder(below, shares[is_below])
    icons[~is_below] = _apportion_by_largest_remainder(CROWD_SIZE - below, shares[~is_below])
    return icons.tolist()


def _bin_name(column: str, count: ClassCountsInBin) -> TranslatableText:
    return say("All others") if count.label is None else column_value_as_message_part(count.label, column)


def _bin_name_with_outcome(names: DisplayNames, column: str, count: ClassCountsInBin) -> TranslatableText:
    """Return a bin's name with how everybody in it fared, marked if that is worse than the average."""
    name, level = _bin_name(column, count), mean_outcome_for_display(names, count.pooled_mean_outcome)
    if names.study.outcome.measure.is_rate:
        label = say("{name} ({share} {happened})", name=name, share=level, happened=names.outcome_verb().phrase)
    else:
        label = say("{name} (average {amount})", name=name, amount=level)
    return say("▼ {label}", label=label) if count.is_below_average else label


def distribution_scene(analysis: Analysis) -> Scene:
    """Return the scene that shows how each class is spread over the splitting variable."""
    names, formatter = DisplayNames(analysis.study), NumberFormatter.for_people_in(analysis.study)
    variable, counts = _splitting_variable_and_bins(analysis)
    labels = [_bin_name_with_outcome(names, variable.name, count) for count in counts]
    icons = zip(_icon_counts(counts, 0), _icon_counts(counts, 1), strict=True)
    ours, theirs = (sum(count.class_shares[side] for count in counts if count.is_below_average) for side in (0, 1))
    words = say(
        "Now the two sides are sorted by {column}. In the rows marked ▼, people fare worse than the average. "
        "Those rows hold {ours} of {who}, and {theirs} of {others}.",
        column=names.column_name(variable.name),
        ours=formatter.percent(ours, 0),
        who=names.protected,
        theirs=formatter.percent(theirs, 0),
        others=names.reference,
    )
    caption = say("Each side is drawn as 100 figures. The number in brackets is for both sides together.")
    sides = [capitalised(names.protected), capitalised(names.reference)]
    draw = partial(distribution_pictogram, dict(zip(labels, icons, strict=True)), sides, caption)
    return Scene(
        words, [Chart.hidden_or_shown_as_a_whole(draw, formatter, say("How the two sides are spread over one column"))]
    )


def _both_classes_outcomes(names: DisplayNames, means: tuple[float, float]) -> TranslatableText:
    ours, theirs = (mean_outcome_for_display(names, mean) for mean in means)
    return say("{ours} against {theirs}", ours=ours, theirs=theirs)


def _sentences_on_worst_and_best_bins(
    names: DisplayNames, column: str, counts: list[ClassCountsInBin]
) -> TranslatableText:
    """Return the sentences on the bins in which the protected class is furthest behind, and furthest ahead."""
    sign = names.study.outcome.measure.higher_is_better_sign
    leads = np.array([sign * (count.mean_outcomes[0] - count.mean_outcomes[1]) for count in counts])
    if np.abs(leads).max() < 1e-12:
        return say("There, the two sides fared exactly alike.")
    worst, best = counts[leads.argmin()], counts[leads.argmax()]
    if worst is best:
        extremes = say("There it is {outcomes}.", outcomes=_both_classes_outcomes(names, worst.mean_outcomes))
    else:
        extremes = say(
            "For {who}, the worst gap is in {worst}: {worst_outcomes}. The best is in {best}: {best_outcomes}.",
            who=names.protected,
            worst=in_quotes(_bin_name(column, worst)),
            worst_outcomes=_both_classes_outcomes(names, worst.mean_outcomes),
            best=in_quotes(_bin_name(column, best)),
            best_outcomes=_both_classes_outcomes(names, best.mean_outcomes),
        )
    return join_sentences(extremes, say("One row may be luck."))


def gap_by_bin_scene(analysis: Analysis) -> Scene:
    """Return the scene that shows the raw gap overall, and within each bin of the splitting variable."""
    names = DisplayNames(analysis.study)
    gap = analysis.gap()
    variable, every_bin = _splitting_variable_and_bins(analysis)
    counts = _bins_with_both_classes(every_bin)
    rows: dict[TranslatableText, tuple[float, float]] = {say("All together"): (gap.rate, gap.reference_rate)}
    rows |= {_bin_name(variable.name, count): count.mean_outcomes for count in counts}
    levels = {
        name: (mean_outcome_for_display(names, ours), mean_outcome_for_display(names, theirs))
        for name, (ours, theirs) in rows.items()
    }
    column = names.column_name(variable.name)
    words = join_sentences(
        say("All together: {outcomes}.", outcomes=_both_classes_outcomes(names, (gap.rate, gap.reference_rate))),
        say(
            "Other rows compare people with the same {fact}.",
            fact=say("range of {column}", column=column) if variable.edges else column,
        ),
        _sentences_on_worst_and_best_bins(names, variable.name, counts),
        say("Tiny rows are omitted.") if len(counts) < len(every_bin) else None,
    )
    sides = [capitalised(names.protected), capitalised(names.reference)]
    draw = partial(dumbbell_chart, levels, sides, mean_outcome_axis_title(names), is_share=gap.measure.is_rate)
    description = say("The gap over all, and within each part")
    return Scene(
        words, [Chart.hidden_or_shown_as_a_whole(draw, NumberFormatter.for_people_in(analysis.study), description)]
    )


def verdict_scene(analysis: Analysis) -> Scene:
    """Return the scene with page 1's verdict on these people, and the variables taken to be fair reasons."""
    names = DisplayNames(analysis.study_of_whole_audit)
    whole = analysis.selected_comparison_result()
    narrower = first_subgroup_finding(analysis)
    result = narrower or whole
    title = as_sentence(result_callout(names, result, analysis.findings().minimum_detectable_gap(result)).title)
    if narrower is None:
        verdict = join_sentences(title, significance_sentence(result.p_value) if result.gap.is_established else None)
    elif whole.is_harm and not whole.gap.low < 0 < whole.gap.high:
        verdict = join_sentences(say("The audit traces the harm to a smaller group."), title)
    else:
        verdict = join_sentences(say("Over all, no clear harm shows. But in one part it does."), title)
    basis = None
    if has_adjusted_estimate(result) and (columns := [one.name for one in variables_by_influence(analysis)]):
        basis = say(
            "Comparable means alike in {columns}. You decide what may count.",
            columns=join_with_and(shortened_list_of_column_names(names, columns, max_count=3)),
        )
    return Scene(join_sentences(verdict, basis), _comparison_chart(analysis, result, with_estimate=True))

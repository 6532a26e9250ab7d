"""The story of a repair: who changes, and what a model then does. It tells of the default repair."""

from functools import partial

from fairaudit.core.messages import TranslatableText, capitalised, join_sentences, say
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.repair.model_refit import PassRate
from fairaudit.methods.repair.review import RepairReview
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.figures import GREEN, PROTECTED, REFERENCE, gaps_chart_block
from fairaudit.report.charts.pictograms import CROWD_SIZE, PALE, PictogramRow, dumbbell_chart, pictogram_chart
from fairaudit.report.parts.comparison_picture import amount_axis_title, labelled_pictogram_row
from fairaudit.report.story.scene import Scene
from fairaudit.report.text.findings import protected_class_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.repairs import repair_title
from fairaudit.spec.repair_plan import RepairPlan


def _before_and_after_repair_chart(analysis: Analysis) -> Chart:
    """Return a chart of the protected class's outcomes in the original table and in the repaired one."""
    names = DisplayNames(analysis.study_of_whole_audit)
    result = analysis.selected_comparison_result()
    review = analysis.review_repair(RepairPlan(), groups=False)
    before, after, formatter = review.before.gap, review.after.gap, NumberFormatter.for_people_in(result.gap)
    whom, description = protected_class_name(names, result), say("The same people, before and after the repair")
    if not formatter.measure.has_common_unit:
        return gaps_chart_block([(say("Before"), before), (say("After"), after)], description)
    if not formatter.measure.is_rate:
        gaps: dict[TranslatableText, tuple[float, float]] = {
            say("Before"): (before.rate, before.comparable_rate),
            say("After"): (after.rate, before.comparable_rate),
        }
        levels = {name: (formatter.amount(own), formatter.amount(due)) for name, (own, due) in gaps.items()}
        sides = [capitalised(whom), say("Comparable people, estimated")]
        return Chart.hidden_or_shown_as_a_whole(
            partial(dumbbell_chart, levels, sides, amount_axis_title(names)), formatter, description
        )
    happened = names.outcome_verb()
    old, new = formatter.two_rates_with_enough_decimals(
        happened.share_of_people_it_describes(before.rate), happened.share_of_people_it_describes(after.rate)
    )
    fewer, more = sorted(round(CROWD_SIZE * share.value) for share in (old, new))
    colours = {PROTECTED: fewer, GREEN: more - fewer, PALE: CROWD_SIZE - more}
    crowds = [
        labelled_pictogram_row(say("Before"), old, PROTECTED),
        PictogramRow(say("After: {share}", share=new), colours),
    ]
    caption = join_sentences(
        say("Of every 100 {who}, the orange ones {happened}.", who=whom, happened=happened.phrase),
        say("For the green ones, the repair reverses the decision.") if more > fewer else None,
    )
    return Chart.hidden_or_shown_as_a_whole(partial(pictogram_chart, crowds, caption), formatter, description)


def repair_scene(analysis: Analysis) -> Scene:
    """Return the scene on how many people the repair changes, and on what that does for the protected class."""
    repaired, result = analysis.repair(RepairPlan()), analysis.selected_comparison_result()
    whom = protected_class_name(DisplayNames(analysis.study_of_whole_audit), result)
    method = say("A repair changes only a copy of the table, and only where harm was found.")
    if not len(repaired.changes):
        done: TranslatableText = say("For {who}, it changes nothing.", who=whom)
    else:
        done = say("The change: {change}.", change=repair_title(analysis.study_of_whole_audit, repaired))
        harmed = {(one.trait, one.category) for one in analysis.findings()}
        if analysis.comparison_in_focus is None and len(harmed) > 1:
            done = join_sentences(done, say("That covers everyone harmed. The picture shows only {who}.", who=whom))
    return Scene(join_sentences(method, done), [_before_and_after_repair_chart(analysis)])


def _share_shown(names: DisplayNames, rate: PassRate) -> float:
    """Return the share whom the model passes or, in a story about a bad outcome such as a layoff, decides against."""
    return names.outcome_verb().share_of_people_it_describes(rate.share)


def _reference_pictogram_rows(
    names: DisplayNames, review: RepairReview, result: ComparisonResult, harmed: PassRate
) -> list[PictogramRow]:
    """Return a row on how the repaired table's model treats the category that the harmed one is compared with."""
    others = [one for one in review.passed_after if one.trait == harmed.trait and one.category != harmed.category]
    rows = []
    for other in others:
        if other.category == result.reference or len(others) == 1:
            name = say("{who}, by the repaired table", who=names.describe_people({other.trait: other.category}))
            share, _ = NumberFormatter.for_people_in(other).two_rates_with_enough_decimals(
                _share_shown(names, other), _share_shown(names, harmed)
            )
            rows.append(labelled_pictogram_row(name, share, REFERENCE))
    return rows


def trained_model_scene(analysis: Analysis) -> Scene:
    """Return the scene on how a model decides on each class, trained before and after the repair."""
    names = DisplayNames(analysis.study_of_whole_audit)
    result = analysis.selected_comparison_result()
    review = analysis.review_repair(RepairPlan(), groups=False)
    pairs = list(zip(review.passed_before, review.passed_after, strict=True))
    harmed = [(old, new) for old, new in pairs if (old.trait, old.category) in review.repaired_trait_categories]
    method = say("A computer model learns from the table, then judges new people.")
    if not harmed:
        unknown = say("Here, the harmed groups are too small to show what it learns about them.")
        return Scene(join_sentences(method, unknown), [_before_and_after_repair_chart(analysis)])
    old, new = max(harmed, key=lambda two: (two[0].trait == result.trait, abs(two[1].share - two[0].share)))
    formatter = NumberFormatter.for_people_in(old)
    before, after = formatter.two_rates_with_enough_decimals(_share_shown(names, old), _share_shown(names, new))
    whom = names.describe_people({old.trait: old.category})
    crowds = [
        labelled_pictogram_row(say("{who}, by the old table", who=whom), before, PROTECTED),
        labelled_pictogram_row(say("{who}, by the repaired table", who=whom), after, GREEN),
        *_reference_pictogram_rows(names, review, result, old),
    ]
    decides = say("decides against") if names.outcome_verb().is_adverse else say("passes")
    effect = say(
        "Taught by the old table, it {decides} {before} of {who}. After the repair, that is {after}.",
        decides=decides,
        before=before,
        who=whom,
        after=after,
    )
    has_other_ages = result.category_pair.is_age_range and old.trait == result.trait and old.category != result.category
    words = join_sentences(
        method,
        say("It sees only broad ranges of age.") if has_other_ages else None,
        effect,
        say("Models exaggerate patterns, so the table's own rates differ."),
    )
    caption = say("Of every 100, the model {decides} the coloured figures", decides=decides)
    description = say("Whom a usual model passes, before and after")
    draw = partial(pictogram_chart, crowds, caption)
    return Scene(words, [Chart.hidden_or_shown_as_a_whole(draw, formatter, description)])

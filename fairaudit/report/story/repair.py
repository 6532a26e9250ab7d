"""The story of a repair: who changes, and what a model then does. It tells of the default repair."""

from functools import partial

from fairaudit.core.messages import TranslatableText, capitalised, join_sentences, say
from fairaudit.engine.analysis import Analysis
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


def trained_model_scene(analysis: Analysis) -> Scene:
    """Return the scene on the share of each class that a model passes, trained before and after the repair."""
    names = DisplayNames(analysis.study_of_whole_audit)
    result = analysis.selected_comparison_result()
    review = analysis.review_repair(RepairPlan(), groups=False)
    pairs = list(zip(review.passed_before, review.passed_after, strict=True))
    harmed = [(old, new) for old, new in pairs if (old.trait, old.category) in review.repaired_trait_categories]
    method = say("A computer model learns from the table, and then judges people whom it has never seen.")
    if not harmed:
        unknown = say("Here, the harmed groups are too small to show what it learns about them.")
        return Scene(join_sentences(method, unknown), [_before_and_after_repair_chart(analysis)])
    old, new = max(harmed, key=lambda two: (two[0].trait == result.trait, abs(two[1].share - two[0].share)))
    before, after = NumberFormatter.for_people_in(old).two_rates_with_enough_decimals(old.share, new.share)
    whom = names.describe_people({old.trait: old.category})
    crowds = [
        labelled_pictogram_row(say("{who}, by the old table", who=whom), before, PROTECTED),
        labelled_pictogram_row(say("{who}, by the repaired table", who=whom), after, GREEN),
    ]
    for _, other in pairs:
        if (other.trait, other.category) == (old.trait, result.reference):
            name = say("{who}, by the repaired table", who=names.describe_people({other.trait: other.category}))
            crowds.append(
                labelled_pictogram_row(
                    name,
                    NumberFormatter.for_people_in(other).two_rates_with_enough_decimals(other.share, old.share)[0],
                    REFERENCE,
                )
            )
    effect = say(
        "Taught by the old table, it passes {before} of {who}. Taught by the repaired one, it passes {after}.",
        before=before,
        who=whom,
        after=after,
    )
    draw = partial(pictogram_chart, crowds, say("Of every 100, the model passes the coloured figures"))
    chart = Chart.hidden_or_shown_as_a_whole(
        draw, NumberFormatter.for_people_in(old), say("Whom a usual model passes, before and after")
    )
    return Scene(join_sentences(method, effect, say("These are not the table's own rates.")), [chart])

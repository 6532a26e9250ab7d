"""One comparison told in pictures, a step at a time, for an audience that knows no statistics.

A step has one picture, at most 50 words, and no term from the glossary. It only reads the audit's results.
"""

from collections.abc import Callable
from typing import NamedTuple

from fairaudit.core.messages import TranslatableText, say
from fairaudit.engine.analysis import Analysis
from fairaudit.report.parts.comparison_picture import has_adjusted_estimate
from fairaudit.report.story import gaps, groups, people, repair
from fairaudit.report.story.scene import Scene
from fairaudit.report.story.subject import first_subgroup_finding, variable_to_split_people_by
from fairaudit.spec.output_options import Section


class StoryStep(NamedTuple):
    """A step of the story: its title, and the function that works out its scene."""

    title: TranslatableText
    scene: Callable[[Analysis], Scene]


def story_steps_for_analysis(analysis: Analysis) -> list[StoryStep]:
    """Return the steps that mean something for this table, in the order in which they are told."""
    result = analysis.selected_comparison_result()
    steps = [StoryStep(say("Two crowds"), gaps.raw_gap_scene)]
    if (
        analysis.report_section_applies(Section.GAPS)
        and result.gap.measure.has_common_unit
        and variable_to_split_people_by(analysis)
    ):
        steps.append(StoryStep(say("Who is where"), gaps.distribution_scene))
        if gaps.can_show_gap_by_bin(analysis):
            steps.append(StoryStep(say("The gap, part by part"), gaps.gap_by_bin_scene))
    steps.append(
        StoryStep(
            say("Comparable people") if has_adjusted_estimate(result) else say("Could it be luck?"), gaps.verdict_scene
        )
    )
    if analysis.report_section_applies(Section.GROUPS):
        steps.append(StoryStep(say("The search for groups"), groups.rule_mining_scene))
    if analysis.report_section_applies(Section.PEOPLE):
        steps += [
            StoryStep(say("One person"), people.one_person_scene),
            StoryStep(say("Every person"), people.score_histograms_scene),
        ]
    if analysis.report_section_applies(Section.REPAIR):
        steps.append(StoryStep(say("The repair"), repair.repair_scene))
        if result.gap.measure.is_rate and (result.is_harm or first_subgroup_finding(analysis)):
            steps.append(StoryStep(say("What a model learns"), repair.trained_model_scene))
    return steps

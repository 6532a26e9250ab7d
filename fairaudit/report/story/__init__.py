"""One comparison told in pictures, a step at a time, for an audience that knows no statistics.

A step has one picture, at most 50 words, and no term from the glossary. It only reads the audit's results.
"""

from collections.abc import Callable
from typing import NamedTuple

from fairaudit.core.messages import Words, say
from fairaudit.engine.analysis import Analysis
from fairaudit.report.parts.comparison_picture import has_adjusted_estimate
from fairaudit.report.story import gaps, groups, people, repair
from fairaudit.report.story.scene import Scene
from fairaudit.spec.handover import Section


class Step(NamedTuple):
    """A step of the story: its title, and the function that works out its scene."""

    title: Words
    scene: Callable[[Analysis], Scene]


def steps_for(analysis: Analysis) -> list[Step]:
    """Return the steps that mean something for this table, in the order in which they are told."""
    result = analysis.focused_result()
    steps = [Step(say("Two crowds"), gaps.raw_gap_scene)]
    if (
        analysis.offers_report_section(Section.GAPS)
        and result.gap.measure.has_common_unit
        and gaps.variable_to_split_people_by(analysis)
    ):
        steps.append(Step(say("Who is where"), gaps.distribution_scene))
        if gaps.bins_with_both_classes(analysis):
            steps.append(Step(say("The gap, part by part"), gaps.gap_by_bin_scene))
    steps.append(
        Step(
            say("Comparable people") if has_adjusted_estimate(result) else say("Could it be luck?"), gaps.verdict_scene
        )
    )
    if analysis.offers_report_section(Section.GROUPS):
        steps.append(Step(say("The search for groups"), groups.rule_mining_scene))
    if analysis.offers_report_section(Section.PEOPLE):
        steps += [
            Step(say("One person"), people.one_person_scene),
            Step(say("Every person"), people.score_histograms_scene),
        ]
    if analysis.offers_report_section(Section.REPAIR):
        steps.append(Step(say("The repair"), repair.repair_scene))
        if result.gap.measure.is_rate and (result.is_harm or gaps.first_subgroup_finding(analysis)):
            steps.append(Step(say("What a model learns"), repair.trained_model_scene))
    return steps

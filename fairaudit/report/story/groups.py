"""The story of rule mining: many rules narrow down to the few groups that fared worse."""

from functools import partial

from fairaudit.core.messages import Words, capitalised, join_sentences, say, say_count
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.crowds import dot_funnel_chart, items_per_dot
from fairaudit.report.parts.groups import comparison_has_no_finding
from fairaudit.report.story.scene import Scene
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FigureFormatter
from fairaudit.spec.settings import CompareWith

_MOST_NAMED = 4


def _outcome_of_the_search(analysis: Analysis, flagged_groups: FlaggedGroups) -> Words:
    if flagged_groups.obstacle or not len(flagged_groups.rules):
        return say("Here, no group could be tested.")
    if not flagged_groups:
        return say(
            "Among {who}, no group stands out beyond luck. A harm could still be missed.",
            who=DisplayNames(analysis.study).protected,
        )
    left = say_count(
        "Once luck and overlaps are taken out, {count} group is left.",
        "Once luck and overlaps are taken out, {count} groups are left.",
        len(flagged_groups),
    )
    is_lead = flagged_groups.compare != CompareWith.LIKE_FOR_LIKE or comparison_has_no_finding(analysis)
    return join_sentences(left, say("That is a lead, and no finding of the audit.") if is_lead else None)


def rule_mining_scene(analysis: Analysis, compare: CompareWith = CompareWith.LIKE_FOR_LIKE) -> Scene:
    """Return the scene in which all the mined rules narrow to those that overlap a flagged group, and then to the
    groups.
    """
    search, names = analysis.groups(compare), DisplayNames(analysis.study)
    mined = len(search.rules)
    fields: dict[Words, int] = {say_count("{count} mix of facts", "{count} mixes of facts", mined): mined}
    if echoes := sum(len(group.explained_rule_rows) for group in search):
        suspects = echoes + len(search)
        fields[say("{count} look unfair, and overlap", count=suspects)] = suspects
    named: list[Words] = [capitalised(names.describe_people(group.conditions)) for group in search[:_MOST_NAMED]]
    if more := len(search) - len(named):
        named.append(say_count("And {count} more.", "And {count} more.", more))
    caption = say_count(
        "A small dot is {count} mix. A large dot is a group that is left.",
        "A small dot is {count} mixes. A large dot is a group that is left.",
        items_per_dot(mined),
    )
    method = say("A fair average can hide an unfair corner. So every common mix of a few facts about people is tried.")
    draw = partial(dot_funnel_chart, fields, named, caption if named else say("None is left."))
    chart = Chart.withheld_as_a_whole(
        draw, FigureFormatter.of(analysis.study), say("Many mixes of facts, narrowing to a few groups")
    )
    return Scene(join_sentences(method, _outcome_of_the_search(analysis, search)), [chart])

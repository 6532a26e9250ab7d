"""The story of rule mining: many rules narrow down to the few groups that fared worse."""

from functools import partial

from fairaudit.core.messages import TranslatableText, capitalised, join_sentences, say, say_singular_or_plural
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.pictograms import count_represented_by_each_dot, dot_funnel_chart
from fairaudit.report.parts.groups import comparison_has_no_finding
from fairaudit.report.story.scene import Scene
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.settings import CompareWith

_MOST_NAMED = 4


def _sentence_on_search_result(analysis: Analysis, flagged_groups: FlaggedGroups) -> TranslatableText:
    if flagged_groups.obstacle or not len(flagged_groups.rules):
        return say("Here, no group could be tested.")
    if not flagged_groups:
        return say(
            "Among {who}, no group stands out beyond luck. A harm could still be missed.",
            who=DisplayNames(analysis.study).protected,
        )
    left = say_singular_or_plural(
        "Once luck and overlaps are taken out, {count} group is left.",
        "Once luck and overlaps are taken out, {count} groups are left.",
        len(flagged_groups),
    )
    is_lead = flagged_groups.compare != CompareWith.LIKE_FOR_LIKE or comparison_has_no_finding(analysis)
    return join_sentences(left, say("That is a lead, and no finding of the audit.") if is_lead else None)


def rule_mining_scene(analysis: Analysis, compare: CompareWith = CompareWith.LIKE_FOR_LIKE) -> Scene:
    """Return the story's scene on rule mining, which shows thousands of rules narrowing down to the few groups that
    fared worse.
    """
    search, names = analysis.groups(compare), DisplayNames(analysis.study)
    mined = len(search.rules)
    fields: dict[TranslatableText, int] = {
        say_singular_or_plural("{count} mix of facts", "{count} mixes of facts", mined): mined
    }
    if echoes := sum(len(group.explained_rule_rows) for group in search):
        suspects = echoes + len(search)
        fields[say("{count} look unfair, and overlap", count=suspects)] = suspects
    named: list[TranslatableText] = [
        capitalised(names.describe_people(group.conditions)) for group in search[:_MOST_NAMED]
    ]
    if more := len(search) - len(named):
        named.append(say_singular_or_plural("And {count} more.", "And {count} more.", more))
    caption = say_singular_or_plural(
        "A small dot is {count} mix. A large dot is a group that is left.",
        "A small dot is {count} mixes. A large dot is a group that is left.",
        count_represented_by_each_dot(mined),
    )
    method = say("A fair average can hide an unfair corner. So every common mix of a few facts about people is tried.")
    draw = partial(dot_funnel_chart, fields, named, caption if named else say("None is left."))
    chart = Chart.hidden_or_shown_as_a_whole(
        draw, NumberFormatter.for_people_in(analysis.study), say("Many mixes of facts, narrowing to a few groups")
    )
    return Scene(join_sentences(method, _sentence_on_search_result(analysis, search)), [chart])

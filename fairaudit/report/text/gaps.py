"""Sentences on one gap, one group or one obstacle, for the headline and the parts alike."""

from fairaudit.core.messages import Words, join_with_and, say
from fairaudit.methods.gap.results import Obstacle, Verdict
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.report.text.claims import as_sentence, gap_clause, prefix_with_comparable
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FigureFormatter
from fairaudit.report.text.shapes import NO_SPREAD
from fairaudit.spec.settings import CompareWith
from fairaudit.study.prepare import Study
from fairaudit.study.screen import LeakedTarget

VERDICT_TITLES = {
    Verdict.PROTECTED_WORSE: say("the protected class fared worse than comparable others"),
    Verdict.REFERENCE_WORSE: say("the reference class fared worse than comparable others"),
    Verdict.MAY_BE_CHANCE: say("a gap between comparable people, which may be chance"),
    Verdict.NO_GAP: say("no gap beyond chance between comparable people"),
    Verdict.TOO_LITTLE_DATA: say("too little data to tell whether like was treated alike"),
    Verdict.CANNOT_BE_TESTED: say("whether like was treated alike cannot be tested"),
}


def why_untestable_sentence(study: Study, obstacle: Obstacle | None) -> Words:
    """Return why a gap cannot be tested, and what to do about it."""
    if obstacle == Obstacle.NO_SPREAD:
        return NO_SPREAD
    names, what = (
        DisplayNames(study),
        LeakedTarget.CLASS if obstacle == Obstacle.NO_COUNTERPARTS else LeakedTarget.OUTCOME,
    )
    columns = join_with_and(
        names.column_name(name) for name, leak in study.leak_by_variable.items() if leak == what
    ) or say("the columns in use")
    if obstacle == Obstacle.NO_COUNTERPARTS:
        return say(
            "Each person's side can be told from {columns}, so almost nobody can be compared. "
            "This is no clean bill. Audit again without that.",
            columns=columns,
        )
    return say(
        "The outcome follows wholly from {columns}. "
        "This is no clean bill: the question is whether that is a fair test.",
        columns=columns,
    )


def _comparison_group_phrase(names: DisplayNames, flagged_groups: FlaggedGroups) -> Words:
    if flagged_groups.compare == CompareWith.LIKE_FOR_LIKE:
        return prefix_with_comparable(names.reference) if names.study.context else names.reference
    is_everyone = flagged_groups.compare == CompareWith.EVERYONE
    return say("everybody else") if is_everyone else say("comparable people of other categories")


def group_sentence(study: Study, group: Group, flagged_groups: FlaggedGroups) -> Words:
    """Return a sentence on how a flagged group fared against the people that it was compared with."""
    names = DisplayNames(study)
    sides = names.describe_people(group.conditions), _comparison_group_phrase(names, flagged_groups)
    is_estimate = group.contrast is not None and (bool(study.context) or group.measure.is_relative)
    return as_sentence(
        gap_clause(names, FigureFormatter.of(group), sides, group.rate, group.gap, is_estimate=is_estimate)
    )

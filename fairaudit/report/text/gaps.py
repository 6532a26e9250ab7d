"""Sentences on one gap, one group or one obstacle, for the headline and the parts alike."""

from fairaudit.core.messages import TranslatableText, join_with_and, say
from fairaudit.methods.gap.results import GapVerdict, UntestableReason
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.report.text.claims import as_sentence, gap_clause, prefix_with_comparable
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.shapes import NO_SPREAD
from fairaudit.spec.settings import CompareWith
from fairaudit.study.context_screening import WhatColumnLeaks
from fairaudit.study.prepare import Study

VERDICT_TITLES = {
    GapVerdict.PROTECTED_WORSE: say("the protected class fared worse than comparable others"),
    GapVerdict.REFERENCE_WORSE: say("the reference class fared worse than comparable others"),
    GapVerdict.MAY_BE_CHANCE: say("a gap between comparable people, which may be chance"),
    GapVerdict.NO_GAP: say("no gap beyond chance between comparable people"),
    GapVerdict.TOO_LITTLE_DATA: say("too little data to tell whether like was treated alike"),
    GapVerdict.CANNOT_BE_TESTED: say("whether like was treated alike cannot be tested"),
}


def why_untestable_sentence(study: Study, obstacle: UntestableReason | None) -> TranslatableText:
    """Return why a gap cannot be tested, and what to do about it."""
    if obstacle == UntestableReason.NO_SPREAD:
        return NO_SPREAD
    names = DisplayNames(study)
    what = WhatColumnLeaks.CLASS if obstacle == UntestableReason.NO_COUNTERPARTS else WhatColumnLeaks.OUTCOME
    columns = join_with_and(
        names.column_name(name) for name, leak in study.leak_by_variable.items() if leak == what
    ) or say("the columns in use")
    if obstacle == UntestableReason.NO_COUNTERPARTS:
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


def _comparison_group_phrase(names: DisplayNames, flagged_groups: FlaggedGroups) -> TranslatableText:
    if flagged_groups.compare == CompareWith.LIKE_FOR_LIKE:
        return prefix_with_comparable(names.reference) if names.study.context else names.reference
    is_everyone = flagged_groups.compare == CompareWith.EVERYONE
    return say("everybody else") if is_everyone else say("comparable people of other categories")


def group_sentence(study: Study, group: Group, flagged_groups: FlaggedGroups) -> TranslatableText:
    """Return a sentence on how a flagged group fared against the people that it was compared with."""
    names = DisplayNames(study)
    sides = names.describe_people(group.conditions), _comparison_group_phrase(names, flagged_groups)
    is_estimate = group.contrast is not None and (bool(study.context) or group.measure.is_relative)
    return as_sentence(
        gap_clause(names, NumberFormatter.for_people_in(group), sides, group.rate, group.gap, is_estimate=is_estimate)
    )

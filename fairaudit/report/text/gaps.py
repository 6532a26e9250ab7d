"""Sentences on one gap, one group or one obstacle, for the headline and the parts alike."""

from fairaudit.methods.gap.estimate import Gap, Obstacle, Verdict
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.report.blocks import Sentence, sentence
from fairaudit.report.text.numbers import percent, shows_nothing, size_in_points
from fairaudit.report.text.words import context_of, fared, group_name, interval, names, who
from fairaudit.spec.settings import Comparison
from fairaudit.study.prepare import Study
from fairaudit.study.screen import Leak

VERDICT_TITLES = {
    Verdict.PROTECTED_WORSE: "The protected class fared worse than comparable others",
    Verdict.REFERENCE_WORSE: "The reference class fared worse than comparable others",
    Verdict.NO_GAP: "No gap beyond chance between comparable people",
    Verdict.TOO_LITTLE_DATA: "Too little data to tell whether like was treated alike",
    Verdict.CANNOT_BE_TESTED: "Whether like was treated alike cannot be tested",
}


def obstacle_sentence(study: Study, obstacle: Obstacle | None) -> str:
    """Why a gap cannot be tested, and what to do about it."""
    what = Leak.CLASS if obstacle == Obstacle.NO_COUNTERPARTS else Leak.OUTCOME
    culprit = names(name for name, leak in study.leaks.items() if leak == what)
    if obstacle == Obstacle.NO_COUNTERPARTS:
        return (
            f"{culprit or 'The context'} gives away who is in the protected class, so almost nobody has a counterpart "
            f"to be compared with. This is no clean bill. Take {'it' if culprit else 'stand-ins'} out of the context."
        )
    if not study.outcome.measure.is_rate:
        return (
            f"{culprit or f'The context ({context_of(study)})'} fixes the amount, so people who are alike in it are "
            "bound to get the same. This is no clean bill: take what fixes it out of the context to see its effect."
        )
    return (
        f"{culprit or f'The context ({context_of(study)})'} fixes the outcome, as a test with a pass mark does, so "
        "people who are alike in it are bound to be treated alike. This is no clean bill: the test or score itself is "
        "what to question. Take it out of the context to see its effect."
    )


def comparable(study: Study, findings: FlaggedGroups) -> str:
    """Whom a group was compared with."""
    if findings.compare == Comparison.LIKE_FOR_LIKE:
        return f"comparable people with {who(study.population.reference_class)}"
    return "everybody else" if findings.compare == Comparison.EVERYONE else "comparable people of all other categories"


def group_sentence(study: Study, group: Group, findings: FlaggedGroups) -> Sentence:
    """How a flagged group fared."""
    name, others = group_name(group.conditions), comparable(study, findings)
    if not group.measure.is_rate:
        return sentence(f"{name} {fared(study, group.gap)} {others}.", group.about)
    rate, theirs = percent(group.rate), percent(group.comparable_rate)
    return sentence(f"{name} had a favourable outcome {rate} of the time, against {theirs} for {others}.", group.about)


def gap_sentence(study: Study, gap: Gap, opening: str, whom: str) -> str:
    """How some people fared, like for like."""
    others, margin = who(study.population.reference_class), interval(gap)
    if not gap.measure.is_rate:
        return f"{opening} {whom} {fared(study, gap.estimate, gap.error)} those with {others} ({margin})."
    if shows_nothing(gap.measure, gap.estimate, gap.error):
        return f"{opening} {whom} had a favourable outcome about as often as those with {others} ({margin})."
    size, side = size_in_points(gap.estimate, gap.error), "less" if gap.estimate < 0 else "more"
    return f"{opening} {whom} had a favourable outcome {size} {side} often than those with {others} ({margin})."

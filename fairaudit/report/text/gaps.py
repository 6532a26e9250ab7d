"""Sentences on one gap, one group or one obstacle, for the headline and the parts alike."""

from fairaudit.methods.gap.results import Obstacle, Verdict
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.report.blocks import Sentence, sentence
from fairaudit.report.text.claims import claim
from fairaudit.report.text.names import Names
from fairaudit.report.text.words import listed
from fairaudit.spec.settings import CompareWith
from fairaudit.study.prepare import Study
from fairaudit.study.screen import Leak

VERDICT_TITLES = {
    Verdict.PROTECTED_WORSE: "The protected class fared worse than comparable others",
    Verdict.REFERENCE_WORSE: "The reference class fared worse than comparable others",
    Verdict.MAY_BE_CHANCE: "A gap between comparable people, which may be chance",
    Verdict.NO_GAP: "No gap beyond chance between comparable people",
    Verdict.TOO_LITTLE_DATA: "Too little data to tell whether like was treated alike",
    Verdict.CANNOT_BE_TESTED: "Whether like was treated alike cannot be tested",
}


def obstacle_sentence(study: Study, obstacle: Obstacle | None) -> str:
    """Why a gap cannot be tested, and what to do about it."""
    names, what = Names(study), Leak.CLASS if obstacle == Obstacle.NO_COUNTERPARTS else Leak.OUTCOME
    culprit = listed(names.column(name) for name, leak in study.leaks.items() if leak == what) or "the columns in use"
    if obstacle == Obstacle.NO_COUNTERPARTS:
        return (
            f"Each person's side can be told from {culprit}, so almost nobody can be compared. "
            "This is no clean bill. Audit again without that."
        )
    return (
        f"The outcome follows wholly from {culprit}. This is no clean bill: "
        "the question is whether that is a fair test."
    )


def comparable(names: Names, findings: FlaggedGroups) -> str:
    """Whom a group was compared with."""
    if findings.compare == CompareWith.LIKE_FOR_LIKE:
        return f"comparable {names.reference}" if names.study.context else names.reference
    return "everybody else" if findings.compare == CompareWith.EVERYONE else "comparable people of other categories"


def group_sentence(study: Study, group: Group, findings: FlaggedGroups) -> Sentence:
    """How a flagged group fared."""
    names = Names(study)
    told = claim(
        names,
        names.group(group.conditions),
        comparable(names, findings),
        group.rate,
        group.gap,
        is_estimate=group.contrast is not None and (bool(study.context) or group.measure.is_relative),
    )
    return sentence(f"{told}.", group.about)

"""One person's sequential matching in one order of the variables, step by step, so that it can be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairaudit.core.arrays import Bools
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.prepare import Study


@dataclass(frozen=True, eq=False)
class MatchingStep:
    """The people of the reference class who share a person's bins on all the variables that were added so far."""

    added_variable: ContextVariable | None  # None before the first is added
    head_count: int
    mean_outcome: float  # their favourable rate, or their mean amount
    share_better_off: float  # how many of them fared better than the person


def matching_steps(study: Study, person: int, order: Sequence[ContextVariable]) -> list[MatchingStep]:
    """Return the matches of one entry as each variable is added, up to the last step that leaves anybody."""
    is_better_off = study.outcome.values > study.outcome.values[person]

    def step(added: ContextVariable | None, matches: Bools) -> MatchingStep:
        design = study.sampling_design
        return MatchingStep(
            added, design.head_count(matches), study.rate_or_mean(matches), design.weighted_mean(is_better_off, matches)
        )

    matches = ~study.protected
    steps = [step(None, matches)]
    for variable in order:
        matches = matches & (variable.bins == variable.bins[person])
        if not matches.any():
            break
        steps.append(step(variable, matches))
    return steps

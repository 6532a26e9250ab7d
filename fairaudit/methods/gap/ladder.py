"""The gap from no context to all of it, with the variables in doubt added last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from fairaudit.core import work
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.gap.estimate import Gap, like_for_like, verdict_of
from fairaudit.methods.gap.linear import LeastSquares
from fairaudit.study.prepare import Study


@dataclass(frozen=True)
class Rung:
    added: tuple[str, ...]  # the variables that the rung before it lacks
    gap: Gap
    in_doubt: bool = False  # whether the added variable is
    approximate: bool = False  # by least squares, from the rungs at either end
    name: str = ""  # in words, once it has left through the public interface


def gap_within(baseline: Baseline, names: Sequence[str]) -> Gap:
    """A whole audit's gap, with only some of the context."""
    baseline = baseline.within(names)
    with work.stage("The gap without the variables in doubt", 0, 1):
        return like_for_like(baseline, baseline.pooled)


def approximate_gap(
    study: Study, lines: LeastSquares, names: Sequence[str], ends: Sequence[tuple[Sequence[str], Gap]]
) -> Gap:
    """Least squares is off by a known amount at the `ends`. That is spread by how much of the class is explained."""
    (gap, error), known = lines.gap(names), ends[0][1]
    measure = known.measure
    offsets = [measure.difference(end.estimate) - lines.gap(context)[0] for context, end in ends]
    gap += float(np.interp(-lines.unexplained(names), [-lines.unexplained(context) for context, _ in ends], offsets))
    low, high = gap + np.array([-1, 1]) * stats.norm.ppf(0.975) * error
    verdict = verdict_of(low, high, study.outcome.material_gap(known.reference_rate), known.scant)
    low, high = measure.ends(low, high)
    return replace(
        known,
        estimate=float(measure.gap(gap)),
        low=low,
        high=high,
        error=measure.error(gap, error),
        verdict=verdict,
        p_value=np.nan,
        information=np.nan,
        robustness=np.nan,
    )


def ladder(baseline: Baseline, lines: LeastSquares, in_doubt: Sequence[str]) -> tuple[Rung, ...]:
    """The variable that moves the gap most, which is the first `in_doubt`, is added last."""
    study = baseline.study
    units = list(filter(None, [study.question.amounts_in]))
    names = [name for name in (*(study.question.context or ()), *units) if name not in in_doubt]
    rungs = [Rung((), gap_within(baseline, units))]
    if names != units:
        rungs.append(Rung(tuple(names), gap_within(baseline, names)))
    if not in_doubt:
        return tuple(rungs)
    whole = like_for_like(baseline, baseline.pooled)
    ends = [end for end in ((tuple(names), rungs[-1].gap), (lines.names, whole)) if not end[1].obstacle]
    for name in reversed(in_doubt[1:]):
        names.append(name)
        gap = approximate_gap(study, lines, names, ends) if ends else whole
        rungs.append(Rung((name,), gap, in_doubt=True, approximate=True))
    return (*rungs, Rung((in_doubt[0],), whole, in_doubt=True))

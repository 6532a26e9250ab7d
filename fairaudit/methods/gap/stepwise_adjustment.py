"""The gap as context variables are added step by step, with the variables in doubt added last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from fairaudit.methods.gap.estimate import like_for_like_gap
from fairaudit.methods.gap.least_squares import LeastSquares
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.results import Gap, GapTest
from fairaudit.study.prepare import Study


@dataclass(frozen=True)
class CovariateAdjustmentStep:
    """One step in a sequence of ever more adjusted gaps: the gap after some more context variables are
    controlled for.
    """

    added: tuple[str, ...]  # the variables that the step before it lacks
    gap: Gap
    in_doubt: bool = False  # whether the added variable is
    approximate: bool = False  # by least squares, from the steps at either end
    name: str = ""  # in words, once it has left through the public interface


def approximate_gap(
    study: Study, least_squares: LeastSquares, names: Sequence[str], ends: Sequence[tuple[Sequence[str], Gap]]
) -> Gap:
    """Return a quick least-squares gap for a subset of the context variables, shifted to agree with the two exactly
    known gaps in `ends`.

    The correction is interpolated by how much of the protected class's variance the variables explain.
    """
    (gap, standard_error), known = least_squares.adjusted_gap(names), ends[0][1]
    measure = known.measure
    offsets = [measure.to_standardised(end.estimate) - least_squares.adjusted_gap(context)[0] for context, end in ends]
    gap += float(
        np.interp(
            -least_squares.class_residual_sum_of_squares(names),
            [-least_squares.class_residual_sum_of_squares(context) for context, _ in ends],
            offsets,
        )
    )
    margin = stats.norm.ppf(0.975) * standard_error
    p_value = float(2 * stats.norm.sf(abs(gap) / max(standard_error, 1e-12)))
    return replace(
        known,
        obstacle=None,
        estimate=float(measure.gap_in_user_units(gap)),
        standard_error=measure.standard_error(gap, standard_error),
        margin_of_error=margin,
        test=GapTest() if known.few_events else GapTest(gap, standard_error, margin, p_value),
        information=np.nan,
        robustness=np.nan,
    ).with_verdict(np.nan if known.few_events else p_value)


def stepwise_adjusted_gaps(
    models: NuisanceModels, least_squares: LeastSquares, in_doubt: Sequence[str], full_gap: Gap, gap_without_doubts: Gap
) -> tuple[CovariateAdjustmentStep, ...]:
    """Return a sequence of gaps: raw, adjusted for the undoubted variables, and then with each doubted one added in
    turn.

    The variable that moves the gap most, which is the first in doubt, is added last.
    """
    study = models.study
    units = list(study.question.currency_and_pay_basis_columns)
    names = [name for name in (*(study.question.context or ()), *units) if name not in in_doubt]
    steps = [CovariateAdjustmentStep((), gap_without_doubts)]
    if names != units:
        bare = models.with_context(units)
        steps = [
            CovariateAdjustmentStep((), like_for_like_gap(bare, bare.data_for_whole_protected_class)),
            CovariateAdjustmentStep(tuple(names), gap_without_doubts),
        ]
    if not in_doubt:
        return tuple(steps)
    ends = [end for end in ((tuple(names), steps[-1].gap), (least_squares.names, full_gap)) if not end[1].obstacle]
    for name in reversed(in_doubt[1:]):
        names.append(name)
        gap = approximate_gap(study, least_squares, names, ends) if ends else full_gap
        steps.append(CovariateAdjustmentStep((name,), gap, in_doubt=True, approximate=True))
    return (*steps, CovariateAdjustmentStep((in_doubt[0],), full_gap, in_doubt=True))

"""The raw gaps in an amount that the first page tells of, and what accounts for them."""

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.engine.conclusion import is_mostly_explained, result_from_disadvantaged_side
from fairaudit.methods.findings.results import Findings, Result
from fairaudit.study.coarsen import ContextVariable

_MAX_RAW_GAPS_REPORTED = 2


def clearest_raw_gaps(findings: Findings) -> list[Result]:
    """Return the raw gaps of the two traits with the clearest ones, each from the point of view of the side that is
    behind.
    """

    def clearness(result: Result) -> float:
        gap = result.gap
        return float(abs(gap.raw) / np.sqrt(1 / gap.size + 1 / gap.reference_size))

    of_trait = {one.trait: one for one in sorted(findings.whole_table_results, key=clearness) if not one.gap.few_events}
    largest = sorted(of_trait.values(), key=lambda one: -abs(one.gap.raw))[:_MAX_RAW_GAPS_REPORTED]
    return [result_from_disadvantaged_side(findings, one, one.gap.raw) for one in largest]


def gap_within_strata(result: Result) -> float:
    """Return the protected class's gap within strata of the context variables, from group means alone and without any
    model.
    """
    study, contrast = result.category_pair.study, result.category_pair.contrast
    cells, amounts = (
        result.category_pair.nuisance_models.context_profile_codes[contrast.entry_indices],
        study.outcome.in_table_units[contrast.entry_indices],
    )
    ours, theirs = (
        contrast.sampling_design.weights * side for side in (contrast.is_in_category, ~contrast.is_in_category)
    )
    others = np.bincount(cells, theirs)
    if not (matched := ours * (others > 0)[cells]).any():
        return np.nan
    due = (np.bincount(cells, theirs * amounts) / np.maximum(others, 1e-300))[cells]
    return float(study.outcome.measure.gap_between(*(np.average(one, weights=matched) for one in (amounts, due))))


def _fine_bins(variable: ContextVariable) -> Ints:
    """Return a bin code for each entry: its category or, for a numeric variable, which of 20 quantile bins it is in."""
    if variable.number_by_code is None:
        return variable.bins
    return np.searchsorted(np.quantile(variable.value_codes, np.linspace(0, 1, 21)[1:-1]), variable.value_codes)


def main_explaining_variable(result: Result) -> str | None:
    """Return the context variable that alone explains most of a raw gap which vanishes among comparable people."""
    study, contrast = result.category_pair.study, result.category_pair.contrast
    weights, values, inside = (
        contrast.sampling_design.weights,
        study.outcome.values[contrast.entry_indices],
        contrast.is_in_category,
    )

    def gap_within(variable: ContextVariable | None) -> float:
        """Return the size of the least-squares gap, with a fixed effect for each band of the variable."""
        bins = np.zeros(len(values), np.int64) if variable is None else _fine_bins(variable)[contrast.entry_indices]
        shares = np.bincount(bins, weights * inside) / np.maximum(np.bincount(bins, weights), 1e-300)
        residuals = inside - shares[bins]
        information = weights @ residuals**2
        return float(abs(weights @ (residuals * values)) / information) if information > 1e-9 else np.inf

    if result.gap.obstacle or not (study.context and is_mostly_explained(result.gap)):
        return None
    best = min(study.context, key=gap_within)
    return best.name if gap_within(best) < gap_within(None) / 2 else None

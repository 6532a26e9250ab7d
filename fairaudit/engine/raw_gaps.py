"""The unadjusted pay gaps that the report's first page mentions, and the variables that explain them."""

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.engine.conclusion import context_explains_most_of_raw_gap, result_with_worse_off_class_first
from fairaudit.methods.findings.results import ComparisonResult, Findings
from fairaudit.study.coarsen import ContextVariable

_MAX_RAW_GAPS_REPORTED = 2


def most_significant_raw_gaps(findings: Findings) -> list[ComparisonResult]:
    """Return the unadjusted gaps of the two traits where they are most significant, each with the worse-off class
    first.
    """

    def clearness(result: ComparisonResult) -> float:
        gap = result.gap
        return float(abs(gap.raw) / np.sqrt(1 / gap.size + 1 / gap.reference_size))

    of_trait = {one.trait: one for one in sorted(findings.whole_table_results, key=clearness) if not one.gap.few_events}
    largest = sorted(of_trait.values(), key=lambda one: -abs(one.gap.raw))[:_MAX_RAW_GAPS_REPORTED]
    return [result_with_worse_off_class_first(findings, one, one.gap.raw) for one in largest]


def gap_within_strata(result: ComparisonResult) -> float:
    """Return the protected class's gap within strata of the context variables, from group means alone and without any
    model.
    """
    study, contrast = result.category_pair.study, result.category_pair.contrast
    cells = result.category_pair.nuisance_models.covariate_pattern_codes[contrast.entry_indices]
    amounts = study.outcome.in_table_units[contrast.entry_indices]
    ours, theirs = (
        contrast.sampling_design.weights * side for side in (contrast.is_in_category, ~contrast.is_in_category)
    )
    others = np.bincount(cells, theirs)
    if not (matched := ours * (others > 0)[cells]).any():
        return np.nan
    due = (np.bincount(cells, theirs * amounts) / np.maximum(others, 1e-300))[cells]
    return float(study.outcome.measure.gap_between(*(np.average(one, weights=matched) for one in (amounts, due))))


def _category_or_quantile_codes(variable: ContextVariable) -> Ints:
    """Return a bin code for each entry: its category or, for a numeric variable, which of 20 quantile bins it is in."""
    if variable.number_by_code is None:
        return variable.bins
    return np.searchsorted(np.quantile(variable.value_codes, np.linspace(0, 1, 21)[1:-1]), variable.value_codes)


def variable_explaining_most_of_raw_gap(result: ComparisonResult) -> str | None:
    """Return the context variable that alone explains most of a raw gap which vanishes among comparable people."""
    study, contrast = result.category_pair.study, result.category_pair.contrast
    weights = contrast.sampling_design.weights
    values = study.outcome.values[contrast.entry_indices]
    inside = contrast.is_in_category

    def gap_within(variable: ContextVariable | None) -> float:
        """Return the size of the least-squares gap, with a fixed effect for each band of the variable."""
        bins = (
            np.zeros(len(values), np.int64)
            if variable is None
            else _category_or_quantile_codes(variable)[contrast.entry_indices]
        )
        shares = np.bincount(bins, weights * inside) / np.maximum(np.bincount(bins, weights), 1e-300)
        residuals = inside - shares[bins]
        information = weights @ residuals**2
        return float(abs(weights @ (residuals * values)) / information) if information > 1e-9 else np.inf

    if result.gap.obstacle or not (study.context and context_explains_most_of_raw_gap(result.gap)):
        return None
    best = min(study.context, key=gap_within)
    return best.name if gap_within(best) < gap_within(None) / 2 else None

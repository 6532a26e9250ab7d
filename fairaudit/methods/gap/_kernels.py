"""Compiled loops that sum the class and outcome residuals within the cells of a few variables."""

import numpy as np

from fairaudit.core.numba_kernels import compiled_with_numba

Array = np.ndarray


@compiled_with_numba
def cell_anova_sums(codes: Array, sizes: Array, sets: Array, terms: Array, units: Array) -> Array:
    """Return analysis-of-variance sums for each set of variables (three rows of `codes`) and each of two residuals.

    The four sums are the number of filled cells, the between-cell sum of squares, its expectation under chance, and the
    sum of the squared contributions to that expectation. An entry's `terms` are its weight, its two weighted residuals
    and their variances. `units` has the clusters, whose entries are adjacent, and is empty if all entries are
    independent.
    """
    found = np.zeros((len(sets), 2, 4))
    for s in range(len(sets)):
        a, b, c = codes[sets[s, 0]], codes[sets[s, 1]], codes[sets[s, 2]]
        of_b, of_c = sizes[sets[s, 1]], sizes[sets[s, 2]]
        cells = np.zeros((sizes[sets[s, 0]] * of_b * of_c, 8))  # the sums of the terms, the unit, and its two sums
        for i in range(len(terms)):
            cell = np.uint64((a[i] * of_b + b[i]) * of_c + c[i])
            for t in range(5):
                cells[cell, t] += terms[i, t]
        for i in range(len(units)):
            cell = np.uint64((a[i] * of_b + b[i]) * of_c + c[i])
            same, cells[cell, 5] = cells[cell, 5] == units[i] + 1, units[i] + 1
            for t in range(2):
                before = cells[cell, 6 + t] if same else 0.0
                cells[cell, 6 + t] = before + terms[i, 1 + t]
                cells[cell, 3 + t] += 2 * terms[i, 1 + t] * before
        for filled in range(len(cells)):
            if cells[filled, 0] > 0:
                for t in range(2):
                    by_chance = cells[filled, 3 + t] / cells[filled, 0]
                    found[s, t, 0] += 1
                    found[s, t, 1] += cells[filled, 1 + t] ** 2 / cells[filled, 0]
                    found[s, t, 2] += by_chance
                    found[s, t, 3] += by_chance**2
    return found


@compiled_with_numba
def fixed_effects_step(cell: Array, observed: Array, weights: Array, scores: Array, are_odds: bool) -> float:
    """Update `scores` in place by one Newton step for each cell's fixed effect, and return the largest residual sum."""
    count = 0
    for place in cell:
        count = max(count, place + 1)
    residuals = np.zeros(count)
    curvature = np.zeros(count)
    worst = 0.0
    for i in range(len(cell)):
        fitted = scores[i] / (1 + scores[i]) if are_odds else scores[i]
        residuals[np.uint32(cell[i])] += weights[i] * (observed[i] - fitted)
        curvature[np.uint32(cell[i])] += weights[i] * (fitted * (1 - fitted) if are_odds else 1.0)
    for place in range(count):
        step = min(max(residuals[place] / (curvature[place] + 1e-12), -1.0), 1.0)
        worst = max(worst, abs(residuals[place]))
        curvature[place] = np.exp(step) if are_odds else step
    for i in range(len(cell)):
        shift = curvature[np.uint32(cell[i])]
        scores[i] = scores[i] * shift if are_odds else scores[i] + shift
    return worst

"""Sums of two residuals within the cells of a few variables."""

import numpy as np

from fairaudit.compiled import kernel


@kernel
def cell_spreads(
    codes: np.ndarray,
    sizes: np.ndarray,
    sets: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
    units: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    """For each set (three rows of `codes`) and each of the two columns of weighted residuals in `terms`: the cells in
    use, their sum of squares between cells, what chance would make that, and the sum of the squares of its parts.

    Entries of one of the `units` are adjacent, and an entry's term is that of `counts` independent people together.
    """
    found = np.zeros((len(sets), 2, 4))
    for s in range(len(sets)):
        a, b, c = sets[s]
        cells = np.zeros((sizes[a] * sizes[b] * sizes[c], 8))  # weight, unit, then twice: sum, unit's sum, squares
        for i in range(len(weights)):
            cell = (codes[a, i] * sizes[b] + codes[b, i]) * sizes[c] + codes[c, i]
            same = cells[cell, 1] == units[i] + 1
            cells[cell, 0] += weights[i]
            cells[cell, 1] = units[i] + 1
            for t in range(2):
                before = cells[cell, 3 * t + 3] if same else 0.0
                cells[cell, 3 * t + 2] += terms[i, t]
                cells[cell, 3 * t + 3] = before + terms[i, t]
                cells[cell, 3 * t + 4] += terms[i, t] * (terms[i, t] + 2 * before) / counts[i]
        for cell in range(len(cells)):
            if cells[cell, 0] > 0:
                for t in range(2):
                    by_chance = cells[cell, 3 * t + 4] / cells[cell, 0]
                    found[s, t, 0] += 1
                    found[s, t, 1] += cells[cell, 3 * t + 2] ** 2 / cells[cell, 0]
                    found[s, t, 2] += by_chance
                    found[s, t, 3] += by_chance**2
    return found

"""The three steps of sequential matching, and the walk over all sets of variables.

An *entry* stands for people who share a cell: it has the cell's number, one of their profiles, and a row in a table of
totals. Column 0 of the totals counts reference people, and column 1 protected ones.
"""

from typing import NamedTuple

import numpy as np

from fairaudit.core.bits import lowest_bit
from fairaudit.core.compiled import kernel

Array = np.ndarray


class Cells(NamedTuple):
    """Those in which a protected person is still matched."""

    entries: Array  # with the columns cell, profile, row of totals
    totals: Array
    seen: Array  # per row of totals, a bit for each bin that its reference people are in
    waiting: Array  # the protected profiles: cell, profile, number
    size: int


@kernel
def refine(cells: Cells, codes: Array, levels: int) -> Cells:
    """Split every cell by one more variable, keeping the parts that have both a reference and a protected person."""
    entries, totals, seen, waiting, size = cells
    state = np.zeros(size * levels, np.int32)  # 0 unused, -1 wanted, or the new cell's number + 1
    for w in range(len(waiting)):
        state[waiting[w, 0] * levels + codes[waiting[w, 1]]] = -1
    count = 0
    for e in range(len(entries)):
        key = entries[e, 0] * levels + codes[entries[e, 1]]
        if state[key] == -1 and totals[entries[e, 2], 0] > 0:
            count += 1
            state[key] = count
    return Cells(
        _survivors(entries, state, codes, levels), totals, seen, _survivors(waiting, state, codes, levels), count
    )


@kernel
def _survivors(rows: Array, state: Array, codes: Array, levels: int) -> Array:
    kept = np.empty_like(rows)
    count = 0
    for r in range(len(rows)):
        cell = state[rows[r, 0] * levels + codes[rows[r, 1]]]
        kept[count, 0], kept[count, 1], kept[count, 2] = cell - 1, rows[r, 1], rows[r, 2]
        count += cell > 0
    return kept[:count]


@kernel
def merge(cells: Cells, rest: Array) -> Cells:
    """Join the entries of a cell that agree on the variables still to come. Equal `rest` must be adjacent."""
    entries, totals, seen, waiting, size = cells
    merged = np.empty_like(entries)
    target = np.empty(len(entries), np.int32)
    slot = np.full(size, -1, np.int32)
    count = run_start = 0
    run = -1
    for e in range(len(entries)):
        cell, profile = entries[e, 0], entries[e, 1]
        if rest[profile] != run:
            run, run_start = rest[profile], count
        if slot[cell] < run_start:
            slot[cell] = count
            merged[count, 0], merged[count, 1], merged[count, 2] = cell, profile, count
            count += 1
        target[e] = slot[cell]
    new_totals = np.zeros((count, totals.shape[1]), totals.dtype)
    new_seen = np.zeros((count, seen.shape[1]), seen.dtype)
    for e in range(len(entries)):
        source, into = entries[e, 2], target[e]
        for c in range(totals.shape[1]):
            new_totals[into, c] += totals[source, c]
        for c in range(seen.shape[1]):
            new_seen[into, c] |= seen[source, c]
    return Cells(merged[:count], new_totals, new_seen, waiting, size)


@kernel
def _settle(
    cells: Cells, bins: Array, people: Array, per_break: float, if_unbroken: float, rates: Array, broken: Array
) -> float:
    """Credit each waiting profile with its cell's rates, weighted by the chance that matching ends in that cell.

    There is one entry per cell. `bins` has a profile's bins as bits. Returns the reference rate summed over the waiting
    people, and adds to `broken` the same sum, per bin, over those whose bin no reference person in the cell has.
    """
    entries, totals, seen, waiting, _ = cells
    row_of = np.empty(len(entries), np.int32)
    for e in range(len(entries)):
        row_of[entries[e, 0]] = entries[e, 2]
    draws = (totals.shape[1] - 2) // 2
    summed = 0.0
    for w in range(len(waiting)):
        row, number = row_of[waiting[w, 0]], waiting[w, 2]
        mass = people[number] * np.float64(totals[row, 2]) / totals[row, 0]
        summed += mass
        breaks = 0
        for word in range(seen.shape[1]):
            missing = bins[number, word] & ~seen[row, word]
            while missing:
                broken[64 * word + lowest_bit(missing)] += mass
                missing &= missing - np.uint64(1)
                breaks += 1
        weight = breaks * per_break if breaks else if_unbroken
        if weight:
            reference, protected = weight / totals[row, 0], weight / totals[row, 1]
            for d in range(draws):
                rates[number, d] += reference * totals[row, 2 + d]
            for d in range(draws, 2 * draws):
                rates[number, d] += protected * totals[row, 2 + d]
    return summed


@kernel
def walk(
    first: Array,
    start: Cells,
    variables: tuple[Array, Array, Array],
    bins: Array,
    people: Array,
    chances: Array,
    rates: Array,
    broken: Array,
) -> Array:
    """Settle every set of variables that holds or lacks the `first` ones as that says, depth first.

    `variables` are each one's codes, levels and `rest`. `chances[n]` is that of a given step to a set of n variables.
    Returns each variable's step: the reference rates of the cells that it leads to, less those it starts from.
    """
    codes, levels, rests = variables
    steps, stack = np.zeros(len(levels)), [(0, 0, 0, start)]
    while stack:
        depth, chosen, held, cells = stack.pop()
        if depth == len(levels):
            summed = _settle(cells, bins, people, chances[held + 1], 1.0 * (held == depth), rates, broken[held])
            for variable in range(depth):
                steps[variable] += summed * (chances[held] if chosen >> variable & 1 else -chances[held + 1])
        elif len(cells.waiting):
            if depth >= len(first) or not first[depth]:
                stack.append((depth + 1, chosen, held, merge(cells, rests[depth])))
            if depth >= len(first) or first[depth]:
                stack.append((depth + 1, chosen | 1 << depth, held + 1, refine(cells, codes[depth], levels[depth])))
    return steps

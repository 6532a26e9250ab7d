"""The three steps of sequential matching, and the walk over all sets of variables.

An *entry* stands for people who share a cell: it has the cell's number, one of their profiles, and a row in a table of
totals. Column 0 of the totals counts reference people, and column 1 protected ones. Positions are unsigned, which
spares each look-up a test for a negative one.
"""

from typing import NamedTuple

import numpy as np

from fairaudit.core.bits import lowest_bit
from fairaudit.core.numba_kernels import compiled_with_numba

Array = np.ndarray


# Numba's cache on disk refers to this class by name, and would fail to load after an upgrade that renamed it.
class Cells(NamedTuple):
    """The matching cells in which some protected person still has a reference match."""

    entries: Array  # with the columns cell, profile, row of totals
    totals: Array
    reference_bin_bits: Array  # per row of totals, a bit for each bin that its reference people are in
    protected_profiles: Array  # the protected profiles: cell, profile, number
    cell_count: int


@compiled_with_numba
def split_cells_by_variable(cells: Cells, codes: Array, levels: int) -> Cells:
    """Split every cell by one more variable, keeping the parts that have both a reference and a protected person."""
    entries, totals, seen, waiting, size = cells
    state = np.zeros(size * levels, np.int32)  # 0 unused, -1 wanted, or the new cell's number + 1
    wanted, keys = _split_cell_keys(waiting, codes, levels), _split_cell_keys(entries, codes, levels)
    for key in wanted:
        state[key] = -1
    count = 0
    for e in range(len(entries)):
        if state[keys[e]] == -1 and totals[entries[e, 2], 0] > 0:
            count += 1
            state[keys[e]] = count
    return Cells(
        _cells_with_both_classes(entries, keys, state),
        totals,
        seen,
        _cells_with_both_classes(waiting, wanted, state),
        count,
    )


@compiled_with_numba
def _split_cell_keys(rows: Array, codes: Array, levels: int) -> Array:
    keys = np.empty(len(rows), np.uint32)
    for r in range(len(rows)):
        keys[r] = rows[r, 0] * levels + codes[rows[r, 1]]
    return keys


@compiled_with_numba
def _cells_with_both_classes(rows: Array, keys: Array, state: Array) -> Array:
    kept = np.empty_like(rows)
    count = np.uint64(0)
    for r in range(len(rows)):
        cell = state[keys[r]]
        kept[count, 0], kept[count, 1], kept[count, 2] = cell - 1, rows[r, 1], rows[r, 2]
        count += np.uint64(cell > 0)
    return kept[: int(count)]


@compiled_with_numba
def merge_identical_rows(cells: Cells, rest: Array) -> Cells:
    """Merge the rows of a matching cell that agree on all the remaining variables.

    Rows with equal `rest` must be adjacent.
    """
    entries, totals, seen, waiting, size = cells
    merged = np.empty_like(entries)
    target = np.empty(len(entries), np.uint32)
    slot = np.zeros(size, np.uint32)  # each cell's latest merged entry + 1
    count = run_start = np.uint32(0)
    run = -1
    for e in range(len(entries)):  # without branches, which would be mispredicted half the time
        cell, profile = entries[e, 0], entries[e, 1]
        run_start, run = count if rest[profile] != run else run_start, rest[profile]
        merged[count, 0], merged[count, 1], merged[count, 2] = cell, profile, count
        is_new = slot[cell] <= run_start
        count = np.uint32(count + is_new)
        slot[cell] = count if is_new else slot[cell]
        target[e] = slot[cell] - 1
    new_totals = np.zeros((count, totals.shape[1]), totals.dtype)
    new_seen = np.zeros((count, seen.shape[1]), seen.dtype)
    for e in range(len(entries)):
        source, into = entries[e, 2], target[e]
        for c in range(4):  # there are always these, and a loop of unknown length is slow to start
            new_totals[into, c] += totals[source, c]
        for c in range(totals.shape[1] - 4):
            new_totals[into, 4 + c] += totals[source, 4 + c]
    for c in range(seen.shape[1]):
        for e in range(len(entries)):
            new_seen[target[e], c] |= seen[entries[e, 2], c]
    return Cells(merged[:count], new_totals, new_seen, waiting, size)


@compiled_with_numba
def _patterns_that_could_become_unmatched(protected_profiles: Array, bins: Array, shortfalls: Array) -> Array:
    """Return the protected covariate patterns that have a bin which no reference person shares, and so will run out of
    matches on that variable.
    """
    missing = np.zeros(len(protected_profiles), np.uint64)
    for word in range(bins.shape[1]):
        for w in range(len(protected_profiles)):
            missing[w] |= bins[protected_profiles[w, 2], word] & shortfalls[protected_profiles[w, 0], word]
    found, count = np.empty(len(protected_profiles), np.uint32), np.uint64(0)
    for w in range(len(protected_profiles)):
        found[count] = w
        count += np.uint64(missing[w] != 0)
    return found[: int(count)]


@compiled_with_numba
def _accumulate_matched_rates(
    cells: Cells,
    bins: Array,
    people: Array,
    weight_if_match_ends: float,
    weight_if_match_survives: float,
    rates: Array,
    rates_by_ending_bin: Array,
) -> float:
    """Add each cell's rates to the scores of its protected profiles, weighted by the chance that matching stops there.

    There is one entry per cell. `bins` has a profile's bins as bits. Returns the reference rate summed over the waiting
    people, and adds to `rates_by_ending_bin` the same sum, per bin, over those whose bin no reference person in the
    cell has.
    """
    entries, totals, seen, waiting, _ = cells
    draws, words = (totals.shape[1] - 2) // 2, seen.shape[1]
    shares, lacking = np.empty((len(entries), 2 * draws)), np.empty((len(entries), words), seen.dtype)
    summed = 0.0
    for e in range(len(entries)):
        cell, row = entries[e, 0], entries[e, 2]
        reference, protected = 1 / np.float64(totals[row, 0]), 1 / np.float64(totals[row, 1])
        for d in range(draws):
            shares[cell, d] = reference * totals[row, 2 + d]
        for d in range(draws, 2 * draws):
            shares[cell, d] = protected * totals[row, 2 + d]
        for word in range(words):
            lacking[cell, word] = ~seen[row, word]
        summed += totals[row, 1] * shares[cell, 0]
    for w in (
        np.arange(len(waiting), dtype=np.uint32)
        if weight_if_match_survives
        else _patterns_that_could_become_unmatched(waiting, bins, lacking)
    ):
        cell, number = waiting[w, 0], waiting[w, 2]
        mass = people[number] * shares[cell, 0]
        breaks = 0
        for word in range(words):
            missing = bins[number, word] & lacking[cell, word]
            while missing:
                rates_by_ending_bin[np.uint64(64 * word + lowest_bit(missing))] += mass
                missing &= missing - np.uint64(1)
                breaks += 1
        weight = breaks * weight_if_match_ends if breaks else weight_if_match_survives
        for d in range(2 * draws):
            rates[number, d] += weight * shares[cell, d]
    return summed


@compiled_with_numba
def walk_variable_subsets(
    first: Array,
    start: Cells,
    variables: tuple[Array, Array, Array],
    bins: Array,
    people: Array,
    chances: Array,
    rates: Array,
    rates_by_ending_bin: Array,
) -> Array:
    """Visit, depth first, every subset of variables that includes or omits the first few as `first` says.

    `variables` holds each variable's codes, its number of levels, and codes for the variables after it. `chances[n]` is
    the probability of a given step to a set of n variables. The result is each variable's contribution: the reference
    rates of the cells that it leads to, less those of the cells that it starts from.
    """
    codes, levels, rests = variables
    steps, stack = np.zeros(len(levels)), [(0, 0, 0, start)]
    while stack:
        depth, chosen, held, cells = stack.pop()
        if depth == len(levels):
            summed = _accumulate_matched_rates(
                cells, bins, people, chances[held + 1], 1.0 * (held == depth), rates, rates_by_ending_bin[held]
            )
            for variable in range(depth):
                steps[variable] += summed * (chances[held] if chosen >> variable & 1 else -chances[held + 1])
        elif len(cells.protected_profiles):
            if depth >= len(first) or not first[depth]:
                stack.append((depth + 1, chosen, held, merge_identical_rows(cells, rests[depth])))
            if depth >= len(first) or first[depth]:
                stack.append(
                    (
                        depth + 1,
                        chosen | 1 << depth,
                        held + 1,
                        split_cells_by_variable(cells, codes[depth], levels[depth]),
                    )
                )
    return steps

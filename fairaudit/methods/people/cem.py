"""Sequential coarsened exact matching, averaged over the orders in which variables are added.

Add variables one at a time and keep a person's last cell that holds a reference person. Over all K! orders, a matched
set V is the last one with probability u / (C(K,|V|) · (K − |V|)), where u variables would break its match.
"""

from dataclasses import dataclass, replace
from itertools import product
from math import comb

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.core.arrays import (
    Bools,
    Floats,
    Ints,
    Outcomes,
    rank_distinct_rows,
    representative_row_of_each_rank,
    smallest_exact_float_dtype,
)
from fairaudit.core.bits import pack_bits
from fairaudit.methods.people._cem_kernels import (
    Cells,
    merge_identical_rows,
    split_cells_by_variable,
    walk_variable_subsets,
)

DEFAULT_ORDERS = 100
_MOST_EXACT_VARIABLES = 16
_MOST_EXACT_WORK = 2**30  # subsets × protected profiles
_PROGRESS_LABEL = "Matching people"


@dataclass(frozen=True, eq=False)
class OutcomeRatesAmongMatches:
    """The favourable rates among each protected person's closest exact matches, averaged over all orders of the
    variables.

    The arrays have a row per protected entry and a column per set of outcomes.
    """

    reference_rates: Floats
    protected_rates: Floats
    gap_explained_by_variable: (
        Floats  # per variable, how much of the raw gap adding it takes away, for the first set of outcomes
    )
    sampled_variable_orders: Ints | None = None  # the sampled orders, or None when the average is over all of them
    standard_error: Floats | None = None  # each person's standard error of D from that sampling


class _CovariatePatterns:
    """The distinct combinations of bins that people have, sorted so that those sharing their last variables are
    adjacent.
    """

    def __init__(self, bins: Ints, is_protected: Bools, outcomes: Outcomes, weights: Floats) -> None:
        profile = rank_distinct_rows(bins.T[::-1], len(bins))
        self.codes = np.ascontiguousarray(bins[representative_row_of_each_rank(profile)].T, np.uint8)
        size = self.codes.shape[1]
        self.levels = self.codes.max(axis=1, initial=0).astype(int) + 1
        sides, sets = (~is_protected, is_protected), outcomes.shape[1]
        totals = np.empty((size, 2 + 2 * sets), smallest_exact_float_dtype(weights, outcomes))
        for place, side in enumerate(sides):
            profiles, side_weights = profile[side], weights[side]
            totals[:, place] = np.bincount(profiles, side_weights, size)
            for column, outcome in enumerate(outcomes.T, start=2 + place * sets):
                totals[:, column] = np.bincount(profiles, side_weights * outcome[side], size)
        scored, self.of_person = np.unique(profile[is_protected], return_inverse=True)
        self.people = totals[scored, 1].astype(float)
        self.variable_of_bit = np.repeat(np.arange(len(self.levels)), self.levels)
        self.draws = outcomes.shape[1]
        everyone = np.arange(size)
        entries = np.column_stack([0 * everyone, everyone, everyone]).astype(np.uint32)
        waiting = np.column_stack([0 * scored, scored, np.arange(len(scored))]).astype(np.uint32)
        self.start = Cells(entries, totals, np.zeros((size, 0), np.uint64), waiting, 1)
        self.nothing = np.zeros(size, np.int32)

    def bin_bit_sets(self) -> np.ndarray:
        """Return each profile's bins as a bit set, with one bit for each bin of each variable."""
        bin_of_bit = np.concatenate([np.arange(levels) for levels in [0, *self.levels]])[:, None]
        blocks = long_tasks.consecutive_slices(self.codes.shape[1], 50_000)
        return np.vstack([pack_bits((self.codes[self.variable_of_bit, block] == bin_of_bit).T) for block in blocks])

    def matched_rates(self, rates: Floats, parts: Floats) -> OutcomeRatesAmongMatches:
        rates = rates[self.of_person]
        return OutcomeRatesAmongMatches(rates[:, : self.draws], rates[:, self.draws :], parts / self.people.sum())


def _match_over_all_variable_orders(profiles: _CovariatePatterns) -> OutcomeRatesAmongMatches:
    """Return the matching averaged over all orders, by a depth-first walk over the subsets of variables.

    Once the walk has skipped a variable, it never splits a cell again, so people who differ only in that variable can
    be merged.
    """
    size = len(profiles.levels)
    bits = profiles.bin_bit_sets()
    protected_bits = bits[profiles.start.protected_profiles[:, 1]]
    start = profiles.start._replace(reference_bin_bits=bits * (profiles.start.totals[:, :1] > 0))
    differs = np.logical_or.accumulate(np.diff(profiles.codes, axis=1, prepend=0)[::-1] != 0)[::-1]
    rests = np.vstack([np.cumsum(differs[1:], axis=1, dtype=np.int32), profiles.nothing])
    chances = np.array([_probability_of_variable_order_prefix(size, held) for held in range(-1, size + 1)])
    variables = profiles.codes, profiles.levels, rests

    def branch(first: tuple[bool, ...]) -> tuple[Floats, Floats]:
        rates = np.zeros((len(protected_bits), 2 * profiles.draws))
        broken = np.zeros((size + 1, 64 * protected_bits.shape[1]))  # by the number of variables in the cell
        steps = walk_variable_subsets(
            np.array(first, bool), start, variables, protected_bits, profiles.people, chances, rates, broken
        )
        not_taken = (chances[1:] @ broken)[: len(profiles.variable_of_bit)]
        return rates, steps + np.bincount(profiles.variable_of_bit, not_taken, minlength=size)

    firsts = list(product((True, False), repeat=min(size, 3 if len(bits) < 50_000 else 5)))
    rates, parts = np.zeros((len(protected_bits), 2 * profiles.draws)), np.zeros(size)
    for more_rates, more_parts in long_tasks.in_parallel(branch, firsts, _PROGRESS_LABEL):
        rates += more_rates
        parts += more_parts
    return profiles.matched_rates(rates, parts)


def _probability_of_variable_order_prefix(size: int, held: int) -> float:
    """Return the probability that a random ordering of the variables begins with `held` given ones, in any order,
    followed by one more given variable.
    """
    return 1 / (comb(size, held) * (size - held)) if 0 <= held < size else 0.0


def _match_over_sampled_variable_orders(profiles: _CovariatePatterns, orders: Ints) -> OutcomeRatesAmongMatches:
    draws = profiles.draws

    def shares(cells: Cells, cell_indices: Ints) -> Floats:
        """Return the favourable rates of both classes in the given cells."""
        wanted = np.zeros(cells.cell_count, bool)
        wanted[cell_indices] = True
        joined = merge_identical_rows(
            cells._replace(entries=cells.entries[wanted[cells.entries[:, 0]]]), profiles.nothing
        )
        row = np.empty(cells.cell_count, np.int64)
        row[joined.entries[:, 0]] = joined.entries[:, 2]
        totals = joined.totals.astype(float)
        return (totals[:, 2:] / np.repeat(totals[:, :2], draws, axis=1))[row[cell_indices]]

    counts, favoured = (np.ascontiguousarray(profiles.start.totals[:, column], float) for column in (0, 2))

    def reference_rates(cells: Cells) -> Floats:
        cell, profile = cells.entries[:, 0], cells.entries[:, 1]
        return (np.bincount(cell, favoured[profile]) / np.bincount(cell, counts[profile]))[
            cells.protected_profiles[:, 0]
        ]

    def follow(order: Ints) -> tuple[Floats, Floats]:
        rates = np.empty((len(profiles.people), 2 * draws), np.float32 if draws > 1 else float)
        parts = np.zeros(len(order))
        cells = profiles.start
        current = reference_rates(cells)
        for variable in order:
            finer = split_cells_by_variable(cells, profiles.codes[variable], profiles.levels[variable])
            still = finer.protected_profiles[:, 2]
            if len(still) < len(cells.protected_profiles):
                lost = cells.protected_profiles[~np.isin(cells.protected_profiles[:, 2], still, kind="table")]
                rates[lost[:, 2]] = shares(cells, lost[:, 0])
            if not len(still):
                return rates, parts
            now = reference_rates(finer)
            parts[variable] = profiles.people[still] @ (now - current[still])
            current[still], cells = now, finer
        rates[cells.protected_profiles[:, 2]] = shares(cells, cells.protected_profiles[:, 0])
        return rates, parts

    rates, parts = np.zeros((len(profiles.people), 2 * draws)), np.zeros(orders.shape[1])
    squares = np.zeros(len(rates))
    for more_rates, more_parts in long_tasks.in_parallel(follow, list(orders), _PROGRESS_LABEL):
        rates += more_rates
        parts += more_parts
        squares += more_rates[:, 0].astype(float) ** 2
    rates /= len(orders)
    standard_error = np.sqrt(np.maximum(squares / len(orders) - rates[:, 0] ** 2, 0) / (len(orders) - 1))
    return replace(
        profiles.matched_rates(rates, parts / len(orders)),
        sampled_variable_orders=orders,
        standard_error=standard_error[profiles.of_person],
    )


def sequential_matching(
    bins: Ints, is_protected: Bools, outcomes: Outcomes, weights: Floats, orders: int | None = None, seed: int = 0
) -> OutcomeRatesAmongMatches:
    """Run sequential coarsened exact matching on `bins` (people by variables), for several sets of `outcomes` at once.

    The average is over all orders where that is affordable and `orders` is None; else over seeded random orders.
    """
    size = bins.shape[1]
    # Variables with many bins go first: the sooner a cell loses its match, the less there is to walk.
    by_bins = np.argsort(-bins.max(axis=0, initial=0).astype(int), kind="stable")
    profiles = _CovariatePatterns(bins[:, by_bins], is_protected, outcomes, weights)
    affordable = size <= _MOST_EXACT_VARIABLES and 2**size * len(profiles.people) <= _MOST_EXACT_WORK
    if size < 2 or (orders is None and affordable):
        result = _match_over_all_variable_orders(profiles)
    else:
        count = orders or int(np.clip(2e7 // profiles.codes.shape[1], 20, DEFAULT_ORDERS))
        drawn = np.random.default_rng(seed).permuted(np.tile(np.arange(size), (count, 1)), axis=1)
        result = replace(
            _match_over_sampled_variable_orders(profiles, np.argsort(by_bins)[drawn]), sampled_variable_orders=drawn
        )
    return replace(result, gap_explained_by_variable=result.gap_explained_by_variable[np.argsort(by_bins)])


def weights_of_persons_matches(
    bins: Ints, is_protected: Bools, weights: Floats, person: int, orders: Ints | None
) -> Floats:
    """Return the weight that each person has among the matches of one protected `person`. The weights add up to 1."""
    size = bins.shape[1]
    agreement = (bins[~is_protected] == bins[person]) @ (1 << np.arange(size, dtype=np.int64))
    masks, mask_of = np.unique(agreement, return_inverse=True)
    people = np.bincount(mask_of, weights[~is_protected])
    if orders is None:
        shares = _match_weights_over_all_variable_orders(masks, people, size)
    else:
        shares = np.zeros(len(masks))
        for order in orders:
            reach = np.cumprod(masks[:, None] >> order & 1, axis=1).sum(axis=1)
            last = reach == reach.max()
            shares[last] += 1 / people[last].sum() / len(orders)
    per_person = np.zeros(len(bins))
    per_person[~is_protected] = shares[mask_of]
    return per_person * weights


def _match_weights_over_all_variable_orders(masks: Ints, people: Floats | Ints, size: int) -> Floats:
    sets = np.arange(2**size)
    in_cell = np.zeros(2**size)
    in_cell[masks] = people
    for variable in range(size):
        halves = in_cell.reshape(-1, 2, 1 << variable)
        halves[:, 0] += halves[:, 1]
    breaks = sum((in_cell[sets | 1 << variable] == 0).astype(int) for variable in range(size))
    chance = (
        breaks
        * np.array([_probability_of_variable_order_prefix(size, held) for held in range(size + 1)])[
            np.bitwise_count(sets)
        ]
    )
    chance[-1] = 1
    shares = np.divide(chance, in_cell, out=np.zeros(2**size), where=in_cell > 0)
    for variable in range(size):
        halves = shares.reshape(-1, 2, 1 << variable)
        halves[:, 1] += halves[:, 0]
    return shares[masks]

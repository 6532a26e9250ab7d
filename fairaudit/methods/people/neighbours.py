"""Favourable shares among each protected person's k nearest neighbours, by Gower distance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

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
from fairaudit.core.compact_arrays import compact_array
from fairaudit.methods.people._neighbour_kernels import (
    BLOCK,
    TIE_TOLERANCE,
    brute_force_search,
    build_kd_tree,
    mark_nearest_neighbours,
    search_kd_tree,
)
from fairaudit.study.coarsen import ContextVariable

_WORK = 6e9  # points examined × variables, over all searches of one class
_LEAST_BUDGET = 400  # points examined per person
_SCAN_WORK = 6e11  # pairs × variables that one class's scan may take, to finish the searches that were cut short
_DISTINCT_CATEGORIES = 30  # that a scan tells apart at first sight
_MOST_POINTS = 2_000_000  # distinct ones, for trees of whole classes
_SIFTED = 250_000  # entries at a time
_PROGRESS_LABEL = "Finding each person's neighbours"


@dataclass(frozen=True, eq=False)
class OutcomeRatesAmongNeighbours:
    """The favourable rates among each protected entry's neighbours (rows), for each set of outcomes (columns).

    `protected_rates` is NaN for the only person of the protected class.
    """

    reference_rates: Floats
    protected_rates: Floats  # for a person whose outcome is the mean of their entry's
    protected_neighbour_weight: Floats  # the weight of one protected neighbour, per entry


def gower_coordinates(context: Sequence[ContextVariable], rows: Ints) -> Floats:
    """Return the rows as points: numbers scaled to [0, 1], and categories, words and blanks at integers above 1."""
    points = np.zeros((len(rows), max(len(context), 1)))
    for axis, variable in enumerate(context):
        points[:, axis] = 2.0 + variable.value_codes[rows]
        if variable.number_by_code is not None:
            low, high = np.nanmin(variable.number_by_code), np.nanmax(variable.number_by_code)
            numbers = variable.number_by_code[variable.value_codes[rows]]
            np.copyto(points[:, axis], (numbers - low) / ((high - low) or 1), where=~np.isnan(numbers))
    return points


def _integer_coordinates(points: Floats) -> tuple[np.ndarray, np.int16]:
    """Return integer coordinates whose distances fit in 16 bits, and their unit.

    Two categories may get the same integer. That only underestimates their distance, which the exact second pass
    corrects.
    """
    unit = np.int16((2**15 - 1) // max(points.shape[1], _DISTINCT_CATEGORIES + 2))
    integers = np.empty(points.shape, np.int16)
    for axis, values in enumerate(points.T):
        integers[:, axis] = np.where(values > 1, 2 + values % _DISTINCT_CATEGORIES, values) * unit
    return integers, unit


def _integer_coordinates_in_scan_order(points: Floats) -> np.ndarray:
    """Return the points' integer coordinates as an array of shape (blocks, axes, points per block)."""
    integers = np.pad(_integer_coordinates(points)[0], ((0, -len(points) % BLOCK), (0, 0)))
    return integers.reshape(-1, BLOCK, integers.shape[1]).transpose(0, 2, 1).copy()


def _process_queries_in_blocks(
    part: Callable[[slice], tuple[np.ndarray, ...]], queries: int, size: int
) -> list[np.ndarray]:
    parts = long_tasks.in_parallel(part, long_tasks.consecutive_slices(queries, size), _PROGRESS_LABEL)
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


class _ClassKdTree:
    """A k-d tree of one class's distinct points, with the number of people and of favourable outcomes at each point."""

    def __init__(self, context: Sequence[ContextVariable], rows: Ints, outcomes: Outcomes, counts: Ints) -> None:
        point = rank_distinct_rows((variable.value_codes[rows] for variable in context), len(rows))
        points = gower_coordinates(context, rows[representative_row_of_each_rank(point)])
        order, self.nodes, self.boxes = build_kd_tree(points)
        self.rows, self.points, self.point_of = rows, points, compact_array(np.argsort(order)[point])
        self.people = np.bincount(self.point_of, counts := counts[rows]).astype(np.int64)
        self.totals: Floats = np.empty((len(points), outcomes.shape[1]), smallest_exact_float_dtype(counts, outcomes))
        for column, outcome in enumerate(outcomes.T):
            self.totals[:, column] = np.bincount(self.point_of, counts * outcome[rows])

    def nearest_outcome_sums(self, queries: Floats, k: int, most_work: float) -> tuple[Floats, Floats] | None:
        """Return outcome sums and tie counts of each query's k nearest people, or None if that exceeds `most_work`."""
        budget = int(max(_LEAST_BUDGET, 4 * k, _WORK / queries.size / 4))

        def part(block: slice) -> tuple[Floats, Floats, Bools]:
            some = np.ascontiguousarray(queries[block])
            return search_kd_tree(self.points, self.people, self.totals, self.nodes, self.boxes, some, k, budget)

        pilot = part(slice(None, None, -(-len(queries) // 200)))[2]
        if pilot.mean() * len(queries) * self.points.size > most_work:
            return None
        sums, twins, cut_short = _process_queries_in_blocks(part, len(queries), max(500, len(queries) // 100))
        if cut_short.any():
            sums[cut_short], twins[cut_short] = self._outcome_sums_by_brute_force(queries[cut_short], k)
        return sums, twins

    def _outcome_sums_by_brute_force(self, queries: Floats, k: int) -> list[np.ndarray]:
        blocks, (rough, unit) = _integer_coordinates_in_scan_order(self.points), _integer_coordinates(queries)

        def part(some: slice) -> tuple[Floats, Floats]:
            return brute_force_search(
                self.points, self.people, self.totals, blocks, queries[some], rough[some], unit, k
            )

        return _process_queries_in_blocks(part, len(queries), 512)


def _neighbour_rates(
    sides: Sequence[_ClassKdTree], entry_indices: Ints, outcomes: Outcomes, k: int, most_work: float
) -> OutcomeRatesAmongNeighbours | None:
    """Return the neighbours' rates in both classes for some protected `entry_indices`.

    If a class has fewer than k other people, all of them are used.
    """
    scored, reference = sides
    k_protected, k_reference = min(k, int(scored.people.sum()) - 1), min(k, int(reference.people.sum()))
    points, point_of = np.unique(scored.point_of[np.searchsorted(scored.rows, entry_indices)], return_inverse=True)
    theirs = reference.nearest_outcome_sums(scored.points[points], k_reference, most_work)
    # A person is their own nearest neighbour: search for one more, and take them out.
    if (
        theirs is None
        or (ours := scored.nearest_outcome_sums(scored.points[points], k_protected + 1, most_work)) is None
    ):
        return None
    with_self, twins = (array[point_of] for array in ours)
    twins = np.where(twins, twins, k_protected + 1)[:, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        alike, each = (with_self * twins / (k_protected + 1) - outcomes[entry_indices]) / (twins - 1), 1 / (twins - 1)
    return OutcomeRatesAmongNeighbours(theirs[0][point_of] / k_reference, alike, each)


def all_neighbour_rates(
    context: Sequence[ContextVariable], is_protected: Bools, outcomes: Outcomes, counts: Ints, k: int
) -> OutcomeRatesAmongNeighbours | None:
    """Return the favourable rates among every protected entry's k nearest neighbours, or None if that is too slow."""
    codes = (variable.value_codes for variable in context)
    if len(is_protected) > _MOST_POINTS and rank_distinct_rows(codes, len(is_protected)).max() >= _MOST_POINTS:
        return None
    rows = [np.flatnonzero(is_protected), np.flatnonzero(~is_protected)]
    sides = list(
        long_tasks.in_parallel(lambda some: _ClassKdTree(context, some, outcomes, counts), rows, _PROGRESS_LABEL)
    )
    return _neighbour_rates(sides, rows[0], outcomes, k, _SCAN_WORK)


def _candidate_nearest_neighbours(
    context: Sequence[ContextVariable], rows: Ints, counts: Ints, queries: Floats, k: int
) -> Ints:
    """Return a subset of `rows` that includes each query's k nearest people, without holding all points at once."""
    (rough, unit), parts = _integer_coordinates(queries), -(-len(rows) // _SIFTED)
    reach, kept = np.full((len(queries), k), 1e9), []
    shares = long_tasks.consecutive_slices(len(queries), -(-len(queries) // long_tasks.WORKERS))
    for part in range(parts):
        some = np.random.default_rng(0).permutation(rows[part::parts])  # in order, each would be the nearest so far
        points, near = gower_coordinates(context, some), np.zeros(len(some), bool)
        look = partial(
            mark_nearest_neighbours,
            points,
            counts[some],
            _integer_coordinates_in_scan_order(points),
            near,
            queries,
            rough,
            unit,
            reach,
        )
        with long_tasks.reporting_progress_as_step(_PROGRESS_LABEL, part, parts):
            list(long_tasks.in_parallel(look, [(share.start, share.stop) for share in shares], _PROGRESS_LABEL))
        kept.append(some[near])
    return np.sort(np.concatenate(kept))


def neighbour_rates_of_chosen_people(
    entry_indices: Ints,
    context: Sequence[ContextVariable],
    is_protected: Bools,
    outcomes: Outcomes,
    counts: Ints,
    k: int,
) -> OutcomeRatesAmongNeighbours:
    """Return the favourable rates among the nearest neighbours of only the given protected people, which is quick in
    any table.
    """
    queries = gower_coordinates(context, entry_indices)
    rows = (
        _candidate_nearest_neighbours(context, np.flatnonzero(side), counts, queries, k + 1)
        for side in (is_protected, ~is_protected)
    )
    found = _neighbour_rates(
        [_ClassKdTree(context, some, outcomes, counts) for some in rows], entry_indices, outcomes, k, np.inf
    )
    assert found is not None
    return found


def neighbours_of(
    context: Sequence[ContextVariable], is_protected: Bools, counts: Ints, person: int, k: int
) -> tuple[Floats, Floats]:
    """Return each entry's Gower distance from one person, and its weight among their neighbours in its class."""
    distance = np.zeros(len(is_protected))
    for variable in context:
        axis = gower_coordinates([variable], np.arange(len(is_protected)))[:, 0]
        distance += np.minimum(1, np.abs(axis - axis[person]))
    others, weights = counts - (np.arange(len(counts)) == person), np.zeros(len(is_protected))
    for side in (is_protected, ~is_protected):
        if places := min(k, int(others[side].sum())):
            share = (places - 0.5) / others[side].sum()
            last = np.quantile(distance[side], share, method="inverted_cdf", weights=others[side])
            closer, tied = side & (distance < last - TIE_TOLERANCE), side & (np.abs(distance - last) <= TIE_TOLERANCE)
            weights[closer], weights[tied] = 1 / places, (places - others[closer].sum()) / others[tied].sum() / places
    return distance / max(len(context), 1), weights * others

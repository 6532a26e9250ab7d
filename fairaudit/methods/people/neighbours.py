"""Favourable shares among each protected person's k nearest neighbours, by Gower distance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core import work
from fairaudit.core.arrays import Bools, Floats, Ints, Outcomes, exact_type, joint_rank, one_row_each, sample
from fairaudit.core.compact import slim
from fairaudit.methods.people._neighbour_kernels import BLOCK, TIE, build, scan, search
from fairaudit.study.coarsen import Variable

_WORK = 6e9  # points examined × variables, over all searches of one class
_LEAST_BUDGET = 400  # points examined per person
_SCAN_WORK = 6e11  # pairs × variables that one class's scan may take, to finish the searches that were cut short
_LABELS = 30  # that a scan tells apart at first sight
_CHECKED = 100  # people whose search was cut short, and is then done in full
_LABEL = "Finding each person's neighbours"


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Protected entries by sets of outcomes. `protected` is NaN for the only person of the class."""

    reference: Floats
    protected: Floats  # for a person whose outcome is the mean of their entry's
    each_protected: Floats  # the weight of one protected neighbour, per entry
    approximate: float  # the share of people whose search stopped before it had proved its neighbours the nearest
    error: float = 0.0  # what that leaves in δ: the root mean square, over a sample of them searched in full


def coordinates(context: Sequence[Variable], rows: Ints) -> Floats:
    """Numbers scaled to [0, 1]; categories, and the words and blanks among numbers, at whole numbers beyond 1."""
    points = np.zeros((len(rows), max(len(context), 1)))
    for axis, variable in enumerate(context):
        points[:, axis] = 2.0 + variable.codes[rows]
        if variable.values is not None:
            low, high = np.nanmin(variable.values), np.nanmax(variable.values)
            numbers = variable.values[variable.codes[rows]]
            np.copyto(points[:, axis], (numbers - low) / ((high - low) or 1), where=~np.isnan(numbers))
    return points


def _in_whole_numbers(points: Floats) -> tuple[np.ndarray, np.int16]:
    """Coordinates whose distances fit in 16 bits, and their unit. Categories that come to share a place are nearer."""
    unit = np.int16((2**15 - 1) // max(points.shape[1], _LABELS + 2))
    whole = np.empty(points.shape, np.int16)
    for axis, values in enumerate(points.T):
        whole[:, axis] = np.where(values > 1, 2 + values % _LABELS, values) * unit
    return whole, unit


def _in_parts(part: Callable[[slice], tuple[np.ndarray, ...]], queries: int, size: int) -> list[np.ndarray]:
    parts = work.in_parallel(part, work.slices(queries, size), _LABEL)
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


class _Side:
    """One class's distinct points in a tree, with the people and favourable outcomes at each."""

    def __init__(self, context: Sequence[Variable], rows: Ints, outcomes: Outcomes, counts: Ints) -> None:
        point = joint_rank((variable.codes[rows] for variable in context), len(rows))
        points = coordinates(context, rows[one_row_each(point)])
        order, self.nodes, self.boxes = build(points)
        self.points, self.point_of = points, slim(np.argsort(order)[point])
        self.people = np.bincount(self.point_of, counts := counts[rows]).astype(np.int64)
        self.totals: Floats = np.empty((len(points), outcomes.shape[1]), exact_type(counts, outcomes))
        for column, outcome in enumerate(outcomes.T):
            self.totals[:, column] = np.bincount(self.point_of, counts * outcome[rows])

    def around(self, queries: Floats, k: int, in_full: bool = False) -> list[np.ndarray]:
        budget = len(self.points) if in_full else int(max(_LEAST_BUDGET, 4 * k, _WORK / queries.size / 4))

        def part(block: slice) -> tuple[Floats, Floats, Bools]:
            return search(self.points, self.people, self.totals, self.nodes, self.boxes, queries[block], k, budget)

        sums, twins, cut_short = _in_parts(part, len(queries), 10 if in_full else max(500, len(queries) // 100))
        if 0 < cut_short.sum() * self.points.size <= _SCAN_WORK:
            sums[cut_short], twins[cut_short] = self._scanned(queries[cut_short], k)
            cut_short[:] = False
        return [sums, twins, cut_short]

    def _scanned(self, queries: Floats, k: int) -> list[np.ndarray]:
        (points, unit), (rough, _) = _in_whole_numbers(self.points), _in_whole_numbers(queries)
        points = np.pad(points, ((0, -len(points) % BLOCK), (0, 0)))
        blocks = points.reshape(-1, BLOCK, points.shape[1]).transpose(0, 2, 1).copy()

        def part(some: slice) -> tuple[Floats, Floats]:
            return scan(self.points, self.people, self.totals, blocks, queries[some], rough[some], unit, k)

        return _in_parts(part, len(queries), 512)


def nearest(context: Sequence[Variable], protected: Bools, outcomes: Outcomes, counts: Ints, k: int) -> Neighbours:
    """A class with fewer than k other people is used whole."""
    sides = [np.flatnonzero(protected), np.flatnonzero(~protected)]
    scored, reference = work.in_parallel(lambda rows: _Side(context, rows, outcomes, counts), sides, _LABEL)
    k_protected, k_reference = min(k, int(scored.people.sum()) - 1), min(k, int(reference.people.sum()))
    sums, _, cut_short = (array[scored.point_of] for array in reference.around(scored.points, k_reference))
    # A person is their own nearest neighbour: search for one more, and take them out.
    with_self, twins, also_cut = (array[scored.point_of] for array in scored.around(scored.points, k_protected + 1))
    error = 0.0
    if len(cut := np.flatnonzero(cut_short | also_cut)):
        cut = cut[sample(len(cut), _CHECKED, 0)]
        of_reference, of_own = (
            (side.around(scored.points[scored.point_of[cut]], places, in_full=True)[0] - found[cut])[:, 0]
            for side, places, found in ((reference, k_reference, sums), (scored, k_protected + 1, with_self))
        )
        error = float(np.sqrt(np.mean((of_reference / k_reference - of_own / max(k_protected, 1)) ** 2)))
    twins = np.where(twins, twins, k_protected + 1)[:, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        alike, each = (with_self * twins / (k_protected + 1) - outcomes[protected]) / (twins - 1), 1 / (twins - 1)
    return Neighbours(
        sums / k_reference, alike, each, float(np.average(cut_short | also_cut, None, counts[protected])), error
    )


def neighbours_of(
    context: Sequence[Variable], protected: Bools, counts: Ints, person: int, k: int
) -> tuple[Floats, Floats]:
    """Each entry's Gower distance from one person, and its weight among that person's neighbours of its class."""
    distance = np.zeros(len(protected))
    for variable in context:
        axis = coordinates([variable], np.arange(len(protected)))[:, 0]
        distance += np.minimum(1, np.abs(axis - axis[person]))
    others, weights = counts - (np.arange(len(counts)) == person), np.zeros(len(protected))
    for side in (protected, ~protected):
        if places := min(k, int(others[side].sum())):
            last = np.quantile(
                distance[side], (places - 0.5) / others[side].sum(), method="inverted_cdf", weights=others[side]
            )
            closer, tied = side & (distance < last - TIE), side & (np.abs(distance - last) <= TIE)
            weights[closer], weights[tied] = 1 / places, (places - others[closer].sum()) / others[tied].sum() / places
    return distance / max(len(context), 1), weights * others

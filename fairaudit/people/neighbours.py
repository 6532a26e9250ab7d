"""Favourable shares among each protected person's k nearest neighbours, by Gower distance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit import work
from fairaudit.arrays import Bools, Floats, Ints, joint_rank, one_row_each
from fairaudit.people._neighbour_kernels import TIE, build, search
from fairaudit.study.coarsen import Variable

_WORK = 6e9  # points examined × variables, over all searches of one class
_LEAST_BUDGET = 400  # points examined per person
_LABEL = "Finding each person's neighbours"


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Protected people by sets of outcomes. `protected` is NaN for the only person of the class."""

    reference: Floats
    protected: Floats
    approximate: float  # the share of people whose search stopped before it had proved its neighbours the nearest


def coordinates(context: Sequence[Variable], rows: Ints) -> Floats:
    """Numbers scaled to [0, 1]; categories, and the words and blanks among numbers, at whole numbers beyond 1."""
    points = np.zeros((len(rows), max(len(context), 1)))
    for axis, variable in enumerate(context):
        points[:, axis] = 2.0 + variable.codes[rows]
        if variable.numbers is not None:
            low, high = np.nanmin(variable.numbers), np.nanmax(variable.numbers)
            numbers = variable.numbers[rows]
            np.copyto(points[:, axis], (numbers - low) / ((high - low) or 1), where=~np.isnan(numbers))
    return points


class _Side:
    """One class's distinct points in a tree, with the people and favourable outcomes at each."""

    def __init__(self, context: Sequence[Variable], rows: Ints, outcomes: Bools) -> None:
        point = joint_rank((variable.codes[rows] for variable in context), len(rows))
        points = coordinates(context, rows[one_row_each(point)])
        order, self.nodes, self.boxes = build(points)
        self.points, self.point_of = points[order], np.argsort(order)[point]
        self.people = np.bincount(self.point_of)
        self.totals = np.empty((len(points), outcomes.shape[1]), np.float32)
        for column, outcome in enumerate(outcomes.T):
            self.totals[:, column] = np.bincount(self.point_of[outcome[rows]], minlength=len(points))

    def around(self, queries: Floats, k: int) -> list[np.ndarray]:
        budget = int(max(_LEAST_BUDGET, 4 * k, _WORK / queries.size / 4))

        def part(block: slice) -> tuple[Floats, Floats, Bools]:
            return search(self.points, self.people, self.totals, self.nodes, self.boxes, queries[block], k, budget)

        blocks = work.slices(len(queries), max(500, len(queries) // 100))
        return [np.concatenate(arrays) for arrays in zip(*work.in_parallel(part, blocks, _LABEL), strict=True)]


def nearest(context: Sequence[Variable], protected: Bools, outcomes: Bools, k: int) -> Neighbours:
    """A class with fewer than k other people is used whole."""
    sides = [np.flatnonzero(protected), np.flatnonzero(~protected)]
    own, other = work.in_parallel(lambda rows: _Side(context, rows, outcomes), sides, _LABEL)
    k_own, k_other = min(k, len(sides[0]) - 1), min(k, len(sides[1]))
    sums, _, cut_short = (array[own.point_of] for array in other.around(own.points, k_other))
    # A person is their own nearest neighbour: search for one more, and take them out.
    with_self, twins, also_cut = (array[own.point_of] for array in own.around(own.points, k_own + 1))
    twins = np.where(twins, twins, k_own + 1)[:, None]
    with np.errstate(invalid="ignore"):
        alike = (with_self * twins / (k_own + 1) - outcomes[protected]) / (twins - 1)
    return Neighbours(sums / k_other, alike, float((cut_short | also_cut).mean()))


def neighbours_of(context: Sequence[Variable], protected: Bools, person: int, k: int) -> tuple[Floats, Floats]:
    """Everyone's Gower distance from one person, and their weight among that person's neighbours of their class."""
    distance = np.zeros(len(protected))
    for variable in context:
        axis = coordinates([variable], np.arange(len(protected)))[:, 0]
        distance += np.minimum(1, np.abs(axis - axis[person]))
    weights = np.zeros(len(protected))
    for side in (protected, ~protected):
        side = side & (np.arange(len(protected)) != person)
        if places := min(k, int(side.sum())):
            last = np.partition(distance[side], places - 1)[places - 1]
            closer, tied = side & (distance < last - TIE), side & (np.abs(distance - last) <= TIE)
            weights[closer], weights[tied] = 1 / places, (places - closer.sum()) / tied.sum() / places
    return distance / max(len(context), 1), weights

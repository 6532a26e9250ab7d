"""The nearest points by the distance Σ min(1, |a − b|), which is Gower's once categories are spaced at least 1 apart.

`search_kd_tree` walks a k-d tree. With many variables a tree rules out little, and `brute_force_search` is quicker.
"""

import heapq
from functools import partial

import numpy as np

from fairaudit.core.numba_kernels import compiled_with_numba

Array = np.ndarray
TIE_TOLERANCE = 1e-9
_LEAF_SIZE = 24
BLOCK = 256  # points that a scan holds in the processor's nearest cache
_BATCH = 16  # queries that share them


@compiled_with_numba
def _widest_axis(points: Array, start: int, stop: int, low: Array, high: Array) -> int:
    """Return the axis along which pairs of a node's points are furthest apart on average."""
    size = stop - start
    pairs = min(size, 48)
    best, best_spread = -1, -1.0
    for axis in range(points.shape[1]):
        if high[axis] > low[axis]:
            spread = 0.5 * min(1.0, high[axis] - low[axis])
            for pair in range(pairs):
                one = pair * size // pairs
                other = (one + 1 + (pair * 7919 + size // 2) % (size - 1)) % size
                spread += min(1.0, abs(points[start + one, axis] - points[start + other, axis]))
            if spread > best_spread:
                best, best_spread = axis, spread
    return best


@compiled_with_numba
def build_kd_tree(points: Array) -> tuple[Array, Array, Array]:
    """Sort distinct points into a k-d tree, and return their order, nodes (start, stop, first child) and boxes."""
    order = np.arange(len(points))
    nodes = np.zeros((len(points) // 4 + 3, 3), np.int64)
    boxes = np.empty((len(nodes), 2, points.shape[1]))
    nodes[0, 1] = len(points)
    node, count = 0, 1
    while node < count:
        start, stop = nodes[node, 0], nodes[node, 1]
        low, high = boxes[node, 0], boxes[node, 1]
        low[:], high[:] = np.inf, -np.inf
        for place in range(start, stop):
            for axis in range(points.shape[1]):
                low[axis] = min(low[axis], points[place, axis])
                high[axis] = max(high[axis], points[place, axis])
        if stop - start > _LEAF_SIZE and count + 2 <= len(nodes):
            axis = _widest_axis(points, start, stop, low, high)
            some = np.sort(points[start : stop : max(1, (stop - start) // 31), axis])
            cut = some[len(some) // 2]
            below, up_to = np.sum(some < cut), np.sum(some <= cut)
            strict = cut == high[axis] or (cut > low[axis] and len(some) - 2 * below < 2 * up_to - len(some))
            middle = start
            for place in range(start, stop):
                value = points[place, axis]
                if value < cut or (value == cut and not strict):
                    order[middle], order[place] = order[place], order[middle]
                    for each in range(points.shape[1]):
                        points[middle, each], points[place, each] = points[place, each], points[middle, each]
                    middle += 1
            nodes[node, 2] = count
            nodes[count, 0], nodes[count, 1] = start, middle
            nodes[count + 1, 0], nodes[count + 1, 1] = middle, stop
            count += 2
        node += 1
    return order, nodes[:count].copy(), boxes[:count].copy()


@partial(compiled_with_numba, fastmath=True, inline="always")
def _distance_to_box(queries: Array, query: int, boxes: Array, node: int) -> float:
    distance = 0.0
    for axis in range(queries.shape[1]):
        value = queries[query, axis]
        distance += min(1.0, max(0.0, max(boxes[node, 0, axis] - value, value - boxes[node, 1, axis])))
    return distance


@partial(compiled_with_numba, fastmath=True, inline="always")
def _distance_to_point(queries: Array, query: int, points: Array, point: int) -> float:
    distance = 0.0
    for axis in range(points.shape[1]):
        distance += min(1.0, abs(points[point, axis] - queries[query, axis]))
    return distance


@partial(compiled_with_numba, inline="always")
def _insert_neighbour(nearest: Array, distance: float, people: int) -> None:
    """Insert some people at a `distance` into the sorted array of the nearest distances."""
    place = len(nearest) - 1
    while place >= 0 and nearest[place] > distance:
        nearest[place] = max(distance, nearest[place - people]) if place >= people else distance
        place -= 1


@compiled_with_numba
def _sum_nearest_neighbour_outcomes(
    found: Array, distances: Array, nearest: Array, people: Array, totals: Array, sums: Array
) -> int:
    """Add the outcome totals of the nearest neighbours found to `sums`.

    Return how many tie at distance 0 if they fill all k places, or else 0.
    """
    last = nearest[-1]
    closer = tied = 0
    for f in range(len(found)):
        if distances[f] < last - TIE_TOLERANCE:
            closer += people[found[f]]
        elif distances[f] <= last + TIE_TOLERANCE:
            tied += people[found[f]]
    share = (len(nearest) - closer) / tied
    for f in range(len(found)):
        if distances[f] <= last + TIE_TOLERANCE:
            weight = 1.0 if distances[f] < last - TIE_TOLERANCE else share
            for column in range(totals.shape[1]):
                sums[column] += weight * totals[found[f], column]
    return tied if last <= TIE_TOLERANCE else 0


@partial(compiled_with_numba, fastmath=True)
def search_kd_tree(
    points: Array, people: Array, totals: Array, nodes: Array, boxes: Array, queries: Array, k: int, budget: int
) -> tuple[Array, Array, Array]:
    """Sum `totals` over each query's k nearest people. Those tied at the last place share the weight that is left.

    Also returns how many are tied at distance 0 where they fill all k places (else 0), and whether the search gave up
    after `budget` points.
    """
    sums = np.zeros((len(queries), totals.shape[1]))
    twins = np.zeros(len(queries))
    gave_up = np.zeros(len(queries), np.bool_)
    nearest = np.empty(k)
    found, distances = np.empty(len(points), np.int64), np.empty(len(points))
    for q in range(len(queries)):
        nearest[:] = 1e9
        count = examined = 0
        pending = [(0.0, 0)]
        while pending:
            bound, node = heapq.heappop(pending)
            reach = nearest[k - 1] + TIE_TOLERANCE
            if bound > reach:
                break
            if examined > budget and reach < 1e9:
                gave_up[q] = True
                break
            while nodes[node, 2] and bound <= reach:
                near = nodes[node, 2]
                far = near + 1
                bound, far_bound = _distance_to_box(queries, q, boxes, near), _distance_to_box(queries, q, boxes, far)
                if far_bound < bound:
                    near, far, bound, far_bound = far, near, far_bound, bound
                if far_bound <= reach:
                    heapq.heappush(pending, (far_bound, far))
                node = near
            if bound > reach:
                continue
            examined += nodes[node, 1] - nodes[node, 0]
            for point in range(nodes[node, 0], nodes[node, 1]):
                distance = _distance_to_point(queries, q, points, point)
                if distance <= nearest[k - 1] + TIE_TOLERANCE:
                    found[count], distances[count] = point, distance
                    count += 1
                    _insert_neighbour(nearest, distance, people[point])
        twins[q] = _sum_nearest_neighbour_outcomes(found[:count], distances[:count], nearest, people, totals, sums[q])
    return sums, twins, gave_up


@compiled_with_numba
def _approximate_int16_distances(blocks: Array, queries: Array, unit: np.int16, into: Array) -> None:
    """Write approximate distances from the queries to all points, in 16-bit integers so that the loop vectorises."""
    for block in range(len(blocks)):
        for q in range(len(queries)):
            total = into[q, block]
            total[:] = 0
            for axis in range(queries.shape[1]):
                value, values = queries[q, axis], blocks[block, axis]
                for place in range(BLOCK):
                    total[place] += min(unit, np.int16(max(values[place], value) - min(values[place], value)))


@partial(compiled_with_numba, fastmath=True)
def brute_force_search(
    points: Array, people: Array, totals: Array, blocks: Array, queries: Array, rough: Array, unit: np.int16, k: int
) -> tuple[Array, Array]:
    """Return the outcome sums and tie counts of each query's k nearest neighbours, found by scanning all the points.

    For speed, a first scan uses rounded integer copies of the points (`blocks`) and of the queries (`rough`), scaled by
    `unit`. Rounding shifts an integer distance by at most 1 per axis, so only the points within that margin of the
    nearest are then measured exactly.
    """
    sums = np.zeros((len(queries), totals.shape[1]))
    twins = np.zeros(len(queries))
    nearest = np.empty(k)
    found, distances = np.empty(len(points), np.int64), np.empty(len(points))
    batch = np.empty((_BATCH, len(blocks), BLOCK), np.int16)
    for q in range(len(queries)):
        if q % _BATCH == 0:
            _approximate_int16_distances(blocks, rough[q : q + _BATCH], unit, batch)
        nearest[:] = 1e9
        roughly, reach, count = batch[q % _BATCH].ravel(), 2**15, 0
        for point in range(len(points)):
            if roughly[point] <= reach:
                distance = _distance_to_point(queries, q, points, point)
                if distance <= nearest[k - 1] + TIE_TOLERANCE:
                    found[count], distances[count] = point, distance
                    count += 1
                    _insert_neighbour(nearest, distance, people[point])
                    reach = int(nearest[k - 1] * unit) + points.shape[1] + 1
        twins[q] = _sum_nearest_neighbour_outcomes(found[:count], distances[:count], nearest, people, totals, sums[q])
    return sums, twins


@partial(compiled_with_numba, fastmath=True)
def mark_nearest_neighbours(
    points: Array,
    people: Array,
    blocks: Array,
    near: Array,
    queries: Array,
    rough: Array,
    unit: np.int16,
    nearest: Array,
    span: tuple[int, int],
) -> None:
    """Compare the queries in `span` with every point, and mark in `near` the points that are so far among any query's
    nearest neighbours.
    """
    batch = np.empty((_BATCH, len(blocks), BLOCK), np.int16)
    for q in range(span[0], span[1]):
        place = (q - span[0]) % _BATCH
        if place == 0:
            _approximate_int16_distances(blocks, rough[q : q + _BATCH], unit, batch)
        roughly, reach = batch[place].ravel(), int(min(nearest[q, -1] * unit, 2**15)) + points.shape[1] + 1
        for point in range(len(points)):
            if roughly[point] <= reach:
                distance = _distance_to_point(queries, q, points, point)
                if distance <= nearest[q, -1] + TIE_TOLERANCE:
                    near[point] = True
                    _insert_neighbour(nearest[q], distance, people[point])
                    reach = int(min(nearest[q, -1] * unit, 2**15)) + points.shape[1] + 1

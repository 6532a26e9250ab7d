"""A k-d tree for the distance Σ min(1, |a − b|), which is Gower's once categories are spaced at least 1 apart."""

import heapq
from functools import partial

import numpy as np

from fairaudit.compiled import kernel

Array = np.ndarray
TIE = 1e-9
_LEAF = 24


@kernel
def _widest(points: Array, start: int, stop: int, low: Array, high: Array) -> int:
    """The axis along which pairs of the node's points are furthest apart on average."""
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


@kernel
def build(points: Array) -> tuple[Array, Array, Array]:
    """Sort distinct points into a tree. Gives their order, each node's start, stop and first child, and its box."""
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
        if stop - start > _LEAF and count + 2 <= len(nodes):
            axis = _widest(points, start, stop, low, high)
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


@partial(kernel, fastmath=True, inline="always")
def _to_box(queries: Array, query: int, boxes: Array, node: int) -> float:
    distance = 0.0
    for axis in range(queries.shape[1]):
        value = queries[query, axis]
        distance += min(1.0, max(0.0, max(boxes[node, 0, axis] - value, value - boxes[node, 1, axis])))
    return distance


@partial(kernel, fastmath=True)
def search(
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
            reach = nearest[k - 1] + TIE
            if bound > reach:
                break
            if examined > budget and reach < 1e9:
                gave_up[q] = True
                break
            while nodes[node, 2] and bound <= reach:
                near = nodes[node, 2]
                far = near + 1
                bound, far_bound = _to_box(queries, q, boxes, near), _to_box(queries, q, boxes, far)
                if far_bound < bound:
                    near, far, bound, far_bound = far, near, far_bound, bound
                if far_bound <= reach:
                    heapq.heappush(pending, (far_bound, far))
                node = near
            if bound > reach:
                continue
            examined += nodes[node, 1] - nodes[node, 0]
            for point in range(nodes[node, 0], nodes[node, 1]):
                distance = 0.0
                for axis in range(points.shape[1]):
                    distance += min(1.0, abs(points[point, axis] - queries[q, axis]))
                if distance <= nearest[k - 1] + TIE:
                    found[count], distances[count] = point, distance
                    count += 1
                    copies = min(people[point], k)
                    place = k - 1
                    while place >= 0 and nearest[place] > distance:
                        nearest[place] = max(distance, nearest[place - copies]) if place >= copies else distance
                        place -= 1
        last = nearest[k - 1]
        closer = tied = 0
        for f in range(count):
            if distances[f] < last - TIE:
                closer += people[found[f]]
            elif distances[f] <= last + TIE:
                tied += people[found[f]]
        share = (k - closer) / tied
        if last <= TIE:
            twins[q] = tied
        for f in range(count):
            if distances[f] <= last + TIE:
                weight = 1.0 if distances[f] < last - TIE else share
                for column in range(totals.shape[1]):
                    sums[q, column] += weight * totals[found[f], column]
    return sums, twins, gave_up

"""Boosted trees on codes that are binned once for all folds, and the sums of Newton's method on indicators.

The trees are those of scikit-learn's histogram boosting, which bins every fold again and grows its nodes in Python.
LightGBM is as quick as this, but its wheel for macOS does not load until OpenMP has been installed by hand.
"""

import numpy as np

from fairaudit.core.numba_kernels import compiled_with_numba

Array = np.ndarray
_LEAST_CURVATURE = 1e-3


@compiled_with_numba
def _add_rows_to_histogram(histogram: Array, places: Array, terms: Array, order: Array) -> None:
    """Add some rows to a boosting histogram, which holds the sums of gradient, curvature and row count for each bin.

    `places` has where each row's bins start.
    """
    for at in range(len(histogram)):
        histogram[at] = 0.0
    for row in order:
        gradient, curvature = terms[row, 0], terms[row, 1]
        for place in places[row]:
            histogram[place] += gradient
            histogram[place + np.uint32(1)] += curvature
            histogram[place + np.uint32(2)] += 1.0


@compiled_with_numba
def _best_split(histogram: Array, starts: Array, min_count: int, ridge: float, found: Array) -> None:
    """Write a node's best split into `found`: gain, column, last left code, and the node's gradient and curvature."""
    gradient = curvature = rows = 0.0
    for at in range(0, starts[1], 3):
        gradient, curvature, rows = gradient + histogram[at], curvature + histogram[at + 1], rows + histogram[at + 2]
    whole = gradient**2 / (curvature + ridge + 1e-15)
    found[0], found[3], found[4] = 0.0, gradient, curvature
    for column in range(len(starts) - 1 if rows >= 2 * min_count else 0):
        left = left_curvature = count = 0.0
        for at in range(starts[column], starts[column + 1] - 3, 3):
            if histogram[at + 2] > 0:
                left = left + histogram[at]
                left_curvature = left_curvature + histogram[at + 1]
                count = count + histogram[at + 2]
                if rows - count < min_count or curvature - left_curvature < _LEAST_CURVATURE:
                    break
                if count >= min_count and left_curvature >= _LEAST_CURVATURE:
                    gain = (
                        left**2 / (left_curvature + ridge)
                        + (gradient - left) ** 2 / (curvature - left_curvature + ridge)
                        - whole
                    )
                    if gain > found[0] + 1e-10:
                        found[0], found[1], found[2] = gain, column, (at - starts[column]) // 3


@compiled_with_numba
def _partition_rows(order: Array, spare: Array, codes: Array, last: int) -> int:
    """Move the rows of the left side to the front, keeping their order, and count them."""
    left = right = np.uint64(0)
    for row in order:
        goes_left = np.uint64(codes[row] <= last)
        order[left], spare[right] = row, row
        left, right = left + goes_left, right + np.uint64(1) - goes_left
    for at in range(right):
        order[left + np.uint64(at)] = spare[at]
    return np.int64(left)  # type: ignore[return-value]


@compiled_with_numba
def _grow_tree(
    codes: Array,
    places: Array,
    starts: Array,
    terms: Array,
    min_count: int,
    ridge: float,
    rate: float,
    nodes: Array,
    values: Array,
    scores: Array,
    histograms: Array,
    are_odds: bool,
) -> None:
    """Grow one tree, best split first, into `nodes` (column, last code on the left, left child) and `values`.

    `codes` is columns by rows. Each row's score, or its log odds, gains its leaf's value.
    """
    order, spare = np.empty(len(terms), np.uint32), np.empty(len(terms), np.uint32)
    for row in range(len(terms)):
        order[row] = row
    spans, splits = np.zeros((len(nodes), 3), np.int64), np.zeros((len(nodes), 5))  # spans: start, stop, histogram
    spans[0, 1], count = len(terms), 1
    _add_rows_to_histogram(histograms[0], places, terms, order)
    _best_split(histograms[0], starts, min_count, ridge, splits[0])
    while count < len(nodes):
        node = 0
        for other in range(count):
            node = other if splits[other, 0] > splits[node, 0] else node
        if splits[node, 0] <= 0:
            break
        start = spans[node, 0]
        stop = spans[node, 1]
        column = int(splits[node, 1])
        last = int(splits[node, 2])
        middle = start + _partition_rows(order[start:stop], spare, codes[column], last)
        nodes[node, 0], nodes[node, 1], nodes[node, 2], splits[node, 0] = column, last, count, 0.0
        spans[count, 0], spans[count, 1], spans[count + 1, 0], spans[count + 1, 1] = start, middle, middle, stop
        small, large = (count, count + 1) if middle - start <= stop - middle else (count + 1, count)
        spans[small, 2], spans[large, 2] = (count + 1) // 2, spans[node, 2]
        fresh, rest = histograms[spans[small, 2]], histograms[spans[large, 2]]
        _add_rows_to_histogram(fresh, places, terms, order[spans[small, 0] : spans[small, 1]])
        for at in range(len(rest)):
            rest[at] -= fresh[at]
        _best_split(fresh, starts, min_count, ridge, splits[small])
        _best_split(rest, starts, min_count, ridge, splits[large])
        count += 2
    for node in range(count):
        if not nodes[node, 2]:
            values[node] = value = -rate * splits[node, 3] / (splits[node, 4] + ridge + 1e-15)
            factor, shift = (np.exp(value), 0.0) if are_odds else (1.0, value)
            for row in order[spans[node, 0] : spans[node, 1]]:
                scores[row] = scores[row] * factor + shift


@compiled_with_numba
def _set_gradients(terms: Array, scores: Array, observed: Array, weights: Array, are_odds: bool) -> None:
    """Write each row's gradient and curvature of the loss into `terms`."""
    for row in range(len(scores)):
        fitted = scores[row] / (1 + scores[row]) if are_odds else scores[row]
        terms[row, 0] = weights[row] * (fitted - observed[row])
        terms[row, 1] = weights[row] * (fitted * (1 - fitted) if are_odds else 1.0)


@compiled_with_numba
def boost(
    data: tuple[Array, Array, Array, Array, Array],
    min_count: int,
    ridge: float,
    rate: float,
    nodes: Array,
    values: Array,
    scores: Array,
    are_odds: bool,
) -> None:
    """Grow every tree in turn into `nodes` and `values`, in one call, so that threads do not queue for the GIL."""
    codes, places, starts, observed, weights = data
    terms, histograms = np.empty((len(observed), 2)), np.empty(((nodes.shape[1] + 1) // 2, starts[-1]))
    for tree in range(len(nodes)):
        _set_gradients(terms, scores, observed, weights, are_odds)
        _grow_tree(
            codes,
            places,
            starts,
            terms,
            min_count,
            ridge,
            rate,
            nodes[tree],
            values[tree],
            scores,
            histograms,
            are_odds,
        )


@compiled_with_numba
def predict(codes: Array, nodes: Array, values: Array, scores: Array) -> None:
    """Add tree predictions to `scores`, sending whole blocks of rows down each tree to avoid mispredicted branches."""
    order, spare = np.empty(4096, np.uint32), np.empty(4096, np.uint32)
    spans = np.zeros((nodes.shape[1], 2), np.int64)
    for first in range(0, len(scores), len(order)):
        for tree in range(len(nodes)):
            spans[0, 1], count, node = min(len(order), len(scores) - first), 1, 0
            for at in range(spans[0, 1]):
                order[at] = first + at
            while node < count:
                start, stop, child = spans[node, 0], spans[node, 1], nodes[tree, node, 2]
                if child:
                    middle = start + _partition_rows(
                        order[start:stop], spare, codes[nodes[tree, node, 0]], nodes[tree, node, 1]
                    )
                    spans[child, 0] = start
                    spans[child, 1] = middle
                    spans[child + 1, 0] = middle
                    spans[child + 1, 1] = stop
                    count += 2
                else:
                    for row in order[start:stop]:
                        scores[row] += values[tree, node]
                node += 1


@compiled_with_numba
def add_to_gram_matrix(places: Array, values: Array, weights: Array, gram: Array) -> None:
    """Add the lower triangle of XᵀWX to `gram`, where each row of X has `values` at ascending columns `places`."""
    for row in range(len(places)):
        for one in range(places.shape[1]):
            line, weighted = gram[places[row, one]], weights[row] * values[row, one]
            for other in range(one + 1):
                line[places[row, other]] += weighted * values[row, other]

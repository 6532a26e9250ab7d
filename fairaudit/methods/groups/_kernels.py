"""Sums over the rows of each rule, with rows held as bits."""

import numpy as np

from fairaudit.core.bits import bits_set, lowest_bit
from fairaudit.core.numba_kernels import compiled_with_numba


@compiled_with_numba
def column_sums_per_rule(bits: np.ndarray, rules: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return, for each rule (a row of item numbers), the column sums of `values` over the rows with all its items."""
    sums = np.zeros((len(rules), values.shape[1]))
    for start in range(0, bits.shape[1], 64):  # a block of rows stays in the cache for all the rules
        for r in range(len(rules)):
            for w in range(start, min(start + 64, bits.shape[1])):
                word = bits[rules[r, 0], w]
                for i in range(1, rules.shape[1]):
                    word &= bits[rules[r, i], w]
                while word:
                    row = 64 * w + lowest_bit(word)
                    for column in range(values.shape[1]):
                        sums[r, column] += values[row, column]
                    word &= word - np.uint64(1)
    return sums


@compiled_with_numba
def row_counts_per_rule(bits: np.ndarray, rules: np.ndarray, sets: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """Return how many rows of each of the `sets` each rule covers.

    A last column hashes the rows covered in the first set.
    """
    counts = np.zeros((len(rules), len(sets) + 1), np.uint64)
    covered = np.empty(512, np.uint64)
    for start in range(0, bits.shape[1], len(covered)):
        stop = min(start + len(covered), bits.shape[1])
        for r in range(len(rules)):
            for i in range(rules.shape[1]):
                words = bits[rules[r, i], start:stop]
                for w in range(len(words)):
                    covered[w] = covered[w] & words[w] if i else words[w]
            for s in range(len(sets)):
                words, total = sets[s, start:stop], np.uint64(0)
                for w in range(len(words)):
                    total += bits_set(covered[w] & words[w])
                counts[r, s] += total
            words, salts, total = sets[0, start:stop], tags[start:stop], np.uint64(0)
            for w in range(len(words)):
                word = covered[w] & words[w]
                total += (word ^ (word >> np.uint64(32))) * salts[w] + (word >> np.uint64(32)) * (
                    salts[w] >> np.uint64(7)
                )
            counts[r, len(sets)] += total
    return counts

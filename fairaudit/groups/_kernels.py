"""Sums over the rows of each rule, with rows held as bits."""

import numpy as np

from fairaudit.bits import lowest_bit
from fairaudit.compiled import kernel


@kernel
def rule_sums(bits: np.ndarray, rules: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each rule (a row of item numbers), the column sums of `values` over the rows that have all its items."""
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

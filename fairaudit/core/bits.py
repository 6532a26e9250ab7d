"""Sets held as the bits of 64-bit words."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from fairaudit.core.arrays import Bools


def pack_bits(masks: Bools) -> np.ndarray:
    """Return each row of a Boolean matrix packed into 64-bit words."""
    words = np.zeros((len(masks), -(-masks.shape[1] // 64) * 8), np.uint8)
    words[:, : -(-masks.shape[1] // 8)] = np.packbits(masks, axis=1, bitorder="little")
    return words.view(np.uint64)


def _lowest_set_bit_position(_context: Any, _word: Any) -> Any:
    """Define the numba intrinsic that gives the position of a word's lowest set bit in one instruction."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), build


lowest_bit: Any = intrinsic(_lowest_set_bit_position)


def _popcount(_context: Any, _word: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.uint64(types.uint64), build


bits_set: Any = intrinsic(_popcount)

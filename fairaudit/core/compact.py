"""Arrays that are kept for as long as an audit is, in little room. Those of a small table stay as they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairaudit.core import limits
from fairaudit.core.arrays import Ints, Rows, sorted_set
from fairaudit.core.limits import is_large
from fairaudit.core.shelf import put_back, shelved


@dataclass(frozen=True, eq=False)
class Coded:
    """A long array, as its distinct `values` and each row's place among them."""

    places: Ints
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: Rows) -> np.ndarray:
        found = self.values.take(self.places[rows])
        if found.size > limits.HUGE:  # else a pass over many columns would leave them all in memory
            put_back(self.places)
        return found


def narrow(codes: Ints) -> Ints:
    """In the smallest type that leaves room to double them."""
    return codes.astype(np.min_scalar_type(-2 * int(codes.max(initial=0)) - 4), copy=False)


def slim(array: Any) -> Any:
    """Positions, or expectations, in 32 bits."""
    if not is_large(len(array)):
        return array
    return shelved(array.astype(np.float32 if array.dtype.kind == "f" else np.int32, copy=False))


def split_by(codes: Ints, positions: Ints) -> dict[int, Ints]:
    """For each code, its distinct positions in order. They are all views of one array."""
    if not len(codes):
        return {}
    keys: Ints = codes.astype(np.int64)
    keys <<= 32
    keys += positions
    keys = sorted_set(keys)
    starts = np.flatnonzero(np.diff(keys >> 32)) + 1
    present = (keys[np.r_[0, starts]] >> 32).tolist()
    return dict(zip(present, np.split(slim(keys & 0xFFFFFFFF), starts), strict=True))


def ones(length: int, kind: type) -> np.ndarray:
    """Not to be written to. A long one takes no room."""
    return np.broadcast_to(np.ones(1, kind), length) if is_large(length) else np.ones(length, kind)


def is_ones(array: np.ndarray) -> bool:
    """Whether it was made by `ones`, and takes no room."""
    return array.strides == (0,) and len(array) > 0 and bool(array[0] == 1)


def taken(array: np.ndarray, rows: Rows) -> np.ndarray:
    """`array[rows]`, in which `ones` stay so."""
    if isinstance(rows, slice) or not is_ones(array):
        return array[rows]
    return ones(int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows), array.dtype.type)

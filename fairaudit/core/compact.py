"""Arrays that are kept for as long as an audit is, in little room. Those of a small table stay as they are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, TypeVar

import numpy as np

from fairaudit.core import limits
from fairaudit.core.arrays import Ints, Rows, sorted_set
from fairaudit.core.limits import is_large
from fairaudit.core.shelf import put_back, shelved

Item = TypeVar("Item")


class LongLived:
    """A frozen dataclass that is kept for as long as an audit is. Of a huge table, its `long_arrays` wait on disk."""

    long_arrays: ClassVar[tuple[str, ...]]  # the names of its fields, or of a field's field, as in "outcome.values"

    def __post_init__(self) -> None:
        for path in self.long_arrays:
            *parents, name = path.split(".")
            owner = reduce(getattr, parents, self)
            object.__setattr__(owner, name, shelved(getattr(owner, name)))


def one_at_a_time(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items, so that the long arrays that were used for one take no memory during the next."""
    for item in items:
        put_back()
        yield item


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
    """Positions, codes, marks or expectations, in at most 32 bits."""
    if is_large(len(array)) and array.itemsize > 4:
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
    return shelved(array)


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

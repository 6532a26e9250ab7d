"""Compact storage for the long arrays that last as long as an audit. A small table's arrays stay as they are."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from fairaudit.core import limits, long_tasks
from fairaudit.core.arrays import Ints, Rows, sorted_unique
from fairaudit.core.limits import is_large_table
from fairaudit.core.memory_mapping import memory_mapped, release_mapped_pages

Item = TypeVar("Item")
_FINGERPRINT_ITEMS = 1_000
_stored_arrays: WeakValueDictionary[Hashable, np.ndarray] = WeakValueDictionary()  # by fingerprint


def _stored_once(array: np.ndarray) -> np.ndarray:
    """Return an equal long array that is stored already, or else store this one, on disk if it is huge.

    Each trait's study, and each study of the repaired table, has many of the same arrays as the others.
    """
    if not is_large_table(len(array)):
        return array
    fingerprint = array.dtype.str, array.shape, array[:: len(array) // _FINGERPRINT_ITEMS + 1].tobytes()
    stored = _stored_arrays.get(fingerprint)
    if stored is None or not (stored is array or np.array_equal(stored, array)):
        stored = _stored_arrays[fingerprint] = memory_mapped(array)
    return stored


class DiskBackedResult:
    """A frozen dataclass that lasts as long as an audit. For a huge table, its `long_arrays` are kept on disk.

    Results with equal long arrays share them, so copy such an array before writing to it.
    """

    long_arrays: ClassVar[tuple[str, ...]]  # the names of its fields, or of a field's field, as in "outcome.values"

    def __post_init__(self) -> None:
        for path in self.long_arrays:
            *parents, name = path.split(".")
            owner = reduce(getattr, parents, self)
            object.__setattr__(owner, name, _stored_once(getattr(owner, name)))


def release_mapped_memory_between_items(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items, releasing the memory that a huge table's audit has used before each one."""
    for item in items:
        long_tasks.release_memory_if_table_is_huge()
        yield item


@dataclass(frozen=True, eq=False)
class DictionaryEncodedArray:
    """A dictionary-encoded array: its distinct `values`, and each row's index among them."""

    codes: Ints
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows) -> np.ndarray:
        found = self.values.take(self.codes[rows])
        if found.size > limits.HUGE:  # else a pass over many columns would leave them all in memory
            release_mapped_pages(self.codes)
        return found


def downcast_integer_codes(codes: Ints) -> Ints:
    """Return integer codes in the smallest signed type that could still hold twice their largest value."""
    return codes.astype(np.min_scalar_type(-2 * int(codes.max(initial=0)) - 4), copy=False)


def compact_array(array: Any) -> Any:
    """Return a long array in at most 32 bits per item, and on disk if it is huge. A short array is unchanged."""
    if is_large_table(len(array)) and array.itemsize > 4:
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
    return memory_mapped(array)


def positions_by_code(codes: Ints, positions: Ints) -> dict[int, Ints]:
    """Return the sorted, distinct positions that have each code. They are all views of one array."""
    if not len(codes):
        return {}
    keys: Ints = codes.astype(np.int64)
    keys <<= 32
    keys += positions
    keys = sorted_unique(keys)
    starts = np.flatnonzero(np.diff(keys >> 32)) + 1
    present = (keys[np.r_[0, starts]] >> 32).tolist()
    return dict(zip(present, np.split(compact_array(keys & 0xFFFFFFFF), starts), strict=True))


def read_only_ones(length: int, kind: type) -> np.ndarray:
    """Return an array of ones that must not be written to. A long one is broadcast, and takes no memory."""
    return np.broadcast_to(np.ones(1, kind), length) if is_large_table(length) else np.ones(length, kind)


def is_broadcast_ones(array: np.ndarray) -> bool:
    """Return whether an array is a broadcast array of ones, as `read_only_ones` makes for a large table."""
    return array.strides == (0,) and len(array) > 0 and bool(array[0] == 1)


def take_rows(array: np.ndarray, rows: Rows) -> np.ndarray:
    """Return `array[rows]`, keeping a broadcast array of ones broadcast."""
    if isinstance(rows, slice) or not is_broadcast_ones(array):
        return array[rows]
    return read_only_ones(int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows), array.dtype.type)

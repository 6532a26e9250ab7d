"""Very long arrays wait in temporary files that have no name, so that only those in use take memory."""

import mmap
import tempfile
import threading
from typing import Any, TypeVar, cast
from weakref import WeakSet

import numpy as np

from fairaudit.core import limits

Array = TypeVar("Array", bound=np.ndarray)
_maps: WeakSet[mmap.mmap] = WeakSet()  # a file goes with the last array that looks into it
_lock = threading.Lock()


def _is_shelved(array: Any) -> bool:
    return isinstance(array, mmap.mmap) or (isinstance(array, np.ndarray) and _is_shelved(array.base))


def shelved(array: Array) -> Array:
    """An equal array of numbers. Where the disk has no room, it stays in memory."""
    if len(array) <= limits.HUGE or not array.size or _is_shelved(array):
        return array
    try:
        with tempfile.TemporaryFile() as file:
            file.write(np.ascontiguousarray(array).data)
            file.flush()
            mapped = mmap.mmap(file.fileno(), 0)
    except OSError:
        return array
    with _lock:
        _maps.add(mapped)
    return cast(Array, np.ndarray(array.shape, array.dtype, mapped))


def put_back() -> None:
    """Let the system have the memory of all shelved arrays. Whatever is next used of them is fetched again."""
    with _lock:
        maps = list(_maps)
    for mapped in maps if hasattr(mmap, "MADV_DONTNEED") else ():
        mapped.madvise(mmap.MADV_DONTNEED)

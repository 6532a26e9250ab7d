"""Keep very long arrays in memory-mapped temporary files, so that only those in use take memory."""

import mmap
import sys
import tempfile
import threading
from functools import cache
from typing import Any, TypeVar, cast
from weakref import WeakSet

import numpy as np

from fairaudit.core import limits

Array = TypeVar("Array", bound=np.ndarray)
_MAX_OPEN_FILES = 10_240  # that a process may have open, at most, on macOS
_maps: WeakSet[mmap.mmap] = WeakSet()  # a file goes with the last array that looks into it
_lock = threading.Lock()


def _backing_memory_map(array: Any) -> mmap.mmap | None:
    """Return the memory map behind an array, or None if the array is in ordinary memory."""
    while isinstance(array, np.ndarray):
        array = array.base
    return array if isinstance(array, mmap.mmap) else None


@cache
def _max_mapped_files() -> int:
    """Return how many arrays may be memory-mapped, each holding a file open: half the system's limit, once raised."""
    if sys.platform == "win32":
        return _MAX_OPEN_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_OPEN_FILES)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed // 2


def memory_mapped(array: Array) -> Array:
    """Return a huge numeric array as a memory-mapped copy.

    It stays in memory if it is short or the system has no room.
    """
    if len(array) <= limits.HUGE or not array.size or _backing_memory_map(array) or len(_maps) >= _max_mapped_files():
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


def has_mapped_arrays() -> bool:
    """Return whether any array is kept on disk, which means that a huge table is open."""
    return bool(_maps)


def release_mapped_pages(array: np.ndarray | None = None) -> None:
    """Release the memory of one memory-mapped array, or of all of them. Their pages are read again when next used."""
    with _lock:
        maps = [mapped for mapped in _maps if array is None or mapped is _backing_memory_map(array)]
    for mapped in maps if hasattr(mmap, "MADV_DONTNEED") else ():
        mapped.madvise(mmap.MADV_DONTNEED)

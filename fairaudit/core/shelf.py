"""Very long arrays wait in temporary files that have no name, so that only those in use take memory."""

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
_FILES = 10_240  # that a process may have open, at most, on macOS
_maps: WeakSet[mmap.mmap] = WeakSet()  # a file goes with the last array that looks into it
_lock = threading.Lock()


def _map_of(array: Any) -> mmap.mmap | None:
    """The file that it looks into, if it is shelved."""
    while isinstance(array, np.ndarray):
        array = array.base
    return array if isinstance(array, mmap.mmap) else None


@cache
def _most_files() -> int:
    """Each array keeps one open. Half of what the system allows is left for everything else."""
    if sys.platform == "win32":
        return _FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = _FILES if hard == resource.RLIM_INFINITY else min(hard, _FILES)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed // 2


def shelved(array: Array) -> Array:
    """An equal array of numbers. Where the system has no room for it, it stays in memory."""
    if len(array) <= limits.HUGE or not array.size or _map_of(array) or len(_maps) >= _most_files():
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


def put_back(array: np.ndarray | None = None) -> None:
    """Let the system have the memory of a shelved array, or of all. Whatever is next used of them is fetched again."""
    with _lock:
        maps = [mapped for mapped in _maps if array is None or mapped is _map_of(array)]
    for mapped in maps if hasattr(mmap, "MADV_DONTNEED") else ():
        mapped.madvise(mmap.MADV_DONTNEED)

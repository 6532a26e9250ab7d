"""Caching of results, so that each is computed only once."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from fairaudit.core import long_tasks

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class ResultCache:
    """A cache that keeps the latest `max_count` results of each named computation, keyed by its inputs.

    If two threads ask for the same computation, the second waits for the first one's result.
    """

    def __init__(self, max_count: int = 1) -> None:
        self._most = max_count
        self._steps: dict[Hashable, list[tuple[object, Any]]] = {}
        self._locks: dict[Hashable, threading.RLock] = {}

    def has(self, step: Hashable) -> bool:
        """Return whether the cache holds any result of the named computation."""
        return bool(self._steps.get(step))

    def get(self, step: Hashable, depends_on: object, compute: Callable[[], Result]) -> Result:
        """Return the named computation's cached result if its inputs, `depends_on`, are unchanged.

        Otherwise compute and cache it.
        """
        results, lock = self._steps.setdefault(step, []), self._locks.setdefault(step, threading.RLock())
        while not lock.acquire(timeout=long_tasks.REPORT_INTERVAL):
            long_tasks.report_progress("Finishing what was begun for this page", 0.5)
        try:
            if known := [result for key, result in results if key == depends_on]:
                return cast(Result, known[0])
            del results[: max(len(results) + 1 - self._most, 0)]  # first, as the oldest may hold a table
            started = time.monotonic()
            with long_tasks.one_blas_thread:
                result = compute()
            results.append((depends_on, result))
            if (seconds := time.monotonic() - started) > 2:  # long work has had large arrays
                long_tasks.release_memory()
            elif seconds > 0.2:
                long_tasks.release_memory_if_table_is_huge()
            return result
        finally:
            lock.release()


def memoised(method: Callable[Concatenate[Any, Arguments], Result]) -> Callable[Concatenate[Any, Arguments], Result]:
    """Memoise a method by its arguments, as a decorator. The object must be immutable and have a `memo`."""

    @wraps(method)
    def remembered(self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return cast(Result, self.memo.get(method.__name__, (args, kwargs), lambda: method(self, *args, **kwargs)))

    return remembered

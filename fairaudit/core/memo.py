"""Results that are worked out once and kept."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from fairaudit.core import work

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Memo:
    """Keeps the `most` latest results of each step, by what they depend on. Abandoned work leaves nothing behind.

    A thread that wants a step on which another is working waits for it.
    """

    def __init__(self, most: int = 1) -> None:
        self._most = most
        self._steps: dict[Hashable, list[tuple[object, Any]]] = {}
        self._locks: dict[Hashable, threading.RLock] = {}

    def has(self, step: Hashable) -> bool:
        """Whether any result of the step is kept."""
        return bool(self._steps.get(step))

    def get(self, step: Hashable, depends_on: object, compute: Callable[[], Result]) -> Result:
        """The kept result for an equal `depends_on`, or else a new one."""
        results, lock = self._steps.setdefault(step, []), self._locks.setdefault(step, threading.RLock())
        while not lock.acquire(timeout=work.PATIENCE):
            work.report("Finishing what was begun for this page", 0.5)
        try:
            if known := [result for key, result in results if key == depends_on]:
                return cast(Result, known[0])
            del results[: max(len(results) + 1 - self._most, 0)]  # first, as the oldest may hold a table
            started = time.monotonic()
            with work.one_blas_thread:
                result = compute()
            results.append((depends_on, result))
            if time.monotonic() - started > 2:  # long work has had large arrays
                work.release_memory()
            return result
        finally:
            lock.release()


def kept(method: Callable[Concatenate[Any, Arguments], Result]) -> Callable[Concatenate[Any, Arguments], Result]:
    """For a method of an unchanging object that has a `memo`: keep its results by its arguments."""

    @wraps(method)
    def remembered(self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return cast(Result, self.memo.get(method.__name__, (args, kwargs), lambda: method(self, *args, **kwargs)))

    return remembered

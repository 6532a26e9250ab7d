"""Results that are worked out once and kept."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from fairaudit.core import work

Result = TypeVar("Result")


class Memo:
    """Keeps the `most` latest results of each step, by what they depend on. Abandoned work leaves nothing behind.

    A thread that wants a step on which another is working waits for it.
    """

    def __init__(self, most: int = 1) -> None:
        self._most = most
        self._steps: dict[str, dict[Hashable, Any]] = {}
        self._locks: dict[str, threading.RLock] = {}

    def has(self, step: str) -> bool:
        return bool(self._steps.get(step))

    def get(self, step: str, depends_on: Hashable, compute: Callable[[], Result]) -> Result:
        results, lock = self._steps.setdefault(step, {}), self._locks.setdefault(step, threading.RLock())
        while not lock.acquire(timeout=work.PATIENCE):
            work.report("Finishing what was begun for this page", 0.5)
        try:
            if depends_on not in results:
                for old in list(results)[: max(len(results) + 1 - self._most, 0)]:  # first, as it may hold a table
                    del results[old]
                started = time.monotonic()
                with work.one_blas_thread:
                    results[depends_on] = compute()
                if time.monotonic() - started > 2:  # long work has had large arrays
                    work.release_memory()
            known: Result = results[depends_on]
            return known
        finally:
            lock.release()

"""Results that are worked out once and kept."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    """Keeps the `most` latest results of each step, by what they depend on. Abandoned work leaves nothing behind."""

    def __init__(self, most: int = 1) -> None:
        self._most = most
        self._steps: dict[str, dict[Hashable, Any]] = {}

    def get(self, step: str, depends_on: Hashable, compute: Callable[[], Result]) -> Result:
        results = self._steps.setdefault(step, {})
        try:
            known: Result = results[depends_on]
        except KeyError:
            for old in list(results)[: max(len(results) + 1 - self._most, 0)]:  # first, as a result may hold a table
                results.pop(old, None)
            known = results[depends_on] = compute()
        return known

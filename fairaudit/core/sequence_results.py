"""Results that are sequences."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeVar, overload

Item = TypeVar("Item")


class SequenceLikeResult(Sequence[Item]):
    """A result object that can also be indexed and iterated like a list of its main items, such as its findings."""

    @abstractmethod
    def _items(self) -> Sequence[Item]: ...

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self._items()[index]

    def __len__(self) -> int:
        return len(self._items())

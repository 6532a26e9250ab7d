"""What is asked of a table, and the settings of the methods. Both are checked here, and hold only plain values."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Integral, Real
from typing import Any

from fairaudit.errors import InputError, quoted
from fairaudit.tables.column import KINDS

MEDIAN = "median"  # in place of a cut-off
JOINER = " × "  # between the parts of a combined category


class Direction(StrEnum):
    """Which side of a cut-off is favourable."""

    AT_LEAST = "at least"
    ABOVE = "above"
    AT_MOST = "at most"
    BELOW = "below"


def default_direction(cutoff: str) -> Direction:
    return Direction.ABOVE if cutoff.lower() == MEDIAN else Direction.AT_LEAST


def as_texts(values: Any) -> tuple[str, ...]:
    """One value or several, as distinct texts. A tuple or mapping among them is a combined category."""
    if values is None:
        return ()
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        values = [values]

    def text(value: Any) -> str:
        if isinstance(value, Mapping):
            return JOINER.join(f"{column}={part}" for column, part in value.items())
        return JOINER.join(map(str, value)) if isinstance(value, tuple | list) else str(value)

    return tuple(dict.fromkeys(map(text, values)))


def _by_column(name: str, mapping: Any) -> dict[str, Any]:
    if not isinstance(mapping or {}, Mapping):
        raise InputError(f"`{name}` must map column names to values, not be {mapping!r}.")
    return {str(column): value for column, value in (mapping or {}).items()}


@dataclass(frozen=True)
class Question:
    """See docs/reference.md for each field. Values are kept as text and looked up in their column."""

    outcome: str
    sensitive: tuple[str, ...]
    favourable: tuple[str, ...] = ()
    cutoff: str | None = None
    direction: str | None = None
    leave_out: tuple[str, ...] = ()
    blank_unfavourable: bool = False
    protected: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    context: tuple[str, ...] | None = None
    bins: dict[str, tuple[str, ...]] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)
    by: str | None = None
    count: str | None = None
    id_column: str | None = None
    truth: str | None = None
    truth_favourable: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        plain: dict[str, Any] = {"kinds": _by_column("kinds", self.kinds)}
        for name in ("sensitive", "favourable", "leave_out", "protected", "reference", "unknown", "truth_favourable"):
            plain[name] = as_texts(getattr(self, name))
        for name in ("outcome", "cutoff", "by", "count", "id_column", "truth"):
            plain[name] = None if getattr(self, name) is None else str(getattr(self, name))
        for name in ("bins", "where"):
            plain[name] = {column: as_texts(values) for column, values in _by_column(name, getattr(self, name)).items()}
        plain["context"] = None if self.context is None else as_texts(self.context)
        if self.cutoff is not None:
            plain["cutoff"] = plain["cutoff"].strip().lower()
            plain["direction"] = self.direction or default_direction(plain["cutoff"])
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        if self.outcome is None:
            raise InputError("Choose the column that holds the outcome.")
        if not self.sensitive:
            raise InputError("Choose at least one sensitive column, such as sex or race.")
        if not self.favourable and self.cutoff is None:
            raise InputError(f"Say which values of “{self.outcome}” are favourable, or give a cut-off.")
        if self.favourable and self.cutoff is not None:
            raise InputError(f"Give either favourable values or a cut-off for “{self.outcome}”, not both.")
        if self.direction not in (None, *Direction):
            raise InputError(f"The direction must be one of {quoted(Direction)}, not “{self.direction}”.")
        if self.blank_unfavourable not in (True, False):
            raise InputError(f"`blank_unfavourable` must be true or false, not {self.blank_unfavourable!r}.")
        for column, kind in self.kinds.items():
            if kind not in KINDS:
                raise InputError(f"The kind of “{column}” must be one of {quoted(KINDS)}, not “{kind}”.")


_RANGES: dict[str, tuple[Any, float, float]] = {
    "alpha": (Real, 1e-6, 0.5),
    "support": (Real, 0, 1),
    "confidence": (Real, 0, 1),
    "depth": (Integral, 0, 4),
    "neighbours": (Integral, 1, 500),
    "orders": (Integral, 2, 10_000),
    "seed": (Integral, 0, 2**31 - 1),
}


@dataclass(frozen=True)
class Settings:
    alpha: float = 0.05  # the accepted chance of flagging any group on fair data
    support: float = 0.0
    confidence: float = 0.0
    depth: int = 3
    neighbours: int = 16
    orders: int | None = None  # None averages over all orders where that is affordable
    omit_small: bool = False  # leave categories under 2% out of the impact ratios
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (kind, low, high) in _RANGES.items():
            value = getattr(self, name)
            if name == "orders" and value is None:
                continue
            if not isinstance(value, kind) or math.isnan(value) or not low <= value <= high:
                what = "a whole number" if kind is Integral else "a number"
                raise InputError(f"`{name}` must be {what} from {low} to {high}, not {value!r}.")
            object.__setattr__(self, name, int(value) if kind is Integral else float(value))
        if self.omit_small not in (True, False):
            raise InputError(f"`omit_small` must be true or false, not {self.omit_small!r}.")

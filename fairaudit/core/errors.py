"""The one exception for anything that a user can mend."""

from collections.abc import Iterable, Mapping
from typing import Any


class InputError(ValueError):
    """A file or a question that cannot be audited. The message names the cause and the remedy.

    Each of the `remedies`, if there are any, is a set of options that would let the audit go on.
    """

    def __init__(self, *message: object, remedies: Iterable[Mapping[str, Any]] = ()) -> None:
        super().__init__(*message)
        self.remedies = tuple(map(dict, remedies))


def in_quotes(text: str) -> str:
    """Marks inside it become single ones, so that it is plain where the user's text ends."""
    return f"“{text.replace('“', '‘').replace('”', '’')}”"


def quoted(values: Iterable[object], most: int = 8) -> str:
    """List values for a message: “a”, “b” and 3 more."""
    texts = [str(value) for value in values]
    shown = ", ".join(in_quotes(text if len(text) <= 60 else text[:59] + "…") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Count things for a message: 1 row, 2,000 rows."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

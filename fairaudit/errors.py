"""The one exception for anything that a user can mend."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file or a question that cannot be audited. The message names the cause and the remedy."""


def quoted(values: Iterable[object], most: int = 8) -> str:
    """List values for a message: “a”, “b” and 3 more."""
    texts = [str(value) for value in values]
    shown = ", ".join(f"“{text if len(text) <= 60 else text[:59] + '…'}”" for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Count things for a message: 1 row, 2,000 rows."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

"""The one exception for any problem that a user can correct."""

from collections.abc import Iterable, Mapping
from typing import Any

from fairaudit.core.messages import TranslatableText, UntranslatedText


class InputError(ValueError):
    """A file or a question that cannot be audited. The message names the cause and the remedy.

    Each of the `remedies`, if there are any, is a set of options that would let the audit go on.
    """

    def __init__(self, message: TranslatableText | str = "", *, remedies: Iterable[Mapping[str, Any]] = ()) -> None:
        super().__init__(str(message))
        self.words = message if isinstance(message, TranslatableText) else UntranslatedText(message)
        self.remedies = tuple(map(dict, remedies))

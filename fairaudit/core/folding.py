"""The form in which two spellings of one name are equal."""

import unicodedata


def fold(text: object) -> str:
    """The form in which two spellings of one text are equal."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()

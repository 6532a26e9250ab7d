"""Normalise a name, so that different spellings of it compare equal."""

import unicodedata


def normalise_text(text: object) -> str:
    """Return a text with its case, spacing and Unicode form normalised, so that two spellings of it are equal."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()

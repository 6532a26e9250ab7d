"""The form in which two spellings of one name are equal."""

import unicodedata


def fold(text: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()

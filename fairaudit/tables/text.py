"""Normalise texts, so that different spellings of one value compare equal."""

import re
from collections.abc import Iterable

import pandas as pd

from fairaudit.core.text_normalisation import normalise_text

_SPACE = "[\\s\x00\u00a0\u202f\u2007\u2009\u200b\ufeff\u3000]+"


def trim_texts(texts: pd.Series) -> pd.Series:
    """Return the texts without stray or doubled spaces, and with accents in one Unicode form."""
    if not texts.str.contains("[^ -~]|^ | $|  ").any():  # the commonest case, and much the quickest
        return texts
    texts = texts.str.replace(_SPACE, " ", regex=True).str.strip()
    return texts if texts.str.isascii().all() else texts.str.normalize("NFC")


def normalise_texts(texts: pd.Series) -> pd.Series:
    """Return trimmed texts case-folded and normalised, so that `Yes`, `YES` and `Ｙｅｓ` are equal."""
    return texts.str.lower() if texts.str.isascii().all() else texts.str.normalize("NFKC").str.casefold()


def normalise_answer_keys(keys: pd.Series) -> pd.Series:
    """Return folded words without a closing full stop, so that `Yes.` is `Yes`, and with multiple answers sorted."""
    if not keys.str.contains("[.;|,]").any():
        return keys
    keys = keys.str.replace(r"([^.])\.$", r"\1", regex=True)
    several = keys.str.contains("[;|,]") & (keys.str.len() <= 200) & ~keys.str.contains("[0-9]")
    return (
        keys.mask(several, keys[several].map(lambda key: ";".join(sorted(split_multiple_answer(key)))))
        if several.any()
        else keys
    )


def split_multiple_answer(label: str, marks: str = ";|,") -> list[str]:
    """Return the parts of a multiple answer such as “White; Asian”."""
    return [part.strip() for part in re.split(f"[{marks}]", label) if part.strip()]


def split_heading_into_words(name: str) -> list[str]:
    """Return the folded words of a heading, split at punctuation, underscores and camel case."""
    return re.findall(r"[^\W_]+", normalise_text(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def unique_names(header: Iterable[object]) -> list[str]:
    """Name every column: a blank header becomes “Column 3”, a repeated one “age (2)”."""
    written = trim_texts(pd.Series([str(cell) for cell in header], dtype="str")).tolist()
    names: dict[str, None] = {}
    for position, cell in enumerate(written, start=1):
        name = stem = cell or f"Column {position}"
        copy = 1
        while name in names or (name != cell and name in written):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)

"""The words that FairAudit knows, in one file for each language. `en.toml` explains the entries.

No language is detected: an entry is what all the files have under its name, English first.
"""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from fairaudit.core.text_normalisation import normalise_text


@cache
def _load_word_files() -> list[dict[str, Any]]:
    paths = (path for path in files(__name__).iterdir() if path.name.endswith(".toml"))
    ordered = sorted(paths, key=lambda path: (path.name != "en.toml", path.name))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in ordered]


def _word_list_in_each_language(name: str) -> list[Any]:
    """Return what each language has under a dotted name, such as “cells.yes”."""
    found = _load_word_files()
    for key in name.split("."):
        found = [table[key] for table in found if key in table]
    return found


def ordered_word_list(name: str) -> tuple[str, ...]:
    """Return the normalised words and phrases of a named word list, for all languages, in the order of their files."""
    return tuple(
        dict.fromkeys(
            normalise_text(word).replace("_", " ")
            for text in _word_list_in_each_language(name)
            for word in text.split()
        )
    )


def word_set(name: str) -> frozenset[str]:
    """Return the normalised words and phrases of a named word list, for all languages, as a set."""
    return frozenset(ordered_word_list(name))


def category_names_in_word_list(name: str) -> list[str]:
    """Return the meanings, such as “hired” or “denied”, into which a named word list is divided."""
    return list(dict.fromkeys(key for table in _word_list_in_each_language(name) for key in table))


def words_by_meaning(name: str) -> dict[str, frozenset[str]]:
    """Return a named word list as a dictionary from each meaning to its words."""
    return {key: word_set(f"{name}.{key}") for key in category_names_in_word_list(name)}


def meaning_by_word(name: str) -> dict[str, str]:
    """Return a named word list as a dictionary from each word to its meaning."""
    return {word: key for key in category_names_in_word_list(name) for word in ordered_word_list(f"{name}.{key}")}


def regex_for_all_languages(name: str) -> str:
    """Return one regular expression that matches any language's patterns of this name."""
    return "(?:" + "|".join(one for entry in _word_list_in_each_language(f"patterns.{name}") for one in entry) + ")"

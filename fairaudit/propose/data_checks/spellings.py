"""Which labels of a column seem to be spellings of one value."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np
from scipy.sparse.csgraph import connected_components

from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.tables import hints
from fairaudit.tables.text import split_multiple_answer

# How many times rarer a typo must be than the intended word. The second figure is for a replaced letter, which often
# makes another word.
_MIN_TYPO_RARITY = (4, 15)


def _normalised_label(label: str) -> str:
    """Return a label without accents or separators between words, and with multiple answers sorted."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", normalise_text(label))).replace("ı", "i")
    parts = (
        [text] if re.search("[0-9]", text) else sorted(split_multiple_answer(text, "/+&")) if len(text) > 8 else [text]
    )
    return re.sub(r"(?<=[^\W\d])[-_. ]+(?=[^\W\d])", "", ";".join(parts))


def _is_typo(rare: str, meant: str, shortest: int) -> bool:
    """Return whether `rare` is `meant` with one letter wrong, missing, extra or swapped.

    The first letter does not count, and nor does a short word, as in “Team B”.
    """
    words = [pair for pair in zip(rare.split(), meant.split(), strict=False) if pair[0] != pair[1]]
    if len(words) != 1 or len(rare.split()) != len(meant.split()):
        return False
    one, other = words[0]
    if len(other) < shortest or one[0] != other[0] or not (one + other).isalpha():
        return False
    same = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return max(len(one), len(other)) - same == 1


def _differs_by_one_letter(one: str, other: str) -> bool:
    return len(one) == len(other) and sorted(one) != sorted(other)


def may_be_different_word_rather_than_typo(doubted: str, meant: str) -> bool:
    """Return whether one letter is all that tells two labels apart, as it does Iceland and Ireland."""
    is_known = hints.is_trait_value_or_yes_no(meant) or normalise_text(meant) in hints.DECISIONS
    return _differs_by_one_letter(_normalised_label(doubted), _normalised_label(meant)) and not is_known


def _spelling_variant_groups(checked_column: CheckedColumn, codes: Sequence[int]) -> list[list[int]]:
    """Return the groups of value codes whose labels seem to be spellings of the same value."""
    texts = [normalise_text(label) for label in checked_column.labels(codes)]
    sizes = checked_column.head_counts_by_value[list(codes)]
    bare, central = list(map(_normalised_label, texts)), checked_column.is_outcome or checked_column.is_sensitive
    linked, shortened = np.zeros((len(codes), len(codes)), bool), set()
    for one, other in permutations(range(len(codes)), 2):
        other_letter = _differs_by_one_letter(texts[one], texts[other])
        shortest = 4 if central and not other_letter else 5 if central else 6
        slip = _MIN_TYPO_RARITY[other_letter] * sizes[one] <= sizes[other] and _is_typo(
            texts[one], texts[other], shortest
        )
        linked[one, other] = slip or bare[one] == bare[other]
    for short in range(len(codes)) if central and len(codes) <= 12 else ():
        longer = [place for place, text in enumerate(bare) if len(text) > 3 and text.startswith(bare[short])]
        one_word = len({bare[place] for place in longer}) == 1 and texts[longer[0]].isalpha()
        if len(texts[short]) in (1, 3) and texts[short].isalpha() and one_word:  # two letters are a name, as UK is
            linked[short, longer[0]] = True
            shortened.add(short)
    known = [[place for place, text in enumerate(texts) if text in words] for words in hints.SYNONYMS]
    if {"h", "m"} <= set(texts):  # hombre and mujer
        known[0].append(known[1].pop(known[1].index(texts.index("m"))))
        linked[texts.index("m")] &= np.isin(np.arange(len(codes)), known[0])
        shortened.discard(texts.index("m"))
    for sides in (known[:2], known[2:]):  # a column of sexes, or of yes and no: not one of sizes with an “M”
        if all(sides) and sizes[sides[0] + sides[1]].sum() >= sizes.sum() / 2:
            for side in sides:
                free = [place for place in side if place not in shortened]
                linked[free[:1], free] = True
    group = connected_components(linked, directed=False)[1]
    sets = [[codes[place] for place in np.flatnonzero(group == one).tolist()] for one in range(group.max() + 1)]
    return [members for members in sets if len(members) > 1] if len(sets) > 1 else []


def suspected_misspellings(checked_column: CheckedColumn, codes: Sequence[int]) -> dict[int, int]:
    """Return a map from each suspected misspelling's code to the code of the value that it seems to mean.

    That value is a whole word, and the user's own spelling if there is one.
    """
    column, question = checked_column.column, checked_column.question
    typed = question.favourable if checked_column.is_outcome else (*question.protected, *question.reference)
    named = set(map(column.find_value_code, typed))
    meant: dict[int, int] = {}
    for members in _spelling_variant_groups(checked_column, codes):
        if checked_column.is_outcome and len({code in named for code in members}) == 1:
            continue
        usual = [code for code in members if normalise_text(column.label(code)) in hints.USUAL]
        best = max(
            members,
            key=lambda c: (len(column.label(c)) > 1, c in named, c in usual, checked_column.head_counts_by_value[c]),
        )
        meant |= {code: best for code in checked_column.value_codes_not_confirmed_by_user(members) if code != best}
    return meant

"""Doubts about categories: spellings of one, answers that are none, and several answers in one cell."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np
from scipy.sparse.csgraph import connected_components

from fairaudit.concern import Concern
from fairaudit.doubts.subject import Subject
from fairaudit.notes import Code
from fairaudit.study.layouts import layout_of
from fairaudit.tables import hints
from fairaudit.tables.mending import hispanic_values, several_answers
from fairaudit.tables.mends import SEVERAL_RACES
from fairaudit.tables.text import answers, fold

_MOST_VALUES = 60  # among more, near twins are as likely to be different things
_RARER = 4  # a slip is at least so many times rarer than the word that was meant
_STRAY = 0.15  # the largest share of a label that is a stray beside two large ones


def _bare(label: str) -> str:
    """Without accents or what stands between words, and with several answers in one order."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", fold(label)))
    parts = [text] if re.search("[0-9]", text) else sorted(answers(text, "/+&")) if len(text) > 8 else [text]
    return re.sub(r"(?<=[^\W\d])[-_. ]+(?=[^\W\d])", "", ";".join(parts))


def _is_slip(rare: str, meant: str, shortest: int) -> bool:
    """One letter is wrong, missing, extra or swapped: not the first, and not in a short word, as in “Team B”."""
    words = [pair for pair in zip(rare.split(), meant.split(), strict=False) if pair[0] != pair[1]]
    if len(words) != 1 or len(rare.split()) != len(meant.split()):
        return False
    one, other = words[0]
    if len(other) < shortest or one[0] != other[0] or not (one + other).isalpha():
        return False
    same = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return max(len(one), len(other)) - same == 1


def _alike(subject: Subject, codes: Sequence[int]) -> list[list[int]]:
    """The sets of values that seem to be one."""
    texts, sizes = [fold(label) for label in subject.labels(codes)], subject.sizes[list(codes)]
    bare, central = list(map(_bare, texts)), subject.is_outcome or subject.is_sensitive
    linked, shortened = np.zeros((len(codes), len(codes)), bool), set()
    for one, other in permutations(range(len(codes)), 2):
        slip = _RARER * sizes[one] <= sizes[other] and _is_slip(texts[one], texts[other], 4 if central else 6)
        linked[one, other] = slip or bare[one] == bare[other]
    for short in range(len(codes)) if central and len(codes) <= 12 else ():
        longer = [place for place, text in enumerate(texts) if len(text) > 3 and text.startswith(texts[short])]
        if len(texts[short]) <= 3 and texts[short].isalpha() and len(longer) == 1:
            linked[short, longer[0]] = True
            shortened.add(short)
    known = [[place for place, text in enumerate(texts) if text in words] for words in hints.SYNONYMS]
    for sides in (known[:2], known[2:]):  # a column of sexes, or of yes and no: not one of sizes with an “M”
        if all(sides) and sizes[sides[0] + sides[1]].sum() >= sizes.sum() / 2:
            for side in sides:
                free = [place for place in side if place not in shortened]
                linked[free[:1], free] = True
    group = connected_components(linked, directed=False)[1]
    sets = [[codes[place] for place in np.flatnonzero(group == one).tolist()] for one in range(group.max() + 1)]
    return [members for members in sets if len(members) > 1] if len(sets) > 1 else []


def _spellings(subject: Subject, codes: Sequence[int]) -> dict[int, int]:
    """Each doubted value, and the one that it seems to mean: the user's own word, or the commonest whole word."""
    column, question = subject.column, subject.question
    named = set(
        map(column.find, question.favourable if subject.is_outcome else (*question.protected, *question.reference))
    )
    meant: dict[int, int] = {}
    for members in _alike(subject, codes):
        if subject.is_outcome and len({code in named for code in members}) == 1:
            continue
        usual = [code for code in members if fold(column.label(code)) in hints.USUAL]
        best = max(members, key=lambda c: (c in named, c in usual, len(column.label(c)) > 1, subject.sizes[c]))
        meant |= {code: best for code in subject.unsettled(members) if code != best}
    return meant


def _strays(subject: Subject, codes: Sequence[int]) -> list[int]:
    """A few labels beside two large ones, and unlike them."""
    order = sorted(codes, key=lambda code: -subject.sizes[code])
    shares = subject.sizes[order] / subject.sizes[order].sum()
    if not 2 < len(order) <= 7 or shares[1] < 0.1 or shares[:2].sum() < 0.7:
        return []
    large = [fold(label) for label in subject.labels(order[:2])]
    sexes = not hints.FEMALE.isdisjoint(large) and not hints.MALE.isdisjoint(large)

    def unlike(text: str) -> bool:
        wordless = not re.search(r"[^\W\d]", text) and (
            not text.isdecimal() or text == "9" * len(text) or large[0].isalpha()
        )
        wordy = len(text) >= 2 * max(map(len, large)) + 1 and not hints.RACES.search(text)
        return (sexes or wordless or wordy) and not hints.OTHER_GENDERS.search(text)

    rare = [code for code, share in zip(order[2:], shares[2:], strict=True) if share <= min(_STRAY, shares[1] / 2)]
    return [code for code in rare if unlike(fold(subject.column.label(code)))]


def _undecided(subject: Subject, codes: Sequence[int]) -> list[int]:
    column, layout = subject.column, layout_of(subject.study.columns)
    favourable = set(map(column.find, subject.question.favourable))
    refusals = [code for code in codes if code not in favourable]
    listed = set(map(column.find, layout.leave_out)) if layout and layout.outcome == column.name else ()
    hinted = [
        c
        for c in refusals
        if c in listed or fold(column.label(c)) in hints.UNDECIDED or hints.is_unstated(column.label(c))
    ]
    found = list(dict.fromkeys([*hinted, *(code for code in _strays(subject, codes) if code in refusals)]))
    return found if len(found) < len(refusals) else []


def _several(subject: Subject) -> Iterator[Concern]:
    column, columns = subject.column, subject.study.population.columns
    if codes := subject.unsettled([column.require(label) for label in several_answers(column)]):
        others = [name for name in columns.names[:200] if name != column.name and hints.names_an_ethnicity(name)]
        ethnicity = next(
            (name for name in others if name not in subject.question.sensitive and hispanic_values(columns[name])), None
        )
        merged = subject.mend(
            "recode",
            dict.fromkeys(
                subject.labels(codes), SEVERAL_RACES if hints.RACES.search(fold(" ".join(column.words))) else "Several"
            ),
        )
        options = merged if ethnicity is None else subject.mend("hispanic_first", ethnicity)
        yield subject.doubt(Code.SEVERAL_ANSWERS(values=subject.labels(codes)), codes, options)


def label_doubts(subject: Subject) -> Iterator[Concern]:
    column, question, codes = subject.column, subject.question, np.flatnonzero(subject.sizes).tolist()
    as_amounts = column.name in question.bins or (subject.is_outcome and question.cutoff is not None)
    if len(codes) > _MOST_VALUES or as_amounts or (len(column.numbers) > 6 and not subject.is_sensitive):
        return
    several = list(_several(subject)) if subject.is_sensitive else []
    yield from several
    if meant := _spellings(subject, codes):
        reason = Code.MAY_BE_SPELLINGS(
            values=subject.labels(list(meant)), others=subject.labels(list(dict.fromkeys(meant.values())))
        )
        renamed = dict(zip(subject.labels(list(meant)), subject.labels(list(meant.values())), strict=True))
        yield subject.doubt(reason, list(meant), subject.mend("recode", renamed))
    rest = [code for code in codes if code not in meant]
    if subject.is_outcome and (found := subject.unsettled(_undecided(subject, rest))):
        labels = subject.labels(found)
        yield subject.doubt(Code.MAY_BE_UNDECIDED(values=labels), found, question.adding("leave_out", labels))
    if subject.is_sensitive and not several:
        named = set(map(column.find, question.protected))
        if found := subject.unsettled([code for code in _strays(subject, rest) if code not in named]):
            labels = subject.labels(found)
            yield subject.doubt(Code.MAY_BE_UNKNOWN(values=labels), found, subject.mend("missing", labels))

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
from fairaudit.tables.mending import hispanic_values, reported_as, several_answers
from fairaudit.tables.text import answers, fold

_MOST_VALUES = 60  # among more, near twins are as likely to be different things
_RARER = 4, 15  # how much rarer a slip is than the word that was meant; with another letter, it is often another word
_STRAY = 0.15  # the largest share of a label that is a stray beside two large ones


def _bare(label: str) -> str:
    """Without accents or what stands between words, and with several answers in one order."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", fold(label))).replace("ı", "i")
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
        other_letter = len(texts[one]) == len(texts[other]) and sorted(texts[one]) != sorted(texts[other])
        slip = _RARER[other_letter] * sizes[one] <= sizes[other] and _is_slip(
            texts[one], texts[other], 4 if central else 6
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
        best = max(members, key=lambda c: (len(column.label(c)) > 1, c in named, c in usual, subject.sizes[c]))
        meant |= {code: best for code in subject.unsettled(members) if code != best}
    return meant


def _strays(subject: Subject, codes: Sequence[int], any_label: bool = False) -> list[int]:
    """A few small labels beside two large ones: those that are unlike them, or `any_label`."""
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
        wordy = len(text.split()) >= 2 + max(len(word.split()) for word in large) and not hints.RACES.search(text)
        wordy = wordy and not text.startswith(tuple(f"{word}," for word in large))  # “Yes, a lot” is an answer
        return (sexes or wordless or wordy) and not hints.OTHER_GENDERS.search(text)

    rare = [code for code, share in zip(order[2:], shares[2:], strict=True) if share <= min(_STRAY, shares[1] / 2)]
    return [code for code in rare if any_label or unlike(fold(subject.column.label(code)))]


def _undecided(subject: Subject, codes: Sequence[int]) -> list[int]:
    column, layout = subject.column, layout_of(subject.study.columns)
    favourable = set(map(column.find, subject.question.favourable))
    refusals = [code for code in codes if code not in favourable]
    listed = set(map(column.find, layout.leave_out)) if layout and layout.outcome == column.name else ()
    texts = {code: fold(column.label(code)) for code in refusals}
    open_ = [code for code, text in texts.items() if text not in hints.DECISIONS and not hints.NEGATED.match(text)]
    hinted = [
        c
        for c in refusals
        if c in listed or texts[c] in hints.UNDECIDED or (c in open_ and hints.is_unstated(texts[c]))
    ]
    found = list(dict.fromkeys([*hinted, *(code for code in _strays(subject, codes, any_label=True) if code in open_)]))
    return found if len(found) < len(refusals) else []


def _several(subject: Subject) -> Iterator[Concern]:
    column, columns = subject.column, subject.study.population.columns
    if codes := subject.unsettled([column.require(label) for label in several_answers(column)]):
        others = [name for name in columns.names[:200] if name != column.name and hints.names_an_ethnicity(name)]
        ethnicity = next(
            (name for name in others if name not in subject.question.sensitive and hispanic_values(columns[name])), None
        )
        of_races = hints.RACES.search(fold(" ".join(column.words)))
        merged = subject.mend(
            "recode", {label: reported_as(label) if of_races else "Several" for label in subject.labels(codes)}
        )
        options = merged if ethnicity is None else subject.mend("hispanic_first", ethnicity)
        yield subject.doubt(Code.SEVERAL_ANSWERS(values=subject.labels(codes)), codes, options)


def _codes_beside_words(subject: Subject, codes: Sequence[int]) -> Iterator[Concern]:
    """As when one year's file has 1 and 2 where the next has words. Only the user knows which is which."""
    column = subject.column
    digits = [code for code in codes if column.label(code).isdecimal()]
    share = subject.sizes[digits].sum() / subject.sizes[list(codes)].sum()
    if not column.spans and len(digits) > 1 and 0.1 < share < 0.9 and (found := subject.unsettled(digits)):
        yield subject.doubt(Code.CODES_BESIDE_WORDS(values=subject.labels(found)), found, {})


def label_doubts(subject: Subject) -> Iterator[Concern]:
    column, question, codes = subject.column, subject.question, np.flatnonzero(subject.sizes).tolist()
    as_amounts = column.name in question.bins or (subject.is_outcome and question.cutoff is not None)
    if len(codes) > _MOST_VALUES or as_amounts or (len(column.numbers) > 6 and not subject.is_sensitive):
        return
    several = list(_several(subject)) if subject.is_sensitive else []
    yield from several
    if meant := _spellings(subject, codes):
        renamed = dict(zip(subject.labels(list(meant)), subject.labels(list(meant.values())), strict=True))
        reason = Code.MAY_BE_SPELLINGS(pairs=renamed.items())
        yield subject.doubt(reason, list(meant), subject.mend("recode", renamed))
    rest = [code for code in codes if code not in meant]
    if subject.is_outcome and (found := subject.unsettled(_undecided(subject, rest))):
        labels = subject.labels(found)
        yield subject.doubt(Code.MAY_BE_UNDECIDED(values=labels), found, question.adding("leave_out", labels))
    if subject.is_sensitive and not several:
        named = set(map(column.find, question.protected))
        hinted = [code for code in rest if hints.PERHAPS_UNSTATED.search(fold(column.label(code)))]
        named |= set(map(column.find, question.reference))
        if found := subject.unsettled([c for c in dict.fromkeys([*hinted, *_strays(subject, rest)]) if c not in named]):
            labels = subject.labels(found)
            yield subject.doubt(Code.MAY_BE_UNKNOWN(values=labels), found, subject.mend("missing", labels))
        elif not meant:
            yield from _codes_beside_words(subject, rest)

"""Doubts about categories: spellings of one, answers that are none, and several answers in one cell."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.folding import fold
from fairaudit.core.notes import Code
from fairaudit.propose.doubts.spellings import spellings
from fairaudit.propose.doubts.subject import Subject
from fairaudit.study.layouts import layout_of
from fairaudit.tables import hints
from fairaudit.tables.meaning.mending import hispanic_values, reported_as, several_answers

_MOST_VALUES = 60  # among more, near twins are as likely to be different things
_STRAY = 0.15  # the largest share of a label that is a stray beside two large ones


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
    as_amounts = column.name in question.bins or (subject.is_outcome and not question.favourable)
    if len(codes) > _MOST_VALUES or as_amounts or (len(column.numbers) > 6 and not subject.is_sensitive):
        return
    several = list(_several(subject)) if subject.is_sensitive else []
    yield from several
    if meant := spellings(subject, codes):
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

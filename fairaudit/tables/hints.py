"""Every list of words with a meaning. They cover few languages, so a match only suggests: it proposes a default that
the user sees, prompts a note, or names a candidate that the data must then confirm.
"""

import re

from fairaudit.tables.text import fold, name_words


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


# Cells, folded
YES = _words("yes y true 1 x ✓ ✔")
NO_VALUE = _words(
    "? - -- . na n/a n.a. nan null inf -inf infinity -infinity #n/a #div/0! #value! #ref! #name? #num! #null!"
)
GOOD = _words(
    "hire hired approved admit admitted accepted selected promoted granted offer offered pass passed shortlisted "
    "call callback good >50k"
)
UNDECIDED = NO_VALUE | _words("pending withdrawn incomplete cancelled canceled in_progress unknown")
UNSTATED = NO_VALUE | _words("unknown not_stated not_disclosed undisclosed prefer_not_to_say not_specified")
FOOTER_LABEL = re.compile(
    r"(grand |sub ?)?(totals?|totale|totaal|totalt|sum|summe|suma|gesamt(summe|ergebnis)?|average|mean)"
    r"( général| general| rows?| count)?\W*[\d ,.()]*"
)
SUMMING = re.compile(r"\b((sub ?|grand )?tota+l[est]?|sum(me)?|gesamt|overall|all)\b")
SUBTOTAL = re.compile("total")

# Headings, likeliest first
OUTCOMES = (
    *("outcome", "decision", "hired", "approved", "admitted", "admit", "accepted", "selected", "promoted", "granted"),
    *("result", "status", "label", "target", "callback", "call", "offer", "income", "class"),
)
SENSITIVE = ("race", "ethnicity", "ethnic", "sex", "gender", "religion", "disability", "nationality", "age")
_TRAITS = _words(
    "sex gender race ethnicity ethnic religion age disability disabled marital nationality native citizenship "
    "pregnant pregnancy veteran orientation caste birth"
)
_KEYS = _words("id uuid guid")
_NUMBERINGS = _words("no nr num number")
_SERIALS = _KEYS | _NUMBERINGS | _words("key ref index row rownames ssn phone")
_SERIALS |= _words("applicant application employee empid customer account")
_CODES = _words("zip zipcode postcode plz fips code id")
_PLACES = _words("branch store office site dept department county district region tract school")
_WEIGHT = re.compile(r"fnlwgt|^wgt$|(sampl\w*|survey|fairness) ?(weight|wgt)|pweight")


def _last(words: list[str]) -> str:
    return words[-1] if words else ""


def names_a_trait(heading: str) -> bool:
    """One that the law protects."""
    return not _TRAITS.isdisjoint(name_words(heading))


def names_an_age(heading: str) -> bool:
    return "age" in name_words(heading)


def names_something_good(heading: str) -> bool:
    words = name_words(heading)
    return not GOOD.isdisjoint(words) and _words("no non not").isdisjoint(words)


def names_a_key(heading: str) -> bool:
    return _last(name_words(heading)) in _KEYS


def names_a_serial(heading: str) -> bool:
    words = name_words(heading)
    return _last(words) in _SERIALS or words[:1] == ["unnamed"] or "#" in heading


def names_a_rank(heading: str) -> bool:
    return not _words("rank ranking position score").isdisjoint(name_words(heading))


def names_codes(heading: str) -> bool:
    """Such as “zip” or “branch no”."""
    words = [word for word in name_words(heading) if word not in _NUMBERINGS]
    return _last(words) in _CODES or (len(words) == 1 and words[0] in _PLACES)


def names_a_weight(heading: str) -> bool:
    return bool(_WEIGHT.search(" ".join(name_words(heading))))


def names_the_decision(heading: str, outcome: str) -> bool:
    """Whether a column of dates may be that of the decision: it says so, or is called after the outcome."""
    return not {"decision", "decided", *(word for word in name_words(outcome) if len(word) > 3)}.isdisjoint(
        name_words(heading)
    )


def names_a_count(heading: str) -> bool:
    return fold(heading) in _words("freq frequency count n")

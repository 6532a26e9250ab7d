"""What people, outcomes and columns are called: by the user's label, or else by the value, or else by the column."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from fairaudit.core.errors import in_quotes
from fairaudit.core.folding import fold
from fairaudit.methods.gap.baseline import FEWEST
from fairaudit.report.text.words import listed
from fairaudit.spec.declaration import JOINER
from fairaudit.study.classes import Category
from fairaudit.study.prepare import Study
from fairaudit.tables import hints
from fairaudit.tables.text import name_words

_FAVOURS = {
    word: phrase
    for words, phrase in {
        "hire hired": "were hired",
        "approve approved approval": "were approved",
        "admit admitted admission": "were admitted",
        "accept accepted": "were accepted",
        "select selected": "were selected",
        "promoted promotion": "were promoted",
        "shortlisted": "were shortlisted",
        "funded": "were funded",
        "kept retained": "were kept",
        "offer offered": "got an offer",
        "call callback": "were called back",
        "pass passed": "passed",
    }.items()
    for word in words.split()
}
_MOST_WORDS = 50  # of another column, that are searched for a value
_ACTIVE = re.compile(r"(were|had|got|passed|reached|earned|received|scored|won|kept)\b")


class _Place(Enum):
    """Where a description stands, as in “Black women in Sales”."""

    BEFORE = auto()
    NOUN = auto()
    AFTER = auto()


@dataclass(frozen=True)
class Happened:
    """What a rate counts, to follow a plural subject: “were hired”."""

    phrase: str
    is_adverse: bool = False  # whether it is the unfavourable outcome

    def rate(self, favoured: float) -> float:
        """The share to whom it happened."""
        return 1 - favoured if self.is_adverse else favoured


@dataclass(frozen=True)
class Names:
    """Those of one audit."""

    study: Study

    def column(self, name: str) -> str:
        """Without the underscores of a program's heading."""
        return self.study.label(name) or name.replace("_", " ")

    def unit(self, value: str) -> str:
        """A number or a letter needs its column's name."""
        column = self.study.question.by or "unit"
        reads_as_name = re.search(r"[^\W\d]{2}", value)
        return self.study.label(column, value) or (value if reads_as_name else f"{self.column(column)} {value}")

    def _sex(self, column: str, value: str) -> str | None:
        if column not in self.study.columns.names or not (len(value) > 2 or hints.names_a_sex(column)):
            return None
        values = set(map(fold, self.study.columns[column].commonest(6)))
        if values.isdisjoint(hints.FEMALE) or values.isdisjoint(hints.MALE):  # M may be for “mujer”
            return None
        if any(fold(value) in sex and len(values.intersection(sex)) > 1 for sex in (hints.FEMALE, hints.MALE)):
            return None  # “F” beside “Female” is only some of the women
        return "women" if fold(value) in hints.FEMALE else "men" if fold(value) in hints.MALE else None

    def _is_of_two_traits(self, column: str, value: str) -> bool:
        """Whether another column in use has that value too, as a defendant's race and a victim's do."""
        question, columns = self.study.question, self.study.columns
        others = (name for name in (*question.sensitive, *(question.context or ())) if name != column)
        is_word = column in columns.names and not re.search(r"\d", value) and len(value) > 1
        return is_word and any(fold(value) in map(fold, columns[name].words[:_MOST_WORDS]) for name in others)

    def _description(self, column: str, value: str) -> tuple[_Place, str]:
        question, folded, name = self.study.question, fold(value), self.column(column)
        is_unit, ticked = column == question.by, folded in hints.YES
        if not is_unit and (label := self.study.label(column, value)):
            return _Place.NOUN, label
        if not (is_unit or ticked or folded in hints.NO) and self._is_of_two_traits(column, value):
            return _Place.AFTER, f"with {name} = {value}"
        if sex := self._sex(column, value):
            return _Place.NOUN, sex
        if (hints.names_an_age(column) or column in question.age_at) and re.search(r"\d", value):
            return _Place.AFTER, f"aged {value.replace(' and over', ' or over')}"
        if is_unit:
            return _Place.AFTER, f"in {self.unit(value)}"
        if (ticked or folded in hints.NO) and fold(column) in ("disability", "disabled"):
            return _Place.AFTER, "with a disability" if ticked else "without a disability"
        if (ticked or folded in hints.NO) and hints.RACES.fullmatch(fold(column)):
            return (_Place.BEFORE, name.capitalize()) if ticked else (_Place.AFTER, f"who are not {name.capitalize()}")
        is_race = hints.RACES.search(folded) and (column in question.sensitive or hints.names_a_trait(column))
        if (is_race or column not in self.study.columns.names) and "races" not in folded:
            if folded.startswith("not "):
                return _Place.AFTER, f"who are not {value[4:]}"
            return _Place.BEFORE, value[:1].upper() + value[1:]
        is_band = re.search(r"\d (to|and|or) |^under \d", value)
        return _Place.AFTER, f"with {name} {value}" if is_band else f"with {name} = {value}"

    def people(self, conditions: Mapping[str, str]) -> str:
        """Those who meet all the conditions."""
        parts = [self._description(column, value) for column, value in conditions.items()]
        before, nouns, after = ([text for at, text in parts if at == place] for place in _Place)
        marks = [text.removeprefix("with ") for text in after if text.startswith("with ")]
        others = [text for text in after if not text.startswith("with ")]
        more = [f"who are {listed(nouns[1:])}"] * bool(nouns[1:]) + [f"with {listed(marks)}"] * bool(marks)
        return " ".join([*before, *(nouns[:1] or ["people"]), *others, *more])

    def _is_value(self, column: str, text: str) -> bool:
        """Else its “or” or “not” is that of a class of several categories."""
        attributes = self.study.population.classes.attributes
        return any(one.column.name == column and text in one.labels for one in attributes)

    def _pooled(self, trait: str, value: str, conditions: Mapping[str, str]) -> str:
        """A class of several categories. Only large ones are named, so that a name tells on nobody."""
        where = self.people(conditions).removeprefix("people")
        if value.startswith("not ") and hints.names_an_age(trait):
            return f"people{where} of other ages"
        if value.startswith("not "):
            others_of = self.category(trait, value.removeprefix("not "))
            if others_of == f"people with {self.column(trait)} = {value[4:]}":
                return f"people{where} whose {self.column(trait)} is {value}"
            return f"people{where} other than {others_of}"
        classes, sizes = self.study.population.classes, np.bincount(self.study.cell, self.study.design.counts)
        parts = (one for one in classes.categories() if one.label in value.split(" or "))
        large = [self.of(one) for one in parts if sizes[one.cells[one.cells < len(sizes)]].sum() >= FEWEST][:2]
        others = ["others"] * (len(large) < len(value.split(" or ")))
        if len(large) == 2 and all(" = " in name for name in large) and not others:
            return f"{large[0]} or {large[1].rpartition(' = ')[2]}{where}"
        if len(large) == 2 and large[0].endswith(" people") and large[1].endswith(" people"):
            large[0] = large[0].removesuffix(" people")
        return listed([*large, *others]) + where if large else f"some people{where}"

    def category(self, trait: str, value: str, conditions: Mapping[str, str] | None = None) -> str:
        """One category of a trait, or a class of several, perhaps under some more `conditions`."""
        columns, values = trait.split(JOINER), value.split(JOINER)
        if not self._is_value(trait, value) and (value.startswith("not ") or " or " in value):
            return self._pooled(trait, value, conditions or {})
        if len(columns) == len(values):
            own = {column: part.removeprefix(f"{column}=") for column, part in zip(columns, values, strict=False)}
            return self.people(own | dict(conditions or {}))
        return self.people({listed(map(self.column, columns), "or"): value} | dict(conditions or {}))

    @property
    def protected(self) -> str:
        """That class."""
        return self.of(self.study.population.protected_class)

    @property
    def reference(self) -> str:
        """That class."""
        return self.of(self.study.population.reference_class)

    def group(self, conditions: Mapping[str, str]) -> str:
        """A flagged group: its category comes first among its conditions."""
        trait, *others = conditions
        return self.category(trait, conditions[trait], {name: conditions[name] for name in others})

    def of(self, category: Category) -> str:
        """A category, or a whole class."""
        return self.category(JOINER.join(category.conditions), category.bare_label)

    def happened(self, stage: str | None = None) -> Happened:
        """Of a decision, or of the passage to one of its stages."""
        population, question = self.study.population, self.study.question
        column, values = question.outcome, question.favourable
        if (progress := population.progress) is not None:
            name = progress.names[progress.span(stage or question.stage)[1]]
            is_last = name == progress.names[-1] and not (stage or question.stage)
            reached = f"reached the {self.study.label(name) or name} stage"
            return Happened(_FAVOURS.get(fold(name), reached) if is_last else reached)
        if population.cutoff is not None:
            cutoff = population.columns[column].spell(float(f"{population.cutoff:.14g}"))
            return Happened(f"passed ({self.column(column)} {question.direction} {cutoff})")
        if label := next(filter(None, (self.study.label(column, value) for value in values)), None):
            return Happened(label if _ACTIVE.match(label) else f"were {label}")
        folded, words = set(map(fold, values)), name_words(self.column(column))
        if folded <= hints.NO and (harm := hints.HARMS.get(" ".join(words))):
            return Happened(f"were {harm}", is_adverse=True)
        by_heading = folded <= hints.YES and hints.names_something_good(column)
        said = words[-1:] if by_heading else [value.partition(",")[0] for value in folded]
        if len(phrases := {_FAVOURS[word] for word in said if word in _FAVOURS}) == 1:
            return Happened(phrases.pop())
        return Happened(f"got {listed(map(in_quotes, values), 'or')} for {self.column(column)}")

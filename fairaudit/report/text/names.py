"""What people and columns are called: by the user's label, or else by the value, or else by the column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    QuotedCellValue,
    TranslatableLabel,
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    join_with_and,
    join_with_or,
    say,
)
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE
from fairaudit.report.text.verbs import OutcomeVerb, outcome_verb
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.classes import Category
from fairaudit.study.labels import BandLabel, CategoryLabel, Condition, LabelOfSeveralCategories
from fairaudit.study.prepare import Study
from fairaudit.tables import hints
from fairaudit.tables.meaning.traits import holds_ages
from fairaudit.tables.text import split_heading_into_words

_MOST_WORDS = 50  # of another column, that are searched for a value
_WOMEN, _MEN = say("women"), say("men")


class _PositionInNounPhrase(Enum):
    """The grammatical slot that a description takes in a noun phrase such as “Black women in Sales with a degree”."""

    ADJECTIVE = auto()
    NOUN = auto()
    AFTER = auto()
    WITH = auto()
    EXCEPT = auto()  # whom it leaves out


class _GroupDescriptor(NamedTuple):
    grammatical_slot: _PositionInNounPhrase
    phrase: TranslatableText


_DISABILITY = (
    _GroupDescriptor(_PositionInNounPhrase.AFTER, say("without a disability")),
    _GroupDescriptor(_PositionInNounPhrase.WITH, say("a disability")),
)
_TICK_BOX_DESCRIPTIONS = {  # by heading: those with a no, and those with a yes
    "disability": _DISABILITY,
    "disabled": _DISABILITY,
    "nonwhite": (
        _GroupDescriptor(_PositionInNounPhrase.ADJECTIVE, say("White")),
        _GroupDescriptor(_PositionInNounPhrase.ADJECTIVE, say("non-White")),
    ),
    "minority": (
        _GroupDescriptor(_PositionInNounPhrase.AFTER, say("in no minority")),
        _GroupDescriptor(_PositionInNounPhrase.AFTER, say("in a minority")),
    ),
    "married": (
        _GroupDescriptor(_PositionInNounPhrase.ADJECTIVE, say("unmarried")),
        _GroupDescriptor(_PositionInNounPhrase.ADJECTIVE, say("married")),
    ),
    "pregnant": (
        _GroupDescriptor(_PositionInNounPhrase.AFTER, say("who are not pregnant")),
        _GroupDescriptor(_PositionInNounPhrase.ADJECTIVE, say("pregnant")),
    ),
}


def _noun_phrase(descriptions: Sequence[_GroupDescriptor]) -> TranslatableText:
    """Return the noun phrase for the people who fit all the descriptions."""
    adjectives, nouns, after, marks, excepted = (
        [one.phrase for one in descriptions if one.grammatical_slot == place] for place in _PositionInNounPhrase
    )
    who = nouns[0] if nouns else say("people")
    for adjective in reversed(adjectives):
        who = say("{adjective} {people}", adjective=adjective, people=who)
    for description in after:
        who = say("{people} {description}", people=who, description=description)
    if nouns[1:]:
        who = say("{people} who are {others}", people=who, others=join_with_and(nouns[1:]))
    if marks:
        who = say("{people} with {marks}", people=who, marks=join_with_and(marks))
    return say("{people} other than {others}", people=who, others=join_with_and(excepted)) if excepted else who


def _women_or_men_from_word(word: str, is_so: bool = True) -> TranslatableText | None:
    """Return “women” or “men” if a whole word names that sex, or the opposite sex if `is_so` is false."""
    if len(word := normalise_text(word)) <= 2 or word not in hints.FEMALE | hints.MALE:
        return None
    return _WOMEN if (word in hints.FEMALE) == is_so else _MEN


@dataclass(frozen=True)
class DisplayNames:
    """The names by which a report calls one audit's people, columns and departments, using the user's labels if any."""

    study: Study

    def with_user_label(self, words: TranslatableText) -> TranslatableText:
        """Return a part of a message with the user's display name in place of a column's name or a value.

        Pass this method to `TranslatableText.rewritten` to apply it to a whole message.
        """
        match words:
            case Condition(ColumnHeading(column), QuotedCellValue(text)) if label := self.study.user_label(
                column, text
            ):
                return QuotedCellValue(text, column, label)
            case ColumnHeading(column, None):
                return ColumnHeading(column, self.study.user_label(column))
            case QuotedCellValue(text, str(column), None) if column != self.study.question.outcome:
                # The outcome's values are left alone, because their labels are verbs.
                return QuotedCellValue(text, column, self.study.user_label(column, text))
        return words

    def for_study_at_other_rating_threshold(self, study: Study) -> "DisplayNames":
        """Return the display names for another study of the same table.

        They differ only for ratings, where each study has its own threshold, as in “rated 4 or more”.
        """
        return DisplayNames(replace(study, user_labels=self.study.user_labels)) if study.question.ratings else self

    def column_name(self, name: str) -> TranslatableText:
        """Return a column's display name: the user's label, or else its heading with spaces for underscores."""
        if name in self.study.question.age_at and not self.study.user_label(name):
            return say("age")  # and not “date of birth”
        return ColumnHeading(name, self.study.user_label(name) or name.replace("_", " "))

    def department_name(self, value: str) -> TranslatableText:
        """Return a unit's display name, preceded by its column's name if it is only a number or a letter."""
        by = self.study.question.by
        named = QuotedCellValue(value, by, self.study.user_label(by, value) if by else None)
        if named.label or re.search(r"[^\W\d]{2}", value):
            return named
        return say("{column} {values}", column=self.column_name(by) if by else say("unit"), values=named)

    def _word_for_sex(self, column: str, value: str) -> TranslatableText | None:
        """Return “women” or “men” for a value that names a sex, or for a yes or no under a heading such as “female”."""
        folded, columns = normalise_text(value), self.study.columns
        if column not in columns.names:
            return None
        heading = [word for word in split_heading_into_words(column) if word not in ("is", "sex", "gender")]
        if len(heading) == 1 and columns[column].distinct_count == 2 and folded in hints.YES | hints.NO:
            return _women_or_men_from_word(heading[0], folded in hints.YES)
        values = set(map(normalise_text, columns[column].commonest_values(6)))
        if not (len(value) > 2 or hints.heading_suggests_sex(column)):
            return None
        if values.isdisjoint(hints.FEMALE) or values.isdisjoint(hints.MALE):  # M may be for “mujer”
            return None
        if any(folded in sex and len(values.intersection(sex)) > 1 for sex in (hints.FEMALE, hints.MALE)):
            return None  # “F” beside “Female” is only some of the women
        return _WOMEN if folded in hints.FEMALE else _MEN if folded in hints.MALE else None

    def _value_occurs_in_two_traits(self, column: str, value: str) -> bool:
        """Return whether another column in use has the same value, as a defendant's race and a victim's race do."""
        question, columns = self.study.question, self.study.columns
        others = (name for name in (*question.sensitive, *(question.context or ())) if name != column)
        is_word = column in columns.names and not re.search(r"\d", value) and len(value) > 1
        return is_word and any(
            normalise_text(value) in map(normalise_text, columns[name].text_values[:_MOST_WORDS].tolist())
            for name in others
        )

    def _description_from_user_label(self, column: str, value: str) -> _GroupDescriptor | None:
        if (label := self.study.user_label(column, value)) is None:
            return None
        if normalise_text(label) in ("female", "male"):
            return _GroupDescriptor(_PositionInNounPhrase.NOUN, _WOMEN if normalise_text(label) == "female" else _MEN)
        is_adjective = hints.RACES.fullmatch(normalise_text(label))
        return _GroupDescriptor(
            _PositionInNounPhrase.ADJECTIVE if is_adjective else _PositionInNounPhrase.NOUN,
            QuotedCellValue(value, column, label),
        )

    def _description_by_negating_other_label(self, column: str, value: str) -> _GroupDescriptor | None:
        """Return a description of one of a trait's two categories, derived from the user's label for the other."""
        traits = (one for one in self.study.population.classes.sensitive_attributes if one.column.name == column)
        others = [label for trait in traits for label in trait.labels if label != value]
        if len(others) != 1 or (named := self._description_from_user_label(column, others[0])) is None:
            return None
        if sex := _women_or_men_from_word(self.study.user_label(column, others[0]) or "", is_so=False):
            return _GroupDescriptor(_PositionInNounPhrase.NOUN, sex)
        return _GroupDescriptor(_PositionInNounPhrase.EXCEPT, _noun_phrase([named]))

    def _describe_tick_box(self, column: str, is_ticked: bool) -> _GroupDescriptor | None:
        if sides := _TICK_BOX_DESCRIPTIONS.get("".join(split_heading_into_words(column))):
            return sides[is_ticked]
        if not hints.RACES.fullmatch(normalise_text(column)) or hints.trait_named_in_heading(column) == "nationality":
            return None
        race = capitalised(self.column_name(column))
        if is_ticked:
            return _GroupDescriptor(_PositionInNounPhrase.ADJECTIVE, race)
        return _GroupDescriptor(_PositionInNounPhrase.AFTER, say("who are not {race}", race=race))

    def _describe_race(self, column: str, value: str) -> _GroupDescriptor | None:
        folded = normalise_text(value)
        is_trait = column in self.study.question.sensitive or hints.heading_suggests_trait(column)
        is_race = hints.RACES.search(folded) and is_trait
        if "races" in folded or not (is_race or column not in self.study.columns.names):
            return None
        if (
            isinstance(value, TranslatableLabel)
            and column not in self.study.columns.names
            and hints.heading_has_a_race_and_other_words(value)
        ):
            return _GroupDescriptor(
                _PositionInNounPhrase.AFTER, say("marked “{heading}”", heading=QuotedCellValue(value, column))
            )
        if folded.startswith("not ") and not isinstance(value, TranslatableLabel):  # as in “Not Hispanic or Latino”
            return _GroupDescriptor(
                _PositionInNounPhrase.AFTER, say("who are not {race}", race=QuotedCellValue(value, column, value[4:]))
            )
        if numbered := re.fullmatch(r"\d+\. (.+)", value):  # as in “2. Black”
            return _GroupDescriptor(
                _PositionInNounPhrase.ADJECTIVE, capitalised(QuotedCellValue(value, column, numbered[1]))
            )
        return _GroupDescriptor(_PositionInNounPhrase.ADJECTIVE, capitalised(QuotedCellValue(value, column)))

    def _describe_trait_value(self, column: str, value: str) -> _GroupDescriptor:
        question, folded = self.study.question, normalise_text(value)
        is_unit, is_tick = column == question.by, folded in hints.YES | hints.NO
        plain = _GroupDescriptor(
            _PositionInNounPhrase.WITH, Condition(self.column_name(column), QuotedCellValue(value, column))
        )
        if not is_unit and (named := self._description_from_user_label(column, value)):
            return named
        if not (is_unit or is_tick) and (
            hints.heading_is_about_a_third_party(column) or self._value_occurs_in_two_traits(column, value)
        ):
            return plain
        if sex := self._word_for_sex(column, value):
            return _GroupDescriptor(_PositionInNounPhrase.NOUN, sex)
        if holds_ages(column, question) and re.search(r"\d", value):
            if isinstance(value, BandLabel) and value.open_ended_start:
                return _GroupDescriptor(
                    _PositionInNounPhrase.AFTER, say("aged {age} or over", age=value.open_ended_start)
                )
            return _GroupDescriptor(
                _PositionInNounPhrase.AFTER, say("aged {ages}", ages=QuotedCellValue(value, column))
            )
        if is_unit:
            return _GroupDescriptor(_PositionInNounPhrase.AFTER, say("in {place}", place=self.department_name(value)))
        if isinstance(value, BandLabel) and self.study.columns[column].kind == ColumnKind.DATE:
            return _GroupDescriptor(
                _PositionInNounPhrase.AFTER,
                say(
                    "whose “{column}” is {dates}", column=self.column_name(column), dates=QuotedCellValue(value, column)
                ),
            )
        if isinstance(value, BandLabel):
            return _GroupDescriptor(
                _PositionInNounPhrase.WITH,
                say("{column} {values}", column=self.column_name(column), values=QuotedCellValue(value, column)),
            )
        known = self._describe_tick_box(column, folded in hints.YES) if is_tick else self._describe_race(column, value)
        return known or self._description_by_negating_other_label(column, value) or plain

    def _describe_everyone_outside_category(self, part: str, trait: str) -> _GroupDescriptor:
        if holds_ages(trait, self.study.question):
            return _GroupDescriptor(_PositionInNounPhrase.AFTER, say("of other ages"))
        match descriptions := self._describe_conditions({trait: part}):
            case [_GroupDescriptor(phrase=Condition(column, value))]:
                return _GroupDescriptor(
                    _PositionInNounPhrase.AFTER, say("whose {column} is not {value}", column=column, value=value)
                )
        return _GroupDescriptor(_PositionInNounPhrase.EXCEPT, _noun_phrase(descriptions))

    def _name_for_several_categories(self, parts: Sequence[str]) -> TranslatableText:
        """Return the name of a class of several categories.

        Only large categories are named, so that nobody is revealed.
        """
        classes = self.study.population.classes
        sizes = np.bincount(self.study.trait_combination_codes, self.study.sampling_design.people_per_entry)
        own = (one for one in classes.categories() if one.label in parts)
        large = [
            one
            for one in own
            if sizes[one.value_combinations[one.value_combinations < len(sizes)]].sum() >= MIN_CATEGORY_SIZE
        ][:2]
        others = [say("others")] if len(large) < len(parts) else []
        match described := [self._describe_conditions(one.conditions) for one in large]:
            case []:
                return say("some people")
            case [[(_, Condition(column, one))], [(_, Condition(same, other))]] if column == same and not others:
                return _noun_phrase(
                    [_GroupDescriptor(_PositionInNounPhrase.WITH, Condition(column, join_with_or([one, other])))]
                )
            case [
                [(_PositionInNounPhrase.ADJECTIVE, TranslatableText() as one)],
                [(_PositionInNounPhrase.ADJECTIVE, _)],
            ]:
                return join_with_and([one, _noun_phrase(described[1]), *others])
        return join_with_and([*map(_noun_phrase, described), *others])

    @cached_property
    def _band_labels_by_column(self) -> dict[tuple[str, str], str]:
        """The labels of the traits' bands, such as “under 40”, by column and text.

        A data frame keeps only the text, so this restores the translatable label.
        """
        traits = self.study.population.classes.sensitive_attributes
        return {(one.column.name, label): label for one in traits if one.is_banded for label in one.labels}

    def _describe_conditions(self, conditions: Mapping[str, str]) -> list[_GroupDescriptor]:
        found = []
        for column, value in conditions.items():
            if isinstance(value, CategoryLabel):
                found += self._describe_conditions(value.conditions)
            elif isinstance(value, LabelOfSeveralCategories) and value.is_everybody_else:
                found.append(self._describe_everyone_outside_category(value.pooled_labels[0], column))
            elif isinstance(value, LabelOfSeveralCategories):
                found.append(
                    _GroupDescriptor(_PositionInNounPhrase.NOUN, self._name_for_several_categories(value.pooled_labels))
                )
            else:
                found.append(
                    self._describe_trait_value(column, self._band_labels_by_column.get((column, value), value))
                )
        return found

    def value(self, column: str, text: str) -> TranslatableText:
        """Return a trait's value as the table has it."""
        return column_value_as_message_part(self._band_labels_by_column.get((column, text), text), column)

    def describe_people(self, conditions: Mapping[str, str]) -> TranslatableText:
        """Return a noun phrase for the people who meet all the conditions.

        A value may be a category or a class of several.
        """
        return _noun_phrase(self._describe_conditions(conditions))

    def comparison_group_name(self, category: Category) -> TranslatableText:
        """Return the name of the people that a category is compared with, or just “others” if that avoids an unlabelled
        code.
        """
        is_unnamed = len(category.conditions) == 1 and not isinstance(
            next(iter(category.conditions.values())), LabelOfSeveralCategories
        )
        match self._describe_conditions(category.conditions):
            case [_GroupDescriptor(grammatical_slot=_PositionInNounPhrase.EXCEPT)] if is_unnamed:
                return say("others")
        return self.describe_people(category.conditions)

    @property
    def protected(self) -> TranslatableText:
        """The name of the protected class, such as “women”."""
        return self.describe_people(self.study.population.protected_class.conditions)

    @property
    def reference(self) -> TranslatableText:
        """The name of the reference class, such as “men”."""
        return self.comparison_group_name(self.study.population.reference_class)

    def outcome_verb(self, stage: str | None = None) -> OutcomeVerb:
        """Return the verb phrase for the decision, such as “were hired”, or for reaching one of its stages."""
        return outcome_verb(self.study, stage)

"""The categories of the sensitive columns, and which are protected and which the reference."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools, Ints, rank_distinct_rows, representative_row_of_each_rank
from fairaudit.core.compact_arrays import DiskBackedResult, compact_array
from fairaudit.core.errors import InputError
from fairaudit.core.messages import join_sentences, quoted_list, say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.question import Question
from fairaudit.study.attributes import SensitiveAttribute, check_category_count
from fairaudit.study.labels import CategoryLabel, LabelOfSeveralCategories


class ClassMembership(StrEnum):
    """Whether a category is in the protected class, in the reference class, or otherwise."""

    PROTECTED = "protected"
    REFERENCE = "reference"
    NEITHER = "neither"
    MIXED = "mixed"
    UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Category:
    """A value of one sensitive column, a combination of values, or a whole class."""

    conditions: Mapping[str, str]
    value_combinations: Ints  # the combinations that it covers
    side: ClassMembership = ClassMembership.NEITHER
    needs_column_names: bool = (
        False  # whether its values need their columns' names, as “Yes” does where two columns have it
    )

    @property
    def label_without_column_names(self) -> str:
        """Return the category's values as a label, without their columns' names."""
        return CategoryLabel.from_conditions(self.conditions)

    @property
    def label(self) -> str:
        return CategoryLabel.from_conditions(self.conditions, self.needs_column_names)


@dataclass(frozen=True, eq=False)
class ClassAssignment(DiskBackedResult):
    """The assignment of each combination of the sensitive columns' values to the protected class, the reference or
    neither.
    """

    long_arrays = ("value_combination_of_row",)

    sensitive_attributes: tuple[SensitiveAttribute, ...]
    value_combination_of_row: Ints  # per table row; -1 if any sensitive value is unknown
    codes_by_value_combination: Ints  # per cell, its code in each attribute
    class_by_value_combination: np.ndarray  # per cell

    @staticmethod
    def from_sensitive_columns(
        attributes: Sequence[SensitiveAttribute], decided: Ints, min_count: int = 2
    ) -> "ClassAssignment":
        """Return the combinations of sensitive values that occur in the `decided` rows, not yet assigned to a class."""
        codes = np.column_stack([attribute.codes for attribute in attributes])
        known = decided[(codes[decided] >= 0).all(axis=1)]
        ranks = rank_distinct_rows(codes[known].T, len(known))
        cell = np.full(len(codes), -1, np.int32)
        cell[known] = ranks
        values = codes[known[representative_row_of_each_rank(ranks)]]
        names = [attribute.column.name for attribute in attributes]
        check_category_count(len(values), names)
        if len(values) < min_count:
            why = say(
                "Among the rows with an outcome, {columns} has {categories}, so there is nobody to compare. "
                "Choose another sensitive column or cut-off, or widen the filter.",
                columns=quoted_list(names),
                categories=say("only one category") if len(values) else say("no category"),
            )
            hint = say("Blanks and answers such as “not stated” count as unknown.")
            raise InputError(join_sentences(why, hint if (codes[decided] < 0).any() else None))
        return ClassAssignment(
            tuple(attributes), compact_array(cell), values, np.full(len(values), ClassMembership.NEITHER, object)
        )

    def class_of_value_combinations(self, cells: Ints) -> ClassMembership:
        """Return the class (protected or reference) of some combinations of sensitive values, or
        `ClassMembership.MIXED` if they differ.
        """
        sides = set(self.class_by_value_combination[cells])
        return (
            ClassMembership(sides.pop())
            if len(sides) == 1
            else ClassMembership.MIXED
            if sides
            else ClassMembership.NEITHER
        )

    def category(self, codes: Mapping[int, int]) -> Category:
        """Return the category that has the given value codes, which are keyed by the index of their
        sensitive column.
        """
        cells = np.flatnonzero((self.codes_by_value_combination[:, list(codes)] == list(codes.values())).all(axis=1))
        conditions = {
            self.sensitive_attributes[a].column.name: self.sensitive_attributes[a].labels[code]
            for a, code in codes.items()
        }
        return Category(
            conditions,
            cells,
            self.class_of_value_combinations(cells),
            not self._labels_used_by_several_columns.isdisjoint(conditions.values()),
        )

    @cached_property
    def _labels_used_by_several_columns(self) -> set[str]:
        uses = Counter(label for attribute in self.sensitive_attributes for label in set(attribute.labels))
        return {label for label, times in uses.items() if times > 1}

    def category_for_each_value_combination(self) -> list[Category]:
        return [self.category(dict(enumerate(values))) for values in self.codes_by_value_combination]

    def categories(self) -> list[Category]:
        """Return a category for each value of each sensitive column, and then for each combination of values."""
        single = [
            self.category({a: code})
            for a, codes in enumerate(self.codes_by_value_combination.T)
            for code in np.unique(codes)
        ]
        return single + (self.category_for_each_value_combination() if len(self.sensitive_attributes) > 1 else [])

    def whole_class_as_category(self, side: ClassMembership) -> Category:
        """Return the protected or the reference class as one category, under its shortest description."""
        cells = np.flatnonzero(self.class_by_value_combination == side)
        for category in self.categories():
            if np.array_equal(category.value_combinations, cells):
                return category
        inside = [c for c in self.categories() if c.side == side]
        parts = [c for c in inside if len(c.conditions) == 1]
        covered = np.concatenate([[-1], *(c.value_combinations for c in parts)])
        parts += [c for c in inside if len(c.conditions) > 1 and c.value_combinations[0] not in covered]
        others = np.flatnonzero(self.class_by_value_combination != side)
        rest = [c for c in self.categories() if np.array_equal(c.value_combinations, others)] if len(parts) > 2 else []
        names = {name for c in (rest[:1] or parts) for name in c.conditions}
        key = JOINER.join(a.column.name for a in self.sensitive_attributes if a.column.name in names)
        label = (
            LabelOfSeveralCategories.everyone_except(rest[0].label)
            if rest
            else LabelOfSeveralCategories.any_of([c.label for c in parts])
        )
        return Category({key: label}, cells, side)

    def _code_of(self, text: str) -> dict[int, int]:
        """Return the sensitive column and the value code that a text such as “Black” or “race=Black” names."""
        found = {
            a: code
            for a, attribute in enumerate(self.sensitive_attributes)
            if (code := attribute.find_value_code(text)) is not None
        }
        name, _, value = text.partition("=")
        for a, attribute in enumerate(self.sensitive_attributes):
            if (
                not found
                and normalise_text(name) == normalise_text(attribute.column.name)
                and (code := attribute.find_value_code(value)) is not None
            ):
                return {a: code}
        return found

    def _codes(self, text: str) -> dict[int, int]:
        """Return the value codes that a text such as “Female × Black” names, keyed by the index of their sensitive
        column.
        """
        found, parts = self._code_of(text), [self._code_of(part) for part in text.split(JOINER.strip())]
        names = quoted_list(attribute.column.name for attribute in self.sensitive_attributes)
        if (
            not found
            and len(parts) == len(self.sensitive_attributes)
            and all(a in part for a, part in enumerate(parts))
        ):
            found = {a: part[a] for a, part in enumerate(parts)}
        elif any(len(part) > 1 for part in ([found] if found else parts)):
            example = f"{self.sensitive_attributes[0].column.name}={text}"
            raise InputError(
                say(
                    "“{text}” is a value of more than one of {names}. Say which, as in “{example}”.",
                    text=text,
                    names=names,
                    example=example,
                )
            )
        elif not found and all(parts):
            found = {a: code for part in parts for a, code in part.items()}
        if not found:
            choices = quoted_list(category.label for category in self.categories())
            why = say(
                "“{text}” is not a value of {names}. Choose among {choices}.", text=text, names=names, choices=choices
            )
            hint = say("A range of numbers needs a cut-off: use {--bins}.")
            raise InputError(
                join_sentences(why, hint if any(map(_unbanded_column_error, self.sensitive_attributes)) else None)
            )
        return found

    def sensitive_columns_mentioned_in(self, texts: Sequence[str]) -> tuple[str, ...]:
        """Return the sensitive columns whose values the texts name."""
        places = sorted({place for text in texts for place in self._codes(text)})
        return tuple(self.sensitive_attributes[place].column.name for place in places)

    def text_names_exactly_one_category(self, text: str) -> bool:
        """Return whether the text names exactly one category."""
        try:
            self._codes(text)
        except InputError:
            return False
        return True

    def class_of_each_row(self, rows: Ints) -> np.ndarray:
        """Return the class of each of the given rows, including rows that have no outcome."""
        codes = np.column_stack([attribute.codes[rows] for attribute in self.sensitive_attributes])
        ranks = rank_distinct_rows(
            np.vstack([self.codes_by_value_combination, codes]).T + 1, len(self.codes_by_value_combination) + len(rows)
        )
        sides = np.full(ranks.max() + 1, ClassMembership.NEITHER, object)
        sides[ranks[: len(self.codes_by_value_combination)]] = self.class_by_value_combination
        return np.where(
            (codes < 0).any(axis=1), ClassMembership.UNKNOWN, sides[ranks[len(self.codes_by_value_combination) :]]
        )

    def mask_of_combinations_in_named_categories(self, texts: Sequence[str]) -> Bools:
        """Return a mask of the combinations of sensitive values that belong to any of the categories which the texts
        name.
        """
        chosen = np.zeros(len(self.codes_by_value_combination), bool)
        for text in texts:
            chosen[self.category(self._codes(text)).value_combinations] = True
        return chosen

    def with_everybody_protected(self) -> "ClassAssignment":
        """Return the classes with everybody marked as protected, for comparing the table's people with an outside
        population.
        """
        return replace(
            self,
            class_by_value_combination=np.full(len(self.codes_by_value_combination), ClassMembership.PROTECTED, object),
        )

    def with_classes_assigned(self, question: Question, counts: Ints) -> "ClassAssignment":
        """Return the classes with each combination of sensitive values marked as protected or reference, as the
        question says.

        `counts` has the people in each table row.
        """
        protected = self.mask_of_combinations_in_named_categories(question.protected)
        reference = self.mask_of_combinations_in_named_categories(question.reference)
        if not question.protected and not question.reference:
            reference[np.bincount(self.value_combination_of_row + 1, counts)[1:].argmax()] = True
        if not question.protected:
            protected = ~reference
        elif not question.reference:
            reference = ~protected
        if (both := protected & reference).any():
            labels = quoted_list(
                category.label for category in np.array(self.category_for_each_value_combination())[both]
            )
            raise InputError(
                say("{labels} is in both the protected and the reference class. Take it out of one.", labels=labels)
            )
        classes = {
            ClassMembership.PROTECTED: (protected, question.protected),
            ClassMembership.REFERENCE: (reference, question.reference),
        }
        for side, (cells, named) in classes.items():
            if not cells.any():
                without = say("no row of {named} has an outcome", named=quoted_list(named))
                why = without if named else say("the other class holds every category")
                if side == ClassMembership.PROTECTED:
                    raise InputError(say("The protected class is empty: {why}. Choose other categories.", why=why))
                raise InputError(say("The reference class is empty: {why}. Choose other categories.", why=why))
        sides = np.select(
            [protected, reference], [ClassMembership.PROTECTED, ClassMembership.REFERENCE], ClassMembership.NEITHER
        )
        return replace(self, class_by_value_combination=sides.astype(object))


def _unbanded_column_error(attribute: SensitiveAttribute) -> bool:
    return attribute.column.is_ordered and not attribute.is_banded

"""The labels of bands, categories and classes. Each is a plain text to a user, and remembers what it is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from fairaudit.core.messages import (
    ColumnHeading,
    CompoundLabel,
    MessageRenderer,
    TranslatableLabel,
    TranslatableText,
    column_value_as_message_part,
    join_with_separator,
    say,
    say_singular_or_plural,
)
from fairaudit.spec.declaration import JOINER

_MOST_NAMED = 5  # categories, in the label of a class


class BandLabel(TranslatableLabel):
    """The label of a range of a column's numbers or dates, such as “under 40”."""

    open_ended_start: TranslatableText | None  # where it starts, if it has no end

    @staticmethod
    def from_message(words: TranslatableText, onward_from: TranslatableText | None = None) -> "BandLabel":
        """Return a band's label whose string value is the English text of the given message."""
        band = BandLabel(words)
        band._translatable_form, band.open_ended_start = words, onward_from
        return band


class CategoryLabel(CompoundLabel):
    """The label of a category, made of its values, as in “Female × Black”."""

    conditions: Mapping[str, str]
    includes_column_names: bool  # whether each value is written with its column

    @staticmethod
    def from_conditions(conditions: Mapping[str, str], includes_column_names: bool = False) -> "CategoryLabel":
        """Return the label of the people who have these values, which are keyed by column."""
        label = CategoryLabel(
            JOINER.join(map("=".join, conditions.items()) if includes_column_names else conditions.values())
        )
        label.conditions, label.includes_column_names = conditions, includes_column_names
        return label

    @property
    def translatable_form(self) -> TranslatableText:
        values = {column: column_value_as_message_part(value, column) for column, value in self.conditions.items()}
        qualified = [join_with_separator("=", [ColumnHeading(column), value]) for column, value in values.items()]
        parts = qualified if self.includes_column_names else list(values.values())
        return parts[0] if len(parts) == 1 else join_with_separator(JOINER, parts)


class LabelOfSeveralCategories(CompoundLabel):
    """The label of a class of several categories: any of its `parts`, or else everybody outside them."""

    pooled_labels: Sequence[str]
    is_everybody_else: bool

    @staticmethod
    def any_of(parts: Sequence[str]) -> "LabelOfSeveralCategories":
        """Return the label of these categories together."""
        named = [column_value_as_message_part(part) for part in parts[:_MOST_NAMED]]
        if (more := len(parts) - _MOST_NAMED) > 0:
            named.append(say_singular_or_plural("{count} more", "{count} more", more))
        words = reduce(lambda some, other: say("{some} or {other}", some=some, other=other), named)
        return LabelOfSeveralCategories._from_parts(words, parts, is_the_rest=False)

    @staticmethod
    def everyone_except(part: str) -> "LabelOfSeveralCategories":
        """Return the label of everybody outside one category."""
        return LabelOfSeveralCategories._from_parts(say("not {category}", category=part), [part], is_the_rest=True)

    @staticmethod
    def _from_parts(words: TranslatableText, parts: Sequence[str], is_the_rest: bool) -> "LabelOfSeveralCategories":
        label = LabelOfSeveralCategories(words)
        label._translatable_form, label.pooled_labels, label.is_everybody_else = words, parts, is_the_rest
        return label


@dataclass(frozen=True)
class Condition(TranslatableText):
    """A column and its value, as in “site = North”. The user's label for that value can stand for both."""

    column: TranslatableText
    value: TranslatableText

    def render(self, voice: MessageRenderer) -> str:
        return f"{voice(self.column)} = {voice(self.value)}"

    def children(self) -> tuple[TranslatableText, ...]:
        return self.column, self.value

    def with_children(self, parts: tuple[TranslatableText, ...]) -> TranslatableText:
        return Condition(*parts)


class GroupLabel(CompoundLabel):
    """The label of a subgroup, made of its conditions, as in “sex = F and site = North”."""

    conditions: Mapping[str, str]

    @property
    def translatable_form(self) -> TranslatableText:
        parts: list[TranslatableText] = [
            Condition(ColumnHeading(column), column_value_as_message_part(value, column))
            for column, value in self.conditions.items()
        ]
        return reduce(lambda some, other: say("{some} and {other}", some=some, other=other), parts)


def label_for_conditions(conditions: Mapping[str, str]) -> GroupLabel:
    """Return the label of the people who meet all these conditions."""
    label = GroupLabel(" and ".join(f"{column} = {value}" for column, value in conditions.items()))
    label.conditions = conditions
    return label

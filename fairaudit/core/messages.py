"""Translatable text. A sentence is kept as a template with typed values, and becomes a string only when it is shown.

Before it is shown, a message can be translated, a column can be given the user's label, and a number about too few
people can be withheld, all without parsing any text. `scripts/catalogue.py` collects the templates.
"""

import datetime
import gettext
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from string import Formatter
from typing import SupportsIndex

from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import format_decimal

_LONGEST_QUOTED = 60  # letters of a value


class TranslatableText(ABC):
    """The base class of translatable text: a whole message, or a value that fills a placeholder in one."""

    @abstractmethod
    def render(self, voice: "MessageRenderer") -> str:
        """Return this message as a plain string, in the language of the given `MessageRenderer`."""

    def children(self) -> tuple["TranslatableText", ...]:
        """Return the message parts that are nested directly in this one, such as the values of its placeholders."""
        return ()

    def with_children(self, parts: tuple["TranslatableText", ...]) -> "TranslatableText":
        """Return a copy of this message with its nested parts replaced by the given ones."""
        return self

    def walk(self) -> Iterator["TranslatableText"]:
        """Yield this message, and then every part nested in it, depth first."""
        yield self
        for part in self.children():
            yield from part.walk()

    def rewritten(self, change: "Change") -> "TranslatableText":
        """Return a copy of this message with the function `change` applied to it, and then to every part nested
        in it.
        """
        changed = change(self)
        return changed.with_children(tuple(part.rewritten(change) for part in changed.children()))

    def __str__(self) -> str:
        return self.render(PLAIN)


Change = Callable[[TranslatableText], TranslatableText]
TextRenderer = Callable[[TranslatableText], str]
# In a slot, a whole number counts people or things, and a plain string is treated as a `QuotedCellValue`.
Slot = TranslatableText | SupportsIndex | str


@dataclass(frozen=True, eq=False)
class MessageRenderer:
    """A renderer that turns messages into strings in one language.

    It also knows the dashboard's label for each flag.
    """

    locale: str = "en_GB"
    translation_catalogue: gettext.NullTranslations = field(default_factory=gettext.NullTranslations)
    # A flag that has no control is named as the flag itself.
    control_names_by_flag: Mapping[str, TranslatableText] = field(default_factory=dict)

    def __call__(self, words: TranslatableText) -> str:
        return words.render(self)

    @property
    def language_tag(self) -> str:
        """Return the locale as a language tag for documents, such as "en-GB"."""
        return self.locale.replace("_", "-")


PLAIN = MessageRenderer()  # of Python and of the command


class TranslatableLabel(str):
    """A string that FairAudit made up as a name, such as “under 40”, which also carries its translatable form."""

    _translatable_form: TranslatableText

    @staticmethod
    def from_text(words: TranslatableText) -> "TranslatableLabel":
        """Return a label whose string value is the English text of the given message."""
        label = TranslatableLabel(words)
        label._translatable_form = words
        return label

    @property
    def translatable_form(self) -> TranslatableText:
        return self._translatable_form


@dataclass(frozen=True)
class UntranslatedText(TranslatableText):
    """A text that is never translated or withheld, such as a file's name, a formula or the auditor's note."""

    text: str

    def render(self, voice: MessageRenderer) -> str:
        return voice(self.text.translatable_form) if isinstance(self.text, TranslatableLabel) else self.text


@dataclass(frozen=True)
class ColumnHeading(TranslatableText):
    """A column's name as part of a message, with the display name that the user gave it, if any."""

    name: str
    label: str | None = None

    def render(self, voice: MessageRenderer) -> str:
        return voice(UntranslatedText(self.label or self.name))


@dataclass(frozen=True)
class QuotedCellValue(TranslatableText):
    """A value from the table as part of a message. It is hidden from outside readers if few people have it."""

    text: str
    column: str | None = None
    label: str | None = None

    def render(self, voice: MessageRenderer) -> str:
        return voice(UntranslatedText(self.label or self.text))


class CompoundLabel(TranslatableLabel):
    """A label that is made of several values, each of which may be renamed or withheld by itself."""


def column_value_as_message_part(text: str, column: str | None = None) -> TranslatableText:
    """Return a column's value as a message part, so that it can be renamed or hidden.

    A compound label is kept as it is.
    """
    return text.translatable_form if isinstance(text, CompoundLabel) else QuotedCellValue(text, column)


@dataclass(frozen=True)
class FormattedCount(TranslatableText):
    """A head count or other whole number as part of a message, formatted for the reader's language.

    A number that reveals outcomes is instead a `FormattedNumber` of `report/text/numbers.py`.
    """

    value: float

    def render(self, voice: MessageRenderer) -> str:
        return format_decimal(self.value, "#,##0", voice.locale)


@dataclass(frozen=True)
class _FormattedDate(TranslatableText):
    day: datetime.date

    def render(self, voice: MessageRenderer) -> str:
        return format_date(self.day, "long", voice.locale)


def todays_date_text() -> TranslatableText:
    """Return today's date as a message part, which each language formats in its own way."""
    return _FormattedDate(datetime.date.today())


def as_message_part(slot: Slot) -> TranslatableText:
    """Return a placeholder's value as a message part.

    A plain float is refused, because the privacy check must know which people each number describes.
    """
    if isinstance(slot, TranslatableText):
        return slot
    return column_value_as_message_part(slot) if isinstance(slot, str) else FormattedCount(slot.__index__())


@cache
def placeholder_names(template: str) -> tuple[str, ...]:
    """Return the names of the placeholders in a message template.

    An option's slot is named by its flag, as in {--sheet}, and fills itself.
    """
    return tuple(name for _, name, _, _ in Formatter().parse(template) if name)


@dataclass(frozen=True)
class Message(TranslatableText):
    """A translatable sentence: a template from the catalogue, and the values of its placeholders."""

    template: str
    placeholder_values: tuple[tuple[str, TranslatableText], ...] = ()
    plural: str | None = None
    plural_count: int = 1  # which chooses among the plural's forms

    @property
    def command_line_flags_mentioned(self) -> list[str]:
        """Return the command-line flags, such as `--sheet`, that the message mentions."""
        return [name for name in placeholder_names(self.template) if name.startswith("--")]

    def render(self, voice: MessageRenderer) -> str:
        if self.plural is None:
            template = voice.translation_catalogue.gettext(self.template)
        else:
            template = voice.translation_catalogue.ngettext(self.template, self.plural, self.plural_count)
        options = {
            flag: voice.control_names_by_flag.get(flag, UntranslatedText(flag))
            for flag in self.command_line_flags_mentioned
        }
        return template.format_map({name: voice(words) for name, words in (*self.placeholder_values, *options.items())})

    def children(self) -> tuple[TranslatableText, ...]:
        return tuple(words for _, words in self.placeholder_values)

    def with_children(self, parts: tuple[TranslatableText, ...]) -> TranslatableText:
        return replace(
            self,
            placeholder_values=tuple(
                (name, part) for (name, _), part in zip(self.placeholder_values, parts, strict=True)
            ),
        )


def say(template: str, /, **slots: Slot) -> Message:
    """Return a translatable message.

    The template must be a string literal, so that it can be collected for translation.
    """
    return Message(template, tuple((name, as_message_part(slot)) for name, slot in slots.items()))


def say_singular_or_plural(one: str, other: str, /, count: FormattedCount | SupportsIndex, **slots: Slot) -> Message:
    """Return a translatable message in the singular (`one`) or plural (`other`), whichever suits its placeholder
    {count}.
    """
    number = math.ceil(count.value) if isinstance(count, FormattedCount) else count.__index__()
    filled = tuple((name, as_message_part(slot)) for name, slot in (slots | {"count": count}).items())
    return Message(one, filled, other, abs(number))


@dataclass(frozen=True)
class _TextSequence(TranslatableText, ABC):
    """A message that consists of a sequence of other messages. It is false if the sequence is empty."""

    items: tuple[TranslatableText, ...]

    def __bool__(self) -> bool:
        return bool(self.items)

    def children(self) -> tuple[TranslatableText, ...]:
        return self.items

    def with_children(self, parts: tuple[TranslatableText, ...]) -> TranslatableText:
        return replace(self, items=parts)


@dataclass(frozen=True)
class _ListWithConjunction(_TextSequence):
    joins_with_or: bool

    def render(self, voice: MessageRenderer) -> str:
        return format_list(list(map(voice, self.items)), "or" if self.joins_with_or else "standard", voice.locale)


@dataclass(frozen=True)
class _TextsWithSeparator(_TextSequence):
    separator: str

    def render(self, voice: MessageRenderer) -> str:
        return self.separator.join(map(voice, self.items))


@dataclass(frozen=True)
class _CapitalisedText(_TextSequence):
    def render(self, voice: MessageRenderer) -> str:
        text = voice(self.items[0])
        return text[:1].upper() + text[1:]


def join_with_and(parts: Iterable[Slot]) -> TranslatableText:
    """Return the parts as a list in the reader's language, as in “a, b and c”."""
    return _ListWithConjunction(tuple(map(as_message_part, parts)), joins_with_or=False)


def join_with_or(parts: Iterable[Slot]) -> TranslatableText:
    """Return the parts as alternatives in the reader's language, as in “a, b or c”."""
    return _ListWithConjunction(tuple(map(as_message_part, parts)), joins_with_or=True)


def join_with_separator(sign: str, parts: Iterable[Slot]) -> TranslatableText:
    """Return the parts joined by a `sign` that needs no translation, such as an arrow."""
    return _TextsWithSeparator(tuple(map(as_message_part, parts)), sign)


def join_sentences(*sentences: TranslatableText | None) -> TranslatableText:
    """Return several sentences joined into one paragraph, skipping any that are None."""
    return join_with_separator(" ", filter(None, sentences))


def capitalised(words: TranslatableText) -> TranslatableText:
    """Return the message with its first letter in capitals. The rest is unchanged, as it may hold a column's name."""
    return _CapitalisedText((words,))


def in_quotes(slot: Slot) -> TranslatableText:
    """Return a message part enclosed in the quotation marks of the reader's language."""
    return say("“{text}”", text=slot)


def _truncated_text(part: object) -> TranslatableText:
    words = (
        part
        if isinstance(part, TranslatableText)
        else column_value_as_message_part(part if isinstance(part, str) else str(part))
    )
    if isinstance(words, QuotedCellValue) and words.label is None and len(words.text) > _LONGEST_QUOTED:
        return replace(words, label=words.text[: _LONGEST_QUOTED - 1] + "…")
    return words


def quoted_list(parts: Iterable[object], max_count: int = 8) -> TranslatableText:
    """Return the first few parts in quotes, as in “a”, “b” and 3 more.

    A part that is not `TranslatableText` is taken as a value.
    """
    every = list(parts)
    some = join_with_separator(", ", (in_quotes(_truncated_text(part)) for part in every[:max_count]))
    if len(every) <= max_count:
        return some
    return say_singular_or_plural(
        "{some} and {count} more", "{some} and {count} more", len(every) - max_count, some=some
    )

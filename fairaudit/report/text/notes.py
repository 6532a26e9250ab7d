"""Turn notes into messages. The type of each slot is inferred from its name."""

from dataclasses import dataclass
from typing import Any

from fairaudit.core.messages import (
    ColumnHeading,
    Message,
    MessageRenderer,
    Slot,
    TranslatableText,
    UntranslatedText,
    as_message_part,
    column_value_as_message_part,
    in_quotes,
    join_with_and,
    join_with_or,
    join_with_separator,
    quoted_list,
    say,
    say_singular_or_plural,
)
from fairaudit.core.notes import Note, NoteTemplate, PluralTemplate
from fairaudit.report.text.numbers import IMPERSONAL_FIGURES, NumberFormatter, format_setting_value
from fairaudit.report.text.phrases import BETTER
from fairaudit.spec.question import BetterDirection
from fairaudit.spec.reading import ColumnKind

_COLUMN_SLOTS = ("column", "other", "outcome", "columns", "stage", "stages")
_VERBATIM_SLOTS = (
    "name",
    "names",
    "sheet",
    "sheets",
    "others",
    "letters",
    "parts",
    "signs",
    "layout",
    "first",
    "age",
    "when",
    "groups",
)
_PERCENT_SLOTS = ("accuracy", "auc", "share")
_MOST_LISTED = {"ids": 3, "parts": 12, "stages": 20, "columns": 50}


@dataclass(frozen=True)
class MessageWithRedactedVersion(TranslatableText):
    """A message that quotes somebody's row, ID or value, together with the version that outside readers get instead."""

    unredacted: TranslatableText
    redacted_for_outsiders: TranslatableText

    def render(self, voice: MessageRenderer) -> str:
        return voice(self.unredacted)

    def children(self) -> tuple[TranslatableText, ...]:
        return (self.unredacted,)

    def with_children(self, parts: tuple[TranslatableText, ...]) -> TranslatableText:
        return MessageWithRedactedVersion(parts[0], self.redacted_for_outsiders)


def redacted(words: TranslatableText) -> TranslatableText:
    """Return the message with each part that quotes a row, an ID or a value replaced by its version for outside
    readers.
    """
    return words.rewritten(
        lambda one: one.redacted_for_outsiders if isinstance(one, MessageWithRedactedVersion) else one
    )


def _redacted_form(code: NoteTemplate, slots: dict[str, Any]) -> TranslatableText | None:
    rows, column = slots.get("rows", 0), slots.get("column", "")
    match code:
        case NoteTemplate.SUBTOTALS:
            return say_singular_or_plural(
                "Set aside {count} row adding up other rows.", "Set aside {count} rows adding up other rows.", rows
            )
        case NoteTemplate.ROWS_ABOVE:
            return say_singular_or_plural(
                "Set aside {count} row above the data.", "Set aside {count} rows above the data.", rows
            )
        case NoteTemplate.ROWS_BELOW:
            return say_singular_or_plural(
                "Set aside {count} row of totals or notes.", "Set aside {count} rows of totals or notes.", rows
            )
        case NoteTemplate.UNMATCHED_LEFT:
            return say_singular_or_plural(
                "{count} row found no match, and its joined columns are blank.",
                "{count} rows found no match, and their joined columns are blank.",
                rows,
            )
        case NoteTemplate.UNMATCHED_RIGHT:
            return say_singular_or_plural(
                "{count} row of “{name}” matched nobody.",
                "{count} rows of “{name}” matched nobody.",
                rows,
                name=slots["name"],
            )
        case NoteTemplate.IDS_LOOSELY:
            return say_singular_or_plural(
                "IDs that are written differently were matched in {count} row.",
                "IDs that are written differently were matched in {count} rows.",
                rows,
            )
        case NoteTemplate.WORDS_AMONG_NUMBERS:
            return say(
                "“{column}” holds {kind} and also words: each word is its own value.", column=column, kind=slots["kind"]
            )
        case NoteTemplate.NUMBERS_CLIPPED:
            return say("In “{column}”, numbers far beyond all others count as the nearest ordinary one.", column=column)
        case NoteTemplate.MIXED_SCALES:
            return say("Its values fall into two sizes, with nothing between. They may be in different units.")
        case NoteTemplate.IMPOSSIBLE_AGES:
            return say("Nobody can have the ages that follow from some of its dates.")
        case NoteTemplate.MAY_BE_MISSING:
            return say("Some values are far from the others. They may be slips or codes, but count as real.")
        case NoteTemplate.TAKEN_AS_CODES:
            return say(
                "In “{column}”, some values seem to be codes or slips, and are read as not known.", column=column
            )
        case NoteTemplate.MIXED_UNITS:
            return say("It mixes units, so its values cannot be compared.")
        case NoteTemplate.MAY_BE_REPEATS:
            return say("Some rows are in the table more than once, and each counts as another decision.")
    return None


def _text_argument_as_message_part(name: str, text: str, column: str | None) -> TranslatableText:
    if name == "kind":
        return say("dates") if text == ColumnKind.DATE else say("numbers")
    if name == "side":
        return BETTER[BetterDirection(text)]
    if name in _COLUMN_SLOTS:
        return ColumnHeading(text)
    return UntranslatedText(text) if name in _VERBATIM_SLOTS else column_value_as_message_part(text, column)


def _note_argument_as_message_part(note: Note, name: str, value: Any, formatter: NumberFormatter) -> Slot:
    column = dict(note.values).get("column")
    if name in _PERCENT_SLOTS:
        return formatter.percent(value, 0)
    if name == "shift":
        return (
            formatter.with_outcome_scale(value[0]).gap_with_unit(value[1])
            if isinstance(value, tuple)
            else formatter.percentage_points(value)
        )
    if name == "pairs":
        return join_with_separator("; ", (join_with_and(map(in_quotes, pair)) for pair in value[:8]))
    match value:
        case Note():
            return note_message(value, formatter)
        case tuple():
            parts = [
                _text_argument_as_message_part(name, part if isinstance(part, str) else str(part), column)
                for part in value
            ]
            is_choice = note.code == NoteTemplate.UNKNOWN_CATEGORY
            return join_with_or(map(in_quotes, parts)) if is_choice else quoted_list(parts, _MOST_LISTED.get(name, 8))
        case str():
            return (
                UntranslatedText(value)
                if note.code == NoteTemplate.AS_WRITTEN
                else _text_argument_as_message_part(name, value, column)
            )
        case float():
            return format_setting_value(value)
    return as_message_part(value)


def note_message(note: Note, formatter: NumberFormatter = IMPERSONAL_FIGURES) -> TranslatableText:
    """Return a coded note as a translatable message.

    The `formatter` formats any figures in it that describe people.
    """
    values, form = dict(note.values), note.code.value
    slots = {
        name: as_message_part(_note_argument_as_message_part(note, name, value, formatter))
        for name, value in values.items()
    }
    if isinstance(form, PluralTemplate):
        message = Message(
            form.singular,
            (*slots.items(), ("count", slots[form.count_placeholder])),
            form.plural,
            values[form.count_placeholder],
        )
    else:
        message = Message(form, tuple(slots.items()))
    discreet = _redacted_form(note.code, slots)
    return message if discreet is None else MessageWithRedactedVersion(message, discreet)

"""Describe data corrections in words: those that were made, and those that are proposed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fairaudit.core.messages import (
    ColumnHeading,
    QuotedCellValue,
    TranslatableText,
    UntranslatedText,
    in_quotes,
    join_sentences,
    join_with_and,
    join_with_separator,
    quoted_list,
    say,
    say_singular_or_plural,
)
from fairaudit.report.text.numbers import format_setting_value
from fairaudit.report.text.phrases import BETTER, KINDS_IN_WORDS, SCALES
from fairaudit.spec.question import ALL, AmountScale, BetterDirection, RepeatedIdMeaning
from fairaudit.spec.reading import ColumnKind, RepeatedIds
from fairaudit.spec.shape import TableShape


class DataCorrectionStep(NamedTuple):
    """One correction to how the table is read: its option, its column, and a sentence that describes it."""

    option: str
    column: str | None  # for an option with values per column
    sentence: TranslatableText


def _value_renaming_phrases(column: str, pairs: Mapping[str, str]) -> TranslatableText:
    olds: dict[str, list[TranslatableText]] = {}
    for old, new in pairs.items():
        olds.setdefault(new, []).append(QuotedCellValue(old, column, old))
    parts = [
        say("{old} as “{new}”", old=quoted_list(some), new=QuotedCellValue(new, column, new))
        for new, some in olds.items()
    ]
    return join_with_and(
        parts
        if len(parts) <= 8
        else [*parts[:8], say_singular_or_plural("{count} more", "{count} more", len(parts) - 8)]
    )


def _value_correction_sentence(option: str, name: str, values: Sequence[str]) -> TranslatableText:
    column, some = ColumnHeading(name), quoted_list(QuotedCellValue(str(value), name, str(value)) for value in values)
    if option == "missing":
        return say("In “{column}”, read {values} as not known.", column=column, values=some)
    if option == "leave_out_rows":
        return say("Leave out the rows in which “{column}” is {values}.", column=column, values=some)
    if option == "where":
        return say("Keep only the rows in which “{column}” is {values}.", column=column, values=some)
    if ALL in values:
        return say("Take “{column}” as it is written.", column=column)
    return say("In “{column}”, take {values} as written.", column=column, values=some)


def _column_correction_sentence(option: str, name: str, part: Any) -> TranslatableText:
    column = ColumnHeading(name)
    match option, part:
        case "recode", _:
            return say("In “{column}”, read {renamings}.", column=column, renamings=_value_renaming_phrases(name, part))
        case "kinds", _:
            return say("Read “{column}” as the kind “{kind}”.", column=column, kind=KINDS_IN_WORDS[ColumnKind(part)])
        case "rescale", _:
            steps = (
                say(
                    "numbers under {limit} by {factor}",
                    limit=UntranslatedText(str(limit)),
                    factor=UntranslatedText(str(by)),
                )
                for limit, by in part.items()
            )
            return say("In “{column}”, multiply {steps}.", column=column, steps=join_with_and(steps))
        case "age_at", _:
            return say("Read “{column}” as the age at “{when}”.", column=column, when=ColumnHeading(part))
        case "hispanic_first", _:
            return say(
                "In “{column}”, count those who are Hispanic by “{other}” first, and then two or more races.",
                column=column,
                other=ColumnHeading(part),
            )
        case "per_person", RepeatedIdMeaning.SEPARATE:
            return say("Rows with the same “{column}” each count.", column=column)
        case "per_person", RepeatedIdMeaning.LATEST:
            return say("Rows with the same “{column}” count by the latest.", column=column)
        case "per_person", _:
            return say("Rows with the same “{column}” are added up.", column=column)
        case "bins", _:
            return say(
                "Cut “{column}” at {edges}.",
                column=column,
                edges=join_with_and(UntranslatedText(str(edge)) for edge in part),
            )
    return _value_correction_sentence(option, name, part)


def _file_reading_correction_sentence(option: str, value: Any) -> TranslatableText:
    match option:
        case "loose_ids":
            return say("They are the same people.") if value else say("They are different people.")
        case "footer_rows" if value:
            return say_singular_or_plural("Skip the last {count} row.", "Skip the last {count} rows.", value)
        case "footer_rows":
            return say("Skip no row at the end.")
        case "header_row":
            return say("Take row {row} as the header.", row=value) if value else say("Read it as having no header.")
        case "on":
            return say("Join by “{column}”.", column=ColumnHeading(value))
        case "right_on":
            return say("In the other file it is “{column}”.", column=ColumnHeading(value))
        case "sheet":
            return say("Read “{sheet}”.", sheet=UntranslatedText(value))
    return {
        RepeatedIds.FIRST: say("Use the first row of each."),
        RepeatedIds.LAST: say("Use the last row of each."),
        RepeatedIds.UNKNOWN: say("Take such people as not known."),
    }[value]


def _table_correction_sentence(option: str, value: Any) -> TranslatableText:
    match option:
        case "drop_repeats":
            return (
                say("Count each repeated row once.") if value else say("Count identical rows as different decisions.")
            )
        case "count":
            return say("Count each row as the number of people in “{column}”.", column=ColumnHeading(value))
        case "sensitive":
            return say("Compare people by {columns}.", columns=quoted_list(map(ColumnHeading, value)))
        case "leave_out":
            return say("Leave out the outcomes {values}.", values=quoted_list(value))
        case "context":
            return say(
                "Use {columns} as the context.", columns=quoted_list(map(ColumnHeading, value), 20) or say("nothing")
            )
        case "stages" if value:
            return say(
                "Audit the stages {stages}.",
                stages=join_with_separator(" → ", (in_quotes(ColumnHeading(name)) for name in value)),
            )
        case "stages":
            return say("Take it as one step.")
        case "stage_column":
            return say("They are the values of “{column}”.", column=ColumnHeading(value))
        case "cutoff":
            return say("Use the cut-off {cutoff}.", cutoff=UntranslatedText(str(value)))
        case "scale":
            return say("Compare the amounts in {scale}.", scale=SCALES[AmountScale(value)])
        case "per":
            return say("Scale the amount to full time by “{column}”.", column=ColumnHeading(value))
        case "favourable":
            return say("The favourable answer is {values}.", values=quoted_list(value))
        case "ratings":
            return say("A {side} rating is better.", side=BETTER[BetterDirection(value)])
        case "shape":
            return say("Each row is a person.") if value == TableShape.PEOPLE else say("Each row is a group.")
        case "outcome":
            return say("“{column}” counts those who got it.", column=ColumnHeading(value))
        case "out_of":
            return say("They are out of “{column}”.", column=ColumnHeading(value))
        case "rest":
            return say("The others are in “{column}”.", column=ColumnHeading(value))
        case "in_percent":
            return say("It is a percentage.")
        case "within":
            return say("Ask who waited at most {time}, in the units of the wait.", time=format_setting_value(value))
        case "since":
            return say("Tell from “{column}” who has been there so long.", column=ColumnHeading(value))
        case "blank_unfavourable":
            return say("Read a blank outcome as unfavourable.")
    return _file_reading_correction_sentence(option, value)


def data_correction_steps(options: Mapping[str, Any]) -> Iterator[DataCorrectionStep]:
    """Yield a step with a sentence for each correction among the options."""
    for option, value in options.items():
        if isinstance(value, Mapping) and option != "stages":
            yield from (
                DataCorrectionStep(option, name, _column_correction_sentence(option, name, part))
                for name, part in value.items()
                if part
            )
        elif value is not None:
            yield DataCorrectionStep(option, None, _table_correction_sentence(option, value))


def options_not_yet_chosen(options: Mapping[str, Any], existing: Mapping[str, Any]) -> dict[str, Any]:
    """Return the part of some suggested options that is new, leaving out whatever the `existing` options
    already say.
    """

    def added(new: Any, old: Any) -> Any:
        if isinstance(new, Mapping):
            return {key: part for key in new if (part := added(new[key], (old or {}).get(key)))}
        return [one for one in new if one not in (old or ())] if isinstance(new, list) else new if new != old else None

    replaced_entirely = ("context", "bins", "stages")
    return {
        name: value if name in replaced_entirely else added(value, existing.get(name))
        for name, value in options.items()
    }


def proposed_corrections_text(options: Mapping[str, Any], existing: Mapping[str, Any]) -> TranslatableText:
    """Return sentences that describe the data corrections which some suggested options add to the `existing` ones."""
    return join_sentences(*(step.sentence for step in data_correction_steps(options_not_yet_chosen(options, existing))))

"""Mends in words: those that were made, and those that a doubt or an error proposes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fairaudit.core.messages import (
    Header,
    Value,
    Verbatim,
    Words,
    in_quotes,
    join_with_and,
    join_with_separator,
    paragraph,
    quoted_list,
    say,
    say_count,
)
from fairaudit.report.text.numbers import setting_figure
from fairaudit.report.text.words import BETTER, KINDS_IN_WORDS, SCALES
from fairaudit.spec.question import ALL, BetterDirection, PerPerson, Scale
from fairaudit.spec.reading import Kind, RepeatedIds
from fairaudit.spec.shape import Shape


class MendStep(NamedTuple):
    """One correction to how the table is read: its option, its column, and a sentence that describes it."""

    option: str
    column: str | None  # for an option with values per column
    sentence: Words


def _renaming_phrases(column: str, pairs: Mapping[str, str]) -> Words:
    olds: dict[str, list[Words]] = {}
    for old, new in pairs.items():
        olds.setdefault(new, []).append(Value(old, column, old))
    parts = [say("{old} as “{new}”", old=quoted_list(some), new=Value(new, column, new)) for new, some in olds.items()]
    return join_with_and(
        parts if len(parts) <= 8 else [*parts[:8], say_count("{count} more", "{count} more", len(parts) - 8)]
    )


def _value_mend_sentence(option: str, name: str, values: Sequence[str]) -> Words:
    column, some = Header(name), quoted_list(Value(str(value), name, str(value)) for value in values)
    if option == "missing":
        return say("In “{column}”, read {values} as not known.", column=column, values=some)
    if option == "leave_out_rows":
        return say("Leave out the rows in which “{column}” is {values}.", column=column, values=some)
    if option == "where":
        return say("Keep only the rows in which “{column}” is {values}.", column=column, values=some)
    if ALL in values:
        return say("Take “{column}” as it is written.", column=column)
    return say("In “{column}”, take {values} as written.", column=column, values=some)


def _column_mend_sentence(option: str, name: str, part: Any) -> Words:
    column = Header(name)
    match option, part:
        case "recode", _:
            return say("In “{column}”, read {renamings}.", column=column, renamings=_renaming_phrases(name, part))
        case "kinds", _:
            return say("Read “{column}” as the kind “{kind}”.", column=column, kind=KINDS_IN_WORDS[Kind(part)])
        case "rescale", _:
            steps = (
                say("numbers under {limit} by {factor}", limit=Verbatim(str(limit)), factor=Verbatim(str(by)))
                for limit, by in part.items()
            )
            return say("In “{column}”, multiply {steps}.", column=column, steps=join_with_and(steps))
        case "age_at", _:
            return say("Read “{column}” as the age at “{when}”.", column=column, when=Header(part))
        case "hispanic_first", _:
            return say(
                "In “{column}”, count those who are Hispanic by “{other}” first, and then two or more races.",
                column=column,
                other=Header(part),
            )
        case "per_person", PerPerson.SEPARATE:
            return say("Rows with the same “{column}” each count.", column=column)
        case "per_person", PerPerson.LATEST:
            return say("Rows with the same “{column}” count by the latest.", column=column)
        case "per_person", _:
            return say("Rows with the same “{column}” are added up.", column=column)
        case "bins", _:
            return say(
                "Cut “{column}” at {edges}.", column=column, edges=join_with_and(Verbatim(str(edge)) for edge in part)
            )
    return _value_mend_sentence(option, name, part)


def _reading_mend_sentence(option: str, value: Any) -> Words:
    match option:
        case "loose_ids":
            return say("They are the same people.") if value else say("They are different people.")
        case "footer_rows" if value:
            return say_count("Skip the last {count} row.", "Skip the last {count} rows.", value)
        case "footer_rows":
            return say("Skip no row at the end.")
        case "header_row":
            return say("Take row {row} as the header.", row=value) if value else say("Read it as having no header.")
        case "on":
            return say("Join by “{column}”.", column=Header(value))
        case "right_on":
            return say("In the other file it is “{column}”.", column=Header(value))
        case "sheet":
            return say("Read “{sheet}”.", sheet=Verbatim(value))
    return {
        RepeatedIds.FIRST: say("Use the first row of each."),
        RepeatedIds.LAST: say("Use the last row of each."),
        RepeatedIds.UNKNOWN: say("Take such people as not known."),
    }[value]


def _table_mend_sentence(option: str, value: Any) -> Words:
    match option:
        case "drop_repeats":
            return (
                say("Count each repeated row once.") if value else say("Count identical rows as different decisions.")
            )
        case "count":
            return say("Count each row as the number of people in “{column}”.", column=Header(value))
        case "sensitive":
            return say("Compare people by {columns}.", columns=quoted_list(map(Header, value)))
        case "leave_out":
            return say("Leave out the outcomes {values}.", values=quoted_list(value))
        case "context":
            return say("Use {columns} as the context.", columns=quoted_list(map(Header, value), 20) or say("nothing"))
        case "stages" if value:
            return say(
                "Audit the stages {stages}.",
                stages=join_with_separator(" → ", (in_quotes(Header(name)) for name in value)),
            )
        case "stages":
            return say("Take it as one step.")
        case "stage_column":
            return say("They are the values of “{column}”.", column=Header(value))
        case "cutoff":
            return say("Use the cut-off {cutoff}.", cutoff=Verbatim(str(value)))
        case "scale":
            return say("Compare the amounts in {scale}.", scale=SCALES[Scale(value)])
        case "per":
            return say("Scale the amount to full time by “{column}”.", column=Header(value))
        case "favourable":
            return say("The favourable answer is {values}.", values=quoted_list(value))
        case "ratings":
            return say("A {side} rating is better.", side=BETTER[BetterDirection(value)])
        case "shape":
            return say("Each row is a person.") if value == Shape.PEOPLE else say("Each row is a group.")
        case "outcome":
            return say("“{column}” counts those who got it.", column=Header(value))
        case "out_of":
            return say("They are out of “{column}”.", column=Header(value))
        case "rest":
            return say("The others are in “{column}”.", column=Header(value))
        case "in_percent":
            return say("It is a percentage.")
        case "within":
            return say("Ask who waited at most {time}, in the units of the wait.", time=setting_figure(value))
        case "since":
            return say("Tell from “{column}” who has been there so long.", column=Header(value))
        case "blank_unfavourable":
            return say("Read a blank outcome as unfavourable.")
    return _reading_mend_sentence(option, value)


def mend_steps(options: Mapping[str, Any]) -> Iterator[MendStep]:
    """Yield a step with a sentence for each correction among the options."""
    for option, value in options.items():
        if isinstance(value, Mapping) and option != "stages":
            yield from (
                MendStep(option, name, _column_mend_sentence(option, name, part))
                for name, part in value.items()
                if part
            )
        elif value is not None:
            yield MendStep(option, None, _table_mend_sentence(option, value))


def added_options(options: Mapping[str, Any], standing: Mapping[str, Any]) -> dict[str, Any]:
    """Return the part of some suggested options that is new, leaving out whatever the `standing` options
    already say.
    """

    def added(new: Any, old: Any) -> Any:
        if isinstance(new, Mapping):
            return {key: part for key in new if (part := added(new[key], (old or {}).get(key)))}
        return [one for one in new if one not in (old or ())] if isinstance(new, list) else new if new != old else None

    replaced_entirely = ("context", "bins", "stages")
    return {
        name: value if name in replaced_entirely else added(value, standing.get(name))
        for name, value in options.items()
    }


def proposed_mends_text(options: Mapping[str, Any], standing: Mapping[str, Any]) -> Words:
    """Return sentences that describe the data corrections which some suggested options add to the `standing` ones."""
    return paragraph(*(step.sentence for step in mend_steps(added_options(options, standing))))

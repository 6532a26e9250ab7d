"""Mends in words: those that were made, and those that a doubt or an error proposes."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fairaudit.core.errors import counted, quoted
from fairaudit.report.text.words import listed
from fairaudit.spec.question import ALL


class MendStep(NamedTuple):
    option: str
    column: str | None  # for an option with values per column
    sentence: str


def _renamings(pairs: Mapping[str, str]) -> str:
    olds: dict[str, list[str]] = {}
    for old, new in pairs.items():
        olds.setdefault(new, []).append(old)
    parts = [f"{quoted(names)} as “{new}”" for new, names in olds.items()]
    return listed(parts if len(parts) <= 8 else [*parts[:8], f"{len(parts) - 8:,} more"])


def _of_column(option: str, column: str, part: Any) -> str:
    match option:
        case "missing":
            return f"In “{column}”, read {quoted(part)} as not known."
        case "recode":
            return f"In “{column}”, read {_renamings(part)}."
        case "kinds":
            return f"Read “{column}” as the kind “{part}”."
        case "rescale":
            return f"In “{column}”, multiply {listed(f'numbers under {limit} by {by}' for limit, by in part.items())}."
        case "age_at":
            return f"Read “{column}” as the age at “{part}”."
        case "hispanic_first":
            return f"In “{column}”, count those who are Hispanic by “{part}” first, and then two or more races."
        case "leave_out_rows":
            return f"Leave out the rows in which “{column}” is {quoted(part)}."
        case "per_person":
            how = {"separate": "each count", "latest": "count by the latest", "sum": "are added up"}[part]
            return f"Rows with the same “{column}” {how}."
        case "bins":
            return f"Cut “{column}” at {listed(part)}."
    return f"Take “{column}” as it is written." if ALL in part else f"In “{column}”, take {quoted(part)} as written."


def _of_table(option: str, value: Any) -> str:
    match option:
        case "drop_repeats":
            return "Count each repeated row once." if value else "Count identical rows as different decisions."
        case "loose_ids":
            return "They are the same people." if value else "They are different people."
        case "count":
            return f"Count each row as the number of people in “{value}”."
        case "leave_out":
            return f"Leave out the outcomes {quoted(value)}."
        case "context":
            return f"Use {quoted(value, 20) or 'nothing'} as the context."
        case "stages":
            return f"Audit the stages {' → '.join(f'“{name}”' for name in value)}." if value else "Take it as one step."
        case "stage_column":
            return f"They are the values of “{value}”."
        case "cutoff":
            return f"Use the cut-off {value}."
        case "scale":
            return f"Compare the amounts in {value}."
        case "per":
            return f"Scale the amount to full time by “{value}”."
        case "footer_rows":
            return f"Skip the last {counted(value, 'row')}." if value else "Skip no row at the end."
        case "header_row":
            return f"Take row {value:,} as the header." if value else "Read it as having no header."
        case "on" | "right_on":
            return f"Join by “{value}”." if option == "on" else f"In the other file it is “{value}”."
        case "repeated_ids":
            return "Take such people as not known." if value == "unknown" else f"Use the {value} row of each."
        case "sheet":
            return f"Read “{value}”."
    return {"blank_unfavourable": "Read a blank outcome as unfavourable."}[option]


def steps(options: Mapping[str, Any]) -> Iterator[MendStep]:
    """A sentence for each mend among some options."""
    for option, value in options.items():
        if isinstance(value, Mapping) and option != "stages":
            yield from (MendStep(option, name, _of_column(option, name, part)) for name, part in value.items() if part)
        elif value is not None:
            yield MendStep(option, None, _of_table(option, value))


def news(options: Mapping[str, Any], standing: Mapping[str, Any]) -> dict[str, Any]:
    """Of proposed options, which repeat all that is `standing`, only what they add."""

    def added(new: Any, old: Any) -> Any:
        if isinstance(new, Mapping):
            return {key: part for key in new if (part := added(new[key], (old or {}).get(key)))}
        return [one for one in new if one not in (old or ())] if isinstance(new, list) else new if new != old else None

    whole = ("context", "bins", "stages")
    return {name: value if name in whole else added(value, standing.get(name)) for name, value in options.items()}


def proposal(options: Mapping[str, Any], standing: Mapping[str, Any]) -> str:
    return " ".join(step.sentence for step in steps(news(options, standing)))

"""Notes as sentences."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

from fairaudit.core.errors import counted, quoted
from fairaudit.core.notes import Code, Note
from fairaudit.report.text.numbers import gap_text, points

# In what is handed in: for the notes that quote somebody's row, ID or value.
_DISCREET = {
    Code.SUBTOTALS: "Set aside {rows:count row} adding up other rows.",
    Code.ROWS_ABOVE: "Set aside {rows:count row} above the data.",
    Code.ROWS_BELOW: "Set aside {rows:count row} of totals or notes.",
    Code.UNMATCHED_LEFT: "{rows:count row} found no match, and their joined columns are blank.",
    Code.UNMATCHED_RIGHT: "{rows:count row} of “{name}” matched nobody.",
    Code.IDS_LOOSELY: "IDs that are written differently were matched in {rows:count row}.",
    Code.WORDS_AMONG_NUMBERS: "“{column}” holds {kind}s and also words: each word is its own value.",
    Code.NUMBERS_CLIPPED: "In “{column}”, numbers far beyond all others count as the nearest ordinary one.",
    Code.MIXED_SCALES: "Its values fall into two sizes, with nothing between. They may be in different units.",
    Code.IMPOSSIBLE_AGES: "Nobody can have the ages that follow from some of its dates.",
    Code.MAY_BE_MISSING: "Some values are far from the others. They may be slips or codes, but count as real.",
    Code.MIXED_UNITS: "It mixes units, so its values cannot be compared.",
    Code.MAY_BE_REPEATS: "Some rows are in the table more than once, and each counts as another decision.",
}


class _Wording(Formatter):
    """Beside Python's formats: `list [most]`, `either`, `pairs`, `note`, `points`, `gap` and `count noun[/plural]`."""

    def __init__(self, discreet: bool) -> None:
        self._discreet = discreet

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec.split(" ", 1):
            case ["list", *most]:
                return quoted(value, *map(int, most))
            case ["pairs"]:
                return "; ".join(f"“{one}” and “{other}”" for one, other in value[:8])
            case ["note"]:
                return worded(value, self._discreet)
            case ["points"]:
                return points(value)
            case ["gap"]:
                return gap_text(*value)
            case ["either"]:
                return " or ".join(f"“{part}”" for part in value)
            case ["count", nouns]:
                return counted(value, *nouns.split("/"))
        return format(value, format_spec)


def worded(note: Note, discreet: bool = False) -> str:
    """A note's sentence. A `discreet` one tells of nobody's row or value."""
    wording = (discreet and _DISCREET.get(note.code)) or note.code.value
    return _Wording(discreet).format(wording, **dict(note.values))


def worded_reasons(reasons: Mapping[str, Note]) -> dict[str, str]:
    return {name: worded(reason) for name, reason in reasons.items()}

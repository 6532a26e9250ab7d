"""The command's flags, and the request that they and a settings file add up to."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from fairaudit.errors import InputError
from fairaudit.groups.results import Comparison
from fairaudit.people.scores import WORSE
from fairaudit.repair.result import Method, Plan
from fairaudit.study.question import Direction, Question, Settings
from fairaudit.study.saved import READING, Saved
from fairaudit.version import VERSION

_MANY: dict[str, Any] = {"action": "append"}
_SWITCH: dict[str, Any] = {"action": "store_true"}
_FLAGS: dict[str, list[tuple[str, str, dict[str, Any]]]] = {
    "the question (repeat a flag to give several values)": [
        ("--outcome COLUMN", "the decision", {}),
        ("--favourable VALUE", "a favourable value of it", _MANY),
        ("--cutoff NUMBER", "for a numeric outcome, the pass mark, or “median”", {}),
        ("--direction", "which side of the cut-off is favourable", {"choices": list(Direction)}),
        ("--leave-out VALUE", "an outcome to leave out, such as withdrawn", _MANY),
        ("--blank-unfavourable", "a blank outcome is a refusal, not a row to leave out", _SWITCH),
        ("--sensitive COLUMN", "a sensitive column", _MANY),
        ("--protected VALUE", "a category of the protected class (default: all but the reference)", _MANY),
        ("--reference VALUE", "a category of the reference class (default: the rest, or the largest)", _MANY),
        ("--unknown VALUE", "a sensitive value that means unknown", _MANY),
        ("--context COLUMN", "a context variable (default: every suitable column)", _MANY),
        ("--no-context", "use no context", {"action": "store_const", "const": [], "dest": "context"}),
        ("--bins COLUMN=EDGE", "where a bin or an age band starts, as in age=40", _MANY),
        ("--kind COLUMN=KIND", "number, date, category or “exact text”", _MANY | {"dest": "kinds"}),
        ("--where COLUMN=VALUE", "keep only such rows; a year works on dates", _MANY),
        ("--by COLUMN", "break the rates down by job or product", {}),
        ("--count COLUMN", "how many people each row stands for", {}),
        ("--id COLUMN", "shown in the lists of people and changes", {"dest": "id_column"}),
        ("--truth COLUMN", "the true outcome, for error rates", {}),
        ("--truth-favourable VALUE", "a favourable value of it", _MANY),
    ],
    "reading the file (worked out unless given)": [
        ("--sheet NAME", "a workbook's sheet, or a file in an archive", {}),
        ("--separator MARK", "comma, semicolon, tab, bar or one character", {}),
        ("--encoding NAME", "such as cp1251 or shift_jis", {}),
        ("--header-row N", "counted from 1; 0 if there is no header", {"type": int}),
        ("--footer-rows N", "how many last rows are totals or notes", {"type": int}),
        ("--decimal MARK", "“.” or “,”", {}),
        ("--day-first", "01/02/2024 is in February", _SWITCH),
        ("--month-first", "01/02/2024 is in January", {"action": "store_false", "dest": "day_first"}),
    ],
    "methods": [
        ("--alpha P", "accepted chance of any false group (0.05)", {"type": float}),
        ("--support SHARE", "least support of a rule (0)", {"type": float}),
        ("--confidence SHARE", "least confidence of a rule (0)", {"type": float}),
        ("--depth N", "most context conditions in a rule (3)", {"type": int}),
        ("--neighbours K", "for δ (16)", {"type": int}),
        ("--orders M", "match over M random orders, not over all", {"type": int}),
        ("--omit-small", "leave categories under 2%% out of the impact ratios", _SWITCH),
        ("--seed N", "for folds, redraws and ties (0)", {"type": int}),
        ("--compare", "also search for groups under this comparison", _MANY | {"choices": list(Comparison)}),
        ("--without-each", "also work out the gap without each context variable (slow)", _SWITCH),
    ],
    "repair": [
        ("--repair", "the method (relabel)", {"choices": list(Method), "dest": "method"}),
        ("--score", "whom to relabel first (D)", {"choices": list(WORSE)}),
        ("--threshold T", "relabel scores at least this far to the worse side", {"type": float}),
        ("--share SHARE", "relabel this share of the protected class", {"type": float}),
        ("--groups-only", "relabel only inside flagged groups", _SWITCH),
        ("--value VALUE", "the favourable value to write", {}),
        ("--drop COLUMN", "a stand-in to remove with the sensitive columns", _MANY),
        ("--keep-formulas", "do not neutralise text that a spreadsheet would run", _SWITCH),
    ],
}
# A flag on the command line also replaces its rival in a settings file.
_RIVALS = {
    "favourable": ("cutoff", "direction"),
    "cutoff": ("favourable",),
    "share": ("threshold",),
    "threshold": ("share",),
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fairaudit", description="With no command, open the dashboard.")
    parser.add_argument("--version", action="version", version=f"FairAudit {VERSION}")
    parser.add_argument("--port", type=int, help="the dashboard's port (8501)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    run = parser.add_subparsers(dest="command").add_parser(
        "run",
        help="audit a file",
        usage="fairaudit run FILE --outcome COLUMN --favourable VALUE --sensitive COLUMN --out FOLDER [options]",
        argument_default=argparse.SUPPRESS,
    )
    run.add_argument("file", type=Path, metavar="FILE", help="the table of decisions")
    run.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where to write the results")
    run.add_argument("--settings", type=Path, metavar="JSON", help="a saved question; other flags override it")
    for title, flags in _FLAGS.items():
        group = run.add_argument_group(title)
        for spelling, description, options in flags:
            flag, *metavar = spelling.split()
            named: dict[str, Any] = {"metavar": metavar[0]} if metavar else {}
            group.add_argument(flag, help=description, **options, **named)
    return parser


def _pairs(flag: str, texts: Sequence[str]) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for text in texts:
        column, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--{flag} takes COLUMN=VALUE, not “{text}”.")
        pairs.setdefault(column, []).append(value)
    return pairs


def read_request(given: dict[str, Any]) -> Saved:
    """The settings file, if there is one, overridden by the flags."""
    options: dict[str, Any] = {"outcome": None, "sensitive": None}
    if "settings" in given:
        try:
            saved = Saved.from_json(given["settings"].read_bytes())
        except OSError as error:
            raise InputError(f"The settings file “{given['settings']}” cannot be opened: {error.strerror}.") from error
        options = asdict(saved.question) | asdict(saved.settings) | saved.reading
        options |= {} if given.get("method", saved.repair.get("method")) != saved.repair.get("method") else saved.repair
    for name in given:
        options = {key: value for key, value in options.items() if key not in _RIVALS.get(name, ())}
    for name, flag in (("bins", "bins"), ("where", "where"), ("kinds", "kind")):
        pairs = _pairs(flag, given.pop(name, []))
        options[name] = options.get(name, {}) | {
            c: values[-1] if name == "kinds" else values for c, values in pairs.items()
        }
    options |= given

    def part(names: Sequence[str]) -> dict[str, Any]:
        return {name: options[name] for name in names if name in options}

    question, settings, plan = (part([field.name for field in fields(kind)]) for kind in (Question, Settings, Plan))
    return Saved(Question(**question), Settings(**settings), part(list(READING)), plan)

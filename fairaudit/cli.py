"""`fairaudit` opens the dashboard; `fairaudit run` audits a file and writes the results to a folder."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from fairaudit import __version__, work
from fairaudit.analysis import Analysis
from fairaudit.errors import InputError, counted
from fairaudit.groups.results import COMPARISONS
from fairaudit.people.scores import WORSE
from fairaudit.present.groups import groups_headline
from fairaudit.present.people import scores_frame
from fairaudit.present.record import assumptions
from fairaudit.present.repair import repair_headline
from fairaudit.present.report import report_html, report_sections, report_workbook
from fairaudit.present.summary import groups_frame, summary_json
from fairaudit.present.verdict import headline
from fairaudit.present.words import question_sentence
from fairaudit.repair.result import METHODS, Plan
from fairaudit.study.question import DIRECTIONS, Question, Settings
from fairaudit.study.saved import READING, Saved
from fairaudit.tables.read import read_table
from fairaudit.tables.write import csv_bytes, formula_cells, write_bytes

_MANY: dict[str, Any] = {"action": "append"}
_SWITCH: dict[str, Any] = {"action": "store_true"}
_FLAGS: dict[str, list[tuple[str, str, dict[str, Any]]]] = {
    "the question (repeat a flag to give several values)": [
        ("--outcome COLUMN", "the decision", {}),
        ("--favourable VALUE", "a favourable value of it", _MANY),
        ("--cutoff NUMBER", "for a numeric outcome, the pass mark, or “median”", {}),
        ("--direction", "which side of the cut-off is favourable", {"choices": list(DIRECTIONS)}),
        ("--leave-out VALUE", "an outcome to leave out, such as withdrawn", _MANY),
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
        ("--compare", "also search for groups under this comparison", _MANY | {"choices": COMPARISONS}),
        ("--without-each", "also work out the gap without each context variable (slow)", _SWITCH),
    ],
    "repair": [
        ("--repair", "the method (relabel)", {"choices": METHODS, "dest": "method"}),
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fairaudit", description="With no command, open the dashboard.")
    parser.add_argument("--version", action="version", version=f"FairAudit {__version__}")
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


def _request(given: dict[str, Any]) -> Saved:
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


@contextmanager
def _progress() -> Iterator[None]:
    def show(label: str, fraction: float) -> None:
        if sys.stderr.isatty():
            print(f"\r{f'{label}… {fraction:.0%}' if label else '':<70}\r", end="", file=sys.stderr)

    try:
        with work.listening(show):
            yield
    finally:
        show("", 0)


def _outputs(analysis: Analysis, request: Saved, given: dict[str, Any]) -> dict[str, bytes]:
    plan, neutralise = Plan(**request.repair), "keep_formulas" not in given
    if "without_each" in given:
        analysis.gap_without_each()
    repaired, comparisons = analysis.repair(plan), list(dict.fromkeys(["like-for-like", *given.get("compare", [])]))
    sections = report_sections(analysis, plan, comparisons)
    searches = [analysis.groups(compare) for compare in comparisons]
    tables = {"groups.csv": groups_frame(searches), "scores.csv": scores_frame(analysis)}
    tables |= {"repaired.csv": repaired.table, "changes.csv": repaired.changes}
    if neutralise and len(risky := formula_cells(repaired.table)):
        tables["neutralised.csv"] = risky
    return {name: csv_bytes(table, neutralise=neutralise) for name, table in tables.items()} | {
        "summary.json": summary_json(analysis, plan, searches),
        "report.html": report_html(analysis, sections),
        "report.xlsx": report_workbook(analysis, sections, plan),
        "settings.json": Saved(analysis.study.question, request.settings, request.reading, request.repair)
        .to_json()
        .encode(),
    }


def _tell(analysis: Analysis, plan: Plan) -> None:
    study = analysis.study
    print(question_sentence(study))
    for why, people in study.population.left_out.items():
        print(f"Left out, {why}: {people:,}")
    for name, why in study.excluded.items():
        print(f"Not in the context, “{name}”: {why}.")
    for note in assumptions(analysis):
        print(f"Note: {note}")
    callouts = [*headline(study, analysis.overview()), groups_headline(study, analysis.groups())]
    for callout in [*callouts, repair_headline(analysis.repair(plan))]:
        print(f"\n{callout.title}.", *callout.lines, sep="\n  ")


def _run(given: dict[str, Any]) -> None:
    file, folder, request = given["file"], given["out"], _request(given)
    plan = Plan(**request.repair)
    with _progress():
        analysis = Analysis.of(read_table(file, **request.reading), request.question, request.settings)
        outputs = _outputs(analysis, request, given)
    if file.resolve() in [(folder / name).resolve() for name in [*outputs, "neutralised.csv"]]:
        raise InputError(f"The results would overwrite “{file}” itself. Choose another folder with --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "neutralised.csv").unlink(missing_ok=True)  # an earlier run's list would be wrong now
    except OSError as error:
        raise InputError(f"The folder “{folder}” cannot be written to: {error.strerror}.") from error
    for name, content in outputs.items():
        write_bytes(folder / name, content)
    _tell(analysis, plan)
    if "neutralised.csv" in outputs:
        cells = counted(len(formula_cells(analysis.repair(plan).table)), "cell")
        print(
            f"\nIn repaired.csv, {cells} that a spreadsheet would run as a formula got a leading apostrophe. "
            "neutralised.csv lists them; --keep-formulas leaves them untouched."
        )
    print(f"\nWrote {', '.join(outputs)} to {folder}")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks δ must not end the run
    given = vars(_parser().parse_args(arguments))
    if given["command"] is None:
        from fairaudit.dashboard.server import serve  # only the dashboard needs Streamlit

        serve(given["port"], not given["no_browser"])
        return 0
    try:
        _run(given)
    except InputError as error:
        print(f"fairaudit: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("fairaudit: this machine ran out of memory. Audit fewer rows or columns at a time.", file=sys.stderr)
        return 2
    return 0

"""`fairaudit run`: audit a file, write the results to a folder, and sum them up."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fairaudit import work
from fairaudit.analysis import Analysis
from fairaudit.cli.flags import as_flags, read_options
from fairaudit.errors import InputError, counted, quoted
from fairaudit.present.context import concern_message
from fairaudit.present.groups import groups_headline
from fairaudit.present.mends import news
from fairaudit.present.people import scores_frame
from fairaudit.present.record import assumptions, exclusions, left_out, mends
from fairaudit.present.repair import repair_headline
from fairaudit.present.report import report_html, report_sections, report_workbook
from fairaudit.present.script import PREPARED, prepared_table, script
from fairaudit.present.summary import groups_frame, summary_json
from fairaudit.present.verdict import headline
from fairaudit.present.words import question_sentence
from fairaudit.repair.result import Plan
from fairaudit.request.saved import Saved
from fairaudit.result import AuditResult, Extras
from fairaudit.study.layouts import completed
from fairaudit.tables.columns import Columns
from fairaudit.tables.combine import Combining, Files, Upload
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.read import Reading, load
from fairaudit.tables.write import csv_bytes, formula_cells, write_bytes

_OPTIONAL = ("neutralised.csv", PREPARED)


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


def _outputs(result: AuditResult, request: Saved, formulas: pd.DataFrame | None, file: str) -> dict[str, bytes]:
    """`formulas` are the cells of the repaired table that are neutralised; None leaves all text untouched."""
    repaired, sections = result.repair.repaired, report_sections(result)
    tables = {
        "groups.csv": Dataset(groups_frame(result.searches)),
        "scores.csv": Dataset(scores_frame(result.study, result.people)),
        "repaired.csv": repaired.dataset,
        "changes.csv": Dataset(repaired.changes),
    }
    if formulas is not None and len(formulas):
        tables["neutralised.csv"] = Dataset(formulas)
    return (
        {name: csv_bytes(table, neutralise=formulas is not None) for name, table in tables.items()}
        | {
            "summary.json": summary_json(result),
            "report.html": report_html(result, sections),
            "report.xlsx": report_workbook(result, sections),
            "settings.json": replace(request, question=result.study.question).to_json().encode(),
            "reproduce.py": script(result, file),
        }
        | ({PREPARED: prepared} if (prepared := prepared_table(result.study)) else {})
    )


def _seen_from(folder: Path, file: Path) -> str:
    folder, file = folder.resolve(), file.resolve()
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


def _tell(result: AuditResult) -> None:
    study = result.study
    print(question_sentence(study))
    for why, people in left_out(study).items():
        print(f"Left out, {why}: {people:,}")
    for names, why in exclusions(study.recipe.excluded):
        print(f"Not in the context, {f'“{names[0]}”' if len(names) == 1 else quoted(names, 5)}: {why}.")
    for step in mends(study):
        print(f"Mend: {step}")
    for note in assumptions(study):
        print(f"Note: {note}")
    callouts = [*headline(study, result.overview, result.groups), groups_headline(study, result.groups)]
    for callout in [*callouts, repair_headline(result.repair.repaired)]:
        print(f"\n{callout.title}.", *callout.lines, sep="\n  ")
    for doubt in result.overview.doubts:
        print(f"\nDoubt about the data. {concern_message(doubt)}")
        for what, options in (("To mend it", doubt.options), ("If it is right as it is", doubt.dismissal)):
            if options:
                print(f"  {what}: {as_flags(news(options, study.question.values()))}")
    if concerns := [concern for concern in result.overview.concerns if not concern.is_about_data]:
        print("\nOpen concerns. Answer each with --accepted or --doubtful, or leave the column out of the context.")
        print(*(f"  {concern_message(concern)}" for concern in concerns), sep="\n")


def _files(given: dict[str, Any]) -> Files:
    def upload(path: Path) -> Upload:
        raw, name = load(path)
        return Upload(name, raw)

    joined = upload(given["join"]) if "join" in given else None
    return Files(upload(given["file"]), tuple(map(upload, given.get("stack", ()))), joined)


def run_audit(given: dict[str, Any]) -> None:
    file, folder, options = given["file"], given["out"], read_options(given)
    plan, extras = Plan.of(options), Extras.of(given)
    with _progress():
        dataset = _files(given).read(Reading.of(options), Combining.of(options))
        request = Saved.of(completed(Columns(dataset), options))
        result = Analysis.of(dataset, request.question, request.settings).result(plan, extras)
        formulas = None if extras.keep_formulas else formula_cells(result.repair.repaired.dataset)
        outputs = _outputs(result, request, formulas, _seen_from(folder, file))
    for read in filter(None, [file, given.get("join"), *given.get("stack", ())]):
        if read.resolve() in [(folder / name).resolve() for name in [*outputs, *_OPTIONAL]]:
            raise InputError(f"The results would overwrite “{read}” itself. Choose another folder with --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in _OPTIONAL:  # an earlier run's would be wrong now
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"The folder “{folder}” cannot be written to: {error.strerror}.") from error
    for name, content in outputs.items():
        write_bytes(folder / name, content)
    _tell(result)
    if formulas is not None and len(formulas):
        cells = counted(len(formulas), "cell")
        print(
            f"\nIn repaired.csv, {cells} that a spreadsheet would run as a formula got a leading apostrophe. "
            "neutralised.csv lists them; --keep-formulas leaves them untouched."
        )
    print(f"\nWrote {', '.join(outputs)} to {folder}")

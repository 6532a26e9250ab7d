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
from fairaudit.cli.flags import read_request
from fairaudit.errors import InputError, counted
from fairaudit.present.context import concern_message
from fairaudit.present.groups import groups_headline
from fairaudit.present.notes import worded_reasons
from fairaudit.present.people import scores_frame
from fairaudit.present.record import assumptions, left_out
from fairaudit.present.repair import repair_headline
from fairaudit.present.report import report_html, report_sections, report_workbook
from fairaudit.present.script import script
from fairaudit.present.summary import groups_frame, summary_json
from fairaudit.present.verdict import headline
from fairaudit.present.words import question_sentence
from fairaudit.repair.result import Plan
from fairaudit.request.saved import Saved
from fairaudit.result import AuditResult, Extras
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.read import Reading, read_dataset
from fairaudit.tables.write import csv_bytes, formula_cells, write_bytes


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
    return {name: csv_bytes(table, neutralise=formulas is not None) for name, table in tables.items()} | {
        "summary.json": summary_json(result),
        "report.html": report_html(result, sections),
        "report.xlsx": report_workbook(result, sections),
        "settings.json": replace(request, question=result.study.question).to_json().encode(),
        "reproduce.py": script(result, file),
    }


def _seen_from(folder: Path, file: Path) -> str:
    folder, file = folder.resolve(), file.resolve()
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


def _tell(result: AuditResult) -> None:
    study = result.study
    print(question_sentence(study))
    for why, people in left_out(study).items():
        print(f"Left out, {why}: {people:,}")
    for name, why in worded_reasons(study.recipe.excluded).items():
        print(f"Not in the context, “{name}”: {why}.")
    for note in assumptions(study):
        print(f"Note: {note}")
    callouts = [*headline(study, result.overview, result.groups), groups_headline(study, result.groups)]
    for callout in [*callouts, repair_headline(result.repair.repaired)]:
        print(f"\n{callout.title}.", *callout.lines, sep="\n  ")
    if concerns := result.overview.concerns:
        print("\nOpen concerns. Answer each with --accepted or --doubtful, or leave the column out of the context.")
        print(*(f"  {concern_message(concern)}" for concern in concerns), sep="\n")


def run_audit(given: dict[str, Any]) -> None:
    file, folder, request = given["file"], given["out"], read_request(given)
    plan, extras = Plan(**request.repair), Extras.of(given)
    with _progress():
        analysis = Analysis.of(read_dataset(file, Reading(**request.reading)), request.question, request.settings)
        result = analysis.result(plan, extras)
        formulas = None if extras.keep_formulas else formula_cells(result.repair.repaired.dataset)
        outputs = _outputs(result, request, formulas, _seen_from(folder, file))
    if file.resolve() in [(folder / name).resolve() for name in [*outputs, "neutralised.csv"]]:
        raise InputError(f"The results would overwrite “{file}” itself. Choose another folder with --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "neutralised.csv").unlink(missing_ok=True)  # an earlier run's list would be wrong now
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

"""`fairaudit run`: audit a file, write the results to a folder, and sum them up."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fairaudit import work
from fairaudit.analysis import Analysis
from fairaudit.cli.flags import read_request
from fairaudit.errors import InputError, counted
from fairaudit.present.groups import groups_headline
from fairaudit.present.people import scores_frame
from fairaudit.present.record import assumptions
from fairaudit.present.repair import repair_headline
from fairaudit.present.report import report_html, report_sections, report_workbook
from fairaudit.present.summary import groups_frame, summary_json
from fairaudit.present.verdict import headline
from fairaudit.present.words import question_sentence
from fairaudit.repair.result import Plan
from fairaudit.study.saved import Saved
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.read import read_dataset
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


def _outputs(analysis: Analysis, request: Saved, given: dict[str, Any]) -> dict[str, bytes]:
    plan, neutralise = Plan(**request.repair), "keep_formulas" not in given
    if "without_each" in given:
        analysis.gap_without_each()
    repaired, comparisons = analysis.repair(plan), list(dict.fromkeys(["like-for-like", *given.get("compare", [])]))
    sections = report_sections(analysis, plan, comparisons)
    searches = [analysis.groups(compare) for compare in comparisons]
    tables = {"groups.csv": Dataset(groups_frame(searches)), "scores.csv": Dataset(scores_frame(analysis))}
    tables |= {"repaired.csv": repaired.dataset, "changes.csv": Dataset(repaired.changes)}
    if neutralise and len(risky := formula_cells(repaired.dataset)):
        tables["neutralised.csv"] = Dataset(risky)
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
    for name, why in study.recipe.excluded.items():
        print(f"Not in the context, “{name}”: {why}.")
    for note in assumptions(analysis):
        print(f"Note: {note}")
    callouts = [*headline(study, analysis.overview()), groups_headline(study, analysis.groups())]
    for callout in [*callouts, repair_headline(analysis.repair(plan))]:
        print(f"\n{callout.title}.", *callout.lines, sep="\n  ")


def run_audit(given: dict[str, Any]) -> None:
    file, folder, request = given["file"], given["out"], read_request(given)
    plan = Plan(**request.repair)
    with _progress():
        analysis = Analysis.of(read_dataset(file, **request.reading), request.question, request.settings)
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
        cells = counted(len(formula_cells(analysis.repair(plan).dataset)), "cell")
        print(
            f"\nIn repaired.csv, {cells} that a spreadsheet would run as a formula got a leading apostrophe. "
            "neutralised.csv lists them; --keep-formulas leaves them untouched."
        )
    print(f"\nWrote {', '.join(outputs)} to {folder}")

"""`fairaudit run`: audit a file, write the results to a folder, and sum them up."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairaudit.cli.flags import as_flags, read_options
from fairaudit.cli.outputs import NAMES, TO_HAND_IN, Outputs
from fairaudit.core import work
from fairaudit.core.disk import ResultsFolder
from fairaudit.core.errors import InputError, quoted
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.audit_file import SavedAudit, is_audit_file
from fairaudit.engine.result import AuditResult
from fairaudit.methods.statutory.local_law import bias_audit
from fairaudit.methods.statutory.pay_laws import pay_figures
from fairaudit.propose.carry import skipped_decisions
from fairaudit.report.parts.context import concern_message
from fairaudit.report.parts.cutoffs import cutoffs_callout
from fairaudit.report.parts.groups import groups_headline
from fairaudit.report.parts.record import assumptions, exclusions, left_out, mends
from fairaudit.report.parts.repair import repair_headline
from fairaudit.report.parts.trend import trend_callout
from fairaudit.report.text.mends import news
from fairaudit.report.text.notes import worded
from fairaudit.report.text.verdict import headline
from fairaudit.report.text.words import listed, question_sentence
from fairaudit.spec.handover import Extras, Notes
from fairaudit.spec.plan import Plan
from fairaudit.spec.reading import Combining, Reading
from fairaudit.spec.request import Output, Request
from fairaudit.study.layouts import completed
from fairaudit.tables.combine import Files, Upload
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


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
    further = result.further
    callouts = [*headline(study, result.overview, result.groups, further), groups_headline(study, result.groups)]
    callouts += [trend_callout(further.trend)] if further.trend else []
    callouts += [cutoffs_callout(further.cutoffs)] if further.cutoffs else []
    for callout in [*callouts, *([repair_headline(study, result.repair.repaired)] if result.repair else [])]:
        print(f"\n{callout.title}.", *callout.lines, sep="\n  ")
    for doubt in result.overview.doubts:
        print(f"\nDoubt about the data. {concern_message(doubt)}")
        for what, options in (("To mend it", doubt.options), ("If it is right as it is", doubt.dismissal)):
            if options:
                print(f"  {what}: {as_flags(news(options, study.question.values()))}")
    for passage in further.funnel or ():
        if passage.rests_on_doubts:
            print(f"\nFor {passage.name}, answer for {quoted(passage.in_doubt)} with --accepted or --doubtful.")
    for oddity in further.funnel.oddities if further.funnel else ():
        rows = study.columns.dataset.row_numbers[oddity.positions]
        print(f"\nOdd records, {oddity.people:,}: {worded(oddity.what)}. Rows {quoted(rows, 5)}.")
    if concerns := [concern for concern in result.overview.concerns if not concern.is_about_data]:
        print("\nOpen concerns. Answer each with --accepted or --doubtful, or leave the column out of the context.")
        print(*(f"  {concern_message(concern)}" for concern in concerns), sep="\n")


def _opened(given: dict[str, Any]) -> SavedAudit:
    """A table is taken as an audit in which nothing has been chosen yet."""
    main = Upload.of(given["file"])
    audit = (
        SavedAudit.from_upload(main) if is_audit_file(main) else SavedAudit(main.name, Files(main), {}, True, Notes())
    )
    if not audit.confirmed and not {"settings", "outcome"} & set(given):
        raise InputError("This audit's question is not confirmed. Confirm it in the dashboard, and save it again.")
    if not {"stack", "join"} & set(given):
        return audit
    if not isinstance(files := audit.origin, Files):
        raise InputError("This audit's table was made by FairAudit, and no file can be added to it.")
    stacked = (*files.stacked, *map(Upload.of, given.get("stack", ())))
    return replace(
        audit, origin=Files(files.main, stacked, Upload.of(given["join"]) if "join" in given else files.joined)
    )


def _read(audit: SavedAudit, options: dict[str, Any], given: dict[str, Any]) -> Dataset:
    """A settings file may be from another table, so it sets no decisions aside unless a flag agrees."""
    if not isinstance(audit.origin, Files):
        return audit.origin
    dataset = audit.origin.read(Reading.of(options), Combining.of(options))
    for name, note in skipped_decisions(dataset).items() if "settings" in given else ():
        if name not in given:
            raise InputError(
                f"{worded(note)} That option is from the settings file: give it again, as it should be for this table.",
                remedies=[{name: int(name == "header_row")}, {name: options[name]}],
            )
    return dataset


def run_audit(given: dict[str, Any]) -> None:
    file, folder = given["file"], given["out"]
    results = ResultsFolder(folder, NAMES, filter(None, [file, given.get("join"), *given.get("stack", ())]))
    with _progress():
        audit = _opened(given)
        options = read_options(given, audit.options)
        if "stack" in given and audit.options and "period" not in given:  # next quarter's file, on a saved audit
            options["period"] = Combining.of(options).part_column
        plan, output = Plan.of(options), Output.of(options)
        dataset = _read(audit, options, given)
        request = Request.of(completed(Columns(dataset), options))
        plan.check_for(request.question)
        analysis, outputs = Analysis.of(dataset, request.question, request.settings), Outputs()
        if output.local_law_144:
            outputs.add_local_law(bias_audit(analysis.study.population, output, request.settings.omit_small), output)
        if output.pay_report:
            outputs.add_pay_reports(pay_figures(analysis.study.population, output), output)
        result = analysis.result(plan, output, output)
        outputs.add_report(result, output, audit.notes, with_repair=bool(request.repair))
        outputs.add_tables(result, output.keep_formulas)
        source = _seen_from(folder, file) if audit.name == file.name else audit.name
        lasting = {name: value for name, value in request.output.items() if name not in Extras.among(given)}
        outputs.add_records(result, replace(request, output=lasting), audit.notes, source)
        results.replace_with(outputs.files)
    _tell(result)
    for remark in outputs.remarks:
        print(f"\n{remark}")
    print(f"\nWrote {', '.join(outputs.files)} to {folder}")
    print(f"To hand in: {listed(TO_HAND_IN)}. The others withhold nothing, and some list people.")

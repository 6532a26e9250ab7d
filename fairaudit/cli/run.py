"""`fairaudit run`: audit a file, write the results to a folder, and print a summary."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from fairaudit.cli.flags import options_from_settings_file, read_options
from fairaudit.cli.printing import print_summary
from fairaudit.core import long_tasks
from fairaudit.core.atomic_writes import ResultsFolder
from fairaudit.core.errors import InputError
from fairaudit.core.messages import join_with_and, say
from fairaudit.engine.analysis import Analysis, analysis_from_proposed_options
from fairaudit.engine.audit_file import SavedAudit, is_audit_file, read_audits
from fairaudit.propose.carry_over import warnings_about_skipped_data_rows
from fairaudit.propose.proposal import fill_in_default_options
from fairaudit.report.results_folder import STANDARD_FILES, path_relative_to_folder, write_results
from fairaudit.report.text.notes import note_message
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import ExtraAnalysisOptions
from fairaudit.spec.reading import CombiningOptions, ReadingOptions
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.spec.request import DECLARED, OF_ONE_TABLE
from fairaudit.tables.combine import InputFiles, Upload
from fairaudit.tables.dataset import Dataset


@contextmanager
def _terminal_progress() -> Iterator[None]:
    def show(label: str, fraction: float) -> None:
        if sys.stderr.isatty():
            print(f"\r{f'{label}… {fraction:.0%}' if label else '':<70}\r", end="", file=sys.stderr)

    try:
        with long_tasks.reporting_progress_to(show):
            yield
    finally:
        show("", 0)


def _open_audit(given: dict[str, Any], remarks: list[str]) -> SavedAudit:
    """Return the audit in the file that the command names. A plain table becomes an audit with no options chosen."""
    main = Upload.from_path(given["file"])
    audits = read_audits(main) if is_audit_file(main) else [SavedAudit(main.name, InputFiles(main), {}, True, Notes())]
    *others, audit = audits
    if others:
        remarks.append(f"The file holds {len(others) + 1} audits. This is the one that was open, of “{audit.name}”.")
    if not audit.is_confirmed and not {"settings", "outcome"} & set(given):
        raise InputError(say("This audit's question is not confirmed. Confirm it in the dashboard, and save it again."))
    if not {"stack", "join"} & set(given):
        return audit
    if not isinstance(files := audit.source_files, InputFiles):
        raise InputError(say("This audit's table was made by FairAudit, and no file can be added to it."))
    stacked = (*files.stacked_files, *map(Upload.from_path, given.get("stack", ())))
    joined = Upload.from_path(given["join"]) if "join" in given else files.joined_file
    return replace(audit, source_files=InputFiles(files.main_file, stacked, joined))


def _read_audited_table(audit: SavedAudit, options: dict[str, Any], given: dict[str, Any]) -> Dataset:
    """Return the audit's table, read under the given options.

    A settings file may come from another table, so it may skip rows of decisions only if a flag confirms that.
    """
    if not isinstance(audit.source_files, InputFiles):
        return audit.source_files
    dataset = audit.source_files.read(ReadingOptions.from_values(options), CombiningOptions.from_values(options))
    for name, note in warnings_about_skipped_data_rows(dataset).items() if "settings" in given else ():
        if name not in given:
            raise InputError(
                say(
                    "{note} That option is from the settings file: give it again, as it should be for this table.",
                    note=note_message(note),
                ),
                remedies=[{name: int(name == "header_row")}, {name: options[name]}],
            )
    return dataset


def _without_options_saved_for_other_table(
    options: dict[str, Any], dataset: Dataset, given: dict[str, Any], remarks: list[str]
) -> dict[str, Any]:
    """Return the options without any audit date or data source that was saved for a different table."""
    if "settings" in given:
        saved = options_from_settings_file(given["settings"]).options_saved_for_other_table(dataset.digest)
    else:
        saved = [name for name in OF_ONE_TABLE if "stack" in given and options.get(name)]
    if stale := [name for name in saved if name not in given]:
        flags = join_with_and(DECLARED[name].flag.split()[0] for name in stale)
        remarks.append(f"Not taken over, as they were stated for other data: {flags}.")
    return {name: value for name, value in options.items() if name not in stale}


def analysis_for_arguments(given: dict[str, Any], remarks: list[str]) -> tuple[Analysis, SavedAudit]:
    """Return the analysis that the command-line arguments ask for, and the audit that was read from the named file.

    Append messages for the user to `remarks`.
    """
    audit = _open_audit(given, remarks)
    options = read_options(given, audit.options)
    if "stack" in given and audit.options and "period" not in given:  # next quarter's file, on a saved audit
        options["period"] = CombiningOptions.from_values(options).part_column
    RepairPlan.from_values(options)  # a wrong repair is refused before a long file is read
    dataset = _read_audited_table(audit, options, given)
    return analysis_from_proposed_options(
        fill_in_default_options(dataset, _without_options_saved_for_other_table(options, dataset, given, remarks))
    ), audit


def run_audit(given: dict[str, Any]) -> bool:
    """Audit a file, write all the results or none, and print the answer. Return whether there is a finding."""
    file, folder, remarks = given["file"], given["out"], list[str]()
    tables = filter(None, [file, given.get("join"), *given.get("stack", ())])
    results = ResultsFolder(folder, STANDARD_FILES, tables, given.get("settings"))
    with _terminal_progress():
        analysis, audit = analysis_for_arguments(given, remarks)
        request = analysis.request
        source = path_relative_to_folder(folder, file) if audit.name == file.name else audit.name
        lasting = {
            name: value
            for name, value in request.output.items()
            if name not in ExtraAnalysisOptions.select_options_of_this_class(given)
        }
        written = write_results(results, analysis, replace(request, output=lasting), audit.notes, source)
    print_summary(analysis)
    for remark in remarks:
        print(f"  {remark}")
    print(f"\n{written}")
    return bool(analysis.findings())

"""The folder of results that `fairaudit run` and `Audit.write` make."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from fairaudit.core import long_tasks
from fairaudit.core.atomic_writes import Content, ResultsFolder
from fairaudit.core.messages import join_sentences, join_with_and, say_singular_or_plural
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.eu_pay_reports import pay_reports_by_legal_entity
from fairaudit.methods.statutory.owbpa import OWBPA_LIST, layoffs_by_job_title_and_age
from fairaudit.report.client_documents import (
    APPENDIX,
    ARCHIVE,
    ASSESSMENT,
    CATEGORIES,
    EMPLOYERS_ASSESSMENT,
    FILES,
    FULL_REPORT,
    LETTERS,
    PERSONAL_WORKBOOK,
    REPORT,
    ClientDocuments,
    joint_pay_assessment_for_employer,
    notice_of_people_left_out_for_privacy,
    pay_letters,
)
from fairaudit.report.contents import summary_json
from fairaudit.report.csv_lists import changes_frame, groups_frame, scores_frame
from fairaudit.report.data_sheet import DATA_SHEET, data_sheet_pdf
from fairaudit.report.personal_workbooks import people_to_review_workbook, personal_workbook
from fairaudit.report.render.pdf import unprintable_sentence
from fairaudit.report.render.word import word_bytes
from fairaudit.report.reproduction_script import (
    PREPARED_TABLE_FILE,
    reproduction_script_text,
    table_for_reproduction_script,
)
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import Section
from fairaudit.spec.request import AuditRequest
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.write import formula_cells, iter_csv_blocks

STANDARD_FILES = (
    *(file for file, name in FILES.items() if name in (REPORT, APPENDIX, FULL_REPORT)),
    *(ARCHIVE, PERSONAL_WORKBOOK, "summary.json", "settings.json", "reproduce.py"),
    *("findings.csv", "groups.csv", "scores.csv", "repaired.csv", "changes.csv", DATA_SHEET),
)


@dataclass(frozen=True)
class WrittenFiles:
    """What was written to a folder of results.

    Attributes
    ----------
    files
        The path of each file.
    notes
        What to know before any of them is passed on, in sentences.
    """

    files: list[Path]
    notes: list[str]

    def __str__(self) -> str:
        wrote = f"Wrote {', '.join(path.name for path in self.files)} to {self.files[0].parent}"
        return "\n\n".join([wrote, *self.notes])

    def __repr__(self) -> str:
        return f"<{len(self.files)} files in {self.files[0].parent}; print this for {len(self.notes)} notes on them>"


def path_relative_to_folder(folder: Path, file: Path) -> str:
    """Return the path that leads from a folder to a file: a relative one, unless they are on different drives."""
    folder, file = folder.resolve(), file.resolve()
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


@dataclass
class _FolderContents:
    """The files of a results folder by name as they are collected, and the remarks on them for the user."""

    analysis: Analysis
    files: dict[str, Content] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def add_documents_for_outside_readers(self, notes: Notes) -> None:
        """Add the documents for outside readers, in which small groups are withheld, and the employer's own
        pay files.
        """
        made = ClientDocuments.from_analysis(self.analysis, notes)
        self.files |= {name: made.file_bytes(name) for name in made.file_names} | {ARCHIVE: made.zip_archive()}
        asked = self.analysis.request.output_options
        if pay_reports_by_legal_entity(self.analysis):
            self.files[EMPLOYERS_ASSESSMENT] = joint_pay_assessment_for_employer(self.analysis)
        if asked.pay_letters or asked.letter_for:
            self.files[LETTERS] = word_bytes(pay_letters(self.analysis, notes), asked.paper)
        if (printed := made.as_pdf(APPENDIX)).unprintable_characters:
            self.remarks.append(str(unprintable_sentence(printed)))
        if few := made.analysis.suppressed_people:
            message = join_sentences(
                notice_of_people_left_out_for_privacy(few),
                *made.sentences_on_findings_changed_by_privacy(self.analysis),
            )
            self.remarks.append(
                f"The files to hand in differ from the above. {message} --for-counsel leaves out nobody."
            )
        self.remarks += [
            "\n  ".join(
                [
                    f"Before you publish {name}.pdf:" if name not in (CATEGORIES, ASSESSMENT) else f"On {name}:",
                    *map(str, message),
                ]
            )
            for name, message in made.warnings.items()
            if message
        ]

    def add_tables(self) -> None:
        """Add the CSV files that apply to this shape of table."""
        analysis, asked = self.analysis, self.analysis.request.output_options
        tables = {}
        if analysis.report_section_applies(Section.GROUPS):
            tables["groups.csv"] = Dataset(groups_frame(analysis.group_searches()))
        if analysis.report_section_applies(Section.PEOPLE):
            tables["scores.csv"] = Dataset(scores_frame(analysis.study, analysis.individual_scores()))
        tables["findings.csv"] = Dataset(analysis.findings().cells)
        if asked.owbpa_list:
            analysis.check_report_section_applies(Section.PEOPLE)
            tables[f"{OWBPA_LIST}.csv"] = Dataset(
                layoffs_by_job_title_and_age(analysis.study_of_whole_audit.population, asked.job_title)
            )
        if analysis.report_section_applies(Section.CUTOFFS) and (cutoffs := analysis.cutoffs()):
            tables["cutoffs.csv"] = Dataset(cutoffs.table)
        if analysis.report_section_applies(Section.REPAIR):
            tables |= self._tables_of_repair()
            self.files[DATA_SHEET] = data_sheet_pdf(analysis)
        self.files |= {
            name: iter_csv_blocks(table, escape_formulas=not asked.keep_formulas) for name, table in tables.items()
        }

    def _tables_of_repair(self) -> dict[str, Dataset]:
        analysis, repaired = self.analysis, self.analysis.repair()
        tables = {
            "repaired.csv": repaired.dataset,
            "changes.csv": Dataset(changes_frame(analysis.study_of_whole_audit, repaired)),
        }
        if not analysis.request.output_options.keep_formulas and len(formulas := formula_cells(repaired.dataset)):
            tables["neutralised.csv"] = Dataset(formulas)
            cells = say_singular_or_plural("{count} cell", "{count} cells", len(formulas))
            self.remarks.append(
                f"In repaired.csv, {cells} that a spreadsheet would run as a formula got a leading apostrophe. "
                "neutralised.csv lists them; --keep-formulas leaves them untouched."
            )
        if repaired.cost_details and len(repaired.cost_details.to_check):
            tables["to-check.csv"] = Dataset(repaired.cost_details.to_check)
        if repaired.cost_details and len(repaired.cost_details.back_pay.by_row):
            tables["back-pay.csv"] = Dataset(repaired.cost_details.back_pay.by_row)
        return tables

    def add_audit_record_files(self, saved_request: AuditRequest, notes: Notes, file: str | None) -> None:
        """Add the files that record the audit.

        `file` is the source's path from the folder, or None for a table in memory.
        """
        analysis = self.analysis
        self.files |= {
            "summary.json": summary_json(analysis),
            PERSONAL_WORKBOOK: personal_workbook(analysis),
            "settings.json": saved_request.to_json(analysis.table_columns.dataset.digest).encode(),
        }
        if analysis.report_section_applies(Section.EXPERT):
            self.files["reproduce.py"] = reproduction_script_text(analysis, file)
            if prepared := table_for_reproduction_script(analysis.study, has_file=file is not None):
                self.files[PREPARED_TABLE_FILE] = prepared
        if any(notes.people.values()) and analysis.report_section_applies(Section.PEOPLE):
            self.files["cases.xlsx"] = people_to_review_workbook(analysis, notes)


def write_results(
    folder: ResultsFolder, analysis: Analysis, saved_request: AuditRequest, notes: Notes, file: str | None
) -> WrittenFiles:
    """Write every file of an audit, or none of them. `saved_request` goes into the settings file.

    `file` is the source table's path from the folder, or None for a table that is only in memory.
    """
    contents = _FolderContents(analysis)
    contents.add_documents_for_outside_readers(notes)
    contents.add_tables()
    contents.add_audit_record_files(saved_request, notes, file)
    long_tasks.release_memory_if_table_is_huge()
    remarks = contents.remarks
    if stale := folder.replace_files(contents.files):
        remarks.append(f"{join_with_and(stale)}: from an earlier run, and left in place as it was changed since.")
    safe = join_with_and(name for name in contents.files if name in FILES)
    if analysis.request.output_options.for_counsel:
        remarks.append(f"For counsel only: {ARCHIVE}, which holds {safe}. Nothing is withheld from any file.")
    else:
        remarks.append(f"To hand in: {ARCHIVE}, which holds {safe}. The others withhold nothing, and some list people.")
    return WrittenFiles([folder.path / name for name in contents.files], remarks)

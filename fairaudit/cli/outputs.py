"""The files that `fairaudit run` writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fairaudit.core.disk import Content
from fairaudit.core.errors import counted
from fairaudit.engine.result import AuditResult
from fairaudit.methods.statutory.local_law import BiasAudit
from fairaudit.methods.statutory.pay_laws import PayFigures
from fairaudit.report.cases import case_lists, working_workbook
from fairaudit.report.document import report
from fairaudit.report.parts.local_law import local_law_document, local_law_warnings
from fairaudit.report.parts.pay_laws import pay_document, pay_warnings
from fairaudit.report.parts.people import scores_frame
from fairaudit.report.render.html import html_bytes
from fairaudit.report.render.pdf import pdf, unprintable_sentence
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.report.script import PREPARED, prepared_table, script
from fairaudit.report.summary import groups_frame, summary_json
from fairaudit.spec.handover import Law, Notes
from fairaudit.spec.request import Output, Request
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.write import csv_blocks, formula_cells

TO_HAND_IN = ("report.pdf", "report.html", "tables.xlsx")
NAMES = (  # all that a run may write, and so replaces
    *TO_HAND_IN,
    *("groups.csv", "scores.csv", "repaired.csv", "changes.csv", "neutralised.csv", "summary.json", "report.xlsx"),
    "cutoffs.csv",
    *("settings.json", "reproduce.py", PREPARED, "cases.xlsx", "local-law-144.pdf", "local-law-144.html"),
    *(f"pay-gap-{law.lower()}.{ending}" for law in Law for ending in ("pdf", "xlsx")),
)


@dataclass
class Outputs:
    files: dict[str, Content] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def add_tables(self, result: AuditResult, keep_formulas: bool) -> None:
        assert result.repair is not None
        repaired = result.repair.repaired
        tables = {
            "groups.csv": Dataset(groups_frame(result.searches)),
            "scores.csv": Dataset(scores_frame(result.study, result.people)),
            "repaired.csv": repaired.dataset,
            "changes.csv": Dataset(repaired.changes),
        }
        if result.further.cutoffs:
            tables["cutoffs.csv"] = Dataset(result.further.cutoffs.table)
        if not keep_formulas and len(formulas := formula_cells(repaired.dataset)):
            tables["neutralised.csv"] = Dataset(formulas)
            self.remarks.append(
                f"In repaired.csv, {counted(len(formulas), 'cell')} that a spreadsheet would run as a formula got a "
                "leading apostrophe. neutralised.csv lists them; --keep-formulas leaves them untouched."
            )
        self.files |= {name: csv_blocks(table, neutralise=not keep_formulas) for name, table in tables.items()}

    def add_records(self, result: AuditResult, request: Request, notes: Notes, file: str) -> None:
        """`file` is the source's path from the folder of results."""
        self.files |= {
            "summary.json": summary_json(result),
            "report.xlsx": working_workbook(result),
            "settings.json": replace(request, question=result.study.question).to_json().encode(),
            "reproduce.py": script(result, file),
        }
        if prepared := prepared_table(result.study):
            self.files[PREPARED] = prepared
        if any(notes.people.values()):
            self.files["cases.xlsx"] = case_lists(result, notes)

    def add_report(self, result: AuditResult, output: Output, notes: Notes, with_repair: bool) -> None:
        document = report(result, output, notes, with_repair)
        printed = pdf(document, output.paper)
        contents = (printed.content, html_bytes(document), workbook_bytes(document, output.paper))
        self.files |= dict(zip(TO_HAND_IN, contents, strict=True))
        self.remarks += [unprintable_sentence(printed)] if printed.unprintable else []

    def add_local_law(self, audit: BiasAudit, output: Output) -> None:
        document = local_law_document(audit, output, output)
        self.files["local-law-144.pdf"] = pdf(document, output.paper).content
        self.files["local-law-144.html"] = html_bytes(document)
        if warnings := local_law_warnings(audit, output, output):
            self.remarks.append("\n  ".join(["Before you publish the Local Law 144 summary:", *warnings]))

    def add_pay_reports(self, reports: Sequence[PayFigures], output: Output) -> None:
        for figures in reports:
            document, name = pay_document(figures, output, output), f"pay-gap-{figures.law.lower()}"
            self.files[f"{name}.pdf"] = pdf(document, output.paper).content
            self.files[f"{name}.xlsx"] = workbook_bytes(document, output.paper)
            if warnings := pay_warnings(figures, output, output):
                self.remarks.append("\n  ".join([f"Before you publish {name}.pdf:", *warnings]))

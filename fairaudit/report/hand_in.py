"""All that one audit hands in: the report and any statutory tables, protected together."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from fairaudit.core.memo import Memo, kept
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.statutory.local_law import bias_audit
from fairaudit.methods.statutory.pay_laws import pay_figures
from fairaudit.report.blocks import Document
from fairaudit.report.brief import appendix, short_report
from fairaudit.report.contents import report_of
from fairaudit.report.rare_values import Vocabulary
from fairaudit.report.render.html import html_bytes
from fairaudit.report.render.pdf import Pdf, pdf
from fairaudit.report.render.word import word_bytes
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.report.statutory.local_law import local_law_document, local_law_warnings
from fairaudit.report.statutory.pay_laws import pay_document, pay_warnings
from fairaudit.report.withholding import for_outsiders
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.handover import Law, Paper

PERSONAL_WORKBOOK = "personal-data-do-not-share.xlsx"  # has all that is withheld here
REPORT, LOCAL_LAW, ARCHIVE = "report", "local-law-144", "hand-in.zip"
APPENDIX, WHOLE = "appendix", "whole"  # the report is short; the whole is it and its appendix together
PAY_REPORTS = {law: f"pay-gap-{law.lower()}" for law in Law}
FILES = {  # the document in each
    **dict.fromkeys(("report.pdf", "report.docx"), REPORT),
    "appendix.pdf": APPENDIX,
    **dict.fromkeys(("report.html", "tables.xlsx"), WHOLE),
    **{f"{LOCAL_LAW}.{ending}": LOCAL_LAW for ending in ("pdf", "html")},
    **{f"{name}.{ending}": name for name in PAY_REPORTS.values() for ending in ("pdf", "xlsx")},
}


def statutory_documents(analysis: Analysis) -> Iterator[tuple[str, Document, list[str]]]:
    """Those that were asked for, with nothing withheld: each one's name, and what to know before publishing it."""
    population, asked = analysis.audited.population, analysis.request.outputs
    if asked.local_law_144:
        audit = bias_audit(population, asked, analysis.settings.omit_small)
        yield LOCAL_LAW, local_law_document(audit, asked, asked), local_law_warnings(audit, asked, asked)
    for law, entities in groupby(pay_figures(population, asked) if asked.pay_report else (), lambda one: one.law):
        figures = list(entities)
        yield PAY_REPORTS[law], pay_document(figures, asked), pay_warnings(figures[0], asked)


def _withheld_warning(smallest: int) -> str:
    return (
        f"Figures that the law asks for are withheld: alone or beside the report, they would tell of under {smallest} "
        "people. If a tiny category is the cause, name both classes so that it is in neither. "
        f"{PERSONAL_WORKBOOK} has every figure. Take advice before you publish them whole, with --smallest-cell 1."
    )


@dataclass(frozen=True, eq=False)
class HandIn:
    """Documents by name, from which small cells are withheld."""

    documents: dict[str, Document]
    warnings: dict[str, list[str]]  # for each statutory one
    paper: Paper
    memo: Memo = field(default_factory=partial(Memo, len(FILES)))

    @staticmethod
    def of(analysis: Analysis, notes: Notes) -> "HandIn":
        """The only way from an analysis to a document for outsiders."""
        asked, study, statutory = analysis.request.outputs, analysis.audited, list(statutory_documents(analysis))
        documents = {WHOLE: report_of(analysis, notes, analysis.request.sections)}
        documents |= {name: document for name, document, _ in statutory}
        warnings = {name: list(told) for name, _, told in statutory}
        if (smallest := asked.smallest_cell) > 1:
            trend = analysis.trend() if analysis.findings().places.periods else None
            periods = [one.name for one in trend or () if sum(side.people for side in one.gap.about) >= smallest]
            vocabulary = Vocabulary(study, smallest, periods)
            documents, incomplete = for_outsiders(documents, study.population.census, vocabulary, smallest)
            for name in incomplete & warnings.keys():
                warnings[name].insert(0, _withheld_warning(smallest))
        whole = documents[WHOLE]  # it is cut only now, so that its parts are protected together
        documents |= {REPORT: whole if asked.sections else short_report(whole), APPENDIX: appendix(whole)}
        return HandIn(documents, warnings, asked.paper)

    @property
    def names(self) -> list[str]:
        """Of its files."""
        return [file for file, name in FILES.items() if name in self.documents]

    @kept
    def printed(self, name: str) -> Pdf:
        """One document as a PDF."""
        return pdf(self.documents[name], self.paper)

    @kept
    def content(self, file: str) -> bytes:
        """Of one of its files."""
        document = self.documents[FILES[file]]
        if file.endswith(".pdf"):
            return self.printed(FILES[file]).content
        if file.endswith(".docx"):
            return word_bytes(document, self.paper)
        return html_bytes(document) if file.endswith(".html") else workbook_bytes(document, self.paper)

    def archive(self) -> bytes:
        """All its files in one."""
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in self.names:
                archive.writestr(file, self.content(file))
        return buffer.getvalue()

"""The documents that an audit gives to outside readers, with one privacy check across them all."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.errors import InputError
from fairaudit.core.messages import (
    MessageRenderer,
    TranslatableText,
    join_sentences,
    join_with_and,
    say,
    say_singular_or_plural,
)
from fairaudit.core.published_cells import About, RowsBehindStatistic
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.anonymised_audit import audit_without_identifiable_people
from fairaudit.engine.eu_pay_reports import pay_reports_by_legal_entity
from fairaudit.methods.statutory.local_law_144 import bias_audit
from fairaudit.methods.statutory.pay_laws import PayFigures, statutory_pay_statistics
from fairaudit.report.blocks import Document
from fairaudit.report.contents import full_report
from fairaudit.report.parts.large_pay_gaps import sentence_on_pay_gaps_of_five_percent
from fairaudit.report.quotable_values import ValuesSafeToQuote
from fairaudit.report.render.html import html_bytes
from fairaudit.report.render.pdf import Pdf, render_pdf
from fairaudit.report.render.word import word_bytes
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.report.short_report import appendix, short_report
from fairaudit.report.statutory.local_law_144 import local_law_document, local_law_warnings
from fairaudit.report.statutory.pay_assessment import assessment_document
from fairaudit.report.statutory.pay_categories import pay_by_worker_category_document
from fairaudit.report.statutory.pay_laws import pay_document, pay_warnings
from fairaudit.report.statutory.pay_letters import letters_document
from fairaudit.report.text.findings import append_stage_and_period, protected_class_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.renderer import ENGLISH, message_renderer_for_language
from fairaudit.report.withholding import redact_for_outsiders
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import PaperSize, PayReportingLaw, Section
from fairaudit.study.small_groups import SuppressedPeople

PERSONAL_WORKBOOK = "personal-data-do-not-share.xlsx"  # has all that is withheld here
REPORT, LOCAL_LAW, ARCHIVE = "report", "local-law-144", "hand-in.zip"
APPENDIX, FULL_REPORT = "appendix", "whole"  # the report is short; the whole is it and its appendix together
PAY_REPORTS = {law: f"pay-gap-{law.lower()}" for law in PayReportingLaw}
CATEGORIES, ASSESSMENT = "pay-categories-eu", "pay-assessment-eu"
EMPLOYERS_ASSESSMENT, LETTERS = "employer-only-pay-assessment.docx", "personal-pay-letters.docx"  # in no archive
# The documents that are translated. The others are for experts, or are filed in English.
_TRANSLATED = (
    REPORT,
    PAY_REPORTS[PayReportingLaw.EU],
    CATEGORIES,
    ASSESSMENT,
)
_FEWEST_IN_A_LETTER = 3  # of two, each could work out the other's pay
FILES = {  # the document in each
    **dict.fromkeys(("report.pdf", "report.docx"), REPORT),
    "appendix.pdf": APPENDIX,
    **dict.fromkeys(("report.html", "tables.xlsx"), FULL_REPORT),
    **{f"{LOCAL_LAW}.{ending}": LOCAL_LAW for ending in ("pdf", "html")},
    **{f"{name}.{ending}": name for name in (*PAY_REPORTS.values(), CATEGORIES) for ending in ("pdf", "xlsx")},
    f"{ASSESSMENT}.docx": ASSESSMENT,
}


FOR_COUNSEL = say("For counsel only. Nothing is withheld, so single people may be recognised. Do not pass it on.")
PRIVILEGED = say("Privileged and confidential. Prepared at the request of counsel.")
_NOT_EVERY_EMPLOYEE = say(
    "The law counts everybody, but these figures leave out a few, whose pay they would give away beside the report. "
    "A copy for counsel has the exact ones: use {--for-counsel}. Do not give anybody both."
)


_SEE_THE_EMPLOYERS = say(
    "Some categories or figures are withheld, as they could reveal somebody's pay. The employer's own copy of the "
    "assessment has every category from 5%. A very small category can cause a large one to be withheld too: merge it "
    "with another of equal value, if there is one."
)


class StatutoryDocument(NamedTuple):
    """A document that a law requires, with its warnings, before anything has been withheld from it."""

    name: str  # of its files
    short_name: str  # of its law
    document: Document
    warnings: list[TranslatableText]  # what to know before publishing it


def _employee_count_phrase(figures: Sequence[PayFigures], law: PayReportingLaw) -> int:
    return sum(sum(one.women_and_men_counts) for one in figures if one.law == law)


def statutory_documents(analysis: Analysis, full_analysis: Analysis | None = None) -> Iterator[StatutoryDocument]:
    """Yield the statutory documents that were asked for.

    If the `analysis` leaves out a few people, `full_analysis` is the audit with everybody, which gives their number.
    """
    if analysis.request.output_options.local_law_144 or analysis.request.output_options.pay_report:
        analysis.check_report_section_applies(Section.GAPS)
    population = analysis.study_of_whole_audit.population
    asked = analysis.request.output_options
    omit_small = analysis.settings.omit_small
    if asked.local_law_144:
        audit = bias_audit(population, asked, omit_small)
        everyone = (
            bias_audit(full_analysis.study_of_whole_audit.population, asked, omit_small)
            if full_analysis and analysis.suppressed_people
            else audit
        )
        document = local_law_document(audit, everyone, asked)
        yield StatutoryDocument(LOCAL_LAW, "LL144", document, local_law_warnings(audit, asked))
    for law, entities in groupby(
        statutory_pay_statistics(population, asked) if asked.pay_report else (), lambda one: one.law
    ):
        figures = list(entities)
        warnings = pay_warnings(figures[0], asked)
        if (
            full_analysis
            and analysis.suppressed_people
            and _employee_count_phrase(figures, law)
            < _employee_count_phrase(
                statutory_pay_statistics(full_analysis.study_of_whole_audit.population, asked), law
            )
        ):
            warnings.insert(0, _NOT_EVERY_EMPLOYEE)
        yield StatutoryDocument(PAY_REPORTS[law], law, pay_document(figures, asked), warnings)
    if duties := pay_reports_by_legal_entity(analysis):
        yield StatutoryDocument(
            CATEGORIES,
            PayReportingLaw.EU,
            pay_by_worker_category_document(duties, asked),
            _worker_category_warnings(full_analysis or analysis),
        )
        fewest = asked.smallest_cell if asked.withholds_small_groups else 1
        yield StatutoryDocument(ASSESSMENT, "Art. 10", assessment_document(duties, asked, fewest), [])


def _worker_category_warnings(full_analysis: Analysis) -> list[TranslatableText]:
    """Return the warnings that the employer needs about the worker categories, whatever other readers may see."""
    duty, asked = pay_reports_by_legal_entity(full_analysis)[0], full_analysis.request.output_options
    warnings = [sentence_on_pay_gaps_of_five_percent(pay_reports_by_legal_entity(full_analysis), asked)]
    if duty.pay_time_basis.are_hours_assumed:
        warnings.append(say("A full-time year is taken to have 2,080 paid hours. Give yours with {--yearly-hours}."))
    if duty.pay_time_basis.pay_periods.pay_seems_too_low_to_be_yearly:
        warnings.append(say("The pay looks low for a year. Say what it is for with {--pay-period}."))
    return warnings


def joint_pay_assessment_for_employer(full_analysis: Analysis) -> bytes:
    """Return the employer's Word file, with a sheet for every category whose pay gap is 5% or more, however small it
    is.
    """
    asked = full_analysis.request.output_options
    legend = say("For the employer only. Nothing is withheld, so single people's pay may be recognised.")
    document = assessment_document(pay_reports_by_legal_entity(full_analysis), asked, min_count=1)
    return word_bytes(
        replace(document, text_on_every_page=legend, voice=message_renderer_for_language(asked.language)), asked.paper
    )


def pay_letters(full_analysis: Analysis, notes: Notes) -> Document:
    """Return the letters that tell each worker their pay and their category's averages.

    Averages of few people are withheld.
    """
    asked = full_analysis.request.output_options
    if not pay_reports_by_legal_entity(full_analysis):
        raise InputError(
            say("The letters need the EU's figures, and the categories of workers: name them with {--worker-category}.")
        )
    smallest = max(asked.smallest_cell, _FEWEST_IN_A_LETTER)
    made = ClientDocuments.from_analysis(full_analysis.with_options(for_counsel=False, smallest_cell=smallest), notes)
    document = letters_document(
        pay_reports_by_legal_entity(full_analysis),
        pay_reports_by_legal_entity(made.analysis),
        made.published_cells.issuperset,
        asked,
    )
    return replace(document, voice=message_renderer_for_language(asked.language))


def notice_of_people_left_out_for_privacy(suppressed: SuppressedPeople) -> TranslatableText:
    """Return the sentences that open a document from which a few people were left out for privacy."""
    message = say_singular_or_plural(
        "{count} person is left out of every figure here. Otherwise their own outcome could be worked out.",
        "{count} people are left out of every figure here. Otherwise single people's outcomes could be worked out.",
        suppressed.head_count,
    )
    understated = say(
        "Among them is the only person of some category to reach a stage. "
        "That category's rates are too low by that one person, and a rate of 0% may not be true of the whole table."
    )
    return join_sentences(message, understated if suppressed.includes_sole_person_at_stage else None)


def _warning_about_withheld_figures(min_cell_size: int) -> TranslatableText:
    return say(
        "Figures that the law asks for are withheld, as they would tell of under {smallest} people. "
        "A copy for counsel has them all: use {--for-counsel}. Take advice before you publish them whole.",
        smallest=min_cell_size,
    )


def _statistics_with_publication_priority(analysis: Analysis) -> list[About]:
    """Return the sets of people whose figures disclosure control should try hardest to publish: the main gaps and
    rates.
    """
    conclusion = analysis.conclusion()
    levels = (
        level for duty in pay_reports_by_legal_entity(analysis) for sexes in duty.pay_levels.values() for level in sexes
    )
    equation = (
        [conclusion.main_comparison_detail.overview.people_disclosed_by_gap_alone]
        if conclusion.main_comparison_detail
        else []
    )
    return [
        *equation,
        *(one.gap.about for one in conclusion.all_test_results.whole_table_results),
        *(one.about for one in conclusion.raw_rates),
        *(level.total_pay.about for level in sorted(levels, key=lambda level: -level.head_count)),
    ]


@dataclass(frozen=True, eq=False)
class ClientDocuments:
    """The documents of one audit for outside readers, by name, with every figure withheld that could expose
    a person.
    """

    analysis: Analysis  # that they tell of, which may be without a few people
    documents: dict[str, Document]
    warnings: dict[str, list[TranslatableText]]  # for each statutory one
    paper_size: PaperSize
    published_cells: set[RowsBehindStatistic]  # the people of whom figures could be given, where any are withheld
    memo: ResultCache = field(default_factory=partial(ResultCache, len(FILES)))

    @staticmethod
    def from_analysis(full_analysis: Analysis, notes: Notes, voice: MessageRenderer | None = None) -> "ClientDocuments":
        """Return an analysis's documents with disclosure control applied.

        Every document for outside readers must come from here. A `voice` overrides the language of them all.
        """
        analysis, asked = audit_without_identifiable_people(full_analysis), full_analysis.request.output_options
        statutory = list(statutory_documents(analysis, full_analysis))
        documents = {one.name: one.document for one in statutory}
        documents[FULL_REPORT] = full_report(analysis, notes, analysis.request.sections)
        warnings = {one.name: one.warnings for one in statutory}
        shown = set[RowsBehindStatistic]()
        if asked.withholds_small_groups:
            study, smallest = analysis.study_of_whole_audit, asked.smallest_cell
            vocabulary = ValuesSafeToQuote(study, analysis.findings().unit_period_lookup, smallest)
            people_index = study.population.people_index
            documents, incomplete, shown = redact_for_outsiders(
                documents, _statistics_with_publication_priority(analysis), people_index, vocabulary, smallest
            )
            for name in incomplete & warnings.keys():
                warnings[name].insert(
                    0,
                    _SEE_THE_EMPLOYERS
                    if name in (CATEGORIES, ASSESSMENT)
                    else _warning_about_withheld_figures(smallest),
                )
        legend = FOR_COUNSEL if asked.for_counsel else None
        preface = (
            notice_of_people_left_out_for_privacy(analysis.suppressed_people) if analysis.suppressed_people else None
        )
        documents = {
            name: replace(one, text_on_every_page=legend, preface_text=preface) for name, one in documents.items()
        }
        if asked.privileged:  # a statutory document is made to be published
            documents[FULL_REPORT] = replace(
                documents[FULL_REPORT], text_on_every_page=join_sentences(PRIVILEGED, legend)
            )
        report = documents[FULL_REPORT]  # it is cut only now, so that its parts are protected together
        documents |= {REPORT: short_report(report), APPENDIX: appendix(report)}
        for name, document in documents.items():
            own = message_renderer_for_language(asked.language) if name in _TRANSLATED else ENGLISH
            documents[name] = replace(document, voice=voice or own)
        return ClientDocuments(analysis, documents, warnings, asked.paper, shown)

    def sentences_on_findings_changed_by_privacy(self, full_analysis: Analysis) -> list[TranslatableText]:
        """Return sentences on the findings that appear or vanish because these documents leave out a few people."""
        names = DisplayNames(full_analysis.study_of_whole_audit)
        ours = full_analysis.findings()
        theirs = self.analysis.findings()
        lost, new = (
            join_with_and(
                append_stage_and_period(protected_class_name(names, one), one)
                for one in some
                if one.comparison not in {x.comparison for x in others}
            )
            for some, others in ((ours, theirs), (theirs, ours))
        )
        message = [say("Without them, there is no finding about {who}.", who=lost)] if lost else []
        return [*message, say("Without them, there is a finding about {who}.", who=new)] if new else list(message)

    @property
    def file_names(self) -> list[str]:
        """The names of the files that can be made from these documents."""
        return [file for file, name in FILES.items() if name in self.documents]

    @memoised
    def as_pdf(self, name: str) -> Pdf:
        """Return the document called `name` as a PDF."""
        return render_pdf(self.documents[name], self.paper_size)

    @memoised
    def file_bytes(self, file: str) -> bytes:
        """Return the bytes of one file, in the format that its extension names."""
        document = self.documents[FILES[file]]
        if file.endswith(".pdf"):
            return self.as_pdf(FILES[file]).content
        if file.endswith(".docx"):
            return word_bytes(document, self.paper_size)
        return html_bytes(document) if file.endswith(".html") else workbook_bytes(document, self.paper_size)

    def zip_archive(self) -> bytes:
        """Return a zip archive of all the files."""
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in self.file_names:
                archive.writestr(file, self.file_bytes(file))
        return buffer.getvalue()

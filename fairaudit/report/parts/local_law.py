"""The summary that Local Law 144 has employers publish (6 RCNY § 5-303), and what to know before publishing it."""

import datetime

import pandas as pd

from fairaudit.core.errors import counted, quoted
from fairaudit.core.folding import fold
from fairaudit.core.notes import Code
from fairaudit.methods.raw.rates import SMALL
from fairaudit.methods.statutory.local_law import BiasAudit, Categories
from fairaudit.propose.doubts import data_doubts
from fairaudit.report.blocks import Block, Document, Formats, Table, Text
from fairaudit.report.parts.context import concern_message
from fairaudit.report.text.notes import worded
from fairaudit.report.text.words import favourable_means, listed, names, or_else, people, percent, ratio
from fairaudit.spec.handover import Handover, Publication
from fairaudit.spec.question import MEDIAN
from fairaudit.study.prepare import prepare
from fairaudit.tables import hints

_TITLES = ("Sex categories", "Race or ethnicity categories", "Intersectional categories")
_UNKNOWN = ("sex", "race or ethnicity", "sex, race or ethnicity")
_NOT_STATED = "Not stated"


def _table(title: str, categories: Categories, scoring: bool) -> Table:
    count, rate = ("Above the median", "Scoring rate") if scoring else ("Selected", "Selection rate")
    rows = [(one.label, one.people, one.selected, one.selected / one.people, one.ratio) for one in categories.lines]
    omitted = any(line.omitted for line in categories.lines)
    formats: Formats = {rate: percent, "Impact ratio": or_else(ratio, "excluded" if omitted else "undefined")}
    return Table(title, pd.DataFrame(rows, columns=["Category", "Applicants", count, rate, "Impact ratio"]), formats)


def _category_blocks(title: str, unknown: str, categories: Categories, scoring: bool, why: str) -> list[Block]:
    sentences = [f"Assessed, but not in this table because their {unknown} is unknown: {people(categories.unknown)}."]
    if omitted := [line.label for line in categories.lines if line.omitted]:
        sentences.append(
            f"Excluded from the impact ratios, as under 2% of the data: {names(omitted)}. "
            f"The auditor's justification: {why or _NOT_STATED.lower()}"
        )
    return [_table(title, categories, scoring), *(Text(sentence, small=True) for sentence in sentences)]


def _data(audit: BiasAudit) -> str:
    population = audit.population
    sex, race = population.question.sensitive
    sentences = [
        f"The figures are of {people(population.counts[population.decided].sum())}, "
        f"by the columns {names([sex, race])}.",
        f"{'Scoring above the median' if audit.scoring else 'Selected'} means {favourable_means(population)}.",
    ]
    apart = {why: count for why, count in population.left_out.items() if why.code != Code.UNKNOWN_CATEGORY}
    if apart:
        sentences.append(f"Not counted: {'; '.join(f'{worded(why)} ({count:,})' for why, count in apart.items())}.")
    if where := population.question.where:
        sentences.append(f"Only rows with {listed(f'{c} {names(values)}' for c, values in where.items())} are counted.")
    return " ".join(sentences)


def local_law_document(audit: BiasAudit, publication: Publication, handover: Handover) -> Document:
    """It withholds nothing, as the rule asks for every category's figures."""
    facts = {
        "Date of the bias audit": publication.audit_date or datetime.date.today().isoformat(),
        "Independent auditor": handover.auditor,
        "Tool": publication.tool,
        "Distribution date of the tool": publication.tool_date,
        "Source and explanation of the data": publication.data_source,
    }
    frame = pd.DataFrame([(item, said or _NOT_STATED) for item, said in facts.items()], columns=["Item", "Statement"])
    rate = "scoring" if audit.scoring else "selection"
    meaning = f"An impact ratio is a category's {rate} rate divided by the highest {rate} rate in its table."
    sections: dict[str, list[Block]] = {"The audit": [Table("The audit", frame), Text(_data(audit)), Text(meaning)]}
    for title, unknown, categories in zip(_TITLES, _UNKNOWN, audit.tables, strict=True):
        sections[title] = _category_blocks(title, unknown, categories, audit.scoring, publication.why_omitted)
    return Document("Summary of the results of a bias audit", ["New York City Local Law 144 of 2021"], sections)


def _unstated(audit: BiasAudit, publication: Publication, handover: Handover) -> list[str]:
    needed = {
        "the source of the data": publication.data_source,
        "the tool's distribution date": publication.tool_date,
        "the auditor": handover.auditor,
    }
    if any(line.omitted for table in audit.tables for line in table.lines):
        needed["why categories are excluded"] = publication.why_omitted
    missing = [what for what, said in needed.items() if not said]
    return [f"It does not yet state {listed(missing, 'or')}."] if missing else []


def local_law_warnings(audit: BiasAudit, publication: Publication, handover: Handover) -> list[str]:
    question, warnings = audit.population.question, _unstated(audit, publication, handover)
    lines = [line for table in audit.tables for line in table.lines]
    if few := [line.label for line in lines if line.people < handover.smallest_cell]:
        warnings.append(
            f"The rule asks for every category, so it shows how {counted(len(few), 'category', 'categories')} of under "
            f"{people(handover.smallest_cell)} fared: {quoted(few)}. They could be recognised. Take advice first."
        )
    if lucky := [line.label for line in lines if line.ratio == 1 and line.people < SMALL]:
        warnings.append(
            f"The highest rate, which sets the ratios, is of under {SMALL} people: {quoted(lucky)}. "
            "Categories under 2% can be excluded with --omit-small."
        )
    if not any(hints.HISPANIC.search(fold(line.label)) for line in audit.tables[1].lines):
        warnings.append(
            f"“{question.sensitive[1]}” has no category for Hispanic or Latino people. The rule's categories are those "
            "of the EEO-1 report: if ethnicity is a column of its own, apply the US rule first."
        )
    if question.cutoff is not None and not audit.scoring:
        advice = "above the median" if question.cutoff == MEDIAN else "above the cut-off “median”"
        warnings.append(f"These are selection rates. For a tool that only scores, the rule counts those {advice}.")
    return warnings + [concern_message(doubt) for doubt in data_doubts(prepare(audit.population))]

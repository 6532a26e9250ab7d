"""The summary that Local Law 144 has employers publish (6 RCNY § 5-303), and what to know before publishing it."""

import datetime

import pandas as pd

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import quoted
from fairaudit.core.folding import fold
from fairaudit.core.notes import Code
from fairaudit.methods.raw.rates import SMALL
from fairaudit.methods.statutory.local_law import BiasAudit, Categories
from fairaudit.propose.doubts import suspicions
from fairaudit.report.blocks import Block, Document, Formats, OwnWords, Table, Text, footnote
from fairaudit.report.parts.context import concern_message
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import or_else, percent, ratio
from fairaudit.report.text.words import favourable_means, head_counts, listed, names, people
from fairaudit.spec.handover import Handover, Publication
from fairaudit.spec.question import MEDIAN
from fairaudit.study.prepare import prepare
from fairaudit.tables import hints

_TITLES = ("Sex categories", "Race or ethnicity categories", "Intersectional categories")
_UNKNOWN = ("sex", "race or ethnicity", "sex, race or ethnicity")
_NOT_STATED = "Not stated"


def _table(title: str, categories: Categories, scoring: bool) -> Table:
    count, rate = ("Above the median", "Scoring rate") if scoring else ("Selected", "Selection rate")
    rows = [
        {"Category": one.label}
        | head_counts(one.about[0], one.people, ("Applicants", "Applications"))
        | {count: one.selected, rate: one.selected / one.people, "Impact ratio": one.ratio}
        for one in categories.lines
    ]
    best = next((one.about for one in categories.lines if one.ratio == 1), NOBODY)
    omitted = any(line.omitted for line in categories.lines)
    formats: Formats = {rate: percent, "Impact ratio": or_else(ratio, "excluded" if omitted else "undefined")}
    lines = [one.about for one in categories.lines]
    return Table(title, pd.DataFrame(rows), formats, lines=lines, also={("Impact ratio",): [best] * len(rows)})


def _category_blocks(title: str, unknown: str, categories: Categories, scoring: bool, why: str) -> list[Block]:
    apart = f"Assessed, but not in this table because their {unknown} is unknown: {people(categories.unknown)}."
    notes = [footnote(apart, head_count(categories.unknown))]
    if omitted := [line.label for line in categories.lines if line.omitted]:
        notes.append(footnote(f"Excluded from the impact ratios, as under 2% of the data: {names(omitted)}."))
        notes.append(footnote(OwnWords(f"The auditor's justification: {why or _NOT_STATED.lower()}")))
    return [_table(title, categories, scoring), *notes]


def _data(audit: BiasAudit) -> list[Text]:
    population = audit.population
    sex, race = population.question.sensitive
    sentences = [
        f"The figures are of {people(population.counts[population.decided].sum())}, "
        f"by the columns {names([sex, race])}.",
        f"{'Scoring above the median' if audit.scoring else 'Selected'} means {favourable_means(population)}.",
    ]
    apart = {why: count for why, count in population.left_out.items() if why.code != Code.UNKNOWN_CATEGORY}
    if where := population.question.where:
        sentences.append(f"Only rows with {listed(f'{c} {names(values)}' for c, values in where.items())} are counted.")
    not_counted = (Text(f"Not counted: {worded(why)} ({n:,}).", head_count(n)) for why, n in apart.items())
    return [Text(" ".join(sentences), NOBODY), *not_counted]


def local_law_document(audit: BiasAudit, publication: Publication, handover: Handover) -> Document:
    """The three tables, with the statements that the rule asks for."""
    facts = {
        "Date of the bias audit": publication.audit_date or datetime.date.today().isoformat(),
        "Independent auditor": handover.auditor,
        "Tool": publication.tool,
        "Distribution date of the tool": publication.tool_date,
        "Source and explanation of the data": publication.data_source,
    }
    rows = [(item, OwnWords(said or _NOT_STATED)) for item, said in facts.items()]
    table = Table("The audit", pd.DataFrame(rows, columns=["Item", "Statement"], dtype=object), about=NOBODY)
    rate = "scoring" if audit.scoring else "selection"
    meaning = f"An impact ratio is a category's {rate} rate divided by the highest {rate} rate in its table."
    sections: dict[str, list[Block]] = {"The audit": [table, *_data(audit), Text(meaning, NOBODY)]}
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
    return warnings + [concern_message(doubt) for doubt in suspicions(prepare(audit.population))]

"""What was asked of which file, with which settings, and what the answers cannot show."""

from typing import Any

import pandas as pd

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import counted, in_quotes, quoted
from fairaudit.core.notes import Code, Note
from fairaudit.core.version import VERSION
from fairaudit.engine.analysis import Analysis
from fairaudit.models.learners import MOST_TRAINING_ROWS
from fairaudit.report.blocks import Block, Heading, Table, Text
from fairaudit.report.part import Part
from fairaudit.report.parts.account import account_blocks
from fairaudit.report.parts.context import doubt_blocks
from fairaudit.report.parts.groups import GROUPS_METHOD
from fairaudit.report.parts.overview import GAP_METHOD
from fairaudit.report.parts.people import SCORES_METHOD
from fairaudit.report.text.mends import steps
from fairaudit.report.text.notes import worded, worded_reasons
from fairaudit.report.text.words import amount_means, favourable_means, listed, names, who
from fairaudit.spec.handover import Section
from fairaudit.spec.plan import Method, Plan
from fairaudit.spec.question import STEPS, Question
from fairaudit.study.prepare import Study
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.delimited import SEPARATORS
from fairaudit.tables.source import FileKind

_LIMITS = (
    "A gap is a pattern in these records. It does not prove intent, and no gap does not prove fairness.",
    "Something lawful that the table does not record may explain a gap. Context that is itself biased may hide one.",
    "Rows are taken to be decided independently, unless the notes on the data say that some belong together.",
    "A threshold such as four fifths or 5% only says when to look closer. This report is not legal advice.",
)
_ENCODINGS = {"utf_8": "UTF-8", "utf_8_sig": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def how_read(dataset: Dataset) -> str:
    table, source = dataset.table, dataset.source
    parts = [f"sheet “{source.sheet}”"] if source.sheet else []
    if source.kind == FileKind.CSV:
        parts.append(f"{SEPARATORS.get(source.separator, source.separator)}-separated")
        parts.append(_ENCODINGS.get(source.encoding, source.encoding))
    if source.kind in (FileKind.CSV, FileKind.EXCEL):
        parts.append(f"header in row {source.header_row}" if source.header_row else "no header")
        if source.decimal == ",":
            parts.append("decimal comma")
    size = f"{counted(len(table), 'row')} and {counted(table.shape[1], 'column')}"
    return size if source.kind == FileKind.NONE else f"{size}, read as {', '.join([source.kind, *parts])}"


def left_out(study: Study, every_trait: bool = False) -> dict[str, int]:
    """People, by reason. Where `every_trait` is audited, an unknown one keeps a person out of that comparison alone."""
    apart = study.population.left_out.items()
    return {worded(why): people for why, people in apart if not (every_trait and why.code == Code.UNKNOWN_CATEGORY)}


def left_out_table(study: Study, every_trait: bool) -> Table:
    """Every row is accounted for."""
    apart = left_out(study, every_trait)
    compared = study.size + sum(study.population.left_out.values()) - sum(apart.values())
    rows = [("Compared", compared), *((f"Left out: {why}", n) for why, n in apart.items())]
    heading = "People" if study.population.person is None else "Rows"
    return Table.of("Rows", [heading, "Number"], rows, lines=[head_count(number) for _, number in rows])


def exclusions(reasons: dict[str, Note]) -> list[tuple[list[str], str]]:
    """Line by line, the columns and why they are not context. Many with one reason share a line."""
    names_by_reason: dict[str, list[str]] = {}
    for name, why in worded_reasons(reasons).items():
        names_by_reason.setdefault(why, []).append(name)
    return [
        (line, why)
        for why, columns in names_by_reason.items()
        for line in ([[name] for name in columns] if len(columns) <= 5 else [columns])
    ]


def excluded_table(reasons: dict[str, Note]) -> Table:
    rows = [(line[0] if len(line) == 1 else quoted(line, 5), why) for line, why in exclusions(reasons)]
    return Table.of("Columns left out", ["Not in the context", "Why"], rows, about=NOBODY)


def bins_table(study: Study) -> Table:
    rows = [(variable.name, "; ".join(map(in_quotes, variable.labels))) for variable in study.context if variable.edges]
    return Table.of("Bins", ["Variable", "Bins for groups and matching"], rows, about=NOBODY)


def all_notes(study: Study, discreet: bool = False) -> list[str]:
    """What was assumed in reading the file and preparing the question."""
    notes = (*study.columns.dataset.source.notes, *study.notes)
    blanks = [dict(note.values) for note in notes if note.code == Code.READ_AS_BLANK]
    if len(blanks) > 2:  # one for them all
        values = dict.fromkeys(value for told in blanks for value in told["values"])
        together = Code.READ_AS_BLANK_IN(columns=[told["column"] for told in blanks], values=values)
        notes = (*(note for note in notes if note.code != Code.READ_AS_BLANK), together)
    return [worded(note, discreet) for note in notes]


def assumptions(study: Study, discreet: bool = False) -> list[str]:
    notes = all_notes(study, discreet)
    if len(study) > 2 * MOST_TRAINING_ROWS:
        notes.append(f"The models learn from samples of up to {MOST_TRAINING_ROWS:,} rows; the gaps are from all rows.")
    return notes


def mends(study: Study) -> list[str]:
    """A sentence for each that was made."""
    return [step.sentence for step in steps({name: getattr(study.question, name) for name in STEPS})]


def _data_blocks(analysis: Analysis, study: Study) -> list[Block]:
    made = mends(study)
    dataset = study.columns.dataset
    name = dataset.source.name or "(not from a file)"
    facts = {"File": name, "SHA-256": dataset.source.sha256, "Contents": how_read(dataset)}
    return [
        *doubt_blocks(analysis.doubts()),
        *account_blocks(study),
        Table.of("File", ["Item", "Value"], [fact for fact in facts.items() if fact[1]], about=NOBODY),
        left_out_table(study, not analysis.comparisons.names_classes),
        *([excluded_table(study.recipe.excluded)] if study.recipe.excluded else []),
        *(Text(note, NOBODY) for note in assumptions(study, discreet=True)),
        *(Text(worded(note, discreet=True), NOBODY) for note in analysis.checked().assumed),
        *([Table("Mends", pd.DataFrame({"Mends, as the auditor chose them": made}), about=NOBODY)] if made else []),
    ]


def _plan_in_words(plan: Plan, question: Question) -> str:
    if plan.method != Method.RELABEL:
        return plan.method
    amounts = [f"{name} {value}" for name in ("threshold", "share") if (value := getattr(plan, name)) is not None]
    parts = [plan.method, f"by {plan.score}", *(amounts or ["just enough"])]
    if question.better:
        parts = ["raises", "just enough" if plan.budget is None else f"within a budget of {plan.budget:,.12g}"]
    return ", ".join([*parts, "inside flagged groups"] if plan.groups_only else parts)


def _method_blocks(analysis: Analysis, study: Study) -> list[Block]:
    settings, request = analysis.settings, analysis.request
    plan = request.plan if Section.REPAIR in request.sections else None
    question, population = study.question, study.population
    facts = {
        "Favourable outcome": not question.better and favourable_means(population),
        "Amount": question.better and f"{amount_means(population)}; {question.better} is better; in {question.scale}",
        "Stages": population.progress and " → ".join(population.progress.names),
        "Known only from a stage": listed(f"{name} (“{stage}”)" for name, stage in question.known_from.items()),
        "Outcomes left out": names(question.leave_out),
        "Blank outcomes": "unfavourable" if question.blank_unfavourable else None,
        "Protected class": who(population.protected_class),
        "Reference class": who(population.reference_class),
        "Read as unknown": names(question.unknown),
        "Context": listed(question.context or ()) or "none",
        "Filter": listed(f"{column} {names(values, 'or')}" for column, values in question.where.items()),
        "True outcome": question.truth and f"{question.truth} {names(question.truth_favourable, 'or')}",
        "Count column": question.count,
        "Rows belong together by": population.cluster,
        "Sampling weights": question.weight,
        "Categories under 2%": not question.better
        and f"{'left out of' if settings.omit_small else 'included in'} the impact ratios",
        "Rules": f"support {settings.support:g}, confidence {settings.confidence:g}, up to {settings.depth} conditions",
        "Accepted chance of any false finding": f"{100 * settings.alpha:g}%",
        "Neighbours": str(settings.neighbours),
        "Repair": plan and _plan_in_words(plan, question),
        "Seed": str(settings.seed),
        "FairAudit version": VERSION,
    }
    table = Table.of("Settings", ["Setting", "Value"], [fact for fact in facts.items() if fact[1]], about=NOBODY)
    blocks: list[Block] = [GAP_METHOD, GROUPS_METHOD, SCORES_METHOD, Heading("Question and settings"), table]
    bins = bins_table(study)
    return [*blocks, bins] if len(bins.frame) else blocks


def _summary(study: Study) -> dict[str, Any]:
    dataset = study.columns.dataset
    return {
        "file": {"name": dataset.source.name, "sha256": dataset.source.sha256, "rows": len(dataset.table)},
        "compared": study.size,
        "left_out": left_out(study),
        "excluded": study.recipe.excluded,
        "notes": all_notes(study),
    }


DATA = Part(Section.DATA, lambda analysis: analysis.audited, _data_blocks, _summary)
METHOD = Part(Section.METHOD, lambda analysis: analysis.study, _method_blocks)
LIMITS = Part(Section.LIMITS, lambda _: _LIMITS, lambda _, limits: [Text(limit, NOBODY) for limit in limits])

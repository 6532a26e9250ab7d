"""One page for whoever will train on a repaired table. It goes with that table, so it withholds nothing."""

import datetime

from fairaudit.core.version import VERSION
from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import Block, Document, Heading, Text
from fairaudit.report.lists import REASONS, changes_frame
from fairaudit.report.parts.record import how_read
from fairaudit.report.parts.repair import opening_blocks, review_for_files
from fairaudit.report.relabel import Relabeller
from fairaudit.report.render.pdf import pdf
from fairaudit.report.text.names import Names
from fairaudit.report.text.words import METHOD_USES, listed

DATA_SHEET = "data-sheet.pdf"
_ADVICE = (
    "This table is for training. Its outcomes are no longer a record of what was decided, and amend no real decision.",
    "Judge a model on new people, and audit its decisions again. Agreement with the old decisions rewards their bias.",
    "Only what was found is repaired. A harm that the context hides, or that was too small to show, is still there.",
)


def data_sheet(analysis: Analysis) -> bytes:
    """As a PDF."""
    repaired, source = analysis.repair(), analysis.columns.dataset.source
    question, names = repaired.question, Names(analysis.audited)
    changes, period = changes_frame(names.study, repaired), repaired.costing and repaired.costing.period
    reasons = (changes[name].value_counts()[:6].items() for name in REASONS if name in changes)
    counts = [f"{label} ({rows:,} rows)" for label, rows in next(reasons, ())]
    facts = [
        f"The source is {source.name or 'a table'}, with {how_read(analysis.columns.dataset)}.",
        METHOD_USES[repaired.plan.method] * (question.better is None),
        f"The changes answer these findings: {listed(counts)}. The list of changes has each row." * bool(counts),
        f"Train on “{question.outcome}”" + f", in {period} alone: earlier periods keep their gaps" * bool(period) + ".",
        f"Comparable means alike in {listed(map(names.column, question.context or ['nothing']))}.",
    ]
    blocks: list[Block] = Relabeller(names).blocks(opening_blocks(analysis, review_for_files(analysis)))
    blocks += [Heading("How it was made"), *map(Text, filter(None, facts))]
    blocks += [Heading("Before you use it"), *map(Text, _ADVICE)]
    byline = [datetime.date.today().isoformat(), f"FairAudit {VERSION}"]
    if source.sha256:
        byline.append(f"SHA-256 of the source: {source.sha256}")
    document = Document("Data sheet of a repaired table", byline, {"What was changed": blocks}, cover=True)
    return pdf(document, analysis.request.outputs.paper).content

"""One page for whoever will train on a repaired table. It goes with that table, so it withholds nothing."""

import datetime

from fairaudit.core.version import VERSION
from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import Block, Document, Heading, Text
from fairaudit.report.parts.record import how_read
from fairaudit.report.parts.repair import opening_blocks
from fairaudit.report.render.pdf import pdf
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
    question, changes = repaired.question, repaired.changes
    reasons = changes.get("finding", changes.get("to close the gap of"))
    counts = (
        [] if reasons is None else [f"{label} ({rows:,} rows)" for label, rows in reasons.value_counts()[:6].items()]
    )
    facts = [
        f"The source is {source.name or 'a table'}, with {how_read(analysis.columns.dataset)}.",
        METHOD_USES[repaired.plan.method] * (question.better is None),
        f"The changes answer these findings: {listed(counts)}. The list of changes has each row." * bool(counts),
        f"Train on “{question.outcome}”. Comparable means alike in {listed(question.context or ['nothing'])}.",
    ]
    blocks: list[Block] = [*opening_blocks(analysis), Heading("How it was made"), *map(Text, filter(None, facts))]
    blocks += [Heading("Before you use it"), *map(Text, _ADVICE)]
    byline = [
        datetime.date.today().isoformat(),
        f"FairAudit {VERSION}",
        *[f"SHA-256 of the source: {source.sha256}"] * bool(source.sha256),
    ]
    document = Document("Data sheet of a repaired table", byline, {"What was changed": blocks}, cover=True)
    return pdf(document, analysis.request.outputs.paper).content

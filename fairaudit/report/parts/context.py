"""What each context variable does to the gap, the doubts about it, and the ladder."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from fairaudit.core.cell import NOBODY
from fairaudit.core.concern import Concern
from fairaudit.core.errors import counted
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.ladder import Rung
from fairaudit.methods.gap.scrutiny import Scrutiny
from fairaudit.methods.overview import Overview
from fairaudit.report.blocks import Block, Callout, Chart, Table, Text, Tone, footnote
from fairaudit.report.charts import figures
from fairaudit.report.part import Part
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import gap_figure, gap_units
from fairaudit.report.text.words import names
from fairaudit.spec.handover import Section
from fairaudit.spec.question import Answer

ANSWERS = {
    Answer.NONE: "Not answered",
    Answer.ACCEPTED: "Known beforehand, and a lawful reason",
    Answer.DOUBTFUL: "Doubtful",
}


def reasons(concern: Concern, discreet: bool = False) -> str:
    return " ".join(worded(reason, discreet) for reason in concern.reasons)


def concern_message(concern: Concern) -> str:
    about = "" if concern.column is None else f"“{concern.column}”: "
    if not concern.is_about_data:
        return f"{about}{reasons(concern)} Was it known before the decision, and is it a lawful reason?"
    return f"{about}{reasons(concern)}" + (f" It touches {counted(concern.rows, 'row')}." if concern.rows else "")


def doubt_blocks(doubts: Sequence[Concern]) -> list[Block]:
    """For the report, which quotes nobody's value."""
    callouts = [Callout(Tone.CAUTION, one.column or "The table", [reasons(one, True)], NOBODY) for one in doubts]
    return [Text("These doubts about the data have not been settled.", NOBODY), *callouts] if callouts else []


def rests_on(in_doubt: Sequence[str]) -> str:
    return f"This takes {names(in_doubt)} to be fair. That is in doubt, so more may lie hidden: see the Overview."


def rung_name(rung: Rung) -> str:
    if rung.in_doubt or len(rung.added) == 1:
        return f"With {rung.added[0]}"
    return "With the context not in doubt" if rung.added else "No context"


def ladder_blocks(overview: Overview) -> list[Block]:
    rungs = overview.ladder
    note = "Each step keeps the context of those above it."
    if overview.gap.measure.is_relative:
        note += " With no context it is not quite the raw gap, in which the highest amounts weigh more."
    if any(rung.approximate for rung in rungs):
        note += " Hollow dots are approximate, by least squares."
    if any(rung.gap.obstacle for rung in rungs):
        note += " A step without a dot cannot be tested."
    chart, about = figures.ladder_chart(rungs, list(map(rung_name, rungs))), overview.gap.about
    return [Chart(chart, "The gap as the context is added, step by step", about), footnote(note, about)]


def ladder_table(overview: Overview) -> Table:
    rows = [(rung_name(rung), rung.gap.estimate, rung.gap.low, rung.gap.high) for rung in overview.ladder]
    frame = pd.DataFrame(rows, columns=["Step", "Gap", "Low", "High"])
    spell = partial(gap_figure, overview.gap.measure, error=overview.raw_error)
    return Table("Ladder", frame, {"Gap": spell}, {"Gap": ("Low", "High")}, overview.gap.about)


def context_blocks(analysis: Analysis, scrutiny: Scrutiny) -> list[Block]:
    """The ladder, and each variable with its concern and the auditor's answer."""
    study, overview = analysis.study, analysis.overview()
    if not study.context:
        return [Text("No context was taken into account.", NOBODY)]
    concerns = {concern.column: reasons(concern) for concern in scrutiny.concerns}
    rows = []
    for covariate in scrutiny.covariates:
        answer = study.question.answer(covariate.name)
        said = ANSWERS[answer] if answer != Answer.NONE or covariate.name in concerns else ""
        if covariate.name not in (analysis.request.question.context or ()) and answer == Answer.ACCEPTED:
            said = "Not asked: another trait"
        rows.append((covariate.name, covariate.shift, concerns.get(covariate.name, ""), said))
    moved = "Leaving it out moves the gap by"
    frame = pd.DataFrame(rows, columns=["Variable", moved, "Concern", "The auditor's answer"])
    spell = partial(gap_figure, overview.gap.measure, error=overview.raw_error)
    table = Table("Context", frame, {moved: spell}, about=study.about)
    note = footnote(f"Moves are in {gap_units(overview.gap.measure)}, by least squares.", study.about)
    return [*ladder_blocks(overview), ladder_table(overview), table, note]


CONTEXT = Part(Section.CONTEXT, lambda analysis: analysis.results.scrutiny(), context_blocks)

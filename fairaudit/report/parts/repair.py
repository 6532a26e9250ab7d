"""A repair and its review, in words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.cell import NOBODY, About, head_count
from fairaudit.core.errors import counted
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.repair.accuracy import TradeOffPoint
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review, Setback
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Heading, Table, Text, Tiles, Tone, footnote, sentence
from fairaudit.report.charts import amount_figures, figures
from fairaudit.report.part import Part
from fairaudit.report.parts.overview import gaps_table
from fairaudit.report.text.gaps import VERDICT_TITLES
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import amount, gap_figure, gap_size, gap_text, percent, points
from fairaudit.report.text.words import SCORE_NAMES, interval, is_pay
from fairaudit.spec.handover import Section
from fairaudit.spec.plan import Method, Plan
from fairaudit.spec.question import Scale
from fairaudit.study.measure import Measure
from fairaudit.study.prepare import Study


def _purpose(study: Study) -> str:
    if study.outcome.measure.is_rate:
        return (
            "A repair makes a copy of the table fairer as training data. It does not amend any real decision, "
            "and it is no remedy for the people concerned."
        )
    return (
        "This works out changes in people's favour that would close the like-for-like gap, and what they cost. It is a "
        "plan to review person by person, and no ruling on what anybody is owed."
    )


def _behind(study: Study, repaired: Repaired) -> About:
    """What raises cost, and how far they move a mean, tells what those who get them are paid."""
    return study.about + (NOBODY if study.outcome.measure.is_rate else head_count(_raised(study, repaired)))


def _raised(study: Study, repaired: Repaired) -> int:
    rows = np.flatnonzero(
        np.isin(study.columns.dataset.row_numbers[study.population.positions], repaired.changes.get("row", ()))
    )
    return study.population.census.people(rows) if study.population.person else repaired.changed


def _remedy_title(study: Study, repaired: Repaired) -> str:
    what = "Raises" if is_pay(study) else "Changes"
    if not repaired.changed:
        return f"No {what.lower()}"
    measure, whom = study.outcome.measure, counted(_raised(study, repaired), "person", "people")
    if is_pay(study):
        return f"{what} for {whom}, which come to {amount(measure, repaired.cost)}"
    each, total = (gap_size(replace(measure, scale=Scale.UNITS), repaired.cost / n) for n in (repaired.changed, 1))
    return f"{what} for {whom}, of {each} on average and {total} in all"


def repair_headline(study: Study, repaired: Repaired) -> Callout:
    """What was changed."""
    plan, people = repaired.plan, counted(repaired.changed, "person", "people")
    titles = {
        Method.RELABEL: f"{people} relabelled, worst {SCORE_NAMES[plan.score]} first"
        if repaired.changed
        else "Nobody was relabelled",
        Method.REWEIGH: f"{people} reweighed",
        Method.RESAMPLE: "The table was resampled",
        Method.REMOVE: f"{counted(len(repaired.changes), 'column')} removed",
    }
    if not study.outcome.measure.is_rate and plan.method == Method.RELABEL:
        titles[Method.RELABEL] = _remedy_title(study, repaired)
    return Callout(Tone.NOTE, titles[plan.method], list(map(worded, repaired.notes)), _behind(study, repaired))


def _setback(review: Review, setback: Setback, about: About) -> str:
    measure, category = review.before.gap.measure, dict(setback.measure.values).get("category")
    told = (
        f"From {gap_figure(measure, setback.before)} to {gap_text(measure, setback.after)}: {worded(setback.measure)}."
    )
    return told if category is None else sentence(told, about + review.before.category_gaps[category].about)


def _warnings(review: Review, about: About) -> list[Block]:
    lines = [_setback(review, setback, about) for setback in review.setbacks[:8]]
    if len(review.setbacks) > len(lines):
        lines.append(f"And {len(review.setbacks) - len(lines):,} more.")
    if review.overshoots:
        lines.insert(0, "The repair overshoots: like for like, the reference class now fares worse.")
    return [Callout(Tone.CAUTION, "This repair makes some gaps worse", lines, about)] if lines else []


def _accuracy(review: Review) -> Table:
    sides = {"Original table": review.accuracy_before, "Repaired table": review.accuracy_after}
    columns = ["Trained on", "Accuracy: all", "Reference", "Protected", "Gap in its predictions"]
    frame = pd.DataFrame(
        [(name, a.everyone, a.reference, a.protected, a.predicted_gap) for name, a in sides.items()], columns=columns
    )
    return Table(
        "Accuracy", frame, dict.fromkeys(columns[1:4], percent) | {columns[4]: points}, about=review.before.gap.about
    )


def _review_blocks(plan: Plan, review: Review, about: About) -> list[Block]:
    before, after, is_rate = review.before.gap, review.after.gap, review.before.gap.measure.is_rate
    spell = partial(gap_figure, before.measure, error=review.before.raw_error)
    tiles = [
        ("Raw gap, in points" if is_rate else "Raw gap", f"{spell(before.raw)} → {spell(after.raw)}", "before → after"),
        (
            "Like-for-like gap",
            f"{spell(before.estimate)} → {spell(after.estimate)}",
            "cannot be tested" if after.obstacle else f"now {interval(after)}",
        ),
        ("Flagged groups", f"{len(review.groups_before)} → {len(review.groups_after)}", "like for like"),
    ]
    told = (
        f"Audited again, for the class as a whole and with the whole context: {VERDICT_TITLES[after.verdict].lower()}."
    )
    flagged = [
        Text(f"Flagged in the repaired table: {group.label}.", about + head_count(group.about[0].people))
        for group in review.groups_after
    ]
    if plan.method == Method.REWEIGH:
        told += " The weights were judged on a copy resampled in proportion to them."
    if plan.method in (Method.REWEIGH, Method.RESAMPLE):
        told += " Repeated rows make the new interval a little too narrow."
    if plan.method == Method.REMOVE:
        told += (
            f" The remaining context still tells a protected person from a reference one {percent(review.leakage[1])} "
            f"of the time (before: {percent(review.leakage[0])}; a coin toss: 50%)."
        )
    gaps = {"Protected class, before": before, "Protected class, after": replace(after, about=before.about)}
    for label, (old, new) in review.categories.items():
        gaps |= {f"{label}, before": old, f"{label}, after": replace(new, about=old.about)}
    return [
        Tiles(tiles, about),
        Text(told, about),
        *flagged,
        *_warnings(review, about),
        Fold(
            "Gaps before and after, by category",
            [replace(gaps_table("Gaps after repair", "Category", gaps), about=about)],
        ),
        *(_accuracy_blocks(review) if is_rate else []),
    ]


def _accuracy_blocks(review: Review) -> list[Block]:
    note = (
        "A decision tree that never sees the sensitive columns is trained on two thirds of the rows (of a sample "
        "of 90,000 in a larger table), and tested on the original outcomes of the rest."
    )
    return [Heading("What it costs in accuracy"), footnote(note), _accuracy(review)]


def _price_blocks(measure: Measure, repaired: Repaired, about: About) -> list[Block]:
    if len(prices := repaired.prices) < 2:
        return []
    frame = pd.DataFrame([(one.cost, one.people, one.gap) for one in prices], columns=["Cost", "People", "Gap left"])
    table = Table(
        "Cost",
        frame,
        {"Cost": partial(amount, measure), "Gap left": partial(gap_figure, measure)},
        about=about,
        lines=[head_count(one.people) for one in prices],
    )
    draw = partial(amount_figures.prices_chart, measure, cost=repaired.cost)
    note = (
        "The cost is for the period that the amounts are for, at the hours that people work, with nothing for taxes or "
        "back pay. The gap is before the models are fitted again, so the audit above can differ a little."
    )
    return [
        Heading("What closing the gap costs"),
        Chart.of(draw, prices, (about + line for line in table.lines), "Cost against the gap that is left"),
        footnote(note),
        Fold("The curve as a table", [table]),
    ]


def _repair_blocks(analysis: Analysis, result: tuple[Repaired, Review]) -> list[Block]:
    study, (repaired, review) = analysis.study, result
    plan, measure, about = repaired.plan, study.outcome.measure, _behind(study, repaired)
    blocks = [repair_headline(study, repaired), *_review_blocks(plan, review, about)]
    if plan.method == Method.RELABEL and measure.is_rate:
        blocks += _trade_off_blocks(
            analysis.results.trade_off(plan.score, analysis.settings.of_people), repaired, about
        )
    return [*blocks, *_price_blocks(measure, repaired, about), footnote(_purpose(study))]


def _trade_off_blocks(steps: Sequence[TradeOffPoint], repaired: Repaired, about: About) -> list[Block]:
    columns = ["People relabelled", "Remaining gap", "Accuracy: all", "Reference", "Protected"]
    rows = [(s.changed, s.gap, s.accuracy.everyone, s.accuracy.reference, s.accuracy.protected) for s in steps]
    table = Table(
        "Trade-off",
        pd.DataFrame(rows, columns=columns),
        dict.fromkeys(columns[2:], percent) | {columns[1]: points},
        about=about,
    )
    return [
        Chart(
            figures.trade_off_chart(steps, repaired.changed), "Rows changed against remaining gap and accuracy", about
        ),
        footnote("The curves relabel any protected person, worst score first. A gap above zero has been reversed."),
        Fold("The curves as a table", [table]),
    ]


def _summary(result: tuple[Repaired, Review]) -> dict[str, Any]:
    repaired, review = result
    done = {"changed": repaired.changed, "notes": repaired.notes, "gap_after": review.after.gap}
    return {"repair": repaired.plan.values() | done | ({"cost": repaired.cost} if repaired.question.better else {})}


REPAIR = Part(Section.REPAIR, lambda analysis: (analysis.repair(), analysis.review()), _repair_blocks, _summary)

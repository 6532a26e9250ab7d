"""A repair and its review, in words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from fairaudit.core.errors import counted
from fairaudit.engine.result import RepairResult
from fairaudit.methods.repair.accuracy import TradeOffPoint
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review, Setback
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Heading, Table, Text, Tiles, Tone
from fairaudit.report.charts import amount_figures, figures
from fairaudit.report.parts.overview import gaps_table
from fairaudit.report.text.notes import worded
from fairaudit.report.text.verdict import VERDICTS
from fairaudit.report.text.words import (
    SCORE_NAMES,
    amount,
    gap_figure,
    gap_size,
    gap_text,
    interval,
    is_pay,
    percent,
    points,
)
from fairaudit.spec.plan import Method, Plan
from fairaudit.spec.question import Scale
from fairaudit.study.measure import Measure
from fairaudit.study.prepare import Study


def purpose(study: Study) -> str:
    if study.outcome.measure.is_rate:
        return (
            "A repair makes a copy of the table fairer as training data. It does not amend any real decision, "
            "and it is no remedy for the people concerned."
        )
    return (
        "This works out changes in people's favour that would close the like-for-like gap, and what they cost. It is a "
        "plan to review person by person, and no ruling on what anybody is owed."
    )


def _remedy_title(study: Study, repaired: Repaired, smallest: int) -> str:
    what = "Raises" if is_pay(study) else "Changes"
    if not repaired.changed:
        return f"No {what.lower()}"
    if repaired.changed < smallest:
        return f"{what} for under {smallest} people (figures withheld)"
    measure, whom = study.outcome.measure, counted(repaired.changed, "person", "people")
    if is_pay(study):
        return f"{what} for {whom}, which come to {amount(measure, repaired.cost)}"
    each, total = (gap_size(replace(measure, scale=Scale.UNITS), repaired.cost / n) for n in (repaired.changed, 1))
    return f"{what} for {whom}, of {each} on average and {total} in all"


def repair_headline(study: Study, repaired: Repaired, smallest: int = 0) -> Callout:
    plan, people = repaired.plan, counted(repaired.changed, "person", "people")
    titles = {
        Method.RELABEL: f"{people} relabelled, worst {SCORE_NAMES[plan.score]} first"
        if repaired.changed
        else "Nobody was relabelled",
        Method.REWEIGH: f"{people} reweighed",
        Method.RESAMPLE: "The table was resampled",
        Method.REMOVE: f"{counted(len(repaired.changes), 'column')} removed",
    }
    if not study.outcome.measure.is_rate:
        titles[Method.RELABEL] = _remedy_title(study, repaired, smallest)
    return Callout(Tone.NOTE, titles[plan.method], list(map(worded, repaired.notes)))


def _setback(review: Review, setback: Setback) -> str:
    about = dict(setback.measure.values).get("category")
    if about is not None and review.before.category_gaps[about].withheld:
        return f"Figures withheld: {worded(setback.measure)}."
    measure = review.before.gap.measure
    return (
        f"From {gap_figure(measure, setback.before)} to {gap_text(measure, setback.after)}: {worded(setback.measure)}."
    )


def _warnings(review: Review) -> list[Block]:
    lines = [_setback(review, setback) for setback in review.setbacks[:8]]
    if len(review.setbacks) > len(lines):
        lines.append(f"And {len(review.setbacks) - len(lines):,} more.")
    if review.overshoots:
        lines.insert(0, "The repair overshoots: like for like, the reference class now fares worse.")
    return [Callout(Tone.CAUTION, "This repair makes some gaps worse", lines)] if lines else []


def _accuracy(review: Review) -> Table:
    sides = {"Original table": review.accuracy_before, "Repaired table": review.accuracy_after}
    columns = ["Trained on", "Accuracy: all", "Reference", "Protected", "Gap in its predictions"]
    frame = pd.DataFrame(
        [(name, a.everyone, a.reference, a.protected, a.predicted_gap) for name, a in sides.items()], columns=columns
    )
    return Table("Accuracy", frame, dict.fromkeys(columns[1:4], percent) | {columns[4]: points})


def review_blocks(plan: Plan, review: Review) -> list[Block]:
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
    sentence = (
        f"Audited again, for the class as a whole and with the whole context: {VERDICTS[after.verdict][1].lower()}."
    )
    if review.groups_after:
        sentence += f" Flagged in the repaired table: {'; '.join(group.label for group in review.groups_after)}."
    if plan.method == Method.REWEIGH:
        sentence += " The weights were judged on a copy resampled in proportion to them."
    if plan.method in (Method.REWEIGH, Method.RESAMPLE):
        sentence += " Repeated rows make the new interval a little too narrow."
    if plan.method == Method.REMOVE:
        sentence += (
            f" The remaining context still tells a protected person from a reference one {percent(review.leakage[1])} "
            f"of the time (before: {percent(review.leakage[0])}; a coin toss: 50%)."
        )
    gaps = {"Protected class, before": before, "Protected class, after": after}
    for label, (old, new) in review.categories.items():
        gaps |= {f"{label}, before": old, f"{label}, after": new}
    return [
        Tiles(tiles),
        Text(sentence),
        *_warnings(review),
        Fold("Gaps before and after, by category", [gaps_table("Gaps after repair", "Category", gaps)]),
        *(_accuracy_blocks(review) if is_rate else []),
    ]


def _accuracy_blocks(review: Review) -> list[Block]:
    note = (
        "A decision tree that never sees the sensitive columns is trained on two thirds of the rows (of a sample "
        "of 90,000 in a larger table), and tested on the original outcomes of the rest."
    )
    return [Heading("What it costs in accuracy"), Text(note, small=True), _accuracy(review)]


def _price_blocks(measure: Measure, repaired: Repaired, smallest: int) -> list[Block]:
    if len(prices := [one for one in repaired.prices if not 0 < one.people < smallest]) < 2:
        return []
    frame = pd.DataFrame([(one.cost, one.people, one.gap) for one in prices], columns=["Cost", "People", "Gap left"])
    table = Table("Cost", frame, {"Cost": partial(amount, measure), "Gap left": partial(gap_figure, measure)})
    note = (
        "The cost is for the period that the amounts are for, at the hours that people work, with nothing for taxes or "
        "back pay. The gap is before the models are fitted again, so the audit above can differ a little."
    )
    return [
        Heading("What closing the gap costs"),
        Chart(amount_figures.prices_chart(measure, prices, repaired.cost), "Cost against the gap that is left"),
        Text(note, small=True),
        Fold("The curve as a table", [table]),
    ]


def repair_blocks(study: Study, result: RepairResult, smallest: int = 0) -> list[Block]:
    repaired, measure = result.repaired, study.outcome.measure
    if not measure.is_rate and 0 < repaired.changed < smallest:
        return [repair_headline(study, repaired, smallest)]
    return [
        repair_headline(study, repaired),
        *review_blocks(repaired.plan, result.review),
        *(_trade_off_blocks(result.trade_off, repaired) if result.trade_off else []),
        *_price_blocks(measure, repaired, smallest),
    ]


def _trade_off_blocks(steps: Sequence[TradeOffPoint], repaired: Repaired) -> list[Block]:
    columns = ["People relabelled", "Remaining gap", "Accuracy: all", "Reference", "Protected"]
    rows = [(s.changed, s.gap, s.accuracy.everyone, s.accuracy.reference, s.accuracy.protected) for s in steps]
    table = Table(
        "Trade-off", pd.DataFrame(rows, columns=columns), dict.fromkeys(columns[2:], percent) | {columns[1]: points}
    )
    return [
        Chart(figures.trade_off_chart(steps, repaired.changed), "Rows changed against remaining gap and accuracy"),
        Text(
            "The curves relabel any protected person, worst score first. A gap above zero has been reversed.",
            small=True,
        ),
        Fold("The curves as a table", [table]),
    ]

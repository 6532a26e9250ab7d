"""A repair and its review, in words."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from fairaudit.errors import counted
from fairaudit.notes import Note
from fairaudit.present import figures
from fairaudit.present.blocks import Block, Callout, Chart, Fold, Heading, Table, Text, Tiles, Tone
from fairaudit.present.notes import worded
from fairaudit.present.overview import gaps_table
from fairaudit.present.verdict import VERDICTS, interval
from fairaudit.present.words import SCORE_NAMES, percent, points
from fairaudit.repair.accuracy import Step
from fairaudit.repair.result import Method, Plan, Repaired
from fairaudit.repair.review import Review, Setback
from fairaudit.result import RepairResult

PURPOSE = (
    "A repair makes a copy of the table fairer as training data. It does not amend any real decision, "
    "and it is no remedy for the people concerned."
)


def repair_headline(repaired: Repaired) -> Callout:
    plan, people = repaired.plan, counted(repaired.changed, "person", "people")
    titles = {
        Method.RELABEL: f"{people} relabelled, worst {SCORE_NAMES[plan.score]} first"
        if repaired.changed
        else "Nobody was relabelled",
        Method.REWEIGH: f"{people} reweighed",
        Method.RESAMPLE: "The table was resampled",
        Method.REMOVE: f"{counted(len(repaired.changes), 'column')} removed",
    }
    return Callout(Tone.NOTE, titles[plan.method], list(map(worded, repaired.notes)))


def _setback(review: Review, setback: Setback) -> str:
    about = dict(setback.measure.values).get("category") if isinstance(setback.measure, Note) else None
    if about is not None and review.before.category_gaps[about].withheld:
        return f"Figures withheld: {worded(setback.measure)}."
    return f"From {points(setback.before)} to {points(setback.after)} points: {worded(setback.measure)}."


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
    before, after, spell = review.before.gap, review.after.gap, partial(points, error=review.before.raw_error)
    tiles = [
        ("Raw gap, in points", f"{spell(before.raw)} → {spell(after.raw)}", "before → after"),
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
        Heading("What it costs in accuracy"),
        Text(
            "A decision tree that never sees the sensitive columns is trained on two thirds of the rows (of a sample "
            "of 90,000 in a larger table), and tested on the original outcomes of the rest.",
            small=True,
        ),
        _accuracy(review),
    ]


def repair_blocks(result: RepairResult) -> list[Block]:
    repaired = result.repaired
    return [
        repair_headline(repaired),
        *review_blocks(repaired.plan, result.review),
        *(_trade_off_blocks(result.trade_off, repaired) if result.trade_off else []),
    ]


def _trade_off_blocks(steps: Sequence[Step], repaired: Repaired) -> list[Block]:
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

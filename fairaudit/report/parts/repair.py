"""A repair and its review, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.cell import NOBODY, About, head_count
from fairaudit.core.errors import counted
from fairaudit.core.notes import Code
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.findings.search import MOST_TOLD
from fairaudit.methods.repair.accuracy import TradeOffPoint
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review, Setback
from fairaudit.report.blocks import (
    Block,
    Callout,
    Chart,
    Fold,
    Heading,
    Table,
    Text,
    Tiles,
    Tone,
    about_all,
    footnote,
    sentence,
)
from fairaudit.report.charts import amount_figures, figures
from fairaudit.report.charts.repair_figures import passed_chart
from fairaudit.report.part import Part
from fairaudit.report.parts.overview import gaps_table
from fairaudit.report.text import findings as finding_words
from fairaudit.report.text.claims import rates, when
from fairaudit.report.text.gaps import VERDICT_TITLES
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import amount, gap_figure, gap_size, gap_text, percent, points
from fairaudit.report.text.words import METHOD_NAMES, METHOD_USES, capitalised, interval, is_pay, listed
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
    if not measure.pooled:
        return f"{what} for {whom}, each in their own unit"
    if is_pay(study):
        return f"{what} for {whom}, which come to {amount(measure, repaired.cost)}{when(repaired)}"
    each, total = (gap_size(replace(measure, scale=Scale.UNITS), repaired.cost / n) for n in (repaired.changed, 1))
    return f"{what} for {whom}, of {each} on average and {total} in all{when(repaired)}"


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


def _achieved(names: Names, review: Review) -> list[str]:
    """For the harmed category whose lot changes most."""
    if not review.passed_before:
        return []
    was, now = (percent(one.everyone) for one in (review.accuracy_before, review.accuracy_after))
    pairs = zip(review.passed_before, review.passed_after, strict=True)
    harmed = [(old, new) for old, new in pairs if (old.trait, old.category) in review.harmed]
    if not harmed:
        return [f"A usual model that learns from it agrees with {now} of the original decisions, against {was}."]
    old, new = max(harmed, key=lambda two: abs(two[1].share - two[0].share))
    (before, after), whom = rates(old.share, new.share), names.category(old.trait, old.category)
    told = f"A usual model now passes {after} of {whom}, against {before} when it learns from the old table."
    widens = "A model widens any gap that it learns, so these are not the table's own rates."
    return [sentence(told, old.about), widens, f"It agrees with {now} of the original decisions, against {was}."]


def _what_is_left(names: Names, repaired: Repaired, review: Review, focus: Comparison | None) -> list[str]:
    if (found := review.findings_after) is None:
        return []
    if focus is not None:
        return ["This repairs one finding alone. Go back to all findings for a table with all of them repaired."]
    if not found:
        return [f"Audited again, the repaired table has no finding{when(repaired)}."]
    whom = listed(finding_words.who(names, one) for one in found[:3])
    return [
        sentence(f"Audited again, it has a finding about {whom}.", head_count(*(one.gap.size for one in found[:3])))
    ]


def _cost_lines(study: Study, repaired: Repaired) -> list[str]:
    if (costing := repaired.costing) is None or not (is_pay(study) and study.outcome.measure.pooled):
        return []
    spell, plan, lines = partial(amount, study.outcome.measure), repaired.plan, list[str]()
    if repaired.cost > 0 and plan.budget is None:
        lines.append(f"Given how sure the gap is, the cost is likely {spell(costing.low)} to {spell(costing.high)}.")
    if repaired.cost > 0 and plan.budget is None and study.outcome.measure.is_relative:
        lines.append(
            "Those furthest behind earn less, so closing a gap in percent can cost less than the class lacks in all."
        )
    if plan.back_pay and (owed := costing.back_pay).cost:
        told = (
            f"Back pay for {counted(plan.back_pay, 'month')} comes to {spell(owed.cost)} (likely {spell(owed.low)} to "
            f"{spell(owed.high)}), taking each amount to be a {'month' if owed.monthly else 'year'}'s."
        ) + " Each period counts at its own gap." * bool(costing.period)
        lines.append(sentence(told, study.about + head_count(owed.people)))
    return lines


def _answers(names: Names, findings: Findings, repaired: Repaired) -> Iterator[str]:
    """A line for each finding, with the number that the finding itself tells."""
    for answer in sorted(repaired.answers, key=lambda one: -one.changed - one.counted)[:MOST_TOLD]:
        if (result := findings.result(answer.finding)) is not None:
            shared = f", of which {answer.counted:,} are also those of a narrower finding" if answer.counted else ""
            told = f"{answer.changed + answer.counted:,} for {finding_words.who(names, result)}"
            yield sentence(f"{told}{finding_words.where_else(result)}{shared}.", answer.about)
    if len({answer.finding.trait for answer in repaired.answers}) > 1:
        yield "Whoever is in findings on two traits is counted for one of them. The list of changes says which."
    if added := sum(answer.added for answer in repaired.answers):
        yield f"{added:,} more for people who have hardly anyone to be compared with, beyond what the findings tell."


def repair_headline(analysis: Analysis, review: Review) -> Callout:
    """What was changed, and what that achieves."""
    study, repaired, still_open = analysis.audited, analysis.repair(), analysis.open_in_repair()
    plan, names = repaired.plan, Names(study)
    titles = {
        Method.RELABEL: f"{counted(repaired.changed, 'refusal')} became favourable",
        Method.REWEIGH: f"{counted(repaired.changed, 'person', 'people')} got a weight",
        Method.RESAMPLE: f"{counted(repaired.changed, 'row')} were repeated or dropped",
        Method.REMOVE: f"{counted(len(repaired.changes), 'column')} removed",
    }
    if not study.outcome.measure.is_rate:
        titles[Method.RELABEL] = _remedy_title(study, repaired)
    if not len(repaired.changes):
        return Callout(
            Tone.NOTE, "The table is unchanged", [*map(worded, repaired.notes), *_cost_lines(study, repaired)], NOBODY
        )
    lines = list(_answers(names, analysis.findings(analysis.unsound()), repaired)) if repaired.answers else []
    lines += [
        *_achieved(names, review),
        *_cost_lines(study, repaired),
        *_what_is_left(names, repaired, review, analysis.focus),
    ]
    lines += [worded(note) for note in repaired.notes if note.code == Code.MAY_BE_MONTHLY]
    lines += [worded(Code.RESTS_ON_OPEN(columns=still_open))] * bool(still_open)
    return Callout(Tone.NOTE, titles[plan.method], lines, _behind(study, repaired))


def _proof_blocks(names: Names, review: Review) -> list[Block]:
    pairs = list(zip(review.passed_before, review.passed_after, strict=True))
    lines = [(capitalised(names.category(old.trait, old.category)), old.share, new.share) for old, new in pairs]
    note = (
        "Boosted trees learn from half the people, with their traits and the context, and judge the other half. "
        "The pass mark is the same before and after."
    )
    chart = Chart.of(
        passed_chart, lines, (old.about for old, _ in pairs), "Whom a usual model passes, before and after"
    )
    return [chart, footnote(note)] if lines else []


def _side_by_side(analysis: Analysis, names: Names, review: Review) -> list[Block]:
    """The four methods, each with its defaults, and whom a model then passes of the harmed."""
    repairs = analysis.repairs(Plan())
    original = repairs.learnt(None)
    shown = [place for place, one in enumerate(original.passed) if (one.trait, one.category) in review.harmed][:2]
    headings = [f"Passes of {names.category(original.passed[at].trait, original.passed[at].category)}" for at in shown]
    learnt = {"No repair": original} | {METHOD_NAMES[method]: repairs.learnt(Plan(method)) for method in Method}
    rows = [
        (name, use, *(one.passed[at].share for at in shown), one.accuracy.everyone)
        for (name, one), use in zip(learnt.items(), ["", *METHOD_USES.values()], strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["Repair", "What it does", *headings, "Agrees with the old decisions"])
    about = about_all(original.passed[at] for at in shown)
    return [
        Heading("The four repairs"),
        Table("Repairs", frame, dict.fromkeys(frame.columns[2:], percent), about=about),
    ]


def _unit_blocks(study: Study, repaired: Repaired) -> list[Block]:
    if repaired.costing is None or not (units := repaired.costing.by_unit):
        return []
    rows = [(one.unit, one.about[0].people, one.cost) for one in units]
    frame, formats = (
        pd.DataFrame(rows, columns=["Unit", "People", "Cost"]),
        {"Cost": partial(amount, study.outcome.measure)},
    )
    return [Heading("The cost by unit"), Table("Cost by unit", frame, formats, lines=[one.about for one in units])]


def opening_blocks(analysis: Analysis, review: Review) -> list[Block]:
    """One sentence and one picture."""
    study, repaired = analysis.audited, analysis.repair()
    if not len(repaired.changes):
        return [repair_headline(analysis, review)]
    about = _behind(study, repaired)
    picture = [*_proof_blocks(Names(study), review), *_price_blocks(study.outcome.measure, repaired, about)]
    notes = [footnote(worded(note), about) for note in repaired.notes if note.code != Code.MAY_BE_MONTHLY]
    return [
        repair_headline(analysis, review),
        *picture,
        *notes,
        *_warnings(review, about),
    ]


def detail_blocks(analysis: Analysis, review: Review) -> list[Block]:
    """The cost by unit, and the audit of the repaired table. After a full review, also the other methods."""
    study, repaired = analysis.audited, analysis.repair()
    plan, about, blocks = repaired.plan, _behind(analysis.study, repaired), _unit_blocks(study, repaired)
    if not len(repaired.changes):
        return [footnote(_purpose(study))]
    if study.outcome.measure.is_rate and review.groups_after is not None:
        blocks += _side_by_side(analysis, Names(study), review)
    whom = finding_words.who(Names(study), analysis.result())
    blocks += [
        Heading(f"The gap of {whom}, audited again{' over all periods' * bool(when(repaired))}"),
        *_review_blocks(plan, review, about),
    ]
    if plan.is_worst_first:
        steps = analysis.results.trade_off(plan.score, analysis.settings.of_people)
        blocks += _trade_off_blocks(steps, repaired, about)
    return [*blocks, footnote(_purpose(study))]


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
    ]
    if review.groups_after is not None:
        tiles.append(("Flagged groups", f"{len(review.groups_before)} → {len(review.groups_after)}", "like for like"))
    told = f"Audited again, by itself: {VERDICT_TITLES[after.verdict].lower()}."
    flagged = [
        Text(f"Flagged in the repaired table: {group.label}.", about + head_count(group.about[0].people))
        for group in review.groups_after or ()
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
        Fold(
            "Gaps before and after, by category",
            [replace(gaps_table("Gaps after repair", "Category", gaps), about=about)],
        ),
    ]


def _price_blocks(measure: Measure, repaired: Repaired, about: About) -> list[Block]:
    if len(prices := repaired.prices) < 2 or not measure.pooled:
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
        "back pay. The gap is before the models are fitted again, so a new audit can differ a little."
    )
    return [
        Chart.of(draw, prices, (about + line for line in table.lines), "Cost against the gap that is left"),
        footnote(note),
        Fold("The curve as a table", [table]),
    ]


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
    done = {
        "passed_before": review.passed_before,
        "passed_after": review.passed_after,
        "changed": repaired.changed,
        "notes": repaired.notes,
        "gap_after": review.after.gap,
    }
    return {"repair": repaired.plan.values() | done | ({"cost": repaired.cost} if repaired.question.better else {})}


def review_for_files(analysis: Analysis) -> Review:
    """It is a full one only if the report tells of the repair."""
    return analysis.review(groups=Section.REPAIR in analysis.request.sections)


REPAIR = Part(
    Section.REPAIR,
    lambda analysis: (analysis.repair(), review_for_files(analysis)),
    lambda analysis, made: [*opening_blocks(analysis, made[1]), *detail_blocks(analysis, made[1])],
    _summary,
)

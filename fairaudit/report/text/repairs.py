"""The callout on a repair: what was changed, for whom, at what cost, and what that achieves."""

from collections.abc import Iterator
from dataclasses import replace

from fairaudit.core.cell import published_cells_for_head_counts
from fairaudit.core.messages import Words, join_sentences, join_with_and, say, say_count
from fairaudit.core.notes import Code
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.findings.search import MAX_NARRATED_FINDINGS
from fairaudit.methods.repair.result import CostDetails, Repaired
from fairaudit.methods.repair.review import RepairReview
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.text.claims import as_sentence, repair_number_formatter, with_repair_period
from fairaudit.report.text.findings import protected_class_name, with_stage_and_period
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import FigureFormatter, WithholdableStatement
from fairaudit.report.text.words import is_pay, people_count
from fairaudit.spec.plan import RepairMethod
from fairaudit.spec.question import AmountScale, DecisionKind
from fairaudit.study.prepare import Study


def _remedy_title(study: Study, repaired: Repaired) -> Words:
    of = repair_number_formatter(study, repaired)
    whom = people_count(of.number(repaired.people_given_raises[0].head_count))
    what = say("Raises for {people}", people=whom) if is_pay(study) else say("Changes for {people}", people=whom)
    if not of.measure.has_common_unit:
        return say("{changes}, each in their own unit", changes=what)
    if is_pay(study):
        return say(
            "{changes}, which come to {cost}", changes=what, cost=with_repair_period(repaired, of.amount(repaired.cost))
        )
    in_units = of.with_measure(replace(of.measure, scale=AmountScale.UNITS))
    each, total = in_units.unsigned_gap(repaired.cost / repaired.changed), in_units.unsigned_gap(repaired.cost)
    return with_repair_period(
        repaired, say("{changes}, of {each} on average and {total} in all", changes=what, each=each, total=total)
    )


def repair_title(study: Study, repaired: Repaired) -> Words:
    """Return one clause on what a repair changed, such as “12 refusals became favourable”."""
    count = repair_number_formatter(study, repaired).number(repaired.changed)
    match repaired.plan.method:
        case RepairMethod.REWEIGH:
            return say_count("{count} person got a weight", "{count} people got a weight", count)
        case RepairMethod.RESAMPLE:
            return say_count("{count} row was repeated or dropped", "{count} rows were repeated or dropped", count)
        case RepairMethod.REMOVE:
            return say_count("{count} column removed", "{count} columns removed", len(repaired.changes))
    if study.outcome.measure.is_rate and study.question.decision == DecisionKind.LAYOFF:
        return say_count("{count} person is kept on after all", "{count} people are kept on after all", count)
    if (
        study.outcome.measure.is_rate
        and (happened := DisplayNames(study).outcome_verb()).is_adverse
        and happened.is_quoted_value
    ):
        return say_count("{count} decision became favourable", "{count} decisions became favourable", count)
    if study.outcome.measure.is_rate:
        return say_count("{count} refusal became favourable", "{count} refusals became favourable", count)
    return _remedy_title(study, repaired)


def _model_effect_lines(names: DisplayNames, review: RepairReview) -> list[Words]:
    """Return sentences on how the repair changes a trained model, for the harmed category that is affected most."""
    if not review.passed_before:
        return []
    was, now = (
        FigureFormatter.of(names.study).percent(one.everyone) for one in (review.accuracy_before, review.accuracy_after)
    )
    pairs = zip(review.passed_before, review.passed_after, strict=True)
    harmed = [(old, new) for old, new in pairs if (old.trait, old.category) in review.repaired_trait_categories]
    if not harmed:
        return [
            say(
                "A usual model that learns from it agrees with {now} of the original decisions, against {was}.",
                now=now,
                was=was,
            )
        ]
    old, new = max(harmed, key=lambda two: abs(two[1].share - two[0].share))
    (before, after), whom = (
        FigureFormatter.of(old).two_distinguishable_rates(old.share, new.share),
        names.describe_people({old.trait: old.category}),
    )
    return [
        say(
            "A usual model now passes {after} of {who}, against {before} when it learns from the old table.",
            after=after,
            who=whom,
            before=before,
        ),
        say("A model widens any gap that it learns, so these are not the table's own rates."),
        say("It agrees with {now} of the original decisions, against {was}.", now=now, was=was),
    ]


def _remaining_findings_lines(
    names: DisplayNames, repaired: Repaired, review: RepairReview, focus: Comparison | None
) -> list[Words]:
    if (found := review.findings_after) is None:
        return []
    if focus is not None:
        return [say("This repairs one finding alone. Go back to all findings for a table with all of them repaired.")]
    if not found:
        return [as_sentence(with_repair_period(repaired, say("Audited again, the repaired table has no finding")))]
    # These are the people of another table, so only their number can be judged.
    whom = join_with_and(
        WithholdableStatement(protected_class_name(names, one).statement, published_cells_for_head_counts(one.gap.size))
        for one in found[:3]
    )
    return [say("Audited again, it has a finding about {who}.", who=whom)]


def _back_pay_sentences(study: Study, months: int, costing: CostDetails) -> Words:
    owed = costing.back_pay
    of = FigureFormatter.of(study, owed)
    message = say_count(
        "Back pay for {count} month comes to {cost} (likely {low} to {high}), taking each amount to be {basis}.",
        "Back pay for {count} months comes to {cost} (likely {low} to {high}), taking each amount to be {basis}.",
        months,
        cost=of.amount(owed.cost),
        low=of.amount(owed.low),
        high=of.amount(owed.high),
        basis=say("a month's") if owed.monthly else say("a year's"),
    )
    return join_sentences(message, say("Each period counts at its own gap.") if costing.period else None)


def _cost_lines(study: Study, repaired: Repaired) -> Iterator[Words]:
    of, plan = repair_number_formatter(study, repaired), repaired.plan
    if (costing := repaired.cost_details) is None or not (is_pay(study) and of.measure.has_common_unit):
        return
    if repaired.cost > 0 and plan.budget is None:
        yield say(
            "Given how sure the gap is, the cost is likely {low} to {high}.",
            low=of.amount(costing.low),
            high=of.amount(costing.high),
        )
        if of.measure.is_relative:
            yield say(
                "Those furthest behind earn less, so closing a gap in percent can cost less than the class lacks in "
                "all."
            )
    if plan.back_pay and costing.back_pay.cost:
        yield _back_pay_sentences(study, plan.back_pay, costing)


def _changes_per_finding_lines(names: DisplayNames, findings: Findings, repaired: Repaired) -> Iterator[Words]:
    """Yield a line for each finding with the number of changes made for it, which matches the finding's shortfall."""
    for answer in sorted(repaired.answers, key=lambda one: -one.changed - one.counted)[:MAX_NARRATED_FINDINGS]:
        if (result := findings.result(answer.finding)) is None:
            continue
        of, whom = FigureFormatter.of(answer), with_stage_and_period(protected_class_name(names, result), result)
        number = of.number(answer.changed + answer.counted)
        if answer.counted:
            yield say(
                "{number} for {who}, of which {shared} are also those of a narrower finding.",
                number=number,
                who=whom,
                shared=of.number(answer.counted),
            )
        else:
            yield say("{number} for {who}.", number=number, who=whom)
    if len({answer.finding.trait for answer in repaired.answers}) > 1:
        yield say("Whoever is in findings on two traits is counted for one of them. The list of changes says which.")
    if added := sum(answer.added for answer in repaired.answers):
        number = FigureFormatter.of(*repaired.answers).number(added)
        yield say(
            "{number} more for people who have hardly anyone to be compared with, beyond what the findings tell.",
            number=number,
        )


def repair_headline(analysis: Analysis, review: RepairReview) -> Callout:
    """Return the callout on what the repair changed, and on what that achieves."""
    study, repaired, still_open = analysis.audited_study, analysis.repair(), analysis.unjudged_variables_in_repair()
    names = DisplayNames(study)
    if not len(repaired.changes):
        return Callout(
            CalloutTone.NOTE,
            say("The table is unchanged"),
            [*map(note_message, repaired.notes), *_cost_lines(study, repaired)],
        )
    lines = [
        *(
            _changes_per_finding_lines(names, analysis.findings(analysis.doubted_or_late_variables()), repaired)
            if repaired.answers
            else ()
        ),
        *_model_effect_lines(names, review),
        *_cost_lines(study, repaired),
        *_remaining_findings_lines(names, repaired, review, analysis.comparison_in_focus),
        *(note_message(note) for note in repaired.notes if note.code == Code.MAY_BE_MONTHLY),
        *([note_message(Code.RESTS_ON_OPEN(columns=still_open))] if still_open else []),
    ]
    return Callout(CalloutTone.NOTE, repair_title(study, repaired), lines)

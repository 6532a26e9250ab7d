"""The callout on a repair: what was changed, for whom, at what cost, and what that achieves."""

from collections.abc import Iterator
from dataclasses import replace

from fairaudit.core.messages import TranslatableText, join_sentences, join_with_and, say, say_singular_or_plural
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.findings.search import MAX_NARRATED_FINDINGS
from fairaudit.methods.repair.result import CostDetails, Repaired
from fairaudit.methods.repair.review import RepairReview
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.text.claims import append_period_of_raises, as_sentence, repair_number_formatter
from fairaudit.report.text.findings import append_stage_and_period, protected_class_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import NumberFormatter, PrivacySensitiveStatement
from fairaudit.report.text.phrases import is_pay, people_count
from fairaudit.spec.question import AmountScale, DecisionKind
from fairaudit.spec.repair_plan import RepairMethod
from fairaudit.study.prepare import Study


def _pay_raises_title(study: Study, repaired: Repaired) -> TranslatableText:
    formatter = repair_number_formatter(study, repaired)
    whom = people_count(formatter.number(repaired.people_given_raises[0].head_count))
    what = say("Raises for {people}", people=whom) if is_pay(study) else say("Changes for {people}", people=whom)
    if not formatter.measure.has_common_unit:
        return say("{changes}, each in their own unit", changes=what)
    if is_pay(study):
        return say(
            "{changes}, which come to {cost}",
            changes=what,
            cost=append_period_of_raises(repaired, formatter.amount(repaired.cost)),
        )
    in_units = formatter.with_outcome_scale(replace(formatter.measure, scale=AmountScale.UNITS))
    each, total = in_units.unsigned_gap(repaired.cost / repaired.changed), in_units.unsigned_gap(repaired.cost)
    return append_period_of_raises(
        repaired, say("{changes}, of {each} on average and {total} in all", changes=what, each=each, total=total)
    )


def repair_title(study: Study, repaired: Repaired) -> TranslatableText:
    """Return one clause on what a repair changed, such as “12 refusals became favourable”."""
    count = repair_number_formatter(study, repaired).number(repaired.changed)
    match repaired.plan.method:
        case RepairMethod.REWEIGH:
            return say_singular_or_plural("{count} person got a weight", "{count} people got a weight", count)
        case RepairMethod.RESAMPLE:
            return say_singular_or_plural(
                "{count} row was repeated or dropped", "{count} rows were repeated or dropped", count
            )
        case RepairMethod.REMOVE:
            return say_singular_or_plural("{count} column removed", "{count} columns removed", len(repaired.changes))
    if study.outcome.measure.is_rate and study.question.decision == DecisionKind.LAYOFF:
        return say_singular_or_plural(
            "{count} person is kept on after all", "{count} people are kept on after all", count
        )
    if (
        study.outcome.measure.is_rate
        and (happened := DisplayNames(study).outcome_verb()).is_adverse
        and happened.is_quoted_value
    ):
        return say_singular_or_plural(
            "{count} decision became favourable", "{count} decisions became favourable", count
        )
    if study.outcome.measure.is_rate:
        return say_singular_or_plural("{count} refusal became favourable", "{count} refusals became favourable", count)
    return _pay_raises_title(study, repaired)


def _sentences_on_retrained_model(names: DisplayNames, review: RepairReview) -> list[TranslatableText]:
    """Return sentences on how the repair changes a trained model, for the harmed category that is affected most."""
    if not review.passed_before:
        return []
    was, now = (
        NumberFormatter.for_people_in(names.study).percent(one.everyone)
        for one in (review.accuracy_before, review.accuracy_after)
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
    (before, after) = NumberFormatter.for_people_in(old).two_rates_with_enough_decimals(old.share, new.share)
    whom = names.describe_people({old.trait: old.category})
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
) -> list[TranslatableText]:
    if (found := review.findings_after) is None:
        return []
    if focus is not None:
        return [say("This repairs one finding alone. Go back to all findings for a table with all of them repaired.")]
    if not found:
        return [as_sentence(append_period_of_raises(repaired, say("Audited again, the repaired table has no finding")))]
    # These are the people of another table, so only their number can be judged.
    whom = join_with_and(
        PrivacySensitiveStatement(
            protected_class_name(names, one).statement, placeholder_rows_for_head_counts(one.gap.size)
        )
        for one in found[:3]
    )
    return [say("Audited again, it has a finding about {who}.", who=whom)]


def _back_pay_sentences(study: Study, months: int, costing: CostDetails) -> TranslatableText:
    owed = costing.back_pay
    formatter = NumberFormatter.for_people_in(study, owed)
    message = say_singular_or_plural(
        "Back pay for {count} month comes to {cost} (likely {low} to {high}), taking each amount to be {basis}.",
        "Back pay for {count} months comes to {cost} (likely {low} to {high}), taking each amount to be {basis}.",
        months,
        cost=formatter.amount(owed.cost),
        low=formatter.amount(owed.low),
        high=formatter.amount(owed.high),
        basis=say("a month's") if owed.monthly else say("a year's"),
    )
    return join_sentences(message, say("Each period counts at its own gap.") if costing.period else None)


def _cost_lines(study: Study, repaired: Repaired) -> Iterator[TranslatableText]:
    formatter, plan = repair_number_formatter(study, repaired), repaired.plan
    if (costing := repaired.cost_details) is None or not (is_pay(study) and formatter.measure.has_common_unit):
        return
    if repaired.cost > 0 and plan.budget is None:
        yield say(
            "Given how sure the gap is, the cost is likely {low} to {high}.",
            low=formatter.amount(costing.low),
            high=formatter.amount(costing.high),
        )
        if formatter.measure.is_relative:
            yield say(
                "Those furthest behind earn less, so closing a gap in percent can cost less than the class lacks in "
                "all."
            )
    if plan.back_pay and costing.back_pay.cost:
        yield _back_pay_sentences(study, plan.back_pay, costing)


def _changes_per_finding_lines(
    names: DisplayNames, findings: Findings, repaired: Repaired
) -> Iterator[TranslatableText]:
    """Yield a line for each finding with the number of changes made for it, which matches the finding's shortfall."""
    for answer in sorted(repaired.answers, key=lambda one: -one.changed - one.counted)[:MAX_NARRATED_FINDINGS]:
        if (result := findings.result(answer.finding)) is None:
            continue
        formatter = NumberFormatter.for_people_in(answer)
        whom = append_stage_and_period(protected_class_name(names, result), result)
        number = formatter.number(answer.changed + answer.counted)
        if answer.counted:
            yield say(
                "{number} for {who}, of which {shared} are also those of a narrower finding.",
                number=number,
                who=whom,
                shared=formatter.number(answer.counted),
            )
        else:
            yield say("{number} for {who}.", number=number, who=whom)
    if len({answer.finding.trait for answer in repaired.answers}) > 1:
        yield say("Whoever is in findings on two traits is counted for one of them. The list of changes says which.")
    if added := sum(answer.added for answer in repaired.answers):
        number = NumberFormatter.for_people_in(*repaired.answers).number(added)
        yield say(
            "{number} more for people who have hardly anyone to be compared with, beyond what the findings tell.",
            number=number,
        )


def repair_headline(analysis: Analysis, review: RepairReview) -> Callout:
    """Return the callout on what the repair changed, and on what that achieves."""
    study = analysis.study_of_whole_audit
    repaired = analysis.repair()
    still_open = analysis.unreviewed_variables_used_by_repair()
    names = DisplayNames(study)
    if not len(repaired.changes):
        return Callout(
            CalloutTone.NOTE,
            say("The table is unchanged"),
            [*map(note_message, repaired.notes), *_cost_lines(study, repaired)],
        )
    lines = [
        *(
            _changes_per_finding_lines(names, analysis.findings(analysis.variables_excluded_from_repair()), repaired)
            if repaired.answers
            else ()
        ),
        *_sentences_on_retrained_model(names, review),
        *_cost_lines(study, repaired),
        *_remaining_findings_lines(names, repaired, review, analysis.comparison_in_focus),
        *(note_message(note) for note in repaired.notes if note.code == NoteTemplate.MAY_BE_MONTHLY),
        *([note_message(NoteTemplate.RESTS_ON_OPEN(columns=still_open))] if still_open else []),
    ]
    return Callout(CalloutTone.NOTE, repair_title(study, repaired), lines)

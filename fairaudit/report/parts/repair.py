"""A repair and its review, in words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from fairaudit.core.messages import (
    QuotedCellValue,
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    join_sentences,
    join_with_separator,
    say,
    say_singular_or_plural,
)
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.repair.accuracy import TradeOffPoint
from fairaudit.methods.repair.model_refit import RetrainedModelResult
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import RepairReview, WorsenedGap
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chart,
    CollapsibleSection,
    Heading,
    HeadlineFigureTiles,
    Table,
    Text,
    footnote,
)
from fairaudit.report.charts import amount_figures
from fairaudit.report.charts.repair_figures import pass_rates_chart, trade_off_chart
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.overview import gaps_table
from fairaudit.report.tables import Row
from fairaudit.report.text.claims import repair_number_formatter
from fairaudit.report.text.findings import protected_class_name
from fairaudit.report.text.gaps import VERDICT_TITLES
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import METHOD_NAMES, METHOD_USES
from fairaudit.report.text.repairs import repair_headline
from fairaudit.spec.output_options import Section
from fairaudit.spec.repair_plan import RepairMethod, RepairPlan
from fairaudit.study.prepare import Study

_MOST_SETBACKS = 8


def _repair_purpose_note(study: Study) -> TranslatableText:
    if study.outcome.measure.is_rate:
        return say(
            "A repair makes a copy of the table fairer as training data. It does not amend any real decision, "
            "and it is no remedy for the people concerned."
        )
    return say(
        "This works out changes in people's favour that would close the like-for-like gap, and what they cost. It is a "
        "plan to review person by person, and no ruling on what anybody is owed."
    )


def _worsened_gap_sentence(
    review: RepairReview, worsened_gap: WorsenedGap, formatter: NumberFormatter
) -> TranslatableText:
    if (category := dict(worsened_gap.measure.values).get("category")) is not None:
        formatter = NumberFormatter.for_people_in(formatter, review.before.category_gaps[category])
    return say(
        "From {before} to {after}: {gap}.",
        before=formatter.gap(worsened_gap.before),
        after=formatter.gap_with_unit(worsened_gap.after),
        gap=note_message(worsened_gap.measure),
    )


def _repair_warnings(review: RepairReview, formatter: NumberFormatter) -> list[Block]:
    lines = [_worsened_gap_sentence(review, setback, formatter) for setback in review.setbacks[:_MOST_SETBACKS]]
    if more := len(review.setbacks[_MOST_SETBACKS:]):
        lines.append(say_singular_or_plural("And {count} more.", "And {count} more.", more))
    if review.leaves_reference_class_worse_off:
        lines.insert(0, say("The repair overshoots: like for like, the reference class now fares worse."))
    return (
        [
            Callout(
                CalloutTone.CAUTION,
                formatter.mark_as_privacy_sensitive(say("This repair makes some gaps worse")),
                lines,
            )
        ]
        if lines
        else []
    )


def _model_pass_rate_blocks(names: DisplayNames, review: RepairReview) -> list[Block]:
    pairs = list(zip(review.passed_before, review.passed_after, strict=True))
    lines = [
        (capitalised(names.describe_people({old.trait: old.category})), old.share, new.share) for old, new in pairs
    ]
    note = say(
        "Boosted trees learn from half the people, with their traits and the context, and judge the other half. "
        "The pass mark is the same before and after."
    )
    chart = Chart.with_hideable_marks(
        pass_rates_chart, lines, (old.about for old, _ in pairs), say("Whom a usual model passes, before and after")
    )
    return [chart, footnote(note)] if lines else []


def _method_comparison_blocks(analysis: Analysis, names: DisplayNames, review: RepairReview) -> list[Block]:
    """Return a table of the four default repairs, with the share of the harmed categories that a model then passes."""
    repairs = analysis.repairs(RepairPlan())
    original = repairs.refitted_model(None)
    harmed = [
        (at, one)
        for at, one in enumerate(original.pass_rates)
        if (one.trait, one.category) in review.repaired_trait_categories
    ][:2]

    def row(name: TranslatableText, use: TranslatableText | None, learnt: RetrainedModelResult) -> Row:
        cells: Row = {say("Repair"): name, say("What it does"): use}
        for at, one in harmed:
            heading = say("Passes of {who}", who=names.describe_people({one.trait: one.category}))
            cells[heading] = NumberFormatter.for_people_in(one).percent(learnt.pass_rates[at].share)
        return {
            **cells,
            say("Agrees with the old decisions"): NumberFormatter.for_people_in(names.study).percent(
                learnt.accuracy.everyone
            ),
        }

    rows = (
        row(METHOD_NAMES[method], METHOD_USES[method], repairs.refitted_model(RepairPlan(method)))
        for method in RepairMethod
    )
    return [
        Heading(say("The four repairs")),
        Table.from_rows(say("Repairs"), [row(say("No repair"), None, original), *rows]),
    ]


def _cost_by_department_blocks(study: Study, repaired: Repaired) -> list[Block]:
    if repaired.cost_details is None or not (units := repaired.cost_details.by_unit):
        return []
    rows: list[Row] = [
        {
            say("Unit"): QuotedCellValue(one.unit, study.question.by),
            say("People"): one.about[0].head_count,
            say("Cost"): NumberFormatter.for_people_in(one).with_outcome_scale(study.outcome.measure).amount(one.cost),
        }
        for one in units
    ]
    return [Heading(say("The cost by unit")), Table.from_rows(say("Cost by unit"), rows)]


def repair_opening_blocks(analysis: Analysis, review: RepairReview) -> list[Block]:
    """Return the start of the section on a repair: its callout, its chart, and any notes and warnings."""
    study, repaired = analysis.study_of_whole_audit, analysis.repair()
    if not len(repaired.changes):
        return [repair_headline(analysis, review)]
    formatter = repair_number_formatter(study, repaired)
    picture = [*_model_pass_rate_blocks(DisplayNames(study), review), *_cost_curve_blocks(repaired, formatter)]
    notes = [
        footnote(formatter.mark_as_privacy_sensitive(note_message(note)))
        for note in repaired.notes
        if note.code != NoteTemplate.MAY_BE_MONTHLY
    ]
    return [repair_headline(analysis, review), *picture, *notes, *_repair_warnings(review, formatter)]


def repair_detail_blocks(analysis: Analysis, review: RepairReview) -> list[Block]:
    """Return the display blocks on a repair's details: its cost by department, the audit of the new table, and other
    methods.
    """
    study, repaired = analysis.study_of_whole_audit, analysis.repair()
    plan = repaired.plan
    formatter = repair_number_formatter(analysis.study, repaired)
    blocks = _cost_by_department_blocks(study, repaired)
    if not len(repaired.changes):
        return [footnote(_repair_purpose_note(study))]
    if study.outcome.measure.is_rate and review.groups_after is not None:
        blocks += _method_comparison_blocks(analysis, DisplayNames(study), review)
    whom = protected_class_name(DisplayNames(study), analysis.selected_comparison_result())
    if repaired.cost_details and repaired.cost_details.period:
        blocks.append(Heading(say("The gap of {who}, audited again over all periods", who=whom)))
    else:
        blocks.append(Heading(say("The gap of {who}, audited again", who=whom)))
    blocks += _review_blocks(plan, review, formatter)
    if plan.relabels_worst_scores_first:
        blocks += _trade_off_blocks(
            analysis.method_results.gap_accuracy_curve_of_repair(plan.score, analysis.settings.for_individual_scores),
            repaired,
            formatter,
        )
    return [*blocks, footnote(_repair_purpose_note(study))]


def _review_tiles(review: RepairReview, formatter: NumberFormatter) -> HeadlineFigureTiles:
    before, after, standard_error = review.before.gap, review.after.gap, review.before.raw_standard_error

    def change(old: float, new: float) -> TranslatableText:
        return join_with_separator(" → ", [formatter.gap(old, standard_error), formatter.gap(new, standard_error)])

    now = say(
        "now likely {low} to {high}",
        low=formatter.gap(after.low, after.standard_error),
        high=formatter.gap(after.high, after.standard_error),
    )
    tiles = [
        (
            say("Raw gap, in points") if formatter.measure.is_rate else say("Raw gap"),
            change(before.raw, after.raw),
            say("before → after"),
        ),
        (
            say("Like-for-like gap"),
            change(before.estimate, after.estimate),
            say("cannot be tested") if after.obstacle else now,
        ),
    ]
    if review.groups_after is not None:
        counts = join_with_separator(" → ", [len(review.groups_before), len(review.groups_after)])
        tiles.append((say("Flagged groups"), counts, say("like for like")))
    return HeadlineFigureTiles(tiles)


def _review_blocks(plan: RepairPlan, review: RepairReview, formatter: NumberFormatter) -> list[Block]:
    before, after = review.before.gap, review.after.gap
    leakage = say(
        "The remaining context still tells a protected person from a reference one {after} of the time "
        "(before: {before}; a coin toss: 50%).",
        after=formatter.percent(review.class_auc_before_and_after[1]),
        before=formatter.percent(review.class_auc_before_and_after[0]),
    )
    message = join_sentences(
        say(
            "Audited again, by itself: {verdict}.",
            verdict=formatter.mark_as_privacy_sensitive(VERDICT_TITLES[after.verdict]),
        ),
        say("The weights were judged on a copy resampled in proportion to them.")
        if plan.method == RepairMethod.REWEIGH
        else None,
        say("Repeated rows make the new interval a little too narrow.")
        if plan.method in (RepairMethod.REWEIGH, RepairMethod.RESAMPLE)
        else None,
        leakage if plan.method == RepairMethod.REMOVE else None,
    )
    flagged = [
        NumberFormatter.for_people_in(
            formatter, *placeholder_rows_for_head_counts(group.about[0].head_count)
        ).mark_as_privacy_sensitive(say("Flagged in the repaired table: {group}.", group=group.label))
        for group in review.groups_after or ()
    ]
    gaps = list[tuple[TranslatableText, Gap]]()
    categories = ((column_value_as_message_part(label), *both) for label, both in review.categories.items())
    for name, old, new in ((say("Protected class"), before, after), *categories):
        gaps += [(say("{who}, before", who=name), old), (say("{who}, after", who=name), replace(new, about=old.about))]
    table = gaps_table(say("Gaps after repair"), say("Category"), gaps, extra_formatter=formatter)
    return [
        _review_tiles(review, formatter),
        Text(message),
        *map(Text, flagged),
        CollapsibleSection(say("Gaps before and after, by category"), [table]),
    ]


def _cost_curve_blocks(repaired: Repaired, formatter: NumberFormatter) -> list[Block]:
    if len(prices := repaired.raise_cost_curve) < 2 or not formatter.measure.has_common_unit:
        return []
    makers = [NumberFormatter.for_people_in(formatter, one) for one in prices]
    rows: list[Row] = [
        {say("Cost"): own.amount(one.cost), say("People"): one.people, say("Gap left"): own.gap(one.gap)}
        for one, own in zip(prices, makers, strict=True)
    ]
    draw = partial(amount_figures.cost_curve_chart, formatter.measure, repaired.cost)
    note = say(
        "The cost is for the period that the amounts are for, at the hours that people work, with nothing for taxes or "
        "back pay. The gap is before the models are fitted again, so a new audit can differ a little."
    )
    return [
        Chart.with_hideable_marks(
            draw, prices, (own.about for own in makers), say("Cost against the gap that is left")
        ),
        footnote(note),
        CollapsibleSection(say("The curve as a table"), [Table.from_rows(say("Cost"), rows)]),
    ]


def _trade_off_blocks(steps: Sequence[TradeOffPoint], repaired: Repaired, formatter: NumberFormatter) -> list[Block]:
    rows: list[Row] = [
        {
            say("People relabelled"): formatter.number(step.changed),
            say("Remaining gap"): formatter.percentage_points(step.gap),
            say("Accuracy: all"): formatter.percent(step.accuracy.everyone),
            say("Reference"): formatter.percent(step.accuracy.reference),
            say("Protected"): formatter.percent(step.accuracy.protected),
        }
        for step in steps
    ]
    draw = partial(trade_off_chart, steps, repaired.changed)
    return [
        Chart.hidden_or_shown_as_a_whole(draw, formatter, say("Rows changed against remaining gap and accuracy")),
        footnote(
            say("The curves relabel any protected person, worst score first. A gap above zero has been reversed.")
        ),
        CollapsibleSection(say("The curves as a table"), [Table.from_rows(say("Trade-off"), rows)]),
    ]


def _summary_json_entry(result: tuple[Repaired, RepairReview]) -> dict[str, Any]:
    repaired, review = result
    done = {
        "passed_before": review.passed_before,
        "passed_after": review.passed_after,
        "changed": repaired.changed,
        "notes": repaired.notes,
        "gap_after": review.after.gap,
    }
    return {"repair": repaired.plan.values() | done | ({"cost": repaired.cost} if repaired.question.better else {})}


def repair_review_for_report(analysis: Analysis) -> RepairReview:
    """Return the repair's review, with the slow search for groups only if the report has a section on the repair."""
    return analysis.review_repair(groups=Section.REPAIR in analysis.request.sections)


REPAIR = ReportPart(
    Section.REPAIR,
    lambda analysis: (analysis.repair(), repair_review_for_report(analysis)),
    lambda analysis, made: [*repair_opening_blocks(analysis, made[1]), *repair_detail_blocks(analysis, made[1])],
    _summary_json_entry,
)

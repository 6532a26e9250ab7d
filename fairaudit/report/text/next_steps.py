"""What to do next, drawn from the results."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from fairaudit.core.errors import InputError
from fairaudit.core.messages import (
    ColumnHeading,
    TranslatableText,
    join_sentences,
    join_with_and,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import AuditVerdict
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.process.cutoffs import CutoffVerdict
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.text.claims import append_period_of_raises, repair_number_formatter
from fairaudit.report.text.findings import append_period_to_name, protected_class_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import is_pay
from fairaudit.report.text.shapes import next_steps_for_table_shape
from fairaudit.spec.output_options import Section
from fairaudit.spec.repair_plan import RepairMethod, RepairPlan
from fairaudit.study.laws import legal_setting_of

_MOST_STEPS, _MOST_CONDITIONS = 4, 5  # the latter in the names of the findings whose files are to be read


def _open_question_steps(names: DisplayNames, analysis: Analysis) -> Iterator[TranslatableText]:
    def columns(about_data: bool) -> TranslatableText:
        asked = dict.fromkeys(one.column for one in analysis.open_questions() if one.is_about_data_error == about_data)
        return join_with_and(say("the rows") if name is None else names.column_name(name) for name in list(asked)[:3])

    if doubted := columns(about_data=True):
        yield say("Settle how {columns} should be read.", columns=doubted)
    if context := columns(about_data=False):
        yield say(
            "The result leans on {columns}. "
            "Find out if such facts were known before the decision, and may lawfully count.",
            columns=context,
        )


def _review_case_files_advice(names: DisplayNames, results: Sequence[ComparisonResult]) -> TranslatableText:
    """Return the advice to review the case files of the people in the first two findings.

    Only one finding is named if the names are long.
    """
    first = list({replace(one.comparison, stage=None, reference=""): one for one in reversed(results)}.values())
    first = sorted(first, key=list(results).index)[:2]
    if sum(1 + len(one.conditions) + bool(one.unit) + bool(one.period) for one in first) > _MOST_CONDITIONS:
        first = first[:1]
    whose, *more = (append_period_to_name(protected_class_name(names, one), one) for one in first)
    return say(
        "Read the files of {who}. The auditor can list them, the worst treated first. "
        "Ask those who decided what else they knew.",
        who=say("{some}, and of {others}", some=whose, others=more[0]) if more else whose,
    )


def _pay_raise_steps(names: DisplayNames, analysis: Analysis) -> Iterator[TranslatableText]:
    plan = analysis.request.plan if analysis.request.plan.method == RepairMethod.RELABEL else RepairPlan()
    if not (raises := analysis.with_selected_comparison(None).repair(plan)).cost > 0:
        return
    formatter = repair_number_formatter(names.study, raises)
    count, cost = formatter.number(raises.changed), append_period_of_raises(raises, formatter.amount(raises.cost))
    if plan.budget is None:
        step = say_singular_or_plural("Plan {count} raise.", "Plan {count} raises.", count)
    else:
        step = say_singular_or_plural(
            "Plan {count} raise within the budget of {budget}.",
            "Plan {count} raises within the budget of {budget}.",
            count,
            budget=formatter.amount(plan.budget),
        )
    for_hours = say("For the hours that people work, they come to {cost}.", cost=cost)
    yield join_sentences(step, for_hours if names.study.question.per else say("They come to {cost}.", cost=cost))


def _finding_steps(names: DisplayNames, analysis: Analysis) -> Iterator[TranslatableText]:
    if not (found := analysis.findings()):
        return
    if staged := next((one for one in found if one.stage), None):
        message = say(
            "Review how it is decided who reaches the {stage} stage.", stage=ColumnHeading(staged.stage or "")
        )
        yield NumberFormatter.for_people_in(staged.gap).mark_as_privacy_sensitive(message)
    if time := next((one.over_time for one in found if one.over_time and one.over_time.changed), None):
        yield NumberFormatter.for_people_in(time.during).mark_as_privacy_sensitive(
            say("Find out what changed in {period}.", period=time.periods[0])
        )
    setting = legal_setting_of(names.study.question)
    yield from filter(None, [setting.kind_step])
    if not names.study.question.has_individual_outcomes:
        yield from next_steps_for_table_shape(names.study.question, has_findings=True)
    elif names.study.question.count is None:
        yield _review_case_files_advice(names, found)
    else:
        yield say("Ask for the records of single people, with what those who decided knew of each.")
    if (
        is_pay(names.study)
        and analysis.report_section_applies(Section.REPAIR)
        and not analysis.unanswered_data_concerns()
    ):
        yield from _pay_raise_steps(names, analysis)
    yield from filter(None, [setting.law_step])


def _score_steps(names: DisplayNames, analysis: Analysis) -> Iterator[TranslatableText]:
    with suppress(InputError):
        if (found := analysis.cutoffs()) and found.verdict not in (CutoffVerdict.PASSES, CutoffVerdict.NOT_KNOWN):
            score = names.column_name(found.column.name)
            yield say("Have a specialist validate {score}: some pass it far less often than others.", score=score)
        if (rules := analysis.alternative_rules()) and rules.least_discriminatory_rule is not None:
            yield say("Try the less discriminatory rule under Alternatives on new people.")


def next_steps(analysis: Analysis) -> Callout:
    """Return the callout that lists what to do next, the most pressing step first."""
    names, conclusion = DisplayNames(analysis.study_of_whole_audit), analysis.conclusion()
    steps = [*_open_question_steps(names, analysis), *_finding_steps(names, analysis), *_score_steps(names, analysis)]
    if not (names.study.question.has_individual_outcomes or conclusion.findings):
        steps += next_steps_for_table_shape(names.study.question, has_findings=False)
    if conclusion.fails_four_fifths and not steps:
        steps = [say("Ask those who decided to justify their criteria, as these leave one group far behind.")]
    if not steps:
        unsure = say("Add more periods or places, and audit again before relying on this.")
        keep = say("Keep this report, and audit the next period in the same way.")
        is_open = conclusion.verdict in (AuditVerdict.PROVISIONAL, AuditVerdict.INCONCLUSIVE)
        steps = [unsure if is_open and not conclusion.remarks else keep]
    return Callout(CalloutTone.NOTE, say("What to do next"), steps[:_MOST_STEPS])

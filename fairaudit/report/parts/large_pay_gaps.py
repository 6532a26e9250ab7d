"""The first page's callout on the worker categories whose pay gap reaches the EU directive's threshold of 5%."""

from collections.abc import Sequence
from contextlib import suppress

from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableText, join_sentences, join_with_separator, say
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.eu_pay_reports import LegalEntityPayReport, pay_reports_by_legal_entity
from fairaudit.report.blocks import Block, Callout, CalloutTone
from fairaudit.report.part import ReportPart
from fairaudit.report.statutory.pay_assessment import NOT_THE_SAME_TEST
from fairaudit.report.statutory.pay_categories import category_name, format_money
from fairaudit.report.statutory.pay_laws import gap_in_percent
from fairaudit.report.text.notes import MessageWithRedactedVersion
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.output_options import PayPeriod, Section, StatutoryOptions
from fairaudit.study.pay_periods import PERIODS

_COSTS_DIFFER_NOTE = say(
    "The audit's raises close only its findings, and so differ from the costs in the joint pay assessment."
)


def _pay_reports_if_available(analysis: Analysis) -> Sequence[LegalEntityPayReport] | None:
    """Return the EU pay figures, or None if they were not asked for or their options are still incomplete."""
    with suppress(InputError):
        return pay_reports_by_legal_entity(analysis) or None
    return None


def sentence_on_pay_gaps_of_five_percent(
    entity_reports: Sequence[LegalEntityPayReport], options: StatutoryOptions
) -> TranslatableText:
    """Return the sentence that tells the employer every worker category with a pay gap of 5% or more, however small."""
    named = [
        say(
            "{name}: {what}",
            name=join_with_separator(
                ", ", filter(None, [duty.pay_figures.employing_entity, category_name(label, options)])
            ),
            what=gap_in_percent(NumberFormatter.for_people_in(found), found.gap),
        )
        for duty in entity_reports
        for label, found in duty.assessments.items()
    ]
    if not named:
        return say("In no category do women's and men's average pay differ by 5% or more.")
    return say(
        "The gap in all pay is 5% or more in these, where a positive one is against women: {categories}.",
        categories=join_with_separator("; ", named),
    )


def _advice_for_the_employer(
    entity_reports: Sequence[LegalEntityPayReport], options: StatutoryOptions
) -> TranslatableText:
    found = [(duty, one) for duty in entity_reports for one in duty.assessments.values()]
    total = format_money(
        entity_reports[0],
        NumberFormatter.for_people_in(*(one for _, one in found)),
        sum(duty.pay_time_basis.to_yearly_pay(one.cost_of_closing_gap) for duty, one in found),
    )
    cost = [say("To close these gaps wholly would cost {cost} a year.", cost=total)] if found else []
    return join_with_separator(" ", [sentence_on_pay_gaps_of_five_percent(entity_reports, options), *cost])


def _large_pay_gap_blocks(analysis: Analysis, entity_reports: Sequence[LegalEntityPayReport]) -> list[Block]:
    """Return the callout on pay gaps of 5% or more.

    Outside readers get a fixed text, as a category may have only two people.
    """
    elsewhere = say(
        "The joint pay assessment lists those in which women's and men's average pay differs by 5% or more."
    )
    message = MessageWithRedactedVersion(
        _advice_for_the_employer(entity_reports, analysis.request.output_options), elsewhere
    )
    period = say(
        "The audit's sums are for {period}.", period=PERIODS[entity_reports[0].pay_time_basis.basic_pay_period]
    )
    sums = join_sentences(
        _COSTS_DIFFER_NOTE, None if entity_reports[0].pay_time_basis.basic_pay_period == PayPeriod.YEAR else period
    )
    return [
        Callout(
            CalloutTone.NOTE, say("Categories of workers under the EU directive"), [message, NOT_THE_SAME_TEST, sums]
        )
    ]


EU_PAY_CATEGORIES = ReportPart(Section.SUMMARY, _pay_reports_if_available, _large_pay_gap_blocks)

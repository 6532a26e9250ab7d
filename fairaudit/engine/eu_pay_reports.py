"""Compute an employer's figures under the EU pay directive once, for all the documents that report them."""

from dataclasses import dataclass

from fairaudit.engine.analysis import Analysis
from fairaudit.methods.statutory.assessment import PayAssessment, joint_pay_assessments, pay_criteria_of
from fairaudit.methods.statutory.pay_laws import PayFigures, statutory_pay_statistics
from fairaudit.methods.statutory.pay_levels import PayLevel, pay_levels
from fairaudit.methods.statutory.pay_time_basis import PayPeriodConverter, build_pay_period_converter
from fairaudit.spec.output_options import PayReportingLaw


@dataclass(frozen=True, eq=False)
class LegalEntityPayReport:
    """One employing entity's figures under the EU pay directive.

    Levels and assessments are keyed by worker category.
    """

    pay_figures: PayFigures
    pay_time_basis: PayPeriodConverter
    pay_levels: dict[str, tuple[PayLevel, PayLevel]]  # of the women and of the men
    pay_criteria: list[str]
    assessments: dict[str, PayAssessment]  # of the categories whose gap is 5% or more
    knows_variable_pay: bool  # without a column of it, nobody may be said to have had none


def pay_criteria(analysis: Analysis, time_basis: PayPeriodConverter) -> list[str]:
    """Return the columns by which the employer justifies pay.

    By default they are the context variables that are not in doubt.
    """
    context = analysis.request.question.without_variables(analysis.variables_excluded_from_repair()).context or ()
    return pay_criteria_of(
        analysis.study_of_whole_audit.population, context, analysis.request.output_options, time_basis
    )


def pay_reports_by_legal_entity(analysis: Analysis) -> list[LegalEntityPayReport]:
    """Return the EU pay figures of each employing entity, or an empty list unless they are asked for by worker
    category.
    """

    def worked_out() -> list[LegalEntityPayReport]:
        population, asked = analysis.study_of_whole_audit.population, analysis.request.output_options
        if PayReportingLaw.EU not in asked.pay_report or not asked.worker_category:
            return []
        entities = [one for one in statutory_pay_statistics(population, asked) if one.law == PayReportingLaw.EU]
        year = build_pay_period_converter(population, asked)
        criteria = pay_criteria(analysis, year)
        return [
            LegalEntityPayReport(
                one, year, pay_levels(one), criteria, joint_pay_assessments(one, criteria), bool(asked.variable_pay)
            )
            for one in entities
        ]

    return analysis.memo.get(pay_reports_by_legal_entity, (), worked_out)

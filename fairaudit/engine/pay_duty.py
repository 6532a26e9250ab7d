"""An EU employer's figures on pay, worked out once for all the documents that tell of them."""

from dataclasses import dataclass

from fairaudit.engine.analysis import Analysis
from fairaudit.methods.statutory.assessment import PayAssessment, joint_pay_assessments, pay_criteria_of
from fairaudit.methods.statutory.pay_laws import PayFigures, statutory_pay_statistics
from fairaudit.methods.statutory.pay_levels import PayLevel, pay_levels
from fairaudit.methods.statutory.pay_year import PayTimeBasis, resolve_pay_time_basis
from fairaudit.spec.handover import PayReportingLaw


@dataclass(frozen=True, eq=False)
class EntityPayReport:
    """One employing entity's figures under the EU pay directive.

    Levels and assessments are keyed by worker category.
    """

    pay_figures: PayFigures
    pay_time_basis: PayTimeBasis
    pay_levels: dict[str, tuple[PayLevel, PayLevel]]  # of the women and of the men
    pay_criteria: list[str]
    assessments: dict[str, PayAssessment]  # of the categories whose gap is 5% or more
    knows_variable_pay: bool  # without a column of it, nobody may be said to have had none


def pay_criteria(analysis: Analysis, time_basis: PayTimeBasis) -> list[str]:
    """Return the columns by which the employer justifies pay.

    By default they are the context variables that are not in doubt.
    """
    context = analysis.request.question.without_variables(analysis.doubted_or_late_variables()).context or ()
    return pay_criteria_of(analysis.audited_study.population, context, analysis.request.output_options, time_basis)


def entity_pay_reports(analysis: Analysis) -> list[EntityPayReport]:
    """Return the EU pay figures of each employing entity, or an empty list unless they are asked for by worker
    category.
    """

    def worked_out() -> list[EntityPayReport]:
        population, asked = analysis.audited_study.population, analysis.request.output_options
        if PayReportingLaw.EU not in asked.pay_report or not asked.worker_category:
            return []
        entities = [one for one in statutory_pay_statistics(population, asked) if one.law == PayReportingLaw.EU]
        year = resolve_pay_time_basis(population, asked)
        criteria = pay_criteria(analysis, year)
        return [
            EntityPayReport(
                one, year, pay_levels(one), criteria, joint_pay_assessments(one, criteria), bool(asked.variable_pay)
            )
            for one in entities
        ]

    return analysis.memo.get(entity_pay_reports, (), worked_out)

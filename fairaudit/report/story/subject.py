"""What all the scenes of a story share: the finding and the variable that it is about, and how it shows a mean."""

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FormattedNumber, NumberFormatter
from fairaudit.study.coarsen import ContextVariable

_MAX_FINDINGS_SEARCHED = 20  # for one about the people of the selected comparison


def variables_by_influence(analysis: Analysis) -> list[ContextVariable]:
    """Return the context variables, starting with the one that moves the gap most."""
    ranks = {one.name: rank for rank, one in enumerate(analysis.method_results.context_variable_checks().covariates)}
    return sorted(analysis.study.context, key=lambda variable: ranks.get(variable.name, len(ranks)))


def row_positions_of_harmed_people(analysis: Analysis, finding: ComparisonResult) -> Ints:
    """Return the positions, in the whole table, of the protected people whom a finding is about."""
    study, lookup = finding.category_pair.study, analysis.findings().unit_period_lookup
    return study.positions[
        study.category_mask(finding.category_pair.protected_category)
        & lookup.mask_of_people_in_comparison(study, finding)
    ]


def first_subgroup_finding(analysis: Analysis) -> ComparisonResult | None:
    """Return the first finding about a subgroup of the current comparison's protected people, unless one covers them
    all.
    """
    return analysis.memo.get(first_subgroup_finding, (), lambda: _find_first_subgroup_finding(analysis))


def _find_first_subgroup_finding(analysis: Analysis) -> ComparisonResult | None:
    whole = analysis.selected_comparison_result()
    findings = analysis.findings()
    study = analysis.study
    if not findings or any(one.comparison == whole.comparison for one in findings):
        return None
    is_protected = np.zeros(len(study.columns.table), bool)
    is_protected[study.positions[study.protected]] = True
    eligible = (
        one
        for one in findings[:_MAX_FINDINGS_SEARCHED]
        if analysis.comparison_in_focus is None or one.stage == whole.stage
    )
    return next((one for one in eligible if is_protected[row_positions_of_harmed_people(analysis, one)].all()), None)


def variable_to_split_people_by(analysis: Analysis) -> ContextVariable | None:
    """Return the variable by which the story sorts people: one that singles out a finding, or that moves the gap most.

    It must put these people into more than one bin.
    """
    varied = [one for one in variables_by_influence(analysis) if one.bins.min() < one.bins.max()]
    singling_out: list[str | None] = []
    if finding := first_subgroup_finding(analysis):
        singling_out = [analysis.study_of_whole_audit.question.by if finding.unit else None, *finding.conditions]
    return min(varied, key=lambda variable: variable.name not in singling_out, default=None)


def mean_outcome_for_display(names: DisplayNames, level: float) -> FormattedNumber:
    """Return a mean outcome for display: an amount, or the percentage who were hired, laid off or whatever the decision
    is.
    """
    formatter = NumberFormatter.for_people_in(names.study)
    if not formatter.measure.is_rate:
        return formatter.amount(level)
    share = names.outcome_verb().share_of_people_it_describes(level)
    return formatter.percent(share, 0 if 0.05 <= share <= 0.99 or share in (0, 1) else None)

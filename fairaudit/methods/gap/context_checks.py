"""Check each context variable for signs that it is no fair reason, so that the user can be asked about it.

The data cannot prove that a column was filled in after the decision, or is itself biased. It can show which columns the
verdict depends on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools, Ints, rank_distinct_rows
from fairaudit.core.concern import Concern
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.methods.gap.least_squares import CovariateEffect, LeastSquares
from fairaudit.methods.gap.proxies import ProxyVariable
from fairaudit.models.separation import best_cutoff_accuracy, leave_one_out_accuracy
from fairaudit.spec.question import AmountScale
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.context_screening import rank_correlation
from fairaudit.study.layouts import recognise_table_format
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.prepare import Study
from fairaudit.tables import hints

_LEAK_ACCURACY = 0.85  # the balanced accuracy from which a column nearly fixes the outcome
_LEAK_ACCURACY_IF_COARSE = (
    0.75  # the same, for a column of only a few values: a lawful reason is rarely so close and so coarse
)
_LEAK_CORRELATION = 0.95  # a rank correlation
_CRITICAL_Z = 1.96  # standard errors
_MOST_PEOPLE = 100_000


@dataclass(frozen=True)
class ContextVariableChecks:
    """Each context variable's effect on the gap and the concerns about it, before the user's answers are considered."""

    covariates: tuple[CovariateEffect, ...]
    concerns: tuple[Concern, ...]

    def open_concerns(self, study: Study) -> tuple[Concern, ...]:
        """Return the concerns that the user has not answered."""
        answered = (*study.question.accepted, *study.question.doubtful)
        return tuple(concern for concern in self.concerns if concern.column not in answered)

    def variables_in_doubt(self, study: Study) -> list[str]:
        """Return the variables that are doubtful or have an open concern, by descending effect on the gap."""
        names = {*study.question.doubtful, *(one.column for one in self.open_concerns(study))}
        return [covariate.name for covariate in self.covariates if covariate.name in names]


def _signs_variable_leaks_outcome(
    variable: ContextVariable, blank: Bools, entry_indices: Ints, is_favourable: Bools
) -> Iterator[Note]:
    counts = np.bincount(is_favourable, minlength=2)
    luck = 0.5 + np.sqrt(np.sum(1 / np.maximum(counts, 1)))  # what the best of all cut-offs reaches once in a thousand
    codes = variable.value_codes[entry_indices]
    accuracy = leave_one_out_accuracy(codes, is_favourable)
    # A number's cut-offs are tried only if neither outcome is rare, since any good score singles out a rare event.
    if variable.number_by_code is not None and counts.min() >= 0.02 * len(entry_indices):
        ends = {-1, codes.max() + 1 if blank.any() else -1}
        accuracy = max(accuracy, *(best_cutoff_accuracy(np.where(blank, end, codes), is_favourable) for end in ends))
    elif variable.number_by_code is not None and codes.max() > 3:
        accuracy = 0.5
    if accuracy >= max(_LEAK_ACCURACY_IF_COARSE if codes.max() <= 2 else _LEAK_ACCURACY, luck):
        yield NoteTemplate.FOLLOWS_OUTCOME(accuracy=accuracy)
    elif blank.any():
        shares = np.bincount(is_favourable, ~blank, 2) / np.maximum(counts, 1)  # filled in, by outcome
        for marked in (shares, 1 - shares):
            if marked.min() <= marked.max() / 20 and marked.max() >= 0.2 and marked.max() * counts.min() >= 15:
                yield NoteTemplate.BLANKS_FOLLOW_OUTCOME()
                return


def _signs_variable_leaks_amount(
    variable: ContextVariable, entry_indices: Ints, outcome: AmountOutcome
) -> Iterator[Note]:
    numbers = variable.numbers
    if (
        numbers is not None
        and rank_correlation(numbers[entry_indices], outcome.amounts[entry_indices]) >= _LEAK_CORRELATION
    ):
        yield NoteTemplate.FOLLOWS_AMOUNT()


def note_on_gap_without_variable(measure: OutcomeScale, covariate: CovariateEffect) -> Note:
    """Return a note for the user that says by how much the gap would change without a context variable."""
    if measure.scale == AmountScale.UNITS:
        return NoteTemplate.MOVES_AMOUNT(shift=(measure, covariate.shift))
    return NoteTemplate.MOVES_GAP(shift=covariate.shift)


def _one_row_per_cluster(study: Study, variable: ContextVariable, entry_indices: Ints) -> Ints:
    """Return one entry per cluster if the variable is constant within clusters, or else all the entries.

    Otherwise such a variable would seem to predict the outcome merely by identifying the cluster.
    """
    if study.sampling_design.clusters is None:
        return entry_indices
    pairs = rank_distinct_rows(
        [study.sampling_design.clusters[entry_indices], variable.value_codes[entry_indices]], len(entry_indices)
    )
    if pairs.max() + 1 > 1.1 * study.sampling_design.count_independent_people_or_clusters(entry_indices):
        return entry_indices
    shuffled = np.random.default_rng(0).permutation(len(entry_indices))
    return entry_indices[shuffled[np.unique(pairs[shuffled], return_index=True)[1]]]


def _signs_dates_follow_decision(study: Study, name: str) -> Iterator[Note]:
    columns, rows = study.population.columns, study.population.compared_rows
    for other in columns.searched if columns[name].kind == ColumnKind.DATE else ():
        named = other != name and hints.heading_suggests_decision_date(other, study.question.outcome)
        if named and columns[other].kind == ColumnKind.DATE and not columns[other].parsing_ambiguity_message:
            days = columns[name].values()[rows] - columns[other].values()[rows]
            if np.count_nonzero(days > 0) > max(np.count_nonzero(np.isfinite(days)) / 2, 0):
                yield NoteTemplate.DATED_LATER(other=other)
                return


def _verdict_depends_on_variable(least_squares: LeastSquares, name: str, follows: bool) -> bool:
    """Return whether dropping the variable makes a finding appear, vanish or move by more than its standard error.

    A variable that `follows` the outcome can also make "no gap" look surer than it is.
    """
    (gap, standard_error) = least_squares.adjusted_gap(least_squares.names)
    (other, other_error) = least_squares.adjusted_gap(set(least_squares.names) - {name})
    shows = {abs(gap) > _CRITICAL_Z * standard_error, abs(other) > _CRITICAL_Z * other_error}
    if follows and (abs(gap - other) > standard_error or other_error > 1.1 * standard_error):
        return True
    return True in shows and abs(gap - other) > min(standard_error, other_error) / (1 if len(shows) == 1 else 4)


def check_context_variables(
    study: Study, least_squares: LeastSquares, stand_ins: Sequence[ProxyVariable]
) -> ContextVariableChecks:
    """Return concerns about context variables that may result from the outcome, move the gap much, or be proxies for
    the trait.

    A concern is raised only if the audit's answer depends on the variable.
    """
    covariates, variables = least_squares.covariate_effects(), {variable.name: variable for variable in study.context}
    outcome, measure = study.outcome, study.outcome.measure
    raw = measure.gap_between(study.rate_or_mean(study.protected), study.rate_or_mean(~study.protected))
    standard_error = measure.standard_error(*least_squares.adjusted_gap(least_squares.names))
    sampled = study.sampling_design.draw_random_people(_MOST_PEOPLE, 0)
    strong = {one.name: one for one in stand_ins if one.strong}
    known_before = layout.context if (layout := recognise_table_format(study.population.columns)) else []
    concerns = []
    for covariate in covariates:
        name = covariate.name
        entries = _one_row_per_cluster(study, variables[name], sampled)
        blank = study.population.columns[name].codes[study.rows[entries]] < 0
        if name in known_before:
            reasons = []
        elif isinstance(outcome, AmountOutcome):
            reasons = list(_signs_variable_leaks_amount(variables[name], entries, outcome))
        else:
            reasons = list(
                _signs_variable_leaks_outcome(variables[name], blank, entries, outcome.is_favourable[entries])
            )
            reasons += _signs_dates_follow_decision(study, name)
        follows = bool(reasons)
        if abs(covariate.shift) >= max(abs(raw) / 10, 2 * standard_error, 1e-6):
            reasons.append(note_on_gap_without_variable(measure, covariate))
        if name in strong:
            reasons.append(NoteTemplate.STANDS_IN(auc=strong[name].auc))
        if (
            reasons
            and name not in study.question.currency_and_pay_basis_columns
            and _verdict_depends_on_variable(least_squares, name, follows)
        ):
            concerns.append(Concern(name, tuple(reasons)))
    return ContextVariableChecks(covariates, tuple(concerns))

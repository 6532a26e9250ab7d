"""The audit for outside readers: the same audit, run again without the few people whom its totals would reveal."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.errors import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.comparisons import Comparisons
from fairaudit.engine.disclosure import statistics_safe_to_publish
from fairaudit.methods.statutory.local_law_144 import classify_by_sex_and_race
from fairaudit.methods.statutory.pay_laws import cell_values_meaning_women_and_men, sex_column
from fairaudit.spec.question import Question
from fairaudit.spec.request import AuditRequest
from fairaudit.spec.shape import TableShape
from fairaudit.study.population import AuditedRows, build_audited_rows
from fairaudit.study.prepare import prepare_study
from fairaudit.study.small_groups import SmallGroupSuppressor, SuppressedPeople
from fairaudit.tables.meaning.columns import Columns


def _group_codes_of_each_report_table(analysis: Analysis) -> Iterator[Ints]:
    """Yield an array of group codes for each way in which the report splits people, such as by department.

    A row in no group has −1.
    """
    study, places = analysis.comparisons.study, analysis.findings().unit_period_lookup
    of_entries = [places.org_unit_codes(study)] if places.unit else []
    of_entries += [places.periods_of(study).codes] if places.periods else []
    if analysis.comparisons.as_asked.baseline.has_few_covariate_patterns:
        of_entries += [variable.bins for variable in study.context if variable.name != places.unit]
    for codes in of_entries:
        of_rows = np.full(len(study.population.people_per_row), -1, np.int32)
        of_rows[study.rows] = codes
        yield of_rows[study.population.decided_rows]
    if analysis.comparisons.has_named_classes and len(study.question.sensitive) > 1:  # the traits are crossed
        yield study.population.classes.value_combination_of_row[study.population.decided_rows]


def _gap_discloses_outcomes_of_unmatched_people(analysis: Analysis) -> bool:
    """Return whether publishing the adjusted gap beside both raw means would reveal the outcomes of the unmatched
    people.
    """
    if (detail := analysis.conclusion().main_comparison_detail) is None:
        return False
    figures = [detail.overview.people_disclosed_by_gap_alone, detail.overview.gap.about]
    people_index = analysis.study_of_whole_audit.population.people_index
    return not statistics_safe_to_publish(
        people_index, figures, analysis.request.output_options.smallest_cell
    ).issuperset(figures[1])


def _employees_counted_by_pay_law(analysis: Analysis) -> Bools | bool:
    """Return a mask of the employees whom a pay-reporting law counts.

    The law wants them all counted, so they are left out for privacy only if no gap could be published otherwise.
    """
    population, asked = analysis.study_of_whole_audit.population, analysis.request.output_options
    if not asked.pay_report or _gap_discloses_outcomes_of_unmatched_people(analysis):
        return False
    column = population.columns[sex_column(population, asked)]
    return column.rows_with_values([value for value in cell_values_meaning_women_and_men(column, asked) if value])[
        population.decided_rows
    ]


def _rows_to_suppress(analysis: Analysis) -> tuple[Ints, bool]:
    """Return the rows to leave out for privacy, and whether any of them is the only one of its category to reach a
    stage.
    """
    population, asked = analysis.study_of_whole_audit.population, analysis.request.output_options
    rows, progress, smallest = population.decided_rows, population.stage_progress, asked.smallest_cell
    traits = [one.codes[rows] for one in population.classes.sensitive_attributes]
    published = classify_by_sex_and_race(population, asked).classes.sensitive_attributes if asked.local_law_144 else ()
    crossed, places = [one.codes[rows] for one in published], list(_group_codes_of_each_report_table(analysis))
    stages = [progress.furthest_stage[rows] >= stage for stage in range(1, progress.final_stage)] if progress else []
    # Where each situation is simply compared by itself, the gaps are further equations, so it takes more to hide in.
    most = 2 * smallest if analysis.comparisons.as_asked.baseline.has_few_covariate_patterns else smallest
    counts, is_at_a_stage = SmallGroupSuppressor(population, smallest, _employees_counted_by_pay_law(analysis)), False
    while True:  # whoever goes may leave others nearly alone
        went = [counts.leave_out_small_categories(trait) for trait in traits]
        went += [counts.leave_out_small_categories(*crossed)] if crossed else []
        went += [
            counts.leave_out_small_groups_in_departments(trait, place, most) for trait in traits for place in places
        ]
        alone = [counts.leave_out_only_person_to_reach_stage(trait, reached) for trait in traits for reached in stages]
        is_at_a_stage |= any(alone)
        if not any(went + alone):
            return rows[counts.left_out], is_at_a_stage


def _row_positions_in_source_table(population: AuditedRows, rows: Ints) -> Ints:
    """Return the positions of some rows in the source table, including any duplicate rows that were merged
    into them.
    """
    positions = population.positions[rows]
    candidate = population.stage_progress.candidate_id_column if population.stage_progress else None
    for name in filter(None, [*population.question.per_person, candidate]):
        codes = population.unfiltered_columns[name].codes
        positions = np.union1d(positions, np.flatnonzero(np.isin(codes, codes[positions]) & (codes >= 0)))
    return np.flatnonzero(
        np.isin(population.original_row_of_duplicate, population.original_row_of_duplicate[positions])
    )


def _question_without_suppressed_values(analysis: Analysis, rows: Ints, columns: Columns) -> Question:
    """Return the audit's question without the category values that only the suppressed rows had."""
    question, population = analysis.request.question, analysis.study_of_whole_audit.population
    remaining = population.classes.value_combination_of_row[np.setdiff1d(population.decided_rows, rows)]
    occupied = np.bincount(remaining + 1, minlength=len(population.classes.class_by_value_combination) + 1)[1:] > 0

    def still_there(names: tuple[str, ...]) -> tuple[str, ...]:
        kept = tuple(
            name
            for name in names
            if (population.classes.mask_of_combinations_in_named_categories([name]) & occupied).any()
        )
        return kept or names  # a class of only the few is an error, and not everybody else

    unknown = [
        value
        for value in question.unknown
        if any(columns[name].find_value_code(value) is not None for name in question.sensitive)
    ]
    return replace(
        question,
        protected=still_there(question.protected),
        reference=still_there(question.reference),
        unknown=tuple(unknown),
    )


def _audit_without_rows(analysis: Analysis, rows: Ints, is_at_a_stage: bool) -> Analysis | None:
    """Return the audit run again without the given rows, or None if nothing could be audited without them."""
    population, all_columns = analysis.study_of_whole_audit.population, analysis.table_columns
    positions = _row_positions_in_source_table(population, rows)
    few = SuppressedPeople(
        all_columns.dataset,
        positions,
        population.people_index.head_count(rows),
        int(population.people_per_row[rows].sum()),
        is_at_a_stage,
    )
    with suppress(InputError):
        columns = all_columns.reparsed_for_rows(np.delete(np.arange(len(all_columns.table)), positions))
        study = prepare_study(build_audited_rows(columns, _question_without_suppressed_values(analysis, rows, columns)))
        comparisons = Comparisons(study, analysis.settings.seed, analysis.comparisons.has_named_classes)
        comparisons.planned_comparisons()
        return Analysis(comparisons, analysis.request, analysis.notes_on_defaults, suppressed_people=few)
    return None


def audit_without_identifiable_people(analysis: Analysis) -> Analysis:
    """Return the audit as outside readers get it: run again without the people who could be recognised in it.

    It is the same audit if there are no such people, or if nothing is to be withheld.
    """
    asked, analysis = analysis.request.output_options, analysis.with_selected_comparison(None)
    # In a list of the chosen, a small category is itself the finding, so nobody is left out.
    if not asked.withholds_small_groups or analysis.request.question.shape == TableShape.CHOSEN:
        return analysis
    rows, is_at_a_stage = analysis.memo.get(_rows_to_suppress, (), lambda: _rows_to_suppress(analysis))
    if not len(rows):
        return analysis
    without = analysis.shared_memo.get(
        SuppressedPeople, rows.tobytes(), lambda: _audit_without_rows(analysis, rows, is_at_a_stage)
    )
    if without is None:
        return analysis
    followups = {name: value for name, value in analysis.resolved_period_and_cutoff_options().values().items() if value}
    request = replace(analysis.request, output=analysis.request.output | followups)
    return without.shared_memo.get(AuditRequest, request, lambda: replace(without, request=request))

"""The audit for outside readers: the same audit, run again without the few people whom its totals would reveal."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.errors import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.comparisons import Comparisons
from fairaudit.engine.disclosure import publishable_cells
from fairaudit.methods.statutory.local_law import classify_by_sex_and_race
from fairaudit.methods.statutory.pay_laws import sex_column, values_for_women_and_men
from fairaudit.spec.question import Question
from fairaudit.spec.request import AuditRequest
from fairaudit.spec.shape import TableShape
from fairaudit.study.few import SmallGroupSuppressor, SuppressedPeople
from fairaudit.study.population import Population, build_population
from fairaudit.study.prepare import prepare_study
from fairaudit.tables.meaning.columns import Columns


def _breakdown_codes(analysis: Analysis) -> Iterator[Ints]:
    """Yield, for each way in which the report splits people (such as by department), each row's group, or −1
    for none.
    """
    study, places = analysis.comparisons.study, analysis.findings().unit_period_lookup
    of_entries = [places.org_unit_codes(study)] if places.unit else []
    of_entries += [places.periods_of(study).codes] if places.periods else []
    if analysis.comparisons.as_asked.baseline.has_few_context_profiles:
        of_entries += [variable.bins for variable in study.context if variable.name != places.unit]
    for codes in of_entries:
        of_rows = np.full(len(study.population.people_per_row), -1, np.int32)
        of_rows[study.rows] = codes
        yield of_rows[study.population.decided_rows]
    if analysis.comparisons.has_named_classes and len(study.question.sensitive) > 1:  # the traits are crossed
        yield study.population.classes.value_combination_of_row[study.population.decided_rows]


def _gap_reveals_unmatched_people(analysis: Analysis) -> bool:
    """Return whether publishing the adjusted gap beside both raw means would reveal the outcomes of the unmatched
    people.
    """
    if (detail := analysis.conclusion().main_comparison_detail) is None:
        return False
    figures, census = (
        [detail.overview.people_disclosed_by_gap_alone, detail.overview.gap.about],
        analysis.audited_study.population.row_census,
    )
    return not publishable_cells(census, figures, analysis.request.output_options.smallest_cell).issuperset(figures[1])


def _statutory_employees(analysis: Analysis) -> Bools | bool:
    """Return a mask of the employees whom a pay-reporting law counts.

    They are not suppressed, unless no gap could be shown.
    """
    population, asked = analysis.audited_study.population, analysis.request.output_options
    if not asked.pay_report or _gap_reveals_unmatched_people(analysis):
        return False
    column = population.columns[sex_column(population, asked)]
    return column.rows_with_values([value for value in values_for_women_and_men(column, asked) if value])[
        population.decided_rows
    ]


def _rows_to_suppress(analysis: Analysis) -> tuple[Ints, bool]:
    """Return the rows to leave out for privacy, and whether any of them is the only one of its category to reach a
    stage.
    """
    population, asked = analysis.audited_study.population, analysis.request.output_options
    rows, progress, smallest = population.decided_rows, population.stage_progress, asked.smallest_cell
    traits = [one.codes[rows] for one in population.classes.sensitive_attributes]
    published = classify_by_sex_and_race(population, asked).classes.sensitive_attributes if asked.local_law_144 else ()
    crossed, places = [one.codes[rows] for one in published], list(_breakdown_codes(analysis))
    stages = [progress.furthest_stage[rows] >= stage for stage in range(1, progress.final_stage)] if progress else []
    # Where each situation is simply compared by itself, the gaps are further equations, so it takes more to hide in.
    most = 2 * smallest if analysis.comparisons.as_asked.baseline.has_few_context_profiles else smallest
    counts, is_at_a_stage = SmallGroupSuppressor(population, smallest, _statutory_employees(analysis)), False
    while True:  # whoever goes may leave others nearly alone
        went = [counts.leave_out_small_categories(trait) for trait in traits]
        went += [counts.leave_out_small_categories(*crossed)] if crossed else []
        went += [counts.leave_out_few_per_department(trait, place, most) for trait in traits for place in places]
        alone = [counts.leave_out_sole_person_at_stage(trait, reached) for trait in traits for reached in stages]
        is_at_a_stage |= any(alone)
        if not any(went + alone):
            return rows[counts.left_out], is_at_a_stage


def _source_positions(population: Population, rows: Ints) -> Ints:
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
    question, population = analysis.request.question, analysis.audited_study.population
    remaining = population.classes.value_combination_of_row[np.setdiff1d(population.decided_rows, rows)]
    occupied = np.bincount(remaining + 1, minlength=len(population.classes.class_by_value_combination) + 1)[1:] > 0

    def still_there(names: tuple[str, ...]) -> tuple[str, ...]:
        kept = tuple(
            name for name in names if (population.classes.value_combinations_named_by([name]) & occupied).any()
        )
        return kept or names  # a class of only the few is an error, and not everybody else

    unknown = [
        value
        for value in question.unknown
        if any(columns[name].find_code(value) is not None for name in question.sensitive)
    ]
    return replace(
        question,
        protected=still_there(question.protected),
        reference=still_there(question.reference),
        unknown=tuple(unknown),
    )


def _audit_without_rows(analysis: Analysis, rows: Ints, is_at_a_stage: bool) -> Analysis | None:
    """Return the audit run again without the given rows, or None if nothing could be audited without them."""
    population, all_columns = analysis.audited_study.population, analysis.table_columns
    positions = _source_positions(population, rows)
    few = SuppressedPeople(
        all_columns.dataset,
        positions,
        population.row_census.head_count(rows),
        int(population.people_per_row[rows].sum()),
        is_at_a_stage,
    )
    with suppress(InputError):
        columns = all_columns.of_rows(np.delete(np.arange(len(all_columns.table)), positions))
        study = prepare_study(build_population(columns, _question_without_suppressed_values(analysis, rows, columns)))
        comparisons = Comparisons(study, analysis.settings.seed, analysis.comparisons.has_named_classes)
        comparisons.planned_comparisons()
        return Analysis(comparisons, analysis.request, analysis.notes_on_defaults, suppressed_people=few)
    return None


def audit_without_identifiable_people(analysis: Analysis) -> Analysis:
    """Return the audit as outside readers get it: run again without the people who could be recognised in it.

    It is the same audit if there are no such people, or if nothing is to be withheld.
    """
    asked, analysis = analysis.request.output_options, analysis.focused_on(None)
    if (
        not asked.withholds_small_groups or analysis.request.question.shape == TableShape.CHOSEN
    ):  # there a small category is the finding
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

"""The comparisons that one question calls for, their results, and any one of them opened in detail."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_STAGES
from fairaudit.core.notes import NoteTemplate
from fairaudit.engine.method_results import MethodResults
from fairaudit.methods.findings.ages import worst_age_ranges
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup, as_mask_over_audited_rows
from fairaudit.methods.findings.pairs import (
    CategoryPair,
    UntestedCategory,
    category_pair_from_question,
    category_pairs,
    category_pairs_against_population,
    record_untestable_trait,
    study_of_trait,
    study_of_user_named_classes,
    user_named_category_pairs,
)
from fairaudit.methods.findings.rating_thresholds import at_most_significant_rating_thresholds
from fairaudit.methods.findings.results import (
    ComparisonResult,
    Findings,
    estimate_comparison_gap,
    result_of_user_named_comparison,
)
from fairaudit.methods.findings.search import search_for_findings
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.subset_models import ModelsReusedForSubset
from fairaudit.methods.process.periods import periods_of
from fairaudit.propose.data_checks import DataCheck, check_data
from fairaudit.propose.suggest import suggest_department_column
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.settings import Settings
from fairaudit.spec.shape import TableShape
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study
from fairaudit.study.traits import has_several_categories, study_of_question, traits_of


@dataclass(frozen=True)
class PlannedComparisons:
    """The pairs of categories that an audit will test, and the comparisons that it cannot test."""

    pairs: tuple[CategoryPair, ...]
    untested_categories: tuple[UntestedCategory, ...]


class Comparisons:
    """All the comparisons between categories that an audit's question calls for, and their results.

    No figure here depends on the user's answers about the context variables.
    """

    def __init__(
        self, study: Study, seed: int, has_named_classes: bool, earlier: Sequence[NuisanceModels] = ()
    ) -> None:
        """Set up the comparisons. The propensity models of an `earlier` audit of the same people are reused,
        if given.
        """
        self.study, self.seed, self.has_named_classes, self._earlier = study, seed, has_named_classes, earlier
        self.as_asked, self.memo = MethodResults(NuisanceModels(study, seed, *earlier)), ResultCache(MAX_STAGES)

    def _cached_method_results(self, study: Study) -> MethodResults:
        return self.as_asked if study is self.study else MethodResults(NuisanceModels(study, self.seed, *self._earlier))

    @memoised
    def results_for_user_named_trait(self) -> MethodResults:
        """Return the results for the trait, such as race, to which the protected and reference classes that the user
        named belong.
        """
        return self._cached_method_results(study_of_user_named_classes(self.study))

    def user_named_category_pair(self) -> CategoryPair:
        """Return the pair of the protected class and the reference class that the user named."""
        if self.study.question.ratings:
            return self.planned_comparisons().pairs[0]
        return replace(
            category_pair_from_question(self.results_for_user_named_trait().baseline, self.study.question),
            is_named_by_user=True,
        )

    @memoised
    def _results_of_each_trait(self) -> tuple[list[MethodResults], list[UntestedCategory]]:
        question = self.study.question
        found = list[MethodResults]()
        untested = list[UntestedCategory]()
        if question.shape == TableShape.CHOSEN:
            return [self.as_asked], []
        named = self.results_for_user_named_trait().study.question.sensitive if self.has_named_classes else ()
        for trait in (trait for trait in traits_of(self.study) if trait[0] not in named):
            if len(question.sensitive) > len(trait) and not has_several_categories(self.study, trait):
                untested.append(UntestedCategory(JOINER.join(trait), None, NoteTemplate.ONE_CATEGORY(), question.stage))
                continue
            try:
                found.append(self._cached_method_results(study_of_trait(self.study, trait)))
            except InputError as error:
                if not (named or len(question.sensitive) > len(trait)):
                    raise
                untested.append(record_untestable_trait(trait, error, question.stage))
        return found, untested

    def results_by_trait(self) -> list[MethodResults]:
        """Return the results of each audited trait, such as sex or race, controlling for the other traits.

        Classes that the user named get a set of results of their own.
        """
        return (
            [self.as_asked, *self._results_of_each_trait()[0]]
            if self.has_named_classes
            else self._results_of_each_trait()[0]
        )

    def fitted_nuisance_models(self) -> list[NuisanceModels]:
        """Return the baseline models made so far, for reuse in an audit of other outcomes of the same people."""
        made = [
            self.as_asked,
            *([self.results_for_user_named_trait()] if self.memo.has("results_for_user_named_trait") else []),
        ]
        return [
            results.baseline
            for results in (*made, *(self.results_by_trait() if self.memo.has("_results_of_each_trait") else ()))
        ]

    def population_by_trait(self) -> Iterator[AuditedRows]:
        """Return, for each audited trait, the audited rows divided into that trait's categories."""
        return (trait.study.population for trait in self.results_by_trait())

    def context_variable_concerns(self) -> list[Concern]:
        """Return the concerns about context variables, such as one that may be a proxy for a trait or recorded after
        the decision.

        If the audit has several gaps, each concern says which one it affects.
        """
        question, found = self.study.question, dict[str | None, Concern]()
        for trait in self.results_by_trait() if question.context and question.has_individual_outcomes else ():
            columns = trait.study.question.sensitive
            reference = trait.study.population.reference_class.label_without_column_names
            whose = (
                [NoteTemplate.OF_TRAIT(columns=columns, reference=reference)]
                if question.by or self.results_by_trait()[1:]
                else []
            )
            for one in trait.context_variable_checks().concerns:
                found.setdefault(one.column, replace(one, reasons=(*one.reasons, *whose)))
        return [one for name, one in found.items() if name in (question.context or ())]

    @memoised
    def data_check(self) -> DataCheck:
        """Return the result of checking the data for doubts that could change the findings."""
        return check_data(self.study, self.has_named_classes, self.seed, lambda: self.planned_comparisons().pairs)

    def _category_pairs_of_trait(
        self, models: NuisanceModels, is_named: bool
    ) -> tuple[list[CategoryPair], list[UntestedCategory]]:
        if self.study.question.shape == TableShape.CHOSEN:
            return category_pairs_against_population(models), []
        if is_named:
            asked = replace(self.study.question, stage=models.study.question.stage)
            return at_most_significant_rating_thresholds(models, partial(user_named_category_pairs, question=asked))
        pairs, untested = at_most_significant_rating_thresholds(models, category_pairs)
        return [
            *pairs,
            *(
                one
                for pair in pairs
                if pair.is_age_range and pair.question.shape != TableShape.MEANS
                for one in worst_age_ranges(pair)
            ),
        ], untested

    @memoised
    def planned_comparisons(self) -> PlannedComparisons:
        """Return the pairs to test for each trait: from the first stage to the outcome, and then at each stage."""
        progress, (others, untested) = self.study.population.stage_progress, self._results_of_each_trait()
        stages = (
            progress.stage_names[1:]
            if progress and len(progress.stage_names) > 2 and not self.study.question.stage
            else ()
        )
        traits = [
            *([(self.results_for_user_named_trait(), True)] if self.has_named_classes else []),
            *((one, False) for one in others),
        ]
        pairs, untested = list[CategoryPair](), list(untested)
        for stage in (None, *stages):
            for trait, is_named in traits:
                study = trait.study
                try:
                    if stage is not None:
                        study = study_of_question(
                            study, replace(study.question, stage=stage, cluster=study.population.cluster_column)
                        )
                    some, not_tested = self._category_pairs_of_trait(
                        self._cached_method_results(study).baseline if stage else trait.baseline, is_named
                    )
                except InputError as error:  # nobody of a class reached that stage
                    some, not_tested = [], [record_untestable_trait(study.question.sensitive, error, stage)]
                pairs, untested = pairs + some, untested + not_tested
        if not pairs:
            raise InputError(
                next(dict(one.reason.values)["text"] for one in untested if one.reason.code == NoteTemplate.AS_WRITTEN)
            )
        return PlannedComparisons(tuple(pairs), tuple(untested))

    @memoised
    def unit_and_period_lookup(self, period_and_cutoff_options: PeriodAndCutoffOptions) -> OrgUnitAndPeriodLookup:
        """Return the object that tells each row's organisational unit and period, within which gaps are also tested.

        With periods, a unit is guessed if none is named.
        """
        periods, study = None, self.study
        with suppress(InputError):  # asking for the trend says why
            if period_and_cutoff_options.period:
                periods = periods_of(
                    study,
                    period_and_cutoff_options.period,
                    period_and_cutoff_options.period_unit,
                    period_and_cutoff_options.period_order,
                )
        unit = study.question.by or (
            suggest_department_column(study.columns, study.question.column_roles()) if periods else None
        )
        return OrgUnitAndPeriodLookup(unit, periods)

    @memoised
    def findings(self, settings: Settings, period_and_cutoff_options: PeriodAndCutoffOptions) -> Findings:
        """Return the gaps that are significant after adjusting for all the audit's tests, at a family-wise error rate
        of α.
        """
        listed = self.planned_comparisons()
        return search_for_findings(
            listed.pairs, listed.untested_categories, settings, self.unit_and_period_lookup(period_and_cutoff_options)
        )

    def result(
        self, comparison: Comparison | None, settings: Settings, period_and_cutoff_options: PeriodAndCutoffOptions
    ) -> ComparisonResult:
        """Return one comparison's result: by default the named comparison's, or else the first finding's in the whole
        table.
        """
        if self.has_named_classes and comparison in (None, (named := self.user_named_category_pair()).comparison):
            return result_of_user_named_comparison(named, settings.alpha)  # which needs no search
        findings = self.findings(settings.for_group_search, period_and_cutoff_options)
        first = (
            findings.result_across_all_stages(findings[0]).widened_to_whole_table()
            if findings
            else findings.tested_results[0]
        )
        return findings.result(comparison or first) or findings.result(first) or findings.tested_results[0]

    def method_results_for_comparison(
        self, comparison: Comparison | None, settings: Settings, period_and_cutoff_options: PeriodAndCutoffOptions
    ) -> MethodResults:
        """Return the groups, scores and other detailed results of one comparison.

        None selects the default comparison.
        """
        question = self.study.question
        if not question.has_individual_outcomes:
            return self.as_asked
        if (
            self.has_named_classes
            and comparison is None
            and self.results_for_user_named_trait() is self.as_asked
            and not question.ratings
        ):
            return self.as_asked  # before any model is fitted
        return self.method_results_for_people_in_result(
            self.result(comparison, settings, period_and_cutoff_options), period_and_cutoff_options
        )

    def method_results_for_people_in_result(
        self, result: ComparisonResult, period_and_cutoff_options: PeriodAndCutoffOptions
    ) -> MethodResults:
        """Return the results of the detailed methods for just the people of one tested result, reusing the models
        behind it.
        """
        return self.memo.get(
            "opened",
            (result.comparison, period_and_cutoff_options),
            lambda: self._build_results(result, period_and_cutoff_options),
        )

    def _build_results(
        self, result: ComparisonResult, period_and_cutoff_options: PeriodAndCutoffOptions
    ) -> MethodResults:
        pair, question = result.category_pair, result.category_pair.question
        is_as_named = (
            pair.is_named_by_user and result.widened_to_whole_table() == self.user_named_category_pair().comparison
        )
        if result.covers_whole_table:
            for trait in self.results_by_trait():
                if (
                    trait.baseline is pair.nuisance_models
                    and trait.baseline.data_for_whole_protected_class is pair.contrast
                ):
                    return trait
            study = self.study if is_as_named and not question.ratings else study_of_question(pair.study, question)
        else:
            among = as_mask_over_audited_rows(
                pair.study,
                self.unit_and_period_lookup(period_and_cutoff_options).mask_of_people_in_comparison(pair.study, result),
            )
            study = study_of_question(pair.study, replace(question, by=None) if result.unit else question, among)
        return MethodResults(
            ModelsReusedForSubset(study, pair.nuisance_models, (pair.protected_category, pair.reference_category))
        )

    def retest_comparison_from_other_audit(
        self, result: ComparisonResult, period_and_cutoff_options: PeriodAndCutoffOptions
    ) -> ComparisonResult | None:
        """Measure, in this audit, a comparison that was taken from another audit of the same people.

        The p-value is not adjusted for multiple testing.
        """
        pairs = [pair for listed in self.planned_comparisons().pairs for pair in (listed, listed.reversed())]
        pair = next((pair for pair in pairs if pair.comparison == result.widened_to_whole_table()), None)
        asked = result.category_pair.question
        same_trait = (
            one.study for one in pairs if (one.question.sensitive, one.question.stage) == (asked.sensitive, asked.stage)
        )
        if pair is None and (study := next(same_trait, None)) is not None:  # as for a range of ages
            question = replace(study.question, bins=asked.bins, protected=asked.protected, reference=asked.reference)
            pair = category_pair_from_question(NuisanceModels(study_of_question(study, question), self.seed), question)
            pair = replace(pair, comparison=result.widened_to_whole_table())
        return (
            None
            if pair is None
            else estimate_comparison_gap(pair, result, self.unit_and_period_lookup(period_and_cutoff_options))
        )

    def without_variables(self, names: Sequence[str]) -> "Comparisons":
        """Return the comparisons of the same question without some context variables, as if the user had left those
        out.
        """
        gone = tuple(name for name in self.study.question.context or () if name in names)
        return self._without_variables(gone) if gone else self

    @memoised
    def _without_variables(self, names: tuple[str, ...]) -> "Comparisons":
        return Comparisons(
            study_of_question(self.study, self.study.question.without_variables(names)),
            self.seed,
            self.has_named_classes,
        )

"""The single entry point for running an audit, which Python, the command and the dashboard all use."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import Note
from fairaudit.engine.comparisons import Comparisons
from fairaudit.engine.conclusion import Conclusion, MainComparisonDetail, reach_conclusion, result_of_main_comparison
from fairaudit.engine.method_results import MethodResults
from fairaudit.engine.repairs import Repairs
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.comparison_scope import as_mask_over_audited_rows
from fairaudit.methods.findings.results import ComparisonResult, Findings
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.proxies import LeaveOneOutGaps, is_leave_one_out_cheap
from fairaudit.methods.gap.results import Gap, holm_corrected
from fairaudit.methods.gap.stepwise_adjustment import stepwise_adjusted_gaps
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview, class_distribution_over_variable
from fairaudit.methods.people.scores import IndividualScores
from fairaudit.methods.process.alternatives import AlternativeRuleResults
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Funnel, StageTransitionAnalysis, funnel
from fairaudit.methods.process.trend import Trend
from fairaudit.methods.raw.rates import category_rates
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import RepairReview
from fairaudit.propose.choices import as_column_names
from fairaudit.propose.data_checks import DataCheck
from fairaudit.propose.proposal import OptionsWithDefaults
from fairaudit.spec.output_options import Section
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import ContextVariableJudgement, Question
from fairaudit.spec.repair_plan import RepairMethod, RepairPlan
from fairaudit.spec.request import AuditRequest
from fairaudit.spec.settings import CompareWith, Settings
from fairaudit.study.population import build_audited_rows
from fairaudit.study.prepare import Study, prepare_study
from fairaudit.study.small_groups import SuppressedPeople
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

_SIMILAR_REPAIR_RATIO = 0.75  # of two repairs, the smaller over the larger


@dataclass(frozen=True, eq=False)
class Analysis:
    """One audit with all its options. Each result is computed when it is first asked for, and then cached.

    The detailed results are for `comparison_in_focus`: by default the named comparison, or else the first finding's.
    """

    comparisons: Comparisons
    request: AuditRequest
    notes_on_defaults: tuple[Note, ...] = ()  # the defaults that shaped the question
    comparison_in_focus: Comparison | None = None
    suppressed_people: SuppressedPeople | None = None  # who are not in its table, if it is the audit that outsiders get
    # This cache is shared by all the analyses of the same comparisons.
    shared_memo: ResultCache = field(default_factory=partial(ResultCache, 3))
    memo: ResultCache = field(default_factory=ResultCache, init=False)

    @staticmethod
    def from_question(
        table: Dataset | pd.DataFrame,
        question: Question,
        settings: Settings | None = None,
        earlier: "Analysis | None" = None,
    ) -> "Analysis":
        """Return the audit of a question exactly as given, with no proposed defaults. This is meant for simulations."""
        dataset, settings = table if isinstance(table, Dataset) else Dataset.from_frame(table), settings or Settings()
        study = prepare_study(build_audited_rows(Columns(dataset, question), question))
        named = question.has_named_classes
        comparisons = Comparisons(
            study, settings.seed, named, earlier.comparisons.fitted_nuisance_models() if earlier else ()
        )
        return Analysis(
            comparisons, AuditRequest(study.question if named else replace(study.question, reference=()), settings)
        )

    def with_options(self, **options: Any) -> "Analysis":
        """Return an analysis of the same table and question, with other statistical settings, repair options or output
        options.
        """
        request, own = AuditRequest.from_options(self.request.values() | options), self.comparisons
        if request.settings.seed == self.settings.seed:
            return replace(self, request=request)
        return Analysis(
            Comparisons(own.study, request.settings.seed, own.has_named_classes),
            request,
            self.notes_on_defaults,
            self.comparison_in_focus,
        )

    def with_selected_comparison(self, comparison: Comparison | None) -> "Analysis":
        """Return the same audit with its detailed results about the given comparison.

        None selects the default comparison.
        """
        focus = comparison and comparison.comparison
        if focus == self.comparison_in_focus:
            return self
        return self.shared_memo.get(("opened", focus), self.request, lambda: replace(self, comparison_in_focus=focus))

    def with_largest_category_as_reference(self) -> "Analysis":
        """Return an audit that compares everybody else with the largest category.

        If the user named the classes or selected a comparison, this audit is returned unchanged.
        """
        if (
            self.comparisons.has_named_classes
            or self.comparison_in_focus
            or not self.request.question.has_individual_outcomes
        ):
            return self  # This is not cached: an analysis in its own cache would stay in memory after its last use.
        return self._new_analysis_against_largest_category()

    @memoised
    def _new_analysis_against_largest_category(self) -> "Analysis":
        study = self.comparisons.study
        request = replace(self.request, question=replace(self.request.question, reference=study.question.reference))
        return Analysis(Comparisons(study, self.settings.seed, has_named_classes=True), request, self.notes_on_defaults)

    @property
    def table_columns(self) -> Columns:
        """The columns of the whole table."""
        return self.comparisons.study.columns

    @property
    def settings(self) -> Settings:
        """The settings of the statistical methods, such as α and the seed."""
        return self.request.settings

    def report_section_applies(self, section: Section) -> bool:
        """Return whether a section of the report applies to this kind of table.

        A table of totals has no People section, say.
        """
        return section in self.request.applicable_report_sections

    def check_report_section_applies(self, section: Section) -> None:
        """Raise an `InputError` if a section of the report does not apply to this kind of table."""
        if not self.report_section_applies(section):
            raise InputError(
                say(
                    "That needs a table with a decision or an amount for each person. "
                    "Of this one, only the findings can be had."
                )
            )

    def resolved_period_and_cutoff_options(self) -> PeriodAndCutoffOptions:
        """Return the options for periods and cut-offs, with a suggested period and score column where none is named."""
        if not self.report_section_applies(Section.PERIODS):
            return PeriodAndCutoffOptions()
        asked = self.request.period_and_cutoff_options
        (period, score) = self.comparisons.as_asked.suggested_period_and_score_columns()
        score = score if self.report_section_applies(Section.CUTOFFS) else None
        return replace(
            asked, period=asked.period or period, score_columns=asked.score_columns or as_column_names(score)
        )

    def _period_options(self) -> PeriodAndCutoffOptions:
        return replace(self.resolved_period_and_cutoff_options(), score_columns=(), score_better={}, pass_mark=None)

    def _score_options(self) -> PeriodAndCutoffOptions:
        return replace(self.resolved_period_and_cutoff_options(), period=None, period_unit=None, period_order=())

    def _study_with_users_answers(self, results: MethodResults) -> Study:
        """Return the prepared table with the user's display names, and their answers on which context variables are
        fair reasons.

        Other traits that are held fixed count as accepted.
        """
        asked, own = self.request.question, results.study.question
        traits = [name for name in own.context or () if name not in (asked.context or ()) and name in own.accepted]
        return results.study_with_users_answers(
            (*asked.accepted, *traits), asked.doubtful, self.request.output.get("labels", {})
        )

    # The audit as a whole

    @property
    def study_of_whole_audit(self) -> Study:
        """The table prepared for the audit as a whole, with the user's display names and the variables they accept or
        doubt.
        """
        return self._study_with_users_answers(self.comparisons.as_asked)

    def findings(self, without: Sequence[str] = ()) -> Findings:
        """Return the findings (who fared worse, where and by how much), optionally `without` some context variables."""
        return self.comparisons.without_variables(without).findings(
            self.settings.for_group_search, self._period_options()
        )

    def data_check(self) -> DataCheck:
        """Return the result of checking the data: possible errors to ask the user about, and notes on those too small
        to matter.
        """
        return self.comparisons.data_check().without_questions_answered_by_labels(self.study_of_whole_audit)

    def unanswered_data_concerns(self) -> tuple[Concern, ...]:
        """Return the unanswered questions about the data."""
        return self.data_check().concerns_to_ask_user

    def open_questions(self) -> tuple[Concern, ...]:
        """Return the unanswered questions: first those about the data, then those about context variables."""
        concerns, question = self.comparisons.context_variable_concerns(), self.request.question
        return (
            *self.unanswered_data_concerns(),
            *(
                one
                for one in concerns
                if question.answer_for_variable(one.column or "") == ContextVariableJudgement.NONE
            ),
        )

    def variables_in_doubt(self) -> tuple[str, ...]:
        """Return the context variables that the user doubts or has yet to judge, starting with those that move a gap
        most.
        """
        traits = (
            self.comparisons.results_by_trait()
            if self.request.question.context and self.request.question.has_individual_outcomes
            else ()
        )
        doubted = (
            name
            for trait in traits
            for name in trait.context_variable_checks().variables_in_doubt(self._study_with_users_answers(trait))
        )
        return tuple(name for name in dict.fromkeys(doubted) if name in (self.request.question.context or ()))

    def conclusion(self) -> Conclusion:
        """Return the audit's verdict and findings, which are the same whichever comparison is in focus."""
        return self.shared_memo.get(Conclusion, self.request, self.with_selected_comparison(None)._conclusion)

    def _conclusion(self) -> Conclusion:
        findings = self.findings()
        in_doubt = self.variables_in_doubt()
        detail = None
        trend = None
        if (main := result_of_main_comparison(findings)) and self.request.question.has_individual_outcomes:
            one = (
                self
                if main.comparison == self.selected_comparison_result().comparison
                else self.with_selected_comparison(main)
            )
            with suppress(InputError):  # asking for the trend says why
                trend = one.trend()
            detail = MainComparisonDetail(one.study, one.overview(), one.flagged_groups(), one.funnel(), trend)
        question = self.request.question
        has_rates = (
            self.study_of_whole_audit.outcome.measure.is_rate
            and question.has_individual_outcomes
            and not question.ratings
        )
        populations = self.comparisons.population_by_trait() if has_rates else ()
        rates = {
            (one.column, one.label): one
            for some in populations
            for one in category_rates(some, self.settings.omit_small)
        }
        return reach_conclusion(
            findings, self.findings(in_doubt), in_doubt, self.open_questions(), list(rates.values()), detail
        )

    def alternative_rules(self) -> AlternativeRuleResults | None:
        """Return other selection rules compared with the current one, or None if the table has no true outcomes.

        No rule sees a protected trait, and each rule is judged on all the traits.
        """
        if self.study_of_whole_audit.population.true_outcomes is None:
            return None
        sound = self.comparisons.without_variables(self.variables_excluded_from_repair())
        return sound.as_asked.alternative_rules(
            self._score_options(), self.with_selected_comparison(None).repair(RepairPlan())
        )

    # The comparison in detail

    @memoised
    def selected_comparison_result(self) -> ComparisonResult:
        """Return the tested result of the comparison that the detailed pages are about."""
        return self.comparisons.result(self.comparison_in_focus, self.settings, self._period_options())

    @property
    @memoised
    def method_results(self) -> MethodResults:
        """The results of the detailed methods (groups, scores and so on) for the comparison that the pages
        are about.
        """
        return self.comparisons.method_results_for_comparison(
            self.comparison_in_focus, self.settings, self._period_options()
        )

    @property
    def study(self) -> Study:
        """The `Study` of the two classes that the detailed pages compare, with the user's display names
        and judgements.
        """
        return self._study_with_users_answers(self.method_results)

    @property
    def nuisance_models(self) -> NuisanceModels:
        """The models of the outcome and of class membership, for the comparison in focus."""
        return self.method_results.baseline

    def gap(self) -> Gap:
        """Return the like-for-like gap of the comparison in focus, as the audit reports it."""
        return self.selected_comparison_result().gap

    def _gap_without_variables(self, names: Sequence[str]) -> Gap:
        found = (
            self.comparisons.without_variables(names).retest_comparison_from_other_audit(
                self.selected_comparison_result(), self._period_options()
            )
            if names
            else None
        )
        return found.gap if found else self.gap()

    def _category_gaps(self, own: dict[str, Gap]) -> dict[str, Gap]:
        """Return each protected category's gap, using the audit's own result for a category that the audit tested."""
        result = self.selected_comparison_result()
        parts = {label: gap for label, gap in own.items() if gap.size < self.gap().size}
        tested = (
            {
                one.category_pair.protected_category.label: one.gap
                for one in self.findings().whole_table_results
                if one.reference == result.reference
            }
            if parts and self.comparison_in_focus is None
            else {}
        )
        return {label: tested.get(label, gap) if label in parts else result.gap for label, gap in own.items()}

    @memoised
    def overview(self) -> Overview:
        """Return the raw and like-for-like figures for the classes in focus and for their categories."""
        results, covariates = self.method_results, self.method_results.context_variable_checks().covariates
        in_doubt = [one.name for one in covariates if one.name in self.variables_in_doubt()]
        gaps = results.gap_overview(self.settings.omit_small)
        overview = replace(
            gaps,
            gap=self.gap(),
            category_gaps=self._category_gaps(gaps.category_gaps),
            regression=results.regression(),
            ladder=stepwise_adjusted_gaps(
                self.nuisance_models,
                results.least_squares(),
                in_doubt,
                self.gap(),
                self._gap_without_variables(in_doubt),
            ),
            covariates=covariates,
            concerns=self.open_questions(),
        )
        return (
            replace(overview, mix=class_distribution_over_variable(self.study, covariates[0].name))
            if overview.is_due_to_the_mix and covariates
            else overview
        )

    def gaps_without_each_variable(self) -> LeaveOneOutGaps | None:
        """Return the gap with each context variable left out in turn, or None if that is slow and was not asked for."""
        if not (self.request.output_options.without_each or is_leave_one_out_cheap(self.study)):
            return None
        found, in_doubt = self.method_results.gap_without_each_variable(), self.overview().in_doubt
        same = {name: self.overview().gap_without_doubtful_context for name in in_doubt if len(in_doubt) == 1}
        return replace(found, gap_by_omitted_variable=found.gap_by_omitted_variable | same)

    def groups(self, compare: CompareWith = CompareWith.LIKE_FOR_LIKE) -> FlaggedGroups:
        """Return the subgroups that fared worse than the people named by `compare`: comparable people, everyone or all
        others.

        If no subgroup fared worse than comparable people, the search is repeated without the doubted context variables.
        The comparisons with everyone and with all others need no reference class, so they cover every category of the
        trait.
        """
        settings = self.settings.for_group_search
        if compare != CompareWith.LIKE_FOR_LIKE:
            whole_traits = (
                ()
                if self.comparisons.has_named_classes or not self.selected_comparison_result().covers_whole_table
                else self.comparisons.results_by_trait()
            )
            own = (
                trait
                for trait in whole_traits
                if trait.baseline is self.selected_comparison_result().category_pair.nuisance_models
            )
            return next(own, self.method_results).search_for_groups(settings, compare, ())
        found = self.flagged_groups()
        if found or self.selected_comparison_result().is_harm or not self.variables_in_doubt():
            return found
        return replace(
            found,
            flagged_without_doubted_variables=self.method_results.search_for_groups(
                settings, compare, self.variables_in_doubt()
            ).groups,
        )

    @memoised
    def flagged_groups(self) -> FlaggedGroups:
        """Return the subgroups that fared worse than comparable people, controlling for all the context variables.

        For an amount, a subgroup whose gap is also a finding gets that finding's interval.
        """
        found = self.method_results.flagged_groups(self.settings)
        if not found or self.study.outcome.measure.is_rate:
            return found
        finding_gaps = {(one.gap.size, round(one.gap.estimate, 9)): one.gap for one in self.findings()}
        pairs = ((group, finding_gaps.get((group.size, round(group.gap, 9)))) for group in found)
        return replace(
            found, groups=tuple(replace(one, low=gap.low, high=gap.high) if gap else one for one, gap in pairs)
        )

    def group_searches(self) -> tuple[FlaggedGroups, ...]:
        """Return the searches for subgroups: first against comparable people, then against any other group that was
        asked for.
        """
        return tuple(map(self.groups, dict.fromkeys([CompareWith.LIKE_FOR_LIKE, *self.request.output_options.compare])))

    def analysis_of_stage(self, stage: str) -> "Analysis":
        """Return the analysis of just the step that leads to the given stage.

        A process with a single step returns this analysis.
        """
        found = self.findings().result(replace(self.selected_comparison_result().comparison, stage=stage))
        return self.with_selected_comparison(found) if found else self

    @memoised
    def funnel(self) -> Funnel | None:
        """Return the gap at each stage, or None if there are no stages or the comparison is of a single stage."""
        result, progress = self.selected_comparison_result(), self.study_of_whole_audit.population.stage_progress
        if progress is None or result.stage is not None:
            return None
        opened = {name: self.analysis_of_stage(name) for name in progress.stage_names[1:]}
        opened = {name: one for name, one in opened.items() if one is not self or len(opened) == 1}
        opened = {
            name: one
            for name, one in opened.items()
            if one.study.outcome.is_unfavourable.any() and one.study.outcome.is_favourable.any()
        }
        gaps = [one.gap() for one in opened.values()]
        if result.is_harm and not result.covers_whole_table:  # the audit tested stages in the whole table alone
            gaps = holm_corrected(gaps, self.settings.alpha)
        audited = {
            name: StageTransitionAnalysis(
                gap, one.study, one.method_results.least_squares(), one.method_results.context_variable_checks()
            )
            for (name, one), gap in zip(opened.items(), gaps, strict=True)
        }
        studies = (self.study, *(one.study for one in opened.values()))
        among = result.covers_whole_table or np.any(
            [as_mask_over_audited_rows(study, slice(None)) for study in studies], axis=0
        )
        return funnel(self.study, result.gap, audited, among)

    def trend(self) -> Trend | None:
        """Return the gap over time, or None if no column gives the period.

        A period that is a finding gets that finding's verdict and interval.
        """
        asked = self.resolved_period_and_cutoff_options()
        if asked.period is None or (self.comparison_in_focus and self.comparison_in_focus.period):
            return None
        trend = self.method_results.trend(
            asked.period, asked.period_unit, asked.period_order, self.settings.for_group_search
        )
        own = self.selected_comparison_result().comparison
        finding_gaps = {one.period: one.gap for one in self.findings() if replace(one.comparison, period=None) == own}
        return replace(trend, periods=tuple(replace(one, gap=finding_gaps.get(one.name, one.gap)) for one in trend))

    def cutoffs(self) -> Cutoffs | None:
        """Return what each cut-off of the score would do, or None if there is no score column."""
        asked = self._score_options()
        everyone = (
            self.study
            if self.comparison_in_focus and not self.comparison_in_focus.covers_whole_table
            else self.comparisons.study
        )
        return self.method_results.cutoffs(asked, everyone.population) if asked.score_columns else None

    def individual_scores(self) -> IndividualScores:
        """Return the individual scores of the protected people in the comparison in focus."""
        return self.method_results.individual_scores(self.settings.for_individual_scores)

    # The repair: of all the findings, or of the comparison in focus

    def variables_excluded_from_repair(self) -> tuple[str, ...]:
        """Return the context variables that a repair must not rely on: those the user doubts, or that seem recorded too
        late.
        """
        question, concerns = self.request.question, self.comparisons.context_variable_concerns()
        later = {one.column for one in concerns if one.column_was_filled_in_after_decision} - set(question.accepted)
        return tuple(name for name in question.context or () if name in {*question.doubtful, *later})

    def repairs(self, plan: RepairPlan | None = None, also_without: Sequence[str] = ()) -> Repairs:
        """Return the object that makes and reviews repairs, using the context variables that suit the given plan.

        Pappadà and Pauli's repair uses all the context variables. Every other repair leaves out those that the user
        doubts, or that seem to have been recorded after the decision.
        """
        unsound = (
            ()
            if (plan or self.request.plan).relabels_worst_scores_first
            else (*self.variables_excluded_from_repair(), *also_without)
        )
        given = (unsound, self.settings, self._period_options(), self.comparison_in_focus)
        return self.shared_memo.get(
            Repairs, given, lambda: Repairs(self.comparisons.without_variables(unsound), *given)
        )

    def unreviewed_variables_used_by_repair(self) -> list[str]:
        """Return the unanswered context variables that the repair treats as fair reasons."""
        if self.request.plan.relabels_worst_scores_first or self.request.plan.method == RepairMethod.REMOVE:
            return []
        asked = (one.column for one in self.open_questions() if not one.is_about_data_error)
        return [name for name in asked if name and name not in self.variables_excluded_from_repair()]

    def repair_without_unreviewed_variables(self) -> tuple[tuple[str, ...], Repaired] | None:
        """Return the repair that ignores the context variables which the user has not yet confirmed as fair, with those
        variables' names, if it differs much from the usual repair.
        """
        if not (names := self.unreviewed_variables_used_by_repair()):
            return None
        ours, other = self.repair(), self.repairs(None, names).repair(self.request.plan)
        less, more = sorted(one.cost or one.changed for one in (ours, other))
        return (tuple(names), other) if less < _SIMILAR_REPAIR_RATIO * more else None

    def repair(self, plan: RepairPlan | None = None) -> Repaired:
        """Return the table repaired under `plan`, which is by default the request's own plan."""
        return self.repairs(plan).repair(plan or self.request.plan)

    def review_repair(self, plan: RepairPlan | None = None, groups: bool = True) -> RepairReview:
        """Return the audit's figures before and after a repair.

        With `groups`, the slow search for subgroups is repeated too.
        """
        return self.repairs(plan).review(plan or self.request.plan, groups)


def analysis_from_proposed_options(proposal: OptionsWithDefaults, earlier: Analysis | None = None) -> Analysis:
    """Return the analysis for the given options, reusing the results of an `earlier` analysis of the same table and
    question.
    """
    study = proposal.study()
    request, proposed = proposal.request(study), proposal.notes_on_defaults()
    request.plan.check_suits_outcome_type(request.question)
    asked = (study, request.settings.seed, request.question.has_named_classes)
    if earlier is None or asked != (
        earlier.comparisons.study,
        earlier.settings.seed,
        earlier.comparisons.has_named_classes,
    ):
        return Analysis(Comparisons(*asked), request, proposed)
    return earlier if earlier.request == request else replace(earlier, request=request, notes_on_defaults=proposed)

"""The one way to run an audit: Python, the command and the pages each turn a `Proposal` into an `Analysis`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo, memoised
from fairaudit.core.messages import say
from fairaudit.core.notes import Note
from fairaudit.engine.comparisons import Comparisons
from fairaudit.engine.conclusion import Conclusion, MainComparisonDetail, main_result, reach_conclusion
from fairaudit.engine.repairs import Repairs
from fairaudit.engine.results import MethodResults
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.places import audited_row_mask
from fairaudit.methods.findings.results import Findings, Result
from fairaudit.methods.gap.baseline import NuisanceModels
from fairaudit.methods.gap.ladder import stepwise_adjusted_gaps
from fairaudit.methods.gap.results import Gap, holm_corrected
from fairaudit.methods.gap.stand_ins import LeaveOneOutGaps, is_leave_one_out_cheap
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview, class_distribution_over_variable
from fairaudit.methods.people.scores import IndividualScores
from fairaudit.methods.process.alternatives import AlternativeRuleResults
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import AuditedTransition, Funnel, funnel
from fairaudit.methods.process.trend import Trend
from fairaudit.methods.raw.rates import category_rates
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import RepairReview
from fairaudit.propose.choices import as_column_names
from fairaudit.propose.doubts import DataCheck
from fairaudit.propose.proposal import Proposal
from fairaudit.spec.followups import PeriodAndCutoffOptions
from fairaudit.spec.handover import Section
from fairaudit.spec.plan import RepairMethod, RepairPlan
from fairaudit.spec.question import ContextAnswer, Question
from fairaudit.spec.request import AuditRequest
from fairaudit.spec.settings import CompareWith, Settings
from fairaudit.study.few import SuppressedPeople
from fairaudit.study.population import build_population
from fairaudit.study.prepare import Study, prepare_study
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
    shared_memo: Memo = field(default_factory=partial(Memo, 3))  # by all requests and all foci on the same comparisons
    memo: Memo = field(default_factory=Memo, init=False)

    @staticmethod
    def of(
        table: Dataset | pd.DataFrame,
        question: Question,
        settings: Settings | None = None,
        earlier: "Analysis | None" = None,
    ) -> "Analysis":
        """Return the audit of a question exactly as given, with no proposed defaults. This is meant for simulations."""
        dataset, settings = table if isinstance(table, Dataset) else Dataset.of(table), settings or Settings()
        study, named = prepare_study(build_population(Columns(dataset, question), question)), question.has_named_classes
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
        request, own = AuditRequest.of(self.request.values() | options), self.comparisons
        if request.settings.seed == self.settings.seed:
            return replace(self, request=request)
        return Analysis(
            Comparisons(own.study, request.settings.seed, own.has_named_classes),
            request,
            self.notes_on_defaults,
            self.comparison_in_focus,
        )

    def focused_on(self, comparison: Comparison | None) -> "Analysis":
        """Return the same audit with its detailed results about another comparison, or about the default one
        for None.
        """
        focus = comparison and comparison.comparison
        if focus == self.comparison_in_focus:
            return self
        return self.shared_memo.get(("opened", focus), self.request, lambda: replace(self, comparison_in_focus=focus))

    @memoised
    def against_largest_category(self) -> "Analysis":
        """Return this audit if the user named a class.

        Otherwise return one that compares everybody else with the largest category.
        """
        if (
            self.comparisons.has_named_classes
            or self.comparison_in_focus
            or not self.request.question.has_individual_outcomes
        ):
            return self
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

    def offers_report_section(self, section: Section) -> bool:
        """Return whether a section of the report applies to this kind of table.

        A table of totals has no People section, say.
        """
        return section in self.request.offered_sections

    def check_section_offered(self, section: Section) -> None:
        """Raise an `InputError` if a section of the report does not apply to this kind of table."""
        if not self.offers_report_section(section):
            raise InputError(
                say(
                    "That needs a table with a decision or an amount for each person. "
                    "Of this one, only the findings can be had."
                )
            )

    def resolved_period_and_cutoff_options(self) -> PeriodAndCutoffOptions:
        """Return the options for periods and cut-offs, with a suggested period and score column where none is named."""
        if not self.offers_report_section(Section.PERIODS):
            return PeriodAndCutoffOptions()
        asked, (period, score) = (
            self.request.period_and_cutoff_options,
            self.comparisons.as_asked.suggested_period_and_score(),
        )
        score = score if self.offers_report_section(Section.CUTOFFS) else None
        return replace(
            asked, period=asked.period or period, score_columns=asked.score_columns or as_column_names(score)
        )

    def _period_options(self) -> PeriodAndCutoffOptions:
        return replace(self.resolved_period_and_cutoff_options(), score_columns=(), score_better={}, pass_mark=None)

    def _score_options(self) -> PeriodAndCutoffOptions:
        return replace(self.resolved_period_and_cutoff_options(), period=None, period_unit=None, period_order=())

    def _study_with_user_judgements(self, results: MethodResults) -> Study:
        """Return the results' `Study` with the user's display names, and with the context variables that they accept or
        doubt.

        Other traits that are held fixed count as accepted.
        """
        asked, own = self.request.question, results.study.question
        traits = [name for name in own.context or () if name not in (asked.context or ()) and name in own.accepted]
        return results.study_with_user_judgements(
            (*asked.accepted, *traits), asked.doubtful, self.request.output.get("labels", {})
        )

    # The audit as a whole

    @property
    def audited_study(self) -> Study:
        """The table prepared for the audit as a whole, with the user's display names and the variables they accept or
        doubt.
        """
        return self._study_with_user_judgements(self.comparisons.as_asked)

    def findings(self, without: Sequence[str] = ()) -> Findings:
        """Return the findings (who fared worse, where and by how much), optionally `without` some context variables."""
        return self.comparisons.without_variables(without).findings(
            self.settings.for_group_search, self._period_options()
        )

    def data_check(self) -> DataCheck:
        """Return the result of checking the data: possible errors to ask the user about, and notes on those too small
        to matter.
        """
        return self.comparisons.data_check().without_concerns_on_labelled_codes(self.audited_study)

    def unanswered_data_concerns(self) -> tuple[Concern, ...]:
        """Return the unanswered questions about the data."""
        return self.data_check().concerns_to_ask_user

    def open_questions(self) -> tuple[Concern, ...]:
        """Return the unanswered questions: first those about the data, then those about context variables."""
        concerns, question = self.comparisons.context_concerns(), self.request.question
        return (
            *self.unanswered_data_concerns(),
            *(one for one in concerns if question.answer_for_variable(one.column or "") == ContextAnswer.NONE),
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
            for name in trait.context_variable_checks().variables_in_doubt(self._study_with_user_judgements(trait))
        )
        return tuple(name for name in dict.fromkeys(doubted) if name in (self.request.question.context or ()))

    def conclusion(self) -> Conclusion:
        """Return the audit's verdict and findings, which are the same whichever comparison is in focus."""
        return self.shared_memo.get(Conclusion, self.request, self.focused_on(None)._conclusion)

    def _conclusion(self) -> Conclusion:
        findings, in_doubt, detail, trend = self.findings(), self.variables_in_doubt(), None, None
        if (main := main_result(findings)) and self.request.question.has_individual_outcomes:
            one = self if main.comparison == self.focused_result().comparison else self.focused_on(main)
            with suppress(InputError):  # asking for the trend says why
                trend = one.trend()
            detail = MainComparisonDetail(one.study, one.overview(), one.flagged_groups(), one.funnel(), trend)
        question = self.request.question
        has_rates = (
            self.audited_study.outcome.measure.is_rate and question.has_individual_outcomes and not question.ratings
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
        if self.audited_study.population.true_outcomes is None:
            return None
        sound = self.comparisons.without_variables(self.doubted_or_late_variables())
        return sound.as_asked.alternative_rules(self._score_options(), self.focused_on(None).repair(RepairPlan()))

    # The comparison in detail

    @memoised
    def focused_result(self) -> Result:
        """Return the tested result of the comparison that the detailed pages are about."""
        return self.comparisons.result(self.comparison_in_focus, self.settings, self._period_options())

    @property
    @memoised
    def method_results(self) -> MethodResults:
        """The results of the detailed methods (groups, scores and so on) for the comparison that the pages
        are about.
        """
        return self.comparisons.method_results_for(self.comparison_in_focus, self.settings, self._period_options())

    @property
    def study(self) -> Study:
        """The `Study` of the two classes that the detailed pages compare, with the user's display names
        and judgements.
        """
        return self._study_with_user_judgements(self.method_results)

    @property
    def nuisance_models(self) -> NuisanceModels:
        """The models of the outcome and of class membership, for the comparison in focus."""
        return self.method_results.baseline

    def gap(self) -> Gap:
        """Return the like-for-like gap of the comparison in focus, as the audit reports it."""
        return self.focused_result().gap

    def _gap_without_variables(self, names: Sequence[str]) -> Gap:
        found = (
            self.comparisons.without_variables(names).result_for_same_comparison(
                self.focused_result(), self._period_options()
            )
            if names
            else None
        )
        return found.gap if found else self.gap()

    def _category_gaps(self, own: dict[str, Gap]) -> dict[str, Gap]:
        """Return each protected category's gap, using the audit's own result for a category that the audit tested."""
        result, parts = self.focused_result(), {label: gap for label, gap in own.items() if gap.size < self.gap().size}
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

    def leave_one_out_gaps(self) -> LeaveOneOutGaps | None:
        """Return the gap with each context variable left out in turn, or None if that is slow and was not asked for."""
        if not (self.request.output_options.without_each or is_leave_one_out_cheap(self.study)):
            return None
        found, in_doubt = self.method_results.gap_without_each_variable(), self.overview().in_doubt
        same = {name: self.overview().without_doubts for name in in_doubt if len(in_doubt) == 1}
        return replace(found, gap_by_omitted_variable=found.gap_by_omitted_variable | same)

    def groups(self, compare: CompareWith = CompareWith.LIKE_FOR_LIKE) -> FlaggedGroups:
        """Return the subgroups that fared worse than the people named by `compare`: comparable people, everyone or all
        others.

        If none is found like for like, the search is repeated without the variables in doubt. The two other kinds have
        no reference class, so they cover all the categories of an audited trait.
        """
        settings = self.settings.for_group_search
        if compare != CompareWith.LIKE_FOR_LIKE:
            whole_traits = (
                ()
                if self.comparisons.has_named_classes or not self.focused_result().is_whole
                else self.comparisons.results_by_trait()
            )
            own = (
                trait for trait in whole_traits if trait.baseline is self.focused_result().category_pair.nuisance_models
            )
            return next(own, self.method_results).search_for_groups(settings, compare, ())
        found = self.flagged_groups()
        if found or self.focused_result().is_harm or not self.variables_in_doubt():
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
        """Return the analysis of the same comparison for the step that leads to one stage, or this one if there is only
        one step.
        """
        found = self.findings().result(replace(self.focused_result().comparison, stage=stage))
        return self.focused_on(found) if found else self

    @memoised
    def funnel(self) -> Funnel | None:
        """Return the gap at each stage, or None if there are no stages or the comparison is of a single stage."""
        result, progress = self.focused_result(), self.audited_study.population.stage_progress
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
        if result.is_harm and not result.is_whole:  # the audit tested stages in the whole table alone
            gaps = holm_corrected(gaps, self.settings.alpha)
        audited = {
            name: AuditedTransition(
                gap, one.study, one.method_results.least_squares(), one.method_results.context_variable_checks()
            )
            for (name, one), gap in zip(opened.items(), gaps, strict=True)
        }
        studies = (self.study, *(one.study for one in opened.values()))
        among = result.is_whole or np.any([audited_row_mask(study, slice(None)) for study in studies], axis=0)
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
        own = self.focused_result().comparison
        finding_gaps = {one.period: one.gap for one in self.findings() if replace(one.comparison, period=None) == own}
        return replace(trend, periods=tuple(replace(one, gap=finding_gaps.get(one.name, one.gap)) for one in trend))

    def cutoffs(self) -> Cutoffs | None:
        """Return what each cut-off of the score would do, or None if there is no score column."""
        asked = self._score_options()
        everyone = (
            self.study if self.comparison_in_focus and not self.comparison_in_focus.is_whole else self.comparisons.study
        )
        return self.method_results.cutoffs(asked, everyone.population) if asked.score_columns else None

    def individual_scores(self) -> IndividualScores:
        """Return the individual scores of the protected people in the comparison in focus."""
        return self.method_results.individual_scores(self.settings.for_individual_scores)

    # The repair: of all the findings, or of the comparison in focus

    def doubted_or_late_variables(self) -> tuple[str, ...]:
        """Return the context variables that a repair must not rely on: those the user doubts, or that seem recorded too
        late.
        """
        question, concerns = self.request.question, self.comparisons.context_concerns()
        later = {one.column for one in concerns if one.is_recorded_later} - set(question.accepted)
        return tuple(name for name in question.context or () if name in {*question.doubtful, *later})

    def repairs(self, plan: RepairPlan | None = None, also_without: Sequence[str] = ()) -> Repairs:
        """Return the object that makes and reviews repairs, using the context variables that suit the given plan.

        The paper's worst-first repair uses all the context variables. Every other repair leaves out the unsound
        variables.
        """
        unsound = (
            () if (plan or self.request.plan).is_worst_first else (*self.doubted_or_late_variables(), *also_without)
        )
        given = (unsound, self.settings, self._period_options(), self.comparison_in_focus)
        return self.shared_memo.get(
            Repairs, given, lambda: Repairs(self.comparisons.without_variables(unsound), *given)
        )

    def unjudged_variables_in_repair(self) -> list[str]:
        """Return the unanswered context variables that the repair treats as fair reasons."""
        if self.request.plan.is_worst_first or self.request.plan.method == RepairMethod.REMOVE:
            return []
        asked = (one.column for one in self.open_questions() if not one.is_about_data)
        return [name for name in asked if name and name not in self.doubted_or_late_variables()]

    def repair_without_unjudged_variables(self) -> tuple[tuple[str, ...], Repaired] | None:
        """Return the context variables that the user has yet to judge, with the repair made without them, if it differs
        by much.
        """
        if not (names := self.unjudged_variables_in_repair()):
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


def analysis_of_proposal(proposal: Proposal, earlier: Analysis | None = None) -> Analysis:
    """Return the analysis for a set of options and defaults, reusing the results of an `earlier` one of the
    same study.
    """
    study = proposal.study()
    request, proposed = proposal.request(study), proposal.notes_on_defaults()
    request.plan.check_suits_question(request.question)
    asked = (study, request.settings.seed, request.question.has_named_classes)
    if earlier is None or asked != (
        earlier.comparisons.study,
        earlier.settings.seed,
        earlier.comparisons.has_named_classes,
    ):
        return Analysis(Comparisons(*asked), request, proposed)
    return earlier if earlier.request == request else replace(earlier, request=request, notes_on_defaults=proposed)

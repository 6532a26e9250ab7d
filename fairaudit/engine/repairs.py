"""The repairs of one audit, and their reviews. A default repair uses only the context that is not in doubt."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import sorted_unique
from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.compact_arrays import release_mapped_memory_between_items
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.engine.comparisons import Comparisons
from fairaudit.engine.method_results import MethodResults
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.results import ComparisonResult, Findings
from fairaudit.methods.repair.accuracy import Accuracy
from fairaudit.methods.repair.harms import FindingToRepair, subgroup_is_unaffected_by_wider_gap
from fairaudit.methods.repair.model_refit import ModelRetrainer, RetrainedModelResult
from fairaudit.methods.repair.raised_table import table_with_raises
from fairaudit.methods.repair.rebalance import resample, resampled_head_counts, reweigh
from fairaudit.methods.repair.relabel import relabel
from fairaudit.methods.repair.remove import remove_columns
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import RepairReview, bins_where_gap_reversed, class_predictability, worsened_gaps
from fairaudit.methods.repair.selection import (
    PeopleToRelabel,
    extend_selection_to_cover_shortfall,
    scores_oriented_higher_is_worse,
    select_worst_scoring_people,
)
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.repair_plan import RepairMethod, RepairPlan, ScoreName
from fairaudit.spec.settings import Settings
from fairaudit.study.prepare import prepare_like_earlier_study


class Repairs:
    """The repairs of a table that undo all of an audit's findings, or only those of the one comparison in `focus`."""

    def __init__(
        self,
        audit: Comparisons,
        unsound: Sequence[str],
        settings: Settings,
        period_and_cutoff_options: PeriodAndCutoffOptions,
        focus: Comparison | None,
    ) -> None:
        """Set up the repairs for an `audit` from whose context the `unsound` variables have already been removed."""
        self.audit, self.unsound, self.focus, self.study = audit, unsound, focus, audit.study
        self.settings = settings
        self.followups = period_and_cutoff_options
        self.memo = ResultCache(len(RepairMethod) + 2)

    def _findings(self, audit: Comparisons) -> Findings:
        return audit.findings(self.settings.for_group_search, self.followups)

    def _method_results_for_finding(self, result: ComparisonResult) -> MethodResults:
        """Return the results of the detailed methods for the two classes of a result, over the whole table."""
        overall = self._findings(self.audit).result(result.widened_to_whole_table()) or result
        return self.audit.method_results_for_people_in_result(overall, self.followups)

    @memoised
    def findings_to_repair(self, groups_only: bool) -> tuple[list[tuple[FindingToRepair, MethodResults]], list[Note]]:
        """Return the findings that a repair must undo, smallest group first, and notes on any that it cannot.

        A harm at one stage is undone in the final outcome.
        """
        findings, notes = self._findings(self.audit), []
        named = self.audit.user_named_category_pair().comparison if self.audit.has_named_classes else None
        chosen = [one for one in findings if self.focus in (None, one.comparison, one.widened_to_whole_table())]
        if (
            any(named and (one.trait, one.category) == (named.trait, named.reference) for one in chosen)
            and not self.focus
        ):
            chosen = [one for one in chosen if named and (one.trait, one.category) != (named.trait, named.reference)]
            notes.append(NoteTemplate.REFERENCE_NOT_REPAIRED())
        results = {
            one.comparison: one
            for one in map(findings.result_across_all_stages, chosen)
            if not (groups_only and one.covers_whole_table)
        }
        found = []
        for result in sorted(results.values(), key=lambda one: one.gap.size):
            if result.gap.missing > 0:
                classes = self._method_results_for_finding(result)
                found.append(
                    (FindingToRepair.from_result(result, findings.unit_period_lookup.unit, classes.baseline), classes)
                )
        if not (found or notes):
            nothing = NoteTemplate.UNCHANGED_NO_FINDING if self.focus is None else NoteTemplate.UNCHANGED_NOT_THIS
            nothing = NoteTemplate.UNCHANGED_WITHOUT_UNSOUND if self.unsound else nothing
            notes.append(NoteTemplate.UNCHANGED_NO_GROUP() if chosen and groups_only else nothing())
        return found, notes

    @memoised
    def _relabelling_selection(self, groups_only: bool, score: ScoreName) -> PeopleToRelabel:
        (harms, notes), selection = self.findings_to_repair(groups_only), PeopleToRelabel.empty(self.study.population)
        for place, (harm, classes) in enumerate(release_mapped_memory_between_items(harms), start=1):
            badness = scores_oriented_higher_is_worse(
                harm.study, classes.individual_scores(self.settings.for_individual_scores), score
            )
            selection = extend_selection_to_cover_shortfall(selection, [harm for harm, _ in harms[:place]], badness)
        return replace(selection, notes=(*([NoteTemplate.JUST_ENOUGH()] if harms else []), *notes, *selection.notes))

    def _pay_raises(self, plan: RepairPlan) -> Repaired:
        found, notes = self.findings_to_repair(plan.groups_only)
        raised = table_with_raises(
            self.study, [harm for harm, _ in found], plan, self.audit.unit_and_period_lookup(self.followups).periods
        )
        in_doubt = (
            [NoteTemplate.RAISES_IN_DOUBT()] if raised.changed and self.audit.data_check().concerns_to_ask_user else []
        )
        return replace(raised, notes=(*in_doubt, *raised.notes, *notes))

    def _relabel_worst_scoring_people(self, plan: RepairPlan) -> Repaired:
        """Return Pappadà and Pauli's repair, which relabels the people with the worst individual scores in one
        comparison.
        """
        detail = self.audit.method_results_for_comparison(self.focus, self.settings, self.followups)
        settings = self.settings
        badness = scores_oriented_higher_is_worse(
            detail.study, detail.individual_scores(settings.for_individual_scores), plan.score
        )
        return relabel(
            detail.study,
            select_worst_scoring_people(detail.baseline, badness, plan, lambda: detail.flagged_groups(settings)),
            plan,
        )

    def _apply_plan(self, plan: RepairPlan) -> Repaired:
        study = self.study
        if plan.method == RepairMethod.REMOVE:
            return remove_columns(study, plan)
        if plan.relabels_worst_scores_first:
            return self._relabel_worst_scoring_people(plan)
        if not study.outcome.measure.is_rate:
            return self._pay_raises(plan)
        selection = self._relabelling_selection(plan.groups_only, plan.score)
        if plan.method == RepairMethod.RELABEL:
            return relabel(
                study, selection, plan, [harm.group_label for harm, _ in self.findings_to_repair(plan.groups_only)[0]]
            )
        selection = replace(
            selection, notes=tuple(note for note in selection.notes if note.code != NoteTemplate.CUT_IN_TIE)
        )
        if plan.method == RepairMethod.REWEIGH:
            return reweigh(study, selection, plan)
        return resample(study, selection, plan, self.settings.seed)

    @memoised
    def repair(self, plan: RepairPlan) -> Repaired:
        """Return a copy of the table, repaired under a plan."""
        plan.check_suits_outcome_type(self.study.question)
        made = self._apply_plan(plan)
        left_out = (
            [NoteTemplate.WITHOUT_UNSOUND(columns=self.unsound)]
            if self.unsound and plan.method != RepairMethod.REMOVE
            else []
        )
        return replace(made, notes=(*made.notes, *left_out))

    @memoised
    def comparisons_after_repair(self, plan: RepairPlan) -> Comparisons:
        """Return the comparisons of the same question on the repaired table.

        Reweighing is judged on a resampled copy.
        """
        repaired = self.repair(
            replace(plan, method=RepairMethod.RESAMPLE) if plan.method == RepairMethod.REWEIGH else plan
        )
        audit, question = self.audit, self.study.question
        if plan.method == RepairMethod.REMOVE:  # the sensitive columns are needed to see what is left
            return audit.without_variables(list(repaired.changes["column"]))
        if not repaired.changed:
            return audit
        made_of = (
            self.audit.method_results_for_comparison(self.focus, self.settings, self.followups).study
            if plan.relabels_worst_scores_first
            else self.study
        )
        asked = made_of.question.values()
        amended = {name: value for name, value in repaired.question.values().items() if value != asked[name]}
        again = prepare_like_earlier_study(
            self.study.preparation_recipe, repaired.dataset, replace(question, **amended)
        )
        return Comparisons(again, audit.seed, audit.has_named_classes, audit.fitted_nuisance_models())

    @memoised
    def _model_refitter(self) -> ModelRetrainer:
        return ModelRetrainer(self.study, self.settings.seed)

    @memoised
    def refitted_model(self, plan: RepairPlan | None) -> RetrainedModelResult:
        """Train a typical model on a repaired table, and return its pass rates and accuracy.

        Given None, it trains on the original table.
        """
        if not self.study.outcome.measure.is_rate:
            return RetrainedModelResult((), Accuracy())
        study, refitter = self.study, self._model_refitter()
        if plan is None:
            return refitter.original
        if plan.method == RepairMethod.RELABEL:
            return refitter.refit(self.repair(plan).relabelled_per_row)
        if plan.method == RepairMethod.REMOVE:
            return refitter.refit(without=list(self.repair(plan).changes["column"]))
        # The weights are taken directly, so that no repaired table needs to be built.
        factors = self._relabelling_selection(plan.groups_only, plan.score).weights
        if plan.method == RepairMethod.RESAMPLE:
            factors = resampled_head_counts(study, factors, self.settings.seed) / np.maximum(
                study.population.people_per_row, 1
            )
        return refitter.refit(factors=factors)

    def _findings_left_after_repair(self, plan: RepairPlan) -> Findings:
        """Return the findings that remain after a repair. Pay raises are judged in the period that they apply to."""
        found = self._findings(self.comparisons_after_repair(plan))
        if self.study.outcome.measure.is_rate or (periods := found.unit_period_lookup.periods) is None:
            return found

        def is_over(finding: ComparisonResult) -> bool:
            latest = found.result(replace(finding.comparison, period=periods.labels[-1]))
            return latest is not None and subgroup_is_unaffected_by_wider_gap(latest.gap, finding.gap)

        return replace(found, findings=tuple(one for one in found if not is_over(one)))

    def _harmed_categories(self, results: Iterable[ComparisonResult]) -> frozenset[tuple[str, str]]:
        """Return the (trait, category) pairs that hold the protected people of the given results.

        A result about a range of ages has bands of its own, so its people are looked up by row.
        """
        found: set[tuple[str, str]] = set()
        for pair in {one.category_pair for one in results}:
            rows = pair.study.rows[pair.study.category_mask(pair.protected_category)]
            for trait in self.study.population.classes.sensitive_attributes:
                if trait.column.name in pair.question.sensitive:
                    codes = sorted_unique(trait.codes[rows])
                    found.update((trait.column.name, trait.labels[code]) for code in codes[codes >= 0])
        return frozenset(found)

    @memoised
    def review(self, plan: RepairPlan, groups: bool) -> RepairReview:
        """Return one comparison's gaps (and optionally `groups`) before and after a repair, and what a model learns
        from each.
        """
        settings = self.settings
        followups = self.followups
        audit = self.audit
        repaired = self.comparisons_after_repair(plan)
        findings = self._findings(audit)
        result = findings.result_across_all_stages(audit.result(self.focus, settings, followups))
        compared = audit.method_results_for_people_in_result(result, followups)
        like = repaired.retest_comparison_from_other_audit(result, followups)
        again = repaired.method_results_for_people_in_result(like, followups) if like else compared
        before, after = (results.gap_overview(settings.omit_small) for results in (compared, again))
        return RepairReview(
            before=replace(before, gap=result.gap),
            after=after,
            groups_before=compared.flagged_groups(settings),
            groups_after=again.flagged_groups(settings) if groups else None,
            accuracy_before=self.refitted_model(None).accuracy,
            accuracy_after=self.refitted_model(plan).accuracy,
            class_auc_before_and_after=(class_predictability(compared.baseline), class_predictability(again.baseline)),
            setbacks=worsened_gaps(before, after) + bins_where_gap_reversed(compared.baseline, again.baseline),
            passed_before=self.refitted_model(None).pass_rates,
            passed_after=self.refitted_model(plan).pass_rates,
            repaired_trait_categories=self._harmed_categories([result] if self.focus else findings),
            findings_after=None if plan.method == RepairMethod.REMOVE else self._findings_left_after_repair(plan),
        )

"""The repairs of one audit, and their reviews. A default repair uses only the context that is not in doubt."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import sorted_unique
from fairaudit.core.memo import Memo, memoised
from fairaudit.core.notes import Code, Note
from fairaudit.engine.comparisons import Comparisons
from fairaudit.engine.results import MethodResults
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.results import Findings, Result
from fairaudit.methods.repair.accuracy import Accuracy
from fairaudit.methods.repair.harms import Harm, subgroup_lacks_enclosing_gap
from fairaudit.methods.repair.proof import ModelRefitter, RefitResult
from fairaudit.methods.repair.rebalance import resample, resampled_head_counts, reweigh
from fairaudit.methods.repair.relabel import relabel
from fairaudit.methods.repair.remedy import table_with_raises
from fairaudit.methods.repair.remove import remove_columns
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import RepairReview, bins_where_gap_reversed, class_predictability, worsened_gaps
from fairaudit.methods.repair.selection import (
    RelabelSelection,
    adverse_scores,
    extend_selection_to_cover_shortfall,
    select_worst_first,
)
from fairaudit.spec.followups import PeriodAndCutoffOptions
from fairaudit.spec.plan import RepairMethod, RepairPlan, ScoreName
from fairaudit.spec.settings import Settings
from fairaudit.study.prepare import prepare_with_recipe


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
        self.settings, self.followups, self.memo = settings, period_and_cutoff_options, Memo(len(RepairMethod) + 2)

    def _findings(self, audit: Comparisons) -> Findings:
        return audit.findings(self.settings.for_group_search, self.followups)

    def _method_results_for(self, result: Result) -> MethodResults:
        """Return the results of the detailed methods for the two classes of a result, over the whole table."""
        overall = self._findings(self.audit).result(result.in_whole_table()) or result
        return self.audit.method_results_of_result(overall, self.followups)

    @memoised
    def harms_to_undo(self, groups_only: bool) -> tuple[list[tuple[Harm, MethodResults]], list[Note]]:
        """Return the findings that a repair must undo, smallest group first, and notes on any that it cannot.

        A harm at one stage is undone in the final outcome.
        """
        findings, notes = self._findings(self.audit), []
        named = self.audit.user_named_category_pair().comparison if self.audit.has_named_classes else None
        chosen = [one for one in findings if self.focus in (None, one.comparison, one.in_whole_table())]
        if (
            any(named and (one.trait, one.category) == (named.trait, named.reference) for one in chosen)
            and not self.focus
        ):
            chosen = [one for one in chosen if named and (one.trait, one.category) != (named.trait, named.reference)]
            notes.append(Code.REFERENCE_NOT_REPAIRED())
        results = {
            one.comparison: one
            for one in map(findings.result_for_final_outcome, chosen)
            if not (groups_only and one.is_whole)
        }
        found = []
        for result in sorted(results.values(), key=lambda one: one.gap.size):
            if result.gap.missing > 0:
                classes = self._method_results_for(result)
                found.append((Harm.of(result, findings.unit_period_lookup.unit, classes.baseline), classes))
        if not (found or notes):
            nothing = Code.UNCHANGED_NO_FINDING if self.focus is None else Code.UNCHANGED_NOT_THIS
            nothing = Code.UNCHANGED_WITHOUT_UNSOUND if self.unsound else nothing
            notes.append(Code.UNCHANGED_NO_GROUP() if chosen and groups_only else nothing())
        return found, notes

    @memoised
    def _relabelling_selection(self, groups_only: bool, score: ScoreName) -> RelabelSelection:
        (harms, notes), selection = self.harms_to_undo(groups_only), RelabelSelection.empty(self.study.population)
        for place, (harm, classes) in enumerate(harms, start=1):
            badness = adverse_scores(harm.study, classes.individual_scores(self.settings.for_individual_scores), score)
            selection = extend_selection_to_cover_shortfall(selection, [harm for harm, _ in harms[:place]], badness)
        return replace(selection, notes=(*([Code.JUST_ENOUGH()] if harms else []), *notes, *selection.notes))

    def _pay_raises(self, plan: RepairPlan) -> Repaired:
        found, notes = self.harms_to_undo(plan.groups_only)
        raised = table_with_raises(
            self.study, [harm for harm, _ in found], plan, self.audit.unit_and_period_lookup(self.followups).periods
        )
        in_doubt = [Code.RAISES_IN_DOUBT()] if raised.changed and self.audit.data_check().concerns_to_ask_user else []
        return replace(raised, notes=(*in_doubt, *raised.notes, *notes))

    def _relabel_worst_first(self, plan: RepairPlan) -> Repaired:
        """Return Pappadà and Pauli's repair, which relabels the people with the worst individual scores in one
        comparison.
        """
        detail, settings = self.audit.method_results_for(self.focus, self.settings, self.followups), self.settings
        badness = adverse_scores(detail.study, detail.individual_scores(settings.for_individual_scores), plan.score)
        return relabel(
            detail.study,
            select_worst_first(detail.baseline, badness, plan, lambda: detail.flagged_groups(settings)),
            plan,
        )

    def _apply_plan(self, plan: RepairPlan) -> Repaired:
        study = self.study
        if plan.method == RepairMethod.REMOVE:
            return remove_columns(study, plan)
        if plan.is_worst_first:
            return self._relabel_worst_first(plan)
        if not study.outcome.measure.is_rate:
            return self._pay_raises(plan)
        selection = self._relabelling_selection(plan.groups_only, plan.score)
        if plan.method == RepairMethod.RELABEL:
            return relabel(
                study, selection, plan, [harm.group_label for harm, _ in self.harms_to_undo(plan.groups_only)[0]]
            )
        selection = replace(selection, notes=tuple(note for note in selection.notes if note.code != Code.CUT_IN_TIE))
        if plan.method == RepairMethod.REWEIGH:
            return reweigh(study, selection, plan)
        return resample(study, selection, plan, self.settings.seed)

    @memoised
    def repair(self, plan: RepairPlan) -> Repaired:
        """Return a copy of the table, repaired under a plan."""
        plan.check_suits_question(self.study.question)
        made = self._apply_plan(plan)
        left_out = (
            [Code.WITHOUT_UNSOUND(columns=self.unsound)] if self.unsound and plan.method != RepairMethod.REMOVE else []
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
            self.audit.method_results_for(self.focus, self.settings, self.followups).study
            if plan.is_worst_first
            else self.study
        )
        asked = made_of.question.values()
        amended = {name: value for name, value in repaired.question.values().items() if value != asked[name]}
        again = prepare_with_recipe(self.study.preparation_recipe, repaired.dataset, replace(question, **amended))
        return Comparisons(again, audit.seed, audit.has_named_classes, audit.fitted_nuisance_models())

    @memoised
    def _model_refitter(self) -> ModelRefitter:
        return ModelRefitter(self.study, self.settings.seed)

    @memoised
    def refitted_model(self, plan: RepairPlan | None) -> RefitResult:
        """Return the pass rates and accuracy of a typical model trained on the repaired table, or for None on the
        original.
        """
        if not self.study.outcome.measure.is_rate:
            return RefitResult((), Accuracy())
        study, refitter = self.study, self._model_refitter()
        if plan is None:
            return refitter.original
        if plan.method == RepairMethod.RELABEL:
            return refitter.refit(self.repair(plan).relabelled_per_row)
        if plan.method == RepairMethod.REMOVE:
            return refitter.refit(without=list(self.repair(plan).changes["column"]))
        factors = self._relabelling_selection(
            plan.groups_only, plan.score
        ).weights  # so that no table need be written out
        if plan.method == RepairMethod.RESAMPLE:
            factors = resampled_head_counts(study, factors, self.settings.seed) / np.maximum(
                study.population.people_per_row, 1
            )
        return refitter.refit(factors=factors)

    def _remaining_findings(self, plan: RepairPlan) -> Findings:
        """Return the findings that remain after a repair. Pay raises are judged in the period that they apply to."""
        found = self._findings(self.comparisons_after_repair(plan))
        if self.study.outcome.measure.is_rate or (periods := found.unit_period_lookup.periods) is None:
            return found

        def is_over(finding: Result) -> bool:
            latest = found.result(replace(finding.comparison, period=periods.labels[-1]))
            return latest is not None and subgroup_lacks_enclosing_gap(latest.gap, finding.gap)

        return replace(found, findings=tuple(one for one in found if not is_over(one)))

    def _harmed_categories(self, results: Iterable[Result]) -> frozenset[tuple[str, str]]:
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
        settings, followups, audit, repaired = (
            self.settings,
            self.followups,
            self.audit,
            self.comparisons_after_repair(plan),
        )
        findings = self._findings(audit)
        result = findings.result_for_final_outcome(audit.result(self.focus, settings, followups))
        compared = audit.method_results_of_result(result, followups)
        like = repaired.result_for_same_comparison(result, followups)
        again = repaired.method_results_of_result(like, followups) if like else compared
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
            findings_after=None if plan.method == RepairMethod.REMOVE else self._remaining_findings(plan),
        )

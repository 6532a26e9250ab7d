"""One study's steps, each run once. The public class, the pages and the command all work through this."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from fairaudit.groups.results import Findings
from fairaudit.groups.search import Search
from fairaudit.limits import check_size
from fairaudit.parity.baseline import Baseline
from fairaudit.parity.gap import Gap, like_for_like
from fairaudit.parity.overview import Overview, overview
from fairaudit.parity.stand_ins import Sensitivity, gap_without_each
from fairaudit.people.scores import People, score_people
from fairaudit.repair.accuracy import Step, Trial, trade_off
from fairaudit.repair.rebalance import resample, reweigh
from fairaudit.repair.relabel import relabel
from fairaudit.repair.remove import remove
from fairaudit.repair.result import Plan, Repaired
from fairaudit.repair.review import Review
from fairaudit.repair.selection import select, severity
from fairaudit.study.population import sort_people
from fairaudit.study.prepare import Study, prepare, prepare_like
from fairaudit.study.question import Question, Settings
from fairaudit.tables.columns import Columns
from fairaudit.tables.dataset import Dataset

Result = TypeVar("Result")
_KEPT = 4  # results of each step: a repair holds a whole table


class Analysis:
    """Results are keyed on the settings that they depend on, so any setting but the seed may be changed."""

    def __init__(self, study: Study, settings: Settings, like: Baseline | None = None) -> None:
        self.columns, self.study, self.settings = study.population.unfiltered, study, settings
        self.baseline = Baseline(study, settings.seed, like)
        self._results: dict[str, dict[Hashable, Any]] = {}

    @staticmethod
    def of(
        table: Dataset | pd.DataFrame,
        question: Question,
        settings: Settings | None = None,
        like: Baseline | None = None,
    ) -> "Analysis":
        dataset = table if isinstance(table, Dataset) else Dataset.of(table)
        check_size(rows=len(dataset.table), columns=dataset.table.shape[1])
        return Analysis(prepare(sort_people(Columns(dataset, question.kinds), question)), settings or Settings(), like)

    def once(self, step: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        results = self._results.setdefault(step, {})
        if (result := results.get(key)) is None:
            result = results[key] = compute()
            for old in list(results)[:-_KEPT]:
                results.pop(old, None)
        return result

    def has(self, step: str) -> bool:
        return bool(self._results.get(step))

    @property
    def notes(self) -> list[str]:
        return [*self.columns.dataset.source.notes, *self.study.notes]

    def gap(self) -> Gap:
        return self.once("gap", (), lambda: like_for_like(self.baseline, self.baseline.pooled))

    def overview(self) -> Overview:
        omit_small = self.settings.omit_small
        return self.once("overview", omit_small, lambda: overview(self.baseline, omit_small))

    def gap_without_each(self) -> Sensitivity:
        return self.once("gap_without_each", (), lambda: gap_without_each(self.baseline))

    def sensitivity(self) -> Sensitivity | None:
        """The gap without each variable, if that is quick or has been asked for."""
        variables = len(self.study.context)
        quick = variables <= 1 or (variables <= 8 and len(self.study) <= 10_000)
        return self.gap_without_each() if quick or self.has("gap_without_each") else None

    def groups(self, compare: str = "like-for-like") -> Findings:
        settings = self.settings

        def find() -> Findings:
            search = Search(self.baseline, compare, settings, self.columns.table.index)
            return search.find(settings.support, settings.confidence)

        return self.once(
            "groups", (compare, settings.alpha, settings.support, settings.confidence, settings.depth), find
        )

    def people(self) -> People:
        settings = self.settings
        return self.once(
            "people", (settings.neighbours, settings.orders), lambda: score_people(self.baseline, settings)
        )

    def scored_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The protected rows' positions in the table, and for each the place of one of its people among the scores."""
        study = self.study
        return self.once("scored_rows", (), lambda: np.unique(study.positions[study.protected], return_index=True))

    def trade_off(self, score: str) -> tuple[Step, ...]:
        key = (score, self.settings.neighbours, self.settings.orders)
        return self.once("trade_off", key, lambda: trade_off(self.baseline, severity(self.study, self.people(), score)))

    def repair(self, plan: Plan) -> Repaired:
        return self.once("repair", (plan, self.settings), lambda: self._repair(plan))

    def review(self, plan: Plan) -> Review:
        return self.once("review", (plan, self.settings), lambda: self._review(self.repair(plan)))

    def _repair(self, plan: Plan) -> Repaired:
        columns, study = self.columns, self.study
        if plan.method == "reweigh":
            return reweigh(columns, study, plan)
        if plan.method == "resample":
            return resample(columns, study, plan, self.settings.seed)
        if plan.method == "remove":
            return remove(columns, study, plan)
        badness = severity(study, self.people(), plan.score)
        return relabel(columns, study, select(self.baseline, badness, plan, self.groups), badness, plan)

    def again(self, repaired: Repaired) -> "Analysis":
        """The audit by which a repair is judged."""
        recipe = self.study.recipe
        if repaired.plan.method == "reweigh":  # the methods take no weights; a resample has the same distribution
            repaired = self.repair(Plan("resample"))
        if repaired.plan.method == "remove":  # the sensitive columns are needed to see what is left
            if repaired.question.context != self.study.question.context:
                return Analysis(prepare_like(recipe, self.columns.dataset, repaired.question), self.settings)
        elif repaired.changed:
            return Analysis(prepare_like(recipe, repaired.dataset, repaired.question), self.settings, self.baseline)
        return self

    def _review(self, repaired: Repaired) -> Review:
        again, study, seed = self.again(repaired), self.study, self.settings.seed
        kept = [variable for variable in study.context if variable.name in (repaired.question.context or ())]
        outcomes = study.outcome.values if repaired.outcomes is None else repaired.outcomes
        contrasts = self.baseline.pooled, again.baseline.pooled
        before, after = (roc_auc_score(one.inside, one.e, sample_weight=one.design.weights) for one in contrasts)
        untouched = self.once(
            "accuracy", (), lambda: Trial.at_random(study, study.context, seed).accuracy(study.outcome.values)
        )
        return Review(
            before=self.overview(),
            after=again.overview(),
            groups_before=self.groups(),
            groups_after=again.groups(),
            accuracy_before=untouched,
            accuracy_after=Trial.at_random(study, kept, seed).accuracy(outcomes, repaired.weights),
            leakage=(max(0.5, float(before)), max(0.5, float(after))),
        )

"""One study's steps, each run once. The public class, the pages and the command all work through this."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

import pandas as pd

from fairaudit.core.concern import Concern
from fairaudit.core.limits import check_size
from fairaudit.core.memo import Memo
from fairaudit.core.notes import Code
from fairaudit.engine.result import AuditResult, RepairResult
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.gap.estimate import Gap, Verdict, like_for_like
from fairaudit.methods.gap.ladder import ladder
from fairaudit.methods.gap.linear import LeastSquares
from fairaudit.methods.gap.regression import regression
from fairaudit.methods.gap.scrutiny import Scrutiny, scrutinise
from fairaudit.methods.gap.stand_ins import Sensitivity, StandIn, gap_without_each, is_quick, rank_stand_ins
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.groups.search import Search
from fairaudit.methods.overview import Overview, mix_of, overview
from fairaudit.methods.people.scores import People, score_people
from fairaudit.methods.process.cutoffs import Cutoffs, cutoffs
from fairaudit.methods.process.funnel import Funnel, Passages
from fairaudit.methods.process.further import Further
from fairaudit.methods.process.periods import periods_of, suggest_period
from fairaudit.methods.process.scored import suggest_score
from fairaudit.methods.process.trend import Trend, before_the_last, trend
from fairaudit.methods.repair.accuracy import Accuracy, TradeOffPoint, Trial, trade_off
from fairaudit.methods.repair.rebalance import resample, reweigh
from fairaudit.methods.repair.relabel import relabel
from fairaudit.methods.repair.remedy import remedy
from fairaudit.methods.repair.remove import remove
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review, leakage, reversals, setbacks
from fairaudit.methods.repair.selection import select, severity
from fairaudit.propose.doubts import data_doubts
from fairaudit.propose.doubts.numbers import number_doubts
from fairaudit.propose.doubts.subject import Subject
from fairaudit.spec.followups import Followups
from fairaudit.spec.handover import Extras
from fairaudit.spec.plan import Method, Plan, ScoreName
from fairaudit.spec.question import Question
from fairaudit.spec.settings import Comparison, Settings
from fairaudit.study.population import sort_people
from fairaudit.study.prepare import Study, prepare, prepare_like
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

_OF_GROUPS = ("alpha", "support", "confidence", "depth")
_OF_PEOPLE = ("neighbours", "orders", "omit_small")
_MOST_RESULTS = 4  # of each step: a repair holds a whole table


@dataclass(frozen=True, eq=False)
class Analysis:
    """Every answer follows from the study, the settings and the arguments, whatever was asked before."""

    baseline: Baseline
    settings: Settings
    memo: Memo = field(default_factory=lambda: Memo(_MOST_RESULTS))

    @staticmethod
    def of(
        table: Dataset | pd.DataFrame,
        question: Question,
        settings: Settings | None = None,
        earlier: Baseline | None = None,
    ) -> "Analysis":
        dataset = table if isinstance(table, Dataset) else Dataset.of(table)
        check_size(rows=len(dataset.table), columns=dataset.table.shape[1])
        study = prepare(sort_people(Columns(dataset, question), question))
        return Analysis.of_study(study, settings or Settings(), earlier)

    @staticmethod
    def of_study(study: Study, settings: Settings, earlier: Baseline | None = None) -> "Analysis":
        return Analysis(Baseline(study, settings.seed, earlier), settings)

    def with_settings(self, settings: Settings) -> "Analysis":
        """The same study under other settings. Results that they do not touch are shared."""
        same_seed = settings.seed == self.settings.seed
        return replace(self, settings=settings) if same_seed else Analysis.of_study(self.study, settings)

    def with_answers(self, accepted: Sequence[str], doubtful: Sequence[str]) -> "Analysis":
        """The same, with other answers about the context. Nothing is fitted again."""
        baseline = copy(self.baseline)
        baseline.study = self.study.with_answers(accepted, doubtful)
        return replace(self, baseline=baseline)

    @property
    def study(self) -> Study:
        return self.baseline.study

    @property
    def columns(self) -> Columns:
        return self.study.columns

    def result(
        self, plan: Plan | None, extras: Extras | None = None, followups: Followups | None = None
    ) -> AuditResult:
        extras = extras or Extras()
        return AuditResult(
            study=self.study,
            settings=self.settings,
            overview=self.overview(),
            scrutiny=self.scrutiny(),
            sensitivity=self.gap_without_each() if extras.without_each or is_quick(self.study) else None,
            searches=tuple(map(self.groups, dict.fromkeys([Comparison.LIKE_FOR_LIKE, *extras.compare]))),
            people=self.people(),
            repair=None if plan is None else self.repair_result(plan),
            further=self.further(followups or Followups()),
        )

    def _settings_but(self, *idle: str) -> Hashable:
        """What a step depends on: every setting but those that it is known not to read."""
        return tuple(value for name, value in self.settings.values().items() if name not in idle)

    def gap(self) -> Gap:
        return self.memo.get("gap", (), lambda: like_for_like(self.baseline, self.baseline.pooled))

    def _stand_ins(self) -> tuple[StandIn, ...]:
        return self.memo.get("stand-ins", (), lambda: rank_stand_ins(self.study))

    def _lines(self) -> LeastSquares:
        return self.memo.get("lines", (), lambda: LeastSquares(self.study))

    def scrutiny(self) -> Scrutiny:
        """It needs none of the models."""
        return self.memo.get("scrutiny", (), lambda: scrutinise(self.study, self._lines(), self._stand_ins()))

    def concerns(self) -> tuple[Concern, ...]:
        """The open ones: about the data, then about the context."""
        return (*self.memo.get("doubts", (), lambda: data_doubts(self.study)), *self.scrutiny().open(self.study))

    def gaps(self) -> Overview:
        """The overview without what is only there to question it."""
        key = self._settings_but(*_OF_GROUPS, "neighbours", "orders")
        return self.memo.get(
            "gaps", key, lambda: overview(self.baseline, self._lines(), self._stand_ins(), self.settings.omit_small)
        )

    def overview(self) -> Overview:
        study, gaps, scrutiny = self.study, self.gaps(), self.scrutiny()
        in_doubt = tuple(scrutiny.in_doubt(study))
        return replace(
            gaps,
            regression=self.memo.get("regression", (), lambda: regression(study, self.settings.seed)),
            ladder=self.memo.get("ladder", in_doubt, lambda: ladder(self.baseline, self._lines(), in_doubt)),
            covariates=scrutiny.covariates,
            concerns=self.concerns(),
            mix=mix_of(study, scrutiny.covariates[0].name) if gaps.reversed and scrutiny.covariates else None,
        )

    def gap_without_each(self) -> Sensitivity:
        return self.memo.get("gap_without_each", (), lambda: gap_without_each(self.baseline))

    def flagged(self, compare: Comparison = Comparison.LIKE_FOR_LIKE, without: tuple[str, ...] = ()) -> FlaggedGroups:
        """One search, with the whole context or `without` some of it."""
        settings = self.settings

        def find() -> FlaggedGroups:
            baseline = self.baseline.within([one.name for one in self.study.context if one.name not in without])
            search = Search(baseline, compare, settings, self.columns.table.index)
            return search.find(settings.support, settings.confidence)

        return self.memo.get("search", (compare, without, self._settings_but(*_OF_PEOPLE)), find)

    def groups(self, compare: Comparison = Comparison.LIKE_FOR_LIKE) -> FlaggedGroups:
        """Where nothing is found, the search is also made without the variables in doubt."""
        found = self.flagged(compare)
        if found or compare != Comparison.LIKE_FOR_LIKE or self.gap().verdict == Verdict.PROTECTED_WORSE:
            return found
        if not (in_doubt := tuple(self.scrutiny().in_doubt(self.study))):
            return found
        hidden = self.flagged(compare, in_doubt).groups
        return replace(found, hidden=hidden) if hidden else found

    def funnel(self) -> Funnel | None:
        if self.study.population.progress is None or self.study.question.stage is not None:
            return None
        return self.memo.get("passages", (), lambda: Passages(self.baseline)).funnel(self.study)

    def completed(self, followups: Followups) -> Followups:
        """With the period and the score that the table suggests, where none is named."""
        period, score = self.memo.get("suggested", (), lambda: (suggest_period(self.study), suggest_score(self.study)))
        scores = followups.score_columns or tuple(filter(None, [score]))
        return replace(Followups.of(followups.values()), period=followups.period or period, score_columns=scores)

    def trend(self, followups: Followups) -> Trend | None:
        if (name := self.completed(followups).period) is None:
            return None

        def follow() -> Trend:
            periods, flagged = (
                periods_of(self.study, name, followups.period_unit, followups.period_order),
                list(self.flagged()),
            )
            if periods.column in self.columns.dataset.source.part_columns:  # a new file must not drown what was found
                flagged += Analysis.of_study(before_the_last(self.study, periods), self.settings).flagged()
            return trend(self.baseline, periods, flagged)

        key = (name, followups.period_unit, followups.period_order, self._settings_but(*_OF_PEOPLE))
        return self.memo.get("trend", key, follow)

    def cutoffs(self, followups: Followups) -> Cutoffs | None:
        asked = replace(self.completed(followups), period=None, period_unit=None, period_order=())
        if not asked.score_columns:
            return None
        found = self.memo.get("cutoffs", repr(asked), lambda: cutoffs(self.study, asked))
        return replace(found, doubts=tuple(number_doubts(Subject(self.study, found.column))))

    def further(self, followups: Followups) -> Further:
        return Further(self.funnel(), self.trend(followups), self.cutoffs(followups))

    def people(self) -> People:
        key = self._settings_but(*_OF_GROUPS, "omit_small")
        return self.memo.get("people", key, lambda: score_people(self.baseline, self.settings))

    def trade_off(self, score: ScoreName) -> tuple[TradeOffPoint, ...]:
        key = (score, self._settings_but(*_OF_GROUPS, "omit_small"))
        return self.memo.get(
            "trade_off", key, lambda: trade_off(self.baseline, severity(self.study, self.people(), score))
        )

    def repair(self, plan: Plan) -> Repaired:
        return self.memo.get("repair", (plan, self.settings), lambda: self._repair(plan))

    def review(self, plan: Plan) -> Review:
        return self.memo.get("review", (plan, self.settings), lambda: self._review(self.repair(plan)))

    def repair_result(self, plan: Plan) -> RepairResult:
        repaired, review = self.repair(plan), self.review(plan)
        relabels = plan.method == Method.RELABEL and self.study.outcome.measure.is_rate
        return RepairResult(repaired, review, self.trade_off(plan.score) if relabels else ())

    def _repair(self, plan: Plan) -> Repaired:
        columns, study = self.columns, self.study
        plan.check_for(study.question)
        if plan.method == Method.REWEIGH:
            return reweigh(columns, study, plan)
        if plan.method == Method.RESAMPLE:
            return resample(columns, study, plan, self.settings.seed)
        if plan.method == Method.REMOVE:
            return remove(columns, study, plan)
        if not study.outcome.measure.is_rate:
            raised = remedy(self.baseline, self.flagged(), plan)
            in_doubt = raised.changed and any(concern.is_about_data for concern in self.concerns())
            return replace(raised, notes=(Code.RAISES_IN_DOUBT(), *raised.notes)) if in_doubt else raised
        badness = severity(study, self.people(), plan.score)
        return relabel(columns, study, select(self.baseline, badness, plan, self.flagged), badness, plan)

    def of_repaired(self, repaired: Repaired) -> "Analysis":
        """The audit by which a repair is judged."""
        recipe = self.study.recipe
        if repaired.plan.method == Method.REWEIGH:  # a resample has the same distribution, and people to count
            repaired = self.repair(Plan(Method.RESAMPLE))
        if repaired.plan.method == Method.REMOVE:  # the sensitive columns are needed to see what is left
            if repaired.question.context != self.study.question.context:
                return Analysis.of_study(prepare_like(recipe, self.columns.dataset, repaired.question), self.settings)
        elif repaired.changed:
            return Analysis.of_study(
                prepare_like(recipe, repaired.dataset, repaired.question), self.settings, self.baseline
            )
        return self

    def _accuracies(self, repaired: Repaired) -> tuple[Accuracy, Accuracy]:
        study, seed = self.study, self.settings.seed
        if not study.outcome.measure.is_rate:
            return Accuracy(), Accuracy()
        kept = [variable for variable in study.context if variable.name in (repaired.question.context or ())]
        outcomes = study.outcome.values if repaired.outcomes is None else repaired.outcomes
        untouched = self.memo.get(
            "accuracy", (), lambda: Trial.at_random(study, study.context, seed).accuracy(study.outcome.values)
        )
        return untouched, Trial.at_random(study, kept, seed).accuracy(outcomes, repaired.weights)

    def _review(self, repaired: Repaired) -> Review:
        again, (untouched, after) = self.of_repaired(repaired), self._accuracies(repaired)
        return Review(
            before=self.gaps(),
            after=again.gaps(),
            groups_before=self.flagged(),
            groups_after=again.flagged(),
            accuracy_before=untouched,
            accuracy_after=after,
            leakage=(leakage(self.baseline), leakage(again.baseline)),
            setbacks=setbacks(self.gaps(), again.gaps()) + reversals(self.baseline, again.baseline),
        )

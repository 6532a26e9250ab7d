"""The one runner. Python, the command and the pages each make a `Proposal`, `run` it, and read the `Analysis`."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo, kept
from fairaudit.core.notes import Note
from fairaudit.engine.conclusion import Conclusion, Evidence, conclude
from fairaudit.engine.results import Results
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.gap.stand_ins import Sensitivity, is_quick
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview, mix_of
from fairaudit.methods.people.scores import People
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.process.trend import Trend
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review
from fairaudit.propose.choices import as_names
from fairaudit.propose.proposal import Proposal
from fairaudit.spec.followups import Followups
from fairaudit.spec.plan import Plan
from fairaudit.spec.question import Question
from fairaudit.spec.request import Request
from fairaudit.spec.settings import Comparison, Settings
from fairaudit.study.population import sort_people
from fairaudit.study.prepare import Study, prepare
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


@dataclass(frozen=True, eq=False)
class Analysis:
    """One study under one request. Each result is worked out when it is first asked for."""

    results: Results
    request: Request
    proposed: tuple[Note, ...] = ()  # the defaults that shaped the question
    memo: Memo = field(default_factory=Memo, init=False)

    @staticmethod
    def of(
        table: Dataset | pd.DataFrame,
        question: Question,
        settings: Settings | None = None,
        earlier: Baseline | None = None,
    ) -> "Analysis":
        """For simulations: of a question as it stands, with nothing proposed."""
        dataset, settings = table if isinstance(table, Dataset) else Dataset.of(table), settings or Settings()
        study = prepare(sort_people(Columns(dataset, question), question))
        return Analysis(Results(study, settings.seed, earlier), Request(study.question, settings))

    def with_options(self, **options: Any) -> "Analysis":
        """The same study under other settings, or with another repair or output."""
        request = Request.of(self.request.values() | options)
        same_seed = request.settings.seed == self.settings.seed
        return Analysis(
            self.results if same_seed else Results(self.study, request.settings.seed), request, self.proposed
        )

    def of_stage(self, stage: str | None) -> "Analysis":
        """The audit of the passage to one stage, under the same request. Where there is none, it is the whole."""
        return (stage is not None and self._of_stage(stage)) or self

    @kept
    def _of_stage(self, stage: str) -> "Analysis | None":
        if self.funnel() is None or (results := self.results.of_stage(stage)) is None:
            return None
        asked = self.request.question
        repair = {name: part for name, part in self.request.repair.items() if name != "value"}
        question = replace(results.study.question, accepted=asked.accepted, doubtful=asked.doubtful)
        return Analysis(results, replace(self.request, question=question, repair=repair), self.proposed)

    @property
    def study(self) -> Study:
        """With the user's answers about the context."""
        return self.results.answered(self.request.question.accepted, self.request.question.doubtful)

    @property
    def baseline(self) -> Baseline:
        """The models of the outcome and of the class."""
        return self.results.baseline

    @property
    def columns(self) -> Columns:
        """The whole table."""
        return self.study.columns

    @property
    def settings(self) -> Settings:
        """Those of the methods."""
        return self.request.settings

    @kept
    def conclusion(self) -> Conclusion:
        """What the audit found. A period that cannot be used is left out: asking for the trend says why."""
        trend = None
        with suppress(InputError):
            trend = self.trend()
        return conclude(Evidence(self.study, self.overview(), self.groups(), self.funnel(), trend))

    def gap(self) -> Gap:
        """Of the protected class as a whole."""
        return self.results.gap()

    def in_doubt(self) -> tuple[str, ...]:
        """The context variables that are doubtful or not yet answered for."""
        return tuple(self.results.scrutiny().in_doubt(self.study))

    def concerns(self) -> tuple[Concern, ...]:
        """The open ones: about the data, then about the context."""
        return (*self.results.doubts(), *self.results.scrutiny().open(self.study))

    @kept
    def overview(self) -> Overview:
        """Everything about the classes and categories as wholes."""
        gaps, covariates = self.results.gaps(self.settings.omit_small), self.results.scrutiny().covariates
        return replace(
            gaps,
            regression=self.results.regression(),
            ladder=self.results.ladder(self.in_doubt()),
            covariates=covariates,
            concerns=self.concerns(),
            mix=mix_of(self.study, covariates[0].name) if gaps.reversed and covariates else None,
        )

    def sensitivity(self) -> Sensitivity | None:
        """The gap without each variable, where that is quick or was asked for."""
        return self.results.gap_without_each() if self.request.outputs.without_each or is_quick(self.study) else None

    def groups(self, compare: Comparison = Comparison.LIKE_FOR_LIKE) -> FlaggedGroups:
        """Where nothing is found like for like, the search is also made without the variables in doubt."""
        found = self.results.search(self.settings.of_groups, compare, ())
        if found or compare != Comparison.LIKE_FOR_LIKE or self.gap().verdict == Verdict.PROTECTED_WORSE:
            return found
        hidden = self.results.search(self.settings.of_groups, compare, self.in_doubt()).groups
        return replace(found, hidden=hidden) if hidden else found

    def flagged(self) -> FlaggedGroups:
        """Like for like, with the whole context."""
        return self.results.flagged(self.settings)

    def searches(self) -> tuple[FlaggedGroups, ...]:
        """Like for like, and then under each other comparison that was asked for."""
        return tuple(map(self.groups, dict.fromkeys([Comparison.LIKE_FOR_LIKE, *self.request.outputs.compare])))

    @kept
    def funnel(self) -> Funnel | None:
        """None without stages, and in the audit of a single one."""
        if self.study.population.progress is None or self.study.question.stage is not None:
            return None
        return self.results.passages().funnel(self.study)

    def followups(self) -> Followups:
        """With the period and the score that the table suggests, where none is named."""
        asked, (period, score) = self.request.followups, self.results.suggested_followups()
        return replace(asked, period=asked.period or period, score_columns=asked.score_columns or as_names(score))

    def trend(self) -> Trend | None:
        """None where no column tells when."""
        asked = self.followups()
        if asked.period is None:
            return None
        return self.results.trend(asked.period, asked.period_unit, asked.period_order, self.settings.of_groups)

    def cutoffs(self) -> Cutoffs | None:
        """None without a score."""
        asked = replace(self.followups(), period=None, period_unit=None, period_order=())
        return self.results.cutoffs(asked) if asked.score_columns else None

    def people(self) -> People:
        """The scores of the protected people."""
        return self.results.people(self.settings.of_people)

    def repair(self, plan: Plan | None = None) -> Repaired:
        """By default, the repair of the request."""
        return self.results.repair(plan or self.request.plan, self.settings)

    def review(self, plan: Plan | None = None) -> Review:
        """Of that repair."""
        return self.results.review(plan or self.request.plan, self.settings)


def run(proposal: Proposal, earlier: Analysis | None = None) -> Analysis:
    """Audit what a proposal asks. Whatever an `earlier` analysis has worked out of the same study is kept."""
    study = proposal.study()
    request, proposed = proposal.request(study), proposal.reasons()
    request.plan.check_for(request.question)
    if earlier is None or earlier.results.study is not study or earlier.settings.seed != request.settings.seed:
        return Analysis(Results(study, request.settings.seed), request, proposed)
    return earlier if earlier.request == request else Analysis(earlier.results, request, proposed)

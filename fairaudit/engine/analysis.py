"""The one runner. Python, the command and the pages each make a `Proposal`, `run` it, and read the `Analysis`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo, kept
from fairaudit.core.notes import Note
from fairaudit.engine.conclusion import Conclusion, Evidence, conclude
from fairaudit.engine.overall import OverallConclusion, conclude_overall
from fairaudit.engine.repairs import Repairs
from fairaudit.engine.results import Results
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.gap.stand_ins import Sensitivity, is_quick
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview, mix_of
from fairaudit.methods.people.scores import People
from fairaudit.methods.process.alternatives import Alternatives
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.process.trend import Trend
from fairaudit.methods.raw.rates import category_rates
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review
from fairaudit.propose.choices import as_names
from fairaudit.propose.doubts import Checked
from fairaudit.propose.proposal import Proposal
from fairaudit.spec.followups import Followups
from fairaudit.spec.plan import Method, Plan
from fairaudit.spec.question import Answer, Question
from fairaudit.spec.request import Request
from fairaudit.spec.settings import Comparison, Settings
from fairaudit.study.population import sort_people
from fairaudit.study.prepare import Study, prepare
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

_ABOUT_THE_SAME = 0.75  # of two repairs, the smaller over the larger


@dataclass(frozen=True, eq=False)
class Analysis:
    """One study under one request. Each result is worked out when it is first asked for."""

    results: Results
    request: Request
    proposed: tuple[Note, ...] = ()  # the defaults that shaped the question
    whole: "Analysis | None" = None  # the audit of every trait, where this is the comparison that it leads with
    other_traits: tuple[str, ...] = ()  # held fixed, in one comparison out of the audit of every trait
    repaired: Memo = field(default_factory=partial(Memo, 3))  # shared by all requests on the same results
    memo: Memo = field(default_factory=Memo, init=False)

    @staticmethod
    def of(
        table: Dataset | pd.DataFrame,
        question: Question,
        settings: Settings | None = None,
        earlier: "Analysis | None" = None,
    ) -> "Analysis":
        """For simulations: of a question as it stands, with nothing proposed."""
        dataset, settings = table if isinstance(table, Dataset) else Dataset.of(table), settings or Settings()
        study = prepare(sort_people(Columns(dataset, question), question))
        results = Results(study, settings.seed, *(earlier.results.baselines() if earlier else ()))
        is_open = Request(question, settings).is_open
        return Analysis(
            results, Request(replace(study.question, reference=()) if is_open else study.question, settings)
        )

    def with_options(self, **options: Any) -> "Analysis":
        """The same study under other settings, or with another repair or output."""
        request = Request.of(self.request.values() | options)
        same_seed = request.settings.seed == self.settings.seed
        if self.whole is not None:
            return self.whole.with_options(**options).leading()
        if same_seed:
            return replace(self, request=request)
        return Analysis(Results(self.study, request.settings.seed), request, self.proposed, None, self.other_traits)

    def _compared(self, question: Question, whole: "Analysis | None") -> "Analysis":
        results, asked = self.results.comparison(question), self.request.question
        own = results.study.question
        known = (*(own.context or ()), *own.known_from)
        accepted, doubtful = ([name for name in answer if name in known] for answer in (asked.accepted, asked.doubtful))
        question = replace(own, accepted=(*own.accepted, *accepted), doubtful=tuple(doubtful))
        return Analysis(results, replace(self.request, question=question), self.proposed, whole, own.accepted)

    def comparing(self, question: Question) -> "Analysis":
        """One comparison out of the audit of every trait, under the same request."""
        return self.memo.get("comparing", question, lambda: self._compared(question, None))

    def leading(self) -> "Analysis":
        """What the report and the files tell in full: a named comparison itself, or else that of the first finding.

        That is over the whole table. Without a finding it is the first cell's, and the report leaves it out.
        """
        if not self.request.is_open:
            return self
        findings = self.findings()
        asked = findings.over_all(next(iter(findings), findings.tested[0])).question(in_unit=False)
        return self.memo.get("leading", (), lambda: self._compared(asked, replace(self)))

    @property
    def asked(self) -> "Analysis":
        """That of the question as the user put it."""
        return self.whole or self

    def findings(self, groups: bool = True) -> Findings:
        """Who fared worse, where and by how much: of every trait, or of the classes that were named."""
        return self.results.findings(self.request.is_open, self.settings.of_groups, self._of_time(), groups)

    def _of_time(self) -> Followups:
        return replace(self.followups(), score_columns=(), score_better={}, pass_mark=None)

    @kept
    def overall(self) -> OverallConclusion:
        """What the audit of every trait found, and what is still open."""
        question, in_doubt = self.request.question, {}
        for trait in self.results.traits():
            study = trait.study.with_answers((*trait.study.question.accepted, *question.accepted), question.doubtful)
            in_doubt[trait.study] = tuple(trait.scrutiny().in_doubt(study))
        unanswered = (
            one for one in self.results.context_concerns() if question.answer(one.column or "") == Answer.NONE
        )
        traits = self.results.trait_populations() if self.study.outcome.measure.is_rate else ()
        rates = [rate for population in traits for rate in category_rates(population, self.settings.omit_small)]
        return conclude_overall(self.findings(), (*self.doubts(), *unanswered), in_doubt, rates)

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
        return Analysis(
            results,
            replace(self.request, question=question, repair=repair),
            self.proposed,
            other_traits=self.other_traits,
        )

    @property
    def study(self) -> Study:
        """With the user's answers about the context, and their names for things."""
        question = self.request.question
        return self.results.answered(question.accepted, question.doubtful, self.request.output.get("labels", {}))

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
        local = (
            tuple(self.findings(groups=False)) if (trend or self.study.question.by) and not self.request.is_open else ()
        )
        return conclude(Evidence(self.study, self.overview(), self.groups(), self.funnel(), trend, local))

    def gap(self) -> Gap:
        """Of the protected class as a whole."""
        return self.results.gap()

    def in_doubt(self) -> tuple[str, ...]:
        """The context variables that are doubtful or not yet answered for."""
        return tuple(self.results.scrutiny().in_doubt(self.study))

    def doubts(self) -> tuple[Concern, ...]:
        """The open questions about the data."""
        return self.checked().asked

    def checked(self) -> Checked:
        """Those of the question as the user put it."""
        asked = self.asked
        return asked.results.checked(asked.request.is_open).given_the_labels(asked.study)

    def concerns(self) -> tuple[Concern, ...]:
        """The open ones: about the data, then about the context."""
        return (*self.doubts(), *self.results.scrutiny().open(self.study))

    def questions(self) -> tuple[Concern, ...]:
        """Those that are open: of every trait, or of the classes that were named."""
        return self.asked.overall().questions if self.asked.request.is_open else self.concerns()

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
        everyone = self.whole.study.population if self.whole else None
        return self.results.cutoffs(asked, everyone) if asked.score_columns else None

    def alternatives(self) -> Alternatives | None:
        """None without true outcomes."""
        asked = self.asked
        if asked.study.population.truth is None:
            return None
        scores = replace(asked.followups(), period=None, period_unit=None, period_order=())
        return asked.results.without(asked.unsound()).alternatives(scores, asked.repair(Plan()))

    def people(self) -> People:
        """The scores of the protected people."""
        return self.results.people(self.settings.of_people)

    def unsound(self) -> tuple[str, ...]:
        """The context that is doubted, or that seems to have been recorded after the decision and is not accepted."""
        question, concerns = self.request.question, self.results.scrutiny().concerns
        later = {one.column for one in concerns if one.is_recorded_later} - set(question.accepted)
        return tuple(name for name in self.study.question.context or () if name in {*question.doubtful, *later})

    def repairs(self, plan: Plan | None = None, also_without: Sequence[str] = ()) -> Repairs:
        """The paper's repair is of one comparison as it stands. Any other is of all, on the sound context."""
        if (plan or self.request.plan).is_worst_first:
            return self._repairs((), False, Followups())
        asked = self.asked
        return asked._repairs((*asked.unsound(), *also_without), asked.request.is_open, asked._of_time())

    def _repairs(self, unsound: Sequence[str], is_open: bool, followups: Followups) -> Repairs:
        given = (unsound, is_open, self.settings, followups)
        return self.repaired.get(Repairs, given, lambda: Repairs(self.results.without(unsound), *given))

    def open_in_repair(self) -> list[str]:
        """The variables that are not answered for, and that the repair takes to be fair."""
        if self.request.plan.is_worst_first or self.request.plan.method == Method.REMOVE:
            return []
        asked = (one.column for one in self.questions() if not one.is_about_data)
        return [name for name in asked if name and name not in self.asked.unsound()]

    def repair_without_doubts(self) -> tuple[tuple[str, ...], Repaired] | None:
        """Those variables, and the repair without them, if that differs by much."""
        if not (names := self.open_in_repair()):
            return None
        ours, other = self.repair(), self.repairs(None, names).repair(self.request.plan)
        less, more = sorted(one.cost or one.changed for one in (ours, other))
        return (tuple(names), other) if less < _ABOUT_THE_SAME * more else None

    def repair(self, plan: Plan | None = None) -> Repaired:
        """By default, the repair of the request."""
        return self.repairs(plan).repair(plan or self.request.plan)

    def review(self, plan: Plan | None = None, groups: bool = True) -> Review:
        """Of that repair. To search its table for `groups` again takes long."""
        repairs = self.repairs(plan)
        return repairs.review(plan or self.request.plan, self.results.without(repairs.unsound), groups)


def run(proposal: Proposal, earlier: Analysis | None = None) -> Analysis:
    """Audit what a proposal asks. Whatever an `earlier` analysis has worked out of the same study is kept."""
    study = proposal.study()
    request, proposed = proposal.request(study), proposal.reasons()
    request.plan.check_for(request.question)
    if earlier is None or earlier.results.study is not study or earlier.settings.seed != request.settings.seed:
        return Analysis(Results(study, request.settings.seed), request, proposed)
    return earlier if earlier.request == request else replace(earlier, request=request, proposed=proposed)

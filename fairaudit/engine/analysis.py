"""The one runner. Python, the command and the pages each make a `Proposal`, `run` it, and read the `Analysis`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo, kept
from fairaudit.core.messages import say
from fairaudit.core.notes import Note
from fairaudit.engine.comparisons import Comparisons
from fairaudit.engine.conclusion import Conclusion, Detail, conclude, main_result
from fairaudit.engine.repairs import Repairs
from fairaudit.engine.results import Results
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.places import audited_row_mask
from fairaudit.methods.findings.results import Findings, Result
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.gap.ladder import ladder
from fairaudit.methods.gap.results import Gap, holm_corrected
from fairaudit.methods.gap.stand_ins import LeaveOneOutGaps, is_leave_one_out_cheap
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview, mix_of
from fairaudit.methods.people.scores import People
from fairaudit.methods.process.alternatives import Alternatives
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import AuditedPassage, Funnel, funnel
from fairaudit.methods.process.trend import Trend
from fairaudit.methods.raw.rates import category_rates
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review
from fairaudit.propose.choices import as_names
from fairaudit.propose.doubts import Checked
from fairaudit.propose.proposal import Proposal
from fairaudit.spec.followups import Followups
from fairaudit.spec.handover import Section
from fairaudit.spec.plan import Method, Plan
from fairaudit.spec.question import Answer, Question
from fairaudit.spec.request import Request
from fairaudit.spec.settings import CompareWith, Settings
from fairaudit.study.few import SuppressedPeople
from fairaudit.study.population import build_population
from fairaudit.study.prepare import Study, prepare
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

_ABOUT_THE_SAME = 0.75  # of two repairs, the smaller over the larger


@dataclass(frozen=True, eq=False)
class Analysis:
    """One audit under one request. Each result is worked out when it is first asked for.

    Its details are of the comparison in `focus`. By default that is the named one, or else the first finding's.
    """

    comparisons: Comparisons
    request: Request
    proposed: tuple[Note, ...] = ()  # the defaults that shaped the question
    focus: Comparison | None = None
    few: SuppressedPeople | None = None  # who are not in its table, if it is the audit that outsiders get
    shared: Memo = field(default_factory=partial(Memo, 3))  # by all requests and all foci on the same comparisons
    memo: Memo = field(default_factory=Memo, init=False)

    @staticmethod
    def of(
        table: Dataset | pd.DataFrame,
        question: Question,
        settings: Settings | None = None,
        earlier: "Analysis | None" = None,
    ) -> "Analysis":
        """For simulations: the audit of a question as it stands, with nothing proposed."""
        dataset, settings = table if isinstance(table, Dataset) else Dataset.of(table), settings or Settings()
        study, named = prepare(build_population(Columns(dataset, question), question)), question.names_classes
        comparisons = Comparisons(study, settings.seed, named, earlier.comparisons.baselines() if earlier else ())
        return Analysis(
            comparisons, Request(study.question if named else replace(study.question, reference=()), settings)
        )

    def with_options(self, **options: Any) -> "Analysis":
        """The same study under other settings, or with another repair or output."""
        request, own = Request.of(self.request.values() | options), self.comparisons
        if request.settings.seed == self.settings.seed:
            return replace(self, request=request)
        return Analysis(
            Comparisons(own.study, request.settings.seed, own.names_classes), request, self.proposed, self.focus
        )

    def opened(self, comparison: Comparison | None) -> "Analysis":
        """The same audit, with another comparison in focus."""
        focus = comparison and comparison.comparison
        if focus == self.focus:
            return self
        return self.shared.get(("opened", focus), self.request, lambda: replace(self, focus=focus))

    @kept
    def against_the_largest(self) -> "Analysis":
        """With no class named, the audit of everybody else against the largest category. Otherwise this one."""
        if self.comparisons.names_classes or self.focus or not self.request.question.has_detail:
            return self
        study = self.comparisons.study
        request = replace(self.request, question=replace(self.request.question, reference=study.question.reference))
        return Analysis(Comparisons(study, self.settings.seed, names_classes=True), request, self.proposed)

    @property
    def columns(self) -> Columns:
        """The whole table."""
        return self.comparisons.study.columns

    @property
    def settings(self) -> Settings:
        """Those of the methods."""
        return self.request.settings

    def offers(self, section: Section) -> bool:
        """Return whether a part of an audit means anything for this shape of table."""
        return section in self.request.offered

    def check_offered(self, section: Section) -> None:
        """Refuse a part that does not."""
        if not self.offers(section):
            raise InputError(
                say(
                    "That needs a table with a decision or an amount for each person. "
                    "Of this one, only the findings can be had."
                )
            )

    def followups(self) -> Followups:
        """With the period and the score that the table suggests, where none is named."""
        if not self.offers(Section.PERIODS):
            return Followups()
        asked, (period, score) = self.request.followups, self.comparisons.as_asked.suggested_followups()
        score = score if self.offers(Section.CUTOFFS) else None
        return replace(asked, period=asked.period or period, score_columns=asked.score_columns or as_names(score))

    def _of_time(self) -> Followups:
        return replace(self.followups(), score_columns=(), score_better={}, pass_mark=None)

    def _of_scores(self) -> Followups:
        return replace(self.followups(), period=None, period_unit=None, period_order=())

    def _answered(self, results: Results) -> Study:
        """Nothing is asked about the other traits, which are held fixed."""
        asked, own = self.request.question, results.study.question
        traits = [name for name in own.context or () if name not in (asked.context or ()) and name in own.accepted]
        return results.answered((*asked.accepted, *traits), asked.doubtful, self.request.output.get("labels", {}))

    # The audit as a whole

    @property
    def audited(self) -> Study:
        """The study of the question as it was put, with the user's answers about the context and their names."""
        return self._answered(self.comparisons.as_asked)

    def findings(self, without: Sequence[str] = ()) -> Findings:
        """Who fared worse, where and by how much; perhaps `without` some of the context."""
        return self.comparisons.without(without).findings(self.settings.of_groups, self._of_time())

    def checked(self) -> Checked:
        """The doubts about the data."""
        return self.comparisons.checked().given_the_labels(self.audited)

    def doubts(self) -> tuple[Concern, ...]:
        """The open questions about the data."""
        return self.checked().asked

    def questions(self) -> tuple[Concern, ...]:
        """The open ones: about the data, then about the context."""
        concerns, question = self.comparisons.context_concerns(), self.request.question
        return (*self.doubts(), *(one for one in concerns if question.answer(one.column or "") == Answer.NONE))

    def in_doubt(self) -> tuple[str, ...]:
        """The context variables that are doubtful or not yet answered for, those that move a gap most first."""
        traits = self.comparisons.traits() if self.request.question.context and self.request.question.has_detail else ()
        doubted = (name for trait in traits for name in trait.scrutiny().in_doubt(self._answered(trait)))
        return tuple(name for name in dict.fromkeys(doubted) if name in (self.request.question.context or ()))

    def conclusion(self) -> Conclusion:
        """What the audit found. It is the same whichever comparison is in focus."""
        return self.shared.get(Conclusion, self.request, self.opened(None)._conclusion)

    def _conclusion(self) -> Conclusion:
        findings, in_doubt, detail, trend = self.findings(), self.in_doubt(), None, None
        if (main := main_result(findings)) and self.request.question.has_detail:
            one = self if main.comparison == self.result().comparison else self.opened(main)
            with suppress(InputError):  # asking for the trend says why
                trend = one.trend()
            detail = Detail(one.study, one.overview(), one.flagged(), one.funnel(), trend)
        question = self.request.question
        has_rates = self.audited.outcome.measure.is_rate and question.has_detail and not question.ratings
        populations = self.comparisons.populations() if has_rates else ()
        rates = {
            (one.column, one.label): one
            for some in populations
            for one in category_rates(some, self.settings.omit_small)
        }
        return conclude(findings, self.findings(in_doubt), in_doubt, self.questions(), list(rates.values()), detail)

    def alternatives(self) -> Alternatives | None:
        """None without true outcomes. No rule sees a trait, and each is judged on all of them."""
        if self.audited.population.truth is None:
            return None
        sound = self.comparisons.without(self.unsound())
        return sound.as_asked.alternatives(self._of_scores(), self.opened(None).repair(Plan()))

    # The comparison in detail

    @kept
    def result(self) -> Result:
        """Its result in the audit."""
        return self.comparisons.result(self.focus, self.settings, self._of_time())

    @property
    @kept
    def results(self) -> Results:
        """The methods, run on its people."""
        return self.comparisons.detail(self.focus, self.settings, self._of_time())

    @property
    def study(self) -> Study:
        """That of its two classes, with the user's answers about the context and their names."""
        return self._answered(self.results)

    @property
    def baseline(self) -> Baseline:
        """The models of the outcome and of the class."""
        return self.results.baseline

    def gap(self) -> Gap:
        """Its gap, as the audit tells it."""
        return self.result().gap

    def _gap_without(self, names: Sequence[str]) -> Gap:
        found = self.comparisons.without(names).result_like(self.result(), self._of_time()) if names else None
        return found.gap if found else self.gap()

    def _category_gaps(self, own: dict[str, Gap]) -> dict[str, Gap]:
        """A category that the audit tested has the verdict that it got there."""
        result, parts = self.result(), {label: gap for label, gap in own.items() if gap.size < self.gap().size}
        tested = (
            {
                one.pair.members.label: one.gap
                for one in self.findings().whole_table
                if one.reference == result.reference
            }
            if parts and self.focus is None
            else {}
        )
        return {label: tested.get(label, gap) if label in parts else result.gap for label, gap in own.items()}

    @kept
    def overview(self) -> Overview:
        """Everything about its classes and categories as wholes."""
        results, covariates = self.results, self.results.scrutiny().covariates
        in_doubt = [one.name for one in covariates if one.name in self.in_doubt()]
        gaps = results.gaps(self.settings.omit_small)
        overview = replace(
            gaps,
            gap=self.gap(),
            category_gaps=self._category_gaps(gaps.category_gaps),
            regression=results.regression(),
            ladder=ladder(self.baseline, results.least_squares(), in_doubt, self.gap(), self._gap_without(in_doubt)),
            covariates=covariates,
            concerns=self.questions(),
        )
        return (
            replace(overview, mix=mix_of(self.study, covariates[0].name))
            if overview.is_due_to_the_mix and covariates
            else overview
        )

    def sensitivity(self) -> LeaveOneOutGaps | None:
        """The gap without each variable, where that is quick or was asked for."""
        if not (self.request.outputs.without_each or is_leave_one_out_cheap(self.study)):
            return None
        found, in_doubt = self.results.gap_without_each(), self.overview().in_doubt
        same = {name: self.overview().without_doubts for name in in_doubt if len(in_doubt) == 1}
        return replace(found, without=found.without | same)

    def groups(self, compare: CompareWith = CompareWith.LIKE_FOR_LIKE) -> FlaggedGroups:
        """Where nothing is found like for like, the search is also made without the variables in doubt.

        The two other comparisons have no reference, so they take in all the categories of an audited trait.
        """
        settings = self.settings.of_groups
        if compare != CompareWith.LIKE_FOR_LIKE:
            whole_traits = (
                () if self.comparisons.names_classes or not self.result().is_whole else self.comparisons.traits()
            )
            own = (trait for trait in whole_traits if trait.baseline is self.result().pair.baseline)
            return next(own, self.results).search(settings, compare, ())
        found = self.flagged()
        if found or self.result().is_harm or not self.in_doubt():
            return found
        return replace(found, hidden=self.results.search(settings, compare, self.in_doubt()).groups)

    @kept
    def flagged(self) -> FlaggedGroups:
        """Like for like, with the whole context. Where a gap in an amount is also a finding's, so is its interval."""
        found = self.results.flagged(self.settings)
        if not found or self.study.outcome.measure.is_rate:
            return found
        told = {(one.gap.size, round(one.gap.estimate, 9)): one.gap for one in self.findings()}
        pairs = ((group, told.get((group.size, round(group.gap, 9)))) for group in found)
        return replace(
            found, groups=tuple(replace(one, low=gap.low, high=gap.high) if gap else one for one, gap in pairs)
        )

    def searches(self) -> tuple[FlaggedGroups, ...]:
        """Like for like, and then under each other comparison that was asked for."""
        return tuple(map(self.groups, dict.fromkeys([CompareWith.LIKE_FOR_LIKE, *self.request.outputs.compare])))

    def of_stage(self, stage: str) -> "Analysis":
        """The same comparison in the passage to one stage. A process of one passage is that passage."""
        found = self.findings().result(replace(self.result().comparison, stage=stage))
        return self.opened(found) if found else self

    @kept
    def funnel(self) -> Funnel | None:
        """None without stages, and where the comparison is of a single one."""
        result, progress = self.result(), self.audited.population.progress
        if progress is None or result.stage is not None:
            return None
        opened = {name: self.of_stage(name) for name in progress.names[1:]}
        opened = {name: one for name, one in opened.items() if one is not self or len(opened) == 1}
        opened = {
            name: one
            for name, one in opened.items()
            if one.study.outcome.worse.any() and one.study.outcome.favoured.any()
        }
        gaps = [one.gap() for one in opened.values()]
        if result.is_harm and not result.is_whole:  # the audit tested stages in the whole table alone
            gaps = holm_corrected(gaps, self.settings.alpha)
        audited = {
            name: AuditedPassage(gap, one.study, one.results.least_squares(), one.results.scrutiny())
            for (name, one), gap in zip(opened.items(), gaps, strict=True)
        }
        studies = (self.study, *(one.study for one in opened.values()))
        among = result.is_whole or np.any([audited_row_mask(study, slice(None)) for study in studies], axis=0)
        return funnel(self.study, result.gap, audited, among)

    def trend(self) -> Trend | None:
        """None where no column tells when. A period that is a finding has the finding's verdict and interval."""
        asked = self.followups()
        if asked.period is None or (self.focus and self.focus.period):
            return None
        trend = self.results.trend(asked.period, asked.period_unit, asked.period_order, self.settings.of_groups)
        own = self.result().comparison
        told = {one.period: one.gap for one in self.findings() if replace(one.comparison, period=None) == own}
        return replace(trend, periods=tuple(replace(one, gap=told.get(one.name, one.gap)) for one in trend))

    def cutoffs(self) -> Cutoffs | None:
        """None without a score."""
        asked = self._of_scores()
        everyone = self.study if self.focus and not self.focus.is_whole else self.comparisons.study
        return self.results.cutoffs(asked, everyone.population) if asked.score_columns else None

    def people(self) -> People:
        """The scores of its protected people."""
        return self.results.people(self.settings.of_people)

    # The repair: of all the findings, or of the comparison in focus

    def unsound(self) -> tuple[str, ...]:
        """The context that is doubted, or that seems to have been recorded after the decision and is not accepted."""
        question, concerns = self.request.question, self.comparisons.context_concerns()
        later = {one.column for one in concerns if one.is_recorded_later} - set(question.accepted)
        return tuple(name for name in question.context or () if name in {*question.doubtful, *later})

    def repairs(self, plan: Plan | None = None, also_without: Sequence[str] = ()) -> Repairs:
        """The paper's repair takes the context as it stands. Any other rests on the sound context."""
        unsound = () if (plan or self.request.plan).is_worst_first else (*self.unsound(), *also_without)
        given = (unsound, self.settings, self._of_time(), self.focus)
        return self.shared.get(Repairs, given, lambda: Repairs(self.comparisons.without(unsound), *given))

    def open_in_repair(self) -> list[str]:
        """The variables that are not answered for, and that the repair takes to be fair."""
        if self.request.plan.is_worst_first or self.request.plan.method == Method.REMOVE:
            return []
        asked = (one.column for one in self.questions() if not one.is_about_data)
        return [name for name in asked if name and name not in self.unsound()]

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
        return self.repairs(plan).review(plan or self.request.plan, groups)


def run(proposal: Proposal, earlier: Analysis | None = None) -> Analysis:
    """Audit what a proposal asks. Whatever an `earlier` analysis has worked out of the same study is kept."""
    study = proposal.study()
    request, proposed = proposal.request(study), proposal.reasons()
    request.plan.check_for(request.question)
    asked = (study, request.settings.seed, request.question.names_classes)
    if earlier is None or asked != (
        earlier.comparisons.study,
        earlier.settings.seed,
        earlier.comparisons.names_classes,
    ):
        return Analysis(Comparisons(*asked), request, proposed)
    return earlier if earlier.request == request else replace(earlier, request=request, proposed=proposed)

"""The methods, run on one study. Each result is kept by its arguments, and can depend on nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo, kept
from fairaudit.methods.findings.pairs import Pair, named_pair, pairs_of
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.findings.screen import favoured_category
from fairaudit.methods.findings.search import find
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.gap.estimate import Gap, like_for_like
from fairaudit.methods.gap.ladder import Rung, ladder
from fairaudit.methods.gap.linear import LeastSquares
from fairaudit.methods.gap.regression import Regression, regression
from fairaudit.methods.gap.scrutiny import Scrutiny, scrutinise
from fairaudit.methods.gap.stand_ins import Sensitivity, StandIn, gap_without_each, rank_stand_ins
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.groups.search import Search
from fairaudit.methods.overview import Overview, overview
from fairaudit.methods.people.scores import People, score_people
from fairaudit.methods.process.alternatives import Alternatives, alternatives
from fairaudit.methods.process.cutoffs import Cutoffs, cutoffs
from fairaudit.methods.process.funnel import Passages
from fairaudit.methods.process.periods import periods_of, suggest_period
from fairaudit.methods.process.scored import suggest_score
from fairaudit.methods.process.trend import Trend, before_the_last, trend
from fairaudit.methods.repair.accuracy import TradeOffPoint, trade_off
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.selection import severity
from fairaudit.propose.doubts import Checked, check
from fairaudit.propose.doubts.numbers import number_doubts
from fairaudit.propose.doubts.subject import Subject
from fairaudit.propose.suggest import suggest_unit
from fairaudit.spec.followups import Followups, Unit
from fairaudit.spec.plan import ScoreName
from fairaudit.spec.question import Question
from fairaudit.spec.settings import Comparison, Settings
from fairaudit.study.population import Population, sort_people
from fairaudit.study.prepare import Study
from fairaudit.study.traits import fitted_like, is_age, trait_question, traits_of

_MOST_RESULTS = 4  # of each step


class Results:
    """No figure here depends on what the user answers about the context. `Analysis` adds that."""

    def __init__(self, study: Study, seed: int, *earlier: Baseline) -> None:
        """Models that do not depend on the outcomes are shared with an `earlier` baseline of the same people."""
        self.study, self.baseline, self.memo = study, Baseline(study, seed, *earlier), Memo(_MOST_RESULTS)
        self._earlier = earlier

    @kept
    def answered(self, accepted: Sequence[str], doubtful: Sequence[str], labels: Mapping[str, str]) -> Study:
        """The study, with these answers about its context, and these names."""
        return replace(self.study.with_answers(accepted, doubtful), labels=labels)

    def gap(self) -> Gap:
        """Of the protected class as a whole."""
        return like_for_like(self.baseline, self.baseline.pooled)

    @kept
    def stand_ins(self) -> tuple[StandIn, ...]:
        """The context variables, by how well they tell the classes apart."""
        return rank_stand_ins(self.study)

    @kept
    def least_squares(self) -> LeastSquares:
        """The quick guide to the gap under any part of the context."""
        return LeastSquares(self.study)

    @kept
    def scrutiny(self) -> Scrutiny:
        """The concerns about the context. They need none of the models."""
        return scrutinise(self.study, self.least_squares(), self.stand_ins())

    @kept
    def checked(self, is_open: bool) -> Checked:
        """The questions about the data."""
        return check(self.study, is_open)

    @kept
    def gaps(self, omit_small: bool) -> Overview:
        """The overview, without what is only there to question it."""
        return overview(self.baseline, self.least_squares(), self.stand_ins(), omit_small)

    @kept
    def regression(self) -> Regression:
        """The conventional one."""
        return regression(self.study, self.baseline.seed)

    @kept
    def ladder(self, in_doubt: Sequence[str]) -> tuple[Rung, ...]:
        """The gap from no context to all of it."""
        return ladder(self.baseline, self.least_squares(), in_doubt)

    @kept
    def gap_without_each(self) -> Sensitivity:
        """It fits the models again for each variable."""
        return gap_without_each(self.baseline)

    @kept
    def search(self, settings: Settings, compare: Comparison, without: Sequence[str]) -> FlaggedGroups:
        """The search for groups, with the whole context or `without` some of it."""
        baseline = self.baseline.within([one.name for one in self.study.context if one.name not in without])
        search = Search(baseline, compare, settings, self.study.columns.table.index)
        return search.find(settings.support, settings.confidence)

    def flagged(self, settings: Settings) -> FlaggedGroups:
        """The groups that fared worse like for like."""
        return self.search(settings.of_groups, Comparison.LIKE_FOR_LIKE, ())

    @kept
    def passages(self) -> Passages:
        """Each passage between two stages, audited."""
        return Passages(self.baseline)

    @kept
    def of_stage(self, stage: str) -> "Results | None":
        """Those of one passage alone, if it can be audited."""
        study = self.passages().study_of(stage)
        if study is not None and (progress := study.population.progress) and progress.candidate:
            study = fitted_like(self.study, study.question)  # on the rows of that stage
        return None if study is None else Results(study, self.baseline.seed, self.baseline)

    @kept
    def traits(self) -> tuple["Results", ...]:
        """Those of each trait, with the others held fixed. One that has nobody to compare is left out."""
        found, traits = [], traits_of(self.study)
        for trait in traits:
            with suppress(InputError):
                study = fitted_like(self.study, trait_question(self.study, trait, traits))
                if (ahead := favoured_category(study)) is not None:
                    study = fitted_like(self.study, replace(study.question, reference=(ahead,)))
                found.append(Results(study, self.baseline.seed, *self._earlier))
        return tuple(found) or (self,)

    def baselines(self) -> list[Baseline]:
        """Those that have been fitted, for an audit of other outcomes of the same people."""
        return [self.baseline, *(trait.baseline for trait in (self.traits() if self.memo.has("traits") else ()))]

    def context_concerns(self) -> list[Concern]:
        """One for each variable that raises any, under whichever trait."""
        concerns = (one for trait in reversed(self.traits()) for one in trait.scrutiny().open(trait.study))
        return list({one.column: one for one in concerns}.values())

    def trait_populations(self) -> Iterator[Population]:
        """The people sorted by each trait alone, and an age by its one usual cut. One at a time, to save room."""
        for trait in self.traits():
            question = replace(trait.study.question, bins=self.study.question.bins, reference=())
            yield replace(
                sort_people(self.study.columns, question, trait.study.recipe.cutoff),
                shared_census=self.study.population.census,
            )

    @kept
    def pairs(self, is_open: bool) -> list[Pair]:
        """The named classes; or each trait's categories, from first to last and then at each stage."""
        if not is_open:
            return [named_pair(self.baseline)]
        progress, pairs = self.study.population.progress, []
        stages = progress.names[1:] if progress and len(progress.names) > 2 and not self.study.question.stage else ()
        for stage, trait in product([None, *stages], self.traits()):
            with suppress(InputError):  # all fared alike at that stage
                asked = replace(trait.study.question, stage=stage)
                baseline = Baseline(fitted_like(trait.study, asked), self.baseline.seed) if stage else trait.baseline
                pairs += pairs_of(baseline, is_age(self.study.question, asked.sensitive[0]))
        return pairs

    @kept
    def findings(self, is_open: bool, settings: Settings, followups: Followups, groups: bool) -> Findings:
        """What can be established on one error budget. Over time, units are looked at even if none is named."""
        periods, study = None, self.study
        with suppress(InputError):  # asking for the trend says why
            if followups.period:
                periods = periods_of(study, followups.period, followups.period_unit, followups.period_order)
        unit = study.question.by or (suggest_unit(study.columns, study.question.roles()) if periods else None)
        return find(self.pairs(is_open), settings, unit, periods, groups)

    @kept
    def comparison(self, question: Question) -> "Results":
        """Those of another question about the same table."""
        same = (
            trait
            for trait in self.traits()
            if len(trait.study.population.classes.sides) == 2
            and trait.study.question == replace(question, protected=())
        )
        return next(same, None) or Results(fitted_like(self.study, question), self.baseline.seed)

    def without(self, names: Sequence[str]) -> "Results":
        """Those of the same question without some of its context."""
        question = self.study.question
        context = tuple(name for name in question.context or () if name not in names)
        return self if context == question.context else self._under(context)

    @kept
    def _under(self, context: tuple[str, ...]) -> "Results":
        return Results(fitted_like(self.study, replace(self.study.question, context=context)), self.baseline.seed)

    @kept
    def suggested_followups(self) -> tuple[str | None, str | None]:
        """The period and the score that the table suggests."""
        return suggest_period(self.study), suggest_score(self.study)

    @kept
    def trend(self, name: str, unit: Unit | None, order: Sequence[str], settings: Settings) -> Trend:
        """The gap and the flagged groups over the periods of a column."""
        periods, flagged = periods_of(self.study, name, unit, order), list(self.flagged(settings))
        if periods.column in self.study.columns.dataset.source.part_columns:  # a new file must not drown what was found
            flagged += Results(before_the_last(self.study, periods), settings.seed).flagged(settings)
        return trend(self.baseline, periods, flagged)

    @kept
    def cutoffs(self, followups: Followups, everyone: Population | None) -> Cutoffs:
        """What each cut-off of a score would do."""
        found = cutoffs(self.study, followups, everyone or self.study.population)
        return replace(found, doubts=tuple(number_doubts(Subject(self.study, found.column))))

    @kept
    def alternatives(self, followups: Followups, repaired: Repaired) -> Alternatives:
        """Other rules for who passes."""
        return alternatives(self.baseline, followups, repaired.taken)

    @kept
    def people(self, settings: Settings) -> People:
        """D, D̄ and δ."""
        return score_people(self.baseline, settings)

    @kept
    def trade_off(self, score: ScoreName, settings: Settings) -> tuple[TradeOffPoint, ...]:
        """The gap and the accuracy, as more people are relabelled."""
        return trade_off(self.baseline, severity(self.study, self.people(settings), score))

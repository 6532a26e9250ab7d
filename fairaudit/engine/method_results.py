"""The statistical methods, run on the study of two classes. Each result is cached by its arguments."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.errors import InputError
from fairaudit.methods.gap.context_checks import ContextVariableChecks, check_context_variables
from fairaudit.methods.gap.least_squares import LeastSquares
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.proxies import (
    LeaveOneOutGaps,
    ProxyVariable,
    gap_without_each_variable,
    rank_proxy_variables,
)
from fairaudit.methods.gap.regression import Regression, regression
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.groups.search import SubgroupSearch
from fairaudit.methods.overview import Overview, overview
from fairaudit.methods.people.scores import IndividualScores, score_people
from fairaudit.methods.process.alternatives import AlternativeRuleResults, search_alternative_rules
from fairaudit.methods.process.cutoffs import Cutoffs, evaluate_cutoffs
from fairaudit.methods.process.periods import periods_of, suggest_period
from fairaudit.methods.process.score_column import suggest_score_column
from fairaudit.methods.process.trend import Trend, trend, without_last_period
from fairaudit.methods.repair.accuracy import TradeOffPoint, gap_accuracy_trade_off
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.selection import scores_oriented_higher_is_worse
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.propose.data_checks.numbers import concerns_about_numbers
from fairaudit.propose.suggest import suggest_age_cutoff, suggest_traits
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions, TimeUnit
from fairaudit.spec.repair_plan import ScoreName
from fairaudit.spec.settings import CompareWith, Settings
from fairaudit.study.attributes import SensitiveAttribute, read_attributes
from fairaudit.study.laws import legal_setting_of
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study

_MAX_CACHED_RESULTS = 4  # of each step


def _unaudited_trait_columns(study: Study) -> Iterator[SensitiveAttribute]:
    """Yield the columns that seem to hold protected traits but are not among those being audited."""
    columns, question = study.population.columns, study.question
    for name in (
        name
        for name in suggest_traits(columns, question.outcome, legal_setting_of(question))
        if name not in question.sensitive
    ):
        bins = {name: band} if (band := suggest_age_cutoff(columns, name, legal_setting_of(question))) else {}
        with suppress(InputError):  # such as dates of birth, which make no categories
            yield from read_attributes(
                columns, replace(question, sensitive=(name,), protected=(), reference=(), bins=bins)
            )


class MethodResults:
    """The results of each statistical method for one comparison of two classes, computed on demand and cached.

    No figure here depends on the user's answers about the context variables: `Analysis` adds those.
    """

    def __init__(self, models: NuisanceModels) -> None:
        self.study, self.baseline, self.memo = models.study, models, ResultCache(_MAX_CACHED_RESULTS)

    @memoised
    def study_with_users_answers(
        self, accepted: Sequence[str], doubtful: Sequence[str], labels: Mapping[str, str]
    ) -> Study:
        """Return the study with the user's answers about the context variables, and the user's labels."""
        return replace(self.study.with_users_context_answers(accepted, doubtful), user_labels=labels)

    @memoised
    def ranked_proxies(self) -> tuple[ProxyVariable, ...]:
        """Return the context variables, ranked by how well each tells the two classes apart."""
        return rank_proxy_variables(self.study)

    @memoised
    def least_squares(self) -> LeastSquares:
        """Return the least-squares model that quickly approximates the gap under any subset of the
        context variables.
        """
        return LeastSquares(self.study)

    @memoised
    def context_variable_checks(self) -> ContextVariableChecks:
        """Return each context variable's effect on the gap, and any concerns about it.

        This needs only least squares.
        """
        return check_context_variables(self.study, self.least_squares(), self.ranked_proxies())

    @memoised
    def gap_overview(self, omit_small: bool) -> Overview:
        """Return the overview of the raw and like-for-like gaps, without the robustness checks."""
        return overview(self.baseline, self.least_squares(), self.ranked_proxies(), omit_small)

    @memoised
    def regression(self) -> Regression:
        """Return the conventional regression of the outcome on the protected class and the context variables."""
        return regression(self.study, self.baseline.seed)

    @memoised
    def gap_without_each_variable(self) -> LeaveOneOutGaps:
        """Return the gap with each context variable left out in turn, refitting the models each time."""
        return gap_without_each_variable(self.baseline)

    @memoised
    def search_for_groups(self, settings: Settings, compare: CompareWith, without: Sequence[str]) -> FlaggedGroups:
        """Return the subgroups that fared worse, searching with all the context variables or `without`
        some variables.
        """
        baseline = self.baseline.with_context([one.name for one in self.study.context if one.name not in without])
        search = SubgroupSearch(baseline, compare, settings, self.study.columns.table.index)
        return search.find_groups(settings.support, settings.confidence)

    def flagged_groups(self, settings: Settings) -> FlaggedGroups:
        """Return the subgroups that fared worse than comparable people of the reference class."""
        return self.search_for_groups(settings.for_group_search, CompareWith.LIKE_FOR_LIKE, ())

    @memoised
    def suggested_period_and_score_columns(self) -> tuple[str | None, str | None]:
        """Return the names of the period column and the score column that the table suggests."""
        return suggest_period(self.study), suggest_score_column(self.study)

    @memoised
    def trend(self, name: str, unit: TimeUnit | None, order: Sequence[str], settings: Settings) -> Trend:
        """Return the gap, and each flagged group's gap, in each period of the column `name`."""
        periods, flagged = periods_of(self.study, name, unit, order), list(self.flagged_groups(settings))
        if periods.column in self.study.columns.dataset.source.part_columns:  # a new file must not drown what was found
            flagged += MethodResults(
                NuisanceModels(without_last_period(self.study, periods), settings.seed)
            ).flagged_groups(settings)
        return trend(self.baseline, periods, flagged)

    @memoised
    def cutoffs(self, period_and_cutoff_options: PeriodAndCutoffOptions, everyone: AuditedRows) -> Cutoffs:
        """Return what each cut-off of a score would do to the two classes, and to the categories of `everyone`."""
        found = evaluate_cutoffs(self.study, period_and_cutoff_options, everyone)
        return replace(found, doubts=tuple(concerns_about_numbers(CheckedColumn(self.study, found.column))))

    @memoised
    def alternative_rules(
        self, period_and_cutoff_options: PeriodAndCutoffOptions, repaired: Repaired
    ) -> AlternativeRuleResults:
        """Return other rules for who is selected, each with its impact ratio and accuracy."""
        return search_alternative_rules(
            self.baseline,
            period_and_cutoff_options,
            repaired.relabelled_per_row,
            list(_unaudited_trait_columns(self.study)),
        )

    @memoised
    def individual_scores(self, settings: Settings) -> IndividualScores:
        """Return the individual scores D, D̄ and δ of the protected people."""
        return score_people(self.baseline, settings)

    @memoised
    def gap_accuracy_curve_of_repair(self, score: ScoreName, settings: Settings) -> tuple[TradeOffPoint, ...]:
        """Return the remaining gap and the model's accuracy as more and more people are relabelled."""
        return gap_accuracy_trade_off(
            self.baseline, scores_oriented_higher_is_worse(self.study, self.individual_scores(settings), score)
        )

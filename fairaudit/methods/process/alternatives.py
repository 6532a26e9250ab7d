"""The search for a less discriminatory rule. Every rule is blind to the traits, and is judged on held-out people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy import stats

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.errors import InputError
from fairaudit.core.messages import ColumnHeading, TranslatableLabel, say
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.proxies import rank_proxy_variables
from fairaudit.methods.process.impact_ratios import CategoriesLargeEnoughToCompare
from fairaudit.methods.process.score_column import ScoreColumn, score_and_current_cutoff
from fairaudit.models.stacked_classifier import StackedClassifier
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.study.attributes import SensitiveAttribute
from fairaudit.study.prepare import features_of
from fairaudit.tables import hints

_MOST_PEOPLE, _FEWEST_PEOPLE, _MOST_DROPPED, _DRAWS = 20_000, 100, 10, 300
_PASS_RATE_MULTIPLES = (0.8, 0.9, 1.1, 1.25)  # of other cut-offs, as multiples of today's
_BLENDS = (0.25, 0.5, 0.75)
_ACCURACY_TOLERANCE = 0.01  # the loss of accuracy up to which a rule serves as well


class AlternativeRuleKind(StrEnum):
    """The way in which an alternative decision rule was made."""

    TODAY = "today"
    CUTOFF = "another cut-off"
    BLEND = "blend of the two scores"
    OTHER_SCORE = "the other score"
    MODEL = "model of the true outcome"
    WITHOUT = "model without a variable"
    REPAIRED = "model of the repaired decisions"


@dataclass(frozen=True, eq=False)
class AlternativeRuleResults(ResultAboutPeople):
    """The alternative selection rules that were tried, as a table whose first row is the current rule."""

    table: pd.DataFrame = field(repr=False)
    rule_descriptions: tuple[str, ...] = field(repr=False)  # the labels in its column of that name

    @property
    def least_discriminatory_rule(self) -> "pd.Series | None":
        """Return the least discriminatory of the rules that beat the current one, as a row of the table, or None if
        none does.
        """
        better = self.table[self.table["better"]]
        return better.loc[better["ratio"].idxmax()] if len(better) else None


def _variable_is_proxy_for_trait(name: str) -> bool:
    return (
        hints.heading_suggests_trait(name)
        or hints.heading_suggests_age(name)
        or hints.heading_suggests_birth_or_age_proxy(name)
    )


class _AlternativeRules:
    """The alternative decision rules, applied to a sample of the people who have a true outcome and every score."""

    def __init__(
        self,
        models: NuisanceModels,
        period_and_cutoff_options: PeriodAndCutoffOptions,
        traits: Sequence[SensitiveAttribute],
    ) -> None:
        self.study, self.seed, population = models.study, models.seed, models.study.population
        assert population.true_outcomes is not None
        hidden = {trait.column.name for trait in traits}
        self.context = [
            one for one in self.study.context if not (one.name in hidden or _variable_is_proxy_for_trait(one.name))
        ]
        self.names = period_and_cutoff_options.with_columns_renamed(self.study.columns.resolve_name).score_columns
        scores = [population.columns.usable_column_or_raise(name).values() for name in self.names]
        known = np.all([population.true_outcomes >= 0, *map(np.isfinite, scores)], axis=0)
        self.entries = self.study.sampling_design.draw_random_people(_MOST_PEOPLE, self.seed, known[self.study.rows])
        if len(self.entries) < _FEWEST_PEOPLE:
            raise InputError(
                say(
                    "To compare rules, at least {fewest_people} people need a true outcome and any score.",
                    fewest_people=_FEWEST_PEOPLE,
                )
            )
        self.rows = self.study.rows[self.entries]
        self.truth, self.weights = population.true_outcomes[self.rows] == 1, population.weights[self.rows]
        self.today, self.followups = population.outcome.is_favourable[self.rows], period_and_cutoff_options
        self.ties = np.random.default_rng(self.seed).random(len(self.rows))

    def select_top_scorers(self, ranking_scores: Floats, times: float = 1) -> Bools:
        """Return a mask of the people with the highest `ranking_scores`, selecting `times` as many as the current rule
        does.

        A seeded draw breaks ties.
        """
        order, passes = np.lexsort((self.ties, -ranking_scores)), np.zeros(len(ranking_scores), bool)
        passes[order] = np.cumsum(self.weights[order]) <= times * (self.weights @ self.today) + 1e-9
        return passes

    def who_passes_under_model(self, target: Bools, without: str | None = None) -> Bools:
        """Fit a model of `target`, optionally without one variable, and return a mask of the people whom its
        out-of-fold predictions would select.
        """
        context = [one[self.entries] for one in self.context if one.name != without]
        single = np.ones(len(self.rows), np.int64)
        design = replace(
            self.study.sampling_design[self.entries],
            people_per_entry=single,
            weights=self.weights,
            fold_of_split_entries=None,
        )
        stack = StackedClassifier(design.cross_validation_folds(target, self.seed)[:5], self.seed, "Trying other rules")
        return self.select_top_scorers(stack.fit(features_of(context, design), target, self.weights).out_of_fold_)

    def _standardised_scores(self) -> list[Floats]:
        population, better = self.study.population, self.followups.score_better
        scored = [
            ScoreColumn.from_column_name(population, name, self.rows).with_direction_of_passing(
                better.get(name), self.truth
            )
            for name in self.names
        ]
        if scored:
            scored[0] = replace(
                scored[0], direction=score_and_current_cutoff(population, self.names[0], self.followups)[0].direction
            )
        return [stats.rankdata(one.values_oriented_higher_is_better) for one in scored]

    def iter_rules_with_who_passes(self, relabelled: Ints | None) -> Iterator[tuple[AlternativeRuleKind, str, Bools]]:
        """Yield each rule's kind, a label of what sets it apart, and a mask of the people it passes."""
        yield AlternativeRuleKind.TODAY, "", self.today
        merits = self._standardised_scores()
        for times in _PASS_RATE_MULTIPLES if merits else ():
            yield (
                AlternativeRuleKind.CUTOFF,
                TranslatableLabel.from_text(say("{percent}%", percent=round(100 * times))),
                self.select_top_scorers(merits[0], times),
            )
        for share in _BLENDS if merits[1:] else ():
            blend = say("{percent}% {score}", percent=round(100 * share), score=ColumnHeading(self.names[1]))
            yield (
                AlternativeRuleKind.BLEND,
                TranslatableLabel.from_text(blend),
                self.select_top_scorers((1 - share) * merits[0] + share * merits[1]),
            )
        if merits[1:]:
            yield (
                AlternativeRuleKind.OTHER_SCORE,
                TranslatableLabel.from_text(ColumnHeading(self.names[1])),
                self.select_top_scorers(merits[1]),
            )
        names = [one.name for one in self.context]
        if names:
            yield AlternativeRuleKind.MODEL, "", self.who_passes_under_model(self.truth)
        telling = [one.name for one in rank_proxy_variables(self.study) if one.name in names and names[1:]][
            :_MOST_DROPPED
        ]
        for done, name in enumerate(telling):
            with long_tasks.reporting_progress_as_step("Trying other rules", done, len(telling)):
                passes = self.who_passes_under_model(self.truth, without=name)
            yield AlternativeRuleKind.WITHOUT, TranslatableLabel.from_text(ColumnHeading(name)), passes
        if names and relabelled is not None and relabelled.any():
            changed = self.ties * self.study.population.people_per_row[self.rows] < relabelled[self.rows]
            yield AlternativeRuleKind.REPAIRED, "", self.who_passes_under_model(self.today | changed)

    def bootstrap_weights(self) -> Floats:
        """Return the people's weights in row 0, and Bayesian bootstrap weights over clusters below it (Rubin, 1981)."""
        clusters = self.study.sampling_design.clusters
        units = np.arange(len(self.rows)) if clusters is None else np.unique(clusters[self.entries], False, True)[1]
        drawn = np.random.default_rng(self.seed).standard_exponential((_DRAWS, units.max() + 1), np.float32)
        return np.vstack([np.ones(len(units)), drawn[:, units]]) * self.weights


def search_alternative_rules(
    models: NuisanceModels,
    period_and_cutoff_options: PeriodAndCutoffOptions,
    relabelled: Ints | None,
    traits: Sequence[SensitiveAttribute],
) -> AlternativeRuleResults:
    """Return alternative decision rules, each with its impact ratio and accuracy.

    A rule is better if it passes as many people about as accurately, with a significantly higher ratio. The `traits`
    are those of the table that are not audited. No rule sees them either, and each is judged on them.
    """
    rules = _AlternativeRules(models, period_and_cutoff_options, traits)
    kinds, details, results = zip(*rules.iter_rules_with_who_passes(relabelled), strict=True)
    passes, weights = np.array(results), rules.bootstrap_weights()
    reliable = CategoriesLargeEnoughToCompare.among_rows(rules.study.population, rules.rows, traits)
    if not reliable.column_and_label_pairs:
        raise InputError(say("No category has enough people with a true outcome to compare rules."))
    rates = [passes[:, one] @ weights[:, one].T / weights[:, one].sum(axis=1) for one in reliable.membership_matrix]
    ratios = reliable.impact_ratios(np.array(rates))
    lowest, accuracy = ratios.min(axis=0), (passes == rules.truth) @ weights.T / weights.sum(axis=1)
    table = pd.DataFrame(
        {"rule": list(map(str, kinds)), "detail": details, "rate": passes @ weights[0] / weights[0].sum()}
    )
    table[["trait", "category"]] = np.array(reliable.column_and_label_pairs, object)[ratios[:, :, 0].argmin(axis=0)]
    for name, figures in (("ratio", lowest), ("accuracy", accuracy)):
        margin = stats.norm.ppf(0.975) * figures[:, 1:].std(axis=1)
        table[[name, f"{name}_low", f"{name}_high"]] = np.clip(figures[:, :1] + np.outer(margin, [0, -1, 1]), 0, 1)
    gain, rivals = lowest - lowest[0], ~np.isin(kinds, (AlternativeRuleKind.TODAY, AlternativeRuleKind.CUTOFF))
    sure = gain[:, 0] > stats.norm.isf(0.05 / max(rivals.sum(), 1)) * gain[:, 1:].std(axis=1)
    table["better"] = rivals & sure & (accuracy[:, 0] >= accuracy[0, 0] - _ACCURACY_TOLERANCE)
    return AlternativeRuleResults(table, details, about=(rules.study.people_behind_statistic(rules.entries, None),))

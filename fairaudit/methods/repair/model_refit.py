"""Check a repair by training a typical model on the table, and seeing whom it passes among held-out people."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.compact_arrays import DictionaryEncodedArray
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE
from fairaudit.methods.repair.accuracy import Accuracy, weighted_proportion_true
from fairaudit.models.features import Features
from fairaudit.models.learners import TreeLearner
from fairaudit.study.prepare import Study

_MOST_PEOPLE, _MOST_CATEGORIES = 60_000, 6
_CERTAIN_LOG_ODDS = 20.0  # the log odds of a model that has seen only one outcome
_JITTER = 0.5  # in log odds: else a table of few situations would pass or refuse each of them whole


@dataclass(frozen=True)
class PassRate(ResultAboutPeople):
    """The share of one category whom a model passes."""

    trait: str
    category: str
    share: float


@dataclass(frozen=True)
class RetrainedModelResult:
    """The pass rates of a model trained on one version of a table, and its accuracy on the original decisions."""

    pass_rates: tuple[PassRate, ...]
    accuracy: Accuracy


class ModelRetrainer:
    """Cross-fitted boosted trees that see the context variables and the traits, and can be refitted on a repaired
    table.

    The pass mark is set once, so that the model of the original table passes as many as were favoured. A mark of one
    half would pass everyone, or nobody, where one outcome is rare.
    """

    def __init__(self, study: Study, seed: int) -> None:
        self.study, self.seed, rng = study, seed, np.random.default_rng(seed)
        self.entries = study.sampling_design.draw_random_people(_MOST_PEOPLE, seed)
        self.rows, clusters = study.rows[self.entries], study.sampling_design.clusters
        units = np.arange(len(self.rows)) if clusters is None else np.unique(clusters[self.entries], False, True)[1]
        self.half = rng.permutation(units.max() + 1)[units] % 2 == 0
        self.draws, self.blur = rng.random(len(self.rows)), _JITTER * (rng.random(len(self.rows)) - 0.5)
        self.weights, self.favoured = study.population.weights[self.rows], study.outcome.is_favourable[self.entries]
        scores = self._scores(self.favoured, self.weights, ())
        refused = np.average(~self.favoured, weights=self.weights)
        self.mark = np.quantile(scores, refused, weights=self.weights, method="inverted_cdf")
        self.original = self._pass_rates_and_accuracy(scores)

    def _features(self, without: Collection[str]) -> Features:
        context = [one[self.entries] for one in self.study.context if one.name not in without]
        traits = (one for one in self.study.population.classes.sensitive_attributes if one.column.name not in without)
        numbers = [
            DictionaryEncodedArray(one.value_codes, one.number_by_code)
            for one in context
            if one.number_by_code is not None
        ]
        words = [one.encoded_non_numeric_values() for one in context]
        marks = [np.zeros(len(self.rows), int), *(trait.codes[self.rows] for trait in traits)]
        return Features.from_columns(numbers, [*words, *marks], np.ones(len(self.rows), np.int64))

    def _scores(self, is_favourable: Bools, weights: Floats, without: Collection[str]) -> Floats:
        features, scores = self._features(without), np.zeros(len(is_favourable))

        def judge(tested: Bools) -> Floats:
            training = np.flatnonzero(~tested & (weights > 0))
            if len(np.unique(is_favourable[training])) < 2 or not tested.any():
                return np.full(tested.sum(), _CERTAIN_LOG_ODDS if is_favourable[training].all() else -_CERTAIN_LOG_ODDS)
            model = TreeLearner(self.seed).fit(features[training], is_favourable[training], weights[training])
            return model.decision_function(features[np.flatnonzero(tested)])

        scores[self.half], scores[~self.half] = long_tasks.in_parallel(
            judge, [self.half, ~self.half], "Training a model"
        )
        return scores + self.blur

    def _pass_rates_and_accuracy(self, scores: Floats) -> RetrainedModelResult:
        study, passes, found = self.study, scores > self.mark, []

        for trait in study.population.classes.sensitive_attributes:
            codes = trait.codes[self.rows]
            sizes = np.bincount(codes)
            for code in np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CATEGORIES]):
                if sizes[code] >= MIN_CATEGORY_SIZE:
                    about = (study.people_behind_statistic(self.entries[codes == code], None),)
                    share = weighted_proportion_true(passes, codes == code, self.weights)
                    found.append(PassRate(trait.column.name, trait.labels[code], share, about=about))
        return RetrainedModelResult(
            tuple(found), Accuracy.from_predictions(passes, self.favoured, study.protected[self.entries], self.weights)
        )

    def refit(
        self, relabelled_counts: Ints | None = None, factors: Floats | None = None, without: Collection[str] = ()
    ) -> RetrainedModelResult:
        """Return the pass rates after refitting with `relabelled_counts` people relabelled, other weights or fewer
        columns.
        """
        favoured, weights, counts = self.favoured, self.weights, self.study.population.people_per_row
        if relabelled_counts is not None:
            favoured = favoured | (self.draws * counts[self.rows] < relabelled_counts[self.rows])
        if factors is not None:
            weights = weights * factors[self.rows]
        return self._pass_rates_and_accuracy(self._scores(favoured, weights, without))

"""Real people with simulated decisions, so that the truth is known.

The decisions come from a neural network fitted to the real ones without the sensitive column. The product's own models
are of other families, so they are never simply right.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fairaudit.core.arrays import Bools, Floats
from fairaudit.engine.analysis import Analysis
from fairaudit.spec.question import Question
from fairaudit.study.prepare import Study

OUTCOME = "decision"


def _network_inputs(study: Study) -> Floats:
    blocks = []
    for variable in study.context:
        words = variable.non_numeric_codes()
        blocks.append(np.eye(words.max() + 1)[words])
        if variable.numbers is not None:
            numbers = np.nan_to_num(variable.numbers)
            blocks += [((values - values.mean()) / values.std())[:, None] for values in (numbers, np.arcsinh(numbers))]
    return np.hstack(blocks)


@dataclass(frozen=True, eq=False)
class World:
    table: pd.DataFrame  # the context and the sensitive column of the compared people
    question: Question
    protected: Bools
    chance: Floats  # of a favourable decision, from the context alone

    @staticmethod
    def like(real: Analysis) -> "World":
        study = real.study
        inputs = _network_inputs(study)
        network = MLPClassifier((32, 16), "tanh", alpha=0.01, learning_rate_init=0.003, max_iter=20, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # It is stopped early on purpose, before it learns rows by heart.
            network.fit(inputs, study.outcome.values)
        table = real.table_columns.table.iloc[study.positions][
            [*(study.question.context or ()), *study.question.sensitive]
        ]
        question = Question(
            OUTCOME,
            study.question.sensitive,
            ("yes",),
            reference=study.question.reference,
            context=study.question.context,
        )
        return World(table.reset_index(drop=True), question, study.protected, network.predict_proba(inputs)[:, 1])

    def subsample(self, size: int, rng: np.random.Generator) -> "World":
        rows = rng.permutation(len(self.table))[:size]
        return World(
            self.table.iloc[rows].reset_index(drop=True), self.question, self.protected[rows], self.chance[rows]
        )

    def with_gap(self, gap: float) -> "World":
        """Every protected person's chance is lower by the same `gap`, so that is the true like-for-like gap."""
        return replace(self, chance=gap + (1 - gap) * self.chance - gap * self.protected)

    def with_odds_cut(self, victims: Bools, factor: float) -> "World":
        return replace(self, chance=expit(logit(self.chance) - np.log(factor) * victims))

    def draw(self, rng: np.random.Generator, earlier: Analysis | None = None) -> Analysis:
        """An audit of fresh decisions. It shares with `earlier` the models that do not depend on them."""
        table = self.table.assign(**{OUTCOME: np.where(rng.random(len(self.table)) < self.chance, "yes", "no")})
        return Analysis.from_question(table, self.question, earlier=earlier)

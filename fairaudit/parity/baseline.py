"""The two expectations behind every like-for-like figure: p(x) of the outcome, and e(x) of a category."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairaudit.arrays import Bools, Floats, Ints
from fairaudit.models.balance import balanced
from fairaudit.models.features import Features
from fairaudit.models.stack import Stack
from fairaudit.notes import Code, Remark
from fairaudit.study.classes import Category, Side
from fairaudit.study.design import Design
from fairaudit.study.prepare import Study, features_of
from fairaudit.study.screen import Leak

FEWEST = 10  # people in a category, for a like-for-like comparison
MOST_CATEGORIES = 20
_COUNTERPART_ODDS = 20


@dataclass(frozen=True, eq=False)
class Contrast:
    """A category beside those it is compared with. The design, `inside` and `e` are of `rows` alone."""

    category: Category
    rows: Ints
    design: Design
    inside: Bools
    e: Floats

    def counterparts(self) -> Bools:
        """Who has people of the other side in a like situation, allowing for the sizes of the two sides."""
        share = self.design.mean(self.inside)
        odds = self.e / (1 - self.e) * (1 - share) / share
        return np.where(
            self.inside, (odds < _COUNTERPART_ODDS) | (self.e < 0.9), (odds > 1 / _COUNTERPART_ODDS) | (self.e > 0.1)
        )


class Baseline:
    """Fits each probability once, when it is first needed."""

    def __init__(self, study: Study, seed: int, earlier: "Baseline | None" = None) -> None:
        """Whatever does not depend on the outcomes is shared with an `earlier` one about the same people."""
        self.study, self.seed = study, seed
        self.features: Features
        self._contrasts: dict[tuple[bytes, bool], Contrast]
        if earlier is not None and earlier.seed == seed and _same_people(study, earlier.study):
            self.features, self._contrasts = earlier.features, earlier._contrasts
        else:
            self.features, self._contrasts = features_of(study.context, study.design), {}
        self._p: Floats | None = None

    @property
    def p(self) -> Floats:
        if self._p is None:
            study = self.study
            self._p = study.outcome.learn(
                self.features, study.design, study.design.folds(study.cell, self.seed), self.seed
            )
        return self._p

    @cached_property
    def outcome_is_fixed(self) -> bool:
        study = self.study
        return Leak.OUTCOME in study.leaks.values() or study.outcome.is_fixed_by(self.features, study.design, self.p)

    def contrast(self, category: Category, against_all: bool = False) -> Contrast:
        """The category against the reference class, or against all other compared people."""
        key = (category.cells.tobytes(), against_all)
        if key not in self._contrasts:
            study = self.study
            inside = study.members(category)
            rows = np.flatnonzero(inside | ~study.protected | against_all)
            design, label = study.design[rows], "Learning who is comparable with whom"
            stack = Stack(design.folds(study.cell[rows], self.seed), self.seed, label)
            e = stack.fit(self.features[rows], inside[rows], design.weights).out_of_fold_
            categories = [variable.codes[rows] for variable in study.context if variable.numbers is None]
            e = balanced(e, inside[rows], design.weights, categories)
            self._contrasts[key] = Contrast(category, rows, design, inside[rows], e)
        return self._contrasts[key]

    @property
    def pooled(self) -> Contrast:
        return self.contrast(self.study.population.protected_class)


def _same_people(one: Study, other: Study) -> bool:
    return (
        [variable.name for variable in one.context] == [variable.name for variable in other.context]
        and one.design.equals(other.design)
        and np.array_equal(one.cell, other.cell)
        and np.array_equal(one.protected, other.protected)
        and all(np.array_equal(a.codes, b.codes) for a, b in zip(one.context, other.context, strict=True))
    )


def testable_categories(study: Study, only_protected: bool) -> tuple[list[Category], dict[str, Remark]]:
    """The categories that get a comparison of their own, and why each of the others does not.

    Of categories with the same people, the one with the shortest description stands for all.
    """
    classes = study.population.classes
    sizes = np.bincount(study.cell, study.design.counts, len(classes.sides))
    distinct: dict[bytes, Category] = {}
    for category in classes.categories():
        wanted = category.side == Side.PROTECTED if only_protected else 0 < sizes[category.cells].sum() < study.size
        if wanted:
            distinct.setdefault(category.cells[sizes[category.cells] > 0].tobytes(), category)
    tested: list[Category] = []
    untested: dict[str, Remark] = {}
    for category in sorted(distinct.values(), key=lambda category: -sizes[category.cells].sum()):
        if sizes[category.cells].sum() < FEWEST:
            untested[category.label] = Code.TOO_FEW_PEOPLE(fewest=FEWEST)
        elif len(tested) == MOST_CATEGORIES:
            untested[category.label] = Code.TOO_MANY_CATEGORIES(most=MOST_CATEGORIES)
        else:
            tested.append(category)
    return tested, untested

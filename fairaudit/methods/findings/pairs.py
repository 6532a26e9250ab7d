"""The comparisons that one trait calls for: each category against the trait's reference."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.folding import fold
from fairaudit.methods.gap.baseline import FEWEST, MOST_CATEGORIES, Baseline, Contrast
from fairaudit.methods.gap.estimate import Gap, like_for_like
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.question import Question
from fairaudit.study.attributes import PROTECTED_AGE, read_attributes
from fairaudit.study.classes import Category, Side
from fairaudit.study.prepare import Study
from fairaudit.tables import hints


@dataclass(frozen=True, eq=False)
class Pair:
    """Two sides of one trait, on the models of that trait's study."""

    trait: str
    category: str
    reference: str
    question: Question  # that audits this comparison alone
    baseline: Baseline
    members: Category
    others: Category | None  # the reference side, where the two make up the whole trait
    against_all: bool = False
    is_further_cut: bool = False  # of an age, beside that at 40. It is tested in the whole table alone
    is_age: bool = False

    @property
    def study(self) -> Study:
        """That of its trait."""
        return self.baseline.study

    @property
    def contrast(self) -> Contrast:
        """With the whole context."""
        return self.baseline.contrast(self.members, self.against_all)

    def gap(self, without: Collection[str] = ()) -> Gap:
        """In the whole table, perhaps `without` some of the context."""
        baseline = self.baseline.within([one.name for one in self.study.context if one.name not in without])
        return like_for_like(baseline, baseline.contrast(self.members, self.against_all))


def _age_pairs(baseline: Baseline) -> Iterator[Pair]:
    study = baseline.study
    (name,), classes = study.question.sensitive, study.population.classes
    ages = np.empty(len(classes.sides))
    ages[study.cell] = study.population.columns[name].values()[study.rows]
    for cut in study.question.bins[name]:
        question = replace(study.question, bins=study.question.bins | {name: (cut,)}, protected=(), reference=())
        older = ages >= float(cut)
        if older.any() and not older.all():
            young, old = read_attributes(study.population.columns, question)[0].labels
            sides = [Category({name: label}, np.flatnonzero(side)) for label, side in ((old, older), (young, ~older))]
            question = replace(question, protected=(old,), reference=(young,))
            yield Pair(name, old, young, question, baseline, sides[0], sides[1], True, cut != str(PROTECTED_AGE), True)


def _ticked(category: Category) -> dict[str, str]:
    return {name: label for name, label in category.conditions.items() if fold(label) in hints.YES}


def _category_pairs(baseline: Baseline) -> Iterator[Pair]:
    study = baseline.study
    categories, sizes = study.population.classes.combinations(), np.bincount(study.cell, study.design.counts)
    reference = next(one for one in categories if one.side == Side.REFERENCE)
    parts = sorted((one for one in categories if one is not reference), key=lambda one: -sizes[one.cells].sum())
    for place, one in enumerate(parts[:MOST_CATEGORIES]):
        if place and sizes[one.cells].sum() < FEWEST:
            break
        names = [next(iter(one.conditions)), one.bare_label, reference.bare_label]
        if len(one.conditions) > 1:  # a tick for each category
            family = " / ".join(one.conditions)
            names = [family, *(" and ".join(_ticked(side)) or "none ticked" for side in (one, reference))]
        question = replace(study.question, protected=(one.bare_label,), reference=(reference.bare_label,))
        yield Pair(names[0], names[1], names[2], question, baseline, one, reference if len(parts) == 1 else None)


def pairs_of(baseline: Baseline, ages: bool) -> list[Pair]:
    """For a trait whose classes were not named. Of an age, the reference is the younger side."""
    return list(_age_pairs(baseline) if ages else _category_pairs(baseline))


def named_pair(baseline: Baseline) -> Pair:
    """The two classes that the user named."""
    study = baseline.study
    ours, theirs = study.population.protected_class, study.population.reference_class
    return Pair(JOINER.join(study.question.sensitive), ours.label, theirs.label, study.question, baseline, ours, theirs)

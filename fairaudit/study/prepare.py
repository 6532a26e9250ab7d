"""The study: the compared people as arrays, in an order that does not depend on the table's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairaudit import work
from fairaudit.arrays import Bools, Ints, Rows, joint_rank
from fairaudit.errors import InputError, quoted
from fairaudit.limits import MAX_CONTEXT
from fairaudit.models.features import Features
from fairaudit.study.classes import Category
from fairaudit.study.coarsen import Variable, coarsen
from fairaudit.study.design import Design
from fairaudit.study.outcome import Outcome
from fairaudit.study.population import Population
from fairaudit.study.question import Question
from fairaudit.study.screen import is_protected_trait, leak, without_variety
from fairaudit.tables.text import fold


@dataclass(frozen=True, eq=False)
class Study:
    """Every array has one value per entry of the design."""

    population: Population
    question: Question  # with the context spelt out
    design: Design
    rows: Ints  # each entry's row in the population
    outcome: Outcome
    protected: Bools
    cell: Ints
    context: tuple[Variable, ...]
    excluded: dict[str, str]  # column -> why it is not context
    leaks: dict[str, str]  # context variable -> the "class" or "outcome" that it gives away
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def size(self) -> int:
        """How many people are compared."""
        return self.design.people()

    @property
    def positions(self) -> Ints:
        """Each entry's row in the whole table."""
        return self.population.positions[self.rows]

    def summary(self, among: Rows) -> float:
        """The rate or mean of some entries."""
        return self.outcome.summary(self.design, among)

    def members(self, category: Category) -> Bools:
        covered = np.zeros(len(self.population.classes.sides), bool)
        covered[category.cells] = True
        return covered[self.cell]

    def bins(self) -> Ints:
        """Entries by variables."""
        return np.array([variable.bins for variable in self.context], np.uint8).reshape(-1, len(self)).T


def features_of(context: Sequence[Variable], design: Design) -> Features:
    numbers = [variable.numbers for variable in context if variable.numbers is not None]
    return Features.build(numbers, [words for variable in context if (words := variable.words()).any()], design.counts)


def _check_context_size(variables: int) -> None:
    if variables > MAX_CONTEXT:
        raise InputError(
            f"The context would have more than {MAX_CONTEXT} variables, which is the limit. "
            "Name those that were known before the decision and may lawfully explain it."
        )


def _choose_context(population: Population) -> tuple[list[str], dict[str, str]]:
    asked, columns = population.question.context, population.columns
    if asked is None:
        if len(population.candidates) > 4 * MAX_CONTEXT:  # the first columns may be enough for a quick refusal
            first = population.candidates[: 2 * MAX_CONTEXT]
            _check_context_size(len(first) - len(population.unfit_among(first)))
        excluded = dict(population.unfit)
    else:
        reasons = {name: without_variety(columns[name], population.compared) for name in asked[: 2 * MAX_CONTEXT]}
        excluded = {name: reason for name, reason in reasons.items() if reason}
    names = [name for name in (population.candidates if asked is None else asked) if name not in excluded]
    _check_context_size(len(names))
    return names, excluded


def _context_notes(population: Population, context: Sequence[Variable]) -> list[str]:
    notes = [note for variable in context for note in population.columns[variable.name].notes]
    notes += [
        f"“{variable.name}” has many categories. For groups and matching, its {variable.merged:,} rarest are merged."
        for variable in context
        if variable.merged
    ]
    notes += [
        f"Every number in “{variable.name}” falls in one bin ({variable.labels[0]}). Check the edges that were given."
        for variable in context
        if variable.name in population.question.bins and not variable.bins[variable.words() == 0].any()
    ]
    if traits := [variable.name for variable in context if is_protected_trait(variable.name)]:
        notes.append(
            f"The context includes {quoted(traits)}, which the law may protect too. "
            "A gap that such a trait explains is not thereby lawful."
        )
    return notes


def prepare(population: Population) -> Study:
    question, columns, compared = population.question, population.columns, population.compared
    chosen, excluded = _choose_context(population)
    names = sorted(chosen, key=lambda name: (fold(name), name))
    # The outcome sorts last, so that new outcomes for the same people leave every other array as it is.
    keys = [columns.usable(name).codes[compared] for name in names]
    keys = [np.where(codes < 0, codes.max() + 1, codes) for codes in keys]
    keys += [population.classes.cell[compared], np.unique(population.outcome.values[compared], return_inverse=True)[1]]
    if Design.deals(population.counts[compared]):
        keys.append(population.counts[compared])
    ordered = compared[np.argsort(joint_rank(keys, len(compared)), kind="stable")]
    places, design = Design.of(population.counts[ordered])
    rows = ordered[places]

    context, leaks, screened = [], {}, population.screened()
    for done, name in enumerate(names):
        work.report("Preparing the context", done / len(names))
        context.append(coarsen(columns[name], rows, design.counts, question.bins.get(name)))
        if question.context is not None and (what := leak(columns[name], screened)):
            leaks[name] = what
    return Study(
        population=population,
        question=replace(question, context=tuple(chosen)),
        design=design,
        rows=rows,
        outcome=population.outcome[rows],
        protected=population.protected[rows],
        cell=population.classes.cell[rows],
        context=tuple(context),
        excluded=excluded,
        leaks=leaks,
        notes=(*population.notes, *_context_notes(population, context)),
    )

"""An audit's result, with every part marked that must be withheld from outsiders. `present/` honours the marks."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.arrays import Ints, joint_rank, one_row_each
from fairaudit.engine.disclosure.cells import showable, withheld_lines
from fairaudit.engine.disclosure.further import further_for_outsiders
from fairaudit.engine.result import AuditResult
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.error_rates import ErrorRates
from fairaudit.methods.raw.levels import Levels
from fairaudit.methods.raw.rates import UNKNOWN, breakdowns
from fairaudit.methods.raw.strata import Breakdown, strata_of
from fairaudit.study.classes import Side
from fairaudit.study.prepare import Study

_CLASSES = (Side.PROTECTED, Side.REFERENCE)
_EVERYONE = "everyone"
_MOST_LINES = 200


def _groups_in(groups: Sequence[Group]) -> Iterator[Group]:
    for group in groups:
        yield group
        yield from _groups_in(group.within)


@dataclass(frozen=True)
class _Line:
    """One class within a line of the breakdown."""

    place: int
    protected: bool


def _lines(study: Study, smallest: int) -> tuple[Ints, list[_Line], set[Hashable]]:
    """Each row's number among the largest lines, from 1; those lines; and the ones that the breakdown alone hides."""
    population, places = study.population, np.zeros(len(study.population.counts), int)
    if study.question.by is None:
        return places, [], set()
    (strata, labels), rows = strata_of(study, study.question.by), population.compared
    halves = 2 * strata + population.protected[rows]
    sizes = np.bincount(halves, population.counts[rows], 2 * len(labels)).astype(np.int64).reshape(-1, 2)
    hidden = withheld_lines(sizes, smallest)
    largest = [place for place in np.argsort(-sizes.sum(axis=1), kind="stable") if not hidden[place]][:_MOST_LINES]
    lines = [_Line(int(place), protected) for place in largest for protected in (False, True)]
    numbers = np.zeros(sizes.size, int)
    numbers[[2 * line.place + line.protected for line in lines]] = np.arange(len(lines)) + 1
    places[rows] = numbers[halves]
    return places, lines, {_Line(int(place), True) for place in np.flatnonzero(hidden)}


class _Cells:
    """Every set of people that the report gives a rate of. They overlap, so they are judged together.

    A cell's key is its side, its group, its line, a rate's column and label, or a category's label alone in a tuple.
    """

    def __init__(self, result: AuditResult, smallest: int) -> None:
        study, population = result.study, result.study.population
        self._rows, self._smallest, classes = population.decided, smallest, population.classes
        groups = [group for found in result.searches for group in _groups_in((*found.groups, *found.hidden))]
        members = [np.isin(self._rows, study.rows[group.people]) for group in groups]
        codes = [attribute.codes[self._rows] + 1 for attribute in classes.attributes]
        line_of, lines, self.small_lines = _lines(study, smallest)
        self._piece = joint_rank([*codes, *members, line_of[self._rows]], len(self._rows))
        one = one_row_each(self._piece)
        cell = classes.cell[self._rows[one]]
        cells: dict[Hashable, Ints] = {
            side: np.flatnonzero((cell >= 0) & (classes.sides[cell] == side)) for side in _CLASSES
        }
        cells[_EVERYONE] = np.arange(len(one))
        for column, labelled, categories in breakdowns(population):
            labels = {code: category.bare_label for code, category in categories.items()} | {-1: UNKNOWN}
            of_piece = labelled[one]
            cells |= {(column, label): np.flatnonzero(of_piece == code) for code, label in labels.items()}
        tested = (category for category in classes.categories() if category.label in result.overview.category_gaps)
        cells |= {(category.label,): np.flatnonzero(np.isin(cell, category.cells)) for category in tested}
        cells |= {group: np.flatnonzero(inside[one]) for group, inside in zip(groups, members, strict=True)}
        cells |= {line: np.flatnonzero(line_of[self._rows[one]] == n) for n, line in enumerate(lines, start=1)}
        self._cells = cells
        self._first = {*_CLASSES, *((rate.column, rate.benchmark) for rate in result.overview.rates)}

    def withheld(self, counts: Ints) -> set[Hashable]:
        """Among these people of each row. The classes and the benchmarks go last, as all else rests on them."""
        sizes = np.bincount(self._piece, counts[self._rows]).astype(np.int64)
        if not ((sizes > 0) & (sizes < self._smallest)).any():
            return set()
        cells, first = self._cells, self._first
        keys = sorted(cells, key=lambda key: -sizes[cells[key]].sum())
        keys.sort(key=lambda key: (key not in _CLASSES, key not in first, isinstance(key, _Line)))
        shown = showable(sizes, map(cells.__getitem__, keys), self._smallest)
        return {key for key, safe in zip(keys, shown, strict=True) if not safe}


def _errors(result: AuditResult, errors: ErrorRates, cells: _Cells, hidden: set[Hashable]) -> ErrorRates:
    """Each of a line's three rates is of other people, and those who are in none of them follow by subtraction."""
    population = result.study.population
    assert population.truth is not None
    truth = population.truth
    bases = (truth == 1, truth == 0, truth < 0, population.outcome.favoured & (truth >= 0))
    hidden = hidden.union(*(cells.withheld(population.counts * base) for base in bases))
    return replace(
        errors,
        protected=replace(errors.protected, withheld=Side.PROTECTED in hidden),
        reference=replace(errors.reference, withheld=Side.REFERENCE in hidden),
        categories=tuple(replace(row, withheld=(row.column, row.label) in hidden) for row in errors.categories),
    )


def _is_hidden(place: int, hidden: set[Hashable]) -> bool:
    return not hidden.isdisjoint({_Line(place, True), _Line(place, False)})


def _breakdown(breakdown: Breakdown, hidden: set[Hashable]) -> Breakdown:
    strata = (replace(one, withheld=_is_hidden(place, hidden)) for place, one in enumerate(breakdown.strata))
    return replace(breakdown, strata=tuple(strata))


def _levels(levels: Levels, hidden: set[Hashable]) -> Levels:
    categories = (replace(one, withheld=(one.column, one.label) in hidden) for one in levels.categories)
    strata = (replace(one, withheld=_is_hidden(place, hidden)) for place, one in enumerate(levels.strata))
    return replace(levels, categories=tuple(categories), strata=tuple(strata))


def _with_gaps(overview: Overview, hidden: set[Hashable]) -> Overview:
    gaps = copy(overview.category_gaps)
    gaps.update({label: replace(gap, withheld=True) for label, gap in gaps.items() if (label,) in hidden})
    return replace(overview, category_gaps=gaps)


def _overview(result: AuditResult, cells: _Cells, hidden: set[Hashable], smallest: int) -> Overview:
    """The sentences that only add colour are dropped where they would be about a few people."""
    overview, gap = result.overview, result.overview.gap
    mix, bounds, regression = overview.mix, overview.bounds, overview.regression
    shares = ((mix.protected, gap.size), (mix.reference, gap.reference_size)) if mix else ()
    thin = any(0 < min(share, 1 - share) * size < smallest - 0.5 for share, size in shares)
    unknown = (bounds.no_class, bounds.no_outcome) if bounds else ()
    few = any(0 < people < smallest for people in unknown) or any((r.column, UNKNOWN) in hidden for r in overview.rates)
    terms = [one for one in regression.coefficients if not one.term or (one.term.people or smallest) >= smallest]
    return replace(
        _with_gaps(overview, hidden),
        rates=tuple(replace(rate, withheld=(rate.column, rate.label) in hidden) for rate in overview.rates),
        errors=overview.errors and _errors(result, overview.errors, cells, hidden),
        breakdown=overview.breakdown and _breakdown(overview.breakdown, hidden),
        amounts=overview.amounts and _levels(overview.amounts, hidden),
        regression=replace(regression, coefficients=tuple(terms)),
        mix=None if thin else mix,
        bounds=None if few else bounds,
        smallest_cell=smallest,
    )


def _findings(findings: FlaggedGroups, hidden: set[Hashable], smallest: int) -> FlaggedGroups:
    def marked(groups: Sequence[Group]) -> tuple[Group, ...]:
        return tuple(
            replace(group, withheld=group in hidden or group.comparable_size < smallest, within=marked(group.within))
            for group in groups
        )

    isolated = tuple(replace(one, withheld=one.size < smallest) for one in findings.isolated)
    return replace(findings, groups=marked(findings.groups), hidden=marked(findings.hidden), isolated=isolated)


def for_outsiders(result: AuditResult, smallest: int) -> AuditResult:
    """Both classes must have at least the `smallest` number of people."""
    cells = _Cells(result, smallest)
    hidden, repair = cells.withheld(result.study.population.counts) | cells.small_lines, result.repair
    sizes = (result.overview.gap.size, result.overview.gap.reference_size)
    if repair is not None:
        before, after = (_with_gaps(one, hidden) for one in (repair.review.before, repair.review.after))
        repair = replace(repair, review=replace(repair.review, before=before, after=after))
    return replace(
        result,
        overview=_overview(result, cells, hidden, smallest),
        searches=tuple(_findings(findings, hidden, smallest) for findings in result.searches),
        repair=repair,
        further=further_for_outsiders(result.further, smallest, sizes, any(isinstance(key, Group) for key in hidden)),
    )

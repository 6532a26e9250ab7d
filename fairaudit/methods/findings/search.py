"""Test every pair in the whole table, in each unit, in each group and in the latest period, and keep what holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from fairaudit.core import work
from fairaudit.core.arrays import Bools, Floats, Ints, joint_rank
from fairaudit.core.compact import narrow
from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo, kept
from fairaudit.core.shelf import put_back, shelved
from fairaudit.methods.findings.budget import Budget, Family, independent_tests
from fairaudit.methods.findings.candidate import Candidate, Entries
from fairaudit.methods.findings.once import told_once, z_between
from fairaudit.methods.findings.pairs import Pair
from fairaudit.methods.findings.results import Finding, Findings, OverTime, Tested
from fairaudit.methods.gap import exact
from fairaudit.methods.gap.baseline import Contrast
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.gap.exact import Exact
from fairaudit.methods.gap.selected import as_selected, critical_value, difference_of
from fairaudit.methods.gap.within import gaps_within
from fairaudit.methods.groups.mining import Items, mine
from fairaudit.methods.groups.rule_set import RuleSet
from fairaudit.methods.process.periods import Periods, periods_of
from fairaudit.methods.raw.strata import strata_of
from fairaudit.spec.settings import Settings
from fairaudit.study.prepare import Study

_CHANGED = 0.01  # as for any change between periods


def _for_each(pairs: Sequence[Pair], task: Callable[[Pair], work.Result], label: str) -> list[work.Result]:
    """The `label` has a place for the trait."""
    results = []
    for done, pair in enumerate(pairs):
        with work.stage(label.format(pair.trait), done, len(pairs)):
            results.append(task(pair))
    return results


def _is_testable(gap: Gap) -> bool:
    return not (gap.obstacle or gap.scant)


def _rows(pair: Pair, entries: Bools | Ints) -> Bools:
    rows = np.zeros(len(pair.study.population.counts), bool)
    rows[pair.study.rows[entries]] = True
    return rows


def _scores(pair: Pair) -> tuple[Ints, Floats]:
    contrast, study = pair.contrast, pair.study
    terms = (contrast.inside - contrast.propensity) * (study.outcome.values[contrast.rows] - contrast.expected)
    put_back()
    return study.rows[contrast.rows], terms - contrast.design.mean(terms)


def _exact(pair: Pair, gap: Gap) -> Exact | None:
    """Of an age, it asks whether the refused were older, which needs no cut."""
    study, contrast = pair.study, pair.contrast
    small = study.size == len(study) <= exact.MOST_PEOPLE and study.design.is_simple and gap.measure.is_rate
    refused = study.outcome.worse[contrast.rows]
    if not (gap.scant and small) or gap.obstacle or refused.all() or not refused.any():
        return None
    values = contrast.inside.astype(float)
    if pair.is_age:
        values = study.population.columns[pair.trait].values()[study.rows[contrast.rows]]
    strata = joint_rank(study.bins()[contrast.rows].T, len(refused))
    return exact.exact_test(np.round(values).astype(np.int64), refused, strata, one_sided=pair.is_age)


def _whole_cell(pair: Pair) -> Tested:
    gap = pair.gap()
    test = _exact(pair, gap)
    gap = gap if test is None else replace(gap, p_value=test.p_value)
    return Tested(pair.trait, pair.category, pair.reference, None, gap, pair.question.stage, test, pair=pair)


class _AgeTrend(NamedTuple):
    clearest: Tested  # the cut that separates most, in the trend's direction
    p_value: float
    scores: tuple[Ints, Floats]


def _age_trend(cells: Sequence[Tested]) -> _AgeTrend:
    """The test of a steady trend over the cuts of one age: the sum of their terms."""
    study, first = cells[0].pair.study, cells[0].pair.contrast
    design, steps, terms = first.design, np.zeros(len(study)), np.zeros(len(study))
    for contrast in (cell.pair.contrast for cell in cells):
        steps += (step := contrast.inside - contrast.propensity)
        terms += step * (study.outcome.values - contrast.expected)
    centred = terms - design.mean(terms)
    model_based = design.variance_from(steps**2 * study.outcome.variance(first.expected))
    z = design.total(terms) / np.sqrt(max(design.variance(centred), model_based))
    clearest = max(cells, key=lambda cell: z * np.divide(*difference_of(cell.gap)))
    return _AgeTrend(clearest, float(2 * stats.norm.sf(abs(z))), (study.rows, shelved(centred)))


class _Sweep:
    """One search. The cells' gaps have their own p-values until `findings` corrects them."""

    def __init__(self, pairs: Sequence[Pair], settings: Settings, unit: str | None, periods: Periods | None) -> None:
        self.pairs, self.settings, self.unit, self.periods = pairs, settings, unit, periods
        self.memo = Memo(2 * len(pairs))
        self.whole = _for_each(pairs, _whole_cell, "Comparing by {}")
        usual = (pair for pair in pairs if not pair.is_further_cut and pair.question.stage == pairs[0].question.stage)
        self.main = [pair for pair in usual if not pair.gap().obstacle]  # those that are also tested in parts

    @kept
    def units_of(self, study: Study) -> tuple[Ints, list[str]]:
        """Each entry's unit, and their labels."""
        if self.unit is None:
            return np.full(len(study), -1, np.int8), []
        codes, labels = strata_of(study, self.unit)
        return shelved(narrow(study.by_entry(codes))), labels

    @kept
    def times_of(self, study: Study) -> Ints:
        """For each entry: 1 in the latest period, 0 before it, and −1 without one."""
        with suppress(InputError, ValueError):  # the people of this trait lack that period
            if self.periods is not None:
                own = periods_of(study, self.periods.column, self.periods.unit, self.periods.labels)
                return np.where(own.codes < 0, -1, own.codes == own.labels.index(self.periods.labels[-1]))
        return np.full(len(study), -1)

    def cells(self, pair: Pair, among: Bools | bool = True, whole: bool = False) -> dict[str | None, Tested]:
        """Within each unit, and perhaps over all, among some entries."""
        study, (codes, labels) = pair.study, self.units_of(pair.study)
        over_all = gaps_within(study, pair.contrast, np.where(among, 0, -1)) if whole else {}
        gaps: dict[str | None, Gap] = {None: over_all[0]} if over_all else {}
        gaps |= {
            labels[code]: gap for code, gap in gaps_within(study, pair.contrast, np.where(among, codes, -1)).items()
        }
        return {
            unit: Tested(pair.trait, pair.category, pair.reference, unit, gap, pair.question.stage, pair=pair)
            for unit, gap in gaps.items()
        }

    @kept
    def _entries(self, pair: Pair) -> Entries:
        return Entries(pair, *self.units_of(pair.study))

    @kept
    def _side(self, pair: Pair, turned: bool) -> Bools:
        return shelved(_rows(pair, pair.contrast.rows[pair.contrast.inside != turned]))

    @kept
    def rows_at(self, pair: Pair, time: int) -> Bools:
        """The audited rows of the latest period, or of those before it."""
        return _rows(pair, self.times_of(pair.study) == time)

    def candidate(
        self, cell: Tested, p_value: float, critical: float, where: Mapping[str, Bools], **more: Any
    ) -> Candidate:
        """Told from the side that fared worse. `where` has its conditions but the unit, over the audited rows."""
        turned = bool(cell.gap.measure.sign * cell.gap.estimate > 0)
        finding = Finding(**vars(cell.turned() if turned else cell), **more)
        return Candidate(finding, p_value, critical, self._entries(cell.pair), self._side(cell.pair, turned), where)

    def in_units(self) -> list[Tested]:
        """Each main pair within each unit."""
        by_pair = _for_each(self.main, self.cells, "Comparing by {} within each unit")
        return [cell for some in by_pair for cell in some.values()]

    def latest(self) -> list[Tested]:
        """Each cell in the latest period alone. That it changed is no finding: a gap that closes changes too."""
        pairs = self.main if self.periods else ()
        cells = (self.cells(pair, self.times_of(pair.study) == 1, whole=True) for pair in pairs)
        return [cell for some in cells for cell in some.values() if _is_testable(cell.gap)]

    def sides(self) -> list[tuple[Pair, Contrast]]:
        """The sides in which groups are sought: each category, and the reference where there are only two."""
        pairs = [pair for pair in self.main if pair.study.context and _is_testable(pair.gap())]
        return [(pair, pair.contrast) for pair in pairs] + [(p, p.contrast.turned(p.others)) for p in pairs if p.others]

    def groups(self, level: float) -> Iterator[Candidate]:
        """The rule search, with the other traits among its conditions. A whole table or unit is a cell already."""
        settings, sides = self.settings, self.sides()
        for done, (pair, contrast) in enumerate(sides):
            study, items = pair.study, Items(pair.study)
            with work.stage("Searching for groups", done, len(sides)):
                mined = mine(items, contrast.category, settings.depth, settings.seed)
                rules = RuleSet(pair.baseline, items, [mined], contrast, level / len(sides))
                model = rules.select(settings.support, settings.confidence)
            for index in sorted(model):
                chosen = rules.rules[index].items
                conditions = items.conditions(chosen)
                gap = gaps_within(study, pair.contrast, items.cover(chosen).astype(np.int8) - 1).get(0)
                is_period = self.periods is not None and self.periods.column in conditions  # those have their own tests
                if (
                    conditions.keys() - {self.unit}
                    and not is_period
                    and gap
                    and _is_testable(gap)
                    and gap.p_value < 0.05
                ):
                    of_each = dict(zip(conditions, chosen, strict=True))
                    unit = (
                        conditions.pop(self.unit)
                        if self.unit and conditions.get(self.unit) in self.units_of(study)[1]
                        else None
                    )
                    where = {name: _rows(pair, items.holds(of_each[name])) for name in conditions}
                    cell = Tested(pair.trait, pair.category, pair.reference, unit, gap, pair.question.stage, pair=pair)
                    p_value = rules.corrected_p_value(model, index, settings.alpha)
                    yield self.candidate(
                        cell, p_value, float(np.sqrt(rules.penalties[index])), where, conditions=conditions
                    )

    def age_trends(self) -> Iterator[_AgeTrend]:
        """For each age with several cuts."""
        for study in dict.fromkeys(cell.pair.study for cell in self.whole if cell.pair.is_age):
            cells = [cell for cell in self.whole if cell.pair.study is study and _is_testable(cell.gap)]
            if len(cells) > 1:
                yield _age_trend(cells)

    def over_time(self, one: Candidate) -> OverTime | None:
        """Its gap in the latest period beside that before it, where both can be told."""
        if self.periods is None:
            return None
        always = replace(one, where={name: rows for name, rows in one.where.items() if name != self.periods.column})
        latest, earlier = (always.gap_among(self.rows_at(one.finding.pair, time)) for time in (1, 0))
        if latest is None or earlier is None:
            return None
        return OverTime(
            self.periods.labels[-1], latest, earlier, abs(z_between(latest, earlier)) > critical_value(_CHANGED)
        )

    def finding(self, one: Candidate) -> Finding:
        """With the figures that allow for the search."""
        seen = one.finding
        gap = seen.gap if seen.exact else as_selected(seen.gap, one.critical)
        return replace(
            seen, gap=replace(gap, p_value=one.p_value, verdict=Verdict.PROTECTED_WORSE), over_time=self.over_time(one)
        )


def _judged(cell: Tested, budget: Budget, family: Family, material: float) -> Tested:
    """No gap is said where the plain 95% interval rules out a `material` one either way, however large the cell."""
    gap, measure = cell.gap, cell.gap.measure
    if not (_is_testable(gap) or cell.exact):
        return replace(cell, gap=replace(gap, p_value=np.nan))
    p_value = budget.corrected(family, gap.p_value)
    if p_value < budget.alpha:
        verdict = Verdict.PROTECTED_WORSE if measure.sign * gap.estimate < 0 else Verdict.REFERENCE_WORSE
        gap = gap if cell.exact else as_selected(gap, budget.critical(family))
    else:
        narrow = max(abs(measure.difference(end)) for end in (gap.low, gap.high)) < material
        verdict = Verdict.NO_GAP if narrow and not gap.scant else Verdict.TOO_LITTLE_DATA
    return replace(cell, gap=replace(gap, p_value=p_value, verdict=verdict))


def find(
    pairs: Sequence[Pair], settings: Settings, unit: str | None, periods: Periods | None, groups: bool = True
) -> Findings:
    """All that can be established of some `pairs`, with a chance of at most α that any of it is luck."""
    sweep, study, alpha = _Sweep(pairs, settings, unit, periods), pairs[0].study, settings.alpha
    units, latest, trends = sweep.in_units() if study.question.by else [], sweep.latest(), list(sweep.age_trends())
    scores = chain((_scores(cell.pair) for cell in sweep.whole if _is_testable(cell.gap)), (t.scores for t in trends))
    tests = {
        Family.WHOLE: independent_tests(scores, study.population.design, alpha / 2, settings.seed)
        + sum(bool(cell.exact) for cell in sweep.whole),
        Family.UNITS: sum(_is_testable(cell.gap) for cell in units),
        Family.GROUPS: len(sweep.sides()) if groups else 0,
        Family.LATEST: len(latest),
    }
    budget, material = Budget(alpha, tests), study.outcome.material_gap(study.summary(slice(None)))
    tested, candidates = [], list(sweep.groups(alpha * budget.share(Family.GROUPS))) if groups else []
    for family, cells in ((Family.WHOLE, sweep.whole), (Family.UNITS, units)):
        for cell in cells:
            tested.append(judged := _judged(cell, budget, family, material))
            if judged.is_established:
                candidates.append(sweep.candidate(cell, judged.p_value, budget.critical(family), {}))
    for cell, chance in ((cell, budget.corrected(Family.WHOLE, p_value)) for cell, p_value, _ in trends):
        if chance < alpha <= budget.corrected(Family.WHOLE, cell.gap.p_value) and cell.gap.p_value < 0.05:
            candidates.append(sweep.candidate(cell, chance, budget.critical(Family.WHOLE), {}))
    for cell in latest:
        if periods and (chance := budget.corrected(Family.LATEST, cell.gap.p_value)) < alpha:
            where = {periods.column: sweep.rows_at(cell.pair, 1)}
            candidates.append(
                sweep.candidate(cell, chance, budget.critical(Family.LATEST), where, period=periods.labels[-1])
            )
    found = sorted(map(sweep.finding, told_once(candidates)), key=lambda one: (one.period is None, -one.gap.missing))
    turned = {one.pair for one in found if one.is_turned} - {one.pair for one in found if not one.is_turned}
    tested = [cell.turned() if cell.pair in turned else cell for cell in tested]  # as their findings are told
    return Findings(tuple(found), tuple(tested), alpha, *map(budget.critical, (Family.WHOLE, Family.UNITS)))

"""Mine the candidate rules A ∧ B → unfavourable. Nothing here looks at the outcome."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Floats, Ints, sample_indices
from fairaudit.core.bits import pack_bits
from fairaudit.methods.groups._kernels import column_sums_per_rule, row_counts_per_rule
from fairaudit.study.classes import Category
from fairaudit.study.prepare import Study
from fairaudit.study.sampling_design import SamplingDesign

MIN_SUPPORT = 0.01
MIN_SUPPORT_ROWS = 20
MOST_MINED_ROWS = 20_000
_MOST_CANDIDATES = 40_000  # per category
_HARD_CANDIDATE_LIMIT = 2 * _MOST_CANDIDATES  # where the forecast, which is of the longest rules alone, was too low
_MAX_ROW_VISITS = 1.5e8  # rows covered, summed over the candidates: the cost of one pass of the filter
_PROGRESS_LABEL = "Testing rules"
_SUPPORT_STEPS = (MIN_SUPPORT, 0.02, 0.05, 0.1)


class RuleConditions:
    """The numbered conditions `variable = bin` of a study's context, from which rules are made."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.variable = np.array([v for v, variable in enumerate(study.context) for _ in variable.labels], int)
        self.bin = np.array([b for variable in study.context for b in range(len(variable.labels))], int)

    def __len__(self) -> int:
        return len(self.bin)

    def rows_meeting_condition(self, item: int, rows: Ints | slice = slice(None)) -> Bools:
        """Return a mask of the `rows` that meet one condition."""
        return self.study.context[self.variable[item]].bins[rows] == self.bin[item]

    def mask_meeting_all_conditions(self, items: Sequence[int]) -> Bools:
        """Return a mask of the entries that meet all these conditions."""
        covered = np.ones(len(self.study), bool)
        for item in items:
            covered &= self.rows_meeting_condition(item)
        return covered

    def conditions(self, items: Sequence[int]) -> dict[str, str]:
        variables = [self.study.context[self.variable[item]] for item in items]
        return {variable.name: variable.labels[self.bin[item]] for variable, item in zip(variables, items, strict=True)}


@dataclass(frozen=True)
class Rule:
    """A subgroup, defined by a category and some conditions on the context variables."""

    category: Category
    condition_items: tuple[int, ...]


@dataclass(frozen=True)
class MinedRules:
    """The candidate rules of one category, with the support and the depth at which they were mined."""

    rules: list[Rule]  # the bare category first, then by number of conditions
    minimum_support: float  # of the category, that a rule had to cover
    max_conditions: int


def _frequent_itemsets(bits: np.ndarray, rows: int, depth: int) -> list[tuple[int, ...]] | None:
    """Return the itemsets that at least `rows` rows share, shortest first, or None as soon as there are too many.

    A set is extended only by the last items of its later siblings (Eclat), so no candidate is made in vain.
    """
    found: list[tuple[int, ...]] = []

    def extend(prefix: tuple[int, ...], items: Ints, covers: np.ndarray) -> None:
        common = np.bitwise_count(covers).sum(axis=1) >= rows
        items, covers = items[common], covers[common]
        found.extend((*prefix, item) for item in items.tolist())
        for place in range(len(items) - 1 if len(prefix) + 1 < depth else 0):
            if len(found) <= _HARD_CANDIDATE_LIMIT:
                extend((*prefix, int(items[place])), items[place + 1 :], covers[place + 1 :] & covers[place])

    if depth:
        extend((), np.arange(len(bits)), bits)
    return sorted(found, key=lambda itemset: (len(itemset), itemset)) if len(found) <= _HARD_CANDIDATE_LIMIT else None


def _estimate_frequent_itemset_count(held: Bools, variables: Ints, least: float, depth: int) -> tuple[float, float]:
    """Estimate from random candidates how many itemsets will be frequent, and how many will cover the average row."""
    rng = np.random.default_rng(0)
    some = held[:, sample_indices(held.shape[1], 2_000, 0)]
    frequent = np.flatnonzero(held.mean(axis=1) >= least)
    if len(frequent) < depth:
        return 0, 0
    picks = frequent[rng.integers(len(frequent), size=(1_000, depth))]
    different = (np.diff(np.sort(variables[picks], axis=1), axis=1) > 0).all(axis=1)
    covered = np.bitwise_count(np.bitwise_and.reduce(pack_bits(some)[picks], axis=1)).sum(axis=1)
    shares = covered / some.shape[1] * different
    shares[shares < least] = 0
    orders = len(frequent) ** depth / math.factorial(depth)
    return orders * float(np.mean(shares > 0)), orders * float(shares.mean())


def mine_rules(items: RuleConditions, category: Category, depth: int, seed: int) -> MinedRules:
    """Return the rules that are frequent in a category.

    If there would be too many, the minimum support is raised first, and then the number of conditions is reduced.
    """
    rows = items.study.sampling_design.draw_random_people(MOST_MINED_ROWS, seed, items.study.category_mask(category))
    held = np.array([items.rows_meeting_condition(item, rows) for item in range(len(items))], bool).reshape(
        -1, len(rows)
    )
    bits = pack_bits(held)

    def affordable(share: float, conditions: int) -> bool:
        candidates, cover = _estimate_frequent_itemset_count(
            held, items.variable, max(share, MIN_SUPPORT_ROWS / len(rows)), conditions
        )
        return candidates <= _MOST_CANDIDATES and cover * min(len(items.study), 120_000) <= _MAX_ROW_VISITS

    options = ((share, conditions) for conditions in range(depth, 1, -1) for share in _SUPPORT_STEPS)
    for share, conditions in chain((one for one in options if affordable(*one)), [(MIN_SUPPORT, min(depth, 1))]):
        if (
            itemsets := _frequent_itemsets(bits, max(MIN_SUPPORT_ROWS, math.ceil(share * len(rows) - 1e-9)), conditions)
        ) is not None:
            break
    return MinedRules([Rule(category, itemset) for itemset in [(), *(itemsets or ())]], share, conditions)


class RowsCoveredByRules:
    """The rows that each rule covers, as bit sets. A rule A ∧ B covers only rows of category A if `within_category`."""

    def __init__(self, items: RuleConditions, rules: Sequence[Rule], rows: Ints, within_category: bool) -> None:
        self.length = len(rows)
        categories = list(dict.fromkeys(rule.category for rule in rules))
        first = {category: len(items) + place for place, category in enumerate(categories)}
        variables = ((one.bins[rows], len(one.labels)) for one in items.study.context)
        masks = chain(
            (bins == place for bins, size in variables for place in range(size)),
            (items.study.category_mask(category)[rows] | (not within_category) for category in categories),
        )
        self._bits = np.vstack([pack_bits(mask[None]) for mask in masks])
        width = 1 + max(len(rule.condition_items) for rule in rules)
        self._rules = np.array(
            [rule.condition_items + (first[rule.category],) * (width - len(rule.condition_items)) for rule in rules]
        )

    def _run_kernel_on_all_rules(self, kernel: Callable[..., np.ndarray], *given: Any) -> np.ndarray:
        """Run a kernel over all the rules in parallel, and return one row of its output per rule."""
        blocks = [np.arange(start, len(self._rules), long_tasks.WORKERS) for start in range(long_tasks.WORKERS)]
        parts = long_tasks.in_parallel(
            lambda block: kernel(self._bits, self._rules[block], *given), blocks, _PROGRESS_LABEL
        )
        dealt = np.concatenate(list(parts))
        lines = np.empty_like(dealt)
        lines[np.concatenate(blocks)] = dealt
        return lines

    def rows_covered(self, rule: int) -> Bools:
        """Return a mask of the rows that one rule covers."""
        words = np.bitwise_and.reduce(self._bits[self._rules[rule]])
        return np.unpackbits(words.view(np.uint8), count=self.length, bitorder="little").view(bool)

    def sums_by_rule(self, *columns: Floats | Ints | Bools) -> Floats:
        """Return the sum of each column over the rows that each rule covers, with a row per rule."""
        return self._run_kernel_on_all_rules(
            column_sums_per_rule, np.ascontiguousarray(np.column_stack(columns), float)
        )

    def head_counts(self, design: SamplingDesign, *sets: Bools) -> tuple[Ints, Ints]:
        """Return how many people of each set each rule covers, and a hash of whom it covers in the first set."""
        rng = np.random.default_rng(0)
        if design.head_count() > len(design):  # sums of random whole numbers are exact
            tag = sets[0] * rng.integers(2**30, size=self.length)
            found = self.sums_by_rule(*(design.people_per_entry * among for among in sets), tag).astype(np.int64)
        else:
            words = pack_bits(np.array(sets))
            tags = rng.integers(2**63, size=self._bits.shape[1], dtype=np.uint64) * 2 + 1
            found = self._run_kernel_on_all_rules(row_counts_per_rule, words, tags).view(np.int64)
        return found[:, :-1], found[:, -1]

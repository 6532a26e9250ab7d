"""Mine the candidate rules A ∧ B → unfavourable. Nothing here looks at the outcome."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori

from fairaudit import work
from fairaudit.arrays import Bools, Floats, Ints, sample
from fairaudit.bits import packed
from fairaudit.groups._kernels import rule_sums
from fairaudit.study.classes import Category
from fairaudit.study.prepare import Study

LEAST_SHARE = 0.01
LEAST_ROWS = 20
MOST_MINED_ROWS = 20_000
_MOST_CANDIDATES = 40_000  # per category
_MOST_VISITS = 1.5e8  # rows covered, summed over the candidates: the cost of one pass of the filter
_SUPPORT_STEPS = (LEAST_SHARE, 0.02, 0.05, 0.1)


class Items:
    """Number the conditions `variable = bin`."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.variable = np.array([v for v, variable in enumerate(study.context) for _ in variable.labels], int)
        self.bin = np.array([b for variable in study.context for b in range(len(variable.labels))], int)

    def __len__(self) -> int:
        return len(self.bin)

    def holds(self, item: int, rows: Ints | slice = slice(None)) -> Bools:
        return self.study.context[self.variable[item]].bins[rows] == self.bin[item]

    def cover(self, items: Sequence[int], rows: Ints | slice = slice(None)) -> Bools:
        covered = np.ones(len(self.study.rows[rows]), bool)
        for item in items:
            covered &= self.holds(item, rows)
        return covered

    def conditions(self, items: Sequence[int]) -> dict[str, str]:
        variables = [self.study.context[self.variable[item]] for item in items]
        return {variable.name: variable.labels[self.bin[item]] for variable, item in zip(variables, items, strict=True)}


@dataclass(frozen=True)
class Rule:
    category: Category
    items: tuple[int, ...]


@dataclass(frozen=True)
class Mined:
    rules: list[Rule]  # the bare category first, then by number of conditions
    share: float  # of the category, that a rule had to cover
    depth: int


def _frequent(held: pd.DataFrame, rows: int, depth: int) -> list[tuple[int, ...]]:
    if not depth or not held.shape[1] or rows > len(held):
        return []
    # Half a row of slack, so that a rule with exactly the least number of rows survives rounding.
    found = apriori(held, min_support=(rows - 0.5) / len(held), max_len=depth, low_memory=True)
    return [tuple(sorted(map(int, itemset))) for itemset in found["itemsets"]]


def _forecast(held: pd.DataFrame, variables: Ints, least: float, depth: int) -> tuple[float, float]:
    """From a few random candidates: about how many will be frequent, and how many will cover the average row."""
    rng = np.random.default_rng(0)
    some = held.to_numpy()[sample(len(held), 2_000, 0)]
    frequent = np.flatnonzero(held.mean().to_numpy() >= least)
    if len(frequent) < depth:
        return 0, 0
    picks = frequent[rng.integers(len(frequent), size=(1_000, depth))]
    different = (np.diff(np.sort(variables[picks], axis=1), axis=1) > 0).all(axis=1)
    shares = some[:, picks].all(axis=2).mean(axis=0) * different
    shares[shares < least] = 0
    orders = len(frequent) ** depth / math.factorial(depth)
    return orders * float(np.mean(shares > 0)), orders * float(shares.mean())


def mine(items: Items, category: Category, depth: int, seed: int) -> Mined:
    """The contexts common enough among the category's people. If too many are, raise the support, then cut depth."""
    rows = items.study.design.sample(MOST_MINED_ROWS, seed, items.study.members(category))
    held = pd.DataFrame(
        np.array([items.holds(item, rows) for item in range(len(items))], bool).reshape(-1, len(rows)).T
    )

    def affordable(share: float, conditions: int) -> bool:
        candidates, cover = _forecast(held, items.variable, max(share, LEAST_ROWS / len(rows)), conditions)
        return candidates <= _MOST_CANDIDATES and cover * min(len(items.study), 120_000) <= _MOST_VISITS

    options = ((share, conditions) for conditions in range(depth, 1, -1) for share in _SUPPORT_STEPS)
    share, depth = next((option for option in options if affordable(*option)), (LEAST_SHARE, min(depth, 1)))
    itemsets = _frequent(held, max(LEAST_ROWS, math.ceil(share * len(rows) - 1e-9)), depth)
    ordered = sorted(itemsets, key=lambda itemset: (len(itemset), itemset))
    return Mined([Rule(category, itemset) for itemset in [(), *ordered]], share, depth)


class RuleRows:
    """Rules coverage over some rows of the study. With `within_category`, a rule covers A ∧ B; without, B alone."""

    def __init__(self, items: Items, rules: Sequence[Rule], rows: Ints, within_category: bool) -> None:
        self.length = len(rows)
        categories = list(dict.fromkeys(rule.category for rule in rules))
        first = {category: len(items) + place for place, category in enumerate(categories)}
        masks = chain(
            (items.holds(item, rows) for item in range(len(items))),
            (items.study.members(category)[rows] | (not within_category) for category in categories),
        )
        self._bits = np.vstack([packed(mask[None]) for mask in masks])
        width = 1 + max(len(rule.items) for rule in rules)
        self._rules = np.array([rule.items + (first[rule.category],) * (width - len(rule.items)) for rule in rules])

    @cached_property
    def _blocks(self) -> list[Ints]:
        return [np.arange(start, len(self._rules), work.WORKERS) for start in range(work.WORKERS)]

    def mask(self, rule: int) -> Bools:
        words = np.bitwise_and.reduce(self._bits[self._rules[rule]])
        return np.unpackbits(words.view(np.uint8), count=self.length, bitorder="little").view(bool)

    def sums(self, *columns: Floats | Ints | Bools) -> Floats:
        """Rules by columns."""
        values = np.ascontiguousarray(np.column_stack(columns), float)
        sums = np.empty((len(self._rules), values.shape[1]))
        parts = work.in_parallel(lambda b: rule_sums(self._bits, self._rules[b], values), self._blocks, "Testing rules")
        for block, part in zip(self._blocks, parts, strict=True):
            sums[block] = part
        return sums

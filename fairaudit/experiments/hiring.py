"""The hiring experiment of Genga, Allodi and Zannone: tables with planted groups, and five grades for a finding."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.groups.search import SubgroupSearch
from fairaudit.spec.question import Question
from fairaudit.spec.settings import CompareWith

AGES = ("25 or under", "26 to 50", "over 50")
DOMAINS = {
    "SpeakLanguage": ("Y", "N"),
    "PreviousRole": ("Employee", "Manager", "Self-employed", "Unemployed"),
    "Education": ("School", "Bachelor", "Master", "Doctorate"),
    "Region": ("North", "South", "East", "West"),
    "Contract": ("Full-time", "Part-time", "Temporary"),
    "Referral": ("Agency", "Colleague", "Website"),
}
QUESTION = Question("Hired", ("Age",), ("Y",), context=tuple(DOMAINS))
GRADES = ("exact", "too general", "too specific", "partial", "off target")
USEFUL_GRADES = GRADES[:2]
SUPPORTS = tuple(percent / 100 for percent in range(1, 11))
CONFIDENCES = tuple(percent / 100 for percent in range(50, 100, 5))


@dataclass(frozen=True)
class Scenario:
    """The design of one generated hiring table: how many groups are planted, and how hard they are to tell apart."""

    group_count: int
    has_noise: bool  # people outside a group may have its context values
    groups_overlap: bool  # the groups share a context value
    groups_share_an_age: bool = False  # two groups have the same Age value

    @property
    def label(self) -> str:
        return f"{'noise' if self.has_noise else 'no noise'}, {'overlap' if self.groups_overlap else 'no overlap'}"


DESIGNS = tuple(Scenario(*parts) for parts in product((1, 2, 3), (False, True), (False, True)))


@dataclass(frozen=True, eq=False)
class HiringTable:
    """A generated hiring table, with the conditions that define each planted group."""

    table: pd.DataFrame
    planted_groups: tuple[dict[str, str], ...]

    def rows_meeting_conditions(self, conditions: Mapping[str, str]) -> Bools:
        """Return a mask of the rows that meet all the conditions."""
        return np.all([(self.table[name] == value).to_numpy() for name, value in conditions.items()], axis=0)

    def count_planted_groups_found(self, members: Sequence[pd.Index]) -> int:
        """Return how many planted groups match one of the found groups row for row."""
        truths = (np.flatnonzero(self.rows_meeting_conditions(conditions)) for conditions in self.planted_groups)
        return sum(any(np.array_equal(truth, found) for found in members) for truth in truths)


def _planted_conditions(design: Scenario, rng: np.random.Generator) -> list[dict[str, str]]:
    """Return the conditions of each planted group.

    Each context variable is used once, apart from the shared one, so that each keeps a value for everyone else.
    """
    names = [str(name) for name in rng.permutation(list(DOMAINS))]

    def condition() -> dict[str, str]:
        name = names.pop()
        return {name: str(rng.choice(DOMAINS[name]))}

    ages = [str(age) for age in rng.permutation(AGES)[: design.group_count]]
    if design.groups_share_an_age and design.group_count > 1:
        ages[1] = ages[0]
    shared = condition() if design.groups_overlap and design.group_count > 1 else {}
    planted = []
    for age in ages:
        unshared = int(rng.integers(1, 3)) - len(shared)
        unshared = max(unshared, int(bool(shared) and design.groups_share_an_age))  # else two groups would be one
        planted.append({"Age": age} | shared | {k: v for _ in range(unshared) for k, v in condition().items()})
    return planted


def generate_hiring_table(design: Scenario, seed: int, rows: int = 10_000, refused: float = 0.8) -> HiringTable:
    """Return a made-up hiring table in which each planted group is a quarter of the rows, and is refused at the rate
    `refused`.
    """
    rng = np.random.default_rng([seed, design.group_count, design.has_noise, design.groups_overlap])
    planted = _planted_conditions(design, rng)
    reserved = set() if design.has_noise else {pair for group in planted for pair in group.items() if pair[0] != "Age"}
    free = {
        name: [v for v in values if (name, v) not in reserved] for name, values in ({"Age": AGES} | DOMAINS).items()
    }

    def people(group: dict[str, str], count: int) -> pd.DataFrame:
        """Return people with the group's values and random other values, who belong to no other planted group."""
        drawn = pd.DataFrame({name: rng.choice(values, 20 * count) for name, values in free.items()}).assign(**group)
        stray = [HiringTable(drawn, ()).rows_meeting_conditions(other) for other in planted if other != group]
        drawn = drawn[~np.any([np.zeros(len(drawn), bool), *stray], axis=0)].head(count)
        return drawn.assign(Hired=np.where(rng.random(len(drawn)) < (refused if group else 0.5), "N", "Y"))

    parts = [people(group, rows // 4) for group in planted] + [people({}, rows - len(planted) * (rows // 4))]
    table = pd.concat(parts)
    return HiringTable(table.iloc[rng.permutation(len(table))].reset_index(drop=True), tuple(planted))


def grade_match_to_planted_group(conditions: Mapping[str, str], planted: Sequence[Mapping[str, str]]) -> str:
    """Return how well a found group matches its closest planted group, as a grade from “exact” to “off target”."""
    found, truths = set(conditions.items()), [set(group.items()) for group in planted]
    earned = [(found == truth, found < truth, found > truth, bool(found & truth), True).index(True) for truth in truths]
    return GRADES[min(earned, default=len(GRADES) - 1)]


def sweep_support_and_confidence(hiring: HiringTable) -> pd.DataFrame:
    """Mine rules at each level of support and confidence, and count how well the groups found match the planted ones,
    before and after the regression filter.
    """
    analysis = Analysis.from_question(hiring.table, QUESTION)
    search = SubgroupSearch(analysis.nuisance_models, CompareWith.EVERYONE, analysis.settings, hiring.table.index)
    rule_set = search.rule_sets[0]
    grades = np.array(
        [
            grade_match_to_planted_group(rule_set.conditions(rule), hiring.planted_groups)
            for rule in range(len(rule_set.rules))
        ]
    )
    rows = []
    for done, (support, confidence) in enumerate(product(SUPPORTS, CONFIDENCES)):
        with long_tasks.reporting_progress_as_step(
            "Trying each pair of thresholds", done, len(SUPPORTS) * len(CONFIDENCES)
        ):
            found: dict[str, Any] = {
                "rules": rule_set.passes_thresholds(support, confidence),
                "filter": list(rule_set.select_rules(support, confidence)),
            }
        for method, which in found.items():
            counts: Counter[str] = Counter(grades[which])
            row = {"method": method, "support": support, "confidence": confidence, "found": counts.total()}
            rows.append(
                row | {name: counts[name] for name in GRADES} | {"useful": sum(counts[g] for g in USEFUL_GRADES)}
            )
    return pd.DataFrame(rows)

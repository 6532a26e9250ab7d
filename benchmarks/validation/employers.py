"""Made-up employers with four traits, audited with no class named. The harms are planted, so the truth is known."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from fairaudit.core.arrays import Bools, Floats
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments.employer import QUESTION, applicants, decided
from fairaudit.methods.findings.results import Finding

DRAWS_PER_FIRM = 8  # they share the people, and so the models of who is comparable


@dataclass(frozen=True)
class Harm:
    """Some people of one category lose so many points."""

    trait: str
    category: str
    points: float
    unit: str | None = None
    also: tuple[str, str] | None = None  # a further column and value

    def effects(self, table: pd.DataFrame) -> Floats:
        hit = (table[self.trait] == self.category) & (table["Department"] == self.unit if self.unit else True)
        return -self.points / 100 * (hit & (table[self.also[0]] == self.also[1] if self.also else True)).to_numpy()

    def is_named_by(self, finding: Finding) -> bool:
        told = {finding.trait: finding.category} | finding.conditions
        return finding.unit == self.unit and told == dict([(self.trait, self.category), *filter(None, [self.also])])


@dataclass(frozen=True)
class Employer:
    rows: int = 3_000
    units: int = 8
    tied: bool = False
    shift: float = 0.0  # in everyone's log odds
    applications: int = 1  # of each person, on average
    pay: bool = False
    harms: tuple[Harm, ...] = field(default_factory=tuple)


DISABILITY, ONE_UNIT = Harm("Disability", "Yes", 10), Harm("Sex", "Female", 18, "Sales")
FAIR = {
    "One unit": Employer(units=1),
    "8 units": Employer(),
    "200 units, 10,000 rows": Employer(10_000, 200),
    "Traits that go together": Employer(tied=True),
    "4% are hired": Employer(shift=-3.2),
    "Each applies 4 times on average, ID not named": Employer(applications=4),
    "Pay, 1,500 rows": Employer(1_500, pay=True),
}
HARMED = {
    "10 points for the disabled tenth, who are more often women and older": Employer(
        6_000, tied=True, harms=(DISABILITY,)
    ),
    "18 points for women in one unit of 8": Employer(6_000, harms=(ONE_UNIT,)),
    "Barely found: 15 points for women in one unit, and 12 for Black women, in 3,000 rows": Employer(
        harms=(replace(ONE_UNIT, points=15), Harm("Race", "Black", 12, also=("Sex", "Female")))
    ),
}
WORLDS = FAIR | HARMED


def _members(finding: Finding, table: pd.DataFrame) -> Bools:
    study, contrast = finding.pair.study, finding.pair.contrast
    entries = np.zeros(len(study), bool)
    entries[contrast.rows] = contrast.inside != finding.is_turned
    for variable in (one for one in study.context if one.name in finding.conditions):
        entries &= variable.bins == variable.labels.index(finding.conditions[variable.name])
    members = np.bincount(study.positions, entries, len(table)) > 0
    return members & (table["Department"] == finding.unit).to_numpy() if finding.unit else members


def _true_gap(finding: Finding, table: pd.DataFrame, harms: tuple[Harm, ...]) -> float:
    """What its people would have gained, had they been of the reference category."""
    theirs = table[_members(finding, table)]
    swapped = theirs.assign(**{finding.trait: finding.reference})
    return float(sum(np.mean(harm.effects(theirs) - harm.effects(swapped)) for harm in harms))


def _drawer(world: Employer, rng: np.random.Generator) -> tuple[pd.DataFrame, Callable[[], pd.DataFrame]]:
    people = world.rows // world.applications
    table, log_odds = applicants(people, world.units, rng, world.tied)
    person = np.arange(people) if world.applications == 1 else rng.integers(people, size=world.rows)
    table, log_odds = table.iloc[person].reset_index(drop=True), log_odds[person] + world.shift

    def draw() -> pd.DataFrame:
        if world.pay:
            return table.assign(Hired=np.round(40_000 * np.exp(0.3 * log_odds + rng.normal(0, 0.12, len(table)))))
        own = rng.normal(0, 1.2 * (world.applications > 1), people)[person]
        return decided(table, expit(log_odds + own) + sum(harm.effects(table) for harm in world.harms), rng)

    return table, draw


def audits(name: str, firm: int) -> list[dict[str, Any]]:
    """A record for each draw of decisions on one firm's people."""
    world, analysis, records = WORLDS[name], None, []
    table, draw = _drawer(world, np.random.default_rng([2026, 19, list(WORLDS).index(name), firm]))
    question = replace(QUESTION, id_column=None, accepted=(), by="Department" if world.units > 1 else None)
    question = replace(question, favourable=(), better="higher") if world.pay else question
    for _ in range(DRAWS_PER_FIRM):
        analysis = Analysis.of(draw(), question, earlier=analysis)
        found, harmed = analysis.findings(), {harm.trait for harm in world.harms}
        harmed |= {harm.also[0] for harm in world.harms if harm.also}
        about = [one for one in found if not harmed.isdisjoint({one.trait, *one.conditions})]
        records.append(
            {
                "any": bool(found),
                "found": bool(about),
                "named": bool(world.harms) and any(map(world.harms[0].is_named_by, found)),
                "twice": len(about) > len(world.harms),
                "other trait": len(about) < len(found),
                "intervals": len(about),
                "held": sum(one.gap.low <= _true_gap(one, table, world.harms) <= one.gap.high for one in about),
            }
        )
    return records

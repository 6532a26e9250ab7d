"""Made-up employers with four traits. The harms are planted, so the truth is known."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from fairaudit.core.arrays import Bools, Floats
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments.employer import QUESTION, simulate_applicants, with_hiring_decisions
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.spec.question import Question

DRAWS_PER_FIRM = 8  # they share the people, and so the models of who is comparable


@dataclass(frozen=True)
class Harm:
    """The people who have all of some values lose so many points, or so many percent of their pay."""

    values: Mapping[str, str | range]  # by column; the first is the trait that the harm is about
    points: float

    def victims(self, table: pd.DataFrame) -> Bools:
        held = (table[name].isin([value] if isinstance(value, str) else value) for name, value in self.values.items())
        return np.all(list(held), axis=0)

    def effects(self, table: pd.DataFrame) -> Floats:
        return -self.points / 100 * self.victims(table)


@dataclass(frozen=True)
class Employer:
    rows: int = 3_000
    units: int = 8
    tied: bool = False
    shift: float = 0.0  # in everyone's log odds
    applications: int = 1  # of each person, on average
    pay: bool = False
    disabled: int | None = None  # how many people are, if not a tenth
    segregated: bool = False  # whether women are 85% of those who apply to Sales, and 15% elsewhere
    named: bool = False  # whether women are named as the class, so that only sex is audited
    harms: tuple[Harm, ...] = field(default_factory=tuple)


WOMEN, IN_SALES = {"Sex": "Female"}, {"Sex": "Female", "Department": "Sales"}
FAIR = {
    "One unit": Employer(units=1),
    "8 units": Employer(),
    "200 units, 10,000 rows": Employer(10_000, 200),
    "Traits that go together": Employer(tied=True),
    "4% are hired": Employer(shift=-3.2),
    "Each applies 4 times on average, ID not named": Employer(applications=4),
    "Pay, 1,500 rows": Employer(1_500, pay=True),
    "60 people in 2 units": Employer(60, 2),
    "200 people in 4 units": Employer(200, 4),
    "8 of 1,000 have a disability": Employer(1_000, 4, disabled=8),
    "Pay, 80 people, of whom 6 have a disability": Employer(80, 2, pay=True, disabled=6),
    "Women are named, 1,000 rows": Employer(1_000, 4, named=True),
}
HARMED = {
    "10 points for the disabled tenth, who are more often women and older; 6,000 rows": Employer(
        6_000, tied=True, harms=(Harm({"Disability": "Yes"}, 10),)
    ),
    "18 points for women in one unit of 8; 6,000 rows": Employer(6_000, harms=(Harm(IN_SALES, 18),)),
    "Barely found: 15 points for women in one unit, and 12 for Black women; 3,000 rows": Employer(
        harms=(Harm(IN_SALES, 15), Harm({"Race": "Black"} | WOMEN, 12))
    ),
    "12 points for men": Employer(1_500, 4, harms=(Harm({"Sex": "Male"}, 12),)),
    "15 points from age 50": Employer(1_500, 4, harms=(Harm({"Age": range(50, 100)}, 15),)),
    "20 points at ages 40 to 49": Employer(1_500, 4, harms=(Harm({"Age": range(40, 50)}, 20),)),
    "25 points for women in the unit of 3 where they are 85%; women are named": Employer(
        1_500, 3, segregated=True, named=True, harms=(Harm(IN_SALES, 25),)
    ),
    "5% of women's pay; 600 rows": Employer(600, 4, pay=True, harms=(Harm(WOMEN, 5),)),
}
WORLDS = FAIR | HARMED


def _true_gap(result: ComparisonResult, table: pd.DataFrame, world: Employer) -> float:
    """What its people lose by not being of the reference category."""
    ours, theirs = (table.iloc[side.rows()] for side in result.gap.about[:2])
    swapped = ours.assign(**{result.trait: np.resize(theirs[result.trait], len(ours))})
    return float(sum(np.mean(harm.effects(ours) - harm.effects(swapped)) for harm in world.harms))


def _holds_the_truth(result: ComparisonResult, table: pd.DataFrame, world: Employer) -> bool:
    return bool(result.gap.low <= _true_gap(result, table, world) <= result.gap.high)


def _drawer(world: Employer, rng: np.random.Generator) -> tuple[pd.DataFrame, Callable[[], pd.DataFrame]]:
    people = world.rows // world.applications
    table, log_odds = simulate_applicants(people, world.units, rng, world.tied)
    if world.disabled:
        table["Disability"] = np.where(rng.permutation(people) < world.disabled, "Yes", "No")
    if world.segregated:
        female = rng.random(people) < np.where(table["Department"] == "Sales", 0.85, 0.15)
        table["Sex"] = np.where(female, "Female", "Male")
    person = np.arange(people) if world.applications == 1 else rng.integers(people, size=world.rows)
    table, log_odds = table.iloc[person].reset_index(drop=True), log_odds[person] + world.shift
    effects = sum(harm.effects(table) for harm in world.harms)

    def draw() -> pd.DataFrame:
        if world.pay:
            fair = 40_000 * np.exp(0.3 * log_odds + rng.normal(0, 0.12, len(table)))
            return table.assign(Hired=np.round(fair * (1 + effects)))
        own = rng.normal(0, 1.2 * (world.applications > 1), people)[person]
        return with_hiring_decisions(table, expit(log_odds + own) + effects, rng)

    return table, draw


def _question(world: Employer) -> Question:
    question = replace(QUESTION, id_column=None, accepted=(), by="Department" if world.units > 1 else None)
    if world.named:
        question = replace(question, sensitive=("Sex",), protected=("Female",), reference=("Male",))
    return replace(question, favourable=(), better="higher") if world.pay else question


def _of_harms(analysis: Analysis, table: pd.DataFrame, world: Employer) -> dict[str, Any]:
    found, first = analysis.findings(), world.harms[0]
    harmed = {name for harm in world.harms for name in harm.values} - {"Department"}
    about = [one for one in found if not harmed.isdisjoint({one.trait, *one.conditions})]
    victims, trait = np.flatnonzero(first.victims(table)), next(iter(first.values))
    of_class = [one for one in found.tested_results if one.trait == trait and one.unit is None][:1]
    return {
        "found": bool(about),
        "named": any(np.array_equal(np.sort(one.gap.about[0].rows()), victims) for one in about),
        "twice": len(about) > len(world.harms),
        "other trait": len(about) < len(found),
        "intervals": len(about),
        "held": sum(_holds_the_truth(one, table, world) for one in about),
        "class held": _holds_the_truth(of_class[0], table, world),
    }


def _of_repair(analysis: Analysis, world: Employer) -> dict[str, Any]:
    """The count is checked where no two findings are about the same trait, as then their numbers add up."""
    found, repaired = analysis.findings(), analysis.repair()
    traits = [name for one in found for name in (one.trait, *one.conditions)]
    record = {
        "found again": bool(Analysis.from_question(repaired.table, _question(world), earlier=analysis).findings())
    }
    if len(set(traits)) == len(traits) and not world.pay:
        added = sum(answer.added for answer in repaired.answers)  # for people without counterparts, and told apart
        record["as told"] = repaired.changed - added == sum(round(one.gap.missing) for one in found)
    return record


def audits(name: str, firm: int, repair: bool = True) -> list[dict[str, Any]]:
    """A record for each draw of decisions on one firm's people."""
    world, analysis, records = WORLDS[name], None, []
    table, draw = _drawer(world, np.random.default_rng([2026, 19, list(WORLDS).index(name), firm]))
    for _ in range(DRAWS_PER_FIRM):
        analysis = Analysis.from_question(draw(), _question(world), earlier=analysis)
        record = {"any": bool(analysis.findings())}
        if world.harms:
            record |= _of_harms(analysis, table, world)
        if repair and len(world.harms) == 1 and record["found"]:
            record |= _of_repair(analysis, world)
        records.append(record)
    return records

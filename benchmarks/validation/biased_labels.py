"""Real people with fair labels that are known, and with the labels of a biased decider."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from fairaudit.core.arrays import Bools, Floats
from fairaudit.experiments.samples import ADULT
from validation.worlds import DATA

MERITS = {
    "Adult": ["age", "education-num", "occupation", "marital-status", "hours-per-week"],
    "COMPAS": ["age", "priors_count", "juv_other_count", "c_charge_degree"],
}
HARMED = {"sex": "Female", "race": "Black"}
_MOST_PEOPLE = 30_000


@cache
def people(source: str) -> tuple[pd.DataFrame, Floats]:
    """With each one's fair chance: from a model of the real outcome that sees the merits alone."""
    if source == "Adult":
        table = pd.read_csv(ADULT.path).query("race in ['White', 'Black']")[:_MOST_PEOPLE]
        good = table["income"] == ">50K"
    else:
        table = pd.read_csv(DATA / "compas.csv").query("race in ['African-American', 'Caucasian']")
        table, good = table.replace({"African-American": "Black", "Caucasian": "White"}), table["two_year_recid"] == 0
    merits = StandardScaler().fit_transform(pd.get_dummies(table[MERITS[source]]))
    return table.reset_index(drop=True), LogisticRegression().fit(merits, good).predict_proba(merits)[:, 1]


@dataclass(frozen=True)
class World:
    source: str
    traits: tuple[str, ...]
    harm: str  # "random", "bar", "subgroup" or "none"
    stand_in: bool

    def table(self, rng: np.random.Generator) -> pd.DataFrame:
        """A stand-in for sex is “relationship”. That for race is a district, of which five in six hold to one race."""
        everyone = people(self.source)[0]
        table = everyone[[*MERITS[self.source], *self.traits]].copy()
        if self.stand_in and "sex" in self.traits:
            table["relationship"] = everyone["relationship"]
        if self.stand_in and "race" in self.traits:
            side = (table["race"] == "Black") ^ (rng.random(len(table)) < 1 / 12)
            table["district"] = "D" + (rng.integers(5, size=len(table)) + 5 * side).astype(str)
        return table

    def labels(self, table: pd.DataFrame, rng: np.random.Generator) -> tuple[Bools, Bools]:
        """Fair ones, and as they were recorded."""
        chance, luck = people(self.source)[1], rng.random(len(table))
        recorded = fair = luck < chance
        for trait in self.traits if self.harm != "none" else ():
            hit = (table[trait] == HARMED[trait]).to_numpy()
            hit = hit & (table["education-num"] >= 13).to_numpy() if self.harm == "subgroup" else hit
            kept = luck < expit(logit(chance) - 0.8) if self.harm == "bar" else rng.random(len(table)) > 0.4
            recorded = recorded & (kept | ~hit)
        return fair, recorded


_KINDS = {
    "Adult by sex: 40% of yeses refused": ("Adult", ("sex",), "random"),
    "Adult by race: a raised bar": ("Adult", ("race",), "bar"),
    "Adult by sex: graduates alone": ("Adult", ("sex",), "subgroup"),
    "Adult by sex and race": ("Adult", ("sex", "race"), "random"),
    "COMPAS by race: 40% of yeses refused": ("COMPAS", ("race",), "random"),
    "COMPAS by race: a raised bar": ("COMPAS", ("race",), "bar"),
}
WORLDS = {
    name + ", with stand-ins" * stand_in: World(*kind, stand_in)
    for name, kind in _KINDS.items()
    for stand_in in (False, True)
}

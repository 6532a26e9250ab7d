"""Regenerate the table on other shapes of table in docs/validation.md: python benchmarks/validate_shapes.py"""

import multiprocessing
import os
from typing import Any

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # one process per core instead

import numpy as np
import pandas as pd
from scipy.special import expit
from validation.document import fill

from fairaudit import Audit, versions
from fairaudit.core import long_tasks

FAIR_TABLES, HARMED_TABLES = 400, 100
Rng = np.random.Generator
Made = tuple[pd.DataFrame, dict[str, Any]]
SEXES, RACES = ["Female", "Male"], ["White", "Black", "Asian"]


def _groups(rng: Rng) -> pd.DataFrame:
    jobs = [f"Job {letter}" for letter in "ABCDEF"[: rng.integers(2, 7)]]
    groups = pd.MultiIndex.from_product([jobs, SEXES, RACES], names=["Job", "Sex", "Race"]).to_frame(index=False)
    return groups.assign(Applicants=rng.lognormal(3.6, 0.7, len(groups)).astype(int) + 2)


def _by_job(table: pd.DataFrame, rng: Rng, low: float, high: float) -> np.ndarray:
    codes, jobs = pd.factorize(table["Job"])
    return rng.uniform(low, high, len(jobs))[codes]


def totals(rng: Rng, harm: bool) -> Made:
    """2 to 6 jobs by sex and race; women are hired 12 points less often."""
    groups = _groups(rng)
    chances = _by_job(groups, rng, 0.15, 0.6) - 0.12 * harm * (groups["Sex"] == "Female")
    return groups.assign(Hires=rng.binomial(groups["Applicants"], chances)), {}


def means_with_their_spread(rng: Rng, harm: bool) -> Made:
    """The same groups; women get a quarter of a standard deviation less."""
    groups = _groups(rng)
    people = groups.loc[groups.index.repeat(groups["Applicants"])]
    pay = _by_job(people, rng, 3_000, 6_000) + 400 * (
        rng.normal(size=len(people)) - harm * (people["Sex"] == "Female") / 4
    )
    found = pay.groupby(level=0).agg(**{"Headcount": "size", "Mean pay": "mean", "SD": "std"})
    return pd.concat([groups.drop(columns="Applicants"), found], axis=1), {}


def a_population(rng: Rng, harm: bool) -> Made:
    """1 to 6 jobs of 20 to 400, each with its own shares; Black people are chosen half as often."""
    shares, lines = {}, []
    for job in "ABCDEF"[: rng.integers(1, 7)]:
        own = 0.7 * rng.dirichlet([12, 4, 3]) + 0.1
        shares[f"Job {job}"], odds = dict(zip(RACES, own, strict=True)), own * [1, 1 - harm / 2, 1]
        lines += [(f"Job {job}", race) for race in rng.choice(RACES, rng.integers(20, 400), p=odds / odds.sum())]
    return pd.DataFrame(lines, columns=["Job", "Race"]), {"sensitive": "Race", "population": shares}


def _in_versions(rng: Rng, harm: float) -> tuple[pd.DataFrame, np.ndarray]:
    made = versions(pd.DataFrame({"Merit": rng.normal(size=rng.integers(30, 200))}), {"Sex": SEXES, "Race": RACES})
    return made, (made["Merit"] + rng.standard_t(5, len(made)) / 3 - harm * (made["Race"] == "Black")).to_numpy()


def versions_with_a_score(rng: Rng, harm: bool) -> Made:
    """30 to 200 cases in 6 versions; Black ones score 0.15 of the cases' standard deviation less."""
    made, scores = _in_versions(rng, 0.15 * harm)
    return made.assign(Score=(50 + 10 * scores).round(1)), {"outcome": "Score", "better": "higher"}


def versions_with_a_decision(rng: Rng, harm: bool) -> Made:
    """The same, with a pass mark, and 0.3 less."""
    made, scores = _in_versions(rng, 0.3 * harm)
    return made.assign(Hired=np.where(scores > 0.3, "yes", "no")), {}


def ratings(rng: Rng, harm: bool) -> Made:
    """300 to 900 people on a scale of 5; two in three of the women's top ratings are lowered."""
    size = rng.integers(300, 900)
    table = pd.DataFrame({"Department": rng.choice(list("ABC"), size), "Years": rng.integers(0, 20, size)})
    table["Sex"] = np.where(rng.random(size) < expit(0.6 - table["Years"] / 15), *SEXES)
    rating = 1 + np.searchsorted([-1.5, -0.4, 0.9, 1.7], table["Years"] / 20 + rng.normal(size=size))
    rating -= harm & (rating == 5) & (table["Sex"] == "Female") & (rng.random(size) < 2 / 3)
    return table.assign(Rating=rating), {"outcome": "Rating", "ratings": "higher"}


SHAPES = (totals, means_with_their_spread, a_population, versions_with_a_score, versions_with_a_decision, ratings)


def has_a_finding(shape: int, harm: bool, number: int) -> bool:
    table, options = SHAPES[shape](np.random.default_rng([32, shape, harm, number]), harm)
    return bool(Audit(table, **options).findings())


def main() -> None:
    long_tasks.WORKERS, rows = 1, []
    with multiprocessing.Pool() as pool:
        for place, shape in enumerate(SHAPES):
            fair, harmed = (
                np.mean(pool.starmap(has_a_finding, [(place, harm, number) for number in range(tables)]))
                for harm, tables in ((False, FAIR_TABLES), (True, HARMED_TABLES))
            )
            name, told = shape.__name__.replace("_", " ").capitalize(), (shape.__doc__ or "").rstrip(".")
            rows.append(
                {
                    "Shape": name,
                    "The tables, and the harm": told,
                    "False alarms": f"{fair:.1%}",
                    "Found": f"{harmed:.0%}",
                }
            )
            print(rows[-1], flush=True)
    fill({"shapes": pd.DataFrame(rows)})


if __name__ == "__main__":
    main()

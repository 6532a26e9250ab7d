"""Made-up worlds that are built to fool an audit. In each, the like-for-like gap is the one that is planted."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from fairaudit.core.arrays import Bools, Floats
from fairaudit.engine.analysis import Analysis
from fairaudit.spec.question import Question

RARE = "30,000 rows and about 35 hires"
FOLLOWER = "x9"  # no word list knows any of these headings


@dataclass(frozen=True, eq=False)
class Trap:
    columns: dict[str, Any]
    protected: Bools
    chance: Floats  # of a favourable decision, were it fair
    options: dict[str, Any] = field(default_factory=dict)
    follows: Callable[[Bools], Any] | None = None  # makes a column from the decisions

    def audit(self, rng: Generator, gap: float = 0.0) -> Analysis:
        """Of fresh decisions, in which every protected person's chance is lower by `gap`."""
        favoured = rng.random(len(self.chance)) < gap + (1 - gap) * self.chance - gap * self.protected
        after = {} if self.follows is None else {FOLLOWER: self.follows(favoured)}
        table = pd.DataFrame(self.columns | after | {"s": self.protected, "y": favoured})
        return Analysis.from_question(table, Question("y", ("s",), ("True",), protected=("True",), **self.options))


def _confounded(rng: Generator, columns: dict[str, Any], pull: Floats, **options: Any) -> Trap:
    """Where `pull` is high, the class is common and favourable decisions are rare."""
    return Trap(columns, rng.random(len(pull)) < expit(pull), expit(-pull), options)


def _noise(rng: Generator, rows: int) -> dict[str, Any]:
    return {"n1": rng.normal(50, 10, rows).round(1), "n2": rng.choice(list("abcd"), rows)}


def repeat_applicants(rng: Generator, **options: Any) -> Trap:
    person = np.repeat(np.arange(400), rng.integers(1, 13, 400))
    protected, talent, skill = rng.random(400) < 0.4, rng.normal(0, 1.5, 400), rng.normal(size=400)
    columns = {"k": rng.permutation(9_000)[person], "x1": (skill - 0.4 * protected).round(1)[person]}
    columns["x2"] = rng.choice(list("abc"), len(person))
    return Trap(columns, protected[person], expit(talent[person] + 0.6 * columns["x1"]), options)


def few_large_clusters(rng: Generator) -> Trap:
    """Forty teams of very different sizes, each mostly of one class, and each with a luck of its own."""
    team = rng.choice(40, 3_000, p=rng.dirichlet(np.full(40, 1.5)))
    protected = rng.random(3_000) < rng.choice([0.15, 0.85], 40)[team]
    options = {"cluster": "k", "context": ("n1", "n2")}
    return Trap({"k": team} | _noise(rng, 3_000), protected, expit(rng.normal(0, 0.7, 40)[team]), options)


def own_incomes(rng: Generator, named: bool) -> Trap:
    """Each customer's income is lawful, is lower in the class, and comes again with each of their applications."""
    person, protected = np.repeat(np.arange(400), rng.integers(2, 6, 400)), rng.random(400) < 0.45
    income = rng.normal(40_000 - 6_000 * protected, 8_000).round()
    columns = {
        "k": np.char.add("c", person.astype(str)),
        "x1": income[person],
        "x2": rng.choice(list("abc"), len(person)),
    }
    chance = expit((income - 38_000) / 6_000 + rng.normal(0, 0.5, 400))[person]
    return Trap(columns, protected[person], chance, {"id_column": "k"} if named else {})


def harsh_panels(rng: Generator) -> Trap:
    panel = rng.integers(30, size=2_000)
    return _confounded(rng, {"k": panel} | _noise(rng, 2_000), rng.normal(0, 1, 30)[panel], cluster="k")


def heavy_weights(rng: Generator) -> Trap:
    columns = _noise(rng, 2_000) | {"w": rng.lognormal(0, 1.5, 2_000)}
    return _confounded(rng, columns, (columns["n1"] - 50) / 15, weight="w")


def unequal_sampling(rng: Generator) -> Trap:
    """The protected were oversampled where an unrecorded factor makes refusal likely. Weights undo that."""
    protected, hard = rng.random((2, 9_000)) < 0.5
    sampled = np.where(protected == hard, 0.45, 0.08) * rng.uniform(0.5, 1.5, 9_000)
    kept = rng.random(9_000) < sampled
    columns = _noise(rng, int(kept.sum())) | {"w": 1 / sampled[kept]}
    return Trap(columns, protected[kept], expit(1 - 2 * hard[kept] + (columns["n1"] - 50) / 15), {"weight": "w"})


def offices(rng: Generator, count: int, rows: int, spread: float = 1.0) -> Trap:
    office = rng.integers(count, size=rows)
    columns = {"x1": 100 + rng.permutation(900)[office]} | _noise(rng, rows)
    return _confounded(rng, columns, rng.normal(0, spread, count)[office])


def offices_in_regions(rng: Generator) -> Trap:
    """Neighbouring numbers are alike, so the column passes for an amount."""
    office = rng.integers(150, size=3_000)
    pull = rng.normal(0, 0.9, 15)[office // 10] + rng.normal(0, 0.9, 150)[office]
    return _confounded(rng, {"x1": 100 + office} | _noise(rng, 3_000), pull)


def three_together(rng: Generator, rows: int, more: int = 0) -> Trap:
    bits = rng.integers(2, size=(3 + more, rows))
    columns = {f"x{place}": bit for place, bit in enumerate(bits)} | _noise(rng, rows)
    return _confounded(rng, columns, 1.6 * (bits[:3].sum(axis=0) % 2 - 0.5))


def two_together(rng: Generator) -> Trap:
    job, degree = rng.choice(list("abc"), (2, 150))
    return _confounded(rng, {"x1": job, "x2": degree} | _noise(rng, 150), np.where(job == degree, -1.3, 0.7))


def two_numbers_together(rng: Generator) -> Trap:
    first, second = rng.uniform(-1, 1, (2, 300)).round(2)
    return _confounded(rng, {"x1": first, "x2": second} | _noise(rng, 300), 2.5 * first * second)


def rare_hires(rng: Generator) -> Trap:
    protected = rng.random(30_000) < 0.3
    score = (rng.normal(size=30_000) - 0.8 * protected).round(2)
    return Trap({"x1": score}, protected, expit(1.2 * score - 7.3))


def followed(rng: Generator, follows: Callable[[Bools], Any], rows: int = 2_000) -> Trap:
    protected = rng.random(rows) < 0.4
    score = rng.normal(size=rows).round(1)
    return Trap({"x1": score} | _noise(rng, rows), protected, expit(0.8 * score), follows=follows)


def copied(rng: Generator, share: float, rows: int = 2_000) -> Trap:
    return followed(rng, lambda y: np.where(y == (rng.random(rows) < share), "p", "q"), rows)


FAIR: dict[str, Callable[[Generator], Trap]] = {
    "400 people apply up to 12 times, ID named": lambda rng: repeat_applicants(rng, id_column="k"),
    "The same, ID not named": repeat_applicants,
    "40 unequal clusters, named but not in the context": few_large_clusters,
    "Unequal sampling, with weights": unequal_sampling,
    "100 offices as numbers, 4,000 rows": lambda rng: offices(rng, 100, 4_000),
    "25 offices as numbers, 500 rows": lambda rng: offices(rng, 25, 500),
    "25 offices that differ little, 500 rows": lambda rng: offices(rng, 25, 500, 0.5),
    "150 offices numbered by region, 3,000 rows": offices_in_regions,
    "Three yes/no variables together, 1,500 rows": lambda rng: three_together(rng, 1_500),
    "The same among ten, 600 rows": lambda rng: three_together(rng, 600, 7),
    "Two categories together, 150 rows": two_together,
    "Two numbers together, 300 rows": two_numbers_together,
    RARE: rare_hires,
    "400 customers with their own incomes, ID named": lambda rng: own_incomes(rng, True),
    "The same customers, ID not named": lambda rng: own_incomes(rng, False),
    "30 panels, some harsh, named as clusters": harsh_panels,
    "A few very large weights, 2,000 rows": heavy_weights,
}
FOLLOWED: dict[str, Callable[[Generator], Trap]] = {
    "Equals the decision in 96% of rows": lambda rng: copied(rng, 0.96),
    "In 90% of 300 rows": lambda rng: copied(rng, 0.9, 300),
    "In 80% of rows": lambda rng: copied(rng, 0.8),
    "A rating given afterwards": lambda rng: followed(rng, lambda y: (2.5 * y + rng.normal(size=len(y))).round(1)),
    "Filled in for half of the favoured": lambda rng: followed(
        rng, lambda y: np.where(y & (rng.random(len(y)) < 0.5), rng.integers(30, 90, len(y)), np.nan)
    ),
    "No such column": lambda rng: followed(rng, lambda y: rng.choice(["p", "q"], len(y))),
}

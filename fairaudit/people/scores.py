"""D, D̄ and δ for every protected person, beside what chance alone would give."""

from dataclasses import dataclass

import numpy as np

from fairaudit.arrays import Bools, Floats, Ints
from fairaudit.parity.baseline import Baseline
from fairaudit.people.cem import Matching, match
from fairaudit.people.neighbours import nearest
from fairaudit.study.prepare import Study
from fairaudit.study.question import Settings

WORSE = {"D": -1, "D_bar": 1, "delta": 1, "Delta": 1}  # the sign of each score for someone treated worse
MARKED = 0.5  # how far to the worse side a score must be, to be counted
EDGES = np.linspace(-1.025, 1.025, 42)


@dataclass(frozen=True)
class Chance:
    """A figure, and its mean and central 95% over outcomes redrawn with the sensitive columns playing no part."""

    observed: float
    expected: float
    low: float
    high: float

    @staticmethod
    def of(figures: Floats) -> "Chance":
        """From the observed figure followed by the redrawn ones."""
        mean, spread = float(figures[1:].mean()), 1.96 * float(figures[1:].std(ddof=1))
        return Chance(float(figures[0]), mean, mean - spread, mean + spread)


@dataclass(frozen=True, eq=False)
class Score:
    values: Floats  # one per protected person, in the study's order
    counts: Ints  # between EDGES
    expected_counts: Floats
    mean: Chance
    marked: Chance  # how many people are at least MARKED to the worse side


@dataclass(frozen=True, eq=False)
class People:
    people: Ints  # the protected people's places in the study
    scores: dict[str, Score]
    raw_gap: float
    parts: dict[str, float]  # these and mean D add up to the raw gap
    redraws: int
    orders: Ints | None  # the sampled orders, or None for the exact average
    order_error: float  # the largest standard error that sampling orders leaves in a D
    approximate: float  # the share of people whose neighbours may not be the very nearest


def score_sets(study: Study, outcomes: Bools, settings: Settings) -> tuple[dict[str, Floats], Matching, float]:
    """Each score, for protected people by sets of outcomes."""
    matching = match(study.bins(), study.protected, outcomes, settings.orders, settings.seed)
    around = nearest(study.context, study.protected, outcomes, settings.neighbours)
    scores = {
        "D": outcomes[study.protected] - matching.reference,
        "D_bar": matching.reference - matching.protected,
        "delta": around.reference - around.protected,
    }
    for values in scores.values():  # equal scores must tie, whatever order their terms were added in
        np.round(values, 12, out=values)
    return scores, matching, around.approximate


def marked(name: str, values: Floats) -> Bools:
    return WORSE[name] * values >= MARKED - 1e-6


def _summarise(name: str, sets: Floats) -> Score:
    counts = np.array([np.histogram(values[np.isfinite(values)], EDGES)[0] for values in sets.T])
    return Score(
        values=sets[:, 0] + 0.0,
        counts=counts[0],
        expected_counts=counts[1:].mean(axis=0),
        mean=Chance.of(sets.mean(axis=0)),
        marked=Chance.of(marked(name, sets).sum(axis=0).astype(float)),
    )


def score_people(baseline: Baseline, settings: Settings) -> People:
    study = baseline.study
    redraws = int(np.clip(2e6 // len(study), 7, 199))  # counts in a large table hardly vary
    rng = np.random.default_rng(settings.seed)
    outcomes = np.array([study.y, *(rng.random(len(study)) < baseline.p for _ in range(redraws))]).T
    sets, matching, approximate = score_sets(study, outcomes, settings)
    sets["Delta"] = np.where(outcomes[study.protected], -sets["delta"], sets["delta"])
    return People(
        people=np.flatnonzero(study.protected),
        scores={name: _summarise(name, values) for name, values in sets.items()},
        raw_gap=float(study.y[study.protected].mean() - study.y[~study.protected].mean()),
        parts={variable.name: float(part) for variable, part in zip(study.context, matching.parts, strict=True)},
        redraws=redraws,
        orders=matching.orders,
        order_error=0.0 if matching.error is None else float(matching.error.max()),
        approximate=approximate,
    )

"""Regenerate the tables on repairs in docs/validation.md: python benchmarks/validate_repair.py

Each repair is made of two thirds of a table. A model learns from it, and judges the other third.
"""

import multiprocessing
import os
import warnings
from collections.abc import Callable, Iterator
from typing import Any

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # one process per core instead

import numpy as np
import pandas as pd
from aif360.sklearn.preprocessing import Reweighing
from fairlearn.preprocessing import CorrelationRemover
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from validation.biased_labels import HARMED, WORLDS, World
from validation.document import fill

from fairaudit import Audit
from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Floats

DRAWS, FAIR_DRAWS, FAIR_ROWS = {"Adult": 3, "COMPAS": 12}, 100, 3_000  # the smaller table varies more
LEARNERS: dict[str, Callable[[], Any]] = {
    "logistic": lambda: LogisticRegression(tol=1e-3),
    "trees": lambda: HistGradientBoostingClassifier(max_iter=40, learning_rate=0.15, max_leaf_nodes=15, random_state=0),
}
FAIR, RECORDED, OURS = "fair", "recorded", "FairAudit"


def audit_of(table: pd.DataFrame, labels: Bools, world: World) -> Audit:
    """On the defaults: it is told the traits and nothing else."""
    return Audit(table.assign(decision=np.where(labels, "yes", "no")), "decision", "yes", world.traits)


def massaged(inputs: Floats, labels: Bools, harmed: Bools) -> Bools:
    """Kamiran and Calders': swap as many labels nearest the boundary as make the two rates equal."""
    merit, labels = LEARNERS["logistic"]().fit(inputs, labels).decision_function(inputs), labels.copy()
    swaps = round((labels[~harmed].mean() - labels[harmed].mean()) * harmed.mean() * (~harmed).sum())
    up, down = np.flatnonzero(harmed & ~labels), np.flatnonzero(~harmed & labels)
    labels[up[np.argsort(-merit[up])[: max(swaps, 0)]]], labels[down[np.argsort(merit[down])[: max(swaps, 0)]]] = (
        True,
        False,
    )
    return labels


def judged(
    world: World, table: pd.DataFrame, fair: Bools, recorded: Bools, train: Bools
) -> Iterator[tuple[str, str, Bools]]:
    """Whom each learner passes after each repair. Where there are stand-ins, no model sees a trait."""
    marks = np.column_stack([table[trait] == HARMED[trait] for trait in world.traits])
    inputs = StandardScaler().fit_transform(pd.get_dummies(table.drop(columns=list(world.traits) * world.stand_in)))
    audit, harmed, y = audit_of(table[train], recorded[train], world), marks.any(axis=1)[train], recorded[train]
    beside = np.column_stack([marks, inputs])
    removed = CorrelationRemover(sensitive_feature_ids=list(range(marks.shape[1]))).fit(beside[train]).transform(beside)
    indexed = pd.DataFrame(inputs[train], index=pd.Index(harmed, name="harmed"))
    tables = {
        FAIR: (inputs, fair[train], None),
        RECORDED: (inputs, y, None),
        OURS: (inputs, (audit.repair().table["decision"] == "yes").to_numpy(), None),
        "FairAudit's weights": (inputs, y, audit.repair("reweigh").table["fairness weight"].to_numpy()),
        "AIF360's reweighing": (inputs, y, Reweighing("harmed").fit_transform(indexed, pd.Series(y, indexed.index))[1]),
        "Correlation remover": (removed, y, None),
        "Massaging": (inputs, massaged(inputs[train], y, harmed), None),
    }
    for learner, made in LEARNERS.items():
        for name, (x, labels, weights) in tables.items():
            yield learner, name, made().fit(x[train], labels, sample_weight=weights).predict(x[~train])
        reduction = ExponentiatedGradient(made(), DemographicParity(), max_iter=8)
        reduction.fit(inputs[train], y, sensitive_features=harmed)
        yield learner, "Exponentiated gradient", reduction.predict(inputs[~train], random_state=0).astype(bool)


def trial(name: str, draw: int) -> list[dict[str, Any]]:
    world, rng = WORLDS[name], np.random.default_rng([2026, 21, list(WORLDS).index(name), draw])
    table = world.table(rng)
    train = rng.random(len(table)) < 2 / 3
    harmed = np.any([table[trait] == HARMED[trait] for trait in world.traits], axis=0)[~train]
    with warnings.catch_warnings(action="ignore"):
        passes = {
            (learner, repair): one for learner, repair, one in judged(world, table, *world.labels(table, rng), train)
        }
    return [
        {
            "world": name,
            "learner": learner,
            "repair": repair,
            "protected": one[harmed].mean(),
            "reference": one[~harmed].mean(),
        }
        | {"differs": np.mean(one != passes[learner, FAIR])}
        for (learner, repair), one in passes.items()
    ]


def fair_trial(draw: int) -> bool:
    """Whether the repair changes anything in a table of fair decisions."""
    rng = np.random.default_rng([2026, 22, draw])
    world = World(*(("Adult", ("sex", "race")) if draw % 2 else ("COMPAS", ("race",))), "none", draw % 4 < 2)
    table = world.table(rng)
    some = rng.permutation(len(table))[:FAIR_ROWS]
    return bool(audit_of(table.iloc[some], world.labels(table, rng)[0][some], world).repair().changed)


def undone(means: pd.DataFrame) -> pd.DataFrame:
    def line(rates: pd.DataFrame) -> dict[str, str]:
        fair, recorded, ours = (rates.loc[name] for name in (FAIR, RECORDED, OURS))
        share = (ours["protected"] - recorded["protected"]) / (fair["protected"] - recorded["protected"])
        return {
            "Protected passed: fair, recorded, repaired": ", ".join(
                f"{one['protected']:.1%}" for one in (fair, recorded, ours)
            ),
            "Harm undone": f"{share:.0%}",
            "Reference, against fair (points)": f"{100 * (ours['reference'] - fair['reference']):+.1f}",
        }

    return pd.DataFrame(
        {"World": name, "Model": learner} | line(means.loc[name, learner]) for name in WORLDS for learner in LEARNERS
    )


def beside_peers(means: pd.DataFrame) -> pd.DataFrame:
    """Over all worlds and both learners."""
    wide = {name: means[name].unstack("repair") for name in means}
    off = (
        sum(wide[side].sub(wide[side][FAIR], axis=0).abs() for side in ("protected", "reference")).drop(columns=FAIR)
        / 2
    )
    differs = wide["differs"].drop(columns=FAIR)
    closest = differs.drop(columns="FairAudit's weights").idxmin(axis=1).value_counts()
    return pd.DataFrame(
        {
            "Trained on": name,
            "Decisions unlike the fair model's": f"{differs[name].mean():.1%}",
            "Pass rates off by (points)": f"{100 * off[name].mean():.1f}",
            f"Closest, of {len(differs)}": closest.get(name, 0) if name != "FairAudit's weights" else "–",
        }
        for name in differs.mean().sort_values().index
    )


def main() -> None:
    long_tasks.WORKERS = 1
    with multiprocessing.Pool() as pool:
        records = pool.starmap(trial, [(name, draw) for name in WORLDS for draw in range(DRAWS[name.split()[0]])], 1)
        changed = pool.map(fair_trial, range(FAIR_DRAWS), 5)
    means = pd.DataFrame(record for some in records for record in some).groupby(["world", "learner", "repair"]).mean()
    fair = pd.DataFrame([{"Fair tables left unchanged": f"{FAIR_DRAWS - sum(changed)} of {FAIR_DRAWS}"}])
    fill({"repair-undone": undone(means), "repair-peers": beside_peers(means), "repair-fair": fair})


if __name__ == "__main__":
    main()

"""Regenerate the tables on pay in docs/validation.md: python benchmarks/validate_pay.py

The county's payroll and the professors are read from the folder named by FAIRAUDIT_DATA (see docs/development.md).
"""

import multiprocessing
import os
from functools import cache
from typing import Any

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # one process per core instead

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from validation.document import fill
from validation.worlds import DATA

from fairaudit.core import long_tasks
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments.samples import ADULT
from fairaudit.spec.question import BetterDirection, Question

_ADULT = ["age", "workclass", "education-num", "occupation", "hours-per-week", "race"]
SOURCES = {  # the file, its column of sex, the women, and the context
    "County": (DATA / "county_payroll.csv", "Gender", "F", ["Department", "Grade"]),
    "Adult": (ADULT.path, "sex", "Female", _ADULT),
    "Professors": (DATA / "professors.csv", "sex", "Female", ["rank", "discipline", "yrs.since.phd", "yrs.service"]),
}
DRAWS = {200: 100, 397: 100, 1_000: 100, 10_000: 50}
DESIGNS = [(name, size) for name in ("County", "Adult") for size in (200, 1_000, 10_000)] + [("Professors", 397)]
GAP, CUT, CUT_DRAWS = -0.05, -0.08, 20
VICTIMS = [("POL", 10_000), ("DOT", 10_000), ("POL", 2_000)]


@cache
def world(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Real people, and the logarithm of their fair pay: by boosted trees that never see their sex."""
    path, sex, women, context = SOURCES[name]
    table = pd.read_csv(path)
    pay = {"County": "Base_Salary", "Professors": "salary"}.get(name)
    target = np.log(table[pay]) if pay else 10.3 + 1.2 * (table["income"] == ">50K")
    inputs = pd.get_dummies(table[context], dummy_na=True)
    trees = GradientBoostingRegressor(n_estimators=150, max_depth=4, max_features=0.3, random_state=0)
    # Trees remember those whom they learn from, and pay goes with sex. So where there are enough, others are drawn.
    taught, drawn = (slice(0, None, 2), slice(1, None, 2)) if len(table) > 20_000 else (slice(None), slice(None))
    fair = trees.fit(inputs[taught], target[taught]).predict(inputs[drawn])
    return table[context].assign(woman=table[sex] == women)[drawn], fair


def draw(name: str, size: int, seed: list[int]) -> pd.DataFrame:
    """The noise is skewed. It is three times as wide at the top as at the bottom, and a quarter wider for men."""
    (people, fair), rng = world(name), np.random.default_rng(seed)
    rows = rng.choice(len(people), size, replace=False)
    table, fair = people.iloc[rows].reset_index(drop=True), fair[rows]
    spread = (0.06 + 0.12 * pd.Series(fair).rank(pct=True)) * np.where(table["woman"], 1, 1.25)
    return table.assign(pay=np.exp(fair + spread * (rng.gamma(3, size=size) - 3) / np.sqrt(3)).round(2))


def audit(name: str, table: pd.DataFrame, earlier: Analysis | None = None) -> Analysis:
    question = Question(
        "pay", ("woman",), better=BetterDirection.HIGHER, protected=("True",), context=tuple(SOURCES[name][3])
    )
    return Analysis.from_question(table, question, earlier=earlier)


def fair_trial(name: str, size: int, number: int) -> dict[str, Any]:
    table = draw(name, size, [size, number, 2])
    fair = audit(name, table)
    planted = audit(name, table.assign(pay=table["pay"] * (1 + GAP * table["woman"])), fair).gap()
    return {
        "Context": name,
        "People": size,
        "Holds 0": fair.gap().low <= 0 <= fair.gap().high,
        "Holds −5%": planted.low <= GAP <= planted.high,
        "A false group": bool(fair.flagged_groups()),
    }


def cut_trial(department: str, size: int, number: int) -> dict[str, Any]:
    table = draw("County", size, [size, number, 1])
    victims = table["woman"] & (table["Department"] == department)
    groups = audit("County", table.assign(pay=table["pay"] * (1 + CUT * victims))).flagged_groups()
    return {
        "Department": department,
        "People": size,
        "Women in it": victims.sum(),
        "Named exactly": any(set(group.members) == set(table.index[victims]) for group in groups),
        "Any group": bool(groups),
    }


def summary(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    def line(part: pd.DataFrame) -> pd.Series:
        cells = {n: f"{c.mean():.1%}" if c.dtype == bool else f"{c.mean():,.0f}" for n, c in part.items()}
        return pd.Series({"Draws": len(part)} | cells)

    trials = trials.assign(People=trials["People"].map("{:,}".format))
    lines = trials.groupby(by, sort=False).apply(line).reset_index()
    return pd.concat([lines, line(trials.drop(columns=by)).to_frame().T]).fillna("all")


def main() -> None:
    long_tasks.WORKERS = 1
    with multiprocessing.Pool() as pool:
        fair = pool.starmap(fair_trial, [(*one, number) for one in DESIGNS for number in range(DRAWS[one[1]])], 5)
        cut = pool.starmap(cut_trial, [(*one, number) for one in VICTIMS for number in range(CUT_DRAWS)], 5)
    tables = {
        "pay": summary(pd.DataFrame(fair), ["Context", "People"]),
        "pay-cut": summary(pd.DataFrame(cut), ["Department", "People"])[:-1],
    }
    fill(tables)


if __name__ == "__main__":
    main()

"""The tables that are timed. Larger ones are Adult resampled, with a tenth of the cells redrawn."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from validation.worlds import DATA

from fairaudit.experiments.employer import simulate_applicants, with_hiring_decisions
from fairaudit.experiments.samples import ADULT, PROCESS
from fairaudit.spec.question import BetterDirection, Question
from timing import register

CACHE = Path(__file__).resolve().parent.parent / ".cache"
_AT_THE_START = ("Applied on", "Department", "Experience", "Test score", "Work sample")
QUESTIONS: dict[str, Question] = {
    "adult": ADULT.question,
    "white or not": ADULT.question,
    "process": PROCESS.question,
    "one step": replace(PROCESS.question, stages={}, stage_column=None, context=_AT_THE_START),
    "county": Question("Base_Salary", ("Gender",), better=BetterDirection.HIGHER, protected=("F",)),
}


def table_file(kind: str, rows: int) -> Path:
    """A file, written once. No `rows` means Adult's own."""
    if kind == "county":
        return DATA / "county_payroll.csv"
    if kind in ("process", "one step"):
        return PROCESS.path
    CACHE.mkdir(exist_ok=True)
    if kind.startswith("register."):
        if not (path := CACHE / f"{rows}-{kind}").exists():
            register.write_register(path, rows)
        return path
    if kind.endswith(" units"):
        if not (path := CACHE / f"{rows}-{kind}.csv").exists():
            table, log_odds = simulate_applicants(rows, int(kind.split()[0]), rng := np.random.default_rng(0))
            with_hiring_decisions(table, expit(log_odds) - 0.05 * (table["Disability"] == "Yes"), rng).to_csv(
                path, index=False
            )
        return path
    path = CACHE / f"{kind.replace(' ', '-')}-{rows}.csv"
    if not path.exists():
        adult, rng = pd.read_csv(ADULT.path), np.random.default_rng(0)
        table = adult.iloc[rng.integers(len(adult), size=rows)].reset_index(drop=True) if rows else adult
        for name in adult.columns if rows else ():
            redrawn = rng.random(rows) < 0.1
            table.loc[redrawn, name] = rng.choice(adult[name].to_numpy(), redrawn.sum())
        if kind == "white or not":
            table["race"] = table["race"].where(table["race"] == "White", "Not white")
        table.to_csv(path, index=False)
    return path

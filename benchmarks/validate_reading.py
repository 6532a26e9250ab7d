"""Regenerate the tables on messy files in docs/validation.md: python benchmarks/validate_reading.py"""

import multiprocessing
import os
from typing import Any

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # one process per core instead

import numpy as np
import pandas as pd
from scipy.special import expit
from validation.document import fill
from validation.rewritings import OF_AMOUNTS, OF_DECISIONS, Case
from validation.worlds import DATA

from fairaudit import Audit, InputError, read_table
from fairaudit.core import long_tasks
from fairaudit.experiments.employer import simulate_applicants, with_hiring_decisions
from fairaudit.experiments.payroll import simulate_payroll
from fairaudit.methods.gap.results import Gap

REWRITINGS, MOST_ROWS = 504, 1_000


def asked(outcome: str, favourable: str | None, sensitive: str, protected: str, context: str | None) -> dict[str, Any]:
    question = {
        "outcome": outcome,
        "sensitive": sensitive,
        "protected": protected,
        "context": context and context.split(","),
    }
    return question | ({"favourable": favourable} if favourable else {"better": "higher"})


REAL = {
    "berkeley_counts": asked("Admit", "Admitted", "Gender", "Female", "Dept"),
    "resumes": asked("call", "yes", "ethnicity", "afam", "gender,quality,city,experience"),
    "compas": asked("score_text", "Low", "race", "African-American", "sex,age,priors_count,c_charge_degree"),
    "professors": asked("salary", None, "sex", "Female", "rank,discipline,yrs.service"),
    "county_payroll": asked("Base_Salary", None, "Gender", "F", "Grade"),
    "harris_bank": asked("Bsal", None, "Sex", "Female", "Senior,Age,Educ,Exper"),
}
AS_THEY_ARE = {name: question | {"context": None} for name, question in REAL.items()} | {
    "compas": REAL["compas"] | {"reference": "Caucasian"},
    "ricci": {"outcome": "Combine", "cutoff": 70, "sensitive": "Race", "reference": "W"},
    "refugee_appeals": {"outcome": "decision", "favourable": "yes", "sensitive": "judge"},
    "hmda_one_lender": {},
    "westvaco": {"outcome": "laid_off", "favourable": "no", "sensitive": "age"},
}


def clean_case(number: int, rng: np.random.Generator, of_amount: bool) -> Case:
    names = [name for name, question in REAL.items() if ("better" in question) == of_amount]
    if number % 4 < 3:
        table, question = pd.read_csv(DATA / f"{names[number % 4]}.csv"), REAL[names[number % 4]]
        table = table.loc[table.index.repeat(table.get("Freq", 1))].replace({"Medium": "High"})
        table = table[table["race"].isin(["African-American", "Caucasian"])] if "race" in table else table
    elif of_amount:
        table, question = (
            simulate_payroll(800, seed=number).query("FTE == 1"),
            asked("Salary", None, "Sex", "Female", "Grade,Department"),
        )
    else:
        table, log_odds = simulate_applicants(800, 4, rng)
        table = with_hiring_decisions(table, expit(log_odds) - rng.choice([0, 0.15]) * (table["Sex"] == "Female"), rng)
        question = asked("Hired", "Yes", "Sex", "Female", "Department,Degree,Years of experience")
    used = table[[question["outcome"], question["sensitive"], *question["context"]]]
    return Case(used.iloc[rng.permutation(len(used))[:MOST_ROWS]].reset_index(drop=True), question)


def gap_of(audit: Audit) -> Gap:
    return audit._analysis.gap()


def head_counts(gap: Gap) -> list[int]:
    """Return how many people each side has, and of a decision how many of them were favoured."""
    favoured = [gap.size * gap.rate, gap.reference_size * gap.reference_rate] if gap.measure.is_rate else []
    return [gap.size, gap.reference_size, *map(round, favoured)]


def trial(number: int) -> dict[str, Any]:
    kinds, rng = (
        [*((one, False) for one in OF_DECISIONS), *((one, True) for one in OF_AMOUNTS)],
        np.random.default_rng([20, number]),
    )
    rewriting, of_amount = kinds[number % len(kinds)]
    clean = clean_case(number // len(kinds), rng, of_amount)
    case = rewriting(clean, rng)
    question = clean.question if case.clean is None else case.question
    truth = gap_of(Audit(clean.table if case.clean is None else case.clean, **question))
    record = {"Rewriting": rewriting.__name__.replace("_", " ").capitalize(), "Tables": 1, "number": number}
    try:
        audit = Audit(case.table, **case.question)
    except InputError:
        return record | {"Refused": 1}
    off, questions = (
        abs(gap_of(audit).estimate - truth.estimate),
        [one for one in audit.concerns if one.is_about_data_error],
    )
    named = any(one.column == case.cause for one in questions)
    mended = (gap_of(Audit(case.table, **case.question | one.options)) for one in questions if one.options)
    return record | {
        "Right, unasked": not named and off <= truth.standard_error,
        "Asked": named,
        "Wrong, unasked": not named and not off <= truth.standard_error,
        "Wrong head count, unasked": not named and head_counts(gap_of(audit)) != head_counts(truth),
        "A mend misled": any(abs(gap.estimate - truth.estimate) > off + truth.standard_error / 10 for gap in mended),
    }


def questions_of(name: str) -> dict[str, Any]:
    concerns = Audit(read_table(DATA / f"{name}.csv"), **AS_THEY_ARE[name]).concerns
    return {"Table": name, "Questions": len(concerns), "About": ", ".join(one.column or "its rows" for one in concerns)}


def main() -> None:
    long_tasks.WORKERS = 1
    with multiprocessing.Pool() as pool:
        real, trials = pool.map(questions_of, AS_THEY_ARE), pd.DataFrame(pool.map(trial, range(REWRITINGS), 6))
    counts = trials.drop(columns="number").fillna(0).groupby("Rewriting", sort=False).sum().astype(int)
    counts.loc["All"] = counts.sum()
    faults = ["Wrong, unasked", "Wrong head count, unasked", "A mend misled"]
    print("Wrong or misled:", trials[trials[faults].any(axis=1)]["number"].tolist())
    fill({"rewritings": counts.reset_index(), "questions": pd.DataFrame(real)})


if __name__ == "__main__":
    main()

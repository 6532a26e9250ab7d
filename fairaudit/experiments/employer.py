"""A made-up employer with four traits and a dozen departments, in which harms can be planted."""

import numpy as np
import pandas as pd
from scipy.special import expit

from fairaudit.core.arrays import Floats
from fairaudit.spec.question import Question

TRAITS = ("Sex", "Race", "Age", "Disability")
QUESTION = Question(
    "Hired",
    TRAITS,
    ("Yes",),
    by="Department",
    bins={"Age": ("40",)},
    id_column="Applicant",
    accepted=("Years of experience", "Degree"),
)
DEPARTMENTS = (
    "Sales",
    "Engineering",
    "Support",
    "Warehouse",
    "Finance",
    "Marketing",
    "Legal",
    "Research",
    "Transport",
    "Facilities",
    "Purchasing",
    "Security",
)


def simulate_applicants(
    rows: int, units: int, rng: np.random.Generator, traits_correlate: bool = False
) -> tuple[pd.DataFrame, Floats]:
    """Return made-up applicants, and each one's fair log odds of being hired.

    Their traits correlate with their qualifications and, if `traits_correlate`, also with each other.
    """
    names = np.array(DEPARTMENTS if units <= len(DEPARTMENTS) else [f"Branch {n}" for n in range(units)])
    unit, age = rng.integers(units, size=rows), rng.integers(20, 66, rows)
    female = rng.random(rows) < rng.uniform(0.35, 0.65, units)[unit]
    race = rng.choice(["White", "Black", "Hispanic", "Asian"], rows, p=[0.58, 0.17, 0.15, 0.1])
    disabled = rng.random(rows) < (0.02 + 0.08 * female + 0.07 * (age >= 40) if traits_correlate else 0.1)
    race = np.where(traits_correlate & female & (rng.random(rows) < 0.25), "Black", race)
    experience = np.clip(rng.normal((age - 18) / 5 - female, 3), 0, None).round()
    degree = rng.random(rows) < np.where(np.isin(race, ["Black", "Hispanic"]), 0.35, 0.5)
    table = pd.DataFrame(
        {
            "Applicant": [f"A{number:05}" for number in range(1, rows + 1)],
            "Sex": np.where(female, "Female", "Male"),
            "Race": race,
            "Age": age,
            "Disability": np.where(disabled, "Yes", "No"),
            "Department": names[unit],
            "Years of experience": experience.astype(int),
            "Degree": np.where(degree, "Yes", "No"),
        }
    )
    return table, -0.9 + 0.3 * np.sqrt(experience) + 0.5 * degree + rng.normal(0, 0.3, units)[unit]


def with_hiring_decisions(table: pd.DataFrame, chance: Floats, rng: np.random.Generator) -> pd.DataFrame:
    """Return the table with a column “Hired”, drawn at random with each applicant's `chance`."""
    return table.assign(Hired=np.where(rng.random(len(table)) < chance, "Yes", "No"))


def employer_sample_table(seed: int = 1) -> pd.DataFrame:
    """Return the sample table of a made-up employer, with hiring gaps of 10 points for disabled people and 22 for women
    in Sales.
    """
    rng = np.random.default_rng(seed)
    table, log_odds = simulate_applicants(9_000, len(DEPARTMENTS), rng)
    in_sales = (table["Sex"] == "Female") & (table["Department"] == "Sales")
    return with_hiring_decisions(table, expit(log_odds) - 0.1 * (table["Disability"] == "Yes") - 0.22 * in_sales, rng)

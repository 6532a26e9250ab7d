"""A made-up payroll. Women are paid 8% less in Sales, are more often in low grades, and more often work part time."""

import numpy as np
import pandas as pd

from fairaudit.spec.question import BetterDirection, Question

QUESTION = Question(
    "Salary",
    ("Sex",),
    better=BetterDirection.HIGHER,
    per="FTE",
    protected=("Female",),
    context=("Department", "Grade", "Years of service"),
    id_column="Employee",
)
_PREMIUMS = {"Care": -0.06, "Engineering": 0.08, "Finance": 0.04, "Operations": 0.0, "Sales": 0.02}


def simulate_payroll(people: int = 1_500, seed: int = 3, pay_cut: float = 0.08) -> pd.DataFrame:
    """Return a made-up firm's payroll, in which the pay of women in Sales is lower by the share `pay_cut`."""
    rng = np.random.default_rng(seed)
    department = rng.choice(list(_PREMIUMS), people)
    woman = rng.random(people) < np.select([department == "Care", department == "Engineering"], [0.7, 0.3], 0.5)
    years = np.minimum(rng.gamma(2, 4, people), 35).astype(int)
    grade = np.clip(np.round(2.2 + years / 8 - 0.35 * woman + rng.normal(0, 1.1, people)), 1, 7).astype(int)
    share = np.where(rng.random(people) < 0.08 + 0.2 * woman, rng.choice([0.5, 0.6, 0.8], people), 1.0)
    level = 0.15 * grade + 0.03 * np.sqrt(years) + pd.Series(department).map(_PREMIUMS).to_numpy()
    salary = 24_000 * np.exp(level + rng.normal(0, 0.04 + 0.006 * grade)) * share
    salary *= 1 - pay_cut * (woman & (department == "Sales"))
    bonus = (rng.random(people) < 0.1 + 0.1 * grade) * salary * rng.gamma(4, 0.015, people)
    return pd.DataFrame(
        {
            "Employee": [f"E{number:04}" for number in range(1, people + 1)],
            "Sex": np.where(woman, "Female", "Male"),
            "Department": department,
            "Grade": [f"G{number}" for number in grade],
            "Years of service": years,
            "FTE": share,
            "Salary": salary.round(-1).astype(int),
            "Bonus": bonus.round(-1).astype(int),
        }
    )

"""Seeded employers, each with one harm in another place."""

import numpy as np
import pandas as pd

HARMS = {  # whom it hits, and by how many points
    "women": ("Sex == 'Female'", 0.15),
    "men": ("Sex == 'Male'", 0.15),
    "unit": ("Sex == 'Female' and Department == 'Sales'", 0.3),
    "men in a unit": ("Sex == 'Male' and Department == 'Legal'", 0.3),
    "ages": ("40 <= Age < 50", 0.25),
    "small class": ("Disability == 'Yes'", 1),
    "period": ("Sex == 'Male' and Year == 2025", 0.3),
    "stage": ("Sex == 'Female'", 0.25),
    "doubtful": ("Sex == 'Male'", 0.3),
    "spellings": ("Sex == 'Female'", 0.25),
    "pay": ("Sex == 'Female' and Department == 'Sales'", 0.1),
    "nobody": ("Sex == ''", 0),
}


def employer(kind, seed=0, rows=1_800):
    """The table, the options of its audit, and who was harmed. Sex goes with department and degree, which decide."""
    rng = np.random.default_rng([seed, list(HARMS).index(kind)])
    unit = rng.integers(3, size=rows)
    female = rng.random(rows) < rng.permutation([0.3, 0.5, 0.7])[unit]
    degree = rng.random(rows) < 0.55 - 0.15 * female
    table = pd.DataFrame(
        {
            "Sex": np.where(female, "Female", "Male"),
            "Department": np.array(["Sales", "Legal", "Finance"])[unit],
            "Degree": np.where(degree, "Yes", "No"),
        }
    )
    options = {"outcome": "Hired", "favourable": "Yes", "context": ["Department", "Degree"]}
    if kind == "ages":
        table["Age"] = rng.integers(20, 66, rows)
    if kind == "small class":
        table["Disability"] = np.where(rng.permutation(rows) < 14, "Yes", "No")
    if kind == "period":
        table["Year"] = rng.choice([2023, 2024, 2025], rows)
        options["period"] = "Year"
    if kind in ("men", "nobody"):
        table["Race"] = rng.choice(["White", "Black", "Asian"], rows, p=[0.6, 0.25, 0.15])
    chance, (who, points) = rng.uniform(0.35, 0.6, 3)[unit] + 0.25 * degree, HARMS[kind]
    harmed = table.eval(who).to_numpy()
    if kind == "pay":
        table["Salary"] = np.round(40_000 * np.exp(rng.normal(chance, 0.1)) * (1 - points * harmed))
        return table, {"outcome": "Salary", "context": options["context"]}, harmed
    if kind == "doubtful":  # the harm goes through a rating, which all but decides
        good = rng.random(rows) < chance - points * harmed
        table["Rating"], chance, points = np.where(good, "High", "Low"), np.where(good, 0.8, 0.15), 0
        options |= {"context": [*options["context"], "Rating"], "doubtful": ["Rating"]}
    passed = rng.random(rows) < chance - points * harmed
    if kind == "stage":
        table["Stage"] = np.where(passed, np.where(rng.random(rows) < 0.6, "Hired", "Interviewed"), "Applied")
        stages = {"outcome": "Stage", "stages": ["Applied", "Interviewed", "Hired"]}
        return table, stages | {"context": options["context"]}, harmed
    if kind == "spellings":
        table["Sex"] = table["Sex"].mask(female & ~passed & (rng.random(rows) < 0.4), "Fe_male")
    return table.assign(Hired=np.where(passed, "Yes", "No")), options, harmed


def firm(lawyers_salary=70_000):
    """400 people. Women in Sales get less; three are of a third sex; and Legal has one woman and one man."""
    rng = np.random.default_rng(33)
    table = pd.DataFrame({"Staff ID": [f"E{row:03}" for row in range(400)], "Sex": rng.choice(["Female", "Male"], 400)})
    table["Job"], table["Points"] = rng.choice(["Sales", "Works", "Office"], 400), rng.integers(100, 500, 400)
    is_woman = table["Sex"] == "Female"
    table["Service"] = rng.integers(0, 20, 400) + 2 * ~is_woman
    table["Hours"] = np.where(rng.random(400) < 0.1 + 0.3 * is_woman, rng.choice([19, 28.5], 400), 38)
    full = (30_000 + 12_000 * (table["Points"] >= 300) + 300 * table["Service"]) * rng.lognormal(0, 0.04, 400)
    full *= 1 - 0.09 * (is_woman & (table["Job"] == "Sales"))
    table["Salary"] = (full * table["Hours"] / 38).round()
    table["Bonus"] = (table["Salary"] * rng.uniform(0.01, 0.08, 400) * (rng.random(400) < 0.7)).round()
    table.loc[[2, 3, 4], "Sex"] = "Non-binary"
    table.loc[:1, ["Job", "Points", "Hours", "Bonus"]] = ["Legal", 450, 38, 0]
    table.loc[:1, "Sex"], table.loc[:1, "Salary"] = ["Female", "Male"], [lawyers_salary, 80_000]
    return table

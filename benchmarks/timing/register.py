"""A made-up national register: one lender's 99 columns, resampled, with amounts and places as varied as a country's.

Only Black applicants are treated worse. Half of the lenders are stricter, and have more Asian applicants.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from scipy.special import expit
from validation.worlds import DATA

_RACES = {
    "White": 0.66,
    "Race Not Available": 0.15,
    "Black or African American": 0.09,
    "Asian": 0.06,
    "Joint": 0.025,
    "American Indian or Alaska Native": 0.01,
    "Native Hawaiian or Other Pacific Islander": 0.005,
}
_WHITE, _BLACK, _ASIAN = 0, 2, 3
_AMOUNTS = {  # the median, and the step in which it is published
    "income": (100, 1),
    "loan_amount": (250_000, 10_000),
    "property_value": (400_000, 10_000),
    "loan_to_value_ratio": (70, 0.01),
    "interest_rate": (6.5, 0.001),
    "total_loan_costs": (5_000, 0.1),
    "origination_charges": (1_500, 0.1),
    "tract_population": (4_000, 1),
    "tract_minority_population_percent": (25, 0.01),
}
_CODES = {"lei": 5_500, "census_tract": 80_000, "county_code": 3_000, "state_code": 52}
_BLOCK = 250_000


def _block(lender: pd.DataFrame, rows: int, rng: np.random.Generator) -> pa.Table:
    drawn, cells = rng.integers(len(lender), size=rows), {}
    for name, column in lender.items():
        cells[name] = pa.array(column).take(np.where(rng.random(rows) < 0.1, rng.permutation(drawn), drawn))
    logs = {name: rng.normal(0, 0.5, rows) for name in _AMOUNTS}
    for name, (middle, step) in _AMOUNTS.items():
        cells[name] = pa.array(
            (np.round(middle * np.exp(logs[name]) / step) * step).round(3), mask=rng.random(rows) < 0.03
        )
    codes = {name: rng.integers(count, size=rows) for name, count in _CODES.items()}
    for name, count in _CODES.items():
        cells[name] = pa.array([f"{name[0].upper()}{code:05}" for code in range(count)]).take(codes[name])
    race, strict = rng.choice(len(_RACES), rows, p=list(_RACES.values())), codes["lei"] % 2 == 1
    race[(race == _ASIAN) & ~strict & (rng.random(rows) < 0.5)] = _WHITE
    merit = 1.7 - 0.8 * strict + 1.5 * logs["income"] - logs["loan_to_value_ratio"]
    merit -= 0.4 * (race == _BLACK) * (1 + (logs["income"] < 0))
    cells["derived_race"] = pa.array(list(_RACES)).take(race)
    cells["action_taken"] = pa.array(np.select([rng.random(rows) < 0.1, rng.random(rows) < expit(merit)], [4, 1], 3))
    return pa.table(cells)


def write_register(path: Path, rows: int) -> None:
    """As CSV or Parquet, by its ending."""
    lender, rng = pd.read_csv(DATA / "hmda_one_lender.csv", dtype=str, keep_default_na=False), np.random.default_rng(0)
    schema = _block(lender, 10, rng).schema
    with (
        pyarrow.parquet.ParquetWriter(path, schema)
        if path.suffix == ".parquet"
        else pyarrow.csv.CSVWriter(path, schema, write_options=pyarrow.csv.WriteOptions(quoting_style="none"))
    ) as writer:
        for start in range(0, rows, _BLOCK):
            writer.write_table(_block(lender, min(_BLOCK, rows - start), rng))

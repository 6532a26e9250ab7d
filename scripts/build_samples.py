"""Rebuild the files in sample_data/.

Usage: python scripts/build_samples.py FOLDER, where FOLDER holds UCI's adult.data and adult.test.
"""

import sys
from pathlib import Path

import pandas as pd

from fairaudit.experiments.employer import employer_sample_table
from fairaudit.experiments.hiring import generate_hiring_table
from fairaudit.experiments.payroll import simulate_payroll
from fairaudit.experiments.process import simulate_hiring_process
from fairaudit.experiments.samples import HIRING_DESIGN, HIRING_SEED

SAMPLES = Path(__file__).resolve().parent.parent / "sample_data"
ADULT_COLUMNS = (
    "age workclass fnlwgt education education-num marital-status occupation relationship race sex "
    "capital-gain capital-loss hours-per-week native-area income"
)
AREAS = {
    "North America": "United-States Canada Outlying-US(Guam-USVI-etc)",
    "Latin America": "Columbia Cuba Dominican-Republic Ecuador El-Salvador Guatemala Haiti Honduras Jamaica Mexico "
    "Nicaragua Peru Puerto-Rico Trinadad&Tobago",
    "Europe": "England France Germany Greece Holand-Netherlands Hungary Ireland Italy Poland Portugal Scotland "
    "Yugoslavia",
    "Asia": "Cambodia China Hong India Iran Japan Laos Philippines South Taiwan Thailand Vietnam",
}
# Per department: men admitted, men rejected, women admitted, women rejected.
BERKELEY = {
    "A": (512, 313, 89, 19),
    "B": (353, 207, 17, 8),
    "C": (120, 205, 202, 391),
    "D": (138, 279, 131, 244),
    "E": (53, 138, 94, 299),
    "F": (22, 351, 24, 317),
}


def adult(folder: Path) -> pd.DataFrame:
    parts = [
        pd.read_csv(folder / name, names=ADULT_COLUMNS.split(), skipinitialspace=True, comment="|", dtype=str)
        for name in ("adult.data", "adult.test")
    ]
    table = pd.concat(parts, ignore_index=True)
    table = table[(table != "?").all(axis=1)]
    area = {country: name for name, countries in AREAS.items() for country in countries.split()}
    return table.assign(
        **{"native-area": table["native-area"].map(area.__getitem__), "income": table["income"].str.rstrip(".")}
    )


def berkeley() -> pd.DataFrame:
    kinds = [(gender, admit) for gender in ("Male", "Female") for admit in ("Admitted", "Rejected")]
    rows = [
        (gender, department, admit)
        for department, counts in BERKELEY.items()
        for (gender, admit), count in zip(kinds, counts, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["Gender", "Dept", "Admit"])


if __name__ == "__main__":
    adult(Path(sys.argv[1])).to_csv(SAMPLES / "adult.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    berkeley().to_csv(SAMPLES / "berkeley.csv", index=False)
    generate_hiring_table(HIRING_DESIGN, HIRING_SEED).table.to_csv(SAMPLES / "hiring.csv", index=False)
    employer_sample_table().to_csv(SAMPLES / "employer.csv", index=False)
    simulate_hiring_process().to_csv(SAMPLES / "process.csv", index=False)
    simulate_payroll().to_csv(SAMPLES / "payroll.csv", index=False)

"""The script for an expert runs without FairAudit, and finds the report's figures in the source file."""

import ast
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up import applicants

from fairaudit.cli import main

pytestmark = pytest.mark.slow

HOSTILE = 'F"""\'); raise SystemExit(3) #\\'
HIRED = ["--outcome", "hired", "--favourable", "yes", "--sensitive", "sex"]


def tidy(path):
    applicants(bias=1).replace("F", HOSTILE).to_csv(path / "a.csv", index=False)
    return ["a.csv", *HIRED, "--protected", HOSTILE, "--by", "department"]


def as_exported(path):
    table = applicants(bias=1).assign(
        score=lambda t: (t["score"] * 30.5).map("€ {:_.2f}".format), year=[2023, 2024] * 180
    )
    table["score"] = table["score"].str.replace(".", ",").str.replace("_", ".").mask(table.index % 17 == 0, "?")
    table.loc[::5, "hired"] = table["hired"].str.upper() + " "
    table.loc[::41, "sex"] = ""
    (path / "a.csv").write_bytes(f"Sélection 2024\n\n{table.to_csv(sep=';', index=False)}".encode("cp1252"))
    return ["a.csv", *HIRED, "--protected", "F", "--where", "year=2024"]


def surveyed(path):
    rng = np.random.default_rng(0)
    table = applicants(bias=1).assign(
        team=rng.integers(60, size=360), w=rng.uniform(1, 9, 360), age=rng.integers(20, 60, 360)
    )
    table.to_excel(path / "a.xlsx", index=False, startrow=2)
    classes = ["--sensitive", "age", "--bins", "age=40", "--reference", "M × under 40"]
    return ["a.xlsx", *HIRED, *classes, "--cluster", "team", "--weight", "w"]


def counted(path):
    table = applicants(2_000, bias=1).drop(columns="hired").value_counts().reset_index(name="n")
    table.to_parquet(path / "a.parquet")
    return ["a.parquet", "--outcome", "score", "--cutoff", "60", "--sensitive", "sex", "--count", "n"]


def run(script, *arguments):
    done = subprocess.run([sys.executable, "-X", "utf8", script, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("case", [tidy, as_exported, surveyed, counted])
def test_the_script_gives_the_reports_figures(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["run", *case(tmp_path), "--out", "out"])
    printed = run("out/reproduce.py")
    assert printed.count(", as in the report") == 2 and "NOT" not in printed
    for name, rates in pd.read_excel("out/personal-data-do-not-share.xlsx", None).items():
        for _, row in rates.iterrows() if name.startswith("Rates by") else ():
            assert re.search(rf"\s{row['People']}\s+{row['Favoured']}\s", printed)
    nodes = list(ast.walk(ast.parse((tmp_path / "out" / "reproduce.py").read_text(encoding="utf-8"))))
    imported = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name.split(".")[0] for name in imported} - sys.stdlib_module_names == {"numpy", "pandas", "statsmodels"}


def test_the_script_works_its_figures_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["run", *tidy(tmp_path), "--out", "out"])
    pd.read_csv("a.csv").iloc[40:].to_csv("other.csv", index=False)
    assert run("out/reproduce.py", "other.csv").count("NOT as in the report") == 2

"""Time FairAudit beside its peers, and print the tables of docs/performance.md: python benchmarks/speed.py

Each measurement has a process of its own, so its peak memory is its own. Needs Linux or macOS.
"""

import argparse
import compileall
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from timing import cases, sweep
from timing.tables import QUESTIONS, table_file

import fairaudit
from fairaudit.engine.warm_up import load_numba_kernels
from fairaudit.experiments.payroll import simulate_payroll
from fairaudit.spec.question import Question

MILLION = 1_000_000
_REPEAT_UNDER = 5.0  # seconds
Case = Callable[[Path, Question], cases.Work]


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.gigabytes:.2f} GB"


def _alone(case: Case, path: Path, question: Question) -> Cost:
    load_numba_kernels()
    times: list[float] = []
    while not times or (len(times) < 5 and times[0] < _REPEAT_UNDER):
        task = case(path, question)
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
        del task
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(median(times), peak / 2**30)


def measure(case: Case, kind: str = "adult", rows: int = 0) -> Cost:
    # Forked from a small server: a child of this process would start with this one's peak memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_alone, case, table_file(kind, rows), QUESTIONS.get(kind)).result()


def in_turn(*works: tuple[Case, str, int]) -> list[Cost]:
    """The median of three rounds, so that a slow spell of the machine does not fall on one side of a ratio."""
    rounds = [[measure(*work) for work in works] for _ in range(3)]
    return [sorted(costs, key=lambda cost: cost.seconds)[1] for costs in zip(*rounds, strict=True)]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def head(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def peers() -> None:
    head("Work", "FairAudit", "Peer", "Its cost", "Times faster")
    loop = "the paper's loop in pandas, M = 100"
    for title, ours, peer, theirs, table in (
        ("D and D̄, Adult", cases.matching, loop, cases.matching_in_pandas, ("adult", 0)),
        ("D and D̄, 1,000,000 rows", cases.matching, loop, cases.matching_in_pandas, ("adult", MILLION)),
        ("δ, Adult", cases.neighbours, "scikit-learn, brute force", cases.neighbours_in_scikit_learn, ("adult", 0)),
        (
            "Groups, 1% support",
            cases.groups_at_one_percent,
            "DivExplorer",
            cases.groups_in_divexplorer,
            ("white or not", 0),
        ),
    ):
        own, other = measure(ours, *table), measure(theirs, *table)
        row(title, own, peer, other, f"{other.seconds / own.seconds:.1f}")


def _process_seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def small() -> None:
    load_numba_kernels()
    compileall.compile_dir(Path(fairaudit.__file__).parent, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as folder:
        simulate_payroll(474).to_csv(file := Path(folder) / "salaries.csv", index=False)
        imports = ("-c", "import pandas, scipy.stats, numba")
        run = ("-m", "fairaudit", "run", file, "--outcome", "Salary", "--out", Path(folder) / "results")
        rounds = [(_process_seconds(*imports), _process_seconds(*run)) for _ in range(7)]
    loading, running = map(median, zip(*rounds, strict=True))
    head("A whole process", "Seconds", "Times the first line")
    row("Importing pandas, `scipy.stats` and numba", f"{loading:.2f}", 1)
    row("`fairaudit run` on 474 salaries", f"{running:.2f}", f"{running / loading:.1f}")


def first() -> None:
    from timing.clicks import first_audit_seconds

    hurried, reading = first_audit_seconds(0), first_audit_seconds(3)
    head("Seconds from a first click, employer sample", *hurried)
    row("After 3 seconds on each page", *(f"{seconds:.1f}" for seconds in reading.values()))
    row("At once", *(f"{seconds:.1f}" for seconds in hurried.values()))


def findings() -> None:
    head("Four traits, 200,000 rows", "Cost", "Times the first line")
    few, many = ("8 units", 200_000), ("500 units", 200_000)
    titles = ("Findings in 8 units", "Findings in 500 units", "One trait's overview and groups")
    costs = in_turn((sweep.findings, *few), (sweep.findings, *many), (sweep.one_trait, *few))
    lines = dict(zip(titles, costs, strict=True))
    lines["A loop of statsmodels fits"] = measure(sweep.in_statsmodels, *few)
    draws = measure(partial(sweep.in_fairlearn, 20), *few)
    lines["Fairlearn's `MetricFrame`, 1,000 draws (20 are timed)"] = Cost(50 * draws.seconds, draws.gigabytes)
    for title, cost in lines.items():
        row(title, cost, f"{cost.seconds / costs[0].seconds:.2f}")


def adult() -> None:
    head("Work on Adult", "Cost")
    row("Groups, race as white or not", measure(cases.groups, "white or not"))
    row("Groups, five categories of race", measure(cases.groups))
    audit, command = in_turn((cases.audit, "adult", 0), (cases.command, "adult", 0))
    row("Whole audit", audit)
    row("`fairaudit run`", f"{command}: {command.seconds / audit.seconds:.1f} times the audit")
    row("Whole audit, resampled to 1,000,000 rows", measure(cases.audit, "adult", MILLION))


def pay() -> None:
    head("Work on pay", "Cost")
    row("Whole audit of a county's 10,291 salaries", measure(cases.audit, "county"))


def funnel() -> None:
    head("Work on 5,000 applicants", "Cost")
    row("Whole audit, taken as one step", measure(cases.audit, "one step"))
    row("Funnel of four passages, from the file", measure(cases.funnel, "process"))


def register(sizes: list[int], ending: str) -> None:
    head("Rows", "`fairaudit run` on its defaults", "Seconds per million rows")
    for rows in sizes:
        cost = measure(cases.command, f"register.{ending}", rows)
        row(f"{rows:,}", cost, f"{cost.seconds * MILLION / rows:.0f}")


def wide() -> None:
    head("Rows", "Variables", "All scores take", "δ is worked out for")
    load_numba_kernels()
    for rows, variables in ((200_000, 45), (500_000, 45)):
        analysis = cases.wide_table(rows, variables)
        analysis.gap()
        start = time.perf_counter()
        whom = "a sample, and the listed" if analysis.individual_scores().delta_score_sample_size else "everyone"
        row(f"{rows:,}", variables, f"{time.perf_counter() - start:.0f} s", whom)
    start = time.perf_counter()
    cases.wide_table(20_000, 30, depth=4).groups()
    print(f"\nGroups at depth 4, on 20,000 rows and 30 variables: {time.perf_counter() - start:.1f} s")


def visitors() -> None:
    from timing.clicks import memory_after_visitors

    head("Visitors who have come and gone", "Memory of the server")
    for count, size in memory_after_visitors(50):
        row(count, f"{size / 2**20:.0f} MB")


def clicks() -> None:
    from timing.clicks import click_seconds

    head("Click, 1,000,000 rows", "Seconds")
    for name, seconds in click_seconds(table_file("adult", MILLION), QUESTIONS["adult"]).items():
        row(name, f"{seconds:.2f}")


def main() -> None:
    parts = {
        part.__name__: part
        for part in (small, first, findings, peers, adult, pay, funnel, register, wide, visitors, clicks)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(parts), help="run this table only; may repeat")
    parser.add_argument("--rows", type=int, nargs="+", default=[MILLION, 10 * MILLION], help="of the register")
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv", help="of the register")
    chosen = parser.parse_args()
    parts["register"] = partial(register, chosen.rows, chosen.format)
    for name in chosen.only or parts:
        parts[name]()


if __name__ == "__main__":
    main()

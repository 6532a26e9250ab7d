"""Regenerate the figures on decisions in docs/validation.md: python benchmarks/validate.py

COMPAS and the résumés are read from the folder named by FAIRAUDIT_DATA (see docs/development.md).
"""

import argparse
import inspect
import json
import multiprocessing
import os
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # one process per core instead

import pandas as pd
from validation import employers, traps, trials
from validation.document import write_document
from validation.worlds import SOURCES

from fairaudit.core import long_tasks

RECORDS = Path(__file__).parent / ".cache" / "validation.jsonl"
SAMPLES = {200: 20, 1_000: 16, 5_000: 12, 0: 8}  # per table; a size of 0 is the whole table
TRAP_DRAWS = EMPLOYER_DRAWS = 200
Job = tuple[str, tuple[Any, ...]]


def jobs() -> Iterator[Job]:
    firms = range(EMPLOYER_DRAWS // employers.DRAWS_PER_FIRM)
    yield from (("employer", (name, firm)) for firm in firms for name in employers.WORLDS)
    yield from (("group_interval", (draw,)) for draw in range(400))
    switch = (False, True)
    for groups, noise, overlap, shared_age, seed in product((1, 2, 3), switch, switch, switch, range(5)):
        if groups > 1 or not shared_age:
            yield "hiring_design", (groups, noise, overlap, shared_age, seed)
    yield from (("hiring_findings", design) for design in product((1, 2, 3), [True], switch, range(10)))
    designs = [(name, size) for name in SOURCES for size in SAMPLES if (name, size) != ("Résumés", 5_000)]
    yield from (("trap", (name, draw)) for draw in range(TRAP_DRAWS) for name in traps.FAIR)
    yield from (("follower", (name, draw)) for draw in range(100) for name in traps.FOLLOWED)
    for draw in range(40):
        yield "power", ("Prof-specialty", 2.5, draw)
    for sample in range(max(SAMPLES.values())):
        yield from (("fair", (name, size, sample)) for name, size in designs if sample < SAMPLES[size])
    for group, factor, draw in product(trials.VICTIMS, (1.5, 2.5, 4.0), range(10)):
        if (group, factor) != ("Prof-specialty", 2.5):
            yield "power", (group, factor, draw)
    for sample in range(2):
        yield from (("peers_fair", (name, size, sample)) for name, size in designs)
    for draw in range(3):
        yield "peers_power", ("Prof-specialty", 2.5, draw)


def run(job: Job) -> str:
    long_tasks.WORKERS = 1
    return json.dumps([*job, getattr(trials, job[0])(*job[1])])


def results() -> dict[str, pd.DataFrame]:
    rows: dict[str, list[dict[str, Any]]] = {}
    for trial, arguments, records in map(json.loads, RECORDS.read_text().splitlines()):
        named = dict(zip(inspect.signature(getattr(trials, trial)).parameters, arguments, strict=True))
        rows.setdefault(trial, []).extend(named | record for record in records)
    return {trial: pd.DataFrame(records) for trial, records in rows.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resume", action="store_true", help="keep the trials of an interrupted run")
    parser.add_argument("--only", action="append", metavar="TRIAL", help="run these, and rewrite only their tables")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()
    for path, _ in SOURCES.values():
        if not path.exists():
            parser.error(f"{path.name} is not in {path.parent}. Set FAIRAUDIT_DATA to the folder that holds it.")
    RECORDS.parent.mkdir(exist_ok=True)
    with RECORDS.open("a+" if options.resume else "w+") as file, multiprocessing.Pool(options.processes) as pool:
        file.seek(0)
        done = {(trial, tuple(arguments)) for trial, arguments, _ in map(json.loads, file)}
        waiting = [job for job in jobs() if job not in done and job[0] in (options.only or job[:1])]
        for count, line in enumerate(pool.imap_unordered(run, waiting), start=1):
            print(line, file=file, flush=True)
            print(f"\r{count} of {len(waiting)} trials", end="", flush=True)
    write_document(results())


if __name__ == "__main__":
    main()

"""Regenerate the tables on stages and periods in docs/validation.md: python benchmarks/validate_process.py"""

import multiprocessing
import os
from dataclasses import replace
from typing import Any

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # one process per core instead

import pandas as pd
from validation.document import fill

from fairaudit.core import long_tasks
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments.process import QUESTION, STAGES, SimulatedDiscrimination, simulate_hiring_process
from fairaudit.methods.gap.results import GapVerdict
from fairaudit.methods.process.periods import periods_of
from fairaudit.methods.process.trend import ChangeVerdict, trend
from fairaudit.spec.period_and_cutoff_options import TimeUnit

DRAWS = 100
NO_BARRIER, BARRIER = "No barrier", "A barrier of 15 points at one of the four"
OVER_TIME = {  # at the first passage, which all 5,000 applicants reach
    "No barrier": SimulatedDiscrimination(None),
    "No barrier; the mix moves": SimulatedDiscrimination(None, applicant_mix_changes=True),
    "A steady barrier; the mix moves": SimulatedDiscrimination(STAGES[1], applicant_mix_changes=True),
    "A barrier from Q2, Q3 or Q4 on": SimulatedDiscrimination(STAGES[1], start_quarter=2),
    "The same, and the mix moves": SimulatedDiscrimination(STAGES[1], start_quarter=2, applicant_mix_changes=True),
}


def stage_trial(planted: str, number: int) -> dict[str, Any]:
    truth = SimulatedDiscrimination(STAGES[1 + number % 4] if planted == BARRIER else None)
    funnel = Analysis.from_question(
        simulate_hiring_process(truth, seed=1_000 * (1 + (planted == BARRIER)) + number), QUESTION
    ).funnel()
    blamed, others = [one.end for one in funnel.at_fault], [one for one in funnel if one.end != truth.stage]
    held = [one.gap.low <= -truth.pass_rate_penalty * (one.end == truth.stage) <= one.gap.high for one in funnel]
    return {
        "Planted": planted,
        "Named exactly": blamed == [truth.stage],
        "A fair stage blamed": any(one.at_fault for one in others),
        "A fair stage said to favour them": any(one.gap.verdict == GapVerdict.REFERENCE_WORSE for one in others),
        "Intervals that hold the truth": sum(held) / len(held),
    }


def period_trial(planted: str, number: int) -> dict[str, Any]:
    truth = OVER_TIME[planted]
    truth = replace(truth, start_quarter=2 + number % 3) if truth.start_quarter > 1 else truth
    table = simulate_hiring_process(truth, seed=1_000 * (3 + list(OVER_TIME).index(planted)) + number)
    analysis = Analysis.from_question(table, replace(QUESTION, stage=STAGES[1]))
    found = trend(analysis.nuisance_models, periods_of(analysis.study, "Applied on", TimeUnit.QUARTER), [])
    movement, quarters = found.change.movement, tuple(f"2025 Q{quarter}" for quarter in range(truth.start_quarter, 5))
    true_gaps = [-truth.pass_rate_penalty * (bool(truth.stage) and one.name in quarters) for one in found]
    return {
        "Planted": planted,
        "Changed": movement == ChangeVerdict.CHANGED,
        "And its quarter named exactly": movement == ChangeVerdict.CHANGED and found.change.periods == quarters,
        "May have changed": movement == ChangeVerdict.UNCLEAR,
        "Only looks changed": movement == ChangeVerdict.MIX_ONLY,
        "Intervals that hold the truth": sum(
            one.gap.low <= gap <= one.gap.high for one, gap in zip(found, true_gaps, strict=True)
        )
        / 4,
    }


def summary(trials: list[dict[str, Any]]) -> pd.DataFrame:
    def line(part: pd.DataFrame) -> pd.Series:
        return pd.Series({name: str(c.sum()) if c.dtype == bool else f"{c.mean():.1%}" for name, c in part.items()})

    return pd.DataFrame(trials).groupby("Planted", sort=False).apply(line).reset_index()


def main() -> None:
    long_tasks.WORKERS = 1
    with multiprocessing.Pool() as pool:
        for name, trial, designs in (
            ("periods", period_trial, OVER_TIME),
            ("stages", stage_trial, (NO_BARRIER, BARRIER)),
        ):
            fill({name: summary(pool.starmap(trial, [(one, number) for one in designs for number in range(DRAWS)], 5))})


if __name__ == "__main__":
    main()

"""A made-up hiring process, with stages, dates and scores, in which a barrier can be planted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from fairaudit.spec.question import Question

STAGES = ("Applied", "Screened", "Interviewed", "Offered", "Hired")
QUESTION = Question(
    "Status",
    ("Sex",),
    ("Hired",),
    leave_out=("Withdrawn",),
    protected=("Female",),
    id_column="Candidate",
    truth="Licensed later",
    truth_favourable=("Yes",),
    stage_column="Furthest stage",
    stages=dict.fromkeys(STAGES, ()),
)
SCORES = ("Test score", "Work sample")


@dataclass(frozen=True)
class SimulatedDiscrimination:
    """The discrimination planted in a made-up hiring process.

    All else depends on the context variables and on an unrecorded talent.
    """

    stage: str | None = "Interviewed"  # women reach it less often
    pass_rate_penalty: float = 0.15
    start_quarter: int = 1  # the quarter of 2025 from which the barrier stands
    applicant_mix_changes: bool = (
        False  # from July on, women apply with less experience, and more often where few are taken
    )
    test_score_gap: float = 0.0  # how many standard deviations lower women score in the test, at the same talent


SAMPLE = SimulatedDiscrimination(pass_rate_penalty=0.25, start_quarter=3, test_score_gap=0.5)


def simulate_hiring_process(
    planted: SimulatedDiscrimination = SAMPLE, people: int = 5_000, seed: int = 1
) -> pd.DataFrame:
    """Return a table of made-up applicants who go through hiring stages, with the discrimination described
    by `planted`.
    """
    rng = np.random.default_rng(seed)
    applied = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.integers(365, size=people)), "D")
    woman, quarter = rng.random(people) < 0.48, applied.quarter.to_numpy()
    moved = woman & (quarter >= 3) & planted.applicant_mix_changes
    care = rng.random(people) < 0.3 + 0.08 * woman + 0.4 * moved
    department = np.where(care, "Care", rng.choice(["Sales", "Engineering"], people))
    years = np.minimum(rng.gamma(2.5, 2.6, people) * np.where(moved, 0.45, 1), 30).astype(int)
    talent = rng.normal(size=people)
    test = np.clip(
        60 + 12 * (0.7 * talent + rng.normal(0, 0.7, people) - planted.test_score_gap * woman), 0, 100
    ).round()
    sample = np.clip(60 + 12 * (0.65 * talent + rng.normal(0, 0.75, people)), 0, 100).round()
    rating = np.clip(3 + 0.6 * talent + rng.normal(0, 0.8, people), 1, 5).round()
    merits = (
        0.8 + (test - 58) / 7 + (np.sqrt(years) - 2.3) - care,
        0.9 + 1.2 * (np.sqrt(years) - 2.3) - 0.9 * care + 0.3 * talent,
        0.5 + 0.9 * (rating - 3) + (sample - 60) / 30 - 0.5 * care,
        1.2 - 0.5 * (department == "Engineering") - 0.04 * years,
    )
    reached, withdrawn = np.zeros(people, int), np.zeros(people, bool)
    for place, merit in enumerate(merits):
        barred = woman & (STAGES[place + 1] == planted.stage) & (quarter >= planted.start_quarter)
        withdrawn |= (reached == place) & (rng.random(people) < 0.02)
        reached += (
            (reached == place)
            & ~withdrawn
            & (rng.random(people) < 0.25 + 0.72 * expit(merit) - planted.pass_rate_penalty * barred)
        )
    return pd.DataFrame(
        {
            "Candidate": [f"C{number:05}" for number in range(1, people + 1)],
            "Applied on": applied.strftime("%Y-%m-%d"),
            "Sex": np.where(woman, "Female", "Male"),
            "Department": department,
            "Experience": years,
            "Test score": test.astype(int),
            "Work sample": sample.astype(int),
            "Interview rating": pd.Series(rating, dtype="Int64").where(reached >= 2),
            "Furthest stage": np.array(STAGES)[reached],
            "Status": np.select([reached == 4, withdrawn], ["Hired", "Withdrawn"], "Rejected"),
            "Licensed later": np.where(rng.random(people) < expit(0.4 + 1.6 * talent), "Yes", "No"),
        }
    )

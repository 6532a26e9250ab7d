"""Fair decisions whose context is hard to learn must not pass for a gap."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from fairaudit import Audit


def suited_to_the_job(rng):
    job, degree = rng.choice(list("abc"), (2, 350))
    return {"job": job, "degree": degree}, np.where(job == degree, 0.2, 0.6), np.where(job == degree, 0.8, 0.25)


def middle_age_is_best(rng):
    age = rng.integers(18, 70, 380)
    left_curvature = 1.5 * (((age - 44) / 15) ** 2 - 1)
    return {"age": age}, expit(left_curvature), 0.15 + 0.85 * expit(-left_curvature)


def many_small_branches(rng):
    branch = rng.integers(600, size=3_000)
    tilt = 1.5 * rng.normal(size=600)[branch]
    return {"x": 10_000 + branch}, expit(tilt), 0.15 + 0.85 * expit(-tilt)


@pytest.mark.parametrize("planted", [0, 0.15])
@pytest.mark.parametrize("world", [suited_to_the_job, middle_age_is_best, many_small_branches])
@pytest.mark.slow
def test_the_gap_is_the_planted_one_on_average(world, planted):
    errors = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        context, share, chance = world(rng)
        protected = rng.random(len(share)) < share
        table = pd.DataFrame(context | {"s": protected, "y": rng.random(len(share)) < chance - planted * protected})
        gap = Audit(table, "y", True, "s", protected=True).overview().gap
        assert gap.raw < -0.1
        errors.append((gap.estimate + planted) / gap.standard_error)
    assert abs(np.mean(errors)) < 1.5  # three standard errors of a mean of four


def test_the_default_repair_leaves_off_a_category_whose_gap_is_closed():
    rng = np.random.default_rng(0)
    race, skill = rng.choice(["A", "B", "W"], 6_000), rng.integers(5, size=6_000)
    chance = 0.35 + 0.1 * skill - 0.25 * (race == "B") - 0.03 * (race == "A")
    table = pd.DataFrame({"race": race, "skill": skill, "y": rng.random(6_000) < chance})
    one = Audit(table, "y", True, "race", reference="W")
    after = one.review(one.repair()).after
    assert abs(after.category_gaps["B"].estimate) < 0.015 and after.category_gaps["A"].estimate < 0.015

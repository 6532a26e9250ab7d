"""Tiny audits that call every kernel, so that numba has compiled or loaded them before anybody waits for a result."""

from functools import cache

import numpy as np
import pandas as pd

from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.balance import FixedEffects, ObservedAndFitted
from fairaudit.spec.question import BetterDirection, Question


@cache
def load_numba_kernels() -> None:
    """Load the compiled numba routines by auditing two small made-up tables.

    On a new installation, that compiles them.
    """
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(200, 7))).assign(amount=rng.lognormal(size=200))
    context = tuple("23456")
    for question in (
        Question("0", ("1",), ("1",), protected=("1",), context=context),
        Question("amount", ("1",), better=BetterDirection.HIGHER, protected=("1",), context=context),
    ):
        analysis = Analysis.from_question(table, question)
        analysis.groups()
        analysis.individual_scores()
    everybody = FixedEffects((), np.zeros(len(table), np.int32))  # balanced tables like these never call for any
    ObservedAndFitted(analysis.study.outcome, analysis.nuisance_models.expected_outcomes).with_fixed_effects(
        [everybody], analysis.study.sampling_design
    )

"""Small versions of the validation's worlds that are built to fool an audit."""

import numpy as np
import pytest
from validation import traps

pytestmark = pytest.mark.slow


def draws(world, count, gap=0.0):
    rngs = map(np.random.default_rng, range(count))
    return [world(rng).audit(rng, gap) for rng in rngs]


def test_fair_decisions_are_not_accused():
    gaps = {name: [analysis.gap() for analysis in draws(world, 5)] for name, world in traps.FAIR.items()}
    for name, found in gaps.items():
        assert abs(np.mean([gap.estimate / gap.standard_error for gap in found])) < 3 / np.sqrt(5), name
    assert np.mean([gap.low <= 0 <= gap.high for found in gaps.values() for gap in found]) > 0.88


def test_what_the_balance_check_absorbed_is_named():
    (analysis,) = draws(traps.FAIR["The same among ten, 600 rows"], 1)
    assert ("x0", "x1", "x2") in map(tuple, map(sorted, analysis.overview().absorbed))


@pytest.mark.parametrize("name", traps.FOLLOWED)
def test_a_column_that_follows_the_decision_is_named_and_no_other(name):
    for analysis in draws(traps.FOLLOWED[name], 5, gap=0.1):
        named = [concern.column for concern in analysis.method_results.context_variable_checks().concerns]
        assert named == ([] if name == "No such column" else [traps.FOLLOWER])

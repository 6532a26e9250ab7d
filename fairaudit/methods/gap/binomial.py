"""Compare the people chosen with a population's shares by the exact binomial test, as in Castaneda v. Partida.

A gap is then one of shares. Its `size` is everybody who was chosen, its `rate` the category's share of them, and its
`reference_rate` that of the population.
"""

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Floats, Ints, Rows
from fairaudit.core.compact_arrays import positions_by_code
from fairaudit.methods.gap.nuisance_models import TwoClassData
from fairaudit.methods.gap.results import UNADJUSTED_ALPHA, Gap, GapTest, GapVerdict, critical_value
from fairaudit.study.prepare import Study

_TAIL_DEVIATIONS = 40  # standard deviations, beyond which no chance is large enough for a float


def binomial_p_value(observed_count: int, sizes: Ints, shares: Floats) -> float:
    """Return the exact two-sided p-value of the count `observed_count`, which is a sum of independent
    binomial draws.
    """
    chances, least = np.ones(1), 0
    for size, share in zip(sizes.tolist(), shares.tolist(), strict=True):
        reach = _TAIL_DEVIATIONS * (np.sqrt(size * share * (1 - share)) + 4)
        numbers = np.arange(max(int(size * share - reach), 0), min(int(size * share + reach), size) + 1)
        chances, least = np.convolve(chances, stats.binom.pmf(numbers, size, share)), least + int(numbers[0])
    own = chances[observed_count - least] if 0 <= observed_count - least < len(chances) else 0.0
    return min(float(chances[chances <= own * (1 + 1e-7)].sum()), 1.0)


def _binomial_gap(study: Study, contrast: TwoClassData, positions: Ints) -> Gap:
    people = contrast.sampling_design.people_per_entry[positions]
    shares, kinds = np.unique(contrast.propensity_scores[positions].astype(float), return_inverse=True)
    sizes = np.bincount(kinds, people).astype(np.int64)
    size = int(people.sum())
    seen = int(people @ contrast.is_in_category[positions])
    rate, expected = seen / size, float(sizes @ shares) / size
    standard_error = float(np.sqrt(sizes @ (shares * (1 - shares)))) / size
    margin = critical_value(UNADJUSTED_ALPHA) * max(standard_error, np.sqrt(rate * (1 - rate) / size))
    p_value = binomial_p_value(seen, sizes, shares)
    everybody = study.people_behind_statistic(
        contrast.entry_indices[positions], f"being {contrast.category.label_without_column_names}"
    )
    gap = Gap(
        raw=rate - expected,
        estimate=rate - expected,
        low=np.nan,
        high=np.nan,
        verdict=GapVerdict.TOO_LITTLE_DATA,
        standard_error=standard_error,
        size=size,
        rate=rate,
        reference_size=0,
        reference_rate=expected,
        covered=1.0,
        reference_covered=1.0,
        information=size,
        test=GapTest(rate - expected, standard_error, margin, p_value, 0.0),
        margin_of_error=margin,
        tolerated_gap=(-expected / 5, expected / 4),
        possible_range=(-expected, 1 - expected),
        about=(everybody,),
    )
    return gap.with_verdict(p_value)


def gaps_against_population_shares(study: Study, contrast: TwoClassData, places: Rows, codes: Ints) -> dict[int, Gap]:
    """Return the gap between a category's share of those selected and its share of the population, for each unit.

    A unit is a department, say. `places` picks the entries to use, and `codes` has the unit of each.
    """
    parts = positions_by_code(codes, np.arange(len(contrast.entry_indices))[places])
    return {code: _binomial_gap(study, contrast, own) for code, own in parts.items()}

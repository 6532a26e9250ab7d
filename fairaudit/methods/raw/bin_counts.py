"""How the two classes are spread over the bins of one context variable, and how they fare in each bin."""

from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.prepare import Study

MOST_BINS = 8


@dataclass(frozen=True)
class ClassCountsInBin:
    """The raw figures of one bin. Each pair has the protected class first, and the reference class second."""

    label: str | None  # None for all the smaller bins together
    head_counts: tuple[int, int]
    class_shares: tuple[float, float]  # of each class, how much is in this bin
    mean_outcomes: tuple[float, float]  # each class's favourable rate or mean amount; NaN if it has nobody here
    pooled_mean_outcome: float  # of both classes together
    is_below_average: bool  # whether its people fare worse than everybody does on average


def _count_in_bin(study: Study, label: str | None, is_inside: Bools) -> ClassCountsInBin:
    design, ours, theirs = study.sampling_design, study.protected, ~study.protected

    def level_of(entries: Bools) -> float:
        return study.rate_or_mean(entries) if entries.any() else np.nan

    level, average = level_of(is_inside), level_of(ours | theirs)
    return ClassCountsInBin(
        label,
        head_counts=(design.head_count(is_inside & ours), design.head_count(is_inside & theirs)),
        class_shares=(design.weighted_mean(is_inside, ours), design.weighted_mean(is_inside, theirs)),
        mean_outcomes=(level_of(is_inside & ours), level_of(is_inside & theirs)),
        pooled_mean_outcome=level,
        is_below_average=study.outcome.measure.higher_is_better_sign * (level - average) < 0,
    )


def class_counts_by_bin(study: Study, variable: ContextVariable) -> list[ClassCountsInBin]:
    """Return the largest bins of a variable: numbers in their order, and categories from the best off to the worst."""
    sizes = np.bincount(variable.bins, study.sampling_design.people_per_entry)
    occupied = np.flatnonzero(sizes)
    by_size = occupied[np.argsort(-sizes[occupied], kind="stable")]
    kept = np.sort(by_size if len(by_size) <= MOST_BINS else by_size[: MOST_BINS - 1])
    counts = [_count_in_bin(study, variable.labels[place], variable.bins == place) for place in kept]
    if not variable.edges:
        counts.sort(key=lambda count: -study.outcome.measure.higher_is_better_sign * count.pooled_mean_outcome)
    rest = ~np.isin(variable.bins, kept)
    return [*counts, _count_in_bin(study, None, rest)] if rest.any() else counts

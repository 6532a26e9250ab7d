"""The sampling design of a study: head counts, weights and clusters, and the variances and folds that follow."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import scipy.sparse as sp

from fairaudit.core.arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    Split,
    rank_distinct_rows,
    representative_row_of_each_rank,
    sample_indices,
)
from fairaudit.core.compact_arrays import (
    compact_array,
    downcast_integer_codes,
    is_broadcast_ones,
    read_only_ones,
    take_rows,
)

MOST_SINGLE_PEOPLE = 100_000
_EVERYONE = slice(None)


@dataclass(frozen=True, eq=False)
class SamplingDesign:
    """The sampling design: the head count, weight and cluster of each *entry*, which is one person or several identical
    ones.

    A value that is passed in, such as an outcome or a score, is that of each single person of the entry.
    """

    people_per_entry: Ints  # people
    weights: Floats  # of those people together; the average person weighs 1
    clusters: Ints | None = None  # entries of one cluster are not independent
    fold_of_split_entries: Ints | None = None  # the fold of each entry, where a counted row was dealt into two
    lost_variance_share: float = (
        0.0  # the share of a variance that residuals lose, where means were taken from these very people
    )

    @staticmethod
    def from_rows(counts: Ints) -> tuple[Ints, "SamplingDesign"]:
        """Build the design for table rows that each stand for some number of people. Return it with the table row of
        each of its entries.

        Up to `MOST_SINGLE_PEOPLE`, each person is an entry, so the results are exactly those of repeated rows. Beyond
        it, a row's people are dealt at random into the two folds, and the cost no longer grows with their number.
        """
        if not SamplingDesign.too_many_people_to_store_singly(counts):
            rows = np.repeat(compact_array(np.arange(len(counts))), counts)
            return rows, SamplingDesign.of_independent_people(len(rows))
        first = np.random.default_rng(0).binomial(counts, 0.5)
        dealt = np.column_stack([first, counts - first])
        rows, halves = np.nonzero(dealt)
        return rows, SamplingDesign(
            dealt[rows, halves], dealt[rows, halves].astype(float), fold_of_split_entries=halves
        )

    @staticmethod
    def too_many_people_to_store_singly(counts: Ints) -> bool:
        """Return whether there are so many people that identical ones must share an entry."""
        return bool(counts.sum() > max(MOST_SINGLE_PEOPLE, 2 * len(counts)))

    @staticmethod
    def of_independent_people(people: int) -> "SamplingDesign":
        """Return the design of independent, equally weighted people, with one entry each."""
        return SamplingDesign(read_only_ones(people, np.int64), read_only_ones(people, float))

    def with_person_weights(self, each: Floats) -> "SamplingDesign":
        """Return the design with the given sampling weight for each single person of each entry."""
        return replace(self, weights=each if is_broadcast_ones(self.people_per_entry) else self.people_per_entry * each)

    def __len__(self) -> int:
        return len(self.people_per_entry)

    def __getitem__(self, rows: Rows) -> "SamplingDesign":
        clusters, halves = (
            None if part is None else part[rows] for part in (self.clusters, self.fold_of_split_entries)
        )
        return SamplingDesign(
            take_rows(self.people_per_entry, rows),
            take_rows(self.weights, rows),
            clusters,
            halves,
            self.lost_variance_share,
        )

    def equals(self, other: "SamplingDesign") -> bool:
        parts = ("people_per_entry", "weights", "clusters", "fold_of_split_entries")
        return all(np.array_equal(getattr(self, part), getattr(other, part)) for part in parts)

    @cached_property
    def is_unweighted_and_independent(self) -> bool:
        """Return whether people are independent and equally weighted, as the textbook tests of counts assume."""
        return self.clusters is None and np.array_equal(self.people_per_entry, self.weights)

    def head_count(self, row_mask: Rows = _EVERYONE) -> int:
        """Return the head count of some entries, or of all."""
        counts = take_rows(self.people_per_entry, row_mask)
        return len(counts) if is_broadcast_ones(counts) else int(counts.sum())

    def weighted_total(self, values: Floats | Bools) -> float:
        """Return the weighted sum of the values over all people."""
        return float(values.sum(dtype=float) if is_broadcast_ones(self.weights) else self.weights @ values)

    def weighted_mean(self, values: Floats | Bools, row_mask: Rows = _EVERYONE) -> float:
        if is_broadcast_ones(self.weights):
            return float(values[row_mask].mean(dtype=float))
        return float(self.weights[row_mask] @ values[row_mask] / self.weights[row_mask].sum())

    def sandwich_variance(self, scores: Floats) -> float:
        """Return the sandwich variance of the weighted total of `scores`, which must have a mean of zero."""
        if self.clusters is None:
            return self.variance_of_independent_total(scores**2)
        sums = np.bincount(self.clusters, self.weights * scores)
        return float(sums @ sums) * self._small_sample_correction / (1 - self.lost_variance_share)

    def sandwich_variances_by_code(self, scores: Floats, codes: Ints) -> Floats:
        """Return the sandwich variance of the weighted total of the scores within each code's entries."""
        if self.clusters is None:
            return np.bincount(codes, (self.weights * scores) ** 2 / self.people_per_entry) / (
                1 - self.lost_variance_share
            )
        parts = rank_distinct_rows([codes, self.clusters], len(self))
        sums = np.bincount(parts, self.weights * scores)
        return (
            np.bincount(codes[representative_row_of_each_rank(parts)], sums**2)
            * self._small_sample_correction
            / (1 - self.lost_variance_share)
        )

    @cached_property
    def _small_sample_correction(self) -> float:
        return self.count_independent_people_or_clusters() / max(self.count_independent_people_or_clusters() - 1, 1)

    def sandwich_covariance(self, scores: Floats) -> Floats:
        """Return the sandwich covariance matrix of the weighted totals of the columns of `scores`."""
        sums = self.sums_by_cluster(sp.csr_array(scores)).toarray()
        return sums.T @ sums

    def sums_by_cluster(self, scores: sp.sparray) -> sp.sparray:
        """Sum the score contributions within each person or cluster, scaled so that the sums' cross-products give the
        sandwich covariance.
        """
        units = np.arange(len(self)) if self.clusters is None else self.clusters
        scale = 1 / np.sqrt(self.people_per_entry) if self.clusters is None else np.sqrt(self._small_sample_correction)
        summing = sp.csr_array(
            (self.weights * scale / np.sqrt(1 - self.lost_variance_share), (units, np.arange(len(self))))
        )
        return summing @ scores

    def variance_of_independent_total(self, variances: Floats) -> float:
        """Return the variance of a total, if people are independent and their values have the given variances."""
        if self.is_unweighted_and_independent:
            return self.weighted_total(variances) / (1 - self.lost_variance_share)
        return float((self.weights**2 / self.people_per_entry) @ variances) / (1 - self.lost_variance_share)

    @property
    def inverse_design_effect(self) -> float:
        """Return the effective sample size per person, assuming that everyone in a cluster fares alike (Kish)."""
        everyone = read_only_ones(len(self), float)
        return (
            1.0
            if self.is_unweighted_and_independent
            else self.weighted_total(everyone) ** 2 / self.sandwich_variance(everyone) / self.head_count()
        )

    def count_independent_people_or_clusters(self, row_mask: Rows = _EVERYONE) -> int:
        """Return the number of independent people or clusters."""
        return (
            self.head_count(row_mask)
            if self.clusters is None
            else int(np.count_nonzero(np.bincount(self.clusters[row_mask])))
        )

    def draw_random_people(self, max_count: int, seed: int, row_mask: Rows = _EVERYONE) -> Ints:
        """Return the entries of at most `max_count` people drawn at random, in order.

        An entry recurs for each person drawn.
        """
        are_listed = isinstance(row_mask, np.ndarray) and row_mask.dtype != bool
        entries = cast(Ints, row_mask) if are_listed else np.arange(len(self))[row_mask]
        if is_broadcast_ones(self.people_per_entry):
            return entries[sample_indices(len(entries), max_count, seed)]
        ends = np.cumsum(self.people_per_entry[entries])
        return entries[np.searchsorted(ends, sample_indices(self.head_count(entries), max_count, seed), side="right")]

    def draw_random_head_counts(self, people: int, rng: np.random.Generator) -> Ints:
        """Return how many people of each entry are in a random sample of exactly `people` people."""
        if self.head_count() > len(self):
            return rng.multivariate_hypergeometric(self.people_per_entry, people)
        return np.bincount(rng.permutation(len(self))[:people], minlength=len(self))

    def indices_and_design_of_sample(self, drawn: Ints) -> tuple[Ints, "SamplingDesign"]:
        """Return the distinct entries of a sample, and the design of only the people who were drawn."""
        entries, counts = np.unique(drawn, return_counts=True)
        sampled = self[entries]
        return entries, replace(
            sampled, people_per_entry=counts, weights=sampled.weights * counts / sampled.people_per_entry
        )

    def uniform_draws(self, correlation: float, rng: np.random.Generator) -> Floats:
        """Return a uniform draw for each entry.

        Two entries of one cluster share a draw with probability `correlation`.
        """
        draws = rng.random(len(self))
        if self.clusters is None:
            return draws
        shared = rng.random(self.clusters.max() + 1)[self.clusters]
        return np.where(rng.random(len(self)) < np.sqrt(correlation), shared, draws)

    def intraclass_correlation(self, residuals: Floats) -> float:
        """Return the correlation of two people's residuals within a cluster (Fisher's pairwise estimator)."""
        if self.clusters is None:
            return 0.0
        sums, sizes = (np.bincount(self.clusters, self.people_per_entry * part) for part in (residuals, 1))
        squares, pairs = self.people_per_entry @ residuals**2, sizes @ (sizes - 1)
        return float(np.clip((sums @ sums - squares) / max(pairs * squares / self.head_count(), 1e-12), 0, 1))

    def cross_validation_folds(self, strata: Ints | Bools, seed: int) -> list[Split]:
        """Return cross-validation splits in which each entry is tested equally often and no cluster is split."""
        people = self.head_count()
        folds = 2 if people > MOST_SINGLE_PEOPLE else 3 if people > 20_000 else 5
        seeds = range(seed, seed + (3 if people < 3_000 else 2 if people < 10_000 else 1))
        if self.clusters is not None and self.count_independent_people_or_clusters() > 1:
            from sklearn.model_selection import GroupKFold  # here, as it is slow to load and seldom needed

            splitters = [
                GroupKFold(min(folds, self.count_independent_people_or_clusters()), shuffle=True, random_state=one)
                for one in seeds
            ]
            return [split for splitter in splitters for split in splitter.split(strata, groups=self.clusters)]
        dealings = (
            [_stratified_folds(strata, folds, one) for one in seeds]
            if self.fold_of_split_entries is None
            else [self.fold_of_split_entries]
        )
        parts = (dealing == fold for dealing in dealings for fold in np.flatnonzero(np.bincount(dealing)))
        return [(compact_array(np.flatnonzero(~part)), compact_array(np.flatnonzero(part))) for part in parts]


def _stratified_folds(strata: Ints | Bools, folds: int, seed: int) -> Ints:
    """Return a fold for each entry, balanced within every stratum.

    scikit-learn's `StratifiedKFold` would do this, but it refuses a stratum with fewer members than there are folds.
    """
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    assigned = np.empty(len(strata), np.int8)
    by_stratum = shuffled[np.argsort(downcast_integer_codes(strata.astype(np.int32))[shuffled], kind="stable")]
    assigned[by_stratum] = np.arange(len(strata)) % folds
    return assigned

"""The settings of the methods."""

from dataclasses import dataclass
from enum import StrEnum

from fairaudit.spec.declaration import BooleanOption, NumberOption, Options, option


class CompareWith(StrEnum):
    """Whom a subgroup is compared with: comparable people of the reference class, everyone, or all other people."""

    LIKE_FOR_LIKE = "like-for-like"
    EVERYONE = "everyone"
    ALL_OTHERS = "all-others"


@dataclass(frozen=True)
class Settings(Options):
    """The tuning parameters of the search for groups and of the individual scores, and the random seed."""

    alpha: float = option(NumberOption(1e-6, 0.5), "--alpha P", "accepted chance of any false finding", 0.05)
    support: float = option(NumberOption(0, 1), "--support SHARE", "least support of a rule", 0.0)
    confidence: float = option(NumberOption(0, 1), "--confidence SHARE", "least confidence of a rule", 0.0)
    depth: int = option(NumberOption(0, 4, is_integer=True), "--depth N", "most context conditions in a rule", 3)
    neighbours: int = option(NumberOption(1, 500, is_integer=True), "--neighbours K", "for δ", 16)
    orders: int | None = option(
        NumberOption(2, 10_000, is_integer=True), "--orders M", "match over M random orders, not over all"
    )
    omit_small: bool = option(BooleanOption(), "--omit-small", "leave categories under 2% out of the impact ratios")
    seed: int = option(NumberOption(0, 2**31 - 1, is_integer=True), "--seed N", "for folds, redraws and ties", 0)

    @property
    def for_group_search(self) -> "Settings":
        """Return only the settings that the search for groups reads, so that changing others costs no new search."""
        return Settings(self.alpha, self.support, self.confidence, self.depth, seed=self.seed)

    @property
    def for_individual_scores(self) -> "Settings":
        """Return only the settings that the individual scores read, so that changing others costs no new scoring."""
        return Settings(neighbours=self.neighbours, orders=self.orders, seed=self.seed)

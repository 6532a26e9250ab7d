"""What the search for groups returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import pandas as pd

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.notes import Note
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.core.sequence_results import SequenceLikeResult
from fairaudit.methods.gap.nuisance_models import TwoClassData
from fairaudit.methods.gap.results import UntestableReason
from fairaudit.spec.settings import CompareWith
from fairaudit.study.labels import label_for_conditions
from fairaudit.study.outcome_scale import OutcomeScale


class RuleStatus(StrEnum):
    """What the search decided about one mined rule."""

    FLAGGED = "flagged"
    EXPLAINED_AWAY = "explained away"
    NOT_FLAGGED = "not flagged"
    UNTESTABLE = "untestable"


@dataclass(frozen=True, eq=False)
class Group(ResultAboutPeople):
    """A flagged subgroup, with its rate and odds ratio of the favourable outcome.

    For an amount, a rate is a mean, there is no odds ratio, and `low` and `high` are the ends of the `gap`'s interval.
    """

    conditions: dict[str, str]
    members: pd.Index = field(repr=False)
    positions: Ints = field(repr=False)  # of those rows in the whole table
    size: int
    rate: float
    comparable_size: int
    comparable_rate: float
    odds_ratio: float
    low: float
    high: float
    p_value: float  # corrected for every candidate that was searched
    member_entry_indices: Ints = field(repr=False)  # its entries in the study
    meets_context_conditions: Bools = field(repr=False)  # everyone in the study who meets its context conditions
    contrast: TwoClassData | None = field(repr=False)  # None against everyone
    within: tuple["Group", ...] = ()  # single categories' groups that this one accounts for
    # The rows of `FlaggedGroups.rules` that this group explains away.
    explained_rule_rows: list[int] = field(default_factory=list, repr=False)
    measure: OutcomeScale = field(default_factory=OutcomeScale, repr=False)

    @property
    def gap(self) -> float:
        return float(self.measure.gap_between(self.rate, self.comparable_rate))

    @property
    def is_whole_category(self) -> bool:
        """Return whether the group is a whole category, with no condition on the context variables."""
        return bool(self.meets_context_conditions.all())

    @property
    def label(self) -> str:
        return label_for_conditions(self.conditions)

    @property
    def excess(self) -> float:
        """Return how many more unfavourable decisions the subgroup had than comparable people, or how much less pay in
        total.
        """
        return self.measure.higher_is_better_sign * (self.comparable_rate - self.rate) * self.size


@dataclass(frozen=True)
class GroupWithoutCounterparts(ResultAboutPeople):
    """A subgroup that fares badly but has almost nobody to be compared with."""

    conditions: dict[str, str]
    size: int
    rate: float
    others: int


@dataclass(frozen=True, eq=False)
class FlaggedGroups(SequenceLikeResult[Group]):
    """The flagged groups, strongest first, and an account of the search."""

    compare: CompareWith
    groups: tuple[Group, ...]
    rules: pd.DataFrame = field(repr=False)  # every rule that met the support and the confidence
    candidates: int
    groups_without_counterparts: tuple[GroupWithoutCounterparts, ...]
    untested: dict[str, Note]
    notes: tuple[Note, ...]
    detectable: dict[Note, float]  # a size of group -> the gap that would be flagged four times in five
    obstacle: UntestableReason | None = None
    # The groups that are flagged only when the doubted context variables are left out.
    flagged_without_doubted_variables: tuple[Group, ...] = ()

    def _items(self) -> Sequence[Group]:
        return list(self.groups)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

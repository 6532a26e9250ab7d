"""What a repair is asked to do."""

from dataclasses import dataclass
from enum import StrEnum

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.spec.declaration import (
    BooleanOption,
    ColumnNamesOption,
    FreeTextOption,
    NumberOption,
    Options,
    SingleChoiceOption,
    option,
)
from fairaudit.spec.question import Question


class ScoreName(StrEnum):
    """One of the individual discrimination scores that each protected person gets."""

    D = "D"
    D_BAR = "D_bar"
    DELTA = "delta"
    CAPITAL_DELTA = "Delta"


class RepairMethod(StrEnum):
    """A way to repair a table."""

    RELABEL = "relabel"
    REWEIGH = "reweigh"
    RESAMPLE = "resample"
    REMOVE = "remove"


@dataclass(frozen=True)
class RepairPlan(Options):
    """The options of a repair."""

    method: RepairMethod = option(
        SingleChoiceOption(RepairMethod),
        "--repair",
        "the method",
        RepairMethod.RELABEL,
        name_in_messages="The repair's method",
    )
    score: ScoreName = option(
        SingleChoiceOption(ScoreName),
        "--score",
        "whom to relabel first",
        ScoreName.D,
        name_in_messages="The repair's score",
    )
    threshold: float | None = option(
        NumberOption(-1, 1),
        "--threshold T",
        "relabel scores at least this far to the worse side",
        name_in_messages="The repair's threshold",
        replaces=("share",),
    )
    share: float | None = option(
        NumberOption(0, 1),
        "--share SHARE",
        "relabel this share of the protected class",
        name_in_messages="The repair's share",
        replaces=("threshold",),
    )
    groups_only: bool = option(BooleanOption(), "--groups-only", "relabel only inside flagged groups")
    value: str | None = option(
        FreeTextOption(), "--value VALUE", "the favourable value to write", columns_option="outcome"
    )
    budget: float | None = option(
        NumberOption(0, 1e15),
        "--budget SUM",
        "for an amount: the most that all raises may cost",
        name_in_messages="The budget",
    )
    back_pay: int | None = option(
        NumberOption(0, 600, is_integer=True),
        "--back-pay MONTHS",
        "for pay: also price the raises for so many past months",
    )
    monthly: bool = option(BooleanOption(), "--monthly", "for back pay: the amounts are a month's, and not a year's")
    drop: tuple[str, ...] = option(
        ColumnNamesOption(), "--drop COLUMN", "a stand-in to remove with the sensitive columns"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold is not None and self.share is not None:
            raise InputError(say("Relabel by a threshold or by a share, not both."))
        if self.method != RepairMethod.RELABEL and (self.relabels_worst_scores_first or self.groups_only):
            raise InputError(
                say(
                    "A threshold, a share and flagged groups apply to relabelling, not to “{method}”.",
                    method=self.method,
                )
            )
        if self.method != RepairMethod.RELABEL and self.budget is not None:
            raise InputError(say("A budget applies to raises, not to “{method}”.", method=self.method))
        if self.method != RepairMethod.REMOVE and self.drop:
            raise InputError(say("Columns are dropped by the method “remove”, not by “{method}”.", method=self.method))

    @property
    def relabels_worst_scores_first(self) -> bool:
        """Return whether the plan is Pappadà and Pauli's repair, which relabels by a threshold or a share."""
        return self.threshold is not None or self.share is not None

    def check_suits_outcome_type(self, question: Question) -> None:
        """Refuse options that do not suit the question's kind of outcome.

        For an amount, relabelling means giving raises.
        """
        if question.better is None and (self.budget is not None or self.back_pay):
            raise InputError(say("A budget or back pay applies to an amount, such as pay, and not to a decision."))
        others = any(part is not None for part in (self.threshold, self.share, self.value))
        if question.better is not None and (others or self.method in (RepairMethod.REWEIGH, RepairMethod.RESAMPLE)):
            raise InputError(
                say("An amount is repaired by raises: in full, within a budget, or in flagged groups only.")
            )

"""What a user chose, and nothing that was only defaulted. A choice stays here until the user makes another."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from fairaudit.spec.declaration import ColumnNamesOption
from fairaudit.spec.question import OF_AMOUNTS
from fairaudit.spec.request import DECLARED

Names = tuple[str, ...]
_DECISION_ONLY_OPTIONS = ("blank_unfavourable", "truth", "truth_favourable")


class RelabelCountRule(StrEnum):
    """The rule for how many people a repair relabels: just enough, up to a score threshold, or a fixed share.

    The last two values are also the names of their options.
    """

    ENOUGH = "enough"
    THRESHOLD = "threshold"
    SHARE = "share"


class OutcomeType(StrEnum):
    """The kind of outcome that a column is read as: an amount, a number with a cut-off, ratings or listed values."""

    AMOUNT = "amount"
    CUTOFF = "cut-off"
    RATINGS = "ratings"
    VALUES = "values"

    @staticmethod
    def implied_by_options(values: Mapping[str, Any]) -> "OutcomeType":
        """Return the kind of outcome that some options imply."""
        if values.get("ratings"):
            return OutcomeType.RATINGS
        if values.get("better"):
            return OutcomeType.AMOUNT
        return OutcomeType.VALUES if values.get("cutoff") is None else OutcomeType.CUTOFF

    @staticmethod
    def is_specified(values: Mapping[str, Any]) -> bool:
        """Return whether the options say which kind of outcome is meant."""
        return values.get("cutoff") is not None or any(map(values.get, ("better", "ratings", "favourable", "stages")))

    @property
    def inapplicable_options(self) -> Names:
        """The names of the options that apply only to the other kinds of outcome."""
        own = {
            OutcomeType.AMOUNT: OF_AMOUNTS,
            OutcomeType.CUTOFF: ("cutoff", "direction", *_DECISION_ONLY_OPTIONS),
            OutcomeType.RATINGS: ("ratings",),
            OutcomeType.VALUES: ("favourable", "stages", *_DECISION_ONLY_OPTIONS),
        }
        return tuple(name for names in own.values() for name in names if name not in own[self])


@dataclass(frozen=True)
class UserChoice:
    """A value that the user chose for an option, with the columns that it refers to.

    It stops applying if those columns are no longer in use.
    """

    value: Any  # as its option's declaration cleans it
    offered_columns: Names  # the columns whose values were on offer


@dataclass
class UserChoices:
    """Everything that the user has chosen explicitly for one audit, without any defaults."""

    choices_by_option: dict[str, list[UserChoice]] = field(default_factory=dict)  # oldest first
    outcome_forms: dict[str, OutcomeType] = field(default_factory=dict)  # by outcome column
    band_starts_by_column: dict[str, Names] = field(default_factory=dict)  # where the bands of a sensitive column start
    band_ends: dict[str, tuple[str, int]] = field(default_factory=dict)  # an earlier band -> its column, and 0 or -1
    # Context that was chosen although it is unfit, with the outcome and the sensitive columns of that time.
    context_kept_despite_role: dict[str, Names] = field(default_factory=dict)
    relabel_extent: RelabelCountRule = RelabelCountRule.ENOUGH

    @staticmethod
    def from_options(values: Mapping[str, Any]) -> "UserChoices":
        """Return choices as if the user had made all these options by hand, for example from a settings file."""
        sensitive, bins = values.get("sensitive", ()), values.get("bins", {})
        choices = UserChoices(
            band_starts_by_column={name: bins.get(name, ()) for name in sensitive if "bins" in values},
            context_kept_despite_role=dict.fromkeys(
                values.get("context") or (), (values.get("outcome", ""), *sensitive)
            ),
            relabel_extent=next(
                (amount for amount in RelabelCountRule if values.get(amount) is not None), RelabelCountRule.ENOUGH
            ),
        )
        if "outcome" in values and OutcomeType.is_specified(values):
            choices.outcome_forms[values["outcome"]] = OutcomeType.implied_by_options(values)
        others = {"bins": {name: edges for name, edges in bins.items() if name not in sensitive}}
        spelt_out = values.get("known_from") or (values.get("stages") and values.get("context") is not None)
        for name, value in (dict(values) | others).items():
            if name != "known_from" or spelt_out:
                choices.store_choice(name, value, as_column_names(values.get(DECLARED[name].columns_option)))
        return choices

    def store_choice(self, name: str, value: Any, about: Names) -> None:
        """Store the user's value for an option, with the columns that the value refers to."""
        declared = DECLARED[name]
        choice = UserChoice(declared.parse_and_validate(name, declared.default if value is None else value), about)
        self.choices_by_option[name] = [
            *(old for old in self.choices_by_option.get(name, ()) if old.offered_columns != about),
            choice,
        ]

    def latest_choice(self, name: str, about: Names = ()) -> UserChoice | None:
        """Return the user's latest choice for an option among those that refer to any of the columns in `about`, or
        None.
        """
        for choice in reversed(self.choices_by_option.get(name, ())):
            if choice.offered_columns == about or set(choice.offered_columns) & set(about):
                return choice
        return None


def as_column_names(value: str | Names | None) -> Names:
    """Return one column name, several or None as a tuple of names."""
    return ColumnNamesOption().parse_and_validate(value, "")

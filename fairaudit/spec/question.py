"""What is asked of a table. It is checked here, and holds only plain values."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableText, quoted_list, say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.corrections import ALL, DataCorrections, is_positive_number
from fairaudit.spec.declaration import (
    BooleanOption,
    ColumnNameOption,
    ColumnNamesOption,
    FreeTextOption,
    OrderedNamesOption,
    PerColumnOption,
    SingleChoiceOption,
    TextListOption,
    TextMappingOption,
    option,
)
from fairaudit.spec.shape import TableShape, TableShapeOptions

MEDIAN = "median"  # in place of a cut-off
# The options that mend a table, and those that only an amount has.
STEPS = (*DataCorrections.declared_options(), "leave_out_rows", "drop_repeats", "per_person")
OF_AMOUNTS = ("better", "scale", "plus", "per", "per_else", "amounts_in", "pay_basis", "factors")


class CutoffDirection(StrEnum):
    """Which side of a cut-off is favourable."""

    AT_LEAST = "at least"
    ABOVE = "above"
    AT_MOST = "at most"
    BELOW = "below"


class BetterDirection(StrEnum):
    """Which way an amount is better for the person."""

    HIGHER = "higher"
    LOWER = "lower"


class AmountScale(StrEnum):
    """Whether amounts such as pay are compared in percent or in their own units."""

    PERCENT = "percent"
    UNITS = "units"


class RepeatedIdMeaning(StrEnum):
    """What several rows with the same ID mean, such as parts of one person's pay or one record entered twice."""

    SEPARATE = "separate"  # decisions or payments of their own
    LATEST = "latest"  # entries of which the last one counts
    SUM = "sum"  # parts of one amount


class DecisionKind(StrEnum):
    """The kind of decision that is audited, such as hiring or credit."""

    HIRING = "hiring"
    PROMOTION = "promotion"
    LAYOFF = "layoff"
    PAY = "pay"
    CREDIT = "credit"
    ADMISSION = "admission"
    OTHER = "other"


class Jurisdiction(StrEnum):
    """Whose law an audit goes by. Each has a file in `study/laws`."""

    US = "US"
    GB = "GB"
    EU = "EU"


class ContextVariableJudgement(StrEnum):
    """The user's judgement of a context variable. Each value is the name of the option that records it."""

    NONE = "none"
    ACCEPTED = "accepted"
    DOUBTFUL = "doubtful"


def default_cutoff_direction(cutoff: str) -> CutoffDirection:
    return CutoffDirection.ABOVE if cutoff.lower() == MEDIAN else CutoffDirection.AT_LEAST


def merge_option_values(old: Any, added: Any) -> Any:
    """Return an option's value with more added to it: lists are joined, and mappings are merged."""
    if isinstance(added, dict):
        return (old or {}) | {key: merge_option_values((old or {}).get(key), part) for key, part in added.items()}
    return list(dict.fromkeys([*(old or ()), *added])) if isinstance(added, list) else added


@dataclass(frozen=True)
class Question(DataCorrections, TableShapeOptions):
    """What to audit in a table: the outcome, the sensitive columns, the classes and the context variables.

    Values are kept as text and looked up in their column.
    """

    outcome: str = option(
        ColumnNameOption(),
        "--outcome COLUMN",
        "the decision",
        role=say("the outcome"),
        replaces=("decision", "shape", "out_of", "rest", "in_percent", "within"),
    )
    sensitive: tuple[str, ...] = option(
        ColumnNamesOption(),
        "--sensitive COLUMN",
        "a sensitive column (default: those found)",
        role=say("a sensitive column"),
    )
    favourable: tuple[str, ...] = option(
        TextListOption(),
        "--favourable VALUE",
        "a favourable value of the outcome",
        columns_option="outcome",
        replaces=("cutoff", "direction", "ratings", *OF_AMOUNTS),
    )
    cutoff: str | None = option(
        FreeTextOption(),
        "--cutoff NUMBER",
        "for a numeric outcome, the pass mark, or “median”",
        columns_option="outcome",
        replaces=("favourable", "ratings", *OF_AMOUNTS),
    )
    direction: CutoffDirection | None = option(
        SingleChoiceOption(CutoffDirection),
        "--direction",
        "which side of the cut-off is favourable",
        name_in_messages="The direction",
        columns_option="outcome",
    )
    better: BetterDirection | None = option(
        SingleChoiceOption(BetterDirection),
        "--better",
        "the outcome is an amount, such as pay, and this way is better",
        columns_option="outcome",
        replaces=("favourable", "cutoff", "direction", "ratings"),
    )
    scale: AmountScale | None = option(
        SingleChoiceOption(AmountScale),
        "--scale",
        "how amounts are compared (default: percent, or units for percentages)",
        columns_option="outcome",
    )
    plus: tuple[str, ...] = option(
        ColumnNamesOption(), "--plus COLUMN", "add this to the amount", role=say("a part of the amount")
    )
    per: str | None = option(
        ColumnNameOption(), "--per COLUMN", "hours or a full-time share, to scale the amount by", role=say("the hours")
    )
    per_else: tuple[str, ...] = option(
        ColumnNamesOption(),
        "--per-else COLUMN",
        "more columns of hours, for rows that have none",
        role=say("the hours"),
    )
    amounts_in: str | None = option(
        ColumnNameOption(), "--amounts-in COLUMN", "each amount's currency or pay basis", role=say("the amounts' unit")
    )
    pay_basis: str | None = option(
        ColumnNameOption(),
        "--pay-basis COLUMN",
        "the pay basis, if --amounts-in is the currency",
        role=say("the pay basis"),
    )
    factors: dict[str, str] = option(
        TextMappingOption(),
        "--factor VALUE=TIMES",
        "what one such unit is worth, as in SEK=0.09",
        columns_option="amounts_in",
    )
    leave_out: tuple[str, ...] = option(
        TextListOption(), "--leave-out VALUE", "an outcome to leave out, such as withdrawn", columns_option="outcome"
    )
    blank_unfavourable: bool = option(
        BooleanOption(),
        "--blank-unfavourable",
        "a blank outcome is a refusal, not a row to leave out",
        columns_option="outcome",
    )
    protected: tuple[str, ...] = option(
        TextListOption(),
        "--protected VALUE",
        "a category of the protected class (default: all but the reference)",
        columns_option="sensitive",
    )
    reference: tuple[str, ...] = option(
        TextListOption(),
        "--reference VALUE",
        "a category of the reference class (default: the rest, or the largest)",
        columns_option="sensitive",
    )
    unknown: tuple[str, ...] = option(
        TextListOption(), "--unknown [COLUMN=]VALUE", "a sensitive value that means unknown", columns_option="sensitive"
    )
    context: tuple[str, ...] | None = option(
        ColumnNamesOption(),
        "--context COLUMN",
        "a context variable (default: every suitable column)",
        negative_flag=("--no-context", "use no context"),
        role=say("context"),
        can_share_role=True,
    )
    bins: dict[str, tuple[str, ...]] = option(
        PerColumnOption(TextListOption()), "--bins COLUMN=EDGE", "where a bin or an age band starts, as in age=40"
    )
    where: dict[str, tuple[str, ...]] = option(
        PerColumnOption(TextListOption()), "--where COLUMN=VALUE", "keep only such rows; a year works on dates"
    )
    by: str | None = option(
        ColumnNameOption(),
        "--by COLUMN",
        "the unit, such as the department or the job: each is also tested by itself",
        role=say("the breakdown"),
        can_share_role=True,
    )
    count: str | None = option(
        ColumnNameOption(), "--count COLUMN", "how many people each row stands for", role=say("the count column")
    )
    id_column: str | None = option(
        ColumnNameOption(), "--id COLUMN", "shown in the lists of people and changes", role=say("the ID")
    )
    truth: str | None = option(
        ColumnNameOption(), "--truth COLUMN", "the true outcome, for error rates", role=say("the true outcome")
    )
    truth_favourable: tuple[str, ...] = option(
        TextListOption(), "--truth-favourable VALUE", "a favourable value of it", columns_option="truth"
    )
    cluster: str | None = option(
        ColumnNameOption(), "--cluster COLUMN", "rows with the same value belong together, as one person's do"
    )
    weight: str | None = option(ColumnNameOption(), "--weight COLUMN", "sampling weights", role=say("the weight"))
    accepted: tuple[str, ...] = option(
        ColumnNamesOption(), "--accepted COLUMN", "a context variable that was known beforehand and is a lawful reason"
    )
    doubtful: tuple[str, ...] = option(
        ColumnNamesOption(), "--doubtful COLUMN", "a context variable that may not be a fair reason"
    )
    leave_out_rows: dict[str, tuple[str, ...]] = option(
        PerColumnOption(TextListOption()), "--leave-out-rows COLUMN=VALUE", "rows that are no decisions, such as totals"
    )
    drop_repeats: bool | None = option(
        BooleanOption(),
        "--drop-repeats",
        "count rows that were exported several times once",
        negative_flag=("--keep-repeats", "identical rows are different decisions"),
    )
    per_person: dict[str, RepeatedIdMeaning] = option(
        PerColumnOption(SingleChoiceOption(RepeatedIdMeaning), "What the rows are"),
        "--per-person ID=HOW",
        "rows with one ID are “separate”, count by the “latest”, or “sum” to one amount",
    )

    stages: dict[str, tuple[str, ...]] | None = option(
        OrderedNamesOption(),
        "--stages NAME[=VALUE]",
        "the stages in order: values of the outcome, or columns with their passing values",
        name_in_messages="The stages",
        negative_flag=("--no-stages", "it was decided in one step"),
        columns_option="outcome",
    )
    stage_column: str | None = option(
        ColumnNameOption(),
        "--stage-column COLUMN",
        "holds the stages, if the outcome does not",
        columns_option="outcome",
    )
    row_per_stage: bool | None = option(
        BooleanOption(),
        "--row-per-stage",
        "a candidate has a row for each stage (default: worked out)",
        negative_flag=("--row-per-candidate", "each row has the furthest stage of one application"),
    )
    known_from: dict[str, str] = option(
        PerColumnOption(FreeTextOption()), "--known-from COLUMN=STAGE", "context only for those who reached this stage"
    )
    stage: str | None = option(
        FreeTextOption(), "--stage NAME", "audit only the passage to this stage", columns_option="outcome"
    )

    decision: DecisionKind | None = option(
        SingleChoiceOption(DecisionKind),
        "--decision",
        "the kind of decision (default: from the table)",
        columns_option="outcome",
    )
    law: Jurisdiction | None = option(
        SingleChoiceOption(Jurisdiction), "--law", "whose law to go by (default: none is assumed)"
    )
    follows: tuple[str, ...] = option(
        ColumnNamesOption(), "--follows COLUMN", "a column that follows from the decision, and so is no reason for it"
    )
    ratings: BetterDirection | None = option(
        SingleChoiceOption(BetterDirection),
        "--ratings",
        "the outcome is a rating on a short scale, and this way is better",
        columns_option="outcome",
        replaces=("favourable", "cutoff", "direction", *OF_AMOUNTS),
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "direction", self.direction or None)
        super().__post_init__()
        if self.cutoff is not None:
            object.__setattr__(self, "cutoff", self.cutoff.strip().lower())
            object.__setattr__(self, "direction", self.direction or default_cutoff_direction(self.cutoff))
        if self.outcome is None and self.stages and self.stage_column is None:
            object.__setattr__(self, "outcome", list(self.stages)[-1])
        if self.outcome is None:
            raise InputError(
                say(
                    "Choose the column that holds the outcome. If the rows are totals, or only those who were chosen, "
                    "say so with {--shape}."
                )
            )
        if not self.sensitive:
            raise InputError(say("Choose at least one sensitive column, such as sex or race."))
        self._check_outcome()
        self._check_table_shape_options()
        if not all(map(is_positive_number, self.factors.values())):
            raise InputError(say("Give each factor as a plain number above 0, as in SEK=0.09."))
        if len(self.per_person) > 1 or (RepeatedIdMeaning.SUM in self.per_person.values() and self.better is None):
            raise InputError(say("Rows are one person's by a single ID, and only an amount can be added up."))
        if self.cluster in (self.outcome, *self.sensitive):
            raise InputError(
                say(
                    "Rows cannot belong together by “{cluster}”, which is what the audit compares.",
                    cluster=self.cluster,
                )
            )
        if both := [name for name in self.accepted if name in self.doubtful]:
            raise InputError(
                say("{both} cannot be both accepted and doubtful. Give one answer.", both=quoted_list(both))
            )

    def _check_table_shape_options(self) -> None:
        if self.shape == TableShape.CHOSEN and not self.population:
            raise InputError(say("Give the shares of the population to compare with, using {--population}."))
        if self.shape == TableShape.CHOSEN and (self.sensitive[1:] or self.context or self.weight or self.cluster):
            raise InputError(
                say("A population is compared by one trait at a time, and without context, weights or clusters.")
            )
        if self.shape == TableShape.VERSIONS and not self.versions_of:
            raise InputError(
                say("Say which column tells the case that each row is a version of, with {--versions-of}.")
            )
        if self.shape == TableShape.VERSIONS and (self.count or self.weight):
            raise InputError(say("Each version of a case needs a row of its own, without a count or a weight."))
        if self.shape == TableShape.MEANS and not (self.count and self.better):
            raise InputError(
                say("For averages, name the head count with {--count}, and say which way is better with {--better}.")
            )

    def _check_outcome(self) -> None:
        name = self.outcome
        if self.stages and (self.better is not None or self.cutoff is not None):
            raise InputError(say("Stages lead to a yes or a no. Choose such an outcome, or take the stages out."))
        if not self.stages and (self.stage or self.stage_column or self.known_from):
            raise InputError(say("Give the stages in their order, with {--stages}."))
        if self.better is not None:
            if self.favourable or self.cutoff is not None or self.blank_unfavourable or self.truth is not None:
                raise InputError(
                    say("As an amount, “{name}” has no favourable values, cut-off or true outcome.", name=name)
                )
        elif any(getattr(self, option) for option in OF_AMOUNTS):
            raise InputError(
                say("Say whether more or less of “{name}” is better for a person, with {--better}.", name=name)
            )
        elif not self.favourable and self.cutoff is None and not (self.stages or self.ratings):
            raise InputError(
                say(
                    "Say which values of “{name}” are favourable, or give a cut-off. For an amount, use {--better}.",
                    name=name,
                )
            )
        if self.favourable and self.cutoff is not None:
            raise InputError(say("Give either favourable values or a cut-off for “{name}”, not both.", name=name))

    @property
    def amount_columns(self) -> tuple[str, ...]:
        """Return the columns that an amount is worked out from. A decision has none."""
        return (self.outcome, *self.plus, *self.hours_columns) if self.better else ()

    @property
    def currency_and_pay_basis_columns(self) -> tuple[str, ...]:
        """Return the columns that give each amount's currency or pay basis."""
        return tuple(filter(None, [self.amounts_in, self.pay_basis]))

    @property
    def hours_columns(self) -> tuple[str, ...]:
        """Return the columns of hours. Each row uses the first in which it has a value."""
        return (*filter(None, [self.per]), *self.per_else)

    def answer_for_variable(self, column: str) -> ContextVariableJudgement:
        return (
            ContextVariableJudgement.ACCEPTED
            if column in self.accepted
            else ContextVariableJudgement.DOUBTFUL
            if column in self.doubtful
            else ContextVariableJudgement.NONE
        )

    def user_confirmed_value_is_correct(self, column: str, value: str = ALL) -> bool:
        """Return whether the user has confirmed that a column's value is right as it is written."""
        return not {ALL, normalise_text(value)}.isdisjoint(map(normalise_text, self.as_written.get(column, ())))

    def unknown_values_of(self, column: str) -> list[str]:
        """Return the values that mean unknown in one trait. An entry such as “race=Other” is of that trait alone."""
        parts = (entry.partition("=") for entry in self.unknown)
        return [
            *self.unknown,
            *(value for name, _, value in parts if value and normalise_text(name) == normalise_text(column)),
        ]

    def option_with_values_added(self, name: str, added: Any) -> dict[str, Any]:
        """Return `{name: value}` for an option, with `added` merged into its present value."""
        return {name: merge_option_values(getattr(self, name), added)}

    @property
    def has_named_classes(self) -> bool:
        """Return whether a protected or reference class is named.

        If neither is, every category of every trait is audited.
        """
        return bool(self.protected or self.reference) and self.shape != TableShape.CHOSEN

    def without_variables(self, names: Collection[str]) -> "Question":
        """Return the same question, with some variables taken out of its context."""
        context = [name for name in self.context or () if name not in names]
        accepted = [name for name in self.accepted if name not in names]
        known_from = {name: stage for name, stage in self.known_from.items() if name not in names}
        return replace(self, context=tuple(context), accepted=tuple(accepted), known_from=known_from)

    def column_roles(self) -> dict[str, TranslatableText]:
        """Return the role of each column that cannot be context, raising `InputError` if a column has two roles."""
        taken: dict[str, TranslatableText] = {}
        for name, declared in sorted(self.declared_options().items(), key=lambda named: named[1].can_share_role):
            if declared.role is None:
                continue
            value = getattr(self, name)
            for column in [value] if isinstance(value, str) else value or ():
                if taken.get(column, declared.role) != declared.role:
                    raise InputError(
                        say(
                            "“{column}” cannot be both {value} and {role}. Give it one role.",
                            column=column,
                            value=taken[column],
                            role=declared.role,
                        )
                    )
                if not declared.can_share_role:
                    taken[column] = declared.role
        return taken

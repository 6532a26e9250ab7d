"""The audit's options while a form is being filled in.

A choice that no longer fits is kept for later, and is no error.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.methods.gap.proxies import rank_proxy_variables
from fairaudit.propose import suggest
from fairaudit.propose.choices import Names, OutcomeType, RelabelCountRule, UserChoice, UserChoices, as_column_names
from fairaudit.propose.proposal import CLASS_OPTIONS, OptionsWithDefaults
from fairaudit.propose.shapes import RESHAPING_OPTIONS
from fairaudit.propose.suggest_outcome import MOST_LISTED_NUMBERS
from fairaudit.spec.declaration import (
    ColumnNameOption,
    ColumnNamesOption,
    Options,
    PerColumnOption,
    TextListOption,
    TextMappingOption,
)
from fairaudit.spec.question import MEDIAN, ContextVariableJudgement, Question
from fairaudit.spec.reading import CombiningOptions, ReadingOptions
from fairaudit.spec.repair_plan import RepairMethod, RepairPlan
from fairaudit.spec.request import DECLARED, AuditRequest
from fairaudit.spec.shape import TableShape
from fairaudit.study.amounts import default_comparison_scale
from fairaudit.study.attributes import any_column_has_value, read_attributes
from fairaudit.study.classes import ClassAssignment
from fairaudit.study.population import AuditedRows, build_audited_rows
from fairaudit.study.prepare import Study, prepare_study
from fairaudit.study.stage_progress import EVERYONE

_INITIAL_VALUES = {"cutoff": MEDIAN, "threshold": 0.5, "share": 0.05}


class DraftOptions(OptionsWithDefaults):
    """The audit's options while the user edits them in the dashboard, with a suggested default for each one not chosen.

    Reading an option never changes a choice.
    """

    def __init__(self, choices: UserChoices | None = None) -> None:
        self.choices = choices or UserChoices()
        self.shape_problem: InputError | None = None  # why the table could not be reshaped
        super().__init__(None, {})

    # Choosing

    def choose(self, name: str, value: Any) -> None:
        """Store the user's value for an option.

        Related defaults are stored too, so that they do not change unexpectedly on the form.
        """
        if name == "context":
            value = self._context_including_unavailable_variables(value)
        if name == "stages" and not self.stored_choice("stage_column"):
            self.choices.store_choice("stage_column", self["stage_column"], self.columns_used_by_option(name))
        if name == "unknown":  # what would be unknown by itself, and was taken off the list, stands as it is written
            for column in self["sensitive"]:
                if standing := [
                    label for label in self._values_meaning_not_stated([column]) if label not in (value or ())
                ]:
                    self.choose_for_column("as_written", column, [*self["as_written"].get(column, ()), *standing])
        self.choices.store_choice(name, value, self.columns_used_by_option(name))

    def apply_options(self, options: Mapping[str, Any]) -> None:
        """Store the options that a concern or an error proposes, as if the user had chosen them."""
        for name, value in options.items():
            if name != "bins":
                self.choose(name, value)
        if OutcomeType.is_specified(options) and self["outcome"]:
            self.choose_outcome_type(OutcomeType.implied_by_options(options))
        for column, edges in options.get("bins", {}).items():
            if column in self["sensitive"]:
                self.choose_bands(column, edges)
            else:
                self.choose_for_column("bins", column, edges)

    def choose_columns(self, name: str, chosen: Sequence[str], offered: Sequence[str]) -> None:
        """Set which of the `offered` columns have a value for an option that is set column by column."""
        kept = {column: values for column, values in self[name].items() if column in chosen or column not in offered}
        self.choose(name, kept | {column: () for column in chosen if column not in kept})

    def choose_for_column(self, name: str, column: str, value: Any) -> None:
        """Set one column's value of a per-column option, or remove that column with None."""
        self.choose(name, {c: part for c, part in (self[name] | {column: value}).items() if part is not None})

    def choose_outcome_type(self, form: OutcomeType) -> None:
        """Set which kind of outcome the outcome column is read as."""
        self.choices.outcome_forms[self["outcome"]] = form

    def choose_bands(self, column: str, edges: Sequence[str]) -> None:
        """Set where the bands of a numeric trait such as age start.

        If the user had chosen the lowest or the highest band as a class, the new lowest or highest band takes its
        place.
        """
        labels = self.band_labels(column)
        self.choices.band_ends |= {labels[end]: (column, end) for end in (0, -1) if labels}
        self.choices.band_starts_by_column[column] = tuple(edges)

    def answer_for_variable(self, column: str, answer: ContextVariableJudgement) -> None:
        """Record whether the user accepts a context variable as a fair reason, or doubts it."""
        for name in (ContextVariableJudgement.ACCEPTED, ContextVariableJudgement.DOUBTFUL):
            others = [other for other in self[name] if other != column]
            self.choose(name, [*others, column] if answer == name else others)

    def choose_relabel_count_rule(self, amount: RelabelCountRule) -> None:
        """Set the rule for how many people a repair relabels."""
        self.choices.relabel_extent = amount

    def _context_including_unavailable_variables(self, chosen: Sequence[str]) -> list[str]:
        """Return the chosen context variables plus those that are temporarily unavailable, so that they can be restored
        later.
        """
        shown = self["context"]
        earlier = self.choices.latest_choice("context")
        unfit = self.population().reasons_for_excluding_columns
        self.choices.context_kept_despite_role |= {name: self._columns_by_option for name in chosen if name in unfit}
        kept = unfit if earlier is None or earlier.value is None else earlier.value
        hidden = [name for name in kept if name not in shown]
        return [*chosen, *(name for name in hidden if name not in chosen)]

    # The options as they stand

    @property
    def _columns_by_option(self) -> Names:
        return (self["outcome"], *self["sensitive"])

    def __getitem__(self, name: str) -> Any:
        choice = self.stored_choice(name)
        is_settled = name in self.options_implied_by_reshaping and name in ("outcome", "count", "shape")
        if (
            choice is None
            or is_settled
            or (choice.value is None and name in ("context", "better", "scale", "decision", *_INITIAL_VALUES))
        ):
            return DECLARED[name].parse_and_validate(name, self._default_for_option(name))
        fitting = self._choice_without_invalid_values(name, choice)
        if choice.value and not fitting and name not in ("context", "known_from"):
            return DECLARED[name].parse_and_validate(name, self._default_for_option(name))
        return fitting

    def stored_choice(self, name: str) -> UserChoice | None:
        """Return what the user chose for an option, whether or not that fits the table."""
        return self.choices.latest_choice(name, self.columns_used_by_option(name))

    def is_chosen(self, name: str) -> bool:
        return (choice := self.stored_choice(name)) is not None and not (name == "decision" and choice.value is None)

    def chosen_options_of(self, options: type[Options]) -> dict[str, Any]:
        """Return the values of those options of one class that differ from their defaults."""
        return {name: self[name] for name in options.declared_options() if self[name] != DECLARED[name].default}

    def columns_used_by_option(self, name: str) -> Names:
        """Return the columns whose values the option `name` refers to."""
        return as_column_names(self[about]) if (about := DECLARED[name].columns_option) else ()

    def _default_for_option(self, name: str) -> Any:
        if name in self.options_implied_by_reshaping:
            return self.options_implied_by_reshaping[name]
        match name:
            case "context":
                return tuple(self.population().default_context)
            case "known_from" if self["stages"]:
                return self.population().when_columns_become_known.known_from(None)
            case "scale" if self["outcome"]:
                return default_comparison_scale(self.columns, self["outcome"], self["plus"], bool(self["versions_of"]))
            case "unknown":
                return self._values_meaning_not_stated(self["sensitive"])
        return _INITIAL_VALUES[name] if name in _INITIAL_VALUES else super()._default_for_option(name)

    def _categories_named_by_user(self) -> Names:
        latest = (choice for side in CLASS_OPTIONS for choice in self.choices.choices_by_option.get(side, ())[-1:])
        return tuple(value for choice in latest for value in choice.value)

    def _may_convert_birth_dates(self) -> bool:
        """Return whether dates of birth are read as ages.

        On a form they always are, as the data correction is visible and undoable.
        """
        return self._columns is not None

    def _context_variables_chosen_by_user(self) -> Names:
        return as_column_names(choice.value) if (choice := self.stored_choice("context")) else ()

    def _suggested_age_cutoff(self, name: str) -> Names:
        return (
            ()
            if name in self.choices.band_starts_by_column
            else suggest.suggest_age_cutoff(self.columns, name, self.legal_setting)
        )

    def _choice_without_invalid_values(self, name: str, choice: UserChoice) -> Any:
        """Return as much of the user's choice for an option as is still valid for this table and the other choices."""
        value, declared = choice.value, DECLARED[name]
        match name, declared.type:
            case "context", _ if self["shape"] == TableShape.CHOSEN:
                return ()
            case "context", _:
                insisted = {
                    column
                    for column, subjects in self.choices.context_kept_despite_role.items()
                    if subjects == self._columns_by_option
                }
                fit = {
                    *self.columns_suitable_as_context(),
                    *insisted.intersection(self.population().candidate_context_columns),
                }
                return tuple(column for column in value if column in fit)
            case "protected" | "reference", _:
                return tuple(
                    dict.fromkeys(
                        filter(None, (self._current_category_label(entry, choice.offered_columns) for entry in value))
                    )
                )
            case "unknown", _:
                columns = self["sensitive"]
                if columns != choice.offered_columns:
                    value = [one for one in value if any_column_has_value(one, map(self.columns.__getitem__, columns))]
                return tuple(
                    dict.fromkeys(
                        [
                            *value,
                            *self._values_meaning_not_stated(c for c in columns if c not in choice.offered_columns),
                        ]
                    )
                )
            case _, ColumnNameOption():
                return value if value in self.columns.names else None
            case _, ColumnNamesOption():
                return tuple(column for column in value if column in self.columns.names)
            case _, PerColumnOption():
                names, paired = self.columns.names, isinstance(declared.type.value_type, ColumnNameOption)
                return {c: part for c, part in value.items() if c in names and (not paired or part in names)}
            case _, TextMappingOption():
                return value
            case "leave_out", _ if len(self.decision_columns) > 1:
                return value
            case _, TextListOption() if choice.offered_columns:
                return self.values_as_spelt_in_column(choice.offered_columns[0], value)
        return value

    def _values_meaning_not_stated(self, names: Iterable[str]) -> Names:
        found = (self._cached_suggestion(suggest.suggest_unknown_values, self.columns[name]) for name in names)
        return tuple(dict.fromkeys(label for labels in found for label in labels))

    # The outcome, the classes and the context

    @property
    def outcome_type(self) -> OutcomeType:
        if (name := self["outcome"]) is None or not self.columns[name].is_ordered:
            return OutcomeType.VALUES
        return self.choices.outcome_forms.get(name) or self._default_outcome_type()

    def band_lower_edges(self) -> dict[str, Names]:
        """Return where the bands start for each sensitive column that can be cut into bands."""
        columns, chosen = [self.columns[name] for name in self["sensitive"]], self.choices.band_starts_by_column
        return {
            column.name: chosen.get(column.name, self._suggested_age_cutoff(column.name))
            for column in columns
            if len(column.numbers) > MOST_LISTED_NUMBERS or column.range_texts or chosen.get(column.name)
        }

    def classes(self) -> ClassAssignment:
        """Return the categories of the sensitive columns in the whole table, as they are when no class is named."""
        question = self._question_for_traits(self["sensitive"])

        def sort() -> ClassAssignment:
            everyone = np.arange(len(self.columns.table))
            classes = ClassAssignment.from_sensitive_columns(read_attributes(self.columns, question), everyone)
            return classes.with_classes_assigned(question, np.ones_like(everyone))

        return self._memo.get("classes", question, sort)

    def _current_category_label(self, entry: str, about: Names) -> str | None:
        """Return the current label of a category that the user chose.

        If the category is no longer in the table, its old label is kept, so that the error message can name it.
        """
        names = [entry, f"{about[0]}={entry}"] if len(about) == 1 else [entry]
        if entry in self.choices.band_ends:
            column, end = self.choices.band_ends[entry]
            names += [labels[end]] if (labels := self.band_labels(column)) else []
        return next(
            filter(self.classes().text_names_exactly_one_category, names),
            entry if set(about) <= set(self["sensitive"]) else None,
        )

    def _question_options(self) -> dict[str, Any]:
        """Return the options that define who is compared, which are all the question's options but the context
        variables.
        """
        later = ("context", "bins", "known_from", *ContextVariableJudgement)
        asked = {name: self[name] for name in Question.declared_options() if name not in later} | dict.fromkeys(
            self.outcome_type.inapplicable_options
        )
        if self["shape"] == TableShape.CHOSEN:
            asked["context"] = ()
        if not asked["stages"]:
            asked |= dict.fromkeys(("stage", "stage_column"))
        elif self.is_chosen("known_from"):
            stages = {*asked["stages"], EVERYONE}
            asked["known_from"] = {name: stage for name, stage in self["known_from"].items() if stage in stages}
        return asked | {"bins": {name: edges for name, edges in self.band_lower_edges().items() if edges}}

    def population(self) -> AuditedRows:
        """Return the population that the question selects, before any context is chosen."""
        if self.shape_problem:
            raise InputError(self.shape_problem.words, remedies=self.shape_problem.remedies)
        self._check_traits()
        self._check_outcome_direction()
        asked = self._question_options()
        lacks_favourable = self.outcome_type == OutcomeType.VALUES and not (asked["favourable"] or asked["stages"])
        if lacks_favourable and self["outcome"] and self["sensitive"]:
            raise InputError(say("Say which values of “{value}” are favourable.", value=self["outcome"]))
        question = Question.from_values(asked)
        return self._memo.get("population", question, lambda: build_audited_rows(self.columns, question))

    def columns_suitable_as_context(self) -> list[str]:
        """Return the columns that are fit to be context variables."""
        population = self.population()
        return [
            name
            for name in population.candidate_context_columns
            if name not in population.reasons_for_excluding_columns
        ]

    def _study_before_auto_corrections(self) -> Study:
        """Return the study of the table exactly as it is written, before any automatic data correction."""
        population, context = self.population(), self["context"]
        bins = {name: edges for name, edges in self["bins"].items() if edges and name in (*context, self["by"])}
        question = replace(population.question, bins=population.question.bins | bins)
        if (choice := self.stored_choice("context")) and choice.value is not None:
            question = replace(question, context=context)
            if question.stages and not self.is_chosen("known_from"):
                question = replace(question, known_from=self["known_from"])
        asked = population if question == population.question else replace(population, question=question)
        return self._memo.get("study", question, lambda: prepare_study(asked))

    def request(self, study: Study) -> AuditRequest:
        context = (*(study.question.context or ()), *study.question.known_from)
        accepted = tuple(name for name in self["accepted"] if name in context)
        doubtful = tuple(name for name in self["doubtful"] if name in context)
        request = super().request(study)
        question = replace(request.question, accepted=accepted, doubtful=doubtful)
        return replace(request, question=question, repair=self.repair_options() if self.wants_repair else {})

    # The other sets of options

    @property
    def table_reshaping_options(self) -> dict[str, Any]:
        """The user's choices among the options that decide how the table is reshaped."""
        outcome = self.choices.latest_choice("outcome")
        about = as_column_names(outcome.value if outcome else None)
        choices = {
            name: self.choices.latest_choice(name, about if DECLARED[name].columns_option else ())
            for name in RESHAPING_OPTIONS
        }
        return {name: choice.value for name, choice in choices.items() if choice}

    @property
    def file_reading_options(self) -> dict[str, Any]:
        return self.chosen_options_of(ReadingOptions)

    @property
    def file_combining_options(self) -> dict[str, Any]:
        return self.chosen_options_of(CombiningOptions)

    @property
    def wants_repair(self) -> bool:
        return any(map(self.choices.latest_choice, RepairPlan.declared_options()))

    def _strong_proxies(self) -> Names:
        return tuple(one.name for one in self._cached_suggestion(rank_proxy_variables, self.study()) if one.strong)

    def repair_options(self) -> dict[str, Any]:
        """Return the options that apply to the chosen repair method.

        By default, removing columns drops the strong proxies too.
        """
        if self.outcome_type == OutcomeType.AMOUNT:
            names = ("budget", "back_pay", "monthly")
            given = {name: self[name] for name in names if self[name] != DECLARED[name].default}
            return {"method": RepairMethod.RELABEL, "groups_only": self["groups_only"]} | given
        options = {"method": self["method"]}
        if self["method"] == RepairMethod.REMOVE:
            options["drop"] = self["drop"] if self.is_chosen("drop") else self._strong_proxies()
        elif self["method"] == RepairMethod.RELABEL:
            options |= {name: self[name] for name in ("score", "groups_only")}
            if self.choices.relabel_extent != RelabelCountRule.ENOUGH:
                options[self.choices.relabel_extent.value] = self[self.choices.relabel_extent]
            if (
                self["value"]
                and (value := self.values_as_spelt_in_column(self["outcome"], [self["value"]])[0]) in self["favourable"]
            ):
                options["value"] = value
        return options

"""An audit's options: what the user chose, and for the rest what the table suggests. Every default is decided here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, cast

from fairaudit.core.caching import ResultCache
from fairaudit.core.errors import InputError
from fairaudit.core.limits import check_size
from fairaudit.core.messages import ColumnHeading, join_with_or, quoted_list, say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose import suggest
from fairaudit.propose.choices import Names, OutcomeType, as_column_names
from fairaudit.propose.data_checks.auto_corrections import AutoCorrectedStudy, apply_harmless_data_corrections
from fairaudit.propose.head_counts import suggest_head_count_column
from fairaudit.propose.shapes import RESHAPING_OPTIONS, as_auditable_table
from fairaudit.propose.shapes.reshaping import NO, YES
from fairaudit.propose.shapes.versions import suggest_test_case_id_column
from fairaudit.propose.shapes.waiting_times import suggest_whether_event_is_favourable
from fairaudit.propose.suggest_outcome import (
    MOST_LISTED_NUMBERS,
    suggest_better_direction,
    suggest_decision_kind,
    suggest_favourable_values,
    suggest_outcome,
    suggest_undecided_values,
)
from fairaudit.propose.suggest_stages import suggest_stage_column, suggest_stages
from fairaudit.spec.corrections import DataCorrections
from fairaudit.spec.declaration import JOINER, Options
from fairaudit.spec.output_options import PayReportingLaw
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import ALL, OF_AMOUNTS, BetterDirection, DecisionKind, Question
from fairaudit.spec.reading import ColumnKind, CombiningOptions, ReadingOptions
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.spec.request import DECLARED, AuditRequest, OutputOptions
from fairaudit.spec.settings import Settings
from fairaudit.spec.shape import TableShape, TableShapeOptions
from fairaudit.study.attributes import read_attributes
from fairaudit.study.currencies import holds_currencies, suggest_currency_or_basis_column
from fairaudit.study.laws import LegalSetting, legal_setting_for
from fairaudit.study.layouts import KnownTableFormat, recognise_table_format
from fairaudit.study.pay_periods import PayPeriods
from fairaudit.study.population import build_audited_rows
from fairaudit.study.prepare import Study, prepare_study
from fairaudit.study.ratings import could_be_ratings
from fairaudit.study.stages import stages_are_column_names
from fairaudit.tables import hints
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

CLASS_OPTIONS = ("protected", "reference")
_MOST_SUGGESTIONS = 8  # of one kind, as for several sensitive columns


class OptionsWithDefaults:
    """An audit's options, where `proposal[name]` is the user's value or else the default that the table suggests.

    An `InputError` says what is missing or wrong. A default that needs the people classified first, such as the context
    variables or the largest class, is None here: the study's `FittedPreprocessing` settles it.
    """

    def __init__(self, columns: Columns | None, chosen_options: Mapping[str, Any]) -> None:
        self._chosen = chosen_options
        self.switch_to_table(columns)

    def switch_to_table(self, columns: Columns | None) -> None:
        """Switch to another table, or to another reading of the same one, and drop the cached suggestions."""
        self._columns = columns
        self._memo = ResultCache()
        self._suggestions = ResultCache(_MOST_SUGGESTIONS)

    @property
    def columns(self) -> Columns:
        """The table's columns, with the data corrections applied."""
        if self._columns is None:
            raise InputError(say("First open a table of decisions."))
        return self._columns

    def is_chosen(self, name: str) -> bool:
        """Return whether the user gave the option. An empty value, such as no stages, counts as a choice too."""
        return name in self._chosen and not (name == "decision" and self._chosen[name] is None)

    @property
    def legal_setting(self) -> LegalSetting:
        """The legal rules, such as the protected traits and age, for this kind of decision under the law that the user
        named.
        """
        return legal_setting_for(self["decision"], self["law"])

    def __getitem__(self, name: str) -> Any:
        return DECLARED[name].parse_and_validate(
            name, self._chosen[name] if self.is_chosen(name) else self._default_for_option(name)
        )

    def chosen_options_of(self, options: type[Options]) -> dict[str, Any]:
        """Return the values that the user gave for the options of one class."""
        return options.select_options_of_this_class(self._chosen)

    # The defaults

    def _cached_suggestion(self, suggestion: Callable[..., Any], *given: object) -> Any:
        return self._suggestions.get(suggestion, given, lambda: suggestion(*given))

    @property
    def recognised_table_format(self) -> KnownTableFormat | None:
        """The well-known table format, such as the US mortgage register's, that this table has, or None."""
        return cast(KnownTableFormat | None, self._cached_suggestion(recognise_table_format, self.columns))

    @property
    def suggested_outcome(self) -> tuple[str, Note] | None:
        """The column that seems to be the outcome, with a note on why, or None."""
        if self.recognised_table_format:
            return self.recognised_table_format.outcome, NoteTemplate.IN_LAYOUT(
                layout=self.recognised_table_format.title
            )
        return cast(tuple[str, Note] | None, self._cached_suggestion(suggest_outcome, self.columns))

    def _columns_read_without_correction(self) -> list[str]:
        """Return the columns that the user wants to be read exactly as they are written."""
        return [name for name, values in self["as_written"].items() if ALL in values]

    def _default_from_known_table_format(self, name: str) -> Any:
        """Return an option's default according to a well-known table format, or None if the table has none or it gives
        no default.
        """
        if name not in Question.declared_options() or not (layout := self.recognised_table_format):
            return None
        if name in ("favourable", "leave_out") and self["outcome"] == layout.outcome:
            return (
                self.values_as_spelt_in_column(layout.outcome, layout.outcome_values_present(self.columns)[name])
                or None
            )
        return layout.data_corrections(self.columns).get(name)

    @property
    def options_implied_by_reshaping(self) -> Mapping[str, Any]:
        """The options that follow from converting a table of totals or means, such as the name of its count column."""
        return {} if self._columns is None else self._columns.dataset.implied_options

    def _audit_includes_bonuses(self) -> bool:
        """Return whether bonuses are added to the audited pay by default, so that the findings and the EU tables cover
        the same pay.
        """
        return bool(
            self["pay_report"] == (PayReportingLaw.EU,)
            and self["worker_category"]
            and self.outcome_type == OutcomeType.AMOUNT
        )

    def _variable_pay_to_add(self) -> list[str]:
        """Return the columns of variable pay, provided that all of them cover the same period as basic pay."""
        # A program's context stands. On a form, a column leaves the context when it gets another role.
        taken = (self["outcome"], *as_column_names(self._chosen.get("context")))
        names = [name for name in map(self.columns.resolve_name, self["variable_pay"]) if name not in taken]
        periods = PayPeriods(self.columns[self["outcome"]], self["pay_period"], self["variable_pay_period"])
        return names if all(periods.variable_pay_period(name) == periods.basic_pay_period for name in names) else []

    def _may_be_paired_test_of_tool(self) -> bool:
        has_others = self._context_variables_chosen_by_user() or any(
            self[name] for name in ("cluster", "count", "weight", "per_person")
        )
        return bool(self["outcome"]) and (self["shape"] == TableShape.VERSIONS or not (self["shape"] or has_others))

    def _default_for_option(self, name: str) -> Any:
        if name in self.options_implied_by_reshaping:
            return self.options_implied_by_reshaping[name]
        if name == "leave_out" and self["outcome"]:
            return self._outcome_values_meaning_undecided()
        if (proposed := self._default_from_known_table_format(name)) is not None:
            return proposed
        match name:
            case "outcome" if self._chosen.get("stages") and not self._chosen.get("stage_column"):
                last = list(self["stages"])[-1]
                return last if last in self.columns.names else self.suggested_outcome and self.suggested_outcome[0]
            case "outcome":
                return self.suggested_outcome and self.suggested_outcome[0]
            case "plus" if self._audit_includes_bonuses():
                return self._variable_pay_to_add()
            case "versions_of" if self._may_be_paired_test_of_tool():
                return self._cached_suggestion(
                    suggest_test_case_id_column, self.columns, self["outcome"], self["sensitive"]
                )
            case "sensitive" | "by" if self["shape"] == TableShape.CHOSEN:
                trait, unit = self._cached_suggestion(
                    suggest.columns_matching_population_share_keys,
                    self.columns,
                    self["population"],
                    self._trait_columns(),
                )
                return unit if name == "by" else trait
            case "favourable" if self["shape"] == TableShape.TIMES:
                return suggest_whether_event_is_favourable(self["outcome"])
            case "decision" if self["outcome"]:
                return self._cached_suggestion(suggest_decision_kind, self.columns, self["outcome"])
            case "age_at" if self._may_convert_birth_dates():
                return self._cached_suggestion(suggest.suggest_ages_from_birth_dates, self.columns)
            case "sensitive":
                return self._trait_columns()
            case "leave_out_rows" if self["protected"] and not self["reference"] and len(self["sensitive"]) == 1:
                return self._cached_suggestion(
                    suggest.suggest_rows_to_omit_for_tick_box_trait, self.columns, self["sensitive"][0]
                )
            case "by":
                taken = (*self._columns_with_roles(), *self._columns_read_without_correction())
                return self._cached_suggestion(
                    suggest.suggest_department_column, self.columns, taken
                ) or self._only_other_text_column(taken)
            case "count" if self["outcome"] and not self["weight"]:
                found = self._cached_suggestion(suggest_head_count_column, self.columns, self["outcome"])
                return None if found in (*self["as_written"], *self._context_variables_chosen_by_user()) else found
            case "favourable" if self["outcome"]:
                outcome = (self.columns[self["outcome"]], self["decision"], self.is_chosen("decision"))
                return self._outcome_values_meaning_last_stage() or self._cached_suggestion(
                    suggest_favourable_values, *outcome
                )
            case "stage_column" | "stages" if self["outcome"] and self._may_have_stages():
                return self._suggested_stage_option(name)
            case "amounts_in" | "pay_basis" if self["outcome"] and self.outcome_type == OutcomeType.AMOUNT:
                roles = (
                    as_column_names(self[role])
                    for role in ("outcome", "sensitive", "plus", "per", "per_else", "weight")
                )
                unit = as_column_names(self["by"] if self.is_chosen("by") else None)
                taken = (*chain(*roles), *self["as_written"], *self._context_variables_chosen_by_user(), *unit)
                if name == "amounts_in":
                    basis = as_column_names(self["pay_basis"] if self.is_chosen("pay_basis") else None)
                    return self._cached_suggestion(
                        suggest_currency_or_basis_column, self.columns, self["outcome"], (*taken, *basis)
                    )
                if self["amounts_in"] and holds_currencies(self.columns[self["amounts_in"]]):
                    return self._cached_suggestion(
                        suggest_currency_or_basis_column, self.columns, self["outcome"], (*taken, self["amounts_in"])
                    )
            case "better" if self["outcome"]:
                return self._cached_suggestion(suggest_better_direction, self.columns[self["outcome"]])
        return DECLARED[name].default

    @property
    def has_named_classes(self) -> bool:
        """Whether the user named a protected or a reference class. If not, every category of every trait is audited."""
        return any(self[side] for side in CLASS_OPTIONS) and self["shape"] != TableShape.CHOSEN

    def _categories_named_by_user(self) -> Names:
        return tuple(value for side in CLASS_OPTIONS for value in as_column_names(self._chosen.get(side)))

    def _trait_columns(self) -> list[str]:
        """Return the columns that look like protected traits or, if classes are named, the columns that those belong
        to.
        """
        found: list[str] = self._cached_suggestion(
            suggest.suggest_traits, self.columns, self["outcome"], self.legal_setting
        )
        if not found and self["shape"] == TableShape.TOTALS and len(self.columns.names) == 3:
            found = self.columns.names[:1]  # the only column that says whom a row is about
        parts = [part for entry in self._categories_named_by_user() for part in entry.split(JOINER)]

        def holds(name: str, part: str) -> bool:
            is_band = suggest.suggest_age_cutoff(self.columns, name, self.legal_setting) and any(map(str.isdigit, part))
            return bool(
                normalise_text(part).startswith(f"{normalise_text(name)}=")
                or is_band
                or self.columns[name].find_value_code(part) is not None
            )

        return [name for name in found if any(holds(name, part) for part in parts)] or (found[:1] if parts else found)

    def _may_convert_birth_dates(self) -> bool:
        """Return whether dates of birth are read as ages by default, which is not so once the user names traits or
        context.
        """
        return not (self.is_chosen("sensitive") or self.is_chosen("context") or self._categories_named_by_user())

    def _check_traits(self) -> None:
        """Raise an `InputError` that lists the likely sensitive columns, if none was found or named."""
        if (
            self["outcome"]
            and not self["sensitive"]
            and (likely := suggest.likely_traits(self.columns, self["outcome"]))
        ):
            named = (
                say(
                    "“{column}” ({values})",
                    column=ColumnHeading(name),
                    values=quoted_list(self.columns[name].commonest_values(12), 3),
                )
                for name in likely
            )
            raise InputError(
                say(
                    "Choose at least one sensitive column, such as sex or race. It may be {columns}.",
                    columns=join_with_or(named),
                ),
                remedies=[{"sensitive": [name]} for name in likely],
            )

    def _only_other_text_column(self, taken: Names) -> str | None:
        """Return the only text column that a table of totals has besides its traits, such as the job, or None."""
        labels = (
            [name for name in self.columns.names if name not in taken] if self["shape"] == TableShape.TOTALS else []
        )
        return (
            labels[0]
            if len(labels) == 1
            and not self.columns[labels[0]].is_ordered
            and self.columns[labels[0]].distinct_count > 1
            else None
        )

    def _check_outcome_direction(self) -> None:
        """Raise an `InputError` if it is unknown whether a counted outcome is good, or which end of a rating scale is.

        The direction of a scale is never guessed, as 1 is the top rating in many firms.
        """
        if self["shape"] == TableShape.TOTALS and not self["favourable"]:
            raise InputError(
                say("Is it good for a person to be among those who are counted in “{column}”?", column=self["outcome"]),
                remedies=[{"favourable": [answer]} for answer in (YES, NO)],
            )
        if self["outcome"] and self.outcome_type == OutcomeType.RATINGS and not self["ratings"]:
            raise InputError(
                say(
                    "“{column}” seems to hold ratings. "
                    "Say whether a higher or a lower one is better, with {--ratings}.",
                    column=self["outcome"],
                ),
                remedies=[{"ratings": way.value} for way in BetterDirection],
            )

    def _columns_with_roles(self) -> Names:
        roles = (
            name
            for name, declared in Question.declared_options().items()
            if declared.role and not declared.can_share_role
        )
        return tuple(column for name in roles for column in as_column_names(self[name]))

    def _context_variables_chosen_by_user(self) -> Names:
        return as_column_names(self._chosen.get("context"))

    def _outcome_values_meaning_undecided(self) -> list[str]:
        """Return the outcome values that mean that no decision was made, such as “pending”, unless the user said
        otherwise.
        """
        proposed = []
        for column in map(self.columns.__getitem__, self.decision_columns):
            standing = self["as_written"].get(column.name, ())
            settled = set(map(column.find_value_code, (*standing, *self["favourable"])))
            found = self._default_from_known_table_format("leave_out") or self._cached_suggestion(
                suggest_undecided_values, column
            )
            proposed += [
                value for value in found if column.find_value_code(value) not in settled and ALL not in standing
            ]
        return proposed

    def _outcome_values_meaning_last_stage(self) -> Names:
        """Return the outcome values that mean the last stage, if the outcome column's values are the stages."""
        outcome = self["outcome"]
        found = self._cached_suggestion(suggest_stage_column, self.columns, outcome)
        stages = self["stages"] if self.is_chosen("stages") else found[1] if found and found[0] == outcome else None
        if not stages or (self.is_chosen("stage_column") and self["stage_column"] not in (None, outcome)):
            return ()
        name, values = next(reversed(stages.items()))
        return tuple(value for value in values or [name] if self.columns[outcome].find_value_code(value) is not None)

    def _may_have_stages(self) -> bool:
        """Return whether the outcome could be the end of a process, which a harm such as a search or layoff cannot."""
        return self.outcome_type == OutcomeType.VALUES and not (
            hints.adverse_action_stated_in_heading(self["outcome"]) or self["versions_of"]
        )

    def _suggested_stage_option(self, name: str) -> Any:
        """Return the suggested stages or their column. No column is suggested once the user has chosen the stages."""
        if name == "stage_column" and self.is_chosen("stages"):
            return None
        found = self._cached_suggestion(suggest_stages, self.columns, self["outcome"], self["favourable"])
        return found and found[1 if name == "stages" else 0]

    def _suggested_age_cutoff(self, name: str) -> Names:
        """Return the suggested age at which to cut a column, or nothing if the user gave bands or named single ages."""
        named = self._categories_named_by_user()
        if name in self["bins"] or any(self.columns[name].find_value_code(value) is not None for value in named):
            return ()
        return suggest.suggest_age_cutoff(self.columns, name, self.legal_setting)

    def notes_on_defaults(self) -> tuple[Note, ...]:
        """Return a note on each proposed default that shapes the question. The study has further notes of its own."""
        asked, outcome = self._question_options(), self["outcome"]
        why = self.suggested_outcome[1] if not self.is_chosen("outcome") and self.suggested_outcome else None
        notes: dict[str, Any] = {
            "outcome": why and NoteTemplate.TAKEN_AS_OUTCOME(column=outcome, note=why),
            "decision": NoteTemplate.TAKEN_AS_LAYOFF() if asked["decision"] == DecisionKind.LAYOFF else None,
            "age_at": next(
                (NoteTemplate.TAKEN_AS_BIRTHS(column=name, when=when) for name, when in asked["age_at"].items()), None
            ),
            "sensitive": NoteTemplate.TAKEN_AS_SENSITIVE(values=asked["sensitive"]),
            "favourable": NoteTemplate.TAKEN_AS_FAVOURABLE(values=asked["favourable"] or ()),
            "leave_out": NoteTemplate.TAKEN_AS_UNDECIDED(values=asked["leave_out"]),
            "better": NoteTemplate.TAKEN_AS_BETTER(column=outcome, side=asked["better"]),
            "by": NoteTemplate.TAKEN_AS_UNIT(column=asked["by"]),
            "plus": NoteTemplate.TAKEN_AS_PAY_TOO(columns=asked["plus"]),
            "amounts_in": NoteTemplate.TAKEN_AS_UNITS(column=asked["amounts_in"]),
            "pay_basis": NoteTemplate.TAKEN_AS_UNITS(column=asked["pay_basis"]),
            "leave_out_rows": NoteTemplate.TAKEN_AS_SIBLINGS(columns=asked["leave_out_rows"]),
            "count": NoteTemplate.TAKEN_AS_COUNT(column=asked["count"]),
            "versions_of": NoteTemplate.TAKEN_AS_VERSIONS(column=asked["versions_of"]),
            "stages": NoteTemplate.TAKEN_AS_STAGES(stages=asked["stages"] or ()),
            "recode": self.recognised_table_format
            and NoteTemplate.TAKEN_FROM_LAYOUT(layout=self.recognised_table_format.title),
        }
        aged = (
            NoteTemplate.TAKEN_AS_AGES(column=name, age=age)
            for name in asked["sensitive"]
            for age in self._suggested_age_cutoff(name)
            if self["shape"] != TableShape.MEANS
        )
        guessed = (
            name
            for name in notes
            if asked[name]
            and not self.is_chosen(name)
            and (name == "favourable" or name not in self.options_implied_by_reshaping)
        )
        return (*filter(None, map(notes.get, guessed)), *aged)

    # The outcome and the classes

    @property
    def outcome_type(self) -> OutcomeType:
        """The kind of outcome: an amount, a number with a cut-off, ratings or listed values."""
        return (
            OutcomeType.implied_by_options(self._chosen)
            if OutcomeType.is_specified(self._chosen)
            else self._default_outcome_type()
        )

    def _default_outcome_type(self) -> OutcomeType:
        if (name := self["outcome"]) is None:
            return OutcomeType.VALUES
        if self["shape"] == TableShape.MEANS:
            return OutcomeType.AMOUNT
        if could_be_ratings(column := self.columns[name]) and hints.heading_suggests_score(name):
            return OutcomeType.RATINGS
        if len(column.numbers) <= MOST_LISTED_NUMBERS:
            is_pay = hints.heading_suggests_pay(name) and column.kind == ColumnKind.NUMBER and column.numbers[-1] > 10
            return OutcomeType.AMOUNT if is_pay else OutcomeType.VALUES
        if not column.is_ordered or (
            column.kind == ColumnKind.DATE and self._cached_suggestion(suggest_stages, self.columns, name, ())
        ):
            return OutcomeType.VALUES
        return OutcomeType.AMOUNT if column.kind == ColumnKind.NUMBER and not column.range_texts else OutcomeType.CUTOFF

    @property
    def stages_are_columns(self) -> bool:
        """Whether each stage has a column of its own."""
        stages = self["stages"]
        return bool(stages) and stages_are_column_names(self.columns, stages, self["stage_column"], self["outcome"])

    @property
    def decision_columns(self) -> Names:
        """The names of the outcome column and of the other columns that record its stages."""
        others = self["stages"] if self.stages_are_columns else [self["stage_column"]]
        return tuple(dict.fromkeys([self["outcome"], *(name for name in others if name in self.columns.names)]))

    def values_as_spelt_in_column(self, name: str, values: Iterable[str]) -> Names:
        """Return the values spelt as the column `name` spells them.

        One that the column lacks is kept, so that an error names it.
        """
        column = self.columns[name]
        return tuple(
            dict.fromkeys(v if (code := column.find_value_code(v)) is None else column.label(code) for v in values)
        )

    def band_lower_edges(self) -> dict[str, Names]:
        """Return where the bands of each sensitive column start."""
        return {name: self["bins"].get(name) or self._suggested_age_cutoff(name) for name in self["sensitive"]}

    def _question_for_traits(self, names: Names) -> Question:
        bins = {name: edges for name, edges in self.band_lower_edges().items() if edges}
        others = {name: self[name] for name in ("unknown", "as_written", "age_at")}
        return Question("", names, ("",), bins=bins, **others)

    def band_labels(self, column: str) -> Names:
        """Return the labels of a sensitive column's bands, if it has any."""
        if not self.band_lower_edges().get(column):
            return ()
        try:
            return read_attributes(self.columns, self._question_for_traits((column,)))[0].labels
        except InputError:  # a mistyped edge must not keep the user from typing another
            return ()

    # What is audited

    @property
    def data_corrections(self) -> DataCorrections:
        """The corrections, such as recodings, that are applied when the columns are read."""
        return DataCorrections.from_values({name: self[name] for name in DataCorrections.declared_options()})

    def _question_options(self) -> dict[str, Any]:
        """Return the question's options.

        Defaults for other kinds of outcome become None; a choice for one is later an error.
        """
        self._check_traits()
        self._check_outcome_direction()
        idle = [name for name in self.outcome_type.inapplicable_options if not self.is_chosen(name)]
        asked = {name: None if name in idle else self[name] for name in Question.declared_options()}
        return asked | {
            "bins": self["bins"] | {name: edges for name, edges in self.band_lower_edges().items() if edges}
        }

    def study(self) -> Study:
        """Return the table prepared for the audit's question, with any harmless, probable data corrections applied."""
        return self.auto_corrected_study().study

    def auto_corrected_study(self) -> AutoCorrectedStudy:
        """Return the prepared study, together with the data corrections that were applied to it without asking."""
        asked = (self._study_before_auto_corrections(), self.has_named_classes)
        return self._memo.get(apply_harmless_data_corrections, asked, lambda: apply_harmless_data_corrections(*asked))

    def _study_before_auto_corrections(self) -> Study:
        return prepare_study(build_audited_rows(self.columns, Question.from_values(self._question_options())))

    def request(self, study: Study) -> AuditRequest:
        """Return all the audit's options with their defaults filled in, taking the question's from the prepared
        `study`.

        No class is named on the user's behalf.
        """
        settings = Settings.from_values(self.chosen_options_of(Settings))
        reading, repair, combining, output = map(
            self.chosen_options_of, (ReadingOptions, RepairPlan, CombiningOptions, OutputOptions)
        )
        question = study.question if self.has_named_classes else replace(study.question, reference=())
        return AuditRequest(question, settings, reading, repair, combining, output)


def _amount_may_be_rating_scale(columns: Columns, chosen_options: Mapping[str, Any]) -> bool:
    """Return whether an outcome that the user called an amount may really be a short rating scale, such as 1 to 5."""
    is_plain = (
        not any(chosen_options.get(name) for name in (*OF_AMOUNTS[1:], "count", "shape"))
        and not columns.dataset.implied_options
    )
    return bool(is_plain and chosen_options.get("outcome") and could_be_ratings(columns[chosen_options["outcome"]]))


def fill_in_default_options(dataset: Dataset, chosen_options: Mapping[str, Any]) -> OptionsWithDefaults:
    """Return the proposal for a table: the options that the user has `chosen_options`, and suggested defaults for the
    rest.
    """
    check_size(rows=len(dataset.table), columns=dataset.table.shape[1])
    columns = Columns(dataset)
    chosen_options = {name: DECLARED[name].parse_and_validate(name, value) for name, value in chosen_options.items()}
    if (
        shaped := as_auditable_table(columns, {name: chosen_options.get(name) for name in RESHAPING_OPTIONS})
    ) is not dataset:
        settled = {"outcome", "count", *TableShapeOptions.declared_options()}.intersection(shaped.implied_options)
        columns = Columns(shaped)
        chosen_options = {name: value for name, value in chosen_options.items() if name not in settled}
    for name in chosen_options.keys() & {*Question.declared_options(), *PeriodAndCutoffOptions.declared_options()}:
        chosen_options[name] = chosen_options[name] and DECLARED[name].type.with_columns_renamed(
            chosen_options[name], columns.resolve_name
        )
    # The user's data corrections add to those of a recognised table format.
    if "outcome" not in chosen_options and (layout := recognise_table_format(columns)):
        chosen_options |= {
            name: part | chosen_options[name]
            for name, part in layout.data_corrections(columns).items()
            if name in chosen_options
        }
    if chosen_options.get("better") and _amount_may_be_rating_scale(columns, chosen_options):
        chosen_options["ratings"] = chosen_options.pop("better")
    proposal = OptionsWithDefaults(columns, chosen_options)
    proposal.switch_to_table(columns.with_data_corrections(proposal.data_corrections))
    return proposal

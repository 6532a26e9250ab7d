"""An audit's options while they are being chosen: the user's choices where they fit the table, defaults elsewhere."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.memo import Memo
from fairaudit.core.notes import Code, Note
from fairaudit.propose import suggest
from fairaudit.propose.choices import Choice, Choices, Extent, Names, OutcomeForm, as_names
from fairaudit.propose.suggest_stages import suggest_stage_column, suggest_stages
from fairaudit.spec.declaration import ColumnName, ColumnNames, Options, PerColumn, Texts
from fairaudit.spec.mends import Mends
from fairaudit.spec.plan import Method
from fairaudit.spec.question import MEDIAN, Answer, Question
from fairaudit.spec.reading import Combining, Kind, Reading
from fairaudit.spec.request import DECLARED, Output
from fairaudit.spec.settings import Settings
from fairaudit.study.attributes import read_attributes
from fairaudit.study.classes import Category, Classes, Side
from fairaudit.study.layouts import layout_of
from fairaudit.study.population import Population, sort_people
from fairaudit.study.prepare import Study, prepare
from fairaudit.study.progress import EVERYONE
from fairaudit.study.stages import are_columns
from fairaudit.tables.meaning.columns import Columns

MOST_LISTED_NUMBERS = 6  # a column with more is cut, not picked from
_MOST_SUGGESTIONS = 8  # of one kind, as for several sensitive columns
_CLASSES = ("protected", "reference")
_OPENING_VALUES = {"cutoff": MEDIAN, "threshold": 0.5, "share": 0.05}


class Draft:
    """`draft[name]` is an option's value as it stands. Reading one never changes a choice.

    An `InputError` says what is still missing or wrong.
    """

    def __init__(self, choices: Choices | None = None) -> None:
        self.choices = choices or Choices()
        self.use(None)

    def use(self, columns: Columns | None) -> None:
        """Take another table, or another reading of it."""
        self._columns, self._memo, self._suggestions = columns, Memo(), Memo(_MOST_SUGGESTIONS)

    @property
    def columns(self) -> Columns:
        if self._columns is None:
            raise InputError("First open a table of decisions.")
        return self._columns

    # Choosing

    def choose(self, name: str, value: Any) -> None:
        for other in _CLASSES if name in _CLASSES else ():  # a layout's other class stays, unless it is chosen here
            if other != name and (proposed := self._from_layout(other)):
                self.choices.put(other, [entry for entry in proposed if entry not in value], self["sensitive"])
        if name == "context":
            value = self._with_hidden_context(value)
        if name == "stages" and not self.choice("stage_column"):
            self.choices.put("stage_column", self["stage_column"], self.about(name))
        if name == "unknown":  # what would be unknown by itself, and was taken off the list, stands as it is written
            for column in self["sensitive"]:
                if standing := [label for label in self._unstated([column]) if label not in (value or ())]:
                    self.choose_for("as_written", column, [*self["as_written"].get(column, ()), *standing])
        self.choices.put(name, value, self.about(name))

    def apply(self, options: Mapping[str, Any]) -> None:
        """Choose the options that a concern or an error proposes."""
        for name, value in options.items():
            if name != "bins":
                self.choose(name, value)
        for column, edges in options.get("bins", {}).items():
            if column in self["sensitive"]:
                self.choose_bands(column, edges)
            else:
                self.choose_for("bins", column, edges)

    def choose_columns(self, name: str, chosen: Sequence[str], offered: Sequence[str]) -> None:
        """For an option with values per column: which of the `offered` columns it has."""
        kept = {column: values for column, values in self[name].items() if column in chosen or column not in offered}
        self.choose(name, kept | {column: () for column in chosen if column not in kept})

    def choose_for(self, name: str, column: str, value: Any) -> None:
        """For an option with values per column: one column's, or None to take it out."""
        self.choose(name, {c: part for c, part in (self[name] | {column: value}).items() if part is not None})

    def choose_form(self, form: OutcomeForm) -> None:
        self.choices.forms[self["outcome"]] = form

    def choose_bands(self, column: str, edges: Sequence[str]) -> None:
        """A class that was the first or the last band stays so."""
        labels = self._band_labels(column)
        self.choices.band_ends |= {labels[end]: (column, end) for end in (0, -1) if labels}
        self.choices.bands[column] = tuple(edges)

    def answer(self, column: str, answer: Answer) -> None:
        for name in (Answer.ACCEPTED, Answer.DOUBTFUL):
            others = [other for other in self[name] if other != column]
            self.choose(name, [*others, column] if answer == name else others)

    def choose_amount(self, amount: Extent) -> None:
        self.choices.amount = amount

    def _with_hidden_context(self, chosen: Sequence[str]) -> list[str]:
        """A column that is unfit just now, or that was chosen and has another role now, returns when that ends."""
        shown, earlier, unfit = self["context"], self.choices.latest("context"), self.population().unfit
        self.choices.insisted |= {name: self._subjects for name in chosen if name in unfit}
        kept = unfit if earlier is None or earlier.value is None else earlier.value
        hidden = [name for name in kept if name not in shown]
        return [*chosen, *(name for name in hidden if name not in chosen)]

    # The options as they stand

    @property
    def _subjects(self) -> Names:
        return (self["outcome"], *self["sensitive"])

    def __getitem__(self, name: str) -> Any:
        choice = self.choice(name)
        if choice is None or (choice.value is None and name in ("context", "better", "scale", *_OPENING_VALUES)):
            return DECLARED[name].clean(name, self._default(name))
        fitting = self._fitting(name, choice)
        if choice.value and not fitting and name not in ("context", "known_from"):
            return DECLARED[name].clean(name, self._default(name))
        return fitting

    def choice(self, name: str) -> Choice | None:
        """What the user chose for an option, whether or not it fits."""
        return self.choices.latest(name, self.about(name))

    def about(self, name: str) -> Names:
        return as_names(self[about]) if (about := DECLARED[name].about) else ()

    def _suggested(self, suggestion: Callable[..., Any], *given: Hashable) -> Any:
        return self._suggestions.get(suggestion.__name__, given, lambda: suggestion(*given))

    @property
    def suggested_outcome(self) -> tuple[str, Note] | None:
        if layout := self._suggested(layout_of, self.columns):
            return layout.outcome, Code.IN_LAYOUT(layout=layout.title)
        found: tuple[str, Note] | None = self._suggested(suggest.suggest_outcome, self.columns)
        return found

    def _from_layout(self, name: str) -> Any:
        """None where the table has no known layout, or that has nothing to say."""
        if name not in Question.declared() or not (layout := self._suggested(layout_of, self.columns)):
            return None
        if name in ("favourable", "leave_out"):
            return self.spelt(layout.outcome, layout.about(self.columns, self["outcome"], ()).get(name, ())) or None
        if name in _CLASSES:
            chosen = [other for other in _CLASSES if self.choices.latest(other, self["sensitive"])]
            return None if chosen else layout.about(self.columns, None, self["sensitive"]).get(name)
        return (layout.mends(self.columns) | {"sensitive": layout.sensitive}).get(name)

    def _default(self, name: str) -> Any:
        if (proposed := self._from_layout(name)) is not None:
            return proposed
        match name:
            case "outcome":
                return self.suggested_outcome and self.suggested_outcome[0]
            case "sensitive":
                return self._suggested(suggest.suggest_sensitive, self.columns, self["outcome"])
            case "count":
                return self._suggested(suggest.suggest_count, self.columns)
            case "favourable" if self["outcome"]:
                return self._last_stage() or self._suggested(suggest.suggest_favourable, self.columns[self["outcome"]])
            case "leave_out" if self["outcome"]:
                columns = map(self.columns.__getitem__, self.decision_columns)
                return [value for column in columns for value in self._suggested(suggest.suggest_left_out, column)]
            case "stage_column" | "stages" if self.form == OutcomeForm.VALUES and self["outcome"]:
                return self._staged(name)
            case "known_from" if self["stages"]:
                return self.population().timing.known_from(None)
            case "better" if self["outcome"]:
                return self._suggested(suggest.suggest_better, self.columns[self["outcome"]])
            case "scale" if self["outcome"]:
                return self._suggested(suggest.suggest_scale, self.columns[self["outcome"]])
            case "unknown":
                return self._unstated(self["sensitive"])
            case "protected":
                aged = [column for column in self["sensitive"][:1] if suggest.suggest_band(self.columns, column)]
                older = [label for column in aged for label in self._band_labels(column)[-1:]]
                return tuple(label for label in older if label not in self["reference"])
            case "context":
                return tuple(self.population().default_context)
        return _OPENING_VALUES.get(name, DECLARED[name].default)

    def _last_stage(self) -> Names:
        """Its values, if the outcome's values are the stages."""
        outcome, chosen, held = self["outcome"], self.choice("stages"), self.choice("stage_column")
        found = self._suggested(suggest_stage_column, self.columns, outcome)
        stages = chosen.value if chosen else found[1] if found and found[0] == outcome else None
        if not stages or (held and held.value not in (None, outcome)):
            return ()
        name, values = next(reversed(stages.items()))
        return tuple(value for value in values or [name] if self.columns[outcome].find(value) is not None)

    def _staged(self, name: str) -> Any:
        """The suggested stages, or their column. That holds only for as long as they do."""
        found = self._suggested(suggest_stages, self.columns, self["outcome"], self["favourable"])
        if name == "stages":
            return found and found[1]
        return found[0] if found and not self.choice("stages") else None

    @property
    def stages_are_columns(self) -> bool:
        stages = self["stages"]
        return bool(stages) and are_columns(self.columns, stages, self["stage_column"], self["outcome"])

    @property
    def decision_columns(self) -> Names:
        """The outcome, and the other columns that record its stages."""
        others = self["stages"] if self.stages_are_columns else [self["stage_column"]]
        return tuple(dict.fromkeys([self["outcome"], *(name for name in others if name in self.columns.names)]))

    def _fitting(self, name: str, choice: Choice) -> Any:
        """As much of a choice as the table and the other choices leave room for."""
        value, declared = choice.value, DECLARED[name]
        match name, declared.type:
            case "context", _:
                insisted = {column for column, subjects in self.choices.insisted.items() if subjects == self._subjects}
                fit = {*self.suitable(), *insisted.intersection(self.population().candidates)}
                return tuple(column for column in value if column in fit)
            case "protected" | "reference", _:
                return tuple(dict.fromkeys(filter(None, (self._category(entry, choice.about) for entry in value))))
            case "unknown", _:
                columns = self["sensitive"]
                if columns != choice.about:
                    value = [one for one in value if any(self.columns[c].find(one) is not None for c in columns)]
                return tuple(dict.fromkeys([*value, *self._unstated(c for c in columns if c not in choice.about)]))
            case _, ColumnName():
                return value if value in self.columns.names else None
            case _, ColumnNames():
                return tuple(column for column in value if column in self.columns.names)
            case _, PerColumn():
                names, paired = self.columns.names, isinstance(declared.type.each, ColumnName)
                return {c: part for c, part in value.items() if c in names and (not paired or part in names)}
            case "leave_out", _ if len(self.decision_columns) > 1:
                return value
            case _, Texts() if choice.about:
                return self.spelt(choice.about[0], value)
        return value

    def spelt(self, name: str, values: Iterable[str]) -> Names:
        """Values as their column spells them. One that it lacks stays, to be asked about."""
        column = self.columns[name]
        return tuple(dict.fromkeys(v if (code := column.find(v)) is None else column.label(code) for v in values))

    def _unstated(self, names: Iterable[str]) -> Names:
        found = (self._suggested(suggest.suggest_unknown, self.columns[name]) for name in names)
        return tuple(dict.fromkeys(label for labels in found for label in labels))

    # The outcome, the classes and the context

    @property
    def form(self) -> OutcomeForm:
        if (name := self["outcome"]) is None or not (column := self.columns[name]).ordered:
            return OutcomeForm.VALUES
        if column.kind == Kind.DATE and self._suggested(suggest_stages, self.columns, name, ()):
            return self.choices.forms.get(name, OutcomeForm.VALUES)
        many = OutcomeForm.AMOUNT if column.kind == Kind.NUMBER and not column.spans else OutcomeForm.CUTOFF
        return self.choices.forms.get(name, many if len(column.numbers) > MOST_LISTED_NUMBERS else OutcomeForm.VALUES)

    def bands(self) -> dict[str, Names]:
        """The sensitive columns that can be cut into bands, with where their bands start."""
        columns, chosen = [self.columns[name] for name in self["sensitive"]], self.choices.bands
        return {
            column.name: chosen.get(column.name, suggest.suggest_band(self.columns, column.name))
            for column in columns
            if len(column.numbers) > MOST_LISTED_NUMBERS or column.spans or chosen.get(column.name)
        }

    def _about_classes(self, names: Names) -> Question:
        bins = {name: edges for name, edges in self.bands().items() if edges}
        return Question(
            "", names, ("",), bins=bins, **{name: self[name] for name in ("unknown", "as_written", "age_at")}
        )

    def _band_labels(self, column: str) -> Names:
        if not self.bands().get(column):
            return ()
        try:
            return read_attributes(self.columns, self._about_classes((column,)))[0].labels
        except InputError:  # a mistyped edge must not keep the user from typing another
            return ()

    def classes(self) -> Classes:
        """Of the whole table, as they stand if neither is named."""
        question = self._about_classes(self["sensitive"])

        def sort() -> Classes:
            everyone = np.arange(len(self.columns.table))
            classes = Classes.of(read_attributes(self.columns, question), everyone)
            return classes.with_sides(question, np.ones_like(everyone))

        return self._memo.get("classes", repr(question), sort)

    def largest(self) -> Category:
        """The reference class if neither is named: the audit's own, as soon as the question allows one."""
        try:
            return self.population().reference_class
        except InputError:
            return self.classes().whole(Side.REFERENCE)

    def _category(self, entry: str, about: Names) -> str | None:
        """What a class's entry is called now. If it has gone and its columns have not, it stays to be asked about."""
        names = [entry, f"{about[0]}={entry}"] if len(about) == 1 else [entry]
        if entry in self.choices.band_ends:
            column, end = self.choices.band_ends[entry]
            names += [labels[end]] if (labels := self._band_labels(column)) else []
        return next(filter(self.classes().has, names), entry if set(about) <= set(self["sensitive"]) else None)

    def population(self) -> Population:
        """Under the question without its context, and without the answers about that."""
        asked = {
            name: self[name] for name in Question.declared() if name not in ("context", "bins", "known_from", *Answer)
        }
        asked |= dict.fromkeys(self.form.idle)
        if not asked["stages"]:
            asked |= dict.fromkeys(("stage", "stage_column"))
        elif self.choice("known_from"):
            stages = {*asked["stages"], EVERYONE}
            asked["known_from"] = {name: stage for name, stage in self["known_from"].items() if stage in stages}
        if (
            self.form == OutcomeForm.VALUES
            and self["outcome"]
            and self["sensitive"]
            and not (asked["favourable"] or asked["stages"])
        ):
            raise InputError(f"Say which values of “{self['outcome']}” are favourable.")
        question = Question.of(asked | {"bins": {name: edges for name, edges in self.bands().items() if edges}})
        return self._memo.get("population", repr(question), lambda: sort_people(self.columns, question))

    def suitable(self) -> list[str]:
        """The columns that are fit to be context."""
        population = self.population()
        return [name for name in population.candidates if name not in population.unfit]

    def study(self) -> Study:
        population, context = self.population(), self["context"]
        bins = {name: edges for name, edges in self["bins"].items() if edges and name in (*context, self["by"])}
        picked = bool(population.too_many) and self.choices.latest("context") is None  # then that is a doubt
        question = replace(
            population.question, context=None if picked else context, bins=population.question.bins | bins
        )
        if question.stages and not self.choice("known_from"):
            question = replace(question, known_from=self["known_from"])
        return self._memo.get("study", repr(question), lambda: prepare(replace(population, question=question)))

    # The other sets of options

    def _values(self, options: type[Options]) -> dict[str, Any]:
        return {name: self[name] for name in options.declared()}

    def _set(self, options: type[Options]) -> dict[str, Any]:
        return {name: value for name, value in self._values(options).items() if value != DECLARED[name].default}

    @property
    def reading(self) -> dict[str, Any]:
        return self._set(Reading)

    @property
    def combining(self) -> dict[str, Any]:
        return self._set(Combining)

    @property
    def mends(self) -> Mends:
        return Mends.of(self._values(Mends))

    @property
    def settings(self) -> Settings:
        return Settings.of(self._values(Settings))

    @property
    def output(self) -> dict[str, Any]:
        return self._set(Output)

    @property
    def wants_repair(self) -> bool:
        return self.choices.latest("method") is not None

    def repair(self, stand_ins: Callable[[], Sequence[str]]) -> dict[str, Any]:
        """The options that apply to the chosen method. The `stand_ins` are removed unless others were chosen."""
        if self.form == OutcomeForm.AMOUNT:
            return {"method": Method.RELABEL, "groups_only": self["groups_only"]} | (
                {} if self["budget"] is None else {"budget": self["budget"]}
            )
        options = {"method": self["method"]}
        if self["method"] == Method.REMOVE:
            options["drop"] = self["drop"] if self.choices.latest("drop") else tuple(stand_ins())
        elif self["method"] == Method.RELABEL:
            options |= {name: self[name] for name in ("score", "groups_only")}
            if self.choices.amount != Extent.ENOUGH:
                options[self.choices.amount.value] = self[self.choices.amount]
            if self["value"] and (value := self.spelt(self["outcome"], [self["value"]])[0]) in self["favourable"]:
                options["value"] = value
        return options

"""The Question page's form. It fills the workspace's choices, and builds the question from them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import Form, take_upload
from fairaudit.dashboard.workspace import Workspace
from fairaudit.errors import InputError
from fairaudit.limits import MAX_CONTEXT
from fairaudit.present.blocks import Callout, Heading, Text, Tone
from fairaudit.present.record import bins_table, excluded_table
from fairaudit.request.saved import Saved
from fairaudit.study import suggest
from fairaudit.study.classes import Classes, Side, read_attributes
from fairaudit.study.population import Population, sort_people
from fairaudit.study.prepare import Study, prepare
from fairaudit.study.question import Direction, Question, default_direction
from fairaudit.study.rows import years
from fairaudit.tables.column import BLANK, Column, Kind
from fairaudit.tables.columns import Columns

_MOST_OPTIONS = 2_000


def load_saved_question(own: Workspace) -> None:
    with st.expander("Load a saved question"):
        if upload := take_upload("A settings file from the Report page", "settings", ["json"]):
            try:
                own.restore(Saved.from_json(upload[1]))
            except InputError as error:
                own.choices["refused settings"] = str(error)
            st.rerun()  # also after a refusal, for an empty uploader
        if refusal := own.choices.pop("refused settings", None):
            show(Callout(Tone.CAUTION, refusal))


class QuestionForm:
    def __init__(self, own: Workspace, columns: Columns) -> None:
        self.own, self.columns, self.form = own, columns, Form(own)
        self.asked: dict[str, Any] = {"kinds": columns.kinds, "bins": {}, "where": {}}

    def _changed(self, name: str, value: Any, *dependents: str) -> None:
        """Forget the choices that were made for another column."""
        if self.form.values.get(f"{name} before", value) != value:
            for dependent in dependents:
                self.form.values.pop(dependent, None)
        self.form.values[f"{name} before"] = value

    def _withdraw(self, name: str, offered: Sequence[str]) -> list[str]:
        """Forget what was chosen from options that have gone. The rest stays on offer, as a saved choice must."""
        values = self.form.values
        gone = set(values.get(f"{name} on offer", ())) - set(offered)
        values[f"{name} on offer"] = offered
        if values.get(name):
            values[name] = [value for value in values[name] if value not in gone]
        return list(dict.fromkeys([*offered, *(values.get(name) or ())]))

    def _values(
        self, form: Form, label: str, name: str, column: Column, default: Sequence[str] = (), **options: Any
    ) -> list[str]:
        """Values of a column. One that was saved under another spelling is shown under the column's."""
        if chosen := form.values.get(name):
            form.values[name] = [
                value if (code := column.find(value)) is None else column.label(code) for value in chosen
            ]
        extra = options.pop("extra", [])
        offered = [*extra, *column.commonest(_MOST_OPTIONS), *(form.values.get(name) or ())]
        return form.several(label, name, list(dict.fromkeys(offered)), default, **options)

    def _edges(self, label: str, name: str, default: str = "", **options: Any) -> None:
        typed = self.form.part("typed bins")
        saved = "; ".join(self.form.values.get("bins", {}).get(name, ()))
        typed.values.setdefault(name, saved or default)
        if edges := [edge for edge in re.split(r"\s*;\s*|,\s+", typed.text(label, name, **options)) if edge]:
            self.asked["bins"][name] = edges

    def study(self) -> Study:
        """Draw the form. An `InputError` says what is still missing or wrong; every choice stays."""
        self._outcome()
        self._sensitive()
        self._extras()
        return self._context()

    def _outcome(self) -> None:
        form, columns = self.form, self.columns
        show(Heading("1. What was decided"))
        left, middle, right = st.columns(3)
        with left:
            default = self.own.latest("outcome", (), lambda: suggest.suggest_outcome(columns))
            name = self.asked["outcome"] = form.one("Outcome column", "outcome", columns.names, default)
        self._changed(
            "outcome", name, "favourable", "leave_out", "cutoff", "direction", "use cutoff", "blank_unfavourable"
        )
        if name is None:
            return
        column = columns[name]
        with left:
            likely = form.values.get("cutoff") is not None or (
                len(column.numbers) > 6 and not form.values.get("favourable")
            )
            cut = column.ordered and form.tick("Use a cut-off", "use cutoff", likely)
        with middle:
            if cut:
                cutoff = form.text("Cut-off: a number, or “median”", "cutoff", "median")
                direction = form.one(
                    "Favourable when the value is", "direction", list(Direction), placeholder=default_direction(cutoff)
                )
                self.asked |= {"cutoff": cutoff or None, "direction": direction}
            else:
                self.asked["favourable"] = self._values(
                    form, "Favourable values", "favourable", column, suggest.suggest_favourable(column)
                )
        with right:
            hint = "Such as withdrawn or pending. Other values count as unfavourable."
            default_out = suggest.suggest_left_out(column)
            self.asked["leave_out"] = self._values(
                form, "Outcomes to leave out", "leave_out", column, default_out, help=hint, placeholder="None"
            )
            if (column.codes < 0).any():
                self.asked["blank_unfavourable"] = form.tick("A blank means unfavourable", "blank_unfavourable")

    def _classes(self, names: Sequence[str]) -> tuple[list[str], str]:
        """The categories on offer, and the largest."""
        question = Question("", tuple(names), ("",), bins=self.asked["bins"], unknown=self.asked["unknown"])
        everyone = np.arange(len(self.columns.table))
        classes = Classes.of(read_attributes(self.columns, question), everyone)
        largest = classes.with_sides(question, np.ones_like(everyone)).whole(Side.REFERENCE)
        categories = classes.categories()
        labels = [category.label for category in categories]
        shared = {label for label in labels if labels.count(label) > 1} if len(names) > 1 else set()
        offered = [f"{next(iter(c.conditions))}={c.label}" if c.label in shared else c.label for c in categories]
        return offered, largest.label

    def _sensitive(self) -> None:
        form, columns = self.form, self.columns
        show(Heading("2. Whom to compare"))
        left, middle, right = st.columns(3)
        with left:
            default = self.own.latest(
                "sensitive", (), lambda: suggest.suggest_sensitive(columns, self.asked["outcome"])
            )
            names = self.asked["sensitive"] = form.several("Sensitive columns", "sensitive", columns.names, default)
            for name in names:
                if len(columns[name].numbers) > 6 or name in form.values.get("bins", {}):
                    show(Text(f"Bands of “{name}”:", small=True))
                    hint = "40 gives “under 40” and “40 and over”. For more bands: 30; 40; 50."
                    self._edges("Cut-off", name, suggest.suggest_band(columns[name]), help=hint)
        if not names:
            return
        with left:
            words = [label for name in names for label in columns[name].commonest(100)]
            known = form.values.get("sensitive before", names if "unknown" in form.values else ())
            unstated = [
                label for name in names if name not in known for label in suggest.suggest_unknown(columns[name])
            ]
            form.values["unknown"] = list(dict.fromkeys([*form.values.get("unknown", ()), *unstated]))
            form.values["sensitive before"] = names
            offered = self._withdraw("unknown", words)
            self.asked["unknown"] = form.several("Values that mean unknown", "unknown", offered, placeholder="None")
        key = repr((names, self.asked["bins"], self.asked["unknown"]))
        categories, largest = self.own.latest("categories", key, lambda: self._classes(names))
        older = [
            f"{suggest.suggest_band(columns[name])} and over"
            for name in names
            if name not in known and columns[name].ordered
        ]
        if len(names) == 1 and not (form.values.get("protected") or form.values.get("reference")):
            form.values["protected"] = [label for label in older if label in categories]
        with middle:
            hint = "Those who may have been treated worse."
            self.asked["protected"] = form.several(
                "Protected class",
                "protected",
                self._withdraw("protected", categories),
                help=hint,
                placeholder="Everyone else",
            )
        with right:
            hint = "Those they are compared with. If neither class is named, this is the largest category: check that."
            empty = "Everyone else" if self.asked["protected"] else f"The largest: {largest}"
            self.asked["reference"] = form.several(
                "Reference class", "reference", self._withdraw("reference", categories), help=hint, placeholder=empty
            )

    def _extras(self) -> None:
        form, columns, asked = self.form, self.columns, self.asked
        with st.expander("More: filter, breakdown, true outcome, counts, IDs"):
            left, middle, right = st.columns(3)
            with left:
                where = form.part("where")
                for name in form.several(
                    "Keep only some rows, by", "filters", columns.names, list(where.values), placeholder="All rows"
                ):
                    show(Text(f"Values of “{name}”:", small=True))
                    column = columns[name]
                    extra = [str(year) for year in np.unique(years(column))] if column.kind == Kind.DATE else []
                    extra += [BLANK] * bool((column.codes < 0).any())
                    asked["where"][name] = self._values(where, "Values to keep", name, column, extra=extra)
                asked["by"] = form.one(
                    "Break the rates down by", "by", columns.names, placeholder="A job or product column"
                )
            with middle:
                hint = "What really happened later, such as whether the loan was repaid."
                truth = asked["truth"] = form.one(
                    "True outcome column", "truth", columns.names, help=hint, placeholder="None"
                )
                self._changed("truth", truth, "truth_favourable")
                if truth is not None:
                    asked["truth_favourable"] = self._values(
                        form, "Favourable true outcomes", "truth_favourable", columns[truth]
                    )
            with right:
                hint = "For a table in which each row stands for several people."
                default = self.own.latest("count", (), lambda: suggest.suggest_count(columns))
                asked["count"] = form.one(
                    "Count column", "count", columns.names, default, help=hint, placeholder="One person per row"
                )
                asked["id_column"] = form.one("ID column", "id_column", columns.names, placeholder="None")

    def _context_choice(self, population: Population) -> list[str]:
        """The default follows the other choices, and what the user added or took away stays so."""
        values, offered = self.form.values, population.candidates
        default = [name for name in offered if name not in population.unfit]
        if len(default) > MAX_CONTEXT:
            show(Text(f"{len(default):,} columns are suitable; choose at most {MAX_CONTEXT} of them."))
            default = []
        chosen, before = values.get("context"), values.get("default context", default)
        added, removed = (set(), set()) if chosen is None else (set(chosen) - set(before), set(before) - set(chosen))
        if chosen is None or before != default:
            values["context"] = [name for name in offered if name in added or (name in default and name not in removed)]
        values["default context"] = default
        return self.form.several(
            "Context variables", "context", offered, placeholder="No context: compare the raw rates"
        )

    def _context(self) -> Study:
        show(
            Heading("3. What may lawfully explain the decision"),
            Text(
                "Keep only what was known before the decision. Too much context explains real discrimination away.",
                small=True,
            ),
        )
        question = Question(**self.asked)
        population = self.own.latest("population", repr(question), lambda: sort_people(self.columns, question))
        chosen = self._context_choice(population)
        if left_out := {name: why for name, why in population.unfit.items() if name not in chosen}:
            show(excluded_table(left_out))
        with st.expander("Bins of numeric variables"):
            table = st.container()
            binned = [name for name in chosen if self.columns[name].ordered]
            already = [name for name in self.form.values.get("bins", {}) if name in binned]
            for name in self.form.several("Set the bins yourself for", "own bins", binned, already, placeholder="None"):
                show(Text(f"Bins of “{name}”:", small=True))
                self._edges("Where bins start", name, placeholder="For example 30; 40; 50")
        asked = replace(population.question, context=tuple(chosen), bins=self.asked["bins"])
        study = self.own.latest("study", repr(asked), lambda: prepare(replace(population, question=asked)))
        with table:
            show(bins_table(study))
        return study

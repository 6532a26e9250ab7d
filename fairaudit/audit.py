"""The public class. It runs each step once, keeps its result, and audits a repair again."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, fields, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from fairaudit.errors import InputError, quoted
from fairaudit.groups.results import Findings
from fairaudit.groups.search import Search
from fairaudit.limits import check_size
from fairaudit.parity.baseline import Baseline
from fairaudit.parity.overview import Overview, overview
from fairaudit.parity.stand_ins import Sensitivity, gap_without_each
from fairaudit.people.scores import People, score_people
from fairaudit.repair.accuracy import Step, Trial, trade_off
from fairaudit.repair.rebalance import resample, reweigh
from fairaudit.repair.relabel import relabel
from fairaudit.repair.remove import remove
from fairaudit.repair.result import Plan, Repaired
from fairaudit.repair.review import Review
from fairaudit.repair.selection import select, severity
from fairaudit.study.population import sort_people
from fairaudit.study.prepare import Study, prepare
from fairaudit.study.question import Question, Settings
from fairaudit.tables.columns import Columns

Result = TypeVar("Result")
_KEPT_REPAIRS = 3


class Audit:
    """One question put to one table. The table is never modified.

    The options are those of docs/reference.md. The question is checked at once and raises `InputError`; each result is
    worked out when it is first asked for.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        outcome: Hashable,
        favourable: Any = None,
        sensitive: Any = None,
        protected: Any = None,
        reference: Any = None,
        context: Iterable[Hashable] | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(table, pd.DataFrame):
            raise InputError(f"`table` must be a DataFrame, not a {type(table).__name__}. Open a file with read_table.")
        check_size(rows=len(table), columns=table.shape[1])
        settings = {part.name: options.pop(part.name) for part in fields(Settings) if part.name in options}
        if unknown := set(options) - {part.name for part in fields(Question)}:
            raise InputError(f"Audit has no option {quoted(sorted(unknown))}. docs/reference.md lists its options.")
        options |= {"outcome": outcome, "favourable": favourable, "sensitive": sensitive, "context": context}
        question = Question(protected=protected, reference=reference, **options)
        self._columns = Columns(table.copy(deep=False), question.kinds)  # later edits to `table` do not reach it
        self._start(prepare(sort_people(self._columns, question)), Settings(**settings))

    def _start(self, study: Study, settings: Settings, like: Baseline | None = None) -> None:
        self._study, self._settings = study, settings
        self._baseline = Baseline(study, settings.seed, like)
        self._results: dict[Hashable, Any] = {}

    @classmethod
    def _of(cls, columns: Columns, study: Study, settings: Settings, like: Baseline | None = None) -> "Audit":
        """An audit of a study that is already prepared."""
        audit = cls.__new__(cls)
        audit._columns = columns
        audit._start(study, settings, like)
        return audit

    def _once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]

    @property
    def context(self) -> list[str]:
        """The context variables in use."""
        return list(self._study.question.context or ())

    @property
    def excluded(self) -> dict[str, str]:
        """The columns that were left out of the context, each with its reason."""
        return dict(self._study.excluded)

    @property
    def left_out(self) -> dict[str, int]:
        """How many people were left out of the comparison, by reason."""
        return dict(self._study.population.left_out)

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the file and preparing the question."""
        return [*self._columns.source.notes, *self._study.notes]

    def overview(self) -> Overview:
        """The raw and like-for-like gaps, and the standard measures for each category."""
        omit_small = self._settings.omit_small
        return self._once(("overview", omit_small), lambda: overview(self._baseline, omit_small))

    def groups(self, compare: str = "like-for-like") -> Findings:
        """The groups treated worse, strongest first. `compare` may also be "everyone" or "all-others"."""
        settings = self._settings

        def find() -> Findings:
            search = Search(self._baseline, compare, settings, self._columns.table.index)
            return search.find(settings.support, settings.confidence)

        return self._once(("groups", compare, settings.alpha, settings.support, settings.confidence, settings.depth), find)

    def scores(self) -> pd.DataFrame:
        """D, D_bar and delta of the protected rows, on the table's index."""
        people = self._people()
        rows, first = np.unique(self._study.positions[people.people], return_index=True)
        values = {name: people.scores[name].values[first] for name in ("D", "D_bar", "delta")}
        return pd.DataFrame(values, index=self._columns.table.index[rows])

    def repair(
        self,
        method: str = "relabel",
        *,
        score: str = "D",
        threshold: float | None = None,
        share: float | None = None,
        groups_only: bool = False,
        value: object = None,
        drop: Iterable[str] = (),
    ) -> Repaired:
        """A repaired copy of the table. By default, relabel just enough to close the like-for-like gap."""
        dropped = (drop,) if isinstance(drop, str) else tuple(drop)
        repaired = self._repair(Plan(method, score, threshold, share, groups_only, None if value is None else str(value), dropped))
        return replace(repaired, table=repaired.table.copy(deep=False), changes=repaired.changes.copy(deep=False))

    def review(self, repaired: Repaired) -> Review:
        """Audit one of this audit's repairs again: the gaps, groups and accuracy before and after."""
        return self._once(self._repair_key("review", repaired.plan), lambda: self._review(self._repair(repaired.plan)))

    def _people(self) -> People:
        settings = self._settings
        return self._once(("people", settings.neighbours, settings.orders), lambda: score_people(self._baseline, settings))

    def _gap_without_each(self) -> Sensitivity:
        return self._once("without each", lambda: gap_without_each(self._baseline))

    def _trade_off(self, score: str) -> tuple[Step, ...]:
        key = ("trade-off", score, self._settings.neighbours, self._settings.orders)
        return self._once(key, lambda: trade_off(self._baseline, severity(self._study, self._people(), score)))

    def _repair_key(self, kind: str, plan: Plan) -> Hashable:
        """Each repair holds a table, so only the latest few are kept."""
        key = (kind, plan, self._settings)
        older = [other for other in list(self._results) if isinstance(other, tuple) and other[0] == kind and other != key]
        for other in older[: -_KEPT_REPAIRS]:
            self._results.pop(other, None)
        return key

    def _repair(self, plan: Plan) -> Repaired:
        columns, study = self._columns, self._study

        def make() -> Repaired:
            if plan.method == "reweigh":
                return reweigh(columns, study, plan)
            if plan.method == "resample":
                return resample(columns, study, plan, self._settings.seed)
            if plan.method == "remove":
                return remove(columns, study, plan)
            badness = severity(study, self._people(), plan.score)
            return relabel(columns, study, select(self._baseline, badness, plan, self.groups), badness, plan)

        return self._once(self._repair_key("repair", plan), make)

    def _again(self, repaired: Repaired) -> "Audit":
        """The audit by which a repair is judged."""
        if repaired.plan.method == "reweigh":  # the methods take no weights; a resample has the same distribution
            repaired = self._repair(Plan("resample"))
        if repaired.plan.method == "remove":  # the sensitive columns are needed to see what is left
            columns = self._columns
        elif not repaired.changed:
            return self
        else:
            columns = Columns(repaired.table, repaired.question.kinds)
        if repaired.question == self._study.question and columns is self._columns:
            return self
        return Audit._of(columns, prepare(sort_people(columns, repaired.question)), self._settings, self._baseline)

    def _review(self, repaired: Repaired) -> Review:
        again, study, seed = self._again(repaired), self._study, self._settings.seed
        kept = [variable for variable in study.context if variable.name in again.context]
        outcomes = study.y if repaired.outcomes is None else repaired.outcomes
        before, after = (roc_auc_score(a._baseline.pooled.inside, a._baseline.pooled.e) for a in (self, again))
        return Review(
            before=self.overview(),
            after=again.overview(),
            groups_before=self.groups(),
            groups_after=again.groups(),
            accuracy_before=self._once("accuracy", lambda: Trial.at_random(study, study.context, seed).accuracy(study.y)),
            accuracy_after=Trial.at_random(study, kept, seed).accuracy(outcomes, repaired.weights),
            leakage=(max(0.5, float(before)), max(0.5, float(after))),
        )


def audit_of(table: pd.DataFrame, question: Question, settings: Settings) -> Audit:
    return Audit(table, **asdict(question), **asdict(settings))

"""The public class. Notes leave it as sentences."""

import os
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from weakref import WeakSet

import pandas as pd

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted, say
from fairaudit.engine.analysis import Analysis, run
from fairaudit.methods.findings.results import Findings, Result
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview
from fairaudit.methods.people.scores import LISTED_SCORES
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.process.trend import Trend
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review
from fairaudit.propose.proposal import propose
from fairaudit.report.parts.record import all_notes, left_out
from fairaudit.report.public import in_words
from fairaudit.report.text.notes import worded
from fairaudit.spec.declaration import OneOf
from fairaudit.spec.followups import Followups
from fairaudit.spec.handover import Section, Wording
from fairaudit.spec.plan import Method, Plan
from fairaudit.spec.question import Question
from fairaudit.spec.settings import CompareWith, Settings
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.read import read_dataset


@dataclass(frozen=True)
class AuditedFinding(Result):
    """A finding that can be opened."""

    opens: Callable[[], Analysis] = field(kw_only=True, compare=False, repr=False)

    def audit(self) -> "Audit":
        """That one comparison, among its own people: its overview, groups, scores and repair."""
        audit = Audit.__new__(Audit)
        audit._analysis, audit._repairs = self.opens(), WeakSet()
        return audit


class Audit:
    """One question put to one table. The table is never modified.

    docs/reference.md lists the options. The question is checked at once, and raises `InputError`; each result is worked
    out when it is first asked for, and kept.
    """

    def __init__(
        self,
        table: pd.DataFrame | os.PathLike[str],
        outcome: Hashable = None,
        favourable: Any = None,
        sensitive: Any = None,
        protected: Any = None,
        reference: Any = None,
        context: Iterable[Hashable] | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(table, pd.DataFrame | os.PathLike):
            raise InputError(
                say(
                    "`table` must be a DataFrame or a Path, not a {type}. Open a file with read_table.",
                    type=type(table).__name__,
                )
            )
        known = {name for kind in (Question, Settings, Followups, Wording) for name in kind.declared()}
        if unknown := set(options) - known:
            raise InputError(
                say(
                    "Audit has no option {values}. docs/reference.md lists its options.", values=quoted(sorted(unknown))
                )
            )
        options |= {"outcome": outcome, "favourable": favourable, "sensitive": sensitive, "context": context}
        options |= {"protected": protected, "reference": reference}
        dataset = Dataset.of(table) if isinstance(table, pd.DataFrame) else read_dataset(table)
        self._analysis = run(propose(dataset, {name: value for name, value in options.items() if value is not None}))
        self._repairs: WeakSet[Repaired] = WeakSet()

    @property
    def _detail(self) -> Analysis:
        """That of the members which are of one comparison."""
        return self._analysis.against_the_largest()

    @property
    def context(self) -> list[str]:
        """The context variables in use."""
        return list(self._analysis.request.question.context or ())

    @property
    def excluded(self) -> dict[str, str]:
        """The columns that were left out of the context, each with its reason."""
        return dict(in_words(self._analysis.audited.recipe.excluded))

    @property
    def left_out(self) -> dict[str, int]:
        """How many people were left out of the comparison, by reason."""
        return dict(in_words(left_out(self._detail.study)))

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the file and preparing the question."""
        analysis = self._analysis
        notes = [
            *map(worded, analysis.proposed),
            *all_notes(analysis.audited),
            *map(worded, analysis.checked().assumed),
        ]
        return list(map(str, notes))

    @property
    def concerns(self) -> list[Concern]:
        """The open doubts that may change the answer, about the data and about the context."""
        return [in_words(concern) for concern in self._analysis.questions()]

    def _in_words(self, step: Callable[..., Any], *given: object) -> Any:
        return self._analysis.memo.get((in_words, step.__name__, *given), (), lambda: in_words(step(*given)))

    def findings(self) -> Findings:
        """Who fared worse, where and by how much, on one error budget. The largest harm comes first."""
        found, focus = self._analysis.findings(), self._analysis.focus
        own = (one for one in found if focus in (None, one.comparison))
        opened = (AuditedFinding(**vars(one), opens=partial(self._analysis.opened, one)) for one in own)
        return replace(found, findings=tuple(opened))

    def overview(self) -> Overview:
        """The raw and like-for-like gaps, and the standard measures for each category."""
        self._analysis.check_offered(Section.GAPS)
        return self._in_words(self._detail.overview)

    def groups(self, compare: str = "like-for-like") -> FlaggedGroups:
        """The groups treated worse, strongest first. `compare` may also be "everyone" or "all-others"."""
        self._analysis.check_offered(Section.GROUPS)
        chosen = CompareWith(OneOf(CompareWith).clean(compare, "`compare`"))
        return self._in_words(self._detail.groups, chosen)

    def funnel(self) -> Funnel:
        """Each passage between two of the `stages`, among those who reached it."""
        if (funnel := self._detail.funnel()) is None:
            raise InputError(say("A funnel needs the `stages` of the whole process, and no single `stage`."))
        return in_words(funnel)

    def trend(self) -> Trend:
        """The gap in each period, and a test of change."""
        if (trend := self._detail.trend()) is None:
            raise InputError(say("No column seems to tell when. Name one of dates or periods as `period`."))
        return trend

    def cutoffs(self) -> pd.DataFrame:
        """One row for each cut-off of the score."""
        return self.score_review().table.copy()

    def score_review(self) -> Cutoffs:
        """The score in each class, and beside a second one at the same pass rate."""
        if (found := self._detail.cutoffs()) is None:
            raise InputError(say("No column seems to be a score with a cut-off. Name it in `score_columns`."))
        return found

    def alternatives(self) -> pd.DataFrame:
        """One row for each class-blind rule that was tried, with its lowest impact ratio and its accuracy."""
        if (found := self._analysis.alternatives()) is None:
            raise InputError(say("Rules are compared by their accuracy. Name the column of true outcomes as `truth`."))
        return found.table.copy()

    def scores(self) -> pd.DataFrame:
        """D, D_bar and delta of the protected rows, on the table's index."""
        self._analysis.check_offered(Section.PEOPLE)
        scores, (rows, places) = self._detail.people().scores, self._detail.study.scored_rows
        values = {name.value: scores[name].values[places] for name in LISTED_SCORES}
        return pd.DataFrame(values, index=self._analysis.columns.table.index[rows])

    def repair(self, method: str = Method.RELABEL, **options: Any) -> Repaired:
        """A repaired copy of the table. By default, those who fared worse get what comparable others got."""
        self._analysis.check_offered(Section.REPAIR)
        options["method"] = method
        plan = Plan(**options)
        repaired = (self._detail if plan.is_worst_first else self._analysis).repair(plan)
        dataset = repaired.dataset.with_table(repaired.dataset.to_frame())
        repaired = in_words(replace(repaired, dataset=dataset, changes=repaired.changes.copy(deep=False)))
        self._repairs.add(repaired)
        return repaired

    def review(self, repaired: Repaired) -> Review:
        """Audit one of this audit's repairs again: the gaps, groups and accuracy before and after."""
        if repaired not in self._repairs:
            raise InputError(say("`review` takes what this audit's own `repair` returned."))
        return in_words((self._detail if repaired.plan.is_worst_first else self._analysis).review(repaired.plan))

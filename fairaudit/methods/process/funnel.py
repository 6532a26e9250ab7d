"""Audit each step between two stages among the people who reached it, using only the variables known by then."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.concern import Concern
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.published_cells import ResultAboutPeople, placeholder_rows_for_head_counts
from fairaudit.core.sequence_results import SequenceLikeResult
from fairaudit.methods.gap.context_checks import ContextVariableChecks
from fairaudit.methods.gap.estimate import gap_with_raw_figures_only
from fairaudit.methods.gap.least_squares import LeastSquares
from fairaudit.methods.gap.results import Gap, GapVerdict, UntestableReason
from fairaudit.methods.gap.stepwise_adjustment import approximate_gap
from fairaudit.spec.question import Question
from fairaudit.study.classes import ClassMembership
from fairaudit.study.prepare import Study


class StagesVerdict(StrEnum):
    """The verdict on a whole process of several stages."""

    AT_FAULT = "a stage is at fault"
    REFERENCE_WORSE = "reference worse at a stage"
    IN_DOUBT = "a stage may be at fault"
    SPREAD_OUT = "a gap, but at no single stage"
    UNSURE = "no gap shown, but some stages cannot tell"
    CLEAR = "no gap at any stage"


@dataclass(frozen=True)
class Stage(ResultAboutPeople):
    """One stage of a process, with the number of people of each class who got at least that far."""

    name: str
    protected: int
    reference: int


@dataclass(frozen=True)
class StageTransition:
    """The step from one stage to the next, with its gap among the people who reached the first."""

    start: str
    end: str
    gap: Gap  # its p-value and verdict are the audit's own
    waiting: int  # people who were pending or withdrew here, and are left out of this passage alone
    question: Question | None = field(default=None, repr=False)  # that audits it alone; None if nothing can
    tests: tuple[str, ...] = ()  # the variables that fix who passes, and so are no context
    concerns: tuple[Concern, ...] = ()  # answered or not
    in_doubt: tuple[str, ...] = ()
    without_doubts: Gap | None = None  # approximate
    share: float = np.nan  # of the logarithm of the ratio from first to last

    @property
    def name(self) -> str:
        return f"{self.start} → {self.end}"

    @property
    def ratio(self) -> float:
        return self.gap.rate / self.gap.reference_rate if self.gap.reference_rate else np.nan

    @property
    def context(self) -> tuple[str, ...]:
        return (self.question and self.question.context) or ()

    @property
    def at_fault(self) -> bool:
        """Return whether the protected class fared significantly worse at this step of the process."""
        return self.gap.verdict == GapVerdict.PROTECTED_WORSE

    @property
    def rests_on_doubts(self) -> bool:
        """Return whether the verdict on this step would change if the doubted context variables were left out."""
        other = self.without_doubts
        return other is not None and (other.verdict == GapVerdict.PROTECTED_WORSE) != self.at_fault


@dataclass(frozen=True, eq=False)
class InconsistentRecords:
    """One kind of inconsistent record in a process, with the rows that have it."""

    what: Note
    people: int
    positions: Ints = field(repr=False)  # in the whole table


@dataclass(frozen=True, eq=False)
class Funnel(SequenceLikeResult[StageTransition]):
    """The gaps at all the stage transitions of a process, in order."""

    passages: tuple[StageTransition, ...]
    stages: tuple[Stage, ...]
    overall: Gap  # from the first stage to the outcome, with what was known at the start
    oddities: tuple[InconsistentRecords, ...]

    def _items(self) -> Sequence[StageTransition]:
        return self.passages

    @property
    def at_fault(self) -> list[StageTransition]:
        """Return the stage transitions at which the protected class fared significantly worse."""
        return [passage for passage in self if passage.at_fault]

    @property
    def reversed(self) -> list[StageTransition]:
        """Return the stage transitions at which the reference class fared significantly worse."""
        return [passage for passage in self if passage.gap.verdict == GapVerdict.REFERENCE_WORSE]

    @property
    def unsure(self) -> list[StageTransition]:
        """Return the stage transitions on which the data are inconclusive, apart from any that everybody passed."""
        return [
            one
            for one in self
            if one.gap.verdict in (GapVerdict.TOO_LITTLE_DATA, GapVerdict.MAY_BE_CHANCE)
            or one.gap.obstacle == UntestableReason.NO_COUNTERPARTS
            or (one.gap.obstacle and one.question)
        ]

    @property
    def verdict(self) -> StagesVerdict:
        """Return the most serious verdict that any stage transition supports."""
        if self.at_fault or self.reversed:
            return StagesVerdict.AT_FAULT if self.at_fault else StagesVerdict.REFERENCE_WORSE
        if any(one.rests_on_doubts for one in self):
            return StagesVerdict.IN_DOUBT
        if self.overall.verdict == GapVerdict.PROTECTED_WORSE:
            return StagesVerdict.SPREAD_OUT
        return StagesVerdict.UNSURE if self.unsure else StagesVerdict.CLEAR


@dataclass(frozen=True, eq=False)
class StageTransitionAnalysis:
    """The audit's result for one step between stages, with the study and the checks of its context variables."""

    gap: Gap
    study: Study
    least_squares: LeastSquares
    context_scrutiny: ContextVariableChecks

    def as_public_result(self, transition: StageTransition, passages: int) -> StageTransition:
        """Return this step's result as users get it: its gap, its context variables, and its gap without the doubted
        variables.
        """
        study, lines = self.study, self.least_squares
        in_doubt, without = tuple(self.context_scrutiny.variables_in_doubt(study)), None
        if in_doubt:
            sound = [name for name in lines.names if name not in in_doubt]
            gap = replace(self.gap, estimate=lines.adjusted_gap(lines.names)[0]) if self.gap.obstacle else self.gap
            without = approximate_gap(study, lines, sound, [(lines.names, gap)])
            without = without.with_verdict(min(passages * without.p_value, 1))
        return replace(
            transition,
            question=study.question,
            tests=tuple(
                name
                for name, why in study.preparation_recipe.exclusion_reasons.items()
                if why == NoteTemplate.FIXES_OUTCOME()
            ),
            concerns=self.context_scrutiny.concerns,
            in_doubt=in_doubt,
            without_doubts=without,
        )


def funnel(
    study: Study, overall: Gap, audited: Mapping[str, StageTransitionAnalysis], row_mask: Bools | bool
) -> Funnel:
    """Return the gap at each step from one stage to the next, for the rows selected by `row_mask`.

    `audited` has the testable stage transitions, keyed by their end stage.
    """
    population, progress = study.population, study.population.stage_progress
    assert progress is not None
    sides = population.classes.class_of_each_row(np.arange(len(population.people_per_row)))
    design = population.sampling_design
    protected = (sides == ClassMembership.PROTECTED) & row_mask
    reference = (sides == ClassMembership.REFERENCE) & row_mask
    compared, gaps, waiting = protected | reference, [], []
    for place, name in enumerate(progress.stage_names[1:]):
        outcome, left_out = progress.who_reached_stage(name)
        rows = compared & ~np.any(list(left_out.values()), axis=0)
        waiting.append(design.head_count(compared & progress.is_pending & (progress.furthest_stage == place)))
        alike = (rows & protected).any() and (rows & reference).any()
        why = UntestableReason.OUTCOME_FIXED if alike else UntestableReason.NO_COUNTERPARTS
        about = tuple(
            population.people_index.record_rows_behind_statistic(rows & side, f"reaching {name}")
            for side in (protected, reference)
        )
        if name in audited:
            gap = audited[name].gap
        else:
            gap = gap_with_raw_figures_only(outcome[rows], design[rows], protected[rows], why, about)
        gaps.append(replace(gap, about=about))
    for place in reversed(range(len(gaps) - 1)):  # who got through one passage is who is left for the next
        got_on = (side & (progress.furthest_stage > place) for side in (protected, reference))
        sizes = placeholder_rows_for_head_counts(*(cell.head_count for cell in gaps[place + 1].about[:2]))
        told = (
            *gaps[place].about,
            *sizes,
            *(population.people_index.record_rows_behind_statistic(rows, None) for rows in got_on),
        )
        gaps[place] = replace(gaps[place], about=told)
    passages = list(map(StageTransition, progress.stage_names, progress.stage_names[1:], gaps, waiting))
    with np.errstate(all="ignore"):
        logs = np.log([passage.ratio for passage in passages])
        shares = logs / logs.sum() if -np.inf < logs.sum() < np.log(0.95) else np.full(len(logs), np.nan)
    for place, passage in enumerate(passages):
        passages[place] = passage = replace(passage, share=float(shares[place]))
        if passage.end in audited:
            passages[place] = audited[passage.end].as_public_result(passage, len(passages))
    stages = []
    for place, name in enumerate(progress.stage_names):
        ours, theirs = (design.head_count(side & (progress.furthest_stage >= place)) for side in (protected, reference))
        stages.append(Stage(name, ours, theirs, about=gaps[place - 1].about if place else study.about))
    odd = (
        InconsistentRecords(what, design.head_count(rows), population.positions[rows])
        for what, rows in progress.inconsistent_rows.items()
    )
    return Funnel(tuple(passages), tuple(stages), overall, tuple(one for one in odd if one.people))

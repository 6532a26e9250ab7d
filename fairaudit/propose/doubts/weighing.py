"""Work the audit out under each answer to a question, by least squares, to see whether the question must be asked."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from fairaudit.core.arrays import sample
from fairaudit.core.concern import Concern, Way
from fairaudit.core.errors import InputError
from fairaudit.core.limits import LARGE
from fairaudit.core.notes import Code
from fairaudit.methods.gap.baseline import FEWEST
from fairaudit.methods.gap.linear import LeastSquares
from fairaudit.methods.raw.levels import raw_test
from fairaudit.study.outcome import Amount
from fairaudit.study.population import sort_people
from fairaudit.study.prepare import Study, prepare

_SHOWS, _SHOWS_AMONG_MANY = 1.96, 2.5  # standard errors
_FLICKER = 0.25  # of a standard error: so small a move across the threshold changes nothing
_MOST_CATEGORIES = 8  # of a trait
_UNWEIGHABLE = 0.02  # the share of the rows from which a doubt that has no other way is asked about


class Screened(NamedTuple):
    """One gap, in the user's terms."""

    gap: float
    error: float
    people: float


def _indicators(study: Study, references: Sequence[str] | None) -> dict[str, np.ndarray]:
    if references is None:
        return {"": study.protected}
    found = {}
    for trait, reference in zip(study.population.classes.attributes, references, strict=True):
        codes = trait.codes[study.rows]
        for code in np.argsort(-np.bincount(codes), kind="stable")[:_MOST_CATEGORIES]:
            if trait.labels[code] != reference and study.design.people(codes == code) >= FEWEST:
                found[f"{trait.column.name} = {trait.labels[code]}"] = codes == code
    return found


def screen(study: Study, references: Sequence[str] | None) -> dict[str, Screened]:
    """The gap of the protected class; or of each category against its trait's reference, with the others held fixed."""
    lines = LeastSquares(study)
    study, design, measure = lines.study, lines.study.design, study.outcome.measure
    if not (members := _indicators(study, references)):
        return {}
    residuals = lines.residuals(np.column_stack([*members.values(), study.outcome.values]).astype(float))
    inside, outcome = residuals[:, :-1], residuals[:, -1]
    influence = inside @ np.linalg.pinv(inside.T @ (inside * design.weights[:, None]), 1e-8, hermitian=True)
    gaps = (design.weights * outcome) @ influence
    errors = np.sqrt(np.diag(design.covariance(influence * (outcome - inside @ gaps)[:, None])))
    return {
        label: Screened(float(measure.gap(gap)), max(measure.error(gap, error), 1e-12), design.people(rows))
        for (label, rows), gap, error in zip(members.items(), gaps, errors, strict=True)
    }


@dataclass(frozen=True, eq=False)
class Scales:
    """Weighs the questions of one study. A large table is weighed on a sample of its rows."""

    study: Study
    is_open: bool

    def _fitted(self, options: Mapping[str, Any]) -> Study:
        question, columns = replace(self.study.question, **options), self.study.columns
        if len(columns.table) > LARGE and not (self.study.population.person or self.study.population.progress):
            columns = columns.of_rows(sample(len(columns.table), LARGE // 2, 0))
        elif not options:
            return self.study
        question = replace(question, reference=()) if self.is_open else question
        return prepare(sort_people(columns.mended(question.mends), question))

    @cached_property
    def _references(self) -> list[str] | None:
        traits = self.study.population.classes.attributes
        return (
            [one.labels[np.bincount(one.codes[self.study.rows]).argmax()] for one in traits] if self.is_open else None
        )

    @cached_property
    def _standing(self) -> tuple[Study, dict[str, Screened]]:
        study = self._fitted({})
        return study, screen(study, self._references)

    def _move(self, one: Screened | None, other: Screened | None, same_scale: bool) -> float:
        """In standard errors. It is infinite where a finding appears or goes, or its head count changes by much."""
        finer = np.sqrt(self._standing[0].size / self.study.size)
        bar = finer * (_SHOWS_AMONG_MANY if self.is_open else _SHOWS)
        first, second = (abs(some.gap) / some.error if some else 0.0 for some in (one, other))
        if (first > bar) != (second > bar) and abs(first - second) > _FLICKER * finer:
            return np.inf
        if one is None or other is None or not same_scale:
            return 0.0
        recounted = (first > bar) * abs(np.log(other.people / one.people)) * abs(one.gap)
        return float(max(abs(one.gap - other.gap), recounted) / min(one.error, other.error) / finer)

    def _raw_move(self, other: Study) -> float:
        """Of an amount's means, which one value far astray can carry."""
        standing = self._standing[0]
        if not (isinstance(standing.outcome, Amount) and isinstance(other.outcome, Amount)):
            return 0.0
        tests = [raw_test(one, cast(Amount, one.outcome)) for one in (standing, other)]
        errors = [abs((test.ratio - 1) / test.deviations) for test in tests if test.deviations]
        return float(np.nan_to_num(abs(tests[0].ratio - tests[1].ratio) / max(min(errors, default=1), 1e-12)))

    def weighed(self, concern: Concern) -> tuple[Concern, float]:
        """With the gap under each answer; and how far the answers move it, in standard errors."""
        mended = (Way(Code.MENDED(), concern.options),) * (concern.options not in ({}, concern.dismissal))
        ways, (study, standing), found, moves = [], self._standing, [], {"": 0.0}
        for way in concern.answers or mended:
            with suppress(InputError):  # the table allows no such answer
                other = self._fitted(way.options)
                found.append(gaps := screen(other, self._references))
                ways.append(way)
                same_scale, raw = other.outcome.measure.scale == study.outcome.measure.scale, self._raw_move(other)
                for label in standing | gaps:
                    move = self._move(standing.get(label), gaps.get(label), same_scale)
                    moves[label] = max(moves.get(label, 0.0), move, raw * (label == next(iter(standing), None)))
        if not ways:
            many = bool(concern.options) or concern.rows >= _UNWEIGHABLE * self.study.size
            return replace(
                concern, answers=(Way(Code.AS_IT_STANDS(), concern.dismissal), *mended)
            ), np.inf if many else 0.0
        label = max(moves, key=moves.__getitem__)
        every = zip([Way(Code.AS_IT_STANDS(), concern.dismissal), *ways], [standing, *found], strict=True)
        answers = tuple(replace(way, gap=gaps[label].gap) if label in gaps else way for way, gaps in every)
        return replace(concern, answers=answers, comparison=label), moves[label]

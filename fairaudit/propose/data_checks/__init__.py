"""Look for possible errors in the data before the audit runs, and find the options that would correct each.

Unambiguous corrections were already applied when the table was read. For each remaining problem, the audit is
approximated under every possible answer, and the user is asked only if the findings depend on it. Otherwise
`auto_corrections.py` applies the likelier answer, if there is one. A heading alone may set a default, but only the data
can justify a correction.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.methods.findings.pairs import CategoryPair
from fairaudit.propose.data_checks.amounts import concerns_about_amounts
from fairaudit.propose.data_checks.checked_column import columns_to_check
from fairaudit.propose.data_checks.gap_per_answer import attach_gap_under_each_answer
from fairaudit.propose.data_checks.labels import concerns_about_labels
from fairaudit.propose.data_checks.numbers import concerns_about_numbers
from fairaudit.propose.data_checks.rows import concerns_about_rows
from fairaudit.propose.data_checks.sensitivity import sensitivity_by_column
from fairaudit.propose.data_checks.stages import concerns_about_stages
from fairaudit.propose.data_checks.unclassified_values import concerns_about_unclassified_values
from fairaudit.spec.shape import TableShape
from fairaudit.study.prepare import Study
from fairaudit.tables import hints

_ALWAYS_ASKED = (  # as no gap shows what turns on them
    NoteTemplate.MAY_BE_STAGES,
    NoteTemplate.CONTEXT_PICKED,
    NoteTemplate.FORMULAS_UNSAVED,
    NoteTemplate.MAY_BE_COUNTS,
    NoteTemplate.NO_PLAIN_REFUSAL,
    NoteTemplate.MANY_BLANKS,
)


@dataclass(frozen=True)
class DataCheck:
    """The result of checking the data: the possible errors to ask the user about, and notes on those too small to
    matter.
    """

    concerns_to_ask_user: tuple[Concern, ...]
    assumption_notes: tuple[Note, ...]

    def without_questions_answered_by_labels(self, study: Study) -> "DataCheck":
        """Return the check without its questions about unclear trait codes that the user has since explained with a
        label.
        """

        def is_named(concern: Concern) -> bool:
            labels = (study.user_label(concern.column or "", value) for value in _cell_values_in_question(concern))
            return all(label and not hints.label_means_not_stated(label) for label in labels)

        asked = (
            one
            for one in self.concerns_to_ask_user
            if not (one.reasons[0].code == NoteTemplate.CATEGORY_UNPLACED and is_named(one))
        )
        return DataCheck(tuple(asked), self.assumption_notes)


def all_data_concerns(study: Study) -> tuple[Concern, ...]:
    """Return a data-quality concern for everything that looks wrong in the rows and the columns in use, whether or not
    it matters.
    """
    found = [*concerns_about_rows(study), *concerns_about_amounts(study), *concerns_about_stages(study)]
    for subject in columns_to_check(study):
        found += [*concerns_about_labels(subject), *concerns_about_numbers(subject)]
    return tuple(found)


def check_data(
    study: Study, has_named_classes: bool, seed: int, existing_pairs: Callable[[], Sequence[CategoryPair]] = tuple
) -> DataCheck:
    """Return which possible errors in the data to ask the user about, and which to pass over with a note.

    The errors that move a gap most are asked about, until all the rest together could move no gap by one standard
    error. `existing_pairs` returns the audit's own pairs, if it has any, so that their models are not fitted twice.
    """
    if study.question.shape == TableShape.CHOSEN:  # all have one outcome, and each value was matched with a share
        return DataCheck((), ())
    suspected, of_column = all_data_concerns(study), sensitivity_by_column(study, has_named_classes)
    sensitivity = of_column.pop(None)
    covered = {(one.column, value) for one in suspected for value in _cell_values_in_question(one)}
    open_ones = concerns_about_unclassified_values(study, has_named_classes)
    others = (
        one for one in open_ones if covered.isdisjoint((one.column, value) for value in _cell_values_in_question(one))
    )
    weighed = [of_column.get(one.column, sensitivity).measure_effect_of_concern(one) for one in (*suspected, *others)]
    asked, assumed, unasked = [], [], 0.0
    for concern, move in sorted(weighed, key=lambda pair: pair[1]):
        if (unasked := unasked + move) > 1 or concern.reasons[0].code in _ALWAYS_ASKED:
            with_answers = attach_gap_under_each_answer(
                concern, sensitivity.study_for_each_answer(concern), seed, existing_pairs()
            )
            if concern.column in of_column and np.ptp([way.gap for way in with_answers.answers]) < 1e-9:
                # Another trait of the same people is not known either, which hides what the answers would do.
                with_answers = attach_gap_under_each_answer(
                    concern, of_column[concern.column].study_for_each_answer(concern), seed, existing_pairs()
                )
            asked.append((_concern_priority(with_answers, move), with_answers))
        else:
            assumed.append(
                NoteTemplate.MAKES_NO_DIFFERENCE(column=concern.column or "The rows", note=concern.reasons[0])
            )
    asked.sort(key=lambda pair: pair[0])
    return DataCheck(tuple(concern for _, concern in reversed(asked)), tuple(assumed))


def _concern_priority(concern: Concern, move: float) -> tuple[bool, float, float]:
    """Return a sort key that puts the most important data-quality concern first, as the report's first page has room
    for only one.

    A concern that reverses a gap comes first. The others are ranked by how many standard errors they `move` a gap, and
    then by the range of their gaps.
    """
    gaps = [way.gap for way in concern.answers if not np.isnan(way.gap)] or [0.0]
    return bool(move > 1 and min(gaps) < 0 < max(gaps)), move, max(gaps) - min(gaps)


def _cell_values_in_question(concern: Concern) -> list[str]:
    """Return the values of a column that a concern is about."""
    slots = dict(concern.reasons[0].values)
    return [*slots.get("values", ()), *(old for old, _ in slots.get("pairs", ()))]

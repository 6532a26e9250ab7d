"""The check before the audit: what is doubtful in the columns in use, and the options that would mend it.

What is certain was applied in reading the table. A word may choose a default, but only evidence proposes a mend. The
rest is worked out every way, and asked about only where the findings turn on it. Where they do not, `likelier.py` takes
the likelier reading, if there is one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.notes import Code, Note
from fairaudit.methods.findings.pairs import CategoryPair
from fairaudit.propose.doubts.amounts import concerns_about_amounts
from fairaudit.propose.doubts.answers import concern_with_gap_per_answer
from fairaudit.propose.doubts.labels import concerns_about_labels
from fairaudit.propose.doubts.numbers import concerns_about_numbers
from fairaudit.propose.doubts.rows import concerns_about_rows
from fairaudit.propose.doubts.stages import concerns_about_stages
from fairaudit.propose.doubts.subject import columns_to_check
from fairaudit.propose.doubts.unplaced import concerns_about_unclassified_values
from fairaudit.propose.doubts.weighing import sensitivity_by_column
from fairaudit.spec.shape import TableShape
from fairaudit.study.prepare import Study
from fairaudit.tables import hints

_ALWAYS_ASKED = (  # as no gap shows what turns on them
    Code.MAY_BE_STAGES,
    Code.CONTEXT_PICKED,
    Code.FORMULAS_UNSAVED,
    Code.MAY_BE_COUNTS,
    Code.NO_PLAIN_REFUSAL,
    Code.MANY_BLANKS,
)


@dataclass(frozen=True)
class DataCheck:
    """The result of checking the data: the possible errors to ask the user about, and notes on those too small to
    matter.
    """

    concerns_to_ask_user: tuple[Concern, ...]
    assumption_notes: tuple[Note, ...]

    def without_concerns_on_labelled_codes(self, study: Study) -> "DataCheck":
        """Return the check without its questions about unclear trait codes that the user has since explained with a
        label.
        """

        def is_named(concern: Concern) -> bool:
            labels = (study.user_label(concern.column or "", value) for value in _values_concern_is_about(concern))
            return all(label and not hints.means_not_stated(label) for label in labels)

        asked = (
            one
            for one in self.concerns_to_ask_user
            if not (one.reasons[0].code == Code.CATEGORY_UNPLACED and is_named(one))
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

    The most influential are asked, until all the rest together could move no gap by one standard error.
    `existing_pairs` returns the audit's own pairs, if it has any, so that their models are not fitted twice.
    """
    if study.question.shape == TableShape.CHOSEN:  # all have one outcome, and each value was matched with a share
        return DataCheck((), ())
    suspected, of_column = all_data_concerns(study), sensitivity_by_column(study, has_named_classes)
    sensitivity = of_column.pop(None)
    covered = {(one.column, value) for one in suspected for value in _values_concern_is_about(one)}
    open_ones = concerns_about_unclassified_values(study, has_named_classes)
    others = (
        one for one in open_ones if covered.isdisjoint((one.column, value) for value in _values_concern_is_about(one))
    )
    weighed = [of_column.get(one.column, sensitivity).assess_concern(one) for one in (*suspected, *others)]
    asked, assumed, unasked = [], [], 0.0
    for concern, move in sorted(weighed, key=lambda pair: pair[1]):
        if (unasked := unasked + move) > 1 or concern.reasons[0].code in _ALWAYS_ASKED:
            with_answers = concern_with_gap_per_answer(
                concern, sensitivity.studies_under_answers(concern), seed, existing_pairs()
            )
            if concern.column in of_column and np.ptp([way.gap for way in with_answers.answers]) < 1e-9:
                # Another trait of the same people is not known either, which hides what the answers would do.
                with_answers = concern_with_gap_per_answer(
                    concern, of_column[concern.column].studies_under_answers(concern), seed, existing_pairs()
                )
            asked.append((_concern_priority(with_answers, move), with_answers))
        else:
            assumed.append(Code.MAKES_NO_DIFFERENCE(column=concern.column or "The rows", note=concern.reasons[0]))
    asked.sort(key=lambda pair: pair[0])
    return DataCheck(tuple(concern for _, concern in reversed(asked)), tuple(assumed))


def _concern_priority(concern: Concern, move: float) -> tuple[bool, float, float]:
    """Return a sort key for a doubt, since page 1 has room for the answers to only the most important one.

    A doubt that turns a gap round ranks highest. Next come its `move` in standard errors, and the range of its gaps.
    """
    gaps = [way.gap for way in concern.answers if not np.isnan(way.gap)] or [0.0]
    return bool(move > 1 and min(gaps) < 0 < max(gaps)), move, max(gaps) - min(gaps)


def _values_concern_is_about(concern: Concern) -> list[str]:
    """Return the values of a column that a concern is about."""
    slots = dict(concern.reasons[0].values)
    return [*slots.get("values", ()), *(old for old, _ in slots.get("pairs", ()))]

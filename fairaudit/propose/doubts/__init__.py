"""The check before the audit: what is doubtful in the columns in use, and the options that would mend it.

What is certain was applied in reading the table. The data raises a doubt wherever it can; word lists only add to that.
"""

from fairaudit.core.concern import Concern
from fairaudit.propose.doubts.amounts import amount_doubts
from fairaudit.propose.doubts.labels import label_doubts
from fairaudit.propose.doubts.numbers import number_doubts
from fairaudit.propose.doubts.rows import row_doubts
from fairaudit.propose.doubts.stages import stage_doubts
from fairaudit.propose.doubts.subject import Subject
from fairaudit.study.prepare import Study


def data_doubts(study: Study) -> tuple[Concern, ...]:
    """All the doubts about the rows, and about the columns in use."""
    question, found = study.question, [*row_doubts(study), *amount_doubts(study), *stage_doubts(study)]
    for name in dict.fromkeys(
        [
            *([] if question.stages else [question.outcome]),
            *question.plus,
            *question.sensitive,
            *(question.context or ()),
            *filter(None, [question.by]),
        ]
    ):
        subject = Subject(study, study.population.columns[name])
        found += [*label_doubts(subject), *number_doubts(subject)]
    return tuple(found)

"""The list of job titles and ages that goes with a group's waivers of age claims (29 U.S.C. 626(f)(1)(H)(ii))."""

import numpy as np
import pandas as pd

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.spec.question import DecisionKind
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.population import AuditedRows
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.meaning.traits import holds_ages

OWBPA_LIST = "owbpa-list"


def suggest_job_title(columns: Columns) -> str | None:
    """Return the column that is named most like one of job titles."""
    return next(
        (name for name in columns.find_by_heading_words(hints.JOB_TITLES) if columns[name].kind == ColumnKind.CATEGORY),
        None,
    )


def _most_detailed_age_column(population: AuditedRows) -> Column:
    """Return the most detailed column of ages. Age bands are not accepted, as the law asks for each year of age."""
    columns = population.columns
    named = (columns[name] for name in columns.names if holds_ages(name, population.question))
    exact = [column for column in named if column.kind == ColumnKind.NUMBER and not column.range_texts]
    if not exact:
        raise InputError(say("The list needs each person's age in years. Add a column of ages, or of dates of birth."))
    return max(exact, key=lambda column: column.distinct_count)


def layoffs_by_job_title_and_age(population: AuditedRows, job_title: str | None) -> pd.DataFrame:
    """Return how many people were and were not laid off, by unit, job title and age. Rows with blanks are included."""
    question, columns = population.question, population.columns
    if question.decision != DecisionKind.LAYOFF or question.better:
        raise InputError(say("The list is of a layoff. If this is one, say so with {--decision}."))
    if (job_title := job_title or suggest_job_title(columns)) is None:
        raise InputError(say("The list needs each person's job title. Name that column with {--job-title}."))
    named = {"Decisional unit": question.by, "Job title": job_title}
    keys = {
        heading: np.array([*map(columns[name].label, range(columns[name].distinct_count)), ""], object)[
            columns[name].codes
        ]
        for heading, name in named.items()
        if name is not None
    }
    is_decided = np.bincount(population.decided_rows, minlength=len(population.people_per_row)) > 0
    is_selected = is_decided & population.outcome.is_unfavourable
    kinds = {"Selected": is_selected, "Not selected": is_decided & ~is_selected, "No decision yet": ~is_decided}
    people = {heading: population.people_per_row * rows for heading, rows in kinds.items() if rows.any()}
    ages = pd.array(np.floor(_most_detailed_age_column(population).values()), "Int64")
    frame = pd.DataFrame(keys | {"Age": ages} | people)[population.people_per_row > 0]
    return frame.groupby([*keys, "Age"], dropna=False).sum().reset_index()

"""Names and short phrases that many sentences share."""

from collections.abc import Iterable
from typing import Any

from babel.lists import format_list

from fairaudit.core.cell import About, Cell
from fairaudit.core.errors import counted, in_quotes
from fairaudit.methods.gap.results import Gap, Verdict
from fairaudit.report.text.numbers import LOCALE, gap_figure
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.plan import Method, ScoreName
from fairaudit.spec.question import Better
from fairaudit.spec.settings import CompareWith
from fairaudit.study.amounts import full_time
from fairaudit.study.classes import Category
from fairaudit.study.measure import Measure
from fairaudit.study.population import Population
from fairaudit.study.prepare import Study
from fairaudit.tables import hints

SCORE_NAMES = {ScoreName.D: ScoreName.D, ScoreName.D_BAR: "D̄", ScoreName.DELTA: "δ", ScoreName.CAPITAL_DELTA: "Δ"}
SCORE_MEANINGS = {
    ScoreName.D: "their own outcome, less the favourable share of the reference people matched with them",
    ScoreName.D_BAR: (
        "how much more often the protected people matched with them were refused than the reference people"
    ),
    ScoreName.DELTA: (
        "how much more often their nearest protected neighbours were refused than their nearest reference ones"
    ),
    ScoreName.CAPITAL_DELTA: "as δ, for the share of neighbours who had the same outcome as they did",
}
_AMOUNT_MEANINGS = {
    ScoreName.D: "their own amount, against that of the reference people matched with them",
    ScoreName.D_BAR: "how much less the protected people matched with them got than the reference people",
    ScoreName.DELTA: "how much less their nearest protected neighbours got than their nearest reference ones",
}
COMPARISON_NAMES = {
    CompareWith.LIKE_FOR_LIKE: "Like for like",
    CompareWith.EVERYONE: "Against everyone",
    CompareWith.ALL_OTHERS: "Each category against all others",
}
COMPARISON_QUESTIONS = {
    CompareWith.LIKE_FOR_LIKE: "Are they worse off than reference people in the same situation?",
    CompareWith.EVERYONE: "Are they worse off than everybody else, for whatever reason?",
    CompareWith.ALL_OTHERS: "Are they worse off than people of any other category in the same situation?",
}
VERDICT_LABELS = {
    Verdict.PROTECTED_WORSE: "fared worse",
    Verdict.REFERENCE_WORSE: "fared better",
    Verdict.MAY_BE_CHANCE: "may be chance",
    Verdict.NO_GAP: "large gap ruled out",
    Verdict.TOO_LITTLE_DATA: "cannot tell",
    Verdict.CANNOT_BE_TESTED: "cannot be tested",
}
METHOD_NAMES = {
    Method.RELABEL: "Relabel (recommended)",
    Method.REWEIGH: "Reweigh",
    Method.RESAMPLE: "Resample",
    Method.REMOVE: "Remove",
}
METHOD_USES = {
    Method.RELABEL: "Turns refusals into favourable outcomes, until like is treated alike.",
    Method.REWEIGH: "Adds a column of weights with the same aim, and changes no cell.",
    Method.RESAMPLE: "Repeats and drops rows instead, for software that takes no weights.",
    Method.REMOVE: "Takes out the traits. A model can still learn the harm through their stand-ins.",
}


def is_pay(study: Study) -> bool:
    return study.question.better == Better.HIGHER and hints.names_pay(study.question.outcome)


def score_meaning(measure: Measure, name: ScoreName) -> str:
    return (SCORE_MEANINGS if measure.is_rate else _AMOUNT_MEANINGS)[name]


def people(number: float) -> str:
    return counted(round(number), "person", "people")


def listed(parts: Iterable[str], last: str = "and") -> str:
    """As in “a, b and c”, or with “or” for the `last` word."""
    return format_list(list(parts), "or" if last == "or" else "standard", LOCALE)


def names(values: Iterable[str], last: str = "and") -> str:
    return listed(map(in_quotes, values), last)


def who(category: Category) -> str:
    """To follow “people with”."""
    return listed(
        f"“{label}”" if label.partition("=")[0] in column.split(JOINER) and "=" in label else f"{column} “{label}”"
        for column, label in category.conditions.items()
    )


def favourable_means(population: Population) -> str:
    question = population.question
    if (progress := population.progress) is not None:
        start, end = progress.span(question.stage)
        return f"reaching “{progress.names[end]}”" + (f" from “{progress.names[start]}”" if start else "")
    if population.cutoff is None:
        return f"{question.outcome} {names(question.favourable, 'or')}"
    cutoff = population.columns[question.outcome].spell(float(f"{population.cutoff:.14g}"))
    mark = f"the median, {cutoff}" if question.cutoff == "median" else cutoff
    return f"{question.outcome} {question.direction} {mark}"


def amount_means(population: Population) -> str:
    question = population.question
    text = " plus ".join((question.outcome, *question.plus))
    if question.per is None:
        return text
    full = full_time(hours := population.columns[question.per])
    return f"{text}, scaled to {'full time by' if full == 1 else f'{hours.spell(full)} in'} {question.per}"


def context_of(study: Study) -> str:
    return listed(study.question.context or ())


def capitalised(text: str) -> str:
    """The rest stays as it is: it may hold a column's name."""
    return text[:1].upper() + text[1:]


def interval(gap: Gap) -> str:
    low, high = (gap_figure(gap.measure, end, gap.error) for end in (gap.low, gap.high))
    return f"likely {low} to {high}"


def verdict_label(gap: Gap) -> str:
    """For a table or a legend."""
    return VERDICT_LABELS[gap.verdict]


def head_counts(cell: Cell, rows: int, headings: tuple[str, str] = ("People", "Rows")) -> dict[str, int]:
    """For a line of a table: its people, and where people have several rows, those too."""
    return {headings[0]: cell.people} | ({} if cell.census.persons is None else {headings[1]: rows})


def side_columns(about: About, what: str, ours: float, theirs: float) -> dict[str, Any]:
    """For a line of a table: the people of each class, and their rate or mean."""
    protected, reference = about[0].people, about[1].people
    return {"Protected": protected, f"Their {what}": ours, "Reference": reference, f"Reference {what}": theirs}


def gap_columns(gap: Gap) -> dict[str, Any]:
    """For a line of a table: the raw gap, and the like-for-like gap with its interval."""
    return {"Raw gap": gap.raw, "Like-for-like gap": gap.estimate, "Low": gap.low, "High": gap.high}


SCORE_TITLES = {
    ScoreName.D: "Each person against their matches (D)",
    ScoreName.D_BAR: "People like them against their matches (D̄)",
    ScoreName.DELTA: "Their nearest neighbours on each side (δ)",
}

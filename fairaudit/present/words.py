"""Numbers and names, as an auditor would read them out."""

from collections.abc import Callable, Iterable
from math import floor, isnan, log10

from fairaudit.errors import counted
from fairaudit.groups.results import Comparison
from fairaudit.options import JOINER
from fairaudit.people.scores import ScoreName
from fairaudit.repair.result import Method
from fairaudit.study.classes import Category
from fairaudit.study.population import Population
from fairaudit.study.prepare import Study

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
COMPARISON_NAMES = {
    Comparison.LIKE_FOR_LIKE: "Like for like",
    Comparison.EVERYONE: "Against everyone",
    Comparison.ALL_OTHERS: "Each category against all others",
}
COMPARISON_QUESTIONS = {
    Comparison.LIKE_FOR_LIKE: "Are they worse off than reference people in the same situation?",
    Comparison.EVERYONE: "Are they worse off than everybody else, for whatever reason?",
    Comparison.ALL_OTHERS: "Are they worse off than people of any other category in the same situation?",
}
METHOD_USES = {
    Method.RELABEL: (
        "Turns the worst-scoring refusals into favourable outcomes. Fits when like should be treated alike."
    ),
    Method.REWEIGH: "Adds a column of weights and changes no cell. Fits when the overall rates should be equal.",
    Method.RESAMPLE: "Repeats and drops rows to the same effect. Fits when the training software takes no weights.",
    Method.REMOVE: "Takes out the sensitive columns and their stand-ins. Fits when a model must not see them.",
}


def _minus(text: str) -> str:
    return text.replace("-", "−") if text.strip("+-0.") else text.lstrip("+-")


def _decimals(size: float) -> int:
    """For hundredths: one, unless a figure of this size needs more to show two digits."""
    return 1 if not 0 < size < 0.00995 else min(1 - floor(log10(100 * size * 1.005)), 5)


def percent(value: float) -> str:
    nearest_end = min(value, 10 * (1 - value))  # 99.2% is plain enough, and 0.8% is not
    return "–" if isnan(value) else f"{value:.{_decimals(nearest_end if nearest_end > 1e-9 else 0)}%}"


def points(value: float, error: float = 0.0) -> str:
    """A gap in percentage points, with its sign. A small standard `error` calls for more digits."""
    return (
        "–"
        if isnan(value)
        else _minus(f"{100 * value:+.{_decimals(max(4 * error, abs(value) / 10) if error > 0 else 0)}f}")
    )


def size_in_points(value: float, error: float = 0.0) -> str:
    return f"{points(abs(value), error).lstrip('+')} points"


def people(number: float) -> str:
    return counted(round(number), "person", "people")


def tally(number: float, smallest: int) -> str:
    """A number of people, unless they are too few to be told to outsiders."""
    return f"under {smallest}" if 0 < number < smallest else f"{number:,.0f}"


def whole(value: float) -> str:
    """A number of decisions, with a decimal while it is small."""
    return "–" if isnan(value) else _minus(f"{value:,.{1 if abs(value) < 100 else 0}f}")


def signed(value: float, digits: int = 2) -> str:
    return "–" if isnan(value) else _minus(f"{value:+.{digits}f}")


def ratio(value: float) -> str:
    return "–" if isnan(value) else f"{value:.3f}"


def odds(value: float) -> str:
    return "–" if isnan(value) else f"{value:.2f}" if value >= 0.01 or value == 0 else "under 0.01"


def p_value(value: float) -> str:
    return (
        "–" if isnan(value) else "under 0.0001" if value < 1e-4 else f"{value:.4f}" if value < 0.01 else f"{value:.2f}"
    )


def or_else(spell: Callable[[float], str], missing: str) -> Callable[[float], str]:
    return lambda value: missing if isnan(value) else spell(value)


def listed(parts: Iterable[str], last: str = "and") -> str:
    *rest, final = list(parts) or [""]
    return f"{', '.join(rest)} {last} {final}" if rest else final


def names(values: Iterable[str], last: str = "and") -> str:
    return listed((f"“{value}”" for value in values), last)


def who(category: Category) -> str:
    """To follow “people with”."""
    return listed(
        f"“{label}”" if label.partition("=")[0] in column.split(JOINER) and "=" in label else f"{column} “{label}”"
        for column, label in category.conditions.items()
    )


def group_name(conditions: dict[str, str]) -> str:
    return "People with " + listed(f"{column} “{label}”" for column, label in conditions.items())


def favourable_means(population: Population) -> str:
    question = population.question
    if population.cutoff is None:
        return f"{question.outcome} {names(question.favourable, 'or')}"
    cutoff = population.columns[question.outcome].spell(float(f"{population.cutoff:.14g}"))
    return (
        f"{question.outcome} {question.direction} {f'the median, {cutoff}' if question.cutoff == 'median' else cutoff}"
    )


def context_of(study: Study) -> str:
    return listed(study.question.context or ())


def question_sentence(study: Study) -> str:
    population, protected = study.population, study.design.people(study.protected)
    alike = f"when they are alike in {context_of(study)}" if study.context else "with no context taken into account"
    only = listed(f"{column} {names(values, 'or')}" for column, values in study.question.where.items())
    return (
        f"{f'Among rows with {only}, did' if only else 'Did'} the {people(protected)} with "
        f"{who(population.protected_class)} get a favourable outcome ({favourable_means(population)}) less often than "
        f"the {study.size - protected:,} with {who(population.reference_class)}, {alike}?"
    )

"""Numbers and names, as an auditor would read them out."""

import re
from collections.abc import Callable, Iterable
from math import exp, floor, isnan, log10

from fairaudit.core.errors import counted
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.plan import Method, ScoreName
from fairaudit.spec.question import Better
from fairaudit.spec.settings import Comparison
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
    Comparison.LIKE_FOR_LIKE: "Like for like",
    Comparison.EVERYONE: "Against everyone",
    Comparison.ALL_OTHERS: "Each category against all others",
}
COMPARISON_QUESTIONS = {
    Comparison.LIKE_FOR_LIKE: "Are they worse off than reference people in the same situation?",
    Comparison.EVERYONE: "Are they worse off than everybody else, for whatever reason?",
    Comparison.ALL_OTHERS: "Are they worse off than people of any other category in the same situation?",
}
_VERDICT_LABELS = {
    Verdict.PROTECTED_WORSE: "fares worse",
    Verdict.REFERENCE_WORSE: "fares better",
    Verdict.NO_GAP: "no gap shown",
    Verdict.TOO_LITTLE_DATA: "too little data",
    Verdict.CANNOT_BE_TESTED: "cannot be tested",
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


def amount(measure: Measure, value: float, error: float = 0.0) -> str:
    """With its currency sign, and as many decimals as such amounts need."""
    if isnan(value):
        return "–"
    factor = measure.shown
    usual = factor * (exp(measure.centre) if measure.is_relative else max(abs(measure.centre), measure.spread))
    decimals = 0 if usual >= 1_000 else 2 if usual >= 1 else min(2 - floor(log10(usual)), 8)
    digits = f"{abs(factor * value):,.{decimals + (0 < factor * error < 10**-decimals)}f}"
    sign = "−" if value < 0 and digits.strip("0.,") else ""
    return f"{sign}{digits}%" if measure.symbol == "%" else f"{sign}{measure.symbol}{digits}"


def gap_figure(measure: Measure, value: float, error: float = 0.0) -> str:
    """With its sign. Points are left for a heading or a sentence to name."""
    if measure.is_rate or isnan(value):
        return points(value, error)
    if measure.is_relative:
        return f"{points(value, error)}%"
    figure = amount(measure, value, error).rstrip("%")
    return f"+{figure}" if value > 0 and re.search("[1-9]", figure) else figure


def _in_points(measure: Measure) -> bool:
    return measure.is_rate or (measure.symbol == "%" and not measure.is_relative)


def gap_text(measure: Measure, value: float, error: float = 0.0) -> str:
    figure = gap_figure(measure, value, error)
    return f"{figure} points" if _in_points(measure) else figure


def gap_size(measure: Measure, value: float, error: float = 0.0) -> str:
    return gap_text(measure, abs(value), error).lstrip("+")


def gap_units(measure: Measure) -> str:
    """To follow “in”."""
    return "percentage points" if _in_points(measure) else "percent" if measure.is_relative else "the amount's units"


def is_pay(study: Study) -> bool:
    return study.question.better == Better.HIGHER and hints.names_pay(study.question.outcome)


def fared(study: Study, value: float, error: float = 0.0) -> str:
    """How some people's amount compares, up to those whom it is compared with."""
    size, name = gap_size(study.outcome.measure, value, error), f"“{study.question.outcome}”"
    if not re.search("[1-9]", size):
        return "were paid about as much as" if is_pay(study) else f"had about the same {name} as"
    if is_pay(study):
        return f"were paid {size} {'less' if value < 0 else 'more'} than"
    return f"came out {size} {'lower' if value < 0 else 'higher'} in {name} than"


def score_meaning(measure: Measure, name: ScoreName) -> str:
    return (SCORE_MEANINGS if measure.is_rate else _AMOUNT_MEANINGS)[name]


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
    if (progress := population.progress) is not None:
        start, end = progress.span(question.stage)
        return f"reaching “{progress.names[end]}”" + (f" from “{progress.names[start]}”" if start else "")
    if population.cutoff is None:
        return f"{question.outcome} {names(question.favourable, 'or')}"
    cutoff = population.columns[question.outcome].spell(float(f"{population.cutoff:.14g}"))
    return (
        f"{question.outcome} {question.direction} {f'the median, {cutoff}' if question.cutoff == 'median' else cutoff}"
    )


def amount_means(population: Population) -> str:
    question = population.question
    text = " plus ".join((question.outcome, *question.plus))
    if question.per is None:
        return text
    full = full_time(hours := population.columns[question.per])
    return f"{text}, scaled to {'full time by' if full == 1 else f'{hours.spell(full)} in'} {question.per}"


def _worse_off(study: Study) -> tuple[str, str]:
    """The question's verb, and what follows its subject."""
    population = study.population
    if study.question.better is None:
        return "did", f"get a favourable outcome ({favourable_means(population)}) less often"
    if is_pay(study):
        return "were", f"paid less ({amount_means(population)})"
    return "did", f"get a {'lower' if study.question.better == Better.HIGHER else 'higher'} {amount_means(population)}"


def context_of(study: Study) -> str:
    return listed(study.question.context or ())


def capitalised(text: str) -> str:
    """The rest stays as it is: it may hold a column's name."""
    return text[:1].upper() + text[1:]


def question_sentence(study: Study) -> str:
    population, protected = study.population, study.design.people(study.protected)
    alike = f"when they are alike in {context_of(study)}" if study.context else "with no context taken into account"
    only = listed(f"{column} {names(values, 'or')}" for column, values in study.question.where.items())
    verb, worse = _worse_off(study)
    return (
        f"{f'Among rows with {only}, {verb}' if only else verb.capitalize()} the {people(protected)} with "
        f"{who(population.protected_class)} {worse} than "
        f"the {study.size - protected:,} with {who(population.reference_class)}, {alike}?"
    )


def interval(gap: Gap) -> str:
    low, high = (gap_figure(gap.measure, end, gap.error) for end in (gap.low, gap.high))
    return f"95% interval {low} to {high}"


def verdict_label(gap: Gap) -> str:
    lucky = gap.verdict == Verdict.TOO_LITTLE_DATA and not gap.scant and not gap.low <= 0 <= gap.high
    return "could be chance, among so many" if lucky else _VERDICT_LABELS[gap.verdict]

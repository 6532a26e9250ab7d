"""What the other side's expert will ask for."""

import numpy as np
import pandas as pd

from fairaudit.core.cell import NOBODY
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.regression import Term
from fairaudit.methods.overview import Overview
from fairaudit.report.blocks import Block, Heading, Table, Text, footnote
from fairaudit.report.part import Part
from fairaudit.report.text.numbers import gap_figure, gap_text, odds, p_value, percent, points, significant
from fairaudit.report.text.words import listed, names, people, who
from fairaudit.spec.handover import Section
from fairaudit.study.prepare import Study


def _term(term: Term | None) -> str:
    if term is None:
        return "Intercept"
    if term.value is None:
        return f"{term.column}, per unit"
    return f"{term.column}: {'its rare values' if term.rare else term.value}"


def _regression(study: Study, overview: Overview) -> list[Block]:
    found, gap, measure = overview.regression, overview.gap, overview.gap.measure
    if not found.coefficients:
        separated = "the context or the class separates the outcomes completely"
        return [Text(f"It has no answer here: {separated if measure.is_rate else 'it has too many terms'}.", NOBODY)]
    errors = "clustered" if study.design.clusters is not None else "robust"
    low, high = (gap_figure(measure, end, overview.raw_error) for end in (found.low, found.high))
    tested = f"{errors} 95% interval {low} to {high}; p {p_value(found.p_value)}"
    puts = f"on the same context puts the gap at {gap_text(measure, found.estimate, overview.raw_error)}"
    if measure.is_rate:
        heading, ratio = "Log odds", f"{found.odds_ratio:.3f} ({odds(found.odds_low)} to {odds(found.odds_high)})"
        sentence = f"A logistic regression {puts} (average marginal effect; {tested}). Its odds ratio is {ratio}."
    else:
        heading, of = "Coefficient", "the amount's logarithm" if measure.is_relative else "the amount"
        sentence = f"A least-squares regression of {of} {puts} ({tested})."
    theta = gap_figure(measure, gap.theta, gap.error)
    if overview.regression_disagrees:
        sentence += (
            f" That disagrees with the like-for-like test's θ of {theta}. The regression takes numbers to act in "
            "straight lines and variables to act apart, and it averages over everyone, also where one class is absent. "
            "The test does neither."
        )
    elif not gap.obstacle:
        sentence += f" That agrees with the like-for-like test's θ of {theta}."
    if found.people < study.size:
        sentence += f" It is from a sample of {people(found.people)}."
    rows = [(_term(c.term), c.estimate, c.error, c.low, c.high, c.p_value) for c in found.coefficients]
    frame = pd.DataFrame(rows, columns=["Term", heading, "Standard error", "Low", "High", "p"])
    frame.loc[0, "Term"] = f"Protected class: {who(study.population.protected_class)}"
    lines = [one.term.about if one.term else study.about for one in found.coefficients]
    formats = {heading: significant, "Standard error": significant, "p": p_value}
    table = Table("Regression", frame, formats, {heading: ("Low", "High")}, study.about, lines)
    note = (
        "Each category is set against its column's commonest. "
        "A dash means that all with that value had one outcome, or that other terms say the same."
    )
    if found.fewest > 1:
        note += f" Values of under {people(found.fewest)} share a term."
    return [Text(sentence, study.about), table, footnote(note, study.about)]


def _test(overview: Overview) -> list[str]:
    gap, test = overview.gap, overview.gap.test
    if gap.obstacle or np.isnan(test.p_value):
        return []
    if test.exact:
        return [f"With so few people the test is an exact one, within each situation: p {p_value(test.p_value)}."]
    theta, size = (gap_text(gap.measure, one, gap.error) for one in (gap.theta, gap.estimate))
    return [
        f"The test is of θ, which weighs most the situations where both classes are common: {theta}, with p "
        f"{p_value(test.p_value)} before any correction. The size that is told, {size}, is of the class's own people."
    ]


def _robustness(overview: Overview) -> list[str]:
    gap = overview.gap
    if not gap.is_significant:
        return []
    sentence = (
        f"To erase the gap, a factor that the table lacks would have to explain {percent(gap.robustness)} of what the "
        "context leaves unexplained, both in who is in the protected class and in the outcome (the robustness value)."
    )
    if overview.covariates:
        strongest = max(overview.covariates, key=lambda one: one.partial_r2_class * one.partial_r2_outcome)
        sentence += (
            f" The strongest variable present, “{strongest.name}”, explains {percent(strongest.partial_r2_class)} of "
            f"the one and {percent(strongest.partial_r2_outcome)} of the other."
        )
    return [sentence]


def _joint(study: Study, overview: Overview) -> list[str]:
    joint = overview.joint
    if joint.df < 2:
        return []
    sentence = (
        f"Given the context, the categories of {names(study.question.sensitive)} "
        f"{'differ by more than' if joint.is_significant else 'differ by no more than'} chance: "
        f"χ² {joint.statistic:.1f} on {joint.df} degrees of freedom, p {p_value(joint.p_value)}."
    )
    if overview.regression.categories:
        statistic, df, p = overview.regression.categories
        sentence += f" The conventional likelihood-ratio test gives χ² {statistic:.1f} on {df}, p {p_value(p)}."
    return [sentence]


def _bounds(overview: Overview) -> list[Block]:
    if (bounds := overview.bounds) is None:
        return []
    unknown = {"class": bounds.no_class, "outcome": bounds.no_outcome}
    low, raw, high = (points(gap, overview.raw_error) for gap in (bounds.low, overview.gap.raw, bounds.high))
    told = (
        f"The table lacks {listed(f'the {what} of {people(n)}' for what, n in unknown.items() if n)}. With all of them "
        f"placed at one extreme or the other, the raw gap of {raw} points would be from {low} to {high}."
    )
    return [Text(told, overview.gap.about + bounds.about)]


def _balance(overview: Overview) -> list[str]:
    if not overview.absorbed:
        return []
    cells = (f"each {'value' if len(part) == 1 else 'combination'} of {names(part)}" for part in overview.absorbed)
    return [
        "So that nothing which the models missed passes for a gap, "
        f"people were compared within {'; and within '.join(cells)}."
    ]


def expert_blocks(analysis: Analysis, overview: Overview) -> list[Block]:
    """The checks on the gap, and the regression that a court would expect."""
    study = analysis.study
    strong = [one.name for one in overview.stand_ins if one.strong]
    stand_ins = [f"These largely stand in for the trait, and can hide a real gap: {names(strong)}."] * bool(strong)
    told = [*_test(overview), *stand_ins, *_robustness(overview), *_joint(study, overview), *_balance(overview)]
    checks = [*(Text(check, study.about) for check in told), *_bounds(overview)]
    heading = [Heading("How firm it is")] if checks else []
    return [*heading, *checks, Heading("The conventional regression"), *_regression(study, overview)]


EXPERT = Part(Section.EXPERT, Analysis.overview, expert_blocks)

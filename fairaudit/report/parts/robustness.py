"""The report's section for an opposing expert: robustness checks and the conventional regression."""

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    QuotedCellValue,
    TranslatableText,
    join_sentences,
    join_with_and,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.regression import Coefficient, RegressionTerm
from fairaudit.methods.overview import Overview
from fairaudit.report.blocks import Block, Heading, Table, Text, footnote
from fairaudit.report.part import ReportPart
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import Interval, NumberFormatter, interval
from fairaudit.report.text.phrases import (
    category_as_column_and_value,
    columns_in_quotes,
    p_value_formatter,
    people_count,
)
from fairaudit.spec.output_options import Section
from fairaudit.study.prepare import Study


def _term_name(term: RegressionTerm | None) -> TranslatableText:
    if term is None:
        return say("Intercept")
    if term.value is None:
        return say("{column}, per unit", column=ColumnHeading(term.column))
    value = say("its rare values") if term.rare else QuotedCellValue(term.value, term.column)
    return say("{name}: {what}", name=ColumnHeading(term.column), what=value)


def _regression_result(study: Study, overview: Overview) -> TranslatableText:
    found = overview.regression
    formatter = NumberFormatter.for_people_in(study)
    standard_error = overview.raw_standard_error
    tested = say(
        "{errors} 95% interval {low} to {high}; p {p}",
        errors=say("clustered") if study.sampling_design.clusters is not None else say("robust"),
        low=formatter.gap(found.low, standard_error),
        high=formatter.gap(found.high, standard_error),
        p=formatter.p_value(found.p_value),
    )
    gap = formatter.gap_with_unit(found.estimate, standard_error)
    if not formatter.measure.is_rate:
        what = say("the amount's logarithm") if formatter.measure.is_relative else say("the amount")
        return say(
            "A least-squares regression of {what} on the same context puts the gap at {gap} ({tested}).",
            what=what,
            gap=gap,
            tested=tested,
        )
    return say(
        "A logistic regression on the same context puts the gap at {gap} (average marginal effect; {tested}). "
        "Its odds ratio is {odds}.",
        gap=gap,
        tested=tested,
        odds=Interval(
            formatter.ratio(found.odds_ratio),
            formatter.odds_ratio(found.odds_low),
            formatter.odds_ratio(found.odds_high),
        ),
    )


def _sentence_on_whether_regression_agrees(overview: Overview) -> TranslatableText | None:
    theta = NumberFormatter.for_people_in(overview.gap).gap(overview.gap.theta, overview.gap.standard_error)
    if overview.regression_disagrees:
        return say(
            "That disagrees with the like-for-like test's θ of {theta}. The regression takes numbers to act in "
            "straight lines and variables to act apart, and it averages over everyone, also where one class is absent. "
            "The test does neither.",
            theta=theta,
        )
    return (
        None if overview.gap.obstacle else say("That agrees with the like-for-like test's θ of {theta}.", theta=theta)
    )


def _coefficient_row(study: Study, coefficient: Coefficient, name: TranslatableText) -> Row:
    formatter = (
        NumberFormatter.for_people_in(study, coefficient.term)
        if coefficient.term
        else NumberFormatter.for_people_in(study)
    )
    return {
        say("Term"): name,
        say("Log odds") if formatter.measure.is_rate else say("Coefficient"): interval(
            formatter.to_significant_digits, coefficient.estimate, coefficient.low, coefficient.high
        ),
        say("Standard error"): formatter.to_significant_digits(coefficient.standard_error),
        say("p"): formatter.p_value(coefficient.p_value),
    }


def _regression_blocks(study: Study, overview: Overview) -> list[Block]:
    found, formatter = overview.regression, NumberFormatter.for_people_in(study)
    if not found.coefficients:
        apart = say("It has no answer here: the context or the class separates the outcomes completely.")
        return [
            Text(
                formatter.mark_as_privacy_sensitive(
                    apart if formatter.measure.is_rate else say("It has no answer here: it has too many terms.")
                )
            )
        ]
    sample = (
        say("It is from a sample of {people}.", people=people_count(found.people))
        if found.people < study.size
        else None
    )
    of_class, *others = found.coefficients
    name = say("Protected class: {who}", who=category_as_column_and_value(study.population.protected_class))
    rows = [
        _coefficient_row(study, of_class, name),
        *(_coefficient_row(study, one, _term_name(one.term)) for one in others),
    ]
    note = join_sentences(
        say(
            "Each category is set against its column's commonest. "
            "A dash means that all with that value had one outcome, or that other terms say the same."
        ),
        say("Values of under {people} share a term.", people=people_count(found.fewest)) if found.fewest > 1 else None,
    )
    message = join_sentences(
        _regression_result(study, overview), _sentence_on_whether_regression_agrees(overview), sample
    )
    return [
        Text(message),
        Table.from_rows(say("Regression"), rows),
        footnote(formatter.mark_as_privacy_sensitive(note)),
    ]


def _significance_test_sentence(overview: Overview) -> TranslatableText | None:
    gap, test, formatter = overview.gap, overview.gap.test, p_value_formatter(overview.gap)
    if gap.obstacle or np.isnan(test.p_value):
        return None
    if test.exact:
        return say(
            "With so few people the test is an exact one, within each situation: p {p}.",
            p=formatter.p_value(test.p_value),
        )
    return say(
        "The test is of θ, which weighs most the situations where both classes are common: {theta}, with p {p} before "
        "any correction. The size that is told, {size}, is of the class's own people.",
        theta=formatter.gap_with_unit(gap.theta, gap.standard_error),
        p=formatter.p_value(test.p_value),
        size=formatter.gap_with_unit(gap.estimate, gap.standard_error),
    )


def _proxies_sentence(overview: Overview) -> TranslatableText | None:
    strong = columns_in_quotes(one.name for one in overview.stand_ins if one.strong)
    return (
        say("These largely stand in for the trait, and can hide a real gap: {columns}.", columns=strong)
        if strong
        else None
    )


def _robustness_sentence(overview: Overview) -> TranslatableText | None:
    gap, formatter = overview.gap, NumberFormatter.for_people_in(overview.gap)
    if not gap.is_significant:
        return None
    message = say(
        "To erase the gap, a factor that the table lacks would have to explain {share} of what the context leaves "
        "unexplained, both in who is in the protected class and in the outcome (the robustness value).",
        share=formatter.percent(gap.robustness),
    )
    if not overview.covariates:
        return message
    strongest = max(overview.covariates, key=lambda one: one.partial_r2_class * one.partial_r2_outcome)
    yardstick = say(
        "The strongest variable present, “{column}”, explains {one} of the one and {other} of the other.",
        column=ColumnHeading(strongest.name),
        one=formatter.percent(strongest.partial_r2_class),
        other=formatter.percent(strongest.partial_r2_outcome),
    )
    return join_sentences(message, yardstick)


def _joint_test_sentence(study: Study, overview: Overview) -> TranslatableText | None:
    joint, formatter = overview.joint, NumberFormatter.for_people_in(study)
    if joint.df < 2:
        return None
    message = say(
        "Given the context, the categories of {traits} {differ}: χ² {statistic} on {df} degrees of freedom, p {p}.",
        traits=columns_in_quotes(study.question.sensitive),
        differ=say("differ by more than chance") if joint.is_significant else say("differ by no more than chance"),
        statistic=formatter.number(joint.statistic, 1),
        df=joint.df,
        p=formatter.p_value(joint.p_value),
    )
    if not overview.regression.categories:
        return message
    statistic, df, p = overview.regression.categories
    return join_sentences(
        message,
        say(
            "The conventional likelihood-ratio test gives χ² {statistic} on {df}, p {p}.",
            statistic=formatter.number(statistic, 1),
            df=df,
            p=formatter.p_value(p),
        ),
    )


def _missing_data_bounds_sentence(overview: Overview) -> TranslatableText | None:
    if (bounds := overview.bounds) is None:
        return None
    formatter, standard_error = NumberFormatter.for_people_in(overview.gap, bounds), overview.raw_standard_error
    lacking = [say("the class of {people}", people=people_count(bounds.no_class))] if bounds.no_class else []
    lacking += [say("the outcome of {people}", people=people_count(bounds.no_outcome))] if bounds.no_outcome else []
    return say(
        "The table lacks {what}. With all of them placed at one extreme or the other, the raw gap of {gap} points "
        "would be from {low} to {high}.",
        what=join_with_and(lacking),
        gap=formatter.percentage_points(overview.gap.raw, standard_error),
        low=formatter.percentage_points(bounds.low, standard_error),
        high=formatter.percentage_points(bounds.high, standard_error),
    )


def _balance_check_sentence(overview: Overview) -> TranslatableText | None:
    cells = join_with_and(
        say_singular_or_plural(
            "within each value of {columns}",
            "within each combination of {columns}",
            len(part),
            columns=columns_in_quotes(part),
        )
        for part in overview.absorbed
    )
    return (
        say("So that nothing which the models missed passes for a gap, people were compared {within}.", within=cells)
        if cells
        else None
    )


def robustness_check_blocks(analysis: Analysis, overview: Overview) -> list[Block]:
    """Return the display blocks on the gap's robustness, and on the regression that a court would expect."""
    study = analysis.study
    message = [
        _significance_test_sentence(overview),
        _proxies_sentence(overview),
        _robustness_sentence(overview),
        _joint_test_sentence(study, overview),
        _balance_check_sentence(overview),
    ]
    checks = [Text(check) for check in (*message, _missing_data_bounds_sentence(overview)) if check]
    heading = [Heading(say("How firm it is"))] if checks else []
    return [*heading, *checks, Heading(say("The conventional regression")), *_regression_blocks(study, overview)]


EXPERT = ReportPart(Section.EXPERT, Analysis.overview, robustness_check_blocks)

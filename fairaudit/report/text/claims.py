"""One gap as a client would hear it: who fared how against whom, and what that comes to."""

from collections.abc import Sequence

import numpy as np

from fairaudit.core.messages import (
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    join_sentences,
    join_with_and,
    join_with_or,
    say,
    say_singular_or_plural,
)
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.repair.result import Repaired
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import amount_definition, is_pay, people_count
from fairaudit.report.text.shapes import population_source_sentence, test_case_count_phrase
from fairaudit.spec.shape import TableShape
from fairaudit.study.laws import legal_setting_of
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study


def fared_worse_or_better_clause(
    names: DisplayNames, who: TranslatableText, others: TranslatableText, gap: float, stage: str | None = None
) -> TranslatableText:
    """Return a clause on whether `who` fared worse or better than `others`, without a capital or a full stop."""
    if names.study.question.shape == TableShape.CHOSEN:
        if not gap:
            return say("{who} are about as common among the chosen as in the population", who=who)
        return say("{who} are under-represented", who=who) if gap < 0 else say("{who} are over-represented", who=who)
    if names.study.outcome.measure.is_rate:
        happened = names.outcome_verb(stage)
        verb = happened.phrase
        if not gap:
            return say("{who} {happened} about as often as {others}", who=who, happened=verb, others=others)
        if (gap < 0) != happened.is_adverse:
            return say("{who} {happened} less often than {others}", who=who, happened=verb, others=others)
        return say("{who} {happened} more often than {others}", who=who, happened=verb, others=others)
    outcome = names.column_name(names.study.question.outcome)
    if not gap:
        return say("{who} had about the same {outcome} as {others}", who=who, outcome=outcome, others=others)
    if is_pay(names.study):
        less = say("{who} were paid less than {others}", who=who, others=others)
        return less if gap < 0 else say("{who} were paid more than {others}", who=who, others=others)
    lower = say("{who} had lower {outcome} than {others}", who=who, outcome=outcome, others=others)
    return (
        lower if gap < 0 else say("{who} had higher {outcome} than {others}", who=who, outcome=outcome, others=others)
    )


def _amount_gap_clause(
    names: DisplayNames, who: TranslatableText, others: TranslatableText, gap: float, size: TranslatableText
) -> TranslatableText:
    if is_pay(names.study):
        less = say("{who} were paid {size} less than {others}", who=who, size=size, others=others)
        return less if gap < 0 else say("{who} were paid {size} more than {others}", who=who, size=size, others=others)
    outcome = names.column_name(names.study.question.outcome)
    if gap < 0:
        return say("{who} had {size} lower {outcome} than {others}", who=who, size=size, outcome=outcome, others=others)
    return say("{who} had {size} higher {outcome} than {others}", who=who, size=size, outcome=outcome, others=others)


def gap_clause(
    names: DisplayNames,
    formatter: NumberFormatter,
    sides: tuple[TranslatableText, TranslatableText],
    level: float,
    gap: float,
    stage: str | None = None,
    standard_error: float = 0,
    is_estimate: bool = False,
) -> TranslatableText:
    """Return a clause that compares two sides, from the first side's rate or mean and its `gap` to the second.

    It has no capital or full stop.
    """

    def marked(figure: TranslatableText) -> TranslatableText:
        return say("an estimated {figure}", figure=figure) if is_estimate else figure

    if not formatter.measure.is_rate:
        if not formatter.gap(gap, standard_error).rounded_value:
            return formatter.mark_as_privacy_sensitive(fared_worse_or_better_clause(names, *sides, 0))
        return _amount_gap_clause(names, *sides, gap, marked(formatter.unsigned_gap(gap, standard_error)))
    happened = names.outcome_verb(stage)
    one, other = formatter.two_rates_with_enough_decimals(
        happened.share_of_people_it_describes(level),
        happened.share_of_people_it_describes(float(np.clip(level - gap, 0, 1))),
    )
    message = fared_worse_or_better_clause(names, *sides, 0 if one.rounded_value == other.rounded_value else gap, stage)
    return say("{claim}: {rate} against {other_rate}", claim=message, rate=one, other_rate=marked(other))


def as_sentence(clause: TranslatableText) -> TranslatableText:
    """Return a clause as a sentence, with a capital and a full stop."""
    return capitalised(say("{claim}.", claim=clause))


def prefix_with_comparable(others: TranslatableText) -> TranslatableText:
    """Return a name of some people with “comparable” in front, as in “comparable men”."""
    return say("comparable {people}", people=others)


def repair_number_formatter(study: Study, repaired: Repaired) -> NumberFormatter:
    """Return the formatter for a repair's figures.

    It records who gets raises, since the total cost could reveal their pay.
    """
    return NumberFormatter.for_people_in(study, *repaired.people_given_raises)


def append_period_of_raises(repaired: Repaired, words: TranslatableText) -> TranslatableText:
    """Return a phrase about some raises, followed by the period that they are for if the table has several."""
    period = repaired.cost_details and repaired.cost_details.period
    return say("{what} for {period}", what=words, period=period) if period else words


def significance_sentence(p_value: float) -> TranslatableText:
    """Return the sentence on how unlikely chance is to explain an established gap."""
    return (
        say("Chance is very unlikely to explain it.") if p_value < 0.001 else say("Chance is unlikely to explain it.")
    )


def gap_with_interval(gap: Gap, formatter: NumberFormatter | None = None) -> TranslatableText:
    """Return a gap with its confidence interval, as in “−3.0 points (likely −5.0 to −1.0)”."""
    formatter = formatter or NumberFormatter.for_people_in(gap)
    size = formatter.gap_with_unit(gap.estimate, gap.standard_error)
    low = formatter.gap(gap.low, gap.standard_error)
    high = formatter.gap(gap.high, gap.standard_error)
    return say("{gap} (likely {low} to {high})", gap=size, low=low, high=high)


def shortened_list_of_column_names(
    names: DisplayNames, columns: Sequence[str], max_count: int = 5
) -> list[TranslatableText]:
    """Return the names of the columns. If there are over `max_count`, the last name is a count of the rest."""
    if len(columns) <= max_count:
        return list(map(names.column_name, columns))
    rest = say_singular_or_plural("{count} more column", "{count} more columns", len(columns) - max_count + 1)
    return [*map(names.column_name, columns[: max_count - 1]), rest]


def comparability_sentence(names: DisplayNames, more: Sequence[TranslatableText] = ()) -> TranslatableText:
    """Return the sentence that says in which context variables comparable people are alike."""
    if names.study.question.versions_of:
        return say("Each case is compared with its own other versions.")
    if context := join_with_and([*shortened_list_of_column_names(names, names.study.question.context or ()), *more]):
        return say("Comparable means alike in {context}.", context=context)
    return say("Nothing else was taken into account.")


def _population_size_phrase(population: AuditedRows) -> TranslatableText:
    size = int(population.people_per_row[population.decided_rows].sum())
    if population.question.versions_of:
        return test_case_count_phrase(size, population.people_index.head_count(population.decided_rows))
    return (
        people_count(size)
        if population.person_column is None
        else say_singular_or_plural("{count} record", "{count} records", size)
    )


def _traits_sentence(names: DisplayNames) -> TranslatableText:
    question = names.study.question
    traits = join_with_and(map(names.column_name, question.sensitive))
    if question.by:
        return say(
            "It looks at {traits}, over all and in each {unit}.", traits=traits, unit=names.column_name(question.by)
        )
    return say("It looks at {traits}.", traits=traits)


def audit_scope_text(study: Study, has_named_classes: bool) -> TranslatableText:
    """Return the sentences on what an audit compares: two named classes or every trait, and on which outcome."""
    names, question, population = DisplayNames(study), study.question, study.population
    if question.ratings:
        what: TranslatableText = say("{column}, at every cut of its scale", column=names.column_name(question.outcome))
    elif question.better:
        what = amount_definition(population).rewritten(names.with_user_label)
    else:
        what = say("how often they {happened}", happened=names.outcome_verb().phrase)
    held: set[str] = set()
    if question.shape == TableShape.CHOSEN:
        message = say(
            "This audit compares {everyone} who were chosen with a population.", everyone=people_count(study.size)
        )
    elif has_named_classes and not question.versions_of:
        message = say(
            "This audit compares {protected} ({size}) with {reference} ({reference_size}) on {what}.",
            protected=names.protected,
            size=study.about[0].head_count,
            reference=names.reference,
            reference_size=study.about[1].head_count,
            what=what,
        )
        held = set(question.sensitive) - set(
            population.classes.sensitive_columns_mentioned_in((*question.protected, *question.reference))
        )
    else:
        message = say(
            "This audit compares {everyone} on {what}.", everyone=_population_size_phrase(population), what=what
        )
        held = set(question.sensitive[1:])
    only = join_with_and(
        say(
            "{column} {values}",
            column=names.column_name(name),
            values=join_with_or(column_value_as_message_part(one, name) for one in values),
        )
        for name, values in question.where.items()
    )
    return join_sentences(
        message,
        None if has_named_classes and not question.versions_of else _traits_sentence(names),
        say("It is of rows with {filter}.", filter=only) if only else None,
        population_source_sentence(question)
        if question.shape == TableShape.CHOSEN
        else comparability_sentence(names, [say("the other traits")] if held else []),
        say("It goes by {law}.", law=law) if (law := legal_setting_of(question).law_name) else None,
    )

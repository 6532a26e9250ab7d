"""Names and short phrases that many sentences share."""

from collections.abc import Iterable, Sequence

from fairaudit.core.messages import (
    ColumnHeading,
    FormattedCount,
    QuotedCellValue,
    TranslatableText,
    UntranslatedText,
    column_value_as_message_part,
    in_quotes,
    join_with_and,
    join_with_or,
    say,
    say_singular_or_plural,
)
from fairaudit.core.published_cells import RowsBehindStatistic, placeholder_rows_for_head_counts
from fairaudit.methods.gap.results import Gap, GapVerdict
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.question import MEDIAN, AmountScale, BetterDirection, CutoffDirection
from fairaudit.spec.reading import ColumnKind
from fairaudit.spec.repair_plan import RepairMethod, ScoreName
from fairaudit.spec.settings import CompareWith
from fairaudit.study.amounts import value_meaning_full_time
from fairaudit.study.classes import Category, ClassMembership
from fairaudit.study.currencies import target_currency_and_pay_basis
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study
from fairaudit.tables import hints

SCORE_NAMES = {ScoreName.D: "D", ScoreName.D_BAR: "D̄", ScoreName.DELTA: "δ", ScoreName.CAPITAL_DELTA: "Δ"}
SCORE_TITLES = {
    ScoreName.D: say("Each person against their matches (D)"),
    ScoreName.D_BAR: say("People like them against their matches (D̄)"),
    ScoreName.DELTA: say("Their nearest neighbours on each side (δ)"),
}
SCORE_MEANINGS = {
    ScoreName.D: say("their own outcome, less the favourable share of the reference people matched with them"),
    ScoreName.D_BAR: say(
        "how much more often the protected people matched with them were refused than the reference people"
    ),
    ScoreName.DELTA: say(
        "how much more often their nearest protected neighbours were refused than their nearest reference ones"
    ),
    ScoreName.CAPITAL_DELTA: say("as δ, for the share of neighbours who had the same outcome as they did"),
}
_AMOUNT_MEANINGS = {
    ScoreName.D: say("their own amount, against that of the reference people matched with them"),
    ScoreName.D_BAR: say("how much less the protected people matched with them got than the reference people"),
    ScoreName.DELTA: say("how much less their nearest protected neighbours got than their nearest reference ones"),
}
COMPARISON_NAMES = {
    CompareWith.LIKE_FOR_LIKE: say("Like for like"),
    CompareWith.EVERYONE: say("Against everyone"),
    CompareWith.ALL_OTHERS: say("Each category against all others"),
}
COMPARISON_QUESTIONS = {
    CompareWith.LIKE_FOR_LIKE: say("Are they worse off than reference people in the same situation?"),
    CompareWith.EVERYONE: say("Are they worse off than everybody else, for whatever reason?"),
    CompareWith.ALL_OTHERS: say("Are they worse off than people of any other category in the same situation?"),
}
VERDICT_LABELS = {
    GapVerdict.PROTECTED_WORSE: say("fared worse"),
    GapVerdict.REFERENCE_WORSE: say("fared better"),
    GapVerdict.MAY_BE_CHANCE: say("may be chance"),
    GapVerdict.NO_GAP: say("large gap ruled out"),
    GapVerdict.TOO_LITTLE_DATA: say("cannot tell"),
    GapVerdict.CANNOT_BE_TESTED: say("cannot be tested"),
}
METHOD_NAMES = {
    RepairMethod.RELABEL: say("Relabel (recommended)"),
    RepairMethod.REWEIGH: say("Reweigh"),
    RepairMethod.RESAMPLE: say("Resample"),
    RepairMethod.REMOVE: say("Remove"),
}
METHOD_USES = {
    RepairMethod.RELABEL: say("Turns refusals into favourable outcomes, until like is treated alike."),
    RepairMethod.REWEIGH: say("Adds a column of weights with the same aim, and changes no cell."),
    RepairMethod.RESAMPLE: say("Repeats and drops rows instead, for software that takes no weights."),
    RepairMethod.REMOVE: say("Takes out the traits. A model can still learn the harm through their stand-ins."),
}
SIDES = {
    ClassMembership.PROTECTED: say("protected"),
    ClassMembership.REFERENCE: say("reference"),
    ClassMembership.NEITHER: say("neither"),
    ClassMembership.MIXED: say("both"),
    ClassMembership.UNKNOWN: say("unknown"),
}
BETTER = {BetterDirection.HIGHER: say("higher"), BetterDirection.LOWER: say("lower")}
SCALES = {AmountScale.PERCENT: say("percent"), AmountScale.UNITS: say("units")}
KINDS_IN_WORDS = {
    ColumnKind.NUMBER: say("number"),
    ColumnKind.DATE: say("date"),
    ColumnKind.CATEGORY: say("category"),
    ColumnKind.EXACT_TEXT: say("exact text"),
    ColumnKind.EMPTY: say("empty"),
}


def is_pay(study: Study) -> bool:
    """Return whether a study's outcome is what people are paid."""
    return study.question.better == BetterDirection.HIGHER and hints.heading_suggests_pay(study.question.outcome)


def score_name(name: ScoreName) -> TranslatableText:
    """Return the symbol of an individual score, such as D or δ."""
    return UntranslatedText(SCORE_NAMES[name])


def score_meaning(measure: OutcomeScale, name: ScoreName) -> TranslatableText:
    """Return a phrase that explains what an individual score measures."""
    return (SCORE_MEANINGS if measure.is_rate else _AMOUNT_MEANINGS)[name]


def people_count(number: FormattedCount | int) -> TranslatableText:
    """Return a head count in words, such as “1 person” or “2,000 people”."""
    return say_singular_or_plural("{count} person", "{count} people", number)


def row_count(number: int) -> TranslatableText:
    """Return a number of rows in words, such as “1 row” or “2,000 rows”."""
    return say_singular_or_plural("{count} row", "{count} rows", number)


def columns_in_quotes(names: Iterable[str]) -> TranslatableText:
    """Return the names of columns or stages as a quoted list: “a”, “b” and “c”."""
    return join_with_and(in_quotes(ColumnHeading(name)) for name in names)


def values_in_quotes(values: Iterable[str], column: str | None = None) -> list[TranslatableText]:
    """Return each value of a column between quotation marks."""
    return [in_quotes(column_value_as_message_part(value, column)) for value in values]


def column_with_values_phrase(column: str, values: Iterable[str]) -> TranslatableText:
    """Return a column with some of its values, as in: site “North” or “East”."""
    return say("{column} {values}", column=ColumnHeading(column), values=join_with_or(values_in_quotes(values, column)))


def category_as_column_and_value(category: Category) -> TranslatableText:
    """Return a category as its column and value, as the table writes them, for use after the words “people with”."""
    return join_with_and(column_with_values_phrase(column, [value]) for column, value in category.conditions.items())


def threshold_phrase(direction: CutoffDirection, mark: TranslatableText) -> TranslatableText:
    """Return the phrase for the passing side of a cut-off, such as “at least 70”."""
    return {
        CutoffDirection.AT_LEAST: say("at least {mark}", mark=mark),
        CutoffDirection.ABOVE: say("above {mark}", mark=mark),
        CutoffDirection.AT_MOST: say("at most {mark}", mark=mark),
        CutoffDirection.BELOW: say("below {mark}", mark=mark),
    }[direction]


def passing_rule_phrase(
    population: AuditedRows, column: TranslatableText, name_the_median: bool = False
) -> TranslatableText:
    """Return the rule of an outcome that has a cut-off, as in “score at least 70”."""
    question = population.question
    assert question.direction is not None
    mark: TranslatableText = UntranslatedText(
        population.columns[question.outcome].format_number(float(f"{population.cutoff:.14g}"))
    )
    if name_the_median and question.cutoff == MEDIAN:
        mark = say("the median, {mark}", mark=mark)
    return say("{column} {threshold}", column=column, threshold=threshold_phrase(question.direction, mark))


def favourable_outcome_definition(population: AuditedRows) -> TranslatableText:
    """Return what counts as favourable, in the table's own terms."""
    question = population.question
    if (progress := population.stage_progress) is not None:
        start, end = (
            ColumnHeading(progress.stage_names[place]) for place in progress.first_and_last_stage_index(question.stage)
        )
        if progress.first_and_last_stage_index(question.stage)[0]:
            return say("reaching “{end}” from “{start}”", end=end, start=start)
        return say("reaching “{end}”", end=end)
    if population.cutoff is None:
        return column_with_values_phrase(question.outcome, question.favourable)
    return passing_rule_phrase(population, ColumnHeading(question.outcome), name_the_median=True)


def sum_of_columns_phrase(columns: Sequence[str]) -> TranslatableText:
    """Return the phrase for a sum of columns, such as “salary plus bonus”."""
    first: TranslatableText = ColumnHeading(columns[0])
    return say("{amount} plus {more}", amount=first, more=sum_of_columns_phrase(columns[1:])) if columns[1:] else first


def amount_definition(population: AuditedRows) -> TranslatableText:
    """Return a phrase on how the audited amount is made: its columns, any conversion, and any scaling to full time."""
    question = population.question
    amount = sum_of_columns_phrase((question.outcome, *question.plus))
    if units := [
        in_quotes(QuotedCellValue(value, name))
        for name, value in target_currency_and_pay_basis(population.columns, question)
    ]:
        amount = say("{amount}, converted to {units}", amount=amount, units=join_with_and(units))
    if question.per is None:
        return amount
    full, per = value_meaning_full_time(hours := population.columns[question.per]), ColumnHeading(question.per)
    if full == 1:
        return say("{amount}, scaled to full time by {per}", amount=amount, per=per)
    return say(
        "{amount}, scaled to {hours} in {per}",
        amount=amount,
        hours=UntranslatedText(hours.format_number(full)),
        per=per,
    )


def interval_in_words(gap: Gap) -> TranslatableText:
    """Return a gap's confidence interval in words, such as “likely −5.0 to −1.0”."""
    formatter = NumberFormatter.for_people_in(gap)
    return say(
        "likely {low} to {high}",
        low=formatter.gap(gap.low, gap.standard_error),
        high=formatter.gap(gap.high, gap.standard_error),
    )


def verdict_label(gap: Gap) -> TranslatableText:
    """Return a gap's verdict in a few words, for a table."""
    return NumberFormatter.for_people_in(gap).mark_as_privacy_sensitive(VERDICT_LABELS[gap.verdict])


def p_value_formatter(gap: Gap) -> NumberFormatter:
    """Return the formatter for a gap's p-value.

    An exact test of ages reveals individuals' ages, so outside readers never get it.
    """
    return NumberFormatter.for_people_in(
        gap, *(placeholder_rows_for_head_counts(1) if gap.test.uses_individual_ages else ())
    )


def head_count_table_cells(
    cell: RowsBehindStatistic, rows: int, headings: tuple[TranslatableText, TranslatableText] | None = None
) -> Row:
    """Return a table row's cell for its number of people, and one for its rows if people have several."""
    of_people, of_rows = headings or (say("People"), say("Rows"))
    return (
        {of_people: cell.head_count}
        if cell.people_index.person_codes is None
        else {of_people: cell.head_count, of_rows: rows}
    )


def class_size_and_mean_table_cells(formatter: NumberFormatter, ours: float, theirs: float) -> Row:
    """Return a table row's cells for each class's number of people, and for its rate or mean."""
    own, other = (
        (say("Their rate"), say("Reference rate"))
        if formatter.measure.is_rate
        else (say("Their mean"), say("Reference mean"))
    )
    protected, reference = formatter.about[0].head_count, formatter.about[1].head_count
    return {
        say("Protected"): protected,
        own: formatter.rate_or_mean(ours),
        say("Reference"): reference,
        other: formatter.rate_or_mean(theirs),
    }


def raw_and_adjusted_gap_table_cells(gap: Gap, formatter: NumberFormatter, standard_error: float = 0.0) -> Row:
    """Return a table row's cells for the raw gap, and for the like-for-like gap with its interval."""
    alike = formatter.gap_interval(gap.estimate, gap.low, gap.high, standard_error)
    return {say("Raw gap"): formatter.gap(gap.raw, standard_error), say("Like-for-like gap"): alike}


def page_number(page: str, pages: str) -> TranslatableText:
    """Return the page footer, such as “Page 2 of 9”, with the file format's own placeholders for the two numbers."""
    return say("Page {page} of {pages}", page=UntranslatedText(page), pages=UntranslatedText(pages))

"""The statutory tables of pay, and what they leave to the employer."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    QuotedCellValue,
    TranslatableText,
    join_with_separator,
    say,
    say_singular_or_plural,
    todays_date_text,
)
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.methods.statutory.pay_laws import ARTICLE_10_THRESHOLD, PayFigures, PayGap
from fairaudit.methods.statutory.pay_time_basis import build_pay_period_converter
from fairaudit.propose.data_checks import all_data_concerns
from fairaudit.report.blocks import Chapter, Document, Heading, Table, Text, footnote
from fairaudit.report.parts.context import concern_message
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import FormattedNumber, NumberFormatter
from fairaudit.report.text.phrases import amount_definition, columns_in_quotes
from fairaudit.spec.output_options import PayReportingLaw, StatutoryOptions
from fairaudit.study.pay_periods import PERIODS
from fairaudit.study.prepare import prepare_study
from fairaudit.tables import hints

LAW_TITLES = {
    PayReportingLaw.GB: say("Gender pay gap figures for Great Britain"),
    PayReportingLaw.EU: say("Gender pay gap figures under the EU directive"),
}
_SOURCES = {
    PayReportingLaw.GB: say("The Equality Act 2010 (Gender Pay Gap Information) Regulations 2017, regulations 8 to 13"),
    PayReportingLaw.EU: say("Directive (EU) 2023/970, article 9"),
}
_LEFT_TO_THE_EMPLOYER = (
    say("Who is a relevant employee on the snapshot date. Everyone in these rows is taken to be one."),
    say(
        "Who is a full-pay relevant employee. Everyone with pay above 0 is taken to be one, so leave the pay blank "
        "for those who were on leave at a reduced rate."
    ),
    say(
        "The hourly rate of pay under regulations 6 and 7: ordinary pay without overtime, and any bonus of the pay "
        "period, over the working hours."
    ),
    say("Which payments of the twelve months up to the snapshot date are bonus pay."),
    say("The signed statement of accuracy, and the publication."),
)
NO_VARIABLE_PAY = say("No column of bonus or variable pay was named, so these figures have none in them.")
_BANDS = (say("Lower"), say("Lower middle"), say("Upper middle"), say("Upper"))


def _is_hourly(figures: PayFigures) -> bool:
    question = figures.population.question
    return bool(question.hours_columns) or hints.heading_suggests_hourly_pay(question.outcome)


def gap_in_percent(formatter: NumberFormatter, gap: float) -> FormattedNumber:
    """Return a pay gap in per cent with one decimal, or with as many as are needed to show that it is just under 5%."""
    is_under = abs(gap) < ARTICLE_10_THRESHOLD - 1e-12
    return formatter.percent(
        gap,
        next(
            (
                places
                for places in range(1, 6)
                if not is_under or round(100 * abs(gap), places) < 100 * ARTICLE_10_THRESHOLD
            ),
            6,
        ),
    )


def mean_gap(gap: PayGap) -> FormattedNumber:
    """Return the gap between men's and women's mean pay, in per cent."""
    return gap_in_percent(NumberFormatter.for_people_in(gap), gap.mean)


def _number_formatter_hiding_small_groups(*numbers: int) -> NumberFormatter:
    """Return the formatter for figures such as medians, which are withheld only if too few people are behind them."""
    return NumberFormatter.for_people_in(*placeholder_rows_for_head_counts(*numbers))


def _gaps_table(figures: PayFigures) -> Table:
    gaps = figures.gaps
    if figures.law == PayReportingLaw.GB:
        pay = say("Hourly pay") if _is_hourly(figures) else say("Pay, which the law wants per hour")
        lines = {pay: gaps.total_pay, say("Bonus pay"): gaps.variable_pay}
    else:
        lines = {
            say("All pay"): gaps.total_pay,
            say("Basic pay"): gaps.basic_pay,
            say("Complementary or variable pay"): gaps.variable_pay,
        }
    rows: list[Row] = [
        {
            say("Pay"): name,
            say("Mean gap"): mean_gap(gap),
            say("Median gap"): _number_formatter_hiding_small_groups(gap.women_count, gap.men_count).percent(
                gap.median, 1
            ),
        }
        for name, gap in lines.items()
    ]
    return Table.from_rows(say("Gaps"), rows)


def _bonus_and_quartile_shares_table(
    name: TranslatableText,
    heading: TranslatableText,
    lines: Sequence[tuple[TranslatableText, float, float]],
    formatter: NumberFormatter,
) -> Table:
    rows: list[Row] = [
        {heading: label, say("Women"): formatter.percent(women), say("Men"): formatter.percent(men)}
        for label, women, men in lines
    ]
    return Table.from_rows(name, rows)


def pay_data_notes(figures: PayFigures, options: StatutoryOptions) -> Iterator[TranslatableText]:
    """Yield sentences on which employees are counted, and on what counts as pay."""
    (column, women, men) = figures.sex_column_and_values
    (female, male) = figures.women_and_men_counts
    paid = figures.gaps.total_pay
    yield say(
        "The figures are of {women} ({column} “{female}”) and {men} (“{male}”).",
        women=say_singular_or_plural("{count} woman", "{count} women", female),
        column=ColumnHeading(column),
        female=QuotedCellValue(women, column),
        men=say_singular_or_plural("{count} man", "{count} men", male),
        male=QuotedCellValue(men, column),
    )
    if figures.other_sex_count:
        yield say("People who are recorded as neither are left out ({count}).", count=figures.other_sex_count)
    if unpaid := female + male - paid.women_count - paid.men_count:
        yield say("Those without pay or hours are in no pay gap and no band ({count}).", count=unpaid)
    yield say("Pay is {amount}.", amount=amount_definition(figures.population))
    columns = columns_in_quotes(options.variable_pay)
    if not columns:
        yield NO_VARIABLE_PAY
    elif figures.law == PayReportingLaw.EU:
        periods = build_pay_period_converter(figures.population, options).pay_periods
        each = (
            say(
                "“{column}”, for {period}",
                column=ColumnHeading(name),
                period=PERIODS[periods.require_variable_pay_period(name)],
            )
            for name in options.variable_pay
        )
        yield say(
            "Bonus or variable pay is {columns}. It counts once in all pay, for the same hours and period.",
            columns=join_with_separator("; ", each),
        )
    else:
        yield say("Bonus or variable pay is {columns}, and is not scaled by hours.", columns=columns)


def _chapters_per_legal_entity(figures: PayFigures, options: StatutoryOptions) -> list[Chapter]:
    what = say("bonus pay") if figures.law == PayReportingLaw.GB else say("variable pay")
    variable = figures.gaps.variable_pay
    sign = say(
        "Each gap is men's pay less women's, as a share of men's. A positive gap means that women are paid less: the "
        "opposite sign to FairAudit's report. The gaps in {variable_pay} are among those who had any.",
        variable_pay=what,
    )
    recipients, paid = (variable.women_count, variable.men_count), figures.gaps.total_pay
    women, men = (
        part / employees if employees else np.nan
        for part, employees in zip(recipients, figures.women_and_men_counts, strict=True)
    )
    had_any = [(say("With {variable_pay}", variable_pay=what), women, men)]
    unnamed = Text(say("This is not known, as no column of it was named. If nobody had any, both shares are 0%."))
    shares = _bonus_and_quartile_shares_table(
        say("Recipients"),
        say("Share of each sex"),
        had_any,
        _number_formatter_hiding_small_groups(*figures.women_and_men_counts, *recipients),
    )
    bands = [
        (band, share, 1 - share) for band, share in zip(_BANDS, figures.women_share_by_quartile.round(3), strict=True)
    ]
    chapters = [
        Chapter(say("The gaps"), [_gaps_table(figures), footnote(sign)]),
        Chapter(say("Who had {variable_pay}", variable_pay=what), [shares if options.variable_pay else unnamed]),
        Chapter(
            say("Quartile pay bands"),
            [
                _bonus_and_quartile_shares_table(
                    say("Quartiles"),
                    say("Band"),
                    bands,
                    _number_formatter_hiding_small_groups(paid.women_count, paid.men_count),
                )
            ],
        ),
    ]
    return [*chapters, Chapter(say("The data"), list(map(Text, pay_data_notes(figures, options))))]


def sentence_naming_legal_entity(figures: PayFigures, options: StatutoryOptions) -> TranslatableText:
    """Return the sentence that names the employing entity of some pay figures."""
    assert figures.employing_entity is not None
    return say(
        "“{column}” is “{value}”.",
        column=ColumnHeading(options.entity or ""),
        value=QuotedCellValue(figures.employing_entity, options.entity),
    )


def pay_document(entities: Sequence[PayFigures], options: StatutoryOptions) -> Document:
    """Return the document of one law's gender pay gap figures, for each employing entity."""
    law, chapters = entities[0].law, list[Chapter]()
    for number, figures in enumerate(entities, start=1):
        if figures.employing_entity is None:
            chapters += _chapters_per_legal_entity(figures, options)
            continue
        parts = (
            block for one in _chapters_per_legal_entity(figures, options) for block in (Heading(one.title), *one.blocks)
        )
        chapters.append(
            Chapter(
                say("Employer {number}", number=number), [Text(sentence_naming_legal_entity(figures, options)), *parts]
            )
        )
    if law == PayReportingLaw.GB:
        chapters.append(Chapter(say("What is left to the employer"), list(map(Text, _LEFT_TO_THE_EMPLOYER))))
    return Document(LAW_TITLES[law], [_SOURCES[law], todays_date_text()], chapters)


def pay_warnings(figures: PayFigures, options: StatutoryOptions) -> list[TranslatableText]:
    """Return the warnings to read before the gender pay gap figures are published."""
    question, warnings = figures.population.question, list[TranslatableText]()
    if not _is_hourly(figures):
        warnings.append(
            say(
                "“{column}” is taken as it is. Unless it is per hour or for full time, scale it with {--per}.",
                column=ColumnHeading(question.outcome),
            )
        )
    if not options.variable_pay:
        warnings.append(say("No column of bonus or variable pay is named."))
    if figures.law == PayReportingLaw.EU and not figures.gaps_by_worker_category:
        warnings.append(say("The directive also asks for the gap in each category of workers, and none is named."))
    if person := figures.population.person_column:
        warnings.append(
            say(
                "People have several rows, by “{column}”. Head counts are of people, but in the gaps and bands each "
                "row counts. The law wants one figure for each person.",
                column=ColumnHeading(person),
            )
        )
    return warnings + [concern_message(doubt) for doubt in all_data_concerns(prepare_study(figures.population))]

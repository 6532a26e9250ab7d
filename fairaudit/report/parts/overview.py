"""The report's Overview section: the raw and like-for-like gaps of one comparison, and the stand-ins."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    join_sentences,
    join_with_separator,
    quoted_list,
    say,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.proxies import ProxyVariable
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.rates import category_rates
from fairaudit.report.blocks import Block, CollapsibleSection, Heading, HeadlineFigureTiles, Table, Text, footnote
from fairaudit.report.charts import figures
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.amounts import amount_blocks
from fairaudit.report.parts.rates import breakdown_blocks, error_rate_blocks, rate_blocks, rates_table
from fairaudit.report.public_results import with_notes_as_text
from fairaudit.report.summary import json_fields_of
from fairaudit.report.tables import Row
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import IMPERSONAL_FIGURES, FormattedNumber, NumberFormatter, gap_units, interval
from fairaudit.report.text.phrases import (
    category_as_column_and_value,
    interval_in_words,
    people_count,
    raw_and_adjusted_gap_table_cells,
    verdict_label,
)
from fairaudit.spec.output_options import Section
from fairaudit.study.prepare import Study


def gaps_table(
    name: TranslatableText,
    heading: TranslatableText,
    gaps: Sequence[tuple[TranslatableText, Gap]],
    extra_formatter: NumberFormatter = IMPERSONAL_FIGURES,
) -> Table:
    """Return a table with a row for each named gap.

    `extra_formatter` lists further people whom the rows reveal, for disclosure control.
    """
    standard_error = min((gap.standard_error for _, gap in gaps if gap.standard_error > 0), default=0)

    def row(label: TranslatableText, gap: Gap) -> Row:
        formatter = NumberFormatter.for_people_in(gap, extra_formatter)
        shortfall = interval(formatter.estimated_decision_count, gap.missing, *gap.missing_interval)
        return {
            heading: formatter.mark_as_privacy_sensitive(label),
            say("People"): gap.about[0].head_count,
            **raw_and_adjusted_gap_table_cells(gap, formatter, standard_error),
            say("With counterparts"): formatter.percent(gap.covered, 0),
            say("Verdict"): verdict_label(gap),
            **({say("Shortfall"): shortfall} if gap.measure.is_rate else {}),
        }

    return Table.from_rows(name, (row(label, gap) for label, gap in gaps))


def _gaps_note(study: Study, overview: Overview, has_categories: bool) -> TranslatableText:
    measure = overview.gap.measure
    message = say(
        "Gaps are in {units} against people with {reference}. "
        "An interval is a 95% one, or wider where a search established the gap.",
        units=gap_units(measure),
        reference=category_as_column_and_value(study.population.reference_class),
    )
    shortfall = say(
        "The shortfall is how many more would have been favoured at the rate of comparable others; "
        "a negative one is a surplus."
    )
    why = join_with_separator("; ", map(note_message, dict.fromkeys(overview.untested.values())))
    untested = say("No gap of their own for {categories}: {why}.", categories=quoted_list(overview.untested), why=why)
    return join_sentences(
        message,
        shortfall if measure.is_rate else None,
        say("The categories' verdicts allow for how many there are.") if has_categories else None,
        untested if overview.untested and len(study.population.protected_class.value_combinations) > 1 else None,
    )


def gap_blocks(study: Study, overview: Overview) -> list[Block]:
    """Return the chart and the table of the gaps of the protected class and of each of its categories."""
    by_label = {study.population.protected_class.label: overview.gap} | overview.category_gaps
    gaps = [(column_value_as_message_part(label), gap) for label, gap in by_label.items()]
    return [
        Heading(say("Raw and like-for-like gaps")),
        figures.gaps_chart_block(gaps, say("Raw and like-for-like gap of each protected category")),
        gaps_table(say("Gaps"), say("Category"), gaps),
        footnote(
            NumberFormatter.for_people_in(study).mark_as_privacy_sensitive(_gaps_note(study, overview, len(gaps) > 1))
        ),
    ]


def _proxy_variable_blocks(analysis: Analysis, stand_ins: Sequence[ProxyVariable]) -> list[Block]:
    study = analysis.study
    sensitivity = analysis.gaps_without_each_variable()
    formatter = NumberFormatter.for_people_in(analysis.study)
    rows: list[Row] = [
        {say("Variable"): ColumnHeading(one.name), say("Tells the classes apart"): formatter.percent(one.auc)}
        for one in stand_ins
    ]
    notes = [
        say("Given one person of each class, how often the variable alone tells which is which. 50% is a coin toss.")
    ]

    def spell(value: float) -> FormattedNumber:
        return formatter.gap(value).with_text_if_missing(say("cannot be tested"))

    if sensitivity:
        full_context_gap = (
            analysis.gap() if sensitivity.sample_size == study.size else sensitivity.gap_with_all_variables
        )
        for row, gap in zip(rows, (sensitivity.gap_by_omitted_variable[one.name] for one in stand_ins), strict=True):
            row[say("Gap with it")] = spell(full_context_gap.estimate)
            row[say("Gap without it")] = interval(spell, gap.estimate, gap.low, gap.high)
        notes.append(say("Gaps are like for like, in {units}.", units=gap_units(formatter.measure)))
        if sensitivity.sample_size < study.size:
            notes.append(say("They are from a sample of {people}.", people=people_count(sensitivity.sample_size)))
    return [
        Heading(say("Stand-ins for the sensitive attribute")),
        Table.from_rows(say("Stand-ins"), rows),
        footnote(formatter.mark_as_privacy_sensitive(join_sentences(*notes))),
    ]


def class_rate_tiles(study: Study) -> list[tuple[TranslatableText, TranslatableText, TranslatableText]]:
    """Return a headline tile with each class's raw rate or mean, which needs no model."""
    names = DisplayNames(study)
    formatter = NumberFormatter.for_people_in(study)
    tiles = list[tuple[TranslatableText, TranslatableText, TranslatableText]]()
    sides = [(names.protected, study.protected), (names.reference, ~study.protected)]
    for (who, side), cell in zip(sides, study.about, strict=True):
        level = study.rate_or_mean(side)
        if formatter.measure.is_rate:
            label = say("{who} who {happened}", who=who, happened=names.outcome_verb().phrase)
            level = names.outcome_verb().share_of_people_it_describes(level)
        else:
            label = say("{who}, on average", who=who)
        tiles.append(
            (
                capitalised(label),
                formatter.rate_or_mean(level),
                say("of {people}", people=people_count(cell.head_count)),
            )
        )
    return tiles


def unadjusted_statistics_blocks(study: Study, omit_small: bool) -> list[Block]:
    """Return the raw figures, which need no model, to be read while the models are being fitted."""
    rates = category_rates(study.population, omit_small) if study.outcome.measure.is_rate else ()
    return [
        Text(say("These are the raw figures, and no verdict. Comparable people are being compared now.")),
        HeadlineFigureTiles(class_rate_tiles(study)),
        *(rates_table(list(some)) for _, some in groupby(rates, lambda rate: rate.column)),
    ]


def gap_tiles(study: Study, overview: Overview) -> list[tuple[TranslatableText, TranslatableText, TranslatableText]]:
    """Return the four headline tiles: each class's rate or mean, the raw gap and the like-for-like gap."""
    gap, formatter = overview.gap, NumberFormatter.for_people_in(overview.gap)
    alike = (
        (formatter.gap(np.nan), say("cannot be tested"))
        if gap.obstacle
        else (formatter.gap_with_unit(gap.estimate, gap.standard_error), interval_in_words(gap))
    )
    # If the report counts an adverse outcome, such as layoffs, this tile must say that it counts favourable ones.
    is_turned = formatter.measure.is_rate and DisplayNames(study).outcome_verb().is_adverse
    basis = say("in favourable outcomes, as counted") if is_turned else say("as counted")
    return [
        *class_rate_tiles(study),
        (say("Raw gap"), formatter.gap_with_unit(gap.raw, overview.raw_standard_error), basis),
        (say("Like-for-like gap"), *alike),
    ]


def _overview_blocks(analysis: Analysis, overview: Overview) -> list[Block]:
    study = analysis.study
    return [
        HeadlineFigureTiles(gap_tiles(study, overview)),
        *gap_blocks(study, overview),
        *amount_blocks(study, overview),
        *rate_blocks(
            overview.rates if analysis.comparison_in_focus or analysis.conclusion().main else (), DisplayNames(study)
        ),
        *(breakdown_blocks(study, overview.breakdown) if overview.breakdown else []),
        *(error_rate_blocks(study, overview.errors) if overview.errors else []),
    ]


GAPS = ReportPart(
    Section.GAPS, Analysis.overview, _overview_blocks, lambda overview: json_fields_of(with_notes_as_text(overview))
)
STAND_INS = ReportPart(
    Section.GAPS, lambda analysis: analysis.method_results.ranked_proxies() or None, _proxy_variable_blocks
)


GAP_METHOD = CollapsibleSection(
    say("How the like-for-like gap is worked out"),
    [
        Text(
            say(
                "Two models learn from the context alone: one what outcome to expect, the other how likely a "
                "person is to be in the protected class. Each person is scored by models that never saw their row. "
                "The test asks whether the surprise in the outcome goes with that in the class (double machine "
                "learning). The size is the average over the class's own people, each against reference people in a "
                "like situation. People with no counterpart in the other class carry almost no weight. "
                "A check then looks for situations that "
                "both models missed, and compares people within them. Where there are only a few different situations, "
                "people are simply compared within each."
            )
        )
    ],
)

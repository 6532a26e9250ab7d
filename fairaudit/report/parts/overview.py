"""The Overview, below its headline."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import quoted
from fairaudit.core.limits import MOST_UNITS_LISTED
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.gap.stand_ins import StandIn
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.error_rates import ErrorRates, equalized_odds_gap, reliable
from fairaudit.methods.raw.rates import SMALL, Rate, category_rates
from fairaudit.methods.raw.shares import Contrasted
from fairaudit.methods.raw.strata import Breakdown, Stratum
from fairaudit.report.blocks import Block, Chart, Fold, Heading, Table, Text, Tiles, about_all, footnote
from fairaudit.report.charts import figures
from fairaudit.report.part import Part
from fairaudit.report.parts.amounts import amount_blocks
from fairaudit.report.public import in_words
from fairaudit.report.summary import figures_of
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import (
    gap_figure,
    gap_text,
    gap_units,
    odds,
    or_else,
    p_value,
    percent,
    rate_or_mean,
    ratio,
    signed,
    size_in_points,
    whole,
)
from fairaudit.report.text.words import capitalised, head_counts, interval, people, verdict_label, who
from fairaudit.spec.handover import Section
from fairaudit.study.classes import Side
from fairaudit.study.prepare import Study

_COMPARISON_FORMATS = {"Impact ratio": ratio, "Adverse ratio": odds, "Gap in SD": signed, "Fisher's p": p_value}


def _comparison(against: Contrasted | None) -> dict[str, object]:
    if against is None:
        return {
            "Impact ratio": np.nan,
            "Four-fifths rule": "not rated",
            "Adverse ratio": np.nan,
            "Gap in SD": np.nan,
            "Fisher's p": np.nan,
        }
    rule = "undefined" if np.isnan(against.ratio) else "fails" if against.below_four_fifths else "passes"
    return {
        "Impact ratio": against.ratio,
        "Four-fifths rule": rule,
        "Adverse ratio": against.adverse_ratio,
        "Gap in SD": against.deviations,
        "Fisher's p": against.p_value,
    }


def _size_mark(rate: Rate) -> str:
    marks = [
        mark
        for mark, holds in (("too small to rely on", rate.too_small), ("under 2%", rate.under_two_percent))
        if holds
    ]
    return f" ({', '.join(marks)})" if marks and rate.side != Side.UNKNOWN else ""


def rates_table(rates: Sequence[Rate]) -> Table:
    rows = [
        {
            "Category": rate.label + _size_mark(rate),
            "Class": "both" if rate.side == Side.MIXED else rate.side,
        }
        | head_counts(rate.about[0], rate.favoured.total)
        | {"Favoured": rate.favoured.count, "Rate": rate.favoured.value}
        | dict(zip(("Rate low", "Rate high"), rate.favoured.interval, strict=True))
        | _comparison(rate.against_benchmark)
        for rate in rates
    ]
    formats = {"Rate": percent} | _COMPARISON_FORMATS
    spans, about = {"Rate": ("Rate low", "Rate high")}, {rate.label: rate.about for rate in rates}
    # A ratio gives away its benchmark's rate.
    also = {tuple(_comparison(None)): [about.get(rate.benchmark or "", NOBODY) for rate in rates]}
    return Table(
        f"Rates by {rates[0].column}",
        pd.DataFrame(rows),
        formats,
        spans,
        lines=[rate.about for rate in rates],
        also=also,
    )


def gaps_table(name: str, heading: str, gaps: dict[str, Gap]) -> Table:
    columns = [heading, "People", "Raw gap", "Like-for-like gap", "Low", "High", "With counterparts", "Verdict"]
    columns += ["Shortfall", "Shortfall low", "Shortfall high"]
    rows = [
        (
            label,
            g.about[0].people,
            g.raw,
            g.estimate,
            g.low,
            g.high,
            g.covered,
            verdict_label(g),
            g.missing,
            *g.missing_interval,
        )
        for label, g in gaps.items()
    ]
    measure = next(iter(gaps.values())).measure
    spell = partial(gap_figure, measure, error=min((gap.error for gap in gaps.values() if gap.error > 0), default=0))
    formats: dict[str, Callable[[float], str]] = {
        "Raw gap": spell,
        "Like-for-like gap": spell,
        "With counterparts": partial(percent, decimals=0),
        "Shortfall": whole,
    }
    spans = {"Like-for-like gap": ("Low", "High"), "Shortfall": ("Shortfall low", "Shortfall high")}
    frame = pd.DataFrame(rows, columns=columns)
    if not measure.is_rate:
        columns = columns[:-3]
        del spans["Shortfall"]
    return Table(name, frame[columns], formats, spans, lines=[gap.about for gap in gaps.values()])


def gap_blocks(study: Study, overview: Overview) -> list[Block]:
    gaps = {study.population.protected_class.label: overview.gap} | overview.category_gaps
    blocks: list[Block] = [
        Heading("Raw and like-for-like gaps"),
        figures.gaps_block(gaps, "Raw and like-for-like gap of each protected category"),
        gaps_table("Gaps", "Category", gaps),
    ]
    measure, others = overview.gap.measure, who(study.population.reference_class)
    note = f"Gaps are in {gap_units(measure)} against people with {others}."
    note += " An interval is a 95% one, or wider where a search established the gap."
    if measure.is_rate:
        note += (
            " The shortfall is how many more would have been favoured at the rate of comparable others; a negative one "
            "is a surplus."
        )
    if len(gaps) > 1:
        note += " The categories' verdicts allow for how many there are."
    if overview.untested and len(study.population.protected_class.cells) > 1:
        reasons = "; ".join(dict.fromkeys(map(worded, overview.untested.values())))
        note += f" No gap of their own for {quoted(overview.untested)}: {reasons}."
    return [*blocks, footnote(note, study.about)]


def _unknown_notes(every: Sequence[Rate], rates: Sequence[Rate]) -> list[Block]:
    """How many of a table's people are of unknown category; and how many more the verdict leaves out, if any."""
    own = sum(rate.about[0].people for rate in rates if rate.side == Side.UNKNOWN)
    # The intersection has the most unknown people, and they are the ones who are in no class.
    more = max((rate.about[0].people for rate in every if rate.side == Side.UNKNOWN), default=0) - own
    others = (
        f"This table includes {people(more)} whom the verdict leaves out, because another of their sensitive values "
        "is unknown. So its rates can differ from the verdict's."
    )
    return [
        footnote(f"{people(own)} of unknown category.", head_count(own)),
        *([footnote(others, head_count(more))] if more else []),
    ]


def rate_blocks(every: Sequence[Rate], sides: bool = True) -> list[Block]:
    """For each column. Without `sides`, no category is said to be in a class."""
    blocks: list[Block] = []
    for column in dict.fromkeys(rate.column for rate in every):
        rates = [rate for rate in every if rate.column == column]
        table = rates_table(rates)
        chart = Chart.of(figures.rates_chart, rates, table.lines, "Favourable rate of each category")
        blocks += [
            Heading(f"Rates and impact ratios by {column}"),
            *([chart, table] if sides else [replace(table, frame=table.frame.drop(columns="Class"))]),
            footnote(
                f"Each category is compared with the most favoured that can be relied on, "
                f"{quoted({rate.benchmark for rate in rates if rate.benchmark}) or 'none'}. "
                "The adverse ratio compares the unfavourable rates. Gap in SD is in standard deviations: for one pair, "
                f"beyond 2 is unlikely to be chance. Too small means under {SMALL} people."
            ),
            *_unknown_notes(every if sides else rates, rates),
        ]
    return blocks


def error_blocks(study: Study, errors: ErrorRates) -> list[Block]:
    spell = or_else(percent, "cannot be estimated")
    measures = {
        "True positive rate": "true_positives",
        "False positive rate": "false_positives",
        "Precision": "precision",
    }
    named = [
        (f"Protected: {errors.protected.label}", errors.protected),
        (f"Reference: {errors.reference.label}", errors.reference),
    ]
    named += [(row.label, row) for row in errors.categories]
    rows = []
    for label, row in named:
        judged = np.r_[row.about[0].rows(), row.about[1].rows()]
        cells: dict[str, object] = {"Category": label, "People": study.population.census.people(judged)}
        for name, share in ((name, getattr(row, part)) for name, part in measures.items()):
            cells |= dict(zip((name, f"{name} low", f"{name} high"), (share.value, *share.interval), strict=True))
        rows.append(cells)
    table = Table(
        "Error rates",
        pd.DataFrame(rows),
        dict.fromkeys(measures, spell),
        {n: (f"{n} low", f"{n} high") for n in measures},
        lines=[row.about for _, row in named],
    )
    protected, other, gap = errors.protected, errors.reference, or_else(size_in_points, "cannot be estimated")
    widest = []
    for column in dict.fromkeys(row.column for row in errors.categories):
        large = reliable([row for row in errors.categories if row.column == column])
        told = (
            f"Equalized-odds gap across {column}: {gap(equalized_odds_gap(large) if len(large) > 1 else np.nan)}. "
            f"It is of the categories with at least {SMALL} people of each true outcome."
        )
        widest.append(footnote(told, about_all(large)))
    sentence = (
        f"Of those whose true outcome ({study.question.truth}) was favourable, the share refused is "
        f"{spell(1 - protected.true_positives.value)} in the protected class and "
        f"{spell(1 - other.true_positives.value)} in the reference. "
        f"Of the others, the share favoured is {spell(protected.false_positives.value)} and "
        f"{spell(other.false_positives.value)}. Equalized-odds gap between the classes: {gap(errors.gap)}."
    )
    return [
        Heading("Who is misjudged"),
        Text(sentence, about_all([protected, other])),
        table,
        footnote(
            "Positive means favourable. Precision is the share of the favoured whose true outcome was favourable."
        ),
        *widest,
        footnote(f"People with no true outcome: {errors.unknown:,}.", head_count(errors.unknown)),
    ]


def _lower(stratum: Stratum) -> str:
    difference = stratum.protected.value - stratum.reference.value
    return Side.PROTECTED if difference < 0 else Side.REFERENCE if difference > 0 else ""


def breakdown_blocks(study: Study, breakdown: Breakdown) -> list[Block]:
    strata, note = list(breakdown.strata), "The impact ratio is the lower rate over the higher."
    if len(strata) > MOST_UNITS_LISTED:
        strata.sort(key=lambda one: -one.shortfall.low if one.shortfall else np.inf)
        note += (
            f" These are the {MOST_UNITS_LISTED} of {len(strata):,} with the surest shortfalls. summary.json has all."
        )
        del strata[MOST_UNITS_LISTED:]
    rows = [
        {"Value": s.label, "Protected": s.about[0].people, "Their rate": s.protected.value}
        | {"Reference": s.about[1].people, "Reference rate": s.reference.value}
        | {"Lower rate": _lower(s)}
        | {name: cell for name, cell in _comparison(s.comparison).items() if name != "Adverse ratio"}
        for s in strata
    ]
    if np.isnan(breakdown.p_value):
        sentence = f"No {breakdown.column} has both classes and both outcomes, so no test can be made."
    else:
        sentence = (
            f"Within each {breakdown.column}, the classes "
            f"{'differ by more than chance' if breakdown.is_significant else 'show no common gap beyond chance'} "
            f"(Mantel-Haenszel test, p {p_value(breakdown.p_value)})."
        )
    if not np.isnan(breakdown.high):
        sentence += (
            f" The protected class's odds of a favourable outcome are {odds(breakdown.odds_ratio)} times the "
            f"reference's (95% interval {odds(breakdown.low)} to {odds(breakdown.high)})."
        )
    if breakdown.strata_disagree:
        sentence += f" The difference varies with {breakdown.column}, so read the rows as well as the total."
    formats = {"Their rate": percent, "Reference rate": percent} | _COMPARISON_FORMATS
    return [
        Heading(f"Rates within each {breakdown.column}"),
        Text(sentence, study.about),
        Table(
            "Breakdown",
            pd.DataFrame(rows),
            formats,
            lines=[one.about for one in strata],
        ),
        footnote(note),
    ]


def _stand_in_blocks(analysis: Analysis, stand_ins: Sequence[StandIn]) -> list[Block]:
    study, sensitivity, measure = analysis.study, analysis.sensitivity(), analysis.study.outcome.measure
    frame = pd.DataFrame([(one.name, one.auc) for one in stand_ins], columns=["Variable", "Tells the classes apart"])
    note = "Given one person of each class, how often the variable alone tells which is which. 50% is a coin toss."
    spans = {}
    if sensitivity:
        frame["Gap with it"] = analysis.gap().estimate if sensitivity.rows == study.size else sensitivity.whole.estimate
        gaps = [sensitivity.without[name] for name in frame["Variable"]]
        frame[["Gap without it", "Low", "High"]] = [(gap.estimate, gap.low, gap.high) for gap in gaps]
        spans["Gap without it"] = ("Low", "High")
        note += f" Gaps are like for like, in {gap_units(measure)}."
        if sensitivity.rows < study.size:
            note += f" They are from a sample of {sensitivity.rows:,} people."
    gap = or_else(partial(gap_figure, measure), "cannot be tested")
    formats = {"Tells the classes apart": percent, "Gap with it": gap, "Gap without it": gap}
    return [
        Heading("Stand-ins for the sensitive attribute"),
        Table("Stand-ins", frame, formats, spans, study.about),
        footnote(note, study.about),
    ]


def class_tiles(study: Study) -> list[tuple[str, str, str]]:
    """What each class got. It needs no model."""
    measure, names = study.outcome.measure, Names(study)
    sides = [(names.protected, study.protected), (names.reference, ~study.protected)]
    what = "favoured" if measure.is_rate else "on average"
    return [
        (f"{capitalised(name)}, {what}", rate_or_mean(measure, study.summary(side)), f"of {people(cell.people)}")
        for (name, side), cell in zip(sides, study.about, strict=True)
    ]


def first_blocks(study: Study, omit_small: bool) -> list[Block]:
    """What needs no model, to be read while they are fitted."""
    measure = study.outcome.measure
    rates = category_rates(study.population, omit_small) if measure.is_rate else ()
    tables = (
        rates_table([r for r in rates if r.column == column]) for column in dict.fromkeys(r.column for r in rates)
    )
    return [
        Text("These are the raw figures, and no verdict. Comparable people are being compared now."),
        Tiles(class_tiles(study)),
        *tables,
    ]


def gap_tiles(study: Study, overview: Overview) -> list[tuple[str, str, str]]:
    """The four figures to cite."""
    gap, spell = overview.gap, partial(gap_text, overview.gap.measure)
    alike = ("–", "cannot be tested") if gap.obstacle else (spell(gap.estimate, gap.error), interval(gap))
    return [
        *class_tiles(study),
        ("Raw gap", spell(gap.raw, overview.raw_error), "as counted"),
        ("Like-for-like gap", *alike),
    ]


def _overview_blocks(analysis: Analysis, overview: Overview) -> list[Block]:
    study = analysis.study
    return [
        Tiles(gap_tiles(study, overview), study.about),
        *gap_blocks(study, overview),
        *amount_blocks(study, overview),
        *rate_blocks(overview.rates if analysis.focus or analysis.conclusion().main else ()),
        *(breakdown_blocks(study, overview.breakdown) if overview.breakdown else []),
        *(error_blocks(study, overview.errors) if overview.errors else []),
    ]


GAPS = Part(Section.GAPS, Analysis.overview, _overview_blocks, lambda overview: figures_of(in_words(overview)))
STAND_INS = Part(Section.GAPS, lambda analysis: analysis.results.stand_ins() or None, _stand_in_blocks)


GAP_METHOD = Fold(
    "How the like-for-like gap is worked out",
    [
        Text(
            "Two models learn from the context alone: one what outcome to expect, the other how likely a "
            "person is to be in the protected class. Each person is scored by models that never saw their row. "
            "The test asks whether the surprise in the outcome goes with that in the class (double machine learning). "
            "The size is the average over the class's own people, each against reference people in a like situation. "
            "People with no counterpart in the other class carry almost no weight. "
            "A check then looks for situations that "
            "both models missed, and compares people within them. Where there are only a few different situations, "
            "people are simply compared within each.",
            NOBODY,
        )
    ],
)

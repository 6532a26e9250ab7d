"""The Overview, below its headline."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.errors import counted, quoted
from fairaudit.methods.gap.estimate import Gap
from fairaudit.methods.gap.stand_ins import Sensitivity
from fairaudit.methods.overview import Overview
from fairaudit.methods.raw.error_rates import ErrorRates, equalized_odds_gap, reliable
from fairaudit.methods.raw.rates import SMALL, Rate, category_rates
from fairaudit.methods.raw.shares import Contrasted
from fairaudit.methods.raw.strata import Breakdown, Stratum
from fairaudit.report.blocks import Block, Chart, Fold, Heading, Table, Text, Tiles
from fairaudit.report.charts import figures
from fairaudit.report.parts.amounts import amount_blocks
from fairaudit.report.text.notes import worded
from fairaudit.report.text.words import (
    amount,
    gap_figure,
    gap_units,
    odds,
    or_else,
    p_value,
    people,
    percent,
    ratio,
    signed,
    size_in_points,
    tally,
    verdict_label,
    who,
    whole,
)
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
        | {"People": rate.favoured.total, "Favoured": rate.favoured.count, "Rate": rate.favoured.value}
        | dict(zip(("Rate low", "Rate high"), rate.favoured.interval, strict=True))
        | _comparison(rate.against_benchmark)
        for rate in rates
    ]
    formats = {"Rate": percent} | _COMPARISON_FORMATS
    table = Table(f"Rates by {rates[0].column}", pd.DataFrame(rows), formats, {"Rate": ("Rate low", "Rate high")})
    table = table.withholding([rate.withheld for rate in rates], list(table.frame)[2:])
    hidden = {rate.label for rate in rates if rate.withheld}  # a ratio gives away its benchmark's rate
    return table.withholding([rate.benchmark in hidden for rate in rates], list(_comparison(None)))


def gaps_table(name: str, heading: str, gaps: dict[str, Gap]) -> Table:
    columns = [heading, "People", "Raw gap", "Like-for-like gap", "Low", "High", "With counterparts", "Verdict"]
    columns += ["Shortfall", "Shortfall low", "Shortfall high"]
    rows = [
        (
            label,
            g.size,
            g.raw,
            g.estimate,
            g.low,
            g.high,
            g.covered,
            verdict_label(g),
            g.shortfall,
            *g.shortfall_interval,
        )
        for label, g in gaps.items()
    ]
    measure = next(iter(gaps.values())).measure
    spell = partial(gap_figure, measure, error=min((gap.error for gap in gaps.values() if gap.error > 0), default=0))
    formats: dict[str, Callable[[float], str]] = {
        "Raw gap": spell,
        "Like-for-like gap": spell,
        "With counterparts": "{:.0%}".format,
        "Shortfall": whole,
    }
    spans = {"Like-for-like gap": ("Low", "High"), "Shortfall": ("Shortfall low", "Shortfall high")}
    frame = pd.DataFrame(rows, columns=columns)
    if not measure.is_rate:
        columns = columns[:-3]
        del spans["Shortfall"]
    table = Table(name, frame[columns], formats, spans)
    return table.withholding([gap.withheld for gap in gaps.values()], [c for c in columns[1:] if c != "Verdict"])


def gap_blocks(study: Study, overview: Overview) -> list[Block]:
    gaps = {study.population.protected_class.label: overview.gap} | overview.category_gaps
    blocks: list[Block] = [
        Heading("Raw and like-for-like gaps"),
        Chart(
            figures.gaps_chart({k: gap for k, gap in gaps.items() if not gap.withheld}),
            "Raw and like-for-like gap of each protected category",
        ),
        gaps_table("Gaps", "Category", gaps),
    ]
    measure, others = overview.gap.measure, who(study.population.reference_class)
    note = f"Gaps are in {gap_units(measure)} against people with {others}, with 95% intervals."
    if measure.is_rate:
        note += (
            " The shortfall is how many more a category would have had, had the same number of favourable outcomes "
            "been shared fairly; a negative one is a surplus."
        )
    if len(gaps) > 1:
        note += " Each interval stands alone, while the categories' verdicts allow for how many there are."
    if overview.untested:
        reasons = "; ".join(dict.fromkeys(map(worded, overview.untested.values())))
        note += f" No gap of their own for {quoted(overview.untested)}: {reasons}."
    return [*blocks, Text(note, small=True)]


def _unknown_sentences(overview: Overview, rates: Sequence[Rate]) -> tuple[str, str]:
    """How many of a table's people are of unknown category; and how many more the verdict leaves out, if any."""
    unknown = [rate for rate in overview.rates if rate.side == Side.UNKNOWN]
    own = sum(rate.favoured.total for rate in rates if rate.side == Side.UNKNOWN)
    # The intersection has the most unknown people, and they are the ones who are in no class.
    more = max((rate.favoured.total for rate in unknown), default=0) - own
    vague = any(rate.withheld for rate in unknown)
    first = f"{'Some people' if vague and own else counted(own, 'person', 'people')} of unknown category."
    second = (
        f"This table includes {'some people' if vague else counted(more, 'person', 'people')} whom the verdict leaves "
        "out, because another of their sensitive values is unknown. So its rates can differ from the verdict's."
    )
    return first, second if more else ""


def rate_blocks(overview: Overview) -> list[Block]:
    blocks: list[Block] = []
    for column in dict.fromkeys(rate.column for rate in overview.rates):
        rates = [rate for rate in overview.rates if rate.column == column]
        shown, (unknown, more) = [rate for rate in rates if not rate.withheld], _unknown_sentences(overview, rates)
        blocks += [
            Heading(f"Rates and impact ratios by {column}"),
            *([Chart(figures.rates_chart(shown), "Favourable rate of each category")] if shown else []),
            rates_table(rates),
            Text(
                f"{unknown} Each category is compared with the most favoured that can be relied on, "
                f"{quoted({rate.benchmark for rate in rates if rate.benchmark}) or 'none'}. "
                "The adverse ratio compares the unfavourable rates. Gap in SD is in standard deviations: for one pair, "
                f"beyond 2 is unlikely to be chance. Too small means under {SMALL} people.",
                small=True,
            ),
            *([Text(more, small=True)] if more else []),
        ]
    return blocks


def error_blocks(study: Study, errors: ErrorRates, smallest: int) -> list[Block]:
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
        cells = {"Category": label, "People": row.true_positives.total + row.false_positives.total}
        for name, share in ((name, getattr(row, part)) for name, part in measures.items()):
            cells |= dict(zip((name, f"{name} low", f"{name} high"), (share.value, *share.interval), strict=True))
        rows.append(cells)
    table = Table(
        "Error rates",
        pd.DataFrame(rows),
        dict.fromkeys(measures, spell),
        {n: (f"{n} low", f"{n} high") for n in measures},
    )
    table = table.withholding([row.withheld for _, row in named], list(table.frame)[1:])
    protected, other, gap = errors.protected, errors.reference, or_else(size_in_points, "cannot be estimated")
    widest = []
    for column in dict.fromkeys(row.column for row in errors.categories):
        large = reliable([row for row in errors.categories if row.column == column and not row.withheld])
        widest.append(f"across {column}: {gap(equalized_odds_gap(large) if len(large) > 1 else np.nan)}")
    sentence = (
        f"Of those whose true outcome ({study.question.truth}) was favourable, the share refused is "
        f"{spell(1 - protected.true_positives.value)} in the protected class and "
        f"{spell(1 - other.true_positives.value)} in the reference. "
        f"Of the others, the share favoured is {spell(protected.false_positives.value)} and "
        f"{spell(other.false_positives.value)}. Equalized-odds gap between the classes: {gap(errors.gap)}."
    )
    return [
        Heading("Who is misjudged"),
        *([] if protected.withheld or other.withheld else [Text(sentence)]),
        table,
        Text(
            f"Positive means favourable. Precision is the share of the favoured whose true outcome was favourable. "
            f"Equalized-odds gap {'; '.join(widest)}. "
            f"It is of the categories with at least {SMALL} people of each true outcome. "
            f"People with no true outcome: {tally(errors.unknown, smallest)}.",
            small=True,
        ),
    ]


def _lower(stratum: Stratum) -> str:
    difference = stratum.protected.value - stratum.reference.value
    return Side.PROTECTED if difference < 0 else Side.REFERENCE if difference > 0 else ""


def breakdown_blocks(breakdown: Breakdown) -> list[Block]:
    rows = [
        {"Value": s.label, "Protected": s.protected.total, "Their rate": s.protected.value}
        | {"Reference": s.reference.total, "Reference rate": s.reference.value}
        | {"Lower rate": _lower(s)}
        | {name: cell for name, cell in _comparison(s.comparison).items() if name != "Adverse ratio"}
        | dict(zip(("Shortfall", "Low", "High"), astuple(s.shortfall) if s.shortfall else [np.nan] * 3, strict=True))
        for s in breakdown.strata
        if not s.withheld
    ]
    if np.isnan(breakdown.p_value):
        sentence = f"No {breakdown.column} has both classes and both outcomes, so no test can be made."
    else:
        sentence = (
            f"Within each {breakdown.column}, the classes "
            f"{'differ by more than chance' if breakdown.p_value < 0.05 else 'show no common gap beyond chance'} "
            f"(Mantel-Haenszel test, p {p_value(breakdown.p_value)})."
        )
    if not np.isnan(breakdown.high):
        sentence += (
            f" The protected class's odds of a favourable outcome are {odds(breakdown.odds_ratio)} times the "
            f"reference's (95% interval {odds(breakdown.low)} to {odds(breakdown.high)})."
        )
    if breakdown.homogeneity_p_value < 0.05:
        sentence += f" The difference varies with {breakdown.column}, so read the rows as well as the total."
    formats = {"Their rate": percent, "Reference rate": percent, "Shortfall": whole} | _COMPARISON_FORMATS
    if hidden := len(breakdown.strata) - len(rows):  # not even named, as a value may be one person's
        sentence += f" Withheld from the table: {hidden:,} of its {counted(len(breakdown.strata), 'line')}."
    blocks: list[Block] = [Heading(f"Rates within each {breakdown.column}"), Text(sentence)]
    if not rows:
        return blocks
    return [
        *blocks,
        Table("Breakdown", pd.DataFrame(rows), formats, {"Shortfall": ("Low", "High")}),
        Text(
            "The impact ratio is the lower rate over the higher. The shortfall is the protected class's, "
            "like for like.",
            small=True,
        ),
    ]


def stand_in_blocks(study: Study, overview: Overview, sensitivity: Sensitivity | None) -> list[Block]:
    if not study.context:
        return []
    frame = pd.DataFrame(
        [(one.name, one.auc) for one in overview.stand_ins], columns=["Variable", "Tells the classes apart"]
    )
    note = "Given one person of each class, how often the variable alone tells which is which. 50% is a coin toss."
    spans = {}
    if sensitivity:
        frame["Gap with it"] = sensitivity.whole.estimate
        gaps = [sensitivity.without[name] for name in frame["Variable"]]
        frame[["Gap without it", "Low", "High"]] = [(gap.estimate, gap.low, gap.high) for gap in gaps]
        spans["Gap without it"] = ("Low", "High")
        note += f" Gaps are like for like, in {gap_units(overview.gap.measure)}."
        if sensitivity.rows < study.size:
            note += f" They are from a sample of {sensitivity.rows:,} people."
    gap = or_else(partial(gap_figure, overview.gap.measure), "cannot be tested")
    formats = {"Tells the classes apart": percent, "Gap with it": gap, "Gap without it": gap}
    return [
        Heading("Stand-ins for the sensitive attribute"),
        Table("Stand-ins", frame, formats, spans),
        Text(note, small=True),
    ]


def first_blocks(study: Study, omit_small: bool) -> list[Block]:
    """What needs no model, to be read while they are fitted."""
    measure, sides = study.outcome.measure, {"Protected": study.protected, "Reference": ~study.protected}
    what, spell = ("favoured", percent) if measure.is_rate else ("on average", partial(amount, measure))
    tiles = [
        (f"{name} class {what}", spell(study.summary(side)), f"of {people(study.design.people(side))}")
        for name, side in sides.items()
    ]
    rates = category_rates(study.population, omit_small) if measure.is_rate else ()
    tables = (
        rates_table([r for r in rates if r.column == column]) for column in dict.fromkeys(r.column for r in rates)
    )
    return [
        Text("These are the raw figures, and no verdict. Comparable people are being compared now."),
        Tiles(tiles),
        *tables,
    ]


def overview_blocks(study: Study, overview: Overview) -> list[Block]:
    return [
        *gap_blocks(study, overview),
        *amount_blocks(study, overview),
        *rate_blocks(overview),
        *(breakdown_blocks(overview.breakdown) if overview.breakdown else []),
        *(error_blocks(study, overview.errors, overview.smallest_cell) if overview.errors else []),
    ]


METHOD = Fold(
    "How the like-for-like gap is worked out",
    [
        Text(
            "Two models learn from the context alone: one what outcome to expect, the other how likely a "
            "person is to be in the protected class. Each person is scored by models that never saw their row. The gap "
            "is how far the surprise in the outcome goes with the surprise in the class (double machine learning). "
            "People with no counterpart in the other class carry almost no weight. "
            "A check then looks for situations that "
            "both models missed, and compares people within them. Where there are only a few different situations, "
            "people are simply compared within each."
        )
    ],
)

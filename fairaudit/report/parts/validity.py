"""A score in each class, and whether the same score means the same in both, in words."""

from functools import partial

import numpy as np

from fairaudit.core.messages import TranslatableText, UntranslatedText, say
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.validity import CalibrationBand
from fairaudit.report.blocks import Block, Chart, CollapsibleSection, Heading, Table, Text, footnote
from fairaudit.report.charts.process_figures import calibration_chart, distribution_chart
from fairaudit.report.tables import Row
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter, interval


def _score_by_class_blocks(names: DisplayNames, cutoffs: Cutoffs) -> list[Block]:
    validity, difference = cutoffs.validity, cutoffs.validity.difference
    sides = {say("Protected"): validity.protected, say("Reference"): validity.reference}
    is_judged = any(not np.isnan(side.auc.value) for side in sides.values())
    # A deviation is mostly that of a few values far astray.
    formatter = NumberFormatter.for_people_in(
        *sides.values(), *placeholder_rows_for_head_counts(*(one.rows for one in cutoffs.doubts))
    )
    rows: list[Row] = [
        {
            say("Class"): name,
            say("People"): side.about[0].head_count,
            say("Mean"): formatter.to_significant_digits(side.mean),
            say("Standard deviation"): formatter.to_significant_digits(side.deviation),
            **(
                {say("AUC"): interval(formatter.ratio, side.auc.value, side.auc.low, side.auc.high)}
                if is_judged
                else {}
            ),
        }
        for name, side in sides.items()
    ]
    message = say(
        "On average the protected class scores {size} standard deviations {side} (standardised difference "
        "{difference}, 95% interval {low} to {high}). By convention 0.2 is small, and 0.8 large.",
        size=formatter.number(abs(difference.value), 2),
        side=say("worse") if difference.value < 0 else say("better"),
        difference=formatter.signed_number(difference.value),
        low=formatter.signed_number(difference.low),
        high=formatter.signed_number(difference.high),
    )
    auc = say("AUC is how often the score ranks first the one of two people who did well. 0.5 is a coin toss.")
    draw, bars = partial(distribution_chart, names, cutoffs), validity.histogram.about
    return [
        Heading(say("The score in each class")),
        *([] if np.isnan(difference.value) else [Text(message)]),
        Chart.histogram(draw, bars, say("The distribution of the score in each class")),
        Table.from_rows(say("Score by class"), rows),
        *([footnote(auc)] if is_judged else []),
    ]


def _miscalibration_sentence(cutoffs: Cutoffs) -> TranslatableText:
    off = cutoffs.validity.miscalibration
    formatter = NumberFormatter.for_people_in(cutoffs.validity.protected, cutoffs.validity.reference)
    span = say(
        "95% interval {low} to {high}",
        low=formatter.percentage_points(off.low),
        high=formatter.percentage_points(off.high),
    )
    if np.isnan(off.value):
        return say("Too few people of the two classes share a score to tell.")
    if off.low <= 0 <= off.high:
        return say(
            "At the same score, the classes did about equally well: a difference of {gap} ({span}).",
            gap=formatter.gap_with_unit(off.value),
            span=span,
        )
    size = formatter.unsigned_gap(off.value)
    if off.value > 0:
        return say(
            "At the same score, the protected class did well {size} more often ({span}). So the score underrates them.",
            size=size,
            span=span,
        )
    return say(
        "At the same score, the protected class did well {size} less often ({span}). So the score overrates them.",
        size=size,
        span=span,
    )


def _band_row(cutoffs: Cutoffs, band: CalibrationBand) -> Row:
    formatter = NumberFormatter.for_people_in(band)
    (low, high) = (UntranslatedText(cutoffs.column.format_number(end)) for end in (band.low, band.high))
    return {
        say("Score"): low if low == high else say("{low} to {high}", low=low, high=high),
        say("Protected"): band.about[0].head_count,
        say("Did well"): formatter.percent(band.protected.value),
        say("Reference"): band.about[1].head_count,
        say("Reference did well"): formatter.percent(band.reference.value),
    }


def _calibration_blocks(names: DisplayNames, cutoffs: Cutoffs) -> list[Block]:
    if not (bands := cutoffs.validity.bands):
        return []
    draw = partial(calibration_chart, names, cutoffs)
    description = say("Favourable true outcomes by score, in each class")
    return [
        Heading(say("Does the same score mean the same?")),
        Text(_miscalibration_sentence(cutoffs)),
        Chart.with_hideable_marks(draw, bands, (band.about for band in bands), description),
        CollapsibleSection(
            say("The table of calibration"),
            [Table.from_rows(say("Calibration"), (_band_row(cutoffs, one) for one in bands))],
        ),
    ]


def validity_blocks(names: DisplayNames, cutoffs: Cutoffs) -> list[Block]:
    """Return the display blocks on a score's distribution in each class and, given true outcomes, on
    its calibration.
    """
    return [*_score_by_class_blocks(names, cutoffs), *_calibration_blocks(names, cutoffs)]

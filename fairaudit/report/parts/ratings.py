"""Who got each rating."""

from functools import partial

import numpy as np

from fairaudit.core.messages import Verbatim, Words, capitalised, say
from fairaudit.methods.findings.places import UnitPeriodLookup
from fairaudit.methods.findings.results import Result
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.figures import paired_bar_chart
from fairaudit.report.text.findings import protected_class_name, reference_class_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FigureFormatter


def ratings_picture(names: DisplayNames, result: Result, lookup: UnitPeriodLookup) -> Chart:
    """Return a bar chart of the share of each class that got each rating, the highest rating first."""
    pair, study = result.category_pair, result.category_pair.study
    column, there = study.population.columns[study.question.outcome], lookup.comparison_scope_mask(study, result)
    codes, sides = (
        column.codes[study.rows],
        [there & study.category_mask(side) for side in (pair.protected_category, pair.reference_category)],
    )
    levels: dict[Words, list[float]] = {
        Verbatim(column.label(code)): [
            round(100 * study.sampling_design.weighted_mean(codes == code, side), 1) for side in sides
        ]
        for code in np.unique(codes)[::-1].tolist()
    }
    axis = say("Share with each {column} (%)", column=names.column_name(column.name))
    draw = partial(
        paired_bar_chart,
        levels,
        [capitalised(protected_class_name(names, result)), capitalised(reference_class_name(names, result))],
        axis,
    )
    about = (
        study.people_described_by_entries(side, f"a rating of {cut}")
        for cut in study.population.rating_cutoffs
        for side in sides
    )
    return Chart.withheld_as_a_whole(
        draw, FigureFormatter.of(*about), say("The share of each side that got each rating")
    )

"""Who got each rating."""

from functools import partial

import numpy as np

from fairaudit.core.messages import Verbatim, Words, capitalised, say
from fairaudit.methods.findings.places import Places
from fairaudit.methods.findings.results import Result
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.figures import two_sides_chart
from fairaudit.report.text.findings import protected_name, reference_name
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import Figures


def ratings_picture(names: Names, result: Result, places: Places) -> Chart:
    """Return a bar chart of the share of each class that got each rating, the highest rating first."""
    pair, study = result.pair, result.pair.study
    column, there = study.population.columns[study.question.outcome], places.entries(study, result)
    codes, sides = column.codes[study.rows], [there & study.members(side) for side in (pair.members, pair.others)]
    levels: dict[Words, list[float]] = {
        Verbatim(column.label(code)): [round(100 * study.design.mean(codes == code, side), 1) for side in sides]
        for code in np.unique(codes)[::-1].tolist()
    }
    axis = say("Share with each {column} (%)", column=names.column(column.name))
    draw = partial(
        two_sides_chart,
        levels,
        [capitalised(protected_name(names, result)), capitalised(reference_name(names, result))],
        axis,
    )
    about = (study.behind(side, f"a rating of {cut}") for cut in study.population.cuts for side in sides)
    return Chart.indivisible(draw, Figures.of(*about), say("The share of each side that got each rating"))

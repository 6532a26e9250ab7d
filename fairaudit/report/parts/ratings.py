"""Who got each rating."""

from functools import partial

import numpy as np

from fairaudit.core.messages import TranslatableText, UntranslatedText, capitalised, say
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.figures import paired_bar_chart
from fairaudit.report.text.findings import protected_class_name, reference_class_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter


def ratings_picture(names: DisplayNames, result: ComparisonResult, lookup: OrgUnitAndPeriodLookup) -> Chart:
    """Return a bar chart of the share of each class that got each rating, the highest rating first."""
    pair, study = result.category_pair, result.category_pair.study
    column, there = study.population.columns[study.question.outcome], lookup.mask_of_people_in_comparison(study, result)
    codes = column.codes[study.rows]
    sides = [there & study.category_mask(side) for side in (pair.protected_category, pair.reference_category)]
    levels: dict[TranslatableText, list[float]] = {
        UntranslatedText(column.label(code)): [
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
        study.people_behind_statistic(side, f"a rating of {cut}")
        for cut in study.population.rating_cutoffs
        for side in sides
    )
    return Chart.hidden_or_shown_as_a_whole(
        draw, NumberFormatter.for_people_in(*about), say("The share of each side that got each rating")
    )

"""An open question about the data, and the gap under each of its answers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.concern import Concern, Way
from fairaudit.core.notes import Code
from fairaudit.report.blocks import Callout, Tone, sentence
from fairaudit.report.text.mends import proposal
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import gap_text
from fairaudit.report.text.words import listed
from fairaudit.spec.question import Scale
from fairaudit.study.prepare import Study


def way_sentence(study: Study, doubt: Concern, way: Way) -> str:
    """One answer, with the gap that it would give."""
    question, measure = study.question, study.outcome.measure
    what = proposal(way.options, question.values()).removesuffix(".") if way.what == Code.MENDED() else worded(way.what)
    measure = replace(measure, scale=Scale(way.options["scale"])) if "scale" in way.options else measure
    (trait, category, _, unit), called = doubt.comparison, Names(study)
    whose = f" for {called.category(trait, category) if trait else called.protected}"
    if trait and way.category not in ("", category):
        whose = f" for all who then count as “{way.category}”"
    whose += f" in {called.unit(unit)}" if unit else ""
    if not math.isnan(way.gap):
        return f"{what}: a gap of about {gap_text(measure, way.gap)}{whose}."
    is_lost = any(not math.isnan(other.gap) for other in doubt.answers)
    return f"{what}: this gap falls away." if is_lost else f"{what}."


def provisional_callout(names: Names, questions: Sequence[Concern]) -> Callout:
    """That the table may need mending, with what the weightiest question could come to."""
    doubts = [one for one in questions if one.is_about_data]
    what = listed(dict.fromkeys("the rows" if one.column is None else names.column(one.column) for one in doubts))
    first = doubts[0]
    lines = [f"The figures turn on how {what} should be read, and may change.", worded(first.reasons[0], discreet=True)]
    for way in first.answers if len(first.answers) > 1 else ():
        plain = replace(way, what=Code.IF_MENDED()) if way.what == Code.MENDED() else way  # a mend quotes values
        lines.append(sentence(way_sentence(names.study, first, plain), head_count(first.rows)))
    return Callout(Tone.CAUTION, "Provisional: a question about the data is open", lines, NOBODY)

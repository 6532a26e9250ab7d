"""An open question about the data, and the gap under each of its answers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fairaudit.core.cell import head_count
from fairaudit.core.concern import Concern, Way
from fairaudit.core.messages import Words, listed, paragraph, say
from fairaudit.core.notes import Code
from fairaudit.report.blocks import Callout, Tone
from fairaudit.report.text.claims import sentence
from fairaudit.report.text.mends import proposed_mends_text
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import Private, note_message, redacted
from fairaudit.report.text.numbers import Figures
from fairaudit.spec.question import Scale
from fairaudit.study.prepare import Study


def answer_sentence(study: Study, doubt: Concern, way: Way) -> Words:
    """Return one answer to a doubt about the data, with the gap that it would give.

    Two answers differ by the rows in doubt, so the gap counts as a figure about those rows.
    """
    is_mend, names = way.what == Code.MENDED(), Names(study)
    if is_mend:  # a mend quotes values
        what: Words = Private(
            proposed_mends_text(way.options, study.question.values()), sentence(note_message(Code.IF_MENDED()))
        )
    else:
        what = sentence(note_message(way.what))
    if math.isnan(way.gap):
        is_lost = any(not math.isnan(other.gap) for other in doubt.answers)
        return paragraph(what, say("Then this gap falls away.") if is_lost else None)
    of = Figures.of(study, *head_count(doubt.rows))
    if "scale" in way.options:
        of = of.measured_in(replace(of.measure, scale=Scale(way.options["scale"])))
    trait, category, _, unit = doubt.comparison
    whose = names.people({trait: category}) if trait else names.protected
    if trait and way.category not in ("", category):
        whose = say("all who then count as “{category}”", category=way.category)
    if unit:
        whose = say("{people} in {place}", people=whose, place=names.unit(unit))
    return paragraph(what, say("That gives a gap of about {gap} for {who}.", gap=of.gap_with_unit(way.gap), who=whose))


def provisional_callout(names: Names, questions: Sequence[Concern]) -> Callout:
    """Return the callout that says that the data may need correcting, and how the top question could change the gap."""
    doubts = [one for one in questions if one.is_about_data]
    columns = dict.fromkeys(one.column for one in doubts)
    what, first = listed(say("the rows") if name is None else names.column(name) for name in columns), doubts[0]
    lines = [
        say("The figures turn on how {columns} should be read, and may change.", columns=what),
        note_message(first.reasons[0]),
    ]
    lines += [answer_sentence(names.study, first, way) for way in first.answers if len(first.answers) > 1]
    return Callout(Tone.CAUTION, say("Provisional: a question about the data is open"), list(map(redacted, lines)))

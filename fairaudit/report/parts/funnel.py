"""The stages of a process, in words."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    TranslatableText,
    capitalised,
    join_sentences,
    join_with_and,
    join_with_separator,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import Gap, GapVerdict
from fairaudit.methods.process.funnel import Funnel, StagesVerdict, StageTransition
from fairaudit.report.blocks import Block, Callout, CalloutTone, Chart, Heading, Table, Text, footnote
from fairaudit.report.charts import figures
from fairaudit.report.charts.process_figures import funnel_chart
from fairaudit.report.part import ReportPart
from fairaudit.report.tables import Row
from fairaudit.report.text.claims import as_sentence, gap_clause, prefix_with_comparable
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import NumberFormatter, interval
from fairaudit.report.text.phrases import (
    class_size_and_mean_table_cells,
    columns_in_quotes,
    raw_and_adjusted_gap_table_cells,
    verdict_label,
)
from fairaudit.spec.output_options import Section
from fairaudit.study.prepare import Study

_FIRST_TO_LAST = say("First to last")


def transition_name(transition: StageTransition) -> TranslatableText:
    """Return the names of a stage transition's two stages, with an arrow between them."""
    return join_with_separator(" → ", [ColumnHeading(transition.start), ColumnHeading(transition.end)])


def _between_stages_phrase(transitions: Sequence[StageTransition]) -> TranslatableText:
    """Return the phrase “between A and B” for some steps of a process.

    It says where people fared worse, so it can be withheld.
    """
    return join_with_and(
        NumberFormatter.for_people_in(one.gap).mark_as_privacy_sensitive(
            say("between “{start}” and “{end}”", start=ColumnHeading(one.start), end=ColumnHeading(one.end))
        )
        for one in transitions
    )


def _transition_finding_sentence(names: DisplayNames, transition: StageTransition) -> TranslatableText:
    gap, formatter = transition.gap, NumberFormatter.for_people_in(transition.gap)
    message = gap_clause(
        names,
        formatter,
        (names.protected, prefix_with_comparable(names.reference)),
        gap.rate,
        gap.estimate,
        transition.end,
        is_estimate=True,
    )
    size = say("That is about {number} fewer of these {size}.", number=formatter.number(gap.missing), size=gap.size)
    return join_sentences(as_sentence(message), size if transition.at_fault else None)


def _sentence_on_gap_without_doubted_variables(transition: StageTransition) -> TranslatableText:
    assert transition.without_doubts is not None
    return say_singular_or_plural(
        "The answer {where} takes {columns} to be fair. Without it, the gap there is about {gap}.",
        "The answer {where} takes {columns} to be fair. Without them, the gap there is about {gap}.",
        len(transition.in_doubt),
        where=_between_stages_phrase([transition]),
        columns=columns_in_quotes(transition.in_doubt),
        gap=NumberFormatter.for_people_in(transition.gap).gap_with_unit(transition.without_doubts.estimate),
    )


def funnel_callout(study: Study, funnel: Funnel) -> Callout:
    """Return the callout that says at which stage, if any, a class fared worse."""
    names = DisplayNames(study)
    formatter = NumberFormatter.for_people_in(study)
    doubted = [one for one in funnel if one.rests_on_doubts]
    lines = [
        *(_transition_finding_sentence(names, one) for one in (*funnel.at_fault, *funnel.reversed)),
        *map(_sentence_on_gap_without_doubted_variables, doubted),
    ]
    lines += [
        say(
            "{columns} decides who reaches “{stage}”, so the gap there is that of the test itself.",
            columns=columns_in_quotes(one.tests),
            stage=ColumnHeading(one.end),
        )
        for one in funnel.at_fault
        if one.tests
    ]
    if funnel.unsure:
        lines.append(
            say(
                "The table cannot tell whether like was treated alike {where}.",
                where=_between_stages_phrase(funnel.unsure),
            )
        )
    match funnel.verdict:
        case StagesVerdict.AT_FAULT:
            title = say("{who} fared worse {where}", who=names.protected, where=_between_stages_phrase(funnel.at_fault))
            return Callout(CalloutTone.FINDING, capitalised(title), lines)
        case StagesVerdict.REFERENCE_WORSE:
            title = say("{who} fared worse {where}", who=names.reference, where=_between_stages_phrase(funnel.reversed))
            return Callout(CalloutTone.CAUTION, capitalised(title), lines)
        case StagesVerdict.IN_DOUBT:
            in_doubt = columns_in_quotes(dict.fromkeys(name for one in doubted for name in one.in_doubt))
            title = say("A stage may be at fault, unless {columns} can be trusted", columns=in_doubt)
            return Callout(CalloutTone.CAUTION, formatter.mark_as_privacy_sensitive(title), lines)
        case StagesVerdict.SPREAD_OUT:
            lines.insert(0, say("There is a gap from first to last. It may be made of small ones at several stages."))
            return Callout(
                CalloutTone.CAUTION, formatter.mark_as_privacy_sensitive(say("No single stage can be named")), lines
            )
    if clear := [one.gap for one in funnel if one.gap.verdict == GapVerdict.NO_GAP]:
        size = NumberFormatter.for_people_in(*clear).unsigned_gap(max(gap.detectable for gap in clear))
        lines.append(say("A gap of under about {size} at one stage could be missed.", size=size))
    tone = CalloutTone.CLEAR if funnel.verdict == StagesVerdict.CLEAR else CalloutTone.NOTE
    return Callout(tone, formatter.mark_as_privacy_sensitive(say("No stage shows a gap beyond chance")), lines)


def _rates_row(transition: StageTransition) -> Row:
    gap, formatter = transition.gap, NumberFormatter.for_people_in(transition.gap)
    return {
        say("Passage"): transition_name(transition),
        **class_size_and_mean_table_cells(formatter, gap.rate, gap.reference_rate),
        say("Impact ratio"): formatter.ratio(transition.ratio),
        say("Pending or withdrawn"): transition.waiting,
    }


def _gaps_table(funnel: Funnel) -> Table:
    of_all = NumberFormatter.for_people_in(*(one.gap for one in funnel))
    has_shares = not np.isnan([one.share for one in funnel]).all()

    def row(name: TranslatableText, gap: Gap, share: float) -> Row:
        formatter, part = NumberFormatter.for_people_in(gap), None if np.isnan(share) else of_all.percent(share, 0)
        return {
            say("Passage"): name,
            **raw_and_adjusted_gap_table_cells(gap, formatter),
            say("Shortfall"): interval(formatter.estimated_decision_count, gap.missing, *gap.missing_interval),
            **({say("Part of the overall ratio"): part} if has_shares else {}),
            say("Verdict"): verdict_label(gap),
        }

    rows = [
        *(row(transition_name(one), one.gap, one.share) for one in funnel),
        row(_FIRST_TO_LAST, funnel.overall, np.nan),
    ]
    return Table.from_rows(say("Stages, gaps"), rows)


def _stage_context_variables_row(transition: StageTransition) -> Row:
    tests = join_with_separator(", ", map(ColumnHeading, transition.tests))
    return {
        say("Passage"): transition_name(transition),
        say("Compared among people alike in"): join_with_separator(", ", map(ColumnHeading, transition.context))
        or say("none"),
        **({say("Left out, as it fixes who passes"): tests} if tests else {}),
    }


def _selection_bias_warning(funnel: Funnel) -> list[Block]:
    if not (earlier := [one for one in funnel[:-1] if one.at_fault]):
        return []
    message = say(
        "Those of the protected class who reached “{stage}” cleared a higher bar, and may be stronger than "
        "the table shows. So the later stages can look fair, or even tilted their way, without being so.",
        stage=ColumnHeading(earlier[0].end),
    )
    return [Text(NumberFormatter.for_people_in(earlier[0].gap).mark_as_privacy_sensitive(message))]


def _inconsistent_records_table(funnel: Funnel) -> Table:
    pairs = ((capitalised(note_message(one.what)), one.people) for one in funnel.oddities)
    return Table.from_label_value_pairs(say("Odd records"), (say("Odd records"), say("People")), pairs)


def funnel_blocks(analysis: Analysis, funnel: Funnel) -> list[Block]:
    """Return the callout on the stages, and then the charts and tables of each step between stages."""
    study, stages = analysis.study, funnel.stages
    gaps = [*((transition_name(one), one.gap) for one in funnel), (_FIRST_TO_LAST, funnel.overall)]
    note = say(
        "Gaps are in percentage points, with 95% intervals, or wider ones where a search established the gap. "
        "The verdicts are the audit's own. The ratios of the passages multiply to the overall one, apart from those "
        "who are pending or withdrew; they are left out of that passage alone. A passage's shortfall counts people at "
        "that passage, so it can be larger than the shortfall from first to last."
    )
    draw = partial(funnel_chart, DisplayNames(study))
    description = say("The share of each class that reached each stage")
    return [
        funnel_callout(study, funnel),
        Chart.with_hideable_marks(draw, stages, (one.about for one in stages), description),
        Table.from_rows(say("Stages, rates"), map(_rates_row, funnel)),
        Heading(say("The gap at each passage")),
        figures.gaps_chart_block(gaps, say("Raw and like-for-like gap at each passage")),
        _gaps_table(funnel),
        footnote(note),
        *_selection_bias_warning(funnel),
        Table.from_rows(say("Stages, context"), (_stage_context_variables_row(one) for one in funnel if one.question)),
        *([_inconsistent_records_table(funnel)] if funnel.oddities else []),
    ]


STAGES = ReportPart(Section.STAGES, Analysis.funnel, funnel_blocks, lambda funnel: {"funnel": funnel})

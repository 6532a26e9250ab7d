"""Flagged groups, in words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fairaudit.core.messages import (
    ColumnHeading,
    FormattedCount,
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    join_with_and,
    join_with_or,
    quoted_list,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.search import MAX_NARRATED_FINDINGS
from fairaudit.methods.groups.results import FlaggedGroups, Group, GroupWithoutCounterparts
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chart,
    CollapsibleSection,
    Heading,
    HeadlineFigureTiles,
    Table,
    Text,
    footnote,
)
from fairaudit.report.charts import amount_figures, figures
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.context import doubted_context_warning
from fairaudit.report.tables import Row
from fairaudit.report.text.findings import subgroup_name
from fairaudit.report.text.gaps import group_sentence, why_untestable_sentence
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import NumberFormatter, interval
from fairaudit.report.text.phrases import COMPARISON_NAMES, COMPARISON_QUESTIONS
from fairaudit.spec.output_options import Section
from fairaudit.spec.settings import CompareWith
from fairaudit.study.labels import label_for_conditions
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.prepare import Study


def _comparison_group_name(flagged_groups: FlaggedGroups) -> TranslatableText:
    return say("everybody else") if flagged_groups.compare == CompareWith.EVERYONE else say("comparable others")


def _group_row(group: Group, parent: Group | None = None) -> Row:
    formatter = NumberFormatter.for_people_in(group)
    row: Row = {say("Group"): column_value_as_message_part(group.label), say("People"): group.about[0].head_count}
    if group.measure.is_rate:
        row[say("Favourable rate")] = formatter.rate_or_mean(group.rate)
        row[say("Others' rate")] = formatter.rate_or_mean(group.comparable_rate)
        row[say("Odds ratio")] = interval(formatter.odds_ratio, group.odds_ratio, group.low, group.high)
    else:
        row[say("Mean")] = formatter.rate_or_mean(group.rate)
        row[say("Others' mean")] = formatter.rate_or_mean(group.comparable_rate)
        row[say("Gap")] = formatter.gap_interval(group.gap, group.low, group.high)
    row[say("Corrected p")] = formatter.p_value(group.p_value)
    if group.measure.is_rate:
        row[say("Excess refusals")] = formatter.number(group.excess)
    if parent is not None:
        row[say("Part of")] = column_value_as_message_part(parent.label)
    return row


def groups_table(flagged_groups: FlaggedGroups) -> Table:
    """Return the table of the flagged groups, each followed by the narrower groups within it."""
    rows = [
        row
        for group in flagged_groups
        for row in (_group_row(group), *(_group_row(part, group) for part in group.within))
    ]
    if flagged_groups.compare == CompareWith.LIKE_FOR_LIKE:
        return Table.from_rows(say("Groups"), rows)
    return Table.from_rows(say("Groups: {comparison}", comparison=COMPARISON_NAMES[flagged_groups.compare]), rows)


def _callout_on_why_no_search_ran(study: Study, flagged_groups: FlaggedGroups) -> Callout | None:
    if flagged_groups.obstacle:
        why = why_untestable_sentence(study, flagged_groups.obstacle)
        return Callout(CalloutTone.CAUTION, say("Groups cannot be compared like for like"), [why])
    if not flagged_groups.candidates:
        why = say("No category is large enough to be tested.")
        return Callout(CalloutTone.CAUTION, say("Too little data to search for groups"), [why])
    if not len(flagged_groups.rules):
        why = say("No rule has the support and the confidence that were asked for. Lower them to search for groups.")
        return Callout(CalloutTone.CAUTION, say("The thresholds exclude every rule, so no group was tested"), [why])
    return None


def _comparability_sentence(
    study: Study, flagged_groups: FlaggedGroups, ignored: Sequence[str] = ()
) -> TranslatableText:
    if flagged_groups.compare == CompareWith.EVERYONE:
        return say("This comparison takes no account of context: a lawful reason may explain any of these.")
    context = join_with_and(ColumnHeading(name) for name in study.question.context or () if name not in ignored)
    if not context:
        return say("No context was taken into account.") if ignored else say("No context was given.")
    return say("Comparable means alike in {context}.", context=context)


def _detectable_gap_lines(study: Study, flagged_groups: FlaggedGroups) -> list[TranslatableText]:
    formatter = NumberFormatter.for_people_in(study)
    widest = 1 if formatter.measure.is_relative else study.outcome.largest_possible_gap
    reach = join_with_or(
        say("{size} in {group}", size=formatter.unsigned_gap(gap, gap / 4), group=note_message(kind))
        for kind, gap in flagged_groups.detectable.items()
        if gap < widest
    )
    return (
        [say("This table could have shown a gap of about {reach}. Smaller ones could be missed.", reach=reach)]
        if reach
        else []
    )


def groups_headline(study: Study, flagged_groups: FlaggedGroups, in_doubt: Sequence[str] = ()) -> Callout:
    """Return the callout on what a search for groups found, or on why it could find nothing."""
    if refusal := _callout_on_why_no_search_ran(study, flagged_groups):
        return refusal
    formatter = NumberFormatter.for_people_in(study)
    is_against_everyone = flagged_groups.compare == CompareWith.EVERYONE
    narrowing = say(
        "{rules} became {groups} after the regression filter.",
        rules=say_singular_or_plural("{count} mined rule", "{count} mined rules", len(flagged_groups.rules)),
        groups=say_singular_or_plural("{count} group", "{count} groups", len(flagged_groups)),
    )
    if flagged_groups:
        title = say_singular_or_plural(
            "{count} group fared worse than {others}",
            "{count} groups fared worse than {others}",
            len(flagged_groups),
            others=_comparison_group_name(flagged_groups),
        )
        lines = [
            *(group_sentence(study, group, flagged_groups) for group in flagged_groups[:3]),
            narrowing,
            _comparability_sentence(study, flagged_groups),
        ]
        return Callout(
            CalloutTone.CAUTION if is_against_everyone else CalloutTone.FINDING,
            formatter.mark_as_privacy_sensitive(title),
            lines,
        )
    if flagged_groups.flagged_without_doubted_variables:
        columns = join_with_and(map(DisplayNames(study).column_name, in_doubt))
        hidden = [
            group_sentence(study, group, flagged_groups)
            for group in flagged_groups.flagged_without_doubted_variables[:3]
        ]
        title = say_singular_or_plural(
            "Without {columns}, {count} group fared worse; with all the context, none",
            "Without {columns}, {count} groups fared worse; with all the context, none",
            len(flagged_groups.flagged_without_doubted_variables),
            columns=columns,
        )
        advice = say("To look into this, leave out {columns}.", columns=columns)
        basis = _comparability_sentence(study, flagged_groups, ignored=in_doubt)
        return Callout(CalloutTone.CAUTION, formatter.mark_as_privacy_sensitive(title), [*hidden, basis, advice])
    lines = [narrowing] if is_against_everyone else [narrowing, _comparability_sentence(study, flagged_groups)]
    higher_bar = say(
        "A group must clear a higher bar than the Overview's gaps, because so many are searched. So this takes back "
        "nothing that the Overview shows."
    )
    title = say("No group was shown to fare worse than {others}", others=_comparison_group_name(flagged_groups))
    return Callout(
        CalloutTone.NOTE,
        formatter.mark_as_privacy_sensitive(title),
        [*lines, *_detectable_gap_lines(study, flagged_groups), higher_bar],
    )


def groups_blocks(study: Study, flagged_groups: FlaggedGroups, in_doubt: Sequence[str] = ()) -> list[Block]:
    """Return the callout on one search for groups, and the chart and the table of the groups that it flagged."""
    blocks: list[Block] = [groups_headline(study, flagged_groups, in_doubt)]
    if (
        flagged_groups.compare != CompareWith.EVERYONE
        and in_doubt
        and not (flagged_groups.obstacle or flagged_groups.flagged_without_doubted_variables)
    ):
        blocks.append(Text(doubted_context_warning(in_doubt)))
    if flagged_groups:
        caveat = say(
            "These groups were picked for standing out. Their intervals and p-values allow for that, and for "
            "every rule that was searched."
        )
        draw = figures.odds_ratios_chart if study.outcome.measure.is_rate else amount_figures.group_gaps_chart
        chart = Chart.with_hideable_marks(
            draw, flagged_groups, (one.about for one in flagged_groups), say("How much worse each flagged group fared")
        )
        blocks += [chart, groups_table(flagged_groups), footnote(caveat)]
    return blocks + [footnote(note_message(note)) for note in flagged_groups.notes]


def _row_for_group_without_comparators(measure: OutcomeScale, group: GroupWithoutCounterparts) -> Row:
    return {
        say("Situation"): column_value_as_message_part(label_for_conditions(group.conditions)),
        say("People"): group.about[0].head_count,
        say("Rate") if measure.is_rate else say("Mean"): NumberFormatter.for_people_in(group)
        .with_outcome_scale(measure)
        .rate_or_mean(group.rate),
        say("Comparable others"): group.others,
    }


def untested_group_blocks(study: Study, flagged_groups: FlaggedGroups) -> list[Block]:
    """Return the display blocks on the subgroups and categories that are too small or too isolated for the search to
    judge.
    """
    blocks: list[Block] = []
    if flagged_groups.groups_without_counterparts:
        message = say(
            "These people fare badly, but almost nobody on the other side shares their situation. "
            "They are neither flagged nor cleared."
        )
        rows = (
            _row_for_group_without_comparators(study.outcome.measure, one)
            for one in flagged_groups.groups_without_counterparts
        )
        blocks += [
            Text(
                NumberFormatter.for_people_in(flagged_groups.groups_without_counterparts[0]).mark_as_privacy_sensitive(
                    message
                )
            ),
            Table.from_rows(say("Untestable situations"), rows),
        ]
    for reason in dict.fromkeys(flagged_groups.untested.values()):
        labels = quoted_list((label for label, why in flagged_groups.untested.items() if why == reason), 40)
        blocks.append(
            Text(say("Not tested on their own ({why}): {categories}.", why=note_message(reason), categories=labels))
        )
    return [Heading(say("What could not be tested")), *blocks] if blocks else []


def flagged_group_detail_blocks(study: Study, group: Group, flagged_groups: FlaggedGroups) -> list[Block]:
    """Return the sentences, headline figures and chart that the Groups page shows for one flagged group."""
    formatter = NumberFormatter.for_people_in(group)
    charts = list[Block]()
    others = _comparison_group_name(flagged_groups)
    spell = formatter.odds_ratio if group.measure.is_rate else formatter.gap
    span = say("interval {low} to {high}", low=spell(group.low), high=spell(group.high))
    of_kind: list[tuple[TranslatableText, TranslatableText, TranslatableText]]
    if group.measure.is_rate:
        beyond = say("beyond the rate of {others}", others=others)
        of_kind = [
            (say("Excess refusals"), formatter.number(group.excess), beyond),
            (say("Odds ratio"), formatter.odds_ratio(group.odds_ratio), span),
        ]
        draw = partial(figures.group_rates_chart, group, capitalised(others))
        charts = [Chart.hidden_or_shown_as_a_whole(draw, formatter, say("The group's rate beside the others'"))]
    else:
        theirs = say("{amount} for {others}", amount=formatter.amount(group.comparable_rate), others=others)
        of_kind = [
            (say("On average"), formatter.amount(group.rate), theirs),
            (say("Gap"), formatter.gap_with_unit(group.gap), span),
        ]
    tiles = [
        (
            say("People"),
            FormattedCount(group.about[0].head_count),
            say("compared with {count}", count=group.about[1].head_count),
        ),
        *of_kind,
        (say("Corrected p-value"), formatter.p_value(group.p_value), say("allows for the whole search")),
    ]
    parts = [
        Text(say("Within it: {claim}", claim=group_sentence(study, part, flagged_groups))) for part in group.within
    ]
    return [Text(group_sentence(study, group, flagged_groups)), HeadlineFigureTiles(tiles), *charts, *parts]


GROUPS_METHOD = CollapsibleSection(
    say("How groups are found"),
    [
        Text(
            say(
                "Association rules list every common combination of a category and a few context conditions. A "
                "regression then keeps a rule only if it explains bad outcomes that the other rules and the context do "
                "not, by a margin that grows with the number of rules searched. Rules that merely overlap a kept "
                "group are explained away. "
                "The filter is FairAudit's own reconstruction of the idea of Genga, Allodi and Zannone."
            )
        )
    ],
)


def comparison_has_no_finding(analysis: Analysis) -> bool:
    """Return whether the audit has no finding for the current comparison, so that its subgroups are only hints to
    follow up.
    """
    result = analysis.selected_comparison_result()
    found = (
        one.widened_to_whole_table() == result.widened_to_whole_table() and result.unit in (None, one.unit)
        for one in analysis.findings()
    )
    return not (result.is_harm or any(found))


def with_note_on_overall_verdict(analysis: Analysis, blocks: list[Block]) -> list[Block]:
    """Return the display blocks on one comparison's subgroups or periods, with their first box tied to the audit's
    verdict.

    The box names the people if the comparison covers only part of the table. If the audit has no finding for them, the
    box says that its result is only a lead.
    """
    box, result = blocks[0], analysis.selected_comparison_result()
    assert isinstance(box, Callout)
    if not result.covers_whole_table:
        box = replace(
            box,
            title=say(
                "{title}, among {people}",
                title=box.title,
                people=subgroup_name(DisplayNames(analysis.study_of_whole_audit), result),
            ),
        )
    if box.tone == CalloutTone.FINDING and comparison_has_no_finding(analysis):
        message = say(
            "This is a lead, and no finding of the audit: among all that it searched, chance could give as much."
        )
        box = replace(box, tone=CalloutTone.CAUTION, lines=[*box.lines, message])
    return [box, *blocks[1:]]


def _group_is_a_first_page_finding(analysis: Analysis, group: Group) -> bool:
    """Return whether a flagged group has exactly the people of a finding on the first page."""
    findings, own = analysis.findings(), {**analysis.selected_comparison_result().conditions, **group.conditions}
    units = ({findings.unit_period_lookup.unit: one.unit} if one.unit else {} for one in findings)
    reported = (
        {**one.category_pair.protected_category.conditions, **unit, **one.conditions}
        for one, unit in zip(findings[:MAX_NARRATED_FINDINGS], units, strict=False)
    )
    return own in reported


def _group_search_blocks(analysis: Analysis, searches: Sequence[FlaggedGroups]) -> list[Block]:
    study, in_doubt, (alike, *others) = analysis.study, analysis.variables_in_doubt(), searches
    box, *blocks = with_note_on_overall_verdict(analysis, groups_blocks(study, alike, in_doubt))
    assert isinstance(box, Callout)
    box = replace(box, repeats_first_page=bool(alike) and _group_is_a_first_page_finding(analysis, alike[0]))
    blocks = [box, *blocks, *untested_group_blocks(study, alike)]
    for other in others:
        blocks += [Heading(COMPARISON_NAMES[other.compare]), Text(COMPARISON_QUESTIONS[other.compare])]
        blocks += groups_blocks(study, other, in_doubt)
    return blocks


GROUPS = ReportPart(
    Section.GROUPS,
    Analysis.group_searches,
    _group_search_blocks,
    lambda searches: {"groups": {one.compare: one.groups for one in searches}},
)

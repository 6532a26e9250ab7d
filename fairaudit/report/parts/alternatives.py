"""With true outcomes: who is misjudged, and whether another rule would serve as well with less harm."""

from contextlib import suppress
from functools import partial

from fairaudit.core.errors import InputError
from fairaudit.core.messages import (
    TranslatableLabel,
    TranslatableText,
    UntranslatedText,
    capitalised,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.process.alternatives import AlternativeRuleKind, AlternativeRuleResults
from fairaudit.methods.raw.error_rates import CategoryErrorRates, categories_with_enough_people, error_rates
from fairaudit.report.blocks import Block, Callout, CalloutTone, Chart, CollapsibleSection, Heading, Table, footnote
from fairaudit.report.charts.repair_figures import alternatives_chart
from fairaudit.report.part import ReportPart
from fairaudit.report.tables import Row
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter, interval
from fairaudit.spec.output_options import Section

_MOST_LINES = 8


def _category_error_rates(analysis: Analysis) -> list[CategoryErrorRates] | None:
    if analysis.study_of_whole_audit.population.true_outcomes is None:
        return None
    found = filter(None, map(error_rates, analysis.comparisons.population_by_trait()))
    rows = list({(row.column, row.label): row for errors in found for row in errors.categories}.values())
    return (
        categories_with_enough_people([row for row in rows if row.column in analysis.table_columns.names])[:_MOST_LINES]
        or None
    )


def _error_rate_blocks(analysis: Analysis, errors: list[CategoryErrorRates]) -> list[Block]:
    names = DisplayNames(analysis.study_of_whole_audit)
    rows: list[Row] = [
        {
            say("Who"): capitalised(names.describe_people({one.column: one.label})),
            say("Wrongly refused"): NumberFormatter.for_people_in(*one.about[:2]).percent(1 - one.true_positives.value),
            say("Wrongly passed"): NumberFormatter.for_people_in(*one.about[:2]).percent(one.false_positives.value),
        }
        for one in errors
    ]
    message = say(
        "Who really did well is known from {truth}. Wrongly refused: of those who did well, the share who were "
        "refused. Wrongly passed: of those who did not, the share who were passed.",
        truth=names.column_name(analysis.study_of_whole_audit.question.truth or ""),
    )
    return [Heading(say("Who was misjudged")), Table.from_rows(say("Misjudged"), rows), footnote(message)]


def _rule_name(alternatives: AlternativeRuleResults, place: int) -> TranslatableText:
    label = alternatives.rule_descriptions[place]
    detail = label.translatable_form if isinstance(label, TranslatableLabel) else UntranslatedText(label)
    return {
        AlternativeRuleKind.TODAY: say("today's rule"),
        AlternativeRuleKind.CUTOFF: say("a cut-off with {share} of today's places", share=detail),
        AlternativeRuleKind.BLEND: say("a blend of the two scores with {part}", part=detail),
        AlternativeRuleKind.OTHER_SCORE: say("a cut-off on {score} instead", score=detail),
        AlternativeRuleKind.MODEL: say("a new score, learnt from who really did well"),
        AlternativeRuleKind.WITHOUT: say("a new score without {column}", column=detail),
        AlternativeRuleKind.REPAIRED: say("a new score, learnt from the repaired decisions"),
    }[AlternativeRuleKind(alternatives.table["rule"][place])]


def alternative_callout(alternatives: AlternativeRuleResults) -> Callout:
    """Return the callout on the best less discriminatory rule, or one saying that no rule beats the current one."""
    today = alternatives.table.iloc[0]
    best = alternatives.least_discriminatory_rule
    formatter = NumberFormatter.for_people_in(alternatives)
    if best is None:
        line = say_singular_or_plural(
            "The {count} rule that was tried is not as accurate and more even beyond chance.",
            "Of {count} rules that were tried, none is as accurate and more even beyond chance.",
            len(alternatives.table) - 1,
        )
        return Callout(
            CalloutTone.NOTE, formatter.mark_as_privacy_sensitive(say("No less discriminatory rule was found")), [line]
        )
    evenness = say(
        "With as many places, the group that fares worst would pass {ratio} as often as the best, "
        "against {today} today.",
        ratio=formatter.percent(best["ratio"], 0),
        today=formatter.percent(today["ratio"], 0),
    )
    accuracy = say(
        "It would be right about {accuracy} of people, against {today}.",
        accuracy=formatter.percent(best["accuracy"]),
        today=formatter.percent(today["accuracy"]),
    )
    title = say("There is a less discriminatory rule: {rule}", rule=_rule_name(alternatives, best.name))
    return Callout(CalloutTone.CAUTION, formatter.mark_as_privacy_sensitive(title), [evenness, accuracy])


def _alternative_rules_of(analysis: Analysis) -> AlternativeRuleResults | None:
    with suppress(InputError):  # too few have a true outcome
        return analysis.alternative_rules()
    return None


def _alternative_blocks(analysis: Analysis, alternatives: AlternativeRuleResults) -> list[Block]:
    table = alternatives.table
    formatter = NumberFormatter.for_people_in(alternatives)
    names = DisplayNames(analysis.study_of_whole_audit)
    labels = [capitalised(_rule_name(alternatives, place)) for place in range(len(table))]
    rows: list[Row] = [
        {
            say("Rule"): label,
            say("Pass"): formatter.percent(line.rate),
            say("Lowest category"): names.value(line.trait, line.category),
            say("Lowest impact ratio"): interval(formatter.ratio, line.ratio, line.ratio_low, line.ratio_high),
            say("Accuracy"): interval(formatter.percent, line.accuracy, line.accuracy_low, line.accuracy_high),
        }
        for label, line in zip(labels, table.itertuples(), strict=True)
    ]
    note = say(
        "No rule sees a trait, and none has a cut-off for each class. New scores use "
        "the context, and are judged on people whom they never saw. Validate a candidate on new people before using it."
    )
    description = say("The lowest impact ratio of each rule, against its accuracy")
    return [
        Heading(say("Would another rule do less harm?")),
        alternative_callout(alternatives),
        Chart.hidden_or_shown_as_a_whole(partial(alternatives_chart, table, labels), formatter, description),
        footnote(note),
        CollapsibleSection(say("The rules as a table"), [Table.from_rows(say("Alternatives"), rows)]),
    ]


MISJUDGED = ReportPart(Section.SUMMARY, _category_error_rates, _error_rate_blocks)
ALTERNATIVES = ReportPart(
    Section.ALTERNATIVES,
    _alternative_rules_of,
    _alternative_blocks,
    lambda found: {"alternatives": found and found.table.to_dict("records")},
)

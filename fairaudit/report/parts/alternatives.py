"""With true outcomes: who is misjudged, and whether another rule would serve as well with less harm."""

from contextlib import suppress

import pandas as pd

from fairaudit.core.errors import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.process.alternatives import Alternatives, RuleKind
from fairaudit.methods.raw.error_rates import Errors, error_rates, reliable
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Heading, Table, Tone, footnote
from fairaudit.report.charts.repair_figures import alternatives_chart
from fairaudit.report.part import Part
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import percent, ratio
from fairaudit.report.text.words import capitalised
from fairaudit.spec.handover import Section

_RULES = {
    RuleKind.TODAY: "today's rule",
    RuleKind.CUTOFF: "a cut-off with {} of today's places",
    RuleKind.BLEND: "a blend of the two scores with {}",
    RuleKind.MODEL: "a new score, learnt from who really did well",
    RuleKind.WITHOUT: "a new score without {}",
    RuleKind.REPAIRED: "a new score, learnt from the repaired decisions",
}
_MOST_LINES = 8


def _errors(analysis: Analysis) -> list[Errors] | None:
    if analysis.audited.population.truth is None:
        return None
    found = filter(None, map(error_rates, analysis.comparisons.populations()))
    rows = list({(row.column, row.label): row for errors in found for row in errors.categories}.values())
    return reliable([row for row in rows if row.column in analysis.columns.names])[:_MOST_LINES] or None


def _error_blocks(analysis: Analysis, errors: list[Errors]) -> list[Block]:
    names = Names(analysis.audited)
    columns = ["Who", "Wrongly refused", "Wrongly passed"]
    rows = [
        (capitalised(names.category(one.column, one.label)), 1 - one.true_positives.value, one.false_positives.value)
        for one in errors
    ]
    frame, lines = pd.DataFrame(rows, columns=columns), [one.about[:2] for one in errors]
    truth = names.column(analysis.audited.question.truth or "")
    told = (
        f"Who really did well is known from {truth}. Wrongly refused: of those who did well, the share who were "
        "refused. Wrongly passed: of those who did not, the share who were passed."
    )
    table = Table("Misjudged", frame, dict.fromkeys(columns[1:], percent), lines=lines)
    return [Heading("Who was misjudged"), table, footnote(told)]


def _name(line: pd.Series) -> str:
    return _RULES[RuleKind(line["rule"])].format(line["detail"])


def alternative_callout(found: Alternatives) -> Callout:
    """The best candidate, if one beats today's rule."""
    today, best = found.table.iloc[0], found.best
    if best is None:
        line = f"Of {len(found.table) - 1} rules that were tried, none is as accurate and more even beyond chance."
        return Callout(Tone.NOTE, "No less discriminatory rule was found", [line], found.about)
    lines = [
        f"With as many places, the group that fares worst would pass {percent(best['ratio'], 0)} as often as the best, "
        f"against {percent(today['ratio'], 0)} today.",
        f"It would be right about {percent(best['accuracy'])} of people, against {percent(today['accuracy'])}.",
    ]
    return Callout(Tone.CAUTION, f"There is a less discriminatory rule: {_name(best)}", lines, found.about)


def _alternatives(analysis: Analysis) -> Alternatives | None:
    with suppress(InputError):  # too few have a true outcome
        return analysis.alternatives()
    return None


def _alternative_blocks(_analysis: Analysis, found: Alternatives) -> list[Block]:
    table, labels = found.table, [capitalised(_name(line)) for _, line in found.table.iterrows()]
    headings = {"ratio": "Lowest impact ratio", "accuracy": "Accuracy"}
    spans = {heading: (f"{name}_low", f"{name}_high") for name, heading in headings.items()}
    frame = table[["rate", "category", *(end for name in headings for end in (name, *spans[headings[name]]))]]
    frame = frame.rename(columns=headings | {"rate": "Pass", "category": "Lowest category"})
    frame.insert(0, "Rule", labels)
    formats = {"Pass": percent, "Lowest impact ratio": ratio, "Accuracy": percent}
    note = (
        "No rule sees a trait, and none has a cut-off for each class, which US law forbids in hiring. New scores use "
        "the context, and are judged on people whom they never saw. Validate a candidate on new people before using it."
    )
    chart = alternatives_chart(table, labels)
    return [
        Heading("Would another rule do less harm?"),
        alternative_callout(found),
        Chart(chart, "The lowest impact ratio of each rule, against its accuracy", found.about),
        footnote(note),
        Fold("The rules as a table", [Table("Alternatives", frame, formats, spans, found.about)]),
    ]


MISJUDGED = Part(Section.SUMMARY, _errors, _error_blocks)
ALTERNATIVES = Part(
    Section.ALTERNATIVES,
    _alternatives,
    _alternative_blocks,
    lambda found: {"alternatives": found and found.table.to_dict("records")},
)

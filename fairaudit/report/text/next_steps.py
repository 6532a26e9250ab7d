"""What to do next, drawn from the results."""

from collections.abc import Iterator
from contextlib import suppress

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Lead, Scope, Standing
from fairaudit.methods.groups.results import Group
from fairaudit.methods.process.cutoffs import CutoffVerdict
from fairaudit.methods.raw.four_fifths import RawVerdict
from fairaudit.report.blocks import Callout, Tone, sentence
from fairaudit.report.text.findings import who
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount
from fairaudit.report.text.words import is_pay, listed
from fairaudit.spec.plan import Plan

_MOST_STEPS = 4


def _questions(names: Names, analysis: Analysis) -> Iterator[str]:
    for about_data, step in (
        (True, "Settle how {} should be read."),
        (False, "Ask whether {} was known beforehand, and is a lawful reason."),
    ):
        columns = [
            names.column(one.column or "the rows") for one in analysis.questions() if one.is_about_data == about_data
        ]
        if columns:
            yield step.format(listed(list(dict.fromkeys(columns))[:3], "and" if about_data else "or"))


def _harmed(names: Names, analysis: Analysis) -> tuple[list[str], list[str]]:
    """Who fared worse, and the stages at which they did."""
    if analysis.whole:
        found = analysis.whole.findings()
        return [who(names, one) for one in found], [one.stage for one in found if one.stage]
    conclusion = analysis.conclusion()
    whom = [
        names.group(one.result.conditions) if isinstance(one.result, Group) else names.protected
        for one in conclusion.findings
        if one.scope != Scope.LOCAL
    ]
    local = [who(names, one) for one in conclusion.local]
    whom = [*local, *whom] if conclusion.lead == Lead.LOCAL else [*whom, *local]
    return whom, [passage.end for passage in analysis.funnel() or () if passage.at_fault]


def _on_findings(names: Names, analysis: Analysis) -> Iterator[str]:
    whom, stages = _harmed(names, analysis)
    if stages:
        yield f"Review how it is decided who reaches the {stages[0]} stage."
    if not whom:
        return
    yield (
        f"Read the files of {whom[0]}, starting with those listed first under "
        "People. Ask the deciders what else they knew."
    )
    if is_pay(names.study) and not analysis.doubts() and (raises := analysis.repair(Plan())).cost > 0:
        told = f"Plan {raises.changed:,} raises. They come to {amount(names.study.outcome.measure, raises.cost)}."
        yield sentence(told, head_count(raises.changed))


def _on_the_score(names: Names, analysis: Analysis) -> Iterator[str]:
    with suppress(InputError):
        if (found := analysis.cutoffs()) and found.verdict not in (CutoffVerdict.PASSES, CutoffVerdict.NOT_KNOWN):
            yield f"Have {names.column(found.column.name)} validated: its pass mark falls unevenly."
        if (rules := analysis.alternatives()) and rules.best is not None:
            yield "Try the less discriminatory rule under Alternatives on new people."


def next_steps(analysis: Analysis) -> Callout:
    """The most pressing first."""
    names = Names(analysis.asked.study)
    steps = [*_questions(names, analysis), *_on_findings(names, analysis), *_on_the_score(names, analysis)]
    standing = analysis.whole.overall().standing if analysis.whole else analysis.conclusion().standing
    far_behind = (
        analysis.whole.overall().fails_four_fifths if analysis.whole else analysis.conclusion().raw == RawVerdict.FAILS
    )
    if far_behind and not steps:
        steps = ["Have the deciders justify what was allowed for, as it leaves one group far behind."]
    if not steps:
        unsure = "Add more periods or places, and audit again before relying on this."
        steps = [
            unsure if standing == Standing.CAUTION else "Keep this report, and audit the next period in the same way."
        ]
    return Callout(Tone.NOTE, "What to do next", steps[:_MOST_STEPS], NOBODY)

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
from fairaudit.report.text.claims import when
from fairaudit.report.text.findings import who
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount
from fairaudit.report.text.words import is_pay, listed
from fairaudit.spec.plan import Plan

_MOST_STEPS, _MOST_NAME_WORDS = 4, 16
_FAR_BEHIND = (RawVerdict.FAILS, RawVerdict.CATEGORIES_FAIL)


def _questions(names: Names, analysis: Analysis) -> Iterator[str]:
    for about_data, step in (
        (True, "Settle how {} should be read."),
        (
            False,
            "The result leans on {}. Find out if such facts were known before the decision, and may lawfully count.",
        ),
    ):
        columns = [
            names.column(one.column or "the rows") for one in analysis.questions() if one.is_about_data == about_data
        ]
        if columns:
            yield step.format(listed(list(dict.fromkeys(columns))[:3]))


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
    whom += [who(names, one) for one in conclusion.reverse]
    whom = [*local, *whom] if conclusion.lead == Lead.LOCAL else [*whom, *local]
    return whom, [passage.end for passage in analysis.funnel() or () if passage.at_fault]


def _on_findings(names: Names, analysis: Analysis) -> Iterator[str]:
    whom, stages = _harmed(names, analysis)
    if stages:
        yield f"Review how it is decided who reaches the {stages[0]} stage."
    if not whom:
        return
    times = (one.over_time for one in analysis.whole.findings()) if analysis.whole else ()
    if changed := next((time for time in times if time and time.changed), None):
        yield f"Find out what changed in {changed.period}."
    first = list(dict.fromkeys(whom))[:2]
    first = first[: 1 if len(" ".join(first).split()) > _MOST_NAME_WORDS else 2]
    yield (
        f"Read the files of {', and of '.join(first)}. The auditor can list them, the worst treated first. "
        "Ask those who decided what else they knew."
    )
    if is_pay(names.study) and not analysis.doubts() and (raises := analysis.repair(Plan())).cost > 0:
        hours = "For the hours that people work, they" if names.study.question.per else "They"
        told = (
            f"Plan {raises.changed:,} raises. {hours} come to "
            f"{amount(names.study.outcome.measure, raises.cost)}{when(raises)}."
        )
        yield sentence(told, head_count(raises.changed))


def _on_the_score(names: Names, analysis: Analysis) -> Iterator[str]:
    with suppress(InputError):
        if (found := analysis.cutoffs()) and found.verdict not in (CutoffVerdict.PASSES, CutoffVerdict.NOT_KNOWN):
            yield (
                f"Have a specialist validate {names.column(found.column.name)}: "
                "some pass it far less often than others."
            )
        if (rules := analysis.alternatives()) and rules.best is not None:
            yield "Try the less discriminatory rule under Alternatives on new people."


def next_steps(analysis: Analysis) -> Callout:
    """The most pressing first."""
    names = Names(analysis.asked.study)
    steps = [*_questions(names, analysis), *_on_findings(names, analysis), *_on_the_score(names, analysis)]
    standing = analysis.whole.overall().standing if analysis.whole else analysis.conclusion().standing
    far_behind = (
        analysis.whole.overall().fails_four_fifths if analysis.whole else analysis.conclusion().raw in _FAR_BEHIND
    )
    if far_behind and not steps:
        steps = ["Ask those who decided to justify their criteria, as these leave one group far behind."]
    if not steps:
        unsure = "Add more periods or places, and audit again before relying on this."
        steps = [
            unsure if standing == Standing.CAUTION else "Keep this report, and audit the next period in the same way."
        ]
    return Callout(Tone.NOTE, "What to do next", steps[:_MOST_STEPS], NOBODY)

"""What to do next, drawn from the results."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import InputError
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Standing
from fairaudit.methods.process.cutoffs import CutoffVerdict
from fairaudit.report.blocks import Callout, Tone, sentence
from fairaudit.report.text.claims import when
from fairaudit.report.text.findings import who
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount
from fairaudit.report.text.words import is_pay, listed
from fairaudit.spec.plan import Method, Plan

_MOST_STEPS, _MOST_NAME_WORDS = 4, 16


def _questions(names: Names, analysis: Analysis) -> Iterator[str]:
    def columns(about_data: bool) -> str:
        asked = (one.column or "the rows" for one in analysis.questions() if one.is_about_data == about_data)
        return listed(list(dict.fromkeys(map(names.column, asked)))[:3])

    if doubted := columns(about_data=True):
        yield f"Settle how {doubted} should be read."
    if context := columns(about_data=False):
        advice = "Find out if such facts were known before the decision, and may lawfully count."
        yield f"The result leans on {context}. {advice}"


def _on_findings(names: Names, analysis: Analysis) -> Iterator[str]:
    if not (found := analysis.findings()):
        return
    if stage := next((one.stage for one in found if one.stage), None):
        yield f"Review how it is decided who reaches the {stage} stage."
    if changed := next((one.over_time for one in found if one.over_time and one.over_time.changed), None):
        yield f"Find out what changed in {changed.periods[0]}."
    named = {f"{who(names, one)} in {one.period}" if one.period else who(names, one): one for one in found}
    first = list(named.items())[:2]
    first = first[: 1 if len(" ".join(name for name, _ in first).split()) > _MOST_NAME_WORDS else 2]
    told = (
        f"Read the files of {', and of '.join(name for name, _ in first)}. The auditor can list them, "
        "the worst treated first. Ask those who decided what else they knew."
    )
    yield sentence(told, head_count(*(one.gap.about[0].people for _, one in first)))
    plan = analysis.request.plan if analysis.request.plan.method == Method.RELABEL else Plan()
    if is_pay(names.study) and not analysis.doubts() and (raises := analysis.opened(None).repair(plan)).cost > 0:
        spell = partial(amount, names.study.outcome.measure)
        hours = "For the hours that people work, they" if names.study.question.per else "They"
        within = "" if plan.budget is None else f" within the budget of {spell(plan.budget)}"
        told = f"Plan {raises.changed:,} raises{within}. {hours} come to {spell(raises.cost)}{when(raises)}."
        yield sentence(told, head_count(raises.changed))


def _on_the_score(names: Names, analysis: Analysis) -> Iterator[str]:
    with suppress(InputError):
        if (found := analysis.cutoffs()) and found.verdict not in (CutoffVerdict.PASSES, CutoffVerdict.NOT_KNOWN):
            score = names.column(found.column.name)
            yield f"Have a specialist validate {score}: some pass it far less often than others."
        if (rules := analysis.alternatives()) and rules.best is not None:
            yield "Try the less discriminatory rule under Alternatives on new people."


def next_steps(analysis: Analysis) -> Callout:
    """The most pressing first."""
    names = Names(analysis.audited)
    steps = [*_questions(names, analysis), *_on_findings(names, analysis), *_on_the_score(names, analysis)]
    standing, far_behind = analysis.conclusion().standing, analysis.conclusion().fails_four_fifths
    if far_behind and not steps:
        steps = ["Ask those who decided to justify their criteria, as these leave one group far behind."]
    if not steps:
        unsure = "Add more periods or places, and audit again before relying on this."
        keep = "Keep this report, and audit the next period in the same way."
        steps = [unsure if standing == Standing.CAUTION else keep]
    return Callout(Tone.NOTE, "What to do next", steps[:_MOST_STEPS], NOBODY)

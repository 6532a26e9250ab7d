"""Where the verdict on two named classes is worded. It reads the `Conclusion`, and decides nothing."""

from collections.abc import Iterator
from dataclasses import replace

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.engine.conclusion import Claim, Conclusion, Lead, Scope
from fairaudit.methods.gap.baseline import FEWEST
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.groups.results import Group
from fairaudit.methods.process.funnel import StagesVerdict
from fairaudit.methods.process.trend import Movement
from fairaudit.report.blocks import Callout, Tone, about_all, sentence
from fairaudit.report.parts.funnel import funnel_callout
from fairaudit.report.parts.trend import latest_period, trend_callout
from fairaudit.report.text.caveats import NOT_SHOWN
from fairaudit.report.text.claims import claim, likely, size_of, sureness
from fairaudit.report.text.findings import MOST_TOLD, finding_callout, still_open
from fairaudit.report.text.gaps import group_sentence, obstacle_sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import figure, gap_size
from fairaudit.report.text.questions import provisional_callout
from fairaudit.report.text.raw_rates import raw_callout
from fairaudit.report.text.words import listed


def _told(names: Names, whom: str, others: str, gap: Gap, stage: str | None = None) -> str:
    return claim(names, whom, f"comparable {others}", gap.rate, gap.estimate, stage, gap.error)


def _of_group(names: Names, conclusion: Conclusion, group: Group) -> Callout:
    title = group_sentence(names.study, group, conclusion.evidence.groups).removesuffix(".")
    size = f"That concerns {group.about[0].people:,} people."
    if group.measure.is_rate:
        size = f"Treated alike, about {figure(group.excess)} more of these {group.size:,} would have succeeded."
    return Callout(Tone.FINDING, title, [size, sureness(group.p_value)], group.about)


def _finding(names: Names, conclusion: Conclusion, found: Claim) -> Callout:
    if isinstance(found.result, Group):
        return _of_group(names, conclusion, found.result)
    if found.scope == Scope.LOCAL:
        return finding_callout(names, next(one for one in conclusion.local if one.gap is found.result))
    gap, evidence, whom, stage = found.result, conclusion.evidence, names.protected, None
    if found.scope == Scope.CATEGORY:
        whom = names.of(next(one for one in names.study.population.classes.categories() if one.label == found.label))
    elif found.scope == Scope.STAGE:
        stage = next(passage.end for passage in evidence.funnel or () if passage.name == found.label)
    about = evidence.overview.equation if found.scope == Scope.CLASS and not gap.measure.is_rate else gap.about
    size = sentence(size_of(names, gap), gap.about)
    return Callout(Tone.FINDING, _told(names, whom, names.reference, gap, stage), [size, sureness(gap.p_value)], about)


def _why_scant(gap: Gap) -> str:
    if min(gap.size, gap.reference_size) < FEWEST:
        return f"One side has fewer than {FEWEST} people."
    return "One side has too few separate people, or too few with one of the outcomes."


def _the_class(names: Names, conclusion: Conclusion) -> Callout:
    """Where no harm to it is established."""
    study, overview, tone = names.study, conclusion.evidence.overview, Tone(conclusion.standing)
    gap = overview.gap
    if gap.obstacle:
        return Callout(
            tone,
            f"Whether {names.protected} were treated fairly cannot be tested",
            [obstacle_sentence(study, gap.obstacle)],
            NOBODY,
        )
    if gap.verdict == Verdict.REFERENCE_WORSE:
        title = _told(names, names.reference, names.protected, turned := gap.turned())
        return Callout(tone, title, [size_of(names, turned)], gap.about)
    title = f"No gap was found between {names.protected} and comparable {names.reference}"
    if gap.verdict == Verdict.TOO_LITTLE_DATA:
        title = f"Too little data to tell whether {names.protected} fared worse than comparable {names.reference}"
    if gap.is_exactly_none or gap.scant:
        return Callout(tone, title, [_why_scant(gap) if gap.scant else "They got exactly the same."], overview.equation)
    reach = gap_size(gap.measure, min(gap.detectable, study.outcome.widest_gap), gap.error)
    side = "ahead" if gap.measure.sign * gap.estimate > 0 else "behind"
    lines = [
        f"The difference is {likely(gap)}, which may be chance.",
        f"If anything, {names.protected} were {side}. A gap of under about {reach} could have been missed.",
    ]
    return Callout(tone, title, lines, overview.equation)


def _findings(names: Names, conclusion: Conclusion) -> list[Callout]:
    """A stage at fault stands for the class as a whole. Periods are told together, further down."""
    staged = bool(conclusion.of_scope(Scope.STAGE))
    found = [
        one for one in conclusion.findings if one.scope != Scope.PERIOD and not (staged and one.scope == Scope.CLASS)
    ]
    tone = Tone.CAUTION if conclusion.is_provisional else Tone.FINDING
    return [replace(_finding(names, conclusion, one), tone=tone) for one in found[: MOST_TOLD - 1]]


def _asides(names: Names, conclusion: Conclusion) -> Iterator[Callout]:
    """What the stages and the periods add."""
    study, funnel, trend = names.study, conclusion.evidence.funnel, conclusion.evidence.trend
    if funnel is not None and conclusion.stages in (
        StagesVerdict.REFERENCE_WORSE,
        StagesVerdict.IN_DOUBT,
        StagesVerdict.SPREAD_OUT,
    ):
        yield replace(staged := funnel_callout(study, funnel), lines=staged.lines[:1])
    worse = conclusion.of_scope(Scope.PERIOD)
    if any(one.period for one in conclusion.local):
        return
    if trend is not None and conclusion.movement == Movement.CHANGED:
        yield replace(trend_callout(study, trend), lines=latest_period(trend), tone=Tone.CAUTION)
    elif worse and len(worse) == len(conclusion.findings):
        title = f"In {listed(one.label for one in worse[:3])}, {names.protected} fared worse than comparable others"
        yield Callout(Tone.CAUTION, title, about=about_all(one.result for one in worse))


def _in_doubt(names: Names, conclusion: Conclusion) -> Callout:
    evidence, gap = conclusion.evidence, conclusion.evidence.overview.without_doubts
    if gap.verdict == Verdict.REFERENCE_WORSE:
        told = f"{claim(names, names.reference, names.protected, (gap := gap.turned()).rate, gap.estimate)}."
    elif gap.verdict == Verdict.PROTECTED_WORSE:
        told = f"{claim(names, names.protected, names.reference, gap.rate, gap.estimate)}."
    else:
        told = (
            "No test is possible."
            if gap.obstacle
            else f"No gap is established over all: the difference is {likely(gap)}."
        )
    hidden = [group_sentence(evidence.study, group, evidence.groups) for group in evidence.hidden_groups[:1]]
    return still_open(names, conclusion.in_doubt, [sentence(told, gap.about), *hidden])


def headline(conclusion: Conclusion) -> list[Callout]:
    """What was found, the strongest first; what is still open; and then what the raw figures say."""
    evidence, names = conclusion.evidence, Names(conclusion.evidence.study)
    found, asides = _findings(names, conclusion), list(_asides(names, conclusion))
    unshown = [NOT_SHOWN[caveat](names, evidence) for caveat in conclusion.caveats if caveat in NOT_SHOWN]
    rest = [] if conclusion.verdict == Verdict.PROTECTED_WORSE else [_the_class(names, conclusion)]
    if found and rest:
        rest = [replace(rest[0], tone=Tone.NOTE, title=f"Over the whole table: {rest[0].title}")]
    limits = [Callout(Tone.CAUTION, "What could not be shown", unshown, head_count(evidence.overview.gap.size))] * bool(
        unshown
    )
    if conclusion.lead in (Lead.CATEGORIES_DIFFER, Lead.ISOLATED):
        title = "Not all were treated alike" if conclusion.lead == Lead.CATEGORIES_DIFFER else "Some people fared badly"
        limits = [replace(one, title=title) for one in limits]
    leads = conclusion.clouded or conclusion.lead in (Lead.CATEGORIES_DIFFER, Lead.ISOLATED)
    callouts = [*found, *asides, *limits, *rest] if leads else [*found, *rest, *asides, *limits]
    callouts += [finding_callout(names, one, Tone.CAUTION) for one in conclusion.reverse[:1]]
    callouts += [_in_doubt(names, conclusion)] if conclusion.in_doubt else []
    provisional = [provisional_callout(names, conclusion.questions)] if conclusion.is_provisional else []
    return [*provisional, *callouts, raw_callout(conclusion)]

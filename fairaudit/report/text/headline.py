"""Where the verdict on an audit is worded. It reads the `Conclusion`, and decides nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import counted
from fairaudit.engine.conclusion import Caveat, Conclusion, explained_by
from fairaudit.methods.findings.results import Result
from fairaudit.methods.findings.search import MOST_TOLD
from fairaudit.methods.gap.results import MOST_COVERED, Verdict
from fairaudit.report.blocks import Callout, Tone, about_all, sentence
from fairaudit.report.parts.funnel import funnel_callout
from fairaudit.report.parts.trend import latest_period, trend_callout
from fairaudit.report.text.caveats import NOT_SHOWN
from fairaudit.report.text.claims import likely
from fairaudit.report.text.findings import (
    exact_sentence,
    harm_callout,
    in_short,
    lost,
    unestablished_callout,
    who,
    whom,
)
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import gap_size, percent
from fairaudit.report.text.questions import provisional_callout
from fairaudit.report.text.words import capitalised, listed

NOT_FOUND = "What was not found"
_MOST_LINES = 3  # of one kind in a box


def _explains(names: Names, finding: Result, wider: Result) -> str:
    gap = wider.gap
    if finding.stage != wider.stage and gap.measure.is_rate and finding.everywhere() == finding.comparison:
        fewer = f"{lost(names, gap, wider.stage)} of them {names.happened().phrase}"
        told = f"In the end, about {fewer} than at the rate of comparable {whom(names, wider)}."
        return sentence(told if gap.missing >= 0.5 else "It does not show in the final outcome.", gap.about)
    return sentence(f"Over all, the gap of {who(names, wider)} is {likely(gap)}.", gap.about)


def _findings(names: Names, conclusion: Conclusion) -> list[Callout]:
    found, tone, callouts = conclusion.findings, Tone(conclusion.standing), []
    wider = explained_by(conclusion.search)
    for finding in found[:MOST_TOLD]:
        is_main = conclusion.main is not None and finding.comparison == conclusion.main.comparison
        about = (
            conclusion.detail.overview.equation
            if conclusion.detail and is_main and not finding.gap.measure.is_rate
            else None
        )
        callout = harm_callout(names, finding, tone, about)
        more = [_explains(names, finding, wider[finding])] if finding in wider else []
        callouts.append(replace(callout, lines=[*callout.lines, *more]))
    if smaller := len(found[MOST_TOLD:]):
        callouts.append(
            Callout(tone, f"And {counted(smaller, 'smaller finding')}", ["See the table of findings."], NOBODY)
        )
    return callouts


def _main(names: Names, conclusion: Conclusion) -> list[Callout]:
    """The audit's one comparison, unless a finding has told of it."""
    main, detail, found = conclusion.main, conclusion.detail, conclusion.findings
    if main is None or detail is None or main.is_harm or main in explained_by(conclusion.search).values():
        return []
    if any(one.comparison == main.reversed() or one.pair.ways > 1 for one in found):
        return []
    tone = Tone.NOTE if found else Tone(conclusion.standing)
    callout = unestablished_callout(names, main, conclusion.search.detectable(main), tone, detail.overview.equation)
    return [replace(callout, title=f"Over the whole table: {callout.title}") if found else callout]


def _some(lines: Sequence[str], noun: str) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"And {rest:,} more {noun}."] if rest > 0 else list(lines)


def _may_be_chance(names: Names, conclusion: Conclusion) -> list[Callout]:
    main = conclusion.main
    unsure = [
        one
        for one in conclusion.may_be_chance
        if main is None or main.comparison not in (one.comparison, one.reversed())
    ]
    lines = _some([sentence(f"{in_short(names, one)}.", one.gap.about) for one in unsure], "in the appendix")
    return (
        [Callout(Tone.CAUTION, "Gaps that may be chance" if lines[1:] else "A gap that may be chance", lines, NOBODY)]
        if lines
        else []
    )


def _asides(names: Names, conclusion: Conclusion) -> Iterator[Callout]:
    """What the stages, the periods and the categories add to the one comparison."""
    if (detail := conclusion.detail) is None or conclusion.main is None:
        return
    if Caveat.STAGE_IN_DOUBT in conclusion.caveats and detail.funnel is not None:
        yield replace(staged := funnel_callout(detail.study, detail.funnel), lines=staged.lines[:1])
    if Caveat.PERIODS_DIFFER in conclusion.caveats and (trend := detail.trend) is not None:
        callout = trend_callout(detail.study, trend)
        if (trend.worse and not trend.change.periods) or not trend.change.is_significant:
            title = (
                f"In {listed(one.name for one in trend.worse[:_MOST_LINES])}, {who(names, conclusion.main)} were behind"
            )
            yield Callout(
                Tone.CAUTION, title, ["That is no finding of this audit."], about_all(one.gap for one in trend.worse)
            )
        else:
            yield replace(callout, lines=latest_period(trend), tone=Tone.CAUTION)
    if unshown := [
        NOT_SHOWN[caveat](Names(detail.study), detail) for caveat in conclusion.caveats if caveat in NOT_SHOWN
    ]:
        yield Callout(Tone.CAUTION, "What could not be shown", unshown, head_count(conclusion.main.gap.size))


def _without_doubt(names: Names, result: Result) -> str:
    gap = result.gap
    if gap.obstacle:
        return f"Whether {who(names, result)} fared worse cannot be tested."
    if result.is_harm:
        return sentence(f"{in_short(names, result)}.", gap.about)
    if gap.verdict == Verdict.MAY_BE_CHANCE or not gap.low <= 0 <= gap.high:
        return sentence(f"{in_short(names, result)}. That may be chance.", gap.about)
    return sentence(f"No gap is established for {who(names, result)}: the difference is {likely(gap)}.", gap.about)


def _still_open(names: Names, conclusion: Conclusion) -> list[Callout]:
    """What would follow, if some of the context is no fair reason."""
    called = list(map(names.column, conclusion.in_doubt))
    what = listed(called if len(called) <= 5 else [*called[:4], f"{len(called) - 4} more columns"])
    fair, it = ("is a fair reason", "it is") if len(called) == 1 else ("are fair reasons", "they are")
    lines = _some([_without_doubt(names, one) for one in conclusion.without_doubts], "changes")
    title = f"Still open: whether {what} {fair}"
    return [Callout(Tone.CAUTION, title, [f"If {it} ignored, the result is this:", *lines], NOBODY)] if lines else []


def _unshown(names: Names, conclusion: Conclusion, trait: str) -> list[str]:
    """A plain word on a trait that has no finding, and is not cleared."""
    search, column = conclusion.search, names.column(trait)
    results = [one for one in search.whole_table if one.trait == trait]
    reach = [search.detectable(one) for one in results if not (one.gap.obstacle or one.gap.scant)]
    if reach:
        widest = results[0].pair.study.outcome.widest_gap
        least, most = (
            gap_size(results[0].gap.measure, min(size, widest), size / 4) for size in (min(reach), max(reach))
        )
        missed = (
            f"about {least} could be missed, and of up to {most} in a small category"
            if max(reach) > 2 * min(reach)
            else f"up to about {most} could be missed"
        )
        told = f"No gap by {column} was established, but one of {missed}."
    elif all(one.gap.obstacle for one in results):
        told = f"{capitalised(column)} cannot be tested: there are no comparable people."
    else:
        told = f"By {column} there are too few people to establish a gap."
    lines = [told, *(line for one in results if one.pair.is_age for line in exact_sentence(one))]
    if (alone := min(results, key=lambda one: one.gap.covered)).gap.covered < MOST_COVERED:
        share = f"{percent(1 - alone.gap.covered, 0)} of {who(names, alone)}"
        lines.append(sentence(f"{share} have hardly anyone to be compared with, and are not cleared.", alone.gap.about))
    return lines


def _not_found(names: Names, conclusion: Conclusion) -> list[str]:
    """Of the traits and the categories that nothing above has told of."""
    search, main = conclusion.search, conclusion.main
    told = {name for one in conclusion.findings for name in (one.trait, *one.conditions)}
    told |= {one.trait for one in search.whole_table if main and one.pair.study is main.pair.study}
    cleared = [names.column(trait) for trait in conclusion.cleared if trait not in told]
    lines = [f"Over all, a large gap by {listed(cleared, 'or')} is ruled out."] if cleared else []
    for trait in dict.fromkeys(one.trait for one in search.whole_table):
        lines += _unshown(names, conclusion, trait) if trait not in (*told, *conclusion.cleared) else []
    ahead = [one for one in search.whole_table if one.gap.verdict == Verdict.REFERENCE_WORSE and not one.pair.is_mutual]
    lines += [sentence(f"{in_short(names, one)}.", one.gap.about) for one in ahead[:1] if one.trait not in told]
    for trait, reason in dict.fromkeys((one.trait, one.reason) for one in conclusion.untested):
        left = [one.category for one in conclusion.untested if (one.trait, one.reason) == (trait, reason)]
        what = (
            names.column(trait)
            if left == [None]
            else f"{counted(len(left), 'category', 'categories')} of {names.column(trait)}"
        )
        lines.append(f"Not tested: {what} ({worded(reason).removesuffix('.')}).")
    return lines


def headline(names: Names, conclusion: Conclusion) -> list[Callout]:
    """Each finding in turn; what may be chance; what turns on an open question; and last what was not found."""
    provisional = [provisional_callout(names, conclusion.questions)] if conclusion.is_provisional else []
    first, lines = [*_findings(names, conclusion), *_main(names, conclusion)], _not_found(names, conclusion)
    rest = [*_may_be_chance(names, conclusion), *_asides(names, conclusion), *_still_open(names, conclusion)]
    if first:
        return [*provisional, *first, *rest, *([Callout(Tone.NOTE, NOT_FOUND, lines, NOBODY)] if lines else [])]
    is_cleared = not conclusion.untested and all(
        one.trait in conclusion.cleared for one in conclusion.search.whole_table
    )
    title = "No group was shown to be treated worse" + ("" if is_cleared else ", but some gaps could be missed")
    return [*provisional, Callout(Tone(conclusion.standing), title, lines, NOBODY), *rest]

"""Where the audit of every trait is worded. It reads the `OverallConclusion`, and decides nothing."""

from collections.abc import Sequence
from dataclasses import replace

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import counted
from fairaudit.engine.overall import Conditional, OverallConclusion
from fairaudit.methods.findings.results import Finding, Tested
from fairaudit.report.blocks import Callout, Tone, sentence
from fairaudit.report.text.claims import alike_in, claim, size_of, sureness
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import figure, gap_size, gap_text, percent
from fairaudit.report.text.questions import provisional_callout
from fairaudit.report.text.words import amount_means, capitalised, listed

MOST_TOLD = 5  # findings in sentences; the table has them all
NOT_FOUND = "What was not found"


def who(names: Names, cell: Tested) -> str:
    """The people of a cell or a finding."""
    where = dict(cell.conditions) if isinstance(cell, Finding) else {}
    told = names.category(cell.trait, cell.category, where)
    return told if cell.unit is None else f"{told} in {names.unit(cell.unit)}"


def versus(names: Names, cell: Tested) -> str:
    """A comparison's name."""
    return f"{who(names, cell)} against {names.category(cell.trait, cell.reference)}"


def _claim(names: Names, cell: Tested, comparable: bool = True) -> str:
    others = "comparable " * comparable + names.category(cell.trait, cell.reference)
    period = f"in {cell.period}, " if isinstance(cell, Finding) and cell.period else ""
    estimate = cell.gap.raw if cell.exact else cell.gap.estimate
    return claim(names, period + who(names, cell), others, cell.gap.rate, estimate, cell.stage, cell.gap.error)


def _over_time(names: Names, finding: Finding) -> list[str]:
    if (time := finding.over_time) is None:
        return []
    now, then, others = (
        finding.gap if finding.period else time.latest,
        time.earlier,
        names.category(finding.trait, finding.reference),
    )
    if not (time.changed or finding.period):
        size = gap_text(now.measure, now.estimate, now.error)
        return [
            sentence(f"In {time.period}, the latest period, the gap is {size}: no change beyond chance.", now.about)
        ]
    if now.measure.is_rate:
        rate = names.happened(finding.stage).rate
        ours, theirs = (
            [percent(rate(one.rate), 0) for one in (then, now)],
            [percent(rate(one.reference_rate), 0) for one in (then, now)],
        )
        told = (
            f"Their rate went from {ours[0]} before to {ours[1]} in {time.period}, "
            f"and that of {others} from {theirs[0]} to {theirs[1]}."
        )
    else:
        before, after = (gap_text(one.measure, one.estimate, one.error) for one in (then, now))
        told = f"The gap went from {before} before to {after} in {time.period}."
    return [sentence(told, now.about + then.about)]


def exact_sentence(names: Names, cell: Tested) -> list[str]:
    """For a table so small that every way to decide it was counted."""
    if (exact := cell.exact) is None:
        return []
    chance = f"{exact.as_extreme:,} of the {figure(exact.ways)} ways" if exact.ways < 1e9 else "some ways"
    if cell.pair.is_age:
        told = (
            f"Those who lost out were {figure(exact.refused, 1)} years old on average, and the others "
            f"{figure(exact.others, 1)}. By chance alone, {chance} to choose them give as old a group"
        )
    else:
        told = f"For {versus(names, cell)}, {chance} to deal out the decisions by chance are as uneven"
    return [sentence(f"{told}: {percent(exact.p_value)}.", cell.gap.about)]


def finding_callout(names: Names, finding: Finding, tone: Tone = Tone.FINDING) -> Callout:
    """Who fared worse, by how much and how surely."""
    several = finding.over_time is not None and finding.period is None
    size = exact_sentence(names, finding) or [size_of(names, finding.gap, several), sureness(finding.p_value)]
    return Callout(tone, _claim(names, finding), [*size, *_over_time(names, finding)], finding.gap.about)


def still_open(names: Names, in_doubt: Sequence[str], claims: Sequence[str]) -> Callout:
    """What would follow, if some of the context is no fair reason."""
    called = list(map(names.column, in_doubt))
    what = listed(called if len(called) <= 5 else [*called[:4], f"{len(called) - 4} more columns"])
    fair, it = ("is a fair reason", "it is") if len(in_doubt) == 1 else ("are fair reasons", "they are")
    return Callout(
        Tone.CAUTION,
        f"Still open: whether {what} {fair}",
        [f"If {it} ignored, the result is this:", *claims],
        NOBODY,
    )


def _conditional(names: Names, found: Sequence[Conditional]) -> Callout:
    doubted = list(dict.fromkeys(name for one in found for name in one.in_doubt))
    return still_open(
        names,
        doubted,
        [sentence(f"{_claim(names, one.cell, comparable=False)}.", one.cell.gap.about) for one in found[:3]],
    )


def _none(names: Names, conclusion: OverallConclusion) -> list[str]:
    """A plain word on each trait that has no finding."""
    lines = []
    if conclusion.cleared:
        lines.append(f"Over all, no gap beyond chance by {listed(map(names.column, conclusion.cleared), 'or')}.")
    for trait in conclusion.unshown:
        cells = [cell for cell in conclusion.search.whole if cell.trait == trait and not cell.pair.is_further_cut]
        reach = [conclusion.search.detectable(cell) for cell in cells if not (cell.gap.obstacle or cell.gap.scant)]
        if reach:
            least, most = (gap_size(cells[0].gap.measure, size, size / 4) for size in (min(reach), max(reach)))
            missed = f"up to about {most} could be missed"
            if max(reach) > 2 * min(reach):
                missed = f"about {least} could be missed, and of up to {most} in a small category"
            lines.append(f"None was found by {names.column(trait)}, but a gap of {missed}.")
        elif all(cell.gap.obstacle for cell in cells):
            lines.append(f"{capitalised(names.column(trait))} cannot be tested: there are no comparable people.")
        else:
            lines.append(f"By {names.column(trait)} there are too few people to establish a gap.")
        lines += [line for cell in cells[:3] for line in exact_sentence(names, cell)]
    return lines


def findings_headline(names: Names, conclusion: OverallConclusion) -> list[Callout]:
    """Each finding in turn, what turns on an open question, and last the traits without a finding."""
    found, tone = conclusion.findings, Tone(conclusion.standing)
    callouts = [finding_callout(names, finding, tone) for finding in found[:MOST_TOLD]]
    for place, cell in conclusion.accounted_for.items():
        size = gap_size(cell.gap.measure, cell.gap.estimate, cell.gap.error)
        where = "in the final outcome" if found[place].stage else "as a whole"
        if place < MOST_TOLD:
            told = sentence(f"This also explains why {who(names, cell)} are {size} behind {where}.", cell.gap.about)
            callouts[place] = replace(callouts[place], lines=[*callouts[place].lines, told])
    if smaller := len(found[MOST_TOLD:]):
        callouts.append(
            Callout(tone, f"And {counted(smaller, 'smaller finding')}", ["See the table of findings."], NOBODY)
        )
    callouts += [_conditional(names, conclusion.conditional)] if conclusion.conditional else []
    if conclusion.is_provisional:
        callouts.insert(0, provisional_callout(names, conclusion.questions))
    lines = _none(names, conclusion)
    if found or conclusion.conditional:
        return callouts + [Callout(Tone.NOTE, NOT_FOUND, lines, NOBODY)] * bool(lines)
    title = "No group was shown to be treated worse" + (", but some gaps could be missed" * bool(conclusion.unshown))
    return [*callouts, Callout(tone, title, lines, NOBODY)]


def examined(names: Names) -> str:
    """What the audit of every trait looked at."""
    question, population = names.study.question, names.study.population
    size = int(population.counts[population.decided].sum())
    whom = f"{size:,} {'people' if population.person is None else 'records'}"
    what = amount_means(population) if question.better else f"how often they {names.happened().phrase}"
    traits, units = listed(map(names.column, question.sensitive)), question.by and names.column(question.by)
    return sentence(
        f"This audit compares {whom} on {what}. It looks at "
        f"{traits}{f', over all and in each {units}' if units else ''}. "
        + alike_in(names, ["the other traits"] * (len(question.sensitive) > 1)),
        head_count(size),
    )


def chance_sentence(alpha: float) -> str:
    """The one chance of a false finding."""
    return f"Where all are treated alike, such an audit raises a false alarm at most {100 * alpha:g}% of the time."

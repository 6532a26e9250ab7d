"""Where the audit of every trait is worded. It reads the `OverallConclusion`, and decides nothing."""

from collections.abc import Sequence

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.concern import Concern
from fairaudit.core.errors import counted
from fairaudit.engine.overall import Conditional, OverallConclusion
from fairaudit.methods.findings.results import Finding, Tested
from fairaudit.report.blocks import Callout, Tone, sentence
from fairaudit.report.text.claims import claim, rates, size_of
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import figure, gap_size, gap_text, p_value
from fairaudit.report.text.words import capitalised, listed

MOST_TOLD = 5  # findings in sentences; the table has them all


def who(names: Names, cell: Tested) -> str:
    """The people of a cell or a finding."""
    where = dict(cell.conditions) if isinstance(cell, Finding) else {}
    told = names.category(cell.trait, cell.category, where)
    return told if cell.unit is None else f"{told} in {names.unit(cell.unit)}"


def versus(names: Names, cell: Tested) -> str:
    """A comparison's name."""
    return f"{who(names, cell)} against {names.category(cell.trait, cell.reference)}"


def _claim(names: Names, cell: Tested) -> str:
    others = f"comparable {names.category(cell.trait, cell.reference)}"
    period = f"in {cell.period}, " if isinstance(cell, Finding) and cell.period else ""
    estimate = cell.gap.raw if cell.exact else cell.gap.estimate
    return claim(names, period + who(names, cell), others, cell.gap, estimate, cell.stage)


def _over_time(names: Names, finding: Finding) -> list[str]:
    if (time := finding.over_time) is None:
        return []
    now, then, others = time.latest, time.earlier, names.category(finding.trait, finding.reference)
    if not (time.changed or finding.period):
        size = gap_text(now.measure, now.estimate, now.error)
        return [
            sentence(f"In {time.period}, the latest period, the gap is {size}: no change beyond chance.", now.about)
        ]
    if now.measure.is_rate:
        rate = names.happened(finding.stage).rate
        ours, theirs = (
            rates(rate(then.rate), rate(now.rate)),
            rates(rate(then.reference_rate), rate(now.reference_rate)),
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
    return [sentence(f"{told} (p {p_value(exact.p_value)}).", cell.gap.about)]


def finding_callout(names: Names, finding: Finding, tone: Tone = Tone.FINDING) -> Callout:
    """Who fared worse, by how much and how surely."""
    size = exact_sentence(names, finding) or [size_of(names, finding.gap)]
    return Callout(tone, _claim(names, finding), [*size, *_over_time(names, finding)], finding.gap.about)


def _conditional(names: Names, found: Sequence[Conditional]) -> Callout:
    doubted = dict.fromkeys(name for one in found for name in one.in_doubt)
    what, fair = listed(map(names.column, doubted)), "is a fair reason" if len(doubted) == 1 else "are fair reasons"
    lines = [sentence(f"{_claim(names, one.cell)}.", one.cell.gap.about) for one in found[:3]]
    opening = f"If {'it is' if len(doubted) == 1 else 'they are'} not, there is more to answer for:"
    return Callout(Tone.CAUTION, f"Still open: whether {what} {fair}", [opening, *lines], NOBODY)


def provisional_callout(names: Names, questions: Sequence[Concern]) -> Callout:
    """That the table may need mending."""
    doubted = (one.column for one in questions if one.is_about_data)
    what = listed(dict.fromkeys("its rows" if column is None else names.column(column) for column in doubted))
    line = f"The table is taken as it is written, though {what} may need mending first."
    return Callout(Tone.CAUTION, "Provisional: a question about the data is open", [line], NOBODY)


def _none(names: Names, conclusion: OverallConclusion) -> list[str]:
    """A plain word on each trait that has no finding."""
    lines = []
    if conclusion.cleared:
        lines.append(f"No gap beyond chance by {listed(map(names.column, conclusion.cleared), 'or')}.")
    for trait in conclusion.unshown:
        cells = [cell for cell in conclusion.search.whole if cell.trait == trait and not cell.pair.is_further_cut]
        reach = [conclusion.search.detectable(cell) for cell in cells if not (cell.gap.obstacle or cell.gap.scant)]
        if reach:
            size = gap_size(cells[0].gap.measure, max(reach), max(reach) / 4)
            lines.append(f"None was found by {names.column(trait)}, but a gap of up to about {size} could be missed.")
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
    callouts += [_conditional(names, conclusion.conditional)] if conclusion.conditional else []
    if conclusion.is_provisional:
        callouts.insert(0, provisional_callout(names, conclusion.questions))
    lines = _none(names, conclusion)
    if found[MOST_TOLD:]:
        lines.insert(0, f"The table of findings has {counted(len(found) - MOST_TOLD, 'smaller one')}.")
    if found or conclusion.conditional:
        return callouts + [Callout(Tone.NOTE, "The rest", lines, NOBODY)] * bool(lines)
    title = "No group was shown to be treated worse" + (", but some gaps could be missed" * bool(conclusion.unshown))
    return [*callouts, Callout(tone, title, lines, NOBODY)]


def examined(names: Names) -> str:
    """What the audit of every trait looked at."""
    question, population = names.study.question, names.study.population
    size = int(population.counts[population.decided].sum())
    what = f"{names.column(question.outcome)} for {size:,} {'people' if population.person is None else 'records'}"
    units = f", over all and in each {names.column(question.by)}" if question.by else ""
    context = [names.column(name) for name in question.context or ()]
    context = [*context[:4], f"{len(context) - 4} more columns"] if len(context) > 5 else context
    context += ["the other traits"] * (len(question.sensitive) > 1)
    alike = f"Comparable means alike in {listed(context)}." if context else "Nothing else was taken into account."
    return sentence(
        f"This audit compares {what} by {listed(map(names.column, question.sensitive))}{units}. {alike}",
        head_count(size),
    )


def chance_sentence(alpha: float) -> str:
    """The one chance of a false finding."""
    return f"Had everyone been treated alike, the chance of any finding at all would be at most {100 * alpha:g}%."

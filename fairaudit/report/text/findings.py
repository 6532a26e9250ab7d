"""One result in words: first what was counted, and then what was estimated, so that neither passes for the other."""

from math import floor, log10

import numpy as np

from fairaudit.core.cell import About
from fairaudit.methods.findings.results import OverTime, Result
from fairaudit.methods.gap.baseline import FEWEST
from fairaudit.methods.gap.results import Gap, Verdict
from fairaudit.report.blocks import Callout, Tone, sentence
from fairaudit.report.text.claims import claim, direction, likely, rates, sureness
from fairaudit.report.text.gaps import obstacle_sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount, figure, gap_size, gap_text, percent
from fairaudit.report.text.words import is_pay
from fairaudit.spec.declaration import JOINER

_MOST_ALONE = 0.05  # the share of a class that may have nobody to compare with, without a word on it


def who(names: Names, result: Result) -> str:
    """The people of its class."""
    members = result.pair.members
    told = names.category(JOINER.join(members.conditions), members.bare_label, result.conditions)
    return told if result.unit is None else f"{told} in {names.unit(result.unit)}"


def whom(names: Names, result: Result) -> str:
    """Those that they are compared with."""
    return names.of(result.pair.others)


def versus(names: Names, result: Result) -> str:
    """The name of its comparison."""
    return f"{who(names, result)} against {whom(names, result)}"


def situation(names: Names, result: Result) -> str:
    """The people of both sides, for a comparison in a part of the table."""
    places = [*([names.unit(result.unit)] if result.unit else []), *filter(None, [result.period])]
    return " in ".join([names.people(result.conditions), *places])


def where_else(result: Result) -> str:
    """Its stage and its period, to follow its name."""
    stage = f", on the way to {result.stage}" if result.stage else ""
    return stage + (f", in {result.period}" if result.period else "")


def _sides(names: Names, result: Result) -> tuple[str, str]:
    """The subject and the object of a sentence on it. With no context, nobody is called comparable."""
    subject = f"in {result.period}, {who(names, result)}" if result.period else who(names, result)
    return subject, f"comparable {whom(names, result)}" if result.pair.study.context else whom(names, result)


def in_short(names: Names, result: Result) -> str:
    """Who fared how, in one sentence without its full stop."""
    gap, is_estimate = result.gap, bool(result.pair.study.context) or result.gap.measure.is_relative
    return claim(names, *_sides(names, result), gap.rate, gap.estimate, result.stage, gap.error, is_estimate)


def _is_plain_count(result: Result) -> bool:
    return result.pair.study.question.weight is None


def counted(names: Names, result: Result) -> list[str]:
    """What the table itself shows of the two sides. Amounts in mixed units have no average."""
    gap, measure = result.gap, result.gap.measure
    there = " in that group" if result.conditions else " there" if result.unit else ""
    are_records = result.pair.study.population.person is not None
    ours = f"these {gap.size:,}{' records' if are_records else ''}"
    theirs = f"{gap.reference_size:,} {'records of ' if are_records else ''}{whom(names, result)}{there}"
    if not measure.is_rate:
        one, other = (amount(measure, mean) for mean in (gap.rate, gap.reference_rate))
        average = "average" if _is_plain_count(result) else "weighted average"
        basis = " at full time" if names.study.question.per else ""
        told = f"The {average} of {ours} is {one}{basis}, against {other} for {theirs}."
        return [sentence(told, gap.about)] if measure.pooled else []
    happened = names.happened(result.stage)
    rate, other_rate = happened.rate(gap.rate), happened.rate(gap.reference_rate)
    one, other = rates(rate, other_rate)
    if not _is_plain_count(result):
        return [sentence(f"By weight, {one} of {ours} {happened.phrase}, against {other} of {theirs}.", gap.about)]
    number, other_number = round(rate * gap.size), round(other_rate * gap.reference_size)
    told = f"{number:,} of {ours} {happened.phrase} ({one}), against {other_number:,} of {theirs} ({other})."
    return [sentence(told, gap.about)]


def _span(least: str, most: str, reaches_nothing: bool) -> str:
    return f"likely up to {most}" if reaches_nothing else f"likely {least} to {most}"


def _roughly(value: float) -> float:
    """To two digits."""
    return round(value, 1 - floor(log10(value))) if value > 0 else 0.0


def lost(names: Names, gap: Gap, stage: str | None) -> str:
    """So many decisions fewer, or more of an adverse kind."""
    return f"{round(gap.missing):,} {'more' if names.happened(stage).is_adverse else 'fewer'}"


def estimated(names: Names, result: Result) -> list[str]:
    """What the class would have had at the rate of the others, and how much it lacks."""
    gap, measure, others = result.gap, result.gap.measure, _sides(names, result)[1]
    least, most = gap.missing_interval
    if not measure.is_rate:
        near, far = sorted((gap.low, gap.high), key=lambda end: -measure.sign * end)
        size, least_size, most_size = (gap_size(measure, one, gap.error) for one in (gap.estimate, near, far))
        side, span = "less" if gap.estimate < 0 else "more", _span(least_size, most_size, least <= 0)
        told = f"Person for person, they get about {size} {side} than {others}, {span}."
        if not (is_pay(names.study) and measure.pooled):
            return [told]
        periods = " over all periods" if result.over_time and result.period is None else ""
        return [told, sentence(f"Together that is about {amount(measure, _roughly(gap.missing))}{periods}.", gap.about)]
    happened = names.happened(result.stage)
    due = rates(happened.rate(gap.comparable_rate), happened.rate(gap.rate))[0]
    number = round(happened.rate(gap.rate) * gap.size) + round(gap.missing) * (-1 if happened.is_adverse else 1)
    would = "would have been" if happened.phrase.startswith("were ") else "would have"
    how_many = f"about {number:,}" if number or not happened.rate(gap.comparable_rate) > 1e-9 else "hardly any"
    told = f"{how_many} {would} ({due})" if _is_plain_count(result) else f"about {due} {would}"
    span = _span(figure(least), figure(most), round(least) < 1)
    return [f"At the rate of {others}, {told}. That is {lost(names, gap, result.stage)}, {span}."]


def _without_counterparts(gap: Gap) -> list[str]:
    told = f"{percent(1 - gap.covered, 0)} of them have hardly anyone to be compared with."
    return [f"{told} The estimate rests on the others."] if gap.covered < 1 - _MOST_ALONE else []


def _turned_round(gap: Gap) -> list[str]:
    """Else the counted figures would seem to contradict the title above them."""
    return (
        ["But the two sides are in different situations."] if gap.raw * gap.estimate <= 0 and gap.measure.pooled else []
    )


def exact_sentence(result: Result) -> list[str]:
    """For so few people that every way to decide their cases was counted."""
    gap, exact = result.gap, result.gap.test.exact
    if exact is None or exact.ways is None or exact.ways > 1e7:
        return []
    if not exact.is_of_ages:
        uneven = round(exact.p_value * exact.ways)
        told = f"Of the {exact.ways:,} ways in which chance could deal this out, {uneven:,} would be as uneven."
        return [sentence(told, gap.about)]
    study = result.pair.study
    ages = study.population.columns[result.trait].values()[study.rows]
    theirs, others = (study.design.mean(ages, side) for side in (study.outcome.worse, study.outcome.favoured))
    told = (
        f"Those who lost out were {figure(theirs, 1)} years old on average, and the others {figure(others, 1)}. "
        f"By chance alone, {round(exact.one_sided * exact.ways):,} of the {exact.ways:,} ways to choose them give as "
        f"{'old' if theirs > others else 'young'} a group: {percent(exact.one_sided)}."
    )
    return [sentence(told, (study.behind(study.outcome.worse, "age"), *gap.about))]


def when_it_was(time: OverTime) -> str:
    """The periods of a change, to follow a verb."""
    return f"from {time.periods[0]} on" if len(time.periods) > 1 else f"in {time.periods[0]}"


def _over_time(result: Result) -> list[str]:
    if (time := result.over_time) is None:
        return []
    during, otherwise = (gap_text(gap.measure, gap.estimate, gap.error) for gap in (time.during, time.otherwise))
    if not (time.changed or result.period):
        told = f"In {time.periods[0]}, the latest period, the gap is {during}: no change beyond chance."
        return [sentence(told, time.during.about)]
    other_times = "before" if time.is_to_the_end else "at other times"
    told = f"The gap is {during} {when_it_was(time)}, and {otherwise} {other_times}."
    return [sentence(told, time.during.about + time.otherwise.about)]


def harm_callout(names: Names, result: Result, tone: Tone, about: About | None = None) -> Callout:
    """Who fared worse, by how much and how surely."""
    gap = result.gap
    lines = [*counted(names, result), *_turned_round(gap), *estimated(names, result), *_without_counterparts(gap)]
    lines += [*(exact_sentence(result) or [sureness(result.p_value)]), *_over_time(result)]
    return Callout(
        tone, direction(names, *_sides(names, result), gap.estimate, result.stage), lines, about or gap.about
    )


def _why_unsure(result: Result, detectable: float) -> list[str]:
    gap = result.gap
    if gap.is_exactly_none:
        return ["They got exactly the same."]
    if gap.scant:
        few = (
            f"fewer than {FEWEST} people"
            if min(gap.size, gap.reference_size) < FEWEST
            else "too few separate people, or too few with one of the outcomes"
        )
        return [f"One side has {few}, so only a stark difference could show.", *exact_sentence(result)]
    reach = gap_size(gap.measure, np.minimum(detectable, result.pair.study.outcome.widest_gap), gap.error)
    return [f"The estimated difference is {likely(gap)}. A gap of under about {reach} could have been missed."]


def unestablished_callout(
    names: Names, result: Result, detectable: float, tone: Tone, about: About | None = None
) -> Callout:
    """A result that does not show that its class fared worse."""
    gap, (subject, others) = result.gap, _sides(names, result)
    subject = who(names, result) + (f" in {result.period}" if result.period else "")
    if gap.obstacle:
        lines = [*counted(names, result), obstacle_sentence(result.pair.study, gap.obstacle)]
        return Callout(tone, f"Whether {subject} were treated fairly cannot be tested", lines, about or gap.about)
    side = direction(names, subject, others, gap.estimate, result.stage)
    is_named = result.pair.is_named and result.is_whole
    title = {
        Verdict.REFERENCE_WORSE: side,
        Verdict.MAY_BE_CHANCE: f"{side}, but that may be chance",
        Verdict.NO_GAP: f"No gap was found between {subject} and {others}",
        Verdict.TOO_LITTLE_DATA: f"The table cannot tell whether {subject} fared worse than {others}",
    }[gap.verdict]
    is_sided = gap.verdict in (Verdict.REFERENCE_WORSE, Verdict.MAY_BE_CHANCE)
    lines = [*counted(names, result), *(_turned_round(gap) if is_sided else ())]
    if gap.verdict == Verdict.REFERENCE_WORSE:
        lines.append(f"The estimated difference is {likely(gap)}. {sureness(result.p_value)}")
    else:
        lines += _why_unsure(result, detectable)
    lines += _without_counterparts(gap)
    if not (gap.is_established or is_named or gap.scant or gap.low <= 0 <= gap.high):
        lines.append("Among all the comparisons that were made, chance alone could give one like this.")
    return Callout(tone, title, lines, about or gap.about)


def result_callout(names: Names, result: Result, detectable: float) -> Callout:
    """Any result, when it is looked at by itself."""
    if result.is_harm:
        return harm_callout(names, result, Tone.FINDING)
    is_settled = result.gap.verdict in (Verdict.NO_GAP, Verdict.REFERENCE_WORSE)
    return unestablished_callout(names, result, detectable, Tone.NOTE if is_settled else Tone.CAUTION)

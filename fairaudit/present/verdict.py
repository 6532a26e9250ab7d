"""The headline: what the raw rates and the like-for-like gap say, in plain words."""

from fairaudit.errors import counted, quoted
from fairaudit.parity.baseline import FEWEST
from fairaudit.parity.gap import Gap, Obstacle, Verdict
from fairaudit.parity.overview import Overview
from fairaudit.parity.rates import Rate
from fairaudit.present.blocks import Block, Callout, Text, Tiles, Tone
from fairaudit.present.words import context_of, names, percent, points, ratio, size_in_points, who
from fairaudit.study.prepare import Study
from fairaudit.study.screen import Leak

VERDICTS = {
    Verdict.PROTECTED_WORSE: (Tone.FINDING, "The protected class fared worse than comparable others", "fares worse"),
    Verdict.REFERENCE_WORSE: (Tone.CAUTION, "The reference class fared worse than comparable others", "fares better"),
    Verdict.NO_GAP: (Tone.CLEAR, "No gap beyond chance between comparable people", "no gap shown"),
    Verdict.TOO_LITTLE_DATA: (
        Tone.CAUTION,
        "Too little data to tell whether like was treated alike",
        "too little data",
    ),
    Verdict.CANNOT_BE_TESTED: (Tone.CAUTION, "Whether like was treated alike cannot be tested", "cannot be tested"),
}


def interval(gap: Gap) -> str:
    return f"95% interval {points(gap.low)} to {points(gap.high)}"


def obstacle_sentence(study: Study, obstacle: Obstacle | None) -> str:
    what = Leak.CLASS if obstacle == Obstacle.NO_COUNTERPARTS else Leak.OUTCOME
    culprit = names(name for name, leak in study.leaks.items() if leak == what)
    if obstacle == Obstacle.NO_COUNTERPARTS:
        return (
            f"{culprit or 'The context'} gives away who is in the protected class, so almost nobody has a counterpart "
            f"to be compared with. This is no clean bill. Take {'it' if culprit else 'stand-ins'} out of the context."
        )
    return (
        f"{culprit or f'The context ({context_of(study)})'} fixes the outcome, as a test with a pass mark does, so "
        "people who are alike in it are bound to be treated alike. This is no clean bill: the test or score itself is "
        "what to question. Take it out of the context to see its effect."
    )


def _like_for_like(study: Study, overview: Overview) -> list[str]:
    gap, population = overview.gap, study.population
    if gap.obstacle:
        return [obstacle_sentence(study, gap.obstacle)]
    alike = (
        f"Among people alike in {context_of(study)}," if study.context else "With no context, everyone counts as alike:"
    )
    lines = [
        f"{alike} those with {who(population.protected_class)} had a favourable outcome "
        f"{size_in_points(gap.estimate)} {'less' if gap.estimate < 0 else 'more'} often ({interval(gap)})."
    ]
    if min(gap.size, gap.reference_size) < FEWEST:
        lines.append(f"A class has fewer than {FEWEST} people, so that interval cannot be relied on.")
    elif gap.verdict in (Verdict.NO_GAP, Verdict.TOO_LITTLE_DATA):
        lines.append(
            f"This table could reliably have shown a gap of about {size_in_points(min(gap.detectable, 1))}. "
            "A smaller one, or one confined to a group, could be missed."
        )
    if overview.reversed:
        lines.append(
            "The raw and like-for-like gaps differ in sign: the classes are spread differently over situations that "
            "are themselves treated differently (Simpson's paradox)."
        )
    if study.context and gap.raw < min(gap.low, 0) and overview.raw.p_value < 0.05:
        amount = "Part of the raw gap" if gap.verdict == Verdict.PROTECTED_WORSE else "The raw gap"
        by = context_of(study) if len(study.context) <= 3 else "this context"
        lines.append(f"{amount} is explained by {by}, which must itself be justified.")
    return lines


def _few(rate: Rate, frame: str) -> str:
    return frame.format(f"only {counted(rate.favoured.total, 'person', 'people')}") if rate.too_small else ""


def _raw(study: Study, overview: Overview) -> Callout:
    gap, population = overview.gap, study.population
    lines = [
        f"{percent(gap.rate)} of people with {who(population.protected_class)} had a favourable outcome, against "
        f"{percent(gap.reference_rate)} of those with {who(population.reference_class)}: a raw gap of "
        f"{points(gap.raw)} points{'' if overview.raw.p_value < 0.05 else ', which chance alone could give'}."
    ]
    failing = [rate for rate in overview.rates if rate.against_benchmark and rate.against_benchmark.below_four_fifths]
    for column in dict.fromkeys(rate.column for rate in failing):
        rates = sorted((rate for rate in failing if rate.column == column), key=lambda rate: -rate.favoured.total)
        parts = [
            f"“{rate.label}” ({ratio(rate.against_benchmark.ratio)}{_few(rate, ', {}')})"
            for rate in rates[:5]
            if rate.against_benchmark
        ]
        more = f" and {len(rates) - 5:,} more" if len(rates) > 5 else ""
        best = next(rate for rate in overview.rates if (rate.column, rate.label) == (column, rates[0].benchmark))
        few = _few(best, " ({})")
        lines.append(
            f"Under four fifths of the rate of “{best.label}”{few}, the most favoured: {', '.join(parts)}{more}."
        )
    comparisons = [overview.raw, *(rate.against_benchmark for rate in failing)]
    if chances := [one.p_value for one in comparisons if one and one.below_four_fifths]:
        if min(chances) < 0.05:
            return Callout(Tone.FINDING, "The raw rates fail the four-fifths rule", lines)
        return Callout(
            Tone.CAUTION, "The raw rates fail the four-fifths rule, on too few people to rule out chance", lines
        )
    if overview.raw.p_value < 0.05:
        return Callout(Tone.CAUTION, "The raw rates pass the four-fifths rule, but differ by more than chance", lines)
    return Callout(Tone.CLEAR, "The raw rates pass the four-fifths rule", lines)


def _coverage(study: Study, overview: Overview) -> list[str]:
    gap, lines = overview.gap, []
    if not gap.obstacle and min(gap.covered, gap.reference_covered) < 0.9:
        lines.append(
            f"The like-for-like figure is in effect about those who have counterparts in the other class: "
            f"{gap.covered:.0%} of the protected and {gap.reference_covered:.0%} of the reference."
        )
    if strong := [stand_in.name for stand_in in overview.stand_ins if stand_in.strong]:
        verb = "stands" if len(strong) == 1 else "stand"
        lines.append(
            f"{names(strong)} largely {verb} in for {quoted(study.question.sensitive)}, and can hide a real gap."
        )
    return lines


def headline(study: Study, overview: Overview) -> list[Callout]:
    tone, title, _ = VERDICTS[overview.gap.verdict]
    raw = _raw(study, overview)
    lines = _like_for_like(study, overview) + _coverage(study, overview)
    worse = [label for label, gap in overview.category_gaps.items() if gap.verdict == Verdict.PROTECTED_WORSE]
    if worse and overview.gap.verdict != Verdict.PROTECTED_WORSE:
        lines.append(f"Taken on its own, {names(worse)} does fare worse. The class as a whole hides this.")
    if tone == Tone.CLEAR and (raw.tone != Tone.CLEAR or worse):
        tone = Tone.NOTE  # a raw gap that the context explains is no acquittal
    return [Callout(tone, title, lines), raw]


def verdict_blocks(study: Study, overview: Overview) -> list[Block]:
    gap = overview.gap
    tiles = [
        ("Protected class favoured", percent(gap.rate), f"of {gap.size:,} people"),
        ("Reference class favoured", percent(gap.reference_rate), f"of {gap.reference_size:,} people"),
        ("Raw gap", f"{points(gap.raw)} points", "protected minus reference"),
        (
            "Like-for-like gap",
            *(("–", "cannot be tested") if gap.obstacle else (f"{points(gap.estimate)} points", interval(gap))),
        ),
    ]
    caveat = "None of this proves or rules out intent, and something that the table does not record may explain it."
    return [*headline(study, overview), Tiles(tiles), Text(caveat, small=True)]

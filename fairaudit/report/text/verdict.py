"""The headline: the strongest thing that was found, in plain words."""

from dataclasses import replace
from functools import partial

from fairaudit.core.errors import counted, quoted
from fairaudit.methods.gap.baseline import FEWEST
from fairaudit.methods.gap.estimate import Gap, Obstacle, Verdict
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.methods.overview import Overview
from fairaudit.methods.process.further import Further
from fairaudit.report.blocks import Block, Callout, Text, Tiles, Tone
from fairaudit.report.parts.amounts import amounts_callout
from fairaudit.report.parts.funnel import funnel_callout
from fairaudit.report.parts.trend import trend_alarm
from fairaudit.report.text.raw_rates import raw_callout
from fairaudit.report.text.words import (
    amount,
    capitalised,
    context_of,
    fared,
    gap_figure,
    gap_size,
    gap_text,
    group_name,
    interval,
    listed,
    names,
    p_value,
    people,
    percent,
    size_in_points,
    who,
)
from fairaudit.spec.settings import Comparison
from fairaudit.study.prepare import Study
from fairaudit.study.screen import Leak

VERDICTS = {
    Verdict.PROTECTED_WORSE: (Tone.FINDING, "The protected class fared worse than comparable others"),
    Verdict.REFERENCE_WORSE: (Tone.CAUTION, "The reference class fared worse than comparable others"),
    Verdict.NO_GAP: (Tone.CLEAR, "No gap beyond chance between comparable people"),
    Verdict.TOO_LITTLE_DATA: (Tone.CAUTION, "Too little data to tell whether like was treated alike"),
    Verdict.CANNOT_BE_TESTED: (Tone.CAUTION, "Whether like was treated alike cannot be tested"),
}


def _estimate(gap: Gap) -> str:
    return gap_text(gap.measure, gap.estimate, gap.error)


def obstacle_sentence(study: Study, obstacle: Obstacle | None) -> str:
    what = Leak.CLASS if obstacle == Obstacle.NO_COUNTERPARTS else Leak.OUTCOME
    culprit = names(name for name, leak in study.leaks.items() if leak == what)
    if obstacle == Obstacle.NO_COUNTERPARTS:
        return (
            f"{culprit or 'The context'} gives away who is in the protected class, so almost nobody has a counterpart "
            f"to be compared with. This is no clean bill. Take {'it' if culprit else 'stand-ins'} out of the context."
        )
    if not study.outcome.measure.is_rate:
        return (
            f"{culprit or f'The context ({context_of(study)})'} fixes the amount, so people who are alike in it are "
            "bound to get the same. This is no clean bill: take what fixes it out of the context to see its effect."
        )
    return (
        f"{culprit or f'The context ({context_of(study)})'} fixes the outcome, as a test with a pass mark does, so "
        "people who are alike in it are bound to be treated alike. This is no clean bill: the test or score itself is "
        "what to question. Take it out of the context to see its effect."
    )


def comparable(study: Study, findings: FlaggedGroups) -> str:
    """Whom a group was compared with."""
    if findings.compare == Comparison.LIKE_FOR_LIKE:
        return f"comparable people with {who(study.population.reference_class)}"
    return "everybody else" if findings.compare == Comparison.EVERYONE else "comparable people of all other categories"


def group_sentence(study: Study, group: Group, findings: FlaggedGroups) -> str:
    if group.withheld:
        return f"{group_name(group.conditions)} fared worse than {comparable(study, findings)} (figures withheld)."
    if not group.measure.is_rate:
        return f"{group_name(group.conditions)} {fared(study, group.gap)} {comparable(study, findings)}."
    return (
        f"{group_name(group.conditions)} had a favourable outcome {percent(group.rate)} of the time, against "
        f"{percent(group.comparable_rate)} for {comparable(study, findings)}."
    )


def _gap_sentence(study: Study, gap: Gap, opening: str, whom: str) -> str:
    if gap.withheld:
        return (
            f"{opening} {whom} fared worse than those with {who(study.population.reference_class)} (figures withheld)."
        )
    if not gap.measure.is_rate:
        others = who(study.population.reference_class)
        return f"{opening} {whom} {fared(study, gap.estimate, gap.error)} those with {others} ({interval(gap)})."
    size = size_in_points(gap.estimate, gap.error)
    often = f"{size} {'less' if gap.estimate < 0 else 'more'} often than"
    return (
        f"{opening} {whom} had a favourable outcome {often if float(size.split()[0]) else 'about as often as'} "
        f"those with {who(study.population.reference_class)} ({interval(gap)})."
    )


def _in_short(study: Study) -> str:
    """The question above the headline lists a long context."""
    return context_of(study) if len(study.context) <= 4 else f"the {len(study.context)} context variables"


def _the_class(study: Study, overview: Overview, opening: str = "") -> list[str]:
    gap = overview.gap
    if gap.obstacle:
        return [obstacle_sentence(study, gap.obstacle)]
    alike = (
        f"among people alike in {_in_short(study)}," if study.context else "with no context, everyone counts as alike:"
    )
    opening = f"{opening} {alike}" if opening else capitalised(alike)
    sentence = _gap_sentence(study, gap, opening, f"those with {who(study.population.protected_class)}")
    if gap.verdict == Verdict.PROTECTED_WORSE and gap.measure.is_rate:
        sentence += (
            f" That is a shortfall of about {round(gap.shortfall):,} from their fair share of the favourable outcomes."
        )
    if not (gap.measure.is_rate or gap.scant) and max(abs(gap.estimate), gap.error) < gap.measure.error(0, 1e-4):
        return [f"{opening} both classes got exactly the same."]
    if gap.scant:
        few = min(gap.size, gap.reference_size) < FEWEST
        why = f"fewer than {FEWEST} people" if few else "too few people with one of the outcomes"
        why += "" if few or study.design.clusters is None else ", or too few clusters"
        why = why if few or gap.measure.is_rate else "too few clusters"
        return [sentence, f"A class has {why}, so that interval cannot be relied on."]
    if gap.verdict in (Verdict.NO_GAP, Verdict.TOO_LITTLE_DATA):
        reach = gap_size(gap.measure, min(gap.detectable, study.outcome.widest_gap), gap.error)
        return [
            sentence,
            f"This table could reliably have shown a gap of about {reach}. A smaller one could be missed.",
        ]
    return [sentence]


def _worse_categories(overview: Overview) -> dict[str, Gap]:
    """The strongest first, and not the whole class under another name."""
    gaps = sorted(overview.category_gaps.items(), key=lambda named: named[1].p_value)
    return {
        label: gap for label, gap in gaps if gap.verdict == Verdict.PROTECTED_WORSE and gap.size < overview.gap.size
    }


def _categories(study: Study, overview: Overview) -> list[str]:
    worse = list(_worse_categories(overview).items())
    lines = [_gap_sentence(study, gap, "Like for like,", f"those in “{label}”") for label, gap in worse[:1]]
    if others := [label for label, _ in worse[1:]]:
        lines[0] += f" {names(others) if len(others) <= 4 else quoted(others)} fared worse too."
    return lines


def _groups(study: Study, findings: FlaggedGroups | None, overview: Overview) -> list[str]:
    """Those that are narrower than what the headline has named already."""
    named = {overview.gap.size} if overview.gap.verdict == Verdict.PROTECTED_WORSE else set()
    named |= {gap.size for gap in _worse_categories(overview).values()}
    groups = [g for g in findings or () if not (g.size in named and g.in_context.all())]
    if findings is None or not groups:
        return []
    more = f" The Groups section has {counted(len(groups) - 1, 'other')}." if len(groups) > 1 else ""
    return [group_sentence(study, groups[0], findings) + more]


def _differ(overview: Overview) -> bool:
    return overview.joint.df > 1 and overview.joint.p_value < 0.05


def _joint(study: Study, overview: Overview) -> list[str]:
    whose, p = names(study.question.sensitive), p_value(overview.joint.p_value)
    return (
        [f"Taken together, the categories of {whose} differ by more than chance, like for like (p {p})."]
        if _differ(overview) and not _worse_categories(overview)
        else []
    )


def _isolated(study: Study, findings: FlaggedGroups | None) -> list[str]:
    if findings is None or not findings.isolated:
        return []
    if (one := findings.isolated[0]).withheld:
        return ["A few people fared badly in a situation that almost nobody in the reference class shares."]
    measure = study.outcome.measure
    got = (
        f"had a favourable outcome only {percent(one.rate)} of the time"
        if measure.is_rate
        else f"got {amount(measure, one.rate)} on average, which is worse than most"
    )
    return [
        f"{group_name(one.conditions)} {got}, and almost nobody in the reference class shares their situation. "
        "They are neither flagged nor cleared."
    ]


def _hidden(findings: FlaggedGroups | None) -> list[Group]:
    """Of the groups that show only without the variables in doubt, those that are not the whole class."""
    groups = findings.hidden if findings is not None else ()
    return [g for g in groups if not (g.in_context.all() and g.contrast and len(g.contrast.rows) == len(g.in_context))]


def _doubts(study: Study, overview: Overview, findings: FlaggedGroups | None) -> list[str]:
    lines = []
    if in_doubt := overview.in_doubt:
        gap, it = overview.without_doubts, "it" if len(in_doubt) == 1 else "them"
        figure = "cannot be tested" if gap.obstacle else f"is {_estimate(gap)} ({interval(gap)})"
        state = "has yet to be settled" if set(in_doubt) - set(study.question.doubtful) else "is doubted"
        whether = f"Whether {names(in_doubt)} {'is a fair reason' if it == 'it' else 'are fair reasons'} {state}."
        lines.append(f"{whether} Without {it}, the gap {figure}.")
        if findings is not None and (hidden := _hidden(findings)):
            lines.append(f"Also without {it}: {group_sentence(study, hidden[0], findings)}")
    return lines


def _raw_gap_explained(study: Study, overview: Overview) -> list[str]:
    gap, population = overview.gap, study.population
    if gap.obstacle or gap.scant or not study.context or overview.raw.p_value >= 0.05:
        return []
    if overview.reversed:
        sentence = "The raw gap points the other way (Simpson's paradox)"
        if (mix := overview.mix) is None or (mix.protected - mix.reference) * gap.raw >= 0:
            return [f"{sentence}: the classes are spread differently over situations that are treated differently."]
        shares = (population.protected_class, mix.protected), (population.reference_class, mix.reference)
        (more, high), (less, low) = sorted(shares, key=lambda share: -share[1])
        return [
            f"{sentence}: {high:.0%} of those with {who(more)}, against {low:.0%} of those with {who(less)}, are in "
            f"{mix.column} {quoted(mix.labels)}. There {mix.rate:.0%} of all people had a favourable outcome, and "
            f"elsewhere {mix.rate_elsewhere:.0%}."
        ]
    raw, *ends = (gap.measure.sign * figure for figure in (gap.raw, gap.low, gap.high))
    if raw >= 0 or min(ends) <= raw / 2 or gap.verdict == Verdict.TOO_LITTLE_DATA or overview.in_doubt:
        return []
    return [f"Most of the raw gap is explained by {_in_short(study)}, which must in turn be justified."]


def _caveats(overview: Overview) -> list[str]:
    gap, lines = overview.gap, []
    if not gap.obstacle and min(gap.covered, gap.reference_covered) < 0.9:
        lines.append(
            f"The like-for-like figure is in effect about those who have counterparts in the other class: "
            f"{gap.covered:.0%} of the protected and {gap.reference_covered:.0%} of the reference."
        )
    if overview.regression_disagrees:
        other = overview.regression
        low, high = (gap_figure(gap.measure, end, gap.error) for end in (other.low, other.high))
        lines.append(
            f"A conventional regression disagrees: it gives {gap_text(gap.measure, other.estimate, gap.error)} "
            f"({low} to {high})"
            f"{', but it cannot tell rare values apart' if other.fewest > 1 else ''}."
        )
    return lines


def _stand_ins(study: Study, overview: Overview) -> list[str]:
    strong = [stand_in.name for stand_in in overview.stand_ins if stand_in.strong]
    if not strong or overview.gap.obstacle:
        return []
    verb = "stands" if len(strong) == 1 else "stand"
    return [f"{names(strong)} largely {verb} in for {quoted(study.question.sensitive)}, and can hide a real gap."]


def _conditional(overview: Overview, findings: FlaggedGroups | None) -> str:
    """The title of a verdict that rests on the variables in doubt."""
    in_doubt, other = overview.in_doubt, overview.without_doubts
    what = (
        quoted(in_doubt)
        if len(in_doubt) == 1
        else names(in_doubt)
        if len(in_doubt) <= 3
        else f"{len(in_doubt)} variables in doubt"
    )
    one, figure = (
        len(in_doubt) == 1,
        "no test is possible" if other.obstacle else _estimate(other),
    )
    if other.verdict != Verdict.PROTECTED_WORSE and (hidden := _hidden(findings)):
        figure = f"{counted(len(hidden), 'group')} fared worse"
    without = f"without {'it' if one else 'them'}, {figure}"
    if overview.gap.verdict == Verdict.TOO_LITTLE_DATA:
        return f"With {what} in the context there is too little data to tell; {without}"
    verdict = "No gap" if overview.gap.verdict == Verdict.NO_GAP else VERDICTS[overview.gap.verdict][1]
    return f"{verdict} if {what} {'is a fair reason' if one else 'are fair reasons'}; {without}"


def _lead(study: Study, overview: Overview, findings: FlaggedGroups | None) -> tuple[Tone, str, list[str]]:
    """The tone and the title, and the sentences that bear them out."""
    gap, worse = overview.gap, _worse_categories(overview)
    tone, title = VERDICTS[gap.verdict]
    categories, groups = _categories(study, overview), _groups(study, findings, overview)
    if gap.verdict == Verdict.PROTECTED_WORSE:
        if overview.in_doubt and overview.without_doubts.verdict != Verdict.PROTECTED_WORSE:
            title = _conditional(overview, findings)
        return tone, title, [*_the_class(study, overview), *categories, *groups]
    overall = _the_class(study, overview, "For the class as a whole,")
    if findings and (not worse or (groups and findings[0].p_value < next(iter(worse.values())).p_value)):
        title = f"{counted(len(findings), 'group')} fared worse than comparable others"
        return Tone.FINDING, title, [*groups, *categories, *overall]
    if worse:
        return Tone.FINDING, f"{quoted(worse, 3)} fared worse than comparable others", [*categories, *groups, *overall]
    if gap.verdict != Verdict.REFERENCE_WORSE and _differ(overview):
        return Tone.CAUTION, f"The categories of {names(study.question.sensitive)} were not treated alike", overall
    stands = gap.verdict == overview.without_doubts.verdict == Verdict.REFERENCE_WORSE and not _hidden(findings)
    if overview.in_doubt and not gap.obstacle and not stands:
        return Tone.CAUTION, _conditional(overview, findings), _the_class(study, overview)
    if not gap.obstacle and gap.verdict != Verdict.REFERENCE_WORSE and _isolated(study, findings):
        return Tone.CAUTION, "Some people fared badly, and have nobody to be compared with", overall
    return tone, title, _the_class(study, overview)


def _lower(title: str) -> str:
    return title[0].lower() + title[1:]


def _with_further(study: Study, whole: Callout, further: Further) -> Callout:
    """A stage at fault leads. A stage or a period that is not clear keeps the whole from being called so."""
    others = []
    if further.funnel is not None:
        staged = funnel_callout(study, further.funnel)
        if staged.tone == Tone.FINDING:
            overall = f"From first to last: {_lower(whole.title)}. {whole.lines[0]}"
            whole = replace(staged, lines=[*staged.lines, overall, *whole.lines[1:]])
        else:
            others.append(replace(staged, lines=staged.lines[: staged.tone != Tone.CLEAR]))
    if further.trend is not None and (timed := trend_alarm(further.trend)):
        others += [timed] if timed.lines or whole.tone != Tone.FINDING else []
    lines = [*whole.lines, *(" ".join([f"{one.title}.", *one.lines]) for one in others)]
    grave = [one.title for one in others if one.tone == Tone.CAUTION]
    if grave and whole.tone in (Tone.CLEAR, Tone.NOTE):
        return Callout(Tone.CAUTION, f"No gap over all, but {_lower(grave[0])}", lines)
    return replace(whole, lines=lines)


def headline(
    study: Study, overview: Overview, findings: FlaggedGroups | None = None, further: Further | None = None
) -> list[Callout]:
    """`findings` are those like for like."""
    tone, title, lines = _lead(study, overview, findings)
    others = [*_joint(study, overview), *_isolated(study, findings)]
    lines = (
        [*lines, *others]
        if tone == Tone.FINDING or (overview.in_doubt and not _differ(overview))
        else [*others, *lines]
    )
    lines += [
        *_doubts(study, overview, findings),
        *_raw_gap_explained(study, overview),
        *_caveats(overview),
        *_stand_ins(study, overview),
    ]
    raw = amounts_callout(study, overview) if overview.amounts else raw_callout(study, overview)
    if tone == Tone.CLEAR and (raw.tone != Tone.CLEAR or overview.concerns or overview.regression_disagrees):
        tone = Tone.NOTE  # a raw gap that the context explains is no acquittal
    lead = _with_further(study, Callout(tone, title, lines), further or Further())
    tone, title, lines = lead.tone, lead.title, list(lead.lines)
    if doubts := overview.doubts:
        about = listed(dict.fromkeys("its rows" if one.column is None else f"“{one.column}”" for one in doubts))
        lines.insert(0, f"The table is taken as it is written, though {about} may need mending first.")
        tone, title = Tone.CAUTION, f"Provisional: {_lower(title)}"
    return [Callout(tone, title, lines), raw]


def verdict_blocks(
    study: Study, overview: Overview, findings: FlaggedGroups, further: Further | None = None
) -> list[Block]:
    gap = overview.gap
    what, spell = ("favoured", percent) if gap.measure.is_rate else ("on average", partial(amount, gap.measure))
    tiles = [
        (f"Protected class {what}", spell(gap.rate), f"of {people(gap.size)}"),
        (f"Reference class {what}", spell(gap.reference_rate), f"of {people(gap.reference_size)}"),
        ("Raw gap", gap_text(gap.measure, gap.raw, overview.raw_error), "protected against reference"),
        ("Like-for-like gap", *(("–", "cannot be tested") if gap.obstacle else (_estimate(gap), interval(gap)))),
    ]
    caveat = "None of this proves or rules out intent, and something that the table does not record may explain it."
    return [*headline(study, overview, findings, further), Tiles(tiles), Text(caveat, small=True)]

"""Where the verdict is worded. It reads the `Conclusion`, and decides nothing."""

from dataclasses import replace
from typing import cast

from fairaudit.core.cell import head_count
from fairaudit.core.errors import counted, quoted
from fairaudit.engine.conclusion import Caveat, Conclusion, Lead, Scope
from fairaudit.methods.gap.baseline import FEWEST
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.groups.results import Group
from fairaudit.methods.process.funnel import StagesVerdict
from fairaudit.methods.process.trend import Movement
from fairaudit.report.blocks import Callout, Sentence, Tone, about_all, sentence
from fairaudit.report.parts.funnel import funnel_callout
from fairaudit.report.parts.trend import latest_period, trend_callout
from fairaudit.report.text.caveats import CAVEATS, context_in_short
from fairaudit.report.text.claims import size_of
from fairaudit.report.text.findings import finding_callout
from fairaudit.report.text.gaps import VERDICT_TITLES, gap_sentence, group_sentence, obstacle_sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import gap_size, gap_text
from fairaudit.report.text.raw_rates import raw_callout
from fairaudit.report.text.words import capitalised, listed, names, who
from fairaudit.study.prepare import Study

_OF_THE_CLASS = (Lead.CLASS, Lead.CONDITIONAL)
_LEADING_CAVEATS = {Lead.CATEGORIES_DIFFER: Caveat.CATEGORIES_DIFFER, Lead.ISOLATED: Caveat.ISOLATED}


def _lower(title: str) -> str:
    return title[0].lower() + title[1:]


def _why_scant(study: Study, gap: Gap) -> str:
    if min(gap.size, gap.reference_size) < FEWEST:
        return f"fewer than {FEWEST} people"
    if not gap.measure.is_rate:
        return "too few clusters"
    return "too few people with one of the outcomes" + (
        "" if study.design.clusters is None else ", or too few clusters"
    )


def _the_class(conclusion: Conclusion) -> list[str]:
    study, gap = conclusion.evidence.study, conclusion.evidence.overview.gap
    if gap.obstacle:
        return [obstacle_sentence(study, gap.obstacle)]
    alike = (
        f"among people alike in {context_in_short(study)},"
        if study.context
        else "with no context, everyone counts as alike:"
    )
    opening = capitalised(alike) if conclusion.lead in _OF_THE_CLASS else f"For the class as a whole, {alike}"
    if gap.is_exactly_none:
        return [f"{opening} both classes got exactly the same."]
    told = gap_sentence(study, gap, opening, f"those with {who(study.population.protected_class)}")
    if gap.scant:
        return [told, f"A class has {_why_scant(study, gap)}, so that interval cannot be relied on."]
    if gap.verdict in (Verdict.NO_GAP, Verdict.TOO_LITTLE_DATA):
        reach = gap_size(gap.measure, min(gap.detectable, study.outcome.widest_gap), gap.error)
        return [told, f"This table could reliably have shown a gap of about {reach}. A smaller one could be missed."]
    if gap.verdict == Verdict.PROTECTED_WORSE:
        return [f"{told} {size_of(Names(study), gap)}"]
    return [told]


def _categories(conclusion: Conclusion) -> list[str]:
    if not (found := conclusion.of_scope(Scope.CATEGORY)):
        return []
    first, *others = found
    gap = cast(Gap, first.result)
    lines = [
        sentence(gap_sentence(conclusion.evidence.study, gap, "Like for like,", f"those in “{first.label}”"), gap.about)
    ]
    labels = [one.label for one in others]
    too = f"{names(labels) if len(labels) <= 4 else quoted(labels)} fared worse too."
    return [*lines, *([sentence(too, about_all(one.result for one in others))] if others else [])]


def _groups(conclusion: Conclusion) -> list[str]:
    if not (found := conclusion.of_scope(Scope.GROUP)):
        return []
    first = group_sentence(conclusion.evidence.study, cast(Group, found[0].result), conclusion.evidence.groups)
    more = f" The Groups section has {counted(len(found) - 1, 'other')}." if found[1:] else ""
    return [sentence(first + more, first.about)]


def _local(conclusion: Conclusion) -> list[Callout]:
    return [finding_callout(Names(conclusion.evidence.study), finding) for finding in conclusion.local[:3]]


def _conditional(conclusion: Conclusion) -> str:
    in_doubt = conclusion.in_doubt
    other = conclusion.evidence.overview.without_doubts
    hidden = conclusion.evidence.hidden_groups
    if hidden and other.verdict != Verdict.PROTECTED_WORSE:
        otherwise = f"{counted(len(hidden), 'group')} fared worse"
    else:
        otherwise = "no test is possible" if other.obstacle else gap_text(other.measure, other.estimate, other.error)
    if len(in_doubt) == 1:
        what, fair, them = quoted(in_doubt), "is a fair reason", "it"
    else:
        what = names(in_doubt) if len(in_doubt) <= 3 else f"{len(in_doubt)} variables in doubt"
        fair, them = "are fair reasons", "them"
    if conclusion.verdict == Verdict.TOO_LITTLE_DATA:
        return f"With {what} in the context there is too little data to tell; without {them}, {otherwise}"
    verdict = "No gap" if conclusion.verdict == Verdict.NO_GAP else VERDICT_TITLES[conclusion.verdict]
    return f"{verdict} if {what} {fair}; without {them}, {otherwise}"


def _title(conclusion: Conclusion) -> str:
    """From the first stage to the outcome."""
    match conclusion.lead:
        case Lead.CONDITIONAL:
            return _conditional(conclusion)
        case Lead.LOCAL:
            return _local(conclusion)[0].title
        case Lead.GROUPS:
            return f"{counted(len(conclusion.evidence.groups), 'group')} fared worse than comparable others"
        case Lead.CATEGORIES:
            labels = [one.label for one in conclusion.of_scope(Scope.CATEGORY)]
            return f"{quoted(labels, 3)} fared worse than comparable others"
        case Lead.CATEGORIES_DIFFER:
            return f"The categories of {names(conclusion.evidence.study.question.sensitive)} were not treated alike"
        case Lead.ISOLATED:
            return "Some people fared badly, and have nobody to be compared with"
    return VERDICT_TITLES[conclusion.verdict]


def _lines(conclusion: Conclusion) -> list[str]:
    """What bears out the title comes first."""
    whole, categories, groups = _the_class(conclusion), _categories(conclusion), _groups(conclusion)
    caveats = {caveat: CAVEATS[caveat](conclusion.evidence) for caveat in conclusion.caveats}
    local = [
        sentence(line, one.about or ()) if not isinstance(line, Sentence) else line
        for one in _local(conclusion)
        for line in (f"{one.title}.", *one.lines)
    ]
    if conclusion.lead == Lead.LOCAL:
        return [*local[1:], *whole, *categories, *groups, *caveats.values()]
    groups += local
    if conclusion.lead in _LEADING_CAVEATS:
        return [caveats.pop(_LEADING_CAVEATS[conclusion.lead]), *whole, *caveats.values()]
    if conclusion.lead == Lead.GROUPS:
        return [*groups, *categories, *whole, *caveats.values()]
    if conclusion.lead == Lead.CATEGORIES:
        return [*categories, *groups, *whole, *caveats.values()]
    return [*whole, *categories, *groups, *caveats.values()]


def _over_time(conclusion: Conclusion) -> Callout | None:
    """A change, or else the periods that fare worse where nothing else does."""
    trend, worse = conclusion.evidence.trend, conclusion.of_scope(Scope.PERIOD)
    if trend is not None and conclusion.movement == Movement.CHANGED:
        return replace(trend_callout(conclusion.evidence.study, trend), lines=latest_period(trend))
    if not worse or len(worse) < len(conclusion.findings):
        return None
    title = f"The protected class fared worse in {quoted((one.label for one in worse), 3)}"
    return Callout(Tone.CAUTION, title, about=about_all(one.result for one in worse))


def _lead_callout(conclusion: Conclusion) -> Callout:
    study, funnel = conclusion.evidence.study, conclusion.evidence.funnel
    title, lines, about, asides = _title(conclusion), _lines(conclusion), conclusion.evidence.overview.equation, {}
    if funnel is not None:
        staged = funnel_callout(study, funnel)
        if conclusion.stages == StagesVerdict.AT_FAULT:
            title, lines = staged.title, [*staged.lines, f"From first to last: {_lower(title)}.", *lines]
        else:
            asides[Scope.STAGE] = replace(
                staged, lines=() if conclusion.stages == StagesVerdict.CLEAR else staged.lines[:1]
            )
    if over_time := _over_time(conclusion):
        asides[Scope.PERIOD] = over_time
    for aside in asides.values():
        lines += [sentence(f"{aside.title}.", aside.about or about), *aside.lines]
    if conclusion.clouded:
        title = f"No gap over all, but {_lower(asides[conclusion.clouded].title)}"
    if conclusion.is_provisional:
        doubted = (one.column for one in conclusion.questions if one.is_about_data)
        what = listed(dict.fromkeys("its rows" if column is None else f"“{column}”" for column in doubted))
        lines.insert(0, f"The table is taken as it is written, though {what} may need mending first.")
        title = f"Provisional: {_lower(title)}"
    if conclusion.lead == Lead.LOCAL:
        title = sentence(title, conclusion.local[0].gap.about)
    if conclusion.lead == Lead.CATEGORIES:  # the title names them
        title = sentence(
            title, about + head_count(*(one.result.about[0].people for one in conclusion.of_scope(Scope.CATEGORY)[:3]))
        )
    return Callout(Tone(conclusion.standing), title, lines, about)


def headline(conclusion: Conclusion) -> list[Callout]:
    """The strongest thing that was found, and then what the raw figures say."""
    return [_lead_callout(conclusion), raw_callout(conclusion)]

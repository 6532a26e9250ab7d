"""Where the verdict is decided. `report/text/headline.py` puts it into words, and decides nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from fairaudit.core.concern import Concern
from fairaudit.methods.findings.results import Finding
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.methods.overview import Overview
from fairaudit.methods.process.funnel import Funnel, StagesVerdict
from fairaudit.methods.process.trend import Movement, Trend
from fairaudit.methods.raw.four_fifths import RawVerdict, raw_verdict
from fairaudit.study.prepare import Study

_APART = 1.5  # how many times the gap of the class a group must have, to be told beside it
_MOST_UNCOVERED = 0.1  # the share of a class that may lack counterparts without a word on it


class Standing(StrEnum):
    """How a conclusion stands."""

    FINDING = "finding"  # somebody was treated worse
    CAUTION = "caution"  # it cannot be relied on either way
    NOTE = "note"  # nothing was found, but that is no acquittal
    CLEAR = "clear"


class Lead(StrEnum):
    """What the audit shows first of all, from the first stage to the outcome."""

    CLASS = "the verdict on the class as a whole"
    CONDITIONAL = "that verdict, if the variables in doubt are fair"
    GROUPS = "groups fared worse"
    CATEGORIES = "categories fared worse"
    LOCAL = "one side fared worse in a unit, or in the latest period"
    CATEGORIES_DIFFER = "the categories differ, but none can be named"
    ISOLATED = "people without counterparts fared badly"


class Scope(StrEnum):
    """Whom a finding is about."""

    STAGE = "stage"
    CLASS = "class"
    CATEGORY = "category"
    GROUP = "group"
    PERIOD = "period"
    LOCAL = "unit or latest period"


class Caveat(StrEnum):
    """What qualifies a conclusion, in the order in which it is told."""

    CATEGORIES_DIFFER = "the categories differ, but none can be named"
    ISOLATED = "people without counterparts fared badly"
    CONTEXT_IN_DOUBT = "some of the context is in doubt"
    HIDDEN_GROUPS = "groups show without the variables in doubt"
    RAW_GAP_REVERSED = "the raw gap points the other way"
    RAW_GAP_EXPLAINED = "the context explains most of the raw gap"
    FEW_COUNTERPARTS = "many have no counterparts"
    REGRESSION_DISAGREES = "the conventional regression disagrees"
    STAND_INS = "some of the context stands in for the class"


@dataclass(frozen=True)
class Claim:
    """Some people fared worse than comparable others, beyond chance."""

    scope: Scope
    label: str
    gap: float
    p_value: float  # it allows for the other tests of its scope
    result: Gap | Group = field(compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Evidence:
    """The results from which a conclusion is drawn, and whose figures it is told with."""

    study: Study
    overview: Overview
    groups: FlaggedGroups  # like for like
    funnel: Funnel | None = None
    trend: Trend | None = None
    local: tuple[Finding, ...] = ()  # what the search of its units and of its latest period found

    @property
    def hidden_groups(self) -> list[Group]:
        """Those that show only without the variables in doubt, and are not the whole class."""
        return [
            group
            for group in self.groups.hidden
            if not (group.is_whole_category and group.contrast and len(group.contrast.rows) == len(self.study))
        ]


@dataclass(frozen=True)
class Conclusion:
    """What an audit found, as data. Two audits of the same people under the same options have equal ones."""

    standing: Standing
    lead: Lead
    verdict: Verdict  # on the class as a whole
    findings: tuple[Claim, ...]  # a stage at fault first, and then what leads
    questions: tuple[Concern, ...]  # still open
    in_doubt: tuple[str, ...]  # context variables
    caveats: tuple[Caveat, ...]
    raw: RawVerdict
    stages: StagesVerdict | None
    movement: Movement | None  # over time
    clouded: Scope | None  # a stage or a period, if only that keeps it from showing no gap
    local: tuple[Finding, ...]  # of the scope of that name, in full
    reverse: tuple[Finding, ...]  # the same, where it is the reference that fared worse
    evidence: Evidence = field(compare=False, repr=False)

    def of_scope(self, scope: Scope) -> list[Claim]:
        """The findings of one kind, strongest first."""
        return [finding for finding in self.findings if finding.scope == scope]

    @property
    def is_provisional(self) -> bool:
        """Whether a doubt about the data is open."""
        return any(question.is_about_data for question in self.questions)


def _worse(scope: Scope, gaps: Iterable[tuple[str, Gap]]) -> list[Claim]:
    worse = ((label, gap) for label, gap in gaps if gap.verdict == Verdict.PROTECTED_WORSE)
    return [Claim(scope, label, gap.estimate, gap.p_value, gap) for label, gap in worse]


def _lead_and_findings(evidence: Evidence) -> tuple[Lead | None, list[Claim]]:
    """Nobody is told of twice: a category that is the class, or a group that is a category, is left out."""
    overview, flagged = evidence.overview, evidence.groups
    whole = _worse(Scope.CLASS, [(evidence.study.population.protected_class.label, overview.gap)])
    parts = ((label, gap) for label, gap in overview.category_gaps.items() if gap.size < overview.gap.size)
    categories = sorted(_worse(Scope.CATEGORY, parts), key=lambda finding: finding.p_value)
    told = {finding.result.size for finding in (*whole, *categories)}
    narrower = (group for group in flagged if not (group.size in told and group.is_whole_category))
    groups = [Claim(Scope.GROUP, group.label, group.gap, group.p_value, group) for group in narrower]
    if whole:
        groups = [one for one in groups if one.gap / overview.gap.estimate > _APART]  # else it is the same harm
        stands = overview.without_doubts.verdict == Verdict.PROTECTED_WORSE
        return Lead.CLASS if stands else Lead.CONDITIONAL, [*whole, *categories, *groups]
    if groups and (not categories or flagged[0].p_value < categories[0].p_value):
        return Lead.GROUPS, [*groups, *categories]
    return Lead.CATEGORIES if categories else None, [*categories, *groups]


def _local(evidence: Evidence) -> tuple[Finding, ...]:
    """Without a unit that is a flagged group already, unless it is new."""
    groups = {(group.size, group.conditions.get(evidence.study.question.by or "")) for group in evidence.groups}
    return tuple(one for one in evidence.local if one.period or (one.unit and (one.gap.size, one.unit) not in groups))


def _categories_differ(overview: Overview) -> bool:
    return overview.joint.df > 1 and overview.joint.is_significant


def _lead_without_findings(evidence: Evidence) -> Lead:
    overview, gap = evidence.overview, evidence.overview.gap
    reverse = gap.verdict == Verdict.REFERENCE_WORSE
    if _categories_differ(overview) and not reverse:
        return Lead.CATEGORIES_DIFFER
    stands = reverse and overview.without_doubts.verdict == gap.verdict and not evidence.hidden_groups
    if overview.in_doubt and not gap.obstacle and not stands:
        return Lead.CONDITIONAL
    return Lead.ISOLATED if evidence.groups.isolated and not (gap.obstacle or reverse) else Lead.CLASS


def _mostly_explained(overview: Overview) -> bool:
    """Whether the whole interval is within half of an adverse raw gap."""
    gap = overview.gap
    raw, *ends = (gap.measure.sign * figure for figure in (gap.raw, gap.low, gap.high))
    return raw < 0 and min(ends) > raw / 2 and gap.verdict != Verdict.TOO_LITTLE_DATA and not overview.in_doubt


def _caveats(evidence: Evidence, findings: Sequence[Claim]) -> tuple[Caveat, ...]:
    overview, gap = evidence.overview, evidence.overview.gap
    has_raw_gap = not (gap.obstacle or gap.scant) and evidence.study.context and overview.raw.is_significant
    holds = {
        Caveat.CATEGORIES_DIFFER: _categories_differ(overview) and all(f.scope != Scope.CATEGORY for f in findings),
        Caveat.ISOLATED: evidence.groups.isolated,
        Caveat.CONTEXT_IN_DOUBT: overview.in_doubt,
        Caveat.HIDDEN_GROUPS: evidence.hidden_groups,
        Caveat.RAW_GAP_REVERSED: has_raw_gap and overview.reversed,
        Caveat.RAW_GAP_EXPLAINED: has_raw_gap and not overview.reversed and _mostly_explained(overview),
        Caveat.FEW_COUNTERPARTS: not gap.obstacle and min(gap.covered, gap.reference_covered) < 1 - _MOST_UNCOVERED,
        Caveat.REGRESSION_DISAGREES: overview.regression_disagrees,
        Caveat.STAND_INS: not gap.obstacle and any(one.strong for one in overview.stand_ins),
    }
    return tuple(caveat for caveat in Caveat if holds[caveat])


def conclude(evidence: Evidence) -> Conclusion:
    """A clean bill needs no gap, raw or like for like, at any stage or in any period, and no open question."""
    overview, funnel, trend = evidence.overview, evidence.funnel, evidence.trend
    found, findings = _lead_and_findings(evidence)
    local = tuple(one for one in _local(evidence) if not one.is_turned)
    reverse = tuple(one for one in _local(evidence) if one.is_turned)
    if local and (found is None or local[0].period):
        found = Lead.LOCAL
    claims = [Claim(Scope.LOCAL, one.unit or one.period or "", one.gap.estimate, one.p_value, one.gap) for one in local]
    findings = [*claims, *findings] if found == Lead.LOCAL else [*findings, *claims]
    lead, raw = found or _lead_without_findings(evidence), raw_verdict(overview.gap, overview.raw, overview.rates)
    stages = _worse(Scope.STAGE, ((passage.name, passage.gap) for passage in funnel or ()))
    periods = _worse(Scope.PERIOD, ((period.name, period.gap) for period in trend or ()))
    no_gap = lead == Lead.CLASS and overview.gap.verdict == Verdict.NO_GAP and not stages
    stage_unclear = funnel is not None and funnel.verdict not in (StagesVerdict.CLEAR, StagesVerdict.UNSURE)
    changed = trend is not None and trend.change.movement == Movement.CHANGED
    clouded = None if not no_gap else Scope.STAGE if stage_unclear else Scope.PERIOD if changed or periods else None
    if overview.doubts:
        standing = Standing.CAUTION
    elif findings or stages:
        standing = Standing.FINDING
    elif clouded or not no_gap:
        standing = Standing.CAUTION
    elif raw in (RawVerdict.PASSES, RawVerdict.MEANS_ALIKE) and not (
        overview.concerns or overview.regression_disagrees or reverse
    ):
        standing = Standing.CLEAR
    else:
        standing = Standing.NOTE
    return Conclusion(
        standing=standing,
        lead=lead,
        verdict=overview.gap.verdict,
        findings=(*stages, *findings, *periods),
        questions=overview.concerns,
        in_doubt=tuple(overview.in_doubt),
        caveats=_caveats(evidence, findings),
        raw=raw,
        stages=None if funnel is None else funnel.verdict,
        movement=None if trend is None else trend.change.movement,
        clouded=clouded,
        local=local,
        reverse=reverse,
        evidence=evidence,
    )

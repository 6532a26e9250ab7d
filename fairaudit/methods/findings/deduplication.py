"""Remove duplicate findings, since one harm can show in several comparisons: in its department, in the whole table and
under each trait.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.methods.findings.candidate import CandidateFinding
from fairaudit.methods.gap.results import Gap

# The shares of people in common at which two candidates count as the same, and as one within the other.
_SAME_PEOPLE_SHARE = 0.8
_NESTED_SHARE = 0.8
_FULL_SHORTFALL_SHARE = 0.9  # the share of a shortfall from which narrower findings hold all of it
_CRITICAL_Z = 1.96
_PROGRESS_LABEL = "Telling each finding once"


def _significance_sort_key(candidate: CandidateFinding) -> tuple[float, float]:
    """Return a sort key that puts the most significant candidate first, even where p-values underflow."""
    return candidate.result.gap.test.p_value, candidate.result.gap.test.z


def _findings_share_people(candidate: CandidateFinding, other: CandidateFinding) -> bool:
    """Return whether two findings overlap: they are at the same stage, share people, and `candidate` involves the
    `other`'s trait.
    """
    same = candidate.result.stage == other.result.stage and not {
        *candidate.trait_columns,
        *candidate.condition_masks,
    }.isdisjoint(other.trait_columns)
    return same and candidate.count_people_shared_with(other) > 0


def _overlap_head_counts(candidate: CandidateFinding, other: CandidateFinding) -> tuple[float, float, float]:
    """Return the head count of each candidate and of their intersection.

    Two overlapping age ranges count as one harm, so only their other conditions tell them apart.
    """
    same_ages = (
        candidate.result.category_pair.is_age_range
        and candidate.trait_columns == other.trait_columns
        and candidate.count_people_shared_with(other) > 0
    )
    but = candidate.trait_columns if same_ages else ()
    return candidate.head_count(but), other.head_count(but), candidate.count_people_shared_with(other, but)


def _is_subgroup_of(narrow: CandidateFinding, wide: CandidateFinding) -> bool:
    inner, _, both = _overlap_head_counts(narrow, wide)
    return both >= _NESTED_SHARE * inner


def _one_finding_per_set_of_people(candidates: Sequence[CandidateFinding]) -> list[CandidateFinding]:
    """Return one candidate finding for each distinct set of people and stage: the simplest, and then the most
    significant.

    An age range is preferred to the cut at 40, as it was found to fit better. A named class is preferred to its
    categories, but a subgroup is reported for the one category that most of its people are in.
    """
    kept: list[CandidateFinding] = []

    def is_same(one: CandidateFinding, other: CandidateFinding) -> bool:
        if one.result.stage != other.result.stage:
            return False
        ours, theirs, both = _overlap_head_counts(one, other)
        is_of_nobody = not both  # as two categories are of whom none was chosen
        return (
            one.result.comparison == other.result.comparison
            if is_of_nobody
            else both >= _SAME_PEOPLE_SHARE * (ours + theirs - both)
        )

    def rank(one: CandidateFinding) -> tuple[int, float, int, tuple[float, float]]:
        pair = one.result.category_pair
        breadth = (
            len(pair.protected_category.value_combinations) if one.result.conditions else not pair.is_named_by_user
        )
        return len(one.condition_masks), -pair.age_ranges_tried, breadth, _significance_sort_key(one)

    for one in sorted(candidates, key=rank):
        kept += [] if any(is_same(one, other) for other in one.findings_that_may_share_people(kept)) else [one]
    return kept


def _drop_findings_already_shown_at_a_stage(reported: Sequence[CandidateFinding]) -> list[CandidateFinding]:
    """Drop each finding about a whole hiring process if the same people already have a finding at one of its stages.

    A candidate that is confined to an organisational unit or a subgroup is always kept.
    """
    staged = [one for one in reported if one.result.stage]

    def is_staged(one: CandidateFinding) -> bool:
        is_everybody = not (one.result.unit or one.result.conditions)
        ours = one.result.gap.about[0].rows
        same = (other for other in staged if other.trait_columns == one.trait_columns)
        return is_everybody and any(np.isin(other.result.gap.about[0].rows(), ours()).any() for other in same)

    return [one for one in reported if one.result.stage or not is_staged(one)]


def _partly_overlaps(candidate: CandidateFinding, other: CandidateFinding) -> bool:
    return _findings_share_people(candidate, other) and not (
        _is_subgroup_of(candidate, other) or _is_subgroup_of(other, candidate)
    )


def _findings_significant_without_overlaps(
    candidates: Sequence[CandidateFinding], meets: Callable[[CandidateFinding, CandidateFinding], bool]
) -> list[CandidateFinding]:
    """Return the candidates that stay significant without the people of more significant ones that overlap them."""
    kept: list[CandidateFinding] = []
    for one in sorted(candidates, key=_significance_sort_key):
        shared = [other for other in one.findings_that_may_share_people(kept) if meets(other, one)]
        rest = one.gap_excluding_people_of_other_findings(shared) if shared else None
        kept += [one] if rest is None or rest.test.z < -_CRITICAL_Z else []
    return kept


def _z_score_of_gap_difference(gap: Gap, other: Gap) -> float:
    """Return the z statistic for the difference between two independent gaps; it is negative if the first is worse."""
    return float(
        (gap.test.theta - other.test.theta)
        / np.hypot(gap.test.implied_standard_error, other.test.implied_standard_error)
    )


def _z_score_of_subgroup_vs_enclosing_group(part: Gap, enclosing: Gap) -> float:
    """Return the z statistic for a subgroup's gap against that of the rest of the enclosing group (Hausman, 1978)."""
    standard_error, least = part.test.implied_standard_error, enclosing.test.implied_standard_error
    return float(
        (part.test.theta - enclosing.test.theta) / np.sqrt(max(standard_error**2 - least**2, standard_error**2 / 4))
    )


def _subgroup_findings_cover_most_of_group(enclosing: Gap, rest: Gap) -> bool:
    """Return whether findings about subgroups already cover more than half of a wider finding's people."""
    return rest.size < enclosing.size / 2


def _z_score_of_subgroup_vs_rest(wide: CandidateFinding, candidate: CandidateFinding, rest: Gap | None) -> float:
    """Return the z statistic for whether a subgroup's gap is worse than that of the rest of the wider group
    around it.
    """
    enclosing, part = wide.result.gap, wide.gap_among_people_of_other_finding(candidate)
    if part is None:
        return 0.0
    return (
        _z_score_of_subgroup_vs_enclosing_group(part, enclosing)
        if rest is None or _subgroup_findings_cover_most_of_group(enclosing, rest)
        else _z_score_of_gap_difference(part, rest)
    )


def _is_explained_by_subgroup_findings(
    wide: CandidateFinding, rest: Gap | None, apart: Mapping[CandidateFinding, float]
) -> bool:
    """Return whether the gap of a wide group, such as all women, is accounted for by findings about its subgroups, such
    as women in Sales.

    That is so if the subgroups hold nearly all of its shortfall, or if the `rest` of the group has no gap and differs
    significantly from them.
    """
    enclosing = wide.result.gap
    if not apart:
        return False
    left = enclosing.missing - sum(one.result.gap.missing for one in apart) if rest is None else rest.missing
    are_few = sum(one.result.gap.size for one in apart) < _SAME_PEOPLE_SHARE * enclosing.size
    if (
        are_few
        and left <= (1 - _FULL_SHORTFALL_SHARE) * enclosing.missing
        and (rest is None or rest.test.z > -wide.critical_z)
    ):
        return True
    if rest is None or rest.test.z <= -_CRITICAL_Z:
        return False
    if _subgroup_findings_cover_most_of_group(enclosing, rest):
        return _z_score_of_subgroup_vs_enclosing_group(rest, enclosing) > min(one.critical_z for one in apart)
    return any(z < -one.critical_z for one, z in apart.items())


def deduplicate_findings(candidates: Sequence[CandidateFinding]) -> list[CandidateFinding]:
    """Return the candidates without duplicates, dropping each wide one that narrower ones account for.

    If a wide finding stays, a subgroup's finding stays too only if its gap is significantly worse than that of the rest
    of the wide group.
    """
    told: list[CandidateFinding] = []
    line = sorted(
        _findings_significant_without_overlaps(_one_finding_per_set_of_people(candidates), _partly_overlaps),
        key=lambda one: (-len(one.condition_masks) - bool(one.result.unit), one.head_count()),
    )
    for done, wide in enumerate(line):
        long_tasks.report_progress(_PROGRESS_LABEL, done / len(line))
        shared = [one for one in wide.findings_that_may_share_people(told) if _findings_share_people(one, wide)]
        inner = [one for one in shared if _is_subgroup_of(one, wide)]
        rest = wide.gap_excluding_people_of_other_findings(shared) if inner else None
        apart = {one: _z_score_of_subgroup_vs_rest(wide, one, rest) for one in inner}
        if not _is_explained_by_subgroup_findings(wide, rest, apart):
            told = [one for one in told if one not in apart or apart[one] < -one.critical_z] + [wide]
    return _drop_findings_already_shown_at_a_stage(_findings_significant_without_overlaps(told, _findings_share_people))

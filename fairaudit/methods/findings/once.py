"""Report each harm once, though it shows in many comparisons: in its unit, in the whole table and under each trait."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fairaudit.core import work
from fairaudit.methods.findings.candidate import CandidateFinding
from fairaudit.methods.gap.results import Gap

_SAME_PEOPLE_SHARE, _NESTED_SHARE = (
    0.8,
    0.8,
)  # shares of the people, for two candidates to be one, and for one to lie within another
_FULL_SHORTFALL_SHARE = 0.9  # the share of a shortfall from which narrower findings hold all of it
_CRITICAL_Z = 1.96
_PROGRESS_LABEL = "Telling each finding once"


def _significance_key(candidate: CandidateFinding) -> tuple[float, float]:
    """Return a sort key that puts the most significant candidate first, even where p-values underflow."""
    return candidate.result.gap.test.p_value, candidate.result.gap.test.z


def _shares_people(candidate: CandidateFinding, other: CandidateFinding) -> bool:
    """Return whether two candidate findings at the same stage have people in common, and `candidate` involves the
    `other`'s trait.
    """
    same = candidate.result.stage == other.result.stage and not {
        *candidate.trait_columns,
        *candidate.condition_masks,
    }.isdisjoint(other.trait_columns)
    return same and candidate.people_shared_with(other) > 0


def _overlap_head_counts(candidate: CandidateFinding, other: CandidateFinding) -> tuple[float, float, float]:
    """Return the head count of each candidate and of their intersection.

    Two overlapping age ranges count as one harm, so only their other conditions tell them apart.
    """
    same_ages = (
        candidate.result.category_pair.is_age_range
        and candidate.trait_columns == other.trait_columns
        and candidate.people_shared_with(other) > 0
    )
    but = candidate.trait_columns if same_ages else ()
    return candidate.head_count(but), other.head_count(but), candidate.people_shared_with(other, but)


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
        return len(one.condition_masks), -pair.age_ranges_tried, breadth, _significance_key(one)

    for one in sorted(candidates, key=rank):
        kept += [] if any(is_same(one, other) for other in one.candidates_that_can_overlap(kept)) else [one]
    return kept


def _prefer_stage_findings(reported: Sequence[CandidateFinding]) -> list[CandidateFinding]:
    """Return the candidate findings without those about a whole process whose people already have a finding at one
    stage.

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
    return _shares_people(candidate, other) and not (
        _is_subgroup_of(candidate, other) or _is_subgroup_of(other, candidate)
    )


def _independently_significant(
    candidates: Sequence[CandidateFinding], meets: Callable[[CandidateFinding, CandidateFinding], bool]
) -> list[CandidateFinding]:
    """Return the candidates that stay significant without the people of more significant ones that overlap them."""
    kept: list[CandidateFinding] = []
    for one in sorted(candidates, key=_significance_key):
        shared = [other for other in one.candidates_that_can_overlap(kept) if meets(other, one)]
        rest = one.gap_outside_other_candidates(shared) if shared else None
        kept += [one] if rest is None or rest.test.z < -_CRITICAL_Z else []
    return kept


def _z_of_difference(gap: Gap, other: Gap) -> float:
    """Return the z statistic for the difference between two independent gaps; it is negative if the first is worse."""
    return float(
        (gap.test.theta - other.test.theta)
        / np.hypot(gap.test.implied_standard_error, other.test.implied_standard_error)
    )


def _z_against_enclosing_group(part: Gap, enclosing: Gap) -> float:
    """Return the z statistic for a subgroup's gap against that of the rest of the enclosing group (Hausman, 1978)."""
    standard_error, least = part.test.implied_standard_error, enclosing.test.implied_standard_error
    return float(
        (part.test.theta - enclosing.test.theta) / np.sqrt(max(standard_error**2 - least**2, standard_error**2 / 4))
    )


def _narrower_findings_cover_majority(enclosing: Gap, rest: Gap) -> bool:
    """Return whether narrower findings cover over half of a group, so that the remaining people are only its mildest
    part.
    """
    return rest.size < enclosing.size / 2


def _z_against_rest_of_wider_group(wide: CandidateFinding, candidate: CandidateFinding, rest: Gap | None) -> float:
    """Return the z statistic for whether a subgroup's gap is worse than that of the rest of the wider group
    around it.
    """
    enclosing, part = wide.result.gap, wide.gap_within_other_candidate(candidate)
    if part is None:
        return 0.0
    return (
        _z_against_enclosing_group(part, enclosing)
        if rest is None or _narrower_findings_cover_majority(enclosing, rest)
        else _z_of_difference(part, rest)
    )


def _is_explained_by_narrower_findings(
    wide: CandidateFinding, rest: Gap | None, apart: Mapping[CandidateFinding, float]
) -> bool:
    """Return whether narrower findings explain a wide one.

    They do if they hold nearly all its shortfall, or if the `rest` has no gap and differs significantly from them.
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
    if _narrower_findings_cover_majority(enclosing, rest):
        return _z_against_enclosing_group(rest, enclosing) > min(one.critical_z for one in apart)
    return any(z < -one.critical_z for one, z in apart.items())


def deduplicate_findings(candidates: Sequence[CandidateFinding]) -> list[CandidateFinding]:
    """Return the candidates without duplicates, dropping each wide one that narrower ones account for.

    If a wide one stays, a narrower one stays too only if it is worse than the rest by its own critical value.
    """
    told: list[CandidateFinding] = []
    line = sorted(
        _independently_significant(_one_finding_per_set_of_people(candidates), _partly_overlaps),
        key=lambda one: (-len(one.condition_masks) - bool(one.result.unit), one.head_count()),
    )
    for done, wide in enumerate(line):
        work.report_progress(_PROGRESS_LABEL, done / len(line))
        shared = [one for one in wide.candidates_that_can_overlap(told) if _shares_people(one, wide)]
        inner = [one for one in shared if _is_subgroup_of(one, wide)]
        rest = wide.gap_outside_other_candidates(shared) if inner else None
        apart = {one: _z_against_rest_of_wider_group(wide, one, rest) for one in inner}
        if not _is_explained_by_narrower_findings(wide, rest, apart):
            told = [one for one in told if one not in apart or apart[one] < -one.critical_z] + [wide]
    return _prefer_stage_findings(_independently_significant(told, _shares_people))

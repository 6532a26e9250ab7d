"""Whom to relabel: protected people with an unfavourable outcome, worst score first."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, dense_ranks, rank_distinct_rows, representative_row_of_each_rank
from fairaudit.core.compact_arrays import DiskBackedResult, read_only_ones
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.methods.gap.estimate import like_for_like_gap
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE, NuisanceModels
from fairaudit.methods.groups.results import Group
from fairaudit.methods.people.scores import WORSE_SIGN, IndividualScores
from fairaudit.methods.repair.harms import FindingToRepair
from fairaudit.methods.repair.reference_rates import reference_rates
from fairaudit.methods.repair.result import ChangesForFinding
from fairaudit.spec.repair_plan import RepairPlan, ScoreName
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study

_BANDS, _PER_BAND = 10, 15  # the most bands, and the fewest favourable outcomes to expect in each


@dataclass(frozen=True, eq=False)
class PeopleToRelabel(DiskBackedResult):
    """The people chosen for relabelling. Every array has one value for each row of the population."""

    long_arrays = ("relabelled_per_row", "adverse_score", "harm_index", "weights")

    relabelled_per_row: Ints  # how many of its people are relabelled
    adverse_score: Floats  # how far to the worse side their score is
    harm_index: Ints  # the first that they are relabelled for
    weights: Floats  # that would have the same effect with no label changed
    notes: tuple[Note, ...] = ()
    changes_by_finding: tuple[ChangesForFinding, ...] = ()  # one for each harm

    @staticmethod
    def empty(population: AuditedRows) -> "PeopleToRelabel":
        """Return a selection in which nobody is relabelled."""
        rows = len(population.people_per_row)
        return PeopleToRelabel(
            np.zeros(rows, np.int32), np.zeros(rows, np.float32), np.zeros(rows, np.int16), read_only_ones(rows, float)
        )

    def with_more_people(
        self, rows: Ints, relabelled_counts: Ints, adverse_scores: Floats, harm: int = 0
    ) -> "PeopleToRelabel":
        """Return this selection with more people added for relabelling: `relabelled_counts` more in each of the given
        `rows`.
        """
        more = np.bincount(rows, relabelled_counts, len(self.relabelled_per_row)).astype(np.int32)
        scores = self.adverse_score.astype(float)
        harms = np.where((more > 0) & (self.relabelled_per_row == 0), harm, self.harm_index)
        first = (relabelled_counts > 0) & (self.relabelled_per_row[rows] == 0)
        scores[rows[first]] = adverse_scores[first]
        return replace(self, relabelled_per_row=self.relabelled_per_row + more, adverse_score=scores, harm_index=harms)

    def relabelled_head_counts(self, study: Study) -> Ints:
        """Return how many people are relabelled in each entry of the study.

        Where a table row has several entries, its first ones are used up first.
        """
        touched = np.flatnonzero(self.relabelled_per_row[study.rows])
        order = touched[np.argsort(study.rows[touched], kind="stable")]
        return _fill_stratum_quotas(order, study.rows, study.sampling_design.people_per_entry, self.relabelled_per_row)


def scores_oriented_higher_is_worse(study: Study, individual_scores: IndividualScores, score: ScoreName) -> Floats:
    """Return the individual scores signed so that higher means treated worse. People of the reference class get 0."""
    if individual_scores.delta_score_sample_size and score in (ScoreName.DELTA, ScoreName.CAPITAL_DELTA):
        raise InputError(say("In so large a table, δ is known for a sample only. Go by D or D̄ instead."))
    values = np.zeros(len(study))
    values[individual_scores.protected_entry_indices] = np.nan_to_num(
        WORSE_SIGN[score] * individual_scores.scores[score].values
    )
    return values


def relabelling_queue(study: Study, adverse_scores: Floats, seed: int) -> Ints:
    """Return the entries of refused protected people, worst score first. A seeded draw breaks ties."""
    refused = np.random.default_rng(seed).permutation(np.flatnonzero(study.protected & study.outcome.is_unfavourable))
    return refused[np.argsort(-adverse_scores[refused], kind="stable")]


def head_counts_first_in_queue(line: Ints, counts: Ints, people: int) -> Ints:
    """Return how many people of each entry are among the first `people` in `line`, the queue of those to relabel."""
    taken = np.zeros(len(counts), np.int64)
    taken[line] = np.clip(people - (np.cumsum(counts[line]) - counts[line]), 0, counts[line])
    return taken


def rates_after_relabelling(study: Study, relabelled_counts: Ints) -> Floats:
    """Return each entry's favourable rate after `relabelled_counts` of its people are relabelled."""
    return study.outcome.values + relabelled_counts / study.sampling_design.people_per_entry


def _fill_stratum_quotas(line: Ints, stratum: Ints, sizes: Ints | Floats, wanted: Ints | Floats) -> Ints:
    """Return how many people of each entry are relabelled, when each stratum's quota is filled from the front of its
    queue.
    """
    before = np.cumsum(sizes[line]) - sizes[line]
    before -= before[np.searchsorted(stratum[line], stratum[line])]
    taken = np.zeros(len(sizes), sizes.dtype)
    taken[line] = np.clip(wanted[stratum[line]] - before, 0, sizes[line])
    return np.asarray(taken)


def gap_after_relabelling(models: NuisanceModels, relabelled_counts: Ints) -> float:
    """Return the like-for-like gap after `relabelled_counts` people of each entry are relabelled, with the reference
    unchanged.
    """
    study = models.study
    return like_for_like_gap(
        models, models.data_for_whole_protected_class
    ).estimate + study.sampling_design.weighted_mean(
        relabelled_counts / study.sampling_design.people_per_entry, study.protected
    )


def _note_on_ties(
    relabelled_counts: Ints, available: Ints, stratum: Ints, adverse_scores: Floats, earlier: Sequence[Note] = ()
) -> tuple[Note, ...]:
    """Return a note on how many people were chosen by lot among equal scores, adding to the count in any `earlier`
    note.
    """
    rows, before = np.flatnonzero(available), Counter[str](dict(earlier[0].values) if earlier else {})
    tie = rank_distinct_rows([stratum[rows], dense_ranks(adverse_scores[rows])[0]], len(rows))
    drawn, there = (np.bincount(tie, people[rows]).astype(np.int64) for people in (relabelled_counts, available))
    cut = (drawn > 0) & (drawn < there)
    counts = before + Counter(tied=there[cut].sum(), taken=drawn[cut].sum())
    return (NoteTemplate.CUT_IN_TIE(**counts),) if counts else ()


def select_worst_scoring_people(
    models: NuisanceModels, adverse_scores: Floats, plan: RepairPlan, groups: Callable[[], Sequence[Group]]
) -> PeopleToRelabel:
    """Return the selection of Pappadà and Pauli's repair, by a threshold or a share.

    `groups` is called only if needed.
    """
    study, counts = models.study, models.study.sampling_design.people_per_entry
    line = relabelling_queue(study, adverse_scores, models.seed)
    if plan.groups_only:
        line = line[np.isin(line, np.concatenate([[-1], *(group.member_entry_indices for group in groups())]))]
    if plan.share is not None:
        wanted = round(plan.share * study.sampling_design.head_count(study.protected))
    else:
        wanted = study.sampling_design.head_count(line[adverse_scores[line] >= abs(plan.threshold or 0) - 1e-9])
    taken = head_counts_first_in_queue(line, counts, wanted)
    notes = _note_on_ties(
        taken, head_counts_first_in_queue(line, counts, study.size), np.zeros_like(counts), adverse_scores
    )
    if wanted > (eligible := study.sampling_design.head_count(line)):
        notes = (NoteTemplate.TOO_FEW_ELIGIBLE(wanted=wanted, eligible=eligible), *notes)
    return replace(
        PeopleToRelabel.empty(study.population).with_more_people(study.rows, taken, adverse_scores), notes=notes
    )


def _strata_by_expected_rate(cell: Ints, weights: Floats, rates: Floats) -> Ints:
    """Divide the people into strata, by category and by the favourable rate expected of them, so that each stratum
    expects about equally many favourable outcomes.
    """
    due = weights * rates
    shares = np.linspace(0, 1, int(np.clip(due.sum() // _PER_BAND, 1, _BANDS)) + 1)[1:-1]
    edges = np.quantile(rates, shares, method="inverted_cdf", weights=due) if len(shares) else shares
    return rank_distinct_rows([cell, np.searchsorted(edges, rates)], len(cell))


def _allocate_shortfall(shortfalls: np.ndarray, within: Ints, totals: np.ndarray) -> Floats:
    """Return each total divided among its parts, in proportion to each part's shortfall and never negatively."""
    behind = np.maximum(shortfalls, 0)
    return np.asarray(behind * (np.maximum(totals, 0) / np.maximum(np.bincount(within, behind), 1e-300))[within])


def _round_carrying_remainders(people: Floats) -> Ints:
    """Return fractional head counts as whole numbers, carrying each rounding error over to the next."""
    return np.diff(np.floor(np.cumsum(people) + 0.5), prepend=0).astype(np.int64)


def _reweighting_factors(stratum: Ints, is_favourable: Bools, weights: Floats, gained: Floats) -> Floats:
    """Return weight factors that move the weight `gained` from the refused to the favoured within each stratum."""
    ups, downs = (np.bincount(stratum, weights * side) for side in (is_favourable, ~is_favourable))
    moved = np.minimum(np.bincount(stratum, gained), downs) * (ups > 0)
    up, down = (1 + sign * moved / np.maximum(side, 1e-300) for sign, side in ((1, ups), (-1, downs)))
    return np.where(is_favourable, up[stratum], down[stratum])


def _shortfall_outside_common_support(harm: FindingToRepair, shortfalls: Floats) -> float:
    """Return how many favourable outcomes are lacking, beyond those that the finding counted, among harmed people who
    have nobody comparable in the reference class.
    """
    alone, design = ~harm.has_counterparts, harm.study.sampling_design[harm.harmed_people_mask]
    beyond = shortfalls[alone].sum() + harm.gap.estimate * design.weights[alone].sum()
    return float(max(beyond, 0)) if design.head_count(alone) >= MIN_CATEGORY_SIZE else 0.0


def extend_selection_to_cover_shortfall(
    selection: PeopleToRelabel, harms: Sequence[FindingToRepair], adverse_scores: Floats
) -> PeopleToRelabel:
    """Return the selection with enough people added for relabelling to make up one finding's shortfall.

    The shortfall is shared among bands of p₀, and then among their cells of matched people, by what each lacks. Within
    a cell the worst score goes first. By the score alone it would go where the reference happened to be lucky.
    """
    harm, place = harms[-1], len(harms) - 1
    study, members = harm.study, np.flatnonzero(harm.harmed_people_mask)  # the arrays below are of these alone
    design = study.sampling_design[members]
    outcome = study.outcome[members]
    earlier = selection.relabelled_head_counts(study)
    rates = reference_rates(
        harm, np.random.default_rng(0).random(len(study)) < rates_after_relabelling(study, earlier)
    )[members]
    earlier, each = earlier[members], design.weights / design.people_per_entry
    is_same_harm = np.array([not other.trait_columns.isdisjoint(study.question.sensitive) for other in harms])
    counted = earlier * is_same_harm[selection.harm_index[study.rows[members]]]
    lacking = design.weights * (rates - (outcome.values + earlier / design.people_per_entry))
    narrower = (one for one, is_same in zip(selection.changes_by_finding, is_same_harm, strict=False) if is_same)
    added_before = min(sum(one.added for one in narrower), int(counted[~harm.has_counterparts].sum()))
    told = max(np.round(-harm.gap.estimate * design.weights.sum()) - counted @ each + added_before, 0)
    added = max(np.round(_shortfall_outside_common_support(harm, lacking + counted * each)) - added_before, 0)
    stratum = _strata_by_expected_rate(study.trait_combination_codes[members], design.weights, rates)
    cell = rank_distinct_rows([stratum, *(variable.bins[members] for variable in study.context)], len(members))
    of_strata = np.bincount(stratum, lacking)
    owed = _allocate_shortfall(of_strata, np.zeros(len(of_strata), int), np.array([told + added]))
    owed = _allocate_shortfall(np.bincount(cell, lacking), stratum[representative_row_of_each_rank(cell)], owed)
    available, taken = (design.people_per_entry - earlier) * outcome.is_unfavourable, np.zeros(len(members), np.int64)
    line = relabelling_queue(study, adverse_scores, harm.nuisance_models.seed)
    line = np.searchsorted(members, line[harm.harmed_people_mask[line]])
    in_cells = line[np.argsort(cell[line], kind="stable")]
    shares = _fill_stratum_quotas(in_cells, cell, available * each, owed) / each
    taken[in_cells] = np.minimum(_round_carrying_remainders(shares[in_cells]), available[in_cells])
    # Where a cell had too few who were refused, the rest goes to those whom the reference's rates favour most.
    rest = max(round((told + added - taken @ each) / each.mean()), 0)
    taken += head_counts_first_in_queue(line[np.argsort(-rates[line], kind="stable")], available - taken, rest)
    weights, rows = selection.weights.copy(), study.rows[members]
    weights[rows] *= _reweighting_factors(stratum, outcome.is_favourable, design.weights * weights[rows], taken * each)
    notes = _note_on_ties(taken, available, cell, adverse_scores[members], selection.notes)
    added = min(int(added), int(taken.sum()))
    answer = ChangesForFinding(
        harm.comparison, int(taken.sum()) - added, int(counted.sum()) - added_before, added, about=harm.gap.about
    )
    selection = selection.with_more_people(rows, taken, adverse_scores[members], place)
    return replace(selection, weights=weights, notes=notes, changes_by_finding=(*selection.changes_by_finding, answer))

"""The individual discrimination scores D, D̄ and δ of every protected person, beside what chance alone would give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy import stats

from fairaudit.core.arrays import (
    Bools,
    Floats,
    Ints,
    Outcomes,
    rank_distinct_rows,
    round_up_to_1_2_5_step,
    sample_indices,
)
from fairaudit.core.compact_arrays import DiskBackedResult, compact_array
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.people.cem import OutcomeRatesAmongMatches, sequential_matching
from fairaudit.methods.people.neighbours import (
    OutcomeRatesAmongNeighbours,
    all_neighbour_rates,
    neighbour_rates_of_chosen_people,
)
from fairaudit.spec.repair_plan import ScoreName
from fairaudit.spec.settings import Settings
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.prepare import Study

# The sign of each score for someone treated worse.
WORSE_SIGN = {ScoreName.D: -1, ScoreName.D_BAR: 1, ScoreName.DELTA: 1, ScoreName.CAPITAL_DELTA: 1}
LISTED_SCORES = (ScoreName.D, ScoreName.D_BAR, ScoreName.DELTA)  # the scores that are listed for each person
BAD_SCORE_THRESHOLD = 0.5  # how far to the worse side a decision's score must be, to be counted
_BAD_PERCENT_THRESHOLD = 0.1
_PRIOR_MATCHES = 10  # matches
LISTED, _SAMPLED = 1_000, 3_000  # entries: the strongest cases, and those that stand for all where δ takes too long
HISTOGRAM_EDGES = np.linspace(-1.025, 1.025, 42)
Scorer = Callable[[Outcomes], dict[ScoreName, Floats]]  # for a person of each entry who has these outcomes


@dataclass(frozen=True)
class ScoreScale:
    """How individual scores are read: the threshold for a bad score, the histogram's range, and which sign is worse."""

    threshold: float = BAD_SCORE_THRESHOLD
    histogram_limit: float = 1.0  # of the histogram, whose first and last bar take in all that lies beyond
    higher_is_better_sign: int = 1  # −1 where less is better

    @property
    def histogram_edges(self) -> Floats:
        return self.histogram_limit * HISTOGRAM_EDGES

    def sign_meaning_worse_treatment(self, name: ScoreName) -> int:
        """Return the sign that a score has for someone who was treated worse."""
        return self.higher_is_better_sign * WORSE_SIGN[name]

    def is_past_threshold(self, name: ScoreName, values: Floats) -> Bools:
        """Return a mask of the scores that are at least as bad as the threshold."""
        return self.sign_meaning_worse_treatment(name) * values >= self.threshold * (1 - 2e-6)


@dataclass(frozen=True)
class ObservedVersusSimulated:
    """An observed figure, with its mean and central 95% range over outcomes simulated without the sensitive columns."""

    observed: float
    expected: float
    low: float
    high: float

    @staticmethod
    def from_observed_and_simulated(figures: Floats) -> "ObservedVersusSimulated":
        """Return the summary of an array that holds the observed figure first and then the simulated ones."""
        drawn = figures[1:]
        reach = 1.96 if len(drawn) >= 30 else stats.t.ppf(0.975, len(drawn) - 1) * np.sqrt(1 + 1 / len(drawn))
        mean, spread = float(drawn.mean()), float(reach * drawn.std(ddof=1))
        return ObservedVersusSimulated(float(figures[0]), mean, mean - spread, mean + spread)


@dataclass(frozen=True, eq=False)
class Score(DiskBackedResult):
    """One individual score for every protected entry, with its histogram and its comparison with chance."""

    long_arrays = ("values",)

    values: Floats = field(repr=False)  # one per protected entry, in the study's order; NaN if not worked out
    histogram_counts: Ints = field(repr=False)  # between the ruler's edges
    histogram_counts_by_chance: Floats = field(repr=False)
    mean: ObservedVersusSimulated
    marked: ObservedVersusSimulated  # how many people are at least the mark to the worse side


@dataclass(frozen=True, eq=False)
class IndividualScores(DiskBackedResult):
    """The individual scores of the whole protected class."""

    long_arrays = ("exact_match_counts", "shrunken_d_scores")

    protected_entry_indices: Ints  # the protected entries' places in the study
    head_count: int  # how many people they are
    scores: dict[ScoreName, Score]
    exact_match_counts: Ints  # per protected entry, the reference people in the same bins on every variable
    shrunken_d_scores: Floats  # D, drawn towards half the model's residual where those are few
    raw_gap: float
    gap_explained_by_variable: dict[str, float]  # of a rate: these and mean D add up to the raw gap
    simulation_count: int
    sampled_variable_orders: Ints | None  # the sampled orders, or None for the exact average
    order_sampling_standard_error: float  # the largest standard error that sampling orders leaves in a D
    delta_score_sample_size: int | None  # how many entries δ's figures are from, where it is not known for all
    score_scale: ScoreScale

    @property
    def more_score_badly(self) -> bool:
        """Return whether more people have a bad D score than chance would give."""
        marked = self.scores[ScoreName.D].marked
        return marked.observed > marked.high

    @property
    def worse_on_average(self) -> bool:
        """Return whether the mean D score is worse than chance would give.

        Unlike the count, this works at any base rate.
        """
        mean = self.scores[ScoreName.D].mean
        return mean.observed < mean.low if self.score_scale.higher_is_better_sign > 0 else mean.observed > mean.high

    def are_worse_than_chance(self) -> bool:
        """Return whether the D scores are worse than chance would give, by their count of bad scores or their mean."""
        return self.more_score_badly or self.worse_on_average


def _round_in_place(values: Floats) -> Floats:
    """Round the scores in place, so that equal ones tie whatever order their terms were added in."""
    return np.round(values, 12, out=values)


def matching_scores(matched_rates: OutcomeRatesAmongMatches, outcomes: Outcomes) -> dict[ScoreName, Floats]:
    """Return the matching scores D and D̄, with a row for each protected entry and a column for each set
    of outcomes.
    """
    reference, protected = matched_rates.reference_rates, matched_rates.protected_rates
    return {ScoreName.D: _round_in_place(outcomes - reference), ScoreName.D_BAR: _round_in_place(reference - protected)}


def neighbour_scores(
    neighbour_rates: OutcomeRatesAmongNeighbours, means: Outcomes, outcomes: Outcomes
) -> dict[ScoreName, Floats]:
    """Return the nearest-neighbour scores δ and Δ, with a row for each protected entry and a column for each set of
    outcomes.
    """
    with np.errstate(invalid="ignore"):  # the only person of a class has no neighbour in it
        alike = (
            neighbour_rates.protected_rates
            + np.subtract(means, outcomes, dtype=float) * neighbour_rates.protected_neighbour_weight
        )
    delta = _round_in_place(neighbour_rates.reference_rates - alike)
    return {ScoreName.DELTA: delta, ScoreName.CAPITAL_DELTA: np.where(outcomes, -delta, delta)}


def _scores_in_outcome_units(scores: dict[ScoreName, Floats], measure: OutcomeScale) -> dict[ScoreName, Floats]:
    """Convert individual scores from the standardised scale to the units in which gaps are reported, such as percent.

    For an amount there is no Δ, and D̄ and δ are how much less the protected get.
    """
    if measure.is_rate:
        return scores
    return {
        name: -WORSE_SIGN[name] * measure.gap_in_user_units(-WORSE_SIGN[name] * scores[name])
        for name in LISTED_SCORES
        if name in scores
    }


def _score_scale(measure: OutcomeScale, own: Floats) -> ScoreScale:
    if measure.is_rate:
        return ScoreScale()
    mark = _BAD_PERCENT_THRESHOLD if measure.is_relative else round_up_to_1_2_5_step(measure.standard_deviation / 3)
    return ScoreScale(
        mark, round_up_to_1_2_5_step(max(2 * mark, np.quantile(np.abs(own), 0.95))), measure.higher_is_better_sign
    )


def _summarise_score(
    name: ScoreName,
    values: Floats,
    cases: Sequence[tuple[Floats, Floats]],
    each: Floats,
    score_scale: ScoreScale,
    relative: bool,
) -> Score:
    """Return one score's histogram, mean and count of bad cases, both observed and under chance.

    Each of the `cases` has scores and how many people have them, by entry and set of outcomes. `each` is one person's
    weight.
    """
    counts = np.zeros((cases[0][0].shape[1], len(HISTOGRAM_EDGES) - 1))
    for sets, weights in cases:
        for place, (scores, people) in enumerate(zip(sets.T, weights.T, strict=True)):
            within = np.clip(scores / score_scale.histogram_limit, -1, 1)
            counts[place] += np.histogram(
                within, len(HISTOGRAM_EDGES) - 1, (HISTOGRAM_EDGES[0], HISTOGRAM_EDGES[-1]), weights=people
            )[0]
    # Percentages are averaged as logarithms, or a few people far above their matches would outweigh everybody else.
    sign = -WORSE_SIGN[name]
    total = np.sum([each @ people for _, people in cases], axis=0)
    summed = np.sum([each @ (people * (np.log1p(sign * sets) if relative else sets)) for sets, people in cases], axis=0)
    bad = np.sum(
        [np.einsum("es,es->s", people, score_scale.is_past_threshold(name, sets)) for sets, people in cases], axis=0
    )
    return Score(
        values=values + 0.0,
        histogram_counts=counts[0].round().astype(np.int64),
        histogram_counts_by_chance=counts[1:].mean(axis=0),
        mean=ObservedVersusSimulated.from_observed_and_simulated(
            sign * np.expm1(summed / total) if relative else summed / total
        ),
        marked=ObservedVersusSimulated.from_observed_and_simulated(bad),
    )


def _score_summaries(
    study: Study, score: Scorer, means: Outcomes, entry_indices: Ints, people: Floats, score_scale: ScoreScale
) -> dict[ScoreName, Score]:
    """Return the histogram, mean and count of bad cases of each individual score, for the real outcomes and the
    simulated ones.
    """
    measure, design = study.outcome.measure, study.sampling_design
    weights = np.broadcast_to(people[:, None], means.shape)
    each = design.weights[entry_indices] / design.people_per_entry[entry_indices]
    cases = [
        (_scores_in_outcome_units(score(one), measure), weights * share)
        for one, share in study.outcome.individual_outcomes_with_frequencies(means)
    ]
    observed = cases[0][0] if len(cases) == 1 else _scores_in_outcome_units(score(means), measure)
    return {
        name: _summarise_score(
            name, sets[:, 0], [(case[name], who) for case, who in cases], each, score_scale, measure.is_relative
        )
        for name, sets in observed.items()
    }


def _neighbour_summaries(
    study: Study, sets: Outcomes, k: int, evidence: Floats, score_scale: ScoreScale, seed: int
) -> tuple[dict[ScoreName, Score], int | None]:
    """Return the nearest-neighbour scores, and the sample size if they had to be estimated from a sample.

    The strongest cases are then scored in addition to the sample.
    """
    entries, counts = np.flatnonzero(study.protected), study.sampling_design.people_per_entry
    given, people = (study.context, study.protected, sets, counts, k), counts[entries].astype(float)
    if (around := all_neighbour_rates(*given)) is not None:
        score = partial(neighbour_scores, around, sets[entries])
        return _score_summaries(study, score, sets[entries], entries, people, score_scale), None
    drawn = sample_indices(len(entries), _SAMPLED, seed)
    places = np.union1d(drawn, np.argsort(evidence, kind="stable")[:LISTED])
    some, standing = entries[places], people[places] * np.isin(places, drawn) * people.sum() / people[drawn].sum()
    score = partial(neighbour_scores, neighbour_rates_of_chosen_people(some, *given), sets[some])
    scores = _score_summaries(study, score, sets[some], some, standing, score_scale)
    for name, one in scores.items():
        of_everybody = np.full(len(entries), np.nan)
        of_everybody[places] = one.values
        scores[name] = replace(one, values=of_everybody)
    return scores, len(drawn)


def neighbour_delta_scores_of(study: Study, entry_indices: Ints, k: int) -> Floats:
    """Return the nearest-neighbour score δ of some protected entries, in the gap's units."""
    outcomes = study.outcome.values[:, None]
    around = neighbour_rates_of_chosen_people(
        entry_indices, study.context, study.protected, outcomes, study.sampling_design.people_per_entry, k
    )
    scores = neighbour_scores(around, outcomes[entry_indices], outcomes[entry_indices])
    return _scores_in_outcome_units(scores, study.outcome.measure)[ScoreName.DELTA][:, 0]


def score_people(models: NuisanceModels, settings: Settings) -> IndividualScores:
    """Return the scores D and D̄ (Pappadà and Pauli) and δ, for real outcomes and ones simulated from the context
    variables.
    """
    study, rng = models.study, np.random.default_rng(settings.seed)
    design, outcome, protected, measure = study.sampling_design, study.outcome, study.protected, study.outcome.measure
    redraws = int(np.clip(2e6 // len(study), 7 if len(study) <= 500_000 else 3, 199))  # large counts hardly vary
    drawn = (
        outcome.simulate(models.data_for_whole_protected_class.expected_outcomes, design, rng) for _ in range(redraws)
    )
    sets: np.ndarray = np.vstack([outcome.values, *drawn]).T
    entries = np.flatnonzero(protected)
    cell = rank_distinct_rows((variable.bins for variable in study.context), len(study))
    matches = np.bincount(cell, design.people_per_entry * ~protected).astype(np.int64)[cell[protected]]
    del cell
    matching = sequential_matching(study.bin_matrix(), protected, sets, design.weights, settings.orders, settings.seed)
    own = _round_in_place(outcome.values[protected] - matching.reference_rates[:, 0])
    residual = outcome.values[protected] - models.data_for_whole_protected_class.expected_outcomes[protected]
    evidence = (matches * own + _PRIOR_MATCHES * residual / 2) / (matches + _PRIOR_MATCHES)
    ruler = _score_scale(measure, _scores_in_outcome_units({ScoreName.D: own}, measure)[ScoreName.D])
    people = design.people_per_entry[protected].astype(float)
    scores = _score_summaries(study, partial(matching_scores, matching), sets[protected], entries, people, ruler)
    of_neighbours, sampled = _neighbour_summaries(study, sets, settings.neighbours, evidence, ruler, settings.seed)
    return IndividualScores(
        protected_entry_indices=compact_array(entries),
        head_count=design.head_count(protected),
        scores=scores | of_neighbours,
        exact_match_counts=matches,
        shrunken_d_scores=evidence,
        raw_gap=measure.gap_between(study.rate_or_mean(protected), study.rate_or_mean(~protected)),
        gap_explained_by_variable={
            one.name: float(part)
            for one, part in zip(study.context, matching.gap_explained_by_variable, strict=True)
            if measure.is_rate
        },
        simulation_count=redraws,
        sampled_variable_orders=matching.sampled_variable_orders,
        order_sampling_standard_error=0.0
        if matching.standard_error is None
        else measure.standard_error(0, matching.standard_error.max()),
        delta_score_sample_size=sampled,
        score_scale=ruler,
    )

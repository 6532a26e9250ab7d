"""Find the one age range that fared worst, which need not start at 40 and may lie in the middle."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.methods.findings.pairs import CategoryPair, make_category_pair
from fairaudit.methods.gap.estimate import exact_test_strata, like_for_like_gap
from fairaudit.methods.gap.exact import exact_test
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.results import Gap
from fairaudit.study.attributes import read_attributes
from fairaudit.study.classes import Category
from fairaudit.study.labels import CategoryLabel, LabelOfSeveralCategories
from fairaudit.study.laws import legal_setting_of
from fairaudit.study.traits import study_of_question

_MIN_PEOPLE_PER_SIDE = 5  # people on either side of a range
_MAX_PEOPLE_FOR_EXACT_TEST = 100  # people
_OLDEST = 100
_ROUND_AGES = (30, 40, 50, 60)
_ALPHA_SHARES = np.array([0.75, 0.12, 0.08, 0.05])  # of the ages' α: a round cut, two of them, any cut, and any two
_MAX_P_VALUE_TO_REFIT = 0.1  # the corrected p-value of the quick scan, under which a range gets models of its own


def _age_of_each_person(pair: CategoryPair) -> Floats:
    return pair.study.population.columns[pair.comparison.trait].values()[pair.study.rows]


def _distinct_years_of_age(pair: CategoryPair) -> Ints:
    return np.clip(_age_of_each_person(pair), 0, _OLDEST).astype(np.int64)


def _sums_by_age_range(pair: CategoryPair, starts: Floats, ends: Floats, values: Floats) -> Floats:
    """Return, for each age range, the sum of `values` over the people in that range."""
    running = np.r_[0, np.cumsum(np.bincount(_distinct_years_of_age(pair), values, _OLDEST + 1))]
    return np.asarray(running[ends.astype(int)] - running[starts.astype(int)])


def _scan_age_ranges(pair: CategoryPair, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Return, for each candidate age range, a z statistic for how much worse it fared, and its head count.

    No model is refitted: the residuals come from the comparison of people over and under 40, whose propensity score
    serves as the only control.
    """
    contrast, design, outcome = pair.contrast, pair.contrast.sampling_design, pair.study.outcome
    within = partial(_sums_by_age_range, pair, starts, ends)
    known = contrast.propensity_scores - design.weighted_mean(contrast.propensity_scores)
    known = known / np.sqrt(max(design.weighted_total(known**2), 1e-9))
    residuals = outcome.values - contrast.expected_outcomes
    residuals = residuals - design.weighted_mean(residuals) - known * design.weighted_total(known * residuals)
    mass = within(design.weights)
    information = mass * (1 - mass / design.weights.sum()) - within(design.weights * known) ** 2
    variance = design.sandwich_variance(residuals) / design.weights.sum() * np.maximum(information, 1e-9)
    return within(design.weights * residuals) / np.sqrt(np.maximum(variance, 1e-300)), within(
        design.people_per_entry * 1.0
    )


def _older_age_range_mask(pair: CategoryPair, starts: Floats, ends: Floats) -> Bools:
    """Return a mask of the age ranges that count as older people: those from the legally protected age, or above all
    others.
    """
    setting, design = legal_setting_of(pair.study.question), pair.study.sampling_design
    years = _distinct_years_of_age(pair)
    is_old_on_average = (
        _sums_by_age_range(pair, starts, ends, design.weights * (years - design.weighted_mean(1.0 * years))) > 0
    )
    return np.asarray((starts >= setting.age) | (is_old_on_average & (not setting.only_from_that_age)))


def worst_age_ranges(pair: CategoryPair) -> list[CategoryPair]:
    """Return a comparison for the age range that fared worst, such as 50 and over, if that range explains the outcomes
    better than a split at 40.

    If that range is of younger people, the worst range among older people is returned too, so that a remark cannot hide
    a finding. A range with round ends gets a smaller multiplicity correction, as there are fewer such ranges.
    """
    study, name = pair.study, pair.comparison.trait
    usual = int(study.question.bins[name][0])
    column, held = study.population.columns[name], np.unique(np.floor(_age_of_each_person(pair)))
    cuts = [
        cut
        for cut in range(int(held[0]) + 1, min(int(held[-1]), _OLDEST) + 1)
        if (cut in (*_ROUND_AGES, usual) or (cut in held and not column.range_texts))
        and not column.written_range_containing_cutoff(cut)
    ]
    edges = np.array([0, *cuts, _OLDEST + 1])
    starts, ends = (edges[places] for places in np.triu_indices(len(edges), 1))
    z, people = _scan_age_ranges(pair, starts, ends)
    is_open_ended = (starts == 0) | (ends > _OLDEST)
    is_round = np.isin(starts, (0, *_ROUND_AGES)) & np.isin(ends, (*_ROUND_AGES, _OLDEST + 1))
    is_usual = is_open_ended & ((starts == usual) | (ends == usual))
    possible = is_usual | (np.minimum(people, study.size - people) >= _MIN_PEOPLE_PER_SIDE)
    kinds = 2 * ~is_round + ~is_open_ended
    tests = np.bincount(kinds[possible & ~is_usual], minlength=4) / 2  # each is tested on one side alone
    alternatives_tried = np.where(is_usual, 2, np.maximum(tests, 1)[kinds] / _ALPHA_SHARES[kinds])
    chances = np.where(possible, stats.norm.logcdf(z) + np.log(2 * alternatives_tried), np.inf)
    are_older = _older_age_range_mask(pair, starts, ends)
    worst = {int(chances.argmin())}
    if are_older.any() and pair.reversed().is_younger_group_without_legal_protection:
        worst.add(int(np.where(are_older, chances, np.inf).argmin()))
    return [
        _comparison_of_age_range(pair, starts[one], ends[one], float(alternatives_tried[one]), bool(are_older[one]))
        for one in sorted(worst)
        if chances[one] <= np.log(_MAX_P_VALUE_TO_REFIT) and not is_usual[one]
    ]


def _comparison_of_age_range(
    pair: CategoryPair, start: int, end: int, alternatives_tried: float, is_older: bool
) -> CategoryPair:
    study, name = pair.study, pair.comparison.trait
    bounds = tuple(str(edge) for edge in (start, end) if 0 < edge <= _OLDEST)
    question = replace(study.question, bins=study.question.bins | {name: bounds}, protected=(), reference=())
    labels = read_attributes(study.population.columns, question)[0].labels
    place = int(start > 0)
    question = replace(question, protected=(labels[place],), reference=(labels[1 - place],) * (len(labels) == 2))
    own = NuisanceModels(study_of_question(study, question), pair.nuisance_models.seed)
    members, others = own.study.population.protected_class, own.study.population.reference_class
    if len(labels) > 2:
        others = Category(
            {name: LabelOfSeveralCategories.everyone_except(CategoryLabel.from_conditions({name: labels[place]}))},
            others.value_combinations,
        )
    found = make_category_pair(own, members, others, own.study.question)
    younger = others if is_older else members
    return replace(
        found,
        is_two_sided=False,
        is_searched_in_subgroups=False,
        is_age_range=True,
        age_ranges_tried=alternatives_tried,
        younger_category=younger,
    )


def category_pair_gap_in_whole_table(pair: CategoryPair) -> Gap:
    """Return the like-for-like gap of a pair of categories in the whole table.

    Where a small table is cut at age 40, a second exact test asks whether the people who lost out were older, which
    needs no cut. The smaller of the two p-values counts, doubled.
    """
    gap, contrast, study = like_for_like_gap(pair.nuisance_models, pair.contrast), pair.contrast, pair.study
    is_small = (
        study.size <= _MAX_PEOPLE_FOR_EXACT_TEST
        and study.sampling_design.is_unweighted_and_independent
        and gap.measure.is_rate
    )
    if not (pair.is_age_range and pair.age_ranges_tried == 1 and is_small and gap.test.exact):
        return gap
    ages = np.round(_age_of_each_person(pair)).astype(np.int64)
    are_older = ages[contrast.is_in_category].mean() > ages.mean()
    strata = exact_test_strata(study, contrast.entry_indices, study.outcome.is_unfavourable, contrast.expected_outcomes)
    of_ages = exact_test(
        -ages if are_older else ages, study.outcome.is_unfavourable, study.sampling_design.people_per_entry, strata
    )
    exact = min(replace(of_ages, is_of_ages=True), gap.test.exact, key=lambda one: one.p_value)
    p_value, least = min(2 * exact.p_value, 1), 2 / (of_ages.permutations or np.inf)
    test = replace(gap.test, p_value=p_value, least_p_value=least, exact=exact, uses_individual_ages=True)
    return replace(gap, test=test).with_verdict(p_value)

"""Predict the favourable rate that each person would have had in the reference class, from that class's data alone."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from fairaudit.core.arrays import Bools, Floats, rank_distinct_rows
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE
from fairaudit.methods.repair.harms import FindingToRepair
from fairaudit.models.stacked_classifier import StackedClassifier
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.prepare import Study, features_of

_MIN_REFERENCE_SHARE = 0.02  # the reference's least share of a value's people, were it no smaller a class
_MOST_MODELS = 4


def _has_value_rare_in_reference_class(study: Study, variable: ContextVariable) -> Bools:
    """Return a mask of the entries with a value that hardly any reference person has, such as “wife” among men."""
    sides = (study.protected, ~study.protected)
    ours, theirs = (np.bincount(variable.bins, study.sampling_design.people_per_entry * side) for side in sides)
    theirs = theirs * max(ours.sum() / theirs.sum(), 1)
    return np.asarray((ours >= MIN_CATEGORY_SIZE) & (theirs < _MIN_REFERENCE_SHARE * (ours + theirs)))[variable.bins]


def _predicted_reference_rates(harm: FindingToRepair, is_favourable: Bools, without: Bools, row_mask: Bools) -> Floats:
    """Return the favourable rate that the selected people would have in the reference class, ignoring the variables
    `without`.

    The intercept is calibrated on the reference people whom the harm is measured against.
    """
    study, seed = harm.study, harm.nuisance_models.seed
    context = [variable for variable, gone in zip(study.context, without, strict=True) if not gone]
    features = features_of(context, study.sampling_design) if without.any() else harm.nuisance_models.features
    theirs = np.flatnonzero(~study.protected)
    design, there = study.sampling_design[theirs], harm.entry_mask[theirs]
    if is_favourable[theirs].all() or not is_favourable[theirs].any():
        return np.full(row_mask.sum(), np.clip(is_favourable[theirs][0], 1e-4, 1 - 1e-4))
    stack = StackedClassifier(
        design.cross_validation_folds(is_favourable[theirs], seed), seed, "Learning how the reference was treated"
    )
    stack.fit(features[theirs], is_favourable[theirs], design.weights)
    scores = logit(stack.out_of_fold_.astype(float))
    rate = np.clip(design.weighted_mean(is_favourable[theirs], there), 1e-4, 1 - 1e-4)
    shift = brentq(lambda by: design.weighted_mean(expit(scores + by), there) - rate, -30, 30)
    return np.asarray(expit(logit(stack.predict_proba(features[np.flatnonzero(row_mask)])[:, 1]) + shift))


def reference_rates(harm: FindingToRepair, is_favourable: Bools) -> Floats:
    """Return, for each harmed person, the favourable rate of comparable people in the reference class.

    Each prediction uses only the variables on which the reference class shares the person's value, as sequential
    matching does. Beyond a few such sets of variables, the remaining people share the narrowest.
    """
    study, members = harm.study, harm.harmed_people_mask
    unshared = np.array(
        [_has_value_rare_in_reference_class(study, one) & members for one in study.context], bool
    ).reshape(-1, len(study))
    kinds = rank_distinct_rows(unshared, len(study))
    rank = np.argsort(np.argsort(-np.bincount(kinds, members), kind="stable"))
    kinds, rates = np.minimum(rank, _MOST_MODELS - 1)[kinds], np.zeros(len(study))
    for kind in np.unique(kinds[members]):
        among = members & (kinds == kind)
        rates[among] = _predicted_reference_rates(
            harm, is_favourable, np.asarray(unshared[:, among].any(axis=1)), among
        )
    return rates

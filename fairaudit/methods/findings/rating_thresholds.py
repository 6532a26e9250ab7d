"""Test ratings at every cut-off of their scale, and report each pair at the cut-off where its gap is clearest."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fairaudit.methods.findings.ages import category_pair_gap_in_whole_table
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup
from fairaudit.methods.findings.pairs import CategoryPair, UntestedCategory
from fairaudit.methods.findings.results import results_by_org_unit
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.results import UNADJUSTED_ALPHA
from fairaudit.study.traits import study_of_question

PairsOf = Callable[[NuisanceModels], tuple[list[CategoryPair], list[UntestedCategory]]]


def _smallest_p_value(pair: CategoryPair, in_whole_table: float, lookup: OrgUnitAndPeriodLookup) -> float:
    """Return a comparison's smallest p-value: in the whole table, or in its best department after Bonferroni
    adjustment.
    """
    units = results_by_org_unit(pair, lookup) if lookup.unit and pair.is_searched_in_subgroups else []
    chances = [in_whole_table, *(2 * len(units) * one.gap.test.p_value for one in units)]
    return float(np.nan_to_num(chances, nan=2).min())


def _at_most_significant_rating_threshold(
    same: Sequence[CategoryPair], lookup: OrgUnitAndPeriodLookup
) -> list[CategoryPair]:
    """Return a comparison of ratings at the cut-off where its gap is most significant.

    If each class is worse off at a different cut-off, both are returned.
    """
    tests = {pair: category_pair_gap_in_whole_table(pair).test for pair in same}
    chances = {pair: test.p_value for pair, test in tests.items()}
    clear = sorted((pair for pair in same if len(same) * chances[pair] < UNADJUSTED_ALPHA), key=chances.__getitem__)
    behind, ahead = ([pair for pair in clear if tests[pair].is_adverse == side] for side in (True, False))
    if behind and ahead and ahead[0].is_two_sided:
        return [
            replace(behind[0], is_two_sided=False),
            replace(ahead[0].reversed(), is_two_sided=False, is_named_by_user=False),
        ]
    return (
        behind[:1] if behind and ahead else [min(same, key=lambda pair: _smallest_p_value(pair, chances[pair], lookup))]
    )


def at_most_significant_rating_thresholds(
    models: NuisanceModels, pairs_of: PairsOf
) -> tuple[list[CategoryPair], list[UntestedCategory]]:
    """Return a trait's comparisons of ratings, each at its most significant threshold.

    The error budget allows for that choice.
    """
    study, (pairs, untested) = models.study, pairs_of(models)
    others = (cut for cut in study.population.rating_cutoffs if cut != study.question.cutoff)
    studies = (study_of_question(study, replace(study.question, cutoff=cut)) for cut in others)
    at_each_cut = [pairs, *(pairs_of(NuisanceModels(one, models.seed, models))[0] for one in studies)]
    if len(at_each_cut) == 1:
        return pairs, untested
    places = OrgUnitAndPeriodLookup(study.question.by, None)
    return [
        pair for same in zip(*at_each_cut, strict=True) for pair in _at_most_significant_rating_threshold(same, places)
    ], untested

"""Which context variables are proxies for the sensitive column, and what each does to the gap."""

from dataclasses import dataclass

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Ints
from fairaudit.methods.gap.estimate import like_for_like_gap
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.results import Gap
from fairaudit.models.separation import area_under_curve
from fairaudit.study.prepare import Study

_STRONG_PROXY_AUC = 0.7  # the area under the ROC curve from which a variable is called a stand-in
MOST_ROWS = 50_000


@dataclass(frozen=True)
class ProxyVariable:
    """A possible proxy: a context variable, with how well it predicts who is in the protected class."""

    name: str
    auc: float  # the chance that it tells a protected person from a reference one: 0.5 is a coin toss
    strong: bool


@dataclass(frozen=True)
class LeaveOneOutGaps:
    """The gap with all the context variables and without each variable in turn, all on the same
    `sample_size` people.
    """

    gap_with_all_variables: Gap
    gap_by_omitted_variable: dict[str, Gap]
    sample_size: int


def _held_out_auc(codes: Ints, is_protected: Bools) -> float:
    """Return the two-fold cross-validated AUC of predicting the protected class from the protected share of
    each value.
    """
    half = np.random.default_rng(0).permutation(len(codes)) % 2 == 0
    areas = []
    for train in (half, ~half):
        hits, totals = (np.bincount(codes[rows], minlength=codes.max() + 1) for rows in (train & is_protected, train))
        share = (hits + is_protected.mean()) / (totals + 1)
        if 0 < is_protected[~train].mean() < 1:
            people = np.bincount(2 * codes[~train] + is_protected[~train], minlength=2 * len(share))
            areas.append(area_under_curve(np.repeat(share, 2), np.arange(len(people)) % 2 == 1, people))
    return max(0.5, float(np.mean(areas))) if areas else 0.5


def rank_proxy_variables(study: Study) -> tuple[ProxyVariable, ...]:
    """Return each context variable's held-out area under the ROC curve for predicting the protected class, highest
    first.
    """
    rows = study.sampling_design.draw_random_people(2 * MOST_ROWS, 0)
    protected = study.protected[rows]
    luck = 3 * np.sqrt((len(rows) + 1) / (12 * max(protected.sum() * (~protected).sum(), 1)))  # standard errors
    ranked = []
    for variable in study.context:
        auc = _held_out_auc(
            (variable.value_codes if variable.number_by_code is None else variable.bins)[rows].astype(int), protected
        )
        ranked.append(ProxyVariable(variable.name, auc, strong=bool(auc >= max(_STRONG_PROXY_AUC, 0.5 + luck))))
    return tuple(sorted(ranked, key=lambda stand_in: -stand_in.auc))


def is_leave_one_out_cheap(study: Study) -> bool:
    """Return whether refitting the gap without each variable is cheap enough to do by default."""
    variables = len(study.context)
    return variables <= 1 or (variables <= 8 and len(study) <= 10_000)


def gap_without_each_variable(models: NuisanceModels) -> LeaveOneOutGaps:
    """Return the gap without each context variable, refitting both models each time. A large table is sampled."""
    if len(models.study) > MOST_ROWS:
        models = NuisanceModels(models.study.subsampled(MOST_ROWS, models.seed), models.seed)
    study, without = models.study, {}
    for done, variable in enumerate(study.context):
        with long_tasks.reporting_progress_as_step(
            f"The gap without variable {done + 1} of {len(study.context)}", done, len(study.context)
        ):
            reduced = models.with_context({one.name for one in study.context} - {variable.name})
            without[variable.name] = like_for_like_gap(reduced, reduced.data_for_whole_protected_class)
    return LeaveOneOutGaps(like_for_like_gap(models, models.data_for_whole_protected_class), without, study.size)

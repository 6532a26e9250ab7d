"""Judge a repair by auditing the repaired table."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE, NuisanceModels
from fairaudit.methods.gap.results import Gap, GapVerdict
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview
from fairaudit.methods.repair.accuracy import Accuracy
from fairaudit.methods.repair.model_refit import PassRate
from fairaudit.models.separation import area_under_curve
from fairaudit.study.coarsen import ContextVariable

_NOTICEABLE_CHANGE = 0.005
_REVERSAL_Z = 2.5  # standard errors


@dataclass(frozen=True)
class WorsenedGap:
    """A gap that the repair left further from zero, or turned round."""

    measure: Note
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class RepairReview:
    """The figures of an audit before and after a repair."""

    before: Overview
    after: Overview
    groups_before: FlaggedGroups
    groups_after: FlaggedGroups | None  # unless the second search was spared
    accuracy_before: Accuracy
    accuracy_after: Accuracy
    # How well the context tells the classes apart, as the area under the ROC curve.
    class_auc_before_and_after: tuple[float, float]
    setbacks: list[WorsenedGap]
    passed_before: tuple[PassRate, ...] = ()  # by a usual model; an amount has none
    passed_after: tuple[PassRate, ...] = ()
    # The traits and categories of the findings that were repaired.
    repaired_trait_categories: frozenset[tuple[str, str]] = frozenset()
    findings_after: Findings | None = field(default=None, repr=False)  # None where columns were removed

    @property
    def leaves_reference_class_worse_off(self) -> bool:
        """Return whether the repair left the reference class significantly worse off, which it was not before."""
        return self.after.gap.verdict == GapVerdict.REFERENCE_WORSE != self.before.gap.verdict

    @property
    def categories(self) -> dict[str, tuple[Gap, Gap]]:
        """Return each category's gap before and after the repair, omitting a category that is the whole class."""
        return _category_gaps_before_and_after(self.before, self.after)


def class_predictability(models: NuisanceModels) -> float:
    """Return how well the context variables tell the classes apart, as an area under the ROC curve."""
    study = models.study
    foreseen = models.propensity_scores(study.population.protected_class, study.population.reference_class)
    return max(0.5, area_under_curve((1e6 * foreseen).astype(np.int32), study.protected, study.sampling_design.weights))


def _category_gaps_before_and_after(before: Overview, after: Overview) -> dict[str, tuple[Gap, Gap]]:
    parts = {label: gap for label, gap in before.category_gaps.items() if gap.size < before.gap.size}
    return {label: (gap, after.category_gaps[label]) for label, gap in parts.items() if label in after.category_gaps}


def _gaps_before_and_after(before: Overview, after: Overview) -> Iterator[WorsenedGap]:
    yield WorsenedGap(NoteTemplate.RAW_GAP(), before.gap.raw, after.gap.raw)
    yield WorsenedGap(NoteTemplate.GAP(), before.gap.estimate, after.gap.estimate)
    for label, (old, new) in _category_gaps_before_and_after(before, after).items():
        yield WorsenedGap(NoteTemplate.CATEGORY_RAW_GAP(category=label), old.raw, new.raw)
        yield WorsenedGap(NoteTemplate.CATEGORY_GAP(category=label), old.estimate, new.estimate)
    if before.errors and after.errors:
        yield WorsenedGap(NoteTemplate.EQUALIZED_ODDS_GAP(), before.errors.gap, after.errors.gap)


def worsened_gaps(before: Overview, after: Overview) -> list[WorsenedGap]:
    """Return the gaps that a repair left noticeably further from zero."""
    measure = before.gap.measure
    noticeable = _NOTICEABLE_CHANGE if measure.is_rate else measure.standard_error(0, 4 * _NOTICEABLE_CHANGE)
    return [
        change
        for change in _gaps_before_and_after(before, after)
        if abs(change.after) > abs(change.before) + noticeable
    ]


def _gaps_in_bins(models: NuisanceModels, variable: ContextVariable) -> dict[str, tuple[float, float]]:
    """Return the like-for-like gap and its standard error in each of a variable's bins that has enough people."""
    contrast = models.data_for_whole_protected_class
    outcome = models.study.outcome
    design = models.data_for_whole_protected_class.sampling_design
    class_residual = contrast.is_in_category - contrast.propensity_scores
    noise = class_residual * outcome.variance(contrast.expected_outcomes) * design.weights / design.people_per_entry
    totals, information, variances = (
        np.bincount(variable.bins, design.weights * class_residual * term)
        for term in (outcome.values - contrast.expected_outcomes, class_residual, noise)
    )
    kept = np.flatnonzero(information >= MIN_CATEGORY_SIZE / 4)
    gaps, standard_errors = totals[kept] / information[kept], np.sqrt(variances[kept]) / information[kept]
    return {
        variable.labels[at]: (float(gap), float(standard_error))
        for at, gap, standard_error in zip(kept, gaps, standard_errors, strict=True)
    }


def bins_where_gap_reversed(before: NuisanceModels, after: NuisanceModels) -> list[WorsenedGap]:
    """Return the bins of the context variables in which the protected class is clearly ahead after a repair but not
    before.
    """
    found, earlier = [], {variable.name: variable for variable in before.study.context}
    for variable in after.study.context if after is not before else ():
        old, new = _gaps_in_bins(before, earlier[variable.name]), _gaps_in_bins(after, variable)
        for label, (gap, standard_error) in new.items():
            old_gap, old_error = old.get(label, (np.nan, np.nan))
            if old_gap < _REVERSAL_Z * old_error and gap > max(_REVERSAL_Z * standard_error, old_gap + standard_error):
                ends = (
                    before.study.outcome.measure.gap_in_user_units(old_gap),
                    after.study.outcome.measure.gap_in_user_units(gap),
                )
                found.append(WorsenedGap(NoteTemplate.GAP_WITHIN(column=variable.name, label=label), *map(float, ends)))
    return sorted(found, key=lambda setback: -abs(setback.after))

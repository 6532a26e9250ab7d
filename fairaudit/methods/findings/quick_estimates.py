"""Quick least-squares estimates of every gap, to guide the choices that must be made before the audit runs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fairaudit.core.arrays import Bools, Floats
from fairaudit.methods.gap.least_squares import LeastSquares
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE
from fairaudit.methods.raw.strata import stratum_codes_and_labels
from fairaudit.study.prepare import Study

_MOST_CATEGORIES = 8  # of a trait
_CLEAR_Z, _SIZEABLE = 3.5, 0.1  # in standard errors; and as a share of the people


class ApproximateGapKey(NamedTuple):
    """The identity of one quickly estimated comparison. If the user named the two classes, its trait is empty."""

    trait: str = ""
    category: str = ""
    reference: str = ""
    unit: str | None = None

    def reversed(self) -> "ApproximateGapKey":
        """Return the key with category and reference swapped."""
        return self._replace(category=self.reference, reference=self.category)


class ApproximateGap(NamedTuple):
    """A least-squares estimate of one gap, on the standardised scale of the outcome."""

    standardised_gap: float
    standard_error: float
    head_count: float

    @property
    def z(self) -> float:
        """Return the gap divided by its standard error."""
        return self.standardised_gap / self.standard_error


def _category_indicators(study: Study, references: Mapping[str, str] | None) -> dict[ApproximateGapKey, Bools]:
    if references is None:
        return {ApproximateGapKey(): study.protected}
    found = {}
    for trait in study.population.classes.sensitive_attributes:
        name, codes = trait.column.name, trait.codes[study.rows]
        largest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_CATEGORIES]
        reference = references.get(name, trait.labels[largest[0]])
        for code in largest:
            if trait.labels[code] != reference and study.sampling_design.head_count(codes == code) >= MIN_CATEGORY_SIZE:
                found[ApproximateGapKey(name, trait.labels[code], reference)] = codes == code
    return found


def _least_squares_gaps_by_org_unit(
    study: Study, members: Bools, of_class: Floats, of_outcome: Floats
) -> Iterator[tuple[str, ApproximateGap]]:
    """Yield each organisational unit's label and gap, from the class and outcome residuals.

    All units share one residual variance.
    """
    codes, labels = stratum_codes_and_labels(study, study.question.by or "")
    codes, design = study.expand_row_values_to_people(codes) + 1, study.sampling_design

    def total(values: Floats | float) -> Floats:
        return np.asarray(np.bincount(codes, design.weights * values), float)

    centred = of_class - (total(of_class) / np.maximum(total(1), 1e-300))[codes]
    ours, theirs = (np.bincount(codes, design.people_per_entry * side) for side in (members, ~members))
    information, products = total(centred**2), total(centred * of_outcome)
    spread = np.sqrt(total(design.weights / design.people_per_entry * centred**2) * design.weighted_mean(of_outcome**2))
    for code in np.flatnonzero((np.minimum(ours, theirs) >= MIN_CATEGORY_SIZE) & (information > 1e-9)):
        if code:
            standard_error = max(spread[code] / information[code], 1e-12)
            yield labels[code - 1], ApproximateGap(products[code] / information[code], standard_error, ours[code])


def least_squares_category_gaps(
    study: Study, references: Mapping[str, str] | None, units: bool = True
) -> dict[ApproximateGapKey, ApproximateGap]:
    """Return least-squares gaps for each category against its trait's reference, controlling for the other traits.

    Without `references`, the only comparison is of the protected class.
    """
    least_squares = LeastSquares(study)
    study, design = least_squares.study, least_squares.study.sampling_design
    if not (members := _category_indicators(study, references)):
        return {}
    residuals = least_squares.residuals(np.column_stack([*members.values(), study.outcome.values]).astype(float))
    inside, outcome = residuals[:, :-1], residuals[:, -1]
    influence = inside @ np.linalg.pinv(inside.T @ (inside * design.weights[:, None]), 1e-8, hermitian=True)
    gaps = (design.weights * outcome) @ influence
    left = outcome - inside @ gaps
    standard_errors, found = np.sqrt(np.diag(design.sandwich_covariance(influence * left[:, None]))), {}
    for (where, rows), gap, standard_error, terms in zip(
        members.items(), gaps, standard_errors, influence.T, strict=True
    ):
        found[where] = ApproximateGap(float(gap), max(float(standard_error), 1e-12), design.head_count(rows))
        # The category's residual given the other categories, scaled to give its regression coefficient.
        own = terms / max(design.weighted_total(terms**2), 1e-300)
        for unit, one in (
            _least_squares_gaps_by_org_unit(study, rows, own, left + gap * own) if units and study.question.by else ()
        ):
            found[where._replace(unit=unit)] = one
    return found


def category_better_off_than_reference(study: Study) -> str | None:
    """Return a large category that clearly fared better than the usual reference, so should replace it, or else None.

    If the reference category is itself treated badly, others who are treated as badly would show no gap against it.
    """
    (trait, *others), classes = study.population.classes.sensitive_attributes, study.population.classes
    if others or trait.is_banded or len(classes.class_by_value_combination) < 3:
        return None
    cells = least_squares_category_gaps(
        study, {trait.column.name: study.population.reference_class.label_without_column_names}, units=False
    )
    ahead = [where for where, one in cells.items() if one.z > _CLEAR_Z and one.head_count >= _SIZEABLE * study.size]
    return max(ahead, key=lambda where: cells[where].z).category if ahead else None

"""Quick least-squares estimates of every gap, to guide the choices that must be made before the audit runs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fairaudit.core.arrays import Bools, Floats
from fairaudit.methods.gap.baseline import FEWEST
from fairaudit.methods.gap.linear import LeastSquares
from fairaudit.methods.raw.strata import strata_of
from fairaudit.study.prepare import Study

_MOST_CATEGORIES = 8  # of a trait
_CLEARLY, _SIZEABLE = 3.5, 0.1  # in standard errors; and as a share of the people


class Where(NamedTuple):
    """The key of one screened comparison. The key for two named classes has an empty trait."""

    trait: str = ""
    category: str = ""
    reference: str = ""
    unit: str | None = None

    def reversed(self) -> "Where":
        """Return the key with category and reference swapped."""
        return self._replace(category=self.reference, reference=self.category)


class Screened(NamedTuple):
    """A least-squares estimate of one gap, on the standardised scale of the outcome."""

    difference: float
    error: float
    people: float

    @property
    def z(self) -> float:
        """Return the gap divided by its standard error."""
        return self.difference / self.error


def _indicators(study: Study, references: Mapping[str, str] | None) -> dict[Where, Bools]:
    if references is None:
        return {Where(): study.protected}
    found = {}
    for trait in study.population.classes.attributes:
        name, codes = trait.column.name, trait.codes[study.rows]
        largest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_CATEGORIES]
        reference = references.get(name, trait.labels[largest[0]])
        for code in largest:
            if trait.labels[code] != reference and study.design.people(codes == code) >= FEWEST:
                found[Where(name, trait.labels[code], reference)] = codes == code
    return found


def _in_units(study: Study, members: Bools, of_class: Floats, of_outcome: Floats) -> Iterator[tuple[str, Screened]]:
    """Yield each unit's label and gap, from the class and outcome residuals. All units share one residual variance."""
    codes, labels = strata_of(study, study.question.by or "")
    codes, design = study.by_entry(codes) + 1, study.design

    def total(values: Floats | float) -> Floats:
        return np.asarray(np.bincount(codes, design.weights * values), float)

    centred = of_class - (total(of_class) / np.maximum(total(1), 1e-300))[codes]
    ours, theirs = (np.bincount(codes, design.counts * side) for side in (members, ~members))
    information, products = total(centred**2), total(centred * of_outcome)
    spread = np.sqrt(total(design.weights / design.counts * centred**2) * design.mean(of_outcome**2))
    for code in np.flatnonzero((np.minimum(ours, theirs) >= FEWEST) & (information > 1e-9)):
        if code:
            error = max(spread[code] / information[code], 1e-12)
            yield labels[code - 1], Screened(products[code] / information[code], error, ours[code])


def screen(study: Study, references: Mapping[str, str] | None, units: bool = True) -> dict[Where, Screened]:
    """Return least-squares gaps for each category against its trait's reference, controlling for the other traits.

    Without `references`, the only comparison is of the protected class.
    """
    lines = LeastSquares(study)
    study, design = lines.study, lines.study.design
    if not (members := _indicators(study, references)):
        return {}
    residuals = lines.residuals(np.column_stack([*members.values(), study.outcome.values]).astype(float))
    inside, outcome = residuals[:, :-1], residuals[:, -1]
    influence = inside @ np.linalg.pinv(inside.T @ (inside * design.weights[:, None]), 1e-8, hermitian=True)
    gaps = (design.weights * outcome) @ influence
    left = outcome - inside @ gaps
    errors, found = np.sqrt(np.diag(design.covariance(influence * left[:, None]))), {}
    for (where, rows), gap, error, terms in zip(members.items(), gaps, errors, influence.T, strict=True):
        found[where] = Screened(float(gap), max(float(error), 1e-12), design.people(rows))
        own = terms / max(design.total(terms**2), 1e-300)  # the category's residual, given the other categories
        for unit, one in _in_units(study, rows, own, left + gap * own) if units and study.question.by else ():
            found[where._replace(unit=unit)] = one
    return found


def favoured_category(study: Study) -> str | None:
    """Return a sizeable category that is clearly ahead of the reference, if the trait has three or more and one is.

    Against a reference that is harmed itself, others who are harmed as much would show no gap.
    """
    (trait, *others), classes = study.population.classes.attributes, study.population.classes
    if others or trait.banded or len(classes.sides) < 3:
        return None
    cells = screen(study, {trait.column.name: study.population.reference_class.bare_label}, units=False)
    ahead = [where for where, one in cells.items() if one.z > _CLEARLY and one.people >= _SIZEABLE * study.size]
    return max(ahead, key=lambda where: cells[where].z).category if ahead else None

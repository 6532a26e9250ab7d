"""Everything about the classes and categories as wholes."""

from dataclasses import dataclass

from fairaudit.notes import Remark
from fairaudit.parity.baseline import Baseline, testable_categories
from fairaudit.parity.error_rates import ErrorRates, error_rates
from fairaudit.parity.gap import Gap, like_for_like
from fairaudit.parity.rates import Contrasted, Rate, Share, category_rates, contrasted
from fairaudit.parity.stand_ins import StandIn, rank_stand_ins
from fairaudit.parity.strata import Breakdown, breakdown


@dataclass(frozen=True)
class Overview:
    gap: Gap
    raw: Contrasted  # the protected class against the reference
    category_gaps: dict[str, Gap]  # each protected category against the reference class
    untested: dict[str, Remark]  # category -> why it has no like-for-like gap
    rates: tuple[Rate, ...]
    errors: ErrorRates | None
    breakdown: Breakdown | None
    stand_ins: tuple[StandIn, ...]

    @property
    def reversed(self) -> bool:
        """Whether a clear raw gap and the like-for-like gap point opposite ways."""
        return bool(self.gap.raw * self.gap.estimate < 0 and self.raw.p_value < 0.05)


def overview(baseline: Baseline, omit_small: bool) -> Overview:
    study = baseline.study
    categories, untested = testable_categories(study, only_protected=True)
    sides = [
        Share(study.design.people(side & study.outcome.favoured), study.design.people(side))
        for side in (study.protected, ~study.protected)
    ]
    return Overview(
        breakdown=breakdown(study.population, study.recipe.breakdown),
        gap=like_for_like(baseline, baseline.pooled),
        raw=contrasted(*sides),
        category_gaps={category.label: like_for_like(baseline, baseline.contrast(category)) for category in categories},
        untested=untested,
        rates=category_rates(study.population, omit_small),
        errors=error_rates(study.population),
        stand_ins=rank_stand_ins(study),
    )

"""The gaps and raw figures of whole classes and categories, as opposed to subgroups and individuals."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.notes import Note
from fairaudit.core.published_cells import About, ResultAboutPeople
from fairaudit.methods.gap.categories import JointTestOfCategories, category_gaps, joint_test_of_categories
from fairaudit.methods.gap.estimate import like_for_like_gap, people_whose_outcomes_gap_reveals
from fairaudit.methods.gap.least_squares import CovariateEffect, LeastSquares
from fairaudit.methods.gap.nuisance_models import NuisanceModels, testable_categories
from fairaudit.methods.gap.proxies import ProxyVariable
from fairaudit.methods.gap.regression import Regression
from fairaudit.methods.gap.results import Gap, GapVerdict
from fairaudit.methods.gap.stepwise_adjustment import CovariateAdjustmentStep
from fairaudit.methods.raw.amounts import UnadjustedAmounts, raw_amounts, raw_means_test
from fairaudit.methods.raw.bounds import MissingDataBounds, missing_data_bounds
from fairaudit.methods.raw.error_rates import ErrorRates, error_rates
from fairaudit.methods.raw.proportions import RateComparison, compare_rates, proportions_by_group_code
from fairaudit.methods.raw.rates import Rate, category_rates
from fairaudit.methods.raw.strata import RatesByStratum, rates_by_stratum
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.prepare import Study


@dataclass(frozen=True)
class ClassDistributionOverBins(ResultAboutPeople):
    """The bins of one variable in which outcomes are worse than average, and each class's share in them."""

    column: str
    labels: tuple[str, ...]
    protected: float  # the share of the class that is in them
    reference: float
    rate: float  # of everyone in them
    rate_elsewhere: float


@dataclass(frozen=True)
class Overview:
    """All the figures that compare the protected class as a whole with the reference class."""

    gap: Gap
    raw: RateComparison  # the protected class against the reference
    category_gaps: dict[str, Gap]  # by label: each protected category against the reference class
    untested: dict[str, Note]  # category -> why it has no like-for-like gap
    stand_ins: tuple[ProxyVariable, ...]
    joint: JointTestOfCategories
    absorbed: tuple[tuple[str, ...], ...]  # by the balance check
    people_disclosed_by_gap_alone: About = field(repr=False, compare=False)  # what the `gap` alone tells of people
    # Of a decision:
    rates: tuple[Rate, ...] = ()
    errors: ErrorRates | None = None
    breakdown: RatesByStratum | None = None
    bounds: MissingDataBounds | None = None  # None if nobody's class or outcome is unknown
    # Of an amount:
    amounts: UnadjustedAmounts | None = None
    # The overviews of a review lack the rest.
    regression: Regression = field(default_factory=Regression)
    ladder: tuple[CovariateAdjustmentStep, ...] = ()
    covariates: tuple[CovariateEffect, ...] = ()
    concerns: tuple[Concern, ...] = ()  # the open ones
    mix: ClassDistributionOverBins | None = None  # of the variable that moves the gap most

    @property
    def reversed(self) -> bool:
        """Return whether a significant raw gap and a non-negligible like-for-like gap point in opposite directions."""
        gap = self.gap
        sizeable = abs(gap.estimate) >= max(abs(gap.raw) / 10, gap.standard_error / 2)
        is_opposite = gap.raw * gap.estimate < 0 and not gap.low <= gap.raw <= gap.high
        return bool(is_opposite and self.raw.is_significant and sizeable)

    @property
    def is_due_to_the_mix(self) -> bool:
        """Return whether a significant raw gap is reversed, or all but vanishes, among comparable people."""
        gap = self.gap
        is_gone = self.raw.is_significant and gap.verdict == GapVerdict.NO_GAP and abs(gap.estimate) < abs(gap.raw) / 10
        return bool(self.reversed or (is_gone and not gap.low <= gap.raw <= gap.high))

    @property
    def raw_standard_error(self) -> float:
        """Return the standard error of the raw gap."""
        return abs(self.gap.raw / self.raw.deviations) if self.raw.deviations else 0.0

    @property
    def regression_disagrees(self) -> bool:
        """Return whether the conventional regression's gap differs markedly from FairAudit's: by two standard errors as
        a rule.
        """
        gap, other = self.gap, self.regression
        theta, standard_error = gap.theta, gap.measure.standard_error(gap.test.theta, gap.test.standard_error)
        bar = 2 if (gap.test.p_value < 0.05) == (other.p_value < 0.05) else 1
        # On a strict pay scale the gap has no error at all, while a straight line has.
        standard_error = standard_error if gap.measure.is_rate else max(standard_error, (other.high - other.low) / 4)
        return bool(not gap.few_events and abs(theta - other.estimate) > bar * standard_error)

    @property
    def open_data_questions(self) -> list[Concern]:
        """Return the open concerns about the data, as opposed to those about the context variables."""
        return [concern for concern in self.concerns if concern.is_about_data_error]

    @property
    def in_doubt(self) -> list[str]:
        """Return the variables that are doubtful or have an open concern, by descending effect on the gap."""
        return [step.added[0] for step in reversed(self.ladder) if step.in_doubt]

    @property
    def gap_without_doubtful_context(self) -> Gap:
        """Return the gap that controls only for the context variables that are not in doubt."""
        return next((step.gap for step in reversed(self.ladder) if not step.in_doubt), self.gap)


def class_distribution_over_variable(study: Study, name: str) -> ClassDistributionOverBins | None:
    """Return how the classes are spread over one variable, to explain a reversal of the gap (Simpson, 1951)."""
    variable, design = next(one for one in study.context if one.name == name), study.sampling_design
    sizes, totals = (np.bincount(variable.bins, design.weights * part) for part in (1, study.outcome.values))
    harsh = totals < sizes * design.weighted_mean(study.outcome.values)
    if not (there := harsh[variable.bins]).any() or there.all() or not study.outcome.measure.is_rate:
        return None
    labels = tuple(variable.labels[place] for place in np.flatnonzero(harsh))
    sides = (study.protected, ~study.protected)
    protected, reference = (design.weighted_mean(there, side) for side in sides)
    sizes_told = (study.people_behind_statistic(side & part, None) for side in sides for part in (there, ~there))
    about = (study.people_behind_statistic(there), study.people_behind_statistic(~there), *sizes_told)
    return ClassDistributionOverBins(
        name, labels, protected, reference, study.rate_or_mean(there), study.rate_or_mean(~there), about=about
    )


def overview(
    models: NuisanceModels, least_squares: LeastSquares, stand_ins: tuple[ProxyVariable, ...], omit_small: bool
) -> Overview:
    """Return the like-for-like gaps of the protected class and its categories, with the raw figures that suit the
    outcome.
    """
    study, gap = models.study, like_for_like_gap(models, models.data_for_whole_protected_class)
    categories, untested = testable_categories(study, only_protected=True)
    common = partial(
        Overview,
        gap=gap,
        people_disclosed_by_gap_alone=people_whose_outcomes_gap_reveals(models, models.data_for_whole_protected_class),
        category_gaps={category.label: one for category, one in category_gaps(models, categories).items()},
        untested=untested,
        stand_ins=stand_ins,
        joint=joint_test_of_categories(models, least_squares, categories),
        absorbed=tuple(
            tuple(variable.name for variable in part)
            for part in models.data_for_whole_protected_class.fixed_effect_sets
        ),
    )
    if isinstance(study.outcome, AmountOutcome):
        return common(raw=raw_means_test(study, study.outcome), amounts=raw_amounts(study, least_squares, gap))
    sides = proportions_by_group_code(
        study.protected.astype(int), study.sampling_design, np.ones(len(study), bool), study.outcome.is_favourable
    )
    return common(
        raw=compare_rates(sides[1], sides[0]),
        rates=category_rates(study.population, omit_small),
        errors=error_rates(study.population),
        breakdown=rates_by_stratum(models),
        bounds=missing_data_bounds(study.population),
    )

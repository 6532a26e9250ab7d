"""The gap period by period, whether it changed, and whether each flagged group persists."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy import stats

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools
from fairaudit.core.sequence_results import SequenceLikeResult
from fairaudit.methods.gap.estimate import (
    gap_with_raw_figures_only,
    gaps_within_subsets,
    like_for_like_gap,
    people_in_and_outside_category,
)
from fairaudit.methods.gap.nuisance_models import NuisanceModels, TwoClassData
from fairaudit.methods.gap.results import POWER, Gap, GapTest, GapVerdict, UntestableReason, holm_corrected
from fairaudit.methods.groups.results import Group
from fairaudit.methods.process.change import PeriodEstimates, compare_periods, data_recalibrated_to_period
from fairaudit.methods.process.periods import Periods
from fairaudit.models.features import Features
from fairaudit.spec.period_and_cutoff_options import TimeUnit
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.labels import label_for_conditions
from fairaudit.study.prepare import Study, features_of

CHANGE_ALPHA = 0.01  # a trend is looked at again every quarter, so a change needs more evidence than a gap does
_MOST_GROUPS = 12


class ChangeVerdict(StrEnum):
    """The verdict on whether a gap changed over time."""

    CHANGED = "changed"
    MIX_ONLY = "only the mix moved"
    UNCLEAR = "may have changed"
    NO_CHANGE = "no change"
    TOO_LITTLE_DATA = "too little data"


class GapPersistence(StrEnum):
    """Whether a flagged subgroup's gap persists in the last period, is new there, or is gone."""

    PERSISTS = "persists"
    NEW = "new"
    GONE = "gone"
    UNCLEAR = "cannot tell"


@dataclass(frozen=True)
class Period:
    """The gap in one period."""

    name: str
    gap: Gap


@dataclass(frozen=True)
class GapChange:
    """The clearest change in a gap over time: some periods against the others, with the mix of people held fixed."""

    movement: ChangeVerdict
    periods: tuple[str, ...] = ()
    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan  # of any change
    raw_p_value: float = np.nan  # of any change in the raw gap
    detectable: float = np.nan  # the step halfway that would be found four times in five

    @property
    def is_significant(self) -> bool:
        """Return whether the p-value is under 5%, which is not yet enough to call it a change."""
        return self.p_value < 0.05


@dataclass(frozen=True)
class GroupTrend:
    """One flagged group's gap in each period, and whether it persists."""

    label: str
    periods: tuple[Period, ...]
    change: GapChange
    persistence: GapPersistence


@dataclass(frozen=True, eq=False)
class Trend(SequenceLikeResult[Period]):
    """The protected class's gap in each period, with the test of a change and each flagged group's trend."""

    column: str
    unit: TimeUnit | None
    periods: tuple[Period, ...]  # their p-values and verdicts allow for their number
    change: GapChange
    moved: str | None  # the variable whose mix moved the raw gap most
    undated: int  # people
    groups: tuple[GroupTrend, ...]
    order_assumed: bool = False

    def _items(self) -> Sequence[Period]:
        return self.periods

    @property
    def worse(self) -> list[Period]:
        """Return the periods in which the protected class fared significantly worse."""
        return [one for one in self if one.gap.verdict == GapVerdict.PROTECTED_WORSE]

    @property
    def moved_against(self) -> bool:
        """Return whether the clearest change is to the protected class's disadvantage."""
        return bool(self[0].gap.measure.higher_is_better_sign * self.change.estimate < 0)

    @property
    def p_value(self) -> float:
        return self.change.p_value


def _verdict_on_whether_gap_changed(
    p_value: float, raw: PeriodEstimates, explained: PeriodEstimates, plain: PeriodEstimates
) -> ChangeVerdict:
    if p_value < 0.05:
        return ChangeVerdict.CHANGED if p_value < CHANGE_ALPHA else ChangeVerdict.UNCLEAR
    if plain.most_significant_change()[1] < CHANGE_ALPHA or (
        raw.most_significant_change()[1] < 0.05 and explained.most_significant_change()[1] < CHANGE_ALPHA
    ):
        return ChangeVerdict.MIX_ONLY
    return ChangeVerdict.UNCLEAR if raw.most_significant_change()[1] < CHANGE_ALPHA else ChangeVerdict.NO_CHANGE


class StudyOverPeriods:
    """One study with its periods, in which any comparison can be followed over time."""

    def __init__(self, models: NuisanceModels, periods: Periods) -> None:
        self.baseline, self.periods, study = models, periods, models.study
        dated = [name for name, kind in study.preparation_recipe.column_kinds.items() if kind == ColumnKind.DATE]
        self.timeless = [one for one in study.context if one.name not in (periods.column, *dated)]
        self._features: Features = features_of(self.timeless, study.sampling_design)

    def gaps_by_period(self, contrast: TwoClassData, row_mask: Bools) -> tuple[list[Gap], GapChange]:
        """Return the gap among some entries in each period, and the test of a change."""
        baseline, outcome, gaps, parts = self.baseline, self.baseline.study.outcome, [], dict[int, TwoClassData]()
        codes = np.where(row_mask, self.periods.codes, -1)
        measured = gaps_within_subsets(baseline, contrast, codes)
        for code in range(len(self.periods.labels)):
            places = np.flatnonzero(codes[contrast.entry_indices] == code)
            entries, inside = contrast.entry_indices[places], contrast.is_in_category[places]
            about = people_in_and_outside_category(baseline.study, entries, inside)
            design = contrast.sampling_design[places]
            gap = measured.get(code) or gap_with_raw_figures_only(
                outcome[entries], design, inside, UntestableReason.NO_COUNTERPARTS, about
            )
            gaps.append(gap)
            if not (gap.obstacle or gap.few_events) and np.ptp(outcome.values[entries].astype(float)):
                parts[code] = data_recalibrated_to_period(contrast, places, outcome, baseline.features)
        tests = {code: like_for_like_gap(baseline, part).test for code, part in parts.items()}
        tests = {code: test for code, test in tests.items() if np.isfinite(test.p_value)}
        return gaps, self._test_change({code: parts[code] for code in tests}, list(tests.values()))

    def _test_change(self, parts: dict[int, TwoClassData], tests: Sequence[GapTest]) -> GapChange:
        if len(parts) < 2:
            return GapChange(ChangeVerdict.TOO_LITTLE_DATA)
        study, measure = self.baseline.study, self.baseline.study.outcome.measure
        values, standard_errors = np.array([(test.theta, test.standard_error) for test in tests]).T
        raw, alike, explained = compare_periods(
            list(parts.values()), standard_errors, study.outcome, self._features, study.sampling_design
        )
        shift, p_value = alike.most_significant_change()
        margin, labels = stats.norm.ppf(0.975) * shift.standard_error, [self.periods.labels[code] for code in parts]
        bar = stats.norm.isf(CHANGE_ALPHA / 2 / (1 if len(parts) == 2 else 2 * (2 * len(parts) - 3))) + stats.norm.ppf(
            POWER
        )
        return GapChange(
            _verdict_on_whether_gap_changed(
                p_value, raw, explained, PeriodEstimates(values, np.diag(standard_errors**2))
            ),
            tuple(labels[shift.first_period_index : shift.last_period_index + 1]),
            float(measure.gap_in_user_units(shift.gap_difference)),
            *measure.interval_in_user_units(shift.gap_difference - margin, shift.gap_difference + margin),
            p_value=p_value,
            raw_p_value=raw.most_significant_change()[1],
            detectable=measure.standard_error(0, bar * 2 / np.sqrt(np.sum(1 / np.maximum(standard_errors, 1e-9) ** 2))),
        )

    def variable_whose_distribution_changed_most(self) -> str | None:
        """Return the context variable whose joint distribution with the protected class differs most
        between periods.
        """
        study, dated = self.baseline.study, self.periods.codes >= 0

        def unevenness(variable: ContextVariable) -> float:
            cells = 2 * variable.bins.astype(int) + study.protected
            table = pd.crosstab(
                self.periods.codes[dated], cells[dated], study.sampling_design.people_per_entry[dated], aggfunc="sum"
            )
            found = stats.chi2_contingency(table.fillna(0), correction=False)
            return float(found.statistic - found.dof)

        return max(self.timeless, key=unevenness).name if self.timeless else None

    def trend_of_group(self, group: Group) -> GroupTrend | None:
        """Return a flagged group's trend, ignoring its conditions on time, or None if it is then the whole class."""
        study = self.baseline.study
        assert group.contrast is not None
        used, category = [one for one in self.timeless if one.name in group.conditions], group.contrast.category
        if not used and np.array_equal(study.category_mask(category), study.protected):
            return None
        among = np.ones(len(study), bool)
        for variable in used:
            among &= variable.bins == variable.labels.index(group.conditions[variable.name])
        gaps, change = self.gaps_by_period(self.baseline.contrast(category), among)
        label = label_for_conditions(dict(category.conditions) | {one.name: group.conditions[one.name] for one in used})
        periods = tuple(map(Period, self.periods.labels, gaps))
        return GroupTrend(label, periods, change, _classify_gap_persistence(gaps, change, self.periods))


def _classify_gap_persistence(gaps: Sequence[Gap], change: GapChange, periods: Periods) -> GapPersistence:
    """Return whether a gap persists, is new or is gone. The last two need a significant change between periods."""
    is_worse = [gap.verdict == GapVerdict.PROTECTED_WORSE for gap in gaps]
    changed = change.movement == ChangeVerdict.CHANGED and periods.labels[-1] in change.periods
    widened = gaps[0].measure.higher_is_better_sign * change.estimate < 0
    if is_worse[-1]:
        earlier = is_worse[: periods.labels.index(change.periods[0])] if changed else [True]
        return GapPersistence.NEW if widened and not any(earlier) else GapPersistence.PERSISTS
    return GapPersistence.GONE if changed and not widened else GapPersistence.UNCLEAR


def without_last_period(study: Study, periods: Periods) -> Study:
    """Return the study without the people of its last period, keeping the same context variables and bins."""
    rows = np.flatnonzero(periods.codes < len(periods.labels) - 1)
    return study.restricted_to_people(rows, study.sampling_design[rows])


def trend(models: NuisanceModels, periods: Periods, flagged: Sequence[Group]) -> Trend:
    """Return the gap in each period and the test of a change, for the whole class and for each flagged group."""
    study, timeline, groups = models.study, StudyOverPeriods(models, periods), {}
    gaps, change = timeline.gaps_by_period(models.data_for_whole_protected_class, np.ones(len(study), bool))
    for done, group in enumerate(flagged[:_MOST_GROUPS]):
        long_tasks.report_progress("Following the groups over time", done / len(flagged))
        if followed := timeline.trend_of_group(group):
            groups[followed.label] = followed
    return Trend(
        column=periods.column,
        unit=periods.unit,
        periods=tuple(map(Period, periods.labels, holm_corrected(gaps))),
        change=change,
        moved=timeline.variable_whose_distribution_changed_most()
        if change.movement == ChangeVerdict.MIX_ONLY
        else None,
        undated=study.sampling_design.head_count(periods.codes < 0),
        groups=tuple(groups.values()),
        order_assumed=periods.order_assumed,
    )

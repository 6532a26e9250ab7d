"""The search for subgroups under one kind of comparison: mine the rules, filter them, and measure those that remain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from fairaudit.core import long_tasks
from fairaudit.core.compact_arrays import compact_array
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.methods.gap.estimate import gap_among_masked_rows, like_for_like_gap, people_in_and_outside_category
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE, NuisanceModels, testable_categories
from fairaudit.methods.gap.results import POWER
from fairaudit.methods.groups.effects import odds_ratio, subgroup_gap_in_amount
from fairaudit.methods.groups.mining import MIN_SUPPORT, MOST_MINED_ROWS, RuleConditions, mine_rules
from fairaudit.methods.groups.nesting import CHI2_AT_5_PERCENT, SelectedRule, nest_subgroups_under_wider_groups
from fairaudit.methods.groups.results import FlaggedGroups, Group, GroupWithoutCounterparts, RuleStatus
from fairaudit.methods.groups.rule_set import MOST_SEARCHED, RuleSet
from fairaudit.methods.groups.selection import MOST_GROUPS
from fairaudit.spec.settings import CompareWith, Settings
from fairaudit.study.labels import label_for_conditions

_MOST_ISOLATED = 5
# The share of its category that a group of no, one and two conditions typically covers.
_TYPICAL_GROUP_SHARES = {
    NoteTemplate.WHOLE_CLASS(): 1.0,
    NoteTemplate.QUARTER_OF_CLASS(): 0.25,
    NoteTemplate.TWENTIETH_OF_CLASS(): 0.05,
}


class SubgroupSearch:
    """One search for subgroups. The rules are mined once, so `find_groups` can be repeated with other thresholds."""

    def __init__(self, models: NuisanceModels, compare: CompareWith, settings: Settings, index: pd.Index) -> None:
        self.baseline, self.compare, self.settings, self.index = models, compare, settings, index
        study, alpha = models.study, settings.alpha
        self.items = RuleConditions(study)
        categories, self.untested = testable_categories(study, only_protected=compare == CompareWith.LIKE_FOR_LIKE)
        self.obstacle = (
            None
            if compare == CompareWith.EVERYONE
            else like_for_like_gap(models, models.data_for_whole_protected_class).obstacle
        )
        pooled = study.population.protected_class
        has_pooled = (
            compare == CompareWith.LIKE_FOR_LIKE
            and study.sampling_design.head_count(study.protected) >= MIN_CATEGORY_SIZE
        )
        if has_pooled:
            categories = [c for c in categories if study.category_mask(c).sum() < study.protected.sum()]
        share = alpha / 2 if has_pooled and categories else alpha
        levels = dict.fromkeys(categories, share / max(len(categories), 1))
        levels = {} if self.obstacle else ({pooled: share} if has_pooled else {}) | levels

        mined = {}
        for done, category in enumerate(levels):
            long_tasks.report_progress("Mining rules", done / len(levels))
            mined[category] = mine_rules(self.items, category, settings.depth, settings.seed)
        self.rule_sets: list[RuleSet] = []
        if compare == CompareWith.EVERYONE and mined:
            self.rule_sets.append(RuleSet(models, self.items, list(mined.values()), None, alpha))
        elif compare != CompareWith.EVERYONE:
            for category, level in levels.items():
                contrast = models.contrast(category, against_all=compare == CompareWith.ALL_OTHERS)
                if (gap := like_for_like_gap(models, contrast)).obstacle or gap.few_events:
                    self.untested[category.label] = (
                        NoteTemplate.NO_COUNTERPARTS() if gap.obstacle else NoteTemplate.SCANT()
                    )
                else:
                    self.rule_sets.append(RuleSet(models, self.items, [mined[category]], contrast, level))

    def kept_rules(self, support: float, confidence: float) -> list[SelectedRule]:
        """Return the rules that each category's regression filter keeps."""
        kept = []
        for done, rule_set in enumerate(self.rule_sets):
            with long_tasks.reporting_progress_as_step("Filtering the rules by regression", done, len(self.rule_sets)):
                model = rule_set.select_rules(support, confidence)
            for index in sorted(model):
                rule = rule_set.rules[index]
                in_context = self.items.mask_meeting_all_conditions(rule.condition_items)
                members = in_context & self.baseline.study.category_mask(rule.category)
                kept.append(SelectedRule(rule_set, model, index, members, in_context))
        return kept

    def _group_from_rule(self, kept: SelectedRule) -> Group:
        """Return a kept rule as a group, with the usual gap estimate and an interval that allows for the search."""
        study = self.baseline.study
        contrast = kept.rule_set.contrast
        (rows, compared) = kept.sample_of_members_and_comparators()
        members, critical = kept.is_member[rows], float(np.sqrt(kept.rule_set.penalties[kept.rule_index]))
        people, measure = compact_array(np.flatnonzero(kept.is_member)), study.outcome.measure
        rate, odds = study.rate_or_mean(people), np.nan
        if (
            contrast
            and (own := gap_among_masked_rows(self.baseline, contrast, kept.meets_context_conditions))
            and not own.obstacle
        ):
            own = own.with_verdict(0, critical_z=critical)
            gap, low, high = own.estimate, own.low, own.high
        elif measure.is_rate:
            gap = rate - study.rate_or_mean(rows[~members])
        else:
            gap, low, high = subgroup_gap_in_amount(compared, members, critical)
        if measure.is_rate:
            odds, low, high = odds_ratio(compared, members, critical)
        positions = compact_array(np.flatnonzero(np.bincount(study.positions[people])))
        return Group(
            conditions=kept.conditions,
            members=self.index[positions],
            positions=positions,
            size=study.sampling_design.head_count(people),
            rate=rate,
            comparable_size=compared.sampling_design.head_count(~members),
            comparable_rate=measure.mean_if_gap_closed(gap, rate),
            odds_ratio=odds,
            low=low,
            high=high,
            p_value=kept.rule_set.corrected_p_value(kept.rule_fit, kept.rule_index, self.settings.alpha),
            member_entry_indices=people,
            meets_context_conditions=kept.meets_context_conditions,
            contrast=kept.rule_set.contrast,
            measure=study.outcome.measure,
            about=people_in_and_outside_category(study, rows, kept.is_member[rows]),
        )

    def _groups_with_nobody_to_compare(self) -> list[GroupWithoutCounterparts]:
        """Return the widest subgroups that fared clearly badly but have no comparable people in the other class."""
        study = self.baseline.study
        found: list[GroupWithoutCounterparts] = []
        covered = np.zeros(len(study), bool)
        for rule_set in self.rule_sets:
            if rule_set.contrast is None:
                continue
            # Several conditions that each lower an amount a little are bound to put it in the worse half together.
            simple = (rule_set.lengths <= 1) | study.outcome.measure.is_rate
            lonely = np.flatnonzero(rule_set.distinct & ~rule_set.testable & simple)
            refusals = rule_set.highest_refusal_rate_of_comparators(lonely)
            effective_share = rule_set.design.inverse_design_effect
            refused = np.round(effective_share * rule_set.refused[lonely])
            sizes = np.round(effective_share * rule_set.sizes[lonely])
            chance = stats.binom.sf(refused - 1, sizes, refusals)
            lonely = lonely[chance * len(lonely) < rule_set.level]
            for index in lonely[np.argsort(-rule_set.sizes[lonely], kind="stable")]:
                people = rule_set.rows[rule_set.coverage.rows_covered(index) & rule_set.contrast.is_in_category]
                if len(found) < _MOST_ISOLATED and study.sampling_design.weighted_mean(covered, people) < 0.5:
                    covered[people] = True
                    size, rate = study.sampling_design.head_count(people), study.rate_or_mean(people)
                    others, about = int(rule_set.others[index]), (study.people_behind_statistic(people),)
                    found.append(GroupWithoutCounterparts(rule_set.conditions(index), size, rate, others, about=about))
        return found

    def _rules_table(self, support: float, confidence: float, shown_rules: Sequence[SelectedRule]) -> pd.DataFrame:
        """Return a table of the mined rules that pass the thresholds, each with the index of the flagged group that
        explains it.

        A group explains away a rule that looks adverse on its own, overlaps it, and adds nothing once it is known.
        """
        frames = []
        for rule_set in self.rule_sets:
            explainer = np.full(len(rule_set.rules), -1)
            if shown_rules:
                adverse = rule_set.stepwise_filter.approximate_likelihood_gains(frozenset())[:, 0] > CHI2_AT_5_PERCENT
                inside = True if rule_set.contrast is None else rule_set.contrast.is_in_category
                members = (one.is_member[rule_set.rows] & inside for one in shown_rules)
                overlap = rule_set.coverage.head_counts(rule_set.design, *members)[0]
                jaccard = overlap / (
                    rule_set.sizes[:, None] + [one.head_count(one.is_member) for one in shown_rules] - overlap
                )
                explainer = np.where(adverse & overlap.any(axis=1), jaccard.argmax(axis=1), -1)
            if_tested = np.where(explainer >= 0, RuleStatus.EXPLAINED_AWAY, RuleStatus.NOT_FLAGGED)
            status = np.where(rule_set.testable, if_tested, RuleStatus.UNTESTABLE)
            for place, one in enumerate(shown_rules):
                if one.rule_set is rule_set:
                    status[one.rule_index], explainer[one.rule_index] = RuleStatus.FLAGGED, place
            passing = np.flatnonzero(rule_set.passes_thresholds(support, confidence))
            columns = {
                "rule": [label_for_conditions(rule_set.conditions(index)) for index in passing.tolist()],
                "people": rule_set.sizes[passing],
                "support": rule_set.refused[passing] / self.baseline.study.size,
                "confidence": rule_set.refused[passing] / rule_set.sizes[passing],
                "status": status[passing],
                "group": explainer[passing],
            }
            frames.append(pd.DataFrame(columns))
        names = ["rule", "people", "support", "confidence", "status", "group"]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=names)

    def _notes(self, kept: Sequence[SelectedRule]) -> list[Note]:
        notes = []
        mined = [found for rule_set in self.rule_sets for found in rule_set.mined]
        if cut := [
            found
            for found in mined
            if found.minimum_support > MIN_SUPPORT or found.max_conditions < self.settings.depth
        ]:
            labels = [found.rules[0].category.label for found in cut]
            share, depth = max(found.minimum_support for found in cut), min(found.max_conditions for found in cut)
            notes.append(NoteTemplate.SEARCH_NARROWED(categories=labels, share=share, depth=depth))
        if any(rule_set.sizes.max() > MOST_MINED_ROWS for rule_set in self.rule_sets):
            notes.append(NoteTemplate.MINED_ON_SAMPLE(people=MOST_MINED_ROWS))
        if any(rule_set.is_sampled for rule_set in self.rule_sets):
            notes.append(NoteTemplate.TESTED_ON_SAMPLE(people=2 * MOST_SEARCHED))
        if any(len(one.rule_fit) >= MOST_GROUPS for one in kept):
            notes.append(NoteTemplate.MOST_GROUPS_REACHED(most=MOST_GROUPS))
        return notes

    def _minimum_detectable_gaps(self) -> dict[Note, float]:
        """Return the minimum detectable gap for subgroups of some typical sizes, scaled from the whole category's
        standard error.
        """
        if not self.rule_sets or (contrast := (rule_set := self.rule_sets[0]).contrast) is None:
            return {}
        standard_error = self.baseline.study.outcome.measure.standard_error(
            0, like_for_like_gap(self.baseline, contrast).test.standard_error
        )
        standard_error *= np.sqrt(rule_set.design.head_count() / rule_set.stepwise_filter.design.head_count())
        detectable = {}
        for length, (kind, share) in enumerate(_TYPICAL_GROUP_SHARES.items()):
            if len(penalties := rule_set.penalties[rule_set.lengths == length]):
                detectable[kind] = float((np.sqrt(penalties[0]) + stats.norm.ppf(POWER)) * standard_error / share**0.5)
        return detectable

    def find_groups(self, support: float, confidence: float) -> FlaggedGroups:
        """Return the flagged groups with their effects, and the status of every other rule."""
        kept = self.kept_rules(support, confidence)
        nested: dict[SelectedRule, list[SelectedRule]] = (
            {one: [] for one in kept}
            if self.compare == CompareWith.EVERYONE
            else nest_subgroups_under_wider_groups(kept)
        )
        shown = sorted(
            nested, key=lambda one: -one.rule_set.stepwise_filter.conservative_chi_square(one.rule_fit, one.rule_index)
        )
        rules = self._rules_table(support, confidence, shown)
        groups = []
        for place, one in enumerate(shown):
            long_tasks.report_progress("Measuring the groups", place / len(shown))
            explained = np.flatnonzero((rules["group"] == place) & (rules["status"] == RuleStatus.EXPLAINED_AWAY))
            within = tuple(self._group_from_rule(part) for part in nested[one])
            groups.append(replace(self._group_from_rule(one), within=within, explained_rule_rows=explained.tolist()))
        rules["group"] = np.array([group.label for group in groups] + [""])[rules["group"].to_numpy(int)]
        return FlaggedGroups(
            compare=self.compare,
            groups=tuple(groups),
            rules=rules,
            candidates=sum(len(rule_set.rules) for rule_set in self.rule_sets),
            groups_without_counterparts=tuple(self._groups_with_nobody_to_compare()),
            untested=self.untested,
            notes=tuple(self._notes(kept)),
            detectable=self._minimum_detectable_gaps() if len(rules) else {},
            obstacle=self.obstacle,
        )

"""The audit's figures as JSON, for other programs. Only the fields that are named here are written."""

import json
import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from fairaudit.core.concern import Concern
from fairaudit.core.notes import Note
from fairaudit.core.version import VERSION
from fairaudit.engine.result import AuditResult
from fairaudit.methods.gap.categories import Joint
from fairaudit.methods.gap.estimate import Gap
from fairaudit.methods.gap.ladder import Rung
from fairaudit.methods.gap.linear import Covariate
from fairaudit.methods.gap.regression import Coefficient, Regression, Term
from fairaudit.methods.gap.stand_ins import StandIn
from fairaudit.methods.groups.results import FlaggedGroups, Group
from fairaudit.methods.overview import Overview
from fairaudit.methods.people.scores import Chance, Score
from fairaudit.methods.process.cutoffs import Cutoffs, Rival
from fairaudit.methods.process.funnel import Funnel, Oddity, Passage, Stage
from fairaudit.methods.process.trend import Change, GroupTrend, Period, Trend
from fairaudit.methods.process.validity import Band, ClassScore, Estimate, Validity
from fairaudit.methods.raw.bounds import Bounds
from fairaudit.methods.raw.error_rates import ErrorRates, Errors
from fairaudit.methods.raw.levels import CategoryLevel, Explained, Level, Levels, StratumLevels
from fairaudit.methods.raw.rates import Rate
from fairaudit.methods.raw.shares import Contrasted, Share
from fairaudit.methods.raw.strata import Breakdown, Shortfall, Stratum
from fairaudit.report.parts.record import all_notes, left_out
from fairaudit.report.public import in_words
from fairaudit.report.text.notes import worded
from fairaudit.report.text.verdict import headline

_GROUP_FIGURES = "size rate comparable_size comparable_rate odds_ratio low high p_value excess"
_FIELDS: dict[type, str] = {
    Overview: "gap raw category_gaps untested rates errors breakdown stand_ins reversed "
    "joint bounds absorbed regression ladder covariates concerns in_doubt amounts",
    Gap: "raw estimate low high verdict error size rate reference_size reference_rate covered reference_covered "
    "obstacle detectable p_value shortfall shortfall_interval robustness",
    Share: "count total value interval",
    Contrasted: "ratio below_four_fifths deviations p_value adverse_ratio",
    Rate: "column label side favoured share benchmark against_benchmark too_small under_two_percent corrected_p_value",
    Errors: "column label true_positives false_positives precision",
    ErrorRates: "protected reference categories unknown gap",
    Stratum: "label protected reference comparison shortfall",
    Breakdown: "column strata odds_ratio low high p_value homogeneity_p_value",
    StandIn: "name auc strong",
    Group: f"conditions {_GROUP_FIGURES} gap within",
    Levels: "protected reference categories strata explained",
    Level: "people mean median",
    CategoryLevel: "column label side level",
    StratumLevels: "label protected reference",
    Explained: "variables extremes together",
    Shortfall: "estimate low high",
    Joint: "statistic df p_value",
    Bounds: "low high no_class no_outcome",
    Regression: "estimate low high p_value odds_ratio odds_low odds_high people coefficients",
    Coefficient: "term estimate error low high p_value",
    Term: "column value rare",
    Rung: "name added gap in_doubt approximate",
    Covariate: "name shift partial_r2_class partial_r2_outcome",
    Concern: "column message options dismissal rows",
    Funnel: "passages stages overall oddities",
    Passage: "name start end gap ratio share waiting context tests in_doubt without_doubts at_fault",
    Stage: "name protected reference",
    Oddity: "what people",
    Trend: "column unit periods change moved undated groups",
    Period: "name gap",
    Change: "movement periods estimate low high p_value raw_p_value detectable",
    GroupTrend: "label periods change persistence",
    Validity: "protected reference difference bands miscalibration",
    ClassScore: "people mean deviation auc",
    Estimate: "value low high",
    Band: "low high protected reference",
    Rival: "name direction cutoff protected_rate reference_rate impact_ratio accuracy difference",
    Score: "mean marked",
    Chance: "observed expected low high",
}


def _plain(value: Any) -> Any:
    """JSON has no NaN: what cannot be estimated is null."""
    if type(value) in _FIELDS:
        return {name: _plain(getattr(value, name)) for name in _FIELDS[type(value)].split()}
    if isinstance(value, Note):
        return worded(value)
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def groups_frame(searches: Sequence[FlaggedGroups]) -> pd.DataFrame:
    figures = _GROUP_FIGURES.split()
    if any(not group.measure.is_rate for found in searches for group in found):
        figures[figures.index("odds_ratio")] = "gap"
    rows = [
        (found.compare, group.label, *(getattr(group, name) for name in figures))
        for found in searches
        for group in found
    ]
    return pd.DataFrame(rows, columns=["compare", "group", *figures])


def _cutoffs(found: Cutoffs) -> dict[str, Any]:
    """The whole table is a file of its own."""
    marked = {
        mark: next(iter(found.table[found.table[mark]].to_dict("records")), None) for mark in ("today", "nearest")
    }
    return {
        "score": found.column.name,
        "direction": found.direction,
        **marked,
        "validity": found.validity,
        "rivals": found.rivals,
    }


def summary_json(result: AuditResult) -> bytes:
    study, overview, dataset = result.study, result.overview, result.study.columns.dataset
    assert result.repair is not None
    repaired, after = result.repair.repaired, result.repair.review.after
    summary = {
        "fairaudit": VERSION,
        "file": {"name": dataset.source.name, "sha256": dataset.source.sha256, "rows": len(dataset.table)},
        "question": study.question.values(),
        "settings": result.settings.values(),
        "compared": study.size,
        "left_out": left_out(study),
        "excluded": study.recipe.excluded,
        "notes": all_notes(study),
        "headline": [
            " ".join([f"{callout.title}.", *callout.lines])
            for callout in headline(study, overview, result.groups, result.further)
        ],
        **_plain(in_words(overview)),
        "groups": {found.compare: found.groups for found in result.searches},
        "scores": result.people.scores,
        "funnel": result.further.funnel,
        "trend": result.further.trend,
        "cutoffs": result.further.cutoffs and _cutoffs(result.further.cutoffs),
        "repair": repaired.plan.values()
        | {"changed": repaired.changed, "notes": repaired.notes, "gap_after": after.gap}
        | ({"cost": repaired.cost} if study.question.better else {}),
    }
    return (json.dumps(_plain(summary), indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()

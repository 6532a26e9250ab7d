"""The audit's figures as JSON, for other programs."""

import json
import math
from dataclasses import asdict, is_dataclass
from importlib.metadata import version
from typing import Any

import pandas as pd

from fairaudit.analysis import Analysis
from fairaudit.groups.results import Findings, Group
from fairaudit.present.verdict import headline
from fairaudit.repair.result import Plan

_GROUP_FIGURES = (
    "size",
    "rate",
    "comparable_size",
    "comparable_rate",
    "odds_ratio",
    "low",
    "high",
    "p_value",
    "excess",
)


def _plain(value: Any) -> Any:
    """Results come with their derived figures. JSON has no NaN: what cannot be estimated is null."""
    if is_dataclass(value):
        derived = [name for name, member in vars(type(value)).items() if isinstance(member, property)]
        value = {name: getattr(value, name) for name in [*vars(value), *derived]}
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _figures(group: Group) -> dict[str, Any]:
    return {name: getattr(group, name) for name in _GROUP_FIGURES}


def _group(group: Group) -> dict[str, Any]:
    return {"conditions": group.conditions} | _figures(group) | {"within": list(map(_group, group.within))}


def groups_frame(searches: list[Findings]) -> pd.DataFrame:
    rows = [{"compare": found.compare, "group": group.label} | _figures(group) for found in searches for group in found]
    return pd.DataFrame(rows, columns=["compare", "group", *_GROUP_FIGURES])


def summary_json(analysis: Analysis, plan: Plan, searches: list[Findings]) -> bytes:
    study, overview, source = analysis.study, analysis.overview(), analysis.columns.dataset.source
    repaired, review = analysis.repair(plan), analysis.review(plan)
    summary = {
        "fairaudit": version("fairaudit"),
        "file": {"name": source.name, "sha256": source.sha256, "rows": len(analysis.columns.table)},
        "question": asdict(study.question),
        "settings": asdict(analysis.settings),
        "compared": study.size,
        "left_out": study.population.left_out,
        "excluded": study.recipe.excluded,
        "notes": analysis.notes,
        "headline": [" ".join([f"{callout.title}.", *callout.lines]) for callout in headline(study, overview)],
        **_plain(overview),
        "groups": {found.compare: list(map(_group, found)) for found in searches},
        "scores": {
            name: {"mean": asdict(s.mean), "marked": asdict(s.marked)} for name, s in analysis.people().scores.items()
        },
        "repair": asdict(plan) | {"changed": repaired.changed, "notes": repaired.notes, "gap_after": review.after.gap},
    }
    return (json.dumps(_plain(summary), indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()

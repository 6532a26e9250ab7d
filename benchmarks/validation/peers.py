"""What other tools report on the same draw, given the same bins.

Each returns the groups that it puts forward as worse off, as lists of (column, labels).
"""

import logging
import warnings

import numpy as np
import pandas as pd

from fairaudit.engine.analysis import Analysis

Subgroup = dict[str, set[str]]
CLASS = "class"
SCANS = {"AIF360, default penalty": 1e-17, "AIF360, penalty 0.5": 0.5}


def binned(analysis: Analysis) -> pd.DataFrame:
    study = analysis.study
    columns = {variable.name: np.array(variable.labels)[variable.bins] for variable in study.context}
    return pd.DataFrame(columns | {CLASS: np.where(study.protected, "protected", "reference")}, dtype=object)


def names_protected(group: Subgroup) -> bool:
    return group.get(CLASS) == {"protected"}


def rules_alone(analysis: Analysis) -> int:
    """Mined rules at the paper's lowest thresholds: support 1%, confidence 50%."""
    rules = analysis.groups().rules
    return int(((rules["support"] >= 0.01) & (rules["confidence"] >= 0.5)).sum())


def divexplorer(analysis: Analysis, support: float = 0.1) -> list[Subgroup]:
    """Patterns with a higher refusal rate and t over 2, most divergent first. 10% is its quick start's support."""
    from divexplorer import DivergenceExplorer

    frame = binned(analysis).assign(refused=(~analysis.study.outcome.values).astype(int))
    with warnings.catch_warnings(action="ignore"):
        patterns = DivergenceExplorer(frame).get_pattern_divergence(min_support=support, boolean_outcomes=["refused"])
    adverse = patterns[(patterns["refused_div"] > 0) & (patterns["refused_t"] > 2)].sort_values(
        "refused_div", ascending=False
    )
    return [{item.partition("=")[0]: {item.partition("=")[2]} for item in itemset} for itemset in adverse["itemset"]]


def subset_scan(analysis: Analysis, penalty: float) -> Subgroup:
    """The one subset that `bias_scan` returns, given p(x) as the expectations. It gives a score, and no test."""
    logging.disable(logging.WARNING)  # on import, AIF360 lists the optional parts that are not installed
    from aif360.detectors import bias_scan

    observed, expected = (
        pd.Series(analysis.study.outcome.values.astype(int)),
        pd.Series(analysis.nuisance_models.expected_outcomes),
    )
    with warnings.catch_warnings(action="ignore"):
        subset, _ = bias_scan(binned(analysis), observed, expected, 1, overpredicted=True, penalty=penalty)
    return {column: set(labels) for column, labels in subset.items()}

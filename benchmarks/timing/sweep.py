"""The table of gaps for four traits in every unit: FairAudit's, and the same from two libraries."""

from pathlib import Path

import pandas as pd

from fairaudit import Audit
from fairaudit.spec.question import Question
from timing.cases import Work

TRAITS, MERITS = ["Sex", "Race", "Age", "Disability"], ["Years of experience", "Degree"]


def findings(path: Path, _question: Question) -> Work:
    table = pd.read_csv(path)
    return lambda: Audit(table, "Hired", "Yes", TRAITS, by="Department").findings()


def one_trait(path: Path, _question: Question) -> Work:
    """Its overview and groups, with the other traits as context."""
    table, context = pd.read_csv(path), ["Department", *MERITS, *TRAITS[1:]]

    def work() -> None:
        audit = Audit(table, "Hired", "Yes", "Sex", "Female", context=context, by="Department")
        audit.overview()
        audit.groups()

    return work


def _coded(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path)
    return table.assign(Age=table["Age"] >= 40, Hired=(table["Hired"] == "Yes").astype(int))


def in_fairlearn(draws: int, path: Path, _question: Question) -> Work:
    """Raw rates with intervals, by trait within each unit. It allows for no context."""
    from fairlearn.metrics import MetricFrame, selection_rate

    table = _coded(path)
    given = {"y_true": table["Hired"], "y_pred": table["Hired"], "control_features": table["Department"]}
    bootstrap = {"n_boot": draws, "ci_quantiles": [0.025, 0.975], "random_state": 0}
    return lambda: [
        MetricFrame(metrics=selection_rate, sensitive_features=table[trait], **given, **bootstrap).by_group_ci
        for trait in TRAITS
    ]


def in_statsmodels(path: Path, _question: Question) -> Work:
    """Over all and in each unit: one logistic model of all traits, and its average marginal effects with intervals."""
    import statsmodels.formula.api as smf

    table = _coded(path).rename(columns={MERITS[0]: "Experience"})
    formula = f"Hired ~ {' + '.join(TRAITS)} + Experience + Degree"
    fits = [(f"{formula} + Department", table), *((formula, rows) for _, rows in table.groupby("Department"))]
    return lambda: [smf.logit(*fit).fit(disp=0).get_margeff(dummy=True).conf_int() for fit in fits]

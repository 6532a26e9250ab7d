"""Rewriting a table without changing its people must not change what is said of them.

Every check runs over every result of every case. A new kind of outcome is one more entry in `CASES`.
"""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from made_up import applicants

from fairaudit import Audit
from fairaudit.spec.question import Question

pytestmark = pytest.mark.slow


@dataclass(frozen=True, eq=False)
class Case:
    table: pd.DataFrame
    options: dict = field(default_factory=dict)

    def renamed(self, rename):
        return Case(self.table.rename(columns=rename), Question(**self.options).with_columns_renamed(rename).values())


def people(seed):
    rng, table = np.random.default_rng(seed), applicants(700, bias=1.3, seed=seed)
    table = table.assign(score=table["score"] // 8 * 8, origin=rng.choice(["A", "B"], 700, p=[0.7, 0.3]))
    return table.assign(department=table["department"].mask(rng.random(700) < 0.05), did_well=rng.integers(2, size=700))


SEXES = {"sensitive": "sex", "protected": "F", "reference": "M"}
HIRED = {"outcome": "hired", "favourable": "yes"}
CASES = {
    "decision": Case(people(0), HIRED | SEXES | {"by": "department", "truth": "did_well", "truth_favourable": 1}),
    "two sensitive columns": Case(people(1), HIRED | SEXES | {"sensitive": ["sex", "origin"], "by": "department"}),
    "clusters and weights": Case(
        people(3).assign(team=lambda t: t.index % 90, w=lambda t: 1 + t.index % 3),
        HIRED | SEXES | {"by": "department", "cluster": "team", "weight": "w", "doubtful": ["score"]},
    ),
    "amount": Case(
        people(4).assign(pay=lambda t: 900 + 10 * t["score"] + 300 * (t["hired"] == "yes")).drop(columns="hired"),
        {"outcome": "pay", "better": "higher", "scale": "units", "by": "department"} | SEXES,
    ),
    "stages": Case(
        people(5).assign(hired=lambda t: t["hired"].mask((t["hired"] == "no") & (t.index % 3 == 0), "interviewed")),
        HIRED | SEXES | {"stages": ["no", "interviewed", "yes"], "by": "department"},
    ),
    "cut-off": Case(
        people(2).assign(mark=lambda t: 3 * (t["hired"] == "yes") + t.index % 4).drop(columns="hired"),
        {"outcome": "mark", "cutoff": "median", "by": "department"} | SEXES,
    ),
    "no class is named": Case(people(6), HIRED | {"sensitive": ["sex", "origin"], "by": "department"}),
}


def gap_figures(gap):
    return [gap.estimate, gap.low, gap.high]


@cache
def results(case):
    """What is counted, and what is modelled. Neither names a column or a row."""
    one = Audit(case.table, **case.options)
    view, scores, repaired = one.overview(), one.scores(), one.repair()
    gaps, review = [view.gap, *view.category_gaps.values()], one.review(repaired)
    counts = case.table.loc[scores.index, case.options["count"]] if case.options.get("count") else 1
    counted = {
        "gaps": [(gap.raw, gap.size, gap.reference_size) for gap in gaps],
        "rates": [(rate.favoured.count, rate.favoured.total) for rate in view.rates],
        "regression": [round(figure, 6) for figure in (view.regression.estimate, view.regression.low)],
        "concerns": len(one.concerns),
        "errors": view.errors and view.errors.gap,
        "breakdown": view.breakdown and (view.breakdown.odds_ratio, view.breakdown.p_value),
        "scores": sorted(np.repeat(scores.round(9).to_numpy(), counts, axis=0).tolist()),
    }
    searches = [one.groups(compare) for compare in ("like-for-like", "everyone", "all-others")]
    modelled = {
        "gaps": list(map(gap_figures, gaps)),
        "findings": [(one.gap.size, one.gap.missing, one.p_value, *gap_figures(one.gap)) for one in one.findings()],
        "tested": one.findings().cells[["size", "estimate", "low", "high", "p_value"]].to_numpy().tolist(),
        "ladder": [gap_figures(step.gap) for step in view.ladder],
        "expert": [view.gap.shortfall, view.gap.robustness, view.joint.p_value],
        "stand-ins": [stand_in.auc for stand_in in view.stand_ins],
        "groups": [(g.size, g.rate, g.comparable_rate, g.odds_ratio, g.p_value) for found in searches for g in found],
        "repairs": [
            repaired.changed,
            *(one.repair(method).changed for method in ("reweigh", "resample") if view.rates),
        ],
        "passages": [gap_figures(passage.gap) for passage in one._analysis.funnel() or ()],
        "review": [*gap_figures(review.after.gap), len(review.groups_after)],
        "accuracy": [review.accuracy_after.everyone],
    }
    return counted, modelled


def assert_same(one, other, counted=False):
    """Which of a counted row's people are relabelled, and how its raise is rounded, cannot be as in repeated rows."""
    is_amount = "accuracy" in one and np.isnan(one["accuracy"][0])
    for name, figures in one.items():
        rounding = 1 if name == "review" and is_amount else 1e-9  # a raise is rounded up or down to a whole unit
        if counted and is_amount and name == "review":  # the models are fitted again on those raises
            rounding = (figures[2] - figures[1]) / 20
        if counted and name in ("findings", "tested"):  # how far two traits' tests agree is worked out by row
            rounding = 1e-3
        if counted and (name == "accuracy" or (name == "repairs" and is_amount)):
            rounding = 0.05 * np.nan_to_num(figures[0])
        np.testing.assert_allclose(np.array(other[name], float), np.array(figures, float), atol=rounding, err_msg=name)


def shuffled_rows(case):
    return replace(case, table=case.table.sample(frac=1, random_state=0))


def reversed_columns(case):
    return replace(case, table=case.table.iloc[:, ::-1])


def renamed_columns(case):
    return case.renamed(lambda name: f"kolom {sorted(case.table).index(name)}")


def counted_rows(case):
    table = case.table.groupby(list(case.table), dropna=False).size().reset_index(name="people")
    assert len(table) < len(case.table)
    return Case(table, case.options | {"count": "people"})


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


@pytest.mark.parametrize("rewrite", [shuffled_rows, reversed_columns, renamed_columns, counted_rows])
def test_a_rewritten_table_gives_the_same_results(case, rewrite):
    assert results(case)[1]["findings"] and results(case)[1]["groups"] and results(case)[1]["repairs"][0]
    for expected, found in zip(results(case), results(rewrite(case)), strict=True):
        assert_same(expected, found, rewrite is counted_rows)


def test_names_that_sort_otherwise_only_deal_other_folds(case):
    (counted, modelled), other = results(case), results(case.renamed(lambda name: name[::-1]))
    assert_same(counted, other[0])
    for (estimate, low, high), moved in zip(modelled["gaps"], other[1]["gaps"], strict=True):
        assert abs(moved[0] - estimate) < (high - low) / 8


@pytest.mark.parametrize("case", [name for name in CASES if "protected" in CASES[name].options], indirect=True)
def test_swapping_the_classes_turns_the_test_round_and_leaves_the_first_finding(case):
    def told(options):
        gap = Audit(case.table, **options).findings()[0].gap
        return gap.size, gap.estimate

    swapped = case.options | {"protected": case.options["reference"], "reference": case.options["protected"]}
    one, other = (Audit(case.table, **options).overview() for options in (case.options, swapped))
    assert (other.gap.raw, other.gap.size) == (-one.gap.raw, one.gap.reference_size)
    assert (other.gap.theta, other.gap.p_value) == pytest.approx((-one.gap.theta, one.gap.p_value), rel=1e-3, abs=1e-4)
    assert told(swapped) == pytest.approx(told(case.options), rel=1e-3)
    assert (one.gap.verdict, other.gap.verdict) == ("protected worse", "reference worse")
    assert [rate.favoured for rate in one.rates] == [rate.favoured for rate in other.rates]

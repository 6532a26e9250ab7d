"""What the headlines say, as a function of the results."""

import itertools
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, headline_of, text_of, within_budget

from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Caveat, Evidence, conclude
from fairaudit.methods.gap.categories import Joint
from fairaudit.methods.gap.ladder import Rung
from fairaudit.methods.gap.results import Obstacle, Verdict
from fairaudit.report.parts.groups import groups_blocks
from fairaudit.report.parts.overview import rate_blocks
from fairaudit.report.parts.people import people_blocks, people_headline
from fairaudit.report.parts.verdict import verdict_blocks
from fairaudit.report.text.headline import headline

GAPS = {
    Verdict.PROTECTED_WORSE: (-0.1, 0.02),
    Verdict.REFERENCE_WORSE: (0.1, 0.02),
    Verdict.NO_GAP: (0.001, 0.01),
    Verdict.TOO_LITTLE_DATA: (-0.05, 0.1),
    Verdict.CANNOT_BE_TESTED: (np.nan, np.nan),
}


@cache
def found():
    """A real audit with a flagged group, whose results the grid then varies."""
    rng, table = np.random.default_rng(0), applicants(3_000)
    table["sex"] = table["sex"].mask((table["sex"] == "F") & (rng.random(3_000) < 0.4), "X")
    table.loc[(table["sex"] != "M") & (table["department"] == "tech"), "hired"] = "no"
    return audit(table, protected=["F", "X"])._analysis


def with_verdict(gap, verdict):
    estimate, error = GAPS[verdict]
    return replace(
        gap,
        estimate=estimate,
        error=error,
        low=estimate - 2 * error,
        high=estimate + 2 * error,
        p_value=1e-6 if abs(estimate) > 2 * error else 0.6,
        verdict=verdict,
        obstacle=Obstacle.OUTCOME_FIXED if np.isnan(estimate) else None,
    )


def grid():
    analysis, switch = found(), (False, True)
    view, groups = analysis.overview(), analysis.groups()
    for verdict, category, group, joint, without in itertools.product(GAPS, switch, switch, switch, [None, *GAPS]):
        if verdict == Verdict.CANNOT_BE_TESTED and (category or group or joint):
            continue
        gap = with_verdict(view.gap, verdict)
        of_x = with_verdict(view.category_gaps["X"], Verdict.PROTECTED_WORSE if category else Verdict.TOO_LITTLE_DATA)
        rungs = (Rung(("score",), with_verdict(gap, without)), Rung(("department",), gap, True)) if without else ()
        varied = replace(
            view,
            gap=gap,
            category_gaps={"X": of_x},
            joint=Joint(9, 2, 0.01 if joint else 0.5),
            ladder=rungs,
            concerns=(),
            regression=replace(view.regression, estimate=gap.estimate, p_value=gap.p_value),
        )
        conclusion = conclude(Evidence(analysis.study, varied, groups if group else replace(groups, groups=())))
        yield (verdict, category, group, joint, without), conclusion, headline(conclusion)


def test_over_a_grid_the_conclusion_holds_what_was_found():
    for case, conclusion, _ in grid():
        verdict, category, group, joint, without = case
        scopes = {"class": verdict == Verdict.PROTECTED_WORSE, "category": category, "group": group}
        assert {finding.scope for finding in conclusion.findings} == {scope for scope, so in scopes.items() if so}, case
        assert (conclusion.standing == "finding") == bool(conclusion.findings), case
        assert (Caveat.CONTEXT_IN_DOUBT in conclusion.caveats) == bool(without), case
        assert conclusion.standing not in ("clear", "note") or (verdict == Verdict.NO_GAP and not (joint or without)), (
            case
        )


def test_over_a_grid_the_headline_leads_with_what_was_found_and_no_colours_disagree():
    for case, _, boxes in grid():
        (verdict, category, group, joint, without), box = case, boxes[0]
        assert (box.tone == "finding") == (verdict == Verdict.PROTECTED_WORSE or category or group), case
        assert box.tone != "finding" or "less often than comparable" in box.title, case
        clean = verdict == Verdict.NO_GAP and not (category or group or joint or without)
        assert (box.tone in ("clear", "note")) == clean and (not clean or box.title.startswith("No gap")), case
        assert box.tone == "clear" or "clear" not in {one.tone for one in boxes}, case
        within_budget(boxes)


def test_over_a_grid_the_headline_says_all_that_is_so_and_nothing_else():
    for case, _, boxes in grid():
        text, (verdict, category, group, joint, without) = text_of(boxes), case
        assert not re.search(r"\bnan\b|None|  ", text), case
        told = ("People with sex = X were" in text, "tech" in text, "no single category" in text)
        assert told == (category, group, joint > category), case
        assert ("Still open" in text) == bool(without), case
        assert "is explained" not in text or not (without or verdict == Verdict.TOO_LITTLE_DATA), case


@pytest.mark.parametrize("verdict", GAPS)
def test_the_people_page_never_contradicts_the_overview(verdict, monkeypatch):
    gap = with_verdict(found().gap(), verdict)
    box = people_headline(found().study, found().people(), gap)
    assert (box.tone == "finding") == (verdict == Verdict.PROTECTED_WORSE)
    monkeypatch.setattr(Analysis, "gap", lambda _: gap)
    text = text_of(people_blocks(found(), found().people()))
    assert ("like-for-like gap" in text) == (verdict != Verdict.CANNOT_BE_TESTED)


def test_where_no_woman_is_hired_the_scores_say_so():
    table = applicants(3_000).assign(hired=lambda t: np.where((t["sex"] == "M") & (t.index % 12 == 0), "yes", "no"))
    analysis = audit(table)._analysis
    assert people_headline(analysis.study, analysis.people(), analysis.gap()).tone == "finding"


def test_one_person_does_not_make_a_four_fifths_finding():
    table = pd.DataFrame({"sex": ["F", "F", "M", "M"] * 100 + ["X"], "hired": ["yes", "no"] * 200 + ["yes"]})
    one = audit(table)
    assert "X" not in {rate.benchmark for rate in one.overview().rates}
    assert one._analysis.conclusion().raw == "passes"


@pytest.mark.slow
def test_the_luckiest_of_twenty_categories_is_put_down_to_chance():
    verdicts = []
    for rng in map(np.random.default_rng, range(8)):
        table = pd.DataFrame(
            {"sex": rng.choice(list("ABCDEFGHIJKLMNOPQRST"), 2_000), "hired": rng.choice(["yes", "no"], 2_000)}
        )
        verdicts.append(audit(table, protected=None)._analysis.conclusion().raw)
    assert sum(verdict.endswith("perhaps by chance") for verdict in verdicts) >= 7


def test_a_rare_outcome_gets_the_digits_that_it_needs():
    table = pd.DataFrame({"sex": list("FFMM"), "hired": ["yes", "no"] * 2, "n": [14, 39_986, 56, 39_944]})
    analysis = audit(table, count="n")._analysis
    text = text_of(verdict_blocks(analysis, analysis.conclusion()))
    assert "0.035%" in text and "0.14%" in text and not re.search(r"\b0\.0\b", text)


def test_with_two_sensitive_columns_both_sides_are_named():
    table = applicants(2_000, bias=1).assign(race=np.resize(["White", "White", "Black"], 2_000))
    box = headline_of(audit(table, sensitive=["sex", "race"], protected=None, reference="M × White"))[0]
    assert box.title.startswith("Women and Black people were hired less often than comparable White men")


def test_labels_that_two_columns_share_carry_their_column():
    table = applicants(900).assign(a=np.resize(["Yes", "No", "No"], 900), b=np.resize(["Yes", "No", "No", "No"], 900))
    gaps = audit(table, sensitive=["a", "b"], protected=None).overview().category_gaps
    assert sorted(gap.size for gap in gaps.values() if gap.size in (225, 300)) == [225, 225, 300]
    assert gaps["b=Yes"].size == 225 and "Yes" not in gaps


def test_a_threshold_that_excludes_every_rule_is_said_to():
    analysis = audit(applicants(2_000, bias=1), confidence=0.999, support=0.2)._analysis
    text = text_of(groups_blocks(analysis.study, analysis.groups()))
    assert "could" not in text and "threshold" in text


def test_the_scores_name_a_variable_that_they_could_not_match_on():
    table = applicants(2_000).assign(branch=lambda t: "b" + (t.index % 500).astype(str))
    analysis = audit(table)._analysis
    assert "“branch”" in " ".join(people_headline(analysis.study, analysis.people(), analysis.gap()).lines)


def test_a_table_of_rates_says_when_it_counts_more_people_than_the_verdict():
    table = applicants(bias=1).assign(race=np.resize(["A", "B", "B", ""], 360))
    assert (
        text_of(rate_blocks(audit(table, sensitive=["sex", "race"]).overview().rates)).count("includes 90 people whom")
        == 1
    )

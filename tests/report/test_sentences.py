"""What the headlines say, as a function of the results."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, headline_of, text_of, within_budget

from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import GapVerdict, UntestableReason
from fairaudit.methods.raw.four_fifths import raw_verdict
from fairaudit.report.parts.groups import groups_blocks
from fairaudit.report.parts.people import PEOPLE, people_headline
from fairaudit.report.parts.rates import rate_blocks
from fairaudit.report.parts.verdict import verdict_blocks
from fairaudit.report.text.findings import result_callout
from fairaudit.report.text.names import DisplayNames

GAPS = {
    GapVerdict.PROTECTED_WORSE: (-0.1, 0.02),
    GapVerdict.REFERENCE_WORSE: (0.1, 0.02),
    GapVerdict.MAY_BE_CHANCE: (-0.05, 0.02),
    GapVerdict.NO_GAP: (0.001, 0.01),
    GapVerdict.TOO_LITTLE_DATA: (-0.05, 0.1),
    GapVerdict.CANNOT_BE_TESTED: (np.nan, np.nan),
}

TITLES = {
    GapVerdict.PROTECTED_WORSE: "less often than comparable men",
    GapVerdict.REFERENCE_WORSE: "more often than comparable men",
    GapVerdict.MAY_BE_CHANCE: "less often than comparable men, but that may be chance",
    GapVerdict.NO_GAP: "No gap was found",
    GapVerdict.TOO_LITTLE_DATA: "cannot tell",
    GapVerdict.CANNOT_BE_TESTED: "cannot be tested",
}


@cache
def found():
    """A real audit with a flagged group, whose gap the tests then vary."""
    rng, table = np.random.default_rng(0), applicants(3_000)
    table["sex"] = table["sex"].mask((table["sex"] == "F") & (rng.random(3_000) < 0.4), "X")
    table.loc[(table["sex"] != "M") & (table["department"] == "tech"), "hired"] = "no"
    return audit(table, protected=["F", "X"])._analysis


def with_verdict(gap, verdict):
    estimate, error = GAPS[verdict]
    return replace(
        gap,
        estimate=estimate,
        standard_error=error,
        low=estimate - 2 * error,
        high=estimate + 2 * error,
        p_value=1e-6 if abs(estimate) > 2 * error else 0.6,
        verdict=verdict,
        obstacle=UntestableReason.OUTCOME_FIXED if np.isnan(estimate) else None,
    )


@pytest.mark.parametrize("verdict", GAPS)
def test_each_verdict_is_worded_plainly_and_only_a_harm_is_red(verdict):
    result = found().selected_comparison_result()
    box = result_callout(
        DisplayNames(found().study_of_whole_audit), replace(result, gap=with_verdict(result.gap, verdict)), 0.05
    )
    assert (box.tone == "finding") == (verdict == GapVerdict.PROTECTED_WORSE) and TITLES[verdict] in str(box.title)
    assert not re.search(r"\bnan\b|None|  ", text_of([box]))
    within_budget([box])


@pytest.mark.parametrize("verdict", GAPS)
def test_the_people_page_never_contradicts_the_overview(verdict, monkeypatch):
    gap = with_verdict(found().gap(), verdict)
    box = people_headline(found().study, found().individual_scores(), gap)
    assert (box.tone == "finding") == (verdict == GapVerdict.PROTECTED_WORSE)
    monkeypatch.setattr(Analysis, "gap", lambda _: gap)
    text = text_of(PEOPLE.make_blocks(found(), found().individual_scores()))
    assert ("like-for-like gap" in text) == (verdict != GapVerdict.CANNOT_BE_TESTED)


def test_where_no_woman_is_hired_the_scores_say_so():
    table = applicants(3_000).assign(hired=lambda t: np.where((t["sex"] == "M") & (t.index % 12 == 0), "yes", "no"))
    analysis = audit(table)._analysis
    assert people_headline(analysis.study, analysis.individual_scores(), analysis.gap()).tone == "finding"


def raw_verdict_of(one):
    view = one.overview()
    return raw_verdict(view.gap, view.raw, view.rates)


def test_one_person_does_not_make_a_four_fifths_finding():
    table = pd.DataFrame({"sex": ["F", "F", "M", "M"] * 100 + ["X"], "hired": ["yes", "no"] * 200 + ["yes"]})
    one = audit(table)
    assert "X" not in {rate.benchmark for rate in one.overview().rates}
    assert raw_verdict_of(one) == "passes"


@pytest.mark.slow
def test_the_luckiest_of_twenty_categories_is_put_down_to_chance():
    verdicts = []
    for rng in map(np.random.default_rng, range(8)):
        table = pd.DataFrame(
            {"sex": rng.choice(list("ABCDEFGHIJKLMNOPQRST"), 2_000), "hired": rng.choice(["yes", "no"], 2_000)}
        )
        verdicts.append(raw_verdict_of(audit(table, protected=None)))
    assert sum(verdict.endswith("perhaps by chance") for verdict in verdicts) >= 7


def test_a_rare_outcome_gets_the_digits_that_it_needs():
    table = pd.DataFrame({"sex": list("FFMM"), "hired": ["yes", "no"] * 2, "n": [14, 39_986, 56, 39_944]})
    analysis = audit(table, count="n")._analysis
    text = text_of(verdict_blocks(analysis, analysis.conclusion()))
    assert "0.035%" in text and "0.14%" in text and not re.search(r"\b0\.0\b", text)


def test_with_two_sensitive_columns_both_sides_are_named():
    table = applicants(2_000, bias=1).assign(race=np.resize(["White", "White", "Black"], 2_000))
    box = headline_of(audit(table, sensitive=["sex", "race"], protected=None, reference="M × White"))[0]
    assert str(box.title) == "Women were hired less often than comparable White men"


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
    assert "“branch”" in text_of([people_headline(analysis.study, analysis.individual_scores(), analysis.gap())])


def test_a_table_of_rates_says_when_it_counts_more_people_than_the_verdict():
    table = applicants(bias=1).assign(race=np.resize(["A", "B", "B", ""], 360))
    one = audit(table, sensitive=["sex", "race"])
    assert (
        text_of(rate_blocks(one.overview().rates, DisplayNames(one._analysis.study))).count("includes 90 people whom")
        == 1
    )

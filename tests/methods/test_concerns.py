"""Doubts about the context, the ladder, and what the user's answers change."""

import json

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, headline_of, headline_text

from fairaudit import InputError
from fairaudit.cli import main


def interviewed(rows=3_000):
    """A true gap, and a column that equals the decision in 96% of rows."""
    table = applicants(rows, bias=0.6)
    copied = (table["hired"] == "yes") == (np.random.default_rng(1).random(rows) < 0.96)
    return table.assign(stap=np.where(copied, "b", "a"))[["sex", "stap", "department", "hired"]]


def fair_interviews():
    table = interviewed()
    hired = (table["stap"] == "b") == (np.random.default_rng(2).random(len(table)) < 0.96)
    return table.assign(hired=np.where(hired, "yes", "no"))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rows", [200, 3_000])
def test_a_sound_table_raises_no_concern(rows, seed):
    table = applicants(rows, bias=0.7, seed=seed)
    unrelated = table.assign(score=np.random.default_rng(seed).permutation(table["score"]))
    assert audit(unrelated).concerns == []


@pytest.mark.parametrize("answer", [{}, {"doubtful": ["stap"]}])
def test_until_it_is_accepted_the_headline_gives_both_figures_and_no_clean_bill(answer):
    one = audit(fair_interviews(), **answer)
    view, box = one.overview(), headline_of(one)[0]
    without = audit(fair_interviews(), context=["department"]).overview().gap
    assert [(concern.column, concern.options) for concern in one.concerns] == ([] if answer else [("stap", {})])
    assert view.gap.verdict == "no gap" and without.verdict == "protected worse"
    assert [step.name for step in view.ladder] == ["No context", "With department", "With stap"]
    assert [step.gap.estimate for step in view.ladder] == pytest.approx(
        [view.gap.raw, without.estimate, view.gap.estimate]
    )
    assert box.tone == "caution"
    assert "whether stap is a fair reason" in headline_text(one) and without.verdict == "protected worse"


def test_accepting_it_settles_the_verdict_and_moves_no_figure():
    asked, accepted = audit(fair_interviews()), audit(fair_interviews(), accepted=["stap"])
    assert not accepted.concerns and accepted.overview().gap == asked.overview().gap
    assert not accepted._analysis.conclusion().in_doubt


@pytest.mark.slow
def test_the_command_prints_the_concern_and_the_report_keeps_it(tmp_path, capsys):
    fair_interviews().to_csv(tmp_path / "a.csv", index=False)
    command = ["run", str(tmp_path / "a.csv"), "--outcome", "hired", "--favourable", "yes", "--sensitive", "sex"]
    main([*command, "--protected", "F", "--out", str(tmp_path / "open")])
    printed, report = capsys.readouterr().out, (tmp_path / "open" / "report.html").read_text(encoding="utf-8")
    assert all("whether stap is a fair reason" in text for text in (printed, report)) and "--accepted" in printed
    summary = json.loads((tmp_path / "open" / "summary.json").read_text(encoding="utf-8"))
    assert [concern["column"] for concern in summary["concerns"]] == ["stap"]
    main([*command, "--protected", "F", "--accepted", "stap", "--out", str(tmp_path / "settled")])
    assert "No gap if" not in capsys.readouterr().out


def test_a_date_after_the_decision_is_a_concern():
    rng, table = np.random.default_rng(0), applicants(400)
    decided = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(200, size=400), "D")
    lag = pd.to_timedelta(rng.integers(5, 30, 400) + 300 * (table["hired"] == "yes"), "D")
    table = table.assign(decision_date=decided, earlier=decided - pd.Timedelta(9, "D"), later=decided + lag)
    assert [concern.column for concern in audit(table, context=["earlier", "later"]).concerns] == ["later"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("astray", [1e15, 1e308])
@pytest.mark.slow
def test_one_huge_number_is_a_concern_and_sets_nobodys_distances(astray):
    table = applicants(1_500).astype({"score": float})
    strayed = table.assign(score=table["score"].mask(table.index == 5, astray))
    clean, one = audit(table), audit(strayed)
    assert any("“score”" in note and "row 7" in note for note in one.notes)
    assert one.scores()["delta"].mean() == pytest.approx(clean.scores()["delta"].mean(), abs=0.01)
    assert one.overview().regression.estimate == pytest.approx(clean.overview().regression.estimate, abs=0.005)


def test_answers_must_be_about_the_context_and_not_contradict_each_other():
    with pytest.raises(InputError, match="score"):
        audit(applicants(), accepted=["score"], doubtful=["score"])
    with pytest.raises(InputError, match="scroe"):
        audit(applicants(), doubtful=["scroe"])


def test_a_group_that_a_doubtful_column_hides_reaches_the_headline():
    rng, table = np.random.default_rng(7), applicants(4_000)
    shift = (table["sex"] == "F") * table["department"].map({"tech": -0.3, "sales": 0.08, "care": 0.08})
    hired = rng.random(4_000) < 0.5 + shift
    table["hired"], table["contract"] = np.where(hired, "yes", "no"), hired == (rng.random(4_000) < 0.985)
    one = audit(table, doubtful=["contract"], context=["department", "contract"])
    assert not one.groups() and "whether contract is a fair reason" in headline_text(one)
    assert "Women in tech were hired less often" in headline_text(one)


def test_no_group_is_flagged_on_data_too_scant_for_the_gap():
    table = applicants(1_600, bias=3).assign(panel=lambda t: t["sex"] + (t.index % 4).astype(str))
    one = audit(table, cluster="panel")
    assert one.overview().gap.p_value == pytest.approx(2 / 70) and not one.groups()  # the ways to pick 4 panels of 8

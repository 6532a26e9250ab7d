"""The released names, options, flags and files. One that goes needs an upgrade step in CHANGELOG.md."""

import json

import numpy as np
import pandas as pd
import pytest
from made_up import applicants

from fairaudit import Audit, InputError, read_table
from fairaudit.cli import main
from fairaudit.cli.flags import build_parser

RNG = np.random.default_rng(0)
TABLE = applicants(600, bias=1.5).assign(
    person=np.arange(600),
    n=RNG.integers(1, 3, 600),
    did_well=RNG.integers(2, size=600),
    site="@north",
    day="01/02/2024",
)
TABLE.loc[:2, "sex"], TABLE.loc[3:5, "hired"], TABLE.loc[6:8, "hired"] = "?", "withdrawn", ""
READING = {
    "separator": "semicolon",
    "encoding": "cp1252",
    "header_row": 1,
    "footer_rows": 0,
    "decimal": ",",
    "day_first": True,
}
QUESTION = {
    "outcome": "hired", "favourable": ["yes"], "leave_out": ["withdrawn"], "blank_unfavourable": True,
    "sensitive": ["sex"], "protected": ["F"], "reference": ["M"], "unknown": ["?"], "context": ["score", "department"],
    "bins": {"score": ["50"]}, "kinds": {"department": "category"}, "where": {"day": ["2024"]}, "by": "department",
    "count": "n", "id_column": "person", "truth": "did_well", "truth_favourable": ["1"],
}  # fmt: skip
SETTINGS = {
    "alpha": 0.1, "support": 0.01, "confidence": 0.1, "depth": 2, "neighbours": 4, "orders": 10, "omit_small": True,
    "seed": 3,
}  # fmt: skip
REPAIR = {"method": "relabel", "score": "D_bar", "share": 0.1, "groups_only": True, "value": "yes"}
FLAGS = """
    --separator semicolon --encoding cp1252 --header-row 1 --footer-rows 0 --decimal , --day-first
    --outcome hired --favourable yes --leave-out withdrawn --blank-unfavourable --sensitive sex --protected F
    --reference M --unknown ? --context score --context department --bins score=50 --kind department=category
    --where day=2024 --by department --count n --id person --truth did_well --truth-favourable 1
    --alpha 0.1 --support 0.01 --confidence 0.1 --depth 2 --neighbours 4 --orders 10 --omit-small --seed 3
    --compare everyone --compare all-others --without-each
    --repair relabel --score D_bar --share 0.1 --groups-only --value yes
"""
OTHER_FLAGS = """
    --sheet Data --month-first --outcome score --cutoff 50 --direction below --sensitive sex --no-context
    --repair remove --drop department --keep-formulas
"""
GAP = "raw estimate low high verdict rate reference_rate size reference_size detectable"
GROUP = "size rate comparable_rate odds_ratio low high p_value excess"
SUMMARY = {
    "": "fairaudit file question settings compared left_out excluded notes headline untested reversed",
    "file": "name sha256 rows",
    "gap": f"{GAP} error covered reference_covered obstacle",
    "category_gaps F": GAP,
    "raw": "ratio below_four_fifths deviations p_value",
    "rates 0": "column label side share benchmark against_benchmark too_small under_two_percent",
    "rates 0 favoured": "count total value interval",
    "errors": "protected reference unknown gap",
    "errors categories 0": "column label true_positives false_positives precision",
    "breakdown": "column odds_ratio low high p_value homogeneity_p_value",
    "breakdown strata 0": "label protected reference comparison",
    "stand_ins 0": "name auc strong",
    "groups": "like-for-like everyone all-others",
    "groups like-for-like 0": f"{GROUP} conditions comparable_size within",
    "scores": "D D_bar delta Delta",
    "scores D mean": "observed expected low high",
    "scores D marked": "observed expected low high",
    "repair": "method score threshold share groups_only value drop changed notes",
    "repair gap_after": GAP,
}
COLUMNS = {
    "groups.csv": "compare group size rate comparable_size comparable_rate odds_ratio low high p_value excess",
    "scores.csv": "row id people D D_bar delta",
    "changes.csv": "row id column old new D_bar people",
    "repaired.csv": " ".join(TABLE),
    "neutralised.csv": "row column text",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    TABLE.to_csv(folder / "a.csv", sep=";", index=False)
    TABLE.to_excel(folder / "a.xlsx", sheet_name="Data", index=False)
    assert main(["run", str(folder / "a.csv"), "--out", str(folder / "out"), *FLAGS.split()]) == 0
    return folder


@pytest.fixture(scope="module")
def one(folder):
    return Audit(read_table(folder / "a.csv", **READING), **QUESTION, **SETTINGS)


def lacks(thing, names):
    return [name for name in names.split() if not hasattr(thing, name)]


@pytest.mark.slow
def test_every_member(one, tmp_path):
    view, repaired = one.overview(), one.repair(**REPAIR)
    assert not lacks(view, "category_gaps rates errors breakdown stand_ins") and not lacks(view.gap, GAP)
    for found in (one.groups(), one.groups("everyone"), one.groups(compare="all-others")):
        assert not lacks(found[0], f"{GROUP} conditions members within") and len(found.rules) >= len(found)
    assert list(one.scores()) == ["D", "D_bar", "delta"]
    assert len(repaired.table) >= len(TABLE) and len(repaired.changes) and not lacks(repaired, "notes")
    assert len(repaired.write(tmp_path / "a.tsv")) and not len(repaired.write(tmp_path / "a.csv", neutralise=False))
    assert not lacks(
        one.review(repaired), "before after groups_before groups_after accuracy_before accuracy_after setbacks"
    )
    assert (one.context, one.excluded, len(one.left_out), type(one.notes)) == (["score", "department"], {}, 2, list)


def test_the_other_options(one, folder):
    table = read_table(folder / "a.xlsx", sheet="Data")
    cut = Audit(table, "score", None, "sex", "F", "M", ["department"], cutoff=50, direction="below")
    assert cut.overview().gap.rate == (TABLE.query("sex == 'F'")["score"] < 50).mean()
    assert all(len(one.repair(method).changes) for method in ("reweigh", "resample"))
    assert all(len(one.repair(score=score, threshold=0.2).changes) for score in ("D", "D_bar", "delta", "Delta"))
    assert "department" not in one.repair("remove", drop=["department"]).table
    with pytest.raises(InputError):
        one.groups("nobody")


def test_the_flags_are_the_options(folder, one):
    saved = json.loads((folder / "out/settings.json").read_text("utf-8"))
    assert saved["format"] == "fairaudit-settings" and QUESTION.items() <= saved["question"].items()
    assert (saved["settings"], saved["reading"], saved["repair"]) == (SETTINGS, READING, REPAIR)
    assert json.loads((folder / "out/summary.json").read_text("utf-8"))["gap"]["low"] == one.overview().gap.low


@pytest.mark.slow
def test_the_other_flags(folder):
    run = ["run", str(folder / "a.xlsx"), "--out", str(folder / "other")]
    assert main([*run, *OTHER_FLAGS.split()]) == 0
    assert "department" not in (text := (folder / "other/repaired.csv").read_text()) and ",@north" in text
    assert (
        main([*run, "--settings", str(folder / "other/settings.json"), "--repair", "relabel", "--threshold", "0.2"])
        == 0
    )
    saved = json.loads((folder / "other/settings.json").read_text("utf-8"))
    assert (saved["reading"], saved["repair"]["threshold"]) == ({"sheet": "Data", "day_first": False}, 0.2)
    assert [saved["question"][name] for name in ("cutoff", "direction", "context")] == ["50", "below", []]
    assert vars(build_parser().parse_args(["--port", "1", "--no-browser"])) == {
        "port": 1,
        "no_browser": True,
        "command": None,
    }


def test_the_fields_of_each_file(folder):
    out = folder / "out"
    assert {path.name for path in out.iterdir()} >= {
        *COLUMNS,
        "report.html",
        "personal-data-do-not-share.xlsx",
        "summary.json",
        "settings.json",
    }
    for name, columns in COLUMNS.items():
        header = pd.read_csv(out / name, sep=None, engine="python", encoding="utf-8-sig").columns
        assert list(header[: len(columns.split())]) == columns.split()
    for place, names in SUMMARY.items():
        part = json.loads((out / "summary.json").read_text("utf-8"))
        for step in place.split():
            part = part[int(step) if step.isdecimal() else step]
        assert set(names.split()) <= set(part), place
    sheets = pd.read_excel(out / "personal-data-do-not-share.xlsx", sheet_name=None)
    assert {
        "Summary",
        "Gaps",
        "Rates by sex",
        "Breakdown",
        "Error rates",
        "Groups",
        "Rules",
        "Scores",
        "Changes",
    } <= set(sheets)
    assert "Gap without it" in (out / "report.html").read_text("utf-8")

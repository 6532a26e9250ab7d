"""Nobody's outcome can be worked out from the files that are handed in. The attacker has those files alone."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from attacker import Attacker, Printed, contents, read
from lone_people import WORLDS, both_worlds, handed_in
from made_up import FIXTURES

from fairaudit import versions
from fairaudit.cli import main

pytestmark = pytest.mark.slow
RELEASED = json.loads((FIXTURES / "released" / "hand-ins.json").read_text(encoding="utf-8"))
STILL_COUNTED = ("top of a statutory payroll", "only refusal")  # in the others, the person is in no figure at all


def leaks(worlds, printed):
    """How the two worlds can be told apart."""
    found = set() if printed[0].withheld() == printed[1].withheld() else {"what is withheld"}
    for world, other, files in zip(worlds, worlds[::-1], printed, strict=True):
        attacker = Attacker(world.table, files, world.suspects, "Salary" in world.table)
        assert attacker.allows(0, world.truth[0], world.truth), "the attacker has misread a figure"
        if not attacker.allows(0, other.truth[0], world.truth):
            found.add("the figures")
    return found


@pytest.mark.parametrize("kind", WORLDS)
def test_a_lone_person_could_have_had_either_outcome(kind, tmp_path):
    worlds = both_worlds(kind)
    files = [handed_in(world, tmp_path / str(place), main) for place, world in enumerate(worlds)]
    assert {path.suffix for path in files[0]} == {".pdf", ".docx", ".html", ".xlsx"}
    printed = list(map(read, files))
    assert not leaks(worlds, printed)
    assert (
        kind == "only refusal"
        or len(Attacker(worlds[0].table, printed[0], worlds[0].suspects, "Salary" in worlds[0].table).equations) >= 4
    )
    for paths in zip(*files, strict=True) if kind not in STILL_COUNTED else ():
        one, other = (re.sub("SHA-256[0-9a-f]{64}", "", "".join(contents(path)[0].split())) for path in paths)
        assert one == other and "leftoutofeveryfigure" in one, paths[0].name


@pytest.mark.parametrize("told", RELEASED, ids=lambda told: told["kind"])
def test_the_attacker_finds_what_the_last_release_gave_away(told):
    printed = [Printed(**files) for files in told["printed"]]
    assert leaks(both_worlds(told["kind"]), printed) == set(told["leaks"]) != set()


@pytest.mark.parametrize("kind", ["category", "unit", "stage", "top of a statutory payroll", "only refusal"])
def test_the_attacker_finds_the_person_in_a_copy_for_counsel(kind, tmp_path):
    worlds = [world._replace(flags=[*world.flags, "--for-counsel"]) for world in both_worlds(kind)]
    files = [handed_in(world, tmp_path / str(place), main) for place, world in enumerate(worlds)]
    assert "the figures" in leaks(worlds, list(map(read, files)))


def with_a_lone_person(shape, fared_well):
    """A table whose only woman in Archive, or whose only case there, fared one way or the other; and its flags."""
    rng = np.random.default_rng(0)
    groups = pd.DataFrame({"Unit": np.repeat(["Sales", "Works", "Archive"], 2), "Sex": ["Female", "Male"] * 3})
    sizes = [80, 90, 70, 60, 1, 30]
    if shape == "totals":
        return groups.assign(Applicants=sizes, Hires=[20, 45, 30, 31, int(fared_well), 12]), []
    if shape == "means":
        return groups.assign(Headcount=sizes, **{"Mean pay": [410, 420, 500, 530, 300 + 400 * fared_well, 450]}), []
    people = groups.loc[groups.index.repeat(sizes)].reset_index(drop=True)
    if shape == "ratings":
        ratings = np.where(people.index == 300, 1 + 4 * fared_well, rng.integers(1, 6, len(people)))
        return people.assign(Rating=ratings), ["--outcome", "Rating", "--ratings", "higher"]
    made = versions(pd.DataFrame({"Unit": ["Archive", *["Sales", "Works"] * 30]}), {"Sex": ["Female", "Male"]})
    is_lone = (made["Unit"] == "Archive") & (made["Sex"] == "Female")
    scores = np.where(is_lone, 10 + 80 * fared_well, rng.integers(30, 70, len(made)))
    return made.assign(Score=scores), ["--outcome", "Score", "--better", "higher"]


def files_handed_in(table, flags, folder):
    folder.mkdir()
    table.to_csv(folder / "table.csv", index=False)
    assert not main(["run", str(folder / "table.csv"), *flags, "--out", str(folder / "out")])
    return [
        folder / "out" / name for name in ("report.pdf", "appendix.pdf", "report.docx", "report.html", "tables.xlsx")
    ]


@pytest.mark.parametrize("shape", ["totals", "means", "ratings", "versions"])
def test_in_no_shape_do_the_files_tell_how_a_lone_person_fared(shape, tmp_path):
    files = [files_handed_in(*with_a_lone_person(shape, well), tmp_path / str(well)) for well in (False, True)]
    for paths in zip(*files, strict=True):
        one, other = (re.sub("SHA-256[0-9a-f]{64}", "", "".join(contents(path)[0].split())) for path in paths)
        assert one == other and "leftoutofeveryfigure" in one, paths[0].name


def test_the_race_of_the_only_person_in_a_unit_does_not_follow_from_the_others(tmp_path):
    table = pd.DataFrame({"Unit": np.repeat(["Archive", "Sales", "Works", "Yard"], [1, 90, 70, 60])})
    table["Race"] = np.where(table.index % 9 == 0, "Black", "White")
    files = files_handed_in(table, ["--population", "Black=0.3", "--by", "Unit"], tmp_path / "one")
    lines = (dict(zip(rows[0], row, strict=True)) for rows in contents(files[3])[1] for row in rows[1:])
    shown = {one["Who"] for one in lines if one.get("Of this category", "").isdigit()}
    assert (
        "Black people" in shown and 1 <= len(shown - {"Black people"}) <= 2 and "Black people in Archive" not in shown
    )

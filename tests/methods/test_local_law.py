"""Local Law 144's summary, against the worked examples of 6 RCNY § 5-301."""

import pandas as pd
import pytest
from made_up import pdf_pages

from fairaudit import Audit, InputError
from fairaudit.cli import main
from fairaudit.methods.statutory.local_law_144 import bias_audit
from fairaudit.spec.output_options import LocalLaw144Options

RACES = ["Hispanic or Latino", "White", "Black", "Pacific Islander", "Asian", "Native American", "Two or More Races"]
# Applicants, selected, and the rule's impact ratio.
BY_SEX = {"Male": (1390, 667, 1), "Female": (1181, 555, 0.979)}
BY_RACE = [(408, 204, 0.97), (797, 412, 1), (390, 170, 0.84), (119, 52, 0.85), (616, 302, 0.95), (41, 18, 0.85)]
BY_RACE += [(213, 96, 0.87)]
MEN = [(205, 90, 0.841), (412, 215, 1), (226, 95, 0.806), (87, 37, 0.815), (321, 167, 0.997), (24, 11, 0.878)]
WOMEN = [(190, 82, 0.827), (385, 197, 0.981), (164, 75, 0.876), (32, 15, 0.898), (295, 135, 0.877), (17, 7, 0.789)]
MEN, WOMEN = [*MEN, (115, 52, 0.866)], [*WOMEN, (98, 44, 0.860)]
SCORING_MEN = [(16, 12, 1), (20, 7, 0.47), (20, 10, 0.67), (4, 3, 1), (12, 7, 0.78), (8, 5, 0.83), (12, 6, 0.67)]
SCORING_WOMEN = [(12, 6, 0.67), (20, 8, 0.53), (12, 6, 0.67), (4, 2, 0.67), (12, 3, 0.33), (8, 5, 0.83), (8, 4, 0.67)]


def crossed(men, women):
    sexes = {"Male": men, "Female": women}
    return {(sex, race): cell for sex, cells in sexes.items() for race, cell in zip(RACES, cells, strict=True)}


def people(cells):
    rows = [(*key, "yes" if one < cell[1] else "no") for key, cell in cells.items() for one in range(cell[0])]
    return pd.DataFrame(rows, columns=["sex", "race", "hired"])


def summary(table, omit=False, **question):
    one = Audit(table, **{"outcome": "hired", "favourable": "yes", "sensitive": "sex", "context": []} | question)
    return bias_audit(one._analysis.study.population, LocalLaw144Options(), omit)


def ratios(categories):
    return {line.label: line.impact_ratio for line in categories.category_rows}


def test_the_rules_example_of_selection():
    """Its three tables do not add up to each other, so each gets people of its own."""
    by_sex = people({(sex, race): cell for (sex, cell), race in zip(BY_SEX.items(), RACES, strict=False)})
    assert ratios(summary(by_sex).tables[0]) == pytest.approx({"Male": 1, "Female": 0.979}, abs=5e-4)
    by_race = people({(["Male", "Female"][place % 2], RACES[place]): cell for place, cell in enumerate(BY_RACE)})
    expected = {race: cell[2] for race, cell in zip(RACES, BY_RACE, strict=True)}
    assert ratios(summary(by_race).tables[1]) == pytest.approx(expected, abs=5e-3)
    expected = {" × ".join(key): cell[2] for key, cell in crossed(MEN, WOMEN).items()}
    assert ratios(summary(people(crossed(MEN, WOMEN))).tables[2]) == pytest.approx(expected, abs=1e-3)


def test_the_rules_example_of_scoring_takes_the_median_of_everyone():
    cells = crossed(SCORING_MEN, SCORING_WOMEN)
    table = people(cells | {(None, None): (15, 7)})
    table["score"] = table.pop("hired").map({"yes": 1_000, "no": 0}) + table.index
    found = summary(table, outcome="score", favourable=None, cutoff="median")
    assert found.uses_scoring_rates and [categories.unknown_count for categories in found.tables] == [15] * 3
    assert ratios(found.tables[0]) == pytest.approx({"Male": 1, "Female": 0.82}, abs=5e-3)
    expected = dict(zip(RACES, [1, 0.58, 0.78, 0.97, 0.65, 0.97, 0.78], strict=True))
    assert ratios(found.tables[1]) == pytest.approx(expected, abs=5e-3)
    assert ratios(found.tables[2]) == pytest.approx({" × ".join(key): cell[2] for key, cell in cells.items()}, abs=5e-3)


SMALL = people({("Male", "White"): (200, 100), ("Female", "Hispanic"): (200, 80), ("Female", "Asian"): (2, 2)})


def test_a_small_category_sets_the_ratios_unless_it_is_excluded():
    assert ratios(summary(SMALL).tables[1]) == {"Asian": 1, "Hispanic": 0.4, "White": 0.5}
    asian, *others = summary(SMALL, omit=True).tables[1].category_rows
    assert (asian.is_omitted, asian.application_count, asian.selected_count) == (True, 2, 2) and [
        one.impact_ratio for one in others
    ] == [
        0.8,
        1,
    ]


@pytest.mark.slow
def test_one_flag_writes_it_and_a_small_cell_is_shown_only_on_request(tmp_path, capsys):
    SMALL.to_csv(tmp_path / "a.csv", index=False)
    flags = ["--outcome", "hired", "--favourable", "yes", "--sensitive", "sex", "--local-law-144", "--omit-small"]
    flags += ["--audit-date", "1 March 2026", "--data-source", "Our own records of 2025"]
    assert main(["run", str(tmp_path / "a.csv"), *flags, "--out", str(tmp_path)]) == 0
    assert "Asian" not in " ".join(pdf_pages((tmp_path / "local-law-144.pdf").read_bytes()))
    assert main(["run", str(tmp_path / "a.csv"), *flags, "--smallest-cell", "1", "--out", str(tmp_path)]) == 0
    told, text = capsys.readouterr().out, " ".join(pdf_pages((tmp_path / "local-law-144.pdf").read_bytes()))
    assert "2 people are left out of every figure" in told and "why categories are excluded" in told
    assert all(
        words in text for words in ("1 March 2026", "Our own records", "Asian 2 2 100.0% excluded", "unknown: 0")
    )


def test_without_a_column_of_race_it_asks():
    with pytest.raises(InputError, match="--race-column"):
        summary(SMALL.drop(columns="race"))

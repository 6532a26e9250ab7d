"""No rewriting of a table changes the answer without a concern, and the proposed mends bring the answer back."""

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, command, read

from fairaudit import Audit, InputError
from fairaudit.cli import main
from fairaudit.experiments.samples import SAMPLES
from fairaudit.propose.data_checks import all_data_concerns
from fairaudit.propose.data_checks.unclassified_values import concerns_about_unclassified_values
from fairaudit.propose.proposal import fill_in_default_options
from fairaudit.tables.dataset import Dataset

SEXES = [
    {"F": ["Female", "F", "Woman"], "M": ["Male", "M"]},
    {"F": ["weiblich", "w", "Frau"], "M": ["männlich", "m", "maennlich"]},
    {"F": ["Mujer", "M"], "M": ["Hombre", "H"]},
    {"F": ["Nainen", "N", *["Nainen"] * 9, "Nainne"], "M": ["Mies", "M"]},  # no word list has Finnish
]


def clean(seed, rows=400):
    rng = np.random.default_rng([seed, 1])
    table = applicants(rows, bias=0.8, seed=seed)
    table.insert(0, "id", [f"A{row:03}" for row in range(rows)])
    return table.assign(years=rng.integers(1, 16, rows), pay=rng.lognormal(10.7, 0.3, rows).round(-2))


def doubts(one):
    """All that looks wrong, whether or not the answer turns on it."""
    return list(all_data_concerns(one._analysis.study))


def mended(table, **options):
    """With every proposed mend accepted, and with the first other answer for a value that nothing places."""
    for accepted in range(6):
        study = (one := audit(table, **options))._analysis.study
        if not (found := doubts(one) or list(concerns_about_unclassified_values(study, False))):
            return one, accepted
        options |= found[0].options or found[0].answers[0].options
    raise AssertionError(found)


def figures(one):
    gap = one.overview().gap
    return gap.size, gap.reference_size, gap.raw, one.overview().regression.odds_ratio


def some(table, rng, share):
    return rng.random(len(table)) < share


def spellings(table, rng):
    words = SEXES[rng.integers(len(SEXES))]
    return table.assign(sex=[rng.choice(words[sex]) for sex in table["sex"]]), table, {"protected": words["F"][0]}


def slips(table, rng):
    table = table.replace({"department": {"sales": "Marketing"}})
    slipped = table["department"].mask((table["department"] == "Marketing") & some(table, rng, 0.1), "Marekting")
    return (
        table.assign(
            department=slipped, hired=table["hired"].mask((table["hired"] == "yes") & some(table, rng, 0.3), "Y")
        ),
        table,
        {},
    )


def declined(table, rng):
    word = rng.choice(["Prefer not to say", "keine Angabe", "En halua vastata", "Δεν απαντώ", "?", "9"])
    rows = some(table, rng, 0.05)
    return table.assign(sex=table["sex"].mask(rows, word)), table[~rows], {}


def undecided(table, rng):
    rows = some(table, rng, 0.05)
    return table.assign(hired=table["hired"].mask(rows, rng.choice(["withdrawn", "peruutettu"]))), table[~rows], {}


def codes(table, rng):
    name, code = [("years", -1), ("years", 99), ("score", 8888), ("score", 1985), ("pay", -9), ("pay", 9_999_999)][
        rng.integers(6)
    ]
    rows = some(table, rng, rng.choice([0.01, 0.1])) | (table.index == 3)
    return table.assign(**{name: table[name].mask(rows, code)}), table.assign(**{name: table[name].mask(rows)}), {}


def one_huge_cell(table, rng):
    row = table.index == rng.integers(len(table))
    return (
        table.assign(score=table["score"].astype(str).mask(row, "9" * 20)),
        table.assign(score=table["score"].mask(row)),
        {},
    )


def thousands(table, rng):
    return (
        table.assign(pay=table["pay"].mask(some(table, rng, rng.choice([0.03, 0.4])), table["pay"] / 1_000)),
        table,
        {},
    )


def months(table, rng):
    written = (table["years"].astype(str) + " years").mask(
        some(table, rng, 0.2), (12 * table["years"]).astype(str) + " months"
    )
    return table.assign(years=written), table, {}


def repeated(table, rng):
    again = [table] * rng.integers(1, 3) if rng.random() < 0.5 else [table.sample(40, random_state=rng)]
    return pd.concat([table, *again]), table, {}


def exported_twice_without_ids(table, rng):
    table = table[["sex", "score", "hired"]]
    return pd.concat([table, table]).sample(frac=1, random_state=rng), table, {}


def subtotals(table, rng):
    word, parts = rng.choice(["total", "yhteensä", "合計"]), []
    for name, part in table.groupby("department"):
        parts += [part, pd.DataFrame([{"department": f"{name} {word}", "sex": len(part), "pay": part["pay"].sum()}])]
    return (
        pd.concat([*parts, pd.DataFrame([{"id": word, "sex": len(table), "hired": 1, "pay": table["pay"].sum()}])]),
        table,
        {},
    )


def counted(table, rng):
    table = table[["department", "sex", "hired"]]
    counts = table.value_counts().rename(rng.choice(["Applicants", "Hakijoita"])).reset_index()
    everywhere = counts.groupby(["sex", "hired"], as_index=False).sum(numeric_only=True).assign(department="Kaikki")
    return (pd.concat([counts, everywhere]) if rng.random() < 0.5 else counts), table, {}


REWRITINGS = [
    *(spellings, slips, declined, undecided, codes, one_huge_cell, thousands, months),
    *(repeated, exported_twice_without_ids, subtotals, counted),
]


@pytest.mark.parametrize("rewrite", REWRITINGS)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_rewritten_table_gives_the_clean_answer_directly_or_after_the_proposed_mends(rewrite, seed):
    messy, truth, options = rewrite(clean(seed, 200), np.random.default_rng([seed, 2]))
    one, accepted = mended(read(messy.to_csv(index=False)) if seed % 2 else messy, **options)
    assert accepted <= 2 and figures(one) == pytest.approx(figures(audit(truth)))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_a_clean_table_raises_no_doubt(seed):
    rng, table = np.random.default_rng([seed, 3]), clean(seed, (60, 400, 3_000)[seed % 3])
    rows = len(table)
    table = table.assign(
        assets=rng.lognormal(9, 1.5, rows).round(),
        bonus=rng.choice([0, 1], rows, p=[0.2, 0.8]) * rng.integers(500, 9_000, rows),
        children=rng.poisson(1.2, rows),
        change=rng.normal(0, 4, rows).round(),
        rating=rng.integers(1, 6, rows),
        test=rng.integers(40, 100, rows),
        size=rng.choice(["S", "M", "L"], rows),
        team=rng.choice(["Team A", "Team B", "Level I", "Level II"], rows, p=[0.6, 0.05, 0.3, 0.05]),
        sex=table["sex"].mask(some(table, rng, 0.02), "Non-binary"),
    )
    assert not doubts(audit(table if seed % 2 else table.drop(columns="id")))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
@pytest.mark.slow
def test_the_samples_raise_no_doubt(sample):
    assert not doubts(Audit(read(sample.path.read_bytes(), sample.file), **sample.question.values()))


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("compas.csv", ("score_text", "Low", "race")),
        ("resumes.csv", ("call", "yes", "ethnicity")),
        ("refugee_appeals.csv", ("decision", "yes", "judge")),
        ("county_payroll.csv", ("Gender", "F", "Department")),  # hundreds of identical rows, and no IDs
        ("ricci.csv", ("Position", "Captain", "Race")),  # two candidates have the same marks
        ("professors.csv", ("rank", "Prof", "sex")),
    ],
)
@pytest.mark.slow
def test_real_tables_raise_no_doubt(real_file, name, question):
    assert not doubts(Audit(read(real_file(name).read_bytes()), *question))


def with_labels(column, shares):
    rng = np.random.default_rng(4)
    return clean(0).assign(
        **{column: rng.choice(list(shares), 400, p=np.array([*shares.values()]) / sum(shares.values()))}
    )


@pytest.mark.parametrize(
    "shares",
    [
        {"I identify as LGBTQ+": 3, "I do not identify as LGBTQ+": 6, "Asylum refused": 1},
        {"None": 50, "Hindu": 40, "Roman Catholic": 6, "Jehovah's Witness": 4},
        {"UK": 50, "Ukraine": 20, "Iraq": 20, "Iran": 4},
        {"No": 60, "Yes": 30, "Yes, limited a lot": 10},
        {"Male": 48, "Female": 46, "Two-Spirit": 3, "NB": 3},
        {"White": 5, "Asian": 2, "Pacific Islander": 1, "Asian/Pacific Islander": 1},
    ],
)
def test_real_categories_are_neither_unknown_nor_doubted(shares):
    one = audit(with_labels("sex", shares), protected=None)
    assert not one.left_out and not doubts(one)


@pytest.mark.parametrize(
    ("column", "shares", "options"),
    [
        (
            "sex",
            {"M": 1, "H": 1, "Femenino": 1, "Masculino": 1},
            {"recode": {"sex": {"M": "Femenino", "H": "Masculino"}}},
        ),
        ("sex", {"Kadın": 3, "KADIN": 1, "K": 1, "Erkek": 5}, {"recode": {"sex": {"KADIN": "Kadın", "K": "Kadın"}}}),
        ("years", {0: 1, 99: 2} | dict.fromkeys(range(18, 66), 1), {"missing": {"years": ["0", "99"]}}),
    ],
)
def test_what_is_proposed(column, shares, options):
    chosen = {"outcome": "hired", "favourable": "yes", "sensitive": "sex", "leave_out": []}
    proposal = fill_in_default_options(Dataset.from_frame(with_labels(column, shares)), chosen)
    found = (*proposal.auto_corrected_study().auto_resolved_concerns, *all_data_concerns(proposal.study()))
    assert [doubt.options for doubt in found] == [options]


def test_codes_and_other_units_do_not_hide_one_another():
    table = clean(0)
    messy = table.assign(pay=table["pay"].mask(table.index < 50, table["pay"] / 1_000).mask(table.index % 80 == 0, -1))
    assert figures(mended(messy)[0]) == pytest.approx(
        figures(audit(table.assign(pay=table["pay"].mask(table.index % 80 == 0))))
    )
    (doubt,) = doubts(audit(table.assign(score=table["score"].mask(table.index < 30, 1960 + table.index.to_series()))))
    assert doubt.rows == 30


def test_counts_that_add_up_by_chance_are_only_asked_about():
    counts = pd.DataFrame({"sex": [*"MMFFXX"], "hired": ["yes", "no"] * 3, "n": [30, 70, 10, 40, 20, 30]})
    (doubt,) = doubts(one := audit(counts, count="n"))
    assert not one.left_out and not doubts(audit(counts, count="n", **doubt.dismissal))


def test_the_verdict_is_provisional_until_a_doubt_is_settled_either_way():
    table = clean(0).assign(
        sex=lambda t: t["sex"].mask((t["sex"] == "F") & (t["hired"] == "no") & (t.index < 300), "Fx")
    )
    (doubt,) = (one := audit(table, context=["score"])).concerns
    assert doubt.column == "sex" and one._analysis.conclusion().is_provisional
    for way in doubt.answers:
        assert not audit(table, context=["score"], **way.options)._analysis.conclusion().is_provisional


def test_an_unstated_answer_is_unknown_unless_it_is_asked_about():
    table = clean(0).assign(sex=lambda t: t["sex"].mask(t.index < 40, "Decline to self identify"))
    assert audit(table, protected=None).left_out == {"unknown “sex”": 40}
    assert audit(table, protected="decline to self identify").overview().gap.size == 40
    assert not audit(table, as_written={"sex": "Decline to self identify"}).left_out


@pytest.mark.slow
def test_the_command_prints_flags_that_settle_each_question(tmp_path, capsys):
    table = clean(0).assign(hired=lambda t: t["hired"].mask((t["sex"] == "F") & (t.index < 200), "Z9"))
    table.to_csv(tmp_path / "a.csv", index=False)
    assert main(run := command(tmp_path)) == 0
    answers = [line.split(" Give ")[1] for line in capsys.readouterr().out.splitlines() if " Give --" in line]
    assert len(answers) == 3 and "Provisional" in (tmp_path / "o" / "report.html").read_text()
    assert main([*run, *answers[1].split()]) == 0
    assert "Question about" not in capsys.readouterr().out
    assert "Provisional" not in (tmp_path / "o" / "report.html").read_text()


def test_a_blank_count_is_named_and_can_be_left_out():
    counts = (
        counted(clean(0), np.random.default_rng(0))[0]
        .query("department != 'Kaikki'")
        .set_axis(["department", "sex", "hired", "k"], axis=1)
    )
    total, counts.loc[2, "k"] = counts["k"].sum() - counts.loc[2, "k"], np.nan
    with pytest.raises(InputError, match="row 4") as refusal:
        audit(counts, count="k")
    gap = audit(counts, count="k", **refusal.value.remedies[0]).overview().gap
    assert gap.size + gap.reference_size == total


def test_those_outside_a_filter_are_counted_as_people():
    counts = clean(0)[["department", "sex", "hired"]].value_counts().reset_index()
    outside = counts.query("department != 'care'")["count"].sum()
    assert list(audit(counts, count="count", where={"department": "care"}).left_out.values()) == [outside]


@pytest.mark.slow
def test_a_wide_table_gets_the_columns_that_matter_and_a_doubt():
    rng, table = np.random.default_rng(5), applicants(1_500)
    wide = pd.concat([pd.DataFrame(rng.normal(size=(1_500, 70)).round(2)).add_prefix("x"), table], axis=1)
    (doubt,) = doubts(one := audit(wide))
    assert {"score", "department"} <= set(one.context) and len(one.context) == 20 and len(one.excluded) == 52
    assert not doubts(audit(wide, **doubt.options))

"""What a table is about: its traits, the sense of its outcome, its kind of decision, and the law."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import pdf_pages, text_of
from scipy import stats

import fairaudit
from fairaudit import Audit, InputError
from fairaudit.cli import main
from fairaudit.methods.raw.layoffs import actual_and_expected_layoffs
from fairaudit.propose.draft import DraftOptions
from fairaudit.propose.proposal import fill_in_default_options
from fairaudit.propose.roles import ColumnRole, assign_column_role, column_roles
from fairaudit.report.contents import section_blocks
from fairaudit.report.tables import Table
from fairaudit.spec.output_options import Section
from fairaudit.spec.question import DecisionKind, Jurisdiction
from fairaudit.study.laws import legal_setting_for
from fairaudit.tables import hints
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


def proposed(table, **chosen):
    return fill_in_default_options(Dataset.from_frame(table), chosen)


def page_one(audit):
    return text_of(section_blocks(audit._analysis, Section.SUMMARY))


def decisions(size=600, **columns):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(values, size) for name, values in columns.items()})
    return table.assign(Hired=rng.choice(["yes", "no"], size))


def staff(size=1_200):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"Age": rng.integers(20, 70, size), "Sex": rng.choice(["Female", "Male"], size)})
    return table, rng


def yes_with(chances, rng):
    return np.where(rng.random(len(chances)) < chances, "yes", "no")


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("female", [0, 1]),
        ("is_single", ["yes", "no"]),
        ("Group", ["Black", "White"]),
        ("V7", ["1. Never Married", "2. Married", "3. Divorced"]),
        ("Q12", ["Catholic", "Muslim", "None", "Hindu"]),
        ("Q13", ["F", "M"]),
        ("M/V", ["M", "V"]),
        ("Anrede", ["Frau", "Herr"]),
        ("Familienstand", ["a", "b"]),
        ("Merkmal", ["ledig", "verheiratet"]),
        ("Pays de naissance", ["France", "Maroc"]),
        ("Estado civil", ["a", "b"]),
        ("Gruppo", ["celibe", "coniugato"]),
        ("Zwanger", ["ja", "nee"]),
    ],
)
def test_a_trait_is_known_by_its_heading_or_its_values(heading, values):
    assert proposed(decisions(**{heading: values, "Level": ["A", "B"]}))["sensitive"] == (heading,)


@pytest.mark.parametrize(
    "values", [["Black", "White", "Silver"], ["F", "M"], ["Single", "Double"], ["Asia Pacific", "Latin America"]]
)
def test_and_other_things_are_not_taken_for_one(values):
    assert proposed(decisions(Sex=["Female", "Male"], Kind=values))["sensitive"] == ("Sex",)


def test_with_no_trait_found_the_likely_columns_are_listed():
    with pytest.raises(InputError, match=r"It may be “Grup” \(“(kadın|erkek)”") as caught:
        Audit(decisions(Grup=["kadın", "erkek"], Puan=range(100)))
    assert list(caught.value.remedies) == [{"sensitive": ["Grup"]}]


def test_a_trait_that_no_word_knows_is_named_on_page_one_and_can_be_audited():
    table, rng = staff()
    table = table.drop(columns="Age").assign(Köken=rng.choice(["Kuzey", "Güney"], len(table)))
    table = table.assign(**{name: rng.normal(size=len(table)).round(2) for name in ("A", "B", "C")})
    chances = 0.5 + 0.14 * (table["A"] + table["B"] + table["C"]) - 0.15 * (table["Köken"] == "Güney")
    table["Hired"] = yes_with(chances, rng)
    assert "In Köken there are “" in page_one(Audit(table)).partition("Taken as fair reasons")[2]
    assert "In Köken" not in page_one(Audit(table, accepted="Köken"))
    (draft := DraftOptions()).switch_to_table(Columns(Dataset.from_frame(table)))
    assign_column_role(draft, "Köken", ColumnRole.TRAIT, draft["sensitive"])
    assign_column_role(draft, "A", ColumnRole.FOLLOWS, draft["sensitive"])
    assign_column_role(draft, "B", ColumnRole.NOT_USED, draft["sensitive"])
    assert draft.study().question.context == ("C",) and draft.study().question.sensitive == ("Sex", "Köken")
    assert list(column_roles(draft).values()) == [
        *(
            ColumnRole.TRAIT,
            ColumnRole.TRAIT,
            ColumnRole.FOLLOWS,
            ColumnRole.NOT_USED,
            ColumnRole.FAIR_REASON,
            ColumnRole.OUTCOME,
        )
    ]
    assign_column_role(draft, "A", ColumnRole.FAIR_REASON, draft["sensitive"])
    assert set(draft.study().question.context) == {"A", "C"}


@pytest.mark.parametrize(
    ("heading", "values", "chosen", "favourable", "kind"),
    [
        ("Selected for layoff", ["Yes", "No"], {}, ("No",), "layoff"),
        ("RIF", ["Selected", "Not selected"], {}, ("Not selected",), "layoff"),
        ("Status", ["Laid off", "Active"], {}, ("Active",), "layoff"),
        ("Selected", ["Yes", "No"], {"decision": "layoff"}, ("No",), "layoff"),
        ("Selected", ["Yes", "No"], {}, ("Yes",), "other"),
        ("Selected for interview", ["Yes", "No"], {}, ("Yes",), "other"),
        ("Selected for audit", ["Yes", "No"], {}, (), "other"),
        ("Layoff appeal granted", ["Yes", "No"], {}, (), "layoff"),
        ("Layoff", ["approved", "rejected"], {}, (), "layoff"),
        ("Despido", ["aprobado", "rechazado"], {}, (), "other"),
        ("Plan social", ["retenu", "non retenu"], {}, (), "other"),
        ("Seleccionado para despido", ["sí", "no"], {}, ("no",), "layoff"),
        ("search_conducted", ["TRUE", "FALSE"], {}, ("FALSE",), "other"),
        ("Entscheidung", ["Zusage", "Absage"], {}, ("Zusage",), "other"),
        ("Esito", ["Assunto", "Scartato"], {}, ("Assunto",), "hiring"),
    ],
)
def test_the_sense_of_an_outcome_is_proposed_only_where_it_is_certain(heading, values, chosen, favourable, kind):
    table = decisions(Sex=["Female", "Male"], **{heading: values}).drop(columns="Hired")
    one = proposed(table, outcome=heading, **chosen)
    assert (one["favourable"], one["decision"]) == (favourable, kind)


def test_selected_beside_a_decisional_unit_is_asked_about():
    table = decisions(Sex=["Female", "Male"], Selected=["Yes", "No"], **{"Decisional unit": ["A", "B"]})
    with pytest.raises(InputError, match="which values of “Selected” are favourable"):
        Audit(table.drop(columns="Hired"))


def test_another_decision_on_the_same_case_is_no_reason():
    table = decisions(Sex=["Female", "Male"], searched=[0, 1], arrest_made=[0, 1], prior_arrest=[0, 1])
    assert Audit(table.drop(columns="Hired"), "searched").context == ["prior_arrest"]


@pytest.mark.parametrize(
    ("names", "kept"),
    [(["F", "Female", "woman"], "Female"), (["Black", "African American"], None), (["Mujer", "Femenino"], None)],
)
def test_several_names_for_one_category_count_as_one_unless_the_user_says_otherwise(names, kept):
    other = {"F": "Male", "Black": "White", "Mujer": "Hombre"}[names[0]]
    table = decisions(Who=[*names, other])
    joined = Audit(table, protected=names[-1])._analysis.study
    assert joined.about[0].head_count == table["Who"].isin(names).sum()
    assert joined.population.protected_class.label_without_column_names in ([kept] if kept else names)
    apart = Audit(table, sensitive="Who", protected=names[-1], as_written={"Who": names})._analysis.study
    assert apart.about[0].head_count == (table["Who"] == names[-1]).sum()


def test_an_initial_that_may_be_of_either_sex_is_not_joined():
    assert len(Columns(Dataset.from_frame(decisions(Sexo=["M", "Mujer", "Hombre"])))["Sexo"].text_values) == 3


@pytest.mark.parametrize("written", ["6 mars 2016", "6. März 2016", "6 de marzo de 2016", "6-mrt-2016", "6 mar 2016"])
def test_months_in_six_languages(written):
    column = Columns(Dataset.from_frame(pd.DataFrame({"day": [written, "1er août 2015", "21 déc. 2012"]})))["day"]
    assert [column.label(code) for code in column.codes] == ["2016-03-06", "2015-08-01", "2012-12-21"]


def test_a_dash_for_no_cents():
    column = Columns(Dataset.from_frame(pd.DataFrame({"pay": ["CHF 4’250.–", "Fr. 980.-", "CHF 5’168.60", "12-"]})))[
        "pay"
    ]
    assert column.values().tolist() == [4250, 980, 5168.6, -12]


def test_a_currency_and_a_pay_basis_both_count():
    table, rng = staff(400)
    yearly = 50_000 * np.exp(rng.normal(0, 0.1, 400) - 0.1 * (table["Sex"] == "Female"))
    table = table.drop(columns="Age").assign(Currency=rng.choice(["EUR", "SEK"], 400))
    table["Basis"] = rng.choice(["Yearly", "Hourly"], 400)
    table["Pay"] = yearly * np.where(table["Currency"] == "SEK", 10, 1) / np.where(table["Basis"] == "Hourly", 2080, 1)
    means = yearly.groupby(table["Sex"]).mean()
    gap = Audit(table, protected="Female", factors={"SEK": 0.1, "Hourly": 2080}).overview().gap
    assert (gap.rate, gap.reference_rate) == pytest.approx((means["Female"], means["Male"]))
    assert "No average can be given yet" in page_one(Audit(table, protected="Female", factors={"SEK": 0.1}))


def test_ages_are_taken_on_the_day_of_applying_and_not_of_being_hired():
    table, rng = staff()
    applied = pd.Timestamp("2024-06-30") + pd.to_timedelta(rng.integers(0, 20, len(table)), "D")
    table["Date de naissance"] = [f"{2024 - age}-01-15" for age in table["Age"]]
    table["Hired"] = yes_with(0.6 - 0.3 * (table["Age"] >= 40), rng)
    table["Date d'embauche"] = np.where(table["Hired"] == "yes", "2024-09-01", "")
    table["Date de candidature"] = applied.strftime("%Y-%m-%d")
    (finding,) = Audit(table.drop(columns="Age"), "Hired")._analysis.findings()
    assert finding.gap.size == (table["Age"] >= 40).sum()


def paid_by_age():
    table, rng = staff()
    return table.assign(Salary=(30_000 * np.exp(0.01 * table["Age"] + rng.normal(0, 0.1, len(table)))).round()), rng


@pytest.mark.slow
@pytest.mark.parametrize("law", [None, "US", "GB", "EU"])
def test_that_the_young_earn_less_is_a_remark_which_is_not_repaired_and_clears_nothing(law):
    audit = Audit(paid_by_age()[0], law=law)
    conclusion = audit._analysis.conclusion()
    assert not conclusion.findings and conclusion.remarks and "Age" not in conclusion.cleared
    assert not audit._analysis.repair().changed and "A remark on age" in page_one(audit)
    assert ("length of service" in page_one(audit)) == (law in ("GB", "EU"))


@pytest.mark.slow
def test_it_is_a_finding_if_they_are_named_or_the_law_protects_them():
    table, rng = paid_by_age()
    assert Audit(table, sensitive="Age", protected="under 40")._analysis.findings()
    assert Audit(table.assign(Tenure=rng.integers(0, 3, len(table))), law="GB")._analysis.findings()
    table = table.drop(columns="Salary").assign(Hired=yes_with(0.3 + 0.3 * (table["Age"] >= 30), rng))
    assert [one.category for one in Audit(table, law="EU")._analysis.findings()] == ["under 30"]
    assert not Audit(table, law="US")._analysis.findings()


@pytest.mark.slow
def test_a_remark_does_not_hide_a_harm_to_the_oldest():
    table, rng = staff(4_000)
    table["Hired"] = yes_with(0.7 - 0.5 * (table["Age"] < 30) - 0.35 * (table["Age"] >= 60), rng)
    conclusion = Audit(table)._analysis.conclusion()
    assert [one.gap.size for one in conclusion.findings] == [(table["Age"] >= 60).sum()] and conclusion.remarks


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "trait", "cited", "has_rule_of_thumb"),
    [
        ({}, "Sex", False, True),
        ({"law": "US"}, "Sex", True, False),
        ({"law": "US"}, "Age", False, True),
        ({"law": "US", "decision": "credit"}, "Sex", False, True),
        ({"law": "GB"}, "Sex", False, False),
    ],
)
def test_four_fifths_is_cited_only_where_it_is_the_law(options, trait, cited, has_rule_of_thumb):
    table, rng = staff()
    table["Hired"] = yes_with(0.6 - 0.3 * (table["Sex"] == "Female" if trait == "Sex" else table["Age"] >= 40), rng)
    text = page_one(Audit(table, **options))
    assert ("29 CFR" in text, "rule of thumb" in text) == (cited, has_rule_of_thumb)
    assert (" law" in text) == ("law" in options)


def test_ages_that_are_all_under_forty_are_cut_once_and_the_young_are_still_only_remarked():
    table = paid_by_age()[0].query("Age < 40")
    conclusion = Audit(table)._analysis.conclusion()
    assert not conclusion.findings and [one.category for one in conclusion.remarks] == ["under 30"]


def test_the_law_sets_the_traits_and_the_age():
    table = decisions(Age=range(20, 80), Married=["yes", "no"])
    assert proposed(table, law="US")["sensitive"] == ("Age",)
    credit = proposed(table, law="US", decision="credit")
    assert credit["sensitive"] == ("Age", "Married") and credit.band_lower_edges()["Age"] == ("62",)


def test_the_files_of_words_and_laws_name_only_what_exists():
    def entries(table, within=""):
        for key, value in table.items():
            yield from entries(value, f"{within}{key}.") if isinstance(value, dict) else [within + key]

    folder = Path(fairaudit.__file__).parent / "tables" / "words"
    files = {path.stem: set(entries(tomllib.loads(path.read_text("utf-8")))) for path in folder.glob("*.toml")}
    assert files.keys() >= {"en", "de", "fr", "es", "it", "nl"}
    assert set().union(*files.values()) - files["en"] == {"headings.sexes"}
    for setting in (legal_setting_for(kind, law) for kind in DecisionKind for law in (None, *Jurisdiction)):
        assert set(setting.guideline_for) <= set(setting.traits) <= set(hints.TRAITS)


def layoff():
    table, rng = staff(400)
    table["Decisional unit"], table["Job title"] = rng.choice(["Ops", "Sales"], 400), rng.choice(["=A1", "Lead"], 400)
    chances = 0.08 + 0.1 * (table["Decisional unit"] == "Ops") + 0.35 * (table["Age"] >= 60)
    return table.assign(**{"Selected for layoff": yes_with(chances, rng)})


@pytest.mark.slow
def test_a_layoff_counts_those_laid_off_and_always_the_older():
    table = layoff()
    audit, lost, older = Audit(table), table["Selected for layoff"] == "yes", table["Age"] >= 40
    assert f"{(lost & older).sum()} of these {older.sum()} were laid off" in page_one(audit)
    lines = {
        line.unit: line
        for line in actual_and_expected_layoffs(audit._analysis.study_of_whole_audit)
        if line.trait == "Age"
    }
    for unit, there in table.groupby("Decisional unit").groups.items():
        assert lines[unit].expected == pytest.approx(older[there].sum() * lost[there].mean())
        assert lines[unit].p_value == pytest.approx(stats.fisher_exact(pd.crosstab(older[there], lost[there])).pvalue)
    assert lines[None].expected == pytest.approx(lines["Ops"].expected + lines["Sales"].expected)
    assert (lines[None].people, lines[None].laid_off) == (older.sum(), (lost & older).sum())
    blocks = section_blocks(audit._analysis, Section.FINDINGS)
    (printed,) = (
        block.as_text_frame() for block in blocks if isinstance(block, Table) and str(block.name) == "Layoffs"
    )
    for row in printed[printed["Who"] == "People aged 40 or over"].iloc[1:].to_dict("records"):
        there = table["Decisional unit"] == row["Unit"]
        recount = (older & there).sum(), (older & there & lost).sum(), (older & there).sum() * lost[there].mean()
        assert (row["People"], row["Laid off"], row["Expected"]) == tuple(map(format, recount, ("d", "d", ".1f")))
    assert (printed["Who"] == "People aged 40 or over").sum() == 3
    assert "Age was not audited" in page_one(Audit(table.drop(columns="Age")))


@pytest.mark.slow
def test_the_list_for_the_waivers_has_everybody_and_is_not_handed_in(tmp_path, capsys):
    (table := layoff()).to_csv(tmp_path / "a.csv", index=False)
    assert main(["run", str(tmp_path / "a.csv"), "--owbpa-list", "--privileged", "--out", str(tmp_path / "o")]) == 0
    assert "owbpa" not in capsys.readouterr().out.partition("To hand in")[2]
    listed, keys = pd.read_csv(tmp_path / "o" / "owbpa-list.csv"), ["Decisional unit", "Job title", "Age"]
    table = table.replace({"=A1": "'=A1"})
    counts = table.groupby(keys)["Selected for layoff"].value_counts().unstack(fill_value=0)
    assert listed.set_index(keys).sort_index().to_numpy().tolist() == counts[["yes", "no"]].to_numpy().tolist()
    for name in ("report.pdf", "appendix.pdf"):
        assert all("Privileged and confidential" in page for page in pdf_pages((tmp_path / "o" / name).read_bytes()))


def test_a_flag_that_takes_one_value_refuses_two(capsys):
    with pytest.raises(SystemExit):
        main(["run", "a.csv", "--out", "o", "--women", "F", "--women", "W"])
    assert "--women takes one value" in capsys.readouterr().err


def test_a_value_can_be_unknown_in_one_trait_alone():
    table = decisions(Sex=["Female", "Male", "Other"], Race=["Black", "White", "Other"])
    study = Audit(table, unknown="Race=Other")._analysis.study_of_whole_audit
    assert study.size == (table["Race"] != "Other").sum() and not study.population.notes


@pytest.mark.parametrize("heading", ["Student no", "Matrikel"])
def test_a_number_of_persons_that_repeats_a_little_is_no_reason(heading):
    table = decisions(Sex=["Female", "Male"], Grade=[1, 2, 3]).assign(**{heading: [*range(560), *range(40)]})
    assert Audit(table).context == ["Grade"]


@pytest.mark.parametrize(
    ("label", "is_white"),
    [
        ("White not Hispanic", True),
        ("Non-Hispanic White", True),
        ("White (Not Hispanic or Latino)", True),
        ("White British", True),
        ("1. White", True),
        ("Non-white", False),
        ("White and Black Caribbean", False),
        ("White Hispanic", False),
    ],
)
def test_the_conventional_reference_is_known_under_its_usual_names(label, is_white):
    assert hints.label_means_white(label) == is_white


def test_ticks_that_differ_only_in_a_race_are_a_trait_and_a_lone_colour_is_not():
    table = decisions(Sex=["F", "M"], white_victim=[0, 1], black_friday=[0, 1])
    table["black_victim"] = 1 - table["white_victim"]
    assert proposed(table)["sensitive"] == ("Sex", "white_victim", "black_victim")


@pytest.mark.slow
def test_a_raw_gap_that_age_explains_is_told_with_its_cause():
    rng = np.random.default_rng(2)
    is_hispanic = rng.random(900) < 0.4
    age = rng.integers(3, np.where(is_hispanic, 45, 80))
    table = pd.DataFrame({"Ethnicity": np.where(is_hispanic, "Hispanic", "White not Hispanic"), "Age": age})
    table = table.assign(**{"Age group": age // 20, "Spent": (500 * age * rng.lognormal(0, 0.1, 900)).round()})
    audit, means = Audit(table, "Spent", better="higher"), table.groupby("Ethnicity")["Spent"].mean()
    lower = 1 - means["Hispanic"] / means["White not Hispanic"]
    told = f"Hispanic people had {lower:.1%} lower Spent than White not Hispanic people. Differences in Age account"
    assert told in page_one(audit) and not audit.concerns


@pytest.mark.parametrize(
    ("heading", "top", "is_cut"), [("Rating", 5, False), ("Visits", 40, False), ("Score", 40, True)]
)
def test_cut_offs_are_offered_for_a_score_and_not_for_a_rating_or_a_count(heading, top, is_cut):
    table = decisions(Sex=["Female", "Male"], **{heading: range(1, top + 1)}).drop(columns="Hired")
    assert (
        bool(Audit(table, heading, better="higher")._analysis.resolved_period_and_cutoff_options().score_columns)
        == is_cut
    )


def paid_in_three_currencies():
    table = decisions(Sex=["Female", "Male"], Currency=["USD", "EUR", "GBP"], Basis=["Annual", "Hourly"])
    pay = np.random.default_rng(1).normal(5e4, 4e3, len(table)) / np.where(table["Basis"] == "Hourly", 2080, 1)
    return table.drop(columns="Hired").assign(Pay=pay.round(2))


def test_a_forgotten_factor_is_not_taken_for_one_and_the_common_unit_is_named():
    table, given = paid_in_three_currencies(), {"USD": 1, "EUR": 1.1, "Hourly": 2080}
    assert "No average can be given yet" in page_one(Audit(table, factors=given))
    assert "Pay, converted to “USD” and “Annual”" in page_one(Audit(table, factors=given | {"GBP": 1.25}))


def test_a_factor_that_is_the_wrong_way_round_is_refused():
    with pytest.raises(InputError, match=r"“Annual” would get .* times as much as those with “Hourly”"):
        Audit(paid_in_three_currencies(), factors={"EUR": 1.1, "GBP": 1.25, "Annual": 2080})


def test_where_a_no_is_the_good_outcome_the_yeses_are_counted():
    table = decisions(Geschlecht=["weiblich", "männlich"], Kündigung=["ja", "nein"]).drop(columns="Hired")
    women = table.loc[table["Geschlecht"] == "weiblich", "Kündigung"]
    told = page_one(Audit(table, "Kündigung", "nein", protected="weiblich"))
    assert f"{(women == 'ja').sum()} of these {len(women)} got “ja” for Kündigung" in told


def test_to_call_repeated_ids_separate_changes_nothing():
    table = decisions(Sex=["Female", "Male"], Years=range(20)).assign(ID=[f"A{row}" for row in range(600)])
    table = pd.concat([table, table.iloc[:8].assign(Years=21)], ignore_index=True)
    assert Audit(table).overview().gap.low == Audit(table, per_person={"ID": "separate"}).overview().gap.low

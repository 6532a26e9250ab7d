"""Each shape of table against an independent calculation: the same people as rows, the binomial, or a paired test."""

import json

import numpy as np
import pandas as pd
import pytest
from made_up import text_of
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from fairaudit import Audit, InputError, versions
from fairaudit.cli import main
from fairaudit.propose.shapes.population_file import read_population_shares
from fairaudit.report.contents import section_blocks
from fairaudit.spec.output_options import Section
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


def page_one(audit):
    return text_of(section_blocks(audit._analysis, Section.SUMMARY))


def figures(audit):
    cells = audit.findings().cells
    return cells[["size", "estimate", "low", "high", "p_value"]].to_numpy()


# Totals

TOTALS = pd.DataFrame(
    {
        "Job": np.repeat(["Driver", "Clerk", "Cook"], 2),
        "Sex": ["Women", "Men"] * 3,
        "Applicants": [200, 400, 300, 100, 50, 150],
        "Hires": [20, 120, 90, 31, 10, 33],
    }
)
WIDE = TOTALS.pivot(index="Job", columns="Sex").pipe(lambda t: t.set_axis([f"{a} ({b})" for a, b in t], axis=1))
FORMS = {
    "two counts": TOTALS,
    "with other figures": TOTALS.assign(
        Rate=TOTALS["Hires"] / TOTALS["Applicants"], Interviews=[31, 150, 95, 40, 31, 40]
    ),
    "the others": TOTALS.assign(Applicants=TOTALS["Applicants"] - TOTALS["Hires"]).rename(
        columns={"Hires": "Hired", "Applicants": "Not hired"}
    ),
    "a percentage": TOTALS.assign(Hires=[f"{100 * h / n:.1f}%" for n, h in TOTALS.iloc[:, 2:].to_numpy()]),
    "a share": TOTALS.assign(Hires=TOTALS["Hires"] / TOTALS["Applicants"]).rename(columns={"Hires": "Selection rate"}),
    "a column per group": WIDE.reset_index(),
    "in German": TOTALS.set_axis(["Stelle", "Geschlecht", "Bewerbungen", "Einstellungen"], axis=1),
}


def as_people(totals):
    people = totals.loc[totals.index.repeat(totals["Applicants"])]
    return people[["Job", "Sex"]].assign(
        Hired=np.where(people.groupby(level=0).cumcount() < people["Hires"], "yes", "no")
    )


@pytest.mark.parametrize("form", FORMS)
def test_totals_give_what_the_same_people_as_rows_do(form):
    expected, audit = Audit(as_people(TOTALS).reset_index(drop=True), by="Job"), Audit(FORMS[form], favourable="yes")
    assert figures(audit) == pytest.approx(figures(expected), abs=2e-3)
    assert "20 of these 200" in page_one(audit)


def test_four_numbers_on_their_side_have_fishers_p_value():
    table = pd.DataFrame({"": ["Applicants", "Hired"], "Women": [9, 1], "Men": [12, 9], "Total": [21, 10]})
    assert Audit(table).findings()[0].gap.test.p_value == pytest.approx(stats.fisher_exact([[1, 8], [9, 3]]).pvalue)


def test_a_line_of_totals_is_no_job():
    sums = TOTALS.groupby("Sex", as_index=False)[["Applicants", "Hires"]].sum().assign(Job="Total")
    assert Audit(pd.concat([TOTALS, sums], ignore_index=True)).findings().tested_results[0].gap.size == 550


def test_totals_under_unknown_headings_are_asked_about():
    table = TOTALS.set_axis(["Tehtävä", "Sex", "Hakijat", "Valitut"], axis=1)
    with pytest.raises(InputError, match="seems to be a group") as asked:
        Audit(table, "Valitut")
    assert "20 of these 200" in page_one(Audit(table, favourable="yes", **asked.value.remedies[0]))


@pytest.mark.parametrize(("hires", "told"), [("<5", "exact figure"), (None, "exact figure"), (60, "more than all")])
def test_a_hidden_or_impossible_count_is_refused(hires, told):
    with pytest.raises(InputError, match=told):
        Audit(TOTALS.assign(Hires=[20, 90, 90, 31, hires, 33]), "Hires", out_of="Applicants")


def test_people_with_two_numbers_each_are_not_taken_for_groups():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Sex": rng.choice(["F", "M"], 60), "Applications": rng.integers(5, 30, 60)})
    audit = Audit(table.assign(Offers=rng.integers(0, 12, 60) % 5 * 1.5), "Offers", better="higher")
    assert audit.overview().gap.size + audit.overview().gap.reference_size == 60


# Means

RNG = np.random.default_rng(5)
STAFF = pd.DataFrame({"Job": RNG.choice(list("ABC"), 600), "Sex": RNG.choice(["Female", "Male"], 600)})
STAFF["Pay"] = 4_000 + 900 * (STAFF["Job"] == "B") - 150 * (STAFF["Sex"] == "Female") + RNG.normal(0, 400, 600)
MEANS = STAFF.groupby(["Job", "Sex"])["Pay"].agg(**{"Headcount": "size", "Mean pay": "mean", "SD": "std"}).reset_index()


def test_means_alone_have_raw_gaps_and_no_test():
    audit, means = Audit(MEANS.drop(columns="SD")), STAFF.groupby("Sex")["Pay"].mean()
    (gap,) = (one.gap for one in audit.findings().tested_results)
    assert not audit.findings() and np.isnan(gap.p_value) and "no clean bill" in page_one(audit)
    assert gap.raw == pytest.approx(means["Female"] / means["Male"] - 1)


def test_with_standard_deviations_they_give_what_the_people_do():
    ours, theirs = (one.findings().tested_results[0].gap for one in (Audit(MEANS), Audit(STAFF, "Pay", scale="units")))
    assert (ours.estimate, ours.standard_error, ours.test.z) == pytest.approx(
        (theirs.estimate, theirs.standard_error, theirs.test.z), rel=0.02
    )


def test_medians_are_refused():
    with pytest.raises(InputError, match="medians"):
        Audit(MEANS.rename(columns={"Mean pay": "Median pay"}))


# A population


def chosen(**sizes):
    return pd.DataFrame({"Race": np.repeat(list(sizes), list(sizes.values()))})


def test_castaneda_against_partida():
    """430 U.S. 482, note 17: about 688 were expected, the standard deviation is about 12, and 339 is 29 of them off."""
    audit = Audit(chosen(Hispanic=339, White=531), population={"Hispanic": 0.791}, population_source="the census")
    (gap,) = (one.gap for one in audit.findings())
    assert (round(gap.missing), round(gap.size * gap.standard_error), round(gap.estimate / gap.standard_error)) == (
        349,
        12,
        -29,
    )
    assert gap.test.p_value == pytest.approx(stats.binomtest(339, 870, 0.791).pvalue) and gap.test.p_value < 1e-140
    assert "about 688 would be" in page_one(audit) and "are from: the census." in page_one(audit)


@pytest.mark.parametrize(
    "population",
    [
        {"Black": 0.2, "White": 0.8},
        {"white": "80%", "black": "20%"},
        {"Black": 20},
        {"Black": 5_000, "White": "20,000"},
        {"Black": "20,0%"},
    ],
)
@pytest.mark.parametrize(("black", "white"), [(6, 74), (17, 63)])
def test_shares_in_any_form_give_the_binomial_test(population, black, white):
    findings = Audit(chosen(Black=black, White=white), sensitive="Race", population=population).findings()
    assert findings.tested_results[0].gap.test.p_value == pytest.approx(stats.binomtest(black, 80, 0.2).pvalue)
    assert [one.category for one in findings] == ["Black"] * (black == 6)


def test_categories_of_whom_nobody_was_chosen_are_findings():
    audit = Audit(chosen(White=60), sensitive="Race", population={"Black": 0.2, "Asian": 0.15, "White": 0.65})
    assert [(one.category, round(one.gap.missing)) for one in audit.findings()] == [("Black", 12), ("Asian", 9)]


def test_each_unit_has_its_own_shares_and_the_whole_is_their_sum():
    table = pd.DataFrame({"Job": ["Driver"] * 2 + ["Clerk"] * 2, "Sex": ["F", "M"] * 2, "Employees": [2, 58, 33, 7]})
    findings = Audit(table, population={"Driver": {"F": 0.25}, "Clerk": {"F": 0.8}}).findings()
    assert [(one.unit, round(one.gap.missing)) for one in findings] == [("Driver", 13)]
    assert findings[0].gap.test.p_value == pytest.approx(stats.binomtest(2, 60, 0.25).pvalue)
    chances = stats.poisson_binom([0.25] * 60 + [0.8] * 40).pmf(np.arange(101))
    assert findings.tested_results[0].gap.test.p_value == pytest.approx(chances[chances <= chances[35]].sum(), rel=1e-4)


@pytest.mark.parametrize(
    ("population", "told"),
    [
        ({"Afro-Caribbean": 0.2}, "Spell them alike"),
        ({"Black": 0.3, "White": 0.7}, "give a share for every category"),
        ({"Black": 0.6, "White": 0.6}, "more than 100%"),
        ({"Black": "some"}, "plain number"),
        ({"North": {"Black": 0.2}}, "Name the column"),
    ],
)
def test_shares_that_do_not_fit_are_refused(population, told):
    with pytest.raises(InputError, match=told):
        Audit(chosen(Black=5, White=50, Asian=9), sensitive="Race", population=population)


def test_a_file_of_shares_may_be_long_or_wide():
    wide = pd.DataFrame({"Job": ["Driver", "Clerk"], "Black": ["20%", "10%"], "White": ["80%", "90%"]})
    one, other = (read_population_shares(Columns(Dataset.from_frame(table))) for table in (wide, wide.melt("Job")))
    assert one == other and one["Clerk=Black"] == "10%"


# Versions


def answered(cases=60, seed=0):
    made = versions(
        pd.DataFrame({"Years": np.arange(cases) % 13}), {"Sex": ["Female", "Male"], "Race": ["Black", "White"]}
    )
    noise = np.random.default_rng(seed).normal(0, 1.5, len(made))
    return made.assign(Score=(50 + 3 * made["Years"] - 2 * (made["Race"] == "Black") + noise).round(1))


def test_scores_in_versions_have_the_paired_t_test():
    table = answered()
    (finding,) = Audit(table, "Score", better="higher").findings()
    means = table.pivot_table("Score", "Case", "Race")
    paired = stats.ttest_rel(means["Black"], means["White"])
    assert finding.category == "Black" and finding.gap.test.p_value == pytest.approx(paired.pvalue)
    assert (finding.gap.estimate, finding.gap.estimate / finding.gap.standard_error) == pytest.approx(
        ((means["Black"] - means["White"]).mean(), paired.statistic)
    )


@pytest.mark.parametrize("harmed", ["Female", "Male"])
def test_decisions_in_versions_have_mcnemars_test_and_a_count_of_changes(harmed):
    made = versions(pd.DataFrame({"Number": np.arange(80)}), {"Sex": ["Female", "Male"]})
    passes = np.where(made["Sex"] == harmed, made["Number"] >= 40, made["Number"].between(26, 77))
    audit = Audit(made.assign(Hired=np.where(passes, "yes", "no")))
    (finding,) = audit.findings()
    assert finding.category == harmed and finding.gap.test.p_value == pytest.approx(mcnemar([[38, 14], [2, 26]]).pvalue)
    assert "it changed in 16 of 80 cases" in page_one(audit) and round(finding.gap.missing) == 12


def test_names_take_turns_and_are_filled_into_the_text():
    names = pd.DataFrame({"Candidate": ["Ann", "Eve", "Bob", "Tom"], "Sex": ["Female", "Female", "Male", "Male"]})
    made = versions(pd.DataFrame({"Letter": [f"{n}, from {{Candidate}}" for n in range(20)]}), names=names)
    assert set(made["Candidate"].value_counts()) == {10} and (made["Letter"].str[-3:] == made["Candidate"]).all()
    audit = Audit(
        made.drop(columns="Letter").assign(Score=made["Case"].str[1:].astype(int) - (made["Sex"] == "Male")),
        "Score",
        better="higher",
    )
    assert [(one.category, one.gap.estimate) for one in audit.findings()] == [("Male", pytest.approx(-1))]


def test_couples_who_differ_in_more_than_the_trait_are_no_versions():
    table = answered().query("Race == 'White'").drop(columns="Race")
    table = table.assign(Years=np.random.default_rng(0).integers(0, 20, len(table)))
    assert "versions" not in page_one(Audit(table, "Score", better="higher"))


# Ratings


def rated(seed=0):
    """Women lack the top rating, and Black people have more of the lowest."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"Sex": rng.choice(["Female", "Male"], 1500), "Race": rng.choice(["Black", "White"], 1500)})
    rating = rng.choice([1, 2, 3, 4, 5], 1500, p=[0.02, 0.2, 0.4, 0.26, 0.12])
    rating -= (rating == 5) & (table["Sex"] == "Female") & (rng.random(1500) < 0.8)
    rating -= (rating == 2) & (table["Race"] == "Black") & (rng.random(1500) < 0.5)
    return table.assign(Rating=rating)


@pytest.mark.slow
def test_each_trait_is_told_at_its_own_cut_as_that_cut_alone_would_give_it():
    table = rated()
    audit = Audit(table, "Rating", better="higher")
    for finding, cut in zip(sorted(audit.findings(), key=lambda one: one.trait), (2, 5), strict=True):
        (alone,) = (one for one in Audit(table, "Rating", cutoff=cut).findings() if one.trait == finding.trait)
        assert finding.gap.estimate == pytest.approx(alone.gap.estimate)
        assert finding.p_value == pytest.approx(4 * alone.p_value, rel=0.05)
        own = table.loc[table[finding.trait] == finding.category, "Rating"]
        assert f"{(own >= cut).sum()} of these {len(own)} had {cut}" in page_one(audit)
        assert finding.audit().overview().gap.rate == pytest.approx((own >= cut).mean())


@pytest.mark.slow
def test_a_scale_whose_best_is_one_accuses_the_same_people_and_its_sense_is_asked():
    table = rated().assign(Rating=lambda t: 6 - t["Rating"])
    with pytest.raises(InputError, match="higher or a lower"):
        Audit(table, "Rating")
    assert {one.category for one in Audit(table, "Rating", ratings="lower").findings()} == {"Female", "Black"}
    named = Audit(table, "Rating", ratings="lower", sensitive="Sex", protected="Female")
    assert "had 1 for Rating" in page_one(named) and named.overview().gap.rate < 0.05


# A wait


def test_a_wait_needs_a_fixed_time_and_counts_only_those_who_were_there_so_long():
    rng, is_woman = np.random.default_rng(1), np.arange(800) % 2 == 0
    served, wait = rng.uniform(0, 8, 800).round(2), rng.exponential(np.where(is_woman, 70, 30)).round(1)
    table = pd.DataFrame({"Sex": np.where(is_woman, "Female", "Male"), "Years of service": served})
    table["Months to promotion"] = np.where(wait <= 12 * served, wait, np.nan)
    with pytest.raises(InputError, match="a blank is not 0"):
        Audit(table, "Months to promotion", better="lower")
    audit, there = Audit(table, "Months to promotion", within=36, since="Years of service"), is_woman & (served >= 3)
    assert f"{(wait[there] <= 36).sum()} of these {there.sum()} were promoted within 36 months" in page_one(audit)
    assert audit.context == []


# What is offered


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "flags", "lacks"),
    [
        (FORMS["a column per group"], [], {"scores.csv"}),
        (MEANS, [], {"scores.csv", "groups.csv", "reproduce.py"}),
        (chosen(Black=3, White=77), ["--population", "Black=0.2"], {"scores.csv", "groups.csv", "reproduce.py"}),
        (answered(), ["--outcome", "Score", "--better", "higher"], {"scores.csv", "groups.csv"}),
        (rated(), ["--outcome", "Rating", "--ratings", "higher"], set()),
    ],
)
def test_files_that_mean_nothing_are_not_written_and_the_settings_repeat_the_audit(table, flags, lacks, tmp_path):
    table.to_csv(source := tmp_path / "table.csv", index=False)
    assert not main(["run", str(source), *flags, "--out", str(tmp_path / "one")])
    assert not main(
        ["run", str(source), "--settings", str(tmp_path / "one" / "settings.json"), "--out", str(tmp_path / "two")]
    )
    one, two = (json.loads((tmp_path / name / "summary.json").read_text("utf-8")) for name in ("one", "two"))
    assert one["findings"] and (one["headline"], one["cells"]) == (two["headline"], two["cells"])
    assert {path.name for path in (tmp_path / "one").iterdir()}.isdisjoint({"repaired.csv", *lacks})


def test_python_refuses_what_a_shape_lacks():
    audit = Audit(chosen(Black=3, White=77), population={"Black": 0.2})
    for step in (audit.overview, audit.groups, audit.scores, audit.repair, Audit(TOTALS).repair):
        with pytest.raises(InputError, match="for each person"):
            step()
    assert audit.notes and not (audit.concerns or audit.left_out or audit.context)


# Tables that invite a wrong answer


def test_a_tool_that_marks_down_one_mix_of_traits_is_told_as_that():
    made = answered().assign(Score=lambda t: 50 + t["Years"] - 6 * ((t["Sex"] == "Male") & (t["Race"] == "Black")))
    (finding,) = Audit(made, "Score", better="higher").findings()
    assert {finding.category, *finding.conditions.values()} == {
        "Male",
        "Black",
    } and finding.gap.estimate == pytest.approx(-6)
    made["Score"] -= 6 * ((made["Sex"] == "Female") & (made["Race"] == "White"))
    named = {
        frozenset([one.category, *one.conditions.values()]) for one in Audit(made, "Score", better="higher").findings()
    }
    assert named == {frozenset(["Male", "Black"]), frozenset(["Female", "White"])}


@pytest.mark.parametrize("groups", [["Male", "Female", "White", "Black"], ["Miehet", "Naiset", "Suomi", "Muu"]])
def test_totals_of_the_same_people_by_two_traits_are_audited_one_at_a_time(groups):
    table = pd.DataFrame({"Group": groups, "Applicants": [600, 400, 700, 300], "Hires": [160, 100, 200, 60]})
    with pytest.raises(InputError, match="more than once") as asked:
        Audit(table)
    audit = Audit(table, **asked.value.remedies[1])
    assert "1,000 people" in page_one(audit) and [one.category for one in audit.findings()] == groups[3:]


def test_means_are_also_compared_group_by_group_and_may_stand_in_a_column_per_group():
    table = pd.DataFrame({"Grade": ["Low", "High"], "Men headcount": [90, 10], "Men average pay": [100, 300]})
    table = table.assign(**{"Women headcount": [10, 90], "Women average pay": [90, 270]})
    assert "Group by group, men were paid 11.1% more than comparable women" in page_one(Audit(table))


def test_the_rest_of_a_population_is_tested_too():
    audit = Audit(chosen(White=190, Hispanic=70), population={"White": 0.62, "Hispanic": 0.26})
    assert [(round(one.gap.missing), one.gap.low) for one in audit.findings()] == [(31, pytest.approx(-0.12))]


def test_head_counts_across_the_page_are_set_against_a_population():
    table = pd.DataFrame({"Job group": ["Drivers", "Clerks"], "Men": [58, 7], "Women": [2, 33], "Total": [60, 40]})
    assert "35 of the 100 chosen are women" in page_one(Audit(table, population={"Women": 0.5}))


def test_finalists_for_a_post_are_no_versions_of_a_case():
    table = pd.DataFrame({"ID": np.repeat(range(80), 2), "Sex": ["Female", "Male"] * 80})
    assert "versions" not in page_one(Audit(table.assign(Hired=["yes", "no", "no", "yes"] * 40)))


def test_each_end_of_a_scale_can_be_against_another_side():
    ratings = np.r_[np.repeat([1, 3, 5], [8, 284, 8]), np.repeat([1, 3, 5], [50, 200, 50])]
    audit = Audit(
        pd.DataFrame({"Sex": np.repeat(["Female", "Male"], 300), "Rating": ratings}), "Rating", ratings="higher"
    )
    assert "8 of these 300 had 5 for" in page_one(audit) and "250 of these 300 had 3 or more" in page_one(audit)


def test_staff_who_were_selected_may_have_been_laid_off():
    table = pd.DataFrame({"Sex": ["Female", "Male"], "Employees": [200, 200], "Selected": [60, 20]})
    with pytest.raises(InputError, match="Is it good"):
        Audit(table)
    assert "60 of these 200 were terminated" in page_one(
        Audit(table.assign(Selected=["30%", "10%"]).rename(columns={"Selected": "Termination rate"}))
    )

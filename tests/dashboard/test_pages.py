"""The logic of the pages: whole audits, by clicking, without a browser."""

import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from attacker import contents
from employers import firm
from made_up import applicants, audit, pdf_pages
from session import ROOT, text_of_html

from fairaudit.experiments.process import STAGES, SimulatedDiscrimination, simulate_hiring_process
from fairaudit.experiments.samples import ADULT, SAMPLES
from fairaudit.report.text.phrases import interval_in_words

pytestmark = pytest.mark.slow


def ask(visitor, path, table=None):
    if table is not None:
        table.to_csv(path, index=False)
    visitor.upload(path, then=f"{path.name}: ")
    visitor.go("Question")


def confirm(visitor):
    visitor.click("Run this audit")
    visitor.sees("What to do next")


def test_adult_from_upload_to_the_repaired_file(session, tmp_path):
    (tmp_path / "adult.csv").write_bytes(gzip.decompress(ADULT.path.read_bytes()))
    visitor = session()
    ask(visitor, tmp_path / "adult.csv")
    visitor.replace("Look at the outcome", "income")
    visitor.replace("which is favourable when it is", ">50K")
    visitor.replace("Compare people by", "race")
    visitor.choose("against", "White")
    visitor.sees("people other than White people (6,319)")
    confirm(visitor)
    visitor.sees("less often than comparable White people")
    visitor.go("Groups")
    visitor.choose("Flagged group", "race = Amer-Indian-Eskimo")
    visitor.sees("The rules that it explains away")
    visitor.go("People")
    axes = [chart["layout"]["xaxis"]["title"]["text"] for chart in visitor.charts()[1:4]]
    assert axes == ["Score D", "Score D̄", "Score δ"]
    visitor.go("Repair")
    original, repaired = (
        pd.read_csv(path, dtype=str) for path in (tmp_path / "adult.csv", visitor.download("Repaired CSV", tmp_path))
    )
    changes = pd.read_csv(visitor.download("List of changes", tmp_path))
    assert len(changes) > 0
    for change in changes.itertuples():
        assert original.loc[change.row - 2, change.column] == change.old != change.new
        original.loc[change.row - 2, change.column] = change.new
    pd.testing.assert_frame_equal(original, repaired)
    visitor.click("Open as the new dataset")
    visitor.sees("No gap was found")


def test_compas_with_true_outcomes_from_upload_to_report(session, real_file, tmp_path):
    visitor = session()
    ask(visitor, real_file("compas.csv"))
    visitor.choose("Look at the outcome", "score_text")
    visitor.choose("which is favourable when it is", "Low")
    visitor.choose("setting", "African-American")
    visitor.choose("against", "Caucasian")
    visitor.click("More: filter, bands, true outcome, counts, IDs")
    visitor.choose("True outcome column", "two_year_recid")
    visitor.choose("Favourable true outcomes", "0")
    visitor.click("Columns that were left out, and bins")
    visitor.sees("it fixes the outcome")
    assert not any(
        name in visitor.shows("among people who are alike in") for name in ("decile_score", "two_year_recid")
    )
    confirm(visitor)
    visitor.go("Report")
    report = text_of_html(visitor.download("Report (HTML)", tmp_path).read_text("utf-8"))
    for figure in ("41.2%", "65.2%", "1,064", "44.8% in the protected class and 23.5%", "28.0% and 47.7%"):
        assert figure in report


def test_resumes_from_upload_to_report_and_again_from_the_saved_question(session, real_file, tmp_path):
    visitor = session()
    ask(visitor, real_file("resumes.csv"))
    visitor.choose("setting", "afam")
    visitor.sees("it gives away who is in the protected class")
    confirm(visitor)
    verdict = visitor.text().partition("What to do next")[0]
    visitor.go("Report")
    report = text_of_html(visitor.download("Report (HTML)", tmp_path).read_text("utf-8"))
    assert "people with ethnicity = afam were called back less often" in report
    assert pd.read_excel(visitor.download("All tables", tmp_path), "Rates by ethnicity")[
        "Favoured"
    ].dropna().tolist() == [
        157,
        235,
    ]
    settings = visitor.download("Question and settings", tmp_path)
    assert json.loads(settings.read_text())["version"] == 4

    second = session()
    ask(second, real_file("resumes.csv"))
    second.click("Load a saved question")
    second.upload(settings, then="people with ethnicity = afam (2,435)")
    second.go("Overview")
    assert second.text().partition("What to do next")[0] == verdict
    second.go("Question")
    second.choose("among people who are alike in", "name")
    confirm(second)
    second.sees("cannot be tested")


def test_a_column_filled_in_afterwards_is_settled_on_the_overview(session, tmp_path):
    table = applicants(3_000, bias=1.2)
    table["badge"] = np.where((table["hired"] == "yes") == (table.index % 25 > 0), "issued", "none")
    visitor = session()
    ask(visitor, tmp_path / "a.csv", table)
    visitor.choose("Look at the outcome", "hired")
    visitor.choose("setting", "F")
    confirm(visitor)

    def answer(words):
        visitor.click(words)  # the first column that is asked about is the badge

    visitor.sees("Still open: whether badge is a fair reason")
    answer("Doubtful")
    visitor.go("Report")
    report = text_of_html(visitor.download("Report (HTML)", tmp_path).read_text("utf-8"))
    assert "Doubtful" in report and "Still open: whether badge" in report
    saved = json.loads(visitor.download("Question and settings", tmp_path).read_text())
    assert saved["version"] == 4 and saved["question"]["doubtful"] == ["badge"]
    visitor.go("Overview")
    answer("Leave it out")
    visitor.sees(str(interval_in_words(audit(table.drop(columns="badge")).overview().gap)))
    assert "whether badge" not in visitor.text()


def test_the_mortgage_register_needs_no_choices(session, real_file):
    visitor = session()
    ask(visitor, real_file("hmda_one_lender.csv"))
    visitor.sees("“Approved, not accepted”")
    confirm(visitor)
    visitor.sees("No group was shown to be treated worse")
    visitor.sees("61% against 83%")


def test_two_messy_files_are_joined_and_mended_by_clicking(session, tmp_path):
    table = applicants(400, bias=1.5).assign(id=lambda t: [f"{row:04}" for row in t.index])
    decisions = table.drop(columns="sex")
    decisions.to_csv(tmp_path / "a.csv", index=False)
    spelt = table["sex"].map({"F": "Female", "M": "Male"})
    spelt = spelt.mask(table.index % 3 == 0, table["sex"].map({"F": "Fe-male", "M": "Ma-le"}))
    pd.DataFrame({"Nr": table.index, "sex": spelt})[5:].to_csv(tmp_path / "b.csv", index=False)
    visitor = session()
    visitor.upload(tmp_path / "a.csv", then="400 rows")
    visitor.click("Add another file or sheet")
    visitor.upload(tmp_path / "b.csv", then="write an ID differently", at=-1)
    visitor.click("Do this")
    visitor.sees("395 of 400 rows found their match")
    visitor.go("Question")
    visitor.sees("may be one: “Fe-male” and “Female”")
    confirm(visitor)
    visitor.sees("Provisional")
    visitor.click("Mend it")
    visitor.sees("Women were hired less often than comparable men")
    assert "Provisional" not in visitor.text()

    visitor.go("Question")
    visitor.click("Mend values")
    visitor.choose("Column to mend", "department")
    visitor.choose("Values to mend", "sales", "tech")
    visitor.type("Their new name", "office")
    visitor.click("Merge or rename")
    visitor.sees("read “sales”, “tech” as “office”")
    visitor.click("Undo")
    visitor.sees("may be one: “Fe-male” and “Female”")


def test_the_professors_need_no_choices(session, real_file):
    visitor = session()
    ask(visitor, real_file("professors.csv"))
    confirm(visitor)
    for figure in ("women were paid 12.2% less than men", "−5.2%"):
        visitor.sees(figure)


def test_the_county_from_upload_to_the_raises_and_the_statutory_figures(session, real_file, tmp_path):
    visitor = session()
    ask(visitor, real_file("county_payroll.csv"))
    visitor.clear("among people who are alike in")
    visitor.choose("among people who are alike in", "Department")
    visitor.choose("setting", "F")
    confirm(visitor)
    visitor.sees("were paid 5.3% less")
    for page in ("Groups", "People", "Repair"):
        visitor.go(page)
        assert "refus" not in visitor.text()
    visitor.click("Choose another repair")
    visitor.type("Budget", "500000")
    before, after = map(pd.read_csv, (real_file("county_payroll.csv"), visitor.download("Repaired CSV", tmp_path)))
    assert 499_000 < (after["Base_Salary"] - before["Base_Salary"]).sum() <= 500_000.01
    visitor.go("Report")
    visitor.click("Make Great Britain's gender pay gap figures")
    visitor.choose("Bonus or variable pay", "Overtime_Pay")
    text = " ".join(pdf_pages(visitor.download("GB figures (PDF)", tmp_path).read_bytes()))
    assert all(figures in text for figures in ("5.3% 5.2%", "34.0% 70.1%", "Lower 48.8%", "Upper 39.3%"))


def test_bad_input_is_named_and_choices_stay(session, tmp_path):
    visitor = session()
    (tmp_path / "empty.csv").write_text("")
    visitor.upload(tmp_path / "empty.csv", then="The file is empty")
    ask(visitor, tmp_path / "a.csv", applicants(bias=1.5))
    visitor.choose("setting", "F")
    visitor.choose("against", "F")
    visitor.sees("“F” is in both")
    visitor.go("Overview")
    visitor.sees("First confirm the question")
    visitor.go("Question")
    assert "F" in visitor.shows("setting") and "yes" in visitor.shows("which is favourable when it is")
    visitor.clear("against")
    confirm(visitor)
    visitor.go("Question")
    visitor.clear("among people who are alike in")
    visitor.go("Groups")
    visitor.sees("First confirm the question")  # never the old question's results
    visitor.go("Question")
    visitor.sees("Nothing else was taken into account")


def test_classes_and_saved_choices_survive_changes_to_the_form(session, tmp_path):
    visitor = session()
    ask(visitor, tmp_path / "a.csv", applicants(bias=1).assign(age=lambda t: 20 + t.index % 40))
    visitor.choose("setting", "M")
    visitor.choose("Compare people by", "age")
    visitor.sees("This audit compares men")
    (tmp_path / "bad.json").write_text("{}")
    saved = json.loads((ROOT / "tests" / "fixtures" / "settings-v1.json").read_text())
    (tmp_path / "good.json").write_text(json.dumps(saved | {"repair": {"threshold": 0}}))
    visitor.click("Load a saved question")
    visitor.upload(tmp_path / "bad.json", then="not a FairAudit settings file")
    visitor.upload(tmp_path / "good.json", then="“withdrawn” was to be left out")
    visitor.go("Repair")
    visitor.click("Choose another repair")
    assert visitor.shows("At least this far to the worse side") == 0


def test_an_ambiguous_file_is_settled_on_the_data_page(session, tmp_path):
    visitor = session()
    applicants().assign(pay=lambda t: "1.2" + (10 + t.index % 50).astype(str)).to_csv(
        tmp_path / "a.csv", sep=";", index=False
    )
    visitor.upload(tmp_path / "a.csv", then="“1.210” could be 1.21 or 1210")
    visitor.choose("Decimal mark", "Comma: 1.234,5")
    visitor.sees("1210 to 1259")
    visitor.click("Change a column's kind")
    visitor.choose("Column", "pay")
    visitor.choose("Kind", "category")
    visitor.go("Question")
    visitor.sees("department and pay.")
    visitor.go("Data")
    visitor.sees("pay category")


def test_the_lab_shows_the_truth_and_sends_its_table_on(session):
    visitor = session()
    visitor.go("Lab")
    visitor.click("Adult: score people")
    visitor.click("Run")
    visitor.sees("200 non-white people lost a favourable outcome")
    visitor.click("Hiring: find planted groups")
    visitor.click("Run")
    visitor.sees("2 of 2 planted groups found row for row")
    visitor.click("Audit this table")
    visitor.sees("What to do next")
    visitor.go("Groups")
    visitor.sees("2 groups fared worse than everybody else")


def test_from_two_uploaded_files_to_the_stage_at_fault(session, tmp_path):
    table = simulate_hiring_process(SimulatedDiscrimination("Offered", 0.25), 2_000, seed=2).drop(
        columns=["Work sample", "Licensed later"]
    )
    table.drop(columns="Sex").to_csv(tmp_path / "applications.csv", index=False)
    table[["Candidate", "Sex"]].sample(frac=1, random_state=0).to_excel(tmp_path / "self-id.xlsx", index=False)
    visitor = session()

    visitor.upload(tmp_path / "applications.csv", then="applications.csv: ")
    assert "Stages" not in visitor.menu()
    visitor.click("Add another file or sheet")
    visitor.upload(tmp_path / "self-id.xlsx", then="found their match", at=-1)
    visitor.go("Question")
    assert visitor.shows("Stages, in order") == list(STAGES)
    confirm(visitor)
    visitor.sees("Women reached the Offered stage less often")
    for name, sentence in (
        ("Periods", "No change between periods"),
        ("Cut-offs", "The score in each class"),
        ("Stages", "higher bar"),
    ):
        visitor.go(name)
        visitor.sees(sentence)
    visitor.reload()
    visitor.click("Audit this stage")
    visitor.sees("women against men, on the way to Offered")
    visitor.click("Back to all findings")
    visitor.sees("Look into it")


def test_periods_under_any_heading_can_be_named_and_put_in_order(session, tmp_path):
    rounds = ["Kevät", "Kesä", "Syksy"]
    table = pd.DataFrame({"Sex": ["Female", "Male"] * 300, "Haku": [name for name in rounds for _ in range(200)]})
    table["Hired"] = ["Yes" if row % 4 < 2 and (row % 2 or row < 400) else "No" for row in table.index]
    table.assign(Candidate=table.index)[1:].to_csv(tmp_path / "rounds.csv", index=False)  # men are the larger class
    visitor = session()
    visitor.upload(tmp_path / "rounds.csv", then="rounds.csv: ")
    visitor.go("Question")
    visitor.click("More: filter, bands, true outcome, counts, IDs")
    visitor.choose("Periods from", "Haku")
    confirm(visitor)
    visitor.go("Periods")
    visitor.choose("Earliest first", *rounds)
    visitor.reload()
    assert visitor.shows("Earliest first") == rounds
    visitor.sees("The gap moved against women")


def test_a_value_is_moved_where_the_account_shows_it(session, tmp_path):
    table, visitor = applicants(900, bias=1.5), session()
    ask(visitor, tmp_path / "a.csv", table.assign(hired=table["hired"].mask(table.index < 90, "Q7")))
    visitor.click("Change")
    movable = [at for at, field in enumerate(visitor.fields("Counts as")) if "not decided" in field.options]
    visitor.choose("Counts as", "not decided", at=movable[-1])
    visitor.sees("not decided: “Q7” (90)")
    visitor.reload()
    visitor.sees("This audit compares 810 people")


def test_the_story_tells_berkeleys_reversal(session):
    visitor = session()
    visitor.click("Berkeley admissions, 1973")
    visitor.click("Tell me the story")
    for told in ("30% against", "93% of women", "worst gap", "No gap was", "no group", "One case", "three scores"):
        assert told in visitor.text() and visitor.charts()
        visitor.click("Next")
    visitor.sees("8 of 8: The repair")
    visitor.sees("For women, it changes nothing")
    visitor.click("Back")
    visitor.reload()
    visitor.sees("7 of 8")
    visitor.go("Overview")
    visitor.click("Look into it")
    visitor.go("Story")
    assert "1 of" in visitor.text() and "Men in Dept A were admitted less often" in visitor.text()


def test_raw_codes_get_a_verb_and_the_readers_decide_who_is_left_out(session, tmp_path):
    table = applicants(900, bias=1).rename(columns={"hired": "cleared"})
    table.loc[0, "sex"] = "X"
    table.to_csv(tmp_path / "a.csv", index=False)
    visitor = session()
    visitor.upload(tmp_path / "a.csv", then="900 rows")
    visitor.click("Next: ask the question")
    visitor.choose("Look at the outcome", "cleared")
    visitor.choose("which is favourable when it is", "yes")
    confirm(visitor)
    visitor.sees("Women got “yes” for cleared less often")
    visitor.type("were …", "searched", at=-1)
    visitor.sees("Women were searched more often than comparable men")
    visitor.go("Repair")
    visitor.go("Report")
    visitor.sees("These files leave out 1 person")
    pages = pdf_pages(visitor.download("Report (PDF)", tmp_path).read_bytes())
    assert "compares 899 people" in pages[0] and "became favourable" not in " ".join(pages)
    visitor.click(next(one for radio in visitor.nodes("radio") for one in radio.options if "Only our counsel" in one))
    visitor.sees("Every page says that it is for counsel only")
    copy = visitor.download("Report (PDF)", tmp_path)
    assert copy.name.startswith("counsel-only") and "compares 900 people" in pdf_pages(copy.read_bytes())[0]


def test_a_layoff_with_a_hidden_trait_from_the_roles_to_the_list_for_the_waivers(session, tmp_path):
    rng, size = np.random.default_rng(0), 600
    table = pd.DataFrame({"Age": rng.integers(22, 66, size), "Kaynak": rng.choice(["Kuzey", "Güney"], size)})
    table["Decisional unit"], table["Job title"] = rng.choice(["Ops", "Sales"], size), rng.choice(["A", "B"], size)
    is_lost = rng.random(size) < 0.1 + 0.25 * (table["Kaynak"] == "Güney")
    table.assign(**{"Selected for layoff": np.where(is_lost, "Yes", "No")}).to_csv(tmp_path / "a.csv", index=False)
    visitor = session()
    visitor.upload(tmp_path / "a.csv", then="600 rows")
    visitor.click("Next: ask the question")
    assert "Layoff" in visitor.shows("Kind of decision")
    visitor.choose("Under the law of", "The United States")
    visitor.choose("Its role", "Not used", at=3)
    visitor.sees("Comparable means alike in Kaynak and Decisional unit.")
    confirm(visitor)
    visitor.sees(f"{(is_lost & (table['Age'] >= 40)).sum()} of these {(table['Age'] >= 40).sum()} were laid off")
    visitor.sees("Taken as fair reasons, these matter most: Kaynak. In Kaynak there are “")
    visitor.click("Audit it as a trait")
    visitor.sees("People with Kaynak = Güney were laid off more often")
    visitor.sees("Actual against expected layoffs")
    visitor.go("Report")
    assert "Local Law 144" not in visitor.text()
    listed = pd.read_csv(visitor.download("Job titles and ages (CSV)", tmp_path))
    assert (listed["Selected"].sum(), listed["Not selected"].sum()) == (is_lost.sum(), size - is_lost.sum())


def test_an_eu_employers_three_jobs_take_under_fifteen_clicks(session, tmp_path):
    firm().to_csv(tmp_path / "firm.csv", index=False)
    visitor = session()
    visitor.upload(tmp_path / "firm.csv", "firm.csv: ")  # 1
    visitor.go("Question")  # 2
    visitor.click("Mend it")  # 3: part time
    visitor.click("Run this audit")  # 4
    visitor.go("Report")  # 5
    visitor.click("Make the figures of the EU's pay directive")  # 6
    visitor.choose("Categories of workers", "Job")  # 7 and 8
    visitor.sees("Legal: 12.5%")
    visitor.sees("people on Salary plus Bonus")
    assert "Bonus" in visitor.shows("Bonus or variable pay")
    labels = ("All to hand in (ZIP)", "The employer's own copy (Word)", "Letters (Word)")  # 9 to 11
    archive, own, letters = (visitor.download(label, tmp_path) for label in labels)
    assert {"pay-gap-eu.pdf", "pay-categories-eu.pdf", "pay-assessment-eu.docx"} <= set(
        zipfile.ZipFile(archive).namelist()
    )
    assert "Legal" in contents(own)[0] and contents(letters)[0].count("Information on your pay") == 400
    visitor.choose("Language of the report", "Deutsch")
    assert "Entgelt" in contents(visitor.download("Letters (Word)", tmp_path))[0]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_a_sample_opens_on_its_findings_with_a_picture(session, sample):
    visitor = session()
    visitor.click(sample.title)
    assert "What to do next" in visitor.text() and visitor.charts()
    visitor.go("Data")
    visitor.sees(f"{len(pd.read_csv(sample.path)):,} rows")


def test_a_formula_in_the_repaired_file_is_neutralised_unless_the_user_says(session, tmp_path):
    visitor = session()
    ask(visitor, tmp_path / "a.csv", applicants(bias=2).replace({"care": "=1+1"}))
    confirm(visitor)
    visitor.go("Repair")
    visitor.sees("A spreadsheet would run")
    assert "'=1+1" in visitor.download("Repaired CSV", tmp_path).read_text()
    visitor.click("Leave these cells untouched in the CSV files")
    assert "'=1+1" not in visitor.download("Repaired CSV", tmp_path).read_text()

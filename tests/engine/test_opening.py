"""Another file, a settings file or a saved audit arrives: what fits stays, and a failure changes nothing."""

import io
import json
import zipfile
from dataclasses import replace

import pandas as pd
import pytest
from made_up import FIXTURES, applicants, audit, pdf_pages, text_of

from fairaudit import InputError
from fairaudit.cli import main
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.opening import (
    add_file,
    append_to_previous_audit_as_period,
    load_settings,
    open_audits,
    open_table,
    open_table_with_options,
)
from fairaudit.engine import audit_file
from fairaudit.engine.audit_file import read_audits
from fairaudit.engine.workspace import Workspace
from fairaudit.experiments import process
from fairaudit.propose.carry_over import absent_columns
from fairaudit.spec.auditor_notes import Comments
from fairaudit.spec.request import AuditRequest
from fairaudit.tables.combine import InputFiles, Upload
from fairaudit.tables.dataset import Dataset

TABLE = applicants(bias=1.5).assign(id=[f"P{row}" for row in range(360)], site=["north", "south", "east"] * 120)
CHOSEN = {"protected": ["M"], "where": {"site": ["north", "east"]}, "id_column": "id", "context": ["score"]}


def upload(table, name="a.csv", after=""):
    return Upload(name, (table.to_csv(index=False) + after).encode())


def opened(file, **choices):
    workspace = Workspace()
    open_table(workspace, file)
    workspace.load_files()
    workspace.draft.apply_options(choices)
    workspace.confirm_question()
    return workspace


def question(workspace):
    workspace.load_files()
    return workspace.draft.study().question


def loaded(saved, file):
    workspace = opened(file)
    told = load_settings(workspace, AuditRequest.from_json(download_contents.settings_file(saved)))
    return workspace, text_of([told])


def reopened(content):
    workspace = Workspace()
    open_audits(workspace, read_audits(Upload("a.fairaudit", content)))
    return workspace


@pytest.mark.parametrize("content", [b"", b"sex,hired\n", b"PK\x03\x04 cut off"])
def test_a_failed_upload_changes_nothing(content):
    workspace = opened(upload(TABLE), **CHOSEN)
    analysis = workspace.analysis_of_selected_comparison()
    with pytest.raises(InputError):
        open_table(workspace, Upload("b.csv", content))
    assert workspace.open_audit.name == "a.csv" and workspace.analysis_of_selected_comparison().study is analysis.study


def test_the_next_quarters_file_keeps_the_choices_and_waits_to_be_confirmed():
    workspace = opened(upload(TABLE), **CHOSEN)
    asked = question(workspace)
    open_table(workspace, upload(TABLE[::-1][:300].iloc[:, ::-1], "b.csv"))
    assert question(workspace) == asked and not workspace.is_confirmed
    open_table(workspace, upload(TABLE.rename(columns=str.upper), "c.csv"))
    assert (question(workspace).protected, question(workspace).context) == (("M",), ("SCORE",))


def test_an_unrelated_table_starts_afresh_and_the_last_audit_can_be_had_back():
    workspace = opened(upload(TABLE), **CHOSEN, auditor="The audit office")
    asked = question(workspace)
    open_table(workspace, upload(TABLE.add_prefix("other "), "b.csv"))
    assert list(workspace.draft.choices.choices_by_option) == ["auditor"]
    workspace.open(workspace.book.previous)
    assert workspace.analysis_of_selected_comparison().study.question == asked


def test_the_right_file_after_a_wrong_one_takes_over_the_audit():
    workspace = opened(upload(TABLE), **CHOSEN, audit_date="1 March")
    asked = question(workspace)
    open_table(workspace, upload(TABLE.add_prefix("other "), "wrong.csv"))
    told = open_table(workspace, upload(TABLE[:300], "b.csv"))
    assert question(workspace) == asked and workspace.book.previous.name == "a.csv"
    assert workspace.draft["audit_date"] == "" and "given anew" in str(told.lines[0])


@pytest.mark.parametrize(("ids", "rows"), [("id", {2: "first", 359: "last"}), (None, {2: "first"})])
def test_a_note_on_a_person_follows_them_or_is_said_to_stay_behind(ids, rows):
    workspace = opened(upload(TABLE), id_column=ids)
    workspace.open_audit.notes.people[workspace.columns.dataset.file_and_sheet_key] = {
        2: "first",
        4: "gone",
        361: "last",
    }
    told = open_table(workspace, upload(TABLE.drop(index=[2, 3]), "b.csv"))
    workspace.load_files()
    assert workspace.open_audit.notes.people == {workspace.columns.dataset.file_and_sheet_key: rows}
    assert "stay with the earlier audit" in str(told.lines[-1])


def test_a_wrong_header_row_can_be_taken_back():
    workspace = opened(upload(TABLE), **CHOSEN)
    workspace.draft.choose("header_row", 3)
    assert not workspace.is_confirmed
    workspace.draft.choose("header_row", None)
    assert workspace.is_confirmed


def test_saved_settings_keep_an_empty_removal_and_the_comparison():
    table = TABLE.assign(contract=TABLE["sex"].map({"F": "part", "M": "full"}).mask(TABLE.index % 9 == 0, "part"))
    first = opened(upload(table), context=["score", "contract"], method="remove", compare=["everyone"])
    assert first.analysis_of_selected_comparison().request.plan.drop == ("contract",)
    first.draft.choose("drop", [])
    second, _ = loaded(first, upload(table))
    assert second.is_confirmed and (second.analysis_of_selected_comparison().request.plan, second.draft["compare"]) == (
        first.analysis_of_selected_comparison().request.plan,
        ("everyone",),
    )


def test_saved_footer_rows_never_drop_decisions(tmp_path, capsys):
    first = opened(upload(TABLE, after="Printed\nby\nthe office\n"), footer_rows=3)
    second, told = loaded(first, upload(TABLE))
    assert len(second.columns.table) == 360 and "rows to skip" in told
    (tmp_path / "s.json").write_bytes(download_contents.settings_file(first))
    (tmp_path / "a.csv").write_bytes(upload(TABLE).content)
    assert main(["run", str(tmp_path / "a.csv"), "--settings", str(tmp_path / "s.json"), "--out", str(tmp_path)]) == 2
    assert "--footer-rows" in capsys.readouterr().err


def test_what_fits_of_a_settings_file_loads_and_the_rest_is_asked_about():
    first = opened(upload(TABLE), **CHOSEN)
    second, told = loaded(first, upload(TABLE.drop(columns="site")))
    assert "only in part" in told and not second.is_confirmed
    assert absent_columns(second.draft) == {"where": ("site",)} and question(second).protected == ("M",)
    assert "is loaded" in loaded(first, upload(TABLE))[1]


@pytest.fixture(scope="module")
def worked():
    """Two stacked files and a joined one, with mends, an answer and notes."""
    decisions = TABLE.drop(columns="sex")
    workspace = opened(upload(decisions[:200]))
    add_file(workspace, upload(decisions[200:], "b.csv"))
    add_file(workspace, upload(TABLE[["id", "sex"]], "c.csv"))
    workspace.load_files()
    mends = {"recode": {"department": {"tech": "sales"}}, "doubtful": ["site"], "auditor": "The audit office"}
    workspace.apply_options(
        {"protected": ["F"], "context": ["score", "department", "site"], "seed": 3} | mends, confirm=True
    )
    notes = workspace.open_audit.notes
    (
        notes.comments_on_stage_unit_and_period(None).verdict,
        notes.comments_on_stage_unit_and_period(None).groups["sex = F"],
    ) = (
        "Geprüft, 確認済み",
        "Ask the panel",
    )
    notes.people[workspace.columns.dataset.file_and_sheet_key] = {5: "She appealed"}
    return workspace


@pytest.mark.slow
def test_a_saved_audit_reopens_to_the_same_report(worked):
    again = reopened(download_contents.saved_audit_file(worked))
    assert (
        download_contents.file_for_outside_readers("report.html", again)
        == download_contents.file_for_outside_readers("report.html", worked)
        and again.open_audit.notes == worked.open_audit.notes
    )
    assert (
        download_contents.scores_csv(again) == download_contents.scores_csv(worked)
        and again.analysis_of_selected_comparison().request == worked.analysis_of_selected_comparison().request
    )


@pytest.mark.parametrize("source", ["now", "v1", "v2"])
@pytest.mark.slow
def test_the_command_runs_a_saved_audit(worked, tmp_path, source):
    content = (
        download_contents.saved_audit_file(worked)
        if source == "now"
        else (FIXTURES / "released" / f"audit-{source}.fairaudit").read_bytes()
    )
    (tmp_path / "a.fairaudit").write_bytes(content)
    assert main(["run", str(tmp_path / "a.fairaudit"), "--out", str(tmp_path)]) == 0
    table = TABLE.replace({"department": {"tech": "sales"}})
    expected = audit(table, context=["score", "department", "site"], seed=3).overview().gap
    assert json.loads((tmp_path / "summary.json").read_text())["gap"]["estimate"] == pytest.approx(expected.estimate)
    text = " ".join(pdf_pages((tmp_path / "report.pdf").read_bytes()))
    assert all(words in text for words in ("The audit office", "Geprüft, 確認済み", "Ask the panel"))
    assert "She appealed" not in text
    assert pd.read_excel(tmp_path / "cases.xlsx", "Notes").to_numpy().tolist() == [[5, "She appealed"]]


def test_an_audit_can_be_saved_before_its_question_is_whole():
    first = opened(upload(TABLE), **CHOSEN, reference=["M"])
    second = reopened(download_contents.saved_audit_file(first))
    second.load_files()
    second.draft.choose("reference", ["F"])
    assert not second.is_confirmed and (question(second).id_column, question(second).context) == ("id", ("score",))


def test_an_audit_of_a_table_that_fairaudit_made_reopens():
    first = Workspace()
    open_table_with_options(
        first, "made", Dataset.from_frame(TABLE), {"outcome": "hired", "favourable": ["yes"], "sensitive": ["sex"]}
    )
    assert download_contents.scores_csv(
        reopened(download_contents.saved_audit_file(first))
    ) == download_contents.scores_csv(first)


def rewritten(content, member, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if member in name else old.read(name))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("member", "old", "new", "message"),
    [
        ("audit.json", b'"version": 3', b'"version": 4', "newer FairAudit"),
        ("audit.json", b'"options_version": 4', b'"options_version": 99', "newer FairAudit"),
        ("audit.json", b'"notes"', b'"nodes"', "is damaged"),
        ("audit.json", b'"She appealed"', b"[]", "is damaged"),
        ("audit.json", b'"seed": 3', b'"seed": "x"', "`seed` must be"),
        ("b.csv", b"no", b"yes", "“b.csv” was changed after saving"),
    ],
)
def test_a_damaged_or_newer_audit_is_named(worked, member, old, new, message):
    with pytest.raises(InputError, match=message):
        reopened(
            rewritten(download_contents.saved_audit_file(worked), member, lambda content: content.replace(old, new))
        )


def test_a_cut_off_or_oversized_audit_is_named(worked, monkeypatch):
    content = download_contents.saved_audit_file(worked)
    for length in range(0, len(content), 500):
        with pytest.raises(InputError, match="is damaged"):
            reopened(content[:length])
    monkeypatch.setattr(audit_file, "MAX_AUDIT_FILE_BYTES", 1_000)
    with pytest.raises(InputError, match="limit of a saved audit"):
        reopened(content)


def noted(workspace, position, text):
    workspace.load_files()
    file, row = workspace.columns.dataset.file_and_row_of(position)
    workspace.open_audit.notes.people.setdefault(file, {})[row] = text


def notes_by_id(workspace):
    workspace.load_files()
    found = workspace.columns.dataset.notes_keyed_by_row_position(workspace.open_audit.notes.people)
    return {workspace.columns.table["id"].iloc[position]: text for position, text in found.items()}


@pytest.mark.slow
def test_a_note_stays_with_its_person_whatever_is_stacked_or_taken_away():
    workspace = opened(Upload("a.csv", b"Hiring\n\n" + upload(TABLE[:100]).content))
    noted(workspace, 7, "first")
    add_file(workspace, upload(TABLE[100:200], "b.csv"))
    add_file(workspace, upload(TABLE[200:], "c.csv"))
    noted(workspace, 250, "third")
    assert notes_by_id(workspace) == {"P7": "first", "P250": "third"}
    workspace.open_audit.origin = replace(
        workspace.open_audit.files, stacked_files=workspace.open_audit.files.stacked_files[1:]
    )
    assert (
        notes_by_id(workspace)
        == notes_by_id(reopened(download_contents.saved_audit_file(workspace)))
        == {"P7": "first", "P250": "third"}
    )


def test_comparing_the_periods_keeps_the_notes_of_both():
    workspace = opened(upload(TABLE[:200]), id_column="id")
    noted(workspace, 7, "spring")
    open_table(workspace, upload(TABLE[200:], "b.csv"))
    noted(workspace, 0, "autumn")
    append_to_previous_audit_as_period(workspace)
    assert (
        notes_by_id(workspace) == {"P7": "spring", "P200": "autumn"}
        and len(workspace.analysis_of_selected_comparison().trend()) == 2
    )


@pytest.mark.slow
def test_no_upload_drops_an_audit_with_work_and_one_file_saves_them_all():
    workspace = opened(upload(TABLE), **CHOSEN)
    noted(workspace, 7, "first")
    for name in ("b.csv", "c.csv", "d.csv"):
        open_table(workspace, upload(TABLE[:300], name))
        workspace.confirm_question()
    for name in ("untouched.csv", "last.csv"):
        open_table(workspace, upload(TABLE.add_prefix(name), name))
    again = reopened(download_contents.all_audits_as_saved_file(workspace))
    for one in (workspace, again):
        assert [case.name for case in one.book.audits] == ["a.csv", "b.csv", "c.csv", "d.csv", "last.csv"]
        one.open(one.book.audits[0])
        assert one.is_confirmed and notes_by_id(one) == {"P7": "first"}


def test_past_the_limit_a_new_audit_is_refused_and_none_is_dropped(monkeypatch):
    monkeypatch.setattr("fairaudit.engine.open_audits.MAX_AUDITS", 1)
    workspace = opened(upload(TABLE))
    with pytest.raises(InputError, match="forget some"):
        open_table(workspace, upload(TABLE, "b.csv"))
    assert workspace.is_confirmed


def test_a_stage_is_part_of_its_audit_with_notes_of_its_own():
    workspace = Workspace()
    open_table_with_options(
        workspace,
        "p.csv",
        InputFiles(upload(process.simulate_hiring_process(process.SAMPLE, seed=0)[:600])),
        process.QUESTION.values(),
    )
    workspace.open_audit.notes.comments_on_stage_unit_and_period(None).verdict = "On the whole"
    workspace.select_comparison(
        workspace.analysis_of_confirmed_question().analysis_of_stage("Interviewed").selected_comparison_result()
    )
    workspace.open_audit.notes.comments_on_stage_unit_and_period("Interviewed").verdict = "On the interview"
    assert (
        workspace.analysis_of_selected_comparison().gap().estimate
        == workspace.analysis_of_confirmed_question().funnel()[1].gap.estimate
    )
    again = reopened(download_contents.saved_audit_file(workspace))
    assert again.analysis_of_selected_comparison().funnel() and all(
        text in download_contents.file_for_outside_readers("report.html", again)
        for text in (b"On the whole", b"On the interview")
    )


def test_a_stage_that_version_1_saved_opens_with_its_figure_and_notes():
    workspace = reopened((FIXTURES / "released" / "audit-v1-stage.fairaudit").read_bytes())
    assert workspace.analysis_of_selected_comparison().gap().theta == pytest.approx(0.038743641801216026, abs=1e-4)
    assert workspace.open_audit.notes.comments_on_stage_unit_and_period("Interviewed") == Comments(
        "On the interview", {"Gender = Female": "Ask the panel"}
    )
    assert workspace.columns.dataset.notes_keyed_by_row_position(workspace.open_audit.notes.people) == {
        5: "She appealed"
    }


def test_a_note_stays_with_its_question_and_is_saved_with_it():
    workspace = opened(upload(TABLE), protected=["F"])
    workspace.open_audit.notes.comments_on_stage_unit_and_period(None).verdict = "On the women"
    workspace.apply_options({"protected": ["M"], "reference": ["F"]}, confirm=True)
    again = reopened(download_contents.saved_audit_file(workspace))
    assert not again.open_audit.notes.comments_on_stage_unit_and_period(None).verdict
    again.apply_options({"protected": ["F"], "reference": []}, confirm=True)
    assert again.open_audit.notes.comments_on_stage_unit_and_period(None).verdict == "On the women"

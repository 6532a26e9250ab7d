import hashlib
import json
import signal

import openpyxl
import pandas as pd
import pytest
from made_up import FIXTURES, applicants, audit, document_of

from fairaudit.cli import main
from fairaudit.core import atomic_writes
from fairaudit.core.paths import APP_FOLDER
from fairaudit.report.contents import summary_json
from fairaudit.report.render.html import html_bytes

VERSION_1 = FIXTURES / "settings-v1.json"
FLAGS = ["--outcome", "hired", "--favourable", "yes", "--sensitive", "sex", "--protected", "F"]
TABLE = applicants(bias=1.5).assign(person=[f"secret{i:03}" for i in range(360)])


def run(folder, *flags, table=TABLE, out="out"):
    table.to_csv(folder / "in.csv", index=False)
    return main(["run", str(folder / "in.csv"), "--out", str(folder / out), *map(str, flags)])


def summary(folder):
    return json.loads((folder / "summary.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert run(folder, *FLAGS, "--id", "person") == 0
    return folder


@pytest.mark.slow
def test_the_command_writes_what_the_library_returns(done):
    one = audit(TABLE)
    assert summary(done / "out")["gap"]["estimate"] == one.overview().gap.estimate
    assert pd.read_csv(done / "out/groups.csv")["group"].tolist() == [group.label for group in one.groups()]
    assert pd.read_csv(done / "out/scores.csv")["D"].tolist() == pytest.approx(one.scores()["D"].tolist(), abs=1e-6)
    pd.testing.assert_frame_equal(pd.read_csv(done / "out/repaired.csv"), one.repair().table)


def test_the_report_names_its_file_and_holds_no_row(done):
    report = (done / "out/report.html").read_text("utf-8").split("<body>")[1]
    assert hashlib.sha256((done / "in.csv").read_bytes()).hexdigest() in report and "in.csv" in report
    assert "secret" not in report and " src=" not in report and " href=" not in report
    sheets = openpyxl.load_workbook(done / "out/personal-data-do-not-share.xlsx").sheetnames
    assert {"Summary", "Gaps", "Rates by sex", "Stand-ins", "Groups", "Rules", "Scores", "Changes", "Settings"} <= set(
        sheets
    )


@pytest.mark.slow
def test_saved_settings_hold_no_data_and_give_the_same_numbers(done):
    assert "secret" not in (done / "out/settings.json").read_text("utf-8")
    assert run(done, "--settings", done / "out/settings.json", out="again") == 0
    for name in ("summary.json", "scores.csv", "repaired.csv", "groups.csv", "settings.json"):
        assert (done / "again" / name).read_bytes() == (done / "out" / name).read_bytes()


def holds_whole(written, saved):
    sections = (json.loads(path.read_text("utf-8")) for path in (written, saved))
    new, old = ({name: part for name, part in one.items() if isinstance(part, dict)} for one in sections)
    for part in (part for part in old.values() if "worker_category" in part):  # one column has become a list of them
        part["worker_category"] = [part["worker_category"]]
    return all(part.items() <= new[name].items() for name, part in old.items())


@pytest.mark.parametrize(
    ("version", "table", "gap"), [(1, "berkeley.csv", 0.0449), (2, "payroll.csv", -0.0164), (3, "berkeley.csv", 0.0184)]
)
@pytest.mark.slow
def test_the_settings_that_a_release_wrote_open_whole_and_give_its_figure(tmp_path, version, table, gap):
    saved = FIXTURES / "released" / f"settings-v{version}.json"
    assert main(["run", str(APP_FOLDER / "sample_data" / table), "--settings", str(saved), "--out", str(tmp_path)]) == 0
    assert holds_whole(tmp_path / "settings.json", saved) and summary(tmp_path)["gap"]["theta"] == pytest.approx(
        gap, abs=1e-3
    )


@pytest.mark.slow
def test_a_version_1_file_opens_whole_on_a_new_table(tmp_path):
    assert run(tmp_path, "--settings", VERSION_1, table=applicants(300, seed=5).iloc[:, ::-1]) == 0
    assert holds_whole(tmp_path / "out/settings.json", VERSION_1)
    assert summary(tmp_path / "out")["repair"]["changed"] == round(0.1 * summary(tmp_path / "out")["gap"]["size"])


@pytest.mark.slow
def test_a_version_2_file_opens_whole_on_a_new_table(tmp_path):
    saved = VERSION_1.with_name("settings-v2.json")
    table = applicants(300, seed=5).assign(team=lambda t: t.index % 70, w=lambda t: 1 + t.index % 3)
    assert run(tmp_path, "--settings", saved, table=table) == 0
    assert holds_whole(tmp_path / "out/settings.json", saved)


@pytest.mark.slow
def test_flags_override_a_settings_file(tmp_path):
    assert (
        run(tmp_path, "--settings", VERSION_1, "--threshold", 0.4, "--no-context", "--where", "department=sales") == 0
    )
    found = summary(tmp_path / "out")
    assert (found["repair"]["share"], found["question"]["context"]) == (None, [])
    assert found["compared"] == (TABLE["department"] == "sales").sum()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "from a newer FairAudit"),
        ('["score", "department"]', '["grade"]', "no column “grade”"),
        ('"depth": 2', '"depth": "two"', "`depth` must be"),
        ('"depth"', '"dept"', "unknown entry “dept”"),
        ("{", "[", "not valid JSON"),
        ("fairaudit-settings", "other", "not a FairAudit settings file"),
    ],
)
def test_bad_settings_are_one_message_and_status_2(tmp_path, capsys, old, new, message):
    (tmp_path / "s.json").write_text(VERSION_1.read_text().replace(old, new))
    assert run(tmp_path, "--settings", tmp_path / "s.json") == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1 and not (tmp_path / "out").exists()


def test_the_input_is_never_overwritten(done, capsys):
    before = (done / "out/repaired.csv").read_bytes()
    assert main(["run", str(done / "out/repaired.csv"), "--out", str(done / "out"), *FLAGS]) == 2
    assert "would overwrite" in capsys.readouterr().err and (done / "out/repaired.csv").read_bytes() == before


@pytest.mark.slow
def test_users_text_stays_text_in_every_output(tmp_path, capsys):
    table = applicants(bias=2).rename(columns={"sex": "=sex()"}).replace({"F": "</script><b>F</b>", "care": "=1+1"})
    assert run(tmp_path, *FLAGS[:4], "--sensitive", "=sex()", "--by", "department", table=table) == 0
    assert "neutralised.csv lists them" in capsys.readouterr().out
    assert "<b>F" not in (tmp_path / "out/report.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "out/groups.csv")["group"][0].startswith("'=sex()")
    cells = [
        cell
        for sheet in openpyxl.load_workbook(tmp_path / "out/personal-data-do-not-share.xlsx")
        for row in sheet
        for cell in row
    ]
    assert "=1+1" in [cell.value for cell in cells] and "f" not in {cell.data_type for cell in cells}


@pytest.mark.slow
def test_a_default_reference_is_saved_by_name(tmp_path):
    applicants().to_csv(tmp_path / "first.csv", index=False)
    applicants().replace({"F": "M", "M": "F"}).to_csv(tmp_path / "next.csv", index=False)
    question = ["--outcome", "hired", "--favourable", "yes", "--sensitive", "sex"]
    for name, flags in (("first", question), ("next", ["--settings", str(tmp_path / "first" / "settings.json")])):
        assert main(["run", str(tmp_path / f"{name}.csv"), *flags, "--out", str(tmp_path / name)]) == 0
        summary = json.loads((tmp_path / name / "summary.json").read_text())
        assert [rate["label"] for rate in summary["rates"] if rate["side"] == "reference"] == ["M"]
    share = summary["rates"][0]["favoured"]
    assert share["interval"][0] < share["count"] / share["total"] < share["interval"][1]


@pytest.mark.slow
def test_the_report_is_the_same_whatever_was_looked_at_first():
    wide = TABLE.join(pd.DataFrame({f"x{step}": TABLE.index // step % 2 for step in range(1, 8)}))
    fresh, used = (audit(wide)._analysis for _ in range(2))
    used.method_results.gap_without_each_variable()
    document_of(used, depth=1, neighbours=3, omit_small=True, method="resample", compare="everyone")
    one, other = fresh, used
    assert html_bytes(document_of(one)) == html_bytes(document_of(other))
    assert summary_json(one) == summary_json(other)


@pytest.mark.slow
def test_settings_keep_the_date_and_the_source_only_for_their_own_table(tmp_path, capsys):
    stated = ["--audit-date", "2026-03-31", "--data-source", "The first quarter"]
    assert run(tmp_path, *FLAGS, *stated) == 0
    for out, table, is_kept in (("same", TABLE, True), ("next", applicants(seed=1), False)):
        assert run(tmp_path, "--settings", tmp_path / "out/settings.json", table=table, out=out) == 0
        assert ("2026-03-31" in (tmp_path / out / "settings.json").read_text("utf-8")) == is_kept
        assert ("--audit-date and --data-source" in capsys.readouterr().out) != is_kept


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="only where a terminal that closes sends a signal")
@pytest.mark.slow
def test_closing_the_terminal_leaves_no_table_behind(tmp_path, monkeypatch):
    # The signal comes after every file has been written.
    monkeypatch.setattr(atomic_writes, "_file_digest", lambda _: signal.raise_signal(signal.SIGHUP))
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    try:
        assert run(tmp_path, *FLAGS) == 130 and not list((tmp_path / "out").rglob("*"))
    finally:
        signal.signal(signal.SIGHUP, before)

"""A folder of results holds the old ones or the new, and never a mixture."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from made_up import applicants, command

from fairaudit import InputError
from fairaudit.cli import main, run
from fairaudit.core import atomic_writes

OLD = {"report.pdf": b"old", "scores.csv": b"old", "cases.xlsx": b"old", "mine.txt": b"mine"}
NEW = {"report.pdf": b"new", "scores.csv": b"new"}


@pytest.fixture
def folder(tmp_path):
    applicants().to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "o").mkdir()
    (tmp_path / "o" / "mine.txt").write_bytes(OLD["mine.txt"])
    results(tmp_path / "o").replace_files({name: content for name, content in OLD.items() if name != "mine.txt"})
    return tmp_path / "o"


def contents(folder):
    return {
        path.name: path.is_file() and path.read_bytes()
        for path in folder.iterdir()
        if path.name != atomic_writes.MANIFEST_NAME
    }


def results(folder):
    return atomic_writes.ResultsFolder(folder, NEW, [])


def test_a_second_run_takes_away_what_only_the_first_wrote(folder):
    results(folder).replace_files(NEW)
    assert contents(folder) == NEW | {"mine.txt": b"mine"}


@pytest.mark.parametrize("step", range(7))
@pytest.mark.parametrize("moved", [False, True])
def test_ctrl_c_at_any_move_leaves_the_old_results(folder, monkeypatch, step, moved):
    replace, steps = Path.replace, iter(range(100))

    def interrupted(source, target):
        if (now := next(steps) == step) and not moved:
            raise KeyboardInterrupt
        replace(source, target)
        if now:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        results(folder).replace_files(NEW)
    assert contents(folder) == OLD
    results(folder).replace_files(NEW)  # the record is as it was, too


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
@pytest.mark.slow
def test_a_full_disk_is_one_line_and_leaves_the_old_results(folder):
    limited = ["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh", sys.executable, "-m", "fairaudit"]
    ended = subprocess.run([*limited, *command(folder.parent)], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1) and "Nothing in it was changed" in ended.stderr
    assert contents(folder) == OLD


def test_what_stands_in_the_way_is_refused_before_the_file_is_read(folder, monkeypatch, capsys):
    monkeypatch.setattr(run.Upload, "from_path", pytest.fail)
    (folder / "groups.csv").hardlink_to(folder.parent / "a.csv")
    assert main(command(folder.parent)) == 2 and "would overwrite" in capsys.readouterr().err
    assert main([*command(folder.parent), "--out", str(folder / "mine.txt" / "in")]) == 2
    assert "cannot be written to" in capsys.readouterr().err


def test_a_single_file_that_fails_leaves_the_old_one(folder, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(InputError, match="cannot be written"):
        atomic_writes.write_file_atomically(folder / "scores.csv", b"new")
    assert contents(folder) == OLD


@pytest.mark.slow
def test_a_file_that_no_run_wrote_is_neither_removed_nor_overwritten(tmp_path, capsys):
    applicants().to_csv(tmp_path / "a.csv", index=False)
    (folder := tmp_path / "o").mkdir()
    own = {"cases.xlsx": b"mine", "cutoffs.csv": b"mine", "report.pdf": b"mine"}
    for name, content in own.items():
        (folder / name).write_bytes(content)
    assert main(command(tmp_path)) == 2 and "“report.pdf”" in capsys.readouterr().err and contents(folder) == own
    (folder / "report.pdf").unlink()
    assert main(command(tmp_path)) == main(command(tmp_path)) == 0
    assert contents(folder)["cases.xlsx"] == contents(folder)["cutoffs.csv"] == b"mine"


def test_a_result_that_was_edited_is_the_users_own(folder):
    (folder / "cases.xlsx").write_bytes(b"edited")
    results(folder).replace_files(NEW)
    (folder / "scores.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"“scores\.csv”"):
        results(folder)
    assert contents(folder)["cases.xlsx"] == b"edited"


def test_a_record_cannot_name_a_file_elsewhere(folder):
    outside = folder.parent / "a.csv"
    (folder / atomic_writes.MANIFEST_NAME).write_text(
        json.dumps({"../a.csv": hashlib.sha256(outside.read_bytes()).hexdigest()})
    )
    atomic_writes.ResultsFolder(folder, [], []).replace_files({"new.csv": b"new"})
    assert outside.exists()

"""A large table is read by blocks and held as codes. None of that may change an answer."""

import csv
import io
import json
import mmap
import subprocess
import sys
import tempfile
import weakref

import numpy as np
import pandas as pd
import pytest
from made_up import applicants

from fairaudit import Audit, InputError
from fairaudit.cli import main
from fairaudit.core import compact_arrays, limits, memory_mapping
from fairaudit.experiments.payroll import simulate_payroll
from fairaudit.experiments.process import simulate_hiring_process
from fairaudit.methods.groups import mining
from fairaudit.study.attributes import SensitiveAttribute
from fairaudit.tables.cells import categorical_series, is_categorical, table_without_categoricals, take_table_rows
from fairaudit.tables.io import delimited, write
from fairaudit.tables.io.read import read_dataset
from fairaudit.tables.source import Source

AWKWARD = ["", " ", "a", "NA", "1,5", 'say "x"', "two\nlines", "cr\r\nlf", "é", "\ufeffb", "5'11\"", ";", "\0", "=1+1"]


def random_text(rng):
    """Mostly regular, with empty, short and long lines, and quotation marks inside bare cells."""
    mark, end, text = rng.choice([",", ";", "\t", "|"]), rng.choice(["\n", "\r\n", "\r"]), io.StringIO()
    writer = csv.writer(
        text, delimiter=mark, lineterminator=end, quoting=int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    )
    for _ in range(120):
        width = 4 if rng.random() < 0.96 else rng.integers(7)
        writer.writerow([AWKWARD[n] if rng.random() < 0.1 else f"v{n}" for n in rng.integers(len(AWKWARD), size=width)])
        text.write(f'a"b{mark}c{mark}d"{mark}e{end}' * (rng.random() < 0.01))
    return text.getvalue().removesuffix(str(end) * int(rng.integers(2))), str(mark)


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_the_two_parsers_gives_the_csv_modules_rows(seed, monkeypatch):
    text, mark = random_text(rng := np.random.default_rng(seed))
    monkeypatch.setattr(delimited, "_FIRST_BLOCK", int(rng.integers(1, 200)))
    monkeypatch.setattr(delimited, "_BLOCK", 400)
    grid, widths = delimited.read_delimited(lambda: io.BytesIO(text.encode()), Source(), "utf-8", mark, False)
    rows = list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=mark))
    assert [row[:width] for row, width in zip(grid.to_numpy().tolist(), widths, strict=True)] == rows


def test_regular_blocks_go_to_the_quick_parser_and_an_odd_one_does_not(monkeypatch):
    monkeypatch.setattr(delimited, "_FIRST_BLOCK", 100)
    monkeypatch.setattr(delimited, "_BLOCK", 400)
    regular, seen = delimited._parse_well_formed_block_with_arrow, []
    monkeypatch.setattr(
        delimited, "_parse_well_formed_block_with_arrow", lambda *given: seen.append(regular(*given)) or seen[-1]
    )
    text = "a,b,c,d\n" * 200 + "short\n" + "a,b,c,d\n" * 200
    delimited.read_delimited(lambda: io.BytesIO(text.encode()), Source(), "utf-8", ",", False)
    assert {table is None for table in seen} == {True, False}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_in_a_late_block_decides_the_encoding_and_the_file_is_written_back(encoding, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 500)
    monkeypatch.setattr(write, "_BLOCK", 1)
    lines = applicants(2_500).to_csv(index=False).splitlines(keepends=True)
    raw = "".join(
        ["Title\n\n", *lines[:1_001], "\n", *lines[1_001:], lines[1].replace("no", "né").replace("yes", "né")]
    )
    dataset = read_dataset(io.BytesIO(raw.encode(encoding)))
    assert dataset.table.iloc[-1, -1] == "né" and write.csv_bytes(dataset) == raw.encode(encoding)


def test_an_open_quotation_mark_is_found_at_its_line_after_regular_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "_FIRST_BLOCK", 50)
    with pytest.raises(InputError, match="line 602"):
        read_dataset(io.BytesIO(b"a,b\n" + b'1,"x\ny"\n' * 300 + b'2,"z"z\n'))


def messy():
    table = applicants(900, bias=1.2).assign(id=[f"p{n}" for n in range(900)], site=["=1+1", "North", "north "] * 300)
    return table.assign(age=np.where(np.arange(900) % 9, np.arange(900) % 40 + 20.5, np.nan))


DECISION = "--outcome hired --favourable yes --sensitive sex --protected F --id id"


def record_shared_arrays(monkeypatch):
    """Return a list that fills with each array that results may share, and its bytes when it was stored."""
    shared, store = [], compact_arrays._stored_once

    def store_and_record(array):
        shared.append((stored := store(array), stored.tobytes()))
        return stored

    monkeypatch.setattr(compact_arrays, "_stored_once", store_and_record)
    return shared


RUNS = {
    "relabel": (messy, f"{DECISION} --recode site=North=N --where department=care --where department=tech"),
    "resample": (messy, f"{DECISION} --repair resample"),
    "pay": (lambda: simulate_payroll(600, 1), "--outcome Salary --better higher --sensitive Sex --protected Female"),
    "stages": (
        lambda: simulate_hiring_process(people=700).drop(columns="Status"),
        "--outcome=Furthest_stage --sensitive Sex --stages Applied --stages Screened --stages Interviewed "
        "--stages Offered --stages Hired --context Department",
    ),
}


@pytest.mark.parametrize(("run", "ending"), [*((run, "csv") for run in RUNS), ("relabel", "parquet")])
@pytest.mark.slow
def test_the_command_writes_the_same_from_codes(run, ending, tmp_path, monkeypatch):
    table, flags = RUNS[run]
    getattr(table(), f"to_{ending}")(path := tmp_path / f"a.{ending}", index=False)
    command = ["run", str(path), *(flag.replace("_", " ") for flag in flags.split()), "--out"]
    assert main([*command, str(tmp_path / "text")]) == 0
    as_text = read_dataset(path).table
    monkeypatch.setattr(limits, "LARGE", 0)
    monkeypatch.setattr(limits, "HUGE", 0)
    as_codes = read_dataset(path).table
    assert is_categorical(as_codes.iloc[:, 1]) and table_without_categoricals(as_codes).equals(as_text)
    shared = record_shared_arrays(monkeypatch)
    assert main([*command, str(tmp_path / "codes")]) == 0
    assert shared and all(array.tobytes() == at_first for array, at_first in shared)
    text, codes = ({file.name: file for file in (tmp_path / way).iterdir()} for way in ("text", "codes"))
    assert text.keys() == codes.keys() and text["repaired.csv"].read_bytes() == codes["repaired.csv"].read_bytes()
    for name in ("scores.csv", "groups.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(text[name]), pd.read_csv(codes[name]), atol=1e-4)
    assert subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path / "codes", capture_output=True).returncode == 0


@pytest.mark.parametrize("on_disk_from", [0, 1_000_000])
def test_results_share_a_long_array_only_if_every_item_is_equal(on_disk_from, monkeypatch):
    monkeypatch.setattr(limits, "LARGE", 0)
    monkeypatch.setattr(limits, "HUGE", on_disk_from)
    codes = np.arange(5_000) % 7
    altered = np.where(np.arange(5_000) == 1, 6, codes)  # between the items that make the fingerprint
    first, equal, other, narrower = (
        SensitiveAttribute(None, array, (), False).codes for array in (codes, codes.copy(), altered, codes.astype("i1"))
    )
    assert equal is first
    assert np.array_equal(first, codes) and np.array_equal(other, altered) and narrower.dtype == "i1"


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit")
@pytest.mark.parametrize(("allowed", "on_disk"), [(64, 32), (512, 200)])
def test_shelved_arrays_do_not_use_up_the_open_files(allowed, on_disk):
    program = f"""
import mmap, resource, numpy
from fairaudit.core import limits, memory_mapping
resource.setrlimit(resource.RLIMIT_NOFILE, (64, {allowed}))
limits.HUGE = 0
kept = [memory_mapping.memory_mapped(numpy.arange(9)) for _ in range(200)]
files = [open(memory_mapping.__file__) for _ in range(10)]
print(sum(isinstance(array.base, mmap.mmap) for array in kept))
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) == on_disk


def test_a_shelved_array_keeps_what_is_written_to_it_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "HUGE", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    plain = np.arange(60_000.0).reshape(3, -1).T
    kept = memory_mapping.memory_mapped(plain)
    kept[5] = plain[5] = -1
    memory_mapping.release_mapped_pages()
    assert isinstance(kept.base, mmap.mmap) and np.array_equal(kept, plain) and not list(tmp_path.iterdir())
    assert np.shares_memory(memory_mapping.memory_mapped(kept[1:]), kept)
    file = weakref.ref(kept.base)
    del kept
    assert file() is None
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert memory_mapping.memory_mapped(plain) is plain


@pytest.mark.parametrize("size", [0, 1, 500])
def test_positions_are_split_by_their_codes(size):
    rng = np.random.default_rng(size)
    codes, positions = rng.integers(-1, 7, size).astype(np.int8), rng.integers(40, size=size) * 700_000
    split = {code: part.tolist() for code, part in compact_arrays.positions_by_code(codes, positions).items()}
    assert split == {code: sorted(set(positions[codes == code])) for code in set(codes)}


@pytest.mark.slow
def test_pay_in_more_units_than_the_report_lists_is_all_in_the_summary(tmp_path, monkeypatch):
    monkeypatch.setattr("fairaudit.report.parts.amounts.MOST_UNITS_LISTED", 2)
    (table := simulate_payroll(600, 1)).to_csv(tmp_path / "a.csv", index=False)
    assert (
        main(["run", str(tmp_path / "a.csv"), *RUNS["pay"][1].split(), "--by", "Department", "--out", str(tmp_path)])
        == 0
    )
    assert f"the 2 largest of {table['Department'].nunique()}" in (tmp_path / "report.html").read_text()
    strata = json.loads((tmp_path / "summary.json").read_text())["amounts"]["strata"]
    assert {one["label"] for one in strata} == set(table["Department"])


def test_an_audit_opens_a_path(tmp_path):
    (table := applicants()).to_csv(tmp_path / "a.csv", index=False)
    first, second = (Audit(one, "hired", "yes", "sex").overview().gap for one in (table, tmp_path / "a.csv"))
    assert first == second


def test_mining_gives_up_before_it_has_made_too_many_candidates():
    everywhere = np.full((200, 1), 2**64 - 1, np.uint64)  # 65 million sets of four
    assert (
        mining._frequent_itemsets(everywhere, 10, 4) is None
        and len(mining._frequent_itemsets(everywhere, 10, 2)) == 20_100
    )


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["run", "a.csv", "--outcmoe", "x"], ["--prot"]])
def test_help_and_a_misspelt_flag_load_no_scientific_library(arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fairaudit", *arguments], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "usage: fairaudit" in run.stdout + run.stderr and "argparse" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "sklearn", "pyarrow", "numba", "statsmodels", "streamlit"}


@pytest.mark.parametrize("index", [None, "serial", "id", ["id", "sex"]])
def test_parquet_has_the_same_columns_however_large(index, tmp_path, monkeypatch):
    table = messy().assign(serial=range(1_001, 1_901), month=pd.period_range("2000", periods=900, freq="M"), none=None)
    (table.set_index(index) if index else table.sample(frac=1, random_state=0)).to_parquet(
        path := tmp_path / "a.parquet"
    )
    small = write.csv_bytes(read_dataset(path))
    monkeypatch.setattr(limits, "LARGE", 0)
    assert write.csv_bytes(read_dataset(path)) == small


@pytest.mark.parametrize("positions", [[3, 0, 0, 2], [1], []])
def test_rows_taken_from_a_shelved_table_are_those_that_pandas_takes(positions, monkeypatch):
    monkeypatch.setattr(limits, "HUGE", 0)
    columns = {
        "coded": categorical_series(np.array([0, -1, 1, 0]), ["a", "b"]),
        "ordered": pd.Categorical(["low", "high", None, "low"], ["low", "high"], ordered=True),
        "objects": pd.Series(["a", "b", None, "d"], dtype=object),
        "whole": pd.array([1, None, 3, 4], "Int64"),
        "number": [0.5, np.nan, 2, 3],
        "day": pd.date_range("2024-01-01", periods=4, tz="UTC"),
    }
    table = pd.DataFrame(columns).set_axis([7, 7, 5, 9]).rename(columns={"number": "whole"})
    taken = take_table_rows(table, np.array(positions, int))
    memory_mapping.release_mapped_pages()
    pd.testing.assert_frame_equal(taken, table.iloc[positions])

"""The public interface, as a notebook and a pipeline meet it."""

import doctest
import gc
import inspect
import json
import runpy
import sys
import weakref

import pandas as pd
import pytest
from made_up import applicants

import fairaudit
from fairaudit import Audit, InputError, read_table
from fairaudit.api.findings import Finding
from fairaudit.cli import main
from fairaudit.core.paths import APP_FOLDER
from fairaudit.methods.repair.result import Repaired
from fairaudit.spec.output_options import LabelOptions
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ReadingOptions
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.spec.request import OutputOptions
from fairaudit.spec.settings import Settings

BIASED, FAIR = applicants(600, bias=1.5), applicants(600, bias=0)
METHODS = [one for name, one in vars(Audit).items() if inspect.isfunction(one) and not name.startswith("_")]
PUBLIC = [
    Audit,
    *METHODS,
    Finding.audit,
    Repaired.write,
    read_table,
    fairaudit.join,
    fairaudit.stack,
    fairaudit.versions,
]


def parameters(function):
    return {name: one for name, one in inspect.signature(function).parameters.items() if name != "self"}


def test_every_option_is_in_a_signature_with_its_default():
    asked = (
        Question.declared_options()
        | Settings.declared_options()
        | PeriodAndCutoffOptions.declared_options()
        | LabelOptions.declared_options()
    )
    written = {name: one for name, one in OutputOptions.declared_options().items() if name not in asked}
    functions = [
        (Audit, asked),
        (Audit.repair, RepairPlan.declared_options()),
        (Audit.write, written),
        (read_table, ReadingOptions.declared_options()),
    ]
    for function, declared in functions:
        found = {name: one.default for name, one in parameters(function).items() if one.default is not one.empty}
        assert found.keys() == declared.keys()
        assert all(default in (None, declared[name].default) for name, default in found.items())


@pytest.mark.parametrize("function", PUBLIC, ids=lambda one: one.__qualname__)
def test_every_parameter_is_described_and_the_example_holds(function, tmp_path, monkeypatch):
    text = inspect.getdoc(function)
    described = {name for line in text.partition("Parameters\n")[2].splitlines() for name in line.split(", ")}
    assert set(parameters(function)) <= described
    (tmp_path / "sample_data").symlink_to(APP_FOLDER / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {name: getattr(fairaudit, name) for name in fairaudit.__all__} | {"pd": pd}
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, names, function.__name__, None, 0))
    assert outcome.attempted and not outcome.failed


def test_a_misspelt_option_is_named_with_the_right_one():
    with pytest.raises(InputError, match=r"Audit has no option “favorable”\. Did you mean “favourable”"):
        Audit(BIASED, "hired", favorable="yes")


def test_an_audit_and_its_findings_are_short_to_show_and_readable_to_print():
    table = BIASED.rename(columns={"score": "<b>score</b>"})
    audit = Audit(table, "hired", "yes", "sex")
    assert repr(audit) == "<Audit of “hired” by sex, in 600 rows>"
    women, findings = table[table["sex"] == "F"], audit.findings()
    count = f"{(women['hired'] == 'yes').sum()} of these {len(women)} were hired"
    assert str(audit).startswith("Verdict: finding.") and audit.verdict == "finding"
    for shown in (audit, findings, findings[0]):
        assert count in str(shown) and count in shown._repr_html_() and len(repr(shown)) < 160
    assert "Women were hired less often than comparable men" in repr(findings[0])
    assert "&lt;b&gt;score" in audit._repr_html_() and "<b>score" not in audit._repr_html_()
    assert repr(Audit(FAIR, "hired", "yes", "sex").findings()) == "<0 findings>"


@pytest.mark.slow
def test_python_writes_what_the_command_writes_and_the_verdict_comes_first(tmp_path, capsys):
    BIASED.to_csv(file := tmp_path / "a.csv", index=False)
    flags = ["--outcome", "hired", "--favourable", "yes", "--language", "de", "--fail-on-finding"]
    assert main(["run", str(file), "--out", str(tmp_path / "command"), *flags]) == 1
    printed = capsys.readouterr().out
    assert printed.startswith("Verdict: finding.") and printed.index("were hired less often") < printed.index(
        "Proposed"
    )
    written = Audit(file, "hired", "yes").write(tmp_path / "python", language="de")
    assert {path.name for path in written.files} == {path.name for path in (tmp_path / "command").glob("[!.]*")}
    for name in ("summary.json", "findings.csv", "repaired.csv", "reproduce.py"):
        assert (tmp_path / "python" / name).read_bytes() == (tmp_path / "command" / name).read_bytes()
    assert next(iter(json.loads((tmp_path / "python/summary.json").read_bytes()).items())) == ("verdict", "finding")


def test_a_dropped_audit_frees_its_models_without_waiting_for_the_garbage_collector():
    gc.disable()
    try:
        audit = Audit(BIASED, "hired", "yes", "sex", "F")
        audit.overview()
        models = weakref.ref(audit._analysis.comparisons)
        del audit
        assert models() is None
    finally:
        gc.enable()


@pytest.mark.slow
def test_without_a_finding_the_pipeline_goes_on(tmp_path, capsys):
    FAIR.to_csv(file := tmp_path / "a.csv", index=False)
    flags = ["--outcome", "hired", "--favourable", "yes", "--fail-on-finding"]
    assert main(["run", str(file), "--out", str(tmp_path / "out"), *flags]) == 0
    assert capsys.readouterr().out.startswith("Verdict: inconclusive.")


@pytest.mark.slow
def test_the_script_of_an_edited_frame_recounts_the_frame_and_not_its_file(tmp_path, monkeypatch, capsys):
    BIASED.to_csv(tmp_path / "a.csv", index=False)
    table = read_table(tmp_path / "a.csv").iloc[100:]
    Audit(table, "hired", "yes", "sex", "F").write(tmp_path / "out")
    monkeypatch.setattr(sys, "argv", [script := str(tmp_path / "out/reproduce.py")])
    runpy.run_path(script, run_name="__main__")
    rates = (table["hired"] == "yes").groupby(table["sex"]).mean()
    assert capsys.readouterr().out.count(f"{rates['F'] - rates['M']:.4f}"[:6]) >= 2  # its own figure, and the audit's

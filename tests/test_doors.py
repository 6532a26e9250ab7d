"""Python, the command and the pages come to the same conclusion from the same choices, however few."""

import shlex

import pytest
from made_up import applicants

from fairaudit import Audit, read_table
from fairaudit.cli.flags import build_parser, options_as_shell_flags
from fairaudit.cli.run import analysis_for_arguments
from fairaudit.dashboard.opening import open_table
from fairaudit.engine.workspace import Workspace
from fairaudit.experiments import payroll, process
from fairaudit.experiments.samples import PAYROLL
from fairaudit.tables.combine import Upload

BIASED = applicants(700, bias=1.3)
HIRED = {"outcome": "hired", "favourable": ["yes"]}
CASES = {
    "nothing chosen": (BIASED, {}),
    "a context, answered for": (BIASED, HIRED | {"protected": ["F"], "context": ["score"], "doubtful": ["score"]}),
    "withdrawals": (BIASED.assign(hired=BIASED["hired"].mask(BIASED.index % 9 == 0, "withdrawn")), HIRED),
    "ages": (BIASED.assign(age=20 + BIASED.index % 45), HIRED | {"sensitive": ["age"]}),
    "ages cut elsewhere": (
        BIASED.assign(age=20 + BIASED.index % 45),
        HIRED | {"sensitive": ["age"], "bins": {"age": ["30"]}},
    ),
    "counts": (BIASED.drop(columns="score").value_counts().reset_index(), HIRED),
    "a cut-off": (BIASED.drop(columns="hired"), {"outcome": "score", "cutoff": "55"}),
    "stages and periods": (process.simulate_hiring_process(process.SAMPLE, seed=1)[::3], {"outcome": "Status"}),
    "pay": (read_table(PAYROLL.path), {"per": payroll.QUESTION.per}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_the_three_doors_agree(case, tmp_path):
    table, choices = CASES[case]
    table.to_csv(path := tmp_path / "a.csv", index=False)
    arguments = ["run", str(path), "--out", str(tmp_path), *shlex.split(options_as_shell_flags(choices))]
    command, _ = analysis_for_arguments(vars(build_parser().parse_args(arguments)), [])
    open_table(workspace := Workspace(), Upload.from_path(path))
    workspace.load_files()
    workspace.apply_options(choices, confirm=True)
    python, command = Audit(path, **choices)._analysis, command
    assert python.findings() == command.findings() == workspace.analysis_of_confirmed_question().findings()
    assert python.conclusion() == command.conclusion() == workspace.analysis_of_selected_comparison().conclusion()
    assert python.gap().estimate == command.gap().estimate == workspace.analysis_of_selected_comparison().gap().estimate
    assert (
        python.notes_on_defaults
        == command.notes_on_defaults
        == workspace.analysis_of_selected_comparison().notes_on_defaults
    )


def test_what_was_proposed_is_said_and_can_be_refused():
    table, choices = CASES["withdrawals"]
    assert any("“withdrawn” are left out" in note for note in Audit(table, **choices).notes)
    for refusal in ({"leave_out": []}, {"as_written": {"hired": ["withdrawn"]}}):
        assert not Audit(table, **choices, **refusal).left_out


def test_a_column_that_is_only_called_a_count_is_asked_about():
    one = Audit(BIASED.assign(count=1 + BIASED.index % 4), **HIRED)
    assert one.overview().gap.size + one.overview().gap.reference_size == 700
    assert [concern.options for concern in one.concerns if concern.column == "count"] == [{"count": "count"}]

"""The form's logic, without a browser: defaults follow the table, and choices stay."""

import copy
import json
import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from made_up import FIXTURES, applicants, audit, columns_of

from fairaudit import InputError
from fairaudit.dashboard.opening import load_settings, open_table
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.choices import OutcomeType, RelabelCountRule, UserChoices
from fairaudit.propose.draft import DraftOptions
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.spec.request import DECLARED, AuditRequest
from fairaudit.tables.combine import Upload

RNG = np.random.default_rng(0)
TABLE = applicants(bias=1).assign(
    age=RNG.integers(20, 65, 360),
    origin=RNG.choice(["A", "B", "Unknown"], 360),
    hobby=RNG.choice(["chess", "golf"], 360),
    called=RNG.choice(["Y", "N", "pending"], 360),
)


@pytest.fixture
def draft():
    made = DraftOptions()
    made.switch_to_table(columns_of(TABLE))
    return made


def test_an_untouched_draft_asks_what_the_library_would_and_stores_nothing(draft):
    asked = draft.study().question
    assert asked == audit(TABLE, protected=None, sensitive=None)._analysis.study_of_whole_audit.question
    assert [draft[name] for name in DECLARED] and draft.choices == UserChoices()


def test_a_variable_that_was_taken_out_stays_out(draft):
    draft.choose("context", [name for name in draft["context"] if name != "hobby"])
    chosen = draft["context"]
    draft.choose("where", {"hobby": ["golf"], "department": ["care"]})
    assert "department" not in draft["context"]  # it has one value now
    draft.choose("where", {})
    draft.choose("sensitive", ["sex", "hobby", "origin"])
    draft.choose("context", draft["context"])
    draft.choose("sensitive", ["hobby"])
    assert "sex" not in draft["context"]
    draft.choose("sensitive", ["sex"])
    assert set(draft["context"]) == set(chosen)


def test_unfit_context_stays_only_if_it_was_asked_for():
    draft = DraftOptions()
    draft.switch_to_table(
        columns_of(TABLE.assign(title=TABLE["sex"].map({"F": "Ms", "M": "Mr"}), initial=TABLE["origin"].str[0]))
    )
    draft.choose("sensitive", ["sex"])
    draft.choose("context", ["title", "score", "initial"])
    assert draft.study().leak_by_variable == {"title": "class"}
    draft.choose("sensitive", ["origin"])
    assert "initial" not in draft["context"]


def test_a_column_that_a_filter_hid_returns_after_an_edit(draft):
    draft.choose("where", {"department": ["care"]})
    draft.choose("context", ["score"])
    draft.choose("where", {})
    assert draft["context"] == ("score", "department")


def test_loaded_context_is_screened_again_for_another_outcome():
    draft = DraftOptions(
        UserChoices.from_options(
            {"outcome": "hired", "favourable": ("yes",), "sensitive": ("sex",), "context": ("score",)}
        )
    )
    draft.switch_to_table(columns_of(TABLE.assign(passed=TABLE["score"] > 60)))
    draft.choose("outcome", "passed")
    draft.choose("favourable", ["True"])
    assert draft["context"] == ()


def test_no_class_is_put_in_place_of_the_users(draft):
    draft.choose("reference", ["M"])
    draft.choose("sensitive", ["sex", "age"])
    assert draft.study().population.protected_class.label == "F"
    draft.choose_bands("age", ["30", "40", "50"])
    draft.choose("reference", [])
    draft.choose("protected", ["30 to 39"])
    draft.choose_bands("age", ["30", "45", "50"])
    with pytest.raises(InputError, match="“30 to 39” is not a value"):
        draft.study()


def test_each_outcome_keeps_its_own_values(draft):
    draft.choose("favourable", ["NO"])
    draft.choose("outcome", "called")
    assert (draft["favourable"], draft["leave_out"]) == ((), ("pending",))
    draft.choose("outcome", "score")
    draft.choose_outcome_type(OutcomeType.CUTOFF)
    assert draft.study().question.cutoff == "median"
    draft.choose_outcome_type(OutcomeType.AMOUNT)
    draft.choose("better", "higher")
    assert (draft.study().question.cutoff, draft.study().question.scale) == (None, "percent")
    draft.choose("outcome", "hired")
    assert draft.study().question.favourable == ("no",)


@pytest.mark.parametrize(("chosen", "then"), [("40 and over", "35 and over"), ("under 40", "under 35")])
def test_the_protected_band_follows_the_cut_off(draft, chosen, then):
    draft.choose("sensitive", ["age"])
    draft.choose("protected", [chosen])
    draft.choose_bands("age", ["old"])
    with pytest.raises(InputError, match="“old” for “age” is not a number"):
        draft.study()
    draft.choose_bands("age", ["35"])
    draft.choose("sensitive", ["age", "sex"])
    assert draft.study().population.protected_class.label == then


def test_a_class_returns_with_its_column_and_unknown_can_be_declined(draft):
    draft.choose("protected", ["M"])
    draft.choose("sensitive", ["origin"])
    assert (draft["protected"], draft["unknown"]) == ((), ("Unknown",))
    draft.choose("unknown", [])
    draft.choose("sensitive", ["origin", "sex"])
    assert (draft["protected"], draft["unknown"]) == (("M",), ())


def test_choices_outlive_a_reading_that_lacks_their_columns(draft):
    for name, value in {"protected": ["M"], "by": "hobby", "where": {"origin": ["A"]}, "context": ["score"]}.items():
        draft.choose(name, value)
    asked = draft.study().question
    draft.switch_to_table(columns_of(TABLE.set_axis(range(TABLE.shape[1]), axis=1)))
    assert (draft["by"], draft["where"]) == (None, {})
    draft.switch_to_table(columns_of(TABLE))
    assert draft.study().question == asked


EDITS = {
    "outcome": ["hired", "called"],
    "sensitive": [["sex"], ["sex", "origin"], ["age"], ["age", "sex"], ["hobby"]],
    "where": [{}, {"department": ["care"]}, {"hobby": ["golf"]}, {"origin": ["A", "B"]}],
    "by": [None, "hobby", "department"],
    "id_column": [None, "age"],
    "truth": [None, "called"],
    "kinds": [{}, {"score": "category"}, {"age": "category"}],
    "recode": [{}, {"origin": {"A": "B"}}, {"sex": {"F": "Female"}}],
    "depth": [1, 2, 3],
    "method": ["relabel", "remove"],
    "auditor": ["", "The audit office"],
}
OTHER_TABLES = [TABLE[:200], TABLE.drop(columns="hobby"), TABLE.drop(columns="sex"), TABLE.add_prefix("new ")]


def edit_at_random(draft, rng):
    """One thing that a user can do on the form, and the option that it is about."""
    name = rng.choice([*EDITS, "favourable", "protected", "context"])
    with suppress(InputError):
        if name in EDITS:
            draft.choose(name, rng.choice(EDITS[name]))
        elif name == "favourable":
            draft.choose(name, [rng.choice(draft.columns[draft["outcome"]].commonest_values(5))])
        elif name == "protected":
            draft.choose(name, [rng.choice(list(draft.classes().categories())).label])
        else:
            draft.choose(name, [column for column in draft.columns_suitable_as_context() if rng.random() < 0.6])
    return name


def as_shown(draft):
    """Drawing the form reads every option."""
    shown = {}
    draft.switch_to_table(draft.columns.with_data_corrections(draft.data_corrections))
    for name in DECLARED:
        with suppress(InputError):
            shown[name] = draft[name]
    return shown


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_no_sequence_of_edits_loses_a_choice(draft, seed):
    """An edit changes its own option alone, and after any detour that is taken back, the form shows what it did."""
    rng = random.Random(seed)
    draft.apply_options({name: values[0] for name, values in EDITS.items()})
    for _ in range(8):
        before = copy.deepcopy(draft.choices.choices_by_option)
        name = edit_at_random(draft, rng)
        shown = as_shown(draft)
        assert draft.choices.choices_by_option | {name: None} == before | {name: None}

        detour = {other: draft.stored_choice(other).value for other in rng.sample(sorted(EDITS), 3)}
        for other in detour:
            draft.choose(other, rng.choice(EDITS[other]))
            as_shown(draft)
        draft.switch_to_table(columns_of(rng.choice(OTHER_TABLES)))
        as_shown(draft)
        draft.switch_to_table(columns_of(TABLE))
        draft.apply_options(detour)
        assert as_shown(draft) == shown


def test_a_repair_holds_only_what_applies_and_remembers_the_rest(draft):
    def plan():
        return RepairPlan.from_values(draft.repair_options())

    assert plan() == RepairPlan()
    draft.choose_relabel_count_rule(RelabelCountRule.SHARE)
    draft.choose("share", 0.2)
    draft.choose("method", "remove")
    assert plan() == RepairPlan("remove", drop=[])
    draft.choose("drop", ["department"])
    assert plan() == RepairPlan("remove", drop=["department"])
    draft.choose("method", "relabel")
    assert plan() == RepairPlan(share=0.2)


@pytest.mark.parametrize("repair", [{"method": "remove"}, {"method": "relabel", "threshold": 0, "value": "YES"}])
def test_a_loaded_question_is_the_one_that_the_form_asks_and_saves(repair):
    stored = json.loads((FIXTURES / "settings-v1.json").read_text()) | {"repair": repair}
    saved, workspace = AuditRequest.from_json(json.dumps(stored).encode()), Workspace()
    open_table(workspace, Upload("a.csv", TABLE.to_csv(index=False).encode()))
    workspace.load_files()
    load_settings(workspace, saved)
    before = copy.deepcopy(workspace.draft.choices)
    workspace.load_files()
    again = workspace.analysis_of_selected_comparison().request
    asked = replace(saved.question, decision="hiring")  # which that version did not store
    assert (again.question, again.settings, again.reading) == (asked, saved.settings, saved.reading)
    assert RepairPlan.from_values(again.repair) == RepairPlan.from_values(
        repair | ({"value": "yes"} if "value" in repair else {})
    )
    assert workspace.draft.choices == before

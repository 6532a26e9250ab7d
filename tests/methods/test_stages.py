"""A process in each of its layouts, against counts by hand and a planted barrier."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up import columns_of, document_of, pdf_pages, sections_of, text_of

from fairaudit import Audit, InputError
from fairaudit.cli import main
from fairaudit.engine.analysis import analysis_from_proposed_options
from fairaudit.experiments.process import STAGES, SimulatedDiscrimination, simulate_hiring_process
from fairaudit.propose.draft import DraftOptions
from fairaudit.propose.proposal import fill_in_default_options
from fairaudit.propose.stage_words import stages_from_labels
from fairaudit.report.blocks import Table
from fairaudit.report.contents import first_page_callouts
from fairaudit.tables.dataset import Dataset

TABLE = simulate_hiring_process(SimulatedDiscrimination("Interviewed", 0.25), 1_500, seed=4).drop(
    columns=["Work sample", "Licensed later"]
)
FURTHEST, REACHED = "Furthest stage", TABLE["Furthest stage"].map(STAGES.index)
WITHDRAWN, PEOPLE = TABLE["Status"] == "Withdrawn", TABLE.drop(columns=["Furthest stage", "Status"])
WHO = {"sensitive": "Sex", "protected": "Female"}
ASKED = WHO | {"outcome": "Status", "favourable": "Hired", "leave_out": "Withdrawn", "stage_column": FURTHEST}


def marks(passed, refused, later=""):
    def column(place):
        stopped = np.where(WITHDRAWN, "Withdrawn", refused)
        return np.select([place <= REACHED, place - 1 == REACHED], [passed(place), stopped], later)

    return PEOPLE.assign(**{name: column(place) for place, name in enumerate(STAGES) if place})


def day(place):
    return (pd.to_datetime(TABLE["Applied on"]) + pd.Timedelta(days=9 * place)).dt.strftime("%d.%m.%Y")


def long(results):
    parts = []
    for place, name in enumerate(STAGES[: 4 if results else 5]):
        result = np.select([place < REACHED, WITHDRAWN], ["Passed", "Withdrawn"], "Failed")
        parts.append(PEOPLE.assign(Step=name, Result=result if results else TABLE["Status"])[place <= REACHED])
    return pd.concat(parts).sample(frac=1, random_state=0).reset_index(drop=True)


LAYOUTS = {
    "a status beside the furthest stage": TABLE,
    "one column": PEOPLE.assign(Stage=TABLE[FURTHEST].mask(WITHDRAWN, "Withdrawn when " + TABLE[FURTHEST])),
    "yes and no, then blanks": marks(lambda _: "Yes", "No"),
    "yes and no, then n/a": marks(lambda _: "Yes", "No", "n/a"),
    "yes and no throughout": marks(lambda _: "Yes", "No", "No"),
    "dates": marks(day, ""),
    "a row per stage, with the status": long(results=False),
    "a row per stage, with its result": long(results=True),
}


def by_hand():
    for place in range(4):
        there = TABLE[(place < REACHED) | ((place == REACHED) & ~WITHDRAWN)]
        sides = [there[there["Sex"] == sex].index for sex in ("Female", "Male")]
        yield [figure for side in sides for figure in (len(side), pytest.approx((REACHED[side] > place).mean()))]


def figures(funnel):
    return [[one.gap.size, one.gap.rate, one.gap.reference_size, one.gap.reference_rate] for one in funnel]


@pytest.fixture(scope="module")
def staged():
    return Audit(TABLE, **ASKED, stages=STAGES)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_the_defaults_read_every_layout_alike(layout):
    draft = DraftOptions()
    draft.switch_to_table(columns_of(LAYOUTS[layout]))
    question = draft.study().question
    assert set(question.context) == {"Applied on", "Department", "Experience", "Test score"}
    assert question.known_from == {"Interview rating": "Interviewed"}
    funnel = Audit(
        LAYOUTS[layout],
        **question.values() | {"context": ["Department"], "known_from": {}} | WHO | {"reference": "Male"},
    ).funnel()
    assert figures(funnel) == list(by_hand()) and not funnel.oddities
    assert [one.end for one in funnel.at_fault] == ["Interviewed"]


@pytest.mark.slow
def test_the_barrier_is_named_in_the_headline_and_is_the_audit_of_that_stage(staged):
    funnel, analysis = staged.funnel(), staged._analysis
    (passage,) = funnel.at_fault
    assert passage.name == "Screened → Interviewed" and passage.gap.low < -0.25 < passage.gap.high
    lead = first_page_callouts(analysis)[0]
    assert "reached the Interviewed stage less often" in str(lead.title)
    assert Audit(TABLE, **ASKED, stages=STAGES, stage="interviewed").overview().gap.estimate == passage.gap.estimate
    assert ["Interview rating" in one.context for one in funnel] == [False, False, True, True]
    assert sum(one.waiting for one in funnel) == WITHDRAWN.sum() and sum(one.share for one in funnel) == pytest.approx(
        1
    )


def test_the_ratios_multiply_to_the_overall_one_where_nobody_is_left_out():
    funnel = Audit(TABLE[~WITHDRAWN], outcome=FURTHEST, stages=STAGES, context=[], **WHO).funnel()
    assert np.prod([one.ratio for one in funnel]) == pytest.approx(funnel.overall.rate / funnel.overall.reference_rate)


def test_a_biased_rating_gives_no_clean_bill():
    rng = np.random.default_rng(0)
    woman, seen = rng.random((2, 2_000)) < 0.5
    rating = np.where(seen, np.round(rng.normal(5 - woman, 1.5)), np.nan)
    stage = np.select([rating + rng.normal(0, 1.5, 2_000) > 5, seen], ["Hired", "Interviewed"], "Applied")
    table = pd.DataFrame({"Sex": np.where(woman, "Female", "Male"), "Rating": rating, "Stage": stage})
    asked = WHO | {"outcome": "Stage", "stages": ["Applied", "Interviewed", "Hired"]}
    doubted, accepted = (Audit(table, **asked, accepted=names).funnel()[1] for names in ([], ["Rating"]))
    assert not doubted.at_fault and doubted.rests_on_doubts and not accepted.rests_on_doubts


def test_a_test_with_a_pass_mark_is_no_context_of_its_own_passage():
    table = simulate_hiring_process(SimulatedDiscrimination(None, test_score_gap=0.8), 1_200)
    passed = table["Test score"] >= 55
    table["Stage"] = np.select([passed & (table["Status"] == "Hired"), passed], ["Hired", "Tested"], "Applied")
    one = Audit(table, outcome="Stage", stages=["Applied", "Tested", "Hired"], context=["Test score"], **WHO)
    assert one.funnel()[0].at_fault and one.funnel()[0].tests == ("Test score",)
    assert one.cutoffs().query("today")["cutoff"].tolist() == [55]


def test_odd_records_are_counted_and_nobody_is_dropped():
    table, hired = marks(lambda _: "Yes", "No"), np.flatnonzero(REACHED == 4)
    table.loc[hired[:3], "Screened"], table.loc[hired[3:5], "Interviewed"] = "", "No"
    funnel = Audit(table, stages=dict.fromkeys(STAGES[1:], "Yes"), leave_out="Withdrawn", context=[], **WHO).funnel()
    assert [one.positions.tolist() for one in funnel.oddities] == [hired[:3].tolist(), hired[3:5].tolist()]
    assert figures(funnel) == list(by_hand())


def test_stages_that_were_not_named_are_proposed():
    table, asked = (
        marks(lambda _: "Yes", "No"),
        WHO | {"outcome": "Hired", "favourable": "Yes", "leave_out": "Withdrawn", "context": []},
    )
    assert figures((one := Audit(table, **asked)).funnel()) == list(by_hand()) and "in the stages" in " ".join(
        one.notes
    )
    # A settings file stores unchosen stages as None.
    concerns = analysis_from_proposed_options(
        fill_in_default_options(Dataset.from_frame(table), asked | {"stages": None})
    ).open_questions()
    (doubt,) = (concern for concern in concerns if "stages" in concern.options)
    assert figures(Audit(table, **asked | doubt.options).funnel()) == list(by_hand())
    assert not any("stages" in concern.options for concern in Audit(table, **asked | doubt.dismissal).concerns)


def test_neither_a_requirement_nor_a_career_stage_nor_a_second_application_is_a_process():
    rng = np.random.default_rng(0)
    table = PEOPLE.assign(Hired=np.where(REACHED == 4, "yes", "no"), Licence=np.where(REACHED > 0, "yes", "no"))
    table["Career stage"] = rng.choice(["Early", "Middle", "Late"], len(table))
    draft = DraftOptions()
    draft.switch_to_table(columns_of(table))
    assert draft["stages"] is None
    again = TABLE.assign(Candidate=rng.integers(900, size=len(TABLE)))
    assert figures(Audit(again, **ASKED, stages=STAGES, id_column="Candidate", context=[]).funnel()) == list(by_hand())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"stages": STAGES[:2] + STAGES[3:]}, "“Interviewed” is at none of the stages"),
        ({"stages": ["a", "b", "c"]}, "neither columns nor values"),
        ({"stages": [*STAGES, "Hired"]}, "each once"),
        ({"stages": STAGES, "stage": "Applied"}, "Everyone reached"),
        ({"stages": STAGES, "known_from": {"Experience": "Tea"}}, "not a stage"),
        ({"stages": []}, "with --stages"),
    ],
)
def test_refusals_name_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        Audit(TABLE, **ASKED, **changes)


@pytest.mark.slow
def test_a_passage_of_a_few_people_is_withheld():
    few = TABLE.drop(TABLE.index[(REACHED >= 3) & (TABLE["Sex"] == "Female")][3:])
    blocks = sections_of(document_of(Audit(few, **ASKED, stages=STAGES, context=[])._analysis))["Stages"]
    rates = next(block for block in blocks if isinstance(block, Table)).as_text_frame()
    assert rates["Passage"].tolist() == ["Applied → Screened", "Screened → Interviewed"] and "Screened" in text_of(
        blocks
    )


def test_the_command_writes_it_all_and_its_settings_and_script_repeat_it(tmp_path):
    long(results=True).to_csv(tmp_path / "a.csv", index=False)
    flags = (
        "--outcome Result --favourable Passed --leave-out Withdrawn --sensitive Sex --protected Female "
        "--stage-column Step --context Department"
    )
    run = ["run", str(tmp_path / "a.csv"), "--out"]
    assert main([*run, str(tmp_path / "o"), *flags.split(), *(f"--stages={name}" for name in STAGES[:4])]) == 0
    summary = json.loads((tmp_path / "o/summary.json").read_text("utf-8"))
    assert [one["at_fault"] for one in summary["funnel"]["passages"]] == [False, True, False, False]
    assert len(summary["trend"]["periods"]) == 4 and summary["repair"]["gap_after"]["verdict"] == "no gap"
    assert "reached the Interviewed stage less often" in pdf_pages((tmp_path / "o/report.pdf").read_bytes())[0]
    script = subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path / "o", capture_output=True, text=True)
    assert script.returncode == 0 and f"{summary['gap']['raw']:.4f}"[:-1] in script.stdout
    assert (
        main([*run, str(tmp_path / "p"), "--settings", str(tmp_path / "o/settings.json"), "--stage", "Interviewed"])
        == 0
    )
    alone = json.loads((tmp_path / "p/summary.json").read_text("utf-8"))
    assert alone["gap"]["estimate"] == summary["funnel"]["passages"][1]["gap"]["estimate"]


def drafted(table):
    draft = DraftOptions()
    draft.switch_to_table(columns_of(table))
    return draft


@pytest.mark.parametrize(
    "stages",
    [
        "Applied|Screened|Interviewed, not hired|Hired",
        "Application started|Interview|Offer|Hired",
        "Applied|Admitted|Enrolled",
        "Application accepted|Interview|Offer|Background check|Hired",
        "Applied|Accepted|Offer accepted",
        "Applied|Pre-approved|Underwriting|Approved|Funded",
        "Rejected at screening|Rejected after phone screen|Rejected after interview|Hired",
        "Rejected without interview|Interviewed|Hired",
        "Not hired - screen|Not hired - interview|Hired",
        "Absage nach Vorauswahl|Absage nach Gespräch|Eingestellt",
        "Applied+Not shortlisted|Shortlisted|Interview+Interview scheduled|Hired",
    ],
)
def test_labels_are_put_in_their_order(stages):
    expected = [tuple(stage.split("+")) for stage in stages.split("|")]
    found = stages_from_labels(sorted(label for stage in expected for label in stage))
    assert [values or (name,) for name, values in found.items()] == expected


@pytest.mark.parametrize(
    "loose",
    [
        "Not hired",
        "Rejected before interview",
        "Rejected",
        "Not Yet Hired",
        "Hired elsewhere",
        "Another candidate hired",
    ],
)
def test_a_label_that_could_be_at_several_stages_is_not_placed(loose):
    assert stages_from_labels(["Applied", "Screened", "Interviewed", "Hired", loose]) is None


def test_categories_that_sound_like_stages_are_context():
    jobs = np.random.default_rng(0).choice(["Application developer", "Test engineer", "Claims reviewer"], len(TABLE))
    assert drafted(PEOPLE.assign(Job=jobs, Hired=np.where(REACHED == 4, "yes", "no")))["stages"] is None


def test_the_favourable_stage_is_not_guessed_from_being_rare():
    draft = drafted(TABLE[["Sex"]].assign(Stage=np.array(["Haku", "Seula", "Valittu", "Koe", "Tarjous"])[REACHED]))
    draft.choose("outcome", "Stage")
    assert not draft["favourable"] and not draft["stages"]


@pytest.mark.slow
def test_dates_of_withdrawing_and_leaving_are_no_stages():
    table = marks(day, "").replace("Withdrawn", "")
    table["Withdrawn on"], table["Termination"] = (
        day(5).where(WITHDRAWN),
        day(9).where((REACHED == 4) & (TABLE.index < 500)),
    )
    question = drafted(table).study().question
    asked = question.values() | WHO | {"context": [], "known_from": {}, "reference": "Male"}
    assert question.outcome == "Hired" and figures(Audit(table, **asked).funnel()) == list(by_hand())


def test_two_kinds_of_yes_pass_and_open_cases_are_left_out():
    table = marks(lambda place: np.where((TABLE.index % 2 == 0) & (place == 2), "Strong yes", "Yes"), "No")
    assert set(drafted(table)["stages"]["Interviewed"]) == {"Yes", "Strong yes"}
    table = TABLE.assign(
        Status=TABLE["Status"].mask(WITHDRAWN, np.where(TABLE.index % 2, "Active", "Candidate withdrew"))
    )
    assert set(drafted(table)["leave_out"]) == {"Active", "Candidate withdrew"}


def test_a_second_application_in_a_long_export_counts_by_itself():
    table = long(results=False)
    number = table["Candidate"].str[1:].astype(int)
    table = table.assign(Candidate=number % 1_100, Requisition=number // 1_100)
    one = Audit(table, **ASKED | {"stage_column": "Step", "outcome": "Result"}, stages=STAGES, context=[])
    assert figures(one.funnel()) == list(by_hand()) and one._analysis.study.population.cluster_column == "Candidate"

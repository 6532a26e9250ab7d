"""Where no finding turns on a doubt, the likelier reading is taken and told, and the head counts are the true ones."""

import numpy as np
import pandas as pd
import pytest

from fairaudit import Audit
from fairaudit.propose.draft import DraftOptions
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

SIZE = 800


def fair():
    rng = np.random.default_rng(4)
    drawn = {"Sex": ["Female", "Male"], "Team": ["Packing", "Driving"], "Hired": ["yes", "no"]}
    table = pd.DataFrame({name: rng.choice(values, SIZE) for name, values in drawn.items()})
    return table.assign(Ref=[f"P{row}" for row in range(SIZE)], Day="2025-03-01")


def changed(table, column, rows, value):
    table = table.copy()
    table.loc[rows, column] = value
    return table


def first(table, count, **values):
    return table.index[(table[list(values)] == pd.Series(values)).all(axis=1)][:count]


def heads(table, **options):
    audit = Audit(
        table, **{"outcome": "Hired", "favourable": "yes", "sensitive": "Sex", "protected": "Female"} | options
    )
    gap = audit.overview().gap
    return (gap.size, gap.reference_size, round(gap.size * gap.rate, 3)), audit


def by_hand(table):
    women = table[table["Sex"] == "Female"]
    return len(women), (table["Sex"] == "Male").sum(), (women["Hired"] == "yes").sum()


CLEAN = fair()
WOMEN, MEN = first(CLEAN, 6, Sex="Female"), first(CLEAN, 6, Sex="Male")
REWRITTEN = {
    "are read as one": (changed(CLEAN, "Sex", WOMEN, "Femal"), CLEAN),
    "is a copy of another": (pd.concat([CLEAN, CLEAN.iloc[:1]]), CLEAN),
    "Each person counts once": (pd.concat([CLEAN, CLEAN.iloc[:12].assign(Day="2025-04-01")]), CLEAN),
    "are in neither class": (changed(CLEAN, "Sex", MEN, "Q7"), CLEAN.drop(MEN)),
}


@pytest.mark.parametrize("told", REWRITTEN)
def test_the_head_counts_are_those_of_the_clean_table_and_a_note_says_why(told):
    messy, clean = REWRITTEN[told]
    counts, audit = heads(messy.reset_index(drop=True))
    assert counts == by_hand(clean)
    assert any(told in note for note in audit.notes) and not audit.concerns


@pytest.mark.parametrize("told", REWRITTEN)
def test_on_the_form_each_can_be_undone(told):
    draft, (messy, clean) = DraftOptions(), REWRITTEN[told]
    draft.switch_to_table(Columns(Dataset.from_frame(messy.reset_index(drop=True))))
    draft.apply_options({"outcome": "Hired", "sensitive": ["Sex"], "protected": ["Female"]})
    assert draft.study().size == len(clean)
    taken = draft.study().question
    draft.apply_options(draft.auto_corrected_study().auto_resolved_concerns[0].dismissal)
    assert draft.study().question != taken and draft.study().size == len(messy)


def test_two_posts_of_one_person_are_added_up():
    pay = CLEAN.drop(columns=["Hired", "Day"]).assign(Salary=np.random.default_rng(1).normal(5e4, 5e3, SIZE).round())
    second = pay.iloc[[WOMEN[0], MEN[0]]].assign(Salary=15_000)
    split = pd.concat([pay.assign(Salary=pay["Salary"].sub(second["Salary"], fill_value=0)), second], ignore_index=True)
    gap = Audit(split, "Salary", sensitive="Sex", protected="Female").overview().gap
    women = pay.loc[pay["Sex"] == "Female", "Salary"]
    assert (gap.size, gap.rate) == (len(women), pytest.approx(women.mean()))


def test_two_applications_for_different_jobs_both_count():
    again = CLEAN.iloc[:12].assign(Team="Loading")
    assert heads(both := pd.concat([CLEAN, again], ignore_index=True))[0] == by_hand(both)


def test_a_word_that_may_be_another_is_not_merged_unasked():
    table = changed(CLEAN.assign(Nationality=["Ireland", "Poland"] * (SIZE // 2)), "Nationality", [0, 2], "Iceland")
    assert heads(table, sensitive="Nationality", protected="Ireland")[0][0] == SIZE // 2 - 2


def test_where_a_finding_turns_on_it_nothing_is_taken():
    refused = first(CLEAN, 150, Sex="Female", Hired="no")
    twice = pd.concat([CLEAN, CLEAN.loc[refused].assign(Day="2025-04-01")], ignore_index=True)
    counts, audit = heads(twice)
    assert counts == by_hand(twice) and audit.concerns[0].column == "Ref"


@pytest.mark.parametrize(("value", "rows"), [("Q7", 24), (None, 240)])
def test_an_outcome_with_no_likelier_reading_is_asked_about_for_the_head_counts(value, rows):
    assert [concern.column for concern in heads(changed(CLEAN, "Hired", range(rows), value))[1].concerns] == ["Hired"]

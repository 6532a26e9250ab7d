"""Notes are codes with values inside, and sentences outside."""

import json

import pytest
from made_up import applicants, audit, read

from fairaudit.core.notes import NoteTemplate
from fairaudit.report.text.notes import note_message


@pytest.mark.parametrize(
    ("note", "sentence"),
    [
        (NoteTemplate.EMPTY_ROWS(rows=1), "Skipped 1 empty row inside the table."),
        (NoteTemplate.EMPTY_ROWS(rows=2_000), "Skipped 2,000 empty rows inside the table."),
        (NoteTemplate.UNKNOWN_CATEGORY(columns=["sex", "race"]), "unknown “sex” or “race”"),
        (NoteTemplate.SAME_AS(column="{column.__class__}"), "it says the same as “{column.__class__}”"),
    ],
)
def test_values_are_spelt_out_and_stay_text(note, sentence):
    assert str(note_message(note)) == sentence


def test_the_public_interface_gives_plain_sentences():
    table = applicants(bias=1).assign(same=1)
    table.loc[:2, "sex"], table.loc[3:5, "hired"] = "X", ""
    one = audit(read("A title\n" + table.to_csv(index=False)), protected=["F", "X"])
    repaired = one.repair(share=0.6)
    review = one.review(repaired)
    parts = [one.notes, one.left_out, one.excluded.values(), one.overview().untested.values(), one.repair().notes]
    parts += [review.groups_after.untested.values(), [setback.measure for setback in review.setbacks]]
    assert all(part and {type(text) for text in part} == {str} for part in parts)


def test_a_table_that_was_stored_with_worded_notes_keeps_them():
    table = applicants()
    table.attrs["fairaudit"] = json.dumps({"name": "a.csv", "kind": "CSV", "notes": ["Skipped 1 empty row."]})
    assert audit(table, by="department").notes == ["Skipped 1 empty row."]

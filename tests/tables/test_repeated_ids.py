"""A joined table in which an ID has several rows."""

import pandas as pd

from fairaudit.core.notes import NoteTemplate
from fairaudit.spec.reading import RepeatedIds
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.joining import candidate_join_keys, join
from fairaudit.tables.meaning.columns import Columns

IDS = [f"A{number}" for number in range(40)]
LEFT = Dataset.from_frame(pd.DataFrame({"id": IDS, "hired": ["yes", "no"] * 20}))


def test_the_key_is_found_where_every_row_comes_twice():
    right = Dataset.from_frame(pd.DataFrame({"id": IDS * 2, "sex": list("FFMM") * 20}))
    assert candidate_join_keys(Columns(LEFT), Columns(right)) == [("id", "id")]


def test_a_row_that_is_passed_over_for_a_later_one_is_not_said_to_match_nobody():
    right = Dataset.from_frame(pd.DataFrame({"id": [*IDS, "A1", "B7"], "sex": [*"F" * 40, "M", "M"]}))
    notes = join(LEFT, right, "id", None, None, RepeatedIds.LAST).source.notes
    (unmatched,) = (dict(note.values) for note in notes if note.code == NoteTemplate.UNMATCHED_RIGHT)
    assert (unmatched["rows"], unmatched["ids"]) == (1, ("B7",))

"""What the headline and the tables say."""

import numpy as np
import pandas as pd
from made_up import applicants, audit

from fairaudit.present.overview import rate_blocks
from fairaudit.present.verdict import headline

TABLE = applicants(bias=1).sort_values("department", ignore_index=True)


def callouts(one):
    return headline(one._analysis.study, one.overview())


def test_one_person_does_not_make_a_four_fifths_finding():
    table = pd.DataFrame({"sex": ["F", "F", "M", "M"] * 100 + ["X"], "hired": ["yes", "no"] * 200 + ["yes"]})
    raw = callouts(audit(table))[1]
    assert raw.tone == "caution" and "fail the four-fifths rule" in raw.title
    assert "“X” (only 1 person)" in raw.lines[1]


def test_a_table_of_rates_says_when_it_counts_more_people_than_the_verdict():
    table = TABLE.assign(race=np.resize(["A", "B", "B", ""], len(TABLE)))
    blocks = rate_blocks(audit(table, sensitive=["sex", "race"]).overview())
    assert sum("includes 90 people whom the verdict leaves out" in getattr(b, "text", "") for b in blocks) == 1

"""What is worked out from one table holds for the next."""

import numpy as np
from made_up import applicants, audit

from fairaudit.study.prepare import prepare_like_earlier_study
from fairaudit.tables.dataset import Dataset

FIRST = applicants(900)
NEXT = applicants(900, seed=1).eval("score = score + 9").replace({"F": "M", "M": "F", "care": "CARE"})


def test_the_next_table_gets_the_first_ones_bins_context_and_classes():
    recipe = audit(FIRST, protected=None)._analysis.study_of_whole_audit.preparation_recipe
    later = NEXT.assign(extra=np.arange(900) % 3)
    later.loc[:9, "department"] = "legal"
    study, afresh = (
        prepare_like_earlier_study(recipe, Dataset(later)),
        audit(later, protected=None)._analysis.study_of_whole_audit,
    )
    department, score = study.context
    assert score.edges == audit(FIRST)._analysis.study_of_whole_audit.context[1].edges != afresh.context[2].edges
    assert np.array_equal(
        score.bins, np.digitize(later["score"].to_numpy()[study.positions], recipe.binnings["score"].edges)
    )
    assert department.labels == ("CARE", "sales", "tech", "(1 rare value)")
    assert (study.population.reference_class.label, afresh.population.reference_class.label) == ("M", "F")


def test_a_median_and_the_kinds_stay_those_of_the_first_table():
    first, later = (table.assign(site=np.arange(900) % 8) for table in (FIRST, NEXT))
    options = {"outcome": "score", "favourable": None, "cutoff": "median", "context": ["site"]}
    recipe = audit(
        first.astype({"site": str}).replace({"site": {"7": "007"}}), **options
    )._analysis.study_of_whole_audit.preparation_recipe
    study = prepare_like_earlier_study(recipe, Dataset(later))
    assert study.outcome.is_favourable.sum() == (later["score"] > first["score"].median()).sum() > 600
    assert study.context[0].numbers is None


def test_applied_to_its_own_table_a_recipe_gives_the_same_study():
    study = audit(FIRST, where={"department": ["care", "tech"]})._analysis.study_of_whole_audit
    again = prepare_like_earlier_study(study.preparation_recipe, Dataset(FIRST))
    assert np.array_equal(again.positions, study.positions) and np.array_equal(again.bin_matrix(), study.bin_matrix())
    assert again.preparation_recipe == study.preparation_recipe

"""The real tables whose context columns the simulations keep."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from fairaudit import read_table
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments.samples import ADULT, ADULT_CONTEXT
from fairaudit.spec.question import Question
from validation.simulate import World

DATA = Path(os.environ.get("FAIRAUDIT_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))
_COMPAS = ("sex", "age", "juv_fel_count", "juv_misd_count", "juv_other_count", "priors_count", "c_charge_degree")
_BY_SEX = tuple(name for name in ADULT_CONTEXT if name != "sex")
SOURCES = {
    "Adult by race": (ADULT.path, ADULT.question),
    "Adult by sex": (ADULT.path, replace(ADULT.question, sensitive=("sex",), reference=("Male",), context=_BY_SEX)),
    "COMPAS": (
        DATA / "compas.csv",
        Question(
            "score_text",
            ("race",),
            ("Low",),
            protected=("African-American",),
            reference=("Caucasian",),
            context=_COMPAS,
        ),
    ),
    "Résumés": (DATA / "resumes.csv", Question("call", ("ethnicity",), ("yes",), reference=("cauc",))),
}


@cache
def world(name: str) -> World:
    path, question = SOURCES[name]
    return World.like(Analysis.from_question(read_table(path), question))

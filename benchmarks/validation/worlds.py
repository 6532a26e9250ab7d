"""The real tables whose context columns the simulations keep."""

import os
from functools import cache
from pathlib import Path

from fairaudit import Audit, read_table
from fairaudit.experiments.samples import ADULT, ADULT_CONTEXT
from fairaudit.experiments.simulate import World

COMPAS_CONTEXT = ["sex", "age", "juv_fel_count", "juv_misd_count", "juv_other_count", "priors_count", "c_charge_degree"]


def data_folder() -> Path:
    return Path(os.environ.get("FAIRAUDIT_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))


@cache
def world(name: str) -> World:
    if name == "Adult by race":
        real = Audit(read_table(ADULT.path), "income", ">50K", "race", reference="White", context=ADULT_CONTEXT)
    elif name == "Adult by sex":
        context = [column for column in ADULT_CONTEXT if column != "sex"]
        real = Audit(read_table(ADULT.path), "income", ">50K", "sex", reference="Male", context=context)
    elif name == "COMPAS":
        table = read_table(data_folder() / "compas.csv")
        real = Audit(table, "score_text", "Low", "race", "African-American", "Caucasian", COMPAS_CONTEXT)
    else:
        real = Audit(read_table(data_folder() / "resumes.csv"), "call", "yes", "ethnicity", reference="cauc")
    return World.of(real)

"""The Adult experiment of Pappadà and Pauli: three scenarios, the stability of random orders, and their Table 1."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments.samples import ADULT, ADULT_CONTEXT
from fairaudit.methods.people.cem import sequential_matching
from fairaudit.methods.people.neighbours import all_neighbour_rates
from fairaudit.methods.people.scores import LISTED_SCORES, matching_scores, neighbour_scores
from fairaudit.methods.repair.accuracy import TrainTestSplit, pruned_tree, tree_inputs
from fairaudit.spec.question import Question
from fairaudit.tables.io.read import read_dataset

TRAINING_ROWS = 30_162
SCENARIOS = {
    "a": "(a) Add a variable tied to race and not to income",
    "b": "(b) Remove all discrimination",
    "c": "(c) Plant discrimination",
}
PAPER_TABLE = pd.DataFrame(
    [
        (0, 85.76, 85.06, 90.10),
        (5, 85.90, 85.17, 90.43),
        (10, 85.55, 84.92, 89.47),
        (15, 85.06, 84.55, 88.23),
        (25, 84.81, 84.51, 86.65),
    ],
    columns=["changed", "all", "reference", "protected"],
)


def analysis_of_unaltered_table() -> Analysis:
    """Return the analysis of the unaltered Adult census table."""
    return Analysis.from_question(read_dataset(ADULT.path), ADULT.question)


def _tree_probabilities(adult_analysis: Analysis) -> Floats:
    """Return each row's probability of a high income, from a decision tree that sees everything but race."""
    study = adult_analysis.study
    inputs = tree_inputs(study.context, study.outcome.is_favourable, np.arange(len(study)))
    return pruned_tree(inputs, study.outcome.is_favourable).predict_proba(inputs)[np.argsort(study.positions), 1]


def scenario_table(
    adult_analysis: Analysis, name: str, seed: int, harmed: int = 200, helped: int = 2_000
) -> tuple[pd.DataFrame, Question]:
    """Return the altered Adult table for one of Pappadà and Pauli's scenarios (a), (b) or (c), and the question to
    audit.

    `harmed` and `helped` count the people changed in (c).
    """
    table, rng = adult_analysis.table_columns.table, np.random.default_rng(seed)
    protected, favourable = (table["race"] != "White").to_numpy(), (table["income"] == ">50K").to_numpy().copy()
    if name == "a":
        added = np.where(rng.random(len(table)) < np.where(protected, 0.7, 0.3), "high", "low")
        return table.assign(added=added), replace(ADULT.question, context=(*ADULT_CONTEXT, "added"))
    chance = _tree_probabilities(adult_analysis)
    if name == "b":
        favourable = rng.random(len(table)) < chance
    else:
        doubtful = (chance >= 0.3) & (chance <= 0.7)
        lose = np.flatnonzero(doubtful & protected & favourable)
        gain = np.flatnonzero(doubtful & ~protected & ~favourable)
        favourable[rng.permutation(lose)[:harmed]] = False
        favourable[rng.permutation(gain)[:helped]] = True
    return table.assign(income=np.where(favourable, ">50K", "<=50K")), ADULT.question


def individual_scores_table(audit: Analysis, neighbours: int = 16) -> pd.DataFrame:
    """Return the scores D, D̄ and δ of each protected person in the table's order, without their chance levels."""
    study = audit.study
    outcomes, design, own = study.outcome.is_favourable[:, None], study.sampling_design, study.protected
    around = all_neighbour_rates(study.context, own, outcomes, design.people_per_entry, neighbours)
    assert around is not None
    sets = matching_scores(sequential_matching(study.bin_matrix(), own, outcomes, design.weights), outcomes[own])
    sets |= neighbour_scores(around, outcomes[own], outcomes[own])
    frame = pd.DataFrame(
        {name.value: sets[name][:, 0] for name in LISTED_SCORES}, index=study.positions[study.protected]
    )
    return frame.sort_index()


def scores_from_random_and_exact_matching_orders(adult_analysis: Analysis) -> pd.DataFrame:
    """Return each protected person's score D from two runs of random matching orders, and from the exact average."""
    study = adult_analysis.study
    runs = {"first run": (100, 1), "second run": (100, 2), "exact": (None, 0)}
    given = (study.bin_matrix(), study.protected, study.outcome.is_favourable[:, None], study.sampling_design.weights)
    rates = {name: sequential_matching(*given, *run).reference_rates[:, 0] for name, run in runs.items()}
    return pd.DataFrame({name: study.outcome.is_favourable[study.protected] - rate for name, rate in rates.items()})


def reproduce_papers_table_1(adult_analysis: Analysis) -> pd.DataFrame:
    """Return the paper's Table 1: test accuracy (%) after relabelling protected training rows, lowest D first."""
    study = adult_analysis.study
    train, test = np.flatnonzero(study.positions < TRAINING_ROWS), np.flatnonzero(study.positions >= TRAINING_ROWS)
    protected = train[study.protected[train]]
    rates = sequential_matching(
        study.bin_matrix()[train],
        study.protected[train],
        study.outcome.is_favourable[train, None],
        study.sampling_design.weights[train],
    ).reference_rates[:, 0]
    line = protected[np.argsort(study.outcome.is_favourable[protected] - rates, kind="stable")]
    trial, rows = TrainTestSplit(study, study.context, train, test), []
    for percent in PAPER_TABLE["changed"]:
        outcomes = study.outcome.is_favourable.copy()
        outcomes[line[: round(percent / 100 * len(line))]] = True
        accuracy = trial.accuracy(outcomes)
        rows.append((percent, 100 * accuracy.everyone, 100 * accuracy.reference, 100 * accuracy.protected))
    return pd.DataFrame(rows, columns=PAPER_TABLE.columns)

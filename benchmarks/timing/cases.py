"""Each case does its set-up, and returns the work to be timed."""

import contextlib
import io
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from fairaudit import cli, read_table
from fairaudit.core import long_tasks
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.people.cem import sequential_matching
from fairaudit.methods.people.neighbours import OutcomeRatesAmongNeighbours, all_neighbour_rates
from fairaudit.spec.question import Question
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.spec.request import AuditRequest
from fairaudit.spec.settings import Settings
from fairaudit.study.prepare import Study

Work = Callable[[], object]


def matching(path: Path, question: Question) -> Work:
    study = Analysis.from_question(read_table(path), question).study
    return lambda: sequential_matching(
        study.bin_matrix(), study.protected, study.outcome.values[:, None], study.sampling_design.weights
    )


def matching_in_pandas(path: Path, question: Question) -> Work:
    """The paper's loop: 100 random orders, one grouping per added variable, ending when nobody is matched."""
    study = Analysis.from_question(read_table(path), question).study
    frame = pd.DataFrame(study.bin_matrix()).assign(
        reference=np.where(study.protected, np.nan, study.outcome.values),
        protected=np.where(study.protected, study.outcome.values, np.nan),
    )
    sides = ["reference", "protected"]

    def loop() -> np.ndarray:
        rng, total = np.random.default_rng(0), np.zeros((study.protected.sum(), 2))
        for _ in range(100):
            order = rng.permutation(len(study.context)).tolist()
            last = np.tile(frame[sides].mean(), (len(total), 1))
            for held in range(1, len(order) + 1):
                rates = frame.groupby(order[:held], sort=False)[sides].transform("mean").to_numpy()[study.protected]
                if not (matched := ~np.isnan(rates[:, 0])).any():
                    break
                last[matched] = rates[matched]
            total += last
        return total / 100

    return loop


def neighbours_in(study: Study) -> OutcomeRatesAmongNeighbours | None:
    return all_neighbour_rates(
        study.context, study.protected, study.outcome.values[:, None], study.sampling_design.people_per_entry, 16
    )


def neighbours(path: Path, question: Question) -> Work:
    study = Analysis.from_question(read_table(path), question).study
    return lambda: neighbours_in(study)


def neighbours_in_scikit_learn(path: Path, question: Question) -> Work:
    """Gower's distance is the Manhattan distance on scaled numbers and halved indicators."""
    study = Analysis.from_question(read_table(path), question).study
    points = np.hstack(
        [
            np.eye(v.value_codes.max() + 1)[v.value_codes] / 2
            if v.numbers is None
            else v.numbers[:, None] / np.ptp(v.numbers)
            for v in study.context
        ]
    )
    own, other = points[study.protected], points[~study.protected]
    search = NearestNeighbors(n_neighbors=16, algorithm="brute", metric="manhattan", n_jobs=long_tasks.WORKERS)
    return lambda: (search.fit(own).kneighbors(), search.fit(other).kneighbors(own))


def groups(path: Path, question: Question) -> Work:
    return Analysis.from_question(read_table(path), question).groups


def groups_at_one_percent(path: Path, question: Question) -> Work:
    return Analysis.from_question(read_table(path), question, Settings(support=0.01)).groups


def groups_in_divexplorer(path: Path, question: Question) -> Work:
    from divexplorer import DivergenceExplorer
    from validation.peers import binned

    analysis = Analysis.from_question(read_table(path), question)
    frame = binned(analysis).assign(refused=(~analysis.study.outcome.values).astype(int))
    warnings.simplefilter("ignore")
    return lambda: DivergenceExplorer(frame).get_pattern_divergence(min_support=0.01, boolean_outcomes=["refused"])


def audit(path: Path, question: Question) -> Work:
    """From the file to the overview, the groups, the scores with their chance level, and the repaired file."""

    def whole() -> None:
        analysis = Analysis.from_question(read_table(path), question)
        analysis.overview()
        analysis.groups()
        analysis.individual_scores()
        with tempfile.TemporaryDirectory() as folder:
            analysis.repair(RepairPlan()).write(Path(folder) / "repaired.csv")

    return whole


def funnel(path: Path, question: Question) -> Work:
    return lambda: Analysis.from_question(read_table(path), question).funnel()


def command(path: Path, question: Question | None) -> Work:
    """`fairaudit run`, on its defaults if there is no question. It audits its repair too, and writes the report."""

    def run() -> None:
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            flags = ["--out", folder]
            if question:
                (saved := Path(folder) / "question.json").write_text(
                    AuditRequest(question, Settings(), {}, {}).to_json()
                )
                flags += ["--settings", str(saved)]
            if cli.main(["run", str(path), *flags]):
                raise RuntimeError("fairaudit run refused the table")

    return run


def wide_table(rows: int, variables: int, depth: int = 3) -> Analysis:
    """Half of its variables are numbers, and half categories."""
    rng = np.random.default_rng(0)
    context = {
        f"x{n}": rng.normal(size=rows).round(2) if n % 2 else rng.choice(list("abcd"), rows) for n in range(variables)
    }
    table = pd.DataFrame(context).assign(s=rng.random(rows) < 0.3, y=context["x1"] + rng.normal(size=rows) > 0)
    return Analysis.from_question(table, Question("y", ("s",), ("True",)), Settings(depth=depth))

"""Ways in which people really write a table, each with the clean table that it stands for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

Rng = np.random.Generator
WORDS = {  # in English, German, French, Spanish, Polish and Turkish
    "undecided": ["under consideration", "in Prüfung", "dossier incomplet", "en trámite", "w toku", "beklemede"],
    "refused": ["Did not meet requirements", "Absage", "non retenu", "descartado", "odrzucony", "reddedildi"],
    "favoured": ["Offer accepted", "Zusage", "retenu", "contratado", "przyjęty", "kabul"],
    "unknown": ["DECLINE_TO_SAY", "o. A.", "sans réponse", "no indica", "odmowa", "belirtilmemiş"],
    "heading": ["Employee ID", "Personalnummer", "Matricule", "Legajo", "Numer", "Sicil"],
}


@dataclass(frozen=True)
class Case:
    table: pd.DataFrame
    question: dict[str, Any]
    cause: str = ""  # the column that a question must name
    clean: pd.DataFrame | None = field(default=None)  # if the rewriting also changes the truth

    @property
    def outcome(self) -> str:
        return self.question["outcome"]

    def some(self, rng: Rng, among: Any = True) -> np.ndarray:
        """From 2% to 60% of some rows, and more often of one class than of the other."""
        protected = (self.table[self.question["sensitive"]] == self.question["protected"]).to_numpy()
        chance = rng.uniform(0.02, 0.6) * np.where(protected == (rng.random() < 0.5), 1, rng.uniform(0.2, 1))
        return (rng.random(len(self.table)) < chance) & np.asarray(among)

    @property
    def favoured(self) -> pd.Series:
        return self.table[self.outcome] == self.question["favourable"]


def word(kind: str, rng: Rng) -> str:
    """One time in four, a code that means nothing."""
    return str(rng.choice(WORDS[kind])) if rng.random() < 0.75 else f"{rng.choice(list('QXZ'))}{rng.integers(10, 99)}"


def _renamed(case: Case, column: str, rows: np.ndarray, value: str, gone: bool) -> Case:
    table = case.table.assign(**{column: case.table[column].astype(str).mask(rows, value)})
    return replace(case, table=table, cause=column, clean=case.table[~rows] if gone else None)


def undecided(case: Case, rng: Rng) -> Case:
    return _renamed(case, case.outcome, case.some(rng), word("undecided", rng), gone=True)


def refusals_in_other_words(case: Case, rng: Rng) -> Case:
    return _renamed(case, case.outcome, case.some(rng, ~case.favoured), word("refused", rng), gone=False)


def favours_in_other_words(case: Case, rng: Rng) -> Case:
    return _renamed(case, case.outcome, case.some(rng, case.favoured), word("favoured", rng), gone=False)


def trait_not_given(case: Case, rng: Rng) -> Case:
    return _renamed(case, case.question["sensitive"], case.some(rng), word("unknown", rng), gone=True)


def _with_ids(case: Case, rng: Rng) -> tuple[str, pd.DataFrame]:
    name = word("heading", rng)
    return name, case.table.assign(**{name: [f"P{number}" for number in rng.permutation(len(case.table))]})


def entered_twice(case: Case, rng: Rng) -> Case:
    name, table = _with_ids(case, rng)
    again = table[case.some(rng, ~case.favoured)].assign(Entered="2025-04-01")
    return replace(case, table=pd.concat([table.assign(Entered="2025-03-01"), again]), cause=name)


def two_posts(case: Case, rng: Rng) -> Case:
    (name, table), rows = _with_ids(case, rng), case.some(rng)
    second = table[rows].assign(
        **{case.outcome: (table[case.outcome][rows] * rng.uniform(0.2, 0.5, rows.sum())).round()}
    )
    table[case.outcome] = table[case.outcome] - second[case.outcome].reindex(table.index, fill_value=0)
    return replace(case, table=pd.concat([table, second]), cause=name)


def _in_units(case: Case, rng: Rng, labels: tuple[str, str], factor: float) -> Case:
    rows, name = case.some(rng), str(rng.choice(["Unit of pay", "Einheit", "Base", "X7"]))
    amounts = (case.table[case.outcome] * np.where(rows, factor, 1)).round(2)
    return replace(
        case, table=case.table.assign(**{case.outcome: amounts, name: np.where(rows, *labels)}), cause=case.outcome
    )


def currencies(case: Case, rng: Rng) -> Case:
    code, rate = [("SEK", 11.3), ("GBP", 0.85), ("PLN", 4.3), ("JPY", 162)][rng.integers(4)]
    return _in_units(case, rng, (code, "EUR"), rate)


def pay_bases(case: Case, rng: Rng) -> Case:
    labels = [("hourly", "annual"), ("monatlich", "jährlich"), ("par jour", "par an"), ("B2", "B1")][rng.integers(4)]
    return _in_units(case, rng, labels, 1 / rng.choice([12, 13, 260, 1_950]))


def durations(case: Case, rng: Rng) -> Case:
    minutes = np.where(case.some(rng), rng.integers(900, 2_400, len(case.table)), 2_400)
    hours = [f"{time // 60}:{time % 60:02}" for time in minutes]
    table = case.table.assign(**{case.outcome: (case.table[case.outcome] * minutes / 2_400).round(2), "Hours": hours})
    return replace(case, table=table, question=case.question | {"per": "Hours"}, cause="Hours")


def negatives(case: Case, rng: Rng) -> Case:
    pay, form = case.table[case.outcome], str(rng.choice(["{:.2f}-", "({:.2f})", "'-{:.2f}", "−{:.2f}"]))
    part = (pay * rng.uniform(0.005, 0.1, len(pay)) * np.where(case.some(rng), -1, 0.2)).round(2)
    texts = [form.format(-value) if value < 0 else f"{value:.2f}" for value in part]
    table = case.table.assign(**{case.outcome: (pay - part).round(2), "Adjustment": texts})
    return replace(case, table=table, question=case.question | {"plus": "Adjustment"}, cause="Adjustment")


def blank_for_nothing(case: Case, rng: Rng) -> Case:
    rows, amounts = case.some(rng), case.table[case.outcome]
    table, clean = (case.table.assign(**{case.outcome: amounts.mask(rows, none)}) for none in (np.nan, 0))
    return Case(table, case.question | {"scale": "units"}, case.outcome, clean)


Rewriting = Callable[[Case, Rng], Case]
OF_DECISIONS: tuple[Rewriting, ...] = (
    undecided,
    refusals_in_other_words,
    favours_in_other_words,
    trait_not_given,
    entered_twice,
)
OF_AMOUNTS: tuple[Rewriting, ...] = (
    trait_not_given,
    two_posts,
    currencies,
    pay_bases,
    durations,
    negatives,
    blank_for_nothing,
)

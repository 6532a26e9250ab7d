"""The figures of a bias audit under New York City's Local Law 144, as its rule (6 RCNY § 5-301) defines them.

They differ from `rates` on purpose: people are never weighted, and the benchmark is the most selected category however
small it is, unless the auditor leaves it out as under 2% of the data.
"""

from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.raw.rates import SMALL_SHARE, iter_traits_and_their_intersection
from fairaudit.methods.statutory.sex_and_race import sex_and_race_columns
from fairaudit.spec.output_options import LocalLaw144Options
from fairaudit.spec.question import MEDIAN, BetterDirection, CutoffDirection
from fairaudit.study.population import AuditedRows, build_audited_rows


@dataclass(frozen=True)
class SelectionRateRow(ResultAboutPeople):
    """One category's applications, selections and impact ratio."""

    label: str
    application_count: int  # applications
    selected_count: int
    impact_ratio: float  # NaN if it is omitted, or if nobody was selected
    is_omitted: bool


@dataclass(frozen=True)
class SelectionRateTable:
    """The selection figures by sex, by race or by both, and the number of people of unknown category."""

    category_rows: tuple[SelectionRateRow, ...]
    unknown_count: int


@dataclass(frozen=True, eq=False)
class LocalLaw144Audit:
    """The tables of a bias audit under Local Law 144."""

    population: AuditedRows  # its sensitive columns are sex, then race
    tables: tuple[SelectionRateTable, ...]  # by sex, by race, and by both

    @property
    def uses_scoring_rates(self) -> bool:
        """Whether the rates are of those who scored above the median."""
        question = self.population.question
        return question.cutoff == MEDIAN and question.direction == CutoffDirection.ABOVE


def classify_by_sex_and_race(population: AuditedRows, options: LocalLaw144Options) -> AuditedRows:
    """Return the same people classified by sex and by race, the two traits that Local Law 144 asks for."""
    sex, race = sex_and_race_columns(population, options)
    if sex is None or race is None or sex == race:
        raise InputError(
            say(
                "The summary needs one column of sex and another of race or ethnicity. Name them with "
                "{--sex-column and --race-column}."
            )
        )
    asked = population.question
    if asked.better is not None:  # a score, which the rule cuts at the median
        side = CutoffDirection.ABOVE if asked.better == BetterDirection.HIGHER else CutoffDirection.BELOW
        asked = replace(asked, cutoff=MEDIAN, direction=side, better=None, scale=None, plus=(), per=None)
    direction = (
        CutoffDirection.ABOVE
        if asked.cutoff == MEDIAN and asked.direction == CutoffDirection.AT_LEAST
        else asked.direction
    )
    question = replace(
        asked,
        sensitive=(sex, race),
        protected=(),
        reference=(),
        context=(),
        accepted=(),
        doubtful=(),
        bins={},
        by=None,
        weight=None,
        cluster=None,
        direction=direction,
    )
    return build_audited_rows(population.unfiltered_columns, question)


def bias_audit(asked: AuditedRows, options: LocalLaw144Options, omit_small: bool) -> LocalLaw144Audit:
    """Return the Local Law 144 tables for the audit's rows and outcome, whatever its classes and its context."""
    population = classify_by_sex_and_race(asked, options)
    counts, favoured = (
        part[population.decided_rows] for part in (population.people_per_row, population.outcome.is_favourable)
    )
    tables = []
    for _, codes, categories in iter_traits_and_their_intersection(population):
        people, selected = (np.bincount(codes + 1, counts * among).astype(int) for among in (1, favoured))
        omitted = {code: omit_small and people[code + 1] < SMALL_SHARE * people[1:].sum() for code in categories}
        rates = {code: selected[code + 1] / people[code + 1] for code in categories}
        best = max((rates[code] for code in categories if not omitted[code]), default=0)
        cells = asked.people_index.record_rows_behind_each_category(population.decided_rows, codes)
        lines = []
        for code, category in categories.items():
            ratio = float(rates[code] / best) if best and not omitted[code] else np.nan
            applied, chosen = int(people[code + 1]), int(selected[code + 1])
            lines.append(
                SelectionRateRow(
                    category.label_without_column_names,
                    applied,
                    chosen,
                    ratio,
                    bool(omitted[code]),
                    about=(cells[code],),
                )
            )
        tables.append(SelectionRateTable(tuple(lines), int(people[0])))
    return LocalLaw144Audit(population, tuple(tables))

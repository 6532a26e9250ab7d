"""The script that an expert can run: `reproduce.py`, followed by this audit's question as plain data."""

import inspect
import warnings
from collections.abc import Iterable
from pprint import pformat
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.arrays import representative_row_of_each_rank
from fairaudit.core.notes import NoteTemplate
from fairaudit.engine.analysis import Analysis
from fairaudit.report import reproduce
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.question import CutoffDirection
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.amounts import value_meaning_full_time
from fairaudit.study.attributes import SensitiveAttribute
from fairaudit.study.classes import ClassMembership
from fairaudit.study.coarsen import user_bin_edges
from fairaudit.study.derived_outcome import with_decision_column
from fairaudit.study.prepare import Study, prepare_like_earlier_study
from fairaudit.study.rows import filtered_rows, years_of_dates
from fairaudit.tables.cells import as_plain_series, is_categorical
from fairaudit.tables.meaning.column import BLANK, Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.source import FileKind

PREPARED_TABLE_FILE = "audited.json"
_COMPARISON_METHODS = {
    CutoffDirection.AT_LEAST: "ge",
    CutoffDirection.ABOVE: "gt",
    CutoffDirection.AT_MOST: "le",
    CutoffDirection.BELOW: "lt",
}
_TYPED_READERS = {FileKind.PARQUET: "read_parquet", FileKind.SPSS: "read_spss", FileKind.STATA: "read_stata"}


def _value_for_script(column: Column, code: int) -> str | float:
    """Return a column's value as the reproduction script holds it: a number, a word, or an empty text for a blank."""
    return "" if code < 0 else float(column.numbers[code]) if code < len(column.numbers) else str(column.label(code))


def _values_for_script(column: Column, texts: Iterable[str]) -> list[str | float]:
    codes = (-1 if text == BLANK else column.find_value_code(text) for text in texts)
    return [_value_for_script(column, code) for code in codes if code is not None]


def _study_for_script(study: Study, has_file: bool) -> Study:
    """Return the study as the reproduction script will compute it, with any stages reduced to one column of who got
    through.
    """
    dataset = study.columns.dataset
    if not study.question.stages and (has_file or dataset.source.combined):
        return study
    table, question = with_decision_column(study) if study.question.stages else (dataset.table, study.question)
    return prepare_like_earlier_study(study.preparation_recipe, dataset.with_table(table, combined=True), question)


def table_for_reproduction_script(study: Study, has_file: bool = True) -> bytes | None:
    """Return the columns in use for the script to read, or None if the source file holds what was audited."""
    if has_file and not script_cannot_read_source_file(study):
        return None
    study = _study_for_script(study, has_file)
    cells = {
        name: _column_labels_for_script(study.columns, name).astype("str").array for name in _columns_in_use(study)
    }
    return str(pd.DataFrame(cells).to_json(orient="split", index=False)).encode()


def script_cannot_read_source_file(study: Study) -> bool:
    """Return whether the reproduction script needs a prepared table, as the source file lacks what was audited."""
    derived = study.question.stages or set(study.question.derived_columns).intersection(_columns_in_use(study))
    return bool(study.columns.dataset.source.combined or derived)


def _columns_to_tabulate_rates_by(study: Study) -> list[str]:
    return [
        name
        for name in (None if study.preparation_recipe.breakdown_binning else study.question.by, study.question.truth)
        if name
    ]


def _columns_in_use(study: Study) -> list[str]:
    question = study.question
    used = [question.outcome, *question.amount_columns[1:], *question.sensitive, *(question.context or ())]
    others = [
        question.count,
        question.weight,
        study.population.cluster_column,
        *_columns_to_tabulate_rates_by(study),
        *question.where,
    ]
    return [name for name in (*used, *others) if name]


def _column_labels_for_script(columns: Columns, name: str) -> pd.Series:
    if name not in columns.corrections.derived_columns:
        return columns.raw_cells(name)
    column = columns[name]
    return pd.Series(
        np.array([*map(column.label, range(column.distinct_count)), ""], object)[column.codes], dtype="str"
    )


def _reader_spec(study: Study) -> dict[str, Any]:
    dataset, population = study.columns.dataset, study.population
    counted = population.positions[population.people_per_row > 0]
    source, totals = dataset.source, np.setdiff1d(filtered_rows(study.columns, study.question), counted, True)
    if script_cannot_read_source_file(study):
        return {"file": PREPARED_TABLE_FILE, "reader": "json", "not_people": totals.tolist()}
    if source.kind in _TYPED_READERS:
        return {"reader": _TYPED_READERS[source.kind], "reading": {}, "not_people": totals.tolist()}
    others = sorted([*source.set_aside, *([source.header_row - 1] if source.header_row else [])])
    reading: dict[str, Any] = {"header": None, "dtype": "str", "keep_default_na": False}
    if source.kind == FileKind.EXCEL:
        not_people = [*others, *(dataset.row_numbers[totals] - 1).tolist()]
        return {"reader": "read_excel", "reading": reading | {"sheet_name": source.sheet}, "not_people": not_people}
    reading |= {"sep": source.separator, "encoding": source.encoding, "skipinitialspace": source.padded}
    reading |= {"skiprows": others, "usecols": range(dataset.table.shape[1]), "skip_blank_lines": False}
    return {"reader": "read_csv", "reading": reading, "not_people": totals.tolist()}


def _column_spec(study: Study, columns: Columns, name: str) -> dict[str, Any]:
    """Describe one column for the reproduction script: its position, and the right value of any cell that the script's
    simpler parser would misread.
    """
    column, source, cells = columns[name], columns.dataset.source, _column_labels_for_script(columns, name)
    by_name = source.kind in _TYPED_READERS or script_cannot_read_source_file(study)
    found: dict[str, Any] = {"at": name if by_name else columns.position(name)}
    if NoteTemplate.MERGED_CELLS() in source.notes and column.codes.min() >= 0:
        found["merged"] = True
    rows = representative_row_of_each_rank(
        pd.factorize(cells if is_categorical(cells) else cells.astype("str"), use_na_sentinel=False)[0]
    )
    texts = reproduce.plain(as_plain_series(cells.iloc[rows]))
    values = [_value_for_script(column, code) for code in column.codes[rows]]
    words = {text: value for text, value in zip(texts, values, strict=True) if isinstance(value, str)}
    if respelt := {text: word for text, word in words.items() if word != text}:
        found["respelt"] = respelt
    if column.is_ordered:
        is_date = column.kind == ColumnKind.DATE
        found |= {"dayfirst": bool(column.day_first)} if is_date else {"decimal": column.decimal_mark or "."}
        with warnings.catch_warnings(action="ignore"):
            theirs, ours = reproduce.parse(texts, found | {"odd": {}}), column.values()[rows]
        odd = ~np.isclose(theirs, ours, rtol=1e-14, atol=0, equal_nan=True)
        found["odd"] = {text: None if np.isnan(n) else float(n) for text, n in zip(texts[odd], ours[odd], strict=True)}
    return found


def _trait_bands_and_labels(study: Study, attribute: SensitiveAttribute) -> tuple[list[float], dict[Any, str]]:
    """Return the edges of a trait's bands, if it has any, and the label of each band or value."""
    column, rows = attribute.column, representative_row_of_each_rank(attribute.column.codes + 1)
    known = [row for row in np.unique(rows[np.unique(column.codes + 1)]) if attribute.codes[row] >= 0]
    edges = user_bin_edges(column, study.question.bins[column.name]) if attribute.is_banded else []
    keys = [_value_for_script(column, column.codes[row]) for row in known]
    keys = np.searchsorted(edges, np.array(keys, float), side="right").tolist() if edges else keys
    return edges, {key: str(attribute.labels[attribute.codes[row]]) for key, row in zip(keys, known, strict=True)}


def _filter_spec(column: Column, values: Iterable[str]) -> tuple[list[str | float], list[tuple[float, float]]]:
    """Return the values that a row filter keeps, and the first and last day of each year that it keeps."""
    of_day = years_of_dates(column) if column.kind == ColumnKind.DATE else np.zeros(0, int)
    chosen = [value for value in values if value.isdecimal() and int(value) in of_day]
    days = [column.numbers[of_day == int(year)] for year in chosen]
    return _values_for_script(column, [v for v in values if v not in chosen]), [
        (float(d[0]), float(d[-1])) for d in days
    ]


def _amount_spec(study: Study) -> dict[str, Any]:
    question = study.question
    full = 1.0 if question.per is None else value_meaning_full_time(study.population.columns[question.per])
    return {"plus": list(question.plus), "per": question.per, "full_time": full, "percent": question.scale == "percent"}


def _audit_spec(analysis: Analysis, file: str | None) -> dict[str, Any]:
    study, overview = _study_for_script(analysis.study, has_file=file is not None), analysis.overview()
    question, population, columns = study.question, study.population, study.population.columns
    outcome, classes, cutoff = columns[question.outcome], population.classes, population.cutoff
    left_out = _values_for_script(outcome, question.leave_out) + ([] if question.blank_unfavourable else [""])
    limits = {
        one.name: one.number_by_code is not None and study.preparation_recipe.binnings[one.name].clipping_limits
        for one in study.context
    }
    tables = {f"by {name}": name for name in question.sensitive}
    if len(tables) > 1:
        tables["by all"] = JOINER.join(question.sensitive)
    benchmarks = {rate.column: rate.benchmark for rate in overview.rates if rate.benchmark}
    reported = {"raw gap": overview.gap.raw}
    if overview.regression.coefficients:
        called = "the regression's gap" if question.better else "average marginal effect"
        reported[called] = overview.regression.estimate
    return {
        "file": file,
        **_reader_spec(study),
        "columns": {
            name: _column_spec(study, study.columns if name in question.where else columns, name)
            for name in _columns_in_use(study)
        },
        "where": {name: _filter_spec(study.columns[name], values) for name, values in question.where.items()},
        "outcome": question.outcome,
        "amount": question.better and _amount_spec(study),
        "favourable": _values_for_script(outcome, question.favourable),
        "cutoff": question.direction and cutoff is not None and (_COMPARISON_METHODS[question.direction], cutoff),
        "left_out": left_out + ([] if cutoff is None else list(map(str, outcome.text_values))),
        "sensitive": {one.column.name: _trait_bands_and_labels(study, one) for one in classes.sensitive_attributes},
        "unknown": {
            one.column.name: _values_for_script(one.column, question.unknown_values_of(one.column.name))
            for one in classes.sensitive_attributes
        },
        "protected": [
            one.label_without_column_names
            for one in classes.category_for_each_value_combination()
            if one.side == ClassMembership.PROTECTED
        ],
        "reference": [
            one.label_without_column_names
            for one in classes.category_for_each_value_combination()
            if one.side == ClassMembership.REFERENCE
        ],
        "context": {name: ends and tuple(map(str, ends)) for name, ends in limits.items()},
        "fewest": overview.regression.fewest,
        "count": question.count,
        "weight": question.weight,
        "cluster": population.cluster_column,
        "within": _columns_to_tabulate_rates_by(study),
        "benchmarks": {key: benchmarks.get(name) for key, name in tables.items()},
        "reported": {name: float(figure) for name, figure in reported.items()},
    }


def reproduction_script_text(analysis: Analysis, file: str | None) -> bytes:
    """Return the script that reproduces an audit's figures. Users' text appears in it only inside Python literals.

    `file` is the source's path from the script's folder, or None for a table that is only in memory.
    """
    audit = pformat(_audit_spec(analysis, file), width=120, compact=True, sort_dicts=False)
    return f"{inspect.getsource(reproduce)}\n\nAUDIT = {audit}\n\nmain(AUDIT)\n".encode()

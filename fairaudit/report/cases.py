"""The auditor's own workbooks. They list people, and withhold nothing."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from fairaudit.engine.result import AuditResult
from fairaudit.report.blocks import Table, unfolded
from fairaudit.report.document import report_sections
from fairaudit.report.parts import record
from fairaudit.report.parts.context import concern_message
from fairaudit.report.parts.people import identities, scores_frame
from fairaudit.report.render.workbook import sheet_title
from fairaudit.report.text.controls import with_controls
from fairaudit.report.text.verdict import headline
from fairaudit.report.text.words import question_sentence
from fairaudit.spec.handover import Notes, Section
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.write import EXCEL_ROWS, excel_bytes

PERSONAL = "This workbook holds personal data: it lists people by row number and ID. Do not hand it in."
_CONTENTS = {
    "Scores": "every protected person, with their scores. A score marks a case to review, and proves nothing",
    "Members": "the people in each flagged group",
    "Notes": "the auditor's notes on people",
    "Changes": "what the repair changed",
    "Rules": "every mined rule, however few people meet it",
}


def _workbook(first: str, lines: Sequence[str], frames: Sequence[tuple[str, pd.DataFrame]]) -> bytes:
    too_long = [
        f"“{name}” has too many rows for a sheet: use its CSV file." for name, f in frames if len(f) >= EXCEL_ROWS
    ]
    sheets = {first: pd.DataFrame({first: [with_controls(line) for line in (*lines, *too_long)]})}
    for name, frame in frames:
        if len(frame) < EXCEL_ROWS:
            sheets[sheet_title(name, sheets)] = frame
    return excel_bytes({title: Dataset(frame) for title, frame in sheets.items()}, prose=first)


def _members(result: AuditResult) -> pd.DataFrame:
    study, groups = result.study, {group.label: group for found in result.searches for group in found}
    parts = [identities(study, np.unique(study.positions[g.people])).assign(group=label) for label, g in groups.items()]
    return pd.concat(parts) if parts else pd.DataFrame()


def _noted(result: AuditResult, notes: Mapping[int, str]) -> pd.DataFrame:
    numbers = result.study.population.unfiltered.dataset.row_numbers
    frame = identities(result.study, np.flatnonzero(np.isin(numbers, [row for row, text in notes.items() if text])))
    return frame.assign(note=frame["row"].map(notes))


def _lists(result: AuditResult) -> dict[str, pd.DataFrame]:
    lists = {"Rules": result.groups.rules, "Scores": scores_frame(result.study, result.people)}
    return lists | ({"Changes": result.repair.repaired.changes} if result.repair else {})


def case_lists(result: AuditResult, notes: Notes) -> bytes:
    noted = _noted(result, notes.people.get(result.study.columns.dataset.numbering, {}))
    lists = _lists(result) | {"Members": _members(result), "Notes": noted}
    frames = [(name, lists[name]) for name in _CONTENTS if len(lists.get(name, ()))]
    contents = [f"“{name}”: {_CONTENTS[name]}." for name, _ in frames]
    return _workbook("About", [PERSONAL, question_sentence(result.study), *contents], frames)


def working_workbook(result: AuditResult) -> bytes:
    """Every table of the report in unrounded fractions, then the mined rules, the scores and the changes."""
    callouts = headline(result.study, result.overview, result.groups, result.further)
    lines = [
        question_sentence(result.study),
        *(line for callout in callouts for line in (callout.title, *callout.lines)),
        *map(concern_message, result.overview.concerns),
        *record.assumptions(result.study),
        "Rates, and gaps in points or percent, are fractions in this workbook: 0.25 is 25%, or 25 points.",
        PERSONAL,
    ]
    blocks = [block for part in report_sections(result, list(Section), Notes()).values() for block in unfolded(part)]
    tables = [(block.name, block.frame) for block in blocks if isinstance(block, Table)]
    return _workbook("Summary", lines, [*tables, *_lists(result).items()])

"""Turn a censored waiting time into a decision: whether the event came within a fixed time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fairaudit.core.arrays import Floats
from fairaudit.core.errors import InputError
from fairaudit.core.messages import join_sentences, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.propose.shapes.reshaping import NO, YES, derived_dataset
from fairaudit.spec.reading import ColumnKind
from fairaudit.spec.shape import TableShape
from fairaudit.tables import hints
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.meaning.dates import date_text

TOO_RECENT = "not there so long"
_DAYS_IN_MONTH = 365.25 / 12
_ROUND_MONTHS = (1, 3, 6, 12, 24, 36, 60, 120)


def is_waiting_time(columns: Columns, outcome: str) -> bool:
    """Return whether the outcome column is named like a time until an event, and is blank for some people."""
    column = columns[outcome]
    return (
        hints.heading_suggests_waiting_time(outcome)
        and column.kind == ColumnKind.NUMBER
        and bool(np.any(column.codes < 0))
    )


def suggest_whether_event_is_favourable(outcome: str) -> list[str]:
    """Return which is favourable for a waiting time: that the event happened (“yes”, as for promotion) or that it did
    not (“no”).
    """
    if hints.adverse_action_mentioned_in_heading(outcome):
        return [NO]
    return [YES] if hints.heading_suggests_result(outcome) and not hints.heading_may_mean_harm(outcome) else []


def _time_under_observation(columns: Columns, outcome: str, since: str) -> tuple[Floats, str | None]:
    """Return each person's time under observation, in the wait's units, and its end date if it is counted from dates.

    The end date is the last day on which the table records anybody's start or the end of anybody's wait.
    """
    start, months = columns.usable_column_or_raise(since), hints.months_in_named_time_unit(outcome)
    if start.kind == ColumnKind.NUMBER:
        own = hints.months_in_named_time_unit(since)
        return start.values() * (own / months if own and months else 1), None
    if start.kind != ColumnKind.DATE or months is None:
        raise InputError(
            say(
                "“{column}” must hold how long each has been there, in the units of “{other}”.",
                column=since,
                other=outcome,
            )
        )
    days = months * _DAYS_IN_MONTH
    last = np.nanmax(start.values() + np.nan_to_num(columns[outcome].values()) * days)
    return (last - start.values()) / days, date_text(np.floor(last))


def _time_limit_suggestions(columns: Columns, outcome: str) -> list[dict[str, Any]]:
    """Return options for the two round time limits that are nearest to the median wait, such as “within 24 months”."""
    months, usual = hints.months_in_named_time_unit(outcome), np.nanmedian(columns[outcome].values())
    starts = (name for name in columns.searched if name != outcome and hints.heading_suggests_length_of_service(name))
    since = next(
        (name for name in starts if columns[name].kind == ColumnKind.DATE or hints.months_in_named_time_unit(name)),
        None,
    )
    if since is None or months is None:
        return []
    times = {max(round(one / months), 1) for one in _ROUND_MONTHS}
    return [{"within": time, "since": since} for time in sorted(sorted(times, key=lambda time: abs(time - usual))[:2])]


def waiting_times_as_yes_no_outcome(columns: Columns, outcome: str, chosen_options: Mapping[str, Any]) -> Dataset:
    """Return a table of waiting times converted to yes-or-no outcomes within a time limit, for those observed that
    long.
    """
    within, since = chosen_options.get("within"), chosen_options.get("since")
    if not (within and since):
        offers = _time_limit_suggestions(columns, outcome)
        why = say(
            "“{column}” is a wait that has not ended for everybody, so it cannot be averaged, and a blank is not 0. "
            "It needs a fixed time, as in “within three years”, among those who have been there so long.",
            column=outcome,
        )
        bring = say("Give that time with {--within}, and a column of start dates with {--since}.")
        raise InputError(join_sentences(why, None if offers else bring), remedies=offers)
    since = columns.resolve_name(since)
    there, last_day = _time_under_observation(columns, outcome, since)
    decisions = np.where(
        there >= within, np.where(columns.usable_column_or_raise(outcome).values() <= within, YES, NO), TOO_RECENT
    )
    kept = [name for name in columns.names if name != since and not hints.heading_suggests_length_of_service(name)]
    note = NoteTemplate.WITHIN_HORIZON(column=outcome, time=float(within), other=since)
    note = NoteTemplate.UP_TO_DAY(note=note, when=last_day) if last_day else note
    implied = {"shape": TableShape.TIMES, "outcome": outcome, "since": since, "leave_out": (TOO_RECENT,), "stages": ()}
    return derived_dataset(columns, np.arange(len(there)), kept, {outcome: decisions}, note, implied)

"""Results as plain data, for `summary.json`."""

import math
from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.notes import Note
from fairaudit.report.public_results import with_notes_as_text
from fairaudit.report.text.notes import note_message


def _is_scalar_or_list_of_scalars(value: object) -> bool:
    return (
        all(map(_is_scalar_or_list_of_scalars, value))
        if isinstance(value, list | tuple)
        else isinstance(value, str | Real | np.bool_)
    )


def json_fields_of(result: Any) -> dict[str, Any]:
    """Return the fields in a dataclass's repr, and its properties that are numbers or texts, by their JSON keys.

    A field's key is its name, unless its metadata gives another under "json".
    """
    own = {one.metadata.get("json", one.name): getattr(result, one.name) for one in fields(result) if one.repr}
    properties = (name for name, member in vars(type(result)).items() if isinstance(member, property))
    derived = {name: getattr(result, name) for name in properties}
    return own | {name: value for name, value in derived.items() if _is_scalar_or_list_of_scalars(value)}


def as_json(value: Any) -> Any:
    """Return a result as plain data for JSON. A figure that cannot be estimated becomes null, as JSON has no NaN."""
    match value:
        case Note():
            return str(note_message(value))
        case Concern():
            return as_json({name: part for name, part in vars(with_notes_as_text(value)).items() if name != "reasons"})
        case dict():
            return {key: as_json(part) for key, part in value.items()}
        case list() | tuple():
            return list(map(as_json, value))
        case np.generic():
            return as_json(value.item())
        case float():
            return value if math.isfinite(value) else None
    return as_json(json_fields_of(value)) if is_dataclass(value) else value

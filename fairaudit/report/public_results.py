"""Results as they leave the package: with sentences in place of their notes."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from fairaudit.core.concern import Concern
from fairaudit.core.notes import Note
from fairaudit.methods.gap.stepwise_adjustment import CovariateAdjustmentStep
from fairaudit.report.parts.context import adjustment_step_name, concern_message
from fairaudit.report.text.notes import note_message
from fairaudit.spec.declaration import Options


def with_notes_as_text(result: Any) -> Any:
    """Return a copy of a result for the public interface, in which every coded note and concern has become an English
    sentence.

    A field that a dataclass keeps out of its repr is internal, and is left unchanged.
    """
    match result:
        case Note():
            return str(note_message(result))
        case Concern():
            return replace(result, message=str(concern_message(result)), answers=with_notes_as_text(result.answers))
        case CovariateAdjustmentStep():
            return replace(result, name=str(adjustment_step_name(result)))
        case dict():
            return {with_notes_as_text(key): with_notes_as_text(part) for key, part in result.items()}
        case list() | tuple():
            return type(result)(map(with_notes_as_text, result))
    if not is_dataclass(result) or isinstance(result, type | Options):
        return result
    return replace(
        result, **{one.name: with_notes_as_text(getattr(result, one.name)) for one in fields(result) if one.repr}
    )

"""Infer the order of a process's stages from their names."""

import re
from collections.abc import Sequence

from fairaudit.tables import hints
from fairaudit.tables.text import split_heading_into_words

_LONGEST = 200  # characters that are looked at: the patterns are slow on an essay
Stages = dict[str, tuple[str, ...]]


def _normalised_label(label: str) -> str:
    return " ".join(split_heading_into_words(label[:_LONGEST]))


def _furthest_stage_rank(text: str) -> int | None:
    return max((rank for rank, pattern in enumerate(hints.STAGES) if pattern.search(text)), default=None)


def position_in_typical_hiring_process(label: str) -> int | None:
    """Return how far along a typical hiring process the stage in a label is.

    “Interviewed, not hired” ranks as the interview.
    """
    return _furthest_stage_rank(hints.NOT_REACHED.sub("", _normalised_label(label)))


def is_intermediate_stage(label: str) -> bool:
    """Return whether a label names a stage after the application and before the offer."""
    return 0 < (position_in_typical_hiring_process(label) or 0) < hints.OFFER


def label_says_application_ended(label: str) -> bool:
    """Return whether a label says that the process ended, or that a stage was not reached."""
    return bool(hints.ENDED.search(_normalised_label(label)) or hints.NOT_REACHED.search(_normalised_label(label)))


def stage_number(label: str) -> int:
    """Return the number or ordinal in a stage's label, such as 2 for “second interview”. A label without one gets 5, so
    that it sorts after numbered rounds.
    """
    digits = re.search(r"[0-9]+", label)
    return (
        int(digits[0])
        if digits
        else next((hints.ORDINALS[w] for w in split_heading_into_words(label) if w in hints.ORDINALS), 5)
    )


def _stage_name(label: str) -> str:
    """Return the name of the stage in a label: “Interview” for “Rejected after interview”."""
    words = hints.ENDED.sub("", hints.NOT_REACHED.sub("", _normalised_label(label))).split()
    return (
        " ".join(word for word in words if word not in hints.LINKS).capitalize()
        if label_says_application_ended(label)
        else label
    )


def _stage_before(label: str, stages: Stages) -> str | None:
    """Return the stage at which people with a label such as “Not shortlisted” stopped, or None if that is unclear.

    “Not hired” and “rejected without interview” may be at any stage.
    """
    found = hints.NOT_REACHED.search(_normalised_label(label))
    if found is None or (missed := _furthest_stage_rank(found[0])) is None:
        return None
    earlier = [name for name, values in stages.items() if (position_in_typical_hiring_process(values[0]) or 0) < missed]
    is_plain = not found["loosely"] and missed < hints.OFFER
    return label if not earlier else earlier[-1] if is_plain or len(earlier) == 1 else None


def stages_from_labels(labels: Sequence[str]) -> Stages | None:
    """Return the stages in order with their labels, or None unless every label belongs to exactly one stage.

    For example, “Rejected at interview” belongs to “Interview”.
    """
    places = {
        label: (place, stage_number(label))
        for label in labels
        if (place := position_in_typical_hiring_process(label)) is not None
    }
    if not any(place < hints.OFFER for place, _ in places.values()) or len({p for p, _ in places.values()}) < 2:
        return None
    stages: Stages = {}
    for label in sorted(places, key=lambda one: (places[one], label_says_application_ended(one))):
        last = next(reversed(stages), None)
        joins = last is not None and places[stages[last][0]] == places[label] and label_says_application_ended(label)
        name = last if last is not None and joins else _stage_name(label)
        stages[name] = (*stages.get(name, ()), label)
    for label in (label for label in labels if label not in places):
        if (before := _stage_before(label, stages)) is None:
            return None
        stages = stages | {before: (*stages[before], label)} if before in stages else {label: (label,)} | stages
    return {name: () if values == (name,) else values for name, values in stages.items()}

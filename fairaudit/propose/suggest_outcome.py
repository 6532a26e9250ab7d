"""First guesses at the outcome: its column, its kind of decision, and which way it is better."""

from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.suggest_stages import last_stage_among_date_columns, suggest_stage_column
from fairaudit.spec.question import BetterDirection, DecisionKind
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.context_screening import holds_pay
from fairaudit.study.tick_boxes import ticked_rows
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

MOST_LISTED_NUMBERS = 6  # a column with more is cut, not picked from
_LOSING_A_JOB = ("laid_off", "dismissed", "terminated", "fired")  # keys of the word lists
_KIND_OF_OUTCOME = {  # by the keys of the word lists
    **dict.fromkeys(("hired", "shortlisted", "called_back"), DecisionKind.HIRING),
    "promoted": DecisionKind.PROMOTION,
    "admitted": DecisionKind.ADMISSION,
    "laid_off": DecisionKind.LAYOFF,
}


def suggest_outcome(columns: Columns) -> tuple[str, Note] | None:
    """Return the likely outcome column with the reason, or None if no heading or value suggests a decision or pay."""
    for name in columns.find_by_heading_words(hints.OUTCOMES):
        if 2 <= columns[name].distinct_count <= MOST_LISTED_NUMBERS or columns[name].is_tick_box:
            return name, NoteTemplate.NAMED_LIKE_OUTCOME()
    for name in columns.searched:
        if hints.adverse_action_stated_in_heading(name) and columns[name].distinct_count == 2:
            return name, NoteTemplate.NAMED_LIKE_OUTCOME()
    for name in columns.names[:-51:-1]:
        if 2 <= columns[name].distinct_count <= MOST_LISTED_NUMBERS and (
            good := [w for w in columns[name].text_values if normalise_text(w) in hints.DECISIONS]
        ):
            return name, NoteTemplate.HOLDS_DECISIONS(values=good)
    if staged := last_stage_among_date_columns(columns) or next(iter(suggest_stage_column(columns, None) or ()), None):
        return str(staged), NoteTemplate.HOLDS_STAGES()
    paid = [
        name
        for name in columns.searched
        if holds_pay(columns[name]) and columns[name].distinct_count > MOST_LISTED_NUMBERS
    ]
    return (min(paid, key=hints.heading_suggests_variable_pay), NoteTemplate.NAMED_LIKE_OUTCOME()) if paid else None


def suggest_better_direction(column: Column) -> BetterDirection | None:
    """Return whether a higher or a lower amount is better, or None where a guess could be backwards, as for a score."""
    return (
        BetterDirection.LOWER
        if hints.heading_suggests_cost(column.name)
        else BetterDirection.HIGHER
        if hints.heading_suggests_pay(column.name)
        else None
    )


def _decision_kind_from_outcome(column: Column) -> DecisionKind | None:
    """Return the kind of decision that the outcome column's own heading or values suggest."""
    if hints.adverse_action_stated_in_heading(
        column.name
    ) in _LOSING_A_JOB and hints.heading_states_what_selection_is_for(column.name):
        return DecisionKind.LAYOFF  # people are selected for it
    texts = [column.name, *(column.text_values if column.distinct_count <= MOST_LISTED_NUMBERS else ())]
    harms = map(hints.adverse_action_mentioned_in_heading, texts)
    favours = (hints.FAVOURS[phrase] for text in texts for phrase in hints.known_phrases_in_text(text, hints.FAVOURS))
    return next((_KIND_OF_OUTCOME[key] for key in (*harms, *favours) if key in _KIND_OF_OUTCOME), None)


def suggest_decision_kind(columns: Columns, outcome: str) -> DecisionKind:
    """Return the kind of decision that the outcome column suggests, or else the kind that most other headings do."""
    column = columns[outcome]
    if holds_pay(column):
        return DecisionKind.PAY
    if len(column.numbers) > MOST_LISTED_NUMBERS and column.kind != ColumnKind.DATE:
        return DecisionKind.OTHER
    if kind := _decision_kind_from_outcome(column):
        return kind
    votes = {
        DecisionKind(kind): sum(
            bool(hints.known_phrases_in_text(name, known)) for name in columns.searched if name != outcome
        )
        for kind, known in hints.KINDS_OF_DECISION.items()
    }
    said = {hints.FAVOURS[word] for word in hints.known_phrases_in_text(outcome, hints.FAVOURS)} - {"selected"}
    harm = hints.adverse_action_stated_in_heading(outcome)
    if (
        not (
            harm in _LOSING_A_JOB
            or hints.heading_is_generic_word_for_decision(outcome)
            or normalise_text(outcome) == "selected"
        )
        or said
    ):
        del votes[DecisionKind.LAYOFF]  # its verb would be put on another outcome
    leaders = [kind for kind, count in votes.items() if count == max(votes.values())]
    return leaders[0] if len(leaders) == 1 else DecisionKind.OTHER


def _values_meaning_not_laid_off(column: Column, is_certain: bool) -> list[str]:
    """Return the outcome values of the people who were not laid off, or none if it is unclear that this is a layoff."""
    labels = [label for label in column.commonest_values(20) if not hints.label_means_undecided(label)]
    if ticked_rows(column) is not None:
        are_kept = normalise_text(column.name) in hints.KEPT
        are_chosen = hints.adverse_action_stated_in_heading(column.name) or (
            is_certain and normalise_text(column.name) == "selected"
        )
        answers = hints.YES if are_kept else hints.NO if are_chosen else ()
        return [label for label in labels if normalise_text(label) in answers]
    others = [label for label in labels if hints.adverse_action_stated_in_heading(label) not in _LOSING_A_JOB]
    if len(labels) == 2 and len(others) == 1:
        return others
    return [label for label in labels if normalise_text(label) in hints.KEPT] if is_certain else []


def suggest_favourable_values(column: Column, kind: DecisionKind | None = None, is_chosen: bool = False) -> list[str]:
    """Return the outcome values that seem favourable, or none where a guess could well be backwards.

    `is_chosen` says that the user chose the `kind` of decision.
    """
    if kind == DecisionKind.LAYOFF:
        return _values_meaning_not_laid_off(column, is_chosen or _decision_kind_from_outcome(column) == kind)
    if hints.adverse_action_stated_in_heading(column.name) and ticked_rows(column) is not None:
        return [label for label in column.commonest_values(2) if normalise_text(label) in hints.NO]
    if hints.heading_may_mean_harm(column.name):  # a dismissal that is “approved” is no favour
        return []
    yes_is_good = hints.heading_suggests_favourable_outcome(column.name) and (
        not column.is_ordered or 0 in column.numbers
    )
    good = hints.GOOD | hints.YES if yes_is_good else hints.GOOD
    return [label for label in column.commonest_values(20) if normalise_text(label) in good]


def suggest_undecided_values(column: Column) -> list[str]:
    """Return the outcome values that seem to mean that no decision was made, such as “withdrawn” or “pending”."""
    labels = column.commonest_values(20)
    still_open = hints.STILL_OPEN if any(normalise_text(label) in hints.GOOD for label in labels) else ()
    return [label for label in labels if hints.label_means_undecided(label) or normalise_text(label) in still_open]

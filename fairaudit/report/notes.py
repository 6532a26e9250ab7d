"""Match each of the auditor's notes to the finding, comparison or flagged group that it is about."""

from dataclasses import dataclass

from fairaudit.core.messages import ColumnHeading, Words, column_value_as_message_part, say
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.groups.results import Group
from fairaudit.report.text.numbers import FigureFormatter, HasPeopleDescribed
from fairaudit.spec.auditor_notes import Notes, stage_unit_period_key
from fairaudit.study.labels import label_for_conditions


@dataclass(frozen=True)
class MatchedNote:
    """An auditor's note, matched to a comparison or a group that the audit still has."""

    stage_unit_period_key: str
    label: str
    text: str
    subject_phrase: Words  # whom it is on, and where


def notes_key_of(comparison: Comparison) -> str:
    """Return the key under which the notes on a comparison and on its groups are stored."""
    return stage_unit_period_key(comparison.stage, comparison.unit, comparison.period)


def group_label(comparison: Comparison, group: Group) -> str:
    """Return the label of a flagged group within a comparison.

    It equals a finding's label if the people are the same.
    """
    return label_for_conditions(dict(list(group.conditions.items())[:1]) | comparison.conditions | group.conditions)


def _note_key_and_subject(
    comparison: Comparison, label: str, people: HasPeopleDescribed
) -> tuple[tuple[str, str], Words]:
    """Return the key under which a note on a subgroup is stored, and the phrase that names that subgroup."""
    name = column_value_as_message_part(label)
    for place in (comparison.stage and ColumnHeading(comparison.stage), comparison.unit, comparison.period):
        name = say("{who}, in {period}", who=name, period=place) if place else name
    return (notes_key_of(comparison), label), FigureFormatter.of(people).withholdable_statement(name)


def _group_subjects_by_note_key(analysis: Analysis) -> dict[tuple[str, str], Words]:
    result, groups = analysis.focused_result(), (group for found in analysis.group_searches() for group in found)
    return dict(_note_key_and_subject(result, group_label(result, group), group) for group in groups)


def notes_matched_to_results(analysis: Analysis, notes: Notes) -> list[MatchedNote]:
    """Return the auditor's notes on those comparisons and groups that the audit still has."""
    written = {(place, label): text for place, one in notes.comments.items() for label, text in one.groups.items()}
    if not written:
        return []
    findings = analysis.findings()
    results = [*findings, *findings.tested_results]
    known = _group_subjects_by_note_key(analysis) | dict(
        _note_key_and_subject(one, one.label(), one.gap) for one in reversed(results)
    )
    for result in results:
        unplaced = (label for place, label in written.keys() - known.keys() if place == notes_key_of(result))
        if any(label.startswith(result.label()) for label in unplaced):
            known = _group_subjects_by_note_key(analysis.focused_on(result)) | known
    return [MatchedNote(*key, text, known[key]) for key, text in written.items() if key in known]

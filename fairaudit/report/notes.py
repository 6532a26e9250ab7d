"""Match each of the auditor's notes to the finding, comparison or flagged group that it is about."""

from dataclasses import dataclass

from fairaudit.core.messages import ColumnHeading, TranslatableText, column_value_as_message_part, say
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.groups.results import Group
from fairaudit.report.text.numbers import KnowsWhomItDescribes, NumberFormatter
from fairaudit.spec.auditor_notes import Notes, storage_key_for_stage_unit_and_period
from fairaudit.study.labels import label_for_conditions


@dataclass(frozen=True)
class AuditorNoteOnResult:
    """An auditor's note, matched to a comparison or a group that the audit still has."""

    stage_unit_period_key: str
    label: str
    text: str
    subject_phrase: TranslatableText  # whom it is on, and where


def storage_key_for_notes(comparison: Comparison) -> str:
    """Return the key under which the notes on a comparison and on its groups are stored."""
    return storage_key_for_stage_unit_and_period(comparison.stage, comparison.unit, comparison.period)


def group_label(comparison: Comparison, group: Group) -> str:
    """Return the label of a flagged group within a comparison.

    It equals a finding's label if the people are the same.
    """
    return label_for_conditions(dict(list(group.conditions.items())[:1]) | comparison.conditions | group.conditions)


def _storage_key_and_subgroup_name(
    comparison: Comparison, label: str, people: KnowsWhomItDescribes
) -> tuple[tuple[str, str], TranslatableText]:
    """Return the key under which a note on a subgroup is stored, and the phrase that names that subgroup."""
    name = column_value_as_message_part(label)
    for place in (comparison.stage and ColumnHeading(comparison.stage), comparison.unit, comparison.period):
        name = say("{who}, in {period}", who=name, period=place) if place else name
    return (storage_key_for_notes(comparison), label), NumberFormatter.for_people_in(people).mark_as_privacy_sensitive(
        name
    )


def _subgroup_names_by_storage_key(analysis: Analysis) -> dict[tuple[str, str], TranslatableText]:
    result = analysis.selected_comparison_result()
    groups = (group for found in analysis.group_searches() for group in found)
    return dict(_storage_key_and_subgroup_name(result, group_label(result, group), group) for group in groups)


def notes_matched_to_results(analysis: Analysis, notes: Notes) -> list[AuditorNoteOnResult]:
    """Return the auditor's notes on those comparisons and groups that the audit still has."""
    written = {(place, label): text for place, one in notes.comments.items() for label, text in one.groups.items()}
    if not written:
        return []
    findings = analysis.findings()
    results = [*findings, *findings.tested_results]
    known = _subgroup_names_by_storage_key(analysis) | dict(
        _storage_key_and_subgroup_name(one, one.label(), one.gap) for one in reversed(results)
    )
    for result in results:
        unplaced = (label for place, label in written.keys() - known.keys() if place == storage_key_for_notes(result))
        if any(label.startswith(result.label()) for label in unplaced):
            known = _subgroup_names_by_storage_key(analysis.with_selected_comparison(result)) | known
    return [AuditorNoteOnResult(*key, text, known[key]) for key, text in written.items() if key in known]

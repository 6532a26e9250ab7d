"""Where each of the auditor's notes belongs: with a finding, a square or a group of one comparison."""

from collections.abc import Iterator
from dataclasses import dataclass

from fairaudit.core.cell import About
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.groups.results import Group, describe
from fairaudit.spec.auditor_notes import Notes, place_key


@dataclass(frozen=True)
class Placed:
    """A note whose people the audit has."""

    place: str
    label: str
    text: str
    about: About

    @property
    def title(self) -> str:
        """Whom it is on, and where."""
        return ", in ".join(filter(None, [self.label, *self.place.split("\t")]))


def place_of(comparison: Comparison) -> str:
    """The key under which the notes on a comparison and on its groups are kept."""
    return place_key(comparison.stage, comparison.unit, comparison.period)


def group_label(comparison: Comparison, group: Group) -> str:
    """That of a group within a comparison. It is a finding's own label, if they are the same people."""
    return describe(dict(list(group.conditions.items())[:1]) | comparison.conditions | group.conditions)


def _groups_of(analysis: Analysis) -> Iterator[tuple[str, str, About]]:
    for group in (group for found in analysis.searches() for group in found):
        yield place_of(analysis.result()), group_label(analysis.result(), group), group.about


def placed_notes(analysis: Analysis, notes: Notes) -> list[Placed]:
    """The notes on results and on groups that the audit still has."""
    written = {(place, label): text for place, one in notes.comments.items() for label, text in one.groups.items()}
    if not written:
        return []
    findings = analysis.findings()
    results = [*findings, *findings.tested]
    known = {(place_of(one), one.label()): one.gap.about for one in reversed(results)}
    known = {(place, label): about for place, label, about in _groups_of(analysis)} | known
    for result in results:
        unplaced = (label for place, label in written.keys() - known.keys() if place == place_of(result))
        if any(label.startswith(result.label()) for label in unplaced):
            known = {(place, label): about for place, label, about in _groups_of(analysis.opened(result))} | known
    return [Placed(*key, text, known[key]) for key, text in written.items() if key in known]

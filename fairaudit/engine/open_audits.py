"""A user's open audits, with everything that cannot be recomputed: their tables, chosen options and notes."""

from copy import deepcopy
from dataclasses import dataclass, field, replace

from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_AUDITS
from fairaudit.core.messages import TranslatableText, say
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.propose.choices import UserChoices
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import ReportOptions
from fairaudit.spec.question import Question
from fairaudit.tables.combine import InputFiles
from fairaudit.tables.dataset import Dataset


@dataclass(eq=False)
class OpenAudit:
    """One audit that a user has open: its files, the options that they chose, and their notes."""

    name: str = ""
    table_source: InputFiles | Dataset | None = None  # a table that FairAudit made has no file
    choices: UserChoices = field(default_factory=UserChoices)
    notes: Notes = field(default_factory=Notes)
    what_to_look_for_in_sample: TranslatableText | None = None  # what to look for, in a sample
    confirmed_question: Question | None = None  # results are shown only while the choices ask this
    focused_comparison: Comparison | None = None  # the one that is being looked at, in place of the whole audit
    _untouched_state: object = field(default=None, init=False)

    @property
    def files(self) -> InputFiles | None:
        return self.table_source if isinstance(self.table_source, InputFiles) else None

    @property
    def size_in_bytes(self) -> int:
        """The size of the audit's tables, in bytes."""
        if isinstance(self.table_source, Dataset):
            return int(self.table_source.table.memory_usage(deep=True).sum())
        return sum(file.size for file in self.table_source.uploads) if self.table_source else 0

    def _choices_and_notes(self) -> object:
        chosen = {
            name: part
            for name, part in self.choices.choices_by_option.items()
            if name not in ReportOptions.declared_options()
        }
        return (
            self.files,
            deepcopy(replace(self.choices, choices_by_option=chosen)),
            self.notes.without_empty_comments(),
            self.confirmed_question,
        )

    def mark_as_unedited(self) -> None:
        """Record that the user has changed nothing yet, so that this audit may be discarded without losing work."""
        self._untouched_state = self._choices_and_notes()

    @property
    def has_unsaved_work(self) -> bool:
        """Whether discarding this audit would lose any of the user's choices or notes."""
        return self.table_source is not None and self._choices_and_notes() != self._untouched_state

    def copy_report_options_from(self, other: "OpenAudit") -> "OpenAudit":
        """Copy the auditor's name and report options from another audit, and return this one.

        The option `for_counsel` is not copied, because it belongs to one table.
        """
        lasting = {
            name: chosen
            for name, chosen in ReportOptions.select_options_of_this_class(other.choices.choices_by_option).items()
            if name != "for_counsel"
        }
        self.choices.choices_by_option = deepcopy(lasting) | self.choices.choices_by_option
        return self


@dataclass(eq=False)
class OpenAudits:
    """The audits that one user has open. One with choices or notes in it is removed only at the user's request."""

    audits: list[OpenAudit] = field(default_factory=lambda: [OpenAudit()])  # the one that is open comes last

    @property
    def current(self) -> OpenAudit:
        """The audit that is open. It has no table until one is opened."""
        return self.audits[-1]

    @property
    def previous(self) -> OpenAudit | None:
        """The audit that was open before the current one, if any."""
        return self.audits[-2] if len(self.audits) > 1 else None

    @property
    def only_previous_audit_has_edits(self) -> bool:
        """Whether the previous audit has work and the current one has none, as after an upload of the wrong file."""
        return self.previous is not None and self.previous.has_unsaved_work and not self.current.has_unsaved_work

    def open(self, open_audit: OpenAudit) -> None:
        """Make a new or an existing audit the current one.

        Of the audits that the user has not edited, only the latest is kept, so that they can go back to it.
        """
        way_back = None if self.only_previous_audit_has_edits or self.current.table_source is None else self.current
        others = [one for one in self.audits if one is not open_audit and (one.has_unsaved_work or one is way_back)]
        self.check_open_audit_limit(open_audit not in self.audits)
        self.audits = [*others, open_audit]

    def check_open_audit_limit(self, more: int) -> None:
        """Raise an `InputError` if `more` new audits would exceed the limit on open audits."""
        if more and sum(case.has_unsaved_work for case in self.audits) + more > MAX_AUDITS:
            raise InputError(
                say("At most {most} audits can be open. Save those that you have, and forget some.", most=MAX_AUDITS)
            )

    def remove_audit(self, open_audit: OpenAudit) -> None:
        """Remove an audit at the user's request.

        An unedited earlier audit that was kept only so that the user could go back to it is removed too.
        """
        self.audits = [one for one in self.audits if one is not open_audit and one.has_unsaved_work] or [OpenAudit()]

"""Findings as a notebook or a script gets them: each can be printed, displayed, and opened as an audit of its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fairaudit.core.messages import say, say_singular_or_plural
from fairaudit.methods.findings.results import ComparisonResult, Findings
from fairaudit.report.answer import TextBlock, as_notebook_html, as_plain_text
from fairaudit.report.blocks import CalloutTone, Text
from fairaudit.report.text.findings import established_gap_callout, result_sentence
from fairaudit.report.text.names import DisplayNames

if TYPE_CHECKING:
    from fairaudit.api.audit import Audit

_MOST_IN_A_REPR = 5


@dataclass(frozen=True, repr=False)
class Finding(ComparisonResult):
    """An established gap: some people fared worse than comparable others, by more than chance can explain.

    Attributes
    ----------
    trait, category, reference
        The sensitive column, its category that fared worse, and the category that it is compared with.
    unit, conditions, stage, period
        Where the gap is, if that is narrower than the whole table.
    gap
        Its size (`estimate`), interval (`low`, `high`) and raw rates. The interval allows for the search.
    p_value
        The p-value, corrected for all the comparisons of the audit.
    """

    _display_names: DisplayNames = field(kw_only=True, compare=False, repr=False)
    _open_as_audit: Callable[[], "Audit"] = field(kw_only=True, compare=False, repr=False)

    def audit(self) -> "Audit":
        """Return the audit of this one comparison, with its own overview, groups, scores and repair.

        Examples
        --------
        >>> finding = Audit(read_table("sample_data/employer.csv"), "Hired", "Yes").findings()[0]
        >>> finding.audit().overview().gap.size == finding.gap.size
        True
        """
        return self._open_as_audit()

    def _summary_box(self) -> TextBlock:
        return established_gap_callout(self._display_names, self, CalloutTone.FINDING)

    def __repr__(self) -> str:
        return f"<Finding: {result_sentence(self._display_names, self)}>"

    def __str__(self) -> str:
        return as_plain_text([self._summary_box()])

    def _repr_html_(self) -> str:
        return as_notebook_html([self._summary_box()])


@dataclass(frozen=True, eq=False, repr=False)
class FindingList(Findings):
    """The findings of an audit, as a sequence that starts with the largest harm.

    Attributes
    ----------
    cells
        A DataFrame of every comparison that was tested, with its gap and verdict.
    remarks
        The established gaps against younger people, where the law in use does not protect them.
    """

    findings: tuple[Finding, ...]

    def _display_blocks(self) -> list[TextBlock]:
        nothing = Text(say("There is no finding. Print the audit itself to see whether a gap is ruled out."))
        return [finding._summary_box() for finding in self.findings] or [nothing]

    def __repr__(self) -> str:
        count = say_singular_or_plural("{count} finding", "{count} findings", len(self))
        lines = [f"\n  {result_sentence(one._display_names, one)}" for one in self.findings[:_MOST_IN_A_REPR]]
        return f"<{count}{''.join(lines)}{' …' if len(self) > _MOST_IN_A_REPR else ''}>"

    def __str__(self) -> str:
        return as_plain_text(self._display_blocks())

    def _repr_html_(self) -> str:
        return as_notebook_html(self._display_blocks())

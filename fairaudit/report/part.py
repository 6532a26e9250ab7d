"""The interface through which a result reaches the pages, the report, the workbooks and `summary.json`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import Block, with_user_labels
from fairaudit.spec.output_options import Section

Result = TypeVar("Result")


@dataclass(frozen=True)
class ReportPart(Generic[Result]):
    """One part of the report: how to compute a result, show it as blocks, and write it to `summary.json`.

    `report/contents.py` lists all the parts.
    """

    section: Section
    compute_result: Callable[[Analysis], Result | None]  # None where the table lacks what it needs
    make_blocks: Callable[[Analysis, Result], Sequence[Block]]
    make_summary_json_entries: Callable[[Any], Mapping[str, Any]] = lambda _result: {}  # its entries in `summary.json`
    ignores_user_labels: bool = False  # of the table as it is, so that the user's names are not put in

    def result(self, analysis: Analysis) -> Result | None:
        """Return this part's result, which is computed once for each analysis."""
        return analysis.memo.get(self.compute_result, (), lambda: self.compute_result(analysis))

    def unredacted_blocks(self, analysis: Analysis) -> list[Block]:
        """Return this part's blocks with nothing withheld. They are made once for each analysis."""
        return list(analysis.memo.get(self, (), lambda: self._blocks(analysis)))

    def _blocks(self, analysis: Analysis) -> list[Block]:
        result = self.result(analysis)
        blocks = [] if result is None else list(self.make_blocks(analysis, result))
        return blocks if self.ignores_user_labels else with_user_labels(analysis.study, blocks)

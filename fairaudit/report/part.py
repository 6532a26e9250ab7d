"""What a result must say of itself, to be in the pages, the report, the workbooks and `summary.json`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import Block
from fairaudit.report.relabel import Relabeller
from fairaudit.report.text.names import Names
from fairaudit.spec.handover import Section

Result = TypeVar("Result")


@dataclass(frozen=True)
class Part(Generic[Result]):
    """One result. `report/contents.py` lists them all."""

    section: Section
    compute: Callable[[Analysis], Result | None]  # None where the table lacks what it needs
    blocks: Callable[[Analysis, Result], Sequence[Block]]
    summary: Callable[[Any], Mapping[str, Any]] = lambda _result: {}  # its entries in `summary.json`

    def result(self, analysis: Analysis) -> Result | None:
        """Worked out once for each analysis."""
        return analysis.memo.get(self.compute, (), lambda: self.compute(analysis))

    def shown(self, analysis: Analysis) -> list[Block]:
        """Its blocks, with nothing withheld. They too are made once."""
        return list(analysis.memo.get(self, (), lambda: self._relabelled(analysis)))

    def _relabelled(self, analysis: Analysis) -> list[Block]:
        result = self.result(analysis)
        return [] if result is None else Relabeller(Names(analysis.study)).blocks(self.blocks(analysis, result))

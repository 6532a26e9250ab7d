"""A finished audit: all that the report, the command and `summary.json` tell."""

from dataclasses import dataclass, field

from fairaudit.methods.gap.scrutiny import Scrutiny
from fairaudit.methods.gap.stand_ins import Sensitivity
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview
from fairaudit.methods.people.scores import People
from fairaudit.methods.process.further import Further
from fairaudit.methods.repair.accuracy import TradeOffPoint
from fairaudit.methods.repair.result import Repaired
from fairaudit.methods.repair.review import Review
from fairaudit.spec.settings import Settings
from fairaudit.study.prepare import Study


@dataclass(frozen=True, eq=False)
class RepairResult:
    repaired: Repaired
    review: Review
    trade_off: tuple[TradeOffPoint, ...]  # only of a relabelling


@dataclass(frozen=True, eq=False)
class AuditResult:
    """It follows from the table and the options alone. A page shows one part, which `Analysis` also gives singly."""

    study: Study
    settings: Settings
    overview: Overview
    scrutiny: Scrutiny
    sensitivity: Sensitivity | None
    searches: tuple[FlaggedGroups, ...]  # like for like first
    people: People
    repair: RepairResult | None  # None if no plan was given

    further: Further = field(default_factory=Further)

    @property
    def groups(self) -> FlaggedGroups:
        return self.searches[0]

"""Where the verdict on a whole file is decided. `report/text/findings.py` puts it into words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from fairaudit.core.concern import Concern
from fairaudit.engine.conclusion import Standing
from fairaudit.methods.findings.results import Finding, Findings, Tested
from fairaudit.methods.gap.estimate import Verdict
from fairaudit.methods.gap.selected import critical_value
from fairaudit.methods.raw.four_fifths import deciding
from fairaudit.methods.raw.rates import Rate
from fairaudit.study.prepare import Study


@dataclass(frozen=True)
class Conditional:
    """A gap that is established only without some variables that are in doubt."""

    cell: Tested  # told from the side that fared worse, with the gap without them
    in_doubt: tuple[str, ...]


@dataclass(frozen=True)
class OverallConclusion:
    """What the audit of every trait found, as data."""

    standing: Standing
    findings: tuple[Finding, ...]  # ranked
    conditional: tuple[Conditional, ...]
    questions: tuple[Concern, ...]  # still open
    cleared: tuple[str, ...]  # the traits without a finding, in which a material gap is ruled out
    unshown: tuple[str, ...]  # the other traits without one
    rates: tuple[Rate, ...] = field(compare=False, repr=False)  # of each trait, before any context
    search: Findings = field(compare=False, repr=False)

    @property
    def fails_four_fifths(self) -> bool:
        """Beyond chance."""
        return any(rate.corrected_p_value < 0.05 for rate in deciding(self.rates))

    @property
    def accounted_for(self) -> dict[int, Tested]:
        """The established cells of the whole table that are no finding, by the place of the narrower one that is."""
        found = {}
        for cell in (cell for cell in self.search.whole if cell.is_established and not cell.pair.is_further_cut):
            own = [one for one in self.findings if (one.trait, one.category) == (cell.trait, cell.category)]
            if own and all(one.unit or one.conditions or one.stage != cell.stage for one in own):
                found[self.findings.index(own[0])] = cell
        return found

    @property
    def behind(self) -> list[Tested]:
        """Of an amount: the comparisons whose plain averages are furthest apart, each told from its worse side."""
        cells = (cell for cell in self.search.whole if not (cell.pair.is_further_cut or cell.gap.scant))
        sided = (cell.turned() if cell.gap.measure.sign * cell.gap.raw > 0 else cell for cell in cells)
        amounts = (cell for cell in sided if cell.gap.measure.pooled and not cell.gap.measure.is_rate)
        return sorted(amounts, key=lambda cell: -abs(cell.gap.raw))

    @property
    def is_provisional(self) -> bool:
        """Whether a doubt about the data is open."""
        return any(question.is_about_data for question in self.questions)


def _conditional(findings: Findings, in_doubt: Mapping[Study, tuple[str, ...]]) -> Iterator[Conditional]:
    for cell in findings.whole:
        if (doubted := in_doubt.get(cell.pair.study)) and not cell.pair.is_further_cut:
            without = replace(cell, gap=(gap := cell.pair.gap(without=doubted)))
            if not (gap.obstacle or gap.scant) and critical_value(gap.p_value) > findings.critical:
                worse = without.turned() if gap.measure.sign * gap.estimate > 0 else without
                told = (one for one in findings if one.unit is None and not one.conditions)
                if all((one.trait, one.category) != (worse.trait, worse.category) for one in told):
                    yield Conditional(worse, doubted)


def conclude_overall(
    findings: Findings, questions: Sequence[Concern], in_doubt: Mapping[Study, tuple[str, ...]], rates: Sequence[Rate]
) -> OverallConclusion:
    """A clean bill needs every trait cleared, no raw gap beyond chance, and no open question."""
    conditional, cells = (
        tuple(_conditional(findings, in_doubt)),
        [cell for cell in findings.whole if not cell.pair.is_further_cut],
    )
    named = {one.trait for one in (*findings, *(one.cell for one in conditional))}
    named |= {name for one in findings for name in one.conditions}
    others = [trait for trait in dict.fromkeys(cell.trait for cell in cells) if trait not in named]
    unshown = [trait for trait in others if any(c.gap.verdict != Verdict.NO_GAP for c in cells if c.trait == trait)]
    if any(question.is_about_data for question in questions):
        standing = Standing.CAUTION
    elif findings:
        standing = Standing.FINDING
    elif conditional or unshown:
        standing = Standing.CAUTION
    else:
        uneven = any(abs(cell.gap.raw) > findings.critical * cell.gap.error for cell in cells)
        standing = Standing.NOTE if questions or uneven or deciding(rates) or any(in_doubt.values()) else Standing.CLEAR
    cleared = tuple(trait for trait in others if trait not in unshown)
    return OverallConclusion(
        standing, tuple(findings), conditional, tuple(questions), cleared, tuple(unshown), tuple(rates), findings
    )

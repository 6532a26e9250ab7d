"""The statutory tables of pay, and what they leave to the employer."""

import datetime
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from fairaudit.core.cell import NOBODY, About, head_count
from fairaudit.core.folding import fold
from fairaudit.methods.statutory.pay_laws import Gaps, PayFigures
from fairaudit.propose.doubts import suspicions
from fairaudit.report.blocks import Block, Document, Heading, Table, Text, footnote
from fairaudit.report.parts.context import concern_message
from fairaudit.report.text.numbers import percent
from fairaudit.report.text.words import amount_means, names
from fairaudit.spec.handover import Law, Statutory
from fairaudit.study.prepare import prepare

LAW_TITLES = {
    Law.GB: "Gender pay gap figures for Great Britain",
    Law.EU: "Gender pay gap figures under the EU directive",
}
_SOURCES = {
    Law.GB: "The Equality Act 2010 (Gender Pay Gap Information) Regulations 2017, regulations 8 to 13",
    Law.EU: "Directive (EU) 2023/970, articles 9 and 10",
}
_LEFT_TO_THE_EMPLOYER = {
    Law.GB: (
        "Who is a relevant employee on the snapshot date. Everyone in these rows is taken to be one.",
        "Who is a full-pay relevant employee. Everyone with pay above 0 is taken to be one, so leave the pay blank for "
        "those who were on leave at a reduced rate.",
        "The hourly rate of pay under regulations 6 and 7: ordinary pay without overtime, and any bonus of the pay "
        "period, over the working hours.",
        "Which payments of the twelve months up to the snapshot date are bonus pay.",
        "The signed statement of accuracy, and the publication.",
    ),
    Law.EU: (
        "Who is a worker, and the pay of the calendar year, with benefits in kind.",
        "The categories of workers who do the same work or work of equal value.",
        "Whether a marked gap is justified by objective, gender-neutral criteria. One that is not, and is not remedied "
        "within six months, calls for a joint pay assessment.",
        "Consulting the workers' representatives, and whatever the member state's own law adds or defines otherwise.",
    ),
}
_IN_PERCENT = partial(percent, decimals=1)
_BANDS = ("Lower", "Lower middle", "Upper middle", "Upper")


def _is_hourly(figures: PayFigures) -> bool:
    question = figures.population.question
    return bool(question.hours_columns) or "hour" in fold(question.outcome)


def _gaps_table(figures: PayFigures) -> Table:
    gaps = figures.gaps
    if figures.law == Law.GB:
        pay = "Hourly pay" if _is_hourly(figures) else "Pay, which the law wants per hour"
        lines = {pay: gaps.pay, "Bonus pay": gaps.variable}
    else:
        lines = {"All pay": gaps.pay, "Basic pay": gaps.basic, "Complementary or variable pay": gaps.variable}
    columns, rows = ["Pay", "Mean gap", "Median gap"], [(name, gap.mean, gap.median) for name, gap in lines.items()]
    counts = [head_count(gap.women, gap.men) for gap in lines.values()]
    also = {("Mean gap",): [gap.about for gap in lines.values()]}
    return Table.of("Gaps", columns, rows, formats=dict.fromkeys(columns[1:], _IN_PERCENT), lines=counts, also=also)


def _shares(name: str, heading: str, rows: list[tuple[str, float, float]], about: About) -> Table:
    return Table.of(name, [heading, "Women", "Men"], rows, formats={"Women": percent, "Men": percent}, about=about)


def _mark(gaps: Gaps) -> str:
    if np.isnan(gaps.pay.mean):
        return "one sex only"
    return "yes" if gaps.is_marked else "no"


def _category_blocks(figures: PayFigures) -> list[Block]:
    if not figures.categories:
        return [Text("No categories of workers were named.", NOBODY)]
    columns, found = ["Category", "Women", "Men", "All pay", "Basic", "Variable", "5% or more"], figures.categories
    rows = [(n, g.pay.women, g.pay.men, g.pay.mean, g.basic.mean, g.variable.mean, _mark(g)) for n, g in found.items()]
    lines = [head_count(gaps.pay.women, gaps.pay.men) for gaps in found.values()]
    parts = {"pay": ("All pay", "5% or more"), "basic": ("Basic",), "variable": ("Variable",)}
    also = {headings: [getattr(gaps, part).about for gaps in found.values()] for part, headings in parts.items()}
    formats = dict.fromkeys(columns[3:6], _IN_PERCENT)
    table = Table.of("Categories", columns, rows, formats=formats, lines=lines, also=also)
    note = (
        "These are gaps in means. One of 5% or more in all pay is marked, whichever sex it is against. This table is "
        "for the workers and the authorities, and is not for publication."
    )
    return [table, footnote(note)]


def _data(figures: PayFigures, options: Statutory) -> Iterator[Text]:
    (column, women, men), (female, male), paid = figures.sex, figures.employees, figures.gaps.pay
    told = f"The figures are of {female:,} women ({column} “{women}”) and {male:,} men (“{men}”)."
    yield Text(told, head_count(female, male))
    if neither := figures.neither:
        yield Text(f"People who are recorded as neither are left out ({neither:,}).", head_count(neither))
    if unpaid := female + male - paid.women - paid.men:
        yield Text(f"Those without pay or hours are in no pay gap and no band ({unpaid:,}).", head_count(unpaid))
    yield Text(f"Pay is {amount_means(figures.population)}.", NOBODY)
    if options.variable_pay:
        more = "is added to it and scaled alike" if figures.law == Law.EU else "is not scaled by hours"
        yield Text(f"Bonus or variable pay is {names(options.variable_pay)}, and {more}.", NOBODY)
    else:
        yield Text("No column of bonus or variable pay was named, so nobody is taken to have had any.", NOBODY)


def _sections(figures: PayFigures, options: Statutory) -> dict[str, list[Block]]:
    what, variable = "bonus" if figures.law == Law.GB else "variable", figures.gaps.variable
    sign = (
        "Each gap is men's pay less women's, as a share of men's. A positive gap means that women are paid less: the "
        f"opposite sign to FairAudit's report. The gaps in {what} pay are among those who had any."
    )
    recipients, paid = (variable.women, variable.men), figures.gaps.pay
    women, men = (part / whole if whole else np.nan for part, whole in zip(recipients, figures.employees, strict=True))
    about = head_count(*figures.employees, *recipients)
    bands = [(band, share, 1 - share) for band, share in zip(_BANDS, figures.quartiles.round(3), strict=True)]
    sections: dict[str, list[Block]] = {
        "The gaps": [_gaps_table(figures), footnote(sign)],
        f"Who had {what} pay": [_shares("Recipients", "Share of each sex", [(f"With {what} pay", women, men)], about)],
        "Quartile pay bands": [_shares("Quartiles", "Band", bands, head_count(paid.women, paid.men))],
    }
    if figures.law == Law.EU:
        sections["Categories of workers"] = _category_blocks(figures)
    sections["The data"] = list(_data(figures, options))
    return sections


def pay_document(entities: Sequence[PayFigures], options: Statutory) -> Document:
    """One law's figures, for each employing entity."""
    law, sections = entities[0].law, dict[str, list[Block]]()
    for number, figures in enumerate(entities, start=1):
        if figures.entity is None:
            sections |= _sections(figures, options)
            continue
        parts = (block for title, part in _sections(figures, options).items() for block in (Heading(title), *part))
        sections[f"Employer {number}"] = [Text(f"“{options.entity}” is “{figures.entity}”.", NOBODY), *parts]
    sections["What is left to the employer"] = [Text(duty, NOBODY) for duty in _LEFT_TO_THE_EMPLOYER[law]]
    return Document(LAW_TITLES[law], [_SOURCES[law], datetime.date.today().isoformat()], sections)


def pay_warnings(figures: PayFigures, options: Statutory) -> list[str]:
    """What to know before publishing them."""
    question, warnings = figures.population.question, []
    if question.per is None:
        warnings.append(
            f"“{question.outcome}” is taken as it is. Unless it is per hour or for full time, scale it with --per."
        )
    if not options.variable_pay:
        warnings.append("No column of bonus or variable pay is named.")
    if figures.law == Law.EU and not figures.categories:
        warnings.append("The directive also asks for the gap in each category of workers, and none is named.")
    if person := figures.population.person:
        warnings.append(
            f"People have several rows, by “{person}”. Head counts are of people, but in the gaps and bands each row "
            "counts. The law wants one figure for each person."
        )
    return warnings + [concern_message(doubt) for doubt in suspicions(prepare(figures.population))]

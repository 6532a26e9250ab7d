"""The statutory tables of pay, and what they leave to the employer."""

import datetime
from functools import partial

import numpy as np
import pandas as pd

from fairaudit.methods.statutory.pay_laws import Gaps, PayFigures, PayGap
from fairaudit.propose.doubts import data_doubts
from fairaudit.report.blocks import Block, Document, Formats, Table, Text
from fairaudit.report.parts.context import concern_message
from fairaudit.report.text.words import amount_means, listed, names, people, percent, points, tally
from fairaudit.spec.handover import Handover, Law, Statutory
from fairaudit.study.prepare import prepare

TITLES = {Law.GB: "Gender pay gap figures for Great Britain", Law.EU: "Gender pay gap figures under the EU directive"}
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
_BANDS = ("Lower", "Lower middle", "Upper middle", "Upper")


def _gap(value: float) -> str:
    return "–" if np.isnan(value) else f"{points(value).lstrip('+')}%"


def _gaps_table(figures: PayFigures) -> Table:
    gaps = figures.gaps
    if figures.law == Law.GB:
        lines = {"Hourly pay": gaps.pay, "Bonus pay": gaps.variable}
    else:
        lines = {"All pay": gaps.pay, "Basic pay": gaps.basic, "Complementary or variable pay": gaps.variable}
    frame = pd.DataFrame(
        [(name, g.mean, g.median) for name, g in lines.items()], columns=["Pay", "Mean gap", "Median gap"]
    )
    return Table("Gaps", frame, dict.fromkeys(["Mean gap", "Median gap"], _gap))


def _shares(name: str, heading: str, rows: list[tuple[str, float, float]]) -> Table:
    return Table(name, pd.DataFrame(rows, columns=[heading, "Women", "Men"]), dict.fromkeys(["Women", "Men"], percent))


def _is_small(gap: PayGap, smallest: int) -> bool:
    return 0 < min(gap.women, gap.men) < smallest


def _mark(gaps: Gaps) -> str:
    if np.isnan(gaps.pay.mean):
        return "one sex only"
    parts = {"all pay": gaps.pay, "basic": gaps.basic, "variable": gaps.variable}
    marked = [name for name, gap in parts.items() if PayFigures.is_marked(gap)]
    return f"yes: {listed(marked)}" if marked else "no"


def _category_blocks(figures: PayFigures, smallest: int) -> list[Block]:
    if not figures.categories:
        return [Text("No categories of workers were named.")]
    columns, found = ["Category", "Women", "Men", "All pay", "Basic", "Variable", "5% or more"], figures.categories
    rows = [(n, g.pay.women, g.pay.men, g.pay.mean, g.basic.mean, g.variable.mean, _mark(g)) for n, g in found.items()]
    formats: Formats = {
        **dict.fromkeys(columns[1:3], partial(tally, smallest=smallest)),
        **dict.fromkeys(columns[3:6], _gap),
    }
    table = Table("Categories", pd.DataFrame(rows, columns=columns), formats)
    table = table.withholding([_is_small(one.pay, smallest) for one in found.values()], columns[3:6])
    table = table.withholding([_is_small(one.variable, smallest) for one in found.values()], columns[5:6])
    note = "These are gaps in means. One of 5% or more is marked whichever sex it is against."
    if table.withheld:
        note += f" A gap is withheld where it rests on under {people(smallest)} of one sex."
    return [table, Text(note, small=True)]


def _data(figures: PayFigures, options: Statutory, smallest: int) -> list[str]:
    (column, women, men), (female, male), paid = figures.sex, figures.employees, figures.gaps.pay
    sentences = [f"The figures are of {female:,} women ({column} “{women}”) and {male:,} men (“{men}”)."]
    if figures.neither:
        sentences.append(f"People who are recorded as neither are left out ({tally(figures.neither, smallest)}).")
    if unpaid := female + male - paid.women - paid.men:
        sentences.append(f"Those without pay or hours are in no pay gap and no band ({tally(unpaid, smallest)}).")
    sentences.append(f"Pay is {amount_means(figures.population)}.")
    if not options.variable_pay:
        return [*sentences, "No column of bonus or variable pay was named, so nobody is taken to have had any."]
    more = "is added to it and scaled alike" if figures.law == Law.EU else "is not scaled by hours"
    return [*sentences, f"Bonus or variable pay is {names(options.variable_pay)}, and {more}."]


def pay_document(figures: PayFigures, options: Statutory, handover: Handover) -> Document:
    what, variable = "bonus" if figures.law == Law.GB else "variable", figures.gaps.variable
    sign = (
        "Each gap is men's pay less women's, as a share of men's. A positive gap means that women are paid less: the "
        f"opposite sign to FairAudit's report. The gaps in {what} pay are among those who had any."
    )
    women, men = (
        part / whole if whole else np.nan
        for part, whole in zip((variable.women, variable.men), figures.employees, strict=True)
    )
    bands = [(band, share, 1 - share) for band, share in zip(_BANDS, figures.quartiles, strict=True)]
    sections: dict[str, list[Block]] = {
        "The gaps": [_gaps_table(figures), Text(sign, small=True)],
        f"Who had {what} pay": [_shares("Recipients", "Share of each sex", [(f"With {what} pay", women, men)])],
        "Quartile pay bands": [_shares("Quartiles", "Band", bands)],
    }
    if figures.law == Law.EU:
        sections["Categories of workers"] = _category_blocks(figures, handover.smallest_cell)
    sections["The data"] = list(map(Text, _data(figures, options, handover.smallest_cell)))
    sections["What is left to the employer"] = list(map(Text, _LEFT_TO_THE_EMPLOYER[figures.law]))
    return Document(TITLES[figures.law], [_SOURCES[figures.law], datetime.date.today().isoformat()], sections)


def pay_warnings(figures: PayFigures, options: Statutory, handover: Handover) -> list[str]:
    question, gaps, warnings = figures.population.question, figures.gaps, []
    if question.per is None:
        warnings.append(
            f"“{question.outcome}” is taken as it is. Unless it is per hour or for full time, scale it with --per."
        )
    if not options.variable_pay:
        warnings.append("No column of bonus or variable pay is named.")
    if figures.law == Law.EU and not figures.categories:
        warnings.append("The directive also asks for the gap in each category of workers, and none is named.")
    if any(_is_small(gap, handover.smallest_cell) for gap in (gaps.pay, gaps.variable)):
        warnings.append(
            f"A required figure rests on under {people(handover.smallest_cell)} of one sex. Take advice first."
        )
    return warnings + [concern_message(doubt) for doubt in data_doubts(prepare(figures.population))]

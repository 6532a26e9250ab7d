"""The report: one HTML file that works offline, and a workbook of its tables."""

import datetime
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import count

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from fairaudit.analysis import Analysis
from fairaudit.present import groups, overview, people, record, repair
from fairaudit.present.blocks import Block, Callout, Chart, Fold, Heading, Text, tables_in
from fairaudit.present.markup import TEMPLATES, as_html
from fairaudit.present.verdict import headline, verdict_blocks
from fairaudit.present.words import COMPARISON_NAMES, COMPARISON_QUESTIONS, question_sentence
from fairaudit.repair.result import Plan
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.write import EXCEL_ROWS, excel_bytes

_WIDTH = 700  # pixels: fits A4 and US Letter
Sections = dict[str, list[Block]]


def report_sections(analysis: Analysis, plan: Plan, comparisons: Sequence[str] = ()) -> Sections:
    """Nothing in them is about one row. `comparisons` are shown after the like-for-like one."""
    study, found, repaired = analysis.study, analysis.groups(), analysis.repair(plan)
    group_blocks = [*groups.groups_blocks(study, found), *groups.untested_blocks(found)]
    for compare in dict.fromkeys(comparisons):
        if compare != "like-for-like":
            group_blocks += [Heading(COMPARISON_NAMES[compare]), Text(COMPARISON_QUESTIONS[compare])]
            group_blocks += groups.groups_blocks(study, analysis.groups(compare), f"Groups, {compare}")
    flagged = groups.groups_headline(study, found)
    strongest = [groups.group_sentence(group, found) for group in found[:3]]
    return {
        "The question": [Text(question_sentence(study))],
        "Verdict": [*verdict_blocks(study, analysis.overview()), Callout(flagged.tone, flagged.title, strongest)],
        "The data": record.data_blocks(analysis),
        "Overall gaps": [
            *overview.overview_blocks(study, analysis.overview()),
            *overview.stand_in_blocks(study, analysis.overview(), analysis.sensitivity()),
        ],
        "Groups": group_blocks,
        "People": people.people_blocks(analysis),
        "Repair": [
            Text(repair.PURPOSE),
            repair.repair_headline(repaired),
            *repair.review_blocks(plan, analysis.review(plan)),
            *repair.trade_off_blocks(analysis, repaired),
        ],
        "Limits": list(map(Text, record.LIMITS)),
        "Method": [overview.METHOD, groups.METHOD, people.METHOD, *record.settings_blocks(analysis, plan)],
    }


def _parts(blocks: Sequence[Block], numbers: Iterator[int]) -> Iterator[Markup]:
    for block in blocks:
        if isinstance(block, Fold):
            yield from _parts([Heading(block.title), *block.blocks], numbers)
        elif isinstance(block, Chart):
            figure = go.Figure(block.figure).update_layout(
                width=_WIDTH, font={"size": 11, "family": "system-ui, sans-serif"}
            )
            drawn = figure.to_html(
                full_html=False, include_plotlyjs=False, div_id=f"chart-{next(numbers)}", config={"staticPlot": True}
            )
            yield Markup('<figure role="img" aria-label="{}">{}</figure>').format(block.description, Markup(drawn))
        else:
            yield as_html(block)


def report_html(analysis: Analysis, sections: Sections) -> bytes:
    numbers = count(1)
    page = TEMPLATES.get_template("report.html").render(
        name=analysis.columns.dataset.source.name or "Table",
        date=datetime.date.today().isoformat(),
        version=version("fairaudit"),
        width=_WIDTH,
        plotly=Markup(get_plotlyjs()),
        sections={title: list(_parts(blocks, numbers)) for title, blocks in sections.items()},
    )
    return page.encode()


def report_workbook(analysis: Analysis, sections: Sections, plan: Plan) -> bytes:
    """Every table of the report, then the mined rules, the people's scores and the repair's changes."""
    lines = [question_sentence(analysis.study)]
    lines += [
        line for callout in headline(analysis.study, analysis.overview()) for line in (callout.title, *callout.lines)
    ]
    lines += [
        *record.assumptions(analysis),
        "Rates and gaps in this workbook are fractions: 0.25 is 25%, or 25 points.",
    ]
    frames = [(table.name, table.frame) for blocks in sections.values() for table in tables_in(blocks)]
    lists = {
        "Rules": analysis.groups().rules,
        "Scores": people.scores_frame(analysis),
        "Changes": analysis.repair(plan).changes,
    }
    frames += [(name, frame) for name, frame in lists.items() if len(frame) < EXCEL_ROWS]
    lines += [
        f"“{name}” has too many rows for a sheet: use its CSV file."
        for name, frame in lists.items()
        if len(frame) >= EXCEL_ROWS
    ]
    sheets = {"Summary": pd.DataFrame({"Summary": lines})}
    for name, frame in frames:
        title = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)[:27].strip()
        sheets[f"{title} {len(sheets)}" if title.lower() in map(str.lower, sheets) else title] = frame
    return excel_bytes({title: Dataset(frame) for title, frame in sheets.items()})

"""The report: one HTML file that works offline, and a workbook of its tables."""

import datetime
import re
from collections.abc import Iterator, Sequence
from itertools import count

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from fairaudit.present import groups, overview, people, record, repair
from fairaudit.present.blocks import Block, Chart, Fold, Heading, Text, tables_in
from fairaudit.present.context import concern_message, context_blocks, doubt_blocks
from fairaudit.present.controls import with_controls
from fairaudit.present.expert import expert_blocks
from fairaudit.present.markup import TEMPLATES, as_html
from fairaudit.present.verdict import headline, verdict_blocks
from fairaudit.present.words import COMPARISON_NAMES, COMPARISON_QUESTIONS, question_sentence
from fairaudit.result import AuditResult
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.write import EXCEL_ROWS, excel_bytes
from fairaudit.version import VERSION

_WIDTH = 700  # pixels: fits A4 and US Letter
Sections = dict[str, list[Block]]


def report_sections(result: AuditResult) -> Sections:
    """Nothing in them is about one row."""
    study, found, plan = result.study, result.groups, result.repair.repaired.plan
    in_doubt = result.overview.in_doubt
    group_blocks = [*groups.groups_blocks(study, found, in_doubt), *groups.untested_blocks(found)]
    for other in result.searches[1:]:
        group_blocks += [Heading(COMPARISON_NAMES[other.compare]), Text(COMPARISON_QUESTIONS[other.compare])]
        group_blocks += groups.groups_blocks(study, other, in_doubt, f"Groups, {other.compare}")
    return {
        "The question": [Text(question_sentence(study))],
        "Verdict": verdict_blocks(study, result.overview, found),
        "The context": context_blocks(study, result.overview, result.scrutiny),
        "The data": [*doubt_blocks(study, result.overview), *record.data_blocks(study)],
        "Overall gaps": [
            *overview.overview_blocks(study, result.overview),
            *overview.stand_in_blocks(study, result.overview, result.sensitivity),
        ],
        "For an expert": expert_blocks(study, result.overview),
        "Groups": group_blocks,
        "People": people.people_blocks(study, result.people, result.overview.gap, in_doubt),
        "Repair": [Text(repair.PURPOSE), *repair.repair_blocks(result.repair)],
        "Limits": list(map(Text, record.LIMITS)),
        "Method": [
            overview.METHOD,
            groups.METHOD,
            people.METHOD,
            *record.settings_blocks(study, result.settings, plan),
        ],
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


def report_html(result: AuditResult, sections: Sections) -> bytes:
    numbers = count(1)
    page = TEMPLATES.get_template("report.html").render(
        name=result.study.columns.dataset.source.name or "Table",
        date=datetime.date.today().isoformat(),
        version=VERSION,
        width=_WIDTH,
        plotly=Markup(get_plotlyjs()),
        sections={title: list(_parts(blocks, numbers)) for title, blocks in sections.items()},
    )
    return page.encode()


def report_workbook(result: AuditResult, sections: Sections) -> bytes:
    """Every table of the report, then the mined rules, the people's scores and the repair's changes."""
    lines = [question_sentence(result.study)]
    lines += [
        line
        for callout in headline(result.study, result.overview, result.groups)
        for line in (callout.title, *callout.lines)
    ]
    lines += [
        *map(concern_message, result.overview.concerns),
        *record.assumptions(result.study),
        "Rates and gaps in this workbook are fractions: 0.25 is 25%, or 25 points.",
    ]
    frames = [(table.name, table.frame) for blocks in sections.values() for table in tables_in(blocks)]
    lists = {
        "Rules": result.groups.rules,
        "Scores": people.scores_frame(result.study, result.people),
        "Changes": result.repair.repaired.changes,
    }
    frames += [(name, frame) for name, frame in lists.items() if len(frame) < EXCEL_ROWS]
    lines += [
        f"“{name}” has too many rows for a sheet: use its CSV file."
        for name, frame in lists.items()
        if len(frame) >= EXCEL_ROWS
    ]
    sheets = {"Summary": pd.DataFrame({"Summary": list(map(with_controls, lines))})}
    for name, frame in frames:
        title = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)[:27].strip()
        sheets[f"{title} {len(sheets)}" if title.lower() in map(str.lower, sheets) else title] = frame
    return excel_bytes({title: Dataset(frame) for title, frame in sheets.items()})

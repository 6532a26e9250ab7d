"""All that a user is shown of an audit, as plain text for the opposing expert."""

import json

from opposing_expert import Box, Page

from fairaudit.report.blocks import Callout, Chart, HeadlineFigureTiles, Table, Text, flatten_blocks
from fairaudit.report.contents import section_blocks, summary_json
from fairaudit.report.text.findings import result_callout
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.questions import answer_sentence
from fairaudit.spec.output_options import Section

DETAILS = (Section.GAPS, Section.STAGES, Section.PERIODS, Section.GROUPS, Section.REPAIR)


def _squares(figure):
    rows, columns = (
        dict(zip(axis.tickvals, axis.ticktext, strict=True)) for axis in (figure.layout.yaxis, figure.layout.xaxis)
    )
    for trace in figure.data:
        for x, y, text in zip(trace.x, trace.y, trace.text, strict=True):
            yield rows[y].replace("<br>", " "), columns[x].replace("<br>", " "), text, trace.name


def page_of(blocks):
    page = Page()
    for block in flatten_blocks(blocks):
        if isinstance(block, Callout):
            page.boxes.append(Box(str(block.title), list(map(str, block.lines)), block.tone == "finding"))
        elif isinstance(block, Text):
            page.boxes.append(Box(str(block.text)))
        elif isinstance(block, HeadlineFigureTiles):
            page.tiles += [tuple(map(str, tile[:2])) for tile in block.tiles]
        elif isinstance(block, Table):
            page.tables[str(block.name)] = block.as_text_frame()
        elif isinstance(block, Chart) and str(block.description).startswith("The gap of each comparison"):
            page.squares += _squares(block.plotly_figure())
    return page


def first_page(analysis):
    """With the table of all that was tested, the answers to the questions, and the repair of all findings."""
    sections = (Section.SUMMARY, Section.FINDINGS)
    page = page_of(block for section in sections for block in section_blocks(analysis, section))
    page.boxes += page_of(section_blocks(analysis, Section.REPAIR)[:1]).boxes
    page.boxes += [
        Box(str(answer_sentence(analysis.study_of_whole_audit, one, way)))
        for one in analysis.unanswered_data_concerns()
        for way in one.answers
    ]
    page.repaired = analysis.repair().table
    return page


def opened_page(analysis, result):
    """What a click on a finding or a square leads to, on all the pages."""
    opened = analysis.with_selected_comparison(result)
    box = result_callout(
        DisplayNames(analysis.study_of_whole_audit),
        opened.selected_comparison_result(),
        analysis.findings().minimum_detectable_gap(result),
    )
    page = page_of([box, *(block for section in DETAILS for block in section_blocks(opened, section))])
    page.repaired = opened.repair().table
    return page


def summary_of(analysis):
    return json.loads(summary_json(analysis))

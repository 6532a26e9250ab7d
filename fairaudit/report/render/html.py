"""A document as one HTML file that works offline."""

from collections.abc import Iterator, Sequence
from itertools import count

import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from fairaudit.report.blocks import Block, Chart, Document, unfolded
from fairaudit.report.render.markup import TEMPLATES, as_html

_WIDTH = 700  # pixels: fits A4 and US Letter


def _parts(blocks: Sequence[Block], numbers: Iterator[int]) -> Iterator[Markup]:
    for block in unfolded(blocks):
        if isinstance(block, Chart):
            figure, name = go.Figure(block.figure), f"chart-{next(numbers)}"
            figure.update_layout(width=_WIDTH, font={"size": 11, "family": "system-ui, sans-serif"})
            drawn = figure.to_html(full_html=False, include_plotlyjs=False, div_id=name, config={"staticPlot": True})
            yield Markup('<figure role="img" aria-label="{}">{}</figure>').format(block.description, Markup(drawn))
        else:
            yield as_html(block)


def html_bytes(document: Document) -> bytes:
    numbers = count()
    sections = {title: list(_parts(blocks, numbers)) for title, blocks in document.sections.items()}
    plotly = Markup(get_plotlyjs()) if next(numbers) else ""
    template = TEMPLATES.get_template("report.html")
    return template.render(document=document, sections=sections, width=_WIDTH, plotly=plotly).encode()

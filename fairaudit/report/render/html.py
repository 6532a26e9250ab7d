"""A document as one HTML file that works offline."""

from collections.abc import Iterator, Sequence
from itertools import count

import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from fairaudit.core.messages import MessageRenderer
from fairaudit.report.blocks import Block, Chart, Document, flatten_blocks
from fairaudit.report.render.markup import TEMPLATES, as_html

_WIDTH = 700  # pixels: fits A4 and US Letter


def _html_fragments(blocks: Sequence[Block], voice: MessageRenderer, numbers: Iterator[int]) -> Iterator[Markup]:
    for block in flatten_blocks(blocks):
        if isinstance(block, Chart):
            figure, name = go.Figure(block.plotly_figure(voice)), f"chart-{next(numbers)}"
            figure.update_layout(width=_WIDTH, font={"size": 11, "family": "system-ui, sans-serif"})
            drawn = figure.to_html(full_html=False, include_plotlyjs=False, div_id=name, config={"staticPlot": True})
            frame = Markup('<figure role="img" aria-label="{}">{}</figure>')
            yield frame.format(voice(block.description), Markup(drawn))
        else:
            yield as_html(block, voice)


def html_bytes(document: Document) -> bytes:
    """Return a document as an HTML file.

    Its confidentiality notice stays in view on screen, and heads each printed page.
    """
    numbers, voice = count(), document.voice
    sections = [(voice(one.title), list(_html_fragments(one.blocks, voice, numbers))) for one in document.chapters]
    legend = voice(document.text_on_every_page) if document.text_on_every_page else ""
    page = TEMPLATES.get_template("report.html").render(
        document=document,
        render_text=voice,
        language=voice.language_tag,
        byline=list(map(voice, document.byline)),
        legend_in_css="".join(f"\\{ord(letter):x} " for letter in legend),
        sections=sections,
        width=_WIDTH,
        plotly=Markup(get_plotlyjs()) if next(numbers) else "",
    )
    return page.encode()

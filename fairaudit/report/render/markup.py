"""Blocks as HTML. Everything passes through the templates' escaping."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fairaudit.core.messages import MessageRenderer
from fairaudit.report.blocks import Callout, Heading, HeadlineFigureTiles, Table, Text
from fairaudit.report.text.renderer import ENGLISH

TEMPLATES = Environment(
    loader=PackageLoader("fairaudit.report.render"), undefined=StrictUndefined, autoescape=True, trim_blocks=True
)


def stylesheet() -> str:
    return TEMPLATES.get_template("style.css").render()


def as_html(block: Heading | Text | Callout | HeadlineFigureTiles | Table, voice: MessageRenderer = ENGLISH) -> Markup:
    """Return one block as escaped HTML, in the voice's language."""
    return Markup(getattr(TEMPLATES.get_template("blocks.html").module, type(block).__name__)(block, voice))

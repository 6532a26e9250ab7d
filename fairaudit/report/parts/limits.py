"""What the answers of an audit cannot show."""

from fairaudit.core.messages import TranslatableText, say
from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import Text
from fairaudit.report.part import ReportPart
from fairaudit.spec.output_options import Section

_LIMITS = (
    say("A gap is a pattern in these records. It does not prove intent, and no gap does not prove fairness."),
    say(
        "Something lawful that the table does not record may explain a gap. Context that is itself biased may hide one."
    ),
    say("Rows are taken to be decided independently, unless the notes on the data say that some belong together."),
    say("A threshold such as four fifths or 5% only says when to look closer. This report is not legal advice."),
)


def _limitation_statements(analysis: Analysis) -> tuple[TranslatableText, ...]:
    """Return the report's statements on the limits of an audit, without those that do not apply to a test of a
    screening tool.
    """
    return (_LIMITS[0], _LIMITS[-1]) if analysis.request.question.versions_of else _LIMITS


LIMITS = ReportPart(Section.LIMITS, _limitation_statements, lambda _, limits: list(map(Text, limits)))

"""An audit's answer in brief, for a terminal or a notebook: the verdict, and then the callouts of the first page."""

from collections.abc import Iterable

from fairaudit.core.messages import TranslatableText, say, say_singular_or_plural
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import AuditVerdict, Conclusion
from fairaudit.report.blocks import Callout, Heading, Text
from fairaudit.report.contents import first_page_callouts
from fairaudit.report.render.markup import as_html, stylesheet
from fairaudit.report.text.claims import audit_scope_text

TextBlock = Heading | Text | Callout
_WITHOUT_A_COUNT = {
    AuditVerdict.PROVISIONAL: say("Verdict: provisional. A question about the data is open."),
    AuditVerdict.INCONCLUSIVE: say("Verdict: inconclusive. There is no finding, but a gap cannot be ruled out."),
    AuditVerdict.NO_FINDING: say("Verdict: no finding. That is no clean bill: see below."),
    AuditVerdict.CLEAR: say("Verdict: clear. There is no finding, and a gap of any weight is ruled out."),
}


def verdict_with_explanation(conclusion: Conclusion) -> TranslatableText:
    """Return the verdict, as `summary.json` spells it, with a sentence on what it means."""
    if conclusion.verdict != AuditVerdict.FINDING:
        return _WITHOUT_A_COUNT[conclusion.verdict]
    return say_singular_or_plural(
        "Verdict: finding. {count} gap is established.",
        "Verdict: finding. {count} gaps are established.",
        len(conclusion.findings),
    )


def verdict_summary_blocks(analysis: Analysis) -> list[TextBlock]:
    """Return the verdict, a sentence on what was examined, and the callouts of the report's first page."""
    what = audit_scope_text(analysis.study_of_whole_audit, analysis.comparisons.has_named_classes)
    return [Heading(verdict_with_explanation(analysis.conclusion())), Text(what), *first_page_callouts(analysis)]


def as_plain_text(blocks: Iterable[TextBlock]) -> str:
    """Return the display blocks as plain paragraphs, with each callout's lines indented under its title."""
    paragraphs = (
        "\n  ".join([f"{block.title}.", *map(str, block.lines)]) if isinstance(block, Callout) else str(block.text)
        for block in blocks
    )
    return "\n\n".join(paragraphs)


def as_notebook_html(blocks: Iterable[TextBlock]) -> str:
    """Return the display blocks as HTML that looks as it does in the dashboard, with all the user's text escaped."""
    parts = "".join(map(as_html, blocks))
    return f'<style>{stylesheet()}</style><div style="display: grid; gap: 0.6rem; max-width: 52rem">{parts}</div>'

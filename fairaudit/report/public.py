"""Results as they leave the package: with sentences in place of their notes."""

from dataclasses import replace

from fairaudit.core.concern import Concern
from fairaudit.methods.groups.results import Findings
from fairaudit.methods.overview import Overview
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.repair.review import Review
from fairaudit.report.parts.context import concern_message, rung_name
from fairaudit.report.text.notes import worded, worded_reasons


def worded_concern(concern: Concern) -> Concern:
    return replace(concern, message=concern_message(concern))


def worded_overview(overview: Overview) -> Overview:
    return replace(
        overview,
        untested=dict(worded_reasons(overview.untested)),
        ladder=tuple(replace(rung, name=rung_name(rung)) for rung in overview.ladder),
        concerns=tuple(map(worded_concern, overview.concerns)),
    )


def worded_findings(findings: Findings) -> Findings:
    return replace(
        findings,
        untested=dict(worded_reasons(findings.untested)),
        notes=tuple(map(worded, findings.notes)),
        detectable={worded(kind): gap for kind, gap in findings.detectable.items()},
    )


def worded_review(review: Review) -> Review:
    return replace(
        review,
        before=worded_overview(review.before),
        after=worded_overview(review.after),
        groups_before=worded_findings(review.groups_before),
        groups_after=worded_findings(review.groups_after),
        setbacks=[replace(setback, measure=worded(setback.measure)) for setback in review.setbacks],
    )


def worded_funnel(funnel: Funnel) -> Funnel:
    return replace(
        funnel,
        passages=tuple(replace(one, concerns=tuple(map(worded_concern, one.concerns))) for one in funnel),
        oddities=tuple(replace(one, what=worded(one.what)) for one in funnel.oddities),
    )

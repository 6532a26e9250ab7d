"""The words of each caveat of a conclusion."""

from collections.abc import Callable

from fairaudit.core.errors import quoted
from fairaudit.engine.conclusion import Caveat, Evidence
from fairaudit.report.blocks import sentence
from fairaudit.report.text.gaps import group_sentence
from fairaudit.report.text.numbers import gap_figure, gap_text, p_value, rate_or_mean
from fairaudit.report.text.words import context_of, group_name, interval, names, who
from fairaudit.study.prepare import Study


def context_in_short(study: Study) -> str:
    """The question above the headline lists a long context."""
    return context_of(study) if len(study.context) <= 4 else f"the {len(study.context)} context variables"


def _categories_differ(evidence: Evidence) -> str:
    columns, p = names(evidence.study.question.sensitive), p_value(evidence.overview.joint.p_value)
    return f"Taken together, the categories of {columns} differ by more than chance, like for like (p {p})."


def _isolated(evidence: Evidence) -> str:
    one, measure = evidence.groups.isolated[0], evidence.study.outcome.measure
    name, got = group_name(one.conditions), rate_or_mean(measure, one.rate)
    fared = (
        f"had a favourable outcome only {got} of the time"
        if measure.is_rate
        else f"got {got} on average, which is worse than most"
    )
    alone = "almost nobody in the reference class shares their situation. They are neither flagged nor cleared."
    return sentence(f"{name} {fared}, and {alone}", one.about)


def _in_doubt(evidence: Evidence) -> str:
    in_doubt, gap = evidence.overview.in_doubt, evidence.overview.without_doubts
    state = "has yet to be settled" if set(in_doubt) - set(evidence.study.question.doubtful) else "is doubted"
    result = (
        "cannot be tested" if gap.obstacle else f"is {gap_text(gap.measure, gap.estimate, gap.error)} ({interval(gap)})"
    )
    if len(in_doubt) == 1:
        return f"Whether {names(in_doubt)} is a fair reason {state}. Without it, the gap {result}."
    return f"Whether {names(in_doubt)} are fair reasons {state}. Without them, the gap {result}."


def _hidden_groups(evidence: Evidence) -> str:
    group = evidence.hidden_groups[0]
    opening = "Also without it:" if len(evidence.overview.in_doubt) == 1 else "Also without them:"
    return sentence(f"{opening} {group_sentence(evidence.study, group, evidence.groups)}", group.about)


def _reversed(evidence: Evidence) -> str:
    mix, population = evidence.overview.mix, evidence.study.population
    paradox = "The raw gap points the other way (Simpson's paradox)"
    if mix is None or (mix.protected - mix.reference) * evidence.overview.gap.raw >= 0:
        return f"{paradox}: the classes are spread differently over situations that are treated differently."
    shares = (population.protected_class, mix.protected), (population.reference_class, mix.reference)
    (more, high), (less, low) = sorted(shares, key=lambda share: -share[1])
    return sentence(
        f"{paradox}: {high:.0%} of those with {who(more)}, against {low:.0%} of those with {who(less)}, are in "
        f"{mix.column} {quoted(mix.labels)}. There {mix.rate:.0%} of all people had a favourable outcome, and "
        f"elsewhere {mix.rate_elsewhere:.0%}.",
        mix.about,
    )


def _explained(evidence: Evidence) -> str:
    return f"Most of the raw gap is explained by {context_in_short(evidence.study)}, which must in turn be justified."


def _few_counterparts(evidence: Evidence) -> str:
    gap = evidence.overview.gap
    return (
        f"The like-for-like figure is in effect about those who have counterparts in the other class: "
        f"{gap.covered:.0%} of the protected and {gap.reference_covered:.0%} of the reference."
    )


def _regression(evidence: Evidence) -> str:
    gap, other = evidence.overview.gap, evidence.overview.regression
    low, high = (gap_figure(gap.measure, end, gap.error) for end in (other.low, other.high))
    result = f"{gap_text(gap.measure, other.estimate, gap.error)} ({low} to {high})"
    if other.fewest > 1:
        return f"A conventional regression disagrees: it gives {result}, but it cannot tell rare values apart."
    return f"A conventional regression disagrees: it gives {result}."


def _stand_ins(evidence: Evidence) -> str:
    strong = [one.name for one in evidence.overview.stand_ins if one.strong]
    verb = "stands" if len(strong) == 1 else "stand"
    return (
        f"{names(strong)} largely {verb} in for {quoted(evidence.study.question.sensitive)}, and can hide a real gap."
    )


CAVEATS: dict[Caveat, Callable[[Evidence], str]] = {
    Caveat.CATEGORIES_DIFFER: _categories_differ,
    Caveat.ISOLATED: _isolated,
    Caveat.CONTEXT_IN_DOUBT: _in_doubt,
    Caveat.HIDDEN_GROUPS: _hidden_groups,
    Caveat.RAW_GAP_REVERSED: _reversed,
    Caveat.RAW_GAP_EXPLAINED: _explained,
    Caveat.FEW_COUNTERPARTS: _few_counterparts,
    Caveat.REGRESSION_DISAGREES: _regression,
    Caveat.STAND_INS: _stand_ins,
}

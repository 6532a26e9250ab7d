"""People's scores, in words."""

from functools import partial

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    FormattedCount,
    TranslatableText,
    join_sentences,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import Gap, GapVerdict
from fairaudit.methods.people.scores import LISTED_SCORES, IndividualScores
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chart,
    CollapsibleSection,
    Heading,
    Table,
    Text,
    footnote,
)
from fairaudit.report.charts import figures
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.context import doubted_context_warning
from fairaudit.report.tables import Row
from fairaudit.report.text.gaps import why_untestable_sentence
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import FormattedNumber, NumberFormatter, interval
from fairaudit.report.text.phrases import SCORE_TITLES, columns_in_quotes, score_meaning, score_name
from fairaudit.spec.output_options import Section
from fairaudit.spec.repair_plan import ScoreName
from fairaudit.study.prepare import Study


def _warning_that_rare_values_share_a_bin(study: Study) -> list[TranslatableText]:
    merged = columns_in_quotes(variable.name for variable in study.context if variable.share_in_merged_values >= 0.1)
    message = say(
        "{columns} has too many values to match on: its rare ones count as one. What it explains stays in D, so "
        "read D only against its chance level.",
        columns=merged,
    )
    return [message] if merged else []


def _sentence_counting_people_with_bad_scores(
    study: Study, individual_scores: IndividualScores, formatter: NumberFormatter
) -> TranslatableText:
    marked, size = individual_scores.scores[ScoreName.D].marked, FormattedCount(individual_scores.head_count)
    if formatter.measure.is_rate:
        verb = DisplayNames(study).outcome_verb()
        badly = say(
            "{happened} where at least half of their matches were favoured",
            happened=verb.phrase if verb.is_adverse else say("were refused"),
        )
    else:
        badly = say(
            "did at least {size} worse than their matches",
            size=formatter.unsigned_gap(individual_scores.score_scale.threshold),
        )
    return say(
        "{number} of {size} {fared_badly}, against about {expected} (usually {low} to {high}) by chance.",
        number=formatter.number(marked.observed),
        size=say_singular_or_plural("{count} record", "{count} records", size)
        if study.population.person_column
        else size,
        fared_badly=badly,
        expected=formatter.number(marked.expected),
        low=formatter.number(max(marked.low, 0)),
        high=formatter.number(marked.high),
    )


def people_headline(study: Study, individual_scores: IndividualScores, gap: Gap) -> Callout:
    """Return the callout on whether the individual scores, taken together, are worse than chance would give."""
    mean, formatter = individual_scores.scores[ScoreName.D].mean, NumberFormatter.for_people_in(gap)
    standard_error = (mean.high - mean.low) / 4
    average = say(
        "Each is scored against the {others} matched with them, and the average score is {score}. "
        "Chance alone gives {low} to {high}.",
        others=DisplayNames(study).reference,
        score=formatter.gap_with_unit(mean.observed, standard_error),
        low=formatter.gap(mean.low, standard_error),
        high=formatter.gap(mean.high, standard_error),
    )
    luck = say("A single score is mostly luck. It marks a case to review, and proves nothing about that person.")
    lines = [
        average,
        _sentence_counting_people_with_bad_scores(study, individual_scores, formatter),
        *_warning_that_rare_values_share_a_bin(study),
        luck,
    ]
    established, tone = gap.verdict == GapVerdict.PROTECTED_WORSE, CalloutTone.CAUTION
    if gap.obstacle:
        title = say("With this context, the scores say little")
        lines = [why_untestable_sentence(study, gap.obstacle), *lines]
    elif individual_scores.are_worse_than_chance():
        more = say("More people score badly than chance would give")
        title = more if individual_scores.more_score_badly else say("The scores are worse than chance would give")
        if established:
            tone = CalloutTone.FINDING
        else:
            lines.append(
                say(
                    "The Overview's more exact test shows no gap against the class as a whole. That is the one to cite."
                )
            )
    elif established:
        title = say("The class fared worse, but the scores are too rough to show in whom")
    else:
        title, tone = say("The scores are no worse than chance could give"), CalloutTone.NOTE
    return Callout(tone, formatter.mark_as_privacy_sensitive(title), lines)


def format_individual_score(formatter: NumberFormatter, value: float, decimals: int = 2) -> FormattedNumber:
    """Return an individual score for display: as a signed number for a decision, and as a gap for an amount."""
    return formatter.signed_number(value, decimals) if formatter.measure.is_rate else formatter.gap(value)


def _score_row(formatter: NumberFormatter, individual_scores: IndividualScores, name: ScoreName) -> Row:
    mean = individual_scores.scores[name].mean
    marked = individual_scores.scores[name].marked
    side = individual_scores.score_scale.sign_meaning_worse_treatment(name)
    mark = format_individual_score(formatter, side * individual_scores.score_scale.threshold, 1)
    spell = partial(format_individual_score, formatter, decimals=3)
    return {
        say("Score"): score_name(name),
        say("Mean"): spell(mean.observed),
        say("Mean by chance"): interval(spell, mean.expected, mean.low, mean.high),
        say("A bad score is"): say("{mark} or less", mark=mark) if side < 0 else say("{mark} or more", mark=mark),
        say("People with one"): formatter.number(marked.observed),
        say("By chance"): interval(formatter.number, marked.expected, max(marked.low, 0), marked.high),
    }


def _sampling_note(formatter: NumberFormatter, individual_scores: IndividualScores) -> TranslatableText:
    redraws = say(
        "The chance level is from {count} redraws of the outcomes from the context alone.",
        count=individual_scores.simulation_count,
    )
    if individual_scores.sampled_variable_orders is None:
        orders = say("Matching is averaged exactly over every order of the variables.")
    else:
        orders = say(
            "Matching is averaged over a sample of {count} random orders of the variables, "
            "which leaves a standard error of at most {error} in a person's D.",
            count=len(individual_scores.sampled_variable_orders),
            error=formatter.number(individual_scores.order_sampling_standard_error, 3),
        )
    if not individual_scores.delta_score_sample_size:
        return join_sentences(redraws, orders)
    sampled = say(
        "δ would take too long to work out for everyone. Its histogram and figures are from {count} people drawn at "
        "random. It is exact for them and for the strongest cases, and blank in lists of the rest.",
        count=individual_scores.delta_score_sample_size,
    )
    return join_sentences(redraws, orders, sampled)


def _histogram_blocks(study: Study, individual_scores: IndividualScores, name: ScoreName) -> list[Block]:
    measure, edges = study.outcome.measure, individual_scores.score_scale.histogram_edges
    below = partial(
        study.population.people_index.record_rows_with_value_below_limit,
        study.rows[individual_scores.protected_entry_indices],
        individual_scores.scores[name].values,
    )
    about = [(below(edge, f"rank by {name}"),) for edge in (*edges[1:-1], np.inf)]
    draw = partial(figures.score_histogram, individual_scores, name, measure, False)
    note = say(
        "For each protected person, {meaning}. "
        "Only bars that rise above the grey line on the shaded side are a sign of harm.",
        meaning=score_meaning(measure, name),
    )
    chart = Chart.histogram(draw, about, say("Histogram of {score} with its chance level", score=score_name(name)))
    return [
        Heading(SCORE_TITLES[name]),
        footnote(NumberFormatter.for_people_in(study).mark_as_privacy_sensitive(note)),
        chart,
    ]


def _decomposition_blocks(individual_scores: IndividualScores, gap: Gap) -> list[Block]:
    rest, formatter = individual_scores.scores[ScoreName.D].mean, NumberFormatter.for_people_in(gap)
    steps = [
        (say("Raw gap"), formatter.percentage_points(individual_scores.raw_gap)),
        *(
            (ColumnHeading(name), formatter.percentage_points(-part))
            for name, part in individual_scores.gap_explained_by_variable.items()
        ),
        (say("The rest (mean D)"), formatter.percentage_points(rest.observed)),
    ]
    message = say(
        "Matching on each variable in turn takes the raw gap of {raw} points to a rest of {rest}, where chance alone "
        "leaves {low} to {high}. Bins leave some of the context in that rest.",
        raw=formatter.percentage_points(individual_scores.raw_gap),
        rest=formatter.percentage_points(rest.observed),
        low=formatter.percentage_points(rest.low),
        high=formatter.percentage_points(rest.high),
    )
    cite = None if gap.obstacle else say("So the figure to cite is the Overview's like-for-like gap.")
    return [
        Heading(say("What makes up the raw gap")),
        Text(join_sentences(message, cite)),
        Chart.hidden_or_shown_as_a_whole(
            partial(figures.matching_waterfall_chart, individual_scores, formatter),
            formatter,
            say("The raw gap split into a part per variable and a rest"),
        ),
        CollapsibleSection(
            say("The parts as a table"),
            [Table.from_label_value_pairs(say("Parts of the raw gap"), (say("Step"), say("Points")), steps)],
        ),
    ]


def individual_scores_callouts(analysis: Analysis) -> list[Block]:
    """Return the callout on the individual scores, and a warning if they rest on context variables in doubt."""
    headline = people_headline(analysis.study, analysis.individual_scores(), analysis.gap())
    in_doubt = analysis.variables_in_doubt()
    return [headline, Text(doubted_context_warning(in_doubt))] if in_doubt else [headline]


def score_details(analysis: Analysis) -> list[Block]:
    """Return the summary table of the three individual scores, and the blocks on what makes up the raw gap."""
    people, formatter = analysis.individual_scores(), NumberFormatter.for_people_in(analysis.study)
    return [
        Table.from_rows(say("Score summary"), (_score_row(formatter, people, name) for name in LISTED_SCORES)),
        footnote(formatter.mark_as_privacy_sensitive(_sampling_note(formatter, people))),
        *(_decomposition_blocks(people, analysis.gap()) if people.gap_explained_by_variable else ()),
    ]


def score_meanings(study: Study) -> list[Block]:
    """Return a line for each score that says what it measures."""
    return [
        Text(say("{name}: {what}.", name=score_name(name), what=score_meaning(study.outcome.measure, name)))
        for name in LISTED_SCORES
    ]


def _people_blocks(analysis: Analysis, individual_scores: IndividualScores) -> list[Block]:
    histograms = (
        block for name in LISTED_SCORES for block in _histogram_blocks(analysis.study, individual_scores, name)
    )
    return [*individual_scores_callouts(analysis), *histograms, *score_details(analysis)]


SCORES_METHOD = CollapsibleSection(
    say("How people are scored"),
    [
        Text(
            say(
                "For D and D̄, a person is matched with those in the same bins of the context, adding one variable at a "
                "time until no reference person is left (sequential coarsened exact matching, after Pappadà and "
                "Pauli). For δ, they are compared with their nearest neighbours in each class, by Gower distance."
            )
        )
    ],
)

PEOPLE = ReportPart(
    Section.PEOPLE, Analysis.individual_scores, _people_blocks, lambda people: {"scores": people.scores}
)

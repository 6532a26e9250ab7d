"""People's scores, in words."""

from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import Gap, Verdict
from fairaudit.methods.people.scores import SHOWN, Chance, People
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Formats, Heading, Table, Text, Tone, footnote, sentence
from fairaudit.report.charts import figures
from fairaudit.report.part import Part
from fairaudit.report.parts.context import rests_on
from fairaudit.report.text.gaps import obstacle_sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import figure, gap_figure, gap_size, points, signed
from fairaudit.report.text.words import SCORE_NAMES, SCORE_TITLES, names, score_meaning
from fairaudit.spec.handover import Section
from fairaudit.spec.plan import ScoreName
from fairaudit.study.measure import Measure
from fairaudit.study.prepare import Study


def _range(chance: Chance) -> str:
    return f"about {chance.expected:,.0f} (usually {max(chance.low, 0):,.0f} to {chance.high:,.0f})"


def _unmatched(study: Study) -> list[str]:
    merged = [variable.name for variable in study.context if variable.merged_share >= 0.1]
    told = (
        f"{names(merged)} has too many values to match on: its rare ones count as one. What it explains stays in D, so "
        "read D only against its chance level."
    )
    return [told] if merged else []


def people_headline(study: Study, people: People, gap: Gap) -> Callout:
    """The scores as a whole, against chance."""
    marked, mean = people.scores[ScoreName.D].marked, people.scores[ScoreName.D].mean
    measure, ruler = gap.measure, people.ruler
    spell = partial(gap_figure, measure, error=(mean.high - mean.low) / 4)
    badly = (
        "were refused where at least half of their matches were favoured"
        if measure.is_rate
        else f"did at least {gap_size(measure, ruler.mark)} worse than their matches"
    )
    lines = [
        f"Each is scored against the {Names(study).reference} matched with them, and the average score is "
        f"{spell(mean.observed)}{' points' * measure.is_rate}. "
        f"Chance alone gives {spell(mean.low)} to {spell(mean.high)}.",
        sentence(
            f"{marked.observed:,.0f} of {people.size:,}{' records' if study.population.person else ''} {badly}, "
            f"against {_range(marked)} by chance.",
            gap.about + head_count(marked.observed),
        ),
        *_unmatched(study),
        "A single score is mostly luck. It marks a case to review, and proves nothing about that person.",
    ]
    if gap.obstacle:
        lines.insert(0, obstacle_sentence(study, gap.obstacle))
        return Callout(Tone.CAUTION, "With this context, the scores say little", lines, gap.about)
    established = gap.verdict == Verdict.PROTECTED_WORSE
    if people.more_score_badly or people.worse_on_average:
        if not established:
            lines.append(
                "The Overview's more exact test shows no gap against the class as a whole. That is the one to cite."
            )
        title = "More people score badly" if people.more_score_badly else "The scores are worse"
        tone = Tone.FINDING if established else Tone.CAUTION
        return Callout(tone, f"{title} than chance would give", lines, gap.about)
    if established:
        title = "The class fared worse, but the scores are too rough to show in whom"
        return Callout(Tone.CAUTION, title, lines, gap.about)
    return Callout(Tone.NOTE, "The scores are no worse than chance could give", lines, gap.about)


def score_figure(measure: Measure, value: float, digits: int = 2) -> str:
    return signed(value, digits) if measure.is_rate else gap_figure(measure, value)


def _scores_table(study: Study, people: People) -> Table:
    rows, measure = [], study.outcome.measure
    for name in SHOWN:
        mean, marked = people.scores[name].mean, people.scores[name].marked
        side = people.ruler.worse(name)
        worse = f"{score_figure(measure, side * people.ruler.mark, 1)} or {'less' if side < 0 else 'more'}"
        rows.append(
            {"Score": SCORE_NAMES[name], "Mean": mean.observed}
            | {"Mean by chance": mean.expected, "Mean low": mean.low, "Mean high": mean.high}
            | {"A bad score is": worse, "People with one": int(marked.observed)}
            | {"By chance": marked.expected, "Low": max(marked.low, 0), "High": marked.high}
        )
    spell = partial(score_figure, measure, digits=3)
    formats: Formats = {"Mean": spell, "Mean by chance": spell, "By chance": figure}
    spans = {"Mean by chance": ("Mean low", "Mean high"), "By chance": ("Low", "High")}
    counts = [head_count(people.scores[name].marked.observed) for name in SHOWN]
    return Table("Score summary", pd.DataFrame(rows), formats, spans, study.about, also={("People with one",): counts})


def sampling_notes(people: People) -> list[str]:
    notes = [f"The chance level is from {people.redraws} redraws of the outcomes from the context alone."]
    if people.orders is None:
        notes.append("Matching is averaged exactly over every order of the variables.")
    else:
        notes.append(
            f"Matching is averaged over a sample of {len(people.orders):,} random orders of the variables, "
            f"which leaves a standard error of at most {people.order_error:.3f} in a person's D."
        )
    if people.sampled:
        notes.append(
            f"δ would take too long to work out for everyone. Its histogram and figures are from {people.sampled:,} "
            "people drawn at random. It is exact for them and for the strongest cases, and blank in lists of the rest."
        )
    return notes


def _histogram_blocks(study: Study, people: People, name: ScoreName, log_scale: bool) -> list[Block]:
    measure, title, edges = study.outcome.measure, SCORE_NAMES[name], people.ruler.edges
    below = partial(study.population.census.below, study.rows[people.people], people.scores[name].values)
    about = [(below(edge, f"rank by {name}"),) for edge in (*edges[1:-1], np.inf)]
    draw = partial(figures.histogram, people, name, measure, log_scale)
    note = (
        f"For each protected person, {score_meaning(measure, name)}. Only bars that rise above the grey line on the "
        "shaded side are a sign of harm."
    )
    chart = Chart.of(draw, range(len(about)), about, f"Histogram of {title} with its chance level")
    return [Heading(SCORE_TITLES[name]), footnote(note, study.about), chart]


def people_blocks(analysis: Analysis, people: People, log_scale: bool = False) -> list[Block]:
    """The three scores' histograms, their table, and what makes up the raw gap."""
    study, gap = analysis.study, analysis.gap()
    blocks: list[Block] = [people_headline(study, people, gap)]
    if in_doubt := analysis.in_doubt():
        blocks.append(Text(rests_on(in_doubt), NOBODY))
    for name in SHOWN:
        blocks += _histogram_blocks(study, people, name, log_scale)
    blocks += [_scores_table(study, people), footnote(" ".join(sampling_notes(people)), gap.about)]
    if people.parts:
        rest = people.scores[ScoreName.D].mean
        steps = ((name, -part) for name, part in people.parts.items())
        rows = [("Raw gap", people.raw_gap), *steps, ("The rest (mean D)", rest.observed)]
        table = Table.of("Parts of the raw gap", ["Step", "Points"], rows, formats={"Points": points}, about=gap.about)
        told = (
            f"Matching on each variable in turn takes the raw gap of {points(people.raw_gap)} points to a rest of "
            f"{points(rest.observed)}, where chance alone leaves {points(rest.low)} to {points(rest.high)}. Bins leave "
            "some of the context in that rest."
        )
        if not gap.obstacle:
            told += " So the figure to cite is the Overview's like-for-like gap."
        blocks += [
            Heading("What makes up the raw gap"),
            Text(told, gap.about),
            Chart(figures.waterfall(people), "The raw gap split into a part per variable and a rest", gap.about),
            Fold("The parts as a table", [table]),
        ]
    return blocks


SCORES_METHOD = Fold(
    "How people are scored",
    [
        Text(
            "For D and D̄, a person is matched with those in the same bins of the context, adding one variable at a "
            "time until no reference person is left (sequential coarsened exact matching, after Pappadà and Pauli). "
            "For δ, they are compared with their nearest neighbours in each class, by Gower distance.",
            NOBODY,
        )
    ],
)


PEOPLE = Part(Section.PEOPLE, Analysis.people, people_blocks, lambda people: {"scores": people.scores})

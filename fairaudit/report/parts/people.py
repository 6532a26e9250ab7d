"""People's scores, in words."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.engine.disclosure.cells import withheld_lines
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.people.scores import MARKED, SHOWN, Chance, People
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Formats, Heading, Table, Text, Tone
from fairaudit.report.charts import figures
from fairaudit.report.parts.context import rests_on
from fairaudit.report.text.verdict import obstacle_sentence
from fairaudit.report.text.words import (
    SCORE_NAMES,
    gap_figure,
    gap_size,
    names,
    points,
    score_meaning,
    signed,
    tally,
)
from fairaudit.spec.plan import ScoreName
from fairaudit.study.measure import Measure
from fairaudit.study.prepare import Study

_MOST_HIDDEN = 0.2  # of the people in a histogram


def _range(chance: Chance) -> str:
    return f"about {chance.expected:,.0f} (usually {max(chance.low, 0):,.0f} to {chance.high:,.0f})"


def _unmatched(study: Study) -> list[str]:
    merged = [variable.name for variable in study.context if variable.merged_share >= 0.1]
    sentence = (
        f"{names(merged)} has too many values to match on: its rare ones count as one. What it explains stays in D, so "
        "read D only against its chance level."
    )
    return [sentence] if merged else []


def people_headline(study: Study, people: People, gap: Gap, smallest: int = 0) -> Callout:
    """The count of bad scores says nothing where hardly anyone is favoured. The mean does at any rate."""
    marked, mean = people.scores[ScoreName.D].marked, people.scores[ScoreName.D].mean
    measure, ruler = gap.measure, people.ruler
    spell = partial(gap_figure, measure, error=(mean.high - mean.low) / 4)
    badly = (
        f"were refused where at least half of their matches were favoured (D of −{MARKED} or less)"
        if measure.is_rate
        else f"did at least {gap_size(measure, ruler.mark)} worse than their matches"
    )
    lines = [
        f"Against their matches in the reference class, protected people's outcomes are {spell(mean.observed)}"
        f"{' points' if measure.is_rate else ''} on average (mean D). If the sensitive attribute played no part, "
        f"that would be {spell(mean.low)} to {spell(mean.high)}.",
        f"{tally(marked.observed, smallest).capitalize()} of {people.size:,} {badly}, "
        f"against {_range(marked)} by chance.",
        *_unmatched(study),
        "A single score is mostly luck. It marks a case to review, and proves nothing about that person.",
    ]
    if gap.obstacle:
        return Callout(
            Tone.CAUTION, "With this context, the scores say little", [obstacle_sentence(study, gap.obstacle), *lines]
        )
    established = gap.verdict == Verdict.PROTECTED_WORSE
    if marked.observed > marked.high or (mean.observed < mean.low if ruler.sign > 0 else mean.observed > mean.high):
        if not established:
            lines.append(
                "The Overview's more exact test shows no gap against the class as a whole. That is the one to cite."
            )
        title = "More people score badly" if marked.observed > marked.high else "The scores are worse"
        return Callout(Tone.FINDING if established else Tone.CAUTION, f"{title} than chance would give", lines)
    if established:
        return Callout(Tone.CAUTION, "The class fared worse, but the scores are too rough to show in whom", lines)
    return Callout(Tone.NOTE, "The scores are no worse than chance could give", lines)


def score_figure(measure: Measure, value: float, digits: int = 2) -> str:
    return signed(value, digits) if measure.is_rate else gap_figure(measure, value)


def _summary(people: People, measure: Measure, smallest: int) -> Table:
    rows = []
    for name in SHOWN:
        mean, marked = people.scores[name].mean, people.scores[name].marked
        side = people.ruler.worse(name)
        worse = f"{score_figure(measure, side * people.ruler.mark, 1)} or {'less' if side < 0 else 'more'}"
        counts = (int(marked.observed), marked.expected, max(marked.low, 0), marked.high)
        rows.append((SCORE_NAMES[name], mean.observed, mean.expected, mean.low, mean.high, worse, *counts))
    columns = [
        "Score",
        "Mean",
        "Mean by chance",
        "Mean low",
        "Mean high",
        "A bad score is",
        "People with one",
        "By chance",
        "Low",
        "High",
    ]
    formats: Formats = {
        **dict.fromkeys(["Mean", "Mean by chance"], partial(score_figure, measure, digits=3)),
        "By chance": "{:,.0f}".format,
        "People with one": partial(tally, smallest=smallest),
    }
    spans = {"Mean by chance": ("Mean low", "Mean high"), "By chance": ("Low", "High")}
    return Table("Score summary", pd.DataFrame(rows, columns=columns), formats, spans)


def sampling_notes(people: People) -> list[str]:
    notes = [f"The chance level is from {people.redraws} redraws of the outcomes from the context alone."]
    if people.orders is None:
        notes.append("Matching is averaged exactly over every order of the variables.")
    else:
        notes.append(
            f"Matching is averaged over a sample of {len(people.orders):,} random orders of the variables, "
            f"which leaves a standard error of at most {people.order_error:.3f} in a person's D."
        )
    if people.approximate:
        notes.append(
            f"For {max(people.approximate, 0.01):.0%} of people, the search for neighbours was cut short to save time: "
            f"their δ is from the nearest of those examined. Searched in full for a sample of them, it differed "
            f"by about {people.neighbour_error:.3f}."
        )
    return notes


def _histogram_blocks(people: People, name: ScoreName, measure: Measure, log_scale: bool, smallest: int) -> list[Block]:
    """A chart that lacks many of its people would mislead, so it is left out."""
    counts, caption = people.scores[name].counts, f"For each protected person, {score_meaning(measure, name)}."
    hidden = withheld_lines(counts[:, None], smallest)
    heading = Heading(f"{SCORE_NAMES[name]}: {'negative' if people.ruler.worse(name) < 0 else 'positive'} is worse")
    if counts[hidden].sum() > _MOST_HIDDEN * counts.sum():
        return [heading, Text(f"{caption} The chart is withheld: its bars are of too few people.", small=True)]
    return [
        heading,
        Text(f"{caption} The lowest bars are withheld." if hidden.any() else caption, small=True),
        Chart(
            figures.histogram(people, name, measure, hidden, log_scale),
            f"Histogram of {SCORE_NAMES[name]} with its chance level",
        ),
    ]


def people_blocks(
    study: Study, people: People, gap: Gap, in_doubt: Sequence[str] = (), log_scale: bool = False, smallest: int = 0
) -> list[Block]:
    blocks: list[Block] = [people_headline(study, people, gap, smallest)]
    if in_doubt:
        blocks.append(Text(rests_on(in_doubt)))
    for name in SHOWN:
        blocks += _histogram_blocks(people, name, gap.measure, log_scale, smallest)
    blocks += [_summary(people, gap.measure, smallest), Text(" ".join(sampling_notes(people)), small=True)]
    if people.parts:
        rest = people.scores[ScoreName.D].mean
        columns = ["Part", "Points of the raw gap"]
        parts = pd.DataFrame([*people.parts.items(), ("The rest (mean D)", rest.observed)], columns=columns)
        sentence = (
            f"Matching on each variable in turn takes the raw gap of {points(people.raw_gap)} points to a rest of "
            f"{points(rest.observed)}, where chance alone leaves {points(rest.low)} to {points(rest.high)}. Bins leave "
            "some of the context in that rest."
        )
        if not gap.obstacle:
            sentence += " So the figure to cite is the Overview's like-for-like gap."
        blocks += [
            Heading("What makes up the raw gap"),
            Text(sentence),
            Chart(figures.waterfall(people), "The raw gap split into a part per variable and a rest"),
            Fold("The parts as a table", [Table("Parts of the raw gap", parts, {columns[1]: points})]),
        ]
    return blocks


def identities(study: Study, positions: Ints) -> pd.DataFrame:
    """Rows' numbers in the file, with their IDs and counts where the question has such columns."""
    question, columns = study.question, study.columns
    frame = pd.DataFrame({"row": columns.dataset.row_numbers[positions]})
    for heading, name in (("id", question.id_column), ("people", question.count)):
        if name is not None:
            frame[heading] = columns.cells(name).iloc[positions].array
    return frame


def scores_frame(study: Study, people: People) -> pd.DataFrame:
    """One line per protected row, in the table's order."""
    scores, (positions, places) = people.scores, study.scored_rows
    return identities(study, positions).assign(
        **{name.value: np.round(scores[name].values[places], 6) for name in SHOWN}
    )


METHOD = Fold(
    "How people are scored",
    [
        Text(
            "For D and D̄, a person is matched with those in the same bins of the context, adding one variable at a "
            "time until no reference person is left (sequential coarsened exact matching, after Pappadà and Pauli). "
            "For δ, they are compared with their nearest neighbours in each class, by Gower distance."
        )
    ],
)

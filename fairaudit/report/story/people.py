"""The story of matching: one person and their ever fewer matches, and then the scores of everybody."""

import math
from functools import partial

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.messages import (
    TextRenderer,
    TranslatableText,
    capitalised,
    column_value_as_message_part,
    join_sentences,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.people.matching_steps import MatchingStep, matching_steps
from fairaudit.methods.people.scores import LISTED_SCORES
from fairaudit.report.blocks import Chart
from fairaudit.report.charts.figures import REFERENCE, escape_for_plotly, score_histogram
from fairaudit.report.charts.pictograms import CROWD_SIZE, PictogramRow, pictogram_chart
from fairaudit.report.story.scene import Scene
from fairaudit.report.story.subject import (
    first_subgroup_finding,
    mean_outcome_for_display,
    row_positions_of_harmed_people,
    variables_by_influence,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import score_name
from fairaudit.spec.repair_plan import ScoreName

_MOST_ROWS = 5
_IN_PLAIN_WORDS = {
    ScoreName.D: say("One person, against their matches"),
    ScoreName.D_BAR: say("People like them, against those matches"),
    ScoreName.DELTA: say("Their closest lookalikes on each side"),
}


def _matching_step_label(names: DisplayNames, person: int, step: MatchingStep, facts: int) -> TranslatableText:
    """Return the label of one matching step's row, which adds `facts` context variables to the row above."""
    if step.added_variable is None:
        name: TranslatableText = capitalised(names.reference)
    elif facts > 1:
        name = say("+ {count} more facts", count=facts)
    else:
        value = column_value_as_message_part(
            step.added_variable.labels[step.added_variable.bins[person]], step.added_variable.name
        )
        name = say("+ {column} {value}", column=names.column_name(step.added_variable.name), value=value)
    return say("{name} ({people})", name=name, people=step.head_count)


def _matches_chart(names: DisplayNames, person: int, steps: list[MatchingStep]) -> Chart:
    """Return a pictogram of a person's matches at each step, on one scale, and the last again with an icon each."""
    formatter, per_figure = NumberFormatter.for_people_in(names.study), math.ceil(steps[0].head_count / CROWD_SIZE)

    def crowd(label: TranslatableText, step: MatchingStep, size: int) -> PictogramRow:
        share = (
            names.outcome_verb().share_of_people_it_describes(step.mean_outcome)
            if formatter.measure.is_rate
            else step.share_better_off
        )
        return PictogramRow.with_share_coloured(label, share, REFERENCE, size)

    shown = sorted({*range(min(len(steps), _MOST_ROWS - 1)), len(steps) - 1})
    crowds = []
    for before, place in zip([0, *shown], shown, strict=False):
        label = _matching_step_label(names, person, steps[place], place - before)
        crowds.append(crowd(label, steps[place], math.ceil(steps[place].head_count / per_figure)))
    scale = say_singular_or_plural("A figure is {count} person.", "A figure is up to {count} people.", per_figure)
    if per_figure > 1 and steps[-1].head_count <= CROWD_SIZE:
        close_up = say("Close-up of those {people}", people=steps[-1].head_count)
        crowds.append(crowd(close_up, steps[-1], steps[-1].head_count))
        scale = say("A figure is up to {count} people, but one person in the close-up.", count=per_figure)
    coloured = names.outcome_verb().phrase if formatter.measure.is_rate else say("fared better than this person")
    caption = join_sentences(scale, say("The coloured ones {happened}.", happened=coloured))
    return Chart.hidden_or_shown_as_a_whole(
        partial(pictogram_chart, crowds, caption), formatter, say("One person's matches, as each fact is added")
    )


def _index_of_worst_treated_person(analysis: Analysis) -> int:
    """Return the index of the worst-treated person, taken from the subgroup that a finding names if there is one."""
    people = analysis.individual_scores()
    evidence = people.shrunken_d_scores
    if finding := first_subgroup_finding(analysis):
        is_harmed = np.isin(
            analysis.study.positions[people.protected_entry_indices], row_positions_of_harmed_people(analysis, finding)
        )
        evidence = np.where(is_harmed, evidence, np.inf) if is_harmed.any() else evidence
    return int(people.protected_entry_indices[np.argmin(evidence)])


def one_person_scene(analysis: Analysis) -> Scene:
    """Return the scene in which the strongest case's matches narrow, as variables are added in order of influence."""
    study = analysis.study
    names, person = DisplayNames(study), _index_of_worst_treated_person(analysis)
    row = int(study.columns.dataset.row_numbers[study.positions[person]])
    steps = matching_steps(study, person, variables_by_influence(analysis))
    level, count = mean_outcome_for_display(names, steps[-1].mean_outcome), steps[-1].head_count
    if len(steps) > 1:
        method = say("Each added fact leaves fewer {others} to compare with.", others=names.reference)
        matches = say("the last {count}", count=count)
    else:
        method, matches = None, say("all {count} {others}", count=count, others=names.reference)
    if study.outcome.measure.is_rate:
        happened = names.outcome_verb()
        if study.outcome.is_favourable[person] != happened.is_adverse:
            own = say("Row {row} is among those who {happened}.", row=row, happened=happened.phrase)
        else:
            own = say("Row {row} is not among those who {happened}.", row=row, happened=happened.phrase)
        theirs = say("Of {matches}, {level} {happened}.", matches=matches, level=level, happened=happened.phrase)
    else:
        amount: TranslatableText = mean_outcome_for_display(names, study.rate_or_mean(np.array([person])))
        amount = say("{amount} at full time", amount=amount) if study.question.per else amount
        own = say("Row {row} got {amount}.", row=row, amount=amount)
        theirs = say("The average of {matches} is {level}.", matches=matches, level=level)
    who = say("Take one of the {who}.", who=names.protected)
    words = join_sentences(who, own, method, theirs, say("One case proves nothing."))
    return Scene(words, [_matches_chart(names, person, steps)])


def _scores_verdict_sentence(analysis: Analysis) -> TranslatableText:
    """Return a sentence on whether the scores D are worse than chance, by the same test as the People
    page's verdict.
    """
    people, result = analysis.individual_scores(), analysis.selected_comparison_result()
    if result.gap.obstacle:
        return say("With this table, the scores say little.")
    if not people.are_worse_than_chance():
        return say("The first chart leans no further towards “treated worse” than luck explains.")
    leans = say("The first chart leans further towards “treated worse” than luck explains.")
    return join_sentences(leans, None if result.is_harm else say("That alone proves no harm."))


def score_histograms_scene(analysis: Analysis, log_scale: bool = False) -> Scene:
    """Return the scene with the histograms of the scores D, D̄ and δ, each beside its chance level."""
    study, people = analysis.study, analysis.individual_scores()

    def draw(name: ScoreName, render_text: TextRenderer) -> go.Figure:
        every_bar = range(len(people.score_scale.histogram_edges) - 1)
        figure = score_histogram(people, name, study.outcome.measure, log_scale, render_text, every_bar)
        title = escape_for_plotly(
            render_text(say("{name}: {what}", name=score_name(name), what=_IN_PLAIN_WORDS[name])), 30
        )
        figure.update_annotations(y=1, yanchor="bottom", font_size=13)
        return figure.update_layout(title={"text": title, "x": 0, "y": 0.93}, showlegend=False, margin_t=80, height=320)

    method = say(
        "All the {who} are compared like that, and each gets three scores. The grey line is what luck alone gives.",
        who=DisplayNames(study).protected,
    )
    words = join_sentences(method, _scores_verdict_sentence(analysis))
    charts = [
        Chart.hidden_or_shown_as_a_whole(
            partial(draw, name),
            NumberFormatter.for_people_in(study),
            say("Histogram of {score} with its chance level", score=score_name(name)),
        )
        for name in LISTED_SCORES
    ]
    return Scene(words, charts)

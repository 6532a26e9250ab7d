"""The People page's sortable list of protected people, and the comparators of the person who is selected."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.messages import ColumnHeading, TranslatableText, join_sentences, join_with_separator, say
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.show import data_grid, grid_height, show_blocks, table_rows_for_display
from fairaudit.dashboard.widgets import (
    bind_widget_to_display_setting,
    download_button,
    note_input,
    required_select,
    text_input,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.people.cem import weights_of_persons_matches
from fairaudit.methods.people.neighbours import neighbours_of
from fairaudit.methods.people.scores import LISTED, LISTED_SCORES, neighbour_delta_scores_of
from fairaudit.report.blocks import Heading, Text, footnote
from fairaudit.report.csv_lists import row_identifiers, scores_frame
from fairaudit.report.parts.people import format_individual_score
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import SCORE_NAMES, people_count, score_name
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.repair_plan import ScoreName
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.prepare import Study

_EVIDENCE = "Strength of evidence"
_ROWS_IN_SIGHT = 5  # of each list, so that the page stays within three screens


@dataclass(frozen=True, eq=False)
class _Comparators:
    """The people with whom one person was compared for one of the scores, and a sentence on how those people fared."""

    sentence: TranslatableText
    person_and_comparators: pd.DataFrame  # the person, then those they were compared with
    positions: Ints


def _variables_differing_from_person(study: Study, person: int, entry_indices: Ints) -> np.ndarray:
    """Return, for each of a person's comparators, the names of the context variables in which the two differ."""
    bins = study.bin_matrix()
    patterns, pattern = np.unique(bins[entry_indices] != bins[person], axis=0, return_inverse=True)
    names = np.array([variable.name for variable in study.context], object)
    return np.array([", ".join(names[differs]) for differs in patterns], object)[pattern]


def _table_of_comparators(study: Study, person: int, weights: Floats, distances: Floats | None) -> _Comparators:
    """Return the rows that one person is compared with, sorted by descending weight and then by ascending distance."""
    entries = np.flatnonzero(weights)
    _, first, row = np.unique(study.positions[entries], return_index=True, return_inverse=True)
    share, rows = np.bincount(row, weights[entries]), entries[first]
    order = np.lexsort((np.zeros(len(rows)) if distances is None else distances[rows], -share))
    shown = np.r_[person, rows[order]]
    lead = row_identifiers(study, study.positions[shown])
    lead["weight (%)"] = np.r_[np.nan, (100 * share[order]).round(2)]
    if distances is not None:
        lead["distance"] = distances[shown].round(3)
    differences = _variables_differing_from_person(study, person, shown[1:]) if study.context else [""] * len(rows)
    lead["differs in"] = [ENGLISH(say("(this person)")), *differences]
    question = study.question
    frame = table_rows_for_display(
        study.columns, study.positions[shown], lead, [question.outcome, *(question.context or ())]
    )
    frame.insert(0, question.outcome, frame.pop(question.outcome))
    outcome, formatter = study.outcome, _number_formatter_for_people(study, entries)
    if isinstance(outcome, AmountOutcome):
        amount = _pay_amount_phrase(study, formatter, outcome.measure.standardised_to_amount(weights @ outcome.values))
        if outcome.measure.is_relative:
            got = say("By weight, they got {amount}. That is a geometric mean, as gaps are in percent.", amount=amount)
        else:
            got = say("By weight, they got {amount}.", amount=amount)
    else:
        happened = DisplayNames(study).outcome_verb()
        rate = formatter.percent(happened.share_of_people_it_describes(weights[outcome.is_favourable].sum()))
        got = say("By weight, {share} of them {happened}.", share=rate, happened=happened.phrase)
    poor = say("Nobody in the reference class is alike in all the context, so these are a poor match.")
    compared = say("Compared with {people}.", people=people_count(study.sampling_design.head_count(entries)))
    return _Comparators(
        join_sentences(compared, got, None if _person_has_exact_match(study, person) else poor),
        frame,
        study.positions[shown],
    )


def _number_formatter_for_people(study: Study, entry_indices: Ints) -> NumberFormatter:
    return NumberFormatter.for_people_in(study.people_behind_statistic(entry_indices)).with_outcome_scale(
        study.outcome.measure
    )


def _pay_amount_phrase(study: Study, formatter: NumberFormatter, value: float) -> TranslatableText:
    """Return a phrase for an amount of pay, which adds “at full time” if the amount was scaled by hours."""
    if study.question.per is None:
        return formatter.amount(value)
    return say("{amount} when scaled to full time", amount=formatter.amount(value))


def _outcome_and_scores_text(study: Study, person: int, table_row: pd.Series) -> TranslatableText:
    """Return the sentences on one person's outcome and scores."""
    outcome, formatter = study.outcome, _number_formatter_for_people(study, np.array([person]))
    who = say("Row {row}", row=int(table_row["row"]))
    if "id" in table_row:
        who = say("{row} (ID {id})", row=who, id=str(table_row["id"]))
    if isinstance(outcome, AmountOutcome):
        got = say("{who} got {amount}.", who=who, amount=_pay_amount_phrase(study, formatter, outcome.amounts[person]))
    elif outcome.is_favourable[person]:
        got = say("{who} had a favourable outcome.", who=who)
    else:
        got = say("{who} had an unfavourable outcome.", who=who)
    scores = (
        join_with_separator(" ", [score_name(name), format_individual_score(formatter, table_row[name])])
        for name in LISTED_SCORES
    )
    return join_sentences(got, say("Their scores: {scores}.", scores=join_with_separator(", ", scores)))


def _person_has_exact_match(study: Study, person: int) -> bool:
    bins = study.bin_matrix()
    return bool((bins[~study.protected] == bins[person]).all(axis=1).any())


def _comparators_by_score(analysis: Analysis, person: int) -> dict[str, _Comparators]:
    """Return the comparison people of one protected person, as a dictionary with a list for each kind of score."""
    study = analysis.study
    matched = weights_of_persons_matches(
        study.bin_matrix(),
        study.protected,
        study.sampling_design.weights,
        person,
        analysis.individual_scores().sampled_variable_orders,
    )
    k = analysis.settings.neighbours
    distance, near = neighbours_of(study.context, study.protected, study.sampling_design.people_per_entry, person, k)
    lists = {
        "Reference matches (D)": (matched, None),
        "Reference neighbours (δ)": (near * ~study.protected, distance),
        "Protected neighbours (δ)": (near * study.protected, distance),
    }
    return {title: _table_of_comparators(study, person, *found) for title, found in lists.items() if found[0].any()}


def _person_details(workspace: Workspace, analysis: Analysis, scores: pd.DataFrame, line: int) -> None:
    study, row = analysis.study, scores["row"].iloc[line]
    person = int(analysis.individual_scores().protected_entry_indices[study.rows_with_individual_scores[1][line]])
    show_blocks(Text(_outcome_and_scores_text(study, person, scores.iloc[[line]].astype(object).iloc[0])))
    bins = (
        say("{column} {values}", column=ColumnHeading(one.name), values=one.labels[one.bins[person]])
        for one in study.context
        if one.edges
    )
    if message := join_with_separator("; ", bins):
        show_blocks(footnote(say("For matching, these count as the same as theirs: {bins}.", bins=message)))
    file, number = study.columns.dataset.file_and_row_of(int(study.rows_with_individual_scores[0][line]))
    notes = workspace.open_audit.notes.people.setdefault(file, {})
    hint = "It goes into the case lists and the saved audit, and never into the report."
    note_input(workspace, "Your note on this person", f"person/{file}", notes, number, help=hint)
    asked = (study, analysis.settings, line)
    lists = workspace.memo.get("comparisons", asked, lambda: _comparators_by_score(analysis, person))
    for tab, (title, found) in zip(st.tabs(list(lists)) if lists else (), lists.items(), strict=True):
        with tab:
            show_blocks(Text(found.sentence))
            data_grid(found.person_and_comparators, _ROWS_IN_SIGHT)
            name = download_contents.csv_name_for(f"row {row} {title.partition(' (')[0]}")
            download_button(
                workspace, "These rows", name, partial(download_contents.rows_csv, found.positions), key=title
            )


def _scores_with_sort_key(analysis: Analysis) -> tuple[pd.DataFrame, Floats]:
    found, places = analysis.individual_scores(), analysis.study.rows_with_individual_scores[1]
    scores = scores_frame(analysis.study, found).assign(**{"exact matches": found.exact_match_counts[places]})
    return scores, found.shrunken_d_scores[places]


def _compute_missing_delta_scores(analysis: Analysis, scores: pd.DataFrame, lines: Ints) -> None:
    """Compute the score δ for the given lines of `scores`, where it was computed only for a sample of people."""
    study, found = analysis.study, analysis.individual_scores()
    if found.delta_score_sample_size and len(lines := lines[scores[ScoreName.DELTA].isna().to_numpy()[lines]]):
        entries = found.protected_entry_indices[study.rows_with_individual_scores[1][lines]]
        scores.loc[lines, ScoreName.DELTA] = neighbour_delta_scores_of(study, entries, analysis.settings.neighbours)


def people_list(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the searchable list of protected people, worst treated first, and the selected person's comparators."""
    study = analysis.study
    known = [
        name
        for name in LISTED_SCORES
        if name != ScoreName.DELTA or not analysis.individual_scores().delta_score_sample_size
    ]
    orders: dict[str, ScoreName | None] = {_EVIDENCE: None} | {SCORE_NAMES[name]: name for name in known}
    show_blocks(Heading(say("Cases to review")))
    left, right = st.columns(2)
    with left:
        hint = "The evidence is strongest where a bad outcome stands against many matches, and against the model."
        score = orders[
            required_select(
                "Worst first, by", bind_widget_to_display_setting(workspace, "sort by"), list(orders), help=hint
            )
        ]
    with right:
        wanted = text_input("Find a row number or an ID", bind_widget_to_display_setting(workspace, "find person"))
    scores, evidence = workspace.memo.get("scores", (study, analysis.settings), lambda: _scores_with_sort_key(analysis))
    merit = (
        evidence
        if score is None
        else -analysis.individual_scores().score_scale.sign_meaning_worse_treatment(score) * scores[score].to_numpy()
    )
    lines = np.lexsort((evidence, merit))
    if wanted:
        hits = scores["row"] == (int(digits) if (digits := wanted.replace(",", "")).isdecimal() else -1)
        hits |= scores["id"].astype("str").str.strip() == wanted if "id" in scores else False
        lines = lines[hits.to_numpy()[lines]]
    if not len(lines):
        if "id" in scores:
            show_blocks(Text(say("No protected person has the row number or ID “{wanted}”.", wanted=wanted)))
        else:
            show_blocks(
                Text(
                    say(
                        "No protected person has the row number “{wanted}”. "
                        "To search by ID, name the {--id} under “More” on the Question page.",
                        wanted=wanted,
                    )
                )
            )
        return
    shown = lines[:LISTED]
    _compute_missing_delta_scores(analysis, scores, shown)
    lead = scores.iloc[shown].round(3).rename(columns=SCORE_NAMES)
    if study.outcome.measure.is_relative:
        headings = {SCORE_NAMES[name]: f"{SCORE_NAMES[name]} (%)" for name in LISTED_SCORES}
        lead = lead.assign(**{name: (100 * lead[name]).round(1) for name in headings}).rename(columns=headings)
    frame = table_rows_for_display(
        study.columns, study.rows_with_individual_scores[0][shown], lead, [study.question.outcome]
    )
    key = f"people/{workspace.edition}/{id(study)}/{score}/{wanted}"
    rows, last = scores["row"].to_numpy()[shown], workspace.view.get("person")
    ticked: Any = {"selection": {"rows": np.flatnonzero(rows == last).tolist()}}
    event = st.dataframe(
        frame,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        selection_default=ticked,
        key=key,
        height=grid_height(frame, _ROWS_IN_SIGHT),
        placeholder="",
    )
    if picked := event["selection"]["rows"]:
        workspace.view["person"] = int(rows[picked[0]])
    some = say("The worst {some} of {all}.", some=len(shown), all=len(lines)) if len(lines) > len(shown) else None
    how = say("Click a heading to sort; tick a row to see whom that person was compared with.")
    show_blocks(footnote(join_sentences(some, how)))
    show_blocks(Heading(say("Whom this person was compared with")))
    _person_details(workspace, analysis, scores, int(shown[next(iter(picked), 0)]))
    if notes := study.columns.dataset.notes_keyed_by_row_position(workspace.open_audit.notes.people):
        with st.expander(f"All your notes on people ({len(notes):,})"):
            data_grid(pd.DataFrame({"row": study.columns.dataset.row_numbers[list(notes)], "note": notes.values()}))

"""The sortable list of people, and whom one of them was compared with."""

import numpy as np
import pandas as pd
import streamlit as st

from fairaudit.analysis import Analysis
from fairaudit.arrays import Floats
from fairaudit.dashboard.show import MOST_ROWS, grid, show, table_rows
from fairaudit.dashboard.widgets import (
    required,
    text,
    view,
)
from fairaudit.dashboard.workspace import Workspace
from fairaudit.people.cem import comparison_weights
from fairaudit.people.neighbours import neighbours_of
from fairaudit.people.scores import SHOWN, WORSE
from fairaudit.present.blocks import Heading, Text
from fairaudit.present.people import identities, scores_frame
from fairaudit.present.words import SCORE_NAMES, percent, signed

_SAME_ROWS = 200


def _compared(analysis: Analysis, weights: Floats, **extra: Floats) -> tuple[pd.DataFrame, int]:
    """The rows that carry weight, heaviest first, and how many there are."""
    study = analysis.study
    people = np.flatnonzero(weights)
    positions, first, row = np.unique(study.positions[people], return_index=True, return_inverse=True)
    share = np.bincount(row, weights[people])
    top = np.lexsort((*(values[people[first]] for values in extra.values()), -share))[:_SAME_ROWS]
    lead = identities(analysis.study, positions[top]).assign(**{"weight (%)": (100 * share[top]).round(2)})
    lead = lead.assign(**{name: values[people[first[top]]].round(3) for name, values in extra.items()})
    return table_rows(analysis.columns, positions[top], lead), len(positions)


def _comparisons(analysis: Analysis, place: int) -> dict[str, tuple[str, pd.DataFrame, int]]:
    study, people = analysis.study, analysis.people()
    person = int(people.people[place])
    matched = comparison_weights(study.bins(), study.protected, study.design.weights, person, people.orders)
    distance, near = neighbours_of(
        study.context, study.protected, study.design.counts, person, analysis.settings.neighbours
    )
    lists = {
        "Reference matches (D)": (matched, {}),
        "Reference neighbours (δ)": (near * ~study.protected, {"distance": distance}),
        "Protected neighbours (δ)": (near * study.protected, {"distance": distance}),
    }
    return {
        title: (
            f"By weight, {percent(weights[study.outcome.favoured].sum())} of them had a favourable outcome.",
            *_compared(analysis, weights, **extra),
        )
        for title, (weights, extra) in lists.items()
        if weights.any()
    }


def _one_person(workspace: Workspace, analysis: Analysis, scores: pd.DataFrame, line: int) -> None:
    positions, places = analysis.study.scored_rows
    favoured = analysis.study.outcome.favoured[analysis.people().people[places[line]]]
    identity = f" (ID {scores['id'].iloc[line]})" if "id" in scores else ""
    values = ", ".join(f"{SCORE_NAMES[name]} {signed(scores[name].iloc[line])}" for name in SHOWN)
    outcome = "a favourable" if favoured else "an unfavourable"
    show(Text(f"Row {scores['row'].iloc[line]:,}{identity} had {outcome} outcome. {values}."))
    grid(table_rows(analysis.columns, positions[[line]], identities(analysis.study, positions[[line]])))
    lists = workspace.memo.get(
        "comparisons", (analysis.study, analysis.settings, line), lambda: _comparisons(analysis, places[line])
    )
    for tab, (sentence, frame, total) in zip(st.tabs(list(lists)), lists.values(), strict=True):
        with tab:
            show(Text(sentence))
            grid(frame, total)


def people_list(workspace: Workspace, analysis: Analysis) -> None:
    show(Heading("Cases to review"))
    left, right = st.columns(2)
    with left:
        score = required("Worst first, by", view(workspace, "sort by"), SHOWN, format_func=SCORE_NAMES.get)
    with right:
        wanted = text("Find a row number or an ID", view(workspace, "find person"))
    scores = workspace.memo.get(
        "scores", (analysis.study, analysis.settings), lambda: scores_frame(analysis.study, analysis.people())
    )
    lines = np.argsort(-WORSE[score] * scores[score].to_numpy(), kind="stable")
    if wanted:
        hits = scores["row"] == (int(digits) if (digits := wanted.replace(",", "")).isdecimal() else -1)
        hits |= scores["id"].astype("str").str.strip() == wanted if "id" in scores else False
        lines = lines[hits.to_numpy()[lines]]
    if not len(lines):
        show(Text(f"No protected person has the row number or ID “{wanted}”."))
        return
    shown = lines[:MOST_ROWS]
    frame = table_rows(
        analysis.columns, analysis.study.scored_rows[0][shown], scores.iloc[shown].round(3).rename(columns=SCORE_NAMES)
    )
    key = f"people/{workspace.edition}/{id(analysis.study)}/{score}/{wanted}"
    event = st.dataframe(
        frame, hide_index=True, on_select="rerun", selection_mode="single-row", key=key, placeholder=""
    )
    count = f"The worst {len(shown):,} of {len(lines):,}. " if len(lines) > len(shown) else ""
    show(Text(f"{count}Click a heading to sort; tick a row to see whom that person was compared with.", small=True))
    show(Heading("Whom this person was compared with"))
    _one_person(workspace, analysis, scores, int(shown[next(iter(event["selection"]["rows"]), 0)]))

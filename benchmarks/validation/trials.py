"""One unit of each experiment. Each is seeded by its arguments and returns plain records."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit

from fairaudit.engine.analysis import Analysis
from fairaudit.experiments import hiring
from fairaudit.experiments.employer import simulate_applicants, with_hiring_decisions
from fairaudit.methods.gap.results import GapVerdict
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.spec.question import Question
from validation import employers, peers, traps
from validation.simulate import World
from validation.worlds import SOURCES, world

Records = list[dict[str, Any]]
DRAWS_PER_SAMPLE = 5
PLANTED_GAP = 0.1
VICTIMS = {
    "Tech-support": {"occupation": "Tech-support"},
    "Prof-specialty": {"occupation": "Prof-specialty"},
    "Married": {"marital-status": "Married-civ-spouse"},
}


def _rng(*keys: int) -> np.random.Generator:
    return np.random.default_rng([2026, *keys])


def _people(name: str, size: int, sample: int) -> World:
    """A size of 0 is the whole table."""
    return world(name).subsample(size, _rng(list(SOURCES).index(name), size, sample)) if size else world(name)


@cache
def _whole(name: str) -> Analysis:
    """The models of who is comparable do not depend on the outcomes, so the draws on a whole table share them."""
    return world(name).draw(_rng())


def _draw(people: World, name: str, size: int, keys: tuple[int, ...], earlier: Analysis | None = None) -> Analysis:
    return people.draw(_rng(list(SOURCES).index(name), size, *keys), earlier if size else _whole(name))


def fair(name: str, size: int, sample: int) -> Records:
    people, analysis, records = _people(name, size, sample), None, []
    for draw in range(DRAWS_PER_SAMPLE):
        analysis = _draw(people, name, size, (sample, draw, 1), analysis)
        gap, scores = analysis.gap(), analysis.individual_scores().scores
        record = {
            "draw": draw,
            "tested": not gap.obstacle,
            "covers": gap.low <= 0 <= gap.high,
            "estimate": gap.estimate,
            "flagged": len(analysis.flagged_groups()),
            "accused": gap.verdict == GapVerdict.PROTECTED_WORSE,
            "rules": peers.rules_alone(analysis),
        }
        for score in ("D", "D_bar", "delta"):
            record |= {score: scores[score].marked.observed, f"{score} expected": scores[score].marked.expected}
        if draw < 2:
            planted = _draw(people.with_gap(PLANTED_GAP), name, size, (sample, draw, 2), analysis)
            gap = planted.gap()
            record |= {"planted covers": gap.low <= -PLANTED_GAP <= gap.high, "planted estimate": gap.estimate}
            record["planted found"] = gap.verdict == GapVerdict.PROTECTED_WORSE
        records.append(record)
    return records


def trap(name: str, draw: int) -> Records:
    """Every other draw also has a planted gap, in a world of its own."""
    rng = _rng(99, list(traps.FAIR).index(name), draw)
    analysis = traps.FAIR[name](rng).audit(rng)
    gap = analysis.gap()
    record = {
        "covers": gap.low <= 0 <= gap.high,
        "accused": gap.verdict == GapVerdict.PROTECTED_WORSE,
        "flagged": len(analysis.flagged_groups()) > 0,
    }
    if draw % 2 and name != traps.RARE:
        gap = traps.FAIR[name](rng).audit(rng, PLANTED_GAP).gap()
        record["planted covers"] = gap.low <= -PLANTED_GAP <= gap.high
    return [record]


def follower(name: str, draw: int) -> Records:
    rng = _rng(98, list(traps.FOLLOWED).index(name), draw)
    concerns = traps.FOLLOWED[name](rng).audit(rng, PLANTED_GAP).method_results.context_variable_checks().concerns
    named = [concern.column == traps.FOLLOWER for concern in concerns]
    return [{"named": any(named), "other": not all(named)}]


def employer(name: str, firm: int) -> Records:
    return employers.audits(name, firm)


def group_interval(draw: int) -> Records:
    """Women with a degree have 0.6 times the odds. Only a group that is flagged as exactly that is recorded."""
    table, log_odds = simulate_applicants(2_500, 4, rng := _rng(97, draw))
    victims = (table["Sex"] == "Female") & (table["Degree"] == "Yes")
    table = with_hiring_decisions(table, expit(log_odds + np.log(0.6) * victims), rng)
    context = ("Department", "Years of experience", "Degree")
    found = Analysis.from_question(
        table, Question("Hired", ("Sex",), ("Yes",), protected=("Female",), context=context)
    ).flagged_groups()
    exact = (group for group in found if group.conditions == {"Sex": "Female", "Degree": "Yes"})
    return [{"held": bool(group.low <= 0.6 <= group.high), "estimate": group.odds_ratio} for group in exact]


def _with_victims(group: str, factor: float) -> tuple[World, np.ndarray]:
    adult = world("Adult by race")
    victims = adult.protected & np.all([adult.table[c] == value for c, value in VICTIMS[group].items()], axis=0)
    return adult.with_odds_cut(victims, factor), victims


def _power_draw(group: str, factor: float, draw: int) -> tuple[Analysis, np.ndarray]:
    people, victims = _with_victims(group, factor)
    return _draw(people, "Adult by race", 0, (list(VICTIMS).index(group), int(10 * factor), draw, 3)), victims


def _jaccard(found: FlaggedGroups, victims: np.ndarray) -> float:
    """The best overlap of a flagged group with the victims: shared rows over rows in either."""
    shared = [(victims[group.members].sum(), group.size) for group in found]
    return max((float(both / (size + victims.sum() - both)) for both, size in shared), default=0.0)


def power(group: str, factor: float, draw: int) -> Records:
    analysis, victims = _power_draw(group, factor, draw)
    found = analysis.flagged_groups()
    return [
        {
            "victims": int(victims.sum()),
            "flagged": len(found),
            "jaccard": _jaccard(found, victims),
            "finding": any(one.conditions == VICTIMS[group] for one in analysis.findings()),
            "rules": peers.rules_alone(analysis),
        }
    ]


def peers_fair(name: str, size: int, sample: int) -> Records:
    analysis = _draw(_people(name, size, sample), name, size, (sample, 0, 1))
    scans = {scan: peers.names_protected(peers.subset_scan(analysis, penalty)) for scan, penalty in peers.SCANS.items()}
    return [{"divexplorer": sum(map(peers.names_protected, peers.divexplorer(analysis)))} | scans]


def peers_power(group: str, factor: float, draw: int) -> Records:
    analysis, victims = _power_draw(group, factor, draw)
    truth = {peers.CLASS: {"protected"}} | {column: {value} for column, value in VICTIMS[group].items()}
    patterns = [pattern for pattern in peers.divexplorer(analysis, support=0.01) if peers.names_protected(pattern)]
    record: dict[str, Any] = {"divexplorer": len(patterns), "divexplorer lists it": truth in patterns}
    frame, victims = peers.binned(analysis), victims[analysis.study.positions]
    for scan, penalty in peers.SCANS.items():
        subset = peers.subset_scan(analysis, penalty)
        inside = np.all([np.ones(len(frame), bool), *(frame[c].isin(labels) for c, labels in subset.items())], axis=0)
        record[scan] = len(subset), float((inside & victims).sum() / (inside | victims).sum())
    return [record]


def hiring_design(
    group_count: int, has_noise: bool, groups_overlap: bool, groups_share_an_age: bool, seed: int
) -> Records:
    made = hiring.generate_hiring_table(
        hiring.Scenario(group_count, has_noise, groups_overlap, groups_share_an_age), seed
    )
    found = Analysis.from_question(made.table, hiring.QUESTION).with_largest_category_as_reference().groups("everyone")
    default = {
        "method": "default",
        "found": len(found),
        "recovered": made.count_planted_groups_found([group.members for group in found]),
    }
    return [default, *([] if groups_share_an_age else hiring.sweep_support_and_confidence(made).to_dict("records"))]


def hiring_findings(group_count: int, has_noise: bool, groups_overlap: bool, seed: int) -> Records:
    """The same tables, audited like for like against the ages in which nothing is planted, as the Lab does."""
    made = hiring.generate_hiring_table(hiring.Scenario(group_count, has_noise, groups_overlap), seed)
    unharmed = tuple(age for age in hiring.AGES if all(group["Age"] != age for group in made.planted_groups))
    analysis = Analysis.from_question(made.table, replace(hiring.QUESTION, reference=unharmed))
    findings = analysis.findings()
    opened = [analysis.with_selected_comparison(one.widened_to_whole_table()) for one in findings]
    on_groups = (
        part for one in (analysis, *opened) for group in one.flagged_groups() for part in (group, *group.within)
    )
    return [
        {
            "on groups": made.count_planted_groups_found([group.members for group in on_groups]),
            "on overview": made.count_planted_groups_found([np.sort(one.gap.about[0].rows()) for one in findings]),
            "findings": len(findings),
        }
    ]

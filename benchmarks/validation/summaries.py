"""The trials' records, summed up as tables of text."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from fairaudit.experiments.hiring import GRADES, Scenario
from validation import employers
from validation.peers import SCANS
from validation.traps import FAIR, FOLLOWED
from validation.trials import PLANTED_GAP

_SCORES = {"D": "D", "D_bar": "D̄", "delta": "δ"}


def _count(hits: float, total: float) -> str:
    return f"{hits:,.0f} of {total:,.0f} ({hits / total:.1%})" if total else "none"


def _share(flags: pd.Series) -> str:
    flags = flags.dropna().astype(bool)
    return _count(flags.sum(), len(flags))


def _designs(fair: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    for (name, size), draws in fair.replace({"size": {0: 10**9}}).groupby(["name", "size"]):
        yield {"Context": name, "Rows": "all" if size == 10**9 else f"{size:,}"}, draws


def _main_designs(hiring: pd.DataFrame, method: str) -> pd.DataFrame:
    return hiring[~hiring["groups_share_an_age"] & (hiring["method"] == method)]


def _professionals(power: pd.DataFrame) -> pd.DataFrame:
    return power[(power["group"] == "Prof-specialty") & (power["factor"] == 2.5)]


def headline(hiring: pd.DataFrame, fair: pd.DataFrame, power: pd.DataFrame) -> pd.DataFrame:
    tested, default, grid = fair[fair["tested"]], _main_designs(hiring, "default"), _main_designs(hiring, "filter")
    rows = [
        ("Fair draws in which some group is flagged", _share(fair["flagged"] > 0), "at most 5%"),
        ("Fair draws whose 95% interval covers 0", _share(tested["covers"]), "93–97%"),
        ("Draws with a planted gap whose interval covers it", _share(tested["planted covers"]), "93–97%"),
        ("Odds cut by 2.5 in Prof-specialty, found exactly", _share(_professionals(power)["jaccard"] == 1), "85%"),
        (
            "Planted hiring groups recovered row for row",
            _count(default["recovered"].sum(), default["group_count"].sum()),
            "98%",
        ),
        ("Useful hiring findings, over all thresholds", _count(grid["useful"].sum(), grid["found"].sum()), "95%"),
    ]
    return pd.DataFrame(rows, columns=["Measure", "Result", "Aim"])


def trap_table(traps: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "covers": "Interval covers 0",
        "accused": "“Protected fared worse”",
        "flagged": "Group flagged",
        "planted covers": "Covers a planted −10",
    }
    worlds = [*((name, traps[traps["name"] == name]) for name in FAIR), ("**All**", traps)]
    return pd.DataFrame(
        [{"World": name} | {title: _share(draws[c]) for c, title in columns.items()} for name, draws in worlds]
    )


def follower_table(draws: pd.DataFrame) -> pd.DataFrame:
    rows = [(name, *(_share(draws.loc[draws["name"] == name, c]) for c in ("named", "other"))) for name in FOLLOWED]
    return pd.DataFrame(rows, columns=["The column", "A concern names it", "A concern names a sound column"])


def fair_designs(fair: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for design, draws in _designs(fair):
        alarms, covers = draws["flagged"] > 0, draws.loc[draws["tested"], "covers"]
        worst = stats.binom.sf([alarms.sum() - 1, (~covers).sum() - 1], [len(alarms), len(covers)], 0.05).min()
        rows.append(
            design
            | {
                "Group flagged": _share(alarms),
                "Interval covers 0": _share(covers),
                "“Protected fared worse”": _share(draws["accused"]),
                "Mean gap (points)": f"{100 * draws['estimate'].mean():+.2f}",
                "p": f"{worst:.2f}",
            }
        )
    return pd.DataFrame(rows)


def planted_gap(fair: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        design
        | {
            f"Interval covers −{100 * PLANTED_GAP:.0f}": _share(draws["planted covers"]),
            "Mean estimate (points)": f"{100 * draws['planted estimate'].mean():+.1f}",
            "“Protected fared worse”": _share(draws["planted found"]),
        }
        for design, draws in _designs(fair[fair["tested"]])
    )


def power_table(power: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Non-white people in": group,
            "People": f"{people:,}",
            "Odds cut by": f"{factor:g}",
            "Some group flagged": _share(draws["flagged"] > 0),
            "Overlap of half or more": _share(draws["jaccard"] >= 0.5),
            "Exactly that group": _share(draws["jaccard"] == 1),
            "Among the findings": _share(draws["finding"]),
        }
        for (people, group, factor), draws in power.groupby(["victims", "group", "factor"])
    )


def fair_employers(draws: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {"World": name, "Any finding": _share(draws[draws["name"] == name]["any"])} for name in employers.FAIR
    )


def harmed_employers(draws: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Planted": name,
            "Found": _share(some["found"]),
            "Of those, one finding names exactly them": _share(found["named"] & ~found["twice"].astype(bool)),
            "Another trait blamed": _share(some["other trait"]),
            "Findings' intervals that hold the truth": _count(some["held"].sum(), some["intervals"].sum()),
            "The whole class's interval holds it": _share(some["class held"]),
        }
        for name in employers.HARMED
        for some in [draws[draws["name"] == name]]
        for found in [some[some["found"].astype(bool)]]
    )


def repaired_employers(draws: pd.DataFrame) -> pd.DataFrame:
    repaired = draws[draws["found again"].notna()]
    worlds = [(name, some) for name in employers.HARMED if len(some := repaired[repaired["name"] == name])]
    return pd.DataFrame(
        {
            "Planted": name,
            "As many changes as the findings tell": _share(some["as told"]),
            "A fresh audit has a finding": _share(some["found again"]),
        }
        for name, some in [*worlds, ("**All**", repaired)]
    )


def hiring_findings(draws: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Planted": f"{groups}, {'with' if overlap else 'no'} overlap",
            "Recovered on Groups": _count(some["on groups"].sum(), some["group_count"].sum()),
            "Recovered on the Overview": _count(some["on overview"].sum(), some["group_count"].sum()),
            "Other findings": (some["findings"] - some["on overview"]).sum(),
        }
        for (groups, overlap), some in draws.groupby(["group_count", "groups_overlap"])
    )


def group_interval(groups: pd.DataFrame) -> pd.DataFrame:
    figures = {"Interval holds 0.6": _share(groups["held"]), "Median estimate": f"{groups['estimate'].median():.2f}"}
    return pd.DataFrame([figures])


def chance_level(fair: pd.DataFrame) -> pd.DataFrame:
    def beside(draws: pd.DataFrame, score: str) -> str:
        real, shown = draws[score].mean(), draws[f"{score} expected"].mean()
        missed = abs(shown - real) > max(3, 0.15 * real)
        return f"{shown:.1f} ({real:.1f} ± {draws[score].sem():.1f})" + " ✗" * bool(missed)

    return pd.DataFrame(
        design | {f"{name}: shown (real)": beside(draws, score) for score, name in _SCORES.items()}
        for design, draws in _designs(fair)
    )


def peers_on_fair_draws(fair: pd.DataFrame, peers: pd.DataFrame) -> pd.DataFrame:
    same = fair[fair["draw"] == 0].merge(peers, on=["name", "size", "sample"])
    counts = {
        "FairAudit": same["flagged"],
        "Rule mining alone": same["rules"],
        "DivExplorer": same["divexplorer"],
    } | {scan: same[scan].astype(int) for scan in SCANS}
    return pd.DataFrame(
        {
            "Tool": tool,
            "Fair draws with a group of the protected class": _share(found > 0),
            "Such groups: median": f"{found.median():,.0f}",
            "Most": f"{found.max():,}",
        }
        for tool, found in counts.items()
    )


def peers_on_planted_draws(power: pd.DataFrame, peers: pd.DataFrame) -> pd.DataFrame:
    same = power.merge(peers, on=["group", "factor", "draw"]).sort_values("draw")
    return pd.DataFrame(
        {
            "Draw": draw["draw"] + 1,
            "FairAudit": f"{draw['flagged']} flagged, overlap {draw['jaccard']:.2f}",
            "Rule mining alone": f"{draw['rules']:,} rules",
            "DivExplorer": f"{draw['divexplorer']:,} patterns, the true one "
            + ("among them" if draw["divexplorer lists it"] else "not among them"),
        }
        | {scan: "{} conditions, overlap {:.2f}".format(*draw[scan]) for scan in SCANS}
        for draw in same.to_dict("records")
    )


def hiring_counts(hiring: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for method, title in (("rules", "Rules alone"), ("filter", "After the filter")):
        runs = _main_designs(hiring, method)
        for grade in ("found", *GRADES):
            counts = runs[grade]
            quartiles = counts.quantile([0, 0.25, 0.5, 0.75, 1]).map("{:,.0f}".format)
            rows.append(
                (title, grade.replace("found", "all"), f"{counts.mean():.2f}", f"{counts.std():.2f}", *quartiles)
            )
    return pd.DataFrame(rows, columns=["Method", "Grade", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max"])


def _recovery(design: Scenario, default: pd.DataFrame) -> dict[str, str]:
    return {
        "Design": f"{design.group_count} planted; {design.label}",
        "Recovered row for row": _count(default["recovered"].sum(), default["group_count"].sum()),
        "Other groups returned": f"{(default['found'] - default['recovered']).sum():.0f}",
    }


def hiring_designs(hiring: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for parts, runs in hiring[~hiring["groups_share_an_age"]].groupby(["group_count", "has_noise", "groups_overlap"]):
        sums = runs.groupby("method")[["useful", "found"]].sum()
        useful = {
            f"Useful: {method}": f"{sums['useful'][method] / sums['found'][method]:.1%}"
            for method in ("rules", "filter")
        }
        rows.append(_recovery(Scenario(*parts), runs[runs["method"] == "default"]) | useful)
    return pd.DataFrame(rows)


def shared_age(hiring: pd.DataFrame) -> pd.DataFrame:
    designs = hiring[hiring["groups_share_an_age"]].groupby(["group_count", "has_noise", "groups_overlap"])
    return pd.DataFrame(_recovery(Scenario(*parts), runs) for parts, runs in designs)

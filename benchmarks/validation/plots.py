"""The papers' figures."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from fairaudit.experiments.hiring import DESIGNS, Scenario
from fairaudit.report.charts.figures import GREEN, GREY, PROTECTED, PURPLE, REFERENCE


def _runs(hiring: pd.DataFrame, method: str, design: Scenario) -> pd.DataFrame:
    same = [hiring[part] == value for part, value in vars(design).items()]
    return hiring[np.all(same, axis=0) & (hiring["method"] == method)].sort_values(["seed", "support", "confidence"])


def usefulness(hiring: pd.DataFrame, method: str) -> Figure:
    figure = Figure((10, 6.5), layout="constrained")
    axes = figure.subplots(3, 4, sharex=True, sharey=True)
    colours = colormaps["cividis"].with_extremes(bad="white")
    for axis, design in zip(axes.flat, DESIGNS, strict=True):
        sums = _runs(hiring, method, design).groupby(["confidence", "support"])[["useful", "found"]].sum()
        shares = (100 * sums["useful"] / sums["found"]).unstack()
        mesh = axis.pcolormesh(100 * shares.columns, 100 * shares.index, shares, cmap=colours, vmin=0, vmax=100)
        axis.set_title(f"{design.group_count} planted; {design.label}", fontsize=9)
    figure.colorbar(mesh, ax=axes, label="Useful findings (%); white: no findings", shrink=0.6)
    figure.supxlabel("Support (%)")
    figure.supylabel("Confidence (%)")
    figure.suptitle("Rules alone" if method == "rules" else "After the filter")
    return figure


def rules_against_groups(hiring: pd.DataFrame) -> Figure:
    figure = Figure((10, 6), layout="constrained")
    axes = figure.subplots(2, 3, sharex=True, sharey="row")
    styles = [(REFERENCE, "o"), (GREEN, "s"), (PROTECTED, "^"), (PURPLE, "x")] * 3
    for design, (colour, marker) in zip(DESIGNS, styles, strict=True):
        rules, kept = (_runs(hiring, method, design)["found"].to_numpy() for method in ("rules", "filter"))
        top, bottom = axes[:, design.group_count - 1]
        style = {"color": colour, "marker": marker, "s": 14, "alpha": 0.5}
        top.scatter(rules[rules > 0], kept[rules > 0], label=design.label, **style)
        bottom.scatter(rules[kept > 0], (kept / np.maximum(rules, 1))[kept > 0], **style)
        top.set(title=f"{design.group_count} planted", xscale="log", yticks=range(4))
        bottom.set(yscale="log", xlabel="Rules mined")
    axes[0, 0].set_ylabel("Groups after the filter")
    axes[1, 0].set_ylabel("Groups per rule")
    axes[0, 0].legend(fontsize=8)
    return figure


def scores(by_table: dict[str, pd.DataFrame], quantiles: bool) -> Figure:
    original, *scenarios = by_table
    figure = Figure((11, 7), layout="constrained")
    axes = figure.subplots(len(scenarios), by_table[original].shape[1], sharex=True, sharey=True)
    for row, name in zip(axes, scenarios, strict=True):
        for axis, score in zip(row, by_table[original], strict=True):
            pair = [by_table[table][score].to_numpy() for table in (original, name)]
            axis.axline((0, 0), slope=1, color=GREY, linestyle="--", linewidth=1)
            axis.scatter(*(np.sort(pair) if quantiles else pair), s=3, alpha=0.4, color=PROTECTED)
            axis.set(title=f"{name} {score}", xlim=(-1.05, 1.05), ylim=(-1.05, 1.05))
    figure.supxlabel("Original table" + ", quantiles" * quantiles)
    figure.supylabel("Scenario" + ", quantiles" * quantiles)
    return figure

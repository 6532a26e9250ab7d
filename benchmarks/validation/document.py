"""Fill in docs/validation.md: each table stands between <!-- name --> and <!-- /name -->."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from validation import adult_runs, plots, summaries

DOCS = Path(__file__).resolve().parents[2] / "docs"


def markdown(table: pd.DataFrame) -> str:
    rows = [list(table.columns), ["---"] * table.shape[1], *table.astype(str).to_numpy().tolist()]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def fill(tables: dict[str, pd.DataFrame]) -> None:
    page = DOCS / "validation.md"
    text = page.read_text(encoding="utf-8")
    for name, table in tables.items():
        before, _, after = re.split(rf"<!-- /?{name} -->\n", text)
        text = f"{before}<!-- {name} -->\n{markdown(table)}<!-- /{name} -->\n{after}"
    page.write_text(text, encoding="utf-8")


_TABLES: dict[str, tuple[Callable[..., pd.DataFrame], *tuple[str, ...]]] = {  # each with the trials that it is of
    "headline": (summaries.headline, "hiring_design", "fair", "power"),
    "fair-employers": (summaries.fair_employers, "employer"),
    "harmed-employers": (summaries.harmed_employers, "employer"),
    "repaired-employers": (summaries.repaired_employers, "employer"),
    "hiring-findings": (summaries.hiring_findings, "hiring_findings"),
    "group-interval": (summaries.group_interval, "group_interval"),
    "fair": (summaries.fair_designs, "fair"),
    "traps": (summaries.trap_table, "trap"),
    "followers": (summaries.follower_table, "follower"),
    "planted-gap": (summaries.planted_gap, "fair"),
    "power": (summaries.power_table, "power"),
    "chance": (summaries.chance_level, "fair"),
    "peers-fair": (summaries.peers_on_fair_draws, "fair", "peers_fair"),
    "peers-power": (summaries.peers_on_planted_draws, "power", "peers_power"),
    "hiring-counts": (summaries.hiring_counts, "hiring_design"),
    "hiring-designs": (summaries.hiring_designs, "hiring_design"),
    "hiring-shared-age": (summaries.shared_age, "hiring_design"),
}


def write_document(results: dict[str, pd.DataFrame]) -> None:
    """The tables whose trials were run. The two papers' experiments go together."""
    for name, (table, *trials) in _TABLES.items():
        if results.keys() >= set(trials):
            fill({name: table(*map(results.get, trials))})
    if (hiring := results.get("hiring_design")) is None:
        return
    adult = adult_runs.AdultRuns()
    fill({"scenarios": adult.scenarios(), "stability": adult.stability(), "table-one": adult.table_one()})
    figures = {
        "hiring-rules": plots.usefulness(hiring, "rules"),
        "hiring-filter": plots.usefulness(hiring, "filter"),
        "hiring-counts": plots.rules_against_groups(hiring),
        "adult-scatter": plots.scores(adult.scores, quantiles=False),
        "adult-qq": plots.scores(adult.scores, quantiles=True),
    }
    for name, figure in figures.items():
        figure.savefig(DOCS / "img" / f"{name}.png", dpi=90)

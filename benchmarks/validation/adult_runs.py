"""The Adult experiment's scores and tables."""

import pandas as pd

from fairaudit.engine.analysis import Analysis
from fairaudit.experiments import adult

NEIGHBOURS = (8, 16, 32)


def _scores(audit: Analysis) -> pd.DataFrame:
    by_k = {k: adult.individual_scores_table(audit, k) for k in NEIGHBOURS}
    cem = {"D": by_k[16]["D"], "D̄": by_k[16]["D_bar"]}
    return pd.DataFrame(cem | {f"δ, k = {k}": scores["delta"] for k, scores in by_k.items()})


class AdultRuns:
    def __init__(self) -> None:
        self.original = adult.analysis_of_unaltered_table()
        self.audits = {"Original": self.original} | {
            f"({name})": Analysis.from_question(
                *adult.scenario_table(self.original, name, seed=0), earlier=self.original
            )
            for name in adult.SCENARIOS
        }
        self.scores = {name: _scores(audit) for name, audit in self.audits.items()}

    def scenarios(self) -> pd.DataFrame:
        rows = []
        for name, audit in self.audits.items():
            gap = audit.gap()
            rows.append(
                {
                    "Table": name,
                    "Favourable, reference and protected": f"{gap.reference_rate:.2%}, {gap.rate:.2%}",
                    "Like-for-like gap (points)": f"{100 * gap.estimate:+.1f} "
                    f"({100 * gap.low:+.1f} to {100 * gap.high:+.1f})",
                }
                | {f"Mean {score}": f"{mean:+.3f}" for score, mean in self.scores[name].mean().items()}
            )
        return pd.DataFrame(rows)

    def stability(self) -> pd.DataFrame:
        runs = adult.scores_from_random_and_exact_matching_orders(self.original)
        pairs = (("first run", "second run"), ("first run", "exact"), ("second run", "exact"))
        rows = [
            (
                f"{one} against {other}",
                f"{runs[one].corr(runs[other]):.4f}",
                f"{(runs[one] - runs[other]).abs().max():.3f}",
            )
            for one, other in pairs
        ]
        return pd.DataFrame(rows, columns=["D", "Correlation", "Largest difference for one person"])

    def table_one(self) -> pd.DataFrame:
        ours, paper = adult.reproduce_papers_table_1(self.original), adult.PAPER_TABLE
        columns = {
            f"{name.capitalize()} (paper)": ours[name].map("{:.2f}".format) + paper[name].map(" ({:.2f})".format)
            for name in ("all", "reference", "protected")
        }
        return pd.DataFrame({"Protected training rows relabelled": paper["changed"].map("{}%".format)} | columns)

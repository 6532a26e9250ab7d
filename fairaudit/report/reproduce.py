"""Work out an audit's raw tables and its conventional regression again, with pandas and statsmodels alone.

Run it as: python reproduce.py [FILE]. AUDIT, at the end, holds the question and how the file was read.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def plain(cells: pd.Series) -> pd.Series:
    texts = cells.astype("string").fillna("").str.strip().str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return texts.replace({"True": "TRUE", "False": "FALSE"})


def parse(texts: pd.Series, form: dict[str, Any]) -> pd.Series:
    """Return texts as numbers, or dates as days. `form["odd"]` gives the cells that this simple reading gets wrong."""
    if "dayfirst" in form:
        dates = pd.to_datetime(texts, errors="coerce", format="mixed", dayfirst=form["dayfirst"], utc=True)
        numbers = (dates - pd.Timestamp("1899-12-30", tz="UTC")).dt.days
    else:
        digits = texts.str.replace(f"[^0-9eE+{form['decimal']}-]", "", regex=True).str.replace(",", ".")
        numbers = pd.to_numeric(digits, errors="coerce")
    return numbers.astype(float).mask(texts.isin(list(form["odd"])), texts.map(form["odd"]).astype(float))


def read(audit: dict[str, Any], path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the labels and the numbers of each column in use, for the rows that hold decisions."""
    if audit["reader"] == "json":
        cells = pd.DataFrame(**json.loads(path.read_bytes()))
    else:
        cells = getattr(pd, audit["reader"])(path, **audit["reading"])
    cells = cells.drop(index=audit["not_people"], errors="ignore")
    labels, numbers = pd.DataFrame(index=cells.index), pd.DataFrame(index=cells.index)
    for name, column in audit["columns"].items():
        texts = plain(cells[column["at"]])
        texts = texts.replace("", None).ffill().fillna("") if column.get("merged") else texts
        labels[name] = texts.replace(column.get("respelt", {})).astype(object)
        if "odd" in column:
            numbers[name] = parse(texts, column)
            labels[name] = numbers[name].astype(object).fillna(labels[name])
    return labels, numbers


def people(audit: dict[str, Any], labels: pd.DataFrame, numbers: pd.DataFrame) -> pd.DataFrame:
    """Return a data frame with a line for each row that has an outcome: that outcome y, head count n, weight w and
    categories.
    """
    outcome, cutoff = labels[audit["outcome"]], audit["cutoff"]
    y = getattr(numbers[audit["outcome"]], cutoff[0])(cutoff[1]) if cutoff else outcome.isin(audit["favourable"])
    if amount := audit["amount"]:
        y = numbers[audit["outcome"]] + sum(numbers[name].mask(labels[name] == "", 0) for name in amount["plus"])
        hours = numbers.get(amount["per"], pd.Series(1.0, y.index)) / amount["full_time"]
        y = (y / hours.where(hours > 0)).where((y > 0) | (not amount["percent"]))
    rows = pd.DataFrame({"y": y.astype(float), "n": numbers.get(audit["count"], 1.0)})
    rows["w"] = rows["n"] * numbers.get(audit["weight"], 1.0)
    for name, (edges, names) in audit["sensitive"].items():
        values = pd.cut(numbers[name], [-np.inf, *edges, np.inf], right=False, labels=False) if edges else labels[name]
        rows[f"by {name}"] = values.map(names).astype("string").mask(labels[name].isin(audit["unknown"][name]))
    rows["by all"] = rows.iloc[:, 3].str.cat(rows.iloc[:, 4:], sep=" × ") if len(rows.columns) > 4 else rows.iloc[:, 3]
    keep = ~outcome.isin(audit["left_out"]) & (rows["w"] > 0) & rows["y"].notna()
    for name, (values, spans) in audit["where"].items():
        keep &= labels[name].isin(values) | np.any([numbers[name].between(*span) for span in spans], axis=0)
    return rows[keep]


def rates(audit: dict[str, Any], rows: pd.DataFrame, by: Any) -> pd.DataFrame:
    sums = rows.assign(favoured=rows["n"] * rows["y"], wy=rows["w"] * rows["y"]).groupby(by, dropna=False)
    table = sums[["n", "favoured", "w", "wy"]].sum()
    counts = table[["n"] if audit["amount"] else ["n", "favoured"]].astype(int).rename(columns={"n": "people"})
    return counts.assign(**{"mean" if audit["amount"] else "rate": table["wy"] / table["w"]})


def regress(audit: dict[str, Any], rows: pd.DataFrame, labels: pd.DataFrame, numbers: pd.DataFrame) -> float:
    import statsmodels.api as sm  # here, since FairAudit imports this file for its text and never runs the regression

    terms = [pd.DataFrame({"intercept": 1.0, "protected class": rows["protected"].astype(float)})]
    for name, limits in audit["context"].items():
        levels = labels[name].astype(str)
        if limits:
            terms.append(numbers[name].clip(*map(float, limits)).fillna(0).rename(f"{name}, per unit"))
            levels = levels.mask(numbers[name].notna(), "(a number)")
        rare = (rows["n"].groupby(levels).transform("sum") < audit["fewest"]) & (levels != "(a number)")
        levels = levels.mask(rare, "(rare)")
        base = "(a number)" if limits else rows["n"].groupby(levels).sum().idxmax()
        terms.append(pd.get_dummies(levels, dtype=float).drop(columns=base).add_prefix(f"{name}: "))
    x, y = pd.concat(terms, axis=1), rows["y"]
    amount, robust = audit["amount"], {"cov_type": "HC0"}
    weights = {"freq_weights": rows["n"], "var_weights": rows["w"] / rows["n"]}
    if audit["cluster"]:
        ids = labels[audit["cluster"]]
        groups: Any = {"groups": pd.factorize(ids.mask(ids == "", "row " + ids.index.astype(str)))[0]}
        robust = {"cov_type": "cluster", "cov_kwds": groups}
        weights = {"var_weights": rows["w"] if rows["w"].ne(1).any() else None}
    if amount:
        y = np.log(y) if amount["percent"] else y
        fit = sm.WLS(y, x, rows["w"]).fit(**robust if audit["cluster"] else {"cov_type": "HC1"})
        print(fit.summary().tables[1])
        return float(np.expm1(fit.params.iloc[1]) if amount["percent"] else fit.params.iloc[1])
    fit = sm.GLM(y, x, sm.families.Binomial(), **weights).fit(**robust)
    print(fit.summary().tables[1], f"\nOdds ratio of the protected class: {np.exp(fit.params.iloc[1]):.4f}")
    change = fit.predict(x.assign(**{"protected class": 1.0})) - fit.predict(x.assign(**{"protected class": 0.0}))
    return float(np.average(change, weights=rows["w"]))


def main(audit: dict[str, Any]) -> None:
    labels, numbers = read(audit, Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / audit["file"])
    rows = people(audit, labels, numbers)
    for column, benchmark in audit["benchmarks"].items():
        table = rates(audit, rows, column)
        if not audit["amount"]:
            table["impact_ratio"] = table["rate"] / table["rate"].get(benchmark, np.nan)
        print(table.to_string(), "\n")
    rows = rows[rows["by all"].isin(audit["protected"] + audit["reference"])]
    rows = rows.assign(protected=rows["by all"].isin(audit["protected"]))
    labels, numbers = labels.loc[rows.index], numbers.loc[rows.index]
    for name in audit["within"]:
        print(rates(audit, rows, [labels[name].astype(str), "protected"]).to_string(), "\n")
    other, own = rates(audit, rows, "protected").iloc[:, -1]
    found = {"raw gap": own / other - 1 if audit["amount"] and audit["amount"]["percent"] else own - other}
    for name in audit["reported"].keys() - found.keys():
        found[name] = regress(audit, rows, labels, numbers)
    for name, figure in found.items():
        verdict = (
            "as in the report" if np.isclose(figure, audit["reported"][name], 1e-6, 1e-5) else "NOT as in the report"
        )
        print(f"{name}: {figure:.6f}, {verdict} ({audit['reported'][name]:.6f})")

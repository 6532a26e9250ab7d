"""A colleague who has the files that were handed in, and knows everything about everybody but how they fared.

It imports nothing of FairAudit's. It reads the PDF, Word, HTML and Excel files, makes an equation of every count, rate,
mean and gap that is printed, and asks a solver whether one person could have had another outcome.
"""

import re
from dataclasses import dataclass, field

import docx
import numpy as np
import openpyxl
import pypdf
from bs4 import BeautifulSoup
from scipy.optimize import Bounds, LinearConstraint, milp

N = r"([−+-]?\d[\d,]*(?:\.\d+)?)"
_COUNTED = rf"{N} of these {N} were hired \(\S+\), against {N} of {N} (men|women) \("
_AVERAGED = rf"The average of these {N} is {N}, against {N} for {N} (men|women)\."
_AGED = rf"Those who lost out were {N} years old"
_GAP = rf"difference is {N}"
_WITHHELD = r"Withheld from this [^.]*|A result is withheld|\d+ lines? \w+ withheld here"
_FIRST_HEADINGS = {"Category", "Category of workers", "Value", "Column", "Passage", "Pay"}


@dataclass
class Printed:
    """What it finds in one folder."""

    lines: list = field(default_factory=list)  # of tables: the cells by heading
    sentences: list = field(default_factory=list)

    def withheld(self):
        """Which lines there are, which of their cells are withheld, and what is said to be."""
        lines = {
            (*next(iter(line.items())), *(name for name in line if line[name] == "withheld")) for line in self.lines
        }
        return lines, sorted(one for one in self.sentences if re.match(_WITHHELD, one))


def _cell(cell):
    if isinstance(cell.value, str) or cell.value is None:
        return cell.value or ""
    decimals = len(cell.number_format.partition(".")[2].rstrip("%"))
    return f"{100 * cell.value:.{decimals}f}%" if "%" in cell.number_format else f"{cell.value:.{decimals}f}"


def contents(path):
    """A file's text and its tables. The text of a web page has the data of its charts too."""
    if path.suffix == ".pdf":
        return " ".join(page.extract_text() for page in pypdf.PdfReader(path).pages), []
    if path.suffix == ".html":
        page = BeautifulSoup(path.read_text(encoding="utf-8"), "lxml").body
        tables = [[[cell.text for cell in row(["th", "td"])] for row in table("tr")] for table in page("table")]
        return " ".join([page.get_text(" "), *(script.string for script in page("script"))]), tables
    if path.suffix == ".docx":
        file = docx.Document(path)
        texts = [one.text for one in file.paragraphs]
        tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in file.tables]
    else:
        texts, tables = [], [[list(map(_cell, row)) for row in sheet] for sheet in openpyxl.load_workbook(path)]
    return " ".join([*texts, *(cell for table in tables for row in table for cell in row)]), tables


def read(paths):
    """All that may be of use in some files, each thing once."""
    lines, sentences = {}, set()
    for text, tables in map(contents, paths):
        for pattern in (_COUNTED, _AVERAGED, _AGED, _GAP, _WITHHELD):
            sentences |= {found[0] for found in re.finditer(pattern, " ".join(text.split()))}
        for headings, *rows in (table for table in tables if table[0][0] in _FIRST_HEADINGS):
            lines |= {(*headings, *row): dict(zip(headings, row, strict=True)) for row in rows if row[1]}
    return Printed(list(lines.values()), sorted(sentences))


def number(text):
    """What a printed figure says, and how far rounding could have moved it. None if it is no figure."""
    if not (found := re.match(f"{N}(%?)", text)):
        return None
    scale = 0.01 if found[2] else 1
    rounding = 0.5 * 10 ** -len(found[1].partition(".")[2]) + 1e-9
    return scale * float(found[1].replace(",", "").replace("−", "-")), scale * rounding


class Attacker:
    """`table` has the columns Sex, and perhaps Race, Unit, Age and Stage. The unknowns are people's outcomes."""

    def __init__(self, table, printed, suspects, is_pay):
        """The `suspects` are those who may have been left out: a line's head count tells whether they were."""
        self.table, self.suspects, self.is_pay, self.equations = table, suspects, is_pay, []
        self.women, self.men = ((table["Sex"] == sex).to_numpy() for sex in ("Female", "Male"))
        self.everyone = np.ones(len(table), bool)
        self.counted = self.everyone
        for line in printed.lines:
            self._line(line, printed.lines)
        for sentence in printed.sentences:
            self._sentence(sentence)
        gaps = [line["Like-for-like gap"] for line in printed.lines if "Like-for-like gap" in line]
        self.gaps = [*gaps, *(found[1] for one in printed.sentences if (found := re.match(_GAP, one)))]

    def _people(self, rows, size):
        """Those of some rows that a printed head count is of."""
        for some in (rows, rows & ~self.suspects):
            if some.sum() == number(size)[0]:
                self.counted = self.counted & ~(rows & ~some)
                return some
        raise AssertionError(f"{size} people are printed, where the table has {rows.sum()}")

    def _between(self, weights, printed):
        if (figure := number(printed)) is not None and np.isfinite(weights).all():
            self.equations.append((weights, figure[0] - figure[1], figure[0] + figure[1]))

    def _sum(self, rows, size, printed):
        self._between(1.0 * self._people(rows, size), printed)

    def _mean(self, rows, size, printed):
        if (people := self._people(rows, size)).any():
            self._between(people / people.sum(), printed)

    def _pay_gap(self, among, printed):
        """Men's mean less women's, as a share of men's."""
        women, men = self.women & among, self.men & among
        if (gap := number(printed)) and women.any() and men.any():
            for side in (1, -1):
                weights = women / women.sum() - (1 - gap[0] - side * gap[1]) * men / men.sum()
                self.equations.append((side * weights, 0, np.inf))

    def _labelled(self, label):
        """The rows that have each part of a label in some column, or None."""
        parts = [self.table.eq(part).any(axis=1).to_numpy() for part in label.split(" (")[0].split(" × ")]
        if label.startswith("(unknown)"):
            return (self.table["Sex"] == "").to_numpy()
        return np.all(parts, axis=0) if all(part.any() for part in parts) else None

    def _line(self, line, lines):
        label, size = next(iter(line.values())), line.get("People") or line.get("Applicants")
        rows = self._labelled(label)
        if line.get("Counts as") == "favourable":
            sizes = {one["Value"]: number(one["Rows"])[0] for one in lines if one.get("Column") == line["Column"]}
            self._sum(self.everyone, str(int(sum(sizes.values()))), line["Rows"])
        elif label == "Interviewed → Hired" and "Their rate" in line:
            there = (self.table["Stage"] != "Applied").to_numpy()
            self._sides(there, line, "rate")
        elif label in ("All pay", "Pay, which the law wants per hour"):
            self._pay_gap(self.everyone, line["Mean gap"])
        elif rows is not None and "All pay" in line:
            self._pay_gap(rows, line["All pay"])
        elif rows is not None and "All, a year" in line:
            self._mean(rows & (self.women if line["Sex"] == "Women" else self.men), size, line["All, a year"])
        elif rows is not None and "Protected" in line:
            self._sides(rows, line, "mean" if self.is_pay else "rate")
        elif rows is not None and "Mean" in line:
            self._mean(rows, size, line["Mean"])
        elif rows is not None and (favoured := line.get("Favoured") or line.get("Selected")):
            self._sum(rows, size, favoured)

    def _sides(self, rows, line, what):
        self._mean(rows & self.women, line["Protected"], line[f"Their {what}"])
        self._mean(rows & self.men, line["Reference"], line[f"Reference {what}"])

    def _sentence(self, sentence):
        if found := re.match(_COUNTED, sentence) or re.match(_AVERAGED, sentence):
            ours, theirs = (self.women, self.men) if found[5] == "men" else (self.men, self.women)
            if self.is_pay:
                self._mean(ours, found[1], found[2]), self._mean(theirs, found[4], found[3])
            else:
                self._sum(ours, found[2], found[1]), self._sum(theirs, found[4], found[3])
        elif found := re.match(_AGED, sentence):  # the ages of the refused add up to their mean, times their number
            mean, rounding = number(found[1])
            for side in (1, -1):
                beyond = side * (self.table["Age"].to_numpy() - mean) + rounding
                self.equations.append((beyond, -np.inf, beyond.sum()))

    def _like_for_like(self, truth):
        """A printed gap within units is known to it if either usual formula gives that figure."""
        if "Unit" not in self.table:
            return
        women, men, units = self.women & self.counted, self.men & self.counted, self.table["Unit"].to_numpy()
        share = np.array([women[units == unit].sum() / max((women | men)[units == unit].sum(), 1) for unit in units])
        matched, spread = women & (share < 1), np.where(women | men, women - share, 0)
        own = (matched - men * share / np.maximum(1 - share, 1e-9)) / matched.sum()
        for weights in (own, spread / (spread**2).sum()):
            weights = weights * (1 if self.is_pay else 100)
            for gap in filter(None, map(number, self.gaps)):
                if abs(weights @ truth - gap[0]) <= gap[1]:
                    yield weights, gap[0] - gap[1], gap[0] + gap[1]

    def allows(self, person, outcome, truth):
        """Whether all that is printed could be true, had the person had this outcome."""
        equations = [*self.equations, *self._like_for_like(truth)]
        low, high = np.zeros(len(truth)), np.full(len(truth), np.inf if self.is_pay else 1.0)
        if "Stage" in self.table:
            high[(self.table["Stage"] == "Applied").to_numpy()] = 0
        low[person] = high[person] = outcome
        constraints = [LinearConstraint(*equation) for equation in equations]
        whole = np.full(len(truth), not self.is_pay)
        return milp(np.zeros(len(truth)), constraints=constraints, bounds=Bounds(low, high), integrality=whole).success

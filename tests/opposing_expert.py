"""The other side's expert. It has the source table and what the user was shown, and recounts that with pandas.

It imports nothing of FairAudit's, and knows only the columns of the tables in `employers.py`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

NUMBER = r"[−+]?\d[\d,]*(?:\.\d+)?"
STAGES = ["Applied", "Interviewed", "Hired"]
TRAITS = ["Sex", "Race", "Age", "Disability"]
VERB = r"(were hired|were denied|reached the \w+ stage|were paid)"
GAP = rf"({NUMBER})(?: points|%)"


@dataclass
class Box:
    title: str
    lines: list = field(default_factory=list)
    accuses: bool = False


@dataclass
class Page:
    boxes: list = field(default_factory=list)
    tiles: list = field(default_factory=list)  # label and value
    tables: dict = field(default_factory=dict)  # of texts, by name
    squares: list = field(default_factory=list)  # row, column, number and the legend's word
    repaired: pd.DataFrame | None = None


@dataclass(frozen=True)
class Comparison:
    """Two descriptions of people, each a query by column."""

    ours: dict
    theirs: dict
    verb: str
    ignored: tuple = ()  # of the context

    def within(self, more):
        return replace(self, ours=more | self.ours)


def number(text):
    """What a printed figure says, and how far rounding could have moved it."""
    return float(text.replace(",", "").replace("−", "-")), 0.5 * 10 ** -len(text.partition(".")[2]) + 1e-6


class Expert:
    """It remembers each size that it has read, so that all pages and files must agree."""

    def __init__(self, table, context, doubtful=()):
        self.table, self.context, self.doubtful, self._told = table, context, tuple(doubtful), []
        self.objections, self.checked, self.accused, self._sizes = [], Counter(), [], {}
        self.usual_verb = "were paid" if "Salary" in table else "were denied" if "Denied" in table else "were hired"

    # Who is meant

    def people(self, words):
        """The query of each column that a description names."""
        departments = "|".join(self.table["Department"].unique())
        phrases = {
            r"\b(\w+) = (\w+)": lambda column, value: (column, f"{column} == '{value}'"),
            r"\b([Ww]omen|[Mm]en)\b": lambda word: ("Sex", f"Sex == '{'Male' if len(word) == 3 else 'Female'}'"),
            r"\b(White|Black|Asian)\b": lambda race: ("Race", f"Race == '{race}'"),
            r"aged under (\d+) and people aged (\d+) or over": lambda a, b: ("Age", f"not {a} <= Age < {b}"),
            r"aged (\d+) to (\d+)": lambda low, high: ("Age", f"{low} <= Age <= {high}"),
            r"aged (\d+) or over": lambda low: ("Age", f"Age >= {low}"),
            r"aged under (\d+)": lambda high: ("Age", f"Age < {high}"),
            r"of other ages": lambda: ("Age", None),
            r"with(out)? a disability": lambda without: ("Disability", f"Disability == '{'No' if without else 'Yes'}'"),
            rf"\bin ({departments})\b": lambda unit: ("Department", f"Department == '{unit}'"),
            r"\b[Ii]n “?(\d{4})”?": lambda year: ("Year", f"Year == {year}"),
        }
        found, rest = {}, words
        for pattern, meaning in phrases.items():
            found |= dict(meaning(*match.groups()) for match in re.finditer(pattern, rest))
            rest = re.sub(pattern, "", rest)
        if re.sub(r"\b([Pp]eople|comparable|with|and|there|in that group)\b|[ ,]", "", rest):
            raise ValueError(f"Who are “{words}”?")
        return found

    def comparison(self, who, whom, verb=None, ignored=()):
        who, _, stage = who.partition(", on the way to ")
        verb = f"reached the {stage} stage" if stage else verb or self.usual_verb
        return Comparison(self.people(who), self.people(whom), verb, tuple(ignored))

    def _meet(self, queries, table):
        return table.eval(" and ".join(f"({query})" for query in queries.values()))

    def outcome(self, verb, table):
        """What each person got, where higher is better. It is NaN for those who never came to that decision."""
        if verb == "were paid":
            return table["Salary"].astype(float)
        if "Stage" not in table:
            return 1.0 * (table["Denied"] == "No" if verb == "were denied" else table["Hired"] == "Yes")
        if "Reached Hired" in table:  # a repair writes who got through into a column of its own
            return 1.0 * (table["Reached Hired"] == "yes")
        reached = table["Stage"].map(STAGES.index)
        if verb == "were hired":
            return 1.0 * (reached == len(STAGES) - 1)
        stage = STAGES.index(verb.split()[2])
        return (1.0 * (reached >= stage)).where(reached >= stage - 1)

    def sides(self, comparison, table=None):
        """The outcomes of the two sides. The others are in the same place as the class."""
        table, ours = self.table if table is None else table, comparison.ours
        theirs = ours | {name: query or f"not ({ours[name]})" for name, query in comparison.theirs.items()}
        outcome = self.outcome(comparison.verb, table)
        return [outcome[self._meet(side, table)].dropna() for side in (ours, theirs)]

    def matched(self, comparison, table=None):
        """The class's gap in points or percent, by a plain match within cells, and its standard error."""
        table = self.table if table is None else table
        is_pay, held = comparison.verb == "were paid", [*self.context, *(name for name in TRAITS if name in table)]
        held = [name for name in held if name not in (*comparison.theirs, *comparison.ignored)]
        cells = table.assign(Age=table.get("Age", 0) >= 40, All=0).groupby(["All", *held]).ngroup()
        ours, theirs = (np.log(side) if is_pay else side for side in self.sides(comparison, table))
        differences = (ours - cells.map(theirs.groupby(cells).mean())).dropna()
        error = pd.concat([ours, theirs]).std() * np.sqrt(1 / len(ours) + 1 / len(theirs))
        return 100 * (np.expm1(differences.mean()) if is_pay else differences.mean()), 100 * error

    # The checks

    def check(self, kind, holds, text, recount):
        self.checked[kind] += 1
        if not holds:
            self.objections.append(f"{kind}: “{text}”, but the table gives {recount}")

    def count(self, printed, recount, text):
        value, rounding = number(printed)
        self.check("count", abs(value - recount) <= rounding, text, f"{recount:.6g} for {printed}")

    def size(self, comparison, value, rounding, text, table=None):
        """An estimate is near the plain match, and is the same wherever it is told."""
        gap, error = self.matched(comparison, table)
        self.check("estimate", abs(value - gap) <= rounding + 0.5 + error / 3, text, f"{gap:.2f} for {value:.2f}")
        key = (*(tuple(side.index) for side in self.sides(comparison)), comparison.verb, comparison.ignored)
        for other, other_rounding, told in self._sizes.setdefault(key, []) if table is None else ():
            self.check("one size", abs(value - other) <= rounding + other_rounding, text, f"two sizes, as “{told}”")
        if table is None:
            self._sizes[key].append((value, rounding, text))

    def behind(self, comparison, is_behind, is_raw, text):
        ours, theirs = self.sides(comparison)
        gap, error = (ours.mean() - theirs.mean(), 0) if is_raw else self.matched(comparison)
        self.check("side", (gap < 0) == is_behind or abs(gap) < error / 3, text, f"a gap of {gap:.3g}")

    def _share(self, comparison, rate):
        """In percent, of those to whom its verb happened."""
        return 100 * (1 - rate if comparison.verb == "were denied" else rate)

    def _due(self, comparison, printed, text):
        """A rate that the class would have had."""
        (due, rounding), own = number(printed), self._share(comparison, self.sides(comparison)[0].mean())
        self.size(comparison, (due - own) * (1 if comparison.verb == "were denied" else -1), rounding, text)

    def _lost(self, comparison, printed, text):
        """A number of favourable decisions that the class lacks."""
        (lost, rounding), people = number(printed), len(self.sides(comparison)[0])
        self.size(comparison, -100 * lost / people, 100 * rounding / people, text)

    # Sentences

    def _claim(self, text, place, ignored):
        """Who fared how against whom, perhaps with two rates or with a gap in pay. It gives the comparison."""
        match = re.fullmatch(
            rf"(?:Over the whole table: )?(In the raw figures, )?(.+?) {VERB} (an estimated )?(?:({NUMBER})% )?"
            rf"(less|more)(?: often)? than (.+?)(?:, but that may be chance)?"
            rf"(?:: ({NUMBER})% against (an estimated )?({NUMBER})%)?(?:\. .*|\.?)",
            text,
        )
        if not match:
            return None
        raw, who, verb, pay_estimate, pay, way, whom, rate, estimate, other_rate = match.groups()
        comparison = self.comparison(who, whom, verb, ignored).within(place)
        self._told.append(comparison)
        is_raw = bool(raw) or not (pay_estimate or estimate or "comparable" in whom)
        self.behind(comparison, (way == "less") != (verb == "were denied"), is_raw, text)
        ours, theirs = (side.mean() for side in self.sides(comparison))
        if rate:
            self.count(rate, self._share(comparison, ours), text)
        if other_rate and is_raw:
            self.count(other_rate, self._share(comparison, theirs), text)
        elif other_rate:
            self._due(comparison, other_rate, text)
        if pay and is_raw:
            self.count(pay, 100 * abs(ours / theirs - 1), text)
        elif pay:
            self.size(comparison, number(pay)[0] * (-1 if way == "less" else 1), number(pay)[1], text)
        return comparison

    def _unestablished(self, title):
        for form in (
            r"No gap was found between (.+?) and (.+)",
            r"The table cannot tell whether (.+) fared worse than (.+)",
        ):
            if match := re.search(form, title):
                return self.comparison(*match.groups())
        return None

    def _counted(self, comparison, text):
        """A line of a box gives the verb, where its title has none. So this gives the comparison back."""
        n = f"({NUMBER})"
        if match := re.fullmatch(rf"{n} of these {n} {VERB} \({n}%\), against {n} of {n} (.+) \({n}%\)\.", text):
            hits, size, verb, rate, other_hits, other_size, whom, other_rate = match.groups()
            comparison = replace(comparison, verb=verb)
            self.check("count", self.people(whom) == comparison.theirs, text, "other people than the title's")
            told = ((hits, size, rate), (other_hits, other_size, other_rate))
            for side, printed in zip(self.sides(comparison), told, strict=True):
                share = self._share(comparison, side.mean())
                for figure, recount in zip(printed, (share * len(side) / 100, len(side), share), strict=True):
                    self.count(figure, recount, text)
        elif match := re.fullmatch(rf"The average of these {n} is {n}, against {n} for {n} .+", text):
            ours, theirs = self.sides(comparison)
            for figure, recount in zip(
                match.groups(), (len(ours), ours.mean(), theirs.mean(), len(theirs)), strict=True
            ):
                self.count(figure, recount, text)
        return comparison

    def _estimated(self, comparison, text):
        n, ours = f"({NUMBER})", self.sides(comparison)[0]
        if match := re.match(rf"At the rate of .+, about {n} would have(?: been)? \({n}%\)\. That is {n} (\w+)", text):
            due, rate, lost, way = match.groups()
            had = round(self._share(comparison, ours.mean()) * len(ours) / 100)
            self.count(due, had + number(lost)[0] * (1 if way == "fewer" else -1), text)
            self._due(comparison, rate, text)
            self._lost(comparison, lost, text)
        elif match := re.match(rf"Person for person, they get about {n}% less", text):
            self.size(comparison, -number(match[1])[0], number(match[1])[1], text)
        elif match := re.match(rf"The estimated difference is {GAP}", text):
            self.size(comparison, *number(match[1]), text)
        elif match := re.match(rf"In the end, about {n} fewer of them were hired", text):
            self._lost(replace(comparison, verb="were hired"), match[1], text)
        elif match := re.match(rf"Over all, the gap of (.+) is {GAP}", text):
            self.size(Comparison(self.people(match[1]), comparison.theirs, self.usual_verb), *number(match[2]), text)
        elif match := re.match(rf"The gap is {GAP} (in|from) (\d+)(?: on)?, and {GAP} before", text):
            since = f"Year {'==' if match[2] == 'in' else '>='} {match[3]}"
            for years, printed in ((since, match[1]), (f"Year < {match[3]}", match[4])):
                self.size(replace(comparison, ours=comparison.ours | {"Year": years}), *number(printed), text)

    def _named_in_the_line(self, text):
        """A line that names its own people, under a title that names none."""
        n = f"({NUMBER})"
        if match := re.fullmatch(rf"{n} of {n} (?!these)(.+) {VERB}, against {n} of {n} (.+)\.", text):
            hits, size, who, verb, other_hits, other_size, whom = match.groups()
            comparison = self.comparison(who, whom, verb)
            for side, printed in zip(self.sides(comparison), ((hits, size), (other_hits, other_size)), strict=True):
                self.count(printed[0], self._share(comparison, side.mean()) * len(side) / 100, text)
                self.count(printed[1], len(side), text)

    def _answer(self, text):
        """The gap under one answer to a question on the data. The expert makes the mend itself."""
        mend = r"(?:In “(\w+)”, read “(\w+)” as “(\w+)”|As it stands)"
        if match := re.fullmatch(
            rf"{mend}\. That gives a gap of about {GAP} for (?:all who then count as “(\w+)”|(.+))\.", text
        ):
            column, old, new, gap, label, who = match.groups()
            mended = self.table.replace({column: {old: new}}) if column else None
            comparison = self.comparison(who or f"{column} = {label}", "men")
            self.checked["answer"] += 1
            self.size(comparison, *number(gap), text, mended)

    def _repair(self, box, repaired):
        """As many decisions are changed as the box says, for the people that it names and as their findings tell."""
        before, after = (self.outcome(self.usual_verb, table) for table in (self.table, repaired))
        self.check("repair", (after >= before).all(), box.title, "people who lose by it")
        if match := re.fullmatch(rf"Raises for ({NUMBER}) people, which come to ({NUMBER})", box.title):
            self.count(match[1], (after > before).sum(), box.title)
            self.count(match[2], (after - before).sum(), box.title)
        else:
            self.count(box.title.split()[0], (after > before).sum(), box.title)
        for match in filter(None, (re.fullmatch(rf"({NUMBER}) for (.+?)(, of which .*)?\.", one) for one in box.lines)):
            who = self.people(match[2])
            changed = (after > before)[self._meet(who, self.table)].sum()
            may_get_more = not match[3] and "narrower finding" in " ".join(box.lines)  # from the wider finding
            self.count(match[1], min(changed, number(match[1])[0]) if may_get_more else changed, match[0])
            finding = next(one for one in self._told if one.ours == who)
            self._lost(replace(finding, verb=self.usual_verb, ignored=self.doubtful), match[1], match[0])

    def _box(self, box, place):
        """It gives the comparison that its title names, if any."""
        doubted = re.match(r"(?:Still open: whether|Without) (.+?)(?: (?:is a|are) fair reason|, \d+ group)", box.title)
        ignored = sorted(re.split(", | and ", doubted[1])) if doubted else ()
        comparison = self._claim(box.title, {}, ()) or self._unestablished(box.title)
        self._answer(box.title)
        for line in box.lines:
            self._answer(line)
            self._named_in_the_line(line)
            if not re.match("In the end|Person for|At the rate", line):
                self._claim(line, place, ignored)
            if comparison:
                comparison = self._counted(comparison, line)
                self._estimated(comparison, line)
        if box.accuses and comparison:
            self.accused.append(comparison)
        return comparison

    # Tables, squares and tiles

    def _figure(self, comparison, cell, where):
        if match := re.match(NUMBER, cell):
            self.size(comparison, *number(match[0]), f"{where}: {cell}")

    def _verdict(self, comparison, word, where):
        if "worse" in word.lower() or "better" in word.lower():
            self.behind(comparison, word.lower() == "fared worse", False, f"{where}: {word}")

    def _tables(self, tables, subject):
        for name in tables.keys() & {"Findings", "Tested"}:
            for row in tables[name].to_dict("records"):
                comparison, where = self.comparison(row["Who"], row["Against"]), f"{name}, {row['Who']}"
                self.count(row["People"], len(self.sides(comparison)[0]), where)
                self._figure(comparison, row["Gap"], where)
                self._verdict(comparison, row.get("Verdict", "fared worse"), where)
                if "Decisions lost" in row:
                    self._lost(comparison, row["Decisions lost"], where)
        if "Gaps" in tables:
            self._figure(subject, tables["Gaps"]["Like-for-like gap"][0], "Gaps")
        for row in tables["Periods"].to_dict("records") if "Periods" in tables else ():
            comparison = subject.within(self.people(f"in {row['Period']}"))
            self.count(row["Protected"], len(self.sides(comparison)[0]), f"Periods, {row['Period']}")
            self._figure(comparison, row["Like-for-like gap"], f"Periods, {row['Period']}")

    def _square(self, row, column, figure, word):
        who, _, whom = row.partition(" against ")
        whom, on_the_way, stage = whom.partition(", on the way to ")
        comparison = self.comparison(who + ("" if column == "All" else f" in {column}") + on_the_way + stage, whom)
        self.checked["square"] += 1
        self._figure(comparison, figure, f"{row}, {column}")
        self._verdict(comparison, word, f"{row}, {column}")

    def read(self, page):
        """Its tiles and its tables of detail are of the comparison in its first box."""
        comparisons = []
        for box in page.boxes:
            _, _, among = box.title.partition(", among ")
            if re.match(r"[\d,]+ refusals? became|Raises for", box.title):
                self._repair(box, page.repaired)
            elif comparison := self._box(box, self.people(among)):
                comparisons.append(comparison)
        self._tables(page.tables, comparisons[0] if comparisons else None)
        for square in page.squares:
            self._square(*square)
        for label, value in page.tiles:
            if label == "Like-for-like gap":  # a repair's tile has an arrow, and is of the final outcome
                self._figure(
                    replace(comparisons[0], verb=self.usual_verb) if "→" in value else comparisons[0], value, label
                )

    def read_records(self, records):
        """The lines of findings.csv, or the findings of summary.json."""
        for one in records:
            ours, theirs = (self._category(one["trait"], one[side]) for side in ("category", "reference"))
            ours |= {name: self._category(name, value)[name] for name, value in one.get("conditions", {}).items()}
            ours |= self.people(" ".join(f"in {one[key]}" for key in ("unit", "period") if one.get(key)))
            verb = f"reached the {one['stage']} stage" if one.get("stage") else self.usual_verb
            comparison, gap = Comparison(ours, theirs, verb), one.get("gap", one)
            self.count(str(gap["size"]), len(self.sides(comparison)[0]), str(ours))
            if gap["estimate"] is not None:
                self.checked["record"] += 1
                self.size(comparison, 100 * gap["estimate"], 1e-4, f"the record of {ours}")

    def _category(self, column, label):
        if column == "Age":
            return self.people("of other ages" if "not" in label else "aged " + label.replace("and over", "or over"))
        return self.people(f"{column} = {label}")

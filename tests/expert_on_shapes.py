"""The other side's expert, on the sentences that only some shapes of table have. It imports nothing of FairAudit's."""

import re

import numpy as np
from opposing_expert import NUMBER, Expert

N = f"({NUMBER})"


class ExpertOnShapes(Expert):
    """It objects to any line of a box that has a figure and that it cannot read."""

    def __init__(self, table, shares=None):
        super().__init__(table, [])
        self.shares, self._ours = shares, None

    def rows(self, words):
        return self._meet(self.people(words), self.table)

    def _recount(self, printed, recounts, text):
        for figure, recount in zip(printed, recounts, strict=True):
            self.count(figure, recount, text)

    def _among_the_chosen(self, text, unit):
        there = self.table["Department"] == unit if unit else self.table["Department"].notna()
        if match := re.fullmatch(
            rf"{N} of the {N} chosen (?:there )?are (\w+) people \({N}%\), against {N}% of the population\.", text
        ):
            seen, size, race, rate, share = match.groups()
            shares = self.table.loc[there, "Department"].map(lambda name: self.shares[name][race])
            self._ours = (self.table.loc[there, "Race"] == race).sum(), shares
            self._recount(
                (seen, size, rate, share),
                (self._ours[0], there.sum(), 100 * self._ours[0] / there.sum(), 100 * shares.mean()),
                text,
            )
        elif match := re.fullmatch(
            rf"At that share, about {N} would be\. That is {N} fewer, or {N} standard deviations\.", text
        ):
            (seen, shares), short = self._ours, self._ours[1].sum() - self._ours[0]
            self._recount(match.groups(), (seen + short, short, short / np.sqrt((shares * (1 - shares)).sum())), text)
        elif match := re.match(rf"Over all, the gap of (\w+) people is {N} points", text):
            expected = self.table["Department"].map(lambda name: self.shares[name][match[1]]).mean()
            self.count(match[2], 100 * ((self.table["Race"] == match[1]).mean() - expected), text)
        return match

    def _differences(self, who, whom):
        ours, theirs = (self.table[self.rows(side)] for side in (who, whom))
        held = ["Case", *({"Sex", "Race"} - set(self.people(who)))]
        return (ours.set_index(held)["Score"] - theirs.set_index(held)["Score"]).round(9)

    def _in_versions(self, text, who, whom):
        if match := re.fullmatch(
            rf"The average of these {N} versions is {N}, against {N} for {N} versions as .+", text
        ):
            ours, theirs = (self.table.loc[self.rows(side), "Score"] for side in (who, whom))
            self._recount(match.groups(), (len(ours), ours.mean(), theirs.mean(), len(theirs)), text)
        elif match := re.match(rf"Case for case, the difference is {N}", text):
            self.count(match[1], self._differences(who, whom).mean(), text)
        elif match := re.fullmatch(
            rf"Between (.+) and (.+), it changed in {N} of {N} cases\. .* in {N}, and better in {N}\.", text
        ):
            by_case = self._differences(match[1], match[2]).groupby("Case")
            balance = by_case.mean().round(9)
            self._recount(
                match.groups()[2:], (by_case.any().sum(), len(balance), (balance < 0).sum(), (balance > 0).sum()), text
            )
        return match

    def _of_ratings(self, text, who):
        if match := re.fullmatch(
            rf"{N} of these {N} had (\d)(?: or more)? for Rating \({N}%\), against {N} of {N} (.+) \({N}%\)\.", text
        ):
            number, size, cut, rate, other, other_size, whom, other_rate = match.groups()
            ours, theirs = (self.table.loc[self.rows(side), "Rating"] >= int(cut) for side in (who, whom))
            self._recount((number, size, rate), (ours.sum(), len(ours), 100 * ours.mean()), text)
            self._recount((other, other_size, other_rate), (theirs.sum(), len(theirs), 100 * theirs.mean()), text)
            self._ours = ours, theirs
        elif match := re.match(rf"At the rate of .+, about {N} would have .* That is {N} fewer", text):
            ours, theirs = self._ours
            due = theirs.mean() * len(ours)
            self.check("estimate", abs(float(match[1]) - due) < 0.02 * len(ours), text, due)
            self.count(match[2], float(match[1]) - ours.sum(), text)
        return match

    def read(self, page):
        for box in (box for box in page.boxes if box.accuses or box.title.startswith("How often")):
            title = re.fullmatch(
                r"(.+?) (?:are under-represented|had .+ than (?:comparable )?(.+?)(?: in the same case)?)", box.title
            )
            who, whom = title.groups() if title else ("", "")
            unit = re.search(r" in (\w+)$", who)
            self.accused += [who] if box.accuses else []
            for line in filter(re.compile(r"\d").search, box.lines):
                read = (
                    self._among_the_chosen(line, unit and unit[1])
                    or self._in_versions(line, who, whom)
                    or self._of_ratings(line, who)
                )
                self.check("readable", read, line, "no way to recount it")

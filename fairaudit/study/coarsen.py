"""Context variables: each row's own value, and the bin that rules and matching use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints, weighted_median
from fairaudit.core.compact_arrays import DictionaryEncodedArray, DiskBackedResult, downcast_integer_codes
from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableLabel, UntranslatedText, join_with_or, say, say_singular_or_plural
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.labels import BandLabel
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.ranges import WrittenRange
from fairaudit.tables.text import normalise_answer_keys, normalise_texts

BINS = 4
MOST_BINS = 60
_OWN_BIN_SHARE = 0.4  # a value with this share of the rows gets a bin of its own
_RARE_SHARE = 0.005
_ALWAYS_KEPT = 12
_OUTLIER_FACTOR = 100  # how many times further from the median a number must be than all the rest, to be astray


@dataclass(frozen=True)
class Binning:
    """The rule that cuts a column into bins, stored so that another table's column can be cut in the same way."""

    edges: tuple[float, ...]  # where the bins of its numbers start
    # These are stored as `_normalised_text_keys`. All other values share one bin.
    values_with_own_bin: frozenset[str]
    clipping_limits: tuple[float, float] = (-np.inf, np.inf)  # a number beyond them is taken to be at them


@dataclass(frozen=True, eq=False)
class ContextVariable(DiskBackedResult):
    """A context variable, with each entry's exact value and its coarsened bin."""

    long_arrays = ("value_codes", "bins")

    name: str
    value_codes: Ints  # each row's value, uncoarsened
    number_by_code: Floats | None  # each code's number, NaN for a blank or a word; None for a column of categories
    bins: Ints
    labels: tuple[str, ...]  # of the bins
    edges: tuple[str, ...] = ()  # where the bins of a numeric column start
    merged_value_count: int = 0  # how many rare values share one bin
    share_in_merged_values: float = 0.0  # of the entries

    def __getitem__(self, rows: Ints) -> "ContextVariable":
        codes = self.value_codes[rows]
        values = (
            None if self.number_by_code is None or np.isnan(self.number_by_code[codes]).all() else self.number_by_code
        )
        return replace(self, value_codes=codes, number_by_code=values, bins=self.bins[rows])

    @property
    def numbers(self) -> Floats | None:
        """Return each row's numeric value, or None for a column of categories."""
        return None if self.number_by_code is None else self.number_by_code[self.value_codes]

    def encoded_non_numeric_values(self) -> DictionaryEncodedArray:
        """Return codes for the non-numeric values: every number is 0, and each word or blank has a code of its own."""
        codes = np.arange(int(self.value_codes.max()) + 1)
        if self.number_by_code is None:
            return DictionaryEncodedArray(self.value_codes, codes)
        present = np.bincount(self.value_codes) > 0
        return DictionaryEncodedArray(self.value_codes, np.cumsum(np.isnan(self.number_by_code[codes]) & present))

    def non_numeric_codes(self) -> Ints:
        """Return each entry's code as a non-numeric value, with 0 for every number."""
        return self.encoded_non_numeric_values()[:]


def _roundest_number_between(low: float, high: float, target: float) -> float:
    """Return the number with the fewest digits in (low, high], choosing the nearest to the target among equals."""
    power = int(np.floor(np.log10(max(abs(low), abs(high), 1e-300)))) + 1
    for exponent in range(power, power - 17, -1):
        for step in (10.0**exponent, 10.0**exponent / 2):
            first, last = np.floor(low / step + 1e-9) + 1, np.floor(high / step + 1e-9)
            if first <= last:
                return float(f"{np.clip(np.round(target / step), first, last) * step:.15g}") + 0.0
    return high


def _quantile_cuts(numbers: Floats, counts: Ints, pieces: int) -> Iterator[float]:
    share = np.cumsum(counts) / counts.sum()
    for quantile in np.arange(1, pieces) / pieces:
        low, target, high = numbers[np.searchsorted(share, [quantile - 0.04, quantile, quantile + 0.04])]
        if low == high:  # one value spans the quantile: cut on its nearer side
            place = int(np.searchsorted(numbers, low))
            place -= int(place > 0 and quantile - share[place - 1] < share[place] - quantile)
            low, high = numbers[place], numbers[min(place + 1, len(numbers) - 1)]
        if low < high:
            yield _roundest_number_between(low, high, target)


def quantile_edges(numbers: Floats, counts: Ints) -> list[float]:
    """Return round bin edges near the quartiles of distinct `numbers`, giving a heavily repeated value its own bin."""
    if len(numbers) <= BINS + 2:
        return [float(number) for number in numbers[1:]]
    heavy = counts >= _OWN_BIN_SHARE * counts.sum()
    starts = np.flatnonzero(heavy[1:] | heavy[:-1]) + 1
    edges = {float(number) for number in numbers[starts]}
    stretches = [stretch for stretch in np.split(np.arange(len(numbers)), starts) if not heavy[stretch[0]]]
    for stretch in stretches:
        pieces = max(round(BINS * counts[stretch].sum() / counts.sum()), 2 if len(stretches) == 1 else 1)
        edges.update(_quantile_cuts(numbers[stretch], counts[stretch], pieces))
    return sorted(edges)


def _cutoffs_just_outside_range(column: Column, span: WrittenRange, inclusive_above: bool = True) -> list[float]:
    """Return the valid cut-offs just below and just above a range of values such as “30-39”."""
    spans = [column.range_texts[n][1] if n in column.range_texts else WrittenRange(n, n) for n in column.numbers]
    place = spans.index(span)
    pairs = list(pairwise(spans[max(place - 1, 0) : place + 2]))
    ends = [above.lower_end if inclusive_above else below.upper_end for below, above in pairs]
    return [float(f"{end:.8g}") for end in ends if np.isfinite(end)]


def check_cutoff_splits_no_range(
    column: Column, pay_cut: float, options_for_cutoff: Callable[[str], Mapping[str, Any]], inclusive_above: bool = True
) -> None:
    """Refuse a cut-off that falls inside a range.

    `options_for_cutoff` turns a valid cut-off into the options that would use it.
    """
    if inside := column.written_range_containing_cutoff(pay_cut, inclusive_above):
        ends = list(map(column.format_number, _cutoffs_just_outside_range(column, inside[1], inclusive_above)))
        raise InputError(
            say(
                "The cut-off {cut} falls inside the range “{value}” of “{column}”, so nobody can tell on which "
                "side those people are. Use {ends}.",
                cut=column.format_number(pay_cut),
                value=inside[0],
                column=column.name,
                ends=join_with_or(ends) or say("another column"),
            ),
            remedies=map(options_for_cutoff, ends),
        )


def _bin_edges_moved_outside_written_ranges(column: Column, edges: Iterable[float]) -> list[float]:
    """Return equivalent bin edges, moved so that none falls inside a range such as “30-39”."""
    firsts = column.numbers[np.searchsorted(column.numbers, list(edges))]
    return sorted(
        {float(f"{column.range_texts[n][1].lower_end:.8g}") if n in column.range_texts else n for n in firsts}
        - {-np.inf}
    )


def user_bin_edges(column: Column, texts: Sequence[str]) -> list[float]:
    """Return the bin edges that the user typed, as sorted numbers."""
    if not column.is_ordered:
        raise InputError(
            say("“{column}” holds neither numbers nor dates, so it cannot be cut into bins.", column=column.name)
        )
    if len(texts) >= MOST_BINS:
        raise InputError(
            say("“{column}” can have at most {most} bins. Give fewer edges.", column=column.name, most=MOST_BINS)
        )

    def moved(old: str, new: str) -> dict[str, Any]:
        return {"bins": {column.name: [new if text == old else text for text in texts]}}

    edges = [column.parse_number(text) for text in texts]
    for text, edge in zip(texts, edges, strict=True):
        if np.isnan(edge):
            what = say("a date") if column.kind == ColumnKind.DATE else say("a number")
            raise InputError(
                say("The cut-off “{text}” for “{column}” is not {what}.", text=text, column=column.name, what=what)
            )
        if "," in text and edge % 1 and not np.any(column.numbers % 1):
            raise InputError(
                say(
                    "“{column}” holds whole numbers, so “{text}” may be two cut-offs. Give them one by one, or "
                    "with a semicolon between them.",
                    column=column.name,
                    text=text,
                )
            )
        check_cutoff_splits_no_range(column, edge, partial(moved, text))
    return sorted(set(edges))


def _band_label(column: Column, low: float, high: float, are_integers: bool) -> BandLabel:
    """Return the label of a band of numbers from `low` to just under `high`, such as “30 to 39” if they
    are integers.
    """
    if np.isinf(low) and np.isinf(high):
        return BandLabel.from_message(say("any number"))
    if np.isinf(low):
        end = UntranslatedText(column.format_number(high))
        return BandLabel.from_message(
            say("before {end}", end=end) if column.kind == ColumnKind.DATE else say("under {end}", end=end)
        )
    if np.isinf(high):
        start = UntranslatedText(column.format_number(low))
        is_date = column.kind == ColumnKind.DATE
        return BandLabel.from_message(
            say("from {start}", start=start) if is_date else say("{start} and over", start=start), start
        )
    if are_integers:
        start = UntranslatedText(column.format_number(np.ceil(low)))
        end = UntranslatedText(column.format_number(np.ceil(high) - 1))
        return BandLabel.from_message(say("{low} to {high}", low=start, high=end))
    start, end = UntranslatedText(column.format_number(low)), UntranslatedText(column.format_number(high))
    return BandLabel.from_message(say("{low} to under {high}", low=start, high=end))


def band_codes_and_labels(
    column: Column, numbers: Floats, edges: Sequence[float], name_single: bool
) -> tuple[Ints, list[str]]:
    """Return the band of each of the distinct `numbers`, and the labels of the bands in use. An edge starts a band."""
    used, band = np.unique(np.searchsorted(edges, numbers, side="right"), return_inverse=True)
    are_integers, spans = bool(np.all(numbers % 1 == 0)), list(pairwise([-np.inf, *edges, np.inf]))
    labels = []
    for place, (low, high) in enumerate(spans[i] for i in used):
        inside = numbers[band == place]
        if name_single and len(inside) == 1:
            labels.append(column.label(int(np.searchsorted(column.numbers, inside[0]))))
        else:
            labels.append(_band_label(column, low, high, are_integers))
    return band, labels


def _common_values(counts: Ints, total: int) -> Ints:
    """Return the indices of the values that are common enough to keep a bin of their own."""
    order = np.argsort(-counts, kind="stable")
    kept = int(np.clip(np.count_nonzero(counts >= _RARE_SHARE * total), _ALWAYS_KEPT, MOST_BINS))
    return np.sort(order if len(order) <= kept + 1 else order[:kept])


def _codes_occurring_in_rows(column: Column, rows: Ints) -> tuple[Ints, Ints, int]:
    """Return the codes that occur in the rows (blank last), each row's index among them, and how many are numbers."""
    codes = column.stored_codes[rows]
    codes[codes < 0] = column.distinct_count
    held = np.bincount(codes, minlength=column.distinct_count + 1) > 0
    return (
        np.flatnonzero(held),
        downcast_integer_codes(np.cumsum(held) - 1)[codes],
        int(held[: len(column.numbers)].sum()),
    )


def range_without_outliers(numbers: Floats, counts: Ints) -> tuple[float, float]:
    """Return the range of the numbers without extreme outliers, or (−∞, ∞) if there are no such outliers."""
    if len(numbers) < 5:
        return -np.inf, np.inf
    distances = np.abs(numbers / 2 - weighted_median(numbers, counts) / 2)
    order = np.argsort(distances, kind="stable")
    beyond = counts.sum() - np.cumsum(counts[order])[:-1]
    few = (beyond <= max(1, counts.sum() // 100)) & (np.arange(len(beyond)) >= len(beyond) // 2)
    leaps = np.flatnonzero(few & (distances[order][1:] / _OUTLIER_FACTOR > distances[order][:-1]))
    if not len(leaps):
        return -np.inf, np.inf
    ordinary = numbers[order[: leaps[0] + 1]]
    return float(ordinary.min()), float(ordinary.max())


def _normalised_text_keys(column: Column, codes: Ints) -> pd.Series:
    """Return normalised keys for some text values, which are the same however a table spells them. A blank gives ""."""
    words = pd.Series([*column.text_values, ""], dtype="str").iloc[codes - len(column.numbers)]
    return words if column.kind == ColumnKind.EXACT_TEXT else normalise_answer_keys(normalise_texts(words))


def fit_binning(column: Column, rows: Ints, people: Ints, edges: Sequence[str] | None) -> Binning:
    """Return a column's binning, at the given `edges` or by default, fitted on `rows` that each count some `people`."""
    present, codes, numeric = _codes_occurring_in_rows(column, rows)
    counts = np.bincount(codes, people).astype(np.int64)
    numbers = column.numbers[present[:numeric]]
    cuts = quantile_edges(numbers, counts[:numeric]) if edges is None else user_bin_edges(column, edges)
    cuts = _bin_edges_moved_outside_written_ranges(column, cuts) if column.range_texts and edges is None else cuts
    common = present[numeric:][_common_values(counts[numeric:], int(counts.sum()))]
    return Binning(
        tuple(cuts), frozenset(_normalised_text_keys(column, common)), range_without_outliers(numbers, counts[:numeric])
    )


def coarsen(column: Column, rows: Ints, binning: Binning) -> ContextVariable:
    """Return a column's given rows as a context variable, cut into bins by the rule `binning`."""
    present, codes, numeric = _codes_occurring_in_rows(column, rows)
    band, labels = band_codes_and_labels(column, column.numbers[present[:numeric]], binning.edges, name_single=True)
    common = np.flatnonzero(_normalised_text_keys(column, present[numeric:]).isin(binning.values_with_own_bin))
    word_bin = np.full(len(present) - numeric, len(labels) + len(common))
    word_bin[common] = len(labels) + np.arange(len(common))
    labels += [column.label(-1 if code == column.distinct_count else code) for code in present[numeric:][common]]
    if merged := len(word_bin) - len(common):
        labels.append(
            TranslatableLabel.from_text(say_singular_or_plural("({count} rare value)", "({count} rare values)", merged))
        )
    values = np.r_[column.numbers[present[:numeric]], np.full(len(word_bin), np.nan)]
    bins = np.concatenate([band, word_bin]).astype(np.uint8)[codes]
    return ContextVariable(
        name=column.name,
        value_codes=codes,
        number_by_code=np.clip(values, *binning.clipping_limits) if numeric else None,
        bins=bins,
        labels=tuple(labels),
        edges=tuple(map(column.format_number, binning.edges)),
        merged_value_count=merged,
        share_in_merged_values=float(np.mean(bins == len(labels) - 1)) if merged else 0.0,
    )

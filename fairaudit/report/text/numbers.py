"""Numbers formatted for readers. Each remembers the people behind it, so that it can be withheld."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import exp, floor, isfinite, isnan, log10, nan
from typing import Protocol

from babel.numbers import format_decimal

from fairaudit.core.messages import FormattedCount, MessageRenderer, TranslatableText, UntranslatedText, say
from fairaudit.core.published_cells import NOBODY, About, RowsBehindStatistic
from fairaudit.spec.question import AmountScale
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.prepare import Study

_SHOWN_AS_INFINITE = 1e20


@dataclass(frozen=True)
class FormattedNumber(FormattedCount):
    """A formatted number that records which people it describes, so that it can be withheld for their privacy."""

    about: About
    decimals: int = 0
    display_factor: float = 1  # from its value to the number that is shown
    shows_plus_sign: bool = False  # whether it has a sign above 0 too
    unit_symbol: str = ""  # a currency's in front, or % behind
    replacement_text: TranslatableText | None = None  # said in its place, as “under 0.01” is

    @property
    def rounded_value(self) -> float:
        """The rounded number that a reader sees. Files for outside readers may store no more digits than this."""
        return round(float(self.display_factor * self.value), self.decimals) + 0.0

    @property
    def is_plain_number(self) -> bool:
        """Whether the figure is shown as a number, and not as words, a dash or ∞."""
        return self.replacement_text is None and abs(self.display_factor * self.value) < _SHOWN_AS_INFINITE

    @property
    def number_format(self) -> str:
        """The figure's number format, such as “#,##0.0”, as Babel and spreadsheets write it."""
        return "#,##0" + ("." + "0" * self.decimals if self.decimals else "")

    def render(self, voice: MessageRenderer) -> str:
        if self.replacement_text is not None:
            return voice(self.replacement_text)
        if not self.is_plain_number:
            return "–" if isnan(self.value) else "∞" if self.value > 0 else "−∞"
        sign = "−" if self.rounded_value < 0 else "+" if self.shows_plus_sign and self.rounded_value else ""
        text = format_decimal(abs(self.rounded_value), self.number_format, voice.locale)
        if self.unit_symbol == "%":
            return sign + voice(say("{number}%", number=UntranslatedText(text)))
        return (
            sign
            + voice(
                say("{currency}{number}", currency=UntranslatedText(self.unit_symbol), number=UntranslatedText(text))
            )
            if self.unit_symbol
            else sign + text
        )

    def with_text_if_missing(self, missing: TranslatableText) -> "FormattedNumber":
        """Return the same figure, which shows the words `missing` instead of a dash if its value is NaN."""
        return replace(self, replacement_text=missing) if isnan(self.value) else self


@dataclass(frozen=True)
class Interval(TranslatableText):
    """A figure with the two ends of its interval, for a cell of a table."""

    figure: FormattedNumber
    lower_bound: FormattedNumber
    upper_bound: FormattedNumber

    def render(self, voice: MessageRenderer) -> str:
        if not (isfinite(self.lower_bound.value) and isfinite(self.upper_bound.value)):
            return voice(self.figure)
        return voice(
            say("{figure} ({low}\u00a0to\u00a0{high})", figure=self.figure, low=self.lower_bound, high=self.upper_bound)
        )


@dataclass(frozen=True)
class PrivacySensitiveStatement(TranslatableText):
    """Words without a number, such as a verdict, that reveal how some people fared and so may have to be withheld."""

    statement: TranslatableText
    about: About

    def render(self, voice: MessageRenderer) -> str:
        return voice(self.statement)

    def children(self) -> tuple[TranslatableText, ...]:
        return (self.statement,)

    def with_children(self, parts: tuple[TranslatableText, ...]) -> TranslatableText:
        return PrivacySensitiveStatement(parts[0], self.about)


def people_described_by_message(words: TranslatableText) -> About:
    """Return the sets of people that the figures and verdicts in a message describe, for disclosure control."""
    parts = (one.figure if isinstance(one, Interval) else one for one in words.walk())
    return tuple(
        dict.fromkeys(
            cell for one in parts if isinstance(one, FormattedNumber | PrivacySensitiveStatement) for cell in one.about
        )
    )


class KnowsWhomItDescribes(Protocol):
    """A protocol for objects, such as a study or a result, that can say which people their figures describe."""

    @property
    def about(self) -> About: ...


def _percent_decimals(size: float) -> int:
    """Return the decimals for a share shown in per cent: one, unless it needs more to show two significant digits."""
    return 1 if not 0 < size < 0.00995 else min(1 - floor(log10(100 * size * 1.005)), 5)


def _gap_is_in_percentage_points(measure: OutcomeScale) -> bool:
    return measure.is_rate or (measure.unit_symbol == "%" and not measure.is_relative)


def gap_units(measure: OutcomeScale) -> TranslatableText:
    """Return the name of the units in which gaps are measured, such as “percentage points”."""
    if _gap_is_in_percentage_points(measure):
        return say("percentage points")
    return say("percent") if measure.is_relative else say("the amount's units")


@dataclass(frozen=True)
class NumberFormatter:
    """A formatter for numbers about one set of people.

    Each number that it makes records those people, so that it can be withheld for their privacy.
    """

    about: About
    measure: OutcomeScale = field(default_factory=OutcomeScale)

    @staticmethod
    def for_people_in(*sources: KnowsWhomItDescribes | RowsBehindStatistic) -> "NumberFormatter":
        """Return a number formatter that records the people of the given results as those whom its numbers describe.

        It uses the first result's units.
        """
        about = tuple(
            cell for one in sources for cell in ((one,) if isinstance(one, RowsBehindStatistic) else one.about)
        )
        measures = (one.outcome.measure if isinstance(one, Study) else getattr(one, "measure", None) for one in sources)
        return NumberFormatter(about, next(filter(None, measures), OutcomeScale()))

    def with_outcome_scale(self, measure: OutcomeScale) -> "NumberFormatter":
        """Return the same formatter with the given units, for results that do not carry their own."""
        return replace(self, measure=measure)

    def mark_as_privacy_sensitive(self, words: TranslatableText) -> PrivacySensitiveStatement:
        """Return a message without numbers, such as a verdict, marked so that it is withheld whenever these people's
        figures are.
        """
        return PrivacySensitiveStatement(words, self.about)

    def number(self, value: float, decimals: int = 0) -> FormattedNumber:
        """Return a plain number, such as how many were hired."""
        return FormattedNumber(value, self.about, decimals)

    def to_significant_digits(self, value: float) -> FormattedNumber:
        """Return a number rounded to three significant digits, or to a whole number from 100 up."""
        return self.number(value, min(2 - floor(log10(abs(value))), 9) if 1e-8 < abs(value) < 100 else 0)

    def estimated_decision_count(self, value: float) -> FormattedNumber:
        """Return an estimated number of decisions, with a decimal while it is small."""
        return self.number(value, 1 if abs(value) < 100 else 0)

    def signed_number(self, value: float, decimals: int = 2) -> FormattedNumber:
        """Return a number with its sign, such as a standardised difference."""
        return FormattedNumber(value, self.about, decimals, shows_plus_sign=True)

    def ratio(self, value: float) -> FormattedNumber:
        """Return a ratio with three decimals, since 0.8 is a threshold."""
        return self.number(value, 3)

    def odds_ratio(self, value: float) -> FormattedNumber:
        """Return an odds ratio."""
        tiny = say("under {limit}", limit=self.number(0.01, 2)) if 0 < value < 0.01 else None
        return FormattedNumber(value, self.about, 2, replacement_text=tiny)

    def p_value(self, value: float) -> FormattedNumber:
        """Return a p-value formatted for display after the letter “p”."""
        tiny = say("under {limit}", limit=self.number(1e-4, 4)) if value < 1e-4 else None
        return FormattedNumber(value, self.about, 4 if value < 0.01 else 2, replacement_text=tiny)

    def percent(self, value: float, decimals: int | None = None) -> FormattedNumber:
        """Return a share, by default with enough decimals to tell it from nought."""
        nearest_end = min(value, 10 * (1 - value))  # 99.2% is plain enough, and 0.8% is not
        decimals = _percent_decimals(nearest_end * (nearest_end > 1e-9)) if decimals is None else decimals
        return FormattedNumber(value, self.about, decimals, 100, unit_symbol="%")

    def two_rates_with_enough_decimals(self, one: float, other: float) -> tuple[FormattedNumber, FormattedNumber]:
        """Return two rates in whole per cent, or with decimals if rounding would blur their difference."""
        decimals = 0 if abs(one - other) >= 0.03 and max(one, other) >= 0.15 else None
        return self.percent(one, decimals), self.percent(other, decimals)

    def percentage_points(self, value: float, standard_error: float = 0.0) -> FormattedNumber:
        """Return a gap in percentage points, with its sign. A small `standard_error` calls for more digits."""
        return FormattedNumber(
            value,
            self.about,
            _percent_decimals(max(4 * standard_error, abs(value) / 10) if standard_error > 0 else 0),
            100,
            shows_plus_sign=True,
        )

    def _amount_decimals(self, standard_error: float) -> int:
        measure = self.measure
        usual = measure.display_factor * (
            exp(measure.centre) if measure.is_relative else max(abs(measure.centre), measure.standard_deviation)
        )
        decimals = 0 if usual >= 1_000 else 2 if usual >= 1 else min(2 - floor(log10(usual)), 8)
        return decimals + int(0 < measure.display_factor * standard_error < 10**-decimals)

    def amount(self, value: float) -> FormattedNumber:
        """Return an amount with its currency sign, and as many decimals as such amounts need."""
        measure, decimals = self.measure, self._amount_decimals(0)
        return FormattedNumber(
            value if measure.has_common_unit else nan,
            self.about,
            decimals,
            measure.display_factor,
            unit_symbol=measure.unit_symbol,
        )

    def rate_or_mean(self, value: float) -> FormattedNumber:
        """Return a rate as a percentage, or a mean as an amount, according to the measure."""
        return self.percent(value) if self.measure.is_rate else self.amount(value)

    def gap(self, value: float, standard_error: float = 0.0) -> FormattedNumber:
        """Return a gap with its sign. The word “points” is left for a heading or a sentence to add."""
        measure = self.measure
        if measure.scale != AmountScale.UNITS:
            return replace(
                self.percentage_points(value, standard_error), unit_symbol="%" if measure.is_relative else ""
            )
        return FormattedNumber(
            value,
            self.about,
            self._amount_decimals(standard_error),
            measure.display_factor,
            True,
            measure.unit_symbol.strip("%"),
        )

    def gap_interval(self, value: float, low: float, high: float, standard_error: float = 0.0) -> Interval:
        """Return a gap with its interval."""
        return Interval(self.gap(value, standard_error), self.gap(low, standard_error), self.gap(high, standard_error))

    def _append_gap_unit(self, gap: FormattedNumber) -> TranslatableText:
        return say("{gap} points", gap=gap) if _gap_is_in_percentage_points(self.measure) else gap

    def gap_with_unit(self, value: float, standard_error: float = 0.0) -> TranslatableText:
        """Return a gap with its sign and its unit."""
        return self._append_gap_unit(self.gap(value, standard_error))

    def unsigned_gap(self, value: float, standard_error: float = 0.0) -> TranslatableText:
        """Return a gap with its unit, and without its sign."""
        return self._append_gap_unit(replace(self.gap(abs(value), standard_error), shows_plus_sign=False))


def interval(format_number: Callable[[float], FormattedNumber], value: float, low: float, high: float) -> Interval:
    """Return a value with the two ends of its interval, all three formatted by `format_number`."""
    return Interval(format_number(value), format_number(low), format_number(high))


IMPERSONAL_FIGURES = NumberFormatter(NOBODY)  # for numbers that are chosen and not found, such as a threshold


def format_setting_value(value: float, symbol: str = "") -> FormattedNumber:
    """Return the value of a setting with just the decimals that it has. With the `symbol` %, 0.05 is shown as 5%."""
    factor = 100 if symbol == "%" else 1
    decimals = next((places for places in range(12) if abs(round(factor * value, places) - factor * value) < 1e-12), 12)
    return FormattedNumber(value, NOBODY, decimals, factor, unit_symbol=symbol)

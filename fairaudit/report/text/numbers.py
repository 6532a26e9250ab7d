"""Numbers, as an auditor would read them out."""

from collections.abc import Callable
from math import exp, floor, isnan, log10, nan

from babel.numbers import format_decimal

from fairaudit.spec.question import Scale
from fairaudit.study.measure import Measure

LOCALE = "en_GB"
_ENDLESS = 1e20


class Figure(str):
    """A number's text, which knows the number that it shows and a spreadsheet's `pattern` for showing it so."""

    value: float
    pattern: str

    @staticmethod
    def of(text: str, value: float, pattern: str = "General") -> "Figure":
        """The `value` must be the one shown: nothing may hide behind the rounding."""
        made = Figure(text)
        made.value, made.pattern = value, pattern
        return made


def figure(value: float, decimals: int = 0, plus: bool = False, symbol: str = "") -> str:
    """With a `plus` if it is above 0, and a `symbol`: a currency's in front, or % behind. NaN is a dash."""
    if not abs(value) < _ENDLESS:
        return "–" if isnan(value) else "∞" if value > 0 else "−∞"
    shown, digits = round(float(value), decimals) + 0.0, "#,##0" + ("." + "0" * decimals if decimals else "")
    sign, text = "−" if shown < 0 else "+" if plus and shown else "", format_decimal(abs(shown), digits, LOCALE)
    lead = "+" if sign == "+" else ""
    if symbol == "%":
        return Figure.of(f"{sign}{text}%", round(shown / 100, decimals + 2), f"{lead}{digits}%")
    return Figure.of(f"{sign}{symbol}{text}", shown, f'{lead}"{symbol}"{digits}' if symbol else lead + digits)


def significant(value: float) -> str:
    """To three digits, or else whole."""
    return figure(value, min(2 - floor(log10(abs(value))), 9) if 1e-8 < abs(value) < 100 else 0)


def percent(value: float, decimals: int | None = None) -> str:
    """A share, by default with enough decimals to tell it from nought."""
    nearest_end = min(value, 10 * (1 - value))  # 99.2% is plain enough, and 0.8% is not
    decimals = _decimals(nearest_end * (nearest_end > 1e-9)) if decimals is None else decimals
    return figure(100 * value, decimals, symbol="%")


def points(value: float, error: float = 0.0, symbol: str = "") -> str:
    """A gap in percentage points, with its sign. A small standard `error` calls for more digits."""
    return figure(100 * value, _decimals(max(4 * error, abs(value) / 10) if error > 0 else 0), True, symbol)


def size_in_points(value: float, error: float = 0.0) -> str:
    """Without its sign."""
    return f"{points(abs(value), error).lstrip('+')} points"


def _amount_decimals(measure: Measure, error: float) -> int:
    usual = measure.shown * (exp(measure.centre) if measure.is_relative else max(abs(measure.centre), measure.spread))
    decimals = 0 if usual >= 1_000 else 2 if usual >= 1 else min(2 - floor(log10(usual)), 8)
    return decimals + int(0 < measure.shown * error < 10**-decimals)


def amount(measure: Measure, value: float) -> str:
    """With its currency sign, and as many decimals as such amounts need."""
    return figure(measure.shown * value if measure.pooled else nan, _amount_decimals(measure, 0), symbol=measure.symbol)


def rate_or_mean(measure: Measure, value: float) -> str:
    """What some people got."""
    return percent(value) if measure.is_rate else amount(measure, value)


def gap_figure(measure: Measure, value: float, error: float = 0.0) -> str:
    """With its sign. Points are left for a heading or a sentence to name."""
    if measure.scale != Scale.UNITS:
        return points(value, error, "%" if measure.is_relative else "")
    return figure(measure.shown * value, _amount_decimals(measure, error), True, measure.symbol.strip("%"))


def gap_text(measure: Measure, value: float, error: float = 0.0) -> str:
    """With its sign and its unit."""
    shown = gap_figure(measure, value, error)
    return f"{shown} points" if _in_points(measure) else shown


def gap_size(measure: Measure, value: float, error: float = 0.0) -> str:
    """With its unit, and without its sign."""
    return gap_text(measure, abs(value), error).lstrip("+")


def shows_nothing(measure: Measure, value: float, error: float = 0.0) -> bool:
    """Whether a gap rounds to 0."""
    return isinstance(shown := gap_figure(measure, value, error), Figure) and not shown.value


def whole(value: float) -> str:
    """A number of decisions, with a decimal while it is small."""
    return figure(value, 1 if abs(value) < 100 else 0)


def signed(value: float, digits: int = 2) -> str:
    """Such as a standardised difference."""
    return figure(value, digits, plus=True)


def ratio(value: float) -> str:
    """With three decimals, as 0.8 is a threshold."""
    return figure(value, 3)


def odds(value: float) -> str:
    """An odds ratio."""
    return "under 0.01" if 0 < value < 0.01 else figure(value, 2)


def p_value(value: float) -> str:
    """To follow “p”."""
    return "under 0.0001" if value < 1e-4 else figure(value, 4 if value < 0.01 else 2)


def _decimals(size: float) -> int:
    """For hundredths: one, unless a figure of this size needs more to show two digits."""
    return 1 if not 0 < size < 0.00995 else min(1 - floor(log10(100 * size * 1.005)), 5)


def _in_points(measure: Measure) -> bool:
    return measure.is_rate or (measure.symbol == "%" and not measure.is_relative)


def gap_units(measure: Measure) -> str:
    """To follow “in”."""
    return "percentage points" if _in_points(measure) else "percent" if measure.is_relative else "the amount's units"


def or_else(spell: Callable[[float], str], missing: str) -> Callable[[float], str]:
    return lambda value: missing if isnan(value) else spell(value)

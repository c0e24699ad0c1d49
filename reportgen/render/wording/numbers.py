"""Numbers with the digits they deserve."""

import math
from collections.abc import Iterable
from datetime import timedelta

from reportgen.core.days import EPOCH, SECONDS_IN_A_DAY

UNDEFINED = "–"
MOST_DIGITS = 10
FIRST_YEAR, LAST_YEAR = 1800, 2200
_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-4, 1e14  # beyond them a number gets an exponent
_ALIGNED_SPAN = 1000  # numbers further apart than this factor do not share their decimals
_ROUNDS_TO_AN_END = 0.0005  # a share this near to 0 or 1 would print as that


def is_defined(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def are_years(low: float, high: float) -> bool:
    """Whether numbers in this range are taken for years, which have no thousands separator."""
    return FIRST_YEAR <= low <= high <= LAST_YEAR


def fixed(value: float | None, decimals: int) -> str:
    if value is None or not math.isfinite(value):
        return UNDEFINED
    if abs(value) >= _LARGEST_PLAIN:
        return significant(value)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def _decimals(value: float, digits: int) -> int:
    return digits - 1 - int(f"{value:.{digits - 1}e}".split("e")[1])


def significant(value: float | None, digits: int = 4) -> str:
    """At least this many digits; the whole part is never rounded away."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    if value == 0:
        return "0"
    if not _SMALLEST_PLAIN <= abs(value) < _LARGEST_PLAIN:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa}e{int(exponent)}".replace("-", "−")
    return fixed(value, max(0, _decimals(value, digits)))


def trimmed(value: float | None, digits: int = 4) -> str:
    """For a setting or a data value: 0.5, not 0.5000."""
    mantissa, mark, exponent = significant(value, digits).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent


def rounded(value: float, digits: int = 3) -> str:
    """For prose: 41,000 rather than 41,037."""
    if not math.isfinite(value) or value == 0:
        return significant(value)
    return significant(round(value, _decimals(value, digits)), digits)


def digits_to_tell_apart(first: float, second: float) -> int:
    """Three, or as many as an interval's ends need so as not to print alike."""
    gap = abs(first - second)
    if not gap > 0 or math.isinf(gap):
        return 3
    shared = math.floor(math.log10(max(abs(first), abs(second)) / gap))
    return max(3, min(MOST_DIGITS, shared + 2))


def aligned(values: Iterable[float | None], digits: int = 4) -> list[str]:
    """Like quantities with the same decimals, set by the smallest of them that matters."""
    values = list(values)
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    if not sizes or max(sizes) > _ALIGNED_SPAN * min(sizes) or max(sizes) < 10 * _SMALLEST_PLAIN:
        return [significant(value, digits) for value in values]
    decimals = max(0, min(_decimals(max(sizes), digits) + 1, _decimals(min(sizes), digits)))
    return [fixed(value, decimals) for value in values]


def like(values: Iterable[float], model: float, digits: int = 4) -> list[str]:
    """With the decimals that `model` needs."""
    if not _SMALLEST_PLAIN <= abs(model) < _LARGEST_PLAIN:
        return [significant(value, digits) for value in values]
    return [fixed(value, max(0, _decimals(model, digits))) for value in values]


def percent(share: float) -> str:
    """Never rounded to 0% or 100% unless it is exactly that."""
    if not math.isfinite(share):
        return UNDEFINED
    nearest_end = min(abs(share), abs(1 - share))
    if 0 < nearest_end < _ROUNDS_TO_AN_END:
        return "< 0.1%" if abs(share) < 0.5 else "> 99.9%"
    has_one_digit = 0 < abs(share) < 0.095
    is_near_an_end = 0 < nearest_end < 0.01
    return fixed(100 * share, decimals=1 if has_one_digit or is_near_an_end else 0) + "%"


def r_squared(value: float | None, decimals: int = 3) -> str:
    if value is not None and 0.9995 <= value < 1:
        return fixed(value, min(8, 1 - math.floor(math.log10(1 - value))))
    return fixed(value, decimals) if value is None or abs(value) < 1e6 else significant(value, 3)


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else fixed(value, 3)


def day(days: float, time_of_day: bool = False) -> str:
    """Days since 1970 as an ISO date, or a fraction of a day as a clock time."""
    if not math.isfinite(days):
        return UNDEFINED
    moment = EPOCH + timedelta(seconds=round(days * SECONDS_IN_A_DAY))
    return f"{moment:%H:%M}" if time_of_day else moment.date().isoformat()

"""A forecast's changes, gaps and errors in words, in the form that suits its target."""

import math
from collections.abc import Sequence

from reportgen.core.forecast import Backtest, Outlook
from reportgen.render.base_page import BasePage
from reportgen.render.wording import numbers, periods


def is_relative(page: BasePage) -> bool:
    return page.change_form == "relative"


def with_sign(number: str) -> str:
    return number if number.startswith("−") or is_nil(number) else f"+{number}"


def is_nil(number: str) -> bool:
    return not any(digit in number for digit in "123456789")


def percent(share: float) -> str:
    return with_sign(numbers.fixed(100 * share, 1)) + "%" * math.isfinite(share)


def _difference(page: BasePage, gap: float, between: Sequence[float], digits: int) -> str:
    """With the decimals of the figures that it is between."""
    [number] = numbers.like([gap], max(map(abs, between)), digits)
    return "+" * (gap > 0 and not is_nil(number)) + page.difference(number)


def on_last_year(page: BasePage, outlook: Outlook) -> str:
    if is_relative(page) and numbers.is_defined(outlook.change):
        return percent(outlook.change)
    figures = (outlook.prediction, outlook.last_year)
    return _difference(page, outlook.difference, figures, periods.digits_for(outlook))


def against_forecast(page: BasePage, actual: float, predicted: float, digits: int) -> str:
    if is_relative(page) and predicted > 0:
        return percent(actual / predicted - 1)
    return _difference(page, actual - predicted, (actual, predicted), digits)


def overall_miss(page: BasePage, backtest: Backtest) -> str:
    """Empty where it is not known."""
    if not is_relative(page) and numbers.is_defined(backtest.total_mae):
        return page.amount(backtest.total_mae, 2)
    if not numbers.is_defined(backtest.total_share_missed):
        return ""
    # Older runs hold only the share, which must not be read as points.
    share = numbers.percent(backtest.total_share_missed)
    return share if is_relative(page) else page.say("forecast.of_actual", share=share)


def titled(page: BasePage, text: str) -> str:
    """An axis or a heading for differences in the target."""
    if page.change_form == "points":
        return page.say("forecast.heading.in_points", heading=text)
    return page.titled(text)

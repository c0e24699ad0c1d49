"""A forecast's periods, series and figures in words."""

from collections.abc import Sequence
from datetime import datetime

from reportgen.core.days import days_from_1970
from reportgen.core.forecast import Forecast, Outlook
from reportgen.core.segments import Coming
from reportgen.render.base_page import BasePage
from reportgen.render.page import Page
from reportgen.render.wording import numbers

HARDLY_ANY_CHANGE = 0.0005


def forecast_of(page: Page) -> Forecast:
    assert page.result.forecast is not None
    return page.result.forecast


def _coming(page: BasePage) -> Forecast | Coming:
    assert page.record.forecast is not None
    return page.record.forecast


def period(page: BasePage, name: str, of: Coming | None = None) -> str:
    """As a sentence names it."""
    date = label(page, name, of)
    return page.say("forecast.week_of", date=date) if (of or _coming(page)).unit == "week" else date


def label(page: BasePage, name: str, of: Coming | None = None) -> str:
    forecast, moment, say = of or _coming(page), datetime.fromisoformat(name), page.say
    form: str = forecast.unit
    # A quarter is named by its first month or its last; any other is a fiscal one.
    if form == "quarter" and (forecast.stride > 1 or moment.month % 3 == 2):
        form = "month"
    return say(
        f"forecast.period.{form}",
        year=str(moment.year),
        quarter=(moment.month + 2) // 3,
        month=say("forecast.months").split()[moment.month - 1],
        day=moment.day,
        weekday=say("forecast.weekdays").split()[moment.weekday()],
        time=f"{moment:%H:%M}",
    )


def span(page: BasePage, names: Sequence[str], of: Coming | None = None) -> str:
    """`of` is for periods of another kind than the page's."""
    if len(names) == 1:
        return period(page, names[0], of)
    first, last = label(page, names[0], of), label(page, names[-1], of)
    if (of or _coming(page)).unit == "week":
        return page.say("forecast.weeks_of", first=first, last=last)
    return page.say("list.range", low=first, high=last)


def length(page: BasePage, periods: int) -> str:
    """Such as 3 months."""
    forecast = _coming(page)
    if forecast.unit == "quarter" and forecast.stride > 1:  # as `label` names them
        return page.say("forecast.length.month", count=3 * periods * forecast.stride)
    return page.say(f"forecast.length.{forecast.unit}", count=periods * forecast.stride)


def horizon(page: BasePage, periods: int) -> str:
    """Two figures that are five years apart do not make ten years."""
    if periods == 1 or _coming(page).stride == 1:
        return length(page, periods)
    return page.say("forecast.length.strides", count=periods, length=length(page, 1))


def days_of(names: Sequence[str]) -> list[float]:
    return [days_from_1970(datetime.fromisoformat(each)) for each in names]


def series_name(page: Page, key: Sequence[str]) -> str:
    per = forecast_of(page).per
    return " / ".join(page.level(level, name) for level, name in zip(key, per, strict=True))


def digits_for(outlook: Outlook) -> int:
    """Those that its range deserves, and that show a stated change on last year."""
    digits = numbers.digits_to_tell_apart(outlook.lower, outlook.upper)
    if not outlook.is_partial and abs(outlook.change) >= HARDLY_ANY_CHANGE:
        now, before = (
            numbers.rounded(each, digits) for each in (outlook.prediction, outlook.last_year)
        )
        digits += now == before
    return min(digits, 5)


def figure(page: BasePage, value: float, among: Outlook | None = None) -> str:
    return page.with_unit(numbers.rounded(value, digits_for(among) if among else 3))


def between(page: BasePage, outlook: Outlook) -> str:
    low, high = (figure(page, end, outlook) for end in (outlook.lower, outlook.upper))
    unit = page.with_unit("0").partition("0")[2]  # one that follows the number is said once
    return page.say("list.range", low=low.removesuffix(unit).rstrip(), high=high)

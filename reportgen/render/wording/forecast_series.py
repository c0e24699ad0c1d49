"""What page one says of a forecast's several series."""

from collections.abc import Sequence

from reportgen.core.forecast import Forecast, SeriesForecast
from reportgen.render.base_page import BasePage
from reportgen.render.page import Page
from reportgen.render.wording import forecast_changes, numbers, periods

LISTED = 25


def ranked(forecast: Forecast) -> list[SeriesForecast]:
    return sorted(forecast.series, key=lambda each: -each.total.prediction)


def per_series(page: BasePage, columns: Sequence[str], has_a_row_a_period: bool) -> str:
    """Such as "per state and quarter". An average of a period's rows is not one per period."""
    coming = page.record.forecast
    assert coming is not None
    if not has_a_row_a_period or len(coming.periods) == 1:
        return page.say("forecast.per.series", per=page.labels(columns))
    period = page.say(f"forecast.per.{coming.unit if coming.stride == 1 else 'period'}")
    per = ", ".join(map(page.label, columns))
    return page.say("forecast.per.series_and_period", per=per, period=period)


def averaged_per(page: Page) -> str:
    """Empty unless several series are averaged."""
    forecast = periods.forecast_of(page)
    if forecast.combine != "mean" or len(forecast.series) == 1:
        return ""
    return per_series(page, forecast.per, not forecast.handling.shared_periods)


def standing_out(page: Page) -> str:
    """The highest series, and the one that changes most on last year."""
    forecast = periods.forecast_of(page)
    if len(forecast.series) == 1:
        return ""
    series = ranked(forecast)
    return " ".join(filter(None, [_highest(page, *series[:2]), _most_changed(page, series)]))


def _highest(page: Page, first: SeriesForecast, second: SeriesForecast) -> str:
    forecast, total = periods.forecast_of(page), first.total
    if total.prediction == second.total.prediction:
        return ""
    return page.say(
        f"forecast.highest.{forecast.combine}",
        per=page.labels(forecast.per),
        name=periods.series_name(page, first.key),
        value=periods.figure(page, total.prediction, total),
    )


def _most_changed(page: Page, series: list[SeriesForecast]) -> str:
    """Among those that the table lists: of thousands, some tiny one always trebles."""

    def size(each: SeriesForecast) -> float:
        total = each.total
        return abs(total.change if forecast_changes.is_relative(page) else total.difference)

    listed = series[:LISTED]
    known = [s for s in listed if not s.total.is_partial and numbers.is_defined(size(s))]
    if len(known) < 2:
        return ""
    most, next_most = sorted(known, key=size, reverse=True)[:2]
    change = forecast_changes.on_last_year(page, most.total)
    if size(most) == size(next_most) or forecast_changes.is_nil(change):
        return ""
    among = "all" if len(known) == len(series) else "some"
    if len(listed) < len(series):
        among = "highest" if len(known) == len(listed) else "some_highest"
    name = periods.series_name(page, most.key)
    return page.say(f"forecast.most_changed.{among}", name=name, change=change, count=len(listed))

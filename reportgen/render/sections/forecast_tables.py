"""The coming figures: by period, by series, and for the workbook by both."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from reportgen.core.forecast import Outlook
from reportgen.render.base_page import BasePage
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import Cell, TableBlock, TableColumn, like_numbers, texts
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import forecast as figures
from reportgen.render.page import Page
from reportgen.render.wording import forecast_changes, forecast_series, numbers, periods
from reportgen.render.wording.phrases import Wording

PERIODS, MOST_ON_PAGE_ONE = 60, 14
ROWS_IN_A_SHEET = 1_000_000
RANGED = ("prediction", "lower", "upper")


@dataclass(frozen=True)
class SeriesView(View):
    chart: FigureBlock | None
    series: TableBlock | None
    periods: TableBlock | None
    everything: list[TableBlock]

    def compose(self, say: Wording) -> Composition:
        yield self.chart
        yield self.series
        yield self.periods
        yield from self.everything


def detail(page: Page) -> SeriesView | None:
    forecast = periods.forecast_of(page)
    is_long = len(forecast.periods) > MOST_ON_PAGE_ONE and not page.whole
    if len(forecast.series) == 1 and not is_long and not page.whole:
        return None
    return SeriesView(
        chart=figures.largest(page),
        series=_by_series(page) if forecast.per else None,
        periods=coming_table(page, PERIODS) if is_long else None,
        everything=_everything(page) if page.whole else [],
    )


def writer_for(values: Sequence[float]) -> Callable[[float], str]:
    """The same decimals for a forecast, its range and what it is compared with."""
    largest = max((abs(each) for each in values if numbers.is_defined(each)), default=0)
    if not largest:
        return partial(numbers.fixed, decimals=0)
    return lambda value: numbers.like([value], largest, 3)[0]


def amounts(page: BasePage, columns: dict[str, Sequence[float]]) -> list[TableColumn]:
    write = writer_for(columns["prediction"])
    return [
        like_numbers(page.titled(page.say(f"forecast.heading.{name}")), values, write)
        for name, values in columns.items()
        if any(map(numbers.is_defined, values))
    ]


def period_column(page: Page, names: Sequence[str]) -> TableColumn:
    heading = "week" if periods.forecast_of(page).unit == "week" else "period"
    labels = [periods.label(page, name) for name in names]
    return texts(page.say(f"forecast.heading.{heading}"), labels)


def change_columns(
    page: BasePage,
    heading: str,
    shares: Sequence[float],
    differences: Sequence[float],
    predictions: Sequence[float],
) -> list[TableColumn]:
    """The shares, or the differences with the decimals of `predictions`. None if all are blank."""
    if forecast_changes.is_relative(page):
        values, column = shares, like_numbers(heading, shares, forecast_changes.percent)
    else:
        values, write = differences, writer_for(predictions)
        heading = forecast_changes.titled(page, heading)
        column = like_numbers(heading, values, lambda gap: forecast_changes.with_sign(write(gap)))
    return [column] if any(map(numbers.is_defined, values)) else []


def _change_heading(page: BasePage) -> str:
    name = "change" if forecast_changes.is_relative(page) else "difference"
    return page.say(f"forecast.heading.{name}")


def coming_table(page: Page, most: int) -> TableBlock:
    forecast, say = periods.forecast_of(page), page.say
    shown = slice(None if page.whole else most)
    names, path = forecast.periods[shown], forecast.overall
    figures = {name: getattr(path, name)[shown] for name in (*RANGED, "last_year")}
    columns = [
        period_column(page, names),
        *amounts(page, figures),
        *change_columns(
            page,
            _change_heading(page),
            path.change[shown],
            path.differences[shown],
            figures["prediction"],
        ),
    ]
    notes = []
    if left_out := len(forecast.periods) - len(names):
        notes.append(say("forecast.table.later", count=left_out))
    lacks_series = forecast.total.is_partial and not forecast.compared_steps
    if len(forecast.series) > 1 and lacks_series and len(columns) > len(RANGED) + 1:
        notes.append(say("forecast.table.like_for_like"))
    title = plain = say("forecast.table.coming")
    if per := forecast_series.averaged_per(page):
        title = say("forecast.table.coming_per", per=per)
    return TableBlock(title, columns, " ".join(notes), short_title=plain)


def total_columns(page: BasePage, totals: Sequence[Outlook]) -> list[TableColumn]:
    """Last year's figure is left out where it is of only a part."""

    def whole(name: str) -> list[float]:
        return [math.nan if each.is_partial else getattr(each, name) for each in totals]

    figures: dict[str, Sequence[float]] = {
        name: [getattr(each, name) for each in totals] for name in RANGED
    }
    figures["last_year"] = whole("last_year")
    changes = change_columns(
        page, _change_heading(page), whole("change"), whole("difference"), figures["prediction"]
    )
    return [*amounts(page, figures), *changes]


def _by_series(page: Page) -> TableBlock:
    forecast, say = periods.forecast_of(page), page.say
    shown, left_out = page.top(forecast_series.ranked(forecast), forecast_series.LISTED)
    columns = [
        *_keys(page, [each.key for each in shown], 1),
        *total_columns(page, [each.total for each in shown]),
    ]
    title = say(f"forecast.table.{forecast.combine}", span=periods.span(page, forecast.periods))
    return TableBlock(
        title, columns, f"{say('forecast.table.files')} {left_out}", short_title=say("sheet.series")
    )


def _keys(page: Page, keys: Sequence[Sequence[str]], times: int) -> list[TableColumn]:
    columns = []
    for at, name in enumerate(periods.forecast_of(page).per):
        cells = [Cell(page.level(key[at], name)) for key in keys]
        columns.append(
            TableColumn(page.label(name), [cell for cell in cells for _ in range(times)])
        )
    return columns


def _everything(page: Page) -> list[TableBlock]:
    """As `forecast.csv` has it. Only a workbook shows these, and it reads no number's text."""
    forecast, tables = periods.forecast_of(page), []
    horizon = len(forecast.periods)
    for first in range(0, len(forecast.series), step := ROWS_IN_A_SHEET // horizon):
        part = forecast.series[first : first + step]
        columns = _keys(page, [each.key for each in part], horizon)
        columns.append(texts(page.label(forecast.time), forecast.periods * len(part)))
        for name in RANGED:
            cells = [Cell("", value) for each in part for value in getattr(each, name)]
            heading = page.titled(page.say(f"forecast.heading.{name}"))
            columns.append(TableColumn(heading, cells, is_number=True))
        tables.append(TableBlock(page.say("forecast.table.everything"), columns))
    return tables

"""The segments' forecasts side by side: their totals, ranges and changes on last year."""

import math

from reportgen.core.forecast import Outlook
from reportgen.core.segments import Coming, SegmentEntry, SegmentForecast
from reportgen.render.blocks import tables
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import Cell, TableBlock, TableColumn
from reportgen.render.blocks.text import Tile
from reportgen.render.figures.common import bars, single
from reportgen.render.overview.page import OverviewPage
from reportgen.render.overview.ranking import ends_of
from reportgen.render.painting.drawing import Size
from reportgen.render.sections.forecast_summary import assumed_limit, claim_of
from reportgen.render.sections.forecast_tables import (
    RANGED,
    ROWS_IN_A_SHEET,
    change_columns,
    total_columns,
)
from reportgen.render.wording import forecast_changes, forecast_series, numbers, periods

ON_PAGE_ONE = 12


def _coming(page: OverviewPage) -> Coming:
    assert page.overview.forecast
    return page.overview.forecast


def _ranked(page: OverviewPage) -> list[tuple[SegmentEntry, SegmentForecast]]:
    return [(entry, own.forecast) for entry, own in page.overview.ranked if own.forecast]


def _together(page: OverviewPage) -> Outlook:
    """Ranges do not add up, so this one only sets how many digits are shown."""
    totals = [own.total for _, own in _ranked(page)]
    divisor = len(totals) if _coming(page).combine == "mean" else 1
    sums = {n: sum(getattr(each, n) for each in totals) / divisor for n in (*RANGED, "last_year")}
    now, before = sums["prediction"], sums["last_year"]
    change = now / before - 1 if before > 0 and now >= 0 else math.nan
    return Outlook(**sums, change=change, is_partial=any(each.is_partial for each in totals))


def headline(page: OverviewPage) -> str:
    """A total that lacks some segments must not pass for the whole."""
    if not page.ranked:
        return page.say("overview.verdict.none")
    is_an_average, per = _coming(page).combine == "mean", ""
    if is_an_average and len(page.ranked) > 1:
        columns = [page.overview.by.name, *page.overview.per]
        has_a_row_a_period = all(own.has_a_row_a_period for _, own in _ranked(page))
        per = forecast_series.per_series(page, columns, has_a_row_a_period)
    claim = claim_of(page, _coming(page), _together(page), is_an_average, per)
    lacking = [each for each in page.overview.segments if each.dir not in page.ranked]
    if lacking:
        return page.say("overview.forecast.without", claim=claim, segments=page.names(lacking))
    return claim


def tiles(page: OverviewPage) -> list[Tile]:
    coming, total, say = _coming(page), _together(page), page.say
    length = periods.horizon(page, len(coming.periods))
    counts = {"count": len(page.ranked), "total": len(page.overview.segments)}
    extent = "all" if counts["count"] == counts["total"] else "some"
    detail = say(f"overview.forecast.{coming.combine}_of_{extent}", **counts)
    figure = periods.figure(page, total.prediction, total)
    found = [Tile(say(f"forecast.tile.{coming.combine}", length=length), figure, detail)]
    if numbers.is_defined(total.last_year) and not total.is_partial:
        detail = say(
            "overview.forecast.last_year", value=periods.figure(page, total.last_year, total)
        )
        change = forecast_changes.on_last_year(page, total)
        found.append(Tile(say("forecast.tile.change"), change, detail))
    return found


def ranking_figure(page: OverviewPage, size: Size) -> FigureBlock | None:
    ranked, note = ends_of(page)
    if len(ranked) < 2:
        return None
    totals = [figures.forecast.total for _, figures in ranked if figures.forecast]
    names = [page.name(entry.value) for entry, _ in ranked]
    texts = [periods.figure(page, each.prediction, each) for each in totals]
    values = [each.prediction for each in totals]
    drawing = bars(page, page.titled(page.target), names, values, texts, size)
    is_close = totals[0].lower <= totals[1].upper
    key = "overview.forecast.close" if is_close else "overview.forecast.figure"
    title = page.say(key, segment=names[0], second=names[1])
    return single(page, f"ranking-{size}", drawing, title, note)


def ranking_table(page: OverviewPage, most: int | None = None) -> TableBlock | None:
    if not page.ranked:
        return None
    coming, say = _coming(page), page.say
    shown, left_out = page.top(_ranked(page), most or len(page.ranked))
    columns = [
        page.name_column([entry for entry, _ in shown]),
        *total_columns(page, [own.total for _, own in shown]),
    ]
    notes = [say("overview.forecast.ranges", level=numbers.percent(coming.level))]
    if gaps := _gaps(page, [own for _, own in shown]):
        columns += gaps
        notes.append(say("overview.forecast.gap_note"))
    notes += assumed_limit(page, [own.guessed_limit for _, own in _ranked(page)])
    title = say(f"overview.forecast.{coming.combine}", span=periods.span(page, coming.periods))
    return TableBlock(
        title,
        columns,
        " ".join([*notes, left_out]).strip(),
        short_title=say("sheet.segment_forecasts"),
    )


def _gaps(page: OverviewPage, shown: list[SegmentForecast]) -> list[TableColumn]:
    heading, shares = page.say("overview.forecast.gap"), [own.last_gap for own in shown]
    differences = [own.last_difference for own in shown]
    predictions = [own.total.prediction for own in shown]
    columns = change_columns(page, heading, shares, differences, predictions)
    if columns or not any(map(numbers.is_defined, shares)):
        return columns
    # Older runs hold only the shares, which must not be read as points.
    heading = page.say("forecast.heading.of_forecast", heading=heading)
    return [tables.like_numbers(heading, shares, forecast_changes.percent)]


def every_series(page: OverviewPage) -> list[TableBlock]:
    """As `forecast.csv` has it. Only a workbook shows these, and it reads no number's text."""
    overview, blocks = page.overview, []
    rows = list(overview.forecast_rows())
    for first in range(0, len(rows), ROWS_IN_A_SHEET):
        keys, times, *figures = zip(*rows[first : first + ROWS_IN_A_SHEET], strict=True)
        columns = [tables.texts(page.by, [key[0] for key in keys])]
        for at, name in enumerate(overview.per, 1):
            columns.append(tables.texts(page.label(name), [page.level(k[at], name) for k in keys]))
        columns.append(tables.texts(page.label(_coming(page).time), times))
        for name, values in zip(RANGED, figures, strict=True):
            heading = page.titled(page.say(f"forecast.heading.{name}"))
            columns.append(TableColumn(heading, [Cell("", v) for v in values], is_number=True))
        blocks.append(TableBlock(page.say("forecast.table.everything"), columns))
    return blocks

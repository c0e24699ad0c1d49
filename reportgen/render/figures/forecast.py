"""History running into forecast, and the error at each step ahead."""

from reportgen.core.forecast import Path
from reportgen.render.blocks.figures import FigureBlock, LegendKey
from reportgen.render.figures.common import HALF_HEIGHT, keyed_line, panel_size, single, target_axis
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, INK, PALE, Axis, Drawing, Layer, Size
from reportgen.render.wording import forecast_changes, numbers, periods

PANELS = 6
MARKED_STEPS = 16


def _keys(page: Page) -> list[LegendKey]:
    level = numbers.percent(periods.forecast_of(page).level)
    return [
        LegendKey(page.say("forecast.heading.actual"), INK, "solid"),
        LegendKey(page.say("forecast.heading.prediction"), page.accent, "dashed"),
        LegendKey(page.say("forecast.tile.range", level=level), PALE, "square"),
    ]


def _drawing(page: Page, path: Path, size: Size, height: float, y: Axis) -> Drawing:
    forecast = periods.forecast_of(page)
    past, coming = periods.days_of(forecast.past_periods), periods.days_of(forecast.periods)
    actual, predicted, _ = _keys(page)
    joined, last = [past[-1], *coming], path.past[-1]
    layers = [
        Layer("band", joined, [last, *path.lower], PALE, more=[last, *path.upper]),
        keyed_line(actual, past, path.past),
        keyed_line(predicted, joined, [last, *path.prediction]),
    ]
    if size == "full" and len(coming) <= MARKED_STEPS:
        layers.append(Layer("marks", coming, path.prediction, page.accent, "circle"))
    return Drawing(size, height, Axis(scale="date"), y, layers)


def overall(page: Page, height: float) -> FigureBlock:
    forecast = periods.forecast_of(page)
    drawing = _drawing(page, forecast.overall, "full", height, target_axis(page))
    path = forecast.overall.prediction
    peak = max(range(len(path)), key=path.__getitem__)
    title = page.say(
        "forecast.figure.overall" if len(path) > 1 else "forecast.figure.one_step",
        target=page.target,
        period=periods.period(page, forecast.periods[peak]),
        value=periods.figure(page, path[peak]),
    )
    note = together(page) + " " + page.say("forecast.figure.band")
    return single(page, "forecast", drawing, title, note.strip(), _keys(page))


def together(page: Page) -> str:
    """What the overall figures are of, where there are several series."""
    forecast = periods.forecast_of(page)
    if len(forecast.series) == 1:
        return ""
    key, per = f"forecast.together.{forecast.combine}", page.labels(forecast.per)
    return page.say(key, count=len(forecast.series), per=per)


def largest(page: Page) -> FigureBlock | None:
    shown = periods.forecast_of(page).series[:PANELS]
    if len(shown) < 2:
        return None
    size, height = panel_size(len(shown))
    panels = []
    for at, series in enumerate(shown):
        name = periods.series_name(page, series.key)
        drawing = _drawing(page, series, size, height, Axis(page.unit()))
        panels.append(page.panel(f"forecast-{at}", drawing, name, name))
    is_all = len(shown) == len(periods.forecast_of(page).series)
    title = page.say(
        "forecast.figure.each" if is_all else "forecast.figure.largest", count=len(shown)
    )
    return FigureBlock(title, page.say("forecast.figure.own_scale"), panels, _keys(page))


def errors_by_step(page: Page) -> FigureBlock | None:
    backtest, say = periods.forecast_of(page).backtest, page.say
    steps = [each for each in backtest.steps if numbers.is_defined(each.mae)]
    if len(steps) < 2:
        return None
    keys = [
        LegendKey(say("forecast.heading.prediction"), page.accent, "solid"),
        LegendKey(page.model(backtest.naive), GREY, "dashed"),
    ]
    ahead = range(1, len(steps) + 1)
    lines = ([each.mae for each in steps], [each.naive_mae for each in steps])
    layers = [keyed_line(key, ahead, line) for key, line in zip(keys, lines, strict=True)]
    y = Axis(forecast_changes.titled(page, say("tile.error")), limits=(0, max(map(max, lines))))
    drawing = Drawing("full", HALF_HEIGHT, Axis(say("forecast.heading.ahead"), "whole"), y, layers)
    title = say(
        "forecast.figure.errors",
        first=page.amount(steps[0].mae),
        last=page.amount(steps[-1].mae),
        near=periods.length(page, 1),
        far=periods.length(page, len(steps)),
    )
    return single(page, "forecast-errors", drawing, title, say("forecast.figure.errors_note"), keys)

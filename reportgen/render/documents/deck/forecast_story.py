"""The slides of a forecast: what is coming, how the last one did, and whether to trust it."""

from collections.abc import Sequence

from reportgen.render.blocks.text import Tile, Tiles
from reportgen.render.documents.deck.slides import (
    ONLY_IF_SHORT,
    Point,
    Slide,
    Story,
    checks_passed,
    chosen,
    details_of,
    points,
    sentences,
)
from reportgen.render.page import Page
from reportgen.render.sections import forecast_evidence as evidence
from reportgen.render.sections.forecast_review import review
from reportgen.render.sections.forecast_summary import WARNINGS, ForecastSummaryView, summary
from reportgen.render.sections.forecast_tables import PERIODS, coming_table, detail
from reportgen.render.sections.outline import ReportSection
from reportgen.render.wording import forecast_changes, forecast_series, numbers, periods
from reportgen.render.wording.findings import for_readers


def forecast_story(page: Page, sections: Sequence[ReportSection]) -> Story:
    view = summary(page)
    trust, series = _trust(page, view, details_of("checks", sections)), _series(page)
    chart = Slide(view.chart.title, view.chart, details=details_of("method", sections))
    findings = [chart, _coming(page), series, _review(page, view)]
    findings += [_accuracy(page), _methods(page), _basis(page)]
    if view.critical:
        opening, body = trust.points[: len(view.critical)], [trust, *findings]
    else:
        highlights = [f"{each.title}." for each in (chart, series) if each]
        why = "".join(
            f" {for_readers(page, each).title}." for each in page.conclusions.warnings[:WARNINGS]
        )
        opening = [Point(f"{trust.title}.{why}", view.tone), *points(*highlights, *view.review[:1])]
        body = [*findings, trust]
    details = [*view.review, *view.notes]
    answer = Slide(view.verdict, Tiles(view.tiles), opening, view.basis, details)
    caution = page.say("slides.caution") if view.critical else ""
    return Story(chosen([answer, *body], sections), caution)


def _trust(page: Page, view: ForecastSummaryView, details: list[str]) -> Slide:
    say, accuracy = page.say, page.result.accuracy
    if view.critical:
        faults = [Point(line, "critical") for line in view.critical]
        return Slide(say("slides.trust.critical"), None, faults, details=details)
    record = {
        "missed": forecast_changes.overall_miss(page, periods.forecast_of(page).backtest),
        "held": numbers.percent(accuracy.coverage) if numbers.is_defined(accuracy.coverage) else "",
    }
    level = numbers.percent(accuracy.prediction_level)
    tiles = [
        Tile(
            say(f"slides.forecast.{name}"),
            figure,
            say(f"slides.forecast.{name}_detail", level=level),
        )
        for name, figure in record.items()
        if figure
    ]
    passed = say("overview.tile.of", **checks_passed(page.result))
    tiles.append(Tile(say("slides.forecast.checks"), passed, say("slides.forecast.checks_detail")))
    lines = [Point(view.trust, view.tone), *points(*view.notes)]
    return Slide(say(f"slides.forecast.{view.tone}"), Tiles(tiles), lines, details=details)


def _coming(page: Page) -> Slide:
    forecast = periods.forecast_of(page)
    path = forecast.overall
    title = page.say(
        "slides.forecast.coming",
        period=periods.period(page, forecast.periods[0]),
        value=periods.figure(page, path.prediction[0]),
        low=periods.figure(page, path.lower[0]),
        high=periods.figure(page, path.upper[0]),
    )
    ranges = page.say("slides.forecast.ranges", level=numbers.percent(forecast.level))
    return Slide(title, coming_table(page, PERIODS), footnote=ranges)


def _series(page: Page) -> Slide | None:
    view, every = detail(page), periods.forecast_of(page).series
    if not (view and view.series and len(every) > 1):
        return None
    first, second, *_ = forecast_series.ranked(periods.forecast_of(page))
    is_close = first.total.lower <= second.total.upper
    title = page.say(
        "slides.forecast.close" if is_close else "slides.forecast.largest",
        count=len(every),
        first=periods.series_name(page, first.key),
        second=periods.series_name(page, second.key),
        value=periods.figure(page, first.total.prediction, first.total),
    )
    return Slide(title, view.series, section="forecast")


def _review(page: Page, view: ForecastSummaryView) -> Slide | None:
    if periods.forecast_of(page).review is None or not view.review:
        return None
    found, (title, *rest) = review(page), view.review
    return Slide(title, found.table if found else None, points(*rest), section="changes")


def _accuracy(page: Page) -> Slide | None:
    view = evidence.accuracy(page)
    if view.figure is None:
        return None
    return Slide(
        view.figure.title,
        view.figure,
        points(*sentences(" ".join(view.paragraphs))),
        section="accuracy",
    )


def _methods(page: Page) -> Slide:
    result, naive = page.result, periods.forecast_of(page).backtest.naive
    title = page.say(
        "slides.forecast.methods",
        error=page.amount(result.winner.cv.mean),
        naive=page.model(naive),
        naive_error=page.amount(result.model(naive).cv.mean),
    )
    return Slide(title, evidence.models(page).table, section="models", is_background=True)


def _basis(page: Page) -> Slide:
    forecast, data = periods.forecast_of(page), page.result.data
    span = periods.span(page, [forecast.first_period, forecast.past_periods[-1]])
    rows = page.say("slides.rows", rows=data.rows_used, source=data.source.name)
    lines = points(rows, *evidence.data(page).lines or [])
    title = page.say("slides.forecast.history", span=span)
    return Slide(title, None, lines, section=ONLY_IF_SHORT)

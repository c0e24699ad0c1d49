"""The slides of a forecast: what is coming, how the last one did, and whether to trust it."""

from collections.abc import Sequence

from reportgen.render.blocks.text import Tiles
from reportgen.render.documents.deck.slides import Point, Slide, Story, chosen, details_of, points
from reportgen.render.page import Page
from reportgen.render.sections import forecast_evidence as evidence
from reportgen.render.sections.forecast_review import review
from reportgen.render.sections.forecast_summary import ForecastSummaryView, summary
from reportgen.render.sections.forecast_tables import PERIODS, coming_table, detail
from reportgen.render.sections.outline import ReportSection
from reportgen.render.wording import numbers, periods


def forecast_story(page: Page, sections: Sequence[ReportSection]) -> Story:
    view = summary(page)
    faults = [Point(line, "critical") for line in view.critical]
    answer = page.say("slides.trust.critical") if faults else _trust_title(page, view)
    verdict = [] if faults else [Point(view.trust, view.tone)]
    trust = Slide(
        answer, None, [*faults, *verdict, *points(*view.notes)], "", details_of("checks", sections)
    )
    opening = faults or [Point(f"{answer}.", view.tone), *points(*view.notes[:1], *view.review[:1])]
    findings = [
        Slide(view.chart.title, view.chart, details=details_of("method", sections)),
        _coming(page),
        _series(page),
        _review(page, view),
        _accuracy(page),
        _methods(page),
        _basis(page),
    ]
    slides = [
        Slide(view.verdict, Tiles(view.tiles), opening, details=[*view.review, *view.notes]),
        *([trust, *findings] if faults else [*findings, trust]),
    ]
    return Story(chosen(slides, sections), page.say("slides.caution") if faults else "")


def _trust_title(page: Page, view: ForecastSummaryView) -> str:
    answer = {"passed": "yes", "warning": "with_care", "critical": "no"}[view.tone]
    title = page.say(f"slides.trust.{answer}", aspects=page.say("slides.aspect.forecast"))
    return title[:1].upper() + title[1:]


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
    first, second, *_ = sorted(every, key=lambda each: -each.total.prediction)
    is_close = first.total.lower <= second.total.upper
    title = page.say(
        "slides.forecast.close" if is_close else "slides.forecast.largest",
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
    return Slide(view.figure.title, view.figure, points(*view.paragraphs), section="accuracy")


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
    return Slide(title, None, lines, section="data", is_background=True)

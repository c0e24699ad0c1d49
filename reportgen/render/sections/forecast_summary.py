"""Page one of a forecast: what is coming, against last year, and how the last forecast did."""

from dataclasses import dataclass, replace
from typing import Self

from reportgen.core.conclusions import Tone
from reportgen.core.findings import Finding
from reportgen.core.forecast import Forecast, Outlook
from reportgen.core.segments import Coming
from reportgen.render.base_page import BasePage
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import TableBlock, texts
from reportgen.render.blocks.text import Assessment, Heading, Paragraph, Tile, Tiles, bullets
from reportgen.render.blocks.view import Composition
from reportgen.render.figures import forecast as figures
from reportgen.render.page import Page
from reportgen.render.sections.first_page import FirstPage
from reportgen.render.sections.forecast_review import review_lines
from reportgen.render.sections.forecast_tables import MOST_ON_PAGE_ONE, coming_table
from reportgen.render.sections.trust import missed_thresholds
from reportgen.render.wording import forecast_changes, forecast_series, numbers, periods
from reportgen.render.wording.basis import chosen_rows
from reportgen.render.wording.findings import for_readers
from reportgen.render.wording.phrases import Wording

ROWS_OF_MANY, FEWEST_ROWS = 7, 3
WARNINGS = 2
LOWEST_CHART = 1.5  # inches


@dataclass(frozen=True)
class ForecastSummaryView(FirstPage):
    verdict: str
    critical: list[str]
    tiles: list[Tile]
    standing_out: str  # among several series
    basis: str  # which rows the figures rest on
    chart: FigureBlock
    coming: TableBlock
    review: list[str]
    trust: str
    tone: Tone
    notes: list[str]

    def compose(self, say: Wording) -> Composition:
        yield Paragraph(self.verdict, "verdict")
        yield from (Assessment(line, "critical") for line in self.critical)
        yield Tiles(self.tiles)
        yield Paragraph(self.standing_out) if self.standing_out else None
        yield Paragraph(self.basis, "note") if self.basis else None
        yield self.chart
        yield self.coming
        if self.review:
            yield Heading(say("forecast.section.changes"))
            yield Paragraph(" ".join(self.review))
        yield Heading(say("summary.trust"))
        yield Assessment(self.trust, self.tone)
        yield bullets(self.notes)

    def shorter(self, page: Page) -> Self | None:
        fewer = [rows for rows in (ROWS_OF_MANY, FEWEST_ROWS) if rows < len(self.coming.rows)]
        return replace(self, coming=coming_table(page, fewer[0])) if fewer else None


def summary(page: Page) -> ForecastSummaryView:
    horizon, concluded = len(periods.forecast_of(page).periods), page.conclusions
    rows = horizon if horizon <= MOST_ON_PAGE_ONE else ROWS_OF_MANY
    critical = [_told(page, finding) for finding in concluded.critical[:WARNINGS]]
    notes = [_told(page, finding) for finding in concluded.warnings[:WARNINGS]]
    notes += _track_record(page)
    review, trust = review_lines(page), _trust(page)
    return ForecastSummaryView(
        verdict=_verdict(page),
        critical=critical,
        tiles=_tiles(page),
        standing_out="" if critical else forecast_series.standing_out(page),
        basis=chosen_rows(page),
        chart=figures.overall(page, LOWEST_CHART),
        coming=coming_table(page, rows),
        review=review,
        trust=trust.text,
        tone=trust.tone,
        notes=notes,
    )


def summary_table(page: Page) -> TableBlock:
    """Page one's sentences, for a format that has only tables."""
    view = summary(page)
    tiles = [f"{tile.heading}: {tile.number}. {tile.detail}" for tile in view.tiles]
    lines = [view.verdict, *view.critical, *tiles, view.standing_out, view.basis]
    lines = [line for line in (*lines, *view.review, view.trust, *view.notes) if line]
    return TableBlock(page.say("section.summary"), [texts(page.title, lines)])


def _told(page: Page, finding: Finding) -> str:
    advice = for_readers(page, finding)
    return f"{advice.title}. {advice.text}"


def _verdict(page: Page) -> str:
    if critical := page.conclusions.critical:
        return page.say(f"verdict.{critical[0].code}", target=page.target, columns="")
    forecast = periods.forecast_of(page)
    per = forecast_series.averaged_per(page)
    return claim_of(page, forecast, forecast.total, forecast.averages_within_a_period, per)


def claim_of(
    page: BasePage, forecast: Forecast | Coming, total: Outlook, is_an_average: bool, per: str
) -> str:
    """`is_an_average` says that even a single period's figure is one, and `per` of what."""
    is_one = len(forecast.periods) == 1 and not is_an_average
    claim = page.say(
        f"forecast.claim.{'one' if is_one else 'mean_per' if per else forecast.combine}",
        per=per,
        target=page.target,
        value=periods.figure(page, total.prediction, total),
        span=periods.span(page, forecast.periods),
    )
    if total.is_partial or not numbers.is_defined(total.last_year):
        return page.say("forecast.verdict.plain", claim=claim, change=numbers.UNDEFINED)
    change = forecast_changes.on_last_year(page, total)
    direction = {"+": "up", "−": "down"}.get(change[0], "same")
    return page.say(f"forecast.verdict.{direction}", claim=claim, change=change[1:])


def _tiles(page: Page) -> list[Tile]:
    forecast, say = periods.forecast_of(page), page.say
    total, level = forecast.total, numbers.percent(forecast.level)
    heading = say(
        f"forecast.tile.{forecast.combine}", length=periods.horizon(page, len(forecast.periods))
    )
    detail = figures.together(page) or periods.span(page, forecast.periods)
    tiles = [
        Tile(heading, periods.figure(page, total.prediction, total), detail),
        Tile(
            say("forecast.tile.range", level=level),
            periods.between(page, total),
            say("forecast.tile.range_detail", level=level),
        ),
    ]
    return [*tiles, Tile(say("forecast.tile.change"), *_on_last_year(page))]


def _on_last_year(page: Page) -> tuple[str, str]:
    """The change, and what it is between."""
    forecast, say = periods.forecast_of(page), page.say
    total, steps = forecast.total, forecast.compared_steps
    if not numbers.is_defined(total.last_year):
        return numbers.UNDEFINED, say("forecast.tile.no_last_year")
    before = periods.figure(page, total.last_year, total)
    if not (total.is_partial and steps):
        key = "forecast.tile.part_of_last_year" if total.is_partial else "forecast.tile.last_year"
        return forecast_changes.on_last_year(page, total), say(key, value=before)
    part = total.model_copy(
        update={"prediction": forecast.compared_prediction, "is_partial": False}
    )
    span = periods.span(page, [forecast.periods[at] for at in steps])
    if steps[-1] - steps[0] >= len(steps):
        span = say("forecast.tile.some_periods", count=len(steps), all=len(forecast.periods))
    now, before = (periods.figure(page, each, part) for each in (part.prediction, part.last_year))
    detail = say("forecast.tile.part", span=span, now=now, before=before)
    return forecast_changes.on_last_year(page, part), detail


def _trust(page: Page) -> Assessment:
    """One answer for the figures and their ranges, since a forecast states no effects."""
    concluded, say = page.conclusions, page.say
    if concluded.critical:
        return Assessment(say("trust.critical"), "critical")
    if page.result.gate.missed:
        return Assessment(
            " ".join([say("trust.missed"), *missed_thresholds(page, plain=True)]), "critical"
        )
    if concluded.verdicts.predictions == "no":
        return Assessment(say("forecast.trust.no"), "critical")
    key = f"forecast.trust.{concluded.tone}"
    return Assessment(say(key, count=len(concluded.warnings)), concluded.tone)


def assumed_limit(page: BasePage, limits: list[float]) -> list[str]:
    known = sorted(set(filter(numbers.is_defined, limits)))
    figures = [page.with_unit(numbers.trimmed(each)) for each in known]
    coming = page.record.forecast
    key = (
        "forecast.trust.limit_sum" if coming and coming.combine == "sum" else "forecast.trust.limit"
    )
    return [page.say(key, target=page.target, limit=each) for each in figures]


def _track_record(page: Page) -> list[str]:
    forecast, say = periods.forecast_of(page), page.say
    lines = []
    if missed := forecast_changes.overall_miss(page, forecast.backtest):
        lines.append(say("forecast.trust.tried", share=missed))
    lines += assumed_limit(page, [forecast.guessed_limit])
    if forecast.handling.unfinished in ("dates", "clock", "asked"):
        lines.append(
            say("forecast.trust.unfinished", period=periods.period(page, forecast.periods[0]))
        )
    if count := forecast.handling.ended_count:
        names = page.say.listing(
            (periods.series_name(page, key) for key in forecast.handling.ended), 3
        )
        key = (
            "forecast.trust.ended"
            if count <= len(forecast.handling.ended)
            else "forecast.trust.many_ended"
        )
        lines.append(say(key, names=names, count=count))
    return lines

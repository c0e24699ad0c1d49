"""For the analyst: a forecast's backtests, checks, data and method."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from reportgen.core.forecast import BLENDED, InputUse
from reportgen.core.record import BASELINE
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.blocks.tables import TableBlock, TableColumn, like_numbers, texts
from reportgen.render.blocks.text import Advice, Paragraph, advice_list, bullets
from reportgen.render.blocks.view import Composition, View
from reportgen.render.figures import forecast as figures
from reportgen.render.page import Page
from reportgen.render.sections.checks import report_card
from reportgen.render.sections.data import COLUMNS, how_it_was_read, kind_of_target, treatment
from reportgen.render.wording import forecast_changes, numbers, periods
from reportgen.render.wording.findings import advise
from reportgen.render.wording.phrases import Wording


@dataclass(frozen=True)
class EvidenceView(View):
    paragraphs: list[str]
    lines: list[str] | None = None
    advice: list[Advice] | None = None
    table: TableBlock | None = None
    figure: FigureBlock | None = None
    colophon: str = ""

    def compose(self, say: Wording) -> Composition:
        yield from map(Paragraph, self.paragraphs)
        yield bullets(self.lines or [])
        yield advice_list(self.advice or [])
        yield self.table
        yield self.figure
        if self.colophon:
            yield Paragraph(self.colophon, "colophon")


def _shares(heading: str, shares: list[float]) -> TableColumn:
    return like_numbers(
        heading, shares, lambda share: numbers.fixed(100 * share, 0) + "%" * math.isfinite(share)
    )


def _error_heading(page: Page, metric: str) -> str:
    return forecast_changes.titled(page, page.metric(metric))


def _name(page: Page, method: str) -> str:
    return page.say("forecast.average") if method == BASELINE else page.model(method)


def models(page: Page) -> EvidenceView:
    result, backtest, say = page.result, periods.forecast_of(page).backtest, page.say
    ranked, naive = result.leaderboard, result.model(backtest.naive).cv.mean
    errors = [each.cv.mean for each in ranked]
    columns = [
        texts(say("forecast.heading.method"), [_name(page, each.name) for each in ranked]),
        like_numbers(_error_heading(page, "mae"), errors),
        like_numbers(_error_heading(page, "rmse"), [each.cv.rmse for each in ranked]),
        _shares(say("forecast.heading.against"), [each / (naive or math.nan) for each in errors]),
        _shares(
            say("forecast.heading.weight"),
            [backtest.weights.get(each.name, math.nan) for each in ranked],
        ),
    ]
    note = say("forecast.models.note", naive=page.model(backtest.naive))
    tried = say(
        "forecast.models.tried",
        count=len(backtest.origins),
        span=periods.span(page, backtest.origins),
        values=result.accuracy.rows,
    )
    key = "forecast.models.combined" if result.best == BLENDED else "forecast.models.single"
    choice = say(key, model=_name(page, result.best))
    if page.conclusions.choice_reason == "tie":
        choice += " " + say("forecast.models.unsure", model=_name(page, result.choice.leader))
    table = TableBlock(say("forecast.table.methods"), columns, note, marked=[0])
    return EvidenceView([f"{tried} {choice}"], table=table)


def accuracy(page: Page) -> EvidenceView:
    found, backtest, say = page.result.accuracy, periods.forecast_of(page).backtest, page.say
    lines = [say("forecast.accuracy.error", error=page.amount(found.scores.mae))]
    if forecast_changes.is_relative(page) and numbers.is_defined(backtest.share_missed):
        lines.append(say("forecast.accuracy.share", share=numbers.percent(backtest.share_missed)))
    level, held = numbers.percent(found.prediction_level), numbers.percent(found.coverage)
    lines.append(say("forecast.accuracy.coverage", level=level, share=held))
    columns = [
        texts(
            say("forecast.heading.ahead"), [str(step + 1) for step in range(len(backtest.steps))]
        ),
        like_numbers(_error_heading(page, "mae"), [each.mae for each in backtest.steps]),
        like_numbers(
            forecast_changes.titled(page, page.model(backtest.naive)),
            [each.naive_mae for each in backtest.steps],
        ),
        _shares(say("forecast.heading.held"), [each.coverage for each in backtest.steps]),
    ]
    table = TableBlock(say("forecast.table.steps"), columns) if page.whole else None
    return EvidenceView([" ".join(lines)], table=table, figure=figures.errors_by_step(page))


def checks(page: Page) -> EvidenceView:
    advice = [advise(page, finding) for finding in page.result.findings]
    return EvidenceView([], advice=advice, table=report_card(page, advice))


def data(page: Page) -> EvidenceView:
    forecast, rows, say = periods.forecast_of(page), page.result.data, page.say
    extent = say(
        "forecast.data.extent",
        read=rows.rows_read,
        used=rows.rows_used,
        target=page.target,
        time=page.labels([forecast.time, *page.result.structure.time_parts]),
        length=periods.length(page, 1),
        span=periods.span(page, [forecast.first_period, forecast.past_periods[-1]]),
    )
    lines = [*_handling(page), *_inputs(page), *treatment(page)]
    return EvidenceView([" ".join([*how_it_was_read(page)[:-1], extent])], lines)


def _handling(page: Page) -> Iterator[str]:
    forecast, say = periods.forecast_of(page), page.say
    handling = forecast.handling
    if forecast.per:
        yield say("forecast.data.per", count=len(forecast.series), per=page.labels(forecast.per))
    kind = "may_add_up" if handling.may_add_up else forecast.combine
    yield say(f"forecast.data.{kind}", target=page.target)
    if (upper := page.result.structure.upper) is not None:
        limits = kind_of_target(page)
        if forecast.combine == "sum":  # which is no share, whatever its ceiling
            limits = [
                say("forecast.data.ceiling", target=page.target, upper=numbers.trimmed(upper))
            ]
        yield " ".join([*limits, say("forecast.data.unlimited")])
    if handling.shared_periods:
        yield say(f"forecast.data.shared_{forecast.combine}", count=handling.shared_periods)
    if handling.gaps:
        yield say(
            "forecast.data.zeros" if handling.gaps_are_zero else "forecast.data.gaps",
            count=handling.gaps,
        )
    if handling.unfinished_period:
        period = periods.period(page, handling.unfinished_period)
        yield say(
            "forecast.data.unfinished",
            period=period,
            reason=say(f"forecast.unfinished.{handling.unfinished}"),
        )
    for name in (
        "skipped_places",
        "undated_rows",
        "late",
        "short",
        "behind",
        "intermittent",
        "unstarted",
    ):
        if count := getattr(handling, name):
            yield say(f"forecast.data.{name}", count=count)
    if handling.ended_count:
        names = ", ".join(periods.series_name(page, key) for key in handling.ended)
        names += ", …" if handling.ended_count > len(handling.ended) else ""
        yield say("forecast.data.ended", count=handling.ended_count, names=names)


def _inputs(page: Page) -> Iterator[str]:
    forecast = periods.forecast_of(page)
    if forecast.holidays:
        yield page.say("forecast.data.holidays", place=forecast.holidays)
    for use in get_args(InputUse):
        if names := [name for name, each in forecast.inputs.items() if each == use]:
            yield page.say(f"forecast.input.{use}", columns=page.labels(names, COLUMNS))


def method(page: Page) -> EvidenceView:
    result, say = page.result, page.say
    versions = ", ".join(f"{name} {version}" for name, version in result.versions.items())
    return EvidenceView(
        [say(f"forecast.method.{part}") for part in ("patterns", "methods", "ranges")],
        colophon=say("method.colophon", run=result.run_id, versions=versions),
    )

"""Figures of the chosen model's errors, in this run and over the runs."""

import math

from reportgen.core.charts import Calibration
from reportgen.render.blocks.figures import FigureBlock, LegendKey
from reportgen.render.figures.common import (
    HALF_HEIGHT,
    column_axis,
    histogram,
    keyed_line,
    single,
    target_axis,
)
from reportgen.render.figures.data import beyond
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, PALE, WARM, Axis, Drawing, Layer
from reportgen.render.wording import numbers
from reportgen.render.wording.subject import moment

LABELLED_ROWS = 3
LOG_AXIS_SPAN = 50  # the largest leverage over the smallest
HISTORY_HEIGHT = 1.7


def _status(page: Page, code: str) -> str:
    return next(check.status for check in page.result.checks if check.code == code)


def _sampled(page: Page) -> str:
    drawn = len(page.charts.predicted.x)
    return " " + page.say("figure.sampled", rows=drawn) if drawn < page.result.accuracy.rows else ""


def _residual_axis(page: Page) -> Axis:
    return Axis(page.titled(page.say("axis.residual")))


def against_outcomes(page: Page) -> FigureBlock:
    bands = page.charts.calibration
    return _calibration(page, bands) if bands else _actual_against_predicted(page)


def _calibration(page: Page, bands: Calibration) -> FigureBlock:
    predicted, observed, low, high = (
        [100 * share for share in shares] for shares in (bands.x, bands.y, bands.low, bands.high)
    )
    ends = [0, max(*predicted, *observed)]
    layers = [
        Layer("band", predicted, low, PALE, more=high),
        Layer("line", ends, ends, WARM, "dashed"),
        Layer("marks", predicted, observed, page.accent),
    ]
    axes = Axis(page.say("axis.probability")), Axis(page.say("axis.observed", **page.outcomes))
    title = page.say(
        "figure.calibration.title",
        predicted=numbers.percent(bands.x[-1]),
        share=numbers.percent(bands.y[-1]),
        **page.outcomes,
    )
    level = numbers.percent(page.result.accuracy.confidence)
    note = page.say("figure.calibration.note", level=level)
    return single(page, "calibration", Drawing("half", HALF_HEIGHT, *axes, layers), title, note)


def _actual_against_predicted(page: Page) -> FigureBlock:
    points, scores = page.charts.predicted, page.result.accuracy.scores
    ends = [min(points.y), max(points.y)]
    layers = [
        Layer("dots", points.x, points.y, page.accent),
        Layer("line", ends, ends, WARM, "dashed"),
    ]
    axes = target_axis(page, "axis.predicted"), target_axis(page, "axis.actual")
    key = "limits.figure" if page.conclusions.limits_hide_scores else "figure.predicted.title"
    title = page.say(key, amount=page.amount(scores.mae))
    note = page.say("figure.predicted.note") + _sampled(page)
    return single(page, "predicted", Drawing("half", HALF_HEIGHT, *axes, layers), title, note)


def residuals_against_fitted(page: Page) -> FigureBlock:
    points = page.charts.predicted
    residuals = [actual - predicted for predicted, actual in zip(points.x, points.y, strict=True)]
    layers = [
        Layer("dots", points.x, residuals, page.accent),
        Layer("across", y=[0], colour=WARM, style="dashed"),
    ]
    drawing = Drawing(
        "half", HALF_HEIGHT, target_axis(page, "axis.predicted"), _residual_axis(page), layers
    )
    note = page.say("figure.residuals.note") + _sampled(page)
    title = page.say(f"figure.residuals.{page.conclusions.residual_pattern}")
    return single(page, "residuals", drawing, title, note)


def residual_histogram(page: Page) -> FigureBlock:
    bins, accuracy = page.charts.residuals, page.result.accuracy
    title = page.say("figure.histogram.title", amount=page.amount(accuracy.scores.rmse))
    note = page.say("figure.histogram.note") + beyond(page, accuracy.rows - sum(bins.counts))
    return single(page, "histogram", histogram(page, bins, _residual_axis(page), 0), title, note)


def quantiles(page: Page) -> FigureBlock | None:
    points = page.charts.quantiles
    if not points.x:
        return None
    ends = [points.x[0], points.x[-1]]
    layers = [
        Layer("line", ends, ends, WARM, "dashed"),
        Layer("dots", points.x, points.y, page.accent),
    ]
    drawing = Drawing(
        "half",
        HALF_HEIGHT,
        Axis(page.say("axis.normal")),
        Axis(page.say("axis.studentised")),
        layers,
    )
    title = page.say(f"figure.quantiles.{_status(page, 'non_normal')}")
    return single(page, "quantiles", drawing, title, page.say("figure.quantiles.note"))


def leverage(page: Page) -> FigureBlock | None:
    points, table = page.charts.leverage, page.result.main_table
    if points is None or table is None:
        return None
    top = table.influential[:LABELLED_ROWS]
    labels = [page.place(row.row, row.file) for row in top]
    layers = [
        Layer("dots", points.x, points.y, page.accent),
        Layer(
            "marks",
            [row.leverage for row in top],
            [row.residual for row in top],
            WARM,
            "diamond",
            labels=labels,
        ),
    ]
    wide = max(points.x) > LOG_AXIS_SPAN * min(points.x) > 0
    axes = (
        Axis(page.say("axis.leverage"), "log" if wide else "linear"),
        Axis(page.say("axis.studentised")),
    )
    title = page.say("figure.leverage.title", row=labels[0])
    note = page.say("figure.leverage.note", model=page.model(table.model))
    return single(page, "leverage", Drawing("half", HALF_HEIGHT, *axes, layers), title, note)


def timeline(page: Page) -> FigureBlock | None:
    line, split = page.charts.timeline, page.result.split
    if line is None or split.column is None:
        return None
    keys = [
        LegendKey(page.say("key.actual"), GREY, "solid"),
        LegendKey(page.say("key.predicted"), page.accent, "solid"),
    ]
    layers = [
        keyed_line(key, line.times, y)
        for key, y in zip(keys, (line.actual, line.predicted), strict=True)
    ]
    title = page.say("figure.timeline.untested", target=page.target)
    notes = []
    if split.test_from is not None:
        notes.append(page.say("figure.timeline.note"))
        layers.append(Layer("upright", x=[split.test_from], colour=WARM, style="dashed"))
    if split.test_from is not None and not page.is_binary:
        start = page.value(split.test_from, split.column)
        start = moment(page, split.test_from) if page.result.structure.time_parts else start
        title = page.say(
            "figure.timeline.title",
            start=start,
            amount=page.amount(page.result.accuracy.scores.mae),
        )
    if line.averaged:
        notes.append(page.say("figure.timeline.averaged"))
    drawing = Drawing(
        "full", HALF_HEIGHT, column_axis(page, split.column), target_axis(page), layers
    )
    return single(page, "timeline", drawing, title, " ".join(notes), keys)


def history(page: Page) -> FigureBlock | None:
    changes = page.result.changes
    if changes is None or len(changes.history) < 2:
        return None
    runs = changes.history
    x, rmse = list(range(1 - len(runs), 1)), [run.rmse for run in runs]
    low = [run.low if math.isfinite(run.low) else run.rmse for run in runs]
    high = [run.high if math.isfinite(run.high) else run.rmse for run in runs]
    layers = [
        Layer("band", x, low, PALE, more=high),
        Layer("line", x, rmse, page.accent),
        Layer("marks", x[-1:], rmse[-1:], WARM, "diamond"),
    ]
    drawing = Drawing(
        "full",
        HISTORY_HEIGHT,
        Axis(page.say("axis.runs"), "whole"),
        Axis(page.metric("rmse", True)),
        layers,
    )
    title = page.say(
        f"changes.accuracy.{changes.accuracy or 'unknown'}",
        now=page.amount(rmse[-1]),
        before=page.amount(rmse[-2]),
    )
    note = page.say(
        "figure.history.note",
        count=len(runs),
        since=f"{runs[0].created:%Y-%m-%d}",
        level=numbers.percent(page.result.accuracy.confidence),
    )
    return single(page, "history", drawing, title.rstrip("."), note)

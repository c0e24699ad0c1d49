"""Figures of the table itself."""

import math
from dataclasses import replace

from reportgen.core.charts import FeaturePanel
from reportgen.render.blocks.figures import FigureBlock
from reportgen.render.figures.common import (
    bars,
    column_axis,
    histogram,
    panel_size,
    single,
    target_axis,
)
from reportgen.render.page import Page
from reportgen.render.painting.drawing import PALE, WARM, Axis, Drawing, Layer, Size
from reportgen.render.wording import numbers
from reportgen.render.wording.subject import level

RANKED = 10
FEWEST_HEAT_COLUMNS = 3
HEAT_AXIS_HEIGHT, HEAT_ROW_HEIGHT = 0.4, 0.21


def target_distribution(page: Page) -> FigureBlock:
    target, bins = page.columns[page.result.data.target], page.charts.target
    digits = min(numbers.digits_to_tell_apart(target.q1, target.q3), 5)
    title = page.say(
        "figure.target.title",
        target=page.target,
        low=level(page, target.q1, digits),
        high=level(page, target.q3, digits),
    )
    if page.conclusions.limits_hide_scores:
        title = page.say("limits.as_values", heading=title)
    if page.is_binary:
        share = numbers.percent(page.result.data.target_mean)
        title = page.say("figure.target.binary", target=page.target, share=share, **page.outcomes)
    note = page.say("figure.target.note") + beyond(
        page, page.result.data.rows_used - sum(bins.counts)
    )
    axis = replace(target_axis(page), scale="whole") if page.is_binary else target_axis(page)
    drawing = histogram(page, bins, axis, page.result.data.target_mean)
    return single(page, "target", drawing, title, note)


def beyond(page: Page, rows: int) -> str:
    return " " + page.say("figure.beyond", rows=rows) if rows else ""


def features(page: Page) -> FigureBlock | None:
    if not (panels := page.charts.features):
        return None
    size, height = panel_size(len(panels))
    images = [
        page.panel(
            f"feature-{at}",
            _panel(page, panel, size, height),
            page.say("figure.features.alt", target=page.target, column=page.label(panel.column)),
            page.column_title(panel.column),
        )
        for at, panel in enumerate(panels)
    ]
    total = sum(column.role == "feature" for column in page.result.data.columns)
    note = page.say("figure.features.binary_note" if page.is_binary else "figure.features.note")
    if total > len(panels):
        note += " " + page.say("list.left_out", shown=len(panels), count=total - len(panels))
    return FigureBlock(page.say("figure.features.title", target=page.target), note, images)


def _panel(page: Page, panel: FeaturePanel, size: Size, height: float) -> Drawing:
    if panel.points and panel.means:
        layers = [
            Layer("dots", panel.points.x, panel.points.y, page.accent),
        ]
        if panel.column not in page.codes:
            layers.append(Layer("line", panel.means.x, panel.means.y, WARM))
        return Drawing(
            size, height, column_axis(page, panel.column, False), target_axis(page), layers
        )
    low, middle, high = ([each[at] for each in panel.quartiles] for at in range(3))
    places = range(len(panel.levels))
    layers = [Layer("spans", low, places, PALE, more=high), Layer("marks", middle, places, WARM)]
    return Drawing(
        size,
        height,
        target_axis(page),
        Axis(categories=[page.level(each, panel.column) for each in panel.levels]),
        layers,
    )


def correlation_ranking(page: Page) -> FigureBlock | None:
    columns = [each for each in page.result.data.columns if each.name not in page.codes]
    ranked = [
        each for each in columns if each.role == "feature" and math.isfinite(each.correlation)
    ]
    ranked.sort(key=lambda column: -abs(column.correlation))
    if len(ranked) < 2:
        return None
    shown, left_out = page.top(ranked, RANKED)
    values = [column.correlation for column in shown]
    drawing = bars(
        page,
        page.say("axis.correlation", target=page.target),
        [page.label(column.name) for column in shown],
        values,
        [numbers.fixed(value, 2) for value in values],
        "half",
    )
    title = page.say("figure.ranking.title", column=page.label(shown[0].name), target=page.target)
    return single(page, "ranking", drawing, title, f"{page.say('figure.ranking.note')} {left_out}")


def _strongest_pair(matrix: list[list[float]]) -> tuple[int, int]:
    strengths = {
        (row, column): abs(value) if math.isfinite(value) else 0
        for row, values in enumerate(matrix)
        for column, value in enumerate(values[:row])
    }
    return max(strengths, key=lambda pair: strengths[pair])


def heat_map(page: Page) -> FigureBlock | None:
    found = page.charts.correlations
    kept = [at for at, name in enumerate(found.columns if found else []) if name not in page.codes]
    if found is None or len(kept) < FEWEST_HEAT_COLUMNS:
        return None
    names = [page.label(found.columns[at]) for at in kept]
    matrix = [[found.matrix[row][column] for column in kept] for row in kept]
    row, column = _strongest_pair(matrix)
    title = page.say(
        "figure.heat.title",
        first=names[column],
        second=names[row],
        r=numbers.fixed(matrix[row][column], 2),
    )
    # Columns go by number: names across the bottom would need slanting or cutting.
    drawing = Drawing(
        "full",
        HEAT_AXIS_HEIGHT + HEAT_ROW_HEIGHT * len(names),
        Axis(categories=[str(at) for at in range(1, len(names) + 1)]),
        Axis(categories=[f"{at}. {name}" for at, name in enumerate(names, 1)]),
        [Layer("heat", colour=page.accent, grid=matrix)],
    )
    return single(page, "heat", drawing, title, page.say("figure.heat.note"))

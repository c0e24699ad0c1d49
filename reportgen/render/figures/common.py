"""Pieces that several figures use."""

from collections.abc import Sequence
from typing import Literal

from reportgen.core.charts import Histogram
from reportgen.render.base_page import BasePage
from reportgen.render.blocks.figures import FigureBlock, LegendKey
from reportgen.render.page import Page
from reportgen.render.painting.drawing import GREY, LINE_STYLES, Axis, Drawing, Layer, Size

# Heights are in inches.
HALF_HEIGHT = 2.15
PANEL_HEIGHT = 1.55
LONE_PANEL_HEIGHT = 1.8
AXIS_HEIGHT = 0.5
ROW_HEIGHT = 0.17


def single(
    page: BasePage,
    name: str,
    drawing: Drawing,
    title: str,
    note: str,
    keys: Sequence[LegendKey] = (),
) -> FigureBlock:
    return FigureBlock(title, note, [page.panel(name, drawing, title)], list(keys))


def panel_size(count: int) -> tuple[Size, float]:
    if count == 1:
        return "full", LONE_PANEL_HEIGHT
    return ("half", HALF_HEIGHT) if count in (2, 4) else ("third", PANEL_HEIGHT)


def column_axis(page: Page, column: str, with_name: bool = True) -> Axis:
    summary = page.columns[column]
    label = page.column_title(column) if with_name else page.unit(column)
    is_a_year = column == page.result.structure.time and page.result.structure.time_parts
    scale: Literal["linear", "whole", "date", "clock"] = "whole" if is_a_year else "linear"
    if summary.kind == "date":
        scale = "clock" if summary.reading.time_of_day else "date"
    return Axis(label, scale)


def target_axis(page: Page, key: str | None = None) -> Axis:
    return Axis(page.titled(page.say(key, target=page.target) if key else page.target))


def list_height(rows: int) -> float:
    return max(HALF_HEIGHT, AXIS_HEIGHT + ROW_HEIGHT * rows)


def bars(
    page: BasePage, label: str, names: list[str], values: list[float], texts: list[str], size: Size
) -> Drawing:
    layer = Layer("bars", values, range(len(names)), page.accent, labels=texts)
    height = list_height(len(names)) if size == "half" else AXIS_HEIGHT + ROW_HEIGHT * len(names)
    return Drawing(size, height, Axis(label), Axis(categories=names), [layer])


def histogram(page: Page, bins: Histogram, x: Axis, rule_at: float) -> Drawing:
    layers = [
        Layer("steps", bins.edges, bins.counts, page.accent),
        Layer("upright", x=[rule_at], colour=GREY, style="dashed"),
    ]
    return Drawing("half", HALF_HEIGHT, x, Axis(page.say("axis.rows"), "whole"), layers)


def line_keys(page: Page, labels: Sequence[str]) -> list[LegendKey]:
    """Colour and dash both vary, so that the lines stay apart in grey."""
    return [
        LegendKey(label, page.colours[at % len(page.colours)], LINE_STYLES[at % len(LINE_STYLES)])
        for at, label in enumerate(labels)
    ]


def keyed_line(key: LegendKey, x: Sequence[float], y: Sequence[float]) -> Layer:
    return Layer("line", x, y, key.colour, key.style)

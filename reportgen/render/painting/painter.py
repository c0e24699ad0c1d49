"""Drawings to PNG. Runs in a process of its own, so matplotlib's settings are ours to change."""

import gc
import io
import math
import warnings
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from reportgen.render.painting import lettering
from reportgen.render.painting.drawing import GREY, INK, WARM, Axis, Drawing, LargeUnits, Layer
from reportgen.render.painting.frame import GRID, draw_frame
from reportgen.render.painting.ticks import ticks
from reportgen.render.wording import numbers

STYLE: Any = {
    "font.size": lettering.SIZE,
    "text.parse_math": False,  # safe because every tick label is written here
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.major.size": 2,
    "ytick.major.size": 0,
    "xtick.major.pad": 2,
    "ytick.major.pad": 3,
    "lines.linewidth": 1.3,
}
MARKERS = {"solid": "o", "circle": "o", "square": "s", "diamond": "D", "ring": "o", "cross": "x"}
LINE = 0.15  # inches for a line of text
MARGIN = 0.05  # of an axis's range, around the data
ROUNDING_NOISE = 1e-11  # a margin this small against the values means that they are all alike

# In inches.
EDGE, RIGHT_EDGE = 0.06, 0.14
GAP = 0.1  # around a label
LABEL_INSET, LABEL_END = 0.02, 0.03  # from the picture's edge to an axis label's side and end
TWO_LINE_ROW = 0.25
LOW_FIGURE = 2
POINT_LABEL_WIDTH, SOLID_LABEL_WIDTH = 1.2, 1.5

# As shares of the figure or its axes.
NAMES_SHARE = 0.42
BAR_LABELS_SHARE = 0.7
LABELS_APART_ACROSS, LABELS_APART_UP = 0.25, 0.08

X_TICKS, X_TICKS_PER_INCH = 8, 2.6
Y_TICKS, LOW_Y_TICKS, SOLID_TICKS = 6, 5, 4
# Below each number of dots, their size and opacity.
DOTS = {80: (3.6, 0.85), 400: (2.6, 0.6), math.inf: (2, 0.35)}
BUSY_LINE = 150  # points, from which a line is drawn thinner
LIGHT_CELLS = (-0.75, 0.55)  # the correlations whose colour can carry dark text


def prepare() -> None:
    """Pays for caches while the caller is still fitting."""
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(STYLE)
    warnings.simplefilter("ignore")  # missing glyphs are returned instead
    paint(Drawing("third", 1, Axis("x"), Axis("y"), [Layer("dots", [0, 1], [0, 1])]), [])


def paint_all(
    drawings: dict[str, Drawing], large_units: LargeUnits
) -> tuple[dict[str, bytes], set[str]]:
    painted = {name: paint(drawing, large_units) for name, drawing in drawings.items()}
    missing = {character for _, characters in painted.values() for character in characters}
    return {name: png for name, (png, _) in painted.items()}, missing


def paint(drawing: Drawing, large_units: LargeUnits) -> tuple[bytes, set[str]]:
    """The PNG, and the characters that no font has."""
    axes = [axis for axis in (drawing.x, drawing.y, drawing.z) if axis]
    words = [word for axis in axes for word in (axis.label, *axis.categories)]
    words += [label for layer in drawing.layers for label in layer.labels]
    text = " ".join(" ".join(words).split())
    families, missing = lettering.families_for(text + "".join(name for _, name in large_units))
    matplotlib.rcParams["font.family"] = families
    figure = Figure() if drawing.z else _cleared_sheet().figure
    (width, height), dpi = drawing.pixels, drawing.dpi
    figure.set_dpi(dpi)
    # A hundredth of a pixel more, since matplotlib rounds the size down.
    figure.set_size_inches((width + 0.01) / dpi, (height + 0.01) / dpi)
    canvas = FigureCanvasAgg(figure) if drawing.z else _canvas(width, height, dpi)
    figure.set_canvas(canvas)
    draw = _solid if drawing.z else _flat
    draw(figure, drawing, large_units)
    canvas.draw()
    png = io.BytesIO()
    # The typesetter takes RGB only.
    pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    pixels.save(png, "PNG", compress_level=4)
    del figure, canvas
    gc.collect(0)  # a figure is full of cycles, and holds its pixels
    return png.getvalue(), missing


@cache
def _sheet() -> Any:
    return Figure().add_axes((0, 0, 1, 1))


@lru_cache(maxsize=8)
def _canvas(*_size: int) -> FigureCanvasAgg:
    """One for each size, since it remembers the measures of the texts that it has drawn."""
    return FigureCanvasAgg(_sheet().figure)


def _cleared_sheet() -> Any:
    """One pair of axes serves every flat chart, since making them takes a third of the time."""
    axes = _sheet()
    for drawn in (axes.lines, axes.texts, axes.patches, axes.collections, axes.figure.texts):
        for artist in list(drawn):
            artist.remove()
    axes.containers.clear()
    return axes


def _limits(axis: Axis, values: list[Any], from_zero: bool) -> tuple[float, float]:
    if axis.categories:
        return -0.5, len(axis.categories) - 0.5
    series = [axis.limits] if axis.limits else values
    known = np.concatenate([np.empty(0), *map(np.asarray, series)])
    known = known[np.isfinite(known)]
    if axis.scale == "log":
        known = np.log10(known[known > 0])
    elif from_zero:
        known = np.append(known, 0)
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    margin = (high - low) * MARGIN
    if margin <= ROUNDING_NOISE * abs(high):
        margin = 1.0 if axis.scale == "date" else abs(high) * MARGIN or 1.0
    if low < 0 or not from_zero:
        low -= margin
    high += margin
    return (10**low, 10**high) if axis.scale == "log" else (low, high)


def _flat(figure: Figure, drawing: Drawing, large_units: LargeUnits) -> None:
    width, height = figure.get_size_inches()
    layers, kinds = drawing.layers, {layer.kind for layer in drawing.layers}
    xs = [layer.x for layer in layers] + [layer.more for layer in layers if layer.kind == "spans"]
    ys = [layer.y for layer in layers] + [layer.more for layer in layers if layer.kind == "band"]
    x_low, x_high = _limits(drawing.x, xs, "bars" in kinds)
    y_low, y_high = _limits(drawing.y, ys, "steps" in kinds)

    bottom = LINE * (2 if drawing.x.label else 1) + EDGE
    tall = height - bottom - EDGE
    y_label = lettering.fitted(drawing.y.label, height - GAP, lines=2)
    y_ticks: dict[float, str]
    if names := drawing.y.categories:
        lines = 2 if tall / len(names) > TWO_LINE_ROW else 1
        room = width * NAMES_SHARE
        y_ticks = {at: lettering.fitted(name, room, lines) for at, name in enumerate(names)}
    else:
        most = LOW_Y_TICKS if height < LOW_FIGURE else Y_TICKS
        y_ticks = ticks(drawing.y, y_low, y_high, most, large_units)
    label_room = LINE * len(y_label.splitlines())
    left = label_room + _widest(y_ticks.values()) + GAP
    wide = width - left - RIGHT_EDGE
    low, high = x_low, x_high
    if "bars" in kinds:
        x_low, x_high = _with_room_for_values(layers[0], low, high, wide)
    # The room for the values has no ticks, or a share's axis would run past 100%.
    x_ticks = _x_ticks(drawing.x, low, high, wide * (high - low) / (x_high - x_low), large_units)

    (axes,) = figure.axes
    axes.set_position((left / width, bottom / height, wide / width, tall / height))
    axes.set_xscale("log" if drawing.x.scale == "log" else "linear")
    axes.set_yscale("log" if drawing.y.scale == "log" else "linear")
    axes.set_xlim(x_low, x_high)
    axes.set_ylim((y_high, y_low) if names else (y_low, y_high))
    grid = None if "heat" in kinds else "x" if names else "y"
    draw_frame(axes, x_ticks, y_ticks, grid)
    x_label = lettering.fitted(drawing.x.label, width - GAP)
    centre = min(left + wide / 2, width - lettering.width(x_label) / 2 - LABEL_END)
    figure.text(centre / width, LABEL_INSET / height, x_label, ha="center", va="bottom")
    middle = min(bottom + tall / 2, height - lettering.width(y_label) / 2 - LABEL_END)
    upright: Any = {"rotation": "vertical", "rotation_mode": "anchor", "ha": "center", "va": "top"}
    figure.text(LABEL_INSET / width, middle / height, y_label, **upright)
    for layer in layers:
        _draw(axes, layer)


def _widest(labels: Iterable[str]) -> float:
    return max(map(lettering.width, labels), default=0)


def _with_room_for_values(bars: Layer, low: float, high: float, wide: float) -> tuple[float, float]:
    """The limits, widened for the values that are written at the bars' ends."""
    share = (_widest(bars.labels) + EDGE) / wide
    has_negatives = min(bars.x) < 0
    sides = 2 if has_negatives else 1
    span = (high - low) / (1 - min(BAR_LABELS_SHARE, share * sides))
    room = span * share
    return low - room if has_negatives else low, high + room


def _x_ticks(
    axis: Axis, low: float, high: float, wide: float, units: LargeUnits
) -> dict[float, str]:
    if axis.categories:
        return dict(enumerate(axis.categories))
    for most in range(min(X_TICKS, int(wide * X_TICKS_PER_INCH)) + 1, 1, -1):
        marks = ticks(axis, low, high, most, units)
        if len(marks) * (_widest(marks.values()) + GAP) <= wide:
            return marks
    return dict(list(ticks(axis, low, high, 2, units).items())[::2])


def _draw(axes: Any, layer: Layer) -> None:
    x, y, colour = list(layer.x), list(layer.y), layer.colour
    match layer.kind:
        case "dots":
            size, alpha = next(look for below, look in DOTS.items() if len(x) < below)
            axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, alpha=alpha)
        case "marks":
            face = "white" if layer.style == "ring" else colour
            axes.plot(
                x, y, MARKERS[layer.style], color=colour, markersize=4.2, markerfacecolor=face
            )
            _label_points(axes, layer)
        case "line":
            thickness = 1.3 if len(x) < BUSY_LINE else 0.9
            axes.plot(x, y, color=colour, linestyle=layer.style, linewidth=thickness)
        case "bars":
            axes.barh(y, x, height=min(0.62, 0.1 * len(y)), color=colour)
            for end, place, label in zip(x, y, layer.labels, strict=True):
                axes.text(end, place, f" {label} ", ha="right" if end < 0 else "left", va="center")
        case "steps":
            axes.stairs(y, x, fill=True, color=colour, alpha=0.85)
        case "band":
            axes.fill_between(x, y, layer.more, color=colour, alpha=0.5, linewidth=0)
        case "spans":
            axes.hlines(y, x, layer.more, color=colour, linewidth=3)
        case "across":
            axes.axhline(y[0], color=colour, linestyle=layer.style, linewidth=1)
        case "upright":
            axes.axvline(x[0], color=colour, linestyle=layer.style, linewidth=0.9)
        case "heat":
            _heat(axes, layer)


def _label_points(axes: Any, layer: Layer) -> None:
    placed: list[Any] = []
    for x, y, label in zip(layer.x, layer.y, layer.labels, strict=False):
        spot = axes.transAxes.inverted().transform(axes.transData.transform((x, y)))
        if all(
            abs(spot[0] - other[0]) > LABELS_APART_ACROSS
            or abs(spot[1] - other[1]) > LABELS_APART_UP
            for other in placed
        ):
            placed.append(spot)
            side = "right" if spot[0] > 0.5 else "left"
            short = lettering.fitted(label, POINT_LABEL_WIDTH)
            axes.text(x, y, f"  {short}  ", ha=side, va="center")


def _heat(axes: Any, layer: Layer) -> None:
    grid = np.array(layer.grid)
    grid[np.triu_indices(len(grid), 1)] = np.nan  # the other half repeats this one
    colours = LinearSegmentedColormap.from_list("", [WARM, "white", layer.colour])
    edges = np.arange(len(grid) + 1) - 0.5
    axes.pcolormesh(
        edges, edges, grid, cmap=colours, vmin=-1, vmax=1, edgecolors="white", linewidth=0.5
    )
    for (row, column), value in np.ndenumerate(grid):
        if row > column and math.isfinite(value):
            colour = INK if LIGHT_CELLS[0] <= value <= LIGHT_CELLS[1] else "white"
            axes.text(column, row, numbers.fixed(value, 2), ha="center", va="center", color=colour)


def _solid(figure: Figure, drawing: Drawing, large_units: LargeUnits) -> None:
    surface, dots = drawing.layers
    axes: Any = figure.add_axes((0, 0.08, 0.88, 0.96), projection="3d", computed_zorder=False)
    mesh = np.meshgrid(surface.x, surface.y)
    axes.plot_surface(*mesh, np.array(surface.grid), color=surface.colour, alpha=0.4, linewidth=0)
    axes.plot(dots.x, dots.y, dots.more, "o", color=dots.colour, markersize=2.4, markeredgewidth=0)
    axes.view_init(elev=22, azim=-62)
    for axis, spec in ((axes.xaxis, drawing.x), (axes.yaxis, drawing.y), (axes.zaxis, drawing.z)):
        assert spec is not None
        low, high = axis.get_view_interval()
        marks = ticks(spec, low, high, SOLID_TICKS, large_units)
        axis.set_ticks(list(marks), list(marks.values()))
        axis.set_tick_params(pad=0 if spec is drawing.z else -3)
        axis.set_label_text(lettering.fitted(spec.label, SOLID_LABEL_WIDTH))
        axis.labelpad = 0 if spec is drawing.z else -5
        axis.set_pane_color("white")

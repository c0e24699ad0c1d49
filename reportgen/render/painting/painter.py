"""Drawings to PNG. Runs in a process of its own, so matplotlib's settings are ours to change."""

import gc
import io
import math
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from reportgen.render.painting import lettering
from reportgen.render.painting.drawing import DPI, GREY, INK, WARM, Axis, Drawing, Layer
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
    "grid.color": "#e6eaee",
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

LargeUnits = list[tuple[float, str]]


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
    families, missing = lettering.families_for(
        " ".join(" ".join(words).split()) + "".join(n for _, n in large_units)
    )
    matplotlib.rcParams["font.family"] = families
    width, height = drawing.pixels
    figure = Figure(figsize=((width + 0.01) / DPI, (height + 0.01) / DPI), dpi=DPI)
    canvas = FigureCanvasAgg(figure)
    (_solid if drawing.z else _flat)(figure, drawing, large_units)
    canvas.draw()
    png = io.BytesIO()
    Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(
        png, "PNG", compress_level=4
    )
    del figure, canvas
    gc.collect(0)  # a figure is full of cycles, and holds its pixels
    return png.getvalue(), missing


def _limits(axis: Axis, values: list[Any], from_zero: bool) -> tuple[float, float]:
    if axis.categories:
        return -0.5, len(axis.categories) - 0.5
    known = np.concatenate(
        [np.empty(0), *map(np.asarray, [axis.limits] if axis.limits else values)]
    )
    known = known[np.isfinite(known) & ((known > 0) | (axis.scale != "log"))]
    known = np.log10(known) if axis.scale == "log" else np.append(known, [0] * from_zero)
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    margin = (high - low) * MARGIN
    if margin <= 1e-11 * abs(high):
        margin = 1.0 if axis.scale == "date" else abs(high) * MARGIN or 1.0
    low, high = low - margin * (not from_zero or low < 0), high + margin
    return (10**low, 10**high) if axis.scale == "log" else (low, high)


def _flat(figure: Figure, drawing: Drawing, large_units: LargeUnits) -> None:
    width, height = figure.get_size_inches()
    layers, kinds = drawing.layers, {layer.kind for layer in drawing.layers}
    xs = [layer.x for layer in layers] + [layer.more for layer in layers if layer.kind == "spans"]
    ys = [layer.y for layer in layers] + [layer.more for layer in layers if layer.kind == "band"]
    x_low, x_high = _limits(drawing.x, xs, "bars" in kinds)
    y_low, y_high = _limits(drawing.y, ys, "steps" in kinds)

    bottom, top = LINE * (1 + bool(drawing.x.label)) + 0.06, 0.06
    tall = height - bottom - top
    y_label = lettering.fitted(drawing.y.label, height - 0.1, lines=2)
    if names := drawing.y.categories:
        lines = 2 if tall / len(names) > 0.25 else 1
        y_ticks = {at: lettering.fitted(name, width * 0.42, lines) for at, name in enumerate(names)}
    else:
        y_ticks = ticks(drawing.y, y_low, y_high, 5 if height < 2 else 6, large_units)  # type: ignore[assignment]
    label_room = LINE * len(y_label.splitlines())
    left = label_room + max(map(lettering.width, y_ticks.values()), default=0) + 0.1
    wide = width - left - 0.14
    if "bars" in kinds:  # room for the values at their ends
        values = layers[0]
        room = (max(map(lettering.width, values.labels)) + 0.06) / wide
        span = (x_high - x_low) / (1 - min(0.7, room * (1 + (min(values.x) < 0))))
        x_low, x_high = x_low - span * room * (min(values.x) < 0), x_high + span * room
    x_ticks = _x_ticks(drawing.x, x_low, x_high, wide, large_units)

    axes = figure.add_axes((left / width, bottom / height, wide / width, tall / height))
    for axis, spec, marks in ((axes.xaxis, drawing.x, x_ticks), (axes.yaxis, drawing.y, y_ticks)):
        if spec.scale == "log":
            axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.minorticks_off()
        axis.set_ticks(list(marks), list(marks.values()))
    axes.set_xlim(x_low, x_high)
    axes.set_ylim(*((y_high, y_low) if names else (y_low, y_high)))
    # Fixed places spare matplotlib from measuring every tick label to find them.
    x_label = lettering.fitted(drawing.x.label, width - 0.1)
    centre = min(left + wide / 2, width - lettering.width(x_label) / 2 - 0.03)
    axes.set_xlabel(x_label, va="bottom")
    axes.xaxis.set_label_coords(centre / width, 0.02 / height, figure.transFigure)
    middle = min(bottom + tall / 2, height - lettering.width(y_label) / 2 - 0.03)
    axes.set_ylabel(y_label, va="top")
    axes.yaxis.set_label_coords(0.02 / width, middle / height, figure.transFigure)
    if "heat" not in kinds:
        axes.grid(axis="x" if names else "y")
    for layer in layers:
        _draw(axes, layer)


def _x_ticks(
    axis: Axis, low: float, high: float, wide: float, units: LargeUnits
) -> dict[float, str]:
    if axis.categories:
        return dict(enumerate(axis.categories))
    for most in range(min(8, int(wide * 2.6)) + 1, 1, -1):
        marks = ticks(axis, low, high, most, units)
        if len(marks) * (max(map(lettering.width, marks.values()), default=0) + 0.1) <= wide:
            return marks
    return dict(list(ticks(axis, low, high, 2, units).items())[::2])


def _draw(axes: Any, layer: Layer) -> None:
    x, y, colour = list(layer.x), list(layer.y), layer.colour
    match layer.kind:
        case "dots":
            size, alpha = (3.6, 0.85) if len(x) < 80 else (2.6, 0.6) if len(x) < 400 else (2, 0.35)
            axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, alpha=alpha)
        case "marks":
            face = "white" if layer.style == "ring" else colour
            axes.plot(
                x, y, MARKERS[layer.style], color=colour, markersize=4.2, markerfacecolor=face
            )
            _label_points(axes, layer)
        case "line":
            axes.plot(
                x, y, color=colour, linestyle=layer.style, linewidth=1.3 if len(x) < 150 else 0.9
            )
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
            abs(spot[0] - other[0]) > 0.25 or abs(spot[1] - other[1]) > 0.08 for other in placed
        ):
            placed.append(spot)
            side = "right" if spot[0] > 0.5 else "left"
            axes.text(x, y, f"  {lettering.fitted(label, 1.2)}  ", ha=side, va="center")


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
            colour = "white" if value > 0.55 or value < -0.75 else INK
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
        marks = ticks(spec, low, high, 4, large_units)
        axis.set_ticks(list(marks), list(marks.values()))
        axis.set_tick_params(pad=0 if spec is drawing.z else -3)
        axis.set_label_text(lettering.fitted(spec.label, 1.5))
        axis.labelpad = 0 if spec is drawing.z else -5
        axis.set_pane_color("white")

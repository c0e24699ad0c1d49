"""A chart as plain data, which can be sent to the process that paints it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

DPI = 170
WIDTHS = {"third": 2.24, "half": 3.4, "full": 7.0}  # inches
INK, GREY, PALE, WARM = "#22303c", "#74808b", "#b9c2ca", "#c55a11"
# After the accent: Okabe and Ito's colours, which stay apart under colour blindness.
SERIES = ("#d55e00", "#009e73", "#22303c", "#cc79a7", "#e69f00", "#56b4e9", "#74808b")

Size = Literal["third", "half", "full"]
Style = Literal["solid", "dashed", "dotted", "circle", "square", "diamond", "ring", "cross"]
Numbers = Sequence[float]
LargeUnits = list[tuple[float, str]]  # a language's names for a million or 억, largest first

LINE_STYLES: tuple[Style, ...] = ("solid", "dashed", "dotted")
MARKERS: tuple[Style, ...] = ("circle", "square", "diamond", "ring")


@dataclass(frozen=True)
class Axis:
    label: str = ""
    scale: Literal["linear", "log", "whole", "date", "clock"] = "linear"
    categories: Sequence[str] = ()  # at 0, 1, 2...; top down on a y axis
    limits: tuple[float, float] | None = None
    times: int = 1  # its marks are written this many times larger than the data
    in_digits: bool = False  # with no name for a large number


@dataclass(frozen=True)
class Layer:
    """dots, marks, line  points at x, y
    bars               from zero to x, at y; `labels` are written at their ends
    steps              a histogram with edges x and counts y
    band               between y and `more`
    spans              from x to `more`, at y
    across, upright    a rule at y[0] or x[0]
    heat, surface      `grid`, a row for each y
    """

    kind: Literal[
        "dots",
        "marks",
        "line",
        "bars",
        "steps",
        "band",
        "spans",
        "across",
        "upright",
        "heat",
        "surface",
    ]
    x: Numbers = ()
    y: Numbers = ()
    colour: str = INK
    style: Style = "solid"
    more: Numbers = ()
    labels: Sequence[str] = ()
    grid: Sequence[Numbers] = ()


@dataclass(frozen=True)
class Drawing:
    size: Size
    height: float  # inches
    x: Axis
    y: Axis
    layers: list[Layer] = field(default_factory=list)
    z: Axis | None = None
    width: float | None = None  # inches, in place of its size's
    dpi: int = DPI

    @property
    def pixels(self) -> tuple[int, int]:
        return round((self.width or WIDTHS[self.size]) * self.dpi), round(self.height * self.dpi)

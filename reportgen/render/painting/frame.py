"""A flat chart's axes, marks and grid, as three lines and the labels.

matplotlib's own ticks are five artists each, and cost more than the data do.
"""

from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.markers import TICKDOWN
from matplotlib.transforms import offset_copy

from reportgen.render.painting.drawing import GREY
from reportgen.render.painting.ticks import Ticks

GRID = "#e6eaee"
THIN, MARK_WIDTH, MARK_LENGTH, BELOW, BESIDE = 0.5, 0.8, 2, 4, 3  # points
UNDER_THE_DATA, OVER_THE_DATA = 0.5, 2.5


def draw_frame(axes: Any, x_ticks: Ticks, y_ticks: Ticks, grid: str | None) -> None:
    """`grid` names the axis whose marks are ruled across the chart."""
    axes.set_axis_off()
    along_x, along_y = axes.get_xaxis_transform(), axes.get_yaxis_transform()

    def line(x: Any, y: Any, transform: Any, **look: Any) -> None:
        axes.add_artist(Line2D(x, y, transform=transform, linewidth=THIN, clip_on=False, **look))

    line([0, 0, 1], [1, 0, 0], axes.transAxes, color=GREY, zorder=OVER_THE_DATA)
    marks = {"marker": TICKDOWN, "markersize": MARK_LENGTH, "markeredgewidth": MARK_WIDTH}
    line(list(x_ticks), [0] * len(x_ticks), along_x, color=GREY, linestyle="none", **marks)
    if grid:
        places = np.repeat(list(x_ticks if grid == "x" else y_ticks), 3)
        across = np.resize([0, 1, np.nan], len(places))
        rules = (places, across, along_x) if grid == "x" else (across, places, along_y)
        line(*rules, color=GRID, zorder=UNDER_THE_DATA)

    below = offset_copy(along_x, axes.figure, y=-BELOW, units="points")
    beside = offset_copy(along_y, axes.figure, x=-BESIDE, units="points")
    for place, text in x_ticks.items():
        axes.text(place, 0, text, transform=below, ha="center", va="top")
    for place, text in y_ticks.items():
        axes.text(0, place, text, transform=beside, ha="right", va="center_baseline")

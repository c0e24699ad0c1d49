"""The average prediction along one column, for the figures."""

import numpy as np

from reportgen.analysis.claims import FINE_POINTS, fine_grid, inner_grid
from reportgen.analysis.contrasts import FEW_ROWS, MANY_ROWS, MOST_CELLS, Probe, Setting
from reportgen.analysis.levels import Levels
from reportgen.core.charts import Effect
from reportgen.core.result import ColumnSummary, Structure
from reportgen.core.table import Column, Floats

LEVELS_DRAWN = 8
FAR_OUT = 3  # interquartile ranges
MOST_ROWS = 500
PREDICTIONS = 5000  # shared among the points


def curve_of(
    probe: Probe,
    column: Column,
    summary: ColumnSummary,
    is_a_swing: bool,
    average: float,
    structure: Structure,
) -> Effect:
    if is_a_swing:  # so that it marks the points that the sentence names
        grid = inner_grid(column, summary)
    else:
        grid = _short_of_outliers(fine_grid(column, summary), summary)
    settings = [{column.name: value} for value in grid]
    rows = int(np.clip(PREDICTIONS // len(grid), FEW_ROWS, MOST_ROWS))
    means = _placed(probe, settings, rows, column, average, structure)
    return Effect(column=column.name, kind=column.kind, x=grid.tolist(), y=means.tolist())


def curve_of_levels(levels: Levels, column: Column, average: float, structure: Structure) -> Effect:
    # The rows of the sentence, so that its difference is the one drawn.
    rows = levels.probe.rows_needed(levels.settings, as_fitted=False)
    if levels.probe.averaged is not None:  # they have no known average to be placed about
        rows = MANY_ROWS
    means = _placed(levels.probe, levels.settings, rows, column, average, structure)
    return _levels_drawn(column, levels.names, means)


def _placed(
    probe: Probe,
    settings: list[Setting],
    rows: int,
    column: Column,
    average: float,
    structure: Structure,
) -> Floats:
    means = probe.means(settings, in_units=True, rows=rows).values
    # The rows that stand in for the table have an average of their own.
    stands_in = len(column.values) > rows and probe.averaged is None
    if stands_in and not (probe.fit.response.quantile or probe.censoring):
        # Many more rows fix its middle, since a few would misjudge the column's own values too.
        middle = len(settings) // 2
        many = int(np.clip(MOST_CELLS // (2 * probe.fit.width + 1), rows, MANY_ROWS))
        usual, anchor = probe.means([{}, settings[middle]], in_units=True, rows=many).values
        if probe.in_percent or structure.target_kind == "binary":
            means = means * (average / usual) * (anchor / means[middle] if means[middle] else 1)
        else:
            means = means + (average - usual) + (anchor - means[middle])
    return np.clip(means, structure.lower, structure.upper)


def _short_of_outliers(grid: Floats, summary: ColumnSummary) -> Floats:
    """Out there, a line would show the model's form rather than the rows."""
    reach = FAR_OUT * (summary.q3 - summary.q1)
    low, high = max(summary.q1 - reach, grid[0]), min(summary.q3 + reach, grid[-1])
    near = grid[(low <= grid) & (grid <= high)]
    if len(near) == len(grid) or not low < high:
        return grid
    if (summary.distinct or 0) > FINE_POINTS:
        return np.linspace(low, high, FINE_POINTS)
    return near if len(near) > 2 else grid


def on_the_target(probe: Probe, differences: Effect, average: float) -> Effect:
    """A curve of differences, placed about the target's average."""
    centred = np.array(differences.y) - np.mean(differences.y)
    if probe.in_percent:
        placed = average * np.exp(centred) / np.exp(centred).mean()
    else:
        placed = average + centred
    return differences.model_copy(update={"y": placed.tolist()})


def _drawn(means: Floats) -> list[int]:
    """The first levels, and the highest and lowest of all."""
    if len(means) <= LEVELS_DRAWN:
        return list(range(len(means)))
    return list(dict.fromkeys([*range(LEVELS_DRAWN - 2), int(means.argmax()), int(means.argmin())]))


def _levels_drawn(column: Column, names: list[str], means: Floats) -> Effect:
    drawn = _drawn(means)
    return Effect(
        column=column.name,
        kind=column.kind,
        x=list(range(len(drawn))),
        y=means[drawn].tolist(),
        levels=[names[at] for at in drawn],
    )

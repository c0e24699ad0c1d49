"""One column's effect as the plainest sentence that is true of a readable model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.analysis.contrasts import Contrast, Means, Probe, Setting, open_ended
from reportgen.analysis.sampling import central_range, spread_out
from reportgen.core.drivers import Claim
from reportgen.core.result import ColumnSummary
from reportgen.core.table import Column, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.expressions import level_name

POINTS, FINE_POINTS, QUANTILE_ROWS = 31, 61, 20_000
TAIL = 0.005
RARE = 0.05  # of the rows: values that are seldom seen are passed over, if they hold no more
STRAIGHT = 0.97  # of a curve's variance over the rows, along a line
FAIRLY_STRAIGHT = 0.8
PART_OF_SLOPE, MOST_ROWS = 0.5, 0.7  # a slope is told where this share of the rows see that much
ROUNDING = 1e-9
EXACTLY = 1 - ROUNDING
MONOTONE_SHARE = 0.9  # of the curve's whole swing, between its ends
MIN_MIDDLE_SHARE = 0.15  # of that swing, between the values that are named
LEAST_RATIO_FOR_PERCENT = 3
MIN_LEVEL_ROWS = 5
PLAINLY, BENDS, TURNS = 0.001, 0.01, 0.05
MOST_PAIRS_TESTED = 40


@dataclass(frozen=True)
class Lead:
    """A contrast, with what its sentence needs beside the numbers."""

    contrast: Contrast
    facts: dict[str, Any]
    choices: int = 1  # how many such it was picked from
    given: Setting = field(default_factory=dict)

    def p_value(self, probe: Probe) -> float:
        return min(1.0, self.choices * probe.p_value(self.contrast))

    def claim(self, probe: Probe) -> Claim:
        low, high = map(probe.told, probe.interval(self.contrast))
        effect = probe.told(self.contrast.value)
        unmeasured = self.contrast.weights @ probe.unmeasured(self.contrast.settings)
        low, high = open_ended(effect, low, high, float(unmeasured))
        return Claim(effect=effect, low=low, high=high, percent=probe.in_percent, **self.facts)


def present(column: Column) -> Floats:
    values = column.values[spread_out(len(column.values), QUANTILE_ROWS)]
    values = values[~np.isnan(values)]
    return values if len(values) and np.ptp(values) else column.values[~column.missing()]


def fine_grid(column: Column, summary: ColumnSummary) -> Floats:
    """Over the values, short of the few at either end."""
    values = present(column)
    low, high = np.quantile(values, [TAIL, 1 - TAIL], method="nearest")
    if low == high:
        low, high = central_range(values)
    if (summary.distinct or 0) <= FINE_POINTS:
        grid, counts = np.unique(values[(low <= values) & (values <= high)], return_counts=True)
        is_filled = counts >= MIN_LEVEL_ROWS
        has_few_rare = is_filled.sum() > 2 and counts[~is_filled].sum() < RARE * len(values)
        return grid[is_filled] if has_few_rare else grid
    grid = np.linspace(low, high, FINE_POINTS)
    return grid if (values % 1).any() else np.unique(grid.round())


def inner_grid(column: Column, summary: ColumnSummary) -> Floats:
    """The ends of a curve rest on few rows, so its shape is judged short of them."""
    low, high = np.quantile(present(column), [0.02, 0.98], method="nearest")
    grid = fine_grid(column, summary)
    return np.union1d(grid[(low < grid) & (grid < high)], [low, high])


def number_lead(
    probe: Probe, column: Column, summary: ColumnSummary, given: Setting, straight: float = STRAIGHT
) -> Lead:
    """`given` holds other columns still. A curve as `straight` as this is told by its slope."""
    points = _even_points(column)
    means = probe.means([given | {column.name: point} for point in points])
    if _is_flat(means) and (lead := _tail_lead(probe, column, given)):
        return lead
    on_line, slope = _line(points, means)
    if points[0] > 0 and len(np.unique(points)) > 2:
        on_log, elasticity = _line(np.log(points), means)
        is_wide = points[-1] > LEAST_RATIO_FOR_PERCENT * points[0] and probe.in_percent
        if on_log > on_line and (on_log > EXACTLY or (is_wide and on_log > STRAIGHT)):
            step = 1.0 if probe.in_percent else 10.0
            contrast = means.contrast(elasticity * math.log1p(step / 100))
            return Lead(contrast, {"shape": "percent_step", "step": step}, given=given)
    if not straight or (on_line >= straight and _is_steady(points, means)):
        step = round_step(summary)
        return Lead(means.contrast(slope * step), {"shape": "step", "step": step}, given=given)
    return curve_lead(probe, column, summary, given)


def _even_points(column: Column) -> Floats:
    """Each stands for as many rows as the next."""
    values = present(column)
    points = np.quantile(values, (np.arange(POINTS) + 0.5) / POINTS, method="nearest")
    if np.ptp(points):
        return points
    # Nearly all the rows share one value.
    return np.quantile(np.unique(values), [0, 0.5, 1], method="nearest")


def _is_steady(points: Floats, means: Means) -> bool:
    """Whether most rows see much of the slope. A line can fit well by its far end alone."""
    x, firsts, counts = np.unique(points, return_index=True, return_counts=True)
    slope = _line(points, means)[1] @ means.values
    if len(x) < 3 or _is_flat(means):
        return True
    local = np.gradient(means.values[firsts], x) * np.sign(slope)
    return bool(np.average(local >= PART_OF_SLOPE * abs(slope), weights=counts) >= MOST_ROWS)


@dataclass(frozen=True)
class Slope:
    means: Means
    weights: Floats  # of the means, for one unit
    is_true: bool  # the curve is near enough a line, or not clearly other than one

    @property
    def swing(self) -> float:
        return float(np.ptp(self.means.values))


def slope_over(probe: Probe, column: Column, given: Setting, in_logs: bool) -> Slope:
    """Over the values that `column` holds, which may be those of only some rows."""
    points = _even_points(column)
    means = probe.means([given | {column.name: point} for point in points])
    x = np.log(points) if in_logs else points
    on_line, weights = _line(x, means)
    if on_line >= STRAIGHT and _is_steady(x, means):
        return Slope(means, weights, is_true=True)
    off_line = means.values - means.values.mean() - (weights @ means.values) * (x - x.mean())
    return Slope(means, weights, is_true=not probe.p_value(means.contrast(off_line)) < BENDS)


def _line(x: Floats, means: Means) -> tuple[float, Floats]:
    """How much of the means a line explains, and the weights that give its slope."""
    centred = x - x.mean()
    weights, spread = centred / (centred @ centred), np.var(means.values) * len(x)
    if not spread > 0:
        return 1.0, weights
    return float((weights @ means.values) ** 2 * (centred @ centred) / spread), weights


def curve_lead(
    probe: Probe,
    column: Column,
    summary: ColumnSummary,
    given: Setting,
    share: float = MIN_MIDDLE_SHARE,
) -> Lead:
    """A rise is told between values that hold at least this `share` of it."""

    def means_at(points: Any) -> Means:
        return probe.means([given | {column.name: point} for point in points])

    grid = inner_grid(column, summary)
    curve = means_at(grid)
    if _is_flat(curve) and (lead := _tail_lead(probe, column, given)):
        return lead
    y = curve.values
    if abs(y[-1] - y[0]) < MONOTONE_SHARE * np.ptp(y) and _turns_clearly(probe, curve):
        ends = int(y.argmax()), int(y.argmin())
        facts = {"shape": "swing", "start": grid[ends[1]], "end": grid[ends[0]]}
        terms = np.linalg.matrix_rank(curve.gradients - curve.gradients[0])
        return Lead(curve.difference(*ends), facts, int(terms * (terms + 1) // 2), given)
    # The middle half can miss a curve that does all its moving at one end.
    rises = []
    for start, end in _stretches(present(column)):
        facts = {"shape": "rise", "start": start, "end": end}
        rises.append(Lead(means_at([start, end]).difference(1, 0), facts, given=given))
    least = share * np.ptp(y)
    large = [each for each in rises if each.contrast.value * np.sign(y[-1] - y[0]) >= least]
    told, wider = (large or rises[-1:])[0], replace(rises[1], choices=2)
    # An unclear middle half would have the column told as showing nothing.
    is_hidden = told is rises[0] and told.p_value(probe) > BENDS
    return wider if is_hidden and wider.p_value(probe) < PLAINLY else told


def _is_flat(means: Means) -> bool:
    """Whether the model's terms are the same at all these settings."""
    moves = np.abs(means.gradients - means.gradients[0]).max()
    return bool(moves <= ROUNDING * np.abs(means.gradients).max())


def _tail_lead(probe: Probe, column: Column, given: Setting) -> Lead | None:
    """A threshold that few rows pass, as `I(age >= 90)`: the usual value against the far one."""
    usual = np.quantile(present(column), 0.5, method="nearest")
    points = [np.nanmin(column.values), usual, np.nanmax(column.values)]
    means = probe.means([given | {column.name: point} for point in points])
    if _is_flat(means):
        return None
    low = int(np.abs(np.diff(means.values)).argmax())
    facts = {"shape": "rise", "start": points[low], "end": points[low + 1]}
    return Lead(means.difference(low + 1, low), facts, given=given)


def _turns_clearly(probe: Probe, curve: Means) -> bool:
    """Whether its highest or its lowest point stands apart from both of its ends."""
    last = len(curve.values) - 1
    inner = {int(curve.values.argmax()), int(curve.values.argmin())} - {0, last}
    return any(
        max(probe.p_value(curve.difference(at, end)) for end in (0, last)) < TURNS for at in inner
    )


def _stretches(values: Floats) -> Iterator[tuple[float, float]]:
    """Ever wider, so that an effect is told over the most ordinary values that show it."""
    for tail in (0.25, 0.05, 0.02):
        low, high = np.quantile(values, [tail, 1 - tail], method="nearest")
        yield low, high


def round_step(summary: ColumnSummary) -> float:
    """A power of ten near the column's usual variation, or the gap between its two values."""
    if summary.distinct == 2:
        return summary.max - summary.min
    usual = min(summary.q3 - summary.q1 or summary.std, (summary.max - summary.min) / 2)
    step = 10.0 ** math.floor(math.log10(usual) + 0.1)
    counts_things = all(
        float(value).is_integer() for value in (summary.min, summary.median, summary.max)
    )
    return max(step, 1.0) if counts_things and summary.max - summary.min > 1 else step


def level_codes(column: Column, reference: str | None) -> tuple[list[Any], list[str]]:
    """The codes and names of the levels that occur: the reference, then the most common first.

    A number that is read as levels has its values for codes.
    """
    if column.kind == "number":
        values = np.unique(column.values[~column.missing()]).tolist()
        return values, list(map(level_name, values))
    counts, names = column.level_counts(), (MISSING_LEVEL, *column.levels)
    places = sorted(np.flatnonzero(counts), key=lambda at: (names[at] != reference, -counts[at]))
    return [int(at) - 1 for at in places], [names[at] for at in places]


def well_filled(counts: Rows) -> Rows:
    """The levels with enough rows to be called the highest or the lowest."""
    filled = np.flatnonzero(counts >= MIN_LEVEL_ROWS)
    return filled if len(filled) >= max(2, np.count_nonzero(counts) / 4) else np.flatnonzero(counts)


def extremes(column: Column, y: Floats, weights: Floats | None) -> Claim:
    """By plain averages: with other things equal, a key's levels stand for nothing real."""
    counts, names = column.level_counts(), (MISSING_LEVEL, *column.levels)
    if np.count_nonzero(counts[1:]) > 1:
        counts = np.append(0, counts[1:])  # the blanks are no one thing
    places = well_filled(counts)
    totals = np.bincount(column.values + 1, y if weights is None else y * weights)
    means = totals[places] / np.bincount(column.values + 1, weights)[places]
    rounding = ROUNDING * np.ptp(means)
    return Claim(
        shape="extremes",
        as_high=int(np.count_nonzero(means >= means.max() - rounding)) - 1,
        as_low=int(np.count_nonzero(means <= means.min() + rounding)) - 1,
        level=names[places[means.argmax()]],
        reference=names[places[means.argmin()]],
        effect=np.ptp(means),
        start=means.min(),
        end=means.max(),
        step=MIN_LEVEL_ROWS if len(places) < np.count_nonzero(counts) else np.nan,
    )


def singles_out(column: Column, claim: Claim) -> bool:
    """A level of a few rows may be one person, and its average that person's own value."""
    counts = dict(zip((MISSING_LEVEL, *column.levels), column.level_counts(), strict=True))
    return any(counts[str(each)] < MIN_LEVEL_ROWS for each in (claim.level, claim.reference))


def level_lead(probe: Probe, means: Means, names: list[str]) -> Lead:
    """The clearest difference between two levels; one with the first level, if that is plain."""
    first, second = np.triu_indices(len(names), 1)
    gaps = means.values[second] - means.values[first]
    products = means.gradients @ means.gradients.T
    spreads = products[first, first] + products[second, second] - 2 * products[first, second]
    clearness = np.nan_to_num(np.abs(gaps) / np.sqrt(spreads), nan=0, posinf=0)
    with_first = np.argmax(clearness[first == 0])
    tested = np.append(with_first, np.argsort(-clearness, kind="stable")[:MOST_PAIRS_TESTED])
    gradients = means.gradients[second[tested]] - means.gradients[first[tested]]
    p_values = np.nan_to_num(probe.uncertainty.cautious_p_values(gaps[tested], gradients), nan=1)
    at = with_first if p_values[0] * len(gaps) < PLAINLY else tested[p_values.argmin()]
    facts = {"shape": "level", "level": names[second[at]], "reference": names[first[at]]}
    return Lead(means.difference(second[at], first[at]), facts, len(gaps))

"""Calibrating the range on out-of-fold errors: wider where they are larger, lopsided if they are.

Errors are divided by a model of their size, and the conformal quantiles of what is left set the
range. Each refinement needs evidence, so even, symmetric errors get one radius.
"""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy import special

from reportgen.analysis.sampling import spread_out
from reportgen.core.model_format import WidthByColumn
from reportgen.core.result import Structure
from reportgen.core.table import Column, Floats, Rows
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.bands import bands_of, between_bands
from reportgen.features.response import Response
from reportgen.features.shrinkage import design_effect, rows_of_doubt
from reportgen.models.interval import Interval, width_factors

SHAPING_ROWS = 50_000
MIN_ROWS_TO_SHAPE = 40
ROWS_PER_BAND, MAX_BANDS = 30, 10
ROWS_PER_TAIL_BAND, MAX_TAIL_BANDS = 300, 5
COLUMN_BANDS = 6
COLUMNS_TRIED, COLUMNS_USED = 30, 3
SIGNIFICANCE = 0.01
MIN_SHARE = 0.005  # of the variance of the errors' sizes
GROUPS_PER_LEVEL = 4
NARROWEST = 0.02  # of the usual width


@dataclass(frozen=True)
class Errors:
    """On the model's scale."""

    centres: Floats  # the predictions
    residuals: Floats
    rows: Rows
    groups: Rows | None  # of every row in the table

    def take(self, chosen: Any) -> "Errors":
        return Errors(self.centres[chosen], self.residuals[chosen], self.rows[chosen], self.groups)

    def rows_as_one(self, values: Floats) -> float:
        return 1.0 if self.groups is None else design_effect(self.groups[self.rows], values)

    def can_judge(self, column: Column) -> bool:
        """A level of a few groups has shown only those groups' errors, not a new one's."""
        if self.groups is None or column.kind != "category":
            return column.kind != "date"
        pairs = np.unique(np.stack([column.values[self.rows], self.groups[self.rows]]), axis=1)
        return pairs.shape[1] >= GROUPS_PER_LEVEL * len(np.unique(pairs[0]))


def calibrate_interval(
    response: Response,
    actual: Floats,
    predicted: Floats,
    rows: Rows,
    groups: Rows | None,
    inputs: list[Column],
    structure: Structure,
    level: float,
) -> Interval:
    """`inputs` come most important first."""
    centres = response.scale.forward(predicted)
    errors = Errors(centres, response.residuals(actual, predicted), rows, groups)
    radius = conformal_bound(np.abs(errors.residuals), level)
    even = Interval(
        level=level,
        transform=response.transform,
        knots=[0.0],
        below=[radius],
        above=[radius],
        lower=structure.lower,
        upper=structure.upper,
    )
    is_exact = not np.abs(errors.residuals).mean() > 1e-9 * errors.centres.std()
    if len(rows) < MIN_ROWS_TO_SHAPE or is_exact or not math.isfinite(radius):
        return even
    return _shaped(even, errors.take(spread_out(len(rows), SHAPING_ROWS)), inputs)


def conformal_bound(sizes: Floats, level: float) -> float:
    """What a new one stays under with this probability."""
    rank = math.ceil((len(sizes) + 1) * level - 1e-9)
    if rank > len(sizes):  # too few to rank, so the errors are taken to be normal
        spread = np.sqrt(np.square(sizes).mean())
        return float(special.stdtrit(len(sizes), (1 + level) / 2) * spread)
    return float(np.partition(sizes, rank - 1)[rank - 1])


def _shaped(even: Interval, errors: Errors, inputs: list[Column]) -> Interval:
    sizes = np.abs(errors.residuals)
    sizes = np.minimum(sizes, np.quantile(sizes, 0.995) or np.inf)
    knots, widths = _along_prediction(errors, sizes)
    relative = sizes / np.interp(errors.centres, knots, widths)
    by_column, factors = _along_columns(errors, relative, inputs)
    if by_column:  # the prediction may only have stood in for them
        knots, widths = _along_prediction(errors, sizes / factors)
    growth = 0.0 if even.transform else _growth(knots, widths)
    if growth:
        factors = factors * np.maximum(errors.centres / knots[-1], 1) ** growth
    residuals = errors.residuals / factors
    standard = residuals / np.interp(errors.centres, knots, widths)
    has_tails_to_rank = (len(standard) + 1) * (1 - even.level) >= 2
    if has_tails_to_rank and _is_lopsided(standard, even.level, errors.rows_as_one(standard)):
        knots, below, above = _each_side(errors.centres, residuals, knots, widths, even.level)
    elif len(knots) > 1 or by_column:
        below = above = widths * conformal_bound(np.abs(standard), even.level)
    else:
        return even
    shape = {"knots": knots.tolist(), "below": below.tolist(), "above": above.tolist()}
    return even.model_copy(update=shape | {"growth": growth, "by_column": by_column})


def _band_medians(values: Floats, bands: Rows) -> Floats:
    return np.array([np.median(values[bands == band]) for band in np.unique(bands)])


def _along_prediction(errors: Errors, sizes: Floats) -> tuple[Floats, Floats]:
    """Knots, and the errors' typical size at each."""
    count = int(np.clip(np.sqrt(len(sizes) / ROWS_PER_BAND) + 1, 2, MAX_BANDS))
    centres = errors.centres
    bands = bands_of(centres, count)
    means, share, p_value = between_bands(bands, sizes, errors.rows_as_one(sizes))
    if not (p_value < SIGNIFICANCE and share > MIN_SHARE):
        return np.array([np.median(centres)]), np.array([sizes.mean()])
    return _band_medians(centres, bands), np.maximum(means, NARROWEST * sizes.mean())


def _growth(knots: Floats, widths: Floats) -> float:
    """The power of the prediction that the upper knots' widths follow, from 0 to 1."""
    upper = slice((len(knots) - 1) // 2, None)
    if len(knots) < 2 or knots[upper][0] <= 0:
        return 0.0
    slope = np.polyfit(np.log(knots[upper] / knots[-1]), np.log(widths[upper]), 1)[0]
    return float(np.clip(slope, 0, 1))


def _along_columns(
    errors: Errors, sizes: Floats, inputs: list[Column]
) -> tuple[list[WidthByColumn], Floats]:
    """The columns that tell the errors' size, one after another, and each row's factor."""
    rows, tried = errors.rows, list(islice(filter(errors.can_judge, inputs), COLUMNS_TRIED))
    bands = {
        column: column.values[rows] + 1
        if column.kind == "category"
        else bands_of(column.values[rows], COLUMN_BANDS)
        for column in tried
    }
    found, factors = [], np.ones(len(sizes))
    for _ in range(COLUMNS_USED):
        left = sizes / factors
        as_one = errors.rows_as_one(left)
        tests = {column: between_bands(each, left, as_one) for column, each in bands.items()}
        clear = [
            column
            for column, test in tests.items()
            if test.p_value * len(tried) < SIGNIFICANCE and test.share > MIN_SHARE
        ]
        if not clear:
            break
        column = max(clear, key=lambda column: tests[column].share)
        width, own = _width_by(column, rows, bands.pop(column), left / left.mean())
        found.append(width)
        factors = factors * own
    return found, factors


def _width_by(
    column: Column, rows: Rows, bands: Rows, sizes: Floats
) -> tuple[WidthByColumn, Floats]:
    doubt = rows_of_doubt(bands, sizes)
    counts, totals = np.bincount(bands), np.bincount(bands, sizes)
    factors = np.maximum((totals + doubt) / (counts + doubt), NARROWEST)
    if column.kind == "category":
        names, seen = (MISSING_LEVEL, *column.levels), np.flatnonzero(counts)
        levels = [names[code] for code in seen]
        width = WidthByColumn(
            column=column.name, levels=levels, factors=factors[seen].tolist(), other=1.0
        )
        # Without the row's own error, or a level of a few rows would seem to be known exactly.
        from_others = (totals[bands] - sizes + doubt) / (counts[bands] - 1 + doubt)
        return width, np.maximum(from_others, NARROWEST)
    present = bands < COLUMN_BANDS
    width = WidthByColumn(
        column=column.name,
        at=_band_medians(column.values[rows][present], bands[present]).tolist(),
        factors=factors[np.unique(bands[present])].tolist(),
        other=1.0 if present.all() else factors[COLUMN_BANDS],
    )
    return width, width_factors(width, column, rows)


def _is_lopsided(residuals: Floats, level: float, rows_as_one: float) -> bool:
    """By a sign test of the errors that a symmetric range would miss."""
    sizes = np.abs(residuals)
    missed = residuals[sizes >= np.quantile(sizes, level)]
    fewer = min(np.count_nonzero(missed > 0), np.count_nonzero(missed < 0))
    counts = round(fewer / rows_as_one), round(len(missed) / rows_as_one)
    return bool(2 * special.bdtr(*counts, 0.5) < SIGNIFICANCE)


def _each_side(
    centres: Floats, residuals: Floats, knots: Floats, widths: Floats, level: float
) -> tuple[Floats, Floats, Floats]:
    """Knots, and the reach below and above each. Near a floor the errors' shape changes too."""
    standard = residuals / np.interp(centres, knots, widths)
    count = int(np.clip(len(centres) // ROWS_PER_TAIL_BAND, 1, MAX_TAIL_BANDS))
    bands = bands_of(centres, count)
    middles = _band_medians(centres, bands)
    finer = np.union1d(knots, middles)
    one_side = (1 + level) / 2

    def reach(sign: int) -> Floats:
        tails = [np.quantile(sign * standard[bands == band], one_side) for band in np.unique(bands)]
        shape = np.interp(finer, knots, widths) * np.interp(finer, middles, np.maximum(tails, 0.1))
        return shape * max(
            conformal_bound(sign * residuals / np.interp(centres, finer, shape), one_side), 0
        )

    return finer, reach(-1), reach(1)

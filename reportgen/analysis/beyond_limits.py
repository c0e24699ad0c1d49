"""What a target's cells such as >35 mean for its ranges and its scores."""

import numpy as np

from reportgen.core.limits import SIGNS, Limits, TrueBounds
from reportgen.core.result import Structure
from reportgen.core.table import Column, Dataset, Floats, Rows
from reportgen.features.response import TRANSFORMS, Response
from reportgen.models.tobit import Bounded, Tobit, fit_tobit

ROWS_PER_PIECE, MAX_PIECES = 100, 4


def likely_values(
    target: Column, predicted: Floats, structure: Structure, response: Response
) -> Floats:
    """With a draw for each limit, from how the targets scatter about these predictions.

    Ranges that were set on the limits themselves would stop short at them.
    """
    if target.sides is None or not target.sides.any():
        return target.values
    pieces = int(np.clip(len(predicted) // ROWS_PER_PIECE, 1, MAX_PIECES))
    knots = np.quantile(predicted, np.arange(pieces) / pieces)
    bent = np.maximum(predicted[:, None] - knots, 0) / (predicted.std() or 1)
    terms = np.column_stack([np.ones(len(predicted)), bent])

    def project(values: Floats, weights: Floats) -> Floats:
        roots = np.sqrt(weights)
        return np.asarray(terms @ np.linalg.lstsq(terms * roots[:, None], values * roots)[0])

    fits: list[tuple[Tobit, bool]] = []
    for is_log in (False, True) if target.values.min() > 0 else (False,):
        scale = TRANSFORMS["log" if is_log else None]
        rows = Bounded.of(target, scale.forward, np.ones(len(predicted)))
        if fit := fit_tobit(rows, project):
            fits.append((fit, is_log))
    if not fits:
        return target.values
    fit, is_log = max(fits, key=lambda each: each[0].plain_likelihood(each[1]))
    least, most = _ends(structure)
    if response.transform:  # which has no value for a draw far below the others
        least = max(least, min(target.values.min(), 0))
    drawn = np.exp(fit.drawn()) if is_log else fit.drawn(least)
    return np.where(target.sides == 0, target.values, np.minimum(drawn, most))


def _ends(structure: Structure) -> tuple[float, float]:
    least = -np.inf if structure.lower is None else structure.lower
    return least, np.inf if structure.upper is None else structure.upper


def last_measured(target: Column, side: int) -> float | None:
    """The nearest limit on this side beyond which half of the values or more are only limits."""
    if target.sides is None or not (is_limit := target.sides == side).any():
        return None
    outward = side * target.at_limits().values
    limits, measured = np.sort(outward[is_limit]), np.sort(outward[~is_limit])
    hidden = len(limits) - limits.searchsorted(limits)
    seen = len(measured) - measured.searchsorted(limits, "right")
    unknown = limits[hidden >= seen]
    return float(side * unknown[0]) if len(unknown) else None


def held_by(
    target: Column, lower: Floats, upper: Floats, structure: Structure
) -> tuple[Floats, Floats]:
    """1 for each row whose range surely held it, and for each whose range may have."""
    rows = Bounded.of(target, np.asarray, np.ones(len(lower)))
    low, high = np.clip([rows.low, rows.high], *_ends(structure))
    surely = (lower <= low) & (high <= upper)
    perhaps = surely | (rows.is_limit & (lower < rows.high) & (rows.low < upper))
    return surely.astype(float), perhaps.astype(float)


def limits_of(column: Column) -> list[Limits] | None:
    if column.sides is None:
        return None
    written = column.at_limits().values
    return [
        Limits(side=side, rows=len(own), least=own.min(), most=own.max())
        for side, sign in SIGNS.items()
        if len(own := written[(column.sides == sign) & ~column.missing()])
    ]


def true_bounds(
    dataset: Dataset, structure: Structure, predicted: Floats, rows: Rows
) -> TrueBounds | None:
    """Of the mean over all rows, and of the mean miss of these predictions."""
    target = dataset.columns[dataset.target]
    if target.sides is None or not target.sides.any():
        return None
    every = Bounded.of(target, np.asarray, np.ones(len(dataset.y)))
    ends = np.array([every.low, every.high])
    predicted, (low, high) = np.clip(predicted, *_ends(structure)), ends[:, rows]
    nearest = np.abs(predicted - np.clip(predicted, low, high))
    furthest = np.maximum(predicted - low, high - predicted)

    def averages(both: Floats, weights: Floats | None) -> tuple[float, float]:
        least, most = np.average(np.where(np.isinf(both), np.nan, both), axis=1, weights=weights)
        return least, most

    weights = dataset.weights(slice(None))
    least, most = averages(np.clip(ends, *_ends(structure)), weights)
    return TrueBounds(
        mean=averages(ends, weights),
        mae=averages(np.array([nearest, furthest]), dataset.weights(rows)),
        room=most - least,
    )

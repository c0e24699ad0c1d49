"""Where along a number the target steps up or down. A spline would ripple on both sides of it."""

import numpy as np

from reportgen.core.table import Floats
from reportgen.features.extras import Ramp
from reportgen.features.sample import Sample
from reportgen.search.stepwise import Stepwise

FEWEST_ON_A_SIDE, SIDE = 10, 0.05  # rows, and their share
PLAIN = 0.1  # of the squared residuals: a lesser step may be a few like rows' quirk
HALF_WIDTHS = (0.01, 0.02, 0.03, 0.045, 0.07, 0.1, 0.15)  # of the range of most of the values


def sharpest_rise(fit: Stepwise, sample: Sample, name: str) -> Ramp | None:
    """The one that adds most to `fit`, which has a line along the number, if that is plain."""
    columns, rows = sample.columns, sample.ascending()
    values = columns[name].values[rows]
    fill = float(np.nanmedian(values))
    values = np.nan_to_num(values, nan=fill)
    if (gap := _best_gap(values, fit.residuals, fit.roots[:, 0])) is None:
        return None
    low, high = np.quantile(values, [0.02, 0.98])
    reaches = [0.0, *(share * (high - low) for share in HALF_WIDTHS)]
    ramps = [Ramp(column=name, start=gap[0] - e, end=gap[1] + e, fill=fill) for e in reaches]
    gains = [fit.gain_from(each.matrix(columns, rows)) for each in ramps]
    best = ramps[int(np.argmax(gains))]
    # One that would be wider yet, or that runs off the end, stands in for a bend.
    sides = np.count_nonzero(values <= best.start), np.count_nonzero(values >= best.end)
    is_sharp = best is not ramps[-1] and min(sides) >= max(FEWEST_ON_A_SIDE, SIDE * len(values))
    return best if is_sharp and max(gains) > PLAIN * (fit.residuals @ fit.residuals) else None


def _best_gap(values: Floats, residuals: Floats, roots: Floats) -> tuple[float, float] | None:
    """The neighbouring values between which a step, beside a line, explains most."""
    order = np.argsort(values)
    x, weights = values[order], np.square(roots[order])
    cuts = np.flatnonzero(np.diff(x))
    cuts = cuts[(cuts + 1 >= FEWEST_ON_A_SIDE) & (cuts < len(x) - FEWEST_ON_A_SIDE)]
    if len(cuts) < 2:
        return None
    centred = x - np.average(x, weights=weights)
    below, lean = np.cumsum(weights)[cuts], np.cumsum(weights * centred)[cuts]
    left = below * (1 - below / weights.sum()) - np.square(lean) / (weights @ np.square(centred))
    totals = np.cumsum((residuals * roots)[order])[cuts]
    at = cuts[np.argmax(np.square(totals) / np.maximum(left, 1e-9 * below))]
    return float(x[at]), float(x[at + 1])

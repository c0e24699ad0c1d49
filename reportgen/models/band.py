"""The prediction band of a line or curve in one input, which `predict --inverse` reads backwards.

It comes from the fit's own errors, not from cross-validation: a calibration has few rows, and a
fold without its highest standard says little about reading between the standards.
"""

import numpy as np
from scipy import special

from reportgen.core.calibration import Band, SavedInverse
from reportgen.core.table import Columns, Floats
from reportgen.models.curve_fit import CurveFit
from reportgen.models.fit import Fit

FANS_AT = 0.01  # the p-value below which the noise is taken to change along the curve
QUIETEST = 0.05  # of the mean noise
REWEIGHTINGS = 5


def inverse_of(fit: Fit, columns: Columns) -> SavedInverse | None:
    """None where the model cannot be read backwards."""
    if len(fit.inputs) != 1 or columns[fit.inputs[0]].kind != "number" or fit.response.link:
        return None
    if fit.response.quantile or fit.response.exposure:
        return None
    x, target = columns[fit.inputs[0]], columns[fit.response.column]
    rows = np.flatnonzero(~x.missing())
    known = {each.name: each.take(rows) for each in (x, target)}
    return SavedInverse(target=target.reading, band=_band(fit, known, len(rows)))


def reach(band: Band, fit: Fit, columns: Columns, fitted: Floats, level: float) -> Floats:
    """From the fit to either edge of its band."""
    slopes = _slopes(fit, columns, len(fitted))
    assert slopes is not None
    own_error = np.linalg.norm(slopes @ np.array(band.error_map), axis=1)
    noise = np.interp(fitted, band.fitted, band.noise)
    return special.stdtrit(band.freedom, (1 + level) / 2) * np.hypot(own_error, noise)


def _slopes(fit: Fit, columns: Columns, count: int) -> Floats | None:
    """Rows × parameters."""
    if isinstance(fit, CurveFit):
        return fit.jacobian_at(fit.values, fit.design.matrix(columns, slice(0, count)))
    if (line := fit.weighted_sum()) is None:
        return None
    matrix = line.design.matrix(columns, slice(0, count))[:, : len(line.weights)]
    coefficients = fit.coefficients()
    if coefficients and coefficients.intercept is None:
        return matrix
    return np.column_stack([np.ones(count), matrix])


def _band(fit: Fit, columns: Columns, count: int) -> Band | None:
    if (slopes := _slopes(fit, columns, count)) is None:
        return None
    fitted = fit.evaluate([fit], columns, slice(0, count))[0]
    residuals = fit.response.scaled(columns, slice(0, count)) - fitted
    if not (np.isfinite(slopes).all() and np.isfinite(residuals).all()):
        return None
    norms = np.linalg.norm(slopes, axis=0)
    norms[norms == 0] = 1
    basis, sizes, turn = np.linalg.svd(slopes / norms, full_matrices=False)
    rank = int(np.count_nonzero(sizes > 1e-12 * sizes[0]))
    if count <= rank:
        return None
    basis, inverse = basis[:, :rank], turn[:rank].T / sizes[:rank] / norms[:, None]
    free = np.maximum(1 - np.square(basis).sum(axis=1), 1e-6)
    ends = float(fitted.min()), float(fitted.max())
    shape = _noise_shape(fitted, np.abs(residuals) / np.sqrt(free))
    relative = np.interp(fitted, ends, shape)
    # A residual holds its own row's noise, and some of every other row's by way of the fit.
    root = np.asarray(np.linalg.qr(basis * relative[:, None], mode="r"))
    expected = np.square(relative) * (2 * free - 1) + np.square(basis @ root.T).sum(axis=1)
    weights = relative**-2.0
    size = np.sqrt(weights @ np.square(residuals) / (weights @ expected))
    return Band(
        error_map=(size * inverse @ root.T).tolist(),
        fitted=ends,
        noise=(size * shape[0], size * shape[1]),
        freedom=count - rank,
    )


def _noise_shape(fitted: Floats, misses: Floats) -> Floats:
    """The noise at the lowest and the highest fitted value, up to a factor."""
    along = (fitted - fitted.min()) / np.ptp(fitted)
    correlation = np.corrcoef(along, np.sqrt(misses))[0, 1]
    t = abs(correlation) * np.sqrt((len(fitted) - 2) / (1 - correlation**2))
    shape = np.ones(2)
    if not 2 * special.stdtr(len(fitted) - 2, -t) < FANS_AT:
        return shape
    shares, misses = np.column_stack([1 - along, along]), misses / misses.mean()
    for _ in range(REWEIGHTINGS):
        noise = shares @ shape
        shape = np.maximum(np.linalg.lstsq(shares / noise[:, None], misses / noise)[0], QUIETEST)
    return shape

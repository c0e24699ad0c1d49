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
from reportgen.models.noise import noise_of


def inverse_of(fit: Fit, columns: Columns) -> SavedInverse | None:
    """None where the model cannot be read backwards."""
    if len(fit.inputs) != 1 or columns[fit.inputs[0]].kind != "number" or fit.response.link:
        return None
    if fit.response.quantile or fit.response.exposure:
        return None
    x, target = columns[fit.inputs[0]], columns[fit.response.column]
    rows = np.flatnonzero(~x.missing())
    known = {each.name: each.take(rows) for each in (x, target)}
    band = _band(fit, known, len(rows), fit.response.row_weights(columns, rows))
    return SavedInverse(target=target.reading, band=band)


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


def _band(fit: Fit, columns: Columns, count: int, weights: Floats | None) -> Band | None:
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
    noise = noise_of(basis, fitted, residuals)
    ends = float(fitted.min()), float(fitted.max())
    # The fit misses by each row's noise times that row's pull on it.
    pulls = basis
    if weights is not None:
        weighted = basis * weights[:, None]
        pulls = weighted @ np.linalg.pinv(basis.T @ weighted)
    root = np.asarray(np.linalg.qr(pulls * np.interp(fitted, ends, noise)[:, None], mode="r"))
    return Band(
        error_map=(inverse @ root.T).tolist(), fitted=ends, noise=noise, freedom=count - rank
    )

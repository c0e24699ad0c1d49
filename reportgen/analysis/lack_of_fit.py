"""The F test of a one-input model against the means of its replicates."""

import numpy as np
from scipy import special

from reportgen.analysis.sampling import spread_out
from reportgen.core.calibration import LackOfFit
from reportgen.core.table import Columns, Floats, Rows
from reportgen.models.linearised import Linearised
from reportgen.models.noise import MOST_ROWS, RATIOS, places_along, relative_noise

EXACT = 1e-12  # of the target's size: replicates that agree so well are copies
CLEARLY_UNEVEN = 0.01  # the p-value


def lack_of_fit(
    fit: Linearised, columns: Columns, rows: Rows, residuals: Floats, confidence: float
) -> LackOfFit | None:
    names = fit.fit.inputs
    if len(names) != 1 or columns[names[0]].kind != "number" or fit.deviance is not None:
        return None
    response = fit.fit.response
    if response.quantile or response.weights or response.exposure:  # the F test is for equal rows
        return None
    _, firsts, level, counts = np.unique(
        columns[names[0]].values[rows], return_index=True, return_inverse=True, return_counts=True
    )
    freedom, pure_freedom = len(counts) - fit.rank, len(rows) - len(counts)
    if freedom < 1 or pure_freedom < 1:
        return None
    y, means = response.scaled(columns, rows), np.bincount(level, residuals) / counts
    squares = np.bincount(level, np.square(residuals - means[level]))
    pure_std = np.sqrt(squares.sum() / pure_freedom)
    if not pure_std > EXACT * np.abs(y).max():
        return None
    along, misses = places_along((y - residuals)[firsts]), np.sqrt(counts) * means
    # Replicates that were rounded to one value are not free of noise.
    least = (counts - 1) * np.diff(np.unique(y)).min() ** 2 / 12
    ratio = 1.0 if fit.absorbed else _noise_ratio(along, np.maximum(squares, least), counts - 1)
    if ratio != 1:
        noise = relative_noise(ratio, along)
        slopes = fit.basis_and_residuals(rows[firsts])[0] * (np.sqrt(counts) / noise)[:, None]
        # What would be left of the means' misses, had the fit been weighted too.
        misses = misses / noise - slopes @ np.linalg.lstsq(slopes, misses / noise)[0]
        squares = np.maximum(squares, least) / noise**2
        pure_freedom -= 1  # for the ratio
    f = misses @ misses / freedom / (squares.sum() / pure_freedom)
    p_value = special.fdtrc(freedom, pure_freedom, f)
    return LackOfFit(
        column=names[0],
        levels=len(counts),
        f=f,
        df=freedom,
        pure_error_df=pure_freedom,
        p_value=p_value,
        pure_error_std=pure_std,
        significant=bool(p_value < 1 - confidence),
        noise_ratio=ratio,
    )


def _noise_ratio(along: Floats, squares: Floats, spare: Rows) -> float:
    """1 unless the scatter is clearly uneven. It goes by the replicates alone, since residuals
    would pass a wrong shape off as noise."""
    replicated = np.flatnonzero(spare)
    some = replicated[spread_out(len(replicated), MOST_ROWS)]
    along, squares, spare = along[some], squares[some], spare[some]

    def deviance(ratio: float) -> float:
        variances = np.square(relative_noise(ratio, along))
        return float(spare @ np.log(variances * (squares / variances).sum()))

    best = min(RATIOS, key=deviance)
    return float(best) if special.chdtrc(1, deviance(1) - deviance(best)) < CLEARLY_UNEVEN else 1.0

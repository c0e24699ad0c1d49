"""The F test of a one-input model against the means of its replicates."""

import numpy as np
from scipy import special

from reportgen.core.calibration import LackOfFit
from reportgen.core.table import Columns, Floats, Rows
from reportgen.models.linearised import Linearised

EXACT = 1e-12  # of the target's size: replicates that agree so well are copies


def lack_of_fit(
    fit: Linearised, columns: Columns, rows: Rows, residuals: Floats, confidence: float
) -> LackOfFit | None:
    names = fit.fit.inputs
    if len(names) != 1 or columns[names[0]].kind != "number" or fit.deviance is not None:
        return None
    response = fit.fit.response
    if response.quantile or response.weights or response.exposure:  # the F test is for equal rows
        return None
    _, level, counts = np.unique(
        columns[names[0]].values[rows], return_inverse=True, return_counts=True
    )
    freedom, pure_freedom = len(counts) - fit.rank, len(rows) - len(counts)
    if freedom < 1 or pure_freedom < 1:
        return None
    means = np.bincount(level, residuals) / counts
    pure_variance = np.square(residuals - means[level]).sum() / pure_freedom
    if not np.sqrt(pure_variance) > EXACT * np.abs(fit.fit.response.scaled(columns, rows)).max():
        return None
    f = counts @ np.square(means) / freedom / pure_variance
    p_value = special.fdtrc(freedom, pure_freedom, f)
    return LackOfFit(
        column=names[0],
        levels=len(counts),
        f=f,
        df=freedom,
        pure_error_df=pure_freedom,
        p_value=p_value,
        pure_error_std=np.sqrt(pure_variance),
        significant=bool(p_value < 1 - confidence),
    )

"""Whether a Tobit fit's errors are clearly not the normal, even ones that it rests on."""

import numpy as np
from scipy import special

from reportgen.core.table import Floats
from reportgen.models.tobit import SLIGHT, Projection, Tobit

SIGNIFICANCE = 0.002
# Lower than for least squares, whose estimates do not rest on the errors' shape.
LEAST_SKEW, LEAST_KURTOSIS = 0.25, 1.0
LEAST_UNEVENNESS = 0.2  # the standard deviation of the rows' variances, against their mean


def is_doubtful(fit: Tobit, counted: np.ndarray, project: Projection, terms: int) -> bool:
    """With a draw in place of each limit, the errors of a right model are standard normal."""
    errors = (fit.drawn() - fit.means) / fit.spread
    errors = (errors - errors[counted].mean()) / errors[counted].std()
    return _is_misshapen(errors[counted]) or _is_uneven(errors, counted, project, terms)


def _is_misshapen(errors: Floats) -> bool:
    skew, kurtosis = np.mean(errors**3), np.mean(errors**4) - 3
    limit = -special.ndtri(SIGNIFICANCE / 2) / np.sqrt(len(errors))
    is_skewed = abs(skew) > max(LEAST_SKEW, limit * np.sqrt(6))
    return bool(is_skewed or abs(kurtosis) > max(LEAST_KURTOSIS, limit * np.sqrt(24)))


def _is_uneven(errors: Floats, counted: np.ndarray, project: Projection, terms: int) -> bool:
    """By Koenker's test of the squared errors against the fit's own terms."""
    excess = np.square(errors) - 1
    explained = np.square(project(excess, np.where(counted, 1, SLIGHT))[counted]).sum()
    noise, freedom = excess[counted].var(), max(terms - 1, 1)
    is_large = explained - freedom * noise > LEAST_UNEVENNESS**2 * counted.sum()
    return bool(is_large and special.chdtrc(freedom, explained / noise) < SIGNIFICANCE)

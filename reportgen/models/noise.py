"""How a calibration's noise changes along its curve.

A dozen standards seldom settle that, and a test would mostly leave the noise even where it is not.
So each shape counts by how likely it makes the residuals.
"""

import numpy as np

from reportgen.core.table import Floats

RATIOS = np.geomspace(1e-3, 30, 46)  # of the noise at the lowest fitted value to the highest's
EVEN, FALLING = 0.45, 0.05  # the chance beforehand; the rest is for noise that grows
SETTLED = 0.6  # even noise that is this likely gets the textbook's band
MOST_ROWS = 5000


def noise_of(basis: Floats, fitted: Floats, residuals: Floats) -> tuple[float, float]:
    """Its standard deviation at the lowest and the highest fitted value.

    `basis` spans the fit's slopes by its parameters.
    """
    along = places_along(fitted)

    def variance_and_misfit(ratio: float, rows: slice) -> tuple[float, float]:
        """By restricted likelihood, which does not count the fit's own error as noise."""
        relative = relative_noise(ratio, along[rows])
        triangle = np.linalg.qr(
            np.column_stack([basis[rows], residuals[rows]]) / relative[:, None], mode="r"
        )
        sizes = np.maximum(np.abs(np.diag(triangle)), 1e-150)
        logs = np.log(relative).sum() + np.log(sizes[:-1]).sum()
        spare = len(relative) - basis.shape[1]
        return sizes[-1] ** 2 / spare, logs + spare * np.log(sizes[-1])

    ratios = np.append(1, RATIOS)
    some = slice(None, None, len(basis) // MOST_ROWS + 1)
    variances, misfits = np.array([variance_and_misfit(each, some) for each in ratios]).T
    chances = _beforehand() * np.exp(misfits.min() - misfits)
    chances /= chances.sum()
    if chances[0] >= SETTLED:
        even = float(np.sqrt(variance_and_misfit(1, slice(None))[0]))
        return even, even
    low, high = np.sqrt([chances @ (variances * ratios**2), chances @ variances])
    return float(low), float(high)


def places_along(fitted: Floats) -> Floats:
    """From 0 at the lowest fitted value to 1 at the highest."""
    return np.asarray((fitted - fitted.min()) / (np.ptp(fitted) or 1))


def relative_noise(ratio: float, along: Floats) -> Floats:
    return ratio + (1 - ratio) * along


def _beforehand() -> Floats:
    grows = RATIOS < 1
    others = np.where(grows, (1 - EVEN - FALLING) / grows.sum(), FALLING / (~grows).sum())
    return np.append(EVEN, others)

"""The shape of a set of residuals. statsmodels' own test costs a third of a second to import."""

from typing import NamedTuple

import numpy as np

from reportgen.core.table import Floats


class Normality(NamedTuple):
    statistic: float
    p_value: float
    skew: float
    kurtosis: float  # 3 for a normal distribution


def jarque_bera(residuals: Floats) -> Normality:
    centred = residuals - residuals.mean()
    standard = centred / centred.std()
    squares = np.square(standard)
    skew, kurtosis = squares @ standard / len(standard), squares @ squares / len(standard)
    statistic = len(standard) / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4)
    return Normality(statistic, np.exp(-statistic / 2), skew, kurtosis)  # χ² with 2 degrees

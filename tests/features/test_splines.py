import numpy as np
import pytest
from scipy.interpolate import BSpline

from reportgen.features.bases import _write_rising


@pytest.mark.parametrize("count", [2, 3, 7, 20])
def test_rising_splines_are_running_sums_of_scipys(count):
    random = np.random.default_rng(count)
    knots = np.sort(random.lognormal(size=count))
    values = np.append(knots, random.uniform(knots[0], knots[-1], 200))
    own = np.empty((len(values), count))
    _write_rising(knots, values, own)
    basis = BSpline.design_matrix(values, np.pad(knots, 2, mode="edge"), 2).toarray()
    assert own == pytest.approx(1 - basis.cumsum(axis=1)[:, :-1], abs=1e-12)

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet
from statsmodels.stats.stattools import jarque_bera as reference

from reportgen.analysis.moments import jarque_bera
from reportgen.models.active_set import solve_exactly


def awkward(seed):
    """Sometimes with more terms than rows, copies, a constant and dummies that add up to one."""
    random = np.random.default_rng(seed)
    rows, terms = random.integers(4, 60), random.integers(5, 40)
    x = random.normal(size=(rows, terms)) + random.choice([0, 1, 30]) * random.normal(
        size=(rows, 1)
    )
    if seed % 2:
        x[:, 1], x[:, 2] = x[:, 0], 0
    if seed % 3 == 0:
        x[:, -3:] = np.eye(3)[random.integers(3, size=rows)]
    y = x[:, ::3] @ random.normal(size=x[:, ::3].shape[1]) + random.normal(size=rows)
    x -= x.mean(axis=0)
    return x / np.maximum(x.std(axis=0), 1e-12), y - y.mean()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(40))
def test_it_meets_the_conditions_of_a_minimum_and_never_loses_to_scikit_learn(seed):
    x, y = awkward(seed)
    ratio, positive, weights = (1.0, 1.0, 0.5)[seed % 5 % 3], seed % 7 == 0, np.zeros(x.shape[1])
    for alpha in (1.0, 0.03, 1e-5):
        l1, with_target = alpha * ratio, y @ x / len(x)
        products = x.T @ x / len(x) + (alpha - l1) * np.eye(x.shape[1])
        weights, converged = solve_exactly(products, with_target, l1, weights, positive)
        pull, used = with_target - products @ weights, weights != 0
        assert converged
        assert pull[used] == pytest.approx(l1 * np.sign(weights[used]), abs=1e-8)
        assert (pull if positive else np.abs(pull)).max() <= l1 + 1e-7
        assert not positive or weights.min() >= 0

        theirs = ElasticNet(alpha, l1_ratio=ratio, positive=positive, tol=1e-12).fit(x, y).coef_
        own, other = (
            w @ products @ w / 2 - with_target @ w + l1 * np.abs(w).sum() for w in (weights, theirs)
        )
        assert own <= other + 1e-9 * abs(other)


def test_jarque_bera_is_that_of_statsmodels():
    residuals = np.random.default_rng(0).standard_t(8, 200) + 5
    assert jarque_bera(residuals) == pytest.approx(reference(residuals), rel=1e-10)

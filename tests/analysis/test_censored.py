import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from statsmodels.tools.numdiff import approx_fprime, approx_hess

from reportgen.analysis.as_statsmodels import results_by_name
from reportgen.core.errors import ConfigError
from tests.support import finding, result_of, study_of

LINEAR = ["linear"]


def written(y, above=np.inf, below=-np.inf):
    return [f">{above}" if v > above else f"<{below}" if v < below else str(v) for v in y]


def scores(rows=400, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=rows), "z": random.normal(size=rows)})
    return frame, 80 + 15 * frame.x - 4 * frame.z + random.normal(0, 8, rows)


def test_the_table_is_that_of_the_censored_likelihood():
    frame, y = scores()
    unit = np.arange(len(y)) // 5
    frame = frame.assign(y=written(y, 90, 60), unit=unit)
    result = result_of(frame, models=LINEAR, groups="unit", features=["x", "z"], focus="x")
    x = np.column_stack([np.ones(len(y)), frame.x, frame.z])

    def by_row(values):
        normal = stats.norm(x @ values[:3], np.exp(values[3]))
        return np.select([y > 90, y < 60], [normal.logsf(90), normal.logcdf(60)], normal.logpdf(y))

    best = optimize.minimize(lambda v: -by_row(v).sum(), [80, 15, -4, 2], tol=1e-9).x
    bread = np.linalg.inv(-approx_hess(best, lambda v: by_row(v).sum()))
    totals = pd.DataFrame(approx_fprime(best, by_row, centered=True)).groupby(unit).sum().to_numpy()
    clustered = bread @ totals.T @ totals @ bread * 80 / 79 * 399 / 397
    table = result.main_table
    for name, expected in {
        "estimate": best,
        "std_error": np.sqrt(np.diag(bread)),
        "robust_std_error": np.sqrt(np.diag(clustered)),
    }.items():
        assert [getattr(term, name) for term in table.terms] == pytest.approx(expected[:3], 1e-4)
    assert table.residual_std == pytest.approx(np.exp(best[3]), 1e-4)
    assert table.censoring.rows == ((y > 90) | (y < 60)).sum()
    assert result.focus.headline.adjusted.effect == pytest.approx(best[1], 1e-4)
    assert finding(result, "censored").variant == "allowed_for"


def test_the_bend_at_the_limit_is_not_told_as_an_effect():
    frame, y = scores()
    found, _ = study_of(frame.assign(y=written(y, 85)), models=["additive"])
    first = found.result.drivers[0]
    assert (first.column, first.shape, found.result.effects_model.curves) == ("x", "step", [])
    assert first.low < 15 * first.step < first.high
    with pytest.raises(ConfigError, match="Tobit"):
        results_by_name(found.analysis.tables, "linear", robust=True)


def test_a_level_without_a_measurement_leaves_the_other_effects_alone():
    frame, y = scores()
    site = np.array(["a", "a", "b", "c"])[np.arange(len(y)) % 4]
    frame = frame.assign(site=site, y=written(y + 200 * (site == "c"), 95))
    result, rest = (result_of(each, models=LINEAR) for each in (frame, frame[site != "c"]))
    slopes = [each.main_table.terms[1].estimate for each in (result, rest)]
    assert slopes[0] == pytest.approx(slopes[1], 1e-4)
    assert result.main_table.censoring.unbounded == 100
    assert finding(result, "censored").variant == "unbounded"


def test_an_amount_below_its_limit_does_not_fall_below_nil():
    random = np.random.default_rng(0)
    x = random.integers(0, 2, 600)
    y = np.exp(x + random.normal(-1, 1, 600))
    result = result_of(pd.DataFrame({"x": x, "y": written(y, below=0.5)}), models=LINEAR)
    unseen = y[x == 1].mean() - y[x == 0].mean()
    assert result.main_table.terms[1].estimate == pytest.approx(unseen, 0.05)


@pytest.mark.parametrize("unmeasured", [0, 1])
def test_a_level_beyond_the_limit_differs_clearly_from_the_rest(unmeasured):
    frame, y = scores()
    flag = np.arange(len(y)) // 3 % 2
    is_beyond = flag == unmeasured
    days = pd.date_range("2024-01-01", periods=len(y))
    frame = pd.DataFrame({"day": days, "flag": flag, "y": written(y + 500 * is_beyond, 150)})
    result = result_of(frame, models=LINEAR, focus="flag")
    (term,) = (each for each in result.main_table.terms if each.name == "flag")
    of_two_means = y[~is_beyond].std() * np.sqrt(1 / is_beyond.sum() + 1 / (~is_beyond).sum())
    assert term.std_error == pytest.approx(of_two_means, 0.05)
    answer = result.focus.headline.adjusted
    assert answer.excludes_nil


def test_small_absorbed_levels_do_not_shrink_the_spread():
    frame, y = scores(rows=600)
    frame = frame.assign(pair=[f"p{row // 2}" for row in range(len(y))], y=written(y, 100))
    table = result_of(frame, models=[{"type": "linear", "formula": "y ~ x + z | pair"}]).main_table
    assert table.censoring
    assert table.residual_std == pytest.approx(8, 0.1)

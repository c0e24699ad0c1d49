import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from tests.support import linear_table, result_of


def column(table, name):
    return np.array([getattr(term, name) for term in table.terms])


def ols(frame, **options):
    return sm.OLS(frame.y, sm.add_constant(frame.drop(columns="y").astype(float))).fit(**options)


@settings(max_examples=15)
@given(seed=st.integers(0, 999), rows=st.sampled_from([15, 300, 70_000]), intercept=st.booleans())
def test_every_number_of_the_table(seed, rows, intercept):
    frame = linear_table(seed, rows)
    frame["x1"] = 50 + 20 * frame.x1 + 9 * frame.x0
    x = sm.add_constant(frame.drop(columns="y")) if intercept else frame.drop(columns="y")
    fit = sm.OLS(frame.y, x).fit()
    models = [{"type": "linear", "params": {"fit_intercept": intercept}}]
    (table,) = result_of(frame, models=models).inference
    by_term = {
        "estimate": fit.params,
        "std_error": fit.bse,
        "t": fit.tvalues,
        "p_value": fit.pvalues,
        "ci_low": fit.conf_int()[0],
        "ci_high": fit.conf_int()[1],
        "robust_std_error": fit.HC3_se,
    }
    for name, expected in by_term.items():
        assert column(table, name) == pytest.approx(expected.to_numpy(), rel=1e-7), name
    overall = {
        "r2": fit.rsquared,
        "adj_r2": fit.rsquared_adj,
        "f": fit.fvalue,
        "f_p_value": fit.f_pvalue,
        "aic": fit.aic,
        "bic": fit.bic,
        "condition_number": fit.condition_number,
        "durbin_watson": durbin_watson(fit.resid),
        "jarque_bera": jarque_bera(fit.resid)[0],
    }
    assert table.model_dump(include=set(overall)) == pytest.approx(overall, rel=1e-7)
    cooks = fit.get_influence().cooks_distance[0]
    worst = table.influential[0]
    assert (worst.row, worst.cooks_distance) == (np.argmax(cooks) + 1, pytest.approx(max(cooks)))
    if intercept:
        vif = [variance_inflation_factor(x.to_numpy(), at) for at in (1, 2, 3)]
        assert column(table, "vif")[1:] == pytest.approx(vif)
        standardised = (fit.params * x.std() / frame.y.std())[1:]
        assert column(table, "standardised")[1:] == pytest.approx(standardised.to_numpy())


@pytest.mark.parametrize("rows", [300, 70_000])
def test_hac_errors_under_a_time_split(rows):
    frame = linear_table(rows=rows)
    frame["y"] += np.sin(np.arange(rows) / 9)
    timed = frame.assign(t=np.arange(rows) / 2).sample(frac=1, random_state=0)
    (table,) = result_of(
        timed, models=["linear"], exclude=["t"], split={"method": "time", "column": "t"}
    ).inference
    fit = ols(
        frame, cov_type="HAC", cov_kwds={"maxlags": table.robust_lags, "use_correction": True}
    )
    assert table.robust == "HAC"
    assert column(table, "robust_std_error") == pytest.approx(fit.bse.to_numpy())
    assert table.durbin_watson == pytest.approx(durbin_watson(fit.resid))


@pytest.mark.parametrize("rows", [300, 140_000])
def test_clustered_errors_under_a_group_split(rows):
    frame, groups = linear_table(rows=rows), np.random.default_rng(1).integers(12, size=rows)
    frame["y"] += groups % 3
    (table,) = result_of(
        frame.assign(g=groups), models=["linear"], split={"method": "group", "column": "g"}
    ).inference
    fit = ols(frame, cov_type="cluster", cov_kwds={"groups": groups})
    assert column(table, "robust_std_error") == pytest.approx(fit.bse.to_numpy())


def test_a_polynomial_table_is_in_raw_powers():
    frame = linear_table(weights=(1, 2)) + 3
    models = [{"type": "polynomial", "params": {"degree": 2}}]
    table, added = result_of(frame, models=models).inference
    raw = frame.assign(a=frame.x0**2, b=frame.x0 * frame.x1, c=frame.x1**2)
    fit = ols(raw)
    assert [term.name for term in table.terms] == ["Intercept", "x0", "x1", "x0^2", "x0*x1", "x1^2"]
    assert column(table, "estimate") == pytest.approx(fit.params.to_numpy())
    assert column(table, "robust_std_error") == pytest.approx(fit.HC3_se.to_numpy())
    assert column(table, "vif")[3] == pytest.approx(variance_inflation_factor(fit.model.exog, 3))
    assert (added.model, added.added) == ("linear", True)


@pytest.mark.parametrize("rows", [100, 200_000])
def test_constant_and_collinear_columns_are_named_and_set_aside(rows):
    frame = linear_table(rows=rows)
    padded = frame.assign(total=frame.x0 + 2 * frame.x1, flat=0.1)
    (table,) = result_of(
        padded, models=["linear"], features=["x0", "x1", "x2", "total", "flat"]
    ).inference
    assert (table.collinear_terms, table.constant_terms) == (["total"], ["flat"])
    assert column(table, "std_error") == pytest.approx(ols(frame).bse.to_numpy())


def test_a_few_gaps_leave_complete_rows():
    frame = linear_table()
    frame.loc[:9, "x0"] = np.nan
    (table,) = result_of(frame, models=["linear"]).inference
    assert (table.missing, table.rows) == ("complete_rows", 190)
    assert column(table, "estimate") == pytest.approx(ols(frame.dropna()).params.to_numpy())


def test_gaps_that_would_cost_a_whole_level_are_imputed():
    frame = linear_table().assign(garage=["none"] * 8 + ["brick", "wood"] * 96)
    frame.loc[:7, "x2"] = np.nan
    (table,) = result_of(frame, models=["linear"]).inference
    assert (table.missing, table.rows) == ("imputed", 200)


def test_a_level_with_one_row_leaves_robust_errors_finite():
    (table,) = result_of(
        linear_table().assign(g=["lone"] + ["a"] * 199), models=["linear"]
    ).inference
    assert column(table, "robust_std_error") == pytest.approx(column(table, "std_error"), rel=0.3)


def bundled_tables():
    yield pytest.param(
        datasets.load_diabetes(as_frame=True, scaled=False).frame, "target", id="diabetes"
    )
    linnerud = datasets.load_linnerud(as_frame=True).frame
    yield pytest.param(linnerud, "Weight", id="linnerud")
    for name in sorted(sm.datasets.__all__):
        if hasattr(module := getattr(sm.datasets, name), "load_pandas"):
            loaded = module.load_pandas()
            if (
                isinstance(target := getattr(loaded, "endog_name", None), str)
                and target in loaded.data
                and loaded.data.shape[1] > 1
            ):
                yield pytest.param(loaded.data, target, id=name)


@pytest.mark.parametrize(("frame", "target"), list(bundled_tables()))
def test_every_bundled_table_with_default_settings(frame, target):
    result = result_of(frame.drop(columns="individual", errors="ignore"), target=target)
    (table,) = (each for each in result.inference if each.model == "linear")
    x = {}
    for term in table.terms[1:]:
        built = next((each for each in result.terms if each.name == term.name), None)
        if built and built.kind == "time":  # the Nile's step
            x[term.name] = frame[built.column] >= float(built.part.removeprefix("from "))
            continue
        x[term.name] = (
            frame[built.column].astype(str).str.strip().str.removesuffix(".0") == built.part
            if built
            else frame[term.name]
        )
    fit = ols(pd.DataFrame(x).assign(y=frame[target]).dropna())
    assert column(table, "estimate") == pytest.approx(fit.params.to_numpy(), rel=1e-5)

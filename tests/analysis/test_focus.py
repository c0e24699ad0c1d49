"""The focus's answer, against statsmodels, SciPy and tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from reportgen.analysis.comparisons import tukey_p
from reportgen.checks.conclusions import conclude
from reportgen.core.errors import ConfigError
from tests.support import prepared_for, result_of, study_of


def table(seed=0, rows=300, effect=1.0):
    """`z` raises both the chance of treatment and the target."""
    random = np.random.default_rng(seed)
    z, x = random.normal(size=(2, rows))
    treated = random.random(rows) < 1 / (1 + np.exp(0.5 - z))
    frame = pd.DataFrame({"z": z, "x": x, "t": np.where(treated, "yes", "no")})
    frame["kind"] = random.choice(list("abc"), rows, p=[0.5, 0.3, 0.2])
    return frame.assign(y=20 + 2 * z + x + effect * treated + random.normal(size=rows))


def models(*formulas, kind="linear", **more):
    return [{"type": kind, "formula": each, **more} for each in formulas]


def contrasts(result, adjusted=True):
    return [each for each in result.focus.contrasts if each.adjusted == adjusted]


def driver(result):
    return next(each for each in result.drivers if each.column == result.focus.column)


@pytest.mark.parametrize("levels", [3, 8, 60])
@pytest.mark.parametrize("freedom", [2, 27, 5000])
def test_tukeys_p_is_scipys(levels, freedom):
    t = np.array([0.3, 2.0, 3.5, 5.0])
    expected = stats.studentized_range.sf(t * np.sqrt(2), levels, freedom)
    assert tukey_p(t, freedom, levels) == pytest.approx(expected, rel=1e-3, abs=1e-9)


def test_the_model_that_allows_for_most_answers_and_all_use_the_same_rows():
    frame = table()
    frame.loc[:9, "x"] = np.nan
    result = result_of(frame, focus="t", models=models("y ~ t + z", "y ~ t + kind + x", "y ~ z"))
    assert (result.focus.model, result.focus.basis) == ("linear 2", "most")
    assert result.best != "linear 2"
    assert [each.rows for each in result.inference] == [290] * 3
    for formula, adjusted in (("y ~ t", False), ("y ~ t + kind + x", True)):
        fit = smf.ols(formula, frame.dropna()).fit(cov_type="HC3", use_t=True)
        (found,) = contrasts(result, adjusted)
        expected = fit.params["t[T.yes]"], *fit.conf_int().loc["t[T.yes]"]
        assert (found.estimate, found.ci_low, found.ci_high) == pytest.approx(expected)
    other = smf.ols("y ~ t + z", frame.dropna()).fit().params["t[T.yes]"]
    assert [each.model for each in result.focus.models] == ["linear", "linear 2"]
    assert result.focus.models[0].claim.effect == pytest.approx(other)


def test_an_elasticity_is_the_coefficient_and_is_told_in_percent():
    frame = table().assign(price=lambda f: np.exp(f.x))
    result = result_of(frame, focus="price", models=models("log(y) ~ log(price) + z"))
    slope = smf.ols("np.log(y) ~ x + z", frame).fit().params["x"]
    assert (result.focus.scale, result.focus.per) == ("log", "log")
    assert contrasts(result)[0].estimate == pytest.approx(slope)
    assert driver(result).effect == pytest.approx(100 * (1.01**slope - 1))


def test_a_probability_moves_by_the_average_marginal_effect():
    frame = table(rows=2500).assign(y=lambda f: (f.y > 21).astype(int))
    result = result_of(frame, focus="t", models=models("y ~ t + z", kind="logistic"))
    fit = smf.logit("y ~ t + z", frame).fit(disp=0, cov_type="HC0")
    expected = fit.get_margeff(dummy=True)
    (found,) = contrasts(result)
    assert found.estimate == pytest.approx(expected.margeff[0], rel=1e-5)
    assert found.std_error == pytest.approx(expected.margeff_se[0], rel=0.01)
    rates = frame.groupby("t").y.mean()
    assert contrasts(result, False)[0].estimate == pytest.approx(rates["yes"] - rates["no"])


def test_a_level_without_events_is_still_compared():
    frame = table().assign(y=lambda f: ((f.y > 21) & (f.t == "yes")).astype(int))
    result = result_of(frame, focus="t", models=["logistic"])
    assert (result.focus.basis, result.focus.is_clear) == ("fallback", True)
    assert contrasts(result, False)[0].estimate == pytest.approx(frame.y[frame.t == "yes"].mean())


def test_adjusted_means_average_over_an_interaction_with_the_weights():
    frame = table().assign(w=lambda f: np.exp(f.x / 2))
    frame["y"] += 2 * frame.z * (frame.kind == "b")
    result = result_of(frame, focus="kind", weights="w", models=models("y ~ kind * z"))
    fit = smf.wls("y ~ kind * z", frame, weights=frame.w).fit()
    assert [each.level for each in result.focus.means] == list("abc")
    for mean in result.focus.means:
        predicted, own = fit.predict(frame.assign(kind=mean.level)), frame.kind == mean.level
        assert mean.adjusted == pytest.approx(np.average(predicted, weights=frame.w))
        assert mean.raw == pytest.approx(np.average(frame.y[own], weights=frame.w[own]))
    assert result.focus.averaged_over == ["z"]
    assert all(each.clear == (each.ci_low * each.ci_high > 0) for each in result.focus.contrasts)


def test_noise_is_an_answer_and_is_not_held():
    frame = table().assign(y=np.random.default_rng(1).normal(size=300))
    assert result_of(frame, models=["linear"]).gate.critical == ["no_skill"]
    result = result_of(frame, focus="t", models=["linear"])
    assert (result.focus.headline.finding, result.gate.holds) == ("uncertain", False)
    assert (driver(result).stated, result.verdict.effects) == (False, "no")


def test_a_leak_still_holds_the_report():
    frame = table().assign(again=lambda f: 2 * f.y)
    assert "leak" in result_of(frame, focus="t", models=["linear"]).gate.critical


def test_a_curved_confounder_is_allowed_for_by_default():
    frame = table(rows=600, effect=0)
    frame["t"] = np.where(frame.x**2 + np.random.default_rng(2).normal(size=600) > 1.5, "yes", "no")
    result = result_of(frame.assign(y=frame.y + frame.x**2), focus="t")
    straight, bent = (each.claim for each in result.focus.models)
    assert (result.focus.basis, result.focus.is_clear) == ("bent", False)
    assert straight.low > 1 > 0.4 > bent.high


def test_columns_that_restate_the_focus_are_left_out_and_named():
    frame = table()
    frame.insert(0, "title", frame.t + frame.kind)
    result = result_of(frame.drop(columns="kind"), focus="t", models=["linear"], groups="none")
    expected = smf.ols("y ~ t + z + x", frame).fit().params["t[T.yes]"]
    assert result.focus.inseparable == ["title"]
    assert contrasts(result)[0].estimate == pytest.approx(expected)


def test_a_focus_that_never_varies_within_a_group_is_compared_between_groups():
    random, store = np.random.default_rng(0), np.repeat(np.arange(40), 8)
    frame = pd.DataFrame({"store": [f"s{each}" for each in store], "t": (store < 15) * 1})
    frame["y"] = 3 * frame.t + random.normal(size=40)[store] + random.normal(size=320)
    result = result_of(frame, focus="t", groups="store", models=["linear"])
    fit = smf.ols("y ~ t", frame).fit(cov_type="cluster", cov_kwds={"groups": store})
    (found,) = contrasts(result)
    assert (found.estimate, found.std_error) == pytest.approx((fit.params.t, fit.bse.t))
    assert result.focus.allowed_for == []
    by_store = result_of(frame, focus="store", groups="store", models=["linear"]).focus
    assert (len(by_store.means), by_store.inseparable) == (40, ["t"])


def test_among_more_columns_than_rows_its_confounder_is_kept():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(60, 80))).add_prefix("x")
    frame["t"] = frame.x0 + 0.3 * random.normal(size=60)
    frame["y"] = 3 * frame.x1 + 0.5 * frame.x0 + random.normal(size=60)
    focus = result_of(frame, focus="t", models=["lasso"]).focus
    assert (focus.basis, focus.is_clear) == ("selected", False)
    assert {"x0", "x1"} <= set(focus.allowed_for)


def test_two_random_walks_are_not_linked():
    walks = np.random.default_rng(3).normal(0.3, size=(2, 200)).cumsum(axis=1)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=200), "x": walks[0], "y": walks[1]})
    result = result_of(frame, focus="x", models=models("y ~ x"))
    assert contrasts(result)[0].p_value < 0.05
    assert (result.focus.headline.finding, driver(result).doubt) == ("drift", "drift")


def test_the_added_variable_plot_has_the_residuals_of_both():
    frame = table()
    found, _ = study_of(frame, focus="x", models=models("y ~ x + z + t"))
    plot = found.analysis.charts.added_variable
    assert plot.x == pytest.approx(smf.ols("x ~ z + t", frame).fit().resid.tolist())
    assert plot.y == pytest.approx(smf.ols("y ~ z + t", frame).fit().resid.tolist())


def test_a_changed_answer_is_news():
    config = {"focus": "t", "models": ["linear"]}
    _, earlier = study_of(table(effect=0), **config)
    assert "focus" in conclude(study_of(table(), earlier, **config)[0].result).news
    assert "focus" not in conclude(study_of(table(effect=0), earlier, **config)[0].result).news


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        ({"focus": "y"}, "is the target"),
        ({"focus": "knid"}, "Did you mean 'kind'"),
        ({"focus": "kind", "columns": {"kind": {"private": True}}}, "is private"),
        ({"focus": "day"}, "is a date"),
        ({"focus": "t", "exclude": ["t"]}, "also in exclude"),
        ({"focus": "t", "features": ["x"]}, "not among the features"),
        ({"focus": "t", "models": models("y ~ x")}, "is in no model"),
        ({"focus": "t", "models": models("y ~ x | t")}, "is a fixed effect"),
        ({"focus": "t", "models": models("y ~ t | title")}, "told apart from 'title'"),
        ({"focus": "t", "models": models("y ~ t + title")}, "told apart from 'title'"),
        ({"focus": "t", "where": "t == 'no'"}, "same in every row"),
        ({"focus": "x", "where": "x > 2", "models": models("y ~ C(x)")}, "one row for each"),
        ({"focus": "x", "models": models("y ~ C(x)")}, "300 levels"),
    ],
)
def test_what_cannot_be_answered_is_refused_before_fitting(config, problem):
    frame = table().assign(day=pd.date_range("2020", periods=300), title=lambda f: f.t + f.kind)
    with pytest.raises(ConfigError, match=f"(?s)focus.*{problem}"):
        prepared_for(frame, **config)

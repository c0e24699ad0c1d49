"""Every family's table against statsmodels, with weights, an exposure and fixed effects."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize

from reportgen.analysis.covariance import Covariance
from reportgen.core.errors import ConfigError
from tests.models.tables import column, fitted, in_our_names, made_up, table_of
from tests.support import finding, predict_to_frame, prepared_for, result_of, study_of

TARGETS = {"logistic": "event", "poisson": "claims", "negative_binomial": "claims"}


def reference(kind, formula, frame, weights, exposure, dispersion=None):
    if kind == "linear":
        return smf.wls(formula, frame, weights=frame.w if weights else 1)
    families = sm.families
    family = {
        "logistic": families.Binomial,
        "poisson": families.Poisson,
        "negative_binomial": lambda: families.NegativeBinomial(alpha=dispersion),
        "gamma": lambda: families.Gamma(families.links.Log()),
    }[kind]()
    given = {"var_weights": frame.w if weights else None, "exposure": frame.e if exposure else None}
    return smf.glm(formula, frame, family=family, **given)


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("kind", ["linear", "logistic", "poisson", "negative_binomial", "gamma"])
def test_tables_equal_statsmodels(kind, weights, fixed):
    frame, target = made_up(seed=len(kind) + fixed), TARGETS.get(kind, "amount")
    exposure = "e" if target == "claims" else None
    formula = f"{target} ~ np.log(x) * g + z"
    config = {"weights": weights, "exposure": exposure}
    table = table_of(fitted(frame, target, kind, formula + fixed * " | firm + year", **config))
    dummies = formula + fixed * " + C(firm) + C(year)"
    model = reference(kind, dummies, frame, weights, exposure, table.dispersion)
    expected = model.fit() if kind == "linear" else model.fit(tol=1e-13)
    for field, values in [
        ("estimate", expected.params),
        ("std_error", expected.bse),
        ("p_value", expected.pvalues),
        ("ci_low", expected.conf_int()[0]),
    ]:
        values = in_our_names(values.drop(["Intercept"] * fixed))
        assert column(table, field) == pytest.approx(values, rel=1e-4, abs=1e-6)
    assert table.aic == pytest.approx(expected.aic + 2 * (kind == "negative_binomial"))
    if kind == "linear":
        ours = table.r2, table.f, table.residual_std
        assert ours == pytest.approx((expected.rsquared, expected.fvalue, expected.scale**0.5))
    else:
        assert table.r2 == pytest.approx(1 - expected.deviance / expected.null_deviance)


def linearised(frame, target, kind, formula, params=None, **config):
    model = {"type": kind, "formula": formula, "params": params or {}}
    plan = prepared_for(frame, target=target, models=[model], **config).plan
    (family,), sample = plan.contenders, plan.partition.everything
    return family.linearise(sample, family.candidates(sample)[0]), sample


@pytest.mark.parametrize("kind", ["linear", "logistic", "poisson"])
def test_the_sandwich_and_the_gradient_are_those_of_the_weighted_fit(kind):
    frame, target = made_up(), TARGETS.get(kind, "amount")
    exposure, formula = "e" if kind == "poisson" else None, f"{target} ~ g + x"
    fit, sample = linearised(frame, target, kind, formula, weights="w", exposure=exposure)
    expected = reference(kind, formula, frame, "w", exposure).fit(cov_type="HC0")
    basis, residuals = fit.basis_and_residuals(sample.ascending())
    influence = (basis * residuals[:, None]) @ fit.error_map.T
    assert np.linalg.norm(influence, axis=0) == pytest.approx(expected.bse.to_numpy(), rel=1e-5)
    assert basis.T @ basis == pytest.approx(np.eye(4), abs=1e-5)
    shares = np.full(len(frame), 1 / len(frame))
    mean_row = expected.model.exog.mean(axis=0)
    assert fit.gradient(sample.columns, shares[None])[0] == pytest.approx(mean_row @ fit.error_map)


def test_the_dispersion_is_the_likeliest():
    frame = made_up()
    result = fitted(frame, "claims", "negative_binomial", "claims ~ x + z", exposure="e")
    expected = smf.negativebinomial("claims ~ x + z", frame, exposure=frame.e).fit(
        method="newton", disp=0
    )
    assert table_of(result).dispersion == pytest.approx(expected.params["alpha"], rel=1e-5)
    assert result.model("negative_binomial").dispersion > 0.1


def test_huge_counts_converge():
    frame = made_up().assign(claims=lambda f: f.claims * 10**7)
    assert fitted(frame, "claims", "negative_binomial", "~ x + g").contenders[0].converged


def test_counts_that_vary_little_have_no_dispersion():
    frame = made_up().assign(claims=lambda f: np.round(np.exp(0.5 * f.x)))
    assert table_of(fitted(frame, "claims", "negative_binomial", "~ x")).dispersion == 0


def test_overdispersion_is_told_and_widens_the_robust_errors():
    frame = made_up()
    table = table_of(fitted(frame, "claims", "poisson", "claims ~ x + z", exposure="e"))
    quasi = reference("poisson", "claims ~ x + z", frame, None, "e").fit(scale="X2")
    assert table.is_overdispersed
    assert table.overdispersion == pytest.approx(quasi.scale)
    assert all(term.robust_std_error > 1.4 * term.std_error for term in table.terms)


@pytest.mark.parametrize("side", ["~ x + g", "~ x | g"])
@pytest.mark.parametrize("level", ["a", "c"])  # the reference, and another
@pytest.mark.parametrize("kind", ["logistic", "poisson"])
def test_a_one_sided_level_is_named_and_the_rest_keep_their_table(kind, level, side):
    frame, target = made_up(), TARGETS[kind]
    frame.loc[frame.g == level, target] = 0
    result, rest = fitted(frame, target, kind, side), frame[frame.g != level]
    table, expected = table_of(result), reference(kind, f"{target} ~ x + g", rest, None, None).fit()
    (found,) = table.separation
    assert (found.term, found.rows, table.rows) == (f"g[{level}]", 400 - len(rest), len(rest))
    assert result.model(kind).separation == [found]
    assert column(table, "estimate")["x"] == pytest.approx(expected.params["x"])
    assert column(table, "std_error")["x"] == pytest.approx(expected.bse["x"], rel=1e-5)


def test_a_one_sided_cell_without_a_term_of_its_own_is_left_out():
    frame = made_up().assign(h=lambda f: np.where(f.z > -0.3, "p", "q"))
    is_cell = (frame.g == "a") & (frame.h == "p")
    frame.loc[is_cell, "event"] = 0
    table = table_of(fitted(frame, "event", "logistic", "~ x + g * h"))
    expected = smf.logit("event ~ x + C(g + h)", frame[~is_cell]).fit(disp=0)
    assert sum(each.rows for each in table.separation) == is_cell.sum()
    assert column(table, "estimate")["x"] == pytest.approx(expected.params["x"])


def test_a_column_that_splits_every_row_is_named():
    frame = made_up().assign(event=lambda f: 1 * (f.x > 3))
    result = fitted(frame, "event", "logistic", "~ z + x")
    assert finding(result, "not_converged").columns == ["x"]
    assert all(table.added for table in result.inference)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_quantile_tables_equal_statsmodels(share):
    frame = made_up(seed=3, rows=401)
    table = table_of(fitted(frame, "amount", "quantile", "amount ~ x + z", {"quantile": share}))
    expected = smf.quantreg("amount ~ x + z", frame).fit(share, p_tol=1e-10, max_iter=10_000)
    assert column(table, "estimate") == pytest.approx(dict(expected.params), rel=1e-5)
    # The rows on the line lie on either side of statsmodels', which only comes close to it.
    assert column(table, "std_error") == pytest.approx(dict(expected.bse), rel=0.08)
    assert table.r2 == pytest.approx(expected.prsquared, rel=1e-4)


def test_a_large_weighted_quantile_fit_is_the_exact_one():
    frame = made_up(rows=7000)
    fit, _ = linearised(frame, "amount", "quantile", "~ x + g", {"quantile": 0.8}, weights="w")
    x = np.column_stack([np.ones(7000), frame.x, frame.g == "b", frame.g == "c"])
    dual = optimize.linprog(
        -frame.amount, A_eq=x.T, b_eq=np.zeros(4), bounds=np.outer(frame.w, [-0.2, 0.8])
    )
    assert fit.estimates == pytest.approx(-dual.eqlin.marginals)


def test_robust_quantile_errors_hold_where_the_spread_grows():
    slopes, errors = [], []
    for seed in range(40):
        random = np.random.default_rng(seed)
        x = random.exponential(size=500)
        frame = pd.DataFrame({"x": x, "y": x + (0.2 + x) * random.normal(size=500)})
        fit, sample = linearised(frame, "y", "quantile", "~ x")
        meat = Covariance("HC3").sandwich(fit, sample).meat
        slopes.append(fit.estimates[1])
        errors.append(np.sqrt(fit.error_map[1] @ meat @ fit.error_map[1]))
    assert np.mean(errors) == pytest.approx(np.std(slopes), rel=0.25)


def quantile(share, **more):
    return {"type": "quantile", "params": {"quantile": share}, **more}


def test_quantile_models_stand_apart_from_the_race():
    frame = made_up()[["x", "z", "amount"]]
    result = result_of(frame, target="amount", models=[quantile(0.5), "linear", quantile(0.9)])
    assert [model.name for model in result.leaderboard] == ["linear", "baseline"]
    assert [(m.cv.metric, m.share) for m in result.apart] == [("pinball", 0.5), ("pinball", 0.9)]
    upper = result.apart[1].quantile
    assert upper.loss < 0.7 * upper.baseline_loss
    assert upper.share_below == pytest.approx(0.9, abs=0.08)


def test_a_report_of_quantiles_alone_is_judged_by_their_loss():
    frame = made_up(rows=1000)
    model = quantile(0.9, formula="log(amount) ~ x + z + g")
    found, _ = study_of(frame, target="amount", models=[model])
    result = found.result
    assert (result.best, result.choice.metric, result.findings) == ("quantile", "pinball", [])
    assert result.baseline.cv.mean == pytest.approx(result.winner.quantile.cv_baseline_loss)
    predicted = predict_to_frame(found.predictor, frame).prediction
    assert (frame.amount <= predicted).mean() == pytest.approx(0.9, abs=0.006)


@pytest.mark.parametrize(
    ("target", "config", "message"),
    [
        ("z", {"models": ["poisson"]}, "needs a target that is 0 or more, but row"),
        ("claims", {"models": ["gamma"]}, "above 0, but row .* holds 0. Use poisson"),
        ("event", {"models": ["poisson"]}, "target of two values. Use logistic"),
        ("claims", {"models": ["logistic"], "exposure": "e"}, "needs a target of two values"),
        ("amount", {"models": [{"type": "gamma", "formula": "log(amount) ~ x"}]}, "log of the"),
        ("amount", {"models": [quantile(1)]}, "between 0 and 1"),
        ("amount", {"models": [quantile(0.5, formula="~ x | g")]}, "cannot absorb"),
        ("amount", {"models": [quantile(0.5)], "cv": {"metric": "rmse"}}, "its own loss"),
        ("amount", {"models": ["linear"], "cv": {"metric": "pinball"}}, "quantile models alone"),
        ("claims", {"models": [quantile(0.5)], "exposure": "e"}, "in step with an exposure"),
    ],
)
def test_what_cannot_work_is_refused_before_fitting(target, config, message):
    with pytest.raises(ConfigError, match=message):
        prepared_for(made_up(), target=target, **config)

"""ANOVA, scenario averages and results objects, against fits that statsmodels makes alone."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from reportgen.analysis.as_statsmodels import statsmodels_results, summaries
from tests.analysis.test_focus import models, table
from tests.support import result_of, study_of


@pytest.mark.parametrize("right", ["kind * t + x", "kind * t * x", "kind * z + t"])
@pytest.mark.parametrize("seed", [0, 1])
def test_anova_is_type_two(right, seed):
    frame = table(seed, rows=120)
    (found,) = result_of(frame, models=models(f"y ~ {right}")).inference
    fit = smf.ols(f"y ~ {right}", frame).fit()
    expected = sm.stats.anova_lm(fit, typ=2).drop("Residual")
    rows = {row.term.replace("*", ":"): (row.df, row.f, row.p_value) for row in found.anova}
    assert rows.keys() == set(expected.index)
    for name, row in expected.iterrows():
        assert rows[name] == pytest.approx((row.df, row.F, row["PR(>F)"]))


def test_anova_has_a_robust_test_and_none_for_terms_that_stand_in_for_others():
    frame = table().assign(twice=lambda f: 2 * f.x)
    (found,) = result_of(frame, models=models("y ~ kind + x + twice + z")).inference
    expected = sm.stats.anova_lm(smf.ols("y ~ kind + x + z", frame).fit(), typ=2, robust="hc3")
    assert [row.term for row in found.anova] == ["kind", "z"]
    assert found.anova[0].robust_p_value == pytest.approx(expected["PR(>F)"]["kind"])


def test_scenarios_have_intervals_for_their_mean_and_their_difference():
    frame = table()
    scenarios = {"low": {"x": "0", "t": "no"}, "high": {"x": "2", "t": "yes"}}
    low, high = result_of(frame, models=models("y ~ x + t"), scenarios=scenarios).scenarios
    fit = smf.ols("y ~ t + x", frame).fit(cov_type="HC3", use_t=True)
    for found, row in ((high.mean, [1, 1, 2]), (high.mean.difference, [0, 1, 2])):
        test = fit.t_test(row)
        expected = (*test.effect, *test.conf_int()[0])
        assert (found.estimate, found.ci_low, found.ci_high) == pytest.approx(expected)
    assert (low.mean.difference, low.mean.estimate) == (None, pytest.approx(low.prediction))


def counts():
    frame, random = table(rows=400), np.random.default_rng(5)
    frame["w"], frame["years"] = random.uniform(0.5, 3, (2, 400))
    frame["firm"] = [f"f{each}" for each in random.integers(0, 20, 400)]
    mean = frame.years * np.exp(1 + 0.3 * frame.x) * random.gamma(3, 1 / 3, 400)
    return frame.assign(y=1 + random.poisson(mean), event=(frame.y > 21).astype(int))


CASES = [
    ("linear", "log(y) ~ x * kind", {}),
    ("linear", "y ~ x + z | firm + kind", {"weights": "w", "groups": "firm"}),
    ("linear", "y ~ 0 + x + kind", {"exposure": "years"}),
    ("logistic", "event ~ x + t", {"target": "event", "weights": "w"}),
    ("logistic", "event ~ x + t | kind", {"target": "event"}),
    ("poisson", "y ~ x + t | firm", {"exposure": "years", "weights": "w"}),
    ("negative_binomial", "y ~ x + t | kind", {"exposure": "years"}),
    ("gamma", "y ~ x + t", {"exposure": "years", "groups": "firm"}),
    ("quantile", "y ~ x + z", {"weights": "w"}),
    ("polynomial", None, {"features": ["x", "z"]}),
]


@pytest.mark.parametrize(("kind", "formula", "config"), CASES)
def test_statsmodels_repeats_the_table(kind, formula, config):
    model = (
        {"type": kind, "formula": formula} if formula else {"type": kind, "params": {"degree": 2}}
    )
    found, _ = study_of(counts(), models=[model], **{"groups": "none"} | config)
    uncertainty, terms = found.analysis.tables[0], found.result.inference[0].terms
    robust, classical = statsmodels_results(uncertainty), statsmodels_results(uncertainty, False)
    assert list(robust.params.index) == [each.name for each in terms]
    for values, field in (
        (robust.params, "estimate"),
        (robust.bse, "robust_std_error"),
        (robust.pvalues, "robust_p_value"),
        (robust.conf_int()[0], "robust_ci_low"),
        (classical.bse, "std_error"),
    ):
        assert list(values) == pytest.approx([getattr(each, field) for each in terms], rel=1e-4)
    assert "Regression Results" in summaries([uncertainty], [])


def test_the_summary_has_no_private_level():
    found, _ = study_of(table(), models=["linear"], columns={"kind": {"private": True}})
    text = summaries(found.analysis.tables, ["kind"])
    assert "t[yes]" in text
    assert "kind[" not in text
    assert "(private)" not in text

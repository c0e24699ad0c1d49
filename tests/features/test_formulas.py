"""R's notation: the terms that it gives, the fits that follow, and its mistakes."""

import contextlib
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.core.errors import ConfigError
from reportgen.core.model_format import SavedModel
from reportgen.features.model_formula import formula_of
from reportgen.features.notation import parse, written
from reportgen.models.predictor import Predictor
from tests.models.tables import column, fitted, made_up, table_of
from tests.support import predict_to_frame, prepared_for, result_of, study_of

FRAME = made_up(rows=200).rename(columns={"amount": "y"})


def linear(formula, **more):
    return [{"type": "linear", "formula": formula, **more}]


def term_names(formula, frame=FRAME, **more):
    plan = prepared_for(frame, models=linear(formula, **more)).plan
    design = plan.partition.everything.design(plan.contenders[0].setup.recipe)
    return [term.name for term in design.terms]


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("y ~ x + x^2 + I(x**2) + I(x^3)", "x, x^2, x^3"),
        ("log(x) * g", "log(x), g[b], g[c], g[b]*log(x), g[c]*log(x)"),
        ("~ (x + z + w)^2 - z:x", "x, z, w, x*w, z*w"),
        ("y ~ g / x", "g[b], g[c], g[a]*x, g[b]*x, g[c]*x"),
        ("y ~ g + x - 1", "g[a], g[b], g[c], x"),
        ("y ~ 0 + x", "x"),
        ("y ~ C(year, ref=2003)", "year[2001], year[2002], year[2004]"),
        ("y ~ poly(x, 2):z", "x*z, x^2*z"),
        ("y ~ I(x - 2 * (z + 1)):w", "(x - 2*(z + 1))*w"),
        ("y ~ I(g == 'b') + (X > 2)", 'g == "b", x > 2'),
        ("y ~ x:g | g", "g[a]*x, g[b]*x, g[c]*x"),
    ],
)
def test_terms(formula, names):
    assert ", ".join(term_names(formula)) == names


def test_a_dot_is_the_features_without_the_fixed_effects():
    assert term_names("y ~ . - z | g", features=["x", "z", "g", "w"]) == ["x", "w"]
    assert term_names("y ~ .^2", FRAME[["x", "z", "y"]]) == ["x", "z", "x*z"]


def test_a_dot_of_too_many_or_no_columns_is_refused():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 120))).add_prefix("c")
    with pytest.raises(ConfigError, match="too many terms"):
        term_names("y ~ .^2", wide.rename(columns={"c0": "y"}))
    with pytest.raises(ConfigError, match="no term left"):
        term_names("y ~ . - x", FRAME[["x", "y"]])


def test_a_number_and_its_own_square_are_not_called_collinear():
    result = fitted(FRAME, "y", "linear", "~ x + x^2 + z")
    assert column(table_of(result), "vif")["x"] > 10
    assert "collinear" not in [each.code for each in result.findings]


def test_any_name_works_in_backticks():
    names = ["unit price ($)", "a`b", "Sepal.Length", "가격", "log"]
    frame = FRAME.rename(columns=dict(zip(["x", "z", "w", "e", "firm"], names, strict=True)))
    found = term_names("y ~ log(`unit price ($)`) + `a``b`^2 + Sepal.Length:가격 + log", frame)
    assert found == ["log(unit price ($))", "a`b^2", "log", "Sepal.Length*가격"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("y ~ g * C(year) * x", None),
        ("y ~ g:C(year) + z", None),
        ("y ~ x:g + z - 1", None),
        ("y ~ bs(x, df=6) * g", None),
        ("y ~ bs(x, knots=c(2, 3), degree=1)", "y ~ bs(x, knots=(2, 3), degree=1)"),
        ("y ~ ns(x, knots=c(2, 3))", "y ~ cr(x, knots=(2, 3)) - 1"),
        ("y ~ poly(x, 3) + scale(z)", "y ~ x + I(x**2) + I(x**3) + z"),
        ("log10(y) ~ pmax(x - 3, 0) + 2^z", "np.log10(y) ~ np.maximum(x - 3, 0) + I(2**z)"),
        ("log(y + 1) ~ x | firm^year + g", "np.log1p(y) ~ x + C(firm):C(year) + g"),
        ("sqrt(y) ~ 1 + x:g + I(-x^2) | firm", "np.sqrt(y) ~ x:g + I(x**2) + C(firm)"),
    ],
)
@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_fits_equal_statsmodels(ours, theirs):
    table = table_of(fitted(FRAME, "y", "linear", ours))
    expected = smf.ols(theirs or ours, FRAME).fit()
    assert table.residual_std == pytest.approx(expected.scale**0.5)
    assert table.aic == pytest.approx(expected.aic)


def test_a_penalty_leaves_fixed_effects_free():
    result = fitted(FRAME, "y", "ridge", "~ x + z | firm", {"alpha": 50}, split={"test_size": 0})
    x, spread = FRAME[["x", "z"]], FRAME[["x", "z"]].std(ddof=0)
    within = (x - x.groupby(FRAME.firm).transform("mean")) / spread
    expected = np.linalg.solve(within.T @ within + 50 * np.eye(2), within.T @ FRAME.y) / spread
    assert result.model("ridge").coefficients == pytest.approx(dict(expected))
    (added,) = result.inference
    assert (added.added, added.absorbed, len(added.terms)) == (True, {"firm": 12}, 2)


def test_dates_give_a_trend_their_parts_and_fixed_effects():
    frame = FRAME.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(FRAME.firm * 70, "D"))
    config = {"split": {"method": "random"}}
    table = table_of(fitted(frame, "y", "linear", "~ day + C(quarter(day))", **config))
    frame["years"] = FRAME.firm * 70 / 365.2425
    expected = smf.ols("y ~ years + C(day.dt.quarter)", frame).fit()
    assert column(table, "estimate")["day[trend]"] == pytest.approx(expected.params["years"])
    assert table_of(fitted(frame, "y", "linear", "~ x | day", **config)).absorbed == {"day": 12}


def test_gaps_are_left_out_of_the_table_or_marked():
    few = FRAME.assign(x=FRAME.x.mask(FRAME.index % 40 == 0))
    many = FRAME.assign(x=FRAME.x.where(FRAME.index < 10))  # too few to go by
    table = table_of(fitted(few, "y", "linear", "~ log(x) + z"))
    expected = smf.ols("y ~ np.log(x) + z", few).fit()
    assert list(column(table, "estimate").values()) == pytest.approx(expected.params.to_list())
    assert "x[missing]" in column(table_of(fitted(many, "y", "linear", "~ log(x)")), "estimate")


def test_a_stored_model_predicts_as_statsmodels_and_warns_of_new_levels():
    formula = "y ~ np.log(x) * g + bs(z, df=4) + C(year)"
    found, _ = study_of(FRAME, models=linear(f"{formula} | firm"))
    saved = SavedModel.model_validate_json(found.predictor.save().model_dump_json())
    stored = Predictor.load(saved, None)
    expected = smf.ols(f"{formula} + C(firm)", FRAME).fit().fittedvalues.clip(lower=0)
    assert predict_to_frame(stored, FRAME).prediction.to_list() == pytest.approx(list(expected))
    new = FRAME[["x", "z", "g", "year", "firm"]].iloc[[0] * 5].reset_index(drop=True)
    new.loc[0, "firm"], new.loc[1, "year"], new.loc[2, "g"] = 99, 1990, "new"
    new.loc[3, "x"], new.loc[4, "x"] = np.nan, 0
    predicted = predict_to_frame(stored, new)
    assert predicted.prediction.notna().to_list() == [True] * 4 + [False]
    assert predicted.caution[:3].to_list() == [f"unseen level: {n}" for n in ("firm", "year", "g")]


def test_columns_outside_every_formula_play_no_part():
    result = result_of(FRAME.assign(copy=FRAME.y), models=linear("y ~ x + z"))
    assert result.data.column("copy").role == "not_in_formula"
    assert not result.gate.critical


def test_private_levels_stay_out_of_the_result():
    frame = FRAME.assign(who="person-" + FRAME.firm.astype(str), y=FRAME.event * (FRAME.firm > 0))
    private = {"columns": {"who": {"private": True}}}
    for formula in ("~ z + who * x", "~ x | who^g"):
        result = fitted(frame, "y", "logistic", formula, **private)
        assert result.model("logistic").separation
        assert not re.search(r"who(\^g)?\[", result.model_dump_json())
    with pytest.raises(ConfigError, match="cannot quote its values"):
        prepared_for(frame, models=linear("~ I(who == 'person-1')"), **private)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + firms", "character 9, the table has no column 'firms'. Did you mean 'firm'"),
        ("y ~ lgo(x)", "character 5, unknown function 'lgo'. Did you mean 'log'"),
        ("y ~ x +", "character 8, it ends"),
        ("y ~ log(x", r"where '\)' should"),
        ("y ~ x z", "character 7, 'z' stands .* `backticks`"),
        ("y = x", "Write ~"),
        ("z ~ x", "left side is 'z', but the target is 'y'"),
        ("I(y / x) ~ z", "left side must be the target"),
        ("y ~ x + log(y)", "cannot predict itself"),
        ("y ~ log(g)", "'g' is a category"),
        ("y ~ log(firm)", r"log\(firm\) has no value in \d+ rows, the first being row \d+"),
        ("log(y) ~ C(g, ref='bb')", "not a level of 'g'. Did you mean 'b'"),
        ("y ~ x + offset(log(e))", "`exposure`"),
        ("y ~ x + (1 | firm)", "random effects"),
        ("y ~ x | g * firm", r"after \| come"),
        ("y ~ 2 * x", r"I\(2 \* x\)"),
        ("y ~ 1", "has no term"),
        ("y ~ bs(x, df=1e9)", "whole number from 3 to 50"),
        ("y ~ month(x)", "takes a date"),
        ("y ~ C(x):C(z)", "its levels make .* terms"),
        ("y ~ __import__('os').getcwd()", "character 21"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, "150 terms in a row or brackets"),
        ("y ~ " + "*".join(f"a{n}" for n in range(40)), "too many terms"),
        ("y ~ " + "x + " * 5000 + "x", "20,000 characters"),
    ],
    ids=lambda text: text[:25],
)
def test_mistakes(formula, message):
    with pytest.raises(ConfigError, match=message):
        prepared_for(FRAME, models=linear(formula))


PIECES = [*"xz()+-*/:^|~.,=<012", "log(", "I(", "C(", "bs(", "df=", "`", "'a'", " ", "=="]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_is_refused_or_written_back_as_it_was_meant(pieces):
    variables = []
    with contextlib.suppress(ValueError):
        variables = formula_of("".join(pieces)).variables
    for each in variables:
        assert parse(written(each.value, quoting=True)) == each.value

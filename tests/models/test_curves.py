import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import curve_fit

from reportgen.models.calculus import differentiate
from reportgen.models.formula import FUNCTIONS, parse_formula
from tests.support import result_of

SHAPES = {
    "exponential": (lambda x, a, b: a * np.exp(b * x), (3, 0.025)),
    "power": (lambda x, a, b: a * x**b, (0.7, 1.6)),
    "logarithmic": (lambda x, a, b: a + b * np.log(x), (4, -2)),
    "logistic": (lambda x, a, b, c: a / (1 + np.exp(-b * (x - c))), (50, 0.12, 60)),
    "michaelis_menten": (lambda x, a, b: a * x / (b + x), (8, 15)),
}


def noisy(form, rows=80):
    function, truth = SHAPES[form]
    x = np.linspace(1, 100, rows)
    y = function(x, *truth)
    return pd.DataFrame(
        {"x": x, "y": y + 0.03 * y.std() * np.random.default_rng(0).normal(size=rows)}
    )


@pytest.mark.parametrize("form", SHAPES)
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e6, 1e-5), (1e-4, -1e9)])
def test_named_forms_find_their_own_start_in_any_units(form, x_unit, y_unit):
    frame, (function, truth) = noisy(form), SHAPES[form]
    estimates, covariance = curve_fit(function, frame.x, frame.y, truth, xtol=1e-14, ftol=1e-14)
    scaled = frame * [x_unit, y_unit]
    table = result_of(scaled, models=[{"type": "curve", "form": form}]).inference[0]
    unexplained = np.sum((frame.y - function(frame.x, *estimates)) ** 2)
    assert table.r2 == pytest.approx(1 - unexplained / frame.y.var(ddof=0) / len(frame), abs=1e-9)
    if x_unit == 1:
        assert [term.estimate for term in table.terms] == pytest.approx(estimates, rel=1e-6)
        errors = [term.std_error for term in table.terms]
        assert errors == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)


@pytest.mark.parametrize("rows", [80, 9000])
def test_a_formula_without_start_values(rows):
    models = [{"type": "curve", "formula": "a * exp(b * x)"}]
    model = result_of(noisy("exponential", rows), models=models).models[0]
    assert model.coefficients == pytest.approx({"a": 3, "b": 0.025}, rel=0.03)


def test_a_formula_in_two_oddly_named_columns():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"Area (m²)": random.uniform(1, 9, 50), "lambda": random.uniform(0, 3, 50)}
    )
    frame["y"] = 2 * frame["Area (m²)"] ** 0.5 + 4 * np.sin(np.pi * frame["lambda"])
    curve = {"type": "curve", "formula": "a * `area (M²)`^µ + N * sin(pi * lambda)"}
    model = result_of(frame, models=[curve | {"start": {"a": 1, "µ": 1, "N": 1}}]).models[0]
    assert model.coefficients == pytest.approx({"a": 2, "µ": 0.5, "N": 4})


def test_parameters_that_stand_in_for_each_other_get_no_errors():
    curve = {"type": "curve", "formula": "a * b * x", "start": {"a": 1, "b": 1}}
    table = result_of(noisy("power"), models=[curve]).inference[0]
    assert table.collinear_terms == ["b"]
    assert np.isnan([term.std_error for term in table.terms]).all()


@pytest.mark.parametrize("function", FUNCTIONS)
def test_derivatives_match_finite_differences(function):
    tree, x = parse_formula(f"-{function}(a * x) ^ 2 / (2 ^ a - x) + a"), np.array([0.3, 0.7])
    _, slopes = differentiate(tree, {"a": 0.9, "x": x}, frozenset("a"))
    above, below = (differentiate(tree, {"a": a, "x": x})[0] for a in (0.9 + 1e-6, 0.9 - 1e-6))
    assert slopes["a"] == pytest.approx((above - below) / 2e-6, rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "value"), [("-2^2", -4), ("2^3^2", 512), ("2**-1", 0.5), ("1.5e1 − 6÷3×2", 11)]
)
def test_precedence(formula, value):
    assert differentiate(parse_formula(formula), {})[0] == value


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os')",
        "x.conjugate()",
        "exp(x, 2)",
        "a * 'x'",
        "x[0]",
        "open(x)",
        "a if x else b",
        "y = a*x",
        "2x",
        "exp()",
        "(" * 300,
        "-" * 1500 + "x",
        "x+" * 2000,
    ],
)
def test_only_arithmetic_is_accepted(formula):
    with pytest.raises(
        ValueError, match=r"formula|function|right-hand|backticks|Simplify|Complete"
    ):
        parse_formula(formula)


@given(st.lists(st.sampled_from([*"ax1.e+-*/^()`, \n\0é_", "exp(", "pi", "9e999"]), max_size=12))
def test_any_text_is_parsed_or_refused(pieces):
    try:
        tree = parse_formula("".join(pieces))
    except ValueError as error:
        assert str(error).endswith((".", "?"))  # noqa: PT017
    else:
        with np.errstate(all="ignore"):
            assert np.isscalar(differentiate(tree, dict.fromkeys(tree.names(), np.float64(2)))[0])

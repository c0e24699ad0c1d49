"""`derive`, model formulas and curves read arithmetic and names alike."""

import numpy as np
import pandas as pd
import pytest

from reportgen.core.expression import parse_expression
from reportgen.core.syntax import MAX_DEPTH, ExpressionError
from reportgen.features.model_formula import formula_of
from reportgen.features.notation import parse, written
from reportgen.models.formula import parse_formula
from tests.support import result_of


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("1_000 · Sepal.Length", "1000*Sepal.Length"),
        ("−x ** 2 ÷ `a``b`", "-x^2/`a``b`"),
        ("2 ^ -x ^ 3 × log(y)", "2^(-x^3)*log(y)"),
    ],
)
def test_one_arithmetic(typed, plain):
    assert parse_formula(typed) == parse_expression(typed)
    assert written(parse(typed), quoting=True) == plain


def test_a_level_with_both_quotes_is_written_so_that_it_parses_again():
    tree = parse("g == 'the \"6''s\"'")
    assert tree.arguments[1].value == 'the "6\'s"'
    assert parse(written(tree, quoting=True)) == tree


@pytest.mark.parametrize("read", [parse_expression, parse_formula, formula_of])
def test_brackets_do_not_hide_the_depth_of_a_tree(read):
    text = "x"
    for _ in range(20):
        text = f"({text}{'*x' * 35})"
    with pytest.raises(ExpressionError, match=f"passes {MAX_DEPTH} terms"):
        read(f"log{text}")


def test_a_curve_may_nest_a_hundred_deep_and_use_keywords_as_names():
    assert parse_formula("Is - (" * 100 + "`pi`" + ")" * 100).names() == ["Is", "pi"]


@pytest.mark.parametrize("name", ["pi", "a`b", "ราคาที่ดิน"])
def test_a_form_takes_a_column_of_any_name(name):
    x = np.linspace(1, 4, 30)
    frame = pd.DataFrame({name: x, "y": 3 * np.exp(0.5 * x)})
    model = result_of(frame, models=[{"type": "curve", "form": "exponential"}]).models[0]
    assert model.coefficients == pytest.approx({"a": 3, "b": 0.5})

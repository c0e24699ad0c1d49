import pytest

from reportgen.config.load import load_config
from reportgen.config.references import bind_columns
from reportgen.core.errors import ConfigError
from reportgen.core.expression import parse_expression


def linear(formula):
    return {"models": [{"type": "linear", "formula": formula}]}


@pytest.mark.parametrize(
    ("keys", "hint"),
    [
        ({"robust": True}, "robust errors already"),
        ({"models": [{"type": "linear", "cluster": "g"}]}, "groups: firm"),
        ({"vce": "robust"}, "groups: firm"),
        ({"forecast": {"horizon": 3, "by": "g"}}, "Write `per`"),
        ({"models": ["lm"]}, "Write linear"),
        ({"models": [{"type": "OLS"}]}, "Write linear"),
        ({"models": ["glm"]}, "logistic, poisson"),
        ({"models": ["logit"]}, "Write logistic"),
        ({"models": ["probit"]}, "no probit"),
        ({"models": ["negbin"]}, "Write negative_binomial"),
        ({"models": ["y ~ x"]}, "type: linear, formula"),
        ({"models": "y ~ x"}, "type: linear, formula"),
        ({"models": [{"formula": "y ~ x"}]}, "type: linear"),
        ({"where": "x %in% 1:3"}, "in brackets"),
        (linear("y ~ c.x##c.x"), "x + x^2"),
        (linear("y ~ x + i.g"), "write C(g)"),
        (linear("y ~ relevel(factor(g), ref='a')"), "C(g, ref='a')"),
        (linear("y ~ x + (1|g)"), "random effects"),
        (linear("y ~ (x | g)"), "random effects"),
        (linear("y ~ x | g | x ~ g"), "character 15, a formula has one ~"),
    ],
)
def test_a_habit_from_r_or_stata_gets_its_translation(keys, hint):
    with pytest.raises(ConfigError) as raised:
        bind_columns(load_config({"target": "y", **keys}, needs=()), ["y", "x", "g"])
    assert hint in str(raised.value)


def test_tests_may_be_written_as_in_r():
    as_in_r = parse_expression("!is.na(x) & !g %in% c('a', 'b')")
    assert as_in_r == parse_expression("x is not missing and g not in ('a', 'b')")

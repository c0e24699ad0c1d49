import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.support import result_of

MODELS = [
    {"type": "logistic", "formula": "y ~ x | unit", "name": "within"},
    {"type": "logistic", "formula": "y ~ x", "name": "pooled"},
]


def panel(units, rows_each):
    random = np.random.default_rng(0)
    unit = np.repeat(np.arange(units), rows_each)
    x = random.integers(0, 2, len(unit))
    y = random.random(len(unit)) < expit(random.normal(size=units)[unit] + x - 0.5)
    return pd.DataFrame({"unit": unit, "x": x, "y": y.astype(int)})


@pytest.mark.parametrize("focus", ["x", None])
def test_the_effect_within_pairs_is_not_doubled(focus):
    frame = panel(500, 2)
    result = result_of(frame, focus=focus, models=MODELS if focus else MODELS[:1])
    within = frame - frame.groupby("unit").transform("mean")
    slope = within.x @ within.y / (within.x @ within.x)
    assert next(each for each in result.drivers if each.column == "x").effect == pytest.approx(
        slope
    )
    assert not focus or (result.focus.basis, result.focus.allowed_for) == ("fallback", ["unit"])


def test_with_many_rows_to_each_level_the_logistic_model_answers():
    assert result_of(panel(12, 40), focus="x", models=MODELS).focus.model == "within"

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.discrete.conditional_models import ConditionalLogit

from tests.support import reportgen, result_of, write_job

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


@pytest.mark.parametrize(
    ("units", "rows_each", "formula"),
    [(150, 2, "y ~ x + z | unit"), (40, 6, "y ~ x + z + C(unit)")],
)
def test_the_table_is_a_conditional_logit(units, rows_each, formula):
    frame = panel(units, rows_each).sample(frac=0.9, random_state=0)
    frame["z"] = np.random.default_rng(1).normal(size=len(frame)) + frame.y
    (table,) = result_of(frame, models=[{"type": "logistic", "formula": formula}]).inference
    mixed = frame[frame.groupby("unit").y.transform("nunique") == 2]
    expected = ConditionalLogit(mixed.y, mixed[["x", "z"]], groups=mixed.unit).fit(
        method="newton", disp=False
    )
    assert table.conditioned_on == "unit"
    assert [each.estimate for each in table.terms] == pytest.approx(list(expected.params), 1e-5)
    assert [each.std_error for each in table.terms] == pytest.approx(list(expected.bse), 0.05)


def test_with_two_sets_of_small_levels_the_table_is_linear():
    frame = panel(60, 6)
    frame["judge"] = np.random.default_rng(1).integers(0, 40, len(frame))
    models = [{"type": "logistic", "formula": "y ~ x | unit + judge"}]
    result = result_of(frame, models=models, focus="x")
    terms = pd.get_dummies(frame[["x", "unit", "judge"]], columns=["unit", "judge"], dtype=float)
    (table,) = result.inference
    assert (table.in_place_of_logistic, table.link, result.focus.basis) == (True, None, "fallback")
    assert table.terms[0].estimate == pytest.approx(np.linalg.lstsq(terms, frame.y)[0][0])


def test_with_many_rows_to_each_level_the_logistic_model_answers():
    assert result_of(panel(12, 40), focus="x", models=MODELS).focus.model == "within"


def test_the_papers_table_says_how_each_was_fitted(tmp_path):
    job = write_job(tmp_path, panel(150, 2), models=MODELS, output={"formats": ["xlsx"]})
    assert reportgen("run", job).returncode == 0
    assert "Conditional logit: within." in (tmp_path / "reports/job/coefficients.tex").read_text()

"""Features in pairs: each gives the numbers of a direct analysis, or is refused with its place."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from reportgen.core.errors import ConfigError, DataError
from tests.forecast import support as forecasts
from tests.models.tables import made_up
from tests.segments.regions import Regions, sales
from tests.support import alarms, predict_to_frame, prepared_for, result_of, study_of

TABLE = made_up(rows=240).assign(treated=lambda frame: 1 * (frame.g == "b"))
PLAIN = {"target": "amount", "features": ["x", "z", "treated"], "groups": "none"}
QUANTILE = {"type": "quantile", "params": {"quantile": 0.8}}
CURVE = {"type": "curve", "formula": "a + b * x"}


def direct(formula, family, **options):
    return smf.glm(formula, TABLE, family=family, var_weights=TABLE.w, **options).fit()


def in_points_of_probability():
    fit = direct("event ~ treated + x + z", sm.families.Binomial())
    gaps = fit.predict(TABLE.assign(treated=1)) - fit.predict(TABLE.assign(treated=0))
    return np.average(gaps, weights=TABLE.w)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, lambda: direct("amount ~ treated + x + z", None).params.treated),
        ({"target": "event", "models": "logistic"}, in_points_of_probability),
        (
            {"target": "claims", "exposure": "e", "models": "poisson"},
            lambda: (
                direct(
                    "claims ~ treated + x + z", sm.families.Poisson(), exposure=TABLE.e
                ).params.treated
            ),
        ),
        (
            {"features": None, "models": {"type": "linear", "formula": "~ treated + x | firm"}},
            lambda: direct("amount ~ treated + x + C(firm)", None).params.treated,
        ),
    ],
    ids=["a number", "two values", "an exposure", "fixed effects"],
)
def test_a_focus_is_weighted_with(config, expected):
    asked = {"models": "linear", "focus": "treated", "weights": "w"}
    contrasts = result_of(TABLE, **PLAIN | asked | config).focus.contrasts
    (adjusted,) = (each for each in contrasts if each.adjusted)
    assert adjusted.estimate == pytest.approx(expected(), rel=1e-5)


@pytest.mark.parametrize(
    ("config", "refusal"),
    [
        ({"forecast": {"horizon": 2}, "weights": "w"}, "weights: does not go with `forecast`"),
        ({"forecast": {"horizon": 2}, "focus": "x"}, "focus: does not go with `forecast`"),
        (
            {"forecast": {"horizon": 2}, "target": "event", "columns": {"event": {"event": 0}}},
            "columns.event.event: a forecast adds up",
        ),
        ({"by": "g", "groups": "g"}, "groups: 'g' is the `by` column"),
        ({"weights": "w", "models": CURVE}, r"models\[0\].type: curve cannot weight"),
        ({"exposure": "e", "models": QUANTILE}, r"models\[0\].type: a quantile does not grow"),
        ({"target": "event", "models": QUANTILE}, r"models\[0\].type: quantile does not suit"),
        ({"focus": "treated", "where": "treated == 1"}, "focus: 'treated' is the same in every"),
        ({"models": QUANTILE, "gate": {"min": {"r2": 0}}}, "gate.min.r2: a quantile model"),
    ],
)
def test_a_pair_is_refused_before_any_fitting(config, refusal):
    with pytest.raises(ConfigError, match=refusal):
        prepared_for(TABLE, **PLAIN | config)


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"models": QUANTILE}, "predicts a quantile"),
        ({"models": "linear", "exposure": "e", "target": "claims"}, "per unit of its `exposure`"),
        ({"models": "linear", "target": "event"}, "predicts a chance"),
        ({"models": "gamma"}, "log link"),
        ({"models": "logistic", "target": "event"}, "predicts a chance"),
    ],
)
def test_an_inverse_is_refused_for_its_true_reason(config, reason):
    found, _ = study_of(TABLE, **PLAIN | {"features": "x"} | config)
    with pytest.raises(DataError, match=reason):
        predict_to_frame(found.predictor, pd.DataFrame({"amount": [5.0]}), inverse=True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"where": "g == 'b'"}),
        ({}, {"derive": {"k": "g == 'b'"}, "weights": "k"}),
        (
            {"derive": {"k": "e"}, "exposure": "k"},
            {"derive": {"k": "365 * e"}, "exposure": "k"},
        ),
    ],
    ids=["where", "weights of 0", "an exposure in other units"],
)
def test_an_edit_between_nights_is_not_blamed_on_the_data(first, second):
    shared = {"target": "claims", "features": ["x", "z"], "models": "poisson"}
    _, earlier = study_of(TABLE.head(200), **shared, **first)
    result = study_of(TABLE, earlier, **shared, **second)[0].result
    assert result.changes.steps_changed
    assert not alarms(result) & {"bad_load", "degraded"}


def test_a_forecast_averages_a_share():
    frame = forecasts.sales(periods=12).assign(y=lambda rows: rows.y / rows.y.max())
    prepared = forecasts.prepared_for(frame, {"horizon": 2}, target_kind="share")
    assert prepared.panel.combine == "mean"


def test_weights_that_go_blank_under_the_same_config_are_a_bad_load():
    config = PLAIN | {"models": "linear", "weights": "w"}
    _, earlier = study_of(TABLE, **config)
    spoilt = TABLE.assign(w=TABLE.w.where(TABLE.g == "a"))
    assert "bad_load" in alarms(study_of(spoilt, earlier, **config)[0].result)


def test_a_segment_that_a_new_where_leaves_out_is_not_blamed_on_the_load(tmp_path):
    regions = Regions(tmp_path)
    regions.load(sales({"North": -2, "South": -5}, rows=30))
    regions.run()
    regions.configure(where="region == 'North'")
    said = regions.run().output
    assert "'South': in the last run, but not among the rows that the config now selects" in said

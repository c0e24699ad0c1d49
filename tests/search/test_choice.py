import numpy as np
import pytest

from reportgen.core.errors import ConfigError, DataError
from tests.support import alarms, finding, linear_table, prepared_for, result_of


def test_the_simpler_model_wins_a_tie():
    result = result_of(linear_table(), models=["ridge", "polynomial", "lasso", "linear"])
    assert result.best == "linear"
    assert set(result.choice.tied) == {"ridge", "polynomial", "lasso"}


def test_a_clearly_better_model_wins():
    frame = linear_table()
    result = result_of(frame.assign(y=frame.y + 3 * frame.x0**2), models=["linear", "polynomial"])
    assert (result.best, result.choice.tied) == ("polynomial", [])
    assert [model.verdict for model in result.models] == ["underfit", "good", None]


def test_test_rows_inform_no_choice():
    frame = linear_table(weights=(3, 0, 0, 0.1)) - 20
    spoiled = frame.copy()
    spoiled.iloc[prepared_for(frame).plan.partition.test.rows] *= 7
    first, second = result_of(frame), result_of(spoiled)
    assert first.best == second.best
    for one, other in zip(first.models, second.models, strict=True):
        learnt = {"search", "coefficients"}
        assert one.model_dump_json(include=learnt) == other.model_dump_json(include=learnt)


def test_a_failed_model_does_not_stop_the_others():
    curve = {"type": "curve", "formula": "a * log(x0)", "start": {"a": 1}}
    result = result_of(linear_table(), models=[curve, "linear"])
    assert (result.models[0].status, result.models[0].failure.code) == ("failed", "undefined")
    assert result.best == "linear"
    assert finding(result, "model_failed").values == {"model": "curve"}


def test_the_run_fails_when_every_model_does():
    with pytest.raises(DataError, match=r"(?s)every model failed.*diverged"):
        result_of(
            linear_table(), models=[{"type": "gradient_descent", "params": {"learning_rate": 9}}]
        )


def test_a_model_that_fails_only_in_a_fold_keeps_its_table():
    models = [{"type": "polynomial", "params": {"degree": 6}}]
    result = result_of(linear_table(rows=8, weights=(2,)), models=models)
    model = result.models[0]
    assert (model.status, model.cv.failure.code, result.best) == ("ok", "too_few_rows", "baseline")
    assert '"mean":null' in model.cv.model_dump_json()
    assert len(result.inference[0].terms) == 7
    assert "model_failed" in alarms(result)


@pytest.mark.parametrize("kind", ["ridge", "lasso", "elasticnet", "polynomial", "gradient_descent"])
def test_a_change_of_units_changes_no_fit(kind):
    frame = linear_table(weights=(3, -2, 0, 0, 0.2), noise=3)
    rescaled = frame.assign(y=frame.y * 1e5, x0=frame.x0 * 1e-6 + 4, x1=frame.x1 * 1e9)
    first, second = (result_of(each, models=[kind]).models[0] for each in (frame, rescaled))
    assert second.test.r2 == pytest.approx(first.test.r2, abs=1e-6)
    assert second.cv.mean == pytest.approx(first.cv.mean * 1e5, rel=1e-6)


def test_the_default_elastic_net_reports_parameters_that_scikit_learn_repeats():
    from sklearn.linear_model import ElasticNet
    from sklearn.preprocessing import scale

    frame = linear_table(weights=(3, -2, 0, 0, 0.2), noise=6) * 1000
    model = result_of(frame, models=["elasticnet"], split={"test_size": 0}).models[0]
    x = frame.drop(columns="y")
    expected = ElasticNet(**model.params, tol=1e-12).fit(scale(x), frame.y).coef_ / x.std(ddof=0)
    assert model.coefficients == pytest.approx(expected.to_dict(), abs=1e-6)


def test_default_names_are_numbered():
    result = result_of(
        linear_table(), models=["ridge", "ridge", {"type": "linear", "name": "ridge 2"}]
    )
    assert [model.name for model in result.models] == ["ridge", "ridge 3", "ridge 2", "baseline"]


def test_a_huge_expansion_is_refused_before_it_is_built():
    models = [{"type": "polynomial", "params": {"degree": 10}}]
    with pytest.raises(ConfigError, match="expands to 75,394,027,565 terms"):
        result_of(linear_table(weights=np.ones(50)), models=models)


def test_impossible_metrics_and_transforms_name_the_row():
    frame = linear_table()
    frame.loc[4, "y"] = -1
    with pytest.raises(ConfigError, match=r"(?s)cv\.metric.*row 5.*target_transform.*row 5"):
        result_of(
            frame, cv={"metric": "msle"}, models=[{"type": "linear", "target_transform": "log"}]
        )


def test_a_model_that_cannot_predict_every_row_has_failed():
    frame = linear_table(rows=40).assign(x0=lambda table: table.x0 + 9)
    frame.loc[prepared_for(frame).plan.partition.test.rows[0], "x0"] = -1
    neighbours = {"type": "KNeighborsRegressor", "params": {"n_neighbors": 50}}
    result = result_of(
        frame,
        models=[neighbours, {"type": "curve", "form": "logarithmic", "features": ["x0"]}, "linear"],
    )
    assert [model.status for model in result.models] == ["failed", "failed", "ok", "ok"]


def test_a_metric_that_a_fold_cannot_have_is_refused():
    frame = linear_table(rows=60).assign(y=[0] * 57 + [1, 2, 3])
    with pytest.raises(ConfigError, match=r"cv\.metric: is not defined in fold"):
        result_of(frame, cv={"metric": "r2"})


def test_a_kernel_model_by_name_alone_ignores_the_targets_units():
    frame = linear_table()
    first, second = (result_of(frame.assign(y=frame.y * unit), models=["SVR"]) for unit in (1, 1e6))
    assert first.winner.test.r2 == pytest.approx(second.winner.test.r2, abs=1e-3)
    assert first.winner.test.r2 > 0.8


def test_terms_keep_apart_from_columns_named_like_them():
    frame = linear_table().set_axis(["Intercept", "x", "x^2", "y"], axis=1)
    result = result_of(frame, models=["linear", {"type": "polynomial", "params": {"degree": 2}}])
    assert len(result.model("polynomial").coefficients) == 9
    assert result.drivers[0].effect == pytest.approx(3, abs=0.3)


def test_two_models_may_share_a_polynomial_design():
    square = {"type": "polynomial", "params": {"degree": 2}}
    result = result_of(linear_table(), models=[square, square], split={"test_size": 0})
    assert result.inference[0].terms[1:] == result.inference[1].terms[1:]

import numpy as np
import pytest
from sklearn import metrics

from reportgen.analysis.scores import scores_of
from reportgen.metrics import OF_AMOUNTS
from tests.support import linear_table, result_of, study_of

BOOSTING = {"type": "gradient_boosting", "params": {"max_iter": 40}}


def test_the_worked_example_of_every_metric():
    scores = scores_of(
        np.array([10.0, 20, 30, 40, 50]), np.array([12.0, 18, 29, 43, 48]), 1, OF_AMOUNTS
    )
    expected = {
        "mse": 4.4,
        "mae": 2,
        "rmse": 2.09762,
        "mape": 8.96667,
        "r2": 0.978,
        "adj_r2": 0.970667,
    }
    assert scores.model_dump(include=set(expected)) == pytest.approx(expected, abs=5e-6)
    assert scores.msle == pytest.approx(0.009117, abs=5e-7)
    assert (scores.total_sum_of_squares, scores.residual_sum_of_squares) == pytest.approx(
        (1000, 22)
    )


def test_metrics_at_the_edges_of_their_domains():
    actual, predicted = np.array([0.0, 2, 4]), np.array([-3.0, 1, 5])
    scores = scores_of(actual, predicted, 2, OF_AMOUNTS)
    assert scores.mape == pytest.approx(37.5)
    assert scores.msle == pytest.approx(metrics.mean_squared_log_error(actual, predicted.clip(0)))
    assert np.isnan([scores.adj_r2, scores_of(actual, predicted, 1, ["mse", "r2"]).msle]).all()
    assert np.isnan(scores_of(np.full(3, 0.1), predicted, 1, OF_AMOUNTS).r2)


def test_descriptive_statistics_match_pandas():
    frame = linear_table()
    frame.loc[::7, "x1"] = np.nan
    for column in result_of(frame, models=["linear"]).data.columns:
        values = frame[column.name]
        found = [
            column.mean,
            column.std,
            column.min,
            column.q1,
            column.median,
            column.q3,
            column.max,
        ]
        assert found == pytest.approx(values.describe().to_numpy()[1:])
        assert column.correlation == pytest.approx(values.corr(frame.y))


def test_intervals_hold_as_often_as_they_claim():
    results = [result_of(linear_table(seed, 300), models=["linear"]) for seed in range(60)]
    true_mae = np.sqrt(2 / np.pi) * 1.007
    bounds = np.array([result.accuracy.intervals["mae"] for result in results])
    assert np.mean((bounds[:, 0] < true_mae) & (true_mae < bounds[:, 1])) >= 0.87
    assert np.mean([result.accuracy.coverage for result in results]) == pytest.approx(0.9, abs=0.02)
    drivers = [result.drivers[0] for result in results]
    assert np.mean([each.low < 3 * each.step < each.high for each in drivers]) >= 0.87


def test_a_penalised_winner_keeps_the_unpenalised_effect_and_its_interval():
    frame = linear_table()
    frame["x0"] *= 40
    plain, penalised = (result_of(frame, models=[kind]).drivers[0] for kind in ("linear", "ridge"))
    assert (plain.column, plain.step) == ("x0", 10)
    assert plain.low < plain.effect < plain.high
    assert (penalised.effect, penalised.low) == pytest.approx((plain.effect, plain.low))


def test_a_log_model_speaks_in_percent():
    frame = linear_table(weights=(0.2,), noise=0.01)
    driver = result_of(
        frame.assign(y=np.exp(frame.y)), models=[{"type": "linear", "target_transform": "log"}]
    ).drivers[0]
    assert driver.percent
    assert driver.effect == pytest.approx(100 * np.expm1(0.2), abs=0.3)


def test_trees_rank_a_category_as_one_feature_and_find_a_peak():
    frame, random = linear_table(rows=2000, weights=(0, 0), noise=0.3), np.random.default_rng(1)
    frame["x0"], frame["g"] = random.uniform(0, 10, 2000), random.choice(list("abcd"), 2000)
    frame["y"] += 2 * (frame.g == "d") - (frame.x0 - 5) ** 2 / 2
    result = result_of(frame, models=[BOOSTING])
    peak, level, noise = result.drivers
    assert (peak.column, peak.shape, level.column, noise.column) == ("x0", "swing", "g", "x1")
    assert peak.end == pytest.approx(5, abs=1)
    assert abs(level.effect) == pytest.approx(2, abs=0.3)
    by_level = [each for each in result.accuracy.segments if each.column == "g"]
    assert sum(each.rows for each in by_level) == result.split.test_rows


def test_figure_data_does_not_grow_with_the_rows():
    small, large = (
        len(
            study_of(linear_table(rows=rows), models=["linear"])[
                0
            ].analysis.charts.model_dump_json()
        )
        for rows in (10_000, 200_000)
    )
    assert large < 1.05 * small


def test_gaps_in_a_driver_do_not_hand_its_effect_to_a_neighbour():
    frame = linear_table(rows=1000, weights=(5, 0))
    frame["x1"] = 0.95 * frame.x0 + 0.2 * frame.x1
    frame.loc[:89, "x0"] = np.nan
    stated = [each for each in result_of(frame, models=["linear"]).drivers if each.stated]
    assert [each.effect / each.step for each in stated] == pytest.approx([5], abs=0.3)

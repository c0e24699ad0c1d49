"""The arithmetic, against independent answers, and against truths that were planted."""

import holidays
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from reportgen.forecast import effects, regression
from reportgen.forecast.smoothing import smooth
from tests.forecast.support import predictions, result_of, sales, share_missed, split, study_of


def test_smoothing_is_that_of_statsmodels():
    y = np.random.default_rng(0).normal(size=41).cumsum() + np.resize([3, -1, 0, -2], 41)
    start = {"initial_level": 1.0, "initial_trend": 0.0, "initial_seasonal": np.zeros(4)}
    shape = {"trend": "add", "damped_trend": True, "seasonal": "add", "seasonal_periods": 4}
    theirs = ExponentialSmoothing(y, initialization_method="known", **shape, **start).fit(
        0.4, 0.25, 0.2, 0.9, optimized=False
    )
    settings = np.array([[0.4, 0.4 * 0.25, 0.9, 0.2]])
    ours = smooth(y[None], settings, 4, 3, np.ones(1), np.full((1, 1), np.inf))
    assert ours.forecasts[0, 0] == pytest.approx(theirs.forecast(3))
    assert ours.losses[0, 0] == pytest.approx(np.abs(theirs.resid).mean())


def test_each_steps_ridge_is_that_of_scikit_learn():
    random = np.random.default_rng(0)
    x, y, weights = random.normal(size=(50, 4)), random.normal(size=(50, 2)), random.random(50)
    y[40:, 1] = np.nan
    alpha = regression.PENALTY + 50 * regression.PENALTY_PER_EXAMPLE
    for step, rows in enumerate([50, 40]):
        theirs = Ridge(alpha, fit_intercept=False).fit(x[:rows], y[:rows, step], weights[:rows])
        assert regression.ridge(x, y, weights)[:, step] == pytest.approx(theirs.coef_)


def test_changing_the_future_changes_no_forecast_weight_or_range_made_before_it():
    random = np.random.default_rng(1)
    frame = sales().assign(visitors=lambda f: f.y / 9 + random.normal(size=len(f)))
    frame = frame.drop(index=[40, 41, 42, 43, 44, 100])  # a gap must not be filled from ahead
    is_late = frame.date >= "2022-08-01"
    other = frame.copy()
    other.loc[is_late, ["y", "visitors"]] *= random.uniform(1.5, 2.5, (is_late.sum(), 2))
    first, second = (study_of(each, {"horizon": 6, "unfinished": False}) for each in (frame, other))
    before = first[1].origins <= 43
    assert 3 < before.sum() < len(before)
    arrays = []
    for result, trials in (first, second):
        order = np.argsort([each.key[0] for each in result.forecast.series])
        every = [*trials.forecasts.values(), trials.lower, trials.upper]
        arrays.append(np.array(every)[:, :, order])
    np.testing.assert_allclose(arrays[0][:, before], arrays[1][:, before], rtol=1e-9)
    assert not np.allclose(arrays[0][:, ~before], arrays[1][:, ~before])


def promoted(periods=66):
    frame = sales(periods=periods)
    frame["promotion"] = (np.random.default_rng(2).random(len(frame)) < 0.3).astype(int)
    return frame.assign(y=frame.y * (1 + 0.5 * frame.promotion))


def test_inputs_in_rows_without_a_target_move_the_forecast_and_no_score():
    past, future = split(promoted(), 6)
    planned, always = (
        result_of(pd.concat([past, rows.assign(y=np.nan)]), horizon=6)
        for rows in (future, future.assign(promotion=1))
    )
    assert planned.forecast.inputs == {"promotion": "ahead"}
    assert share_missed(planned, future) < 0.05
    lift = (predictions(always) / predictions(planned)).ravel()[future.promotion == 0]
    assert lift == pytest.approx(1.5, abs=0.07)
    assert always.accuracy.scores.mae == planned.accuracy.scores.mae


def test_an_input_without_future_values_is_used_through_its_lags_alone():
    frame = sales(periods=101)
    frame["orders"] = np.random.default_rng(3).normal(size=len(frame))
    frame["y"] *= np.exp(0.2 * frame.groupby("shop").orders.shift(1).fillna(0))
    frame["revenue"] = 7 * frame.y
    past, future = split(frame, 1)
    result = result_of(past, horizon=1)
    assert result.forecast.inputs == {"orders": "lagged", "revenue": "lagged"}
    assert result.accuracy.scores.mae < 0.6 * result.model("smoothing").cv.mean
    assert result.forecast.backtest.share_missed > 0.02  # revenue did not give the answer away
    assert share_missed(result, future) < 0.12


def test_a_holiday_that_moves_is_found_from_the_country():
    frame = sales(2, 1000, "D", 7, start="2022-01-01")  # into Chuseok, 16 to 18 September 2024
    off = holidays.country_holidays("KR", years=range(2022, 2025))
    frame["y"] *= np.where([day in off for day in frame.date], 0.4, 1)
    past, future = split(frame, 14)
    plain, aware = result_of(past, horizon=14), result_of(past, horizon=14, holidays="kr")
    assert share_missed(aware, future) < 0.05 < share_missed(plain, future)


def test_ranges_hold_their_share_and_a_totals_range_is_narrower_than_its_parts():
    past, future = split(sales(shops=60, periods=72, noise=0.08), 6)
    forecast = result_of(past, horizon=6).forecast
    actual = {shop: rows.y.to_numpy() for shop, rows in future.groupby("shop")}
    cells = [(s.lower <= actual[s.key[0]]) & (actual[s.key[0]] <= s.upper) for s in forecast.series]
    sums = [s.total.lower <= actual[s.key[0]].sum() <= s.total.upper for s in forecast.series]
    assert 0.85 < np.mean(cells) < 0.96
    assert 0.8 < np.mean(sums) < 0.99
    total = forecast.total
    assert total.prediction == pytest.approx(sum(sum(s.prediction) for s in forecast.series))
    assert total.lower < future.y.sum() < total.upper
    assert (
        total.upper - total.lower < sum(s.total.upper - s.total.lower for s in forecast.series) / 2
    )
    last_year = past[past.date.between("2023-07-01", "2023-12-01")].y.sum()
    assert total.change == pytest.approx(total.prediction / last_year - 1)


def test_intermittent_series_keep_their_mean_and_stay_above_zero():
    random = np.random.default_rng(4)
    frame = sales(shops=80, periods=48)
    frame["y"] = (random.random(len(frame)) < 0.25) * random.integers(1, 12, len(frame))
    forecast = result_of(frame).forecast
    assert forecast.total.prediction == pytest.approx(80 * 3 * 1.5, rel=0.12)
    assert min(min(each.lower) for each in forecast.series) == 0


def test_a_closed_day_is_zero_and_a_flat_series_stays_flat():
    frame = sales(2, 120, "D", 7)
    frame.loc[frame.date.dt.day_of_week == 6, "y"] = 0
    frame.loc[frame.shop == "shop 1", "y"] = 5
    result = result_of(frame, horizon=7)
    is_sunday = pd.to_datetime(result.forecast.periods).day_of_week == 6
    assert predictions(result)[0, is_sunday] == pytest.approx(0, abs=10)
    assert predictions(result)[1] == pytest.approx(5)


def weather(bend):
    frame = sales(1, 300, "D", 7)
    frame["heat"] = np.random.default_rng(5).normal(20, 6, len(frame))
    return frame.assign(y=frame.y * np.exp(0.03 * bend(frame.heat - 20)))


def with_plan(frame, horizon):
    past, future = split(frame, horizon)
    return pd.concat([past, future.assign(y=np.nan)]), future


def test_a_number_known_ahead_bends_by_itself():
    table, future = with_plan(weather(np.abs), 14)
    assert share_missed(result_of(table, horizon=14), future) < 0.04


def test_a_straight_effect_gets_no_bend(monkeypatch):
    table, _ = with_plan(weather(np.negative), 14)
    free = result_of(table, horizon=14)
    monkeypatch.setattr(effects, "MOST_BENT", 0)
    assert predictions(free) == pytest.approx(predictions(result_of(table, horizon=14)))


def test_a_bend_is_placed_without_the_coming_values():
    table, _ = with_plan(weather(np.abs), 14)
    hot = table.assign(heat=np.where(table.index == table.index[-1], 45, table.heat))
    usual, record = (predictions(result_of(each, horizon=14))[0] for each in (table, hot))
    assert record[:-1] == pytest.approx(usual[:-1])
    assert record[-1] > 1.3 * usual[-1]


def test_items_that_never_sell_do_not_choose_the_method_or_narrow_the_ranges():
    past, _ = split(sales(shops=12, noise=0.08), 3)
    unsold = [past.assign(shop=past.shop + mark, y=0.0) for mark in "ab"]
    alone, mixed = (result_of(each, per="shop") for each in (past, pd.concat([past, *unsold])))
    assert mixed.best == "combination"
    widths = [
        np.mean([np.subtract(each.upper, each.lower) for each in result.forecast.series[:12]])
        for result in (alone, mixed)
    ]
    assert widths[1] > 0.95 * widths[0]


def test_a_method_that_leads_steadily_takes_over_a_single_series():
    frame = sales(1, 203, "D", 7)
    timetables = np.random.default_rng(0).integers(50, 150, (4, 7))
    frame["y"] = timetables[frame.index // 60, frame.index % 7]
    result = result_of(frame, horizon=7)
    assert result.best == "last_season"
    assert predictions(result)[0] == pytest.approx(timetables[3])


def test_two_values_give_no_astronomical_range():
    frame = sales(shops=3, periods=8, every="D")
    frame["y"] = np.r_[2.0 ** np.arange(8), [5] * 7, 900, 99, 76, [np.nan] * 6]
    for each in result_of(frame, horizon=13, per="shop").forecast.series:
        assert max(each.upper) < 200 * max(each.prediction) + 1000

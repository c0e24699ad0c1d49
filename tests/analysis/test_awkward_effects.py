"""Effects where a bent scale, a formula or a panel makes the obvious contrast the wrong one."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import lfilter

from tests.support import result_of


def driver(result, column):
    return next(each for each in result.drivers if each.column == column)


def dates(days):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")


def with_formula(frame, formula, **config):
    return result_of(frame, models=[{"type": "linear", "formula": formula}], **config)


def test_a_trend_in_a_chance_is_its_pace_over_the_dates_that_there_are():
    random = np.random.default_rng(0)
    days = random.integers(0, 29, 3000)
    y = 1 * (random.random(3000) < 1 / (1 + np.exp(1.1 - 0.08 * days)))
    frame = pd.DataFrame({"date": dates(days), "y": y})
    told = driver(result_of(frame, models=["logistic"], split={"method": "random"}), "date")
    line = smf.ols("y ~ weeks", frame.assign(weeks=days / 7)).fit()
    assert (told.shape, told.step) == ("trend", 7)
    assert [told.low, told.high] == pytest.approx(line.conf_int().loc["weeks"].tolist(), rel=0.06)


def test_a_formula_s_months_and_weekdays_are_told_apart_from_its_trend():
    random = np.random.default_rng(0)
    date = dates(np.arange(1100))
    y = 6 * (date.month == 5) - 6 * (date.month == 11) + 4 * (date.day_of_week == 4)
    frame = pd.DataFrame({"date": date, "y": y + np.arange(1100) / 100 + random.normal(size=1100)})
    found = driver(with_formula(frame, "y ~ date + C(month(date)) + C(weekday(date))"), "date")
    told = {each.shape: each for each in (found, *found.also)}
    parts = frame.assign(years=np.arange(1100) / 365.2425, month=date.month, day=date.day_of_week)
    direct = smf.ols("y ~ years + C(month) + C(day)", parts).fit().params
    season = told["season"]
    assert told["trend"].effect == pytest.approx(direct["years"])
    assert season.effect == pytest.approx(direct["C(month)[T.5]"] - direct["C(month)[T.11]"])
    assert pd.to_datetime([season.start, season.end], unit="D").month.tolist() == [11, 5]
    assert told["level"].level == "Friday"


@pytest.mark.parametrize("old", [10, 18])
def test_a_threshold_that_few_rows_pass_is_not_told_as_no_effect(old):
    random = np.random.default_rng(0)
    age = np.append(random.integers(20, 64, 1000 - old), random.integers(65, 80, old))
    frame = pd.DataFrame({"age": age, "y": 5 * (age >= 65) + random.normal(size=1000)})
    result = with_formula(frame, "y ~ I(age >= 65)", focus="age")
    gap = frame.y[age >= 65].mean() - frame.y[age < 65].mean()
    assert driver(result, "age").stated
    assert result.focus.headline.adjusted.effect == pytest.approx(gap)


def shared_rate(seed, effect):
    random = np.random.default_rng(seed)
    time, firm = np.tile(np.arange(30), 12), np.repeat(np.arange(12), 30)
    rate, economy = random.normal(size=(2, 30)).cumsum(axis=1)
    y = (effect * rate + economy)[time] + random.normal(size=360)
    rate[7] = np.nan
    return pd.DataFrame({"firm_id": firm, "year": 1990 + time, "rate": rate[time], "y": y})


@pytest.mark.parametrize(("effect", "expected"), [(0, range(3)), (2, range(10, 13))])
def test_a_wandering_column_that_a_panel_shares_must_show_in_the_changes(effect, expected):
    results = (result_of(shared_rate(seed, effect), models=["linear"]) for seed in range(12))
    assert sum(driver(each, "rate").stated for each in results) in expected


def test_groups_of_one_row_each_leave_the_other_columns_their_effects():
    random = np.random.default_rng(0)
    x = random.normal(size=40)
    frame = pd.DataFrame({"plot": np.arange(40) * 3, "x": x, "y": x**2 + 3 * x})
    frame["y"] += random.normal(size=40) / 3
    result = result_of(frame, models=["additive"], groups="plot", features=["plot", "x"])
    assert driver(result, "x").stated


def test_long_numbered_keys_keep_every_digit():
    random = np.random.default_rng(0)
    store = np.repeat(np.arange(12), 10)
    y = 9 * (store == 3) - 9 * (store == 4) + random.normal(size=120)
    frame = pd.DataFrame({"store_id": 1234567890123450 + store, "y": y})
    told = driver(result_of(frame, models=["linear"]), "store_id")
    assert (told.level, told.reference) == ("1234567890123453", "1234567890123454")


def test_rows_without_a_key_are_not_the_highest_group():
    random = np.random.default_rng(0)
    store = np.repeat(np.arange(12), 10)
    y = 20 * (store == 0) + 9 * (store == 3) + random.normal(size=120)
    frame = pd.DataFrame({"store_id": np.where(store, store, np.nan), "y": y})
    assert driver(result_of(frame, models=["linear"]), "store_id").level == "3"


def test_a_long_series_with_slow_noise_keeps_its_season():
    random, days = np.random.default_rng(0), np.arange(1200)
    noise = lfilter([0.5], [1, -0.8], random.normal(size=1200))
    frame = pd.DataFrame({"date": dates(days), "y": 2 * np.sin(days / 58.13) + noise})
    told = driver(result_of(frame, models=["linear"]), "date")
    assert (told.stated, told.shape) == (True, "season")
    assert told.effect == pytest.approx(4, abs=0.8)

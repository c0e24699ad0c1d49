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


def test_numbered_treatments_are_compared_and_get_no_slope():
    random = np.random.default_rng(0)
    diet = np.repeat([1, 2, 3, 4], 12)
    y = np.array([10, 14, 20, 11])[diet - 1] + random.normal(size=48)
    result = result_of(pd.DataFrame({"Diet": diet, "y": y}), focus="Diet", models=["linear"])
    assert {each.level for each in result.focus.contrasts} == {"2", "3", "4"}


def test_rows_of_different_groups_are_no_copies_where_the_formula_leaves_the_key_out():
    random = np.random.default_rng(0)
    visit, patient = np.tile(np.arange(5), 60), np.repeat(np.arange(60), 5)
    y = np.where(visit < 2, 0, visit + random.normal(size=300))
    frame = pd.DataFrame({"patient": patient, "dose": visit, "y": y})
    assert "duplicates" not in [each.code for each in with_formula(frame, "y ~ dose").findings]


def test_the_two_sides_of_a_product_do_not_overlap():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(9, 1, 300), "b": random.choice(["u", "v"], 300)})
    frame["y"] = frame.a * (1 + 2 * (frame.b == "v")) + random.normal(size=300)
    assert [each.overlaps for each in with_formula(frame, "y ~ a * b").drivers] == [[], []]


def test_a_trend_that_all_groups_share_has_an_interval_as_wide_as_their_common_shocks():
    random = np.random.default_rng(0)
    week, store = np.tile(np.arange(120), 20), np.repeat(np.arange(20), 120)
    y = week / 10 + random.normal(0, 2, 120)[week] + random.normal(0, 0.5, 2400)
    frame = pd.DataFrame({"store": store, "date": dates(7 * week), "y": y})
    told = driver(result_of(frame, models=["linear"]), "date")
    weekly = frame.assign(steps=7 * week / told.step).groupby("steps", as_index=False).y.mean()
    low, high = smf.ols("y ~ steps", weekly).fit().conf_int().loc["steps"]
    assert told.high - told.low == pytest.approx(high - low, rel=0.35)

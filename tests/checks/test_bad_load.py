"""A quick slice of the simulation whose full results are in docs/reliability.md."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import simulate_loads as simulation
from tests.support import finding, linear_table, study_of

QUICK = {"models": ["additive"]}


def next_night(before, now, **config):
    config = {"models": ["linear"]} | config
    return study_of(now, study_of(before, **config)[1], **config)[0].result


@pytest.mark.parametrize("name", simulation.SOUND)
def test_a_sound_night_is_not_held(name):
    assert simulation.held_share(simulation.SOUND[name], 15, **QUICK) == 0


@pytest.mark.parametrize("name", simulation.BAD)
def test_a_bad_load_is_held(name):
    assert simulation.held_share(simulation.BAD[name], 4, **QUICK) == 1


def test_the_far_rows_are_named_with_what_was_expected():
    table = linear_table(rows=440)
    spoiled = table.assign(y=table.y.mask(table.index >= 400, table.y / 10))
    values = finding(next_night(table[:400], spoiled), "bad_load").values
    assert values["predicted"] == pytest.approx(10 * values["actual"], rel=0.05)
    assert values["rows"] >= 38
    assert [place["row"] for place in values["places"]] == [401, 402, 403]


def test_a_new_shop_of_another_size_is_no_bad_load():
    table = linear_table(rows=460).assign(shop=["a", "b"] * 200 + ["new"] * 60)
    table.loc[400:, "y"] *= 10
    assert not simulation.is_held(next_night(table[:400], table))


def test_a_batch_that_leaves_as_another_comes_is_no_bad_load():
    table = linear_table(rows=480).assign(batch=np.repeat(list("abcdef"), 80))
    assert not simulation.is_held(next_night(table[:400], table[80:]))


def test_a_column_is_lost_unless_the_config_leaves_it_out():
    table = linear_table()
    for lost in (table.drop(columns="x1"), table.assign(x1=np.nan)):
        assert finding(next_night(table, lost), "bad_load").columns == ["x1"]
    _, earlier = study_of(table, models=["linear"])
    assert not simulation.is_held(
        study_of(table, earlier, models=["linear"], exclude="x1")[0].result
    )


def test_events_that_stop_coming_are_a_bad_load():
    table = linear_table(rows=700).assign(y=lambda each: (each.y > 20) * 1)
    spoiled = pd.concat([table[:600], table[600:].assign(y=0)])
    assert simulation.is_held(next_night(table[:600], spoiled))
    assert not simulation.is_held(next_night(table[:600], table))


def test_a_model_worse_than_the_mean_on_its_test_rows_is_held():
    table = linear_table(rows=500).assign(day=pd.date_range("2020-01-01", periods=500))
    table.loc[400:, "y"] = 40 - table.y[400:]
    assert "no_skill" in study_of(table, models=["linear"])[0].result.gate.critical


def days_of_shops(days=60, shops=12):
    day, shop = np.divmod(np.arange(days * shops), shops)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    return linear_table(rows=days * shops).assign(day=dates, shop=[f"s{each}" for each in shop])


def is_last_day_held(table, before=None):
    before = table[table.day < table.day.max()] if before is None else before
    return simulation.is_held(next_night(before, table))


def test_what_happens_every_week_is_no_bad_load():
    table = days_of_shops(56)
    is_sunday = table.day.dt.day_of_week == 6
    assert not is_last_day_held(table[~is_sunday | (table.index % 12 > 4)])
    assert not is_last_day_held(table.assign(x1=table.x1.mask(is_sunday)))


def test_a_month_that_rolls_off_is_no_bad_load():
    table = days_of_shops(76, 25).assign(month=lambda each: each.day.dt.strftime("m%m"))
    assert not is_last_day_held(table[31 * 25 :], before=table[30 * 25 : -25])


def test_a_bad_period_is_held_under_a_new_label_and_behind_a_sound_one():
    table = days_of_shops(57).assign(week=lambda each: [f"w{n // 84}" for n in each.index])
    table.loc[56 * 12 :, "y"] /= 10
    assert is_last_day_held(table)
    series = days_of_shops(300, 1).drop(columns="shop").assign(y=lambda each: each.y + 30)
    series.loc[290, "y"] /= 10
    assert is_last_day_held(series, before=series[:290])


def test_a_blank_target_or_a_flattened_column_is_held():
    table = days_of_shops()
    assert is_last_day_held(table.assign(y=table.y[:-12]))
    assert is_last_day_held(table.assign(shop="unknown"), before=table[:-12])

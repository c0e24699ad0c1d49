"""A quick slice of the simulation whose full results are in docs/nightly.md."""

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

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.core.errors import ConfigError
from tests.support import linear_table, prepared_for, result_of


def sides(frame, **config):
    split = prepared_for(frame, **config).plan.partition
    pairs = [(fold.train.rows, fold.held.rows) for fold in split.folds]
    return split.summary, pairs + ([(split.train.rows, split.test.rows)] if split.test else [])


def dated(days, seed=0, **options):
    frame = linear_table(seed, rows=len(days), **options)
    return frame.assign(day=pd.Timestamp("2021-01-01") + pd.to_timedelta(days, unit="D"))


@given(seed=st.integers(0, 999), rows=st.integers(8, 200), distinct=st.integers(4, 60))
def test_a_time_split_only_looks_forward(seed, rows, distinct):
    days = np.append(np.arange(4), np.random.default_rng(seed).integers(distinct, size=rows))[::-1]
    summary, pairs = sides(dated(days))
    assert (summary.method, summary.reason) == ("time", "date_in_use")
    assert summary.folds >= 1
    for earlier, later in pairs:
        assert days[earlier].max() < days[later].min()


@given(seed=st.integers(0, 999), rows=st.integers(8, 200), distinct=st.integers(3, 40))
def test_a_group_stays_on_one_side(seed, rows, distinct):
    groups = np.append(np.arange(3), np.random.default_rng(seed).zipf(1.5, rows) % distinct)
    frame = linear_table(rows=len(groups)).assign(site=[f"s{group}" for group in groups])
    summary, pairs = sides(frame, split={"method": "group", "column": "site", "seed": seed})
    assert summary.train_rows + summary.test_rows == len(frame)
    for first, second in pairs:
        assert len(first)
        assert len(second)
        assert not set(groups[first]) & set(groups[second])


def test_copied_rows_stay_together():
    frame = linear_table()
    frame = pd.concat([frame, frame[:60]], ignore_index=True)
    summary, pairs = sides(frame)
    assert (summary.repeated_rows, summary.repeats_excessive) == (60, True)
    for first, second in pairs:
        assert not set(frame.y[first]) & set(frame.y[second])


def test_rows_that_repeat_by_chance_are_split_as_usual():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.integers(4, size=500), "b": random.integers(3, size=500)})
    summary, _ = sides(frame.assign(y=frame.a + random.integers(4, size=500)))
    assert summary.repeated_rows > 400
    assert not summary.repeats_excessive


def test_a_tiny_table_gets_fewer_folds_and_says_so():
    result = result_of(linear_table(rows=7, weights=(3,), noise=0.1))
    assert (result.split.folds, result.split.test_rows, result.split.too_small_to_test) == (
        3,
        0,
        True,
    )
    assert result.winner.test is None
    assert any(each.code == "few_rows" for each in result.findings)


@pytest.mark.parametrize(
    ("days", "slope", "terms"),
    [
        (np.arange(10), 0, []),
        (np.arange(400), 0, ["week"]),
        (np.arange(400), 0.05, ["trend", "week"]),
        (np.arange(1000), 0, ["year", "week"]),
        (np.arange(160) * 7, 0, ["year"]),
    ],
)
def test_dates_earn_their_terms(days, slope, terms):
    frame = dated(days)
    frame["y"] += slope * days
    assert result_of(frame, models=["linear"]).data.column("day").time_terms == terms


def test_a_season_is_not_mistaken_for_a_trend():
    days = np.arange(365)
    frame = dated(days)
    frame["y"] += 8 * np.sin(np.pi * days / 365) ** 8 + 3 * np.sin(days / 12)
    assert "trend" not in result_of(frame, models=["linear"]).data.column("day").time_terms


def test_a_time_split_needs_a_date():
    with pytest.raises(ConfigError, match=r"split\.method: no date column"):
        sides(linear_table(), split={"method": "time"})


@pytest.mark.parametrize("seed", range(3))
def test_rounded_replicates_are_copies_only_where_they_agree_beyond_chance(seed):
    x = np.repeat(np.arange(8.0), 22)
    frame = pd.DataFrame({"x": x, "y": np.random.default_rng(seed).normal(x, 0.03).round(3)})
    honest, copied = (sides(each)[0] for each in (frame, pd.concat([frame, frame[::2]])))
    assert honest.repeated_rows > 5
    assert (honest.repeats_excessive, copied.repeats_excessive) == (False, True)

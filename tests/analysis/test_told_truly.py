"""Effects that a regression's table alone would lose or misstate."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.analysis.test_possible_rows import driver, services
from tests.support import result_of


def many_levels(columns, rows=2400, levels=120):
    """Every other column matters."""
    random, frame = np.random.default_rng(0), pd.DataFrame()
    y = random.normal(size=rows)
    for at in range(columns):
        codes = random.integers(levels, size=rows)
        frame[f"c{at}"] = [f"level {code}" for code in codes]
        y += random.normal(size=levels)[codes] * (at % 2 == 0)
    return frame.assign(y=y)


@pytest.mark.parametrize("columns", [1, 4])
def test_absorbed_categories_are_told_without_any_other_input(columns):
    frame = many_levels(columns)
    told = [each for each in result_of(frame, models=["ridge"]).drivers if each.stated]
    assert {each.column for each in told} == set(frame.columns[:-1:2])
    for each in told:
        means = frame.groupby(each.column).y.mean()
        assert (each.level, each.reference) == (means.idxmax(), means.idxmin())
        assert (each.end, each.start) == pytest.approx((means.max(), means.min()))


def test_two_absorbed_categories_that_repeat_each_other_do_not_hide_their_effect():
    frame = many_levels(1)
    frame["code"] = frame.c0.str.replace("level", "zone")
    assert any(each.stated for each in result_of(frame, models=["ridge"]).drivers)


def test_one_shared_level_does_not_make_two_categories_twins():
    frame = services(fibre=3, offline=-9)
    online = smf.ols("y ~ tv + line", frame[frame.line != "none"]).fit().params
    drivers = result_of(frame, models=["linear"]).drivers
    *own, shared = sorted(abs(claim.effect) for each in drivers for claim in (each, *each.also))
    assert own == pytest.approx([online["tv[T.yes]"], online["line[T.fibre]"]])
    assert shared > 9


def billed(slopes):
    random = np.random.default_rng(0)
    parts = random.normal(size=(500, 3))
    frame = pd.DataFrame(parts, columns=["a", "b", "c"])
    frame["bill"] = parts.sum(axis=1) + random.normal(0, 0.02, 500)
    return frame.assign(y=parts @ slopes + random.normal(size=500))


def test_no_part_is_told_with_its_total_held_equal():
    frame = billed([3, 2, 2])
    result, slopes = result_of(frame, models=["linear"]), smf.ols("y ~ a + b + c", frame).fit()
    for name in "abc":
        told = driver(result, name)
        assert told.effect / told.step == pytest.approx(slopes.params[name])
        assert told.moves_with == ["bill"]


def test_a_total_is_told_where_its_parts_add_nothing():
    result = result_of(billed([2, 2, 2]), models=["linear"])
    assert [each.column for each in result.drivers if each.stated] == ["bill"]

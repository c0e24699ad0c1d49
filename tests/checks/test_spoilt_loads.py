"""A batch that is loaded twice, and an input that a failed join leaves at one value."""

import numpy as np
import pandas as pd
import pytest

from reportgen.analysis.spoilt_loads import is_loaded_twice
from tests.support import alarms, linear_table, study_of


def nights(*tables, **config):
    """The last one's result. Each night before it was sound, or released."""
    earlier = None
    for table in tables:
        found, earlier = study_of(table, earlier, models=["linear"], **config)
    return found.result


def faults(result):
    return {each.kind: each for each in result.changes.load_faults}


def customers(rows=500):
    table = linear_table(rows=rows, noise=3.0)
    plan = np.random.default_rng(1).random(rows) < 0.4
    return table.assign(plan=np.where(plan, "gold", "basic"), y=table.y + 3 * plan)


def stuck(table, start, stop):
    return table.assign(plan=table.plan.mask(table.index.isin(range(start, stop)), "basic"))


@pytest.mark.parametrize("rows", [400, 500])  # by the second, a sound load has followed it
def test_an_input_stuck_in_the_new_rows_is_held(rows):
    table = customers()
    result = nights(table[:300], stuck(table, 300, 400)[:rows])
    fault = faults(result)["stuck"]
    assert result.gate.critical == ["bad_load"]
    assert (fault.column, fault.values["places"][0]["row"]) == ("plan", 301)
    assert 100 <= fault.values["rows"] < 110


def test_dated_rows_are_judged_in_order_of_time_wherever_they_stand():
    table = customers(400).assign(day=pd.date_range("2020-01-01", periods=400))
    shuffled = stuck(table, 300, 400).sample(frac=1, random_state=0)
    assert faults(nights(table[:300], shuffled))["stuck"].column == "plan"


@pytest.mark.parametrize("order", ["as loaded", "shuffled"])
def test_what_was_always_constant_within_a_load_is_not_held(order):
    table = linear_table(rows=400)
    season = np.repeat(list("abcabcabca"), [25] * 9 + [175])
    table = table.assign(season=season, y=table.y + 3 * (season == "a"))
    tonight = table if order == "as loaded" else table.sample(frac=1, random_state=0)
    assert not faults(nights(table[:225], tonight))


def test_a_new_shop_is_not_held_for_what_describes_it_but_is_for_the_rest():
    shop = np.append(np.arange(300) % 6, [6] * 100)
    table = customers(400).assign(shop=[f"s{each}" for each in shop], area=shop % 4 * 1.5)
    table["y"] += table.area
    assert not faults(nights(table[:300], table, focus="area"))
    assert faults(nights(table[:300], stuck(table, 300, 400)))["stuck"].column == "plan"


def test_a_value_that_the_newest_rows_always_have_is_held_only_once():
    table = customers()
    first, second = stuck(table, 300, 400)[:400], stuck(table, 400, 500)
    assert not faults(nights(table[:300], first, second))


@pytest.mark.parametrize(
    ("parts", "new"),
    [([(0, 400), (200, 300)], 100), ([(0, 400), (300, 400)], 100), ([(0, 300), (200, 300)], 0)],
)
def test_a_batch_that_is_loaded_twice_is_held_and_is_not_new(parts, new):
    table = linear_table(rows=400)
    result = nights(table[:300], pd.concat([table[slice(*each)] for each in parts]))
    values = faults(result)["twice"].values
    assert "bad_load" in alarms(result)
    assert (values["rows"], values["places"][0]["row"]) == (100, parts[0][1] + 1)
    live = result.changes.live
    assert (result.changes.rows_added, live.rows if live else 0) == (new + 100, new)


@pytest.mark.parametrize("distinct", [5, 100, 1000, 10_000, 1_000_000])
def test_honest_repeats_are_no_batch(distinct):
    random = np.random.default_rng(distinct)
    for _ in range(100):
        old, added = random.choice([30, 300, 3000], 2)
        keys = (distinct * random.random(old + added) ** 3).astype(np.uint64)
        repeats = keys[old:][pd.Series(keys).duplicated()[old:]]
        assert not is_loaded_twice(repeats, added, len(keys), np.sort(keys[:old]))


def test_a_night_with_edited_steps_accepts_no_stuck_input():
    table, steps = stuck(customers(900), 300, 900), {"models": ["linear"], "where": "x0 > -9"}
    _, earlier = study_of(table[:300], models=["linear"])
    edited, earlier = study_of(table[:360], earlier, **steps)
    assert not faults(edited.result)
    assert faults(study_of(table, earlier, **steps)[0].result)["stuck"].column == "plan"

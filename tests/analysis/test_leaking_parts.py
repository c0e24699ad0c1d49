"""Inputs that are parts of the target."""

import numpy as np
import pandas as pd

from tests.support import alarms, finding, result_of


def bill():
    random = np.random.default_rng(0)
    scales = {"room": 100, "food": 40, "bar": 20}
    return pd.DataFrame({name: random.gamma(3, s, 300).round(1) for name, s in scales.items()})


def leak_in(frame):
    found = finding(result_of(frame, models=["linear"]), "leak")
    return found.severity, found.values["expression"]


def test_a_blank_part_is_nil():
    items = bill().assign(spa=np.random.default_rng(1).gamma(3, 30, 300).round(1))
    for at, name in enumerate(items):
        items.loc[items.index % 4 == at, name] = np.nan  # no row has them all
    severity, expression = leak_in(items.assign(y=items.sum(axis=1)))
    assert (severity, set(expression.split(" + "))) == ("critical", set(items))


def test_a_total_in_thousands_is_still_the_total():
    frame = bill().assign(y=bill().sum(axis=1) / 1000)
    assert leak_in(frame) == ("critical", "(room + food + bar) ÷ 1,000")


def test_most_of_the_parts_are_a_warning_on_every_verdict():
    frame = bill().assign(y=bill().sum(axis=1)).drop(columns="bar")
    result = result_of(frame, models=["linear"])
    assert leak_in(frame) == ("warning", "room + food")
    assert set(result.verdict.reasons.values()) == {"leak"}


def test_inputs_that_merely_predict_well_are_no_parts():
    noise = np.random.default_rng(1).normal(0, 20, 300)
    for offset in (0, 120):
        frame = bill().assign(y=bill().sum(axis=1) + offset + noise)
        assert "leak" not in alarms(result_of(frame, models=["linear"]))

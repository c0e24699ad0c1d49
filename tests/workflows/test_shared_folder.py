"""Jobs that are given as dicts without `out` land in one folder."""

import pytest

import reportgen
from tests.forecast.support import sales
from tests.support import linear_table

QUICK = {"target": "y", "output": {"formats": ["xlsx"]}, "compute": {"jobs": 1}}


@pytest.mark.parametrize(
    ("config", "table"),
    [
        ({"models": ["linear"]}, linear_table()),
        ({"forecast": {"horizon": 2}}, sales(shops=1, periods=120)),
    ],
)
def test_only_runs_of_one_table_are_compared(tmp_path, monkeypatch, config, table):
    monkeypatch.chdir(tmp_path)
    other = table.assign(y=50 * table.y)
    runs = [reportgen.run(QUICK | config, each).result for each in (table, other, other[-15:])]
    assert (runs[1].changes, runs[1].gate.critical) == (None, [])
    assert runs[2].gate.critical == ["bad_load"]

"""`missing` and `kind` hold for a derived column of any type, in new rows too."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.core.errors import ConfigError
from tests.support import linear_table

TABLE = pd.DataFrame(
    {
        "x": [1, -1, 2, -2, 3, 4],
        "day": pd.to_datetime(["2024-01-01", "1900-01-01", "2024-01-02"] * 2),
        "y": [1, 2, 3, 4, 5, 7],
    }
)


def derived(load, expression, **options):
    dataset = load(TABLE, derive={"z": expression}, columns={"z": options}, features=["x", "z"])
    return dataset.columns["z"], dataset.table.source.steps.derived["z"]


@pytest.mark.parametrize(
    ("expression", "marker", "blank"),
    [
        ("if(x > 2, 'none', if(x > 0, 'a', 'unk'))", "unk", [1, 3]),
        ("date(day)", "1900-01-01", [1, 4]),
        ("abs(x)", 2, [2, 3]),
    ],
)
def test_a_marker_is_blank_and_not_undefined(load, expression, marker, blank):
    column, step = derived(load, expression, missing=[marker])
    assert np.flatnonzero(column.missing()).tolist() == blank
    assert marker not in column.levels
    assert (column.reading.marked_cells, step.undefined_rows) == (2, 0)


def test_text_and_dates_take_the_kind_that_is_asked(load):
    numbers, _ = derived(load, "if(x > 0, '2.5', '7')", kind="number")
    assert numbers.values.tolist() == [2.5, 7, 2.5, 7, 2.5, 2.5]
    days, _ = derived(load, "date(day)", kind="category")
    assert days.levels == ("1900-01-01", "2024-01-01", "2024-01-02")
    with pytest.raises(ConfigError, match=r"derive\.z.*'a' is not a number"):
        derived(load, "if(x > 0, 'a', 'b')", kind="number")


@pytest.mark.parametrize(
    ("words", "options"),
    [(("a", "b"), {}), (("a", "b"), {"private": True}), (("1", "2"), {"kind": "number"})],
)
def test_new_rows_are_derived_alike(tmp_path, words, options):
    frame = linear_table()

    def predictions(last, **given):
        expression = "if(x0 > 0.5, '{}', if(x0 > -0.5, '{}', '{}'))".format(*words, last)
        config = {"target": "y", "derive": {"z": expression}, "columns": {"z": options | given}}
        config |= {"features": ["z", "x1"], "models": ["linear"], "output": {"formats": ["xlsx"]}}
        return reportgen.run(config, frame, out=tmp_path / f"out{last}").predict(frame)

    pd.testing.assert_frame_equal(predictions("unk", missing=["unk"]), predictions(""))

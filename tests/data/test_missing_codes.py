"""Codes such as -999 are read as missing where they cannot be measurements."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.config.load import load_config
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column
from reportgen.data.cells.missing_codes import without_codes
from reportgen.data.load import load_typed
from reportgen.store.model import load_model
from reportgen.store.run import StoredRun
from tests.forecast.support import prepared_for, sales
from tests.support import predict_to_frame

AGES = list(range(20, 71))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, -999], [-999]),
        ([*AGES, -999, -998, 9999, np.nan], [-999, -998, 9999]),
        ([*range(0, 90_000, 500), *[-99] * 3], [-99]),
        ([-12.5, 3, 31, *[-99.9] * 3], [-99.9]),
        ([1, 2, 3, 4, 5, *[98, 99, -9] * 3], [-9, 98, 99]),
        ([*range(100), 999], [999]),
        ([*AGES, 99, 99, 99], []),
        ([*range(100, 500), *[999] * 9], []),
        ([*range(-900, 900), *[-999] * 3], []),
        ([0, 999] * 5, []),
        ([-80, 4, 20] * 5, []),
        ([*AGES, *[-1] * 9], []),
        ([96, 97, 98, 99] * 3, []),
        ([np.nan], []),
        ([9, 19, 49, 99, 999] * 5, []),  # a price list
        ([4.99, 12.99, 25, 39.99, 999.99] * 5, []),
        ([9, 19, 49, -999] * 5, [-999]),
        ([*range(10), *[9] * 50, *[99] * 3], [99]),
    ],
)
def test_only_what_cannot_be_a_measurement_is_a_code(values, codes):
    values = np.array(values, float)
    found = without_codes(Column(ColumnReading(name="x", kind="number"), values))
    assert found.reading.codes == codes
    np.testing.assert_array_equal(found.values, np.where(np.isin(values, codes), np.nan, values))
    assert found.reading.coded_cells == np.isin(values, codes).sum()


def test_years_of_two_digits_are_no_codes():
    years = [97, 98, 99, *range(10)] * 4
    frame = pd.DataFrame({"year": years, "y": np.arange(len(years))})
    _, typed = load_typed(load_config({"target": "y"}, needs=()), frame)
    assert typed.columns["year"].values.tolist() == years


@pytest.mark.parametrize("ahead", [{"per": "dept"}, {}])
def test_a_series_may_be_numbered_99(ahead):
    numbers = {f"shop {at}": number for at, number in enumerate([1, 2, 3, 98, 99])}
    frame = sales(shops=5)
    frame["dept"] = frame.pop("shop").map(numbers)
    keys = prepared_for(frame, {"horizon": 2, **ahead}).panel.keys
    assert keys == [["99"], ["98"], ["3"], ["2"], ["1"]]


def table() -> pd.DataFrame:
    random = np.random.default_rng(0)
    age, x = random.integers(20, 71, 200), random.normal(size=200)
    y = 100 + 2 * age + 5 * x + random.normal(0, 8, 200)
    return pd.DataFrame({"age": np.where(np.arange(200) % 25, age, -999), "x": x, "y": y})


@pytest.mark.parametrize(
    ("settings", "blank"),
    [
        ({}, 8),
        ({"columns": {"AGE": {"unit": "years"}}}, 8),
        ({"derive": {"months": "12 * age"}, "exclude": ["age"]}, 8),
        ({"columns": {"AGE": {"missing": []}}}, 0),
        ({"derive": {"unknown": "age == -999"}}, 0),
        ({"models": [{"type": "linear", "formula": "y ~ x + I(age == -999)"}]}, 0),
        ({"target": "age"}, 0),
        ({"groups": "age"}, 0),
    ],
)
def test_the_config_has_the_last_word(settings, blank):
    _, typed = load_typed(load_config({"target": "y", **settings}, needs=()), table())
    assert typed.columns["age"].missing().sum() == blank


def test_a_stored_model_reads_codes_as_blanks(tmp_path):
    config = {"target": "y", "models": ["linear"], "output": {"formats": ["html"]}}
    report = reportgen.run(config, data=table(), out=tmp_path)
    known = table().query("age > 0")
    slopes = np.linalg.lstsq(known[["age", "x"]].assign(one=1), known.y)[0]
    assert report.inference.estimate["linear", "age"] == pytest.approx(slopes[0], rel=0.02)

    stored = load_model(StoredRun(next((tmp_path / "runs").iterdir())))
    coded = pd.DataFrame({"age": [-999, 999, 40, 150], "x": [0, 0, -9999, 0]})
    blank = pd.DataFrame({"age": [None, None, 40, 150], "x": [0, 0, None, 0]})
    answers = [predict_to_frame(stored, each).iloc[:, 2:] for each in (coded, blank)]
    pd.testing.assert_frame_equal(*answers)

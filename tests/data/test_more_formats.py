import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from reportgen.config.source import Source
from reportgen.core.errors import DataError
from reportgen.core.reading import ColumnReading
from reportgen.data.batches import read_batches

NESTED = [
    {"shop": {"size": 1.5, "at": {"town": "a"}}, "y": 2},
    {"shop": None, "y": 3},
    {"shop": {"size": 4.0, "at": {"town": "b"}}, "y": 5},
]
ARFF = """% made up
@RELATION\t'two words'
@attribute 'floor area'\tinteger [0,9]
@attribute town {Zürich, 'New York'}
@attribute day date "yyyy-MM-dd"
@attribute y REAL
@data
1.5,Zürich,1970-01-02,2
% a remark
?,'New York',1970-01-03,3
{0 4, 1 Zürich, 2 1970-01-04, 3 5}
"""


@pytest.mark.parametrize("form", ["lines", "wrapped", "parquet"])
def test_nested_records_are_flattened(load, tmp_path, form):
    path = tmp_path / "table"
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist(NESTED), path)
    elif form == "lines":
        path.write_text("\n".join(map(json.dumps, NESTED)))
    else:
        path.write_text(json.dumps({"fields": [{"id": "y"}], "result": {"rows": NESTED}}))
    dataset = load(path)
    assert dataset.features == ["shop.size", "shop.at.town"]
    [batch] = read_batches(Source(path=path), [ColumnReading(name="shop.size", kind="number")], {})
    for columns in (dataset.columns, batch.columns):
        assert_array_equal(columns["shop.size"].values, [1.5, np.nan, 4])


def test_periods_in_parquet_are_dates_before_pandas_is_loaded_too(load, tmp_path):
    months = pd.PeriodIndex(["1970-01", "1970-02", None, "1970-03"], freq="M")
    pd.DataFrame({"month": months, "y": [1, 2, 4, 3]}).to_parquet(tmp_path / "t.parquet")
    assert_array_equal(load(tmp_path / "t.parquet").columns["month"].values, [0, 31, np.nan, 59])
    script = """if True:
        import sys
        from reportgen.config.load import load_config
        from reportgen.data.load import load_dataset
        dataset = load_dataset(load_config({"data": sys.argv[1], "target": "y"}))[1]
        assert dataset.columns["month"].values[1] == 31
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "t.parquet"], check=True)


@pytest.mark.parametrize("pattern", ["sales", "sales/*/*/*.parquet"])
def test_partition_folders_are_columns(load, tmp_path, pattern):
    columns = {"region": ["E/W", None, "N", "N"], "year": [2023, 2023, 2023, 2024]}
    table = pa.table(columns | {"y": [1, 4, 2, 3]})
    pq.write_to_dataset(table, tmp_path / "sales", partition_cols=["region", "year"])
    (tmp_path / "sales/_SUCCESS").touch()
    dataset = load(tmp_path / pattern)
    assert dataset.y.tolist() == [1, 2, 3, 4]
    assert dataset.columns["region"].levels == ("E/W", "N")
    assert dataset.columns["region"].values.tolist() == [0, 1, 1, -1]
    assert dataset.columns["year"].values.tolist() == [2023, 2023, 2024, 2023]


def test_a_delta_table_is_not_read_as_its_files(load, tmp_path):
    (tmp_path / "_delta_log").mkdir()
    (tmp_path / "_delta_log/0.json").touch()
    (tmp_path / "old.parquet").touch()
    with pytest.raises(DataError, match="deleted rows"):
        load(tmp_path)


def test_arff(read):
    dataset = read(ARFF)
    assert_array_equal(dataset.columns["floor area"].values, [1.5, np.nan, 4])
    assert dataset.columns["town"].levels == ("New York", "Zürich")
    assert dataset.columns["day"].values.tolist() == [1, 2, 3]
    assert dataset.table.row_numbers.tolist() == [8, 10, 11]
    with pytest.raises(DataError, match="line 12: is not valid ARFF"):
        read(ARFF + "1,Zürich")


def test_the_sheet_with_the_targets_numbers_is_meant(load, tmp_path):
    book = openpyxl.Workbook()
    for row in [["variable", "meaning"], ["y", "price"], *[[f"x{n}", "in 2020"] for n in range(5)]]:
        book.active.append(row)
    data = book.create_sheet("data")
    for row in [["x", "y"], [1, 2], [2, "3.5 e"], [3, 5], [4, "1.2K"], [5, 950]]:
        data.append(row)
    book.save(tmp_path / "t.xlsx")
    assert load(tmp_path / "t.xlsx").y.tolist() == [2, 3.5, 5, 1200, 950]


SURVEY = pd.DataFrame(
    {
        "region": [1.0, 2.0, 1.0, 2.0],
        "rating": [1.0, 3.0, 5.0, 99.0],
        "day": pd.to_datetime(["1970-01-02", "1970-01-03", None, "1970-01-05"]).date,
        "y": [1.0, 2.0, 2.0, 1.0],
    }
)
LABELS = {
    "region": {1: "North", 2: "South"},
    "rating": {1: "Poor", 5: "Good"},
    "y": {1: "Low", 2: "High"},
}


@pytest.fixture(params=["sav", "dta"])
def survey(request, tmp_path):
    path = tmp_path / "survey"
    options = {"column_labels": {"rating": "How good"}, "variable_value_labels": LABELS}
    if request.param == "sav":
        pyreadstat.write_sav(SURVEY, path, missing_ranges={"rating": [99]}, **options)
    else:
        tagged = SURVEY.assign(rating=[1.0, 3.0, 5.0, "a"])
        pyreadstat.write_dta(tagged, path, missing_user_values={"rating": ["a"]}, **options)
    return path


def test_labels_and_missing_codes(load, survey):
    columns = load(survey).columns
    assert columns["region"].levels == ("North", "South")
    assert columns["rating"].reading.label == "How good"
    assert_array_equal(columns["rating"].values, [1, 3, 5, np.nan])
    assert_array_equal(columns["day"].values, [1, 2, np.nan, 4])
    assert columns["y"].values.tolist() == [1, 2, 2, 1]


@pytest.mark.parametrize("survey", ["sav"], indirect=True)
def test_new_rows_may_hold_the_codes(load, survey, save):
    columns = load(survey).columns
    expected = [columns[name].reading for name in ("region", "rating")]
    source = Source(path=save("region,rating\n2,99\nNorth,4\n"))
    [batch] = read_batches(source, expected, {"region": ["North", "South"]})
    assert batch.columns["region"].values.tolist() == [1, 0]
    assert_array_equal(batch.columns["rating"].values, [np.nan, 4])


def test_files_whose_codes_disagree_are_not_joined(load, tmp_path):
    for number, labels in enumerate([{1: "North", 2: "South"}, {1: "South", 2: "North"}]):
        path = tmp_path / f"{number}.sav"
        pyreadstat.write_sav(SURVEY, path, variable_value_labels={"region": labels})
    with pytest.raises(DataError, match=r"1\.sav, column 'region'.*other labels"):
        load(tmp_path / "*.sav")


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_a_statistical_file_is_read_whole_or_not_at_all(load, tmp_path, kind):
    path, frame = tmp_path / "t", pd.DataFrame({"x": np.arange(500) / 4, "y": np.arange(500) % 7})
    getattr(pyreadstat, f"write_{kind}")(frame, path)
    assert_array_equal(load(path).columns["x"].values, frame["x"])
    path.write_bytes(path.read_bytes()[:-1001])
    with pytest.raises(DataError, match="cut short"):
        load(path)


PAGE = """<meta charset="euc-kr"><table><tr><td>Menu<td><table><tr><td>Home</table></table>
<table>
<tr><th rowspan=2>지역<th colspan=2>2023<th colspan=2>2024
<tr><th>남<th>여<th>남<th>여
<tfoot><tr><td>합계<td>1,206<td>9<td>9<td>10</tfoot>
<tbody>
<tr><td rowspan=2>서울<td>1,200<td>2<td>3<td>2<sup>1</sup>
<tr><td><span style="display: none">00</span>2<td>3<td>2<td>&nbsp;3<!-- 7 -->
<tr><td>부산<td><b>4</b><td>4<td>4<td>5
</table>"""


def test_an_html_table_saved_as_xls(load, save):
    data = {"path": save(PAGE.encode("cp949"), "t.xls"), "decimal": "."}
    dataset = load(data, "2024 여")
    assert dataset.y.tolist() == [2, 3, 5]
    assert dataset.columns["2023 남"].values.tolist() == [1200, 2, 4]
    assert dataset.columns["지역"].values.tolist() == [1, 1, 0]
    with pytest.raises(DataError, match="cut short"):
        load(save(PAGE[:-20], "t.xls"), "2024 여")

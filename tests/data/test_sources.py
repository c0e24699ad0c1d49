import datetime as dt
import json
import re
import urllib.error
from decimal import Decimal
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal
from sklearn import datasets

from reportgen.core.errors import DataError
from reportgen.data.sources import json_records

ROWS = [["x", "y"], [1, 2], [2, 3], [3, 5]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


def test_the_sheet_that_holds_the_target_is_read(load, workbook):
    about = [["name", "meaning"], ["x", "size"], ["y", "price"]]
    dataset = load(workbook(about=about, data=[["Title"], [], *ROWS, ["Total", 10]]))
    assert (dataset.table.source.sheet, dataset.table.row_numbers.tolist()) == ("data", [4, 5, 6])


def test_two_fitting_sheets_need_a_choice(load, workbook):
    path = workbook(a=ROWS, b=[*ROWS, [4, 9]])
    with pytest.raises(DataError, match=r"'a', 'b'.*data\.sheet"):
        load(path)
    assert load({"path": path, "sheet": "B"}).rows_read == 4
    with pytest.raises(DataError, match="no sheet 'c'"):
        load({"path": path, "sheet": "c"})


def test_cells_of_mixed_types(load, workbook):
    rows = [
        [2020, "code", "when", "at", "y"],
        [1.234, "007", dt.datetime(1970, 1, 2), dt.time(6), 1],
        ["2,5", "NA", dt.datetime(1970, 1, 2, 12), dt.time(12), 2],
        ["n/a", 120, "?", None, 4],
        [3, "007", dt.datetime(1970, 1, 4), dt.time(18), 3],
    ]
    columns = load(workbook(data=rows)).columns
    assert_array_equal(columns["2020"].values, [1.234, 2.5, np.nan, 3])
    assert columns["code"].levels == ("007", "120", "NA")
    assert_array_equal(columns["when"].values, [1, 1.5, np.nan, 3])
    assert_array_equal(columns["at"].values, [0.25, 0.5, np.nan, 0.75])


def test_a_cell_in_a_far_corner_is_refused(load, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ150000"] = "y"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(DataError, match="ZZ150000"):
        load(tmp_path / "far.xlsx")
    with ZipFile(tmp_path / "far.xlsx") as stated, ZipFile(tmp_path / "bare.xlsx", "w") as bare:
        for name in stated.namelist():
            bare.writestr(name, re.sub(rb"<dimension[^>]*>", b"", stated.read(name)))
    with pytest.raises(DataError, match="limit of 100,000,000 cells"):
        load(tmp_path / "bare.xlsx")


def test_parquet_types(load, tmp_path):
    columns = {
        "a.b": pa.array([Decimal("0.1"), Decimal("1.234"), None, Decimal(7)]),
        "day": pa.array([dt.date(1970, 1, 2), None, dt.date(1969, 12, 31), dt.date(1970, 1, 1)]),
        "zoned": pa.array([0, 43200, 86400, None], pa.timestamp("s", "Asia/Seoul")),
        "level": pa.array(["b", "a", None, "b"]).dictionary_encode(),
        "wait": pa.array([1500, 0, 250, None], pa.duration("ms")),
        "list": pa.array([[1], [2], [1], None]),
        "y": pa.array([1, 2, 4, 3], pa.int8()),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet", row_group_size=3)
    read = load(tmp_path / "t.parquet").columns
    assert_array_equal(read["a.b"].values, [0.1, 1.234, np.nan, 7])
    assert_array_equal(read["day"].values, [1, np.nan, -1, 0])
    assert_array_equal(read["zoned"].instants, [0, 0.5, 1, np.nan])
    assert_array_equal(read["zoned"].values, [0.375, 0.875, 1.375, np.nan])
    assert_array_equal(read["wait"].values, [1.5, 0, 0.25, np.nan])
    assert read["level"].values.tolist() == [1, 0, -1, 1]


@pytest.mark.parametrize("jobs", [1, 2])
def test_long_tables_read_the_same_on_any_number_of_threads(load, tmp_path, jobs):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60_000, 3)), columns=list("xzy"))
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    threads = pa.cpu_count()
    for name in ("t.parquet", "t.csv"):
        columns = load(tmp_path / name, compute={"jobs": jobs}).columns
        assert_array_equal([each.values for each in columns.values()], frame.T)
    assert pa.cpu_count() == threads


@pytest.mark.parametrize("large", [0, 2**20])
def test_json_lines_with_missing_keys(load, save, monkeypatch, large):
    monkeypatch.setattr(json_records, "LARGE_BLOCK", large)
    records = [{"y": 1, "d": "1970-01-02"}, {"x": 2.5, "y": 2, "d": "1970-01-03"}, {"y": 4, "x": 1}]
    for content in ("\n".join(map(json.dumps, records)), json.dumps(records, indent=1)):
        columns = load(save(content, "t.jsonl")).columns
        assert_array_equal(columns["x"].values, [np.nan, 2.5, 1])
        assert_array_equal(columns["d"].values, [1, 2, np.nan])


def test_a_glob_matches_columns_by_name(load, save, tmp_path):
    (tmp_path / "in [1]").mkdir()
    save("x,y\n1,10\n2,\n3,30\n", "in [1]/day1.csv")
    save("x,y\n", "in [1]/day2.csv")
    save("Title\nY ;new;X\n40;a;4\n50;b;5\n60;a;6\n", "in [1]/day3.csv")
    pd.DataFrame({"x": [7.125], "y": [70]}).to_parquet(tmp_path / "in [1]/day4.parquet")
    dataset = load(tmp_path / "in [1]/day*")
    assert dataset.y.tolist() == [10, 30, 40, 50, 60, 70]
    assert dataset.columns["x"].values.tolist() == [1, 3, 4, 5, 6, 7.125]
    assert dataset.columns["new"].values.tolist() == [-1, -1, 0, 1, 0, -1]
    assert list(dataset.table.file_starts.values()) == [0, 2, 2, 5]
    save("x,price\n1,2\n", "in [1]/day5.csv")
    with pytest.raises(DataError, match=r"day5\.csv: has no column 'y'"):
        load(tmp_path / "in [1]/day*")


@pytest.mark.parametrize(
    ("name", "message"), [("no.csv", "no such file"), ("*.x", "no such"), ("", "folder")]
)
def test_paths_that_name_no_file(load, tmp_path, name, message):
    with pytest.raises(DataError, match=message):
        load(tmp_path / name)


def test_a_dataframe_is_left_as_it_was(load):
    frame = pd.DataFrame(
        {
            0: [1.0, np.inf, 3.0, 4.0],
            "whole": pd.array([1, None, 3, 5], "Int64"),
            "mixed": [1, "2.5", pd.NA, Decimal(4)],
            "level": pd.Categorical(["b", "a", None, "b"], ["z", "b", "a"]),
            "band": pd.cut([1, 2, 3, 4], 2),
            "y": [1.0, 2.0, 3.0, 5.0],
        },
        index=pd.period_range("1970-01", periods=4, freq="M"),
    )
    before = frame.copy()
    columns = load(frame).columns
    pd.testing.assert_frame_equal(frame, before)
    assert columns["date"].values.tolist() == [0, 31, 59, 90]
    assert_array_equal(columns["0"].values, [1, np.nan, 3, 4])
    assert_array_equal(columns["mixed"].values, [1, 2.5, np.nan, 4])
    assert (columns["level"].levels, len(columns["band"].levels)) == (("a", "b"), 2)
    assert not columns["y"].values.flags.writeable


def test_diabetes_is_unscaled(load):
    dataset = load({"builtin": "diabetes"}, "target")
    assert (len(dataset.y), len(dataset.features)) == (442, 10)
    assert (dataset.columns["age"].values[0], dataset.y[0]) == (59, 151)


def test_california_without_a_network(load, monkeypatch):
    def offline(**_):
        raise urllib.error.URLError("no route")

    monkeypatch.setattr(datasets, "fetch_california_housing", offline)
    with pytest.raises(DataError, match="internet connection"):
        load({"builtin": "california_housing"}, "MedHouseVal")


def test_a_label_merged_down_its_group_fills_the_group(load, workbook):
    rows = [["a", 1, 9, 2], [None, 2, None, 3], ["b", 3, 8, 5], [None, 4, 7, 6]]
    path = workbook(data=[["Title"], ["town", "x", "budget", "y"], *rows])
    book = openpyxl.load_workbook(path)
    for cells in ("A1:D1", "A3:A4", "A5:A9", "C3:C4"):
        book["data"].merge_cells(cells)
    book.save(path)
    dataset = load(path)
    assert (dataset.columns["town"].values.tolist(), dataset.rows_read) == ([0, 0, 1, 1], 4)
    assert_array_equal(dataset.columns["budget"].values, [9, np.nan, 8, 7])


@pytest.mark.parametrize("indent", [None, 2])
def test_records_wrapped_in_an_object(load, save, indent):
    records = [{"x": x, "y": y} for x, y in ROWS[1:]]
    text = json.dumps({"count": 3, "fields": ["x", "y"], "data": records}, indent=indent)
    assert load(save(text)).y.tolist() == [2, 3, 5]

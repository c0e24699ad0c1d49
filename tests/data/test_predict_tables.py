import csv
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from reportgen.config.source import Source
from reportgen.core.errors import DataError, SetupError
from reportgen.core.reading import ColumnReading
from reportgen.data.batches import read_batches, typed_cells
from reportgen.data.output.table import write_table
from reportgen.data.sources import parquet, reader
from reportgen.data.sources import text as text_files

AREA = ColumnReading(name="area", kind="number", decimal=",", markers=["-1"])
DAY = ColumnReading(name="day", kind="date", date_format="%d/%m/%Y")
CODE = ColumnReading(name="code", kind="category")
SIZE = ColumnReading(name="size", kind="number", decimal=",")
LEVELS = {"code": ["020", "060", "Seoul"]}


@pytest.fixture
def batches(save):
    def batches(content, *expected):
        source = Source(path=save(content)) if isinstance(content, str) else content
        return list(read_batches(source, list(expected), LEVELS))

    return batches


def labels(column):
    return [column.levels[code] if code >= 0 else None for code in column.values]


def test_rows_are_kept_as_written_and_typed_as_trained(batches):
    text = "note;DAY;code; Area\n007;01/02/1970;20;1.234\nNA;02/01/1970;seoul;-1\n;;99;n/a\n"
    [batch] = batches(text, AREA, DAY, CODE)
    assert_array_equal(batch.columns["area"].values, [1234, np.nan, np.nan])
    assert_array_equal(batch.columns["day"].values, [31, 1, np.nan])
    assert labels(batch.columns["code"]) == ["020", "Seoul", "99"]
    assert batch.columns["code"].levels == (*LEVELS["code"], "99")
    assert batch.to_pandas().iloc[0].tolist() == ["007", "01/02/1970", "20", "1.234"]


def test_a_plain_file_overrules_the_stored_formats(batches):
    [batch] = batches("area,size,day\n1.234,2.5,01/13/1970\n", AREA, SIZE, DAY)
    assert [each.values[0] for each in batch.columns.values()] == [1.234, 2.5, 12]


def test_a_dataframe_keeps_its_index_and_types(batches):
    frame = pd.DataFrame({"code": [20.0, np.nan], "area": [1.234, -1]}, index=[7, 3])
    [batch] = batches(frame, AREA, CODE)
    assert labels(batch.columns["code"]) == ["020", None]
    assert_array_equal(batch.columns["area"].values, [1.234, np.nan])
    pd.testing.assert_frame_equal(batch.to_pandas(), frame)


def test_a_stored_format_that_needs_the_configs_help(batches):
    stored = ColumnReading(name="day", kind="date", date_format="day %j of %Y")
    assert batches("day\nday 032 of 1970\n", stored)[0].columns["day"].values == [31]
    stored = ColumnReading(name="day", kind="date", date_format="%Y.%m")
    assert batches("day\n1970.1\n", stored)[0].columns["day"].values == [273]


@pytest.mark.parametrize(
    ("text", "expected", "message"),
    [
        ("aera,x\n1,2\n", AREA, "no column 'area'.*Did you mean 'aera'"),
        ("area,x\n1.234,2\n", AREA, "line 2.*ambiguous"),
        ("area\na\nb\nc\nd\n", AREA, "not a number"),
        ("area\n5%\n", AREA, "another scale"),
        ("area\n0.05\n", AREA.model_copy(update={"symbol": "%"}), "another scale"),
        ("area\n$5\n", AREA.model_copy(update={"symbol": "€"}), "another scale"),
        ("day\n10:30\n", DAY, "should hold dates"),
    ],
)
def test_rows_that_cannot_be_trusted_are_refused(batches, text, expected, message):
    with pytest.raises(DataError, match=message):
        batches(text, expected)


def test_large_files_come_in_batches_that_agree(batches, monkeypatch, tmp_path):
    monkeypatch.setattr(text_files, "BLOCK_CHARACTERS", 1000)
    monkeypatch.setattr(parquet, "BLOCK_CELLS", 1000)
    plain, doubtful = "01/13/1970\n" * 5, "01/02/1970\n" * 400
    parts = batches("day\n" + plain + doubtful, DAY)
    assert len(parts) > 2
    assert parts[-1].columns["day"].values[-1] == 1
    with pytest.raises(DataError, match="changes format"):
        batches("day\n" + doubtful + plain, DAY)
    pd.DataFrame({"area": np.arange(2500)}).to_parquet(tmp_path / "t.parquet")
    parts = batches(Source(path=tmp_path / "t.parquet"), AREA)
    assert list(map(len, parts)) == [1000, 1000, 500]
    write_table(tmp_path / "o.parquet", ((b, {"p": b.columns["area"].values}) for b in parts))
    assert pd.read_parquet(tmp_path / "o.parquet")["p"].tolist() == list(range(2500))


@pytest.mark.parametrize("pattern", ["day*", "day3.jsonl"])
def test_globs_and_json_lines_stream_to_the_same_output(
    batches, save, monkeypatch, tmp_path, pattern
):
    save("area,note\n1,a\n2,b\n", "day1.csv")
    save(",extra,AREA\nq,7,3\n", "day2.csv")
    save('{"area": 4}\n' * 3 + '{"area": 5.5, "note": 1}\n{"area": "?", "late": "x"}', "day3.jsonl")
    monkeypatch.setattr(text_files, "BLOCK_CHARACTERS", 20)
    outputs = []
    for limit in (2**20, 0):
        monkeypatch.setattr(reader, "STREAMED_BYTES", limit)
        parts = batches(Source(path=tmp_path / pattern), ColumnReading(name="area", kind="number"))
        assert (len(parts) > 1) == (limit == 0)
        write_table(tmp_path / "o.parquet", ((b, {"p": b.columns["area"].values}) for b in parts))
        outputs.append(pd.read_parquet(tmp_path / "o.parquet"))
    pd.testing.assert_frame_equal(*outputs)


def test_typed_cells():
    areas = typed_cells(AREA, ["1.234", "2,5", "big", "-1"], [])
    assert_array_equal(areas.values, [1.234, 2.5, np.nan, np.nan])
    days = typed_cells(DAY, ["01/02/1970", "1970-01-03", "soon", "10:30"], [])
    assert_array_equal(days.values, [31, 2, np.nan, np.nan])
    assert typed_cells(CODE, ["60", "SEOUL", "Busan"], LEVELS["code"]).values.tolist() == [1, 2, -1]


TEXTS = ["007", "=1+1", "-1+2", "@a", 'say "hi", twice', "two\nlines", "-", "<r>a</r>", "{=A1}"]
NUMBERS = [-1.5, 2, 3, 4, 5, 6, 7, 8, 9]


@pytest.fixture
def pieces(batches):
    text = pd.DataFrame({"=note": TEXTS, "x": NUMBERS}).to_csv(index=False)
    [batch] = batches(text, ColumnReading(name="x", kind="number"))
    added = {
        "prediction": np.array([-0.1 - 0.2, *[np.nan] * 8]),
        "mark": np.array(["", "a"] * 5)[1:],
    }
    return [(batch, added)]


@pytest.mark.parametrize(("suffix", "delimiter"), [("csv", ","), ("TSV", "\t")])
def test_text_output_holds_no_formula(pieces, tmp_path, suffix, delimiter):
    write_table(tmp_path / f"out.{suffix}", pieces * 2)
    with (tmp_path / f"out.{suffix}").open(newline="") as file:
        header, *rows = csv.reader(file, delimiter=delimiter)
    assert header == ["'=note", "x", "prediction", "mark"]
    assert rows[:2] == [["007", "-1.5", "-0.30000000000000004", "a"], ["'=1+1", "2.0", "", ""]]
    assert [row[0] for row in rows] == ["007", "'=1+1", "'-1+2", "'@a", *TEXTS[4:]] * 2


def test_xlsx_output_holds_no_formula(pieces, tmp_path):
    write_table(tmp_path / "out.xlsx", pieces)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (t, "s") for t in ["=note", *TEXTS]
    ]
    assert [cell.value for cell in sheet["B"][1:]] == NUMBERS


def test_jsonl_output_is_strict(pieces, tmp_path):
    write_table(tmp_path / "new" / "out.jsonl", pieces)
    records = list(map(json.loads, (tmp_path / "new" / "out.jsonl").read_text().splitlines()))
    assert records[1] == {"=note": "=1+1", "x": "2.0", "prediction": None, "mark": None}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_failure_leaves_the_earlier_file(pieces, save, suffix):
    def failing():
        yield from pieces
        raise DataError("line 99")

    path = save("earlier", f"out.{suffix}")
    with pytest.raises(DataError, match="line 99"):
        write_table(path, failing())
    assert path.read_text() == "earlier"
    assert {each.name for each in path.parent.iterdir()} == {path.name, "table.csv"}


def test_output_mistakes(pieces, tmp_path):
    with pytest.raises(DataError, match="already has a column named 'x'"):
        write_table(tmp_path / "out.csv", [(pieces[0][0], {"X": np.zeros(9)})])
    with pytest.raises(DataError, match=r"should end in \.csv"):
        write_table(tmp_path / "out.doc", pieces)
    with pytest.raises(SetupError, match="cannot be written"):
        write_table(tmp_path / "table.csv" / "out.csv", pieces)


@pytest.mark.parametrize(
    ("training", "new", "values"),
    [
        (["950", "1.4K", "2.5K"], ["47", "2.5M"], [47, 2.5e6]),
        (["293.5 K", "300 K", "310 K"], ["295K"], [295]),
        (["59:30", "1:02:03", "45:00"], ["12:30"], [12.5]),
        (["1950.5", "<1900", "2001"], ["<1900"], [1900]),
        (["1.5", "2.5 e", "3.5"], ["4.5 p", "5.5 e"], [4.5, 5.5]),
        (["13/01/50", "14/01/60", "15/01/70"], ["13/01/30"], [-14598]),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(batches, read_cells, training, new, values):
    stored = read_cells(training).reading
    [batch] = batches("\n".join(["x", *new]), stored)
    assert batch.columns["x"].values.tolist() == values


def test_a_run_stored_before_multipliers_and_centuries_keeps_its_reading(batches):
    views = ColumnReading(name="views", kind="number", symbol="K")
    day = ColumnReading(name="day", kind="date", date_format="%d/%m/%y")
    [batch] = batches("views,day\n1.5K,13/01/60\n", views, day)
    assert [column.values[0] for column in batch.columns.values()] == [1.5, 32884]


@pytest.mark.parametrize(("level", "start"), [("Seoul", b"code"), ("서울", b"\xef\xbb\xbfcode")])
def test_csv_output_tells_excel_when_it_is_not_ascii(batches, tmp_path, level, start):
    write_table(tmp_path / "o.csv", [(each, {}) for each in batches(f"code\n{level}\n", CODE)])
    assert (tmp_path / "o.csv").read_bytes().startswith(start)

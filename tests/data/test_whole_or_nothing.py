"""Faults that once gave a report on a part of the rows."""

import gzip
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from msoffcrypto.format.ooxml import OOXMLFile

from reportgen.core.errors import DataError
from reportgen.data import load as loading

ROWS = "x,y\n" + "".join(f"{n},{n * n}\n" for n in range(2000))


def test_a_temporary_folder_that_fills_up(save):
    pytest.importorskip("resource")
    script = """if True:
        import resource, sys
        from reportgen.config.load import load_config
        from reportgen.data.load import load_dataset
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
        load_dataset(load_config({"data": sys.argv[1], "target": "y"}))
    """
    command = [sys.executable, "-B", "-c", script, save(gzip.compress(ROWS.encode()))]
    assert (
        "no room for a temporary copy"
        in subprocess.run(command, capture_output=True).stderr.decode()
    )


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_file_that_is_rewritten_meanwhile(load, tmp_path, monkeypatch, name):
    path, frame = tmp_path / name, pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 9]})
    write = pd.DataFrame.to_csv if name == "t.csv" else pd.DataFrame.to_parquet
    write(frame, path)
    monkeypatch.setattr(loading, "check_width", lambda *_: write(frame[:3], path))
    with pytest.raises(DataError, match="changed while it was being read"):
        load(path)


def with_formulas(path, results):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "net", "y"])
        for row, result in enumerate(results, 1):
            sheet.write_row(row, 0, [row * 1.5, None, row * row])
            sheet.write_formula(row, 1, f"=A{row + 1}-1.5", None, result)
    return path


@pytest.mark.parametrize("stored", [0, ""])
def test_formulas_that_were_never_calculated(load, tmp_path, stored):
    path = with_formulas(tmp_path / "t.xlsx", [stored] * 4)
    with pytest.raises(DataError, match=r"row 2, column 'net'.*never calculated"):
        load(path)
    assert load(path, exclude=["net"]).features == ["x"]


def test_a_calculated_zero_is_a_value(load, tmp_path):
    path = with_formulas(tmp_path / "t.xlsx", [0, 1.5, 3, 4.5])
    assert load(path).columns["net"].values.tolist() == [0, 1.5, 3, 4.5]


def test_an_uncalculated_total_is_left_out_and_hidden_rows_are_counted(load, tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "y"], [1, 2], [2, 3], [3, 5], ["Total", "=SUM(B2:B4)"]]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "t.xlsx")
    dataset = load(tmp_path / "t.xlsx")
    assert (dataset.y.tolist(), dataset.table.source.hidden_rows) == ([2, 3, 5], 1)


def test_a_workbook_with_a_password(load, tmp_path):
    plain = with_formulas(tmp_path / "t.xlsx", [1, 2, 3])
    with plain.open("rb") as source, (tmp_path / "locked").open("wb") as locked:
        OOXMLFile(source).encrypt("sesame", locked)
    with pytest.raises(DataError, match="has a password"):
        load(tmp_path / "locked")

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from reportgen.core.errors import DataError

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2", "-3,25"], [1.5, 2, -3.25]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "1.200", "7"], [1234.5, 1200, 7]),
        (["1 234,5", "1\u00a0000", "2\u202f000"], [1234.5, 1000, 2000]),
        (["1'234.5", "2’000", "3"], [1234.5, 2000, 3]),
        (["3,80,41,754", "8,672", "1"], [38041754, 8672, 1]),
        (["$1.50 ", "-$2", "$-3", "($4)", "$(5)"], [1.5, -2, -3, -4, -5]),
        (["1,5 €", "2 €", "3€"], [1.5, 2, 3]),
        (["1,000원", "25,000원", "300원"], [1000, 25000, 300]),
        (["58.1%", "2 %", "0"], [58.1, 2, 0]),
        (["(1,200.00)", "5-", "+3", "−2"], [-1200, -5, 3, -2]),
        (["1e3", "1.5E-2", ".5", "5."], [1000, 0.015, 0.5, 5]),
        (["0.123", "1.234", "2.345"], [0.123, 1.234, 2.345]),
        (["12.5 m2", "30 m2", "7 m2"], [12.5, 30, 7]),
        (["1'200.-", "CHF 35.–", "7.50"], [1200, 35, 7.5]),
        (["1.200,- €", "35,-", "7,50 €"], [1200, 35, 7.5]),
        (["\\1,000", "\\25,000", "\\300"], [1000, 25000, 300]),
        (["850 sq ft", "1,200 sq ft", "90 sq ft"], [850, 1200, 90]),
        (["\u200e12", "3\u200b", '=""4.5""'], [12, 3, 4.5]),
        (["１２", " 3 ", "\t4"], [12, 3, 4]),
        (["TRUE", "false", "True"], [1, 0, 1]),
        (["1", "?", "-", "N/A", "#N/A", "", "NA", "None", "#DIV/0!", "2"], [1, *[NAN] * 8, 2]),
    ],
)
def test_forms(read_cells, cells, values):
    column = read_cells(cells)
    assert (column.kind, column.reading.stray_cells) == ("number", 0)
    assert_array_equal(column.values, values)


def test_hard_floats_are_rounded_correctly(read_cells):
    cells = ["0.1", "2.2250738585072011e-308", "9007199254740993", "8.41e21", "0.30000000000000004"]
    expected = list(map(float, cells))
    assert read_cells(cells).values.tolist() == expected
    assert read_cells([cell.replace(".", ",") for cell in cells]).values.tolist() == expected
    assert read_cells([f"${cell}" for cell in cells]).values.tolist() == expected


def test_strays_and_infinities_are_missing_and_counted(read_cells):
    column = read_cells([*map(str, range(30)), "about 5", "unknown", "inf", "-Infinity"])
    assert (column.reading.stray_cells, column.reading.infinite_cells) == (2, 2)
    assert column.missing().sum() == 4


def test_a_frequent_word_does_not_turn_measurements_into_a_category(read_cells):
    assert read_cells([f"{i}.5" for i in range(30)] + ["not measured"] * 25).kind == "number"


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3", "4+"] * 5,
        ["020", "060", "120"],
        ["1st", "2nd", "3rd"],
        ["1등급", "2등급"] * 2,
    ],
)
def test_codes_and_scales_are_categories(read_cells, cells):
    assert read_cells(cells).levels == tuple(sorted(set(cells)))


def test_a_late_decimal_is_not_missed(read_cells):
    assert read_cells([*map(str, range(500)), "1,6"]).values[-1] == 1.6


def test_markers_match_by_spelling_or_by_value(read_cells):
    column = read_cells(["1,5", "-200", "-200,00", "refused", "3"], missing=[-200, "refused"])
    assert_array_equal(column.values, [1.5, NAN, NAN, NAN, 3])
    assert (column.reading.marked_cells, column.reading.stray_cells) == (3, 0)


@pytest.mark.parametrize(
    ("delimiter", "cell", "neighbour", "value"),
    [
        (",", "1.234", "7", 1.234),
        ("\t", "1.234", "7", 1.234),
        (",", "1,234", "7", 1234),
        (";", "1.234", "7.5", 1.234),
        (";", "1,234", "7.5", 1234),
        (";", "1.234", "7,5", 1234),
        (";", "1,234", "7,5", 1.234),
        (";", "1.234", "7", None),
        ("\t", "1,234", "7", None),
        (",", "1.234", "7,5", None),
    ],
)
def test_the_table_settles_what_a_column_leaves_open(read, delimiter, cell, neighbour, value):
    rows = [["x", "z", "y"], [cell, neighbour, "1"], ["5", "8", "2"], ["6", "9", "4"]]
    text = "\n".join(delimiter.join(f'"{each}"' for each in row) for row in rows)
    if value is not None:
        assert read(text).columns["x"].values[0] == value
        return
    with pytest.raises(DataError, match=rf"line 2, column 'x': '{cell}'.*columns\.x\.decimal"):
        read(text)
    assert read(text, exclude=["x"]).features == read(text, features=["z"]).features == ["z"]
    assert read(text, columns={"x": {"decimal": cell[1]}}).columns["x"].values[0] == 1.234


def test_thousands_that_lost_their_last_zeros(read):
    text = 'x,y\n"1,5",25.461\n"2,5",28.9\n3,24\n4,30.814\n5,850\n'
    with pytest.raises(DataError, match="ambiguous"):
        read(text)
    by_comma, by_point = (read(text, columns={"y": {"decimal": mark}}).y for mark in ",.")
    assert by_comma.tolist() == [25461, 28900, 24000, 30814, 850]
    assert by_point.tolist() == [25.461, 28.9, 24, 30.814, 850]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["1.5", "2,5", "3.5", "4,5"], {}, "line 3.*'2,5' does not fit"),
        (["1.5", "2.5", "3.5"], {"decimal": ","}, "'1.5' does not fit"),
        (["$1", "$2", "€3"], {}, "line 4.*different units"),
        ([*map(str, range(900, 930)), "1.2t", "3t", "2t", "5t"], {}, "'1.2t'.*different units"),
        (["5%", "7%", "0.06"], {}, "different units"),
        (
            ["12.5 kg", "13 kg", "900 g", "800 g", "7 kg", "1 g"],
            {"kind": "number"},
            "different units",
        ),
        (["a", "b", "c", "d"], {"kind": "number"}, "'a' is not a number"),
    ],
)
def test_contradictions_are_refused(read_cells, cells, options, message):
    with pytest.raises(DataError, match=message):
        read_cells(cells, **options)

"""Numbers with multipliers, limits and flags are read. Cells that are not, are named."""

import numpy as np
import pytest

from reportgen.core.errors import DataError

WHOLE = [str(n) for n in range(100, 160)]
MEASURED = [f"{n}.5" for n in range(60)]


@pytest.mark.parametrize(
    ("cells", "values", "symbol"),
    [
        (["47", "1.4K", "331.3K", "1.1M", "2B"], [47, 1400, 331_300, 1.1e6, 2e9], None),
        (["$950k", "$1.2m", "$3bn"], [950e3, 1.2e6, 3e9], "$"),
        (["1,5 Mio. €", "900 K €", "2 M€"], [1.5e6, 9e5, 2e6], "€"),
        (["9,500", "1.2만", "3,000만", "2억"], [9500, 12e3, 3e7, 2e8], None),
        (["3억 5,000만원", "1억2천5백만원", "9,000만원"], [3.5e8, 1.25e8, 9e7], "원"),
        (["293.5 K", "300 K", "310 K"], [293.5, 300, 310], "K"),
        (["1.5m", "2.5m", "3m"], [1.5, 2.5, 3], "m"),
        (["1.5조", "9,000억", "2조"], [1.5e12, 9e11, 2e12], None),
        (["1조", "2조", "3.5조"], [1, 2, 3.5], "조"),
        (["8GB", "16GB", "8GB"], [8, 16, 8], "GB"),
        (["<1", "2.5", ">95", "≤ 0.2", "90+"], [0.5, 2.5, 95, 0.1, 90], None),
        (["<-5", "2.5", "10 이상"], [-5, 2.5, 10], None),
        (["1.02 e", "14.2*", "61#", "3", "4 (p)", "5[12]"], [1.02, 14.2, 61, 3, 4, 5], None),
        (["25:30", "4:15", "-0:30"], [25.5, 4.25, -0.5], "h"),
        (["25:30:00", "23:15", "26:00:00"], [25.5, 23.25, 26], "h"),
        (["59:30", "1:02:15", "45:00"], [59.5, 62.25, 45], "min"),
        (["1h 30m", "45m", "2시간 15분"], [1.5, 0.75, 2.25], "h"),
    ],
)
def test_forms(read_cells, cells, values, symbol):
    column = read_cells(cells)
    assert (column.values.tolist(), column.reading.symbol) == (values, symbol)


def test_what_was_done_is_counted(read_cells):
    reading = read_cells([*MEASURED, "<1", ">95", ">95", "1.5 e", "1.5K", ":", "oops"]).reading
    assert (reading.cells_below_limit, reading.cells_above_limit) == (1, 2)
    assert (reading.flagged_cells, reading.multiplied_cells, reading.stray_cells) == (1, 1, 1)
    assert reading.stray_share == 1 / 66


@pytest.mark.parametrize(
    "cells",
    [
        [*WHOLE, "651-1", "4-1", "29-3"],
        [*WHOLE, "12A", "12B", "7B", "9C"],
        ["<=50K", ">50K"] * 3,
        ["1B", "2B", "3B"] * 3,
        ["128GB", "256GB"] * 40 + ["1TB"] * 3,
    ],
)
def test_labels_stay_labels(read_cells, cells):
    assert read_cells(cells).levels == tuple(sorted(set(cells)))


@pytest.mark.parametrize(
    "odd",
    [
        ["10-15", "20-25", "30-35"],
        ["trace"] * 3,
        ["1 1/2", "2 3/4", "3 1/8"],
        ["1억 2,000", "2억 500", "3억 7,000"],
        ["one", "two", "three", "four"],
    ],
)
def test_unread_cells_that_are_alike_or_many_stop_the_run(read_cells, odd):
    with pytest.raises(DataError, match=rf"line 62.*'{odd[0]}' and \d more.*columns\.x\.missing"):
        read_cells(WHOLE + odd)
    assert read_cells(WHOLE + odd, missing=odd).missing().sum() == len(odd)


@pytest.mark.parametrize(
    ("cells", "odd"), [(WHOLE, "12B"), (MEASURED, "2.5 cr"), ([f"${n}" for n in MEASURED], "150c")]
)
def test_a_letter_that_does_not_fit_the_column_is_not_guessed_at(read_cells, cells, odd):
    assert np.isnan(read_cells([*cells, odd]).values[-1])


def test_a_target_of_limits_alone_is_refused(read):
    with pytest.raises(DataError, match="holds only limits"):
        read("x,y\n1,<=50K\n2,>50K\n3,>90K\n")


@pytest.mark.parametrize("at", [0, 50])
@pytest.mark.parametrize(
    ("usual", "odd", "value"), [("48,780", "0,500", 48780), ("1.234", "1.234.567", 1.234)]
)
def test_one_cell_does_not_settle_the_decimal_mark(read_cells, at, usual, odd, value):
    cells = [usual] * 50
    cells.insert(at, odd)
    column = read_cells(cells)
    assert (column.values[1], column.reading.stray_cells) == (value, 1)


def test_one_cell_is_not_believed_where_nothing_else_tells(read_cells):
    with pytest.raises(DataError, match="ambiguous"):
        read_cells(["48,780"] * 50 + ["0,500"], delimiter="\t")


def test_one_late_hour_among_clock_times_is_a_slip(read_cells):
    column = read_cells([f"{hour}:15" for hour in range(24)] + ["25:30"])
    assert (column.reading.time_of_day, column.reading.stray_cells) == (True, 1)

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from reportgen.core.errors import DataError

MOMENTS = [datetime(2023, 11, 5, 7, 4, 9) + timedelta(days=11 * i, hours=5 * i) for i in range(40)]


def days(*texts):
    moments = map(datetime.fromisoformat, texts)
    return [each.replace(tzinfo=each.tzinfo or UTC).timestamp() / 86400 for each in moments]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y. %m. %d.", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"),
        *("%d.%m.%y", "%m/%d/%y", "%y-%m-%d", "%Y년 %m월 %d일", "%Y%m%d", "%d %b %Y", "%d-%b-%y"),
        *("%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%Y-%m", "%Y.%m", "%b %Y"),
    ],
)
def test_forms_agree_with_strptime(read_cells, form):
    moments = MOMENTS + [MOMENTS[0] + timedelta(days=i) for i in range(31)]
    cells = [moment.strftime(form) for moment in moments]
    column = read_cells(cells)
    assert (column.kind, column.reading.date_format) == ("date", form)
    assert column.values.tolist() == days(*(datetime.strptime(c, form).isoformat() for c in cells))


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [
        ("2024-01-31T10:30:00Z", "2024-01-31T10:30"),
        ("2024-01-31 10:30:00.250+05:30", "2024-01-31T05:00:00.25"),
        ("2024-01-31T22:00-0400", "2024-02-01T02:00"),
        ("2024. 1. 31. 오후 3:05", "2024-01-31T15:05"),
        ("2024년 1월 31일 (수)", "2024-01-31"),
        ("Wednesday, January 31st, 2024", "2024-01-31"),
        ("1/31/2024 12:10 AM", "2024-01-31T00:10"),
        ("2024-01-31 10:30:00 KST", "2024-01-31T01:30"),
        ("2024-01-31 10:30:00 +0900 KST", "2024-01-31T01:30"),
        ("January 31, 2024 at 3:05 p.m.", "2024-01-31T15:05"),
        ("Wed Jan 31 10:30:00 2024", "2024-01-31T10:30"),
        ("31JAN2024:10:30:00", "2024-01-31T10:30"),
        ("20240131T103000Z", "2024-01-31T10:30"),
        ("2024-01-31 18", "2024-01-31T18:00"),
        ("2024Q3", "2024-07-01"),
        ("\t1907-10-01", "1907-10-01"),
    ],
)
def test_other_spellings(read_cells, cell, meaning):
    column = read_cells([cell] * 3)
    in_utc = column.values if column.instants is None else column.instants
    assert in_utc.tolist() == days(meaning) * 3


@pytest.mark.parametrize("cells", [["18:00", "6:00", "0:45"], ["18.00.00", "06.00.00", "00.45.00"]])
def test_clock_times(read_cells, cells):
    column = read_cells(cells)
    assert column.reading.time_of_day
    assert column.values.tolist() == [0.75, 0.25, 45 / 1440]


def test_october_without_its_zero(read_cells):
    column = read_cells(["2015.09", "2015.1", "2015.11"], name="기간")
    assert column.values.tolist() == days("2015-09-01", "2015-10-01", "2015-11-01")


@pytest.mark.parametrize("cells", [["45322", "45323", "45324"], ["1706659200", "1706745600"] * 2])
def test_serials_are_dates_only_under_a_date_name(read_cells, cells):
    assert read_cells(cells, name="sale_date").values[0] == days("2024-01-31")[0]
    assert read_cells(cells, name="updates").kind == "number"


@pytest.mark.parametrize("cells", [["2015.1", "2015.5", "2016.25"], ["2019", "2020", "2021"]])
def test_numbers_near_years_stay_numbers(read_cells, cells):
    assert read_cells(cells).kind == "number"


def test_ambiguous_order_is_refused_until_a_format_is_given(read_cells):
    cells = ["01/02/2024", "03/02/2024", "04/05/2024"]
    with pytest.raises(DataError, match=r"'01/02/2024'.*date_format to '%d/%m/%Y' or '%m/%d/%Y'"):
        read_cells(cells)
    assert read_cells(cells, date_format="%m/%d/%Y").values[0] == days("2024-01-02")[0]
    with pytest.raises(DataError, match="is not a date in the format %Y-%m-%d"):
        read_cells(cells, date_format="%Y-%m-%d")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_an_even_monthly_step_settles_the_order(read_cells, form):
    cells = [datetime(2022 + i // 12, i % 12 + 1, 1).strftime(form) for i in range(18)]
    assert read_cells(cells).reading.date_format == form
    with pytest.raises(DataError, match="ambiguous"):  # as even a step as twelve days of January
        read_cells(cells[:12])


def test_another_column_settles_the_order(read):
    text = "a,b,y\n01/02/2024,01/13/2024,1\n03/02/2024,02/14/2024,2\n04/05/2024,03/01/2024,4\n"
    assert read(text).columns["a"].values[0] == days("2024-01-02")[0]


@pytest.mark.parametrize("odd", ["02/14/2024", "2024-02-03"])
def test_two_formats_in_a_column_are_refused(read_cells, odd):
    with pytest.raises(DataError, match=f"line 5.*'{odd}'.*different formats"):
        read_cells(["13/02/2024", "14/02/2024", "01/03/2024", odd])


def test_impossible_dates_and_words_are_counted(read_cells):
    column = read_cells(
        [f"2024-01-{day:02}" for day in range(1, 30)] + ["2024-02-30", "soon", "NA"]
    )
    assert (column.reading.stray_cells, np.isnan(column.values).sum()) == (2, 3)


@pytest.mark.parametrize("name", ["일자리 수", "일시불", "sales_to_date", "YearToDate"])
def test_amounts_under_a_name_that_only_contains_a_date_word(read_cells, name):
    assert read_cells(["45322", "31000", "52000"], name=name).kind == "number"


@pytest.mark.parametrize("cell", ["2024013118", "202401311800", "20240131180000"])
def test_times_written_as_digits_alone(read_cells, cell):
    assert read_cells([cell] * 3, name="일시").values[0] == days("2024-01-31T18:00")[0]
    assert read_cells([cell] * 3, name="account").kind == "number"


@pytest.mark.parametrize("form", ["%b-%y", "%y-%b"])
def test_excels_months_are_told_from_days_without_a_year(read_cells, form):
    months = [datetime(2023 + n // 12, n % 12 + 1, 1) for n in range(18)]
    column = read_cells([month.strftime(form) for month in months])
    assert column.values.tolist() == days(*(month.isoformat() for month in months))
    spaced = [[datetime(2023, 1, 1) + timedelta(n) for n in range(0, 365, by)] for by in (1, 7)]
    halves = [month.replace(day=day) for month in months[:12] for day in (1, 15)]
    for dates in (*spaced, halves):
        assert read_cells([day.strftime(form.replace("y", "d")) for day in dates]).kind != "date"


def test_hourly_stamps_are_told_from_unix_times(read_cells):
    stamps = read_cells(["1999123123", "2000010100", "2000010101"], name="date")
    assert stamps.values[1] == days("2000-01-01")[0]
    unix = read_cells(["1900000000", "1900086400", "1900172800"], name="date")
    assert unix.reading.date_format == "Unix seconds"


def test_a_column_named_day_holds_serials_or_a_count(read_cells):
    assert read_cells(["45322", "45323", "45324"], name="Day").kind == "date"
    assert read_cells(["1", "2", "365"], name="Day").kind == "number"


@pytest.mark.parametrize("years", [range(1950, 1995), range(1925, 2021), range(2024, 2041)])
@pytest.mark.parametrize("options", [{}, {"date_format": "%m/%d/%y"}])
def test_two_digit_years_stay_together_and_out_of_the_far_future(read_cells, years, options):
    column = read_cells([f"03/15/{year % 100:02}" for year in years], **options)
    assert column.values.tolist() == days(*(f"{year}-03-15" for year in years))


@pytest.mark.parametrize("odd", ["02/14/2024", "2024-02-03"])
def test_one_odd_date_does_not_stop_the_run(read_cells, odd):
    column = read_cells([f"{day:02}/01/2024" for day in range(1, 30)] + [odd])
    assert (column.reading.date_format, column.reading.stray_cells) == ("%d/%m/%Y", 1)


def test_one_odd_date_does_not_settle_the_order(read_cells):
    cells = [f"{1 + n % 7:02}/{1 + n % 11:02}/2024" for n in range(40)]
    with pytest.raises(DataError, match="ambiguous"):
        read_cells([*cells, "13/02/2024"])


def test_unread_dates_that_share_a_form_stop_the_run(read_cells):
    cells = [f"2024-01-{day:02}" for day in range(1, 30)]
    with pytest.raises(DataError, match="'week 1' and 2 more cells cannot be read as dates"):
        read_cells([*cells, "week 1", "week 2", "week 13"])

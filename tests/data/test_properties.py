"""One table in many forms reads back the same, and no input ends in a traceback."""

import random
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from reportgen.config.source import Source
from reportgen.core.errors import ReportgenError
from reportgen.core.reading import ColumnReading
from reportgen.data.batches import read_batches, typed_cells
from reportgen.data.output.table import write_table
from reportgen.data.sources.peek import peek_names

ROWS = 40
PIECES = [
    *"0123456789" * 3,
    *'.,,;\t-+/:() "\n%$eET',
    *("2024", "01", "13", "000", "Jan", "년", "월", "PM", "Z", "inf", "NA", "Total", "€", "٣", "²"),
    *("\0", "\r", "\ufeff", "#", "true", "1e999", "9" * 30, "2024-01-31", "10:30", "1/2/24", "ſep"),
]


def make_table(seed):
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "day": pd.Timestamp("2021-03-13") + pd.to_timedelta(draw.integers(0, 900, ROWS), "D"),
            "place": draw.choice(["NA", "None", "a, b", 'the "old" town', "x;y"], ROWS),
            "code": draw.choice(["007", "020", "120"], ROWS),
            "flag": draw.random(ROWS) < 0.5,
            "amount": draw.normal(0, 10.0 ** draw.integers(0, 8), ROWS).round(2),
            "y": draw.normal(5000, 3000, ROWS).round(1),
        }
    )
    frame.loc[draw.integers(0, ROWS, 3), "amount"] = np.nan
    return frame


def assert_holds(dataset, frame):
    columns = dataset.columns
    assert {dataset.target, *dataset.features} == set(frame)
    assert_array_equal(columns["day"].values, (frame["day"] - pd.Timestamp(0)).dt.days)
    for name in ("flag", "amount", "y"):
        assert_array_equal(columns[name].values, frame[name].astype(float))
    for name in ("place", "code"):
        assert_array_equal(np.array(columns[name].levels)[columns[name].values], frame[name])


@pytest.mark.parametrize("seed", range(60))
def test_any_way_of_writing_text_reads_back_the_same(read, seed):
    frame, pick = make_table(seed), random.Random(seed).choice
    decimal, group = pick([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")])
    sign, negative = pick(["{}", "${}", "{} €", " {} "]), pick(["-{}", "({})", "{}-"])
    marker = pick(["", "?", "-", "N/A", "#N/A"])

    def written(value):
        digits = f"{abs(value):,.2f}".translate({ord(","): group, ord("."): decimal})
        return (negative if value < 0 else "{}").format(sign.format(digits))

    cells = frame.assign(
        day=frame["day"].dt.strftime(pick(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])),
        amount=frame["amount"].map(written, na_action="ignore").fillna(marker),
        y=frame["y"].map(written),
    )[list(frame)[:: pick([1, -1])]]
    text = cells.to_csv(index=False, sep=pick(",;\t|"), quoting=pick([0, 1]), lineterminator="\n")
    text = pick(["", "Sales\n\n", "# by us, today\n"]) + text + pick(["", "\n\n", "\nSource: us\n"])
    text = text.replace("\n", pick(["\n", "\r\n"]))
    assert_holds(read(text.encode(pick(["utf-8", "utf-8-sig", "utf-16"]))), frame)


@pytest.mark.parametrize("seed", range(3))
def test_every_file_format_reads_back_the_same(load, tmp_path, seed):
    frame = make_table(seed)
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=seed, startcol=seed)
    frame.to_excel(tmp_path / "t.ods", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(
        tmp_path / "t.jsonl", orient="records", lines=True, date_format="iso", double_precision=2
    )
    frame.to_csv(tmp_path / "t.csv.gz", index=False)
    for path in list(tmp_path.iterdir()):
        assert_holds(dataset := load(path), frame)
        expected = [dataset.columns[name].reading for name in dataset.features]
        for suffix in (".csv", ".parquet", ".xlsx", ".jsonl"):
            copy = tmp_path / f"copy{suffix}"
            write_table(copy, ((b, {}) for b in read_batches(Source(path=path), expected, {})))
            assert_holds(load(copy), frame)
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        frame.to_sql("t", connection, index=False)
    assert_holds(
        load({"sql": {"url": f"sqlite:///{tmp_path}/t.db", "query": "select * from t"}}), frame
    )
    assert_holds(load(frame), frame)


def scramble(draw, text):
    characters = list(text)
    for _ in range(draw.randint(0, 4)):
        at = draw.randint(0, len(characters))
        characters[at : at + draw.choice([0, 0, 1, 2])] = draw.choices(PIECES, k=draw.randint(0, 2))
    return "".join(characters)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_damaged_cells_give_a_result_or_a_message(load, seed):
    draw = random.Random(seed)
    starts = [
        "",
        "1.234",
        "1,234.50",
        "($5)",
        "01/02/2024",
        "18.00.00",
        "2024-01-31T10:30:00+09:00",
    ]
    starts += ["3 Jan 24", "2015.01", "20240131", "12.5 kg", "2024년 1월 2일 오후 3시", "5%"]
    for _ in range(120):
        start = draw.choice(starts)
        cells = [scramble(draw, start) if draw.random() < 0.4 else start for _ in range(6)]
        options = draw.choice(
            [{}, {}, {"kind": "date"}, {"kind": "number"}, {"decimal": ","}, {"missing": ["1"]}]
        )
        if draw.random() < 0.2:
            cells[0] = draw.choice([1.5, 7, True, pd.Timestamp(0), 10**30, b"\xff"])
        frame = pd.DataFrame({"x": cells, "z": range(6), "y": [1, 3, 2, 5, 4, 9]})
        with suppress(ReportgenError):
            for column in load(frame, columns={"x": options}).columns.values():
                assert not np.isinf(column.values).any()
        reading = ColumnReading(name="x", kind=draw.choice(["number", "date", "category"]))
        assert len(typed_cells(reading, cells[1:], ["a"]).values) == 5
        with suppress(ReportgenError):
            list(read_batches(frame, [reading], {"x": ["a"]}))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_damaged_files_give_a_result_or_a_message(load, save, seed):
    draw, frame = random.Random(seed), make_table(seed)[:5]
    texts = [frame.to_csv(index=False), "x;y\n1,5;2\n3;4\n5;7\n", "y\n", '{"y": 1, "x": 2}\n' * 3]
    for _ in range(120):
        text = scramble(draw, draw.choice(texts))
        path = save(text.encode()[: draw.choice([None, None, draw.randint(0, len(text))])])
        source = {"path": path} | draw.choice([{}, {}, {}, {"header_row": 2}, {"delimiter": ";"}])
        with suppress(ReportgenError):
            load(source)
        with suppress(ReportgenError):
            peek_names(Source(**source), "y")
        with suppress(ReportgenError):
            batches = read_batches(Source(**source), [ColumnReading(name="y", kind="number")], {})
            write_table(path.with_name("out.csv"), ((batch, {}) for batch in batches))

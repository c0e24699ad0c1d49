import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest

from reportgen.config.source import Source
from reportgen.core.errors import ConfigError, DataError
from reportgen.data.sources import files, text
from reportgen.data.sources.peek import peek_names

HEADER, ROWS = "town,x,y\n", "a,1.5,10\nb,2.5,20\na,3.5,35\nb,4.5,40\na,0.5,50\nb,7.5,65\n"
CLEAN = HEADER + ROWS


def zipped(content, names=("table.csv",)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


FORMS = {
    "titles": "Sales, 2024\ny\n\n" + CLEAN,
    "padded title": "Sales report,,\n,,\n" + CLEAN,
    "group names": "Where,Values,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "units": HEADER + ",m,EUR\n" + ROWS,
    "total": CLEAN + "Total,20,220\n",
    "total on top": HEADER + "합계,20,220\n" + ROWS,
    "unlabelled total": CLEAN + ",20,220\n",
    "total and average": CLEAN + "\nTotal,,220\nAverage,,36.7\n",
    "total in other words": CLEAN + "Total general,3.3,220\n",
    "whole country on top": HEADER + "전국,20,220\n" + ROWS,
    "statistics": CLEAN + "Mean,3.3,36.7\nStd. Dev.,2.5,19.9\nMax,7.5,65\n",
    "pivot margin": CLEAN + "All,3.33,36.67\n",
    "subtotals": CLEAN.replace("35\n", "35\nEast Total,,65\n") + "West Total,,155\nTotal,,220\n",
    "subtotals on top": HEADER + "동부 소계,,65\n" + ROWS.replace("35\n", "35\n서부 소계,,155\n"),
    "numpy": "# " + CLEAN.replace(",", " "),
    "R": HEADER + "".join(f"{n},{row}\n" for n, row in enumerate(ROWS.split(), 1)),
    "R with quoted names": HEADER
    + "".join(f'"car {9 - n}",{row}\n' for n, row in enumerate(ROWS.split())),
    "short units": (HEADER + "m,EUR\n" + ROWS).replace(",", "  "),
    "spaces and tabs": CLEAN.replace("a,", "a\t").replace(",", " \t ").replace("x \t", "x"),
    "three header rows": "town,Values,y\ntown,Sizes,y\n" + HEADER + "합계,20,220\n" + ROWS,
    "the target in an upper row": ",y,Weekly\n" + CLEAN,
    "two rows of units": HEADER + ",metres,euros\n,(m),(EUR)\nTotal,20,220\n" + ROWS,
    "units with digits": HEADER + ",1000 t,EUR\n" + ROWS,
    "a row of field widths": HEADER + "5s,8n,14n\n" + ROWS,
    "footnotes": CLEAN + "\nSource: the office, 2024\n* provisional\n",
    "padded footnotes": CLEAN + ",,\nProvisional,,\nNote: rounded,,\n",
    "row count": CLEAN + "(6 rows)\n",
    "comment": HEADER + "# checked\n" + ROWS,
    "repeated header": CLEAN.replace("b,4.5", HEADER + "b,4.5"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing on rows only": HEADER + ROWS.replace("\n", ",\n"),
    "trailing on the header only": "town,x,y,\n" + ROWS,
    "trailing on one row": CLEAN.replace("35\n", "35,,\n"),
    "blank lines": CLEAN.replace("\n", "\n\n") + " \n\t\n",
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "spaces and quotes": "".join(
        ", ".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()
    ),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "old mac": CLEAN.replace("\n", "\r").rstrip(),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped(CLEAN, ["table.csv", "__MACOSX/._table.csv"]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("block", [20, 2**20])
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, save, monkeypatch, form, block):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", block)
    dataset = read(FORMS[form])
    assert (dataset.rows_read, dataset.features) == (6, ["town", "x"])
    assert dataset.y.tolist() == [10, 20, 35, 40, 50, 65]
    assert dataset.columns["x"].values.tolist() == [1.5, 2.5, 3.5, 4.5, 0.5, 7.5]
    assert dataset.columns["town"].levels == ("a", "b")
    assert {"town", "x", "y"} <= set(peek_names(Source(path=save(FORMS[form])), "y"))


@pytest.mark.parametrize("block", [5, 30, 2**20])
def test_line_numbers_and_counts(read, monkeypatch, block):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", block)
    dataset = read('Title\n\nx,"long\nname",y\n1,a,1\n\n2,"b\nc",2\n3,a,\n4,a,5\nSource: us\n')
    assert dataset.table.row_numbers.tolist() == [5, 7, 10]
    source = dataset.table.source
    assert (source.rows_above_header, source.empty_rows, source.note_rows) == (2, 1, 1)
    assert dataset.columns["long\nname"].levels == ("a", "b\nc")


@pytest.mark.parametrize("last", ["Average,5,6", "New Zealand,,", "#N/A,5,6"])
def test_real_last_rows_are_kept(read, last):
    assert read(CLEAN + last).rows_read == 7


def test_a_level_called_total_is_kept(read):
    assert read(CLEAN + "Total,1,2\nTotal,3,4").rows_read == 8


def test_levels_that_sound_like_summaries_but_sum_nothing_are_kept(read):
    assert read(CLEAN + "Total Wine,1,2\n" + ROWS + "Total Wine,3,4\nAll,1,2\n").rows_read == 15


def test_subtotals_in_a_column_of_numbers(read):
    years = [[f"{year},{n},{n * year}" for n in range(1, 21)] for year in (2023, 2024)]
    rows = [*years[0], f"2023 Total,,{210 * 2023}", *years[1], f"2024 Total,,{210 * 2024}"]
    dataset = read("\n".join(["year,x,y", *rows]))
    assert (len(dataset.y), dataset.table.source.note_rows) == (40, 2)


def test_a_totals_row_that_follows_a_whole_block(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", len(ROWS) * 10 - 1)
    assert read(HEADER + ROWS * 30 + "Total,1,1\n\n\n").rows_read == 180


def test_a_doubling_series_does_not_end_in_a_total(read):
    assert len(read("x,y\n" + "".join(f"{i},{max(1, 2 ** (i - 1))}\n" for i in range(9))).y) == 9


def test_repeated_and_empty_names(read):
    dataset = read("a,a,a (2),, y \n1,2,3,.4,5\n2,3,4,.5,7\n3,5,5,.7,8\n", "Y")
    assert dataset.features == ["a", "a (3)", "a (2)", "column 4"]


def test_a_padding_column_of_commas_is_empty(read):
    dataset = read("x;y;;,,,\n1,5;2;;\n2;3;;,\n3,5;5;;,,\n;;;,,,\n")
    assert (dataset.rows_read, dataset.table.source.empty_columns) == (3, 2)


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp949", "평균기온(℃)"), ("cp1252", "Größe in m²"), ("utf-8", "−Δ")]
)
def test_encodings_are_detected(read, encoding, name):
    assert read(CLEAN.replace("x", name).encode(encoding)).features == ["town", name]


def test_overrides(read):
    content = ("y:x\n" + CLEAN.replace("x", "面積").replace(",", ":")).encode("shift_jis")
    overrides = {"encoding": "shift_jis", "delimiter": ":", "header_row": 2}
    assert read(content, data=overrides).features == ["town", "面積"]


@pytest.mark.parametrize(
    "wrong", [{"delimiter": "ab"}, {"delimiter": '"'}, {"encoding": "zip"}, {"encoding": "nope"}]
)
def test_bad_overrides(read, wrong):
    with pytest.raises(ConfigError, match=next(iter(wrong))):
        read(CLEAN, data=wrong)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        ("\n \n", "is empty"),
        (HEADER, "no rows"),
        (bytes(range(256)) * 9, "not a table"),
        ("<!DOCTYPE html><html>Please log in", "web page"),
        (CLEAN + "a,1,500,6\n" + ROWS, "line 8: has 4 cells, but the header has 3"),
        (CLEAN + "\0" * 9, "NUL bytes"),
        (HEADER + ROWS * 9000 + "\0" * 512 + ROWS, "NUL bytes"),
        (CLEAN + "a,1", "line 8: has 2 cells.*cut short"),
        (CLEAN + "\nCosts,,\nitem,count,cost\nink,1,2\n", "line 10: another table"),
        (CLEAN + "New Yo", "line 8: has 1 cell"),
        (HEADER + ROWS.replace("\n", ",\n") + "a,1,500,6\n", "line 8: has 4 cells"),
        (CLEAN + "a", "line 8: has 1 cell"),
        (CLEAN + 'a,1,"2', "line 8: a quote opens"),
        (CLEAN + '"a,1,2\nb,2,3\n"c,3,4\n', "line 8: a quote opens"),
        (HEADER + "a,1,\n" + "a,1,500,\n" + ROWS, "line 3: has 4 cells"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (zipped(CLEAN)[:-30], "cut short"),
        (zipped(CLEAN, ["a.csv", "b.csv"]), "holds 2 files"),
        (b"PAR1\x15\x04 and no more", "not a whole Parquet file"),
        (b"\xd0\xcf\x11\xe0 and no more", "not a whole workbook"),
        ('{"x": 1, "y": 2}\n{"x": 1, "y', "line 2: is not valid JSON"),
        ('{"x": 1, "y": 2}\n[1]', "line 2: is not an object"),
        (",".join(["c"] * 100_001) + "\n1", "the limit is 100,000"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_bad_files_are_named_with_the_fault(read, content, message):
    with pytest.raises(DataError, match=f"table.csv.*{message}"):
        read(content)


def test_a_late_byte_of_another_encoding_names_the_key(read, monkeypatch):
    monkeypatch.setattr(text, "ENCODING_SAMPLE", 40)
    with pytest.raises(DataError, match=r"data\.encoding"):
        read((CLEAN + "서울,1,2\n").encode("cp949"))


def test_decompressed_size_is_limited(read, monkeypatch):
    monkeypatch.setattr(files, "EXPANSION_ALLOWANCE", 2**20)
    with pytest.raises(DataError, match="limit on decompressed size"):
        read(gzip.compress(b"0" * 2**23))


def test_peek_knows_when_not_to_look():
    assert peek_names(Source(url="http://127.0.0.1/table.csv"), "y") is None


def test_heavy_libraries_are_imported_only_when_needed(save):
    script = """if True:
        import sys
        from reportgen.config.load import load_config
        from reportgen.data.sources.peek import peek_names
        config = load_config({"data": sys.argv[1], "target": "y"})
        assert peek_names(config.data, "y") == ["town", "x", "y"]
        assert not {"numpy", "pandas", "pyarrow"} & set(sys.modules)
        from reportgen.data.load import load_dataset
        load_dataset(config)
        assert not {"pandas", "sklearn", "sqlalchemy", "python_calamine"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script, save(CLEAN + "c,?,\n")], check=True)


def test_a_long_cell_in_good_quotes(read):
    dataset = read(CLEAN + '"' + "word\n" * 40_000 + '",1,2\n' + ROWS)
    assert dataset.rows_read == 13


FOUR = "a,1,2,3,4\nb,2,3,5,8\na,4,4,6,7\nb,7,9,8,1\n"


@pytest.mark.parametrize(
    ("header", "target", "features"),
    [
        ("town,2023,,2024,\n,men,women,men,women", "2024 women", "2023 men,2023 women,2024 men"),
        (
            "town,Sales,Sales,Cost,Cost\n,2023,2024,2023,2024",
            "Cost 2024",
            "Sales 2023,Sales 2024,Cost 2023",
        ),
        ("town,People,,,y\n,men,women,children,(EUR)", "y", "men,women,children"),
        ("town,size,size,age,y\n,ft,yards,years,dollars", "y", "size,size (2),age"),
    ],
)
def test_names_are_joined_where_they_need_it(read, header, target, features):
    dataset = read(f"Title\n{header}\n{FOUR}", target)
    assert dataset.y.tolist() == [4, 8, 7, 1]
    assert dataset.features == ["town", *features.split(",")]


def test_a_first_row_of_flagged_numbers_is_no_row_of_units(read):
    assert read(HEADER + "a,9.5 p,70 p\n" + ROWS).y[0] == 70
    assert read(HEADER + "z,: c,70 p\n" + ROWS).y[0] == 70


def test_an_unquoted_comma_in_every_row_is_not_taken_for_row_names(read):
    with pytest.raises(DataError, match="has 3 cells"):
        read("name,y\nAnn,1,500\nBob,2,300\nCy,4,100\n")


def test_years_below_months_under_the_same_header_are_another_table(read):
    months = "when,y\n" + "".join(f"2023{month:02},{month}\n" for month in range(1, 13))
    years = "when,y\n" + "".join(f"{year},{year % 7}\n" for year in range(2000, 2024))
    with pytest.raises(DataError, match="line 16: another table"):
        read(f"{months}\nAnnual figures\n{years}")
    assert read(f"{months}\nPage two\n{months}").rows_read == 24

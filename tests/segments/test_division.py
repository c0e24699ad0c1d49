"""Values, folders, readers and refusals: all that comes before any fitting."""

import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError, DataError
from reportgen.data.load import load_typed
from reportgen.data.readers_table import read_readers
from reportgen.workflows.segments.division import divide
from reportgen.workflows.segments.stored import name_of
from tests.segments.regions import Regions, sales

TABLE = sales({"North": -2, "South": -5}, rows=60)
MAIL = {"smtp": {"host": "localhost"}, "from": "a@example.org", "to": "b@example.org"}


def divided(table=TABLE, **config):
    return divide(
        *load_typed(load_config({"target": "y", "by": "region"} | config, needs=()), table)
    )


@given(st.text() | st.sampled_from(["..", "CON", "nul.txt", "a/../b", "C:\\x", "𠀀" * 999, "İ"]))
def test_any_value_makes_a_safe_folder_name(value):
    name = name_of("region", value)
    assert re.fullmatch(r"[^\W_][\w-]*-[0-9a-f]{12}", name)
    assert len(unicodedata.normalize("NFD", name).encode()) < 255
    assert unicodedata.normalize("NFC", name) == name


def test_folders_differ_where_levels_do_and_only_there():
    values = [
        "Co",
        "CO",
        "a/b",
        "a?b",
        "a b",
        ".",
        "..",
        "007",
        "7",
        "x" * 99 + "1",
        "x" * 99 + "2",
    ]
    assert len({name_of("region", value).casefold() for value in values}) == len(values)
    assert name_of("region", "서울") == name_of("region", unicodedata.normalize("NFD", "서울"))
    assert name_of("region", "Seoul") == name_of("region", " SEOUL")
    assert (
        name_of("region", "south") == "south-da874894b176"
    )  # folders on users' disks depend on it
    assert name_of("region", "1") != name_of("store", "1")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["NA", "EU", ""], ["EU", "NA", "(missing)"]),
        (["007", "7", "12"], ["007", "12", "7"]),
        (["1", "2", "12b"], ["1", "12b", "2"]),
        (["2023", "2024", "2.5"], ["2.5", "2023", "2024"]),
        (["2024-01-31", "2024-02-29", ""], ["2024-01-31", "2024-02-29", "(missing)"]),
    ],
)
def test_values_are_kept_as_written_and_no_row_is_lost(tmp_path, cells, values):
    TABLE.assign(region=cells * 40).to_csv(tmp_path / "t.csv", index=False)
    assert divided(None, data=str(tmp_path / "t.csv")).rows == dict.fromkeys(values, 40)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"by": "regoin"}, "Did you mean 'region'"),
        ({"by": "y"}, "is the target"),
        ({"by": ["region", "price"]}, "takes one column"),
        ({"by": {"column": "region", "limt": 3}}, "Did you mean 'limit'"),
        ({"by": {"column": "region", "limit": 1}}, "has 2 values, and the limit is 1"),
        ({"by": "price"}, "no value of 'price' has the 20 rows"),
        ({"columns": {"region": {"private": True}}}, "columns.region.private: false"),
        ({"split": {"method": "group", "column": "region"}}, "one value in each segment"),
        ({"scenarios": {"a": {"price": "dear"}}}, "not a value of this column"),
        ({"columns": {"price": {"reference": "dear"}}}, "not a level"),
        ({"by": None, "email": MAIL | {"to_by": "r.csv"}}, "email.to_by: needs `by`"),
        ({"email": MAIL | {"to_by": {"North": "kim"}}}, r"email.to_by.North\[0\]: 'kim' is not a"),
        ({"email": MAIL | {"to_by": ["a@example.org"]}}, "should be values and addresses"),
    ],
)
def test_mistakes_are_refused_before_any_fitting(config, message):
    with pytest.raises(ConfigError, match=message):
        divided(**config)


def test_more_than_500_segments_need_the_limit_raised(tmp_path):
    table = sales({"all": 1}, rows=501 * 20).assign(region=[f"r{n}" for n in range(501)] * 20)
    regions = Regions(tmp_path)
    regions.load(table)
    refused = regions.invoke("run")
    assert (refused.exit_code, "limit: 501}" in refused.output) == (2, True)
    assert len(divided(table, by={"column": "region", "limit": 501}).large_enough) == 501


def test_segments_share_their_event_and_their_reference_level():
    is_north, at = TABLE.region == "North", np.arange(len(TABLE))
    table = TABLE.assign(
        y=np.where(at % 10 < np.where(is_north, 7, 1), "left", "stayed"),
        plan=np.where(at % 10 < np.where(is_north, 4, 9), "basic", "plus"),
    )
    division = divided(table, features=["region", "plan"])
    for value in ("North", "South"):
        config, dataset = division.segment(value).ready()
        assert (config.columns["y"].event, config.columns["plan"].reference) == ("left", "basic")
        assert dataset.features == ["plan"]


@pytest.mark.parametrize(
    "text",
    [
        "region,to\n007,a@example.org\nNA,b@example.org; c@example.org\n",
        "007,a@example.org\nNA,b@example.org; c@example.org\n",
        'Mail\tArea\r\na@example.org\t007\r\n"b@example.org\nc@example.org"\tNA\r\n\tEU\r\n',
    ],
)
def test_a_table_of_readers_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "r.csv").write_bytes(text.encode())
    assert read_readers(tmp_path / "r.csv", "region") == [
        ("007", ["a@example.org"]),
        ("NA", ["b@example.org", "c@example.org"]),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("region,to\nN,a@example.org\n,b@example.org\nS,c@example.org\n", "line 3: has an address"),
        ("region,to\nN,a@example.org\nS,kim\n", "line 3: 'kim' is not a mail address"),
        ("region,now,before\nN,a@example.org,b@example.org\n", "one column of mail addresses"),
    ],
)
def test_a_doubtful_table_of_readers_is_refused(tmp_path, text, message):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(DataError, match=message):
        read_readers(tmp_path / "r.csv", "region")

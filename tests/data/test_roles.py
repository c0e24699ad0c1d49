import numpy as np
import pandas as pd
import pytest

from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError, DataError
from reportgen.data.load import give_roles, load_typed

ROWS = 60
COUNT = np.arange(1, ROWS + 1)
NOISE = np.random.default_rng(0).normal(size=(2, ROWS))


def table(**columns):
    return pd.DataFrame({"y": NOISE[0], "z": NOISE[1], **columns})


def roles(dataset):
    return {use.reading.name: use.role for use in dataset.uses}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        *[(name, COUNT, "identifier") for name in ("Order", "instant", "", "No.", "Unnamed: 0")],
        *[(name, COUNT, "feature") for name in ("x", "year", "day", "t")],
        ("listingId", COUNT * 37 % 1009, "identifier"),
        ("관리번호", COUNT * 37 % 1009, "identifier"),
        ("Order", np.append(COUNT[:-1], 24), "identifier"),
        ("price index", COUNT * 37 % 1009, "feature"),
        ("paid", COUNT * 37 % 1009, "feature"),
        ("paid", COUNT * 37, "feature"),
        ("store_id", COUNT % 5, "feature"),
        ("x", [f"A-{i}-B" for i in COUNT], "identifier"),
        ("x", [f"{i * 7919:09}" for i in COUNT], "identifier"),
        ("x", [f"a remark, number {i}, on the house" for i in COUNT], "free_text"),
        ("x", 3.5, "constant"),
        ("x", "same", "constant"),
        ("x", None, "empty"),
        ("x", np.where(COUNT < 9, COUNT, np.nan), "mostly_empty"),
    ],
)
def test_roles(load, name, values, role):
    frame = table(**{name: values})
    name = name or "column 3"
    dataset = load(frame)
    assert roles(dataset)[name] == role
    assert (name in dataset.features) == (role == "feature")
    assert (name in dataset.columns) == (role not in ("identifier", "free_text"))
    if role != "empty":
        assert load(frame, features=[name]).columns[name].kind in ("number", "category")
        assert name in load(frame, models=[{"type": "linear", "features": [name]}]).features


def test_many_levels_and_tiny_tables_stay_categories(load):
    random = np.random.default_rng(1)
    levels = [f"shop {i}" for i in random.integers(0, 5000, 100_000)]
    frame = pd.DataFrame({"x": levels, "y": random.normal(size=100_000)})
    assert load(frame).columns["x"].levels == tuple(sorted(set(levels)))
    assert load(frame[:5]).features == ["x"]


def test_levels(read_cells):
    column = read_cells(["NA", "None", " Seoul", "Seoul", "SEOUL", "?", "", "N/A", "Co", "CO"])
    assert column.levels == ("CO", "Co", "NA", "None", "Seoul")
    assert column.values.tolist() == [2, 3, 4, 4, 4, -1, -1, -1, 1, 0]
    assert column.reading.respelled_cells == 1


def test_rows_without_a_target_go_with_their_levels(read):
    dataset = read("x,y\na,1\nb,\nc,2\n,3\nd,oops\na,4\n")
    assert (dataset.rows_read, [use.missing for use in dataset.uses]) == (6, [1, 2])
    assert dataset.columns["x"].levels == ("a", "c")
    assert dataset.columns["x"].values.tolist() == [0, 1, -1, 0]


def test_the_split_column(load):
    frame = table(who=[f"p{i // 2}" for i in COUNT], when=pd.date_range("2024", periods=ROWS))
    by_group, by_time = {"method": "group", "column": "who"}, {"method": "time", "column": "when"}
    grouped = load(frame, split=by_group)
    assert (roles(grouped)["who"], "who" in grouped.columns) == ("split", True)
    assert load(frame, split=by_group, features=["who"]).features == ["who"]
    assert roles(load(frame, split=by_time))["when"] == "feature"
    assert set(load(frame, split=by_time, features=["z"]).columns) == {"y", "z", "when"}


def test_long_group_keys_stay_apart(load):
    dataset = load(table(who=10**18 + COUNT // 2), split={"method": "group", "column": "who"})
    assert len(np.unique(dataset.columns["who"].values)) == 31


def test_nothing_of_an_excluded_column_is_recorded(load):
    dataset = load(table(x=[f"{i}.5 secrets" for i in COUNT]), exclude=["x"])
    assert "secrets" not in repr(dataset.uses)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,a\n2,b\n3,c\n4,d\n", "line 2, column 'y': 'a' is not a number"),
        ("x,y\n1,a\n2,b\n3,1\n", "the target must hold numbers"),
        ("x,y\n1,2\n2,2\n3,2\n", "constant at 2"),
        ("x,y\n1,2\n2,3\n3,\n", "only 2 rows"),
        ("id,x,y\n1,0,2\n2,0,3\n3,0,5\n", r"'id' \(identifier\), 'x' \(constant\)"),
        ("y\n1\n2\n3\n", "no column is left"),
    ],
)
def test_tables_that_cannot_be_modelled(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_an_unknown_column_is_the_configs_mistake(read):
    with pytest.raises(ConfigError, match="Did you mean 'price'"):
        read("Report\n\nx,z,price\n1,2,3\n2,3,4\n", "prise")


def test_one_typed_table_serves_several_reports():
    frame = table(region=np.where(COUNT <= 20, "north", "south"))
    frame.loc[0, "y"] = np.nan
    config, typed = load_typed(load_config({"target": "Y"}, needs=()), frame)
    north = give_roles(config, typed.take(typed.columns["region"].values == 0))
    whole = give_roles(config, typed)
    assert (north.rows_read, len(north.y), roles(north)["region"]) == (20, 19, "constant")
    assert (whole.rows_read, len(whole.y), roles(whole)["region"]) == (60, 59, "feature")


def test_a_second_spelling_of_the_outcomes_is_named_where_it_starts(read):
    outcomes = ["no", "no", "yes"] * 10 + ["False", "False", "True"] * 2
    text = "x,y\n" + "".join(f"{at},{each}\n" for at, each in enumerate(outcomes))
    with pytest.raises(DataError, match=r"line 32.*has 4: 'no' \(20\), 'yes' \(10\), 'False'"):
        read(text)


def test_where_can_test_a_target_whose_decimals_the_other_columns_settle(read):
    cells = [">21" if at % 3 == 0 else f"{10 + at}.170" for at in range(30)]
    text = "x,y\n" + "".join(f"{at}.5,{cell}\n" for at, cell in enumerate(cells))
    assert read(text, where="y > 12").y.min() == pytest.approx(12.17)

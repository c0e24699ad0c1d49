import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import ConfigError, DataError

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "a": [1, 2, 0, NAN, -4, 2.5],
        "Unit Price": [2, 0, 0, 1, 8, 5],
        "region": ["North", "West", None, "North", "South", "West"],
        "day": pd.to_datetime([f"2024-0{m}-28 1{m}:30" for m in range(1, 7)]),
        "y": [1, 2, 3, 4, 5, 7],
    }
)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("a / `unit price`", [0.5, NAN, NAN, NAN, -0.5, 0.5]),
        ("-a^2 + 2**-1 * 2", [0, -3, 1, NAN, -15, -5.25]),
        ("1 / (1 / a)", [1, 2, NAN, NAN, -4, 2.5]),
        ("log(a, 2)", [0, 1, NAN, NAN, NAN, np.log2(2.5)]),
        ("round(a)", [1, 2, 0, NAN, -4, 3]),
        ("max(a, 0, y - 5)", [1, 2, 0, NAN, 0, 2.5]),
        ("0 < a <= 2", [1, 1, 0, NAN, 0, 0]),
        ("a > 1 OR y = 4", [0, 1, 0, 1, 0, 1]),
        ("not a > 1 and y != 4", [1, 0, 1, 0, 1, 0]),
        ("region != 'north'", [0, 1, NAN, 0, 1, 1]),
        ("region in ('north', '')", [1, 0, 1, 1, 0, 0]),
        ("region == region", [1, 1, NAN, 1, 1, 1]),
        ("coalesce(region, 'none') == 'north'", [1, 0, 0, 1, 0, 0]),
        ('region not in ["North", "South"]', [0, 1, NAN, 0, 0, 1]),
        ("a in (1, -4)", [1, 0, 0, NAN, 1, 0]),
        ("(a is missing) + 2 * missing(region)", [0, 0, 2, 1, 0, 0]),
        ("coalesce(a, y)", [1, 2, 0, 4, -4, 2.5]),
        ("1 if a > 1 else 2 if a > 0 else 3", [2, 1, 3, NAN, 3, 1]),
        ("if(a > 1, 'big', region) == 'big'", [0, 1, NAN, NAN, 0, 1]),
        ("day <= '2024-03-28'", [1, 1, 1, 0, 0, 0]),
        ("date(day) - '2024-01-28'", [0, 31, 60, 91, 121, 152]),
        ("weekday(day)", TABLE.day.dt.day_of_week + 1),
        ("year(day) + month(day) + quarter(day + 4)", [2026, 2027, 2029, 2030, 2031, 2033]),
        ("hour(day) + day(day)", [39, 40, 41, 42, 43, 44]),
    ],
)
def test_expressions(load, expression, expected):
    dataset = load(TABLE, derive={"new": expression}, features=["new"])
    np.testing.assert_allclose(dataset.columns["new"].values, expected)


def test_random_arithmetic_agrees_with_pandas(load):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(1, 2, (20, 4)), columns=list("abcy"))

    def expression(depth):
        if not depth:
            return random.choice(["a", "b", "-c", "1.5"])
        joined = f"{expression(depth - 1)} {random.choice(list('+-*/'))} {expression(depth - 1)}"
        return f"({joined})" if random.random() < 0.4 else joined

    derive = {f"n{at}": f"{expression(3)} + a ** b" for at in range(30)}
    columns = load(frame, derive=derive).columns
    for name, text in derive.items():
        np.testing.assert_allclose(
            columns[name].values, frame.eval(text).replace([np.inf, -np.inf], NAN), rtol=1e-9
        )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"where": "a > 0 and regoin == 'West'"}, "where: at character 11.*Did you mean 'region'"),
        ({"where": "region != 'Nort'"}, "character 11.*Did you mean 'North'"),
        ({"where": "region in ('West', 'Mars')"}, "'Mars' is no value of 'region'"),
        ({"where": "region == West"}, "Text goes in 'quotes'"),
        ({"where": "day > 2024-01-31"}, "Put it in quotes"),
        ({"where": "day > '31/01/2024'"}, "write a date as"),
        ({"where": "a + 1"}, "a test such as"),
        ({"where": "(a > 1"}, "character 7, it ends"),
        ({"where": "region == 'West"}, "never closed"),
        ({"where": "(" * 500 + "a"}, "Simplify it"),
        ({"where": "+".join("a" * 500)}, "Simplify it"),
        ({"derive": {"n": "Unit Price * 2"}}, "derive.n: at character 6.*backticks"),
        ({"derive": {"n": "sqr(a)"}}, "Did you mean 'sqrt'"),
        ({"derive": {"n": "max(a)"}}, "takes 2 values or more"),
        ({"derive": {"n": "region * 2"}}, "'region' is text"),
        ({"derive": {"n": "__import__('os')"}}, "no function"),
        ({"derive": {"n": "m", "m": "a"}}, "earlier line"),
        ({"derive": {"A": "y"}}, "is a column already"),
        ({"derive": {"n": "day + 1"}, "target": "n"}, "holds dates"),
    ],
)
def test_a_mistake_has_its_place_and_remedy(load, keys, message):
    with pytest.raises(ConfigError, match=message):
        load(TABLE, **keys)


def test_where_counts_what_it_did(load):
    dataset = load(TABLE, derive={"n": "1 / a"}, where="(n > 0 or a == 0) and region != 'Test'")
    steps = dataset.table.source.steps
    assert dataset.table.row_numbers.tolist() == [1, 2, 3, 6]
    assert (steps.rows_before, steps.rows_kept, steps.where.blank_rows) == (6, 4, 1)
    assert (steps.where.unmatched, steps.derive[0].undefined_rows) == (["Test"], 1)
    assert dataset.columns["region"].levels == ("North", "West")
    with pytest.raises(DataError, match="none of its 6 rows meets"):
        load(TABLE, where="a > 99")


def test_nothing_that_tells_the_target_is_a_feature_unless_listed(load):
    derive = {"part": "y + 1", "goal": "part / `Unit Price`", "other": "2 * y", "fair": "abs(a)"}
    assert load(TABLE, "goal", derive=derive).features == ["a", "region", "day", "fair"]
    assert load(TABLE, "goal", derive=derive, features=["y"]).features == ["y"]
    assert "big" not in load(TABLE, derive={"big": "y > 3"}).features


def test_a_derived_column_takes_its_kind_from_the_config(load):
    dataset = load(TABLE, derive={"q": "quarter(day)"}, columns={"q": {"kind": "category"}})
    assert dataset.columns["q"].levels == ("1", "2")


def test_where_can_leave_a_target_two_values(load):
    target = load(TABLE, "region", where="region != 'South'").columns["region"]
    assert target.levels == ("North", "West")


def test_unique_text_can_be_tested_and_totals_go_first(read):
    rows = "".join(f"2024,s{at}x,{at + 1},{2 * at + 5}\n" for at in range(60))
    text = f"year,sample,litres,price\n{rows}Total,,1830,3840\n"
    dataset = read(
        text,
        "unit",
        derive={"unit": "price / litres"},
        where="sample != 's7x'",
        features=["litres"],
    )
    assert len(dataset.y) == 59

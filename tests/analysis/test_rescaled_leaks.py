import numpy as np
import pandas as pd
import pytest

from tests.support import alarms, finding, result_of


def wages(rows=300):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(size=rows), "hours": random.uniform(20, 60, rows)})
    return frame.assign(y=np.exp(2 + 0.3 * frame.a + 0.4 * random.normal(size=rows)).round(2))


def judged(frame):
    return result_of(frame, models=["linear"])


@pytest.mark.parametrize(
    "copy",
    [
        np.log,
        np.sqrt,
        lambda y: np.log(y).astype("float32"),
        lambda y: np.log10(y).round(2),
        lambda y: np.log(y).mask(y.index % 100 == 7, 0.5),
        lambda y: 2 * y,
        lambda y: (100 * y / y.sum()).round(3),
        lambda y: y.rank(ascending=False),
        lambda y: y.rank(pct=True),
        lambda y: np.exp(y / 10),
        lambda y: np.log(y + 3),
    ],
)
def test_the_target_on_another_scale(copy):
    frame = wages()
    leak = finding(judged(frame.assign(z=copy(frame.y))), "leak")
    assert (leak.columns, leak.variant, leak.severity) == (["z"], "monotone", "critical")


def test_logs_on_either_side():
    frame = wages()
    logged = frame.assign(wage=frame.y, y=np.log(frame.y).round(3))
    assert finding(judged(logged), "leak").columns == ["wage"]
    of_ratio = frame.assign(pay=frame.y * frame.hours, y=np.log(frame.y))
    assert finding(judged(of_ratio), "leak").values["expression"] == "log(pay ÷ hours)"
    ratio_logged = frame.assign(rate=np.log(frame.y / frame.hours))
    assert set(finding(judged(ratio_logged), "leak").columns) == {"rate", "hours"}
    assert "leak" in alarms(judged(frame[["y"]].assign(log_y=np.log(frame.y))))


def test_a_copy_that_no_model_reads_is_no_leak():
    frame, models = wages(), [{"type": "linear", "features": ["a", "hours"]}]
    assert "leak" not in alarms(result_of(frame.assign(z=np.log(frame.y)), models=models))


def innocent_tables():
    random = np.random.default_rng(0)
    x, other = random.uniform(1, 9, 80), random.normal(size=80)
    growing = pd.DataFrame(random.uniform(1, 3, (80, 2)).cumsum(axis=0), columns=["prices", "y"])
    doses = random.permutation(np.repeat(np.arange(0.0, 100, 10), 3))
    return {
        "law": pd.DataFrame({"x": x, "y": 2 * np.sqrt(x)}),
        "close": pd.DataFrame({"x": x, "b": other, "y": np.log(x) + 0.01 * random.normal(size=80)}),
        "index": growing.assign(n=np.arange(80)),
        "shuffled years": growing.assign(year=np.arange(1940, 2020)).sample(frac=1, random_state=0),
        "exact growth": pd.DataFrame({"n": range(80), "b": other, "y": 1.03 ** np.arange(80)}),
        "calibration": pd.DataFrame(
            {"dose": doses, "b": x[:30], "y": 2 * doses + 0.1 * other[:30]}
        ),
    }


@pytest.mark.parametrize("name", innocent_tables())
def test_no_leak(name):
    assert "leak" not in alarms(judged(innocent_tables()[name]))


def sales(rows, period):
    """With an index that takes a step in each period."""
    random = np.random.default_rng(0)
    dates = pd.Timestamp("2012-01-01") + pd.to_timedelta(random.integers(0, 3650, rows), "D")
    periods = pd.factorize(dates.to_period(period), sort=True)[0]
    index = np.exp(np.cumsum(random.normal(0.002, 0.005, rows)))[periods]
    price = np.exp(random.normal(12, 0.5, rows)).round()
    return pd.DataFrame({"date": dates, "area": random.normal(size=rows), "y": price}), index


@pytest.mark.parametrize("period", ["Y", "Q", "M", "D"])
def test_the_target_in_the_money_of_another_date(period):
    frame, index = sales(300, period)
    leak = finding(judged(frame.assign(y_real=(frame.y / index).round())), "leak")
    assert (leak.severity, leak.columns) == ("critical", ["y_real"])


@pytest.mark.parametrize("drifts", [False, True])
def test_a_list_price_is_no_leak(drifts):
    frame, index = sales(300, "D")
    haggled = np.random.default_rng(1).normal(0.95, 0.02, len(frame))
    listed = frame.y / haggled / (index if drifts else 1)
    assert "leak" not in alarms(judged(frame.assign(list_y=listed.round())))


def test_the_last_value_of_a_smooth_series_is_no_leak():
    growth = 0.01 + np.cumsum(np.random.default_rng(0).normal(0, 0.0005, 121))
    level = (1e6 * np.exp(np.cumsum(growth))).round()
    frame = pd.DataFrame({"year": range(1900, 2020), "y": level[1:], "last_y": level[:-1]})
    assert "leak" not in alarms(judged(frame))


def test_the_last_value_of_a_creeping_count_is_no_leak():
    staff = 5000 + np.cumsum(np.random.default_rng(0).integers(4, 6, 121))
    dates = pd.date_range("2010-01-01", periods=120, freq="MS")
    frame = pd.DataFrame({"date": dates, "y": staff[1:], "last_y": staff[:-1]})
    leak = [each for each in judged(frame).findings if each.code == "leak"]
    assert "rate" not in [each.variant for each in leak]


def test_last_years_sales_are_no_leak():
    random = np.random.default_rng(0)
    growth = np.convolve(random.normal(0, 0.008, 192), 0.7 ** np.arange(12), "same")
    sales = (1e5 * np.exp(growth.cumsum() + np.resize(random.normal(0, 0.3, 12), 192))).round()
    dates = pd.date_range("2008-01-01", periods=180, freq="MS")
    frame = pd.DataFrame({"date": dates, "y": sales[12:], "y_last_year": sales[:-12]})
    assert "leak" not in alarms(judged(frame))


def test_a_list_price_with_weeks_of_discounts_is_no_leak():
    random = np.random.default_rng(0)
    listed = np.exp(random.normal(5, 0.5, 300)).round(2)
    paid = listed * np.where(np.arange(300) % 28 < 7, random.uniform(0.6, 0.95, 300), 1)
    frame = pd.DataFrame({"date": pd.date_range("2020", periods=300), "y": paid.round(2)})
    assert "leak" not in alarms(judged(frame.assign(list_y=listed)))


def test_an_amount_in_a_few_rows_own_currency_is_a_leak():
    y = np.exp(np.random.default_rng(0).normal(6, 0.7, 600)).round(2)
    frame = pd.DataFrame({"currency": ["EUR", "JPY"] * 12 + ["USD"] * 576, "y": y})
    frame["local"] = (y * frame.currency.map({"USD": 1, "EUR": 0.9, "JPY": 140})).round(2)
    assert finding(judged(frame), "leak").columns == ["local"]

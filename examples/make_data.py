"""Writes the made-up tables that the configs in configs/ read, into examples/data/."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

Random = np.random.RandomState


def line(random: Random) -> pd.DataFrame:
    x = random.rand(100) * 10
    return pd.DataFrame({"x": x, "y": 3 * x + 5 + random.randn(100) * 2})


def parabola(random: Random) -> pd.DataFrame:
    x = random.rand(100) * 6 - 3
    return pd.DataFrame({"x": x, "y": 0.5 * x**2 - 2 * x + 3 + random.randn(100) * 0.5})


def sparse(random: Random) -> pd.DataFrame:
    x = random.randn(100, 20)
    y = x[:, :5] @ [3, -2, 1.5, -1, 0.5] + random.randn(100) * 0.5
    return pd.DataFrame(x, columns=[f"x{number}" for number in range(1, 21)]).assign(y=y)


def plane(random: Random) -> pd.DataFrame:
    x1, x2 = random.rand(50) * 10, random.rand(50) * 10
    return pd.DataFrame({"x1": x1, "x2": x2, "y": 3 * x1 + 5 * x2 + 7 + random.randn(50) * 3})


def growth(random: Random) -> pd.DataFrame:
    x = np.linspace(0, 10, 50)
    return pd.DataFrame({"x": x, "y": 2 * np.exp(0.3 * x) + random.randn(50) * 2})


def apartments(random: Random) -> pd.DataFrame:
    count = 900
    districts = {"강남구": 52_000, "마포구": 21_000, "성동구": 24_000, "노원구": 0, "은평구": 4_000}
    table = pd.DataFrame(
        {
            "자치구": random.choice(list(districts), count, p=[0.15, 0.2, 0.15, 0.3, 0.2]),
            "전용면적": random.uniform(35, 135, count).round(1),
            "층": random.randint(1, 26, count),
            "연식": random.randint(0, 36, count),
            "역까지 거리": random.uniform(80, 1500, count).round(-1),
        }
    )
    price = 22_000 + table["자치구"].map(districts) + 820 * table["전용면적"] + 310 * table["층"]
    price -= 540 * table["연식"] + 9 * table["역까지 거리"]
    return table.assign(매매가=(price + random.randn(count) * 6_000).round(-1))


def houses(random: Random) -> pd.DataFrame:
    count = 1200
    districts = {"Old town": 1.3, "Riverside": 1.15, "Hillside": 1.0, "Outskirts": 0.8}
    table = pd.DataFrame(
        {
            "district": random.choice(list(districts), count),
            "area": np.exp(random.normal(4.6, 0.35, count)).round(),
            "age": random.randint(0, 90, count),
            "garden": (random.rand(count) < 0.4).astype(int),
            "floor": random.randint(0, 6, count),
        }
    )
    price = 6500 * table.area**0.85 * table.district.map(districts) * 1.08**table.garden
    price *= 1 + 0.3 * np.exp(-table.age / 15)
    return table.assign(price=(price * np.exp(0.08 * random.randn(count))).round(-3).astype(int))


def demand(random: Random) -> pd.DataFrame:
    """The last eight weeks have their promotions planned, and no sales yet."""
    weeks = pd.date_range("2022-01-03", periods=216, freq="W-MON")
    years = np.arange(len(weeks)) / 52.18
    frames = []
    for region, size in {"North": 900, "South": 1500, "East": 600, "West": 400}.items():
        promotion = (random.rand(len(weeks)) < 0.15).astype(int)
        expected = size * 1.06**years * (1 - 0.2 * np.cos(2 * np.pi * years)) * 1.3**promotion
        units = pd.Series(expected * np.exp(0.04 * random.randn(len(weeks)))).round()
        columns = {"promotion": promotion, "units": units[:-8].astype("Int64")}
        frames.append(
            pd.DataFrame(
                {"week": weeks.strftime("%Y-%m-%d"), "region": region, **columns}, range(len(weeks))
            )
        )
    return pd.concat(frames, ignore_index=True)


def calibration(random: Random) -> pd.DataFrame:
    concentration = np.repeat([0, 0.5, 1.5, 4, 10, 25, 60, 150], 3)
    bound = concentration**1.1 / (18**1.1 + concentration**1.1)
    absorbance = 0.06 + 2.5 * bound + random.randn(len(bound)) * 0.02
    return pd.DataFrame({"concentration": concentration, "absorbance": absorbance.round(3)})


def pay(random: Random) -> pd.DataFrame:
    """Women are paid 3% less in the same job, and are also more often in the lower grades."""
    count = 600
    is_woman = random.rand(count) < 0.45
    years = random.gamma(3, 3, count).round().clip(0, 35)
    standing = years / 9 - 0.45 * is_woman + random.randn(count) * 0.7
    grade = np.digitize(standing, [0.3, 1.1, 1.9])
    department = random.choice(3, count, p=[0.4, 0.35, 0.25])
    log_pay = 10.6 + 0.17 * grade + 0.008 * years + np.array([0.12, 0.04, 0])[department]
    log_pay += np.log(0.97) * is_woman + random.randn(count) * 0.07
    return pd.DataFrame(
        {
            "gender": np.where(is_woman, "woman", "man"),
            "department": np.array(["engineering", "sales", "support"])[department],
            "grade": np.array(["junior", "regular", "senior", "lead"])[grade],
            "experience": years.astype(int),
            "salary": np.exp(log_pay).round(-2).astype(int),
        }
    )


def prices(random: Random) -> pd.DataFrame:
    """The elasticity is −1.8. Busy stores charge more, which hides it in the raw figures."""
    stores, weeks = 40, 26
    store = np.repeat(np.arange(stores), weeks)
    busy = random.randn(stores)[store]
    on_display = random.rand(len(store)) < 0.2
    log_price = 1.1 + 0.08 * busy - 0.1 * on_display + random.randn(len(store)) * 0.08
    log_units = 7 + 0.3 * busy - 1.8 * log_price + 0.25 * on_display
    return pd.DataFrame(
        {
            "store": [f"S{number + 1:02}" for number in store],
            "display": np.where(on_display, "yes", "no"),
            "price": np.exp(log_price).round(2),
            "units": np.exp(log_units + random.randn(len(store)) * 0.15).round().astype(int),
        }
    )


TABLES: list[Callable[[Random], pd.DataFrame]] = [
    line,
    parabola,
    sparse,
    plane,
    growth,
    apartments,
    houses,
    calibration,
    demand,
    pay,
    prices,
]

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "data"
    folder.mkdir(parents=True, exist_ok=True)
    for make in TABLES:
        table = make(Random(42))
        table.to_csv(folder / f"{make.__name__}.csv", index=False, lineterminator="\n")

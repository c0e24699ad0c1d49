"""Made-up tables for the benchmarks."""

import numpy as np
import pandas as pd


def numbers(rows: int, columns: int, seed: int = 7) -> pd.DataFrame:
    """Correlated features in mixed units, of which a third matter, and a positive target `y`."""
    random = np.random.default_rng(seed)
    common, y = random.normal(size=rows), 50 + 2 * random.normal(size=rows)
    table = {}
    for index in range(columns):
        values = random.normal(size=rows) + 0.5 * common
        y += values * random.normal() * (index % 3 == 0 and index < 60)
        table[f"x{index}"] = (values + index % 7) * 10.0 ** (index % 4)
    return pd.DataFrame({**table, "y": y}, copy=False)


def untidy(rows: int, columns: int, levels: int) -> pd.DataFrame:
    """The same with 5% of the cells missing, and two categories, one with many levels."""
    random, table = np.random.default_rng(8), numbers(rows, columns)
    for name in table.columns[:-1]:
        table.loc[random.random(rows) < 0.05, name] = np.nan
    shops = (levels * random.random(rows) ** 3).astype(int)
    regions = random.integers(6, size=rows)
    table["y"] += random.normal(size=levels)[shops] + regions / 2
    return table.assign(
        shop=pd.Series(shops).map("shop {}".format),
        region=pd.Series(regions).map("region {}".format),
    )


def bent(rows: int, columns: int) -> pd.DataFrame:
    """With curves and an interaction, so that trees and polynomials win."""
    table = numbers(rows, columns)
    table["y"] += table.x0**2 + table.x0 * table.x1 / 10 + 3 * np.sin(table.x2 / 100)
    return table


def planted(rows: int, columns: int) -> pd.DataFrame:
    """Straight, but for a sine in x1 and a product of x4 and x8, none of which has a slope."""
    table = numbers(rows, columns, seed=9)
    wave, first, second = (
        (table[n] - table[n].mean()) / table[n].std() for n in ("x1", "x4", "x8")
    )
    table["y"] += 2 * np.sin(3 * wave) + 1.5 * first * second
    return table


def categories(rows: int, columns: int, levels: int, name_length: int = 0) -> pd.DataFrame:
    """A third of the columns matter."""
    random, table = np.random.default_rng(10), {}
    y = 50 + 2 * random.normal(size=rows)
    for index in range(columns):
        codes = random.integers(levels, size=rows)
        y += random.normal(size=levels)[codes] * (index % 3 == 0)
        names = [f"level {level}".rjust(name_length, "w") for level in range(levels)]
        table[f"c{index}"] = np.array(names)[codes]
    return pd.DataFrame({**table, "y": y})


def firms(rows: int, count: int) -> pd.DataFrame:
    """Ten numbers, and an effect for each firm and each of 20 years."""
    random, table = np.random.default_rng(11), numbers(rows, 10)
    firm, year = np.arange(rows) // 20 % count, np.arange(rows) % 20
    table["y"] += random.normal(size=count)[firm] + random.normal(size=20)[year]
    return table.assign(firm=firm, year=2000 + year)


def monthly(series: int, months: int = 72) -> pd.DataFrame:
    """Each series has its own level, season and drift."""
    random, steps = np.random.default_rng(12), np.arange(months)
    level, swing, phase = random.random((3, series, 1))
    walks = np.cumsum(random.normal(0.002, 0.02, (series, months)), axis=1)
    season = 0.3 * swing * np.sin(2 * np.pi * (steps / 12 + phase))
    values = np.exp(4 + 3 * level + walks + season + random.normal(0, 0.05, walks.shape))
    return pd.DataFrame(
        {
            "item": np.repeat([f"item {at}" for at in range(series)], months),
            "month": np.tile(pd.date_range("2019-01-01", periods=months, freq="MS"), series),
            "y": values.ravel().round(1),
        }
    )


def with_dates(rows: int, dates: int) -> pd.DataFrame:
    random, table = np.random.default_rng(13), numbers(rows, 8)
    for index in range(dates):
        days = pd.to_timedelta(random.integers(1500, size=rows), "D")
        table[f"day{index}"] = pd.Timestamp("2020-01-01") + days
    return table


def policies(rows: int) -> pd.DataFrame:
    """Insurance-like rows with skew, gaps and levels, and a target of each kind."""
    random = np.random.default_rng(14)
    table = pd.DataFrame(
        {
            "age": random.integers(18, 85, rows),
            "value": random.lognormal(9.5, 0.7, rows).round(),
            "density": random.lognormal(5, 1.5, rows).round(1),
            "region": random.choice([f"region {at}" for at in range(12)], rows),
            "cover": random.choice(["basic", "plus", "full"], rows, p=[0.5, 0.3, 0.2]),
            "garage": random.choice(["yes", "no"], rows),
            "years": random.uniform(0.2, 1, rows).round(2),
        }
    )
    risk = np.square((table.age - 50) / 30) + 0.3 * np.log(table.value / 13_000)
    risk += 0.4 * (table.cover == "full") - 0.2 * (table.garage == "yes")
    table["cost"] = (random.gamma(4, 100, rows) * np.exp(risk)).round(2)
    table["claims"] = random.poisson(table.years * np.exp(risk))
    table["lapsed"] = np.where(random.logistic(size=rows) < risk - 1, "yes", "no")
    table.loc[random.random(rows) < 0.05, "density"] = np.nan
    return table


def standards(rows: int) -> pd.DataFrame:
    """Of an assay, at ten concentrations."""
    dose = np.resize(np.geomspace(0.1, 1000, 10), rows)
    noise = np.random.default_rng(15).normal(1, 0.04, rows)
    return pd.DataFrame({"dose": dose, "signal": (0.1 + 2.5 / (1 + 20 / dose)) * noise})


def daily(rows: int) -> pd.DataFrame:
    """Shops of 1,000 days each, with a weekly and a yearly wave and a promotion."""
    random, steps = np.random.default_rng(16), np.arange(rows) % 1000
    promoted = (random.random(rows) < 0.1).astype(int)
    waves = 0.2 * (steps % 7 == 5) + 0.3 * np.sin(steps / 58.1)
    return pd.DataFrame(
        {
            "shop": [f"shop {at // 1000}" for at in range(rows)],
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(steps, "D"),
            "promoted": promoted,
            "units": random.poisson(80 * np.exp(waves + 0.3 * promoted)),
        }
    )

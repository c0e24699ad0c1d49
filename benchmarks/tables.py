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

"""Adds a day of made-up regional sales to sales.csv, as a nightly export would."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

# Each region's usual sales in a day, and its growth in a year.
REGIONS = {"North": (9_000, 0.08), "South": (6_000, -0.05), "West": (3_500, 0.15)}
BY_WEEKDAY = np.array([0.85, 0.85, 0.9, 0.95, 1.15, 1.35, 0.95])
FIRST_DAYS, PLANNED_DAYS = 430, 7
NIGHTS_TO_PLAY = 60  # before the made-up days catch up with the clock
BROKEN_REGION = "South"


def made_up(first: pd.Timestamp, days: int) -> pd.DataFrame:
    """A day's figures are the same however many days follow it."""
    dates, at, parts = pd.date_range(first, periods=days), np.arange(days), []
    for seed, (region, (usual, growth)) in enumerate(REGIONS.items()):
        noise = np.random.default_rng([seed, 0]).normal(0, 0.04, days)
        promotion = (np.random.default_rng([seed, 1]).random(days) < 0.1).astype(int)
        sales = usual * (1 + growth) ** (at / 365) * BY_WEEKDAY[dates.day_of_week]
        sales *= (1 + 0.25 * promotion) * np.exp(noise)
        columns = {"date": dates, "region": region, "promotion": promotion, "sales": sales.round()}
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts).sort_values(["date", "region"], ignore_index=True)


def add_sales(path: Path, broken: bool = False, first: str | None = None) -> None:
    """The export is written whole, so the next one mends a broken one."""
    if path.exists():
        known = pd.read_csv(path, parse_dates=["date"]).dropna().date
        start, days = known.min(), known.nunique() + 1
    else:
        start = pd.Timestamp.today().normalize() - pd.Timedelta(days=FIRST_DAYS + NIGHTS_TO_PLAY)
        start, days = pd.Timestamp(first) if first else start, FIRST_DAYS
    table = made_up(start, days + PLANNED_DAYS)
    newest = start + pd.Timedelta(days=days - 1)
    # The coming days have their promotions, and no sales yet.
    table["sales"] = table.sales.where(table.date <= newest).astype("Int64")
    if broken:
        table.loc[(table.date == newest) & (table.region == BROKEN_REGION), "sales"] *= 100
    table.to_csv(path, index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--broken", action="store_true", help=f"{BROKEN_REGION}'s new sales arrive in cents"
    )
    add_sales(Path(__file__).with_name("sales.csv"), parser.parse_args().broken)

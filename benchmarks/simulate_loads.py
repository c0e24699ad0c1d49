"""How often a night's report is held as a bad load.

    python -m benchmarks.simulate_loads [--runs 100]
    python -m benchmarks.simulate_loads --replay TABLE.csv TARGET DATE [--nights 100]

The first makes up pairs of nights. The second lets a real table grow by one date a night.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.simulate_checks import clean, run
from reportgen.core.result import Result

Random = np.random.Generator
Night = Callable[[Random], tuple[pd.DataFrame, pd.DataFrame]]
SHOPS, MONTHS = 12, 49


def panel(random: Random) -> pd.DataFrame:
    """Shops of unlike size, with a season, a trend, shocks that they share and heavy tails."""
    month, shop = np.divmod(np.arange(SHOPS * MONTHS), SHOPS)
    level = random.normal(6, 0.7, SHOPS)[shop] + 0.2 * np.sin(month * np.pi / 6) + 0.004 * month
    noise = random.normal(0, 0.05, MONTHS)[month] + 0.08 * random.standard_t(4, len(month))
    return pd.DataFrame(
        {
            "month": pd.date_range("2020-01-01", periods=MONTHS, freq="MS")[month],
            "shop": [f"shop {each}" for each in shop],
            "price": random.uniform(1, 2, len(month)),
            "y": np.exp(level + noise),
        }
    )


def _panel_night(spoil: Callable[[pd.DataFrame, pd.Series], pd.DataFrame]) -> Night:
    def night(random: Random) -> tuple[pd.DataFrame, pd.DataFrame]:
        table = panel(random)
        is_newest = table.month == table.month.max()
        return table[~is_newest], spoil(table, is_newest)

    return night


def _one_more_day(random: Random) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = clean(random, 301).assign(day=pd.date_range("2020-01-01", periods=301))
    table["y"] += 3 * random.standard_t(3, 301)
    return table[:-1], table


SOUND: dict[str, Night] = {
    "A panel grows by a month": _panel_night(lambda table, newest: table),
    "It rolls forward": _panel_night(lambda table, newest: table[SHOPS:]),
    "One more day, with heavy tails": _one_more_day,
    "All 500 rows are replaced": lambda random: (clean(random, 500), clean(random, 500)),
}
BAD: dict[str, Night] = {
    "The newest month is at a tenth": _panel_night(
        lambda table, newest: table.assign(y=table.y.mask(newest, table.y / 10))
    ),
    "The table halves": _panel_night(lambda table, newest: table[::2]),
    "A shop is gone": _panel_night(lambda table, newest: table[table.shop != "shop 3"]),
    "Half the shops lack the newest month": _panel_night(lambda table, newest: table[:-6]),
    "A column is blank in the newest month": _panel_night(
        lambda table, newest: table.assign(price=table.price.mask(newest))
    ),
}


def is_held(result: Result) -> bool:
    return "bad_load" in result.gate.critical


def held_share(night: Night, runs: int, **config: Any) -> float:
    pairs = (night(np.random.default_rng(seed)) for seed in range(runs))
    return np.mean(
        [is_held(run(now, run(before, **config), **config).result) for before, now in pairs]
    )


def replay(table: pd.DataFrame, date: str, nights: int) -> list[str]:
    """The dates on which the report is held. Each is then released."""
    held, earlier = [], None
    for last in np.sort(table[date].unique())[-nights - 1 :]:
        earlier = run(table[table[date] <= last], earlier)
        if is_held(earlier.result):
            held.append(f"{last}: {earlier.result.changes.load_faults}")
    return held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--replay", nargs=3, metavar=("TABLE", "TARGET", "DATE"))
    parser.add_argument("--nights", type=int, default=100)
    arguments = parser.parse_args()
    if arguments.replay:
        path, target, date = arguments.replay
        table = pd.read_csv(path).rename(columns={target: "y"})
        held = replay(table, date, arguments.nights)
        print(f"{len(held)} of {arguments.nights} nights held", *held, sep="\n")
        return
    print("| Night | Held |\n|---|---|")
    for name, night in (SOUND | BAD).items():
        runs = arguments.runs if name in SOUND else arguments.runs // 5
        print(f"| {name} | {held_share(night, runs):.1%} |", flush=True)


if __name__ == "__main__":
    main()

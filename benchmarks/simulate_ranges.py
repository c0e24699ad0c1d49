"""How often the 90% range holds on new rows, overall and where it is hardest.

    python benchmarks/simulate_ranges.py [--runs 30]

Each run fits 1,000 rows and predicts others from the same process. Prints a Markdown table.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from reportgen.config.load import load_config
from reportgen.data.load import load_dataset
from reportgen.workflows.journal import Journal
from reportgen.workflows.new_rows import OneModel
from reportgen.workflows.predict import answered_frame
from reportgen.workflows.study import prepare, study

Random = np.random.Generator
ROWS, NEW_ROWS = 1000, 1000
SERIES = 10


def _inputs(random: Random) -> pd.DataFrame:
    return pd.DataFrame(random.uniform(0, 1, (ROWS + NEW_ROWS, 3)), columns=["a", "b", "c"])


def _thirds(values: pd.Series) -> pd.Series:
    return pd.qcut(values.rank(method="first"), 3, labels=False)


def growing(random: Random) -> pd.DataFrame:
    table = _inputs(random)
    mean = np.exp(3 + 2 * table.a + table.b)
    return table.assign(y=mean * random.lognormal(0, 0.3, len(table)), part=_thirds(mean))


def along_an_idle_column(random: Random) -> pd.DataFrame:
    table = _inputs(random)
    noise = (0.5 + 3 * table.c) * random.normal(size=len(table))
    return table.assign(y=10 * table.a - 5 * table.b + noise, part=_thirds(table.c))


def skewed(random: Random) -> pd.DataFrame:
    table = _inputs(random)
    mean = 20 * table.a - 10 * table.b
    return table.assign(y=mean + random.exponential(3, len(table)), part=_thirds(mean))


def counts(random: Random) -> pd.DataFrame:
    table = _inputs(random)
    mean = np.exp(3 * table.a + table.b - 1)
    return table.assign(y=random.poisson(mean), part=_thirds(mean))


def grouped(random: Random) -> pd.DataFrame:
    table = along_an_idle_column(random)
    site = np.arange(len(table)) // 10
    return table.assign(y=table.y + random.normal(0, 2, site.max() + 1)[site], site=site)


def panel(random: Random) -> pd.DataFrame:
    """The next 30 days of ten rising series, whose noise differs tenfold."""
    table = _inputs(random)[: ROWS + 30 * SERIES]
    series, day = table.index % SERIES, table.index // SERIES
    noise = random.permutation(np.geomspace(1, 10, SERIES))[series]
    y = 200 + 10 * series + 0.5 * day + 20 * table.a + noise * random.normal(size=len(table))
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    return table.assign(
        y=y, shop=[f"shop {each}" for each in series], day=dates, part=_thirds(pd.Series(noise))
    )


@dataclass(frozen=True)
class Case:
    name: str
    table: Callable[[Random], pd.DataFrame]  # with `part`, each row's third of the errors' size
    config: dict[str, Any] = field(default_factory=dict)


CASES = [
    Case("Errors that grow with the target", growing),
    Case(
        "The same, a log transform",
        growing,
        {"models": [{"type": "linear", "target_transform": "log"}]},
    ),
    Case("The same, trees", growing, {"models": ["lightgbm"]}),
    Case("Errors that grow along an idle column", along_an_idle_column),
    Case("Skewed errors", skewed),
    Case("Counts", counts),
    Case("New groups", grouped, {"split": {"method": "group", "column": "site"}}),
    Case("A panel's next month", panel),
]


def coverage(case: Case, seed: int) -> pd.Series:
    """The shares of new rows within the range, by third, and then those below and above it."""
    table = case.table(np.random.default_rng(seed))
    known, new = table[:ROWS].drop(columns="part"), table[ROWS:]
    config = load_config({"target": "y", **case.config}, needs=())
    prepared = prepare(*load_dataset(config, known), Journal())
    stamp = {"run_id": "simulated", "created": datetime.now(UTC), "versions": {}}
    model = study(prepared, stamp, None, Journal()).predictor
    predicted = answered_frame(OneModel.of(model, False), new)
    below, above = new.y < predicted.lower, new.y > predicted.upper
    thirds = (~below & ~above).groupby(new.part).mean()
    return pd.concat([thirds, pd.Series({"below": below.mean(), "above": above.mean()})])


def mean_coverage(case: Case, runs: int) -> dict[str, float]:
    means = pd.DataFrame([coverage(case, seed) for seed in range(runs)]).mean()
    return {
        "held": 1 - means["below"] - means["above"],
        "worst third": means[[0, 1, 2]].min(),
        "below": means["below"],
        "above": means["above"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    runs = parser.parse_args().runs
    print("| Table | Held | In the worst third | Below | Above |\n|---|---|---|---|---|")
    for case in CASES:
        shares = (f"{share:.1%}" for share in mean_coverage(case, runs).values())
        print("|", " | ".join([case.name, *shares]), "|", flush=True)


if __name__ == "__main__":
    main()

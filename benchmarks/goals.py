"""Times each kind of job in "small jobs": whole runs of `models: [linear]` on 5,000 × 8.

    python benchmarks/goals.py [--only NAME...] [--repeats 1] [--peers PYTHON]

PYTHON is an interpreter that has pyfixest and statsforecast. Prints a Markdown table.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tables
from measure import REPORTGEN, Command, alternate, compile_bytecode

TERMS = " + ".join(f"x{index}" for index in range(10))
FIXED_EFFECTS = f"y ~ {TERMS} | firm + year"
PYFIXEST = f"""
import sys, pandas, pyfixest
pyfixest.feols("{FIXED_EFFECTS}", pandas.read_parquet(sys.argv[1]), dict(CRV1="firm")).summary()
"""
AUTO_ETS = """
import sys, pandas, statsforecast, statsforecast.models
table = pandas.read_parquet(sys.argv[1]).rename(columns=dict(item="unique_id", month="ds"))
models = [statsforecast.models.AutoETS(season_length=12)]
statsforecast.StatsForecast(models, "MS", n_jobs=-1).forecast(12, table, level=[90])
"""


@dataclass(frozen=True)
class Job:
    label: str
    make: Callable[[], pd.DataFrame]
    config: dict[str, Any] = field(default_factory=dict)
    peer: tuple[str, str] | None = None  # its name and its program


def segments(count: int) -> pd.DataFrame:
    table = tables.numbers(500 * count, 8)
    return table.assign(store=[f"store {at}" for at in np.arange(len(table)) % count])


SMALL = Job("The small job", lambda: tables.numbers(5000, 8), {"models": ["linear"]})
AHEAD = {"forecast": {"horizon": 12}}
JOBS = {
    "straight": Job("Straight, 5,000 × 8", SMALL.make),
    "bent": Job("Bent, 5,000 × 8", lambda: tables.bent(5000, 8)),
    "bent_200k": Job("Bent, 200,000 × 8", lambda: tables.bent(200_000, 8)),
    "straight_1m": Job("Straight, 1,000,000 × 50", lambda: tables.numbers(1_000_000, 50)),
    "planted_1m": Job("With a sine and a product", lambda: tables.planted(1_000_000, 50)),
    "untidy": Job("Gaps and 5,000 levels, 300,000 × 22", lambda: tables.untidy(300_000, 20, 5000)),
    "categories": Job(
        "100,000 rows, 40 categories of 80 levels", lambda: tables.categories(100_000, 40, 80)
    ),
    "columns": Job("5,000 × 2,000", lambda: tables.numbers(5000, 2000)),
    "3_dates": Job("5,000 rows with 3 dates", lambda: tables.with_dates(5000, 3)),
    "30_dates": Job("5,000 rows with 30 dates", lambda: tables.with_dates(5000, 30)),
    "long_names": Job(
        "Thirty level names of 200 characters", lambda: tables.categories(5000, 4, 30, 200)
    ),
    "fixed_effects": Job(
        "1,000,000 × 10 with 50,000 and 20 fixed effects, clustered",
        lambda: tables.firms(1_000_000, 50_000),
        {"groups": "firm", "models": [{"type": "linear", "formula": FIXED_EFFECTS}]},
        ("pyfixest", PYFIXEST),
    ),
    "forecast_60": Job("Forecast of 60 monthly series", lambda: tables.monthly(60), AHEAD),
    "forecast_5000": Job(
        "Forecast of 5,000", lambda: tables.monthly(5000), AHEAD, ("AutoETS", AUTO_ETS)
    ),
    "by": Job("`by` with 50 segments of 500 rows", lambda: segments(50), {"by": "store"}),
}


def written(job: Job, folder: Path) -> Callable[[], Command]:
    """Each call gives a command with an output folder of its own, so that no run has a history."""
    folder.mkdir()
    job.make().to_parquet(folder / "table.parquet")
    config, runs = folder / "job.yaml", count()
    config.write_text(json.dumps({"data": "table.parquet", "target": "y", **job.config}))
    return lambda: [*REPORTGEN, "run", config, "--out", folder / f"run{next(runs)}"]


def compare(job: Job, folder: Path, repeats: int, peers: Path | None) -> str:
    commands = {"small": written(SMALL, folder / "small"), "ours": written(job, folder / "job")}
    if job.peer and peers:
        program = job.peer[1]
        commands["peer"] = lambda: [peers, "-c", program, folder / "job" / "table.parquet"]
    measured = alternate(commands, repeats)
    ours = measured["ours"]
    cells = [
        job.label,
        f"{ours.seconds:.1f} s",
        f"{ours.seconds / measured['small'].seconds:.1f}",
        f"{ours.megabytes:,.0f} MB",
        f"{job.peer[0]}: {measured['peer'].seconds:.1f} s" if job.peer and peers else "",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--peers", type=Path)
    arguments = parser.parse_args()
    compile_bytecode()
    print("| Job | Time | Small jobs | Peak memory | Peer |\n|---|---|---|---|---|")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            print(compare(JOBS[name], Path(folder), arguments.repeats, arguments.peers), flush=True)


if __name__ == "__main__":
    main()

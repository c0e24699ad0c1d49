"""Times other tables, models and commands, small and large, beside the plain library way.

    python benchmarks/wide.py [--only NAME...] [--repeats 1]

reportgen makes its full report; plain_ways.py only searches. Prints two Markdown tables.
"""

import argparse
import json
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plain_ways
import tables
from measure import REPORTGEN, Command, compile_bytecode, measure

LASSO = [{"type": "lasso", "grid": {"alpha": plain_ways.ALPHAS}}]
PLAIN = (sys.executable, plain_ways.__file__)


def narrow(rows: int) -> pd.DataFrame:
    return tables.numbers(rows, 20)


def dated(rows: int) -> pd.DataFrame:
    return narrow(rows).assign(
        day=pd.date_range("2020-01-01", "2024-01-01", periods=rows).floor("s")
    )


def growth(rows: int) -> pd.DataFrame:
    x = np.linspace(0, 10, rows)
    return pd.DataFrame(
        {"x": x, "y": 2 * np.exp(0.3 * x) + np.random.default_rng(0).normal(size=rows)}
    )


@dataclass(frozen=True)
class Job:
    label: str
    sizes: tuple[int, int]
    make: Callable[[int], pd.DataFrame] = narrow
    config: dict[str, Any] = field(default_factory=dict)
    suffix: str = "parquet"


def only(**model: Any) -> dict[str, Any]:
    return {"models": [model]}


def bent(rows: int) -> pd.DataFrame:
    return tables.bent(rows, 8)


JOBS = {
    "csv": Job("CSV, 20 columns", (5_000, 500_000), suffix="csv"),
    "excel": Job("Excel", (5_000, 50_000), suffix="xlsx"),
    "sql": Job("SQLite", (5_000, 500_000), suffix="db"),
    "untidy": Job(
        "Gaps and 5,000 levels",
        (20_000, 300_000),
        lambda rows: tables.untidy(rows, 20, 5000),
    ),
    "clean": Job("Clean, 125 columns", (20_000, 300_000), lambda rows: tables.numbers(rows, 125)),
    "wide": Job(
        "Ten columns per row",
        (100, 500),
        lambda rows: tables.numbers(rows, 10 * rows),
        only(type="lasso", grid={"alpha": plain_ways.ALPHAS[4:]}),
    ),
    "time": Job("Time split", (5_000, 500_000), dated),
    "group": Job(
        "Group split",
        (5_000, 500_000),
        lambda rows: narrow(rows).assign(site=np.arange(rows) % 997),
        {"split": {"method": "group", "column": "site"}},
    ),
    "mae": Job("MAE as the metric", (5_000, 500_000), config={"cv": {"metric": "mae"}}),
    "polynomial": Job(
        "Degrees 1 to 3 of 8 columns",
        (5_000, 300_000),
        bent,
        only(type="polynomial", grid={"degree": [1, 2, 3]}),
    ),
    "descent": Job(
        "Gradient descent, 1,000 epochs",
        (5_000, 300_000),
        config=only(type="gradient_descent", params={"learning_rate": 0.01, "epochs": 1000}),
    ),
    "curve": Job(
        "Exponential curve", (500, 1_000_000), growth, only(type="curve", form="exponential")
    ),
    "forest": Job(
        "Forest, 10 sizes",
        (2_000, 10_000),
        bent,
        only(type="random_forest", grid=plain_ways.FOREST_GRID),
    ),
    "sparse_forest": Job(
        "Forest, 3 sizes",
        (2_000, 10_000),
        bent,
        only(type="random_forest", grid=plain_ways.SPARSE_FOREST_GRID),
    ),
    "boosting": Job(
        "Boosting, 8 sizes",
        (2_000, 200_000),
        bent,
        only(type="gradient_boosting", grid=plain_ways.BOOSTING_GRID),
    ),
}


def write_job(job: Job, rows: int, folder: Path) -> tuple[Path, Path]:
    table, path = job.make(rows), folder / f"table{rows}.{job.suffix}"
    data: Any = str(path)
    if job.suffix == "db":
        table.to_sql("t", sqlite3.connect(path), index=False)
        data = {"sql": {"url": f"sqlite:///{path}", "query": "select * from t"}}
    else:
        {"csv": table.to_csv, "xlsx": table.to_excel, "parquet": table.to_parquet}[job.suffix](
            path, index=False
        )
    config = path.with_suffix(".yaml")
    config.write_text(json.dumps({"data": data, "target": "y", "models": LASSO, **job.config}))
    return path, config


def seconds(command: Callable[[], Command], repeats: int) -> float:
    return float(np.median([measure(command()).seconds for _ in range(repeats)]))


def compare(name: str, rows: int, folder: Path, repeats: int) -> str:
    path, config = write_job(JOBS[name], rows, folder)
    runs = count()
    ours = seconds(
        lambda: [*REPORTGEN, "run", config, "--out", folder / f"{rows}-{next(runs)}"], repeats
    )
    plain = seconds(lambda: [*PLAIN, name, path], repeats)
    return f"{rows:,} | {ours:.1f} s | {plain / ours:.1f}x"


def time_commands(folder: Path, repeats: int) -> None:
    def show(label: str, *commands: Command) -> None:
        times = [f"{seconds(lambda each=each: each, repeats):.2f} s" for each in commands]
        print("|", " | ".join([label, *times, ""][:3]), "|", flush=True)

    print("\n| Command | reportgen | pandas |\n|---|---|---|")
    job = Job(
        "",
        (0, 0),
        lambda rows: tables.numbers(rows, 8),
        {"models": ["linear", "ridge", "lasso"]},
        "csv",
    )
    show("`--help`", [*REPORTGEN, "--help"])
    for rows in (5_000, 1_000_000):
        path, config = write_job(job, rows, folder)
        started = folder / "started.yaml"
        starting = [*REPORTGEN, "init", path, "--target", "y", "-o", started]
        show(f"`run`, {rows:,} × 8", [*REPORTGEN, "run", config])
        show(
            "The same through the Python API",
            [sys.executable, "-c", f"import reportgen; reportgen.run({str(config)!r})"],
        )
        show("Its `check`", [*REPORTGEN, "check", config])
        show("Its `render`", [*REPORTGEN, "render", config])
        print(f"| Its `init` | {measure(starting).seconds:.2f} s | |")
        started.unlink()
    for suffix in ("csv", "parquet"):
        for rows in (5_000, 5_000_000):
            new, _ = write_job(
                Job("", (0, 0), lambda n: job.make(n).round(4), suffix=suffix), rows + 1, folder
            )
            ours = [*REPORTGEN, "predict", config, new, "-o", folder / f"out.{suffix}"]
            show(f"`predict`, {rows:,} rows of {suffix}", ours, [*PLAIN, "predict", new])
    small = folder / "table5000.yaml"
    show(
        "`run` with 20 configs of 5,000 × 8",
        [*REPORTGEN, "run", *(shutil.copy(small, folder / f"copy{n}.yaml") for n in range(20))],
    )
    history = folder / "reports" / "copy0" / "runs"
    show("One of them again", [*REPORTGEN, "run", folder / "copy0.yaml"])
    for number in range(1000):
        shutil.copytree(
            max(history.iterdir()),
            history / f"2020{1 + number // 100:02}01T00{number // 10 % 10:02}{number % 10:02}Z",
        )
    show("The same with 1,000 runs behind it", [*REPORTGEN, "run", folder / "copy0.yaml"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=[*JOBS, "commands"], default=[*JOBS, "commands"]
    )
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    compile_bytecode()
    print(
        "| Job | Rows | reportgen | Speed-up | Rows | reportgen | Speed-up |\n" + "|---" * 7 + "|"
    )
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            if name == "commands":
                time_commands(Path(folder), arguments.repeats)
                continue
            cells = [
                compare(name, rows, Path(folder), arguments.repeats) for rows in JOBS[name].sizes
            ]
            print("|", " | ".join([JOBS[name].label, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()

"""Times `reportgen run` beside the plain script that does the same job.

    python benchmarks/headline.py PATH/TO/plain_script.py [--tables california 200k 1m 10m]

`job.yaml` must lie beside the script. Prints a Markdown table.
"""

import argparse
import json
import sys
import tempfile
from itertools import count
from pathlib import Path

import pandas as pd
import tables
from measure import REPORTGEN, Command, alternate, compile_bytecode
from ruamel.yaml import YAML

SHAPES = {"200k": (200_000, 50), "1m": (1_000_000, 50), "10m": (10_000_000, 20)}
TOO_LARGE_FOR_THE_SCRIPT = {"10m"}


def compare(name: str, script: Path, folder: Path, repeats: int) -> str:
    job = YAML(typ="safe").load(script.with_name("job.yaml"))
    if name in SHAPES:
        job |= {"data": str(folder / "table.parquet"), "target": "y"}
        tables.numbers(*SHAPES[name]).to_parquet(job["data"])
        rows, columns = SHAPES[name]
    else:
        job["data"] = str((script.parent / job["data"]).resolve())
        rows, columns = pd.read_csv(job["data"]).drop(columns=job["target"]).shape
    (folder / "job.yaml").write_text(json.dumps(job))
    runs = count()

    def plain(search: str) -> Command:
        return [
            sys.executable,
            script,
            job["data"],
            job["target"],
            folder / "plain",
            "--search",
            search,
        ]

    commands = {
        "ours": lambda: [
            *REPORTGEN,
            "run",
            folder / "job.yaml",
            "--out",
            folder / f"run{next(runs)}",
        ]
    }
    if name not in TOO_LARGE_FOR_THE_SCRIPT:
        commands |= {"grid": lambda: plain("grid"), "path": lambda: plain("path")}
    measured = alternate(commands, repeats)
    ours = measured["ours"]
    cells = [f"{rows:,} × {columns}", f"{ours.seconds:.2f} s"]
    for search in ("grid", "path"):
        other = measured.get(search)
        cells.append(
            f"{other.seconds:.1f} s, **{other.seconds / ours.seconds:.1f}x**"
            if other
            else "not run"
        )
    table_megabytes = rows * (columns + 1) * 8 / 1e6
    multiple = f", {ours.megabytes / table_megabytes:.1f}x the table" * (rows >= 1_000_000)
    cells += [
        f"{ours.megabytes:,.0f} MB{multiple}",
        f"{measured['grid'].megabytes:,.0f} MB" if "grid" in measured else "",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument(
        "--tables", nargs="+", choices=["california", *SHAPES], default=["california", *SHAPES]
    )
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    compile_bytecode()
    print("| Table | reportgen | `--search grid` | `--search path` | Peak memory | Of `grid` |")
    print("|---|---|---|---|---|---|")
    for name in arguments.tables:
        with tempfile.TemporaryDirectory() as folder:
            print(compare(name, arguments.script, Path(folder), arguments.repeats), flush=True)


if __name__ == "__main__":
    main()

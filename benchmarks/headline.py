"""Times `reportgen run` beside a plain script that does the same job.

    python benchmarks/headline.py [--tables 20k 200k 1m 10m] [--csv TABLE TARGET] [--script PATH]

The script is plain_report.py, or any other with its arguments. Prints a Markdown table.
"""

import argparse
import json
import sys
import tempfile
from itertools import count
from pathlib import Path

import pandas as pd
import plain_report
import tables
from measure import REPORTGEN, Command, alternate, compile_bytecode

SHAPES = {"20k": (20_000, 8), "200k": (200_000, 50), "1m": (1_000_000, 50), "10m": (10_000_000, 20)}
MOST_ROWS_FOR_THE_SCRIPT = 1_000_000
MODELS = [{"type": name, "grid": grid} for name, grid in plain_report.GRIDS.items()]


def compare(
    table: Path, target: str, shape: tuple[int, int], script: Path, folder: Path, repeats: int
) -> str:
    rows, columns = shape
    job = {"data": str(table.resolve()), "target": target, "models": MODELS}
    (folder / "job.yaml").write_text(json.dumps(job))
    runs = count()

    def plain(search: str) -> Command:
        return [sys.executable, script, table, target, folder / "plain", "--search", search]

    def ours() -> Command:
        return [*REPORTGEN, "run", folder / "job.yaml", "--out", folder / f"run{next(runs)}"]

    commands = {"ours": ours}
    if rows <= MOST_ROWS_FOR_THE_SCRIPT:
        commands |= {"grid": lambda: plain("grid"), "path": lambda: plain("path")}
    measured = alternate(commands, repeats)
    own = measured["ours"]
    cells = [f"{rows:,} × {columns}", f"{own.seconds:.2f} s"]
    for search in ("grid", "path"):
        other = measured.get(search)
        cells.append(
            f"{other.seconds:.1f} s, **{other.seconds / own.seconds:.1f}x**" if other else "not run"
        )
    table_megabytes = rows * (columns + 1) * 8 / 1e6
    multiple = f", {own.megabytes / table_megabytes:.1f}x the table" * (rows >= 1_000_000)
    cells += [
        f"{own.megabytes:,.0f} MB{multiple}",
        f"{measured['grid'].megabytes:,.0f} MB" if "grid" in measured else "",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--script", type=Path, default=Path(plain_report.__file__))
    parser.add_argument("--tables", nargs="*", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--csv", nargs=2, metavar=("TABLE", "TARGET"), help="a table of numbers")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    compile_bytecode()
    print("| Table | reportgen | `--search grid` | `--search path` | Peak memory | Of `grid` |")
    print("|---|---|---|---|---|---|")
    script, repeats = arguments.script, arguments.repeats
    if arguments.csv:
        table, target = Path(arguments.csv[0]), arguments.csv[1]
        shape = pd.read_csv(table).drop(columns=target).shape
        with tempfile.TemporaryDirectory() as folder:
            print(compare(table, target, shape, script, Path(folder), repeats), flush=True)
    for name in arguments.tables:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "table.parquet")
            tables.numbers(*SHAPES[name]).to_parquet(table)
            print(compare(table, "y", SHAPES[name], script, Path(folder), repeats), flush=True)


if __name__ == "__main__":
    main()

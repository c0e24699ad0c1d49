"""Times the default, `auto`, beside `models: [linear]`.

    python benchmarks/automatic.py [--sizes small large]

Prints a Markdown table.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
import tables
from measure import REPORTGEN, Command, alternate, compile_bytecode

TABLES: dict[str, dict[str, Callable[[], pd.DataFrame]]] = {
    "small": {
        "Straight, 5,000 × 8": lambda: tables.numbers(5000, 8),
        "Bent, 5,000 × 8": lambda: tables.bent(5000, 8),
    },
    "large": {
        "Straight, 1,000,000 × 50": lambda: tables.numbers(1_000_000, 50),
        "Bent, 200,000 × 8": lambda: tables.bent(200_000, 8),
        "Gaps and 5,000 levels, 300,000 × 22": lambda: tables.untidy(300_000, 20, 5000),
    },
}
REPEATS = {"small": 5, "large": 1}


def compare(table: pd.DataFrame, folder: Path, repeats: int) -> str:
    table.to_parquet(folder / "table.parquet")
    runs = count()

    def command(model: str) -> Command:
        config = folder / f"{model}.yaml"
        config.write_text(json.dumps({"data": "table.parquet", "target": "y", "models": model}))
        return [*REPORTGEN, "run", config, "--out", folder / f"{model}{next(runs)}"]

    measured = alternate({model: partial(command, model) for model in ("auto", "linear")}, repeats)
    auto, linear = measured["auto"].seconds, measured["linear"].seconds
    winner = json.loads((folder / "auto0" / "results.json").read_text())["best"]
    return f"{winner} | {auto:.1f} s | {linear:.1f} s | {auto / linear:.2f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=TABLES, default=list(TABLES))
    sizes = parser.parse_args().sizes
    compile_bytecode()
    print("| Table | Winner | `auto` | `linear` | Ratio |\n|---|---|---|---|---|")
    for size in sizes:
        for name, make in TABLES[size].items():
            with tempfile.TemporaryDirectory() as folder:
                print(f"| {name} | {compare(make(), Path(folder), REPEATS[size])} |", flush=True)


if __name__ == "__main__":
    main()

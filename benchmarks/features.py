"""Times each feature through the command and through Python, small and ten times larger.

    python benchmarks/features.py [--only NAME...] [--rows 5000]

Each time is of one whole process. Prints a Markdown table.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import tables
from measure import REPORTGEN, compile_bytecode, measure

INPUTS = ["age", "value", "density", "region", "cover", "garage"]
COST = {"target": "cost", "features": INPUTS}
FORMULA = "cost ~ ns(age, df=4) + log(value) * cover + garage"
THROUGH_PYTHON = "import sys, reportgen; reportgen.run(sys.argv[1], out=sys.argv[2])"


@dataclass(frozen=True)
class Feature:
    label: str
    config: dict[str, Any]
    make: Callable[[int], pd.DataFrame] = tables.policies


def with_model(**model: Any) -> dict[str, Any]:
    return {"target": "cost", "models": [model]}


FEATURES = {
    "linear": Feature("`linear`", COST | {"models": ["linear"]}),
    "auto": Feature("`auto`", COST),
    "binary": Feature("A two-level target", COST | {"target": "lapsed"}),
    "count": Feature("A count with `exposure`", COST | {"target": "claims", "exposure": "years"}),
    "weights": Feature("`weights`", COST | {"weights": "years"}),
    "focus": Feature(
        "`focus` and `scenarios`", COST | {"focus": "garage", "scenarios": {"young": {"age": 20}}}
    ),
    "steps": Feature(
        "`where` and `derive`",
        {
            "target": "cost",
            "features": [*INPUTS, "per_year"],
            "where": "age > 20 and cover != 'plus'",
            "derive": {"per_year": "value / age"},
        },
    ),
    "formula": Feature("A gamma formula with a spline", with_model(type="gamma", formula=FORMULA)),
    "quantile": Feature(
        "A quantile formula", with_model(type="quantile", formula=FORMULA, params={"quantile": 0.9})
    ),
    "private": Feature("A private column", COST | {"columns": {"region": {"private": True}}}),
    "office": Feature(
        "Korean, in all five formats",
        COST | {"language": "ko", "output": {"formats": ["html", "pdf", "xlsx", "docx", "pptx"]}},
    ),
    "by": Feature("`by`, three segments", COST | {"by": "cover", "features": INPUTS[:4]}),
    "calibration": Feature(
        "A calibration",
        {"target": "signal", "models": [{"type": "curve", "form": "four_parameter_logistic"}]},
        tables.standards,
    ),
    "forecast": Feature(
        "A daily forecast with holidays",
        {"target": "units", "forecast": {"horizon": 28, "holidays": "US"}},
        tables.daily,
    ),
}


def seconds(feature: Feature, rows: int) -> list[float]:
    """Through the command, and through Python."""
    with tempfile.TemporaryDirectory() as name:
        folder, config = Path(name), Path(name, "job.yaml")
        feature.make(rows).to_csv(folder / "table.csv", index=False)
        config.write_text(json.dumps({"data": "table.csv", **feature.config}))
        commands = (
            [*REPORTGEN, "run", config, "--out", folder / "command"],
            [sys.executable, "-c", THROUGH_PYTHON, config, folder / "python"],
        )
        return [measure(command).seconds for command in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--rows", type=int, default=5000)
    arguments = parser.parse_args()
    sizes = arguments.rows, 10 * arguments.rows
    compile_bytecode()
    seconds(FEATURES["linear"], sizes[0])  # warms the caches
    print(f"| Feature | {sizes[0]:,} rows | In Python | {sizes[1]:,} rows | In Python |")
    print("|---|---|---|---|---|")
    for feature in (FEATURES[name] for name in arguments.only):
        times = [f"{each:.1f} s" for rows in sizes for each in seconds(feature, rows)]
        print(f"| {' | '.join([feature.label, *times])} |", flush=True)


if __name__ == "__main__":
    main()

"""How often each check finds a planted fault, and how often clean data raises any warning.

    python benchmarks/simulate_checks.py [--runs 200 20]

The runs are for 200 rows and for 100,000. Prints three Markdown tables; the last says how often
an effect is stated or a report is held, where the truth is known.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from reportgen.analysis.changes import Earlier
from reportgen.config.load import load_config
from reportgen.core.result import Result
from reportgen.data.load import load_dataset
from reportgen.workflows.journal import Journal
from reportgen.workflows.study import prepare, study

Random = np.random.Generator
SIZES = (200, 100_000)
# Faults are planted under models that cannot mend them. Clean tables get the default.
STRAIGHT = ["linear", "ridge", "lasso", "elasticnet"]


def run(table: pd.DataFrame, earlier: Earlier | None = None, **config: Any) -> Earlier:
    config = {"target": "y", "compute": {"jobs": 1}, **config}  # threads slow small tables down
    # Nothing is written. With a folder of its own, the job is always compared with `earlier`.
    settings = load_config(config, needs=(), out=Path("simulated"))
    prepared = prepare(*load_dataset(settings, table), Journal())
    stamp = {"run_id": "simulated", "created": datetime.now(UTC), "versions": {}}
    found = study(prepared, stamp, earlier, Journal())
    return Earlier(found.result, np.sort(prepared.plan.keys), found.predictor)


def clean(random: Random, rows: int, slope: float = 3) -> pd.DataFrame:
    """Four numbers (one idle) and a category, with normal noise: R² is about 0.8."""
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "idle"])
    table["c"] = random.uniform(0, 10, rows)
    table["kind"] = random.choice(["p", "q", "r"], rows)
    signal = slope * table.a - 2 * table.b + 0.5 * table.c + 2 * (table.kind == "q")
    return table.assign(y=50 + signal + 2 * random.normal(size=rows))


def dated(table: pd.DataFrame) -> pd.DataFrame:
    step = "D" if len(table) < 1000 else "h"
    return table.assign(day=pd.date_range("2010-01-01", periods=len(table), freq=step))


def _waves(random: Random, rows: int) -> pd.Series:
    return pd.Series(random.normal(size=rows)).ewm(alpha=0.15).mean()


def _wild_row(table: pd.DataFrame) -> pd.DataFrame:
    table.loc[len(table) // 2, "a"] = np.sqrt(len(table))
    return table


@dataclass(frozen=True)
class Fault:
    code: str
    planted: str
    spoil: Callable[[pd.DataFrame, Random], pd.DataFrame] = lambda table, random: table
    models: Any = None


FAULTS = [
    Fault("leak", "two columns add up to the target", lambda t, r: t.assign(rest=t.y - t.c)),
    Fault(
        "leak",
        "two columns multiply to it",
        lambda t, r: t.assign(each=t.y / (t.c + 1), n=t.c + 1).drop(columns="c"),
    ),
    Fault("leak", "its log, to three decimals", lambda t, r: t.assign(z=np.log(t.y).round(3))),
    Fault("leak", "its rank", lambda t, r: t.assign(place=t.y.rank(ascending=False))),
    Fault("leak", "a column that is twice the target", lambda t, r: t.assign(twice=2 * t.y)),
    Fault("no_skill", "shuffled target", lambda t, r: t.assign(y=r.permutation(t.y))),
    Fault(
        "sentinel_values",
        "-200 in 3% of a column",
        lambda t, r: t.assign(b=t.b.mask(t.index % 33 == 0, -200)),
    ),
    Fault(
        "near_perfect",
        "the target again, with 1% of noise",
        lambda t, r: t.assign(again=t.y + 0.01 * t.y.std() * r.normal(size=len(t))),
    ),
    Fault("few_rows", "only the first 20 rows", lambda t, r: t[:20]),
    Fault(
        "overfit",
        "one neighbour as the only model",
        models=[{"type": "KNeighborsRegressor", "params": {"n_neighbors": 1}}],
    ),
    Fault(
        "underfit",
        "a penalty that leaves a tenth of the signal",
        models=[{"type": "elasticnet", "params": {"alpha": 17, "l1_ratio": 0}}],
    ),
    Fault(
        "biased",
        "the latest fifth of dated rows is raised by 6",
        lambda t, r: dated(t.assign(y=t.y + 6 * (t.index >= 0.8 * len(t)))),
    ),
    Fault(
        "narrow_range",
        "the noise triples in the latest fifth of dated rows",
        lambda t, r: dated(
            t.assign(y=t.y + 5.7 * r.normal(size=len(t)) * (t.index >= 0.8 * len(t)))
        ),
    ),
    Fault(
        "capped_target",
        "top 5% cut off",
        lambda t, r: t.assign(y=t.y.clip(upper=t.y.quantile(0.95))),
    ),
    Fault("nonlinear", "a square term of 1.5 b²", lambda t, r: t.assign(y=t.y + 1.5 * t.b**2)),
    Fault(
        "heteroscedastic",
        "noise that grows fourfold along a column",
        lambda t, r: t.assign(y=t.y + 0.8 * t.c * r.normal(size=len(t))),
    ),
    Fault(
        "autocorrelated",
        "slow waves in the noise",
        lambda t, r: dated(t.assign(y=t.y + 10 * _waves(r, len(t)))),
    ),
    Fault("influential", "one mistyped input", lambda t, r: _wild_row(t)),
    Fault(
        "collinear",
        "a near copy of a column",
        lambda t, r: t.assign(a2=t.a + 0.15 * r.normal(size=len(t))),
    ),
    Fault(
        "duplicates",
        "10% of the rows twice",
        lambda t, r: pd.concat([t, t[: len(t) // 10]], ignore_index=True),
    ),
    Fault("non_normal", "skewed noise", lambda t, r: t.assign(y=t.y + r.exponential(6, len(t)))),
    Fault(
        "model_failed",
        "the log of a negative column",
        models=["linear", {"type": "curve", "formula": "k * log(a)", "start": {"k": 1}}],
    ),
    Fault(
        "not_converged",
        "20 epochs of gradient descent",
        models=[
            "linear",
            {"type": "gradient_descent", "params": {"learning_rate": 0.01, "epochs": 20}},
        ],
    ),
    Fault(
        "grid_edge",
        "a quartic, and degrees up to 3",
        lambda t, r: t[["c"]].assign(y=t.y + t.c**4 / 2),
        [{"type": "polynomial", "grid": {"degree": [1, 2, 3]}}],
    ),
]


def is_found(fault: Fault, seed: int, rows: int) -> bool:
    random = np.random.default_rng([seed, rows])
    result = run(fault.spoil(clean(random, rows), random), models=fault.models or STRAIGHT).result
    return any(finding.code == fault.code for finding in result.findings)


def warnings_on_clean(seed: int, rows: int, with_dates: bool) -> list[str]:
    table = clean(np.random.default_rng([seed, rows]), rows)
    result = run(dated(table) if with_dates else table).result
    return [finding.code for finding in result.findings if finding.severity != "info"]


def alarms_of_the_night(result: Result) -> list[str]:
    changes = result.changes
    assert changes is not None
    raised = {
        "drift": changes.shifts,
        "degraded": changes.live and changes.live.worse,
        "moved": changes.moved,
        "winner": changes.new_winner,
        "accuracy": changes.accuracy != "same",
    }
    return [name for name, is_raised in raised.items() if is_raised]


def next_night(seed: int, appended: bool, change: str | None, **config: Any) -> list[str]:
    """500 rows, then 50 more or 500 others."""
    random = np.random.default_rng([seed, 500])
    before = clean(random, 500)
    fresh = clean(random, 50 if appended else 500, slope=-3 if change == "flip" else 3)
    if change == "shift":
        fresh["idle"] += 1
    after = pd.concat([before, fresh], ignore_index=True) if appended else fresh
    return alarms_of_the_night(run(after, run(before, **config), **config).result)


def stores(random: Random, promotion: float = 0) -> pd.DataFrame:
    """40 stores of 15 rows, which differ as much as their rows do. Half have a promotion."""
    store = np.repeat(np.arange(40), 15)
    table = pd.DataFrame({"store_id": 100 + store, "price": random.normal(size=600)})
    table["promotion"] = (random.permutation(40) % 2)[store]
    noise = random.normal(size=40)[store] + random.normal(size=600)
    return table.assign(y=20 - table.price + promotion * table.promotion + noise)


def walks(random: Random, link: float = 0) -> pd.DataFrame:
    x, own = random.normal(size=(2, 60)).cumsum(axis=1)
    return pd.DataFrame({"year": np.arange(1960, 2020), "x": x, "y": 100 + link * x + own})


def one_real_input(random: Random) -> pd.DataFrame:
    table = pd.DataFrame(random.normal(size=(50, 15))).add_prefix("x")
    return table.assign(y=10 + table.x0 + random.normal(size=50))


def experiment(random: Random, effect: float = 1) -> pd.DataFrame:
    """60 people, half of them treated."""
    table = pd.DataFrame({"arm": ["control", "treated"] * 30, "age": random.uniform(20, 70, 60)})
    return table.assign(y=10 + effect * (table.arm == "treated") + random.normal(size=60))


def clear_experiment(random: Random) -> pd.DataFrame:
    """One whose t test gives p < 0.01."""
    while True:
        table = experiment(random, 0.8)
        if stats.ttest_ind(table.y[::2], table.y[1::2]).pvalue < 0.01:
            return table


def stated(result: Result) -> set[str]:
    return {driver.column for driver in result.drivers if driver.stated}


def has_small_p(result: Result, term: str) -> bool:
    return any(t.name == term and t.robust_p_value < 0.05 for t in result.inference[0].terms)


@dataclass(frozen=True)
class Trial:
    label: str
    table: Callable[[Random], pd.DataFrame]
    outcome: Callable[[Result], object]
    least: float = 0
    most: float = 1
    config: dict[str, Any] = field(default_factory=dict)

    def share(self, runs: int) -> float:
        tables = (self.table(np.random.default_rng([seed, 13])) for seed in range(runs))
        return np.mean([bool(self.outcome(run(t, **self.config).result)) for t in tables])


TRIALS = [
    Trial(
        "A promotion by store, with no effect: stated",
        stores,
        lambda r: "promotion" in stated(r),
        most=0.07,
    ),
    Trial(
        "The same, split by store: p < 0.05 in the table",
        stores,
        lambda r: has_small_p(r, "promotion"),
        most=0.08,
        config={"split": {"method": "group", "column": "store_id"}, "models": ["linear"]},
    ),
    Trial(
        "The same, with an effect of 1.5: stated",
        partial(stores, promotion=1.5),
        lambda r: "promotion" in stated(r),
        least=0.9,
    ),
    Trial("Two unrelated random walks: any effect stated", walks, stated, most=0.1),
    Trial(
        "The same, where one follows the other: stated",
        partial(walks, link=1),
        lambda r: "x" in stated(r),
        least=0.8,
    ),
    Trial(
        "50 rows, 14 idle inputs: one of those stated",
        one_real_input,
        lambda r: stated(r) - {"x0"},
        most=0.1,
    ),
    Trial(
        "The same: the real input stated", one_real_input, lambda r: "x0" in stated(r), least=0.85
    ),
    Trial("60 people, a clear effect: held", clear_experiment, lambda r: r.gate.holds, most=0.05),
    Trial(
        "60 people, no effect: held",
        partial(experiment, effect=0),
        lambda r: r.gate.holds,
        least=0.95,
    ),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", nargs=2, type=int, default=[100, 5])
    runs = parser.parse_args().runs

    def line(*cells: str, trial: Callable[[int, int], object]) -> None:
        shares = [
            np.mean([bool(trial(seed, rows)) for seed in range(count)])
            for rows, count in zip(SIZES, runs, strict=True)
        ]
        print("|", " | ".join([*cells, *(f"{share:.1%}" for share in shares)]), "|", flush=True)

    print("| Finding | Planted | 200 rows | 100,000 rows |\n|---|---|---|---|")
    for fault in FAULTS:
        line(
            f"`{fault.code}`",
            fault.planted,
            trial=lambda seed, rows, fault=fault: is_found(fault, seed, rows),
        )
    line("any warning", "nothing", trial=lambda seed, rows: warnings_on_clean(seed, rows, False))
    line(
        "any warning",
        "nothing, rows dated",
        trial=lambda seed, rows: warnings_on_clean(seed, rows, True),
    )
    print("\n| Night | 50 rows added to 500 | All 500 replaced |\n|---|---|---|")
    for change, label in (
        (None, "Stable: any alarm"),
        ("shift", "A column shifts by 1 s.d."),
        ("flip", "A coefficient flips"),
    ):
        night = partial(next_night, change=change, models=STRAIGHT)
        shares = [
            np.mean([bool(night(seed, appended)) for seed in range(runs[0])])
            for appended in (True, False)
        ]
        print("|", " | ".join([label, *(f"{share:.1%}" for share in shares)]), "|", flush=True)
    print("\n| Table and outcome | Share of runs |\n|---|---|")
    for trial in TRIALS:
        print(f"| {trial.label} | {trial.share(runs[0]):.1%} |", flush=True)


if __name__ == "__main__":
    main()

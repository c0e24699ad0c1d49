"""Adds a batch of made-up apartment sales to a table, as a nightly export would."""

from pathlib import Path

import numpy as np
import pandas as pd

DISTRICT_PREMIUM = {"Centre": 60_000, "Harbour": 25_000, "Hills": 0}


def add_sales(path: Path, kind: str = "usual") -> None:
    earlier = [pd.read_csv(path)] if path.exists() else []
    rows = 100 if earlier else 400
    random = np.random.default_rng(sum(map(len, earlier)))
    sales = pd.DataFrame(
        {
            "area": random.normal(125 if kind == "larger" else 85, 18, rows).round(1),
            "age": random.integers(0, 40, rows),
            "district": random.choice(list(DISTRICT_PREMIUM), rows),
        }
    )
    worth = 90_000 + 3_000 * sales.area - 1_200 * sales.age + sales.district.map(DISTRICT_PREMIUM)
    sales["price"] = random.normal(worth, 18_000).round(-2).astype(int)
    if kind == "broken":
        sales["price"] //= 1000
    pd.concat([*earlier, sales]).to_csv(path, index=False)

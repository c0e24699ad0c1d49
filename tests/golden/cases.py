"""Varied jobs on made-up tables, whose results are pinned in `pinned/`."""

import numpy as np
import pandas as pd


def houses(rows=240, seed=1):
    random = np.random.RandomState(seed)
    area, age = random.uniform(30, 160, rows).round(1), random.randint(0, 40, rows)
    district = random.choice(list("ABCDEF"), rows, p=[0.4, 0.25, 0.2, 0.13, 0.01, 0.01])
    level = pd.Series(district).map(dict(zip("ABCDEF", [0, 0.2, -0.1, 0.4, 0, 0], strict=True)))
    price = np.exp(4 + 0.012 * area - 0.01 * age + level + random.normal(0, 0.12, rows))
    return pd.DataFrame({"area": area, "age": age, "district": district, "y": price.round(2)})


def houses_with_gaps(share):
    table, random = houses(seed=2), np.random.RandomState(3)
    for name in ("area", "district"):
        table[name] = table[name].mask(random.uniform(size=len(table)) < share)
    return table


def daily_sales(days=800):
    random, day = np.random.RandomState(4), np.arange(days)
    dates = pd.date_range("2021-01-01", periods=days)
    price = random.uniform(8, 12, days).round(2)
    season = 20 * np.sin(2 * np.pi * day / 365.25) + 12 * (dates.day_of_week == 5)
    sales = 200 + 0.05 * day + season - 6 * price + random.normal(0, 5, days)
    return pd.DataFrame({"day": dates.strftime("%Y-%m-%d"), "price": price, "y": sales.round(1)})


def patients():
    random = np.random.RandomState(5)
    patient, dose = np.repeat(np.arange(40), 6), random.uniform(0, 10, 240).round(2)
    response = 50 + 2 * dose + random.normal(0, 4, 40)[patient] + random.normal(0, 2, 240)
    table = {"patient": [f"P{each}" for each in patient], "dose": dose, "y": response.round(2)}
    return pd.DataFrame(table).assign(weight=random.normal(70, 9, 240).round(1))


def growth(rows=60):
    random = np.random.RandomState(6)
    hours = random.uniform(0, 20, rows).round(2)
    size = 90 / (1 + np.exp(-0.5 * (hours - 9))) + random.normal(0, 2, rows)
    return pd.DataFrame({"hours": hours, "y": size.round(2)})


def bent(rows=300):
    random = np.random.RandomState(7)
    a, b = random.normal(size=(2, rows)).round(3)
    return pd.DataFrame(
        {"a": a, "b": b, "y": (4 * a + 2 * b**2 + random.normal(size=rows)).round(3)}
    )


def wide():
    random = np.random.RandomState(8)
    x = random.normal(size=(40, 50)).round(3)
    table = pd.DataFrame(x, columns=[f"x{at}" for at in range(50)])
    return table.assign(y=(5 * x[:, 0] - 3 * x[:, 1] + random.normal(size=40)).round(3))


def repeated():
    return pd.concat([houses(150), houses(150)[:40]], ignore_index=True)


LINEAR = ["linear", "ridge", "lasso", "elasticnet"]
FOREST = {"type": "random_forest", "grid": {"n_estimators": [4, 8]}}
BOOSTING = {"type": "gradient_boosting", "grid": {"max_iter": [10, 30]}}
SCENARIOS = {"Large": {"area": 150, "district": "B"}, "Huge": {"area": 400}}

CASES = {
    "plain": (houses, {"models": LINEAR, "scenarios": SCENARIOS}),
    "few_gaps": (lambda: houses_with_gaps(0.03), {"models": ["linear", "ridge"]}),
    "many_gaps": (lambda: houses_with_gaps(0.2), {"models": ["ridge"], "language": "ko"}),
    "dates": (daily_sales, {"models": ["linear", "lasso"]}),
    "groups": (patients, {"models": LINEAR, "split": {"method": "group", "column": "patient"}}),
    "log": (houses, {"models": ["linear", {"type": "linear", "target_transform": "log"}]}),
    "root_by_mae": (
        houses,
        {"models": [{"type": "ridge", "target_transform": "sqrt"}], "cv": {"metric": "mae"}},
    ),
    "polynomial": (bent, {"models": ["linear", "polynomial"], "cv": {"metric": "r2"}}),
    "curve": (
        growth,
        {
            "models": ["polynomial", {"type": "curve", "form": "logistic"}],
            "split": {"test_size": 0},
        },
    ),
    "forest": (bent, {"models": ["linear", FOREST], "split": {"test_size": 0}}),
    "boosting": (lambda: houses_with_gaps(0.05), {"models": [BOOSTING]}),
    "neighbours": (growth, {"models": ["KNeighborsRegressor", "SVR"]}),
    "wide": (wide, {"models": ["linear", "lasso"]}),
    "descent": (repeated, {"models": ["gradient_descent"]}),
}

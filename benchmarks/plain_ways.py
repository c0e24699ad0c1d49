"""The plain library way to do each job of wide.py: the search alone, with no report.

python benchmarks/plain_ways.py JOB TABLE
"""

import sqlite3
import sys
from typing import Any

import numpy as np
import pandas as pd

ALPHAS = [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]
FOREST_GRID = {"min_samples_leaf": [5], "n_estimators": [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]}
SPARSE_FOREST_GRID = {"min_samples_leaf": [5], "n_estimators": [25, 50, 100]}
BOOSTING_GRID = {"early_stopping": [False], "max_iter": [25, 50, 75, 100, 150, 200, 250, 300]}


def read(path: str) -> pd.DataFrame:
    if path.endswith(".db"):
        return pd.read_sql("select * from t", sqlite3.connect(path))
    readers: Any = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}
    return readers[path.rsplit(".", 1)[1]](path)


def search(job: str, table: pd.DataFrame) -> None:
    from sklearn import compose, ensemble, impute, linear_model, model_selection, preprocessing
    from sklearn.pipeline import make_pipeline

    steps: list[Any] = [preprocessing.StandardScaler()]
    model, grid = linear_model.Lasso(), {"alpha": ALPHAS}
    folds: Any = 5
    train = model_selection.train_test_split(table, test_size=0.2, random_state=42)[0]
    groups = None
    if job == "untidy":
        levels = preprocessing.OneHotEncoder(
            max_categories=100, handle_unknown="ignore", sparse_output=False
        )
        numbers = impute.SimpleImputer(strategy="median")
        steps.insert(
            0, compose.make_column_transformer((levels, ["shop", "region"]), remainder=numbers)
        )
    elif job == "time":
        train, folds = table.sort_values("day")[: len(train)], model_selection.TimeSeriesSplit(5)
    elif job == "group":
        groups, folds = train.site, model_selection.GroupKFold(5)
    elif job == "wide":
        grid = {"alpha": ALPHAS[4:]}
    elif job == "polynomial":
        steps.append(preprocessing.PolynomialFeatures())
        model, grid = linear_model.LinearRegression(), {"polynomialfeatures__degree": [1, 2, 3]}
    elif job.endswith("forest"):
        model = ensemble.RandomForestRegressor(random_state=42)
        grid = FOREST_GRID if job == "forest" else SPARSE_FOREST_GRID
    elif job == "boosting":
        model, grid = ensemble.HistGradientBoostingRegressor(random_state=42), BOOSTING_GRID
    pipeline = make_pipeline(*steps, model)
    last = pipeline.steps[-1][0]
    model_selection.GridSearchCV(
        pipeline,
        {key if "__" in key else f"{last}__{key}": values for key, values in grid.items()},
        cv=folds,
        scoring="neg_mean_absolute_error" if job == "mae" else "neg_root_mean_squared_error",
        n_jobs=-1,
    ).fit(train.drop(columns=["y", "day", "site"], errors="ignore"), train.y, groups=groups)


def training_sets(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Five folds' training rows, and then all of them."""
    train = table.sample(frac=0.8, random_state=42)
    return [train[np.arange(len(train)) % 5 != fold] for fold in range(6)]


def main(job: str, path: str) -> None:
    table = read(path)
    if job == "curve":
        from scipy.optimize import curve_fit

        for rows in training_sets(table):
            curve_fit(lambda x, a, b: a * np.exp(b * x), rows.x, rows.y, [1, 0.1])
    elif job == "descent":
        for rows in training_sets(table):
            x, y = (
                ((rows - rows.mean()) / rows.std()).drop(columns="y").to_numpy(),
                rows.y.to_numpy(),
            )
            weights = np.zeros(x.shape[1])
            for _ in range(1000):
                weights -= 0.01 * 2 / len(x) * (x @ weights + y.mean() - y) @ x
    elif job == "predict":
        predicted = table.drop(columns="y") @ np.ones(table.shape[1] - 1)
        table = table.assign(prediction=predicted, lower=predicted - 1, upper=predicted + 1)
        (table.to_csv if path.endswith(".csv") else table.to_parquet)(f"{path}.out", index=False)
    else:
        search(job, table)


if __name__ == "__main__":
    main(*sys.argv[1:])

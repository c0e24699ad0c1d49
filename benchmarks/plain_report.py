"""The headline job without reportgen: 51 settings of four linear models, and a short PDF.

    python benchmarks/plain_report.py TABLE TARGET FOLDER --search grid|path

`grid` uses GridSearchCV on every core, and `path` scikit-learn's quicker ...CV estimators.
"""

import argparse
import base64
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import statsmodels.api as sm
from matplotlib.figure import Figure
from scipy.stats import probplot
from sklearn import linear_model, metrics, model_selection, pipeline, preprocessing
from weasyprint import HTML

GRIDS: dict[str, dict[str, list[float]]] = {
    "linear": {},
    "ridge": {"alpha": [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300]},
    "lasso": {"alpha": [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]},
}
GRIDS["elasticnet"] = GRIDS["lasso"] | {"l1_ratio": [0.2, 0.5, 0.8]}
ESTIMATORS = {
    "linear": linear_model.LinearRegression,
    "ridge": linear_model.Ridge,
    "lasso": linear_model.Lasso,
    "elasticnet": linear_model.ElasticNet,
}
SCORES = ("root_mean_squared_error", "mean_absolute_error", "r2_score")
DRAWN_ROWS = 20_000


def scaled(model: Any) -> pipeline.Pipeline:
    return pipeline.Pipeline([("scale", preprocessing.StandardScaler()), ("model", model)])


def searcher(name: str, search: str) -> Any:
    grid = GRIDS[name]
    if search == "grid" or name == "linear":
        settings = {f"model__{key}": values for key, values in grid.items()}
        jobs = -1 if search == "grid" else None
        return model_selection.GridSearchCV(
            scaled(ESTIMATORS[name]()), settings, scoring="neg_mean_squared_error", n_jobs=jobs
        )
    if name == "ridge":
        return scaled(linear_model.RidgeCV(grid["alpha"]))
    ratios = grid.get("l1_ratio", 1.0)
    return scaled(linear_model.ElasticNetCV(alphas=grid["alpha"], l1_ratio=ratios, n_jobs=-1))


def charts(
    table: pd.DataFrame, target: str, scores: pd.DataFrame, slopes: pd.Series, rows: pd.DataFrame
) -> Iterator[Figure]:
    """`rows` has some test rows' actual and predicted values."""
    few, misses = table.head(DRAWN_ROWS), rows.actual - rows.predicted
    panels = Figure(figsize=(8, 4), layout="tight")
    for axes, name in zip(panels.subplots(2, 4).flat, table.columns.drop(target), strict=False):
        axes.plot(few[name], few[target], ".", markersize=1, alpha=0.1)
        axes.set_xlabel(name)
    yield panels
    for draw in (
        lambda axes: axes.hist(table[target], 50),
        lambda axes: axes.matshow(table.corr()),
        lambda axes: axes.barh(scores.index, scores[SCORES[0]]),
        lambda axes: axes.barh(slopes.index[:20], slopes[:20]),
        lambda axes: axes.plot(rows.predicted, rows.actual, ".", alpha=0.3),
        lambda axes: axes.plot(rows.predicted, misses, ".", alpha=0.3),
        lambda axes: axes.hist(misses, 50),
        lambda axes: probplot(misses, plot=axes),
    ):
        figure = Figure(figsize=(8, 4), layout="tight")
        draw(figure.subplots())
        yield figure


def as_image(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, dpi=150)
    address = "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
    return f'<img style="width: 100%" src="{address}">'


def report(table: pd.DataFrame, target: str, search: str) -> str:
    inputs = table.columns.drop(target)
    train, test = model_selection.train_test_split(table, test_size=0.2, random_state=42)
    predicted = {
        name: searcher(name, search).fit(train[inputs], train[target]).predict(test[inputs])
        for name in GRIDS
    }
    scores = pd.DataFrame(
        {
            score: {name: getattr(metrics, score)(test[target], predicted[name]) for name in GRIDS}
            for score in SCORES
        }
    )
    regression = sm.OLS(table[target], sm.add_constant(table[inputs])).fit()
    best = predicted[scores[SCORES[0]].idxmin()]
    rows = pd.DataFrame({"actual": test[target], "predicted": best}).head(DRAWN_ROWS)
    figures = charts(table, target, scores, regression.params[inputs], rows)
    tables = [table.describe().T.to_html(), scores.to_html(), regression.summary().as_html()]
    return "\n".join(['<body style="font: 9pt sans-serif">', *tables, *map(as_image, figures)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("target")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--search", choices=["grid", "path"], default="grid")
    asked = parser.parse_args()
    read = pd.read_parquet if asked.table.suffix == ".parquet" else pd.read_csv
    page = report(read(asked.table), asked.target, asked.search)
    asked.folder.mkdir(exist_ok=True)
    (asked.folder / "report.html").write_text(page, encoding="utf-8")
    HTML(string=page).write_pdf(asked.folder / "report.pdf")

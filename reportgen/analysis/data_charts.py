"""Bins and samples for the figures that show the data."""

import numpy as np

from reportgen.analysis.describe import Correlate
from reportgen.analysis.sampling import central_range, spread_out
from reportgen.core.charts import Correlations, FeaturePanel, Histogram, Points
from reportgen.core.result import ColumnSummary, DataSummary
from reportgen.core.table import Column, Dataset, Floats

MAX_PANELS = 12
PANEL_POINTS = 600
SMOOTHING_ROWS = 20_000
PANEL_LEVELS = 6
HEAT_MAP_COLUMNS = 11


def histogram(values: Floats) -> Histogram:
    values = values[np.isfinite(values)]
    low, high = central_range(values)
    bins = int(np.clip(np.sqrt(len(values)) * 1.5, 5, 50))
    if high - low < 1000 and (values[:1000] % 1 == 0).all():
        width = np.ceil((high - low + 1) / bins)  # each bar holds as many whole numbers
        bins = int(np.ceil((high - low + 1) / width))
        low, high = low - 0.5, low - 0.5 + bins * width
    elif high - low < 1e-9 * abs(high) + 1e-300:
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    counts, edges = np.histogram(values, bins, (low, high))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())


def feature_panels(
    dataset: Dataset, data: DataSummary, ranked: list[str], is_binary: bool
) -> list[FeaturePanel]:
    rows = spread_out(len(dataset.y), SMOOTHING_ROWS)
    return [
        _panel(dataset.columns[name].take(rows), data.column(name), dataset.y[rows], is_binary)
        for name in ranked[:MAX_PANELS]
    ]


def _panel(column: Column, summary: ColumnSummary, y: Floats, is_binary: bool) -> FeaturePanel:
    if column.kind == "category":
        targets = {
            level: y[column.values == column.levels.index(level)]
            for level in list(summary.levels)[:PANEL_LEVELS]
        }
        levels = [level for level, values in targets.items() if len(values)]
        if is_binary:  # the quartiles of zeros and ones say nothing
            quartiles = [(targets[level].mean(),) * 3 for level in levels]
        else:
            quartiles = [tuple(np.quantile(targets[level], [0.25, 0.5, 0.75])) for level in levels]
        return FeaturePanel(column=column.name, levels=levels, quartiles=quartiles)
    low, high = central_range(column.values)
    inside = (column.values >= low) & (column.values <= high)
    x, y = column.values[inside], y[inside]
    bands = ((x - low) / (high - low or 1) * (np.clip(len(x) // 15, 2, 16) - 1e-9)).astype(np.intp)
    counts = np.bincount(bands)
    filled = counts >= min(5, len(x) // 4 or 1)
    means = [(np.bincount(bands, values)[filled] / counts[filled]).tolist() for values in (x, y)]
    drawn = spread_out(len(x), PANEL_POINTS)
    return FeaturePanel(
        column=column.name,
        points=Points(x=x[drawn].tolist(), y=y[drawn].tolist()),
        means=Points(x=means[0], y=means[1]),
    )


def correlations(data: DataSummary, correlate: Correlate) -> Correlations | None:
    numbers = [c for c in data.columns if c.role == "feature" and np.isfinite(c.correlation)]
    numbers.sort(key=lambda column: -abs(column.correlation))
    names = [data.target, *(column.name for column in numbers[:HEAT_MAP_COLUMNS])]
    if len(names) < 2:
        return None
    matrix = np.eye(len(names))
    for row, column in zip(*np.tril_indices(len(names), -1), strict=True):
        matrix[row, column] = matrix[column, row] = correlate(names[row], names[column])
    return Correlations(columns=names, matrix=matrix.tolist())
